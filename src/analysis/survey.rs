//! Cull: from a shape to the tiles that it fills or crosses.

use glam::IVec2;
use rayon::prelude::*;

use super::{Cell, Piece, Setting, Term, Wanted, find};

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
        }
        cell.quarters().into_iter().for_each(|quarter| self.visit(&term, quarter, least, solids, take));
    }
}

/// The whole outline inside `window`.
pub fn outline_of(term: &Term<'_>, window: Cell, setting: Setting<'_>) -> Vec<Piece> {
    let wanted = Wanted { outline: true, fill: false };
    let search = |pieces: &mut Vec<Piece>, tile: IVec2, term: Term<'_>| _ = find(&term, tile, wanted, setting, pieces);
    cull(term, window, 0.0, setting, Vec::new, search).blocks.concat()
}
