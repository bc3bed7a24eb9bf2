//! Cull and find: from a shape to the tiles that it fills or crosses, and what lies in each.

use glam::{DVec2, IVec2};
use rayon::prelude::*;

use super::rough::Find;
use super::smooth::{self, Arc};
use super::{Cell, Copies, Doubt, Piece, Setting, Term, Test, outline};
use crate::scene::Signs;

pub const TILE: usize = 16;

#[derive(Default)]
pub struct Survey<'a> {
    /// Squares that are evenly covered, with their coverage.
    pub solids: Vec<(Cell, f64)>,
    /// The tiles within reach of an edge, by their top left pixel.
    pub edges: Vec<(IVec2, Term<'a>)>,
}

/// Sorts the tiles that overlap `window`. Each is judged together with a `margin` around it.
pub fn cull<'a>(term: &Term<'a>, window: Cell, margin: f64, setting: Setting<'_>) -> Survey<'a> {
    let min = (window.min / TILE as f64).floor() * TILE as f64;
    let size = ((window.max - min).max_element() as usize).next_power_of_two().max(TILE);
    let mut survey = Survey::default();
    Culler { window, margin, setting }.visit(term, Cell::square(min, size as f64), &mut survey);
    survey
}

struct Culler<'s> {
    window: Cell,
    margin: f64,
    setting: Setting<'s>,
}

impl Culler<'_> {
    fn visit<'a>(&self, term: &Term<'a>, cell: Cell, survey: &mut Survey<'a>) {
        if !cell.overlaps(self.window) || (cell.size() >= 32.0 && self.setting.effort.is_spent()) {
            return;
        }
        match term.within(cell.grown(self.margin), self.setting) {
            Term::Known(false) => {}
            Term::Known(true) => survey.solids.push((cell, 1.0)),
            Term::Tone(share) => survey.solids.push((cell, share)),
            term if cell.size() <= TILE as f64 => survey.edges.push((cell.min.as_ivec2(), term)),
            term if cell.size() <= 256.0 => {
                cell.quarters().into_iter().for_each(|quarter| self.visit(&term, quarter, survey))
            }
            term => {
                let parts: Vec<Survey<'a>> = cell
                    .quarters()
                    .into_par_iter()
                    .map(|quarter| {
                        let mut part = Survey::default();
                        self.visit(&term, quarter, &mut part);
                        part
                    })
                    .collect();
                for mut part in parts {
                    survey.solids.append(&mut part.solids);
                    survey.edges.append(&mut part.edges);
                }
            }
        }
    }
}

/// Which parts of a shape a picture shows.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub outline: bool,
    pub fill: bool,
}

pub type Coverage = [[u8; TILE]; TILE];

/// What lies in one tile.
pub struct Findings {
    pub pieces: Vec<Piece>,
    /// Row by row; absent if nothing is covered.
    pub fill: Option<Box<Coverage>>,
}

pub fn find(term: &Term<'_>, tile: IVec2, wanted: Wanted, setting: Setting<'_>) -> Findings {
    let mut search =
        Search { origin: tile.as_dvec2(), wanted, setting, found: Findings { pieces: Vec::new(), fill: None } };
    search.visit(term, Cell::square(tile.as_dvec2(), TILE as f64));
    search.found
}

struct Search<'s> {
    origin: DVec2,
    wanted: Wanted,
    setting: Setting<'s>,
    found: Findings,
}

impl Search<'_> {
    fn visit(&mut self, term: &Term<'_>, cell: Cell) {
        if cell.size() >= 4.0 && self.setting.effort.is_spent() {
            return;
        }
        let term = term.within(cell, self.setting);
        match &term {
            Term::Known(truth) => return self.cover(cell, f64::from(*truth)),
            Term::Tone(share) => return self.cover(cell, *share),
            Term::Scribble => return self.scribble(cell),
            Term::Copies(copies) if cell.size() == TILE as f64 && self.stamp(copies, cell) => return,
            Term::Test(test) if self.settle(test, cell) => return,
            _ if cell.size() > 1.0 => {
                return cell.quarters().into_iter().for_each(|quarter| self.visit(&term, quarter));
            }
            _ => {}
        }
        if self.wanted.fill {
            self.cover(cell, term.coverage(cell));
        }
        if self.wanted.outline {
            outline::outline(&term, cell, self.setting.effort, &mut self.found.pieces);
        }
    }

    /// Deals with a whole cell at once, if its one undecided function allows that.
    fn settle(&mut self, test: &Test<'_>, cell: Cell) -> bool {
        let (probe, enclosure) = (&test.probe, &test.enclosure);
        if let Some(arc) = smooth::trace(probe, cell, enclosure) {
            if self.wanted.outline {
                let finds = arc.points.windows(2).map(|ends| Find { ends: [ends[0], ends[1]], sides: Signs::CROSSING });
                self.found.pieces.extend(finds.filter_map(|find| test.piece(find)));
            }
            self.cover_beside(&arc, cell, test.holds);
            return true;
        }
        let is_beyond_f64 =
            |place: DVec2| matches!(probe.bracket(place), value if value.is_lost() && !value.is_empty());
        if enclosure.value.is_lost()
            && enclosure.centre.is_lost()
            && is_beyond_f64(cell.centre())
            && cell.corners().into_iter().all(is_beyond_f64)
        {
            self.setting.effort.note(Doubt::Precision);
            return true;
        }
        cell.size() == 4.0 && enclosure.may_oscillate(1.0) && self.settle_dense(test, cell)
    }

    /// Where the sign changes several times in a pixel, samples at the corners prove most pixels.
    fn settle_dense(&mut self, test: &Test<'_>, cell: Cell) -> bool {
        let corner = |index: usize| cell.min + DVec2::new((index % 5) as f64, (index / 5) as f64);
        // Off the regular lattice, so that no frequency passes unseen.
        let jitter = |index: usize| DVec2::new((index * 7 % 11) as f64, (index * 5 % 13) as f64) / 64.0 - 0.09;
        let inside = |place: DVec2| place.clamp(cell.min, cell.max);
        let values: [f64; 25] = std::array::from_fn(|index| test.probe.value(inside(corner(index) + jitter(index))));
        let noise = test.enclosure.centre.width().min(1e-6 * test.enclosure.value.width());
        let pixels = (0..20).filter(|index| index % 5 < 4).map(|index| {
            let around = [index, index + 1, index + 5, index + 6].map(|corner| values[corner]);
            (
                Cell::square(corner(index), 1.0),
                around.iter().any(|&value| value < -noise) && around.iter().any(|&value| value > noise),
            )
        });
        if pixels.clone().filter(|(_, is_proven)| *is_proven).count() < 6 {
            return false;
        }
        let term = Term::Test(test.clone());
        for (pixel, is_proven) in pixels {
            let flips = || {
                let places = (0..12).map(|k| pixel.min + (DVec2::new(0.755, 0.570) * f64::from(k) + 0.5).fract());
                let mut signs = places.map(|place| test.probe.value(place) < 0.0);
                signs.next().is_some_and(|first| signs.any(|sign| sign != first))
            };
            if is_proven || flips() {
                self.found.pieces.extend(
                    test.piece(Find { ends: [pixel.centre(); 2], sides: Signs::CROSSING })
                        .filter(|_| self.wanted.outline),
                );
                if self.wanted.fill && test.holds != Signs::ZERO {
                    self.cover(pixel, term.coverage(pixel));
                }
            } else {
                self.visit(&term, pixel);
            }
        }
        true
    }

    fn stamp(&mut self, copies: &Copies<'_>, tile: Cell) -> bool {
        self.found.fill = copies.stamped(tile, self.setting);
        self.found.fill.is_some()
    }

    fn scribble(&mut self, cell: Cell) {
        let row =
            |index: usize| [cell.min.x + 0.5, cell.max.x - 0.5].map(|x| DVec2::new(x, cell.min.y + index as f64 + 0.5));
        self.found.pieces.extend((0..cell.size() as usize).map(|index| Piece { ends: row(index), dashed: false }));
    }

    fn cover(&mut self, cell: Cell, share: f64) {
        if self.wanted.fill && share > 0.0 {
            let (min, max) = ((cell.min - self.origin).as_usizevec2(), (cell.max - self.origin).as_usizevec2());
            let rows = &mut self.found.fill.get_or_insert_default()[min.y..max.y];
            rows.iter_mut().for_each(|row| row[min.x..max.x].fill((share * 255.0 + 0.5) as u8));
        }
    }

    /// Covers the sides of an arc on which the comparison holds, a strip of pixels at a time.
    fn cover_beside(&mut self, arc: &Arc, cell: Cell, holds: Signs) {
        const SLICES: usize = 4;
        let [below, above] = [Signs::NEGATIVE, Signs::POSITIVE].map(|sign| holds.meets(sign));
        if arc.points.is_empty() || below == above || !self.wanted.fill {
            return self.cover(cell, f64::from(if arc.is_negative { below } else { above }));
        }
        let (axis, size, covers_start) = (arc.axis, cell.size() as usize, below == arc.rises);
        let (corner, fill) = ((cell.min - self.origin).as_usizevec2(), self.found.fill.get_or_insert_default());
        let mut next = 1;
        for strip in 0..size {
            let heights: [f32; SLICES] = std::array::from_fn(|slice| {
                let along = cell.min[1 - axis] + strip as f64 + (slice as f64 + 0.5) / SLICES as f64;
                while next + 1 < arc.points.len() && arc.points[next][1 - axis] < along {
                    next += 1;
                }
                let (a, b) = (arc.points[next - 1], arc.points[next]);
                let share = (along - a[1 - axis]) / (b[1 - axis] - a[1 - axis]).max(1e-12);
                (a[axis] + (b[axis] - a[axis]) * share.clamp(0.0, 1.0) - cell.min[axis]) as f32
            });
            for step in 0..size {
                let before =
                    heights.iter().map(|height| (height - step as f32).clamp(0.0, 1.0)).sum::<f32>() / SLICES as f32;
                let (x, y) = if axis == 1 { (strip, step) } else { (step, strip) };
                fill[corner.y + y][corner.x + x] =
                    (if covers_start { before } else { 1.0 - before } * 255.0 + 0.5) as u8;
            }
        }
    }
}

/// The whole outline inside `window`.
pub fn outline_of(term: &Term<'_>, window: Cell, setting: Setting<'_>) -> Vec<Piece> {
    let wanted = Wanted { outline: true, fill: false };
    cull(term, window, 0.0, setting)
        .edges
        .par_iter()
        .flat_map_iter(|(tile, term)| find(term, *tile, wanted, setting).pieces)
        .collect()
}
