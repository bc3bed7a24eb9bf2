//! A shape as a layer. Tiles with one gentle edge go to its generated shader; the CPU searches the rest.

use glam::{DVec2, IVec2};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Pen;
use super::gpu::Purpose;
use super::layer::{Kind, Layer};
use super::picture::Job;
use super::single;
use super::stroke::{Ground, Strokes, stroke};
use crate::analysis::{self, Cell, Coverage, Piece, Setting, TILE, Term, Test, Wanted};
use crate::math::Tape;
use crate::scene::{Shape, Signs};

/// How much the gradient may vary across a tile, as a share of its length.
const BEND: f64 = 0.5;
/// How far f32 may move an edge, in pixels.
const SHIFT: f64 = 0.03;

/// The tiles that one thread has dealt with.
struct Block<'a> {
    /// Those that a shader can draw, with the length of their gradient.
    gentle: Vec<(IVec2, Test<'a>, f64)>,
    searched: Vec<(IVec2, Option<Box<Coverage>>)>,
    strokes: Strokes,
    pieces: Vec<Piece>,
}

impl Block<'_> {
    /// For a tile that no shader draws.
    fn take_over(&mut self, term: &Term<'_>, tile: IVec2, wanted: Wanted, setting: Setting<'_>) {
        let fill = self.search(term, tile, wanted, setting);
        self.searched.push((tile, fill));
    }

    fn search(&mut self, term: &Term<'_>, tile: IVec2, wanted: Wanted, setting: Setting<'_>) -> Option<Box<Coverage>> {
        let fill = analysis::find(term, tile, wanted, setting, &mut self.pieces);
        self.pieces.drain(..).for_each(|piece| self.strokes.add(piece));
        fill
    }
}

pub fn layer(shape: &Shape, pen: Pen, wanted: Wanted, job: &Job<'_>) -> Layer {
    let (window, setting) = (job.canvas.window, job.setting());
    let (reach, pen) = if wanted.outline { (pen.reach(), pen) } else { (1.0, Pen { width: 1.0, ..pen }) };
    let (term, mut layer) = (Term::new(shape, job.canvas.chart, wanted.outline, setting), Layer::new(window, pen));
    let cell = |tile: IVec2| Cell::square(tile.as_dvec2(), TILE as f64);
    let start =
        || Block { gentle: Vec::new(), searched: Vec::new(), strokes: Strokes::new(window, pen), pieces: Vec::new() };
    let around = window.grown(if wanted.outline { reach } else { 0.0 });
    let mut survey = analysis::cull(&term, around, reach, setting, start, |block, tile, term| {
        if let Term::Test(test) = &term
            && job.may_shade()
            && let Some(slope) = gentle_slope(test, cell(tile).grown(reach))
        {
            return block.gentle.push((tile, test.clone(), slope));
        }
        block.take_over(&term, tile, wanted, setting);
    });
    for &(cell, share) in survey.solids.iter().filter(|_| wanted.fill) {
        layer.add(Kind::Even, cell, [0, (share * 255.0 + 0.5) as u16], &[]);
    }

    let mut batches = FxHashMap::<usize, Option<usize>>::default();
    let address = |tape: &Tape| std::ptr::from_ref(tape).addr();
    for (tile, test, slope) in survey.blocks.iter().flat_map(|block| &block.gentle) {
        let tape = test.probe.tape;
        if let Some(batch) =
            *batches.entry(address(tape)).or_insert_with(|| job.add_shader(&mut layer, tape, Purpose::Edge))
        {
            layer.shade(batch, cell(*tile), &test.probe, rule(test, wanted, pen), slope.recip());
        }
    }
    let is_shaded = |test: &Test<'_>| batches[&address(test.probe.tape)].is_some();
    let counts = window.tiles();
    let place = |tile: IVec2| {
        Some((tile - window.min.as_ivec2()) / TILE as i32)
            .filter(|place| place.min_element() >= 0 && place.cmplt(counts).all())
    };
    let index = |tile: IVec2| place(tile).map(|place| (place.y * counts.x + place.x) as usize);
    let mut rough = survey
        .blocks
        .iter()
        .flat_map(|block| {
            let unshaded = block.gentle.iter().filter(|(_, test, _)| !is_shaded(test)).map(|(tile, ..)| *tile);
            block.searched.iter().map(|(tile, _)| *tile).chain(unshaded).filter_map(index)
        })
        .peekable();
    if rough.peek().is_none() {
        return layer;
    }
    let mut is_rough = vec![false; counts.element_product() as usize];
    rough.for_each(|index| is_rough[index] = true);

    // A rough tile also needs the pieces that reach into it from its neighbours.
    let rings = if wanted.outline { (reach / TILE as f64).ceil() as i32 } else { 0 };
    let offsets = || (-rings..=rings).flat_map(|x| (-rings..=rings).map(move |y| IVec2::new(x, y) * TILE as i32));
    survey.blocks.par_iter_mut().for_each(|block| {
        for (tile, test, _) in std::mem::take(&mut block.gentle) {
            if !is_shaded(&test) {
                block.take_over(&Term::Test(test), tile, wanted, setting);
            } else if offsets().any(|offset| index(tile + offset).is_some_and(|index| is_rough[index])) {
                block.search(&Term::Test(test), tile, Wanted { fill: false, ..wanted }, setting);
            }
        }
    });
    let mut rows = vec![Vec::new(); counts.y as usize];
    for (tile, fill) in survey.blocks.iter().flat_map(|block| &block.searched) {
        place(*tile).into_iter().for_each(|place| rows[place.y as usize].push((place.x, fill.as_deref())));
    }
    let strokes: Vec<&Strokes> = survey.blocks.iter().map(|block| &block.strokes).collect();
    stroke(&mut layer, &strokes, &Ground::Listed(rows), setting.effort);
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
