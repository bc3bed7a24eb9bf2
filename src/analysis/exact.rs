//! Recognising a number as a fraction, a root or a multiple of π.

use std::f64::consts::{E, PI};

/// Strict enough that a chance match among the few thousand forms tried is rare.
const TOLERANCE: f64 = 2e-11;

/// The exact form of a number that is not a short decimal, if it has a simple one.
pub fn exact_form(value: f64) -> Option<String> {
    let size = value.abs();
    let is_close = |a: f64, b: f64| (a - b).abs() <= TOLERANCE * size.max(0.1);
    if !(1e-3..1e4).contains(&size) || is_close(size, (size * 1e4).round() / 1e4) {
        return None;
    }
    let sign = if value < 0.0 { "−" } else { "" };
    let fraction = |unit: f64, symbol: &str, largest: u32| {
        let (above, below) = (1..=largest)
            .map(|below| ((size / unit * f64::from(below)).round(), below))
            .find(|&(above, below)| is_close(size, above * unit / f64::from(below)))?;
        let above = if above == 1.0 && !symbol.is_empty() { symbol.to_owned() } else { format!("{above}{symbol}") };
        Some(if below == 1 { format!("{sign}{above}") } else { format!("{sign}{above}/{below}") })
    };
    let square_free = || (2..100u32).filter(|n| (2..10).all(|factor| n % (factor * factor) != 0));
    let quadratic = |n: u32| {
        (1..=4).flat_map(|below| [1, -1, 2, -2, 3, -3].map(|roots| (below, roots))).find_map(
            |(below, roots): (i32, i32)| {
                let rest = value * f64::from(below) - f64::from(roots) * f64::from(n).sqrt();
                let count = if roots.abs() == 1 { String::new() } else { roots.abs().to_string() };
                let sum = format!(
                    "{}{}{count}√{n}",
                    rest.round().to_string().replace('-', "−"),
                    if roots < 0 { "−" } else { "+" }
                );
                (is_close(rest, rest.round()) && rest.abs() < 50.0)
                    .then(|| if below == 1 { sum } else { format!("({sum})/{below}") })
            },
        )
    };
    fraction(1.0, "", 60)
        .or_else(|| fraction(PI, "π", 24))
        .or_else(|| square_free().find_map(|n| fraction(f64::from(n).sqrt(), &format!("√{n}"), 12)))
        .or_else(|| fraction(E, "e", 1))
        .or_else(|| is_close(size, 1.0 / E).then(|| format!("{sign}1/e")))
        .or_else(|| square_free().take(30).find_map(quadratic))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn simple_forms_are_named_and_other_numbers_are_not() {
        let named =
            [(PI / 2.0, "π/2"), (-3.0 * PI, "−3π"), (2f64.sqrt(), "√2"), (0.75f64.sqrt(), "√3/2"), (1.0 / 3.0, "1/3")];
        for (value, form) in named.into_iter().chain([(0.5 + 1.25f64.sqrt(), "(1+√5)/2"), (1.0 / E, "1/e")]) {
            assert_eq!(exact_form(value).as_deref(), Some(form));
        }
        let mut rng = fastrand::Rng::with_seed(3);
        for value in (0..500).map(|_| 20.0 * rng.f64() - 10.0).chain([1.4, 0.0, 3.0, 1.4143, f64::NAN]) {
            assert_eq!(exact_form(value), None, "{value}");
        }
    }
}
