//! Numbers as text that reads back.

/// `value` to at most `digits` significant digits, in scientific form when that is shorter to read.
pub fn number_text(value: f64, digits: usize) -> String {
    if value.is_nan() {
        return "undefined".into();
    }
    let rounded: f64 = format!("{value:.*e}", digits.max(1) - 1).parse().unwrap_or(value) + 0.0;
    if rounded == 0.0 || (1e-5..1e15).contains(&rounded.abs()) { format!("{rounded}") } else { format!("{rounded:e}") }
}

/// `value` with no digits finer than `resolution`.
pub fn rounded_text(value: f64, resolution: f64) -> String {
    let unit = 10f64.powf(resolution.log10().floor());
    let steps = (value / unit).round();
    if steps.is_finite() {
        number_text(steps * unit, (steps.abs().max(1.0).log10() as usize + 1).min(17))
    } else {
        number_text(value, 15)
    }
}
