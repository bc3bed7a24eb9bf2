//! Graphs, polar and parametric curves as chords, found by several threads.

use glam::DVec2;
use rayon::prelude::*;

use super::follower::{Follower, INSTANT};
use super::noise::{self, Event};
use super::{Cell, Chart, Effort};
use crate::math::{Interval, split};
use crate::scene::{Path, PathKind};

/// Bounds the memory that one curve takes.
const MAX_CHORDS: usize = 4_500_000;

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub t: f64,
    /// NaN where the curve has no point.
    pub pixel: DVec2,
}

/// The curve inside `window` as chords, in order of the parameter.
pub fn follow(path: &Path, chart: &Chart, window: Cell, effort: &Effort) -> Vec<[Sample; 2]> {
    bridged(events(path, chart, window, 5, MAX_CHORDS, effort), path, effort)
}

/// The same for a strip that holds this `share` of a graph. Nothing, if a bridge might cross its sides.
pub fn follow_strip(path: &Path, chart: &Chart, strip: Cell, share: f64, effort: &Effort) -> Option<Vec<[Sample; 2]>> {
    let parts = events(path, chart, strip, 0, (MAX_CHORDS as f64 * share.min(1.0)) as usize, effort);
    let mut all = parts.iter().flatten();
    let is_cut = [all.next(), all.next_back()].iter().any(|end| matches!(end, Some(Event::Noise(..))));
    (!is_cut).then(|| bridged(parts, path, effort))
}

fn bridged(parts: Vec<Vec<Event>>, path: &Path, effort: &Effort) -> Vec<[Sample; 2]> {
    match path.kind {
        PathKind::Graph(axis) => noise::bridged(parts, Some(1 - axis), |sample| sample.pixel[axis], effort),
        PathKind::Parametric => {
            noise::bridged(parts, None, |sample| sample.t / (4.0 * INSTANT * (path.range[1] - path.range[0])), effort)
        }
    }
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
    let follow_part = |&[from, to]: &[f64; 2]| {
        Follower::new(path, chart, window, range.width(), most >> (halvings + more), effort).follow(from, to)
    };
    cuts.par_array_windows().with_max_len(1).map(follow_part).collect()
}
