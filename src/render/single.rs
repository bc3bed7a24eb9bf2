//! What a shader may compute: intervals widened by the errors that WGSL allows in f32.

use std::cell::Cell as Slot;
use std::thread::LocalKey;

use crate::analysis::{Cell, Probe};
use crate::math::{Interval, Number, Op, Step};

const ULP: f64 = f32::EPSILON as f64;
const LARGEST: f64 = 1e18;
/// Smaller values may be flushed to zero.
const SMALLEST: f64 = 2e-37;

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
        let size = a.magnitude();
        let result = match op {
            Sin => op.range(a.widened(3.0 * ULP * size), b),
            Cos | Tan => op.range(a.widened(3.0 * ULP * (size + 2.0)), b),
            Asin | Acos | Acosh | Atanh => op.range(a.widened(2.0 * ULP * size), b),
            Mod => op.range(a.widened(4.0 * ULP * size), b),
            _ => op.range(a, b),
        };
        let (relative, absolute) = match op {
            Neg | Abs | Sign | Floor | Ceil | Round | Min | Max | Less | AtMost | Wherever => {
                return Self::checked(result);
            }
            Add | Sub | Mul if result.is_point() => return Self::enclosing(result),
            Add | Sub | Mul | Square | Mod => (1.0, 0.0),
            Div | Sqrt | Sin | Cos | Tan => (5.0, 0.0),
            Hypot => (5.0, 1e-11),
            Exp => (3.0 + 2.0 * size, 0.0),
            Pow | PowBelow | Cbrt => {
                (8.0 + 4.0 * b.magnitude().min(64.0) + 6.0 * result.magnitude().max(SMALLEST).log2().abs(), 1e-5)
            }
            _ => (8.0 + 2.0 * size.min(100.0), 16.0),
        };
        Self::checked(result.widened(ULP * (relative * result.magnitude() + absolute) + SMALLEST))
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

/// Whether a shader stays defined and in range across a cell, with a value within `tolerance` at its centre.
pub fn suffices(probe: &Probe<'_>, cell: Cell, tolerance: f64) -> bool {
    let region = probe.chart.region(cell);
    let is_sound = |region: [Interval; 2]| {
        let dual = probe.tape.dual(region.map(Single::enclosing));
        [dual.value, dual.slopes[0], dual.slopes[1]].iter().all(|part| !part.0.is_partial())
    };
    // A loop counts in f32, which rounds ties to even and stalls at 2²⁴.
    let counts_exactly = |step: &Step| match step {
        Step::Loop(inner) => inner
            .limits
            .iter()
            .filter_map(|&slot| probe.tape.constants.get((slot as usize).wrapping_sub(2)))
            .all(|limit| limit.fract() == 0.0 && limit.abs() < 1e6),
        _ => true,
    };
    let centre = region.map(|side| Single::enclosing(Interval::around(side.mid(), 2.0 * ULP * side.magnitude())));
    probe.chart.is_linear()
        && (1e-15..1e15).contains(&tolerance)
        && probe.tape.value(centre).0.width() < 2.0 * tolerance
        && is_sound(region)
        && probe.tape.steps.iter().all(counts_exactly)
}
