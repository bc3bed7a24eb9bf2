//! Parts of a path that no sample can show: values exactly on a jump, and a domain that is one point.
//! As everywhere, a zero within rounding counts as a zero.

use std::f64::consts::{FRAC_1_PI, LN_2};

use glam::DVec2;

use super::follower::{Bounds, Follower, SAG};
use super::path::Sample;
use crate::math::{Approach, Interval, Tape, approach};
use crate::scene::Path;

/// How many breaks may fall on one point.
const MAX_BREAKS: usize = 4;

impl Follower<'_> {
    /// The same path without one of its jumps, if the whole span sits on that, as `floor(sqrt(floor(x)))` may.
    pub fn plateau(&self, [a, b]: [Sample; 2], bounds: &Bounds) -> Option<Path> {
        let (span, generic) = (Interval::new(a.t, b.t), [FRAC_1_PI, LN_2].map(|share| a.t + share * (b.t - a.t)));
        let instant = [Interval::around(generic[0], 1e-6 * span.width()); 2];
        let axis = (0..2).find(|&axis| bounds.place[axis].jumps() && self.tapes[axis].value(instant).jumps())?;
        let branches = self.tapes[axis].branches([span; 2])?;
        generic.iter().all(|&t| branches.guard.is_flat_zero([t; 2])).then_some(())?;
        let mut coordinates = [branches.on_break()?, self.tapes[1 - axis].clone()];
        coordinates.swap(0, axis);
        Some(Path { coordinates, ..*self.path })
    }

    /// The point in a span that is split no further, if there is one apart from its ends.
    pub fn lone_point(&self, ends @ [a, b]: [Sample; 2], bounds: &Bounds) -> Option<Sample> {
        let lone = if ends.iter().all(|end| end.pixel.is_nan()) {
            let is_speck = bounds.place.iter().all(|range| range.width() < SAG && !range.jumps());
            is_speck
                .then(|| Sample { t: a.t.midpoint(b.t), pixel: DVec2::from_array(bounds.place.map(Interval::mid)) })?
        } else {
            let axis = (0..2).find(|&axis| bounds.place[axis].jumps() && bounds.place[axis].width() > SAG)?;
            let t = zero_near(&self.tapes[axis].branches([Interval::new(a.t, b.t); 2])?.guard, a.t, b.t)?;
            let instant = Interval::around(t, 4.0 * f64::EPSILON * t.abs());
            let [x, y] = self.tapes.map(|tape| value_on_breaks(tape, instant, MAX_BREAKS));
            let place = [self.chart.pixels(0, x?), self.chart.pixels(1, y?)];
            let is_sharp = place.iter().all(|range| range.is_unbroken() && range.width() < SAG);
            is_sharp.then(|| Sample { t, pixel: DVec2::from_array(place.map(Interval::mid)) })?
        };
        let is_end = |end: &Sample| end.pixel.distance(lone.pixel) < SAG && self.blur(*end).is_none();
        (self.window.contains(lone.pixel) && !ends.iter().any(is_end)).then_some(lone)
    }
}

/// Where a function crosses zero or turns, in or beside a span. It must be clear of zero on both sides.
fn zero_near(guard: &Tape, from: f64, to: f64) -> Option<f64> {
    let around = Interval::new(from, to).widened(64.0 * (to - from));
    let is_clear = |t: f64| guard.value([Interval::point(t); 2]).clearance() > 0.0;
    (guard.value([around; 2]).is_unbroken() && is_clear(around.lo) && is_clear(around.hi)).then_some(())?;
    let place = |share: f64| around.lo + share * around.width();
    let at = |share: f64| {
        let dual = guard.dual([place(share); 2]);
        (dual.value, dual.slopes[0] * around.width())
    };
    let (Approach::Crosses(share) | Approach::Turns(share)) = approach([at(0.0), at(1.0)], 0.0, at, |_| false)?;
    Some(place(share))
}

/// The value if every break within an `instant` is met exactly.
fn value_on_breaks(tape: &Tape, instant: Interval, most: usize) -> Option<Interval> {
    let value = tape.value([instant; 2]);
    if value.is_unbroken() {
        return Some(value);
    }
    value_on_breaks(&tape.branches([instant; 2])?.on_break()?, instant, most.checked_sub(1)?)
}
