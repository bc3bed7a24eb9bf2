//! Cull: from a shape to the tiles that it fills or crosses.

use glam::{DVec2, IVec2};
use rayon::prelude::*;

use super::{Cell, Enclosure, Piece, Setting, Term, Test, Wanted, find};
use crate::math::{Interval, Taylor};
use crate::scene::Signs;

pub const TILE: usize = 16;
/// The side of the square that one thread works through.
const BLOCK: f64 = 128.0;

pub struct Survey<Block> {
    /// Squares that are evenly covered, with their coverage.
    pub solids: Vec<(Cell, f64)>,
    /// What was made of the tiles within reach of an edge.
    pub blocks: Vec<Block>,
}

/// Sorts the tiles that overlap `window`. `take` gets those on an edge, by their top left pixel, to add to a block from `start`.
pub fn cull<'a, Block: Send>(
    term: &Term<'a>,
    window: Cell,
    setting: Setting<'_>,
    start: impl Fn() -> Block + Sync,
    take: impl Fn(&mut Block, IVec2, Term<'a>) + Sync,
) -> Survey<Block> {
    let culler = Culler { window, margin: 0.0, setting };
    culler.survey(culler.blocks(term), start, &Takers { tile: &take, crowd: None })
}

type TakeCrowd<'a, 's, Block> = &'s (dyn Fn(&mut Block, Cell, &Test<'a>, &Taylor) -> bool + Sync);

/// What adds undecided cells to a block.
pub struct Takers<'a, 's, Block> {
    pub tile: &'s (dyn Fn(&mut Block, IVec2, Term<'a>) + Sync),
    /// May take a whole cell in which one smooth function bends quickly.
    pub crowd: Option<TakeCrowd<'a, 's, Block>>,
}

pub struct Culler<'s> {
    pub window: Cell,
    /// Each cell is judged together with this much around it.
    pub margin: f64,
    pub setting: Setting<'s>,
}

type Solids = Vec<(Cell, f64)>;

impl Culler<'_> {
    /// The squares of the window that are settled, and those for a thread to work through.
    pub fn blocks<'a>(&self, term: &Term<'a>) -> Survey<(Cell, Term<'a>)> {
        let min = (self.window.min / TILE as f64).floor() * TILE as f64;
        let size = ((self.window.max - min).max_element() as usize).next_power_of_two().max(TILE);
        let mut survey = Survey { solids: Vec::new(), blocks: Vec::new() };
        let mut pending = vec![(Cell::square(min, size as f64), term.clone())];
        while let Some((cell, term)) = pending.pop() {
            if cell.size() <= BLOCK {
                survey.blocks.extend(cell.overlaps(self.window).then_some((cell, term)));
            } else if let Some(term) = self.undecided(&term, cell, &mut survey.solids) {
                pending.extend(cell.quarters().into_iter().rev().map(|quarter| (quarter, term.clone())));
            }
        }
        survey
    }

    pub fn survey<'a, Block: Send>(
        &self,
        Survey { mut solids, blocks }: Survey<(Cell, Term<'a>)>,
        start: impl Fn() -> Block + Sync,
        takers: &Takers<'a, '_, Block>,
    ) -> Survey<Block> {
        let sorter = || Sorter { culler: self, takers, solids: Vec::new(), block: start() };
        let whole = |cell: Cell, term: &Term<'a>| {
            let mut sorter = sorter();
            sorter.visit(term, cell);
            sorter
        };
        // A block that must be split may be most of the work, so other threads can take its quarters.
        let survey = |(cell, term): (Cell, Term<'a>)| {
            let mut sorter = sorter();
            match sorter.unsorted(&term, cell) {
                None => vec![sorter],
                Some(term) => cell.quarters().into_par_iter().map(|quarter| whole(quarter, &term)).collect(),
            }
        };
        let sorters: Vec<Vec<_>> = blocks.into_par_iter().with_max_len(4).map(survey).collect();
        let blocks = sorters.into_iter().flatten().map(|mut sorter| {
            solids.append(&mut sorter.solids);
            sorter.block
        });
        Survey { blocks: blocks.collect(), solids }
    }

    fn undecided<'a>(&self, term: &Term<'a>, cell: Cell, solids: &mut Solids) -> Option<Term<'a>> {
        if !cell.overlaps(self.window) || (cell.size() >= 32.0 && self.setting.effort.is_spent()) {
            return None;
        }
        match term.within(cell.grown(self.margin), self.setting) {
            Term::Known(false) => {}
            Term::Known(true) => solids.push((cell, 1.0)),
            Term::Tone(share) => solids.push((cell, share)),
            term => return Some(term),
        }
        None
    }
}

/// One thread's work on a block.
struct Sorter<'a, 's, Block> {
    culler: &'s Culler<'s>,
    takers: &'s Takers<'a, 's, Block>,
    solids: Solids,
    block: Block,
}

impl<'a, Block> Sorter<'a, '_, Block> {
    fn visit(&mut self, term: &Term<'a>, cell: Cell) {
        if let Some(term) = self.unsorted(term, cell) {
            cell.quarters().into_iter().for_each(|quarter| self.visit(&term, quarter));
        }
    }

    /// Deals with a cell, or returns the term for its quarters.
    fn unsorted(&mut self, term: &Term<'a>, cell: Cell) -> Option<Term<'a>> {
        let term = self.culler.undecided(term, cell, &mut self.solids)?;
        let (margin, is_large) = (self.culler.margin, cell.size() > 2.0 * TILE as f64);
        if let Term::Test(test) = &term
            && test.enclosure.is_smooth()
            && (is_large || self.takers.crowd.is_some())
            && let Some(bounds) = test.probe.taylor(cell.grown(margin))
        {
            let turn = bounds.bend() * (0.5 * TILE as f64 + margin) + bounds.error + 1e-12 * bounds.steepest();
            let is_gentle = turn.max_element() < 0.2 * bounds.steepest() && bounds.steepest() > 1e-290;
            if is_gentle && is_large {
                self.by_samples(test, cell, turn, bounds.error);
                return None;
            } else if !is_gentle && self.takers.crowd.is_some_and(|take| take(&mut self.block, cell, test, &bounds)) {
                return None;
            }
        }
        if cell.size() > TILE as f64 {
            return Some(term);
        }
        (self.takers.tile)(&mut self.block, cell.min.as_ivec2(), term);
        None
    }

    /// Where the slopes `turn` little across a tile, a sample at its centre encloses the function there.
    fn by_samples(&mut self, test: &Test<'a>, cell: Cell, turn: DVec2, error: f64) {
        let (window, radius) = (self.culler.window, 0.5 * TILE as f64 + self.culler.margin);
        let count = cell.size() as usize / TILE;
        let tile = |index: usize| {
            Cell::square(
                cell.min + DVec2::new((index % count) as f64, (index / count) as f64) * TILE as f64,
                TILE as f64,
            )
        };
        let mut samples = [(0.0, DVec2::ZERO); (BLOCK as usize / TILE).pow(2)];
        test.probe.duals(
            count * count,
            |index| tile(index).centre(),
            |index, value, gradient| samples[index] = (value, gradient),
        );
        for (tile, (value, gradient)) in
            (0..count * count).map(tile).zip(samples).filter(|(tile, _)| tile.overlaps(window))
        {
            let spread = (gradient.abs() + 0.5 * turn).element_sum() * radius + error;
            if value.abs() > spread {
                self.solids.extend(test.holds.meets(Signs::of(value)).then_some((tile, 1.0)));
            } else if turn.max_element() < 0.3 * gradient.abs().max_element() {
                let slopes = [0, 1].map(|axis| Interval::around(gradient[axis], turn[axis]));
                let enclosure = Enclosure {
                    value: Interval::around(value, spread),
                    slopes,
                    centre: Interval::around(value, error),
                };
                (self.takers.tile)(&mut self.block, tile.min.as_ivec2(), Term::Test(Test { enclosure, ..*test }));
            } else {
                self.visit(&Term::Test(test.clone()), tile);
            }
        }
    }
}

/// The whole outline inside `window`.
pub fn outline_of(term: &Term<'_>, window: Cell, setting: Setting<'_>) -> Vec<Piece> {
    let wanted = Wanted { outline: true, fill: false };
    let search = |pieces: &mut Vec<Piece>, tile: IVec2, term: Term<'_>| {
        _ = find(&term, Cell::tile(tile), wanted, setting, pieces)
    };
    cull(term, window, setting, Vec::new, search).blocks.concat()
}
