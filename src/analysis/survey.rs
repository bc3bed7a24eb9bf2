//! Cull: from a shape to the tiles that it fills or crosses.

use glam::{DVec2, IVec2};
use rayon::prelude::*;

use super::{Cell, Enclosure, Piece, Setting, Term, Test, Wanted, find};
use crate::math::Interval;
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

/// Sorts the tiles that overlap `window`. Each is judged together with a `margin` around it.
/// `take` gets those within reach of an edge, by their top left pixel, to add to a block from `start`.
pub fn cull<'a, Block: Send>(
    term: &Term<'a>,
    window: Cell,
    margin: f64,
    setting: Setting<'_>,
    start: impl Fn() -> Block + Sync,
    take: impl Fn(&mut Block, IVec2, Term<'a>) + Sync,
) -> Survey<Block> {
    let min = (window.min / TILE as f64).floor() * TILE as f64;
    let size = ((window.max - min).max_element() as usize).next_power_of_two().max(TILE);
    let (culler, mut solids, mut blocks) = (Culler { window, margin, setting }, Vec::new(), Vec::new());
    culler.visit(term, Cell::square(min, size as f64), BLOCK, &mut solids, &mut |cell, term| blocks.push((cell, term)));
    let survey = |(cell, term): (Cell, Term<'a>)| {
        let (mut solids, mut block) = (Vec::new(), start());
        culler
            .split(term, cell, TILE as f64, &mut solids, &mut |tile, term| take(&mut block, tile.min.as_ivec2(), term));
        (solids, block)
    };
    let (more, blocks): (Vec<_>, _) = blocks.into_par_iter().with_max_len(4).map(survey).unzip();
    solids.extend(more.into_iter().flatten());
    Survey { solids, blocks }
}

struct Culler<'s> {
    window: Cell,
    margin: f64,
    setting: Setting<'s>,
}

type Solids = Vec<(Cell, f64)>;

impl Culler<'_> {
    /// Hands over the undecided cells of size `least`.
    fn visit<'a>(
        &self,
        term: &Term<'a>,
        cell: Cell,
        least: f64,
        solids: &mut Solids,
        take: &mut impl FnMut(Cell, Term<'a>),
    ) {
        if !cell.overlaps(self.window) || (cell.size() >= 32.0 && self.setting.effort.is_spent()) {
            return;
        }
        match term.within(cell.grown(self.margin), self.setting) {
            Term::Known(false) => {}
            Term::Known(true) => solids.push((cell, 1.0)),
            Term::Tone(share) => solids.push((cell, share)),
            term => self.split(term, cell, least, solids, take),
        }
    }

    fn split<'a>(
        &self,
        term: Term<'a>,
        cell: Cell,
        least: f64,
        solids: &mut Solids,
        take: &mut impl FnMut(Cell, Term<'a>),
    ) {
        if cell.size() <= least {
            return take(cell, term);
        } else if let Term::Test(test) = &term
            && least == TILE as f64
            && cell.size() > 2.0 * least
            && self.by_samples(test, cell, solids, take).is_some()
        {
            return;
        }
        cell.quarters().into_iter().for_each(|quarter| self.visit(&term, quarter, least, solids, take));
    }

    /// Where a function bends little, a sample at each tile's centre encloses it there.
    fn by_samples<'a>(
        &self,
        test: &Test<'a>,
        cell: Cell,
        solids: &mut Solids,
        take: &mut impl FnMut(Cell, Term<'a>),
    ) -> Option<()> {
        let bounds = test.enclosure.is_smooth().then(|| test.probe.taylor(cell.grown(self.margin)))??;
        let (radius, steepest) = (0.5 * TILE as f64 + self.margin, bounds.derivatives(1).max_element());
        let turn = bounds.bend() * radius + bounds.error + 1e-12 * steepest;
        (turn.max_element() < 0.2 * steepest && steepest > 1e-290).then_some(())?;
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
            (0..count * count).map(tile).zip(samples).filter(|(tile, _)| tile.overlaps(self.window))
        {
            let spread = (gradient.abs() + 0.5 * turn).element_sum() * radius + bounds.error;
            if value.abs() > spread {
                solids.extend(test.holds.meets(Signs::of(value)).then_some((tile, 1.0)));
            } else if turn.max_element() < 0.3 * gradient.abs().max_element() {
                let slopes = [0, 1].map(|axis| Interval::around(gradient[axis], turn[axis]));
                let enclosure = Enclosure {
                    value: Interval::around(value, spread),
                    slopes,
                    centre: Interval::around(value, bounds.error),
                };
                take(tile, Term::Test(Test { enclosure, ..*test }));
            } else {
                self.visit(&Term::Test(test.clone()), tile, TILE as f64, solids, take);
            }
        }
        Some(())
    }
}

/// The whole outline inside `window`.
pub fn outline_of(term: &Term<'_>, window: Cell, setting: Setting<'_>) -> Vec<Piece> {
    let wanted = Wanted { outline: true, fill: false };
    let search = |pieces: &mut Vec<Piece>, tile: IVec2, term: Term<'_>| _ = find(&term, tile, wanted, setting, pieces);
    cull(term, window, 0.0, setting, Vec::new, search).blocks.concat()
}
