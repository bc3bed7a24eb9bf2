//! A plot's curves, kept so that any point on them can be worked out exactly.

use std::sync::Arc;

use glam::DVec2;

use super::{Cell, Chart, Effort, Probe, Setting, Term, direction, follow, nearest_on, outline_of, round_step};
use crate::document::RowId;
use crate::scene::{Path, PathKind, Plot};
use crate::syntax::rounded_text;

/// Segments are at most this many pixels long, so that each holds one feature of a kind.
pub const LONGEST: f64 = 6.0;

#[derive(Clone, Copy)]
pub struct Segment {
    pub ends: [DVec2; 2],
    /// A path's parameter at each end.
    pub t: [f64; 2],
}

pub struct Curve {
    pub row: RowId,
    plots: Arc<[Plot]>,
    index: usize,
    pub chart: Chart,
    picture: Cell,
    pub segments: Vec<Segment>,
}

/// A place on a curve.
#[derive(Clone, Copy, Debug)]
pub struct Spot {
    pub point: DVec2,
    pub pixel: DVec2,
    /// A unit vector on screen, or NaN at a lone point.
    pub tangent: DVec2,
    /// The curve has no value here: it is a hole.
    pub is_hole: bool,
}

/// The exact curve around one segment.
pub struct Stretch<'a> {
    pub segment: Segment,
    chart: Chart,
    source: Source<'a>,
}

#[derive(Clone, Copy)]
enum Source<'a> {
    Path(&'a Path),
    Zeros(Probe<'a>),
    Point(DVec2),
}

impl Curve {
    pub fn new(row: RowId, plots: &Arc<[Plot]>, index: usize, chart: Chart, setting: Setting<'_>) -> Self {
        let window = setting.picture;
        let chords: Vec<Segment> = match &plots[index] {
            Plot::Path(path) => follow(path, &chart, window, setting.effort)
                .iter()
                .map(|chord| Segment { ends: chord.map(|end| end.pixel), t: chord.map(|end| end.t) })
                .collect(),
            Plot::Shape(shape) => outline_of(&Term::new(shape, chart, true, setting), window, setting)
                .iter()
                .map(|piece| Segment { ends: piece.ends, t: [0.0; 2] })
                .collect(),
            Plot::Point(point) => vec![Segment { ends: [chart.pixel(*point); 2], t: [0.0; 2] }],
            Plot::Field(..) | Plot::Flow(..) => Vec::new(),
        };
        let mut segments = Vec::with_capacity(chords.len());
        let mut pending: Vec<Segment> = chords.into_iter().rev().collect();
        while let Some(Segment { ends: [a, b], t: [from, to] }) = pending.pop() {
            let (t, is_path) = (from.midpoint(to), from < to);
            if window.grown(1.0).clip(a, b).is_none() {
                continue;
            } else if a.distance(b) <= LONGEST || (is_path && (t == from || t == to)) {
                segments.push(Segment { ends: [a, b], t: [from, to] });
                continue;
            }
            let on_path = if let Plot::Path(path) = &plots[index] { Some(chart.pixel(path.at(t))) } else { None };
            let middle =
                on_path.filter(|pixel| pixel.distance(a.midpoint(b)) < 0.5 * a.distance(b)).unwrap_or(a.midpoint(b));
            pending.extend([Segment { ends: [middle, b], t: [t, to] }, Segment { ends: [a, middle], t: [from, t] }]);
        }
        Self { row, plots: plots.clone(), index, chart, picture: window, segments }
    }

    pub fn plot(&self) -> &Plot {
        &self.plots[self.index]
    }

    /// The nearest segment to a pixel, how far along it the nearest point is, and how far away.
    pub fn nearest(&self, pixel: DVec2) -> Option<(Segment, f64, f64)> {
        let measure = |segment: &Segment| (*segment, nearest_on(segment.ends, pixel));
        self.segments
            .iter()
            .map(measure)
            .min_by(|a, b| a.1.1.total_cmp(&b.1.1))
            .map(|(segment, (share, squared))| (segment, share, squared.sqrt()))
    }

    pub fn stretch(&self, segment: Segment) -> Option<Stretch<'_>> {
        let source = match self.plot() {
            Plot::Path(path) => Source::Path(path),
            Plot::Point(point) => Source::Point(*point),
            Plot::Shape(shape) => {
                let (effort, middle) = (Effort::lasting(super::TIME_LIMIT), segment.ends[0].midpoint(segment.ends[1]));
                let setting = Setting { picture: self.picture, pixels_per_point: 1.0, effort: &effort };
                let term = Term::new(shape, self.chart, true, setting).within(Cell::at(middle).grown(0.25), setting);
                let distance = |probe: &Probe<'_>| {
                    let from = |end: DVec2| probe.project(end, 1.0).map_or(9.0, |zero| zero.distance(end));
                    from(segment.ends[0]) + from(segment.ends[1])
                };
                let probes = term.tests().into_iter().filter(|test| test.has_edge()).map(|test| test.probe);
                Source::Zeros(probes.min_by(|a, b| distance(a).total_cmp(&distance(b)))?)
            }
            Plot::Field(..) | Plot::Flow(..) => return None,
        };
        Some(Stretch { segment, chart: self.chart, source })
    }

    /// The place to show for a pointer near the curve. On a graph, the free coordinate is a round number.
    pub fn trace(&self, pixel: DVec2) -> Option<Spot> {
        let (segment, share, _) = self.nearest(pixel)?;
        let stretch = self.stretch(segment)?;
        let spot = stretch.at(share);
        let Plot::Path(path @ Path { kind: PathKind::Graph(axis), .. }) = self.plot() else { return Some(spot) };
        let (t, pixel_size) = (
            segment.t[0] + (segment.t[1] - segment.t[0]) * share,
            self.chart.jacobian(spot.pixel).diagonal().abs()[*axis],
        );
        let rounded = |size: f64| {
            let step = round_step(size);
            let t: f64 = rounded_text((t / step).round() * step, step * 1.01).parse().ok()?;
            let exact = on_path(path, &self.chart, t);
            Some(if exact.is_hole { hole(path, &self.chart, t)? } else { exact })
                .filter(|exact| exact.pixel.distance(spot.pixel) < 4.0)
        };
        [2.0, 0.2, 0.02].into_iter().find_map(|pixels| rounded(pixels * pixel_size)).or(Some(spot))
    }
}

fn on_path(path: &Path, chart: &Chart, t: f64) -> Spot {
    let point = path.at(t);
    let pixel = chart.pixel(point);
    Spot {
        point,
        pixel,
        tangent: direction(path.velocity(t) / chart.jacobian(pixel).diagonal()).0,
        is_hole: point.is_nan(),
    }
}

/// The place that a graph tends to where it has no value, if both sides agree on one.
pub(super) fn hole(path: &Path, chart: &Chart, t: f64) -> Option<Spot> {
    let PathKind::Graph(axis) = path.kind else { return None };
    let step = 0.05 * chart.jacobian(chart.pixel(DVec2::splat(t))).diagonal().abs()[axis];
    let [before, after] = [-step, step].map(|step| on_path(path, chart, t + step));
    let mut point = before.point.midpoint(after.point);
    point[axis] = t;
    (path.at(t).is_nan() && before.pixel.distance(after.pixel) < 2.0).then(|| Spot {
        point,
        pixel: chart.pixel(point),
        is_hole: true,
        ..after
    })
}

impl Stretch<'_> {
    /// The place `share` of the way along. Its tangent points onwards.
    pub fn at(&self, share: f64) -> Spot {
        let (Segment { ends: [a, b], t }, chart) = (self.segment, &self.chart);
        match &self.source {
            Source::Path(path) => match on_path(path, chart, t[0] * (1.0 - share) + t[1] * share) {
                // A lone point lies between the numbers that f64 has.
                spot if t[0] == t[1] && (spot.is_hole || spot.pixel.distance(a) > 1.0) => {
                    Spot { point: chart.point(a), pixel: a, tangent: DVec2::NAN, is_hole: false }
                }
                spot if spot.is_hole => Spot { point: chart.point(a.lerp(b, share)), pixel: a.lerp(b, share), ..spot },
                spot => spot,
            },
            Source::Point(point) => Spot { point: *point, pixel: a, tangent: DVec2::NAN, is_hole: false },
            Source::Zeros(probe) => {
                let pixel = probe.project(a.lerp(b, share), 1.0).unwrap_or(a.lerp(b, share));
                let across = direction(probe.dual(pixel).1).0.perp();
                let tangent = if across.dot(b - a).abs() > 0.5 * a.distance(b) {
                    across * across.dot(b - a).signum()
                } else {
                    (b - a).normalize()
                };
                Spot { point: chart.point(pixel), pixel, tangent, is_hole: false }
            }
        }
    }

    /// How many pixels a place lies to one side of the curve, and the direction in which that grows.
    pub fn offset(&self, pixel: DVec2) -> (f64, DVec2) {
        let Segment { ends: [a, b], t: [from, to] } = self.segment;
        match &self.source {
            Source::Point(_) => (f64::NAN, DVec2::NAN),
            Source::Zeros(probe) => {
                let (value, gradient) = probe.dual(pixel);
                let (normal, slope) = direction(gradient);
                (if value == 0.0 { 0.0 } else { value / slope }, normal)
            }
            Source::Path(path) => {
                let mut t = from + (to - from) * nearest_on([a, b], pixel).0;
                let mut foot = on_path(path, &self.chart, t);
                for _ in 0..8 {
                    let speed = (path.velocity(t) / self.chart.jacobian(foot.pixel).diagonal()).length();
                    let along = (pixel - foot.pixel).dot(foot.tangent);
                    let next = on_path(path, &self.chart, t + along / speed);
                    if along.abs() < 1e-9 || !next.tangent.is_finite() {
                        break;
                    }
                    (t, foot) = (t + along / speed, next);
                }
                let normal = if foot.tangent.is_finite() { foot.tangent } else { (b - a).normalize() }.perp();
                ((pixel - foot.pixel).dot(normal), normal)
            }
        }
    }

    /// Slightly longer at both ends, where the curve goes on, so that nothing falls between two stretches.
    pub fn extended(&self) -> Self {
        let Segment { ends: [a, b], t: [from, to] } = self.segment;
        let share = match self.source {
            Source::Zeros(_) => 0.02 / a.distance(b).max(0.02),
            _ => 0.01,
        };
        let mut segment = self.segment;
        for (end, share) in [-share, 1.0 + share].into_iter().enumerate().filter(|(_, share)| !self.at(*share).is_hole)
        {
            (segment.ends[end], segment.t[end]) = (a.lerp(b, share), from + (to - from) * share);
        }
        Self { segment, ..*self }
    }
}
