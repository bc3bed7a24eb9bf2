//! A view that shows a set of plots.

use std::time::Duration;

use glam::DVec2;

use super::Effort;
use crate::document::View;
use crate::math::Interval;
use crate::scene::{PathKind, Plot};

const SAMPLES: u32 = 600;
const MARGIN: f64 = 1.2;

/// Frames whatever has an end. Endless graphs keep the present width and only have their heights fitted.
pub fn fit<'a>(plots: impl Iterator<Item = &'a Plot>, visible: View, log: [bool; 2], size: DVec2) -> Option<View> {
    let (mut bounded, mut endless, effort) = (Vec::new(), Vec::new(), Effort::lasting(Duration::from_secs(2)));
    let on_axes = |point: DVec2| DVec2::select(log.into(), point.map(f64::log10), point);
    for plot in plots.take_while(|_| !effort.is_spent()) {
        match plot {
            Plot::Point(point) => bounded.push(on_axes(*point)),
            Plot::Shape(shape) | Plot::Field(_, shape) | Plot::Flow(_, shape) => {
                if let Some([x, y]) =
                    Some(shape.bounds()).filter(|sides| sides.iter().all(|side| side.is_bounded() && !side.is_empty()))
                {
                    bounded.extend([DVec2::new(x.lo, y.lo), DVec2::new(x.hi, y.hi)].map(on_axes));
                }
            }
            Plot::Path(path) => {
                let (has_ends, axis) =
                    (path.range.iter().all(|end| end.is_finite()), usize::from(path.kind == PathKind::Graph(1)));
                let [from, to] = if has_ends { path.range } else { [visible.x, visible.y][axis] };
                let place = |index: u32| from + (to - from) * f64::from(index) / f64::from(SAMPLES);
                let parameters = (0..=SAMPLES)
                    .map(|index| if !has_ends && log[axis] { 10f64.powf(place(index)) } else { place(index) });
                let points = parameters.take_while(|_| !effort.is_spent()).map(|t| on_axes(path.at(t)));
                let points: Vec<DVec2> = points.filter(|point| point.is_finite()).collect();
                let stops =
                    points.len() < SAMPLES as usize * 9 / 10 && [from, to].iter().all(|&end| path.at(end).is_nan());
                (if has_ends || stops { &mut bounded } else { &mut endless })
                    .extend(extent(&points).into_iter().flatten());
            }
        }
    }
    bounded.retain(|point| point.is_finite());
    let keeps_scale = !bounded.is_empty();
    let points = if keeps_scale { bounded } else { endless };
    let (min, max) =
        points.iter().fold((*points.first()?, points[0]), |(min, max), point| (min.min(*point), max.max(*point)));
    let span = (max - min) * MARGIN;
    let is_comparable = (0.02..50.0).contains(&(span.x / span.y)) || span.min_element() == 0.0;
    let view = if span.max_element() <= 1e-9 * min.abs().max_element() {
        View::around(min, visible.size(), visible.stretch)
    } else if (keeps_scale && is_comparable && log == [false; 2]) || span.min_element() == 0.0 {
        View::around(min.midpoint(max), span.max(DVec2::splat(0.05 * span.max_element())), 1.0)
    } else {
        let span = DVec2::new(if keeps_scale { span.x } else { (max - min).x.max(0.5 * visible.size().x) }, span.y);
        View::exactly(min.midpoint(max) - 0.5 * span, min.midpoint(max) + 0.5 * span, size)
    };
    view.is_usable().then_some(view)
}

/// Opposite corners around the points, leaving out the few that a pole throws far off.
fn extent(points: &[DVec2]) -> Option<[DVec2; 2]> {
    let side = |axis: usize| {
        let mut values: Vec<f64> = points.iter().map(|point| point[axis]).collect();
        values.sort_by(f64::total_cmp);
        let (all, tenth) = (Interval::new(*values.first()?, *values.last()?), values.len() / 10);
        let most = Interval::new(values[tenth], values[values.len() - 1 - tenth]);
        let tail = Interval::new(values[values.len() / 100], values[values.len() - 1 - values.len() / 100]);
        let has_pole = all.width() > 3.0 * tail.width() && most.width() > 0.0 && tail.width() < 50.0 * most.width();
        Some(if has_pole { all.narrowed(most.widened(most.width())) } else { all })
    };
    let (x, y) = (side(0)?, side(1)?);
    Some([DVec2::new(x.lo, y.lo), DVec2::new(x.hi, y.hi)])
}
