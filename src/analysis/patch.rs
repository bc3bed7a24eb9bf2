//! What the values and slopes at a square's corners prove about the zeros in it.

use std::ops::{Add, Mul, Sub};

use arrayvec::ArrayVec;
use glam::{Mat4, Vec2, Vec4, Vec4Swizzles};

use crate::math::{Taylor, root_between};

/// How far along a side a zero may be from where it is placed.
const SLIP: f32 = 0.05;

/// The top, bottom, left and right sides: where each starts, and the way that it runs.
const SIDES: [(Vec2, Vec2); 4] = [(Vec2::ZERO, Vec2::X), (Vec2::Y, Vec2::X), (Vec2::ZERO, Vec2::Y), (Vec2::X, Vec2::Y)];

/// How far a function can be from the cubics through its samples, in squares of one size.
#[derive(Clone, Copy)]
pub struct Leeway {
    size: f32,
    noise: f32,
    /// In the order of `SIDES`.
    sides: Vec4,
    inside: f32,
    /// For the steps between neighbouring control points.
    steps: Vec2,
}

impl Leeway {
    /// For samples that were multiplied by `scale`, with lengths in a `unit` of so many pixels.
    /// The factors are those of Hermite's and Coons's remainders.
    pub fn new(bounds: &Taylor, scale: f64, unit: f64, size: f64) -> Self {
        let swell = scale * (unit * size).powi(4);
        let noise = (2.0 * scale * bounds.error).max(1e-30) as f32;
        let (sides, mixed) = ((bounds.derivatives(4) * swell).as_vec2(), (bounds.mixed_derivative() * swell) as f32);
        let (along, across) = (sides / 384.0 + noise, Vec2::new(sides.y, sides.x));
        Self {
            size: size as f32,
            noise,
            sides: Vec4::new(along.x, along.x, along.y, along.y),
            inside: along.element_sum() + mixed / 64.0,
            steps: (sides / 124.0 + across / 192.0 + mixed / 16.0) / 3.0 + 2.0 * noise,
        }
    }

    /// Whether zeros can be placed well enough where the function is this steep.
    pub fn suits(&self, slope: f32) -> bool {
        self.sides.max_element() < SLIP * slope
    }
}

/// The function rises or falls strictly along an axis.
#[derive(Clone, Copy)]
pub struct Tilt {
    pub axis: usize,
    pub rises: bool,
}

/// How the sides of a square are searched.
#[derive(Clone, Copy, PartialEq)]
pub enum Care {
    /// Each must plainly be crossed once or not at all, or the square had better be split.
    Quick,
    /// The square is a pixel, and a side may turn.
    Patient,
    /// The square is at most half a pixel across.
    Tiny,
}

/// The 16 control points of a bicubic Bézier patch, four around each corner. Lanes are the corners in reading order.
pub struct Patch<'a> {
    corners: Vec4,
    beside: Vec4,
    below: Vec4,
    inner: Vec4,
    /// What f32 may lose.
    blur: f32,
    leeway: &'a Leeway,
}

impl<'a> Patch<'a> {
    /// Each sample is a value and its two slopes.
    #[inline]
    pub fn new([a, b, c, d]: [Vec4; 4], leeway: &'a Leeway) -> Self {
        let (samples, third) = (Mat4::from_cols(a, b, c, d).transpose(), leeway.size / 3.0);
        let corners = samples.x_axis;
        let beside = corners + samples.y_axis * Vec4::new(third, -third, third, -third);
        let below = corners + samples.z_axis * Vec4::new(third, third, -third, -third);
        let bilinear = (4.0 * corners + 2.0 * (corners.yxwz() + corners.zwxy()) + corners.wzyx()) * (1.0 / 9.0);
        let inner = (2.0 * (beside + below) + below.yxwz() + beside.zwxy()) * (1.0 / 3.0) - bilinear;
        let blur = 1e-6 * (beside.abs() + below.abs() + corners.abs()).element_sum();
        Self { corners, beside, below, inner, blur, leeway }
    }

    pub fn starts_negative(&self) -> bool {
        self.corners.x < 0.0
    }

    /// Whether the function keeps one sign all over the square.
    #[inline]
    pub fn is_clear(&self) -> bool {
        let (sign, margin) = (1f32.copysign(self.corners.x), Vec4::splat(self.leeway.inside + self.blur));
        let least = (self.corners * sign).min(self.beside * sign).min(self.below * sign).min(self.inner * sign);
        least.cmpgt(margin).all()
    }

    #[inline]
    pub fn tilt(&self) -> Option<Tilt> {
        let (across, down) = (Vec4::new(1.0, -1.0, 1.0, -1.0), Vec4::new(1.0, 1.0, -1.0, -1.0));
        let Self { corners, beside, below, inner, .. } = *self;
        let steadiness = |steps: [Vec4; 4], way: Vec4, leeway: f32| {
            let sign = 1f32.copysign(steps[0].x);
            let [a, b, c, d] = steps.map(|step| step * way * sign);
            (a.min(b).min(c.min(d)).min_element() - leeway - self.blur, sign > 0.0)
        };
        let by_x = [beside - corners, beside.yxwz() - beside, inner - below, inner.yxwz() - inner];
        let by_y = [below - corners, below.zwxy() - below, inner - beside, inner.zwxy() - inner];
        let margins = [steadiness(by_x, across, self.leeway.steps.x), steadiness(by_y, down, self.leeway.steps.y)];
        let axis = usize::from(margins[1].0 > margins[0].0);
        (margins[axis].0 > 0.0).then_some(Tilt { axis, rises: margins[axis].1 })
    }

    /// Roughly the largest second derivative, for each square unit.
    pub fn curvature(&self) -> f32 {
        let (across, down) = (self.beside - self.corners, self.below - self.corners);
        let changes = [across + across.yxwz(), across - across.zwxy(), down + down.zwxy(), down - down.yxwz()];
        changes.map(Vec4::abs).into_iter().fold(Vec4::ZERO, Vec4::max).max_element() * 3.0 / self.leeway.size.powi(2)
    }

    /// The control points of the four sides.
    #[inline]
    fn sides(&self) -> [Vec4; 4] {
        let Self { corners, beside, below, .. } = *self;
        [
            corners.xzxy(),
            Vec4::new(beside.x, beside.z, below.x, below.y),
            Vec4::new(beside.y, beside.w, below.z, below.w),
            corners.ywzw(),
        ]
    }

    /// Every zero on the sides, clockwise, from the top left. Nothing, if any is in doubt.
    #[inline]
    pub fn zeros(&self, care: Care) -> Option<ArrayVec<Vec2, 8>> {
        let (leeway, [start, second, third, end]) = (self.leeway, self.sides());
        let (sign, margin) = (start.signum(), leeway.sides * (4.0 / 3.0) + self.blur);
        let crossed = start.is_negative_bitmask() ^ end.is_negative_bitmask();
        let mut plain = (second * sign).min(third * sign).cmpgt(margin).bitmask() & !crossed;
        let mut shares = Vec4::ZERO;
        if crossed != 0 {
            let [a, b, c] = powers([start, second, third, end], Vec4::splat(3.0));
            let (mut value, mut slope) = (start, a);
            shares = start / (start - end);
            for _ in 0..3 {
                value = start + shares * (a + shares * (b + shares * c));
                slope = a + shares * (2.0 * b + shares * 3.0 * c);
                shares = (shares - value / slope).clamp(Vec4::ZERO, Vec4::ONE);
            }
            let is_placed = ((0.25 * value.abs() + leeway.sides + self.blur) * leeway.size).cmplt(-SLIP * slope * sign);
            let is_single = (second * sign).cmpge(Vec4::ZERO) | (third * sign).cmple(Vec4::ZERO);
            plain |= (is_placed & is_single).bitmask() & crossed;
        }
        if !self.corners.abs().cmpgt(Vec4::splat(leeway.noise)).all() || (plain != 15 && care == Care::Quick) {
            return None;
        }
        let mut zeros = ArrayVec::new();
        for side in [0, 3, 1, 2] {
            let place = |share: f32| (SIDES[side].0 + SIDES[side].1 * share) * leeway.size;
            if plain >> side & 1 == 0 {
                let cubic = [start[side], second[side], third[side], end[side]].map(f64::from);
                let found = zeros_of(cubic, f64::from(leeway.sides[side] + self.blur));
                // A zero elsewhere in a tiny square puts the same ink there.
                let mut found = found.or((care == Care::Tiny && crossed != 0).then(ArrayVec::new))?;
                if side == 1 || side == 2 {
                    found.reverse();
                }
                zeros.extend(found.into_iter().map(|share| place(share as f32)));
            } else if crossed >> side & 1 == 1 {
                zeros.push(place(shares[side]));
            }
        }
        Some(zeros)
    }
}

/// The coefficients of t, t² and t³ in a cubic with these control points.
#[inline]
fn powers<T>([start, second, third, end]: [T; 4], three: T) -> [T; 3]
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<Output = T>,
{
    [three * (second - start), three * (start - (second + second) + third), end - start + three * (second - third)]
}

/// The zeros of a side that turns at most once, if a function within `leeway` of its cubic has the same ones.
fn zeros_of([start, second, third, end]: [f64; 4], leeway: f64) -> Option<ArrayVec<f64, 2>> {
    let [a, b, c] = powers([start, second, third, end], 3.0);
    let (value, slope) = (|t: f64| start + t * (a + t * (b + t * c)), |t: f64| a + t * (2.0 * b + t * 3.0 * c));
    let zero = |from: (f64, f64), to: (f64, f64)| root_between(from, to, 2e-3, value);
    if (start < 0.0) != (end < 0.0) {
        return Some([zero((0.0, start), (1.0, end))].into_iter().collect());
    }
    let (leaving, arriving) = (a * start.signum(), slope(1.0) * start.signum());
    if !(leaving < 0.0 && arriving > 0.0) {
        return None;
    }
    let turn = root_between((0.0, a), (1.0, slope(1.0)), 2e-3, slope);
    match value(turn) * start.signum() {
        depth if depth > leeway => Some(ArrayVec::new()),
        depth if depth < -leeway * (4.0 * turn * (1.0 - turn)).powi(2) => {
            Some([zero((0.0, start), (turn, value(turn))), zero((turn, value(turn)), (1.0, end))].into())
        }
        _ => None,
    }
}
