//! Repeated shapes. The copies near a place are solved for, never searched among.

use std::f64::consts::TAU;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use glam::{DAffine2, DVec2};

use super::{Region, Shape, transformed};
use crate::math::Interval;

pub const MAX_COPIES: f64 = 1e9;
/// Angles are counted in 2⁶⁴ths of a turn, so that whole turns drop out exactly.
const FULL_TURN: f64 = 18_446_744_073_709_551_616.0;

#[derive(Clone, Copy, Debug)]
pub enum Layout {
    Grid(DVec2),
    Ring(u64),
    Spiral(Spiral),
}

/// Copy i lies at radius `start + growth · i`, or `growth · √i`, and at angle `i · turn`.
#[derive(Clone, Copy, Debug)]
pub struct Spiral {
    count: u64,
    start: f64,
    growth: f64,
    by_root: bool,
    turn: u64,
}

#[derive(Debug)]
pub struct Pattern {
    layout: Layout,
    pub shape: Arc<Shape>,
    /// Of one copy, in its own plane.
    pub bounds: Region,
}

fn fixed(turns: f64) -> u64 {
    (turns.rem_euclid(1.0) * FULL_TURN) as u64
}

impl Layout {
    pub fn spiral(count: u64, start: f64, growth: f64, by_root: bool, turns: f64) -> Self {
        Self::Spiral(Spiral { count, start, growth, by_root, turn: fixed(turns) })
    }
}

impl Pattern {
    pub fn new(mut layout: Layout, shape: Arc<Shape>) -> Result<Self, String> {
        let bounds = shape.bounds();
        if let Layout::Grid(step) = &mut layout {
            for axis in (0..2).filter(|&axis| !bounds[axis].is_bounded()) {
                // A stripe is its own copy along its length.
                let varies = !matches!(*shape, Shape::Atom(_) | Shape::Logic(..))
                    || shape.any_atom(&mut |atom| atom.tape.reads(axis));
                if varies && step[axis] != 0.0 {
                    let name = ["x", "y"][axis];
                    return Err(format!("This shape has no end along {name}. Restrict it, or make d{name} 0."));
                }
                step[axis] = 0.0;
            }
        }
        Ok(Self { layout, shape, bounds })
    }

    /// The transforms into each copy that may reach `region`, and whether that is all of them.
    /// If there are more than `limit`, they are an even selection.
    pub fn copies(&self, region: Region, limit: usize) -> (Vec<DAffine2>, bool) {
        let mut copies = Vec::new();
        if self.bounds[0].is_empty() {
            return (copies, true);
        }
        let offsets = self.offsets(region);
        let complete = match self.layout {
            Layout::Grid(step) => {
                let [across, up] = [0, 1].map(|axis| match step[axis] {
                    0.0 => (0.0, f64::from(offsets[axis].contains(0.0))),
                    step => {
                        let first = (offsets[axis].lo / step).ceil();
                        (first, ((offsets[axis].hi / step).floor() - first + 1.0).max(0.0))
                    }
                });
                let complete = across.1 * up.1 <= limit as f64 || across.1 == 0.0 || up.1 == 0.0;
                let indices =
                    |(first, count): (f64, f64)| spread(first, count, if complete { limit } else { limit.isqrt() });
                for row in indices(up).filter(|_| across.1 > 0.0) {
                    copies.extend(
                        indices(across).map(|column| DAffine2::from_translation(-step * DVec2::new(column, row))),
                    );
                }
                complete
            }
            Layout::Ring(count) => {
                let (place, own, count) = (Polar::of(region), Polar::of(self.bounds), count as f64);
                let (middle, reach) = (place.bearing - own.bearing, place.spread + own.spread);
                let first = ((middle - reach.min(0.5)) * count).ceil();
                let near =
                    if reach >= 0.5 { count } else { (((middle + reach) * count).floor() - first + 1.0).min(count) };
                let near =
                    if place.radius.lo <= own.radius.hi && own.radius.lo <= place.radius.hi { near } else { 0.0 };
                copies.extend(
                    spread(first, near, limit)
                        .map(|index| DAffine2::from_angle(-TAU * index.rem_euclid(count) / count)),
                );
                copies.retain(|copy| overlap(transformed(copy, region), self.bounds));
                near <= limit as f64
            }
            Layout::Spiral(spiral) => spiral.near(offsets, limit, &mut copies),
        };
        (copies, complete)
    }

    /// Where a copy's origin has to be for it to reach `region`.
    fn offsets(&self, region: Region) -> Region {
        [0, 1].map(|axis| region[axis] - self.bounds[axis])
    }

    /// Where a copy's origin has to be for its middle to lie in `region`.
    fn centred(&self, region: Region) -> Region {
        [0, 1].map(|axis| region[axis] - Interval::point(self.bounds[axis].mid()))
    }

    /// The two shortest steps between neighbouring copies around `region`.
    pub fn lattice(&self, region: Region) -> Option<[DVec2; 2]> {
        match self.layout {
            Layout::Grid(step) => Some([DVec2::X * step, DVec2::Y * step]),
            Layout::Ring(_) => None,
            Layout::Spiral(spiral) => spiral.lattice(Polar::of(self.centred(region))),
        }
    }

    /// Whether copies are equally dense wherever there are any.
    pub fn is_even(&self) -> bool {
        matches!(self.layout, Layout::Grid(_) | Layout::Spiral(Spiral { by_root: true, .. }))
    }

    /// A box around all the copies.
    pub fn extent(&self) -> Region {
        match self.layout {
            Layout::Grid(step) => {
                [0, 1].map(|axis| self.bounds[axis].widened(if step[axis] == 0.0 { 0.0 } else { f64::INFINITY }))
            }
            Layout::Ring(_) => {
                [Interval::around(0.0, Polar::of(self.bounds).radius.hi).with_flaws_of(self.bounds[0]); 2]
            }
            Layout::Spiral(spiral) => self.bounds.map(|side| side.widened(spiral.radii().magnitude())),
        }
    }

    /// Whether copies are moved without being turned.
    pub fn only_moves(&self) -> bool {
        !matches!(self.layout, Layout::Ring(_))
    }

    pub fn is_endless(&self) -> bool {
        matches!(self.layout, Layout::Grid(_))
    }

    /// A place near `point` that is typical of the pattern: off its rim, and the same in every cell of a grid.
    pub fn nearest_inside(&self, point: DVec2) -> DVec2 {
        let centre = DVec2::from_array(self.bounds.map(|side| if side.is_bounded() { side.mid() } else { 0.0 }));
        let Layout::Spiral(spiral) = self.layout else { return centre };
        let radii = spiral.radii().abs();
        let inner = radii.widened(
            -(2.0 * self.bounds[0].width().max(self.bounds[1].width()))
                .max(0.01 * radii.width())
                .min(0.5 * radii.width()),
        );
        centre + (point - centre).normalize_or(DVec2::X) * (point - centre).length().max(inner.lo).min(inner.hi)
    }

    /// The share of the region's radii that copies reach.
    pub fn presence(&self, region: Region) -> f64 {
        let Layout::Spiral(spiral) = self.layout else { return 1.0 };
        let (radius, all) = (Polar::of(self.centred(region)).radius, spiral.radii().abs());
        let size = 0.5 * self.bounds[0].width().max(self.bounds[1].width());
        let shared = radius.narrowed(all.widened(size));
        (shared.width() / radius.width()).clamp(0.0, 1.0)
    }
}

fn overlap(a: Region, b: Region) -> bool {
    (0..2).all(|axis| a[axis].lo <= b[axis].hi && b[axis].lo <= a[axis].hi)
}

/// `count` whole numbers from `first`, or `limit` of them evenly spaced.
fn spread(first: f64, count: f64, limit: usize) -> impl Iterator<Item = f64> {
    let taken = count.min(limit as f64);
    (0..taken as usize).map(move |index| first + ((index as f64 + 0.5) * (count / taken)).floor())
}

/// A sector that holds a region. Angles are in turns.
struct Polar {
    radius: Interval,
    bearing: f64,
    /// To either side; a half or more is every direction.
    spread: f64,
}

impl Polar {
    fn of([x, y]: Region) -> Self {
        let (centre, size) = (DVec2::new(x.mid(), y.mid()), 0.5 * DVec2::new(x.width(), y.width()).length());
        let radius = Interval::new(
            DVec2::new(x.clearance(), y.clearance()).length(),
            DVec2::new(x.magnitude(), y.magnitude()).length(),
        );
        match size < centre.length() {
            true => {
                Self { radius, bearing: centre.to_angle() / TAU, spread: (size / centre.length()).asin() / TAU + 1e-15 }
            }
            false => Self { radius, bearing: 0.0, spread: 0.5 },
        }
    }
}

impl Spiral {
    fn radius(self, index: f64) -> f64 {
        self.start + self.growth * if self.by_root { index.sqrt() } else { index }
    }

    fn radii(self) -> Interval {
        Interval::between(self.radius(0.0), self.radius(self.count.saturating_sub(1) as f64))
    }

    /// The inverse of `radius`.
    fn index(self, radius: f64) -> f64 {
        let steps = (radius - self.start) / self.growth;
        if self.by_root { steps * steps.abs() } else { steps }
    }

    fn near(self, offsets: Region, limit: usize, copies: &mut Vec<DAffine2>) -> bool {
        let (sector, mut complete) = (Polar::of(offsets), true);
        // A negative radius puts a copy on the far side of the origin.
        for (radius, half_turn) in [(sector.radius, 0.0), (-sector.radius, 0.5)] {
            let radius = radius.narrowed(self.radii());
            if radius.lo > radius.hi || self.count == 0 || (half_turn > 0.0 && radius.lo == 0.0) {
                continue;
            }
            let indices = match self.growth {
                0.0 => Interval::new(0.0, MAX_COPIES),
                _ => Interval::between(self.index(radius.lo), self.index(radius.hi)).widened(1e-6),
            };
            let (mut index, last) = (indices.lo.ceil() as u64, (indices.hi as u64).min(self.count - 1));
            let window_start = fixed(sector.bearing + half_turn - sector.spread);
            let window = (2.0 * sector.spread * FULL_TURN) as u64;
            let (mut visits, mut stride) = (0, 1);
            while index <= last {
                let angle = index.wrapping_mul(self.turn).wrapping_sub(window_start);
                let Some(skip) = steps_into_window(angle, self.turn, window, last - index) else { break };
                index += skip;
                let centre = DVec2::from_angle(index.wrapping_mul(self.turn) as f64 * (TAU / FULL_TURN))
                    * self.radius(index as f64);
                if offsets[0].contains(centre.x) && offsets[1].contains(centre.y) {
                    copies.push(DAffine2::from_translation(-centre));
                }
                visits += 1;
                if visits == 2 * limit && index < last {
                    (complete, stride) = (false, (last - index) / limit as u64 + 1);
                }
                index += stride;
            }
        }
        complete
    }

    /// By Lagrange's reduction of the steps "next index" and "a whole turn".
    fn lattice(self, sector: Polar) -> Option<[DVec2; 2]> {
        let radius = sector.radius.hi.min(self.radii().magnitude());
        let outward = if self.by_root { 0.5 * self.growth * self.growth / radius } else { self.growth };
        let (mut short, mut long) =
            (DVec2::new(outward, self.turn as f64 * (TAU / FULL_TURN) * radius), DVec2::new(0.0, TAU * radius));
        for _ in 0..64 {
            long -= short * (long.dot(short) / short.length_squared()).round();
            if long.length_squared() >= short.length_squared() {
                return Some([short, long].map(|step| DVec2::from_angle(sector.bearing * TAU).rotate(step)));
            }
            (short, long) = (long, short);
        }
        None
    }
}

/// The fewest steps, up to `most`, after which a wrapping angle is at most `window`.
fn steps_into_window(angle: u64, step: u64, window: u64, most: u64) -> Option<u64> {
    const QUICKER_TO_COUNT: u64 = 256;
    let counted =
        (0..=most.min(QUICKER_TO_COUNT)).find(|&steps| angle.wrapping_add(steps.wrapping_mul(step)) <= window);
    if counted.is_some() || most <= QUICKER_TO_COUNT {
        return counted;
    }
    let low = u128::from(angle.wrapping_neg());
    first_multiple_between(step.into(), 1 << 64, low, low + u128::from(window))
        .and_then(|steps| u64::try_from(steps).ok())
        .filter(|&steps| steps <= most)
}

/// The least k with `low <= k · step mod modulus <= high`, in the manner of Euclid's algorithm.
fn first_multiple_between(step: u128, modulus: u128, low: u128, high: u128) -> Option<u128> {
    if step == 0 {
        return None;
    }
    let unwrapped = low.div_ceil(step);
    if unwrapped * step <= high {
        return Some(unwrapped);
    }
    let wraps = first_multiple_between(modulus % step, step, step - high % step, step - low % step)?;
    Some((low + wraps * modulus).div_ceil(step))
}

impl Hash for Pattern {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (format!("{:?}", self.layout), &self.shape).hash(state);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn solving_for_the_next_copy_agrees_with_counting() {
        let mut rng = fastrand::Rng::with_seed(2);
        for case in 0..2000 {
            let step = if case % 2 == 0 { rng.u64(..) } else { fixed(1.0 / f64::from(rng.u32(1..40))) };
            let (angle, window) = (rng.u64(..), rng.u64(..) >> rng.u32(4..16));
            let counted = (0..=20_000u64).find(|&steps| angle.wrapping_add(steps.wrapping_mul(step)) <= window);
            assert_eq!(steps_into_window(angle, step, window, 20_000), counted);
        }
    }
}
