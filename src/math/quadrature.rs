//! Definite integrals, by adaptive Gauss–Legendre panels.

use std::f64::consts::PI;
use std::sync::LazyLock;

use super::{Interval, Number, Op};

const ORDER: usize = 10;
const MAX_PANELS: usize = 2000;
const TOLERANCE: f64 = 1e-13;
/// The error that is still accepted when the panels run out. Beyond it, the integral diverges.
const LAST_RESORT: f64 = 1e-6;

/// Nodes on 0..1 with their weights: the roots of a Legendre polynomial, by Newton's method.
static RULE: LazyLock<[(f64, f64); ORDER]> = LazyLock::new(|| {
    let n = ORDER as f64;
    std::array::from_fn(|i| {
        let (mut x, mut slope) = ((PI * (i as f64 + 0.75) / (n + 0.5)).cos(), 0.0);
        for _ in 0..8 {
            let degrees = (2..=ORDER).map(|k| k as f64);
            let (lower, value) = degrees.fold((1.0, x), |(p, q), k| (q, ((2.0 * k - 1.0) * x * q - (k - 1.0) * p) / k));
            slope = n * (x * value - lower) / (x * x - 1.0);
            x -= value / slope;
        }
        (0.5 - 0.5 * x, 1.0 / ((1.0 - x * x) * slope * slope))
    })
});

/// The integral between the middles of the limits, plus what their widths can add.
/// `f` `is_closed` if it depends on its argument alone.
pub fn integrate<T: Number>(limits: [T; 2], is_closed: bool, mut f: impl FnMut(T) -> T) -> T {
    let [from, to] = limits.map(T::range);
    let mut leeway = Interval::point(0.0).with_flaws_of(from).with_flaws_of(to);
    for limit in [from, to].into_iter().filter(|limit| !limit.is_point()) {
        let height = f(T::enclosing(limit)).range();
        // A step in the integrand leaves the integral continuous.
        let area = Interval::around(0.0, 0.5 * limit.width() * height.magnitude());
        leeway = leeway + if height.is_partial() { area.with_flaws_of(height) } else { area };
    }
    if !leeway.is_bounded() || (leeway.is_partial() && !leeway.is_empty()) {
        return T::enclosing(Interval::UNKNOWN);
    }
    let (from, to) = (from.mid(), to.mid());
    let middle = match (from.is_finite(), to.is_finite()) {
        _ if from == to => Interval::point(0.0),
        (true, true) => {
            let half = 0.5 * (to - from);
            outwards(from, half, &mut f) - outwards(to, -half, &mut f)
        }
        (true, false) => to_infinity(from, to.signum(), &mut f),
        (false, true) => -to_infinity(to, from.signum(), &mut f),
        (false, false) => to_infinity(0.0, to.signum(), &mut f) - to_infinity(0.0, from.signum(), &mut f),
    };
    if is_closed { T::accumulated(middle + leeway, middle.width(), limits, f) } else { T::enclosing(middle + leeway) }
}

/// From `start` to `start + length`. Crowding the nodes at the start tames a singularity there.
fn outwards<T: Number>(start: f64, length: f64, f: &mut impl FnMut(T) -> T) -> Interval {
    adaptively(|u| weighted(f(T::exactly(start + length * u * u)), 2.0 * length * u))
}

fn to_infinity<T: Number>(start: f64, direction: f64, f: &mut impl FnMut(T) -> T) -> Interval {
    let tail = adaptively(|u| weighted(f(T::exactly(start + direction / (u * u))), 2.0 * direction / (u * u * u)));
    outwards(start, direction, f) + tail
}

fn weighted<T: Number>(height: T, weight: f64) -> Interval {
    let height = T::apply(Op::Mul, height, T::exactly(weight)).range();
    if height.is_partial() { height } else { Interval::new(height.lo, height.hi) }
}

#[derive(Clone, Copy)]
struct Panel {
    start: f64,
    width: f64,
    area: Interval,
    /// The integral of the absolute value, which errors are measured against.
    mass: f64,
    error: f64,
}

/// The integral over 0..1, splitting the worst panels until the estimates agree.
fn adaptively(mut f: impl FnMut(f64) -> Interval) -> Interval {
    let mut panel = |start: f64, width: f64| {
        let terms = RULE.map(|(node, weight)| f(start + width * node) * (width * weight));
        let area = terms.into_iter().fold(Interval::point(0.0), |sum, term| sum + term);
        Panel { start, width, area, mass: terms.iter().map(|term| term.magnitude()).sum(), error: f64::INFINITY }
    };
    let mut panels = vec![panel(0.0, 1.0)];
    loop {
        let total = panels.iter().fold(Interval::point(0.0), |sum, panel| sum + panel.area);
        let (error, mass) = panels.iter().fold((0.0, 0.0), |sums, panel| (sums.0 + panel.error, sums.1 + panel.mass));
        if !total.is_bounded() && !total.is_empty() {
            return Interval::UNKNOWN;
        } else if total.is_partial() || error <= (TOLERANCE * mass).max(0.1 * total.width()) {
            return total.widened(if error.is_finite() { error } else { 0.0 });
        }
        let worst = panels.iter().map(|panel| panel.error).fold(0.0, f64::max);
        for whole in panels.extract_if(.., |panel| panel.error >= 0.25 * worst).collect::<Vec<_>>() {
            let half = 0.5 * whole.width;
            let halves = [panel(whole.start, half), panel(whole.start + half, half)];
            let split = halves[0].area + halves[1].area;
            if panels.len() > MAX_PANELS || half < 1e-14 * whole.start || split.is_empty() || !split.mid().is_finite() {
                return if error <= LAST_RESORT * mass && error.is_finite() {
                    total.widened(error)
                } else {
                    Interval::UNDEFINED
                };
            }
            let error = 0.5 * (split.mid() - whole.area.mid()).abs();
            panels.extend(halves.map(|panel| Panel { error, ..panel }));
        }
    }
}
