//! A smooth stretch of a path as chords, by way of cubics through a batch of samples.

use glam::DVec2;

use super::path::Sample;
use super::{Cell, Chart, nearest_on};
use crate::math::{Interval, Taylor};
use crate::scene::Path;

/// How far the cubics may be from the curve, and the chords from the cubics, in pixels.
const STRAY: f64 = 0.04;
const SAG: f64 = 0.05;

/// How many even steps make cubics that are close enough, if the path is smooth and sharp over the span.
pub fn steps_needed(path: &Path, chart: &Chart, span: Interval) -> Option<f64> {
    chart.is_linear().then_some(())?;
    let input = Taylor::linear(span, DVec2::new(span.width(), 0.0), 0.0);
    let mut fourth = DVec2::ZERO;
    for (axis, tape) in path.tapes().into_iter().enumerate() {
        let (bounds, pixel) = (tape.value([input; 2]), chart.step()[axis].abs());
        (bounds.is_smooth() && bounds.error < SAG * pixel && bounds.value.width() < 1e9 * pixel).then_some(())?;
        fourth[axis] = bounds.derivatives(4).x / pixel;
    }
    // Hermite's remainder.
    Some((fourth.length() / (384.0 * STRAY)).sqrt().sqrt().ceil().max(1.0))
}

/// The chords from `first` to `last` that may be seen in the window. Nothing, if a slope has no value or f64 misses the ends.
pub fn chords(
    path: &Path,
    chart: &Chart,
    window: Cell,
    [first, last]: [Sample; 2],
    steps: usize,
) -> Option<Vec<[Sample; 2]>> {
    let step = (last.t - first.t) / steps as f64;
    let start =
        |index: usize| Sample { t: if index < steps { first.t + step * index as f64 } else { last.t }, ..first };
    let mut knots: Vec<(Sample, DVec2)> = (0..=steps).map(|index| (start(index), DVec2::ZERO)).collect();
    for (axis, tape) in path.tapes().into_iter().enumerate() {
        let (origin, pixel) = (chart.axes_from_pixel.translation[axis], chart.step()[axis]);
        tape.duals(
            steps + 1,
            |index| [start(index).t; 2],
            |index, dual| {
                let (sample, velocity) = &mut knots[index];
                (sample.pixel[axis], velocity[axis]) = ((dual.value - origin) / pixel, dual.slopes[0] / pixel);
            },
        );
    }
    knots.iter().all(|(sample, velocity)| (sample.pixel + velocity).is_finite()).then_some(())?;
    (knots[0].0.pixel.distance(first.pixel) + knots[steps].0.pixel.distance(last.pixel) < 0.5).then_some(())?;
    (knots[0].0, knots[steps].0) = (first, last);
    let mut flattener = Flattener { window, chords: Vec::with_capacity(steps), last_sag: 0.0 };
    for &[(a, leaving), (b, arriving)] in knots.array_windows() {
        let third = (b.t - a.t) / 3.0;
        flattener.add([a, b], [a.pixel + leaving * third, b.pixel - arriving * third]);
    }
    Some(flattener.chords)
}

struct Flattener {
    window: Cell,
    chords: Vec<[Sample; 2]>,
    /// How far the last chord may be from the cubics.
    last_sag: f64,
}

impl Flattener {
    /// Adds a Bézier curve.
    fn add(&mut self, [a, b]: [Sample; 2], [p, q]: [DVec2; 2]) {
        let hull = Cell { min: a.pixel.min(b.pixel).min(p.min(q)), max: a.pixel.max(b.pixel).max(p.max(q)) };
        if !hull.overlaps(self.window.grown(SAG)) {
            return;
        }
        let offset = |ends: [Sample; 2], point: DVec2| nearest_on(ends.map(|end| end.pixel), point).1;
        // The inner control points never have more than three quarters of the weight.
        let sag = 0.75 * offset([a, b], p).max(offset([a, b], q)).sqrt();
        if sag > SAG {
            let (left, between, right) = (a.pixel.midpoint(p), p.midpoint(q), q.midpoint(b.pixel));
            let (before, after) = (left.midpoint(between), between.midpoint(right));
            let middle = Sample { t: a.t.midpoint(b.t), pixel: before.midpoint(after) };
            self.add([a, middle], [left, before]);
            return self.add([middle, b], [after, right]);
        }
        if let Some(last) = self.chords.last_mut().filter(|last| last[1].pixel == a.pixel) {
            let joined = self.last_sag.max(sag) + offset([last[0], b], a.pixel).sqrt();
            if joined < SAG {
                return (last[1], self.last_sag) = (b, joined);
            }
        }
        self.chords.push([a, b]);
        self.last_sag = sag;
    }
}
