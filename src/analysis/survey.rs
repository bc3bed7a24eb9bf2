//! Cull: from a shape to the tiles that it fills or crosses.

use glam::DVec2;

use super::tally::Offer;
use super::{Cell, Enclosure, Piece, Setting, Tally, Term, Test, Wanted, find};
use crate::math::{Interval, Taylor};
use crate::scene::Signs;

pub const TILE: usize = 16;
/// The side of the largest square whose tiles are taken at once.
const BLOCK: f64 = 128.0;

/// What takes the cells of a cull.
pub trait Taker<'a>: Tally {
    /// A square that is evenly covered.
    fn take_solid(&mut self, cell: Cell, share: f64);

    /// A tile within reach of an edge.
    fn take_tile(&mut self, tile: Cell, term: Term<'a>);

    fn takes_crowds(&self) -> bool {
        false
    }

    /// May take a whole cell in which one smooth function bends quickly.
    fn take_crowd(&mut self, _: Cell, _: &Test<'a>, _: &Taylor) -> bool {
        false
    }
}

pub struct Survey<Edge> {
    /// Squares that are evenly covered, with their coverage.
    pub solids: Vec<(Cell, f64)>,
    /// The other squares, with what was made of each.
    pub edges: Vec<(Cell, Edge)>,
}

impl<Edge> Survey<Edge> {
    const EMPTY: Self = Self { solids: Vec::new(), edges: Vec::new() };
}

struct Surveyor<'s, Edge, Make> {
    survey: Survey<Edge>,
    make: &'s Make,
}

impl<Edge: Send + Sync, Make: Sync> Tally for Surveyor<'_, Edge, Make> {
    fn blank(&self) -> Self {
        Self { survey: Survey::EMPTY, ..*self }
    }

    fn append(&mut self, mut other: Self) {
        self.survey.solids.append(&mut other.survey.solids);
        self.survey.edges.append(&mut other.survey.edges);
    }
}

impl<'a, Edge: Send + Sync, Make: Fn(Cell, Term<'a>) -> Option<Edge> + Sync> Taker<'a> for Surveyor<'_, Edge, Make> {
    fn take_solid(&mut self, cell: Cell, share: f64) {
        self.survey.solids.push((cell, share));
    }

    fn take_tile(&mut self, tile: Cell, term: Term<'a>) {
        self.survey.edges.extend((self.make)(tile, term).map(|edge| (tile, edge)));
    }
}

/// Sorts the tiles that overlap `window`, and lists them row by row. Those on an edge go through `make`.
pub fn cull<'a, Edge: Send + Sync>(
    term: &Term<'a>,
    window: Cell,
    setting: Setting<'_>,
    make: impl Fn(Cell, Term<'a>) -> Option<Edge> + Sync,
) -> Survey<Edge> {
    let (culler, mut surveyor) =
        (Culler { window, margin: 0.0, setting }, Surveyor { survey: Survey::EMPTY, make: &make });
    culler.sort([(culler.root(), term.clone())], &mut surveyor);
    let (mut survey, place) = (surveyor.survey, |cell: &Cell| (cell.min.y as i64, cell.min.x as i64));
    survey.solids.sort_unstable_by_key(|(cell, _)| place(cell));
    survey.edges.sort_unstable_by_key(|(cell, _)| place(cell));
    survey
}

pub struct Culler<'s> {
    pub window: Cell,
    /// Each cell is judged together with this much around it.
    pub margin: f64,
    pub setting: Setting<'s>,
}

impl Culler<'_> {
    /// A square of tiles that covers the window.
    pub fn root(&self) -> Cell {
        let min = (self.window.min / TILE as f64).floor() * TILE as f64;
        Cell::square(min, ((self.window.max - min).max_element() as usize).next_power_of_two().max(TILE) as f64)
    }

    /// Takes squares, each with a term that holds in it.
    pub fn sort<'a>(&self, squares: impl IntoIterator<Item = (Cell, Term<'a>)>, taker: &mut impl Taker<'a>) {
        taker.share_out(squares, |taker, (cell, term), offer| self.visit(taker, &term, cell, offer));
    }

    fn visit<'a>(&self, taker: &mut impl Taker<'a>, term: &Term<'a>, cell: Cell, offer: Offer<'_, (Cell, Term<'a>)>) {
        if !cell.overlaps(self.window) || (cell.size() >= 32.0 && self.setting.effort.is_spent()) {
            return;
        }
        let term = match term.within(cell.grown(self.margin), self.setting) {
            Term::Known(false) => return,
            Term::Known(true) => return taker.take_solid(cell, 1.0),
            Term::Tone(share) => return taker.take_solid(cell, share),
            term => term,
        };
        let is_large = cell.size() > 2.0 * TILE as f64;
        if let Term::Test(test) = &term
            && test.enclosure.is_smooth()
            && cell.size() <= BLOCK
            && (is_large || taker.takes_crowds())
            && let Some(bounds) = test.probe.taylor(cell.grown(self.margin))
        {
            let turn = bounds.bend() * (0.5 * TILE as f64 + self.margin) + bounds.error + 1e-12 * bounds.steepest();
            let is_gentle = turn.max_element() < 0.2 * bounds.steepest() && bounds.steepest() > 1e-290;
            if is_gentle && is_large {
                return self.by_samples(taker, test, cell, turn, bounds.error, offer);
            } else if !is_gentle && taker.takes_crowds() && taker.take_crowd(cell, test, &bounds) {
                return;
            }
        }
        // Most blocks are settled in a moment, but one that must be split may be most of the work.
        if is_large && cell.size() != 2.0 * BLOCK {
            let quarters = cell.quarters().into_iter().filter(|quarter| quarter.overlaps(self.window));
            quarters.for_each(|quarter| offer((quarter, term.clone())));
        } else if cell.size() > TILE as f64 {
            cell.quarters().into_iter().for_each(|quarter| self.visit(taker, &term, quarter, offer));
        } else {
            taker.take_tile(cell, term);
        }
    }

    /// Where the slopes `turn` little across a tile, a sample at its centre encloses the function there.
    fn by_samples<'a>(
        &self,
        taker: &mut impl Taker<'a>,
        test: &Test<'a>,
        cell: Cell,
        turn: DVec2,
        error: f64,
        offer: Offer<'_, (Cell, Term<'a>)>,
    ) {
        let (window, radius) = (self.window, 0.5 * TILE as f64 + self.margin);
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
                if test.holds.meets(Signs::of(value)) {
                    taker.take_solid(tile, 1.0);
                }
            } else if turn.max_element() < 0.3 * gradient.abs().max_element() {
                let slopes = [0, 1].map(|axis| Interval::around(gradient[axis], turn[axis]));
                let enclosure = Enclosure {
                    value: Interval::around(value, spread),
                    slopes,
                    centre: Interval::around(value, error),
                };
                taker.take_tile(tile, Term::Test(Test { enclosure, ..*test }));
            } else {
                self.visit(taker, &Term::Test(test.clone()), tile, offer);
            }
        }
    }
}

/// The whole outline inside `window`.
pub fn outline_of(term: &Term<'_>, window: Cell, setting: Setting<'_>) -> Vec<Piece> {
    let wanted = Wanted { outline: true, fill: false };
    let search = |tile: Cell, term: Term<'_>| {
        let mut pieces = Vec::new();
        find(&term, tile, wanted, setting, &mut pieces);
        Some(pieces)
    };
    cull(term, window, setting, search).edges.into_iter().flat_map(|(_, pieces)| pieces).collect()
}
