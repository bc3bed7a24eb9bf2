//! A set of points, ready to be tested: logic over the signs of functions.

use std::hash::{Hash, Hasher};
use std::ops::BitOr;
use std::sync::Arc;

use glam::{DAffine2, DMat2, DVec2};

use super::Pattern;
use crate::math::{Interval, Tape};
use crate::syntax::{Comparison, Connective};

/// A box of the plane.
pub type Region = [Interval; 2];

#[derive(Debug)]
pub enum Shape {
    Atom(Atom),
    Not(Arc<Shape>),
    /// With no parts, `and` is the whole plane and `or` is nothing.
    Logic(Connective, Vec<Arc<Shape>>),
    /// The transform leads from the outer plane to the shape's own.
    Placed(DAffine2, Arc<Shape>),
    Pattern(Pattern),
}

/// The points at which a function has certain signs.
#[derive(Debug, Hash)]
pub struct Atom {
    pub tape: Tape,
    pub holds: Signs,
}

/// A set of the states that a function can be in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Signs(u8);

impl Signs {
    pub const NONE: Self = Self(0);
    pub const NEGATIVE: Self = Self(1);
    pub const ZERO: Self = Self(2);
    pub const POSITIVE: Self = Self(4);
    pub const UNDEFINED: Self = Self(8);
    pub const CROSSING: Self = Self(5);
    pub const DEFINED: Self = Self(7);

    pub fn satisfying(comparison: Comparison) -> Self {
        Self(match comparison {
            Comparison::Less => 1,
            Comparison::Equal => 2,
            Comparison::AtMost => 3,
            Comparison::Greater => 4,
            Comparison::Unequal => 5,
            Comparison::AtLeast => 6,
        })
    }

    #[inline]
    pub fn of(value: f64) -> Self {
        Self(
            u8::from(value < 0.0)
                | u8::from(value == 0.0) << 1
                | u8::from(value > 0.0) << 2
                | u8::from(value.is_nan()) << 3,
        )
    }

    /// The states that a function with this range may take.
    #[inline]
    pub fn within(range: Interval) -> Self {
        let signs = u8::from(range.lo < 0.0) | u8::from(range.contains(0.0)) << 1 | u8::from(range.hi > 0.0) << 2;
        if range.is_empty() { Self::UNDEFINED } else { Self(signs | u8::from(range.is_partial()) << 3) }
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn complement(self) -> Self {
        Self(!self.0 & 15)
    }

    /// The states of the function's negative.
    pub fn mirrored(self) -> Self {
        Self(self.0 & 10 | (self.0 & 1) << 2 | (self.0 & 4) >> 2)
    }

    /// Whether all the `possible` states are among these, or none is.
    #[inline]
    pub fn decide(self, possible: Self) -> Option<bool> {
        if !self.meets(possible) { Some(false) } else { (!self.complement().meets(possible)).then_some(true) }
    }
}

impl BitOr for Signs {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// A box that holds the image of `region`.
#[inline]
pub fn transformed(transform: &DAffine2, [x, y]: Region) -> Region {
    let DAffine2 { matrix2, translation } = transform;
    let turned = if *matrix2 == DMat2::IDENTITY {
        [x, y]
    } else {
        [0, 1].map(|axis| x * matrix2.row(axis).x + y * matrix2.row(axis).y)
    };
    [turned[0] + Interval::point(translation.x), turned[1] + Interval::point(translation.y)]
}

impl Shape {
    /// A value within rounding of zero counts as zero.
    pub fn contains(&self, point: DVec2) -> bool {
        let region = point.to_array().map(Interval::point);
        self.decide(region, 4096, &|atom, region| {
            let (range, value) = (atom.tape.value(region), atom.tape.value(region.map(Interval::mid)));
            let is_zero = range.is_unbroken() && range.contains(0.0);
            Some(atom.holds.meets(if range.is_unbroken() && !is_zero {
                Signs::within(range)
            } else {
                Signs::of(if is_zero { 0.0 } else { value })
            }))
        }) == Some(true)
    }

    /// Whether the shape covers the region or misses it, if intervals can tell.
    pub fn over(&self, region: Region) -> Option<bool> {
        self.decide(region, 8, &|atom, region| atom.holds.decide(Signs::within(atom.tape.value(region))))
    }

    /// Applies the logic to the results of `test`, looking at up to `limit` copies of a pattern.
    pub fn decide(&self, region: Region, limit: usize, test: &impl Fn(&Atom, Region) -> Option<bool>) -> Option<bool> {
        match self {
            Self::Atom(atom) => test(atom, region),
            Self::Not(part) => part.decide(region, limit, test).map(|truth| !truth),
            Self::Logic(connective, parts) => {
                join(*connective, parts.iter().map(|part| part.decide(region, limit, test)))
            }
            Self::Placed(own_from_outer, part) => part.decide(transformed(own_from_outer, region), limit, test),
            Self::Pattern(pattern) => {
                let (copies, complete) = pattern.copies(region, limit);
                let truths = copies.iter().map(|copy| pattern.shape.decide(transformed(copy, region), limit, test));
                join(Connective::Or, truths.chain((!complete).then_some(None)))
            }
        }
    }

    /// Whether any comparison passes `test`.
    pub fn any_atom(&self, test: &mut impl FnMut(&Atom) -> bool) -> bool {
        match self {
            Self::Atom(atom) => test(atom),
            Self::Not(part) | Self::Placed(_, part) => part.any_atom(test),
            Self::Logic(_, parts) => parts.iter().any(|part| part.any_atom(test)),
            Self::Pattern(pattern) => pattern.shape.any_atom(test),
        }
    }

    /// Whether it is a region, as far as its form shows.
    pub fn has_area(&self) -> bool {
        match self {
            Self::Atom(atom) => atom.holds != Signs::ZERO,
            Self::Not(_) => true,
            Self::Logic(Connective::And, parts) => parts.iter().all(|part| part.has_area()),
            Self::Logic(_, parts) => parts.iter().any(|part| part.has_area()),
            Self::Placed(_, part) => part.has_area(),
            Self::Pattern(pattern) => pattern.shape.has_area(),
        }
    }

    /// A box around the shape, a little too large; infinite where no end was found.
    pub fn bounds(&self) -> Region {
        if let Self::Pattern(pattern) = self {
            return pattern.extent();
        }
        let ends = [(0, -1.0), (0, 1.0), (1, -1.0), (1, 1.0)];
        let mut region = [Interval::around(0.0, FAR); 2];
        // Each round starts from a tighter box, and so resolves a smaller shape.
        for _ in 0..12 {
            let before = region;
            for (axis, direction) in ends {
                let Some(end) = self.extreme(region, axis, direction) else { return [Interval::UNDEFINED; 2] };
                region[axis] = if direction < 0.0 {
                    Interval::new(end, region[axis].hi)
                } else {
                    Interval::new(region[axis].lo, end)
                };
            }
            if (0..2).all(|axis| region[axis].width() >= 0.8 * before[axis].width()) {
                break;
            }
        }
        let open = |end: f64| if end.abs() > 0.5 * FAR { end * f64::INFINITY } else { end };
        region.map(|side| Interval::new(open(side.lo), open(side.hi)))
    }

    /// How far the shape reaches along an axis, by splitting the outermost box that may hold some.
    fn extreme(&self, region: Region, axis: usize, direction: f64) -> Option<f64> {
        let reach = |cell: &Region| (cell[axis].lo * direction).max(cell[axis].hi * direction);
        let mut cells = vec![(region, 0)];
        for _ in 0..300 {
            let outermost = (0..cells.len()).max_by(|&a, &b| reach(&cells[a].0).total_cmp(&reach(&cells[b].0)))?;
            let (cell, depth) = cells[outermost];
            match self.over(cell) {
                Some(false) => drop(cells.remove(outermost)),
                None if depth < 16 => {
                    let (side, middle) = (depth % 2, cell[depth % 2].mid());
                    let mut halves = [cell; 2];
                    (halves[0][side].hi, halves[1][side].lo) = (middle, middle);
                    cells.splice(outermost..=outermost, halves.map(|half| (half, depth + 1)));
                }
                _ => break,
            }
        }
        cells.iter().map(|(cell, _)| reach(cell)).reduce(f64::max).map(|reach| reach * direction)
    }
}

/// Shapes that reach this far count as endless.
const FAR: f64 = 1e12;

fn join(connective: Connective, truths: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut result = Some(connective == Connective::And);
    for truth in truths {
        match (connective, truth) {
            (Connective::And, Some(false)) | (Connective::Or, Some(true)) | (Connective::Xor, None) => return truth,
            (Connective::Xor, Some(truth)) => result = result.map(|so_far| so_far != truth),
            (_, None) => result = None,
            _ => {}
        }
    }
    result
}

impl Hash for Shape {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match self {
            Self::Atom(atom) => atom.hash(state),
            Self::Not(part) => part.hash(state),
            Self::Logic(connective, parts) => (connective, parts).hash(state),
            Self::Placed(transform, part) => (transform.to_cols_array().map(f64::to_bits), part).hash(state),
            Self::Pattern(pattern) => pattern.hash(state),
        }
    }
}
