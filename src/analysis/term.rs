//! A shape's logic, cut down to the parts that are still undecided in a cell.

use std::array::from_fn;
use std::sync::LazyLock;

use glam::DVec2;

use super::{Cell, Chart, Copies, Effort, Enclosure, Probe};
use crate::math::{Branches, Break, OnJump, Tape};
use crate::scene::{Shape, Signs};
use crate::syntax::Connective;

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

const LANES: usize = 37;

/// A rank-one lattice in a pixel: no two samples share a row, a column or a diagonal.
static SAMPLES: LazyLock<[DVec2; LANES]> =
    LazyLock::new(|| from_fn(|k| (DVec2::new(k as f64, (k * 14 % LANES) as f64) + 0.5) / LANES as f64));

impl<'a> Term<'a> {
    pub fn new(shape: &'a Shape, chart: Chart, outlined: bool, setting: Setting<'_>) -> Self {
        Self::build(shape, chart, outlined, false, setting)
    }

    pub(super) fn build(shape: &'a Shape, chart: Chart, outlined: bool, is_nested: bool, setting: Setting<'_>) -> Self {
        match shape {
            Shape::Atom(atom) => Self::Test(Test {
                probe: Probe { tape: atom.tape.unrolled(), chart },
                holds: atom.holds,
                outlined,
                enclosure: Enclosure::UNKNOWN,
            }),
            Shape::Not(part) => Self::build(part, chart, outlined, is_nested, setting).negated(),
            Shape::Logic(connective, parts) => {
                Self::join(*connective, parts.iter().map(|part| Self::build(part, chart, outlined, is_nested, setting)))
            }
            Shape::Placed(own_from_outer, part) => {
                Self::build(part, chart.placed(own_from_outer), outlined, is_nested, setting)
            }
            Shape::Pattern(pattern) => Self::Copies(Copies::new(pattern, chart, outlined, is_nested, setting)),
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
            Self::Copies(mut copies) => {
                copies.negated ^= true;
                Self::Copies(copies)
            }
            Self::Tone(share) => Self::Tone(1.0 - share),
            Self::Scribble => Self::Known(true),
        }
    }

    /// Stops at the first part that settles the whole.
    pub(super) fn join(connective: Connective, parts: impl Iterator<Item = Self>) -> Self {
        let (mut first, mut rest, mut odd) = (None, Vec::new(), false);
        for part in parts {
            match (connective, part, &mut first) {
                (Connective::And, Self::Known(false), _) => return Self::Known(false),
                (Connective::Or, Self::Known(true), _) => return Self::Known(true),
                (_, Self::Known(truth), _) => odd ^= truth && connective == Connective::Xor,
                (_, Self::Tone(b), Some(Self::Tone(a))) => {
                    *a = [*a + b - *a * b, *a + b - 2.0 * *a * b, *a * b][connective as usize]
                }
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
                let possible =
                    if test.probe.is_identity(cell, &enclosure) { Signs::ZERO } else { Signs::within(enclosure.value) };
                test.holds.decide(possible).map_or_else(|| Self::Test(Test { enclosure, ..*test }), Self::Known)
            }
            Self::Logic(connective, parts) => {
                Self::join(*connective, parts.iter().map(|part| part.within(cell, setting)))
            }
            Self::Copies(copies) => match copies.within(cell, setting) {
                Some(term) if copies.negated => term.negated(),
                Some(term) => term,
                None => self.clone(),
            },
            settled => settled.clone(),
        }
    }

    /// The same logic with another term in the place of one of its tests.
    pub(super) fn replacing(&self, test: &Test<'_>, other: &Self) -> Self {
        match self {
            Self::Test(own) if std::ptr::eq(own, test) => other.clone(),
            Self::Logic(connective, parts) => {
                Self::join(*connective, parts.iter().map(|part| part.replacing(test, other)))
            }
            _ => self.clone(),
        }
    }

    pub fn tests(&self) -> Vec<&Test<'a>> {
        match self {
            Self::Test(test) => vec![test],
            Self::Logic(_, parts) => parts.iter().flat_map(Self::tests).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether the term is made only of tests that pass `check`, which sees them in order.
    pub fn all_tests<'s>(&'s self, check: &mut impl FnMut(&'s Test<'a>) -> bool) -> bool {
        match self {
            Self::Test(test) => check(test),
            Self::Logic(_, parts) => parts.iter().all(|part| part.all_tests(check)),
            _ => false,
        }
    }

    /// Applies the logic to one bit mask for each undecided part.
    pub(super) fn bits(&self, part_bits: &mut impl FnMut(&Self) -> u128) -> u128 {
        match self {
            Self::Known(truth) => 0u128.wrapping_sub(u128::from(*truth)),
            Self::Logic(Connective::And, parts) => parts.iter().fold(!0, |bits, part| bits & part.bits(part_bits)),
            Self::Logic(Connective::Or, parts) => parts.iter().fold(0, |bits, part| bits | part.bits(part_bits)),
            Self::Logic(Connective::Xor, parts) => parts.iter().fold(0, |bits, part| bits ^ part.bits(part_bits)),
            part => part_bits(part),
        }
    }

    /// The truth when each function is in the given state. Fine detail counts as `blur`.
    pub fn holds(&self, blur: bool, mut state: impl FnMut(&Test<'_>) -> Signs) -> bool {
        let bits = self.bits(&mut |part| match part {
            Self::Test(test) => u128::from(test.holds.meets(state(test))),
            _ => u128::from(blur),
        });
        bits & 1 == 1
    }

    /// The share of a pixel that the set covers.
    pub fn coverage(&self, pixel: Cell) -> f64 {
        share_of(self.samples(pixel))
    }

    /// A bit for each of a pixel's samples that is in the set. Logic is applied sample by sample.
    pub(super) fn samples(&self, pixel: Cell) -> u64 {
        let places = SAMPLES.map(|offset| pixel.min + offset);
        let mask =
            |is_in: &dyn Fn(usize) -> bool| (0..LANES).fold(0, |bits, lane| bits | u128::from(is_in(lane)) << lane);
        self.bits(&mut |part| match part {
            Self::Test(test) if test.borders_identity(pixel) => {
                mask(&|lane| test.holds.meets(test.probe.sign(places[lane])))
            }
            // A curve has no area, even if a sample lands on it.
            Self::Test(test) if test.holds == Signs::ZERO => 0,
            Self::Test(test) => {
                let (tie, mut bits) = (if test.enclosure.value.hi > 0.0 { 1.0 } else { -1.0 }, 0);
                test.probe.values(
                    LANES,
                    |lane| places[lane],
                    |lane, value| {
                        bits |= u128::from(test.holds.meets(Signs::of(if value == 0.0 { tie } else { value }))) << lane
                    },
                );
                bits
            }
            Self::Tone(share) => mask(&|lane| ((lane * 6 % LANES) as f64 + 0.5) < share * LANES as f64),
            _ => 0,
        }) as u64
    }
}

pub(super) fn share_of(samples: u64) -> f64 {
    f64::from((samples << (64 - LANES)).count_ones()) / LANES as f64
}

impl Test<'_> {
    /// The same set as logic over the function's branches. It differs only exactly on a pole.
    pub fn by_branches<'b>(&self, branches: &'b Branches) -> Term<'b> {
        let test = |tape: &'b Tape, holds: Signs, outlined: bool| {
            Term::Test(Test {
                probe: Probe { tape, chart: self.probe.chart },
                holds,
                outlined,
                enclosure: Enclosure::UNKNOWN,
            })
        };
        let side = |tape: &'b Tape| test(tape, self.holds, self.outlined);
        let (below, on) = match &branches.kind {
            Break::Kink { below } => (side(below), &OnJump::Above),
            Break::Jump { below, on } => (side(below), on),
            Break::Pole { .. } => (test(&branches.above, self.holds.mirrored(), self.outlined), &OnJump::Above),
        };
        let (under, over, own) = match on {
            OnJump::Above => (Signs::NEGATIVE, Signs::POSITIVE | Signs::ZERO, None),
            OnJump::Below => (Signs::NEGATIVE | Signs::ZERO, Signs::POSITIVE, None),
            OnJump::Own(own) => (Signs::NEGATIVE, Signs::POSITIVE, Some((Signs::ZERO, side(own)))),
        };
        // A jump that has a value of its own may be a curve of solutions.
        let is_outlined = self.outlined && own.is_some() && self.holds == Signs::ZERO;
        let case = |(guard, side)| Term::Logic(Connective::And, vec![test(&branches.guard, guard, is_outlined), side]);
        Term::Logic(
            Connective::Or,
            [(under, below), (over, side(&branches.above))].into_iter().chain(own).map(case).collect(),
        )
    }

    /// Whether the pixel lies on the edge of an area where the function is zero.
    pub fn borders_identity(&self, pixel: Cell) -> bool {
        // Two sets of corners, since one may happen to lie along a curve.
        !self.enclosure.is_smooth()
            && pixel.corners().iter().zip(pixel.grown(-1e-3).corners()).any(|(&corner, inside)| {
                self.probe.is_flat_zero(inside + DVec2::new(3e-4, 1e-4))
                    && self.probe.is_flat_zero(corner + (inside - corner) * DVec2::new(7.0, 4.0))
            })
    }

    /// Whether the function's zeros can be part of an outline.
    pub fn has_edge(&self) -> bool {
        self.outlined && self.holds != Signs::DEFINED && self.holds != Signs::UNDEFINED
    }
}
