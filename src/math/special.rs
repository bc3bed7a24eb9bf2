//! Values of the functions that the standard library lacks or defines otherwise.

pub enum Parity {
    Even,
    Odd,
}

/// The parity of the numerator, if `exponent` is a fraction with a small odd denominator.
pub fn parity(exponent: f64) -> Option<Parity> {
    let (target, whole) = (exponent.abs(), exponent as i32);
    if f64::from(whole) == exponent {
        return Some(if whole % 2 == 0 { Parity::Even } else { Parity::Odd });
    }
    let (mut previous, mut best) = ((1.0, 0.0), (target.floor(), 1.0));
    let mut rest = target - best.0;
    while (best.0 - target * best.1).abs() > 1e-13 * best.1 * target.max(1.0) {
        let term = (1.0 / rest).floor();
        rest = 1.0 / rest - term;
        (previous, best) = (best, (term * best.0 + previous.0, term * best.1 + previous.1));
        if best.1 > 9999.0 {
            return None;
        }
    }
    let is_even = |n: f64| (n * 0.5).floor() * 2.0 == n;
    (exponent.is_finite() && !is_even(best.1)).then(|| if is_even(best.0) { Parity::Even } else { Parity::Odd })
}

pub fn power(base: f64, exponent: f64) -> f64 {
    if base.is_nan() || exponent.is_nan() || (base == 0.0 && exponent < 0.0) {
        f64::NAN
    } else if exponent == 2.0 {
        base * base
    } else if exponent == 3.0 {
        base * base * base
    } else if exponent == 4.0 {
        (base * base) * (base * base)
    } else if base >= 0.0 {
        base.abs().powf(exponent)
    } else {
        match parity(exponent) {
            Some(Parity::Even) => (-base).powf(exponent),
            Some(Parity::Odd) => -(-base).powf(exponent),
            None => f64::NAN,
        }
    }
}

pub fn sign(a: f64) -> f64 {
    if a == 0.0 { 0.0 } else { a.signum() }
}

/// The remainder with the divisor's sign.
pub fn modulo(a: f64, b: f64) -> f64 {
    let rest = a % b;
    if rest != 0.0 && (rest < 0.0) != (b < 0.0) { rest + b } else { rest + 0.0 }
}

pub fn gamma(a: f64) -> f64 {
    if a == 0.0 { f64::NAN } else { libm::tgamma(a) }
}

/// By recurrence up to where the asymptotic series is exact in f64.
pub fn polygamma(mut x: f64, order: f64) -> f64 {
    const BERNOULLI: [f64; 7] = [1. / 6., -1. / 30., 1. / 42., -1. / 30., 5. / 66., -691. / 2730., 7. / 6.];
    if !(x > f64::MIN && (0.0..100.0).contains(&order)) || (x <= 0.0 && x.fract() == 0.0) {
        return f64::NAN;
    } else if x < -20.0 {
        // The cotangent in the reflection formula has period 1, so it can be had from near the origin.
        let (near, sign) = (x - x.floor(), if order % 2.0 == 0.0 { 1.0 } else { -1.0 });
        return polygamma(near, order) + sign * (polygamma(1.0 - x, order) - polygamma(1.0 - near, order));
    }
    let n = order as i32;
    let mut sum = 0.0;
    while x < 14.0 + order {
        sum += if n == 0 { x.recip() } else { x.powi(-n - 1) };
        x += 1.0;
    }
    sum += if n == 0 { -x.ln() } else { x.powi(-n) / order } + 0.5 * x.powi(-n - 1);
    let mut term = 0.5 * (order + 1.0) * x.powi(-n - 2);
    for (k, bernoulli) in (2..).step_by(2).map(f64::from).zip(BERNOULLI) {
        sum += bernoulli * term;
        term *= (k + order) * (k + order + 1.0) / ((k + 1.0) * (k + 2.0) * x * x);
    }
    sum * (1..=n).map(f64::from).product::<f64>() * if n % 2 == 0 { -1.0 } else { 1.0 }
}

pub fn is_small_count(k: f64) -> bool {
    (0.0..=1000.0).contains(&k) && k.fract() == 0.0
}

pub fn choose(n: f64, k: f64) -> f64 {
    let whole = n.fract() == 0.0 && k.fract() == 0.0;
    let k = if whole && n >= 0.0 { k.min(n - k) } else { k };
    if k < 0.0 && k.fract() == 0.0 && !n.is_nan() {
        0.0
    } else if is_small_count(k) && !n.is_nan() {
        (0..k as u32).map(f64::from).fold(1.0, |product, i| product * (n - i) / (i + 1.0))
    } else {
        gamma(n + 1.0) / (gamma(k + 1.0) * gamma(n - k + 1.0))
    }
}

/// Of the nearest whole numbers.
pub fn gcd(a: f64, b: f64) -> f64 {
    if !a.is_finite() || !b.is_finite() {
        return f64::NAN;
    }
    let (mut a, mut b) = (a.round().abs(), b.round().abs());
    while b > 0.0 {
        (a, b) = (b, a % b);
    }
    a
}
