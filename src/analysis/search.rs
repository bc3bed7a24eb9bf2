//! Find: the pieces of outline and the coverage in one tile. Each cell goes to the quickest method that can prove it.

use glam::DVec2;

use super::band::{self, Pixels, Sampled, without};
use super::coverage::{Coverage, Fill};
use super::smooth::{self, Arc};
use super::sweep::{Content, Sweep};
use super::{Cell, Copies, Doubt, Piece, Probe, Setting, TILE, Term, Test, outline, swing, thicket};
use crate::math::{Break, Tape};
use crate::scene::Signs;

/// Three jumps that meet in a pixel make seven functions to take apart.
const MAX_BREAKS: usize = 7;

/// Which parts of a shape a picture shows.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub outline: bool,
    pub fill: bool,
}

/// Adds the outline in a tile, or in a square inside one, to `pieces` and returns its coverage, if it has any. The term comes from the cull.
pub fn find(
    term: &Term<'_>,
    cell: Cell,
    wanted: Wanted,
    setting: Setting<'_>,
    pieces: &mut Vec<Piece>,
) -> Option<Box<Coverage>> {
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
        if !self.setting.effort.is_spent() {
            self.examine(&term.within(cell, self.setting), cell);
        }
    }

    /// The term has been cut down to the cell, or to one around it.
    fn examine(&mut self, term: &Term<'_>, cell: Cell) {
        match term {
            Term::Known(truth) => self.cover(cell, f64::from(*truth)),
            Term::Tone(share) => self.cover(cell, *share),
            Term::Scribble => self.add_solid(band::hatching(band::all_pixels(cell), cell)),
            Term::Copies(copies) if cell.size() == TILE as f64 && self.stamp(copies, cell) => {}
            Term::Test(test) if self.settle(term, test, cell) => {}
            Term::Logic(..) if cell.size() > 1.0 && self.sweep(term, term, cell) => {}
            _ if cell.size() >= 8.0 && self.add_thicket(term, cell) => {}
            _ if cell.size() > 1.0 => cell.quarters().into_iter().for_each(|quarter| self.visit(term, quarter)),
            _ if self.add_breaks(term, cell, MAX_BREAKS) => {}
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
    fn settle(&mut self, term: &Term<'_>, test: &Test<'_>, cell: Cell) -> bool {
        let (probe, enclosure) = (&test.probe, &test.enclosure);
        if smooth::trace(probe, cell, enclosure, |arc| self.add_arc(arc, test, test.holds, cell)).is_some() {
            return true;
        }
        let plan = (cell.size() >= 1.0).then(|| Sweep::plan(term, cell)).flatten();
        let unit = plan.as_ref().map_or(0.0, |sweep| sweep.unit);
        if unit < 1.0 && cell.size() >= 1.0 && self.add_branches(term, test, cell) {
            return true;
        }
        // Samples far closer than a pixel are too dear to take where a band will do.
        let is_dense = unit < 1.0 && cell.size() >= 1.0 && enclosure.may_oscillate(2.5);
        if is_dense
            && (self.add_envelope(term, test, cell)
                || (cell.size() >= 4.0 && self.add_sampled(term, test, cell, plan.is_some())))
        {
            return true;
        } else if let Some(sweep) = plan.filter(|_| unit < cell.size()) {
            self.add_swept(&sweep, term, term, cell);
            return true;
        }
        let is_lost = enclosure.value.is_lost()
            && enclosure.centre.is_lost()
            && probe.is_everywhere(cell, |value| value.is_lost() && !value.is_empty());
        // A wave so fast that neighbouring f64 values are a large part of a turn apart.
        let is_grainy = enclosure.value.jumps()
            && cell.size() <= 4.0
            && probe.dual(cell.centre()).1.abs().max_element() > 1e9 * enclosure.value.width()
            && probe.is_everywhere(cell, |value| value.jumps() && value.contains(0.0) && !value.is_partial());
        if is_grainy {
            self.cover_by_samples(term, band::all_pixels(cell), cell);
        }
        if is_lost || is_grainy {
            self.setting.effort.note(Doubt::Precision);
        }
        is_lost || is_grainy
    }

    /// Sweeps the smooth branches of a function that breaks once.
    fn add_branches(&mut self, term: &Term<'_>, test: &Test<'_>, cell: Cell) -> bool {
        // A pole just outside the cell makes the function as hard to follow as one inside.
        let around = cell.grown(if test.enclosure.is_smooth() { 3.0 } else { 0.0 });
        let region = test.probe.chart.region(around);
        let Some(branches) = test.probe.tape.branches(region) else { return false };
        if matches!(branches.kind, Break::Pole { may_cancel: true })
            && let Some(sign) = branches.sign_beside_hole(region)
        {
            self.cover(cell, f64::from(test.holds.meets(Signs::of(sign))));
            return true;
        }
        let cleared = Test { probe: Probe { tape: &branches.above, ..test.probe }, ..*test };
        let is_plain_pole = matches!(branches.kind, Break::Pole { may_cancel: false });
        if is_plain_pole && test.holds == Signs::ZERO {
            self.visit(&Term::Test(cleared), cell);
            return true;
        } else if is_plain_pole && self.wanted.outline {
            // The outline may hug the pole, but is just the cleared function's. Only a fill needs the pole itself.
            self.only(Wanted { fill: false, ..self.wanted }, |search| search.visit(&Term::Test(cleared), cell));
            self.only(Wanted { outline: false, ..self.wanted }, |search| search.examine(term, cell));
            return true;
        }
        // A single pixel is one that a sweep could not settle.
        match (cell.size() > 1.0).then(|| test.by_branches(&branches).within(cell, self.setting)) {
            Some(Term::Known(truth)) => self.cover(cell, f64::from(truth)),
            Some(smooth) if self.sweep(&smooth, term, cell) => {}
            _ if is_plain_pole && (cell.size() == 1.0 || cleared.probe.enclose(cell).may_oscillate(2.5)) => {
                self.cover_by_samples(term, band::all_pixels(cell), cell)
            }
            _ => return false,
        }
        true
    }

    /// Zeros exactly on a jump, or along the edge of an identity, show only in the branches on either side.
    fn add_breaks(&mut self, term: &Term<'_>, pixel: Cell, most: usize) -> bool {
        let mut broken = None;
        term.all_tests(&mut |test| test.enclosure.is_smooth() || broken.replace(test).is_some());
        let Some(test) = broken.filter(|_| most > 0) else { return false };
        let Some(branches) = test.probe.tape.branches(test.probe.chart.region(pixel)) else { return false };
        let is_identity = |tape: &Tape| {
            let side = Probe { tape, ..test.probe };
            side.is_identity(pixel, &side.enclose(pixel))
        };
        match &branches.kind {
            Break::Jump { .. } => {}
            Break::Kink { below } if is_identity(below) || is_identity(&branches.above) => {}
            _ => return false,
        }
        let term = term.replacing(test, &test.by_branches(&branches).within(pixel, self.setting));
        if term.tests().iter().any(|test| !test.enclosure.is_smooth()) {
            return self.add_breaks(&term, pixel, most - 1);
        }
        self.examine(&term, pixel);
        true
    }

    fn sweep(&mut self, swept: &Term<'_>, term: &Term<'_>, cell: Cell) -> bool {
        let Some(sweep) = Sweep::plan(swept, cell).filter(|sweep| sweep.unit >= 0.5) else { return false };
        self.add_swept(&sweep, swept, term, cell);
        true
    }

    /// What is `swept` stands in for the `term`, which decides where the sweep is unsure.
    fn add_swept(&mut self, sweep: &Sweep<'_>, swept: &Term<'_>, term: &Term<'_>, cell: Cell) {
        let run = |search: &mut Self| {
            sweep.run(|square, content| match content {
                Content::Even(truth) => search.cover(square, f64::from(truth)),
                Content::Arc(arc, test, holds) => search.add_arc(&arc, test, holds, square),
                Content::Knot(pieces) => {
                    search.pieces.extend(pieces.iter().filter(|_| search.wanted.outline));
                    if search.wanted.fill {
                        search.fill.cover(square, swept.coverage(square));
                    }
                }
                Content::Unsure if !search.wanted.outline => search.cover(square, term.coverage(square)),
                Content::Unsure => search.visit(term, square),
            })
        };
        if sweep.unit < 1.0 {
            self.cover_by_samples(swept, band::all_pixels(cell), cell);
            self.only(Wanted { fill: false, ..self.wanted }, run)
        } else {
            run(self)
        }
    }

    /// Lets a `search` find just some parts of the picture.
    fn only(&mut self, parts: Wanted, search: impl FnOnce(&mut Self)) {
        let all = std::mem::replace(&mut self.wanted, parts);
        if parts.outline || parts.fill {
            search(self);
        }
        self.wanted = all;
    }

    fn add_envelope(&mut self, term: &Term<'_>, test: &Test<'_>, cell: Cell) -> bool {
        let Some((edges, inside)) = swing::swung_through(&test.probe, cell) else { return false };
        self.add_band(test, edges.into_iter().chain(band::hatching(inside, cell)));
        self.cover_by_samples(term, band::all_pixels(cell), cell);
        true
    }

    fn add_sampled(&mut self, term: &Term<'_>, test: &Test<'_>, cell: Cell, can_sweep: bool) -> bool {
        // Time is checked only between cells, and a sum or an integral may take milliseconds for each sample.
        if cell.size() > 4.0 && test.probe.tape.has_loops() {
            return false;
        }
        let Sampled { proven, surrounded } = band::sampled(&test.probe, cell, &test.enclosure);
        // The other pixels are taken one by one, which is slower than a sweep of the whole.
        if band::share(surrounded, cell) < 0.6 && (can_sweep || cell.size() > 4.0 || band::share(proven, cell) < 0.3) {
            return false;
        }
        let mut solid = surrounded;
        // The edge of the band is placed more exactly, where that can be done.
        for pixel in band::each_pixel(without(proven, surrounded), cell) {
            match Sweep::plan(term, pixel) {
                Some(sweep) => self.add_swept(&sweep, term, term, pixel),
                None => solid[(pixel.min - cell.min).y as usize] |= 1 << (pixel.min - cell.min).x as u32,
            }
        }
        self.add_band(test, band::hatching(solid, cell));
        self.cover_by_samples(term, solid, cell);
        band::each_pixel(without(band::all_pixels(cell), proven), cell).for_each(|pixel| self.visit(term, pixel));
        true
    }

    fn add_thicket(&mut self, term: &Term<'_>, cell: Cell) -> bool {
        let is_continuous = matches!(term, Term::Test(test) if test.enclosure.value.is_unbroken());
        let sampled = (self.wanted.outline && !is_continuous).then(|| thicket::sampled(term, cell)).flatten();
        let Some(Sampled { surrounded, .. }) = sampled.filter(|found| band::share(found.surrounded, cell) > 0.1) else {
            return false;
        };
        self.add_solid(band::hatching(surrounded, cell));
        self.cover_by_samples(term, surrounded, cell);
        band::each_pixel(without(band::all_pixels(cell), surrounded), cell).for_each(|pixel| self.visit(term, pixel));
        true
    }

    /// A band is solid even where its curves are dashed.
    fn add_band(&mut self, test: &Test<'_>, lines: impl Iterator<Item = [DVec2; 2]>) {
        if self.wanted.outline && test.edge(Signs::CROSSING).is_some() {
            self.add_solid(lines);
        }
    }

    fn add_solid(&mut self, lines: impl Iterator<Item = [DVec2; 2]>) {
        self.pieces.extend(lines.map(|ends| Piece { ends, dashed: false }));
    }

    #[inline]
    fn add_arc(&mut self, arc: &Arc<'_>, test: &Test<'_>, holds: Signs, cell: Cell) {
        if let Some(dashed) = test.edge_where(holds, Signs::CROSSING).filter(|_| self.wanted.outline) {
            self.pieces.extend(arc.pieces().map(|ends| Piece { ends, dashed }));
        }
        if self.wanted.fill {
            self.fill.cover_beside(arc, cell, holds);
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

    fn cover_by_samples(&mut self, term: &Term<'_>, pixels: Pixels, cell: Cell) {
        if self.wanted.fill && !term.all_tests(&mut |test| test.holds == Signs::ZERO) {
            band::each_pixel(pixels, cell).for_each(|pixel| self.fill.cover(pixel, term.coverage(pixel)));
        }
    }
}
