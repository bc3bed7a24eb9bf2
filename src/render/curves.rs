//! Paths and arrows as a layer. The curves of a family share one.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::Pen;
use super::bins::{Bins, Strokes};
use super::layer::Layer;
use super::picture::{Job, outline};
use super::stroke::{Ground, stroke};
use crate::analysis::{self, Cell, Doubt, Piece, TILE, Tally};
use crate::document::Row;
use crate::scene::{PathKind, Plot};

/// The pieces that the curves of one row may have, counted in each row of tiles. They take about 500 MB.
const MAX_PIECES: usize = 32_000_000;
const STRIPS: f64 = 32.0;

pub fn layer(row: &Row, curves: &[&Plot], pen: Pen, job: &Job<'_>) -> Layer {
    in_strips(curves, pen, job).unwrap_or_else(|| {
        let pieces = |plot: &Plot| Some(outline(row, plot, &job.canvas, job.setting().effort).1);
        let used = AtomicUsize::new(0);
        let layer = stroked(curves, job.canvas.window, pen, job, &used, pieces).expect("every plot has an outline");
        if used.into_inner() >= MAX_PIECES {
            job.setting().effort.note(Doubt::Unfinished);
        }
        layer
    })
}

/// Graphs over one axis need no pieces from far along it, so each thread can draw a strip from start to finish.
fn in_strips(curves: &[&Plot], pen: Pen, job: &Job<'_>) -> Option<Layer> {
    let is_over = |axis: &usize| {
        curves.iter().all(|plot| matches!(plot, Plot::Path(path) if path.kind == PathKind::Graph(*axis)))
    };
    let (axis, window, used) = ((0..2).find(is_over)?, job.canvas.window, AtomicUsize::new(0));
    let length = (window.max - window.min)[axis];
    let width = ((length / STRIPS).max(16.0 * pen.reach()) as usize).next_multiple_of(TILE) as f64;
    let draw = |index: usize| {
        let mut strip = window;
        strip.min[axis] += width * index as f64;
        strip.max[axis] = window.max[axis].min(strip.min[axis] + width);
        stroked(curves, strip, pen, job, &used, |plot| {
            let Plot::Path(path) = plot else { return None };
            let chords = analysis::follow_strip(
                path,
                &job.canvas.chart,
                strip.grown(pen.reach()),
                width / length,
                job.setting().effort,
            )?;
            Some(chords.into_iter().map(|chord| Piece { ends: chord.map(|end| end.pixel), dashed: false }).collect())
        })
        // Some whole curves are more use than some whole strips.
        .filter(|_| used.load(Relaxed) < MAX_PIECES)
    };
    let strips: Vec<Layer> =
        (0..(length / width).ceil() as usize).into_par_iter().with_max_len(1).map(draw).collect::<Option<_>>()?;
    let mut layer = Layer::new(window, pen);
    strips.into_iter().for_each(|strip| layer.append(strip));
    Some(layer)
}

/// As many of the curves as there is room for. Nothing, if the `pieces` of one cannot be had.
fn stroked(
    curves: &[&Plot],
    window: Cell,
    pen: Pen,
    job: &Job<'_>,
    used: &AtomicUsize,
    pieces: impl Fn(&Plot) -> Option<Vec<Piece>> + Sync,
) -> Option<Layer> {
    let (effort, has_room) = (job.setting().effort, |more: usize| used.fetch_add(more, Relaxed) + more < MAX_PIECES);
    let sorted = |pieces: &[Piece]| {
        let mut strokes = Strokes::new(window, pen);
        pieces.iter().for_each(|&piece| strokes.add(piece));
        strokes.into_rows(has_room)
    };
    let rows = |plot: &&Plot| Some(pieces(plot)?.par_chunks(4096).flat_map_iter(sorted).collect());
    let rows: Vec<Vec<Bins>> = curves.par_iter().filter(|_| has_room(0)).map(rows).collect::<Option<_>>()?;
    let mut layer = Layer::new(window, pen);
    stroke(&mut layer, &Vec::from_iter(rows.into_iter().flatten()), &Ground::Bare, effort);
    Some(layer)
}
