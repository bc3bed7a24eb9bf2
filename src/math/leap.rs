//! A bound on the height of a function's jumps, which may be far too small to see.

use std::cell::Cell;
use std::thread::LocalKey;

use super::{Interval, Number, Op, Tape};

impl Tape {
    /// How far the value may jump at any one place in the region. Infinite, unless it is defined throughout.
    pub fn highest_jump(&self, region: [Interval; 2]) -> f64 {
        let Leap { value, height } = self.value(region.map(Leap::enclosing));
        if value.is_partial() { f64::INFINITY } else { height }
    }
}

#[derive(Clone, Copy)]
struct Leap {
    value: Interval,
    height: f64,
}

thread_local! {
    static SCRATCH: Cell<Vec<Leap>> = const { Cell::new(Vec::new()) };
}

impl Number for Leap {
    const SCRATCH: &'static LocalKey<Cell<Vec<Self>>> = &SCRATCH;

    fn enclosing(value: Interval) -> Self {
        Self { value, height: if value.jumps() { value.width() } else { 0.0 } }
    }

    fn range(self) -> Interval {
        self.value
    }

    fn apply(op: Op, a: Self, b: Self) -> Self {
        let whole = Self::enclosing(op.range(a.value, b.value));
        let passed_on = match op {
            Op::Neg | Op::Abs => a.height,
            Op::Add | Op::Sub => a.height + b.height,
            Op::Mul | Op::Square => a.height * b.value.magnitude() + b.height * a.value.magnitude(),
            Op::Div if b.height == 0.0 => a.height / b.value.clearance(),
            _ => return whole,
        };
        Self { height: whole.height.min(passed_on), ..whole }
    }
}
