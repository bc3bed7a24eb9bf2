//! Searches along one variable.

/// A zero of `f` between two points `(t, f(t))` of opposite sign, to within `tolerance`.
/// Secant steps, scaled as Anderson and Björck do, give way to halving when they stall.
pub fn root_between(mut a: (f64, f64), mut b: (f64, f64), tolerance: f64, mut f: impl FnMut(f64) -> f64) -> f64 {
    if a.1 == 0.0 {
        return a.0;
    }
    let (mut steps, mut before) = ([f64::INFINITY; 2], a.1);
    for _ in 0..200 {
        let middle = 0.5 * (a.0 + b.0);
        if b.1 == 0.0 || b.1.is_nan() || (b.0 - a.0).abs() <= tolerance || middle == a.0 || middle == b.0 {
            break;
        }
        let share = b.1 / (b.1 - a.1);
        let secant = share * (a.0 - b.0);
        // A tiny step means a root only if the last one was short and removed most of the value.
        if secant.abs() <= tolerance && steps[1] <= 64.0 * tolerance && b.1.abs() < 0.1 * before.abs() {
            return b.0 + secant;
        }
        let step = if share > 0.0 && share < 1.0 && secant.abs() < 0.5 * steps[0] && steps[1] > tolerance {
            secant.abs().max(tolerance).copysign(secant)
        } else {
            middle - b.0
        };
        (steps, before) = ([steps[1], step.abs()], b.1);
        let next = (b.0 + step, f(b.0 + step));
        if (next.1 < 0.0) == (b.1 < 0.0) {
            let shrink = 1.0 - next.1 / b.1;
            a.1 *= if shrink > 0.0 { shrink } else { 0.5 };
        } else {
            a = b;
        }
        b = next;
    }
    b.0
}

/// How a continuous function comes nearest to zero between two points.
#[derive(Clone, Copy, Debug)]
pub enum Approach {
    Crosses(f64),
    /// It turns back here, perhaps after reaching or passing zero.
    Turns(f64),
}

/// `f` gives a value and a slope; `ends` are its results at 0 and 1. A turn that is slow to pin down,
/// as at a kink, is left within a hundredth if it `is_settled` around there.
pub fn approach(
    ends: [(f64, f64); 2],
    tolerance: f64,
    f: impl Fn(f64) -> (f64, f64),
    is_settled: impl Fn(f64) -> bool,
) -> Option<Approach> {
    let [(start, leaving), (end, arriving)] = ends;
    if start.is_nan() || end.is_nan() {
        return None;
    } else if (start < 0.0) != (end < 0.0) {
        return Some(Approach::Crosses(root_between((0.0, start), (1.0, end), tolerance, |t| f(t).0)));
    }
    let side = if start < 0.0 { -1.0 } else { 1.0 };
    // Where a slope is undefined, as at the tip of a cone, the function may well turn.
    let turns = (leaving * side <= 0.0 || leaving.is_nan()) && (arriving * side >= 0.0 || arriving.is_nan());
    turns.then(|| match (leaving.is_nan(), arriving.is_nan()) {
        (true, _) => Approach::Turns(0.0),
        (_, true) => Approach::Turns(1.0),
        _ => {
            let (mut bracket, mut has_asked) = ([0.0, 1.0], false);
            let slope = |t: f64| {
                let slope = f(t).1;
                bracket[usize::from(slope * side > 0.0)] = t;
                let is_close = bracket[1] - bracket[0] < 0.01 && !std::mem::replace(&mut has_asked, true);
                if is_close && is_settled(t) { 0.0 } else { slope }
            };
            Approach::Turns(root_between((0.0, leaving), (1.0, arriving), tolerance.min(1e-11), slope))
        }
    })
}

/// A number strictly between `a` and `b`, if there is one. It has few binary digits, so that
/// searches land on whole numbers and do not shift when the view does.
pub fn split(a: f64, b: f64) -> Option<f64> {
    let (low, high) = (a.min(b), a.max(b));
    if (low == 0.0 || high == 0.0) && high - low < 1e-18 {
        // There are as many f64 values below 1e-18 as above it.
        return Some((low + high) / 4_294_967_296.0).filter(|middle| middle.is_normal());
    }
    let unit = f64::from_bits((high - low).to_bits() & f64::INFINITY.to_bits());
    let candidates = [2.0, 1.0, 0.5].map(|scale| ((0.5 * low + 0.5 * high) / (unit * scale)).round() * (unit * scale));
    candidates.into_iter().find(|&middle| low < middle && middle < high)
}
