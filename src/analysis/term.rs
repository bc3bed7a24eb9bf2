//! A shape's logic, cut down to the parts that are still undecided in a cell.

use std::array::from_fn;
use std::sync::LazyLock;

use glam::DVec2;

use super::{Cell, Chart, Doubt, Effort, Enclosure, Probe};
use crate::math::{Interval, LANES};
use crate::scene::{Pattern, Shape, Signs};
use crate::syntax::Connective;

/// Copies closer together than this many pixels are drawn as their average tone.
const TONE_SPACING: f64 = 2.0;
const FEW_COPIES: usize = 48;
const MANY_COPIES: usize = 4096;

/// What a search needs to know about the picture.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    /// The whole picture, of which an export draws one part at a time.
    pub picture: Cell,
    pub pixels_per_point: f64,
    pub effort: &'a Effort,
}

#[derive(Clone)]
pub enum Term<'a> {
    Known(bool),
    Test(Test<'a>),
    Logic(Connective, Vec<Term<'a>>),
    Copies(Copies<'a>),
    /// Detail too fine to see, with the share of the area that it covers.
    Tone(f64),
    /// Curves too close together to tell apart.
    Scribble,
}

#[derive(Clone)]
pub struct Test<'a> {
    pub probe: Probe<'a>,
    pub holds: Signs,
    pub outlined: bool,
    /// For the last cell that the term was cut down to.
    pub enclosure: Enclosure,
}

#[derive(Clone, Copy)]
pub struct Copies<'a> {
    pattern: &'a Pattern,
    chart: Chart,
    negated: bool,
    outlined: bool,
}

/// A rank-one lattice in a pixel: no two samples share a row, a column or a diagonal.
static SAMPLES: LazyLock<[DVec2; LANES]> =
    LazyLock::new(|| from_fn(|k| (DVec2::new(k as f64, (k * 14 % LANES) as f64) + 0.5) / LANES as f64));

impl<'a> Term<'a> {
    pub fn new(shape: &'a Shape, chart: Chart, setting: Setting<'_>) -> Self {
        Self::build(shape, chart, true, setting)
    }

    fn build(shape: &'a Shape, chart: Chart, outlined: bool, setting: Setting<'_>) -> Self {
        match shape {
            Shape::Atom(atom) => {
                Self::Test(Test { probe: Probe { tape: &atom.tape, chart }, holds: atom.holds, outlined, enclosure: Enclosure::UNKNOWN })
            }
            Shape::Not(part) => Self::build(part, chart, outlined, setting).negated(),
            Shape::Logic(connective, parts) => Self::join(*connective, parts.iter().map(|part| Self::build(part, chart, outlined, setting))),
            Shape::Placed(own_from_outer, part) => Self::build(part, chart.placed(own_from_outer), outlined, setting),
            Shape::Pattern(pattern) => {
                // Outlines would swamp a crowd of small copies.
                let copies = Copies { pattern, chart, negated: false, outlined };
                let point = setting.pixels_per_point;
                let is_crowd = pattern.shape.has_area() && copies.size(setting.picture) < 4.0 * point && copies.spacing(setting.picture) < 8.0 * point;
                Self::Copies(Copies { outlined: outlined && !is_crowd, ..copies })
            }
        }
    }

    fn negated(self) -> Self {
        match self {
            Self::Known(truth) => Self::Known(!truth),
            Self::Test(test) => Self::Test(Test { holds: test.holds.complement(), ..test }),
            Self::Logic(Connective::Xor, mut parts) => {
                parts[0] = std::mem::replace(&mut parts[0], Self::Scribble).negated();
                Self::Logic(Connective::Xor, parts)
            }
            Self::Logic(connective, parts) => {
                let dual = if connective == Connective::And { Connective::Or } else { Connective::And };
                Self::Logic(dual, parts.into_iter().map(Self::negated).collect())
            }
            Self::Copies(copies) => Self::Copies(Copies { negated: !copies.negated, ..copies }),
            Self::Tone(share) => Self::Tone(1.0 - share),
            Self::Scribble => Self::Known(true),
        }
    }

    /// Stops at the first part that settles the whole.
    fn join(connective: Connective, parts: impl Iterator<Item = Self>) -> Self {
        let (mut first, mut rest, mut odd) = (None, Vec::new(), false);
        for part in parts {
            match (connective, part, &mut first) {
                (Connective::And, Self::Known(false), _) => return Self::Known(false),
                (Connective::Or, Self::Known(true), _) => return Self::Known(true),
                (_, Self::Known(truth), _) => odd ^= truth && connective == Connective::Xor,
                (_, Self::Tone(b), Some(Self::Tone(a))) => *a = [*a + b - *a * b, *a + b - 2.0 * *a * b, *a * b][connective as usize],
                (_, part, None) => first = Some(part),
                (_, part, Some(_)) => rest.push(part),
            }
        }
        let joined = match first {
            None => Self::Known(connective == Connective::And),
            Some(only) if rest.is_empty() => only,
            Some(first) => {
                rest.push(first);
                Self::Logic(connective, rest)
            }
        };
        if odd { joined.negated() } else { joined }
    }

    /// The same set, inside `cell`.
    pub fn within(&self, cell: Cell, setting: Setting<'_>) -> Self {
        match self {
            Self::Test(test) => {
                let enclosure = test.probe.enclose(cell);
                let possible = if test.probe.is_identity(cell, &enclosure) { Signs::ZERO } else { Signs::within(enclosure.value) };
                test.holds.decide(possible).map_or_else(|| Self::Test(Test { enclosure, ..*test }), Self::Known)
            }
            Self::Logic(connective, parts) => Self::join(*connective, parts.iter().map(|part| part.within(cell, setting))),
            Self::Copies(copies) => match copies.within(cell, setting) {
                Some(term) if copies.negated => term.negated(),
                Some(term) => term,
                None => self.clone(),
            },
            settled => settled.clone(),
        }
    }

    pub fn tests(&self) -> Vec<&Test<'a>> {
        match self {
            Self::Test(test) => vec![test],
            Self::Logic(_, parts) => parts.iter().flat_map(Self::tests).collect(),
            _ => Vec::new(),
        }
    }

    /// Applies the logic to one bit mask for each undecided part.
    fn bits(&self, part_bits: &mut impl FnMut(&Self) -> u64) -> u64 {
        match self {
            Self::Known(truth) => 0u64.wrapping_sub(u64::from(*truth)),
            Self::Logic(Connective::And, parts) => parts.iter().fold(!0, |bits, part| bits & part.bits(part_bits)),
            Self::Logic(Connective::Or, parts) => parts.iter().fold(0, |bits, part| bits | part.bits(part_bits)),
            Self::Logic(Connective::Xor, parts) => parts.iter().fold(0, |bits, part| bits ^ part.bits(part_bits)),
            part => part_bits(part),
        }
    }

    /// The truth when each function is in the given state. Fine detail counts as `blur`.
    pub fn holds(&self, blur: bool, mut state: impl FnMut(&Test<'_>) -> Signs) -> bool {
        let bits = self.bits(&mut |part| match part {
            Self::Test(test) => u64::from(test.holds.meets(state(test))),
            _ => u64::from(blur),
        });
        bits & 1 == 1
    }

    /// The share of a pixel that the set covers. Logic is applied sample by sample.
    pub fn coverage(&self, pixel: Cell) -> f64 {
        let places = SAMPLES.map(|offset| pixel.min + offset);
        let mask = |is_in: &dyn Fn(usize) -> bool| (0..LANES).fold(0, |bits, lane| bits | u64::from(is_in(lane)) << lane);
        let bits = self.bits(&mut |part| match part {
            Self::Test(test) if test.borders_identity(pixel) => mask(&|lane| test.holds.meets(test.probe.sign(places[lane]))),
            // A curve has no area, even if a sample lands on it.
            Self::Test(test) if test.holds == Signs::ZERO => 0,
            Self::Test(test) => {
                let values = test.probe.values(&places);
                let tie = if test.enclosure.value.hi > 0.0 { 1.0 } else { -1.0 };
                (0..LANES).fold(0, |bits, lane| {
                    bits | u64::from(test.holds.meets(Signs::of(if values[lane] == 0.0 { tie } else { values[lane] }))) << lane
                })
            }
            Self::Tone(share) => mask(&|lane| ((lane * 6 % LANES) as f64 + 0.5) < share * LANES as f64),
            _ => 0,
        });
        f64::from((bits << (64 - LANES)).count_ones()) / LANES as f64
    }
}

impl Test<'_> {
    /// Whether the pixel lies on the edge of an area where the function is zero.
    pub fn borders_identity(&self, pixel: Cell) -> bool {
        // Two sets of corners, since one may happen to lie along a curve.
        !self.enclosure.is_smooth()
            && pixel.corners().iter().zip(pixel.grown(-1e-3).corners()).any(|(&corner, inside)| {
                self.probe.is_flat_zero(inside + DVec2::new(3e-4, 1e-4)) && self.probe.is_flat_zero(corner + (inside - corner) * DVec2::new(7.0, 4.0))
            })
    }

    /// Whether the function's zeros can be part of an outline.
    pub fn has_edge(&self) -> bool {
        self.outlined && self.holds != Signs::DEFINED && self.holds != Signs::UNDEFINED
    }
}

impl<'a> Copies<'a> {
    /// The length in pixels of a step in the pattern's plane.
    fn on_screen(&self, cell: Cell, step: DVec2) -> f64 {
        (self.chart.jacobian(cell.centre()).inverse() * step).length()
    }

    fn size(&self, cell: Cell) -> f64 {
        let [x, y] = self.pattern.bounds;
        self.on_screen(cell, DVec2::X * x.width()).max(self.on_screen(cell, DVec2::Y * y.width()))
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
    fn within(&self, cell: Cell, setting: Setting<'_>) -> Option<Term<'a>> {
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
        // Once a cell is smaller than a copy, splitting it leaves as many copies in reach.
        let can_split = !is_pixel && cell.size() > 0.25 * self.size(cell).min(64.0);
        let (copies, complete) = self.pattern.copies(region, if can_split { FEW_COPIES } else { MANY_COPIES });
        if !complete && can_split {
            return None;
        }
        let copy = |own_from_outer| Term::build(&self.pattern.shape, self.chart.placed(own_from_outer), self.outlined, setting).within(cell, setting);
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
        const COUNT: usize = 233;
        let origin = self.pattern.nearest_inside(self.chart.point(cell.centre()));
        let [across, up] = self.pattern.lattice(origin.to_array().map(Interval::point)).unwrap_or_default();
        let reach = 0.5 * (across.abs() + up.abs());
        let (copies, _) = self.pattern.copies([0, 1].map(|axis| Interval::around(origin[axis], reach[axis])), FEW_COPIES);
        let is_covered = |k: &usize| {
            let share = (DVec2::new(*k as f64, (k * 144 % COUNT) as f64) + 0.5) / COUNT as f64 - 0.5;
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
}
