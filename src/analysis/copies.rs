//! A pattern inside a cell. Large copies become ordinary terms, small ones are stamped from
//! a table, and those too small to tell apart become a tone.

use std::sync::{Arc, OnceLock};

use glam::{DVec2, USizeVec2};

use super::term::share_of;
use super::{Cell, Chart, Coverage, Doubt, Setting, TILE, Term};
use crate::math::Interval;
use crate::scene::{Pattern, Signs};
use crate::syntax::Connective;

/// Copies closer together than this many pixels are drawn as their average tone.
const TONE_SPACING: f64 = 2.0;
/// Copies up to this many pixels across are stamped, if they have no outline.
const STAMP_SIZE: f64 = 14.0;
/// A stamp is placed to within a pixel over this.
const PHASES: usize = 12;
const FEW_COPIES: usize = 48;
const MANY_COPIES: usize = 4096;

#[derive(Clone)]
pub struct Copies<'a> {
    pattern: &'a Pattern,
    chart: Chart,
    pub(super) negated: bool,
    outlined: bool,
    stamp: Option<Arc<OnceLock<Stamp>>>,
}

/// The samples that one copy covers in a pixel, for each place of that pixel.
struct Stamp {
    /// The top left of the first pixel, for the copy at the pattern's origin.
    corner: DVec2,
    size: USizeVec2,
    masks: Vec<u64>,
}

impl<'a> Copies<'a> {
    /// A pattern inside a copy of another would make its stamp anew each time, so it `is_nested` and has none.
    pub(super) fn new(
        pattern: &'a Pattern,
        chart: Chart,
        outlined: bool,
        is_nested: bool,
        setting: Setting<'_>,
    ) -> Self {
        let copies = Self { pattern, chart, negated: false, outlined, stamp: None };
        let (size, has_area) = (copies.size(setting.picture), pattern.shape.has_area());
        // Outlines would swamp a crowd of small copies.
        let is_crowd = has_area
            && size < 4.0 * setting.pixels_per_point
            && copies.spacing(setting.picture) < 8.0 * setting.pixels_per_point;
        let outlined = outlined && !is_crowd;
        let is_near = chart.region(setting.picture).iter().all(|side| side.magnitude() < 1e9 * side.width());
        let has_stamp =
            !outlined && !is_nested && size <= STAMP_SIZE && chart.is_linear() && pattern.only_moves() && is_near;
        Self { outlined, stamp: has_stamp.then(Arc::default), ..copies }
    }

    /// The length in pixels of a step in the pattern's plane.
    fn on_screen(&self, cell: Cell, step: DVec2) -> f64 {
        (self.chart.jacobian(cell.centre()).inverse() * step).length()
    }

    fn size(&self, cell: Cell) -> f64 {
        let [x, y] = self.pattern.bounds;
        let size = self.on_screen(cell, DVec2::X * x.width()).max(self.on_screen(cell, DVec2::Y * y.width()));
        if x.is_bounded() && y.is_bounded() { size } else { f64::INFINITY }
    }

    /// The widest gap between neighbours. Along an axis without repetition there is no neighbour.
    fn spacing(&self, cell: Cell) -> f64 {
        let Some(steps) = self.pattern.lattice(self.chart.region(cell)) else { return f64::INFINITY };
        let gap = |axis: usize| match steps[axis] == DVec2::ZERO && self.pattern.bounds[axis].is_bounded() {
            true => f64::INFINITY,
            false => self.on_screen(cell, steps[axis]),
        };
        gap(0).max(gap(1))
    }

    /// Nothing, if a smaller cell has to decide.
    pub(super) fn within(&self, cell: Cell, setting: Setting<'_>) -> Option<Term<'a>> {
        let (region, is_pixel) = (self.chart.region(cell), cell.size() <= 1.0);
        if self.spacing(cell) < TONE_SPACING && self.is_dust(cell) {
            let presence = self.pattern.presence(region);
            let largest = if self.pattern.is_even() && self.chart.is_linear() { 160.0 } else { 16.0 };
            return match presence {
                0.0 => Some(Term::Known(false)),
                _ if !is_pixel && (presence < 1.0 || cell.size() > largest) => None,
                _ if self.pattern.shape.has_area() => Some(Term::Tone(presence * self.tone(cell))),
                _ => Some(Term::Scribble),
            };
        }
        if self.stamp.is_some() && cell.size() >= TILE as f64 {
            let (copies, complete) = self.pattern.copies(region, 2);
            return (complete && copies.is_empty()).then_some(Term::Known(false));
        }
        // Once a cell is smaller than a copy, splitting it leaves as many copies in reach.
        let can_split = !is_pixel && cell.size() > 0.25 * self.size(cell).min(64.0);
        let (copies, complete) = self.pattern.copies(region, if can_split { FEW_COPIES } else { MANY_COPIES });
        if !complete && can_split {
            return None;
        }
        let copy = |own_from_outer| {
            Term::build(&self.pattern.shape, self.chart.placed(own_from_outer), self.outlined, true, setting)
                .within(cell, setting)
        };
        let term = Term::join(Connective::Or, copies.iter().map(copy));
        if !complete && !matches!(term, Term::Known(true)) {
            setting.effort.note(Doubt::Detail);
        }
        Some(term)
    }

    /// Whether the pattern's edge, if it has one, is as sharp as a tone can show.
    fn is_dust(&self, cell: Cell) -> bool {
        self.pattern.is_endless() || self.size(cell) < 2.0 * TONE_SPACING
    }

    /// The share of one cell of the lattice that copies cover.
    fn tone(&self, cell: Cell) -> f64 {
        const COUNT: usize = 144;
        let origin = self.pattern.nearest_inside(self.chart.point(cell.centre()));
        let [across, up] = self.pattern.lattice(origin.to_array().map(Interval::point)).unwrap_or_default();
        let reach = 0.5 * (across.abs() + up.abs());
        let (copies, _) =
            self.pattern.copies([0, 1].map(|axis| Interval::around(origin[axis], reach[axis])), FEW_COPIES);
        let is_covered = |k: &usize| {
            let share = (DVec2::new(*k as f64, (k * 89 % COUNT) as f64) + 0.5) / COUNT as f64 - 0.5;
            let place = origin + across * share.x + up * share.y;
            copies.iter().any(|copy| {
                let own = copy.transform_point2(place);
                (0..2).all(|axis| self.pattern.bounds[axis].contains(own[axis]))
                    && self.pattern.shape.decide(own.to_array().map(Interval::point), FEW_COPIES, &|atom, region| {
                        Some(atom.holds.meets(Signs::of(atom.tape.value(region.map(Interval::mid)))))
                    }) == Some(true)
            })
        };
        (0..COUNT).filter(is_covered).count() as f64 / COUNT as f64
    }

    /// A whole tile's coverage, if the copies can be stamped.
    pub fn stamped(&self, tile: Cell, setting: Setting<'_>) -> Option<Box<Coverage>> {
        let stamp = self
            .stamp
            .as_ref()
            .filter(|_| self.spacing(tile) >= TONE_SPACING)?
            .get_or_init(|| self.make_stamp(setting));
        let (copies, complete) = self.pattern.copies(self.chart.region(tile), MANY_COPIES);
        let (pixel_from_own, mut masks) = (self.chart.jacobian(tile.min).inverse(), [[0u64; TILE]; TILE]);
        for copy in copies.iter().filter(|_| complete) {
            // Where in the table the tile's first pixel is.
            let start =
                ((tile.min - stamp.corner + pixel_from_own * copy.translation) * PHASES as f64).round().as_i64vec2();
            let places = |axis: usize| {
                let first = ((-start[axis]).max(0) as usize).div_ceil(PHASES);
                (first..TILE)
                    .map(move |pixel| (pixel, (start[axis] + (pixel * PHASES) as i64) as usize))
                    .take_while(move |(_, entry)| *entry < stamp.size[axis])
            };
            for (y, row) in places(1) {
                places(0).for_each(|(x, column)| masks[y][x] |= stamp.masks[row * stamp.size.x + column]);
            }
        }
        complete.then(|| {
            Box::new(
                masks
                    .map(|row| row.map(|mask| (share_of(if self.negated { !mask } else { mask }) * 255.0 + 0.5) as u8)),
            )
        })
    }

    fn make_stamp(&self, setting: Setting<'_>) -> Stamp {
        let ([x, y], pixel_from_own) = (self.pattern.bounds, self.chart.jacobian(DVec2::ZERO).inverse());
        let corners = [(x.lo, y.lo), (x.lo, y.hi), (x.hi, y.lo), (x.hi, y.hi)]
            .map(|corner| pixel_from_own * (DVec2::from(corner) - self.chart.point(DVec2::ZERO)));
        let (corner, end) =
            (corners.into_iter().fold(corners[0], DVec2::min) - 1.0, corners.into_iter().fold(corners[0], DVec2::max));
        let size = ((end - corner) * PHASES as f64).ceil().as_usizevec2() + 1;
        let term = Term::build(&self.pattern.shape, self.chart, false, true, setting);
        let mask = |index: usize| {
            let pixel = Cell::square(
                corner + DVec2::new((index % size.x) as f64, (index / size.x) as f64) / PHASES as f64,
                1.0,
            );
            term.within(pixel, setting).samples(pixel)
        };
        Stamp { corner, size, masks: (0..size.element_product()).map(mask).collect() }
    }
}
