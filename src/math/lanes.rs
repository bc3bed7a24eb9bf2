//! Many points in one run of a tape, which spreads the cost of each step and lets it vectorise.

use std::array::from_fn;
use std::cell::Cell;
use std::thread::LocalKey;

use super::{Interval, Number, Op, Tape};

pub const LANES: usize = 37;

#[derive(Clone, Copy)]
struct Lanes([f64; LANES]);

thread_local! {
    static SCRATCH: Cell<Vec<Lanes>> = const { Cell::new(Vec::new()) };
}

impl Number for Lanes {
    const SCRATCH: &'static LocalKey<Cell<Vec<Self>>> = &SCRATCH;

    fn enclosing(range: Interval) -> Self {
        Self([f64::enclosing(range); LANES])
    }

    fn range(self) -> Interval {
        unreachable!("tapes with loops run one point at a time")
    }

    #[inline(always)]
    fn apply(op: Op, a: Self, b: Self) -> Self {
        macro_rules! vectorised {
            ($($name:ident),*) => {
                match op {
                    $(Op::$name => from_fn(|lane| Op::$name.value(a.0[lane], b.0[lane])),)*
                    _ => from_fn(|lane| op.value(a.0[lane], b.0[lane])),
                }
            };
        }
        Self(vectorised!(Add, Sub, Mul, Div, Neg, Square, Sqrt, Abs, Min, Max, Sin, Cos))
    }

    fn select(self, yes: Self, no: Self) -> Self {
        Self(from_fn(|lane| if self.0[lane] == 1.0 { yes.0[lane] } else { no.0[lane] }))
    }
}

impl Tape {
    pub fn values(&self, [x, y]: [[f64; LANES]; 2]) -> [f64; LANES] {
        if self.has_loops() {
            from_fn(|lane| self.value([x[lane], y[lane]]))
        } else {
            self.value([Lanes(x), Lanes(y)]).0
        }
    }
}
