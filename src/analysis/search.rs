//! Find: the pieces of outline and the coverage in one tile. Each cell goes to the quickest method that can prove it.

use glam::{DVec2, IVec2};

use super::band::{self, Pixels, Sampled};
use super::coverage::{Coverage, Fill};
use super::smooth::{self, Arc};
use super::sweep::{Content, Sweep};
use super::{Cell, Copies, Doubt, Piece, Setting, TILE, Term, Test, outline};
use crate::scene::Signs;

/// Which parts of a shape a picture shows.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub outline: bool,
    pub fill: bool,
}

/// Adds a tile's outline to `pieces` and returns its coverage, if it has any. The term comes from the cull.
pub fn find(
    term: &Term<'_>,
    tile: IVec2,
    wanted: Wanted,
    setting: Setting<'_>,
    pieces: &mut Vec<Piece>,
) -> Option<Box<Coverage>> {
    let cell = Cell::square(tile.as_dvec2(), TILE as f64);
    let mut search = Search { wanted, setting, pieces, fill: Fill { origin: cell.min, coverage: None } };
    match term {
        _ if setting.effort.is_spent() => {}
        Term::Test(test) if test.enclosure.is_smooth() => search.examine(term, cell),
        _ => search.visit(term, cell),
    }
    search.fill.coverage
}

struct Search<'s> {
    wanted: Wanted,
    setting: Setting<'s>,
    pieces: &'s mut Vec<Piece>,
    fill: Fill,
}

impl Search<'_> {
    fn visit(&mut self, term: &Term<'_>, cell: Cell) {
        if cell.size() != 4.0 || !self.setting.effort.is_spent() {
            self.examine(&term.within(cell, self.setting), cell);
        }
    }

    /// The term has been cut down to the cell, or to one around it.
    fn examine(&mut self, term: &Term<'_>, cell: Cell) {
        match term {
            Term::Known(truth) => self.cover(cell, f64::from(*truth)),
            Term::Tone(share) => self.cover(cell, *share),
            Term::Scribble => {
                let lines = band::hatching(band::all_pixels(cell), cell);
                self.pieces.extend(lines.map(|ends| Piece { ends, dashed: false }))
            }
            Term::Copies(copies) if cell.size() == TILE as f64 && self.stamp(copies, cell) => {}
            Term::Test(test) if self.settle(test, cell) => {}
            _ if cell.size() > 1.0 => cell.quarters().into_iter().for_each(|quarter| self.visit(term, quarter)),
            _ => {
                if self.wanted.fill {
                    self.fill.cover(cell, term.coverage(cell));
                }
                if self.wanted.outline {
                    outline::outline(term, cell, self.setting.effort, self.pieces);
                }
            }
        }
    }

    /// Deals with a whole cell at once, if its one undecided function allows that.
    fn settle(&mut self, test: &Test<'_>, cell: Cell) -> bool {
        let (probe, enclosure) = (&test.probe, &test.enclosure);
        if smooth::trace(probe, cell, enclosure, |arc| self.add_arc(test, arc, cell)).is_some() {
            return true;
        }
        let plan = (enclosure.is_smooth() && cell.size() >= 1.0).then(|| Sweep::plan(probe, cell)).flatten();
        // Samples far closer than a pixel are too dear to take where a band will do.
        let is_dense = enclosure.may_oscillate(1.0) && plan.as_ref().is_none_or(|sweep| sweep.unit < 0.5);
        if is_dense && cell.size() >= 4.0 && (self.add_envelope(test, cell) || self.add_sampled(test, cell)) {
            return true;
        } else if let Some(sweep) = plan.filter(|sweep| sweep.unit < cell.size()) {
            self.add_swept(test, &sweep, cell);
            return true;
        }
        let is_beyond_f64 =
            |place: DVec2| matches!(probe.bracket(place), value if value.is_lost() && !value.is_empty());
        let is_lost = enclosure.value.is_lost()
            && enclosure.centre.is_lost()
            && is_beyond_f64(cell.centre())
            && cell.corners().into_iter().all(is_beyond_f64);
        if is_lost {
            self.setting.effort.note(Doubt::Precision);
        }
        is_lost
    }

    fn add_swept(&mut self, test: &Test<'_>, sweep: &Sweep<'_>, cell: Cell) {
        let (term, wanted) = (Term::Test(test.clone()), self.wanted);
        if sweep.unit < 1.0 {
            self.cover_by_samples(test, band::all_pixels(cell), cell);
        }
        self.wanted.fill &= sweep.unit == 1.0 && test.holds != Signs::ZERO;
        if self.wanted.fill || self.wanted.outline {
            sweep.run(|square, content| match content {
                Content::Arc(arc) => self.add_arc(test, &arc, square),
                Content::Knot(pieces) => {
                    self.add_crossings(test, pieces.iter().copied());
                    if self.wanted.fill {
                        self.fill.cover(square, term.coverage(square));
                    }
                }
                Content::Unsure => self.visit(&term, square),
            });
        }
        self.wanted = wanted;
    }

    fn add_envelope(&mut self, test: &Test<'_>, cell: Cell) -> bool {
        let Some((edges, inside)) = band::swung_through(&test.probe, cell) else { return false };
        self.add_band(test, edges.into_iter().chain(band::hatching(inside, cell)));
        self.cover_by_samples(test, band::all_pixels(cell), cell);
        true
    }

    fn add_sampled(&mut self, test: &Test<'_>, cell: Cell) -> bool {
        let Some(Sampled { proven, surrounded }) = band::sampled(&test.probe, cell, &test.enclosure) else {
            return false;
        };
        let without = |pixels: Pixels, others: Pixels| std::array::from_fn(|y| pixels[y] & !others[y]);
        let mut solid = surrounded;
        // The edge of the band is placed more exactly, where that can be done.
        for pixel in band::each_pixel(without(proven, surrounded), cell) {
            match Sweep::plan(&test.probe, pixel) {
                Some(sweep) => self.add_swept(test, &sweep, pixel),
                None => solid[(pixel.min - cell.min).y as usize] |= 1 << (pixel.min - cell.min).x as u32,
            }
        }
        self.add_band(test, band::hatching(solid, cell));
        self.cover_by_samples(test, solid, cell);
        let term = Term::Test(test.clone());
        band::each_pixel(without(band::all_pixels(cell), proven), cell).for_each(|pixel| self.visit(&term, pixel));
        true
    }

    /// A band is solid even where its curves are dashed.
    fn add_band(&mut self, test: &Test<'_>, lines: impl Iterator<Item = [DVec2; 2]>) {
        if self.wanted.outline && test.edge(Signs::CROSSING).is_some() {
            self.pieces.extend(lines.map(|ends| Piece { ends, dashed: false }));
        }
    }

    #[inline]
    fn add_arc(&mut self, test: &Test<'_>, arc: &Arc<'_>, cell: Cell) {
        self.add_crossings(test, arc.pieces());
        if self.wanted.fill {
            self.fill.cover_beside(arc, cell, test.holds);
        }
    }

    #[inline]
    fn add_crossings(&mut self, test: &Test<'_>, pieces: impl Iterator<Item = [DVec2; 2]>) {
        if let Some(dashed) = test.edge(Signs::CROSSING).filter(|_| self.wanted.outline) {
            self.pieces.extend(pieces.map(|ends| Piece { ends, dashed }));
        }
    }

    fn stamp(&mut self, copies: &Copies<'_>, tile: Cell) -> bool {
        self.fill.coverage = copies.stamped(tile, self.setting);
        self.fill.coverage.is_some()
    }

    fn cover(&mut self, cell: Cell, share: f64) {
        if self.wanted.fill {
            self.fill.cover(cell, share);
        }
    }

    fn cover_by_samples(&mut self, test: &Test<'_>, pixels: Pixels, cell: Cell) {
        if self.wanted.fill && test.holds != Signs::ZERO {
            let term = Term::Test(test.clone());
            band::each_pixel(pixels, cell).for_each(|pixel| self.fill.cover(pixel, term.coverage(pixel)));
        }
    }
}
