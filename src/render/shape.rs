//! A shape as a layer. Tiles with one gentle edge go to its generated shader; the CPU searches the rest.

use glam::{DVec2, IVec2};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::gpu::Purpose;
use super::layer::{Kind, Layer};
use super::picture::Job;
use super::single;
use super::stroke::{Ground, Pen, stroke};
use crate::analysis::{self, Cell, Findings, TILE, Term, Test, Wanted};
use crate::math::Tape;
use crate::scene::{Shape, Signs};

/// How much the gradient may vary across a tile, as a share of its length.
const BEND: f64 = 0.5;
/// How far f32 may move an edge, in pixels.
const SHIFT: f64 = 0.03;

pub fn layer(shape: &Shape, pen: Pen, wanted: Wanted, job: &Job<'_>) -> Layer {
    let (window, setting) = (job.canvas.window, job.setting());
    let reach = if wanted.outline { pen.reach() } else { 1.0 };
    let term = Term::new(shape, job.canvas.chart, wanted.outline, setting);
    let survey = analysis::cull(&term, window.grown(if wanted.outline { reach } else { 0.0 }), reach, setting);
    let mut layer = Layer::new(window, Pen { width: if wanted.outline { pen.width } else { 1.0 }, ..pen });
    for &(cell, share) in survey.solids.iter().filter(|_| wanted.fill) {
        layer.add(Kind::Even, cell, [0, (share * 255.0 + 0.5) as u16], &[]);
    }

    let cell = |tile: IVec2| Cell::square(tile.as_dvec2(), TILE as f64);
    let slopes: Vec<Option<f64>> = survey
        .edges
        .par_iter()
        .with_min_len(256)
        .map(|(tile, term)| match term {
            Term::Test(test) if job.may_shade() => gentle_slope(test, cell(*tile).grown(reach)),
            _ => None,
        })
        .collect();
    let (mut batches, mut rough) = (FxHashMap::<*const Tape, Option<usize>>::default(), FxHashSet::default());
    for ((tile, term), slope) in survey.edges.iter().zip(slopes) {
        if let (Term::Test(test), Some(slope)) = (term, slope)
            && let Some(batch) = *batches
                .entry(test.probe.tape)
                .or_insert_with(|| job.add_shader(&mut layer, test.probe.tape, Purpose::Edge))
        {
            layer.shade(batch, cell(*tile), &test.probe, rule(test, wanted, pen), slope.recip());
        } else if cell(*tile).overlaps(window) {
            rough.insert(*tile);
        }
    }
    if rough.is_empty() {
        return layer;
    }

    // A rough tile also needs the pieces that reach into it from its neighbours.
    let rings = if wanted.outline { (reach / TILE as f64).ceil() as i32 } else { 0 };
    let is_needed = |tile: IVec2| {
        let mut around = (-rings..=rings).flat_map(|x| (-rings..=rings).map(move |y| IVec2::new(x, y) * TILE as i32));
        rough.contains(&tile) || around.any(|offset| rough.contains(&(tile + offset)))
    };
    let found: Vec<(IVec2, Findings)> = survey
        .edges
        .par_iter()
        .with_min_len(8)
        .filter(|(tile, _)| is_needed(*tile))
        .map(|(tile, term)| {
            (
                *tile,
                analysis::find(term, *tile, Wanted { fill: wanted.fill && rough.contains(tile), ..wanted }, setting),
            )
        })
        .collect();
    let pieces: Vec<_> = found.iter().flat_map(|(_, found)| &found.pieces).copied().collect();
    let fills: FxHashMap<IVec2, _> = found
        .iter()
        .filter(|(tile, _)| rough.contains(tile))
        .map(|(tile, found)| (*tile, found.fill.as_deref()))
        .collect();
    stroke(&mut layer, window, &pieces, |tile| match fills.get(&tile) {
        None => Ground::Taken,
        Some(None) => Ground::Bare,
        Some(Some(fill)) => Ground::Filled(fill),
    });
    layer
}

/// The gradient's length, if a shader's Newton step finds the edge everywhere in the cell.
fn gentle_slope(test: &Test<'_>, cell: Cell) -> Option<f64> {
    let slopes = test.enclosure.slopes;
    let (_, slope) = analysis::direction(DVec2::from_array(slopes.map(|slope| slope.mid())));
    let bend = (DVec2::from_array(slopes.map(|slope| 0.5 * slope.width())) / slope).length();
    (test.enclosure.is_smooth() && bend < BEND && single::suffices(&test.probe, cell, SHIFT * slope)).then_some(slope)
}

/// Partner: `Shaded::rule` in generated.wgsl.
fn rule(test: &Test<'_>, wanted: Wanted, pen: Pen) -> u16 {
    let fills = |sign: Signs| u16::from(wanted.fill && test.holds.meets(sign));
    let outline = match test.edge(Signs::CROSSING).filter(|_| wanted.outline) {
        None => 0,
        Some(dashed) => 1 + u16::from(dashed || pen.breaks_all),
    };
    fills(Signs::NEGATIVE) | fills(Signs::POSITIVE) << 1 | outline << 2
}
