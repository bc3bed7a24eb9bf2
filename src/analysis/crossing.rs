//! Joining the zeros on a square's sides, with the help of one more sample between them.

use arrayvec::ArrayVec;
use glam::{Vec2, Vec4};

use super::patch::{Care, Patch, Tilt};
use super::smooth;

const SAG: f32 = smooth::SAG as f32;
/// Two curves this near to a place between them are drawn through it.
const KNOT: f32 = 0.15;
/// The ends of two arcs are certainly in the order in which they seem, if this far apart.
const APART: f32 = 0.07;
/// How far along an arc its meeting with another may be out, at worst.
const OVERRUN: f32 = 0.3;

/// The two or four zeros of a function on the sides of a square.
pub struct Crossing {
    /// Clockwise.
    zeros: ArrayVec<Vec2, 4>,
    pub between: Vec2,
    /// The value and slopes at `between`, once they are known.
    pub sample: Vec4,
    pub tilt: Option<Tilt>,
    starts_negative: bool,
    curvature: f32,
}

pub struct Cut {
    /// Each with whether the cutting function is negative there.
    pub stretches: ArrayVec<([Vec2; 2], bool), 2>,
    pub may_meet: bool,
}

impl Crossing {
    #[inline]
    pub fn new(corner: Vec2, zeros: &[Vec2], tilt: Option<Tilt>, patch: &Patch<'_>) -> Self {
        let zeros: ArrayVec<Vec2, 4> = zeros.iter().map(|zero| corner + zero).collect();
        let (between, curvature) = match zeros[..] {
            [a, b, c, d] => {
                let share = (b - a).perp_dot(d - b) / (c - a).perp_dot(d - b);
                (a.lerp(c, if share.is_nan() { 0.5 } else { share.clamp(0.0, 1.0) }), patch.curvature())
            }
            _ => (zeros[0].midpoint(zeros[1]), 0.0),
        };
        Self { zeros, between, sample: Vec4::NAN, tilt, starts_negative: patch.starts_negative(), curvature }
    }

    /// The ends and the middle of a single arc, unless it strays from its chord.
    #[inline]
    pub fn arc(&self) -> Option<[Vec2; 3]> {
        let [from, to] = self.zeros[..] else { return None };
        let gradient = self.gradient();
        let steepness = gradient.length_squared();
        let step = gradient * (self.sample.x / steepness);
        // An S-bend passes through the chord's middle, but not along the chord.
        let twist = gradient.dot(to - from) / 8.0;
        let is_close = step.length_squared() < (4.0 * SAG).powi(2) && twist * twist < SAG * SAG * steepness;
        is_close.then_some([from, self.between - step, to])
    }

    /// The pieces, if the square is a smallest one.
    pub fn pieces(&self, care: Care) -> Option<ArrayVec<[Vec2; 2], 4>> {
        let (value, hub) = (self.sample.x, self.between);
        let pieces: &[[Vec2; 2]] = match self.zeros[..] {
            _ if care == Care::Quick => return None,
            [a, b, c, d] if value.abs() < 0.5 * self.curvature * KNOT * KNOT => {
                &[[a, hub], [hub, c], [b, hub], [hub, d]]
            }
            // The chords cut off the stretches of the sides that have the other sign.
            [a, b, c, d] if (value < 0.0) == self.starts_negative => &[[a, b], [c, d]],
            [a, b, c, d] => &[[b, c], [d, a]],
            [a, b] if care == Care::Tiny => &[[a, b]],
            _ => &self.arc().map(|[from, middle, to]| [[from, middle], [middle, to]])?,
        };
        pieces.try_into().ok().filter(|_| !value.is_nan())
    }

    /// The chord of a single arc, and how far the arc is from it.
    pub fn chord(&self) -> Option<([Vec2; 2], f32)> {
        self.tilt.and(self.arc()).map(|[from, middle, to]| ([from, to], middle.distance(self.between)))
    }

    /// Where this arc divides a part of `other`'s chord, which is at most `sag` from its own arc.
    pub fn cut(&self, other: &Self, [from, to]: [Vec2; 2], sag: f32) -> Option<Cut> {
        let ([start, end], own_sag) = self.chord()?;
        let across = (end - start).perp().try_normalize()?;
        let uphill = across * across.dot(self.gradient()).signum();
        let [a, b] = [from, to].map(|point| (point - start).dot(uphill));
        let (cut, doubt) = (from.lerp(to, a / (a - b)), APART + sag + own_sag);
        let stretches: &[_] = if (a < 0.0) == (b < 0.0) {
            &[([from, to], a < 0.0)]
        } else {
            &[([from, cut], a < 0.0), ([cut, to], b < 0.0)]
        };
        let is_clear = a.abs().min(b.abs()) > doubt;
        // Where arcs cross steeply, a doubt about their order moves the meeting very little.
        let is_steep = || doubt < OVERRUN * uphill.perp_dot(other.gradient().normalize()).abs();
        (is_clear || is_steep())
            .then_some(Cut { stretches: stretches.try_into().ok()?, may_meet: stretches.len() > 1 || !is_clear })
    }

    #[inline]
    fn gradient(&self) -> Vec2 {
        Vec2::new(self.sample.y, self.sample.z)
    }
}
