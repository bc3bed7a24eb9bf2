//! Following a path along its one parameter, by halving spans until each is proven simple.

use glam::DVec2;

use super::breaks::Knot;
use super::column::{COLUMN, Column};
use super::noise::{Blur, Event, NOISE};
use super::path::Sample;
use super::{Cell, Chart, Doubt, Effort, spline};
use crate::math::{Interval, Op, Tape, split};
use crate::scene::{Path, PathKind};

/// The proven limit on a chord's distance from the curve, in pixels. The true distance is about half.
pub const SAG: f64 = 0.08;
/// A span that needs more even steps than this is split instead.
const MAX_STEPS: f64 = 255.0;
/// A graph that needs more steps than this for each pixel is drawn by columns.
const DENSEST: f64 = 64.0;
/// This share of a parametric curve's range counts as one place, as a column does for a graph.
pub const INSTANT: f64 = 1.0 / 4096.0;

/// The curve between two samples, in pixels.
pub struct Bounds {
    pub place: [Interval; 2],
    /// The velocity times the length of the span.
    pub travel: [Interval; 2],
}

pub struct Follower<'a> {
    pub path: &'a Path,
    pub tapes: [&'a Tape; 2],
    /// As it was typed, even if the tapes are unrolled.
    pub has_loops: bool,
    has_steps: [bool; 2],
    pub chart: &'a Chart,
    pub window: Cell,
    /// Of the whole range of the parameter that is followed.
    length: f64,
    pub effort: &'a Effort,
    events: Vec<Event>,
    event_limit: usize,
    pub column: Option<Column>,
    pub knot: Option<Knot>,
}

impl<'a> Follower<'a> {
    pub fn new(
        path: &'a Path,
        chart: &'a Chart,
        window: Cell,
        length: f64,
        event_limit: usize,
        effort: &'a Effort,
    ) -> Self {
        let (tapes, has_loops) = (path.tapes(), path.coordinates.iter().any(Tape::has_loops));
        Self {
            path,
            tapes,
            has_loops,
            has_steps: tapes.map(|tape| tape.has_op(&[Op::Sign, Op::Floor, Op::Ceil, Op::Mod, Op::Less, Op::AtMost])),
            chart,
            window,
            length,
            effort,
            events: Vec::new(),
            event_limit,
            column: None,
            knot: None,
        }
    }

    pub fn follow(mut self, from: f64, to: f64) -> Vec<Event> {
        self.span([self.sample(from), self.sample(to)]);
        self.events
    }

    pub fn sample(&self, t: f64) -> Sample {
        let mut point = self.path.at(t);
        // A value that underflows is 0 in f64, which may take a step that intervals know is not taken.
        for axis in (0..2).filter(|&axis| self.has_steps[axis]) {
            let range = self.tapes[axis].value([Interval::point(t); 2]);
            if range.is_unbroken() && range.is_bounded() && !range.contains(point[axis]) {
                point[axis] = range.mid();
            }
        }
        Sample { t, pixel: self.chart.pixel(point).map(|place| place.clamp(-1e150, 1e150)) }
    }

    pub fn visible(&self, axis: usize) -> Interval {
        Interval::new(self.window.min[axis], self.window.max[axis])
    }

    /// Nothing, if the curve misses the window.
    pub fn bounds(&self, [a, b]: [Sample; 2], with_travel: bool) -> Option<Bounds> {
        let mut bounds = Bounds { place: [Interval::UNKNOWN; 2], travel: [Interval::UNKNOWN; 2] };
        for axis in 0..2 {
            let is_seen = |place: Interval| {
                !place.is_empty() && place.lo <= self.window.max[axis] && place.hi >= self.window.min[axis]
            };
            let is_wanted = |value: Interval| with_travel && is_seen(self.chart.pixels(axis, value));
            let dual = self.tapes[axis].dual_if([Interval::new(a.t, b.t); 2], is_wanted);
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

    pub fn chord(&mut self, ends: [Sample; 2]) {
        self.column.iter_mut().for_each(|column| column.cover(ends));
        self.events.push(Event::Chord(ends));
    }

    /// Where rounding may have moved a sample from, if that is too far. Nothing, where the curve has no point.
    pub fn blur(&self, sample: Sample) -> Option<Blur> {
        let place = [0, 1].map(|axis| self.chart.pixels(axis, self.tapes[axis].value([Interval::point(sample.t); 2])));
        let limit = NOISE.max(4.0 * self.chart.grain(self.window.centre()));
        let is_sharp =
            |axis: usize| place[axis].narrowed(self.visible(axis)).width() <= limit && !place[axis].is_partial();
        (!(0..2).all(is_sharp) && !place.iter().any(|range| range.is_empty())).then_some(Blur { sample, place })
    }

    /// Fails if a sample does not exist, or is blurred. Then it is recorded as noise.
    pub fn accept(&mut self, sample: Sample) -> bool {
        !sample.pixel.is_nan() && self.blur(sample).map(|blur| self.events.push(Event::Noise(blur.into()))).is_none()
    }

    pub fn dots(&mut self, ends: &[Sample]) {
        for &end in ends {
            let is_here =
                |event: &Event| matches!(event, Event::Chord([_, last]) if last.pixel.distance(end.pixel) < SAG);
            let is_repeat = self.column.is_some() && self.events.iter().rev().take(8).any(is_here);
            if self.window.contains(end.pixel) && !is_repeat && self.accept(end) {
                self.chord([end; 2]);
            }
        }
    }

    fn span(&mut self, ends: [Sample; 2]) {
        if self.events.len() > self.event_limit || self.effort.is_spent() {
            return self.effort.note(Doubt::Unfinished);
        }
        if !self.spend(ends, 1) {
            return self.effort.note(Doubt::Detail);
        }
        // Intervals settle a simple formula's span most quickly. For a sum they cost as much as the spline.
        let has_ends = ends.iter().all(|end| !end.pixel.is_nan());
        let may_be_smooth = self.column.is_none() && has_ends;
        if may_be_smooth && self.has_loops && self.draw_spline(ends) {
            return;
        }
        let Some(bounds) = self.bounds(ends, true) else { return };
        let is_joined = has_ends && bounds.place.iter().all(|range| range.is_unbroken());
        if may_be_smooth && is_joined {
            if is_straight(ends, &bounds) {
                return self.chord(ends);
            } else if !self.has_loops && self.draw_spline(ends) {
                return;
            }
        }
        if let Some(path) = self.plateau(ends, &bounds) {
            let room = self.event_limit - self.events.len();
            let follower = Follower::new(&path, self.chart, self.window, self.length, room, self.effort);
            return self.events.extend(follower.follow(ends[0].t, ends[1].t));
        }
        if let Some(up) = self.column.as_ref().map(|column| column.up).or_else(|| self.upright(ends, &bounds)) {
            return self.narrow_span(ends, &bounds, up);
        }
        let looks_joined = has_ends && (0..2).all(|axis| self.highest_jump(ends, &bounds, axis) < SAG);
        let starts_knot = !is_joined && self.knot.is_none() && self.is_instant(ends);
        self.knot = self.knot.take().or_else(|| starts_knot.then(Knot::default));
        self.halve(ends, &bounds, looks_joined);
        self.knot.take_if(|_| starts_knot);
    }

    /// The axis along which a span runs, if it fits in a column.
    fn upright(&self, ends: [Sample; 2], bounds: &Bounds) -> Option<usize> {
        let (place, fits) = (bounds.place, |up: &usize| bounds.place[1 - up].width() <= COLUMN);
        match self.path.kind {
            PathKind::Graph(axis) => Some(1 - axis).filter(fits),
            PathKind::Parametric if !self.is_instant(ends) => None,
            PathKind::Parametric => {
                (0..2).filter(|&up| place[1 - up].is_unbroken() && place[up].width() > COLUMN).find(fits)
            }
        }
    }

    /// Of the whole range of the parameter.
    pub fn share(&self, [a, b]: [Sample; 2]) -> f64 {
        (b.t - a.t) / self.length
    }

    fn is_instant(&self, ends: [Sample; 2]) -> bool {
        self.path.kind == PathKind::Parametric && self.share(ends) <= INSTANT
    }

    /// In pixels. The later terms of a sum may jump by far too little to see.
    pub fn highest_jump(&self, [a, b]: [Sample; 2], bounds: &Bounds, axis: usize) -> f64 {
        match bounds.place[axis] {
            place if place.is_unbroken() => 0.0,
            place if place.is_partial() || !self.has_loops || !self.chart.is_linear() => f64::INFINITY,
            _ => self.tapes[axis].highest_jump([Interval::new(a.t, b.t); 2]) / self.chart.step()[axis].abs(),
        }
    }

    /// Draws a span if it is smooth enough for one batch of samples.
    fn draw_spline(&mut self, [a, b]: [Sample; 2]) -> bool {
        let across = match self.path.kind {
            PathKind::Graph(axis) => (b.pixel - a.pixel)[axis].abs(),
            PathKind::Parametric => f64::INFINITY,
        };
        let chords = spline::steps_needed(self.path, self.chart, Interval::new(a.t, b.t))
            .filter(|&steps| steps <= MAX_STEPS.min(8.0 + DENSEST * across))
            .and_then(|steps| spline::chords(self.path, self.chart, self.window, [a, b], steps as usize));
        let Some(chords) = chords else { return false };
        self.spend([a, b], chords.len() / 16);
        self.events.extend(chords.into_iter().map(Event::Chord));
        true
    }

    pub fn halve(&mut self, ends @ [a, b]: [Sample; 2], bounds: &Bounds, is_joined: bool) {
        let is_speck = bounds.place.iter().all(|range| range.width() < if is_joined { COLUMN } else { SAG });
        if is_speck && is_joined {
            return self.chord(ends);
        }
        let is_instant = self.column.is_some() || self.is_instant(ends);
        let is_placed =
            (is_speck || (is_instant && self.is_one_jump(ends, bounds))) && !ends.iter().all(|end| end.pixel.is_nan());
        if is_placed || (is_instant && self.is_noise(ends)) {
            return self.leave_break(ends, bounds);
        }
        if let Some(t) = split(a.t, b.t).filter(|_| !(is_joined && self.is_at_rest(ends))) {
            let middle = self.sample(t);
            self.span([a, middle]);
            self.span([middle, b]);
        } else if is_joined && ends.into_iter().all(|end| self.accept(end)) {
            self.chord(ends)
        } else {
            self.leave_break(ends, bounds)
        }
    }

    /// Whether the curve has come to rest, in a span so short that f64 can split it only because it is near zero.
    pub fn is_at_rest(&self, ends @ [a, b]: [Sample; 2]) -> bool {
        self.share(ends) < f64::EPSILON && a.pixel.distance(b.pixel) < SAG
    }
}

/// Whether the curve is proven to stay beside the chord, and between its ends.
fn is_straight([a, b]: [Sample; 2], bounds: &Bounds) -> bool {
    let along = (b.pixel - a.pixel).normalize_or(DVec2::X);
    let component = |direction: DVec2| bounds.travel[0] * direction.x + bounds.travel[1] * direction.y;
    let is_near = a.pixel.abs().max(b.pixel.abs()).max_element() < 1e9;
    is_near && component(along.perp()).width() < 4.0 * SAG && component(along).lo > -SAG
}
