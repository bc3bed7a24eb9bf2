//! A stretch of a path so narrow that only the heights that it reaches matter.

use super::Doubt;
use super::follower::{Bounds, Follower, SAG};
use super::noise::NOISE;
use super::path::Sample;
use crate::math::{Interval, split};

/// The greatest width of such a stretch, in pixels.
pub const COLUMN: f64 = 0.25;
/// How far a crest may be above the height that is drawn.
const SHORTFALL: f64 = 0.15;

/// The state of the search in a column where the path breaks.
pub struct Column {
    /// The axis along which heights lie.
    pub up: usize,
    covered: Interval,
    work_left: usize,
}

impl Column {
    pub fn cover(&mut self, [a, b]: [Sample; 2]) {
        let heights = Interval::between(a.pixel[self.up], b.pixel[self.up]);
        let joins = heights.lo <= self.covered.hi + COLUMN && self.covered.lo <= heights.hi + COLUMN;
        self.covered = if joins { self.covered.either(heights) } else { heights };
    }

    pub fn spend(&mut self) {
        self.work_left = self.work_left.saturating_sub(1);
    }
}

impl Follower<'_> {
    pub fn narrow_span(&mut self, ends: [Sample; 2], bounds: &Bounds, up: usize) {
        let jump = self.highest_jump(ends, bounds, up);
        if jump < COLUMN && ends.iter().all(|end| !end.pixel.is_nan()) {
            return self.heights_between(ends, bounds, up, SHORTFALL + jump);
        }
        let Some(column) = &self.column else {
            let covered = Interval::UNDEFINED.with_bounds(f64::INFINITY, f64::NEG_INFINITY);
            self.column = Some(Column { up, covered, work_left: 600 * self.effort.level });
            self.narrow_span(ends, bounds, up);
            return self.column = None;
        };
        let (heights, covered) = (bounds.place[up].narrowed(self.visible(up)), column.covered.widened(SAG));
        // Closing in on a break is too slow with sums and integrals, once the curve is out of sight.
        let has_left = self.is_sum
            && bounds.place[1 - up].width() < 1e-6
            && !ends.iter().any(|end| self.window.contains(end.pixel));
        if column.work_left == 0 {
            self.effort.note(Doubt::Detail);
            self.dots(ends);
        } else if !has_left && (heights.lo < covered.lo || heights.hi > covered.hi) {
            self.halve(ends, bounds, false);
        }
    }

    /// Draws every height that a continuous path reaches, to within `tolerance`.
    fn heights_between(&mut self, ends: [Sample; 2], bounds: &Bounds, up: usize, tolerance: f64) {
        if !ends.into_iter().all(|end| self.is_trusted(end)) {
            return;
        } else if self.is_at_rest(ends) {
            return self.chord(ends);
        }
        let at_ends = if ends[0].pixel[up] <= ends[1].pixel[up] { ends } else { [ends[1], ends[0]] };
        let (mut extremes, visible) = (at_ends, self.visible(up));
        let excess = |range: Interval, [low, high]: [Sample; 2]| {
            (low.pixel[up] - range.lo.max(visible.lo)).max(range.hi.min(visible.hi) - high.pixel[up])
        };
        // Slopes double the cost of a sum, and say nothing while its last terms swing many times in a span.
        let speed = bounds.travel[up].magnitude() / (ends[1].t - ends[0].t);
        let are_slopes_useful = |length: f64, range: Interval| !self.is_sum || speed * length < 8.0 * range.width();
        // Where intervals merely overestimate, they shrink with the span, and the trail is dropped.
        let mut open = vec![(ends, bounds.place[up], 2 * self.effort.level.ilog2() + 3)];
        for _ in 0..80 * self.effort.level {
            open.retain(|(_, range, _)| excess(*range, extremes) > tolerance);
            let Some(best) =
                (0..open.len()).max_by(|&i, &j| excess(open[i].1, extremes).total_cmp(&excess(open[j].1, extremes)))
            else {
                break;
            };
            let ([a, b], range, patience) = open.swap_remove(best);
            let Some(middle) = split(a.t, b.t).map(|t| self.sample(t)) else { continue };
            let side = usize::from(middle.pixel[up] > extremes[1].pixel[up]);
            if side == 1 || middle.pixel[up] < extremes[0].pixel[up] {
                extremes[side] = middle;
            }
            for half in [[a, middle], [middle, b]] {
                let inner = self.bounds(half, are_slopes_useful(half[1].t - half[0].t, range));
                let patience = |inner: Interval| {
                    patience.checked_sub(u32::from(
                        inner.width() < 0.6 * range.width()
                            && excess(inner, extremes) < 0.6 * excess(range, extremes).max(inner.width()),
                    ))
                };
                open.extend(inner.and_then(|inner| Some((half, inner.place[up], patience(inner.place[up])?))));
            }
        }
        // Beside a hole, intervals claim heights of which no sample shows any sign.
        let has_swung = excess(Interval::between(extremes[0].pixel[up], extremes[1].pixel[up]), at_ends) > NOISE;
        if has_swung && open.iter().any(|(_, range, _)| excess(*range, extremes) > 1.0) {
            self.effort.note(Doubt::Detail);
        }
        extremes.sort_by(|a, b| a.t.total_cmp(&b.t));
        for chord in [[ends[0], extremes[0]], extremes, [extremes[1], ends[1]]] {
            if chord[0].t < chord[1].t {
                self.chord(chord);
            }
        }
    }
}
