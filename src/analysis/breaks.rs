//! Where a path breaks: when to stop closing in, and what lies there that no sample can show.
//! As everywhere, a zero within rounding counts as a zero.

use std::f64::consts::{FRAC_1_PI, LN_2};

use glam::DVec2;

use super::follower::{Bounds, Follower, SAG};
use super::path::Sample;
use crate::math::{Approach, Interval, Tape, approach};
use crate::scene::Path;

/// How many breaks may fall on one point.
const MAX_BREAKS: usize = 4;
const SPANS_OF_A_SIZE: usize = 200;
const FEW_SPANS: usize = 150;
/// A pulse is looked for down to this share of the range.
const BRIEFEST_PULSE: f64 = 1e-9;
/// Shares of a span. Its ends are round numbers, which may well sit on jumps.
const GENERIC: [f64; 2] = [FRAC_1_PI, LN_2];

/// The work done in an instant where a parametric curve breaks. Endless swings and jumps pile up there.
#[derive(Default)]
pub struct Knot {
    spans: usize,
    /// For each halving, so that what piles up cannot starve the larger spans beyond it.
    by_size: Vec<usize>,
}

impl Follower<'_> {
    /// Counts work on a span, and says whether it may be done. A column sees to its own limit.
    pub fn spend(&mut self, ends: [Sample; 2], spans: usize) -> bool {
        let halvings = self.knot.as_ref().map_or(0, |_| (-self.share(ends).log2()).min(1100.0) as usize);
        match (&mut self.column, &mut self.knot) {
            (Some(column), _) => column.spans += spans,
            (None, Some(knot)) => {
                knot.by_size.resize(knot.by_size.len().max(halvings + 1), 0);
                knot.spans += spans;
                knot.by_size[halvings] += spans;
                return knot.by_size[halvings] <= SPANS_OF_A_SIZE * self.effort.level;
            }
            (None, None) => {}
        }
        true
    }

    /// Whether this column or knot has too many breaks to look into each.
    fn is_busy(&self) -> bool {
        self.column
            .as_ref()
            .map(|column| column.spans)
            .or(self.knot.as_ref().map(|knot| knot.spans))
            .is_some_and(|spans| spans > FEW_SPANS)
    }

    /// Whether halving would only find more noise.
    pub fn is_noise(&self, [a, b]: [Sample; 2]) -> bool {
        let is_blurred = |sample: Sample| self.blur(sample).is_some();
        is_blurred(a) && is_blurred(b) && is_blurred(self.sample(a.t + GENERIC[0] * (b.t - a.t)))
    }

    /// A jump is placed well enough once the curve stands still on both sides of it, with no sign of a third place.
    pub fn is_one_jump(&self, ends @ [a, b]: [Sample; 2], bounds: &Bounds) -> bool {
        let is_still = |axis: usize| bounds.travel[axis].magnitude() < 1e-3 && !bounds.place[axis].is_partial();
        let is_between_ends = |axis: usize| {
            let (seen, ends) =
                (bounds.place[axis].narrowed(self.visible(axis)), Interval::between(a.pixel[axis], b.pixel[axis]));
            ends.lo - SAG <= seen.lo && seen.hi <= ends.hi + SAG
        };
        let has_two_places = || {
            let middle = self.sample(a.t.midpoint(b.t));
            ends.iter().any(|end| end.pixel.distance(middle.pixel) < SAG)
        };
        (0..2).all(is_still)
            && match ((0..2).all(is_between_ends), self.is_busy()) {
                (true, _) => has_two_places(),
                (false, false) => self.share(ends) < BRIEFEST_PULSE,
                // The many other spans of a column will show the same heights.
                (false, true) => self.column.is_some() || has_two_places(),
            }
    }

    pub fn leave_break(&mut self, ends: [Sample; 2], bounds: &Bounds) {
        self.dots(&ends[..1]);
        if let Some(lone) = (!self.is_busy()).then(|| self.lone_point(ends, bounds)).flatten() {
            self.chord([lone; 2]);
        }
        self.dots(&ends[1..]);
    }

    /// The same path without one of its jumps, if the whole span sits on that, as `floor(sqrt(floor(x)))` may.
    pub fn plateau(&self, [a, b]: [Sample; 2], bounds: &Bounds) -> Option<Path> {
        let (span, generic) = (Interval::new(a.t, b.t), GENERIC.map(|share| a.t + share * (b.t - a.t)));
        let instant = [Interval::around(generic[0], 1e-6 * span.width()); 2];
        let keeps_jumping = |&axis: &usize| bounds.place[axis].jumps() && self.tapes[axis].value(instant).jumps();
        let axis = (!self.is_busy()).then(|| (0..2).find(keeps_jumping))??;
        let branches = self.tapes[axis].branches([span; 2])?;
        generic.iter().all(|&t| branches.guard.is_flat_zero([t; 2])).then_some(())?;
        let mut coordinates = [branches.on_break()?, self.tapes[1 - axis].clone()];
        coordinates.swap(0, axis);
        Some(Path { coordinates, ..*self.path })
    }

    /// The point in a span that is split no further, if there is one apart from its ends.
    fn lone_point(&self, ends @ [a, b]: [Sample; 2], bounds: &Bounds) -> Option<Sample> {
        let lone = if ends.iter().all(|end| end.pixel.is_nan()) {
            let is_speck = bounds.place.iter().all(|range| range.width() < SAG && !range.jumps());
            is_speck
                .then(|| Sample { t: a.t.midpoint(b.t), pixel: DVec2::from_array(bounds.place.map(Interval::mid)) })?
        } else {
            let axis = (0..2).find(|&axis| bounds.place[axis].jumps() && bounds.place[axis].width() > SAG)?;
            // A guard that is zero within rounding for more than a pixel marks no one point.
            let reach = (0.5 / bounds.travel[0].magnitude().max(bounds.travel[1].magnitude())).clamp(1.0, 64.0);
            let span = Interval::new(a.t, b.t);
            let t = zero_in(&self.tapes[axis].branches([span; 2])?.guard, span.widened(reach * span.width()))?;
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

/// Where a function crosses zero or turns. It must be clear of zero at both ends.
fn zero_in(guard: &Tape, around: Interval) -> Option<f64> {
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
