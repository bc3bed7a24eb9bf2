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
/// The work that a column may take to find its crests, and to close in on its breaks.
const SPLITS: usize = 80;
const SPANS: usize = 750;

/// The state of the search in a column where the path breaks.
pub struct Column {
    /// The axis along which heights lie.
    pub up: usize,
    covered: Interval,
    pub spans: usize,
}

impl Column {
    pub fn cover(&mut self, [a, b]: [Sample; 2]) {
        let heights = Interval::between(a.pixel[self.up], b.pixel[self.up]);
        let joins = heights.lo <= self.covered.hi + COLUMN && self.covered.lo <= heights.hi + COLUMN;
        self.covered = if joins { self.covered.either(heights) } else { heights };
    }
}

impl Follower<'_> {
    pub fn narrow_span(&mut self, ends: [Sample; 2], bounds: &Bounds, up: usize) {
        let jump = self.highest_jump(ends, bounds, up);
        if jump < COLUMN && ends.iter().all(|end| !end.pixel.is_nan()) {
            return self.heights_between(ends, bounds, up, SHORTFALL + jump);
        }
        let starts_column = self.column.is_none();
        self.close_in(ends, bounds, up);
        if starts_column {
            self.column = None;
        }
    }

    /// Halves a broken span while it may reach heights that its column has not drawn.
    fn close_in(&mut self, ends: [Sample; 2], bounds: &Bounds, up: usize) {
        let nothing = Interval::UNDEFINED.with_bounds(f64::INFINITY, f64::NEG_INFINITY);
        let &mut Column { covered, spans, .. } = self.column.get_or_insert(Column { up, covered: nothing, spans: 0 });
        let (heights, covered) = (bounds.place[up].narrowed(self.visible(up)), covered.widened(SAG));
        // Closing in on a break is too slow with integrals and long sums, once the curve is out of sight.
        let has_left = self.tapes[up].has_loops()
            && self.share(ends) < 1e-8
            && !ends.iter().any(|end| self.window.contains(end.pixel));
        if spans >= SPANS * self.effort.level {
            self.effort.note(Doubt::Detail);
            self.dots(&ends);
        } else if !has_left && (heights.lo < covered.lo || heights.hi > covered.hi) {
            self.halve(ends, bounds, false);
        }
    }

    /// Draws every height that a continuous path reaches, to within `tolerance`.
    fn heights_between(&mut self, ends: [Sample; 2], bounds: &Bounds, up: usize, tolerance: f64) {
        if !ends.into_iter().all(|end| self.accept(end)) {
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
        let are_slopes_useful = |length: f64, range: Interval| !self.has_loops || speed * length < 8.0 * range.width();
        // Where intervals merely overestimate, they shrink alike in both halves. After a few such steps a trail is dropped.
        let mut open = vec![(ends, bounds.place[up], 2 * self.effort.level.ilog2() + 3)];
        let mut work_left = (SPLITS * self.effort.level) as f64;
        while work_left > 0.0 {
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
            let halves = [[a, middle], [middle, b]];
            let inner =
                halves.map(|half| Some(self.bounds(half, are_slopes_useful(half[1].t - half[0].t, range))?.place[up]));
            // A trail that does not fork may lead to a peak far narrower than the column, and is cheap to follow.
            let widths = inner.map(|inner| inner.map_or(0.0, Interval::width));
            let leads = [0, 1].map(|half| widths[half] > 4.0 * widths[1 - half]);
            work_left -= if leads == [false; 2] { 1.0 } else { 1.0 / 16.0 };
            for (half, inner) in (0..2).filter_map(|half| Some((half, inner[half]?))) {
                let shrinks = inner.width() < 0.6 * range.width()
                    && excess(inner, extremes) < 0.6 * excess(range, extremes).max(inner.width());
                let patience = patience.checked_sub(u32::from(shrinks && !leads[half]));
                open.extend(patience.map(|patience| (halves[half], inner, patience)));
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
