//! Where an axis has its ticks, and what they say.

use std::f64::consts::PI;

use crate::analysis::round_step;
use crate::document::Axis;
use crate::syntax::rounded_text;

/// The least distance between labelled ticks, in points.
const SPACING: f64 = 56.0;
/// Labels that would need more digits share an offset.
const MAX_DIGITS: i32 = 6;

#[derive(Debug, Default)]
pub struct Ticks {
    pub major: Vec<(f64, String)>,
    pub minor: Vec<f64>,
    /// What to add to every label.
    pub offset: Option<String>,
}

/// `range` is in the axis's own units, of which a point on screen covers `unit`.
pub fn ticks(range: [f64; 2], unit: f64, axis: &Axis) -> Ticks {
    if axis.log && SPACING * unit > 0.15 {
        decades(range, unit)
    } else if axis.log {
        let values = range.map(|exponent| 10f64.powf(exponent.clamp(-300.0, 300.0)));
        let mut ticks = decimal(values, unit * values[1] * std::f64::consts::LN_10 * 0.7);
        ticks.major.iter_mut().map(|(place, _)| place).chain(&mut ticks.minor).for_each(|place| *place = place.log10());
        ticks
    } else if axis.pi && (0.02..1e4).contains(&(SPACING * unit)) && range[0].abs() < 1e6 {
        multiples_of_pi(range, unit)
    } else {
        decimal(range, unit)
    }
}

/// The whole numbers whose multiple of `step` is in range.
fn counts(range: [f64; 2], step: f64) -> impl Iterator<Item = i64> {
    ((range[0] / step).ceil() as i64..=(range[1] / step).floor() as i64).take(if step > 0.0 { 5000 } else { 0 })
}

fn evenly(range: [f64; 2], step: f64, parts: i64, label: impl Fn(i64) -> String) -> Ticks {
    let minor_step = step / parts as f64;
    Ticks {
        major: counts(range, step).map(|count| (count as f64 * step, label(count))).collect(),
        minor: counts(range, minor_step)
            .filter(|count| count % parts != 0)
            .map(|count| count as f64 * minor_step)
            .collect(),
        offset: None,
    }
}

fn decimal(range: [f64; 2], unit: f64) -> Ticks {
    let is_plain = (1e-3..1e4).contains(&(SPACING * unit)) && range[0].abs().max(range[1].abs()) < 1e3 * SPACING * unit;
    let step = round_step(unit * if is_plain { SPACING } else { 1.4 * SPACING });
    let power = 10f64.powf((step * 1.01).log10().floor());
    let (digit, middle) = ((step / power).round() as i64, range[0].midpoint(range[1]) / power);
    // The roundest number in or near the view.
    let coarse = 10f64.powf(((range[1] - range[0]) / power).log10().ceil().max(1.0));
    let offset = if middle.abs() >= 10f64.powi(MAX_DIGITS) { ((middle / coarse).round() * coarse) as i64 } else { 0 };
    let text = |units: i64| scientific(units as f64 * power, power * 1.01);
    let label = |count: i64| match count * digit - offset {
        units if offset != 0 && units >= 0 => format!("+{}", text(units)),
        units => text(units),
    };
    let offset_text = (offset != 0).then(|| pretty(&rounded_text(offset as f64 * power, power * 1.01)));
    Ticks { offset: offset_text, ..evenly(range, step, if digit == 2 { 4 } else { 5 }, label) }
}

fn multiples_of_pi(range: [f64; 2], unit: f64) -> Ticks {
    let least = SPACING * unit / PI;
    let (above, below) =
        if least > 0.5 { (round_step(least).max(1.0) as i64, 1) } else { (1, 1i64 << (-least.log2()) as u32) };
    evenly(range, PI * above as f64 / below as f64, if above % 5 == 0 { 5 } else { 4 }, |count| {
        let shared = (count * above).trailing_zeros().min(below.trailing_zeros());
        let multiple = match (count * above) >> shared {
            0 => return "0".into(),
            1 => "π".into(),
            -1 => "−π".into(),
            other => pretty(&format!("{other}π")),
        };
        if below >> shared == 1 { multiple } else { format!("{multiple}/{}", below >> shared) }
    })
}

fn decades(range: [f64; 2], unit: f64) -> Ticks {
    let step = round_step(0.7 * SPACING * unit).max(1.0);
    let label = |exponent: f64| match exponent.abs() <= 4.0 {
        true => rounded_text(10f64.powf(exponent), 1.01e-4),
        false => format!("10{}", raised(&exponent.to_string())),
    };
    let mut ticks = evenly(range, step, if step == 2.0 { 2 } else { 5 }, |count| label(count as f64 * step));
    if step == 1.0 {
        ticks.minor.clear();
        for (decade, digit) in counts([range[0] - 1.0, range[1]], 1.0)
            .flat_map(|decade| (2..10).map(move |digit| (decade as f64, f64::from(digit))))
        {
            let place = decade + digit.log10();
            match (range[0]..=range[1]).contains(&place) {
                true if SPACING * unit < 0.3 && (digit == 2.0 || digit == 5.0) => {
                    ticks.major.push((place, scientific(10f64.powf(place), 1.01 * 10f64.powf(decade))));
                }
                true => ticks.minor.push(place),
                false => {}
            }
        }
    }
    ticks
}

/// A label for a multiple of `resolution`, with a power of ten once plain digits get long.
pub fn scientific(value: f64, resolution: f64) -> String {
    let text = rounded_text(value, resolution);
    let is_long = value != 0.0 && (value.abs() >= 1e6 || value.abs() < 1e-4);
    pretty(&if is_long { format!("{:e}", text.parse().unwrap_or(value)) } else { text })
}

/// A typed number as a typesetter would print it.
pub fn pretty(number: &str) -> String {
    match number.split_once('e').filter(|(_, exponent)| exponent.parse::<i32>().is_ok()) {
        Some(("1", exponent)) => format!("10{}", raised(exponent)),
        Some(("-1", exponent)) => format!("−10{}", raised(exponent)),
        Some((mantissa, exponent)) => format!("{}×10{}", pretty(mantissa), raised(exponent)),
        None => number.replace('-', "−"),
    }
}

fn raised(digits: &str) -> String {
    digits
        .chars()
        .map(|c| c.to_digit(10).and_then(|digit| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit as usize)).unwrap_or('⁻'))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(range: [f64; 2], axis: Axis) -> (String, Option<String>) {
        let ticks = ticks(range, (range[1] - range[0]) / 400.0, &axis);
        (ticks.major.into_iter().map(|(_, label)| label).collect::<Vec<_>>().join(" "), ticks.offset)
    }

    #[test]
    fn labels_stay_short_and_right_at_any_depth() {
        let plain = Axis::default;
        assert_eq!(labels([-0.31, 0.31], plain()).0, "−0.3 −0.2 −0.1 0 0.1 0.2 0.3");
        assert_eq!(labels([-1.1e-100, 1.1e-100], plain()).0, "−10⁻¹⁰⁰ −5×10⁻¹⁰¹ 0 5×10⁻¹⁰¹ 10⁻¹⁰⁰");
        assert_eq!(labels([0.9e100, 3.1e100], plain()).0, "10¹⁰⁰ 1.5×10¹⁰⁰ 2×10¹⁰⁰ 2.5×10¹⁰⁰ 3×10¹⁰⁰");
        let deep = labels([3.0 - 2.2e-12, 3.0 + 2.2e-12], plain());
        assert_eq!(deep, ("−2×10⁻¹² −10⁻¹² +0 +10⁻¹² +2×10⁻¹²".into(), Some("3".into())));
    }

    #[test]
    fn pi_and_log_axes() {
        assert_eq!(labels([-3.2, 5.0], Axis { pi: true, ..Axis::default() }).0, "−π −π/2 0 π/2 π 3π/2");
        assert_eq!(labels([-2.1, 5.1], Axis { log: true, ..Axis::default() }).0, "0.01 0.1 1 10 100 1000 10000 10⁵");
    }
}
