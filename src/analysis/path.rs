//! Following graphs, polar and parametric curves along their one parameter.

use glam::DVec2;
use rayon::prelude::*;

use super::{Cell, Chart, Doubt, Effort, spline};
use crate::math::{Interval, split};
use crate::scene::{Path, PathKind};

/// The proven limit on a chord's distance from the curve, in pixels. The true distance is about half.
const SAG: f64 = 0.08;
/// In a column this narrow, only the heights that a graph reaches matter.
const COLUMN: f64 = 0.25;
/// A span that needs more even steps than this is split instead.
const MAX_STEPS: f64 = 255.0;
/// A graph that needs more steps than this for each pixel is drawn by columns.
const DENSEST: f64 = 64.0;
/// Bounds the memory that one curve takes.
const MAX_CHORDS: usize = 4_500_000;
/// A point whose rounding error may exceed this many pixels is noise.
const NOISE: f64 = 0.6;

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub t: f64,
    /// NaN where the curve has no point.
    pub pixel: DVec2,
}

enum Event {
    Chord([Sample; 2]),
    /// A point that cancellation has blurred over these pixels.
    Noise(Sample, Interval),
}

/// The curve inside `window` as chords, in order of the parameter.
pub fn follow(path: &Path, chart: &Chart, window: Cell, effort: &Effort) -> Vec<[Sample; 2]> {
    bridged(events(path, chart, window, 5, MAX_CHORDS, effort), path.kind, effort)
}

/// The same for a strip that holds this `share` of a graph. Nothing, if a bridge might cross its sides.
pub fn follow_strip(path: &Path, chart: &Chart, strip: Cell, share: f64, effort: &Effort) -> Option<Vec<[Sample; 2]>> {
    let parts = events(path, chart, strip, 0, (MAX_CHORDS as f64 * share.min(1.0)) as usize, effort);
    let mut all = parts.iter().flatten();
    let is_cut = [all.next(), all.next_back()].iter().any(|end| matches!(end, Some(Event::Noise(..))));
    (!is_cut).then(|| bridged(parts, path.kind, effort))
}

/// What is met along the curve, which threads share after it has been halved so many times.
fn events(path: &Path, chart: &Chart, window: Cell, halvings: u32, most: usize, effort: &Effort) -> Vec<Vec<Event>> {
    let mut range = Interval::new(path.range[0], path.range[1]);
    if let PathKind::Graph(axis) = path.kind {
        range = range.narrowed(chart.region(window)[axis]).narrowed(Interval::new(f64::MIN, f64::MAX));
    }
    if range.lo > range.hi || !range.is_bounded() {
        return Vec::new();
    }
    // Costly formulas are shared out more finely.
    let cost: f64 = path.coordinates.iter().map(|tape| tape.cost()).sum();
    let (mut cuts, more) = (vec![range.lo, range.hi], if cost > 3000.0 { 2 } else { 0 });
    for _ in 0..halvings + more {
        cuts = cuts
            .windows(2)
            .flat_map(|ends| [Some(ends[0]), split(ends[0], ends[1])])
            .flatten()
            .chain([range.hi])
            .collect();
    }
    let follow_part = |ends: &[f64]| {
        let mut follower = Follower {
            path,
            chart,
            window,
            effort,
            events: Vec::new(),
            column: None,
            work: 0,
            event_limit: most >> (halvings + more),
        };
        follower.span([follower.sample(ends[0]), follower.sample(ends[1])]);
        follower.events
    };
    cuts.par_windows(2).with_max_len(1).map(follow_part).collect()
}

/// Crosses a stretch of noise with a chord, if that agrees with all that is known there.
fn bridged(parts: Vec<Vec<Event>>, kind: PathKind, effort: &Effort) -> Vec<[Sample; 2]> {
    let up = usize::from(kind != PathKind::Graph(1));
    let mut chords = Vec::<[Sample; 2]>::with_capacity(parts.iter().map(Vec::len).sum());
    let mut noise = Vec::<(Sample, Interval)>::new();
    let keep_the_best = |noise: &[(Sample, Interval)], chords: &mut Vec<[Sample; 2]>| {
        for &(sample, blur) in noise {
            if blur.width() < 10.0 * NOISE { chords.push([sample; 2]) } else { effort.note(Doubt::Precision) }
        }
    };
    for event in parts.into_iter().flatten() {
        match event {
            Event::Noise(sample, blur) => noise.push((sample, blur)),
            Event::Chord(chord) => {
                if let Some(&[_, from]) = chords.last().filter(|_| !noise.is_empty()) {
                    let height = |t: f64| from.pixel.lerp(chord[0].pixel, (t - from.t) / (chord[0].t - from.t))[up];
                    let (first, last) = (noise[0].0.pixel, noise[noise.len() - 1].0.pixel);
                    let is_flanked =
                        (first - from.pixel)[1 - up].abs() < 1.0 && (last - chord[0].pixel)[1 - up].abs() < 1.0;
                    let gap = (chord[0].pixel - from.pixel).abs();
                    let is_jump = gap[up] > 1.5 + 20.0 * gap[1 - up];
                    if is_flanked
                        && !is_jump
                        && noise.iter().all(|(sample, blur)| blur.widened(NOISE).contains(height(sample.t)))
                    {
                        chords.push([from, chord[0]]);
                        noise.clear();
                    }
                }
                keep_the_best(&noise, &mut chords);
                noise.clear();
                chords.push(chord);
            }
        }
    }
    keep_the_best(&noise, &mut chords);
    chords
}

/// The curve between two samples, in pixels.
struct Bounds {
    place: [Interval; 2],
    /// The velocity times the length of the span.
    travel: [Interval; 2],
}

impl Bounds {
    fn is_unbroken(&self) -> bool {
        self.place.iter().all(|range| range.is_unbroken())
    }
}

/// The state of the search inside one narrow column of a graph.
struct Column {
    covered: Interval,
    work_limit: usize,
}

struct Follower<'a> {
    path: &'a Path,
    chart: &'a Chart,
    window: Cell,
    effort: &'a Effort,
    events: Vec<Event>,
    column: Option<Column>,
    work: usize,
    event_limit: usize,
}

impl Follower<'_> {
    fn sample(&self, t: f64) -> Sample {
        Sample { t, pixel: self.chart.pixel(self.path.at(t)).map(|place| place.clamp(-1e150, 1e150)) }
    }

    /// The axis along which a graph's values lie.
    fn up(&self) -> usize {
        usize::from(self.path.kind != PathKind::Graph(1))
    }

    fn visible(&self, axis: usize) -> Interval {
        Interval::new(self.window.min[axis], self.window.max[axis])
    }

    /// Nothing, if the curve misses the window.
    fn bounds(&mut self, [a, b]: [Sample; 2]) -> Option<Bounds> {
        self.work += 1;
        let mut bounds = Bounds { place: [Interval::UNKNOWN; 2], travel: [Interval::UNKNOWN; 2] };
        for axis in 0..2 {
            let is_seen = |place: Interval| {
                !place.is_empty() && place.lo <= self.window.max[axis] && place.hi >= self.window.min[axis]
            };
            let dual = self.path.coordinates[axis]
                .dual_if([Interval::new(a.t, b.t); 2], |value| is_seen(self.chart.pixels(axis, value)));
            let mut place = self.chart.pixels(axis, dual.value);
            if !dual.slopes[0].is_partial() {
                let travel = dual.slopes[0] * (b.t - a.t) / self.chart.rate(axis, dual.value);
                let ends = Interval::between(a.pixel[axis], b.pixel[axis]);
                // It can pass an end only by going against its overall direction.
                let overshoot = travel.hi.min(-travel.lo).max(0.0);
                if place.is_unbroken() && (a.pixel[axis] + b.pixel[axis]).is_finite() && ends.magnitude() < 1e150 {
                    place = place.narrowed(ends.widened(overshoot.min(0.5 * travel.magnitude())));
                }
                bounds.travel[axis] = travel;
            }
            bounds.place[axis] = Some(place).filter(|&place| is_seen(place))?;
        }
        Some(bounds)
    }

    fn chord(&mut self, ends: [Sample; 2]) {
        let up = self.up();
        if let Some(column) = &mut self.column {
            let heights = Interval::between(ends[0].pixel[up], ends[1].pixel[up]);
            let joins = heights.lo <= column.covered.hi + COLUMN && column.covered.lo <= heights.hi + COLUMN;
            column.covered = if joins { column.covered.either(heights) } else { heights };
        }
        self.events.push(Event::Chord(ends));
    }

    /// The pixels that rounding may have moved a sample over, and whether they are few.
    fn blur(&self, sample: Sample) -> (Interval, bool) {
        let up = self.up();
        let blur = self.chart.pixels(up, self.path.coordinates[up].value([Interval::point(sample.t); 2]));
        let limit = NOISE.max(4.0 * self.chart.grain(self.window.centre()));
        (blur, blur.narrowed(self.visible(up)).width() <= limit && !blur.is_partial())
    }

    /// Whether a sample exists and is sharp. One that is blurred is recorded as noise.
    fn is_trusted(&mut self, sample: Sample) -> bool {
        let (blur, is_sharp) = self.blur(sample);
        if !is_sharp && !sample.pixel.is_nan() && !blur.is_empty() {
            self.events.push(Event::Noise(sample, blur));
        }
        is_sharp && !sample.pixel.is_nan()
    }

    fn dots(&mut self, ends: [Sample; 2]) {
        for end in ends {
            let is_here =
                |event: &Event| matches!(event, Event::Chord([_, last]) if last.pixel.distance(end.pixel) < SAG);
            let is_repeat = self.column.is_some() && self.events.iter().rev().take(8).any(is_here);
            if self.window.contains(end.pixel) && !is_repeat && self.is_trusted(end) {
                self.chord([end; 2]);
            }
        }
    }

    fn span(&mut self, ends: [Sample; 2]) {
        if self.events.len() > self.event_limit || self.effort.is_spent() {
            return self.effort.note(Doubt::Unfinished);
        }
        // Intervals settle a simple formula's span most quickly. For a sum they cost as much as the spline.
        let (up, is_sum) = (self.up(), self.path.coordinates.iter().any(|tape| tape.has_loops()));
        let may_be_smooth = self.column.is_none() && ends.iter().all(|end| !end.pixel.is_nan());
        if may_be_smooth && is_sum && self.draw_spline(ends) {
            return;
        }
        let Some(bounds) = self.bounds(ends) else { return };
        let is_joined = bounds.is_unbroken() && ends.iter().all(|end| !end.pixel.is_nan());
        let is_narrow = self.path.kind != PathKind::Parametric && bounds.place[1 - up].width() <= COLUMN;
        if may_be_smooth && is_joined && is_straight(ends, &bounds) {
            return self.chord(ends);
        } else if may_be_smooth && is_joined && !is_sum && self.draw_spline(ends) {
            return;
        }
        match (is_narrow, is_joined, &self.column) {
            (true, true, _) => self.heights_between(ends, bounds.place[up]),
            (true, false, None) => {
                let covered = Interval::UNDEFINED.with_bounds(f64::INFINITY, f64::NEG_INFINITY);
                self.column = Some(Column { covered, work_limit: self.work + 600 * self.effort.level });
                self.span(ends);
                self.column = None;
            }
            (.., Some(column)) => {
                let (heights, covered) = (bounds.place[up].narrowed(self.visible(up)), column.covered.widened(SAG));
                // Closing in on a break is too slow with sums and integrals, once the curve is out of sight.
                let has_left = self.path.coordinates[up].has_loops()
                    && bounds.place[1 - up].width() < 1e-6
                    && !ends.iter().any(|end| self.window.contains(end.pixel));
                if self.work > column.work_limit {
                    self.effort.note(Doubt::Detail);
                    self.dots(ends);
                } else if !has_left && (heights.lo < covered.lo || heights.hi > covered.hi) {
                    self.halve(ends, &bounds, false);
                }
            }
            (false, _, None) => self.halve(ends, &bounds, is_joined),
        }
    }

    /// Draws a span if it is smooth enough for one batch of samples.
    fn draw_spline(&mut self, [a, b]: [Sample; 2]) -> bool {
        let across = if self.path.kind == PathKind::Parametric {
            f64::INFINITY
        } else {
            (b.pixel - a.pixel)[1 - self.up()].abs()
        };
        let chords = spline::steps_needed(self.path, self.chart, Interval::new(a.t, b.t))
            .filter(|&steps| steps <= MAX_STEPS.min(8.0 + DENSEST * across))
            .and_then(|steps| spline::chords(self.path, self.chart, self.window, [a, b], steps as usize));
        chords.map(|chords| self.events.extend(chords.into_iter().map(Event::Chord))).is_some()
    }

    fn halve(&mut self, ends @ [a, b]: [Sample; 2], bounds: &Bounds, is_joined: bool) {
        let is_speck = bounds.place.iter().all(|range| range.width() < SAG);
        // A jump is placed well enough once the curve on both sides of it stands still.
        let is_still =
            bounds.travel.iter().all(|travel| travel.magnitude() < 1e-3) && !bounds.place[self.up()].is_partial();
        match split(a.t, b.t) {
            _ if is_speck && is_joined => self.chord(ends),
            Some(t) if !(is_speck || is_still) || ends.iter().all(|end| end.pixel.is_nan()) => {
                let middle = self.sample(t);
                self.span([a, middle]);
                self.span([middle, b]);
            }
            None if is_joined && ends.into_iter().all(|end| self.is_trusted(end)) => self.chord(ends),
            _ => self.dots(ends),
        }
    }

    /// Draws every height that a continuous graph reaches in a narrow column.
    fn heights_between(&mut self, ends: [Sample; 2], range: Interval) {
        let (up, work) = (self.up(), self.work);
        if !ends.into_iter().all(|end| self.is_trusted(end)) {
            return;
        }
        let mut extremes = if ends[0].pixel[up] <= ends[1].pixel[up] { ends } else { [ends[1], ends[0]] };
        let visible = self.visible(up);
        let excess = |range: Interval, [low, high]: [Sample; 2]| {
            (low.pixel[up] - range.lo.max(visible.lo)).max(range.hi.min(visible.hi) - high.pixel[up])
        };
        // Where intervals merely overestimate, they shrink with the span, and the trail is dropped.
        let mut open = vec![(ends, range, 2 * self.effort.level.ilog2() + 3)];
        for _ in 0..80 * self.effort.level {
            open.retain(|(_, range, _)| excess(*range, extremes) > SAG);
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
                let inner = self.bounds(half).map(|bounds| bounds.place[up]);
                let patience = |inner: Interval| {
                    patience.checked_sub(u32::from(
                        inner.width() < 0.6 * range.width()
                            && excess(inner, extremes) < 0.6 * excess(range, extremes).max(inner.width()),
                    ))
                };
                open.extend(inner.and_then(|inner| Some((half, inner, patience(inner)?))));
            }
        }
        if open.iter().any(|(_, range, _)| excess(*range, extremes) > 1.0) {
            self.effort.note(Doubt::Detail);
        }
        extremes.sort_by(|a, b| a.t.total_cmp(&b.t));
        for chord in [[ends[0], extremes[0]], extremes, [extremes[1], ends[1]]] {
            if chord[0].t < chord[1].t {
                self.chord(chord);
            }
        }
        self.work = work + 1;
    }
}

/// Whether the curve is proven to stay beside the chord, and between its ends.
fn is_straight([a, b]: [Sample; 2], bounds: &Bounds) -> bool {
    let along = (b.pixel - a.pixel).normalize_or(DVec2::X);
    let component = |direction: DVec2| bounds.travel[0] * direction.x + bounds.travel[1] * direction.y;
    let is_near = a.pixel.abs().max(b.pixel.abs()).max_element() < 1e9;
    is_near && component(along.perp()).width() < 4.0 * SAG && component(along).lo > -SAG
}
