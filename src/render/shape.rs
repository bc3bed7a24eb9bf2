//! A shape as a layer. Tiles with one gentle edge go to its generated shader, and crowded cells to a compute shader
//! on a strong GPU. The CPU searches the rest.

use glam::{DVec2, IVec2};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::bins::Strokes;
use super::compute::{self, Outcome};
use super::crowd::Crowd;
use super::gpu::Purpose;
use super::layer::{Kind, Layer};
use super::picture::Job;
use super::stroke::{Ground, stroke};
use super::tile_set::TileSet;
use super::{Pen, Rule, single};
use crate::analysis::{self, Cell, Coverage, Culler, Piece, Probe, Setting, Survey, TILE, Takers, Term, Test, Wanted};
use crate::math::Taylor;
use crate::scene::Shape;

/// How much the gradient may vary across a tile, as a share of its length.
const BEND: f64 = 0.5;
/// How far f32 may move an edge, in pixels.
const SHIFT: f64 = 0.03;
/// The rim of a crowd is searched in squares of this side.
const RIM: f64 = 4.0;

/// The tiles that one thread has dealt with.
struct Block<'a> {
    /// Those that a shader can draw, with the length of their gradient.
    gentle: Vec<(IVec2, Test<'a>, f64)>,
    /// The last function to be checked in f32, the wide cell of the check, and whether it passed.
    checked: Option<(Probe<'a>, Cell, bool)>,
    crowds: Vec<Crowd<'a>>,
    searched: Vec<(IVec2, Option<Box<Coverage>>)>,
    strokes: Strokes,
    pieces: Vec<Piece>,
}

impl<'a> Block<'a> {
    /// The gradient's length, if a shader's Newton step finds the edge everywhere in the cell.
    fn gentle_slope(&mut self, test: &Test<'a>, cell: Cell) -> Option<f64> {
        let (probe, slopes) = (&test.probe, test.enclosure.slopes);
        let (_, slope) = analysis::direction(DVec2::from_array(slopes.map(|slope| slope.mid())));
        let bend = (DVec2::from_array(slopes.map(|slope| 0.5 * slope.width())) / slope).length();
        (test.enclosure.is_smooth() && bend < BEND && single::is_sharp(probe, cell, SHIFT * slope)).then_some(())?;
        self.checked.take_if(|(last, wide, _)| !(last.is(probe) && wide.contains(cell.min) && wide.contains(cell.max)));
        let wide = cell.grown(8.0 * TILE as f64);
        let (.., is_sound) = *self.checked.get_or_insert_with(|| (*probe, wide, single::ranges(probe, wide).is_some()));
        (is_sound || single::ranges(probe, cell).is_some()).then_some(slope)
    }
}

struct Painter<'s> {
    job: &'s Job<'s>,
    window: Cell,
    pen: Pen,
    wanted: Wanted,
    setting: Setting<'s>,
}

pub fn layer(shape: &Shape, pen: Pen, wanted: Wanted, job: &Job<'_>) -> Layer {
    let (window, setting) = (job.canvas.window, job.setting());
    let pen = if wanted.outline { pen } else { Pen { width: 1.0, ..pen } };
    let (painter, mut layer) = (Painter { job, window, pen, wanted, setting }, Layer::new(window, pen));
    let mut survey = painter.sort(&Term::new(shape, job.canvas.chart, wanted.outline, setting));
    let crowds: Vec<Vec<Crowd<'_>>> = survey.blocks.iter_mut().map(|block| std::mem::take(&mut block.crowds)).collect();
    let Outcome { inked, left } = compute::draw(crowds.iter().flatten().collect(), &mut layer, job);
    let left = left.into_iter().map(|(cell, test)| (cell, Term::Test(test.clone()))).collect();
    let Survey { solids, mut blocks } = painter.survey(Survey { solids: survey.solids, blocks: left }, false);
    blocks.append(&mut survey.blocks);
    for (cell, share) in solids.into_iter().filter(|_| wanted.fill) {
        layer.add(Kind::Even, cell, [0, (share * 255.0 + 0.5) as u16], &[]);
    }
    let unshaded = painter.shade(&blocks, &mut layer);
    painter.search_rest(blocks, &unshaded, &inked, &mut layer);
    layer
}

impl Painter<'_> {
    fn block<'a>(&self) -> Block<'a> {
        let strokes = Strokes::new(self.window, self.pen);
        Block {
            gentle: Vec::new(),
            checked: None,
            crowds: Vec::new(),
            searched: Vec::new(),
            strokes,
            pieces: Vec::new(),
        }
    }

    fn culler(&self) -> Culler<'_> {
        let margin = self.pen.reach();
        Culler {
            window: self.window.grown(if self.wanted.outline { margin } else { 0.0 }),
            margin,
            setting: self.setting,
        }
    }

    fn sort<'a>(&self, term: &Term<'a>) -> Survey<Block<'a>> {
        let coarse = self.culler().blocks(term);
        let is_crowded = self.job.least_crowd().is_some_and(|least| wavy_tiles(&coarse.blocks) >= least);
        self.survey(coarse, is_crowded)
    }

    /// Sets crowds and gentle tiles aside, and searches the other tiles.
    fn survey<'a>(&self, coarse: Survey<(Cell, Term<'a>)>, takes_crowds: bool) -> Survey<Block<'a>> {
        let Self { job, window, pen, wanted, .. } = *self;
        let take = |block: &mut Block<'a>, tile: IVec2, term: Term<'a>| {
            if let Term::Test(test) = &term
                && job.may_shade()
                && let Some(slope) = block.gentle_slope(test, Cell::tile(tile).grown(pen.reach()))
            {
                return block.gentle.push((tile, test.clone(), slope));
            }
            self.take_over(block, &term, tile);
        };
        let claim = |block: &mut Block<'a>, cell: Cell, test: &Test<'a>, bounds: &Taylor| {
            let crowd = Crowd::new(cell, test, bounds, Rule::of(test, wanted, pen), pen, window);
            crowd.map(|crowd| block.crowds.push(crowd)).is_some()
        };
        self.culler().survey(coarse, || self.block(), &Takers { tile: &take, crowd: takes_crowds.then_some(&claim) })
    }

    /// Leaves gentle tiles to their shaders. Returns the functions that have none.
    fn shade(&self, blocks: &[Block<'_>], layer: &mut Layer) -> Vec<usize> {
        let mut batches = FxHashMap::<usize, Option<usize>>::default();
        for (tile, test, slope) in blocks.iter().flat_map(|block| &block.gentle) {
            let tape = test.probe.tape;
            if let Some(batch) =
                *batches.entry(tape.address()).or_insert_with(|| self.job.add_shader(layer, tape, Purpose::Edge))
            {
                let rule = Rule::of(test, self.wanted, self.pen).bits();
                layer.shade(batch, Cell::tile(*tile), &test.probe, rule, slope.recip());
            }
        }
        batches.into_iter().filter_map(|(tape, batch)| batch.is_none().then_some(tape)).collect()
    }

    /// Draws the tiles that no shader does. They also need the pieces that reach into them from the others.
    fn search_rest(
        &self,
        blocks: Vec<Block<'_>>,
        unshaded: &[usize],
        computed: &compute::Cells<'_, '_>,
        layer: &mut Layer,
    ) {
        let is_unshaded = |test: &Test<'_>| unshaded.contains(&test.probe.tape.address());
        let tiles = blocks.iter().flat_map(|block| {
            let gentle = block.gentle.iter().filter(|(_, test, _)| is_unshaded(test)).map(|(tile, ..)| *tile);
            block.searched.iter().map(|(tile, _)| *tile).chain(gentle)
        });
        let Some(rest) = TileSet::new(self.window, tiles) else { return };
        let finished = |mut block: Block<'_>| {
            for (tile, test, _) in std::mem::take(&mut block.gentle) {
                if is_unshaded(&test) {
                    self.take_over(&mut block, &Term::Test(test), tile);
                } else if self.reaches(Cell::tile(tile), &rest) {
                    self.search(&mut block, &Term::Test(test), Cell::tile(tile), false);
                }
            }
            (block.searched, block.strokes.into_rows(|_| true))
        };
        let rim = |&(cell, test): &(Cell, &Test<'_>)| {
            let mut block = self.block();
            cell.each_tile().for_each(|tile| self.search_rim(&mut block, &Term::Test(test.clone()), tile, &rest));
            block
        };
        let rims =
            Vec::from_iter(computed.iter().filter(|(cell, _)| self.reaches(*cell, &rest))).into_par_iter().map(rim);
        let blocks =
            Vec::from_iter(blocks.into_iter().filter(|block| !(block.gentle.is_empty() && block.searched.is_empty())));
        let (searched, strokes): (Vec<_>, Vec<_>) = blocks.into_par_iter().chain(rims).map(finished).unzip();
        let mut rows = vec![Vec::new(); self.window.tiles().y as usize];
        for (tile, fill) in searched.iter().flatten() {
            rest.place(*tile)
                .into_iter()
                .for_each(|place| rows[place.y as usize].push((place.x as usize, fill.as_deref())));
        }
        stroke(layer, &Vec::from_iter(strokes.into_iter().flatten()), &Ground::Listed(rows), self.setting.effort);
    }

    fn reaches(&self, cell: Cell, tiles: &TileSet) -> bool {
        self.wanted.outline && tiles.overlaps(cell.grown(self.pen.reach()))
    }

    /// Searches the parts of a computed tile that are beside the `rest` of the tiles.
    fn search_rim(&self, block: &mut Block<'_>, term: &Term<'_>, cell: Cell, rest: &TileSet) {
        if !self.reaches(cell, rest) {
            return;
        }
        if cell.size() > RIM {
            cell.quarters().into_iter().for_each(|quarter| self.search_rim(block, term, quarter, rest));
        } else {
            self.search(block, &term.within(cell, self.setting), cell, false);
        }
    }

    /// For a tile that no shader draws.
    fn take_over(&self, block: &mut Block<'_>, term: &Term<'_>, tile: IVec2) {
        let fill = self.search(block, term, Cell::tile(tile), self.wanted.fill);
        block.searched.push((tile, fill));
    }

    fn search(&self, block: &mut Block<'_>, term: &Term<'_>, cell: Cell, fill: bool) -> Option<Box<Coverage>> {
        let fill = analysis::find(term, cell, Wanted { fill, ..self.wanted }, self.setting, &mut block.pieces);
        block.pieces.drain(..).for_each(|piece| block.strokes.add(piece));
        fill
    }
}

/// Roughly the tiles that crowds would hold. A costly function is worth the GPU's while with slower waves.
fn wavy_tiles(blocks: &[(Cell, Term<'_>)]) -> usize {
    let is_wavy = |test: &Test<'_>, size: f64| {
        test.enclosure.may_oscillate(size)
            || (test.enclosure.may_oscillate(2.0 * size) && test.probe.tape.rolled().cost() > 100.0)
    };
    let wavy = blocks.iter().filter(|(cell, term)| matches!(term, Term::Test(test) if is_wavy(test, cell.size())));
    wavy.map(|(cell, _)| cell.tiles().element_product() as usize).sum()
}
