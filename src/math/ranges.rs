//! Interval rules for the ops that are not simply monotonic.

use std::f64::consts::{FRAC_1_PI, PI};

use super::Interval;
use super::interval::TINY;
use super::series::ROUNDER;
use super::special::{self, Parity};

/// How a function behaves where its domain ends.
#[derive(Clone, Copy)]
pub enum Edge {
    Closed,
    Pole,
}

/// The first and last whole k for which `(k + phase) π` may lie in `a`.
#[inline]
fn half_turns(a: Interval, phase: f64) -> (i64, i64) {
    let slack = (a.magnitude() + 4.0) * 2e-16;
    // Rounding to nearest is quickest, and the slack covers its ties.
    let nearest = |t: f64| (t + ROUNDER).to_bits() as i64 - ROUNDER.to_bits() as i64;
    (nearest(a.lo * FRAC_1_PI + (0.5 - phase - slack)), nearest(a.hi * FRAC_1_PI - (0.5 + phase - slack)))
}

/// A wave whose crests are at `(2k + phase) π`.
#[inline]
fn wave(a: Interval, phase: f64, f: impl Fn(f64) -> f64) -> Interval {
    let whole = a.with_bounds(-1.0, 1.0);
    if a.magnitude() > 1e15 {
        // Neighbouring f64 values are a large part of a turn apart.
        return whole.jumping();
    }
    let (first, last) = half_turns(a, phase);
    if last > first {
        return whole;
    }
    let start = f(a.lo);
    // Across a narrow interval the slope is at most 1, which saves the second call.
    let ends = if a.width() < 1e-9 * start.abs() && last < first && start.abs() < 0.999 {
        Interval::around(start, a.width())
    } else {
        Interval::between(start, f(a.hi))
    };
    let ends = ends.rounded(1.0).bounded(1.0);
    match (first == last, first % 2 == 0) {
        (true, true) => a.with_bounds(ends.lo, 1.0),
        (true, false) => a.with_bounds(-1.0, ends.hi),
        _ => ends.with_flaws_of(a),
    }
}

pub fn sin(a: Interval) -> Interval {
    wave(a, 0.5, f64::sin)
}

pub fn cos(a: Interval) -> Interval {
    wave(a, 0.0, f64::cos)
}

pub fn tan(a: Interval) -> Interval {
    let has_pole = a.magnitude() > 1e15 || matches!(half_turns(a, 0.5), (first, last) if first <= last);
    if has_pole { Interval::UNKNOWN.with_flaws_of(a) } else { a.rising(f64::tan) }
}

pub fn ln(a: Interval) -> Interval {
    let a = a.within(0.0, f64::INFINITY, Edge::Pole);
    let lo = if a.lo <= TINY { f64::NEG_INFINITY } else { a.lo.ln() };
    a.with_bounds(lo, a.hi.max(TINY).ln()).rounded(2.0)
}

pub fn hypot(a: Interval, b: Interval) -> Interval {
    Interval::result(a.clearance().hypot(b.clearance()), a.magnitude().hypot(b.magnitude()), a, b).rounded(1.0)
}

pub fn atan2(y: Interval, x: Interval) -> Interval {
    if y.contains(0.0) && x.lo <= 0.0 && (y.lo < 0.0 || x.hi >= 0.0) {
        return y.with_bounds(-PI, PI).rounded(1.0).with_flaws_of(x).jumping();
    }
    let corners = [(y.lo, x.lo), (y.lo, x.hi), (y.hi, x.lo), (y.hi, x.hi)].map(|(y, x)| (y + 0.0).atan2(x));
    let (lo, hi) = (corners.into_iter().fold(PI, f64::min), corners.into_iter().fold(-PI, f64::max));
    y.with_bounds(lo, hi).rounded(2.0).with_flaws_of(x)
}

pub fn power(base: Interval, exponent: Interval) -> Interval {
    if exponent.width() <= 1e-14 * exponent.magnitude() && exponent.is_bounded() {
        return fixed_power(base, exponent.mid()).with_flaws_of(exponent);
    }
    // A negative base has powers only at scattered exponents, which make no curve unless the exponent moves in steps.
    if base.lo < 0.0 && exponent.jumps() {
        let size = power(base.abs(), exponent);
        return size.with_bounds(-size.hi, size.hi).partial();
    }
    let base = base.within(0.0, f64::INFINITY, Edge::Closed);
    if base.is_zero() && exponent.hi < 0.0 {
        return Interval::UNDEFINED;
    }
    let corners = [base.lo, base.hi].map(|b| Interval::between(b.powf(exponent.lo), b.powf(exponent.hi)));
    let (lo, hi) = (corners[0].lo.min(corners[1].lo), corners[0].hi.max(corners[1].hi));
    let range = base.with_bounds(lo, hi).rounded(2.0).with_flaws_of(exponent);
    match (base.lo > 0.0, exponent.lo > 0.0) {
        (true, _) => range.positive(),
        (false, true) => range,
        (false, false) => range.partial().jumping(),
    }
}

pub fn power_below(base: Interval, exponent: Interval) -> Interval {
    let (one, below) = (Interval::point(1.0), || power(base, exponent - Interval::point(1.0)));
    match (exponent.is_zero(), exponent.contains(0.0)) {
        (true, _) => one.with_flaws_of(base).with_flaws_of(exponent),
        (_, true) => below().either(one),
        _ => below(),
    }
}

fn fixed_power(base: Interval, exponent: f64) -> Interval {
    if exponent == 0.0 {
        return base.with_bounds(1.0, 1.0);
    } else if exponent < 0.0 {
        return Interval::point(1.0) / fixed_power(base, -exponent);
    }
    let raise = |n: f64| if n == 0.0 { n } else { special::power(n.abs(), exponent).max(TINY).copysign(n) };
    let base = match (base.lo < 0.0).then(|| special::parity(exponent)) {
        None | Some(Some(Parity::Odd)) => base,
        Some(Some(Parity::Even)) => base.abs(),
        Some(None) => base.within(0.0, f64::INFINITY, Edge::Closed),
    };
    let range = Interval::result(raise(base.lo), raise(base.hi), base, Interval::point(exponent));
    if range.is_point() { range } else { range.rounded(2.0) }
}

pub fn modulo(a: Interval, b: Interval) -> Interval {
    if a.is_point() && b.is_point() {
        return Interval::point(special::modulo(a.lo, b.lo)).with_flaws_of(a).with_flaws_of(b);
    }
    let turns = (a / b).stepping(f64::floor);
    let whole = turns.with_bounds(b.lo.min(0.0), b.hi.max(0.0));
    if turns.is_point() { (a - b * turns).narrowed(whole) } else { whole }
}

/// Whether `a` reaches a pole of the gamma function.
fn meets_gamma_pole(a: Interval) -> bool {
    a.lo <= 0.0 && a.lo.ceil() <= a.hi
}

/// The range of a function between its poles. Where it turns, `floor` bounds its size below.
fn between_poles(a: Interval, f: impl Fn(f64) -> f64, floor: impl Fn(f64) -> Option<f64>) -> Interval {
    if meets_gamma_pole(a) {
        return if a.is_point() { Interval::UNDEFINED } else { Interval::UNKNOWN.with_flaws_of(a) };
    }
    let (start, end) = (f(a.lo), f(a.hi.min(f64::MAX)));
    if start.is_nan() || end.is_nan() {
        return Interval::UNKNOWN.with_flaws_of(a);
    }
    let ends = Interval::between(start, end);
    let range = match floor(start.abs()) {
        Some(floor) => Interval::between(floor.copysign(start), ends.magnitude().copysign(start)),
        None => ends,
    };
    range.rounded(64.0).with_flaws_of(a)
}

pub fn gamma(a: Interval) -> Interval {
    if a.is_point() && (1.0..=19.0).contains(&a.lo) && a.lo.fract() == 0.0 {
        return a.stepping(special::gamma);
    }
    // ln|gamma| is convex between poles, so it stays above its tangent.
    let range = between_poles(a, special::gamma, |start| {
        let slope = special::polygamma(a.lo, 0.0);
        (slope < 0.0 && special::polygamma(a.hi.min(9.0), 0.0) > 0.0).then(|| start * (slope * a.width()).exp())
    });
    match (range.jumps() || range.is_empty(), a.lo > 0.0 || a.lo.floor() % 2.0 == 0.0) {
        (true, _) => range,
        (false, true) => range.positive(),
        (false, false) => -(-range).positive(),
    }
}

pub fn polygamma(a: Interval, order: Interval) -> Interval {
    let order = order.mid().round();
    let slope = |x: f64| special::polygamma(x, order + 1.0);
    let range = between_poles(
        a,
        |x| special::polygamma(x, order),
        |start| {
            (order % 2.0 == 1.0 && slope(a.lo) < 0.0 && slope(a.hi) > 0.0)
                .then(|| (start + slope(a.lo) * a.width()).max(0.0))
        },
    );
    if order == 0.0 { range.widened(1e-14) } else { range }
}

pub fn choose(n: Interval, k: Interval) -> Interval {
    if k.is_point() && (n.is_point() || (k.lo < 0.0 && k.lo.fract() == 0.0)) {
        return Interval::point(special::choose(n.lo, k.lo)).rounded(256.0).with_flaws_of(n).with_flaws_of(k);
    }
    let one = Interval::point(1.0);
    if special::is_small_count(k.lo) && k.is_point() {
        let factors = (0..k.lo as u32).map(|i| Interval::point(f64::from(i)));
        return factors.fold(one.with_flaws_of(n).with_flaws_of(k), |product, i| product * (n - i) / (i + one));
    }
    // The poles of gamma cancel at whole numbers.
    Some(gamma(n + one) / (gamma(k + one) * gamma(n - k + one)))
        .filter(|range| !range.is_partial())
        .unwrap_or(Interval::UNKNOWN)
}

pub fn gcd(a: Interval, b: Interval) -> Interval {
    let (a, b) = (a.stepping(f64::round), b.stepping(f64::round));
    let range = if a.is_point() && b.is_point() {
        Interval::point(special::gcd(a.lo, b.lo))
    } else {
        Interval::new(0.0, a.magnitude().max(b.magnitude()))
    };
    range.with_flaws_of(a).with_flaws_of(b)
}

/// A comparison of `a` with `b` that holds `always` or `ever` where both are defined.
pub fn truth(a: Interval, b: Interval, always: bool, ever: bool) -> Interval {
    if !ever || a.is_empty() || b.is_empty() {
        Interval::point(0.0)
    } else if always && !a.is_partial() && !b.is_partial() {
        Interval::point(1.0)
    } else {
        Interval::new(0.0, 1.0).jumping()
    }
}
