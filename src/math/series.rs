//! Waves and the exponential without a branch or a call, so that loops over them vectorise.
//! Each is as good as its argument: the error is what two ulps in it would cause, and two more.

use std::f64::consts::{FRAC_1_PI, LN_2, LOG2_E, PI};

/// Adding this rounds to a whole number, which is then in the lowest bits.
pub const ROUNDER: f64 = 6_755_399_441_055_744.0;
pub const WAVE_LIMIT: f64 = 1e13;
pub const EXP_LIMIT: f64 = 700.0;

const INVERSE_FACTORIALS: [f64; 22] = {
    let (mut table, mut n) = ([1.0; 22], 1);
    while n < table.len() {
        table[n] = table[n - 1] / n as f64;
        n += 1;
    }
    table
};

/// `a * b + c`. Fusing them is quicker where the processor can, and far slower where not.
#[inline(always)]
fn multiply_add<const FUSED: bool>(a: f64, b: f64, c: f64) -> f64 {
    if FUSED { a.mul_add(b, c) } else { a * b + c }
}

/// `x - count * unit`, where the true unit is `unit + excess`. Multiples of its leading half are exact.
#[inline(always)]
fn reduced<const FUSED: bool>(x: f64, count: f64, unit: f64, excess: f64) -> f64 {
    let leading = f64::from_bits(unit.to_bits() >> 27 << 27);
    [leading, unit - leading, excess].into_iter().fold(x, |rest, part| multiply_add::<FUSED>(-count, part, rest))
}

/// The sine of `x + half_turns π`.
#[inline(always)]
pub fn wave<const FUSED: bool>(x: f64, half_turns: f64) -> f64 {
    let nearest = x * FRAC_1_PI + half_turns + ROUNDER;
    let rest = reduced::<FUSED>(x, nearest - ROUNDER - half_turns, PI, 1.224_646_799_147_353_2e-16);
    let square = rest * rest;
    // Two short chains of terms run side by side.
    let (fourth, mut first, mut second) = (square * square, INVERSE_FACTORIALS[19], INVERSE_FACTORIALS[21]);
    for n in [15, 11, 7, 3] {
        first = multiply_add::<FUSED>(fourth, first, INVERSE_FACTORIALS[n]);
        second = multiply_add::<FUSED>(fourth, second, INVERSE_FACTORIALS[n + 2]);
    }
    let tail = multiply_add::<FUSED>(-square, second, first);
    let sine = (rest - rest * square * tail).clamp(-1.0, 1.0);
    f64::from_bits(sine.to_bits() ^ (nearest.to_bits() << 63))
}

#[inline(always)]
pub fn exp<const FUSED: bool>(x: f64) -> f64 {
    let nearest = x * LOG2_E + ROUNDER;
    let rest = reduced::<FUSED>(x, nearest - ROUNDER, LN_2, 2.319_046_813_846_299_6e-17);
    let sum =
        (0..13).rev().fold(INVERSE_FACTORIALS[13], |sum, n| multiply_add::<FUSED>(rest, sum, INVERSE_FACTORIALS[n]));
    sum * f64::from_bits(nearest.to_bits().wrapping_add(1023) << 52)
}
