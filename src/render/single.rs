//! What a shader may compute: intervals widened by the errors that WGSL allows in f32.

use std::cell::Cell as Slot;
use std::thread::LocalKey;

use crate::analysis::{Cell, Probe};
use crate::math::{Interval, Number, Op, Step};

pub const ULP: f64 = f32::EPSILON as f64;
const LARGEST: f64 = 1e18;
/// Smaller values may be flushed to zero.
pub const SMALLEST: f64 = 2e-37;

/// How many ulps a shader's op may be out by.
#[derive(Clone, Copy, PartialEq)]
pub struct Rounding {
    /// Of the first operand, before the op.
    pub operand: f64,
    /// Of the result.
    pub relative: f64,
    /// Of the result, for each power of two between it and 1.
    pub per_octave: f64,
    /// Of 1.
    pub absolute: f64,
}

impl Rounding {
    const NONE: Self = Self { operand: 0.0, relative: 0.0, per_octave: 0.0, absolute: 0.0 };

    #[inline]
    pub fn of(op: Op) -> Self {
        use Op::*;
        let [operand, relative, per_octave, absolute] = match op {
            Neg | Abs | Sign | Floor | Ceil | Round | Min | Max | Less | AtMost | Wherever => return Self::NONE,
            Add | Sub | Mul | Square => [0.0, 1.0, 0.0, 0.0],
            Mod => [4.0, 1.0, 0.0, 0.0],
            Div | Sqrt => [0.0, 5.0, 0.0, 0.0],
            Sin => [3.0, 5.0, 0.0, 0.0],
            Cos => [3.0, 5.0, 0.0, 6.0],
            Tan => [7.0, 15.0, 0.0, 0.0],
            Hypot => [0.0, 5.0, 0.0, 1e-11],
            Exp => [2.0, 3.0, 0.0, 0.0],
            Pow | PowBelow | Cbrt => [4.0, 8.0, 6.0, 1e-5],
            _ => [2.0, 8.0, 0.0, 16.0],
        };
        Self { operand, relative, per_octave, absolute }
    }
}

/// Partial wherever a shader might meet a NaN or an infinity.
#[derive(Clone, Copy)]
struct Single(Interval);

thread_local! {
    static SCRATCH: Slot<Vec<Single>> = const { Slot::new(Vec::new()) };
}

impl Number for Single {
    const SCRATCH: &'static LocalKey<Slot<Vec<Self>>> = &SCRATCH;

    fn enclosing(range: Interval) -> Self {
        let is_exact = range.is_point()
            && f64::from(range.lo as f32) == range.lo
            && (range.lo == 0.0 || range.lo.abs() > SMALLEST);
        Self::checked(if is_exact { range } else { range.widened(ULP * range.magnitude() + SMALLEST) })
    }

    fn range(self) -> Interval {
        self.0
    }

    #[inline]
    fn apply(op: Op, Self(a): Self, Self(b): Self) -> Self {
        use Op::*;
        let exponent_is_whole = b.is_point() && b.lo.fract() == 0.0;
        if a.is_partial() || b.is_partial() || (matches!(op, Pow | PowBelow) && a.lo < 0.0 && !exponent_is_whole) {
            return Self(Interval::UNKNOWN);
        }
        let rounding = Rounding::of(op);
        let result =
            op.range(if rounding.operand > 0.0 { a.widened(rounding.operand * ULP * a.magnitude()) } else { a }, b);
        if rounding == Rounding::NONE {
            return Self::checked(result);
        } else if matches!(op, Add | Sub | Mul) && result.is_point() {
            return Self::enclosing(result);
        }
        let size = result.magnitude();
        let octaves = if rounding.per_octave > 0.0 { size.max(SMALLEST).log2().abs() } else { 0.0 };
        let ulps = (rounding.relative + rounding.per_octave * octaves) * size + rounding.absolute;
        Self::checked(result.widened(ULP * ulps + SMALLEST))
    }

    fn select(self, yes: Self, no: Self) -> Self {
        if self.0.is_partial() { self } else { Self(self.0.select(yes.0, no.0)) }
    }
}

impl Single {
    #[inline]
    fn checked(range: Interval) -> Self {
        Self(if range.magnitude() < LARGEST && !range.is_partial() { range } else { Interval::UNKNOWN })
    }
}

/// The value and the slopes that a shader may get across a cell. Nothing, if one may be undefined or out of range.
pub fn ranges(probe: &Probe<'_>, cell: Cell) -> Option<[Interval; 3]> {
    let tape = probe.tape.rolled();
    // A loop counts in f32, which rounds ties to even and stalls at 2²⁴.
    let counts_exactly = |step: &Step| match step {
        Step::Loop(inner) => inner
            .limits
            .iter()
            .filter_map(|&slot| tape.constants.get((slot as usize).wrapping_sub(2)))
            .all(|limit| limit.fract() == 0.0 && limit.abs() < 1e6),
        _ => true,
    };
    (probe.chart.is_linear() && tape.steps.iter().all(counts_exactly)).then_some(())?;
    let dual = tape.dual(probe.chart.region(cell).map(Single::enclosing));
    Some([dual.value.0, dual.slopes[0].0, dual.slopes[1].0])
        .filter(|ranges| !ranges.iter().any(|range| range.is_partial()))
}

/// Whether a shader's value at the centre of a cell is within `tolerance`.
pub fn is_sharp(probe: &Probe<'_>, cell: Cell, tolerance: f64) -> bool {
    let centre = |side: Interval| Single::enclosing(Interval::around(side.mid(), 2.0 * ULP * side.magnitude()));
    (1e-15..1e15).contains(&tolerance)
        && probe.tape.rolled().value(probe.chart.region(cell).map(centre)).0.width() < 2.0 * tolerance
}
