//! Intervals that also know whether a function is defined and continuous across them.

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::ranges::Edge;

/// The values that a function takes where it is defined. Bounds are rounded outwards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub lo: f64,
    pub hi: f64,
    flaws: u64,
}

const PARTIAL: u64 = 1;
const JUMPS: u64 = 2;
const EMPTY: u64 = 4;

/// The bound of a value that underflowed: above zero, by an unknown amount.
pub(super) const TINY: f64 = f64::MIN_POSITIVE;

/// Anything nearer to zero may be made of values that underflowed.
const FAINT: f64 = 1e-300;

impl Interval {
    pub const UNDEFINED: Self = Self { lo: 0.0, hi: 0.0, flaws: EMPTY | PARTIAL };
    /// Nothing is known, as across a pole.
    pub const UNKNOWN: Self = Self { lo: f64::NEG_INFINITY, hi: f64::INFINITY, flaws: PARTIAL | JUMPS };

    #[inline]
    pub const fn new(lo: f64, hi: f64) -> Self {
        Self { lo, hi, flaws: 0 }
    }

    #[inline]
    pub fn point(value: f64) -> Self {
        if value.is_nan() { Self::UNDEFINED } else { Self::new(value, value) }
    }

    #[inline]
    pub fn between(a: f64, b: f64) -> Self {
        Self::new(least(a, b), most(a, b))
    }

    #[inline]
    pub fn around(centre: f64, radius: f64) -> Self {
        Self::new(centre - radius, centre + radius)
    }

    /// Defined nowhere.
    pub fn is_empty(self) -> bool {
        self.flaws & EMPTY != 0
    }

    /// Perhaps undefined somewhere.
    pub fn is_partial(self) -> bool {
        self.flaws & PARTIAL != 0
    }

    /// Perhaps has a jump or a pole.
    pub fn jumps(self) -> bool {
        self.flaws & JUMPS != 0
    }

    /// Certainly defined and continuous throughout.
    pub fn is_unbroken(self) -> bool {
        self.flaws == 0
    }

    pub fn is_bounded(self) -> bool {
        self.width().is_finite()
    }

    pub fn is_point(self) -> bool {
        self.lo == self.hi
    }

    pub fn is_zero(self) -> bool {
        self.lo == 0.0 && self.hi == 0.0
    }

    #[inline]
    pub fn contains(self, value: f64) -> bool {
        self.lo <= value && value <= self.hi && !self.is_empty()
    }

    /// Whether it says nothing about the sign, because f64 overflowed or underflowed.
    pub fn is_lost(self) -> bool {
        self.lo < 0.0 && self.hi > 0.0 && (self.magnitude() < FAINT || !self.is_bounded())
    }

    pub fn width(self) -> f64 {
        self.hi - self.lo
    }

    pub fn mid(self) -> f64 {
        0.5 * self.lo + 0.5 * self.hi
    }

    /// The largest absolute value.
    #[inline]
    pub fn magnitude(self) -> f64 {
        most(-self.lo, self.hi)
    }

    /// The smallest absolute value.
    #[inline]
    pub fn clearance(self) -> f64 {
        most(most(self.lo, -self.hi), 0.0)
    }

    #[inline]
    pub fn with_bounds(self, lo: f64, hi: f64) -> Self {
        Self { lo, hi, ..self }
    }

    #[inline]
    pub fn with_flaws_of(self, other: Self) -> Self {
        Self { flaws: self.flaws | other.flaws, ..self }
    }

    pub(super) fn jumping(self) -> Self {
        Self { flaws: self.flaws | JUMPS, ..self }
    }

    pub(super) fn partial(self) -> Self {
        Self { flaws: self.flaws | PARTIAL, ..self }
    }

    pub fn widened(self, margin: f64) -> Self {
        self.with_bounds(self.lo - margin, self.hi + margin)
    }

    /// What two enclosures of the same values agree on.
    pub fn narrowed(self, other: Self) -> Self {
        self.with_bounds(self.lo.max(other.lo), self.hi.min(other.hi))
    }

    /// The values of a function that switches between two others.
    pub fn either(self, other: Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other.partial(),
            (_, true) => self.partial(),
            _ => self.with_bounds(self.lo.min(other.lo), self.hi.max(other.hi)).with_flaws_of(other).jumping(),
        }
    }

    /// Allows for `ulps` of rounding. An overflow leaves its inner bound finite.
    #[inline]
    pub(super) fn rounded(self, ulps: f64) -> Self {
        let (lo, hi) = (least(self.lo, f64::MAX), most(self.hi, f64::MIN));
        let error = ulps * f64::EPSILON;
        self.with_bounds(lo - lo.abs() * error, hi + hi.abs() * error)
    }

    /// The result of arithmetic on `a` and `b`. Whole numbers stay exact, as loop counters need.
    #[inline]
    pub(super) fn result(lo: f64, hi: f64, a: Self, b: Self) -> Self {
        let exact = Self { lo, hi, flaws: a.flaws | b.flaws };
        let whole = |n: f64| n.abs() < 9e15 && n == n as i64 as f64;
        if lo == hi && whole(lo) && [a, b].iter().all(|n| n.is_point() && whole(n.lo)) {
            exact
        } else {
            exact.rounded(1.0)
        }
    }

    /// For values known to be above zero: underflow is not a zero.
    #[inline]
    pub(super) fn positive(self) -> Self {
        self.with_bounds(most(self.lo, TINY), most(self.hi, TINY))
    }

    pub(super) fn bounded(self, limit: f64) -> Self {
        self.with_bounds(most(self.lo, -limit), least(self.hi, limit))
    }

    /// The part inside a function's domain.
    pub(super) fn within(self, lo: f64, hi: f64, edge: Edge) -> Self {
        let inside = self.with_bounds(most(self.lo, lo), least(self.hi, hi));
        match edge {
            Edge::Closed if self.hi < lo || self.lo > hi => Self::UNDEFINED,
            Edge::Closed if self.lo < lo || self.hi > hi => inside.partial(),
            Edge::Pole if self.hi <= lo || self.lo >= hi => Self::UNDEFINED,
            Edge::Pole if self.lo <= lo || (self.hi >= hi && hi.is_finite()) => inside.partial().jumping(),
            _ => self,
        }
    }

    #[inline]
    pub(super) fn rising(self, f: impl Fn(f64) -> f64) -> Self {
        self.with_bounds(f(self.lo), f(self.hi)).rounded(2.0)
    }

    pub(super) fn stepping(self, f: impl Fn(f64) -> f64) -> Self {
        let steps = self.with_bounds(f(self.lo), f(self.hi));
        if steps.is_point() { steps } else { steps.jumping() }
    }

    #[inline]
    pub fn abs(self) -> Self {
        self.with_bounds(self.clearance(), self.magnitude())
    }

    #[inline]
    pub fn square(self) -> Self {
        let (lo, hi) = (self.clearance(), self.magnitude());
        let square = Self::result(lo * lo, hi * hi, self, self);
        match (lo > 0.0, hi > 0.0) {
            (true, _) => square.positive(),
            (_, true) => square.with_bounds(0.0, most(square.hi, TINY)),
            _ => square,
        }
    }

    pub fn min(self, other: Self) -> Self {
        self.with_bounds(least(self.lo, other.lo), least(self.hi, other.hi)).with_flaws_of(other)
    }
}

// One instruction each, unlike `f64::min` and `max`. A NaN in `a` is passed over.
#[inline]
fn least(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline]
fn most(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

impl Neg for Interval {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        self.with_bounds(-self.hi, -self.lo)
    }
}

impl Add for Interval {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self::result(self.lo + other.lo, self.hi + other.hi, self, other)
    }
}

impl Sub for Interval {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self::result(self.lo - other.hi, self.hi - other.lo, self, other)
    }
}

/// The hull of `op` at the four corners, passing over the NaN of `0 * inf` and `inf / inf`.
#[inline(always)]
fn at_corners(a: Interval, b: Interval, op: impl Fn(f64, f64) -> f64) -> Interval {
    let corners = [op(a.lo, b.lo), op(a.lo, b.hi), op(a.hi, b.lo), op(a.hi, b.hi)];
    let lo = corners.into_iter().fold(f64::INFINITY, |lo, corner| least(corner, lo));
    let hi = corners.into_iter().fold(f64::NEG_INFINITY, |hi, corner| most(corner, hi));
    if lo <= hi { Interval::result(lo, hi, a, b) } else { Interval::result(0.0, 0.0, a, b) }
}

/// A product or a quotient. Where something underflowed, only its sign is trusted.
#[inline(always)]
fn scaled(a: Interval, b: Interval, op: impl Fn(f64, f64) -> f64 + Copy) -> Interval {
    #[cold]
    fn near_zero(a: Interval, b: Interval, op: impl Fn(f64, f64) -> f64) -> Interval {
        let open = |n: Interval| {
            n.with_bounds(
                if n.lo < FAINT { least(n.lo, 0.0) } else { n.lo },
                if n.hi > -FAINT { most(n.hi, 0.0) } else { n.hi },
            )
        };
        let result = at_corners(open(a), open(b), op);
        if (a.lo > 0.0) == (b.lo > 0.0) { result.positive() } else { -(-result).positive() }
    }
    let (result, least_size) = (at_corners(a, b, op), |n: Interval| least(n.lo.abs(), n.hi.abs()));
    let is_clear = least(least_size(result), least(least_size(a), least_size(b))) >= FAINT;
    if is_clear || a.clearance() == 0.0 || b.clearance() == 0.0 { result } else { near_zero(a, b, op) }
}

impl Mul for Interval {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        scaled(self, other, f64::mul)
    }
}

impl Mul<f64> for Interval {
    type Output = Self;
    #[inline]
    fn mul(self, factor: f64) -> Self {
        let product = Self::between(self.lo * factor, self.hi * factor).with_flaws_of(self);
        if least(product.lo.abs(), product.hi.abs()) > 1e-150 {
            product.rounded(1.0)
        } else {
            self * Self::new(factor, factor)
        }
    }
}

impl Div for Interval {
    type Output = Self;
    #[inline]
    fn div(self, b: Self) -> Self {
        if b.clearance() >= FAINT {
            return scaled(self, b, f64::div);
        }
        let reciprocal = if b.is_zero() {
            Self::UNDEFINED
        } else if b.lo >= 0.0 {
            Self::new(1.0 / most(b.hi, TINY), f64::INFINITY).rounded(1.0)
        } else if b.hi <= 0.0 {
            Self::new(f64::NEG_INFINITY, 1.0 / least(b.lo, -TINY)).rounded(1.0)
        } else {
            Self::UNKNOWN
        };
        let quotient = (self * reciprocal).with_flaws_of(b);
        if b.contains(0.0) { quotient.partial().jumping() } else { quotient }
    }
}
