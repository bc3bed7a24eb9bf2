//! Bounds on a function's Taylor coefficients across a box, which say how far it can stray between samples.

use std::cell::Cell;
use std::sync::OnceLock;
use std::thread::LocalKey;

use glam::{DVec2, DVec4};

use super::{Graph, Interval, Number, Op, Tape, Var};

/// A series in the steps s and t whose coefficients are at least as large as the function's, anywhere in the box.
#[derive(Clone, Copy, Debug)]
pub struct Taylor {
    pub value: Interval,
    /// The terms of orders one to four, at (s, t) = (1, 0), (0, 1), (1, 1) and (1, -1).
    terms: [DVec4; 4],
    /// How far rounding may move a value.
    pub error: f64,
}

thread_local! {
    static SCRATCH: Cell<Vec<Taylor>> = const { Cell::new(Vec::new()) };
}

impl Taylor {
    /// A quantity that changes by `slopes` for each step.
    pub fn linear(value: Interval, slopes: DVec2, error: f64) -> Self {
        let [s, t] = slopes.abs().to_array();
        let terms = [DVec4::new(s, t, s + t, s - t), DVec4::ZERO, DVec4::ZERO, DVec4::ZERO];
        Self { value, terms, error: error + f64::EPSILON * value.magnitude() }
    }

    /// Defined throughout, with four derivatives.
    pub fn is_smooth(&self) -> bool {
        self.value.is_unbroken() && (self.terms.iter().sum::<DVec4>().z + self.error).is_finite()
    }

    /// Bounds on the derivatives of one order, by s and by t.
    pub fn derivatives(&self, order: usize) -> DVec2 {
        let term = self.terms[order - 1];
        DVec2::new(term.x, term.y) * [1.0, 2.0, 6.0, 24.0][order - 1]
    }

    /// A bound on both slopes.
    pub fn steepest(&self) -> f64 {
        self.derivatives(1).max_element()
    }

    /// Roughly the radians for each step of the fastest wave.
    pub fn pace(&self) -> f64 {
        self.derivatives(2).max_element() / self.steepest()
    }

    /// Bounds on how much the slopes by s and by t change for a step in both.
    pub fn bend(&self) -> DVec2 {
        let [by_s, by_t, rising, _] = self.terms[1].to_array();
        DVec2::new(rising + by_s - by_t, rising + by_t - by_s)
    }

    /// A bound on the derivative twice by s and twice by t.
    pub fn mixed_derivative(&self) -> f64 {
        let [by_s, by_t, rising, falling] = self.terms[3].to_array();
        4.0 * (0.5 * (rising + falling) - by_s - by_t + 1e-12 * rising)
    }

    fn varies(&self) -> bool {
        self.terms.iter().sum::<DVec4>().z != 0.0
    }

    /// It has one value, but perhaps not one slope.
    fn is_tied(&self) -> bool {
        self.value.is_point() && !self.terms[0].is_finite()
    }

    fn unbounded(value: Interval) -> Self {
        Self { value, terms: [DVec4::INFINITY; 4], error: f64::INFINITY }
    }

    /// Through a function whose first four derivatives have these bounds.
    fn chained(self, value: Interval, [first, second, third, fourth]: [f64; 4]) -> Self {
        let ([a, b, c, d], [second, third, fourth]) = (self.terms, [second / 2.0, third / 6.0, fourth / 24.0]);
        let square = a * a;
        let terms = [
            first * a,
            first * b + second * square,
            first * c + 2.0 * second * a * b + third * square * a,
            first * d + second * (2.0 * a * c + b * b) + 3.0 * third * square * b + fourth * square * square,
        ];
        let shift = self.error + 2.0 * f64::EPSILON * self.value.magnitude();
        Self { value, terms, error: first * shift + 4.0 * f64::EPSILON * value.magnitude() }
    }

    fn times(self, other: Self, value: Interval) -> Self {
        let (u, v, size, other_size) = (self.terms, other.terms, self.value.magnitude(), other.value.magnitude());
        let crossed = [DVec4::ZERO, u[0] * v[0], u[0] * v[1] + u[1] * v[0], u[0] * v[2] + u[1] * v[1] + u[2] * v[0]];
        Self {
            value,
            terms: std::array::from_fn(|order| size * v[order] + other_size * u[order] + crossed[order]),
            error: size * other.error + other_size * self.error + f64::EPSILON * value.magnitude(),
        }
    }

    /// An op with two varying operands, in terms of ops with one.
    fn of_two(op: Op, a: Self, b: Self) -> Option<Self> {
        use Op::*;
        let (apply, then) = (Self::apply, |op: Op, a: Self| Self::apply(op, a, a));
        Some(match op {
            Div => apply(Mul, a, apply(Div, Self::exactly(1.0), b)),
            Hypot => then(Sqrt, apply(Add, then(Square, a), then(Square, b))),
            Pow => then(Exp, apply(Mul, b, then(Ln, a))),
            Atan2 if a.value.clearance() > b.value.clearance() => then(Atan, apply(Div, b, a)),
            Atan2 => then(Atan, apply(Div, a, b)),
            Wherever => a,
            _ => return None,
        })
    }
}

impl Number for Taylor {
    const SCRATCH: &'static LocalKey<Cell<Vec<Self>>> = &SCRATCH;

    #[inline]
    fn enclosing(value: Interval) -> Self {
        if value.is_point() { Self { value, terms: [DVec4::ZERO; 4], error: 0.0 } } else { Self::unbounded(value) }
    }

    fn range(self) -> Interval {
        self.value
    }

    /// The derivatives by a limit are those of the integrand, one order lower.
    fn accumulated(value: Interval, error: f64, limits: [Self; 2], mut integrand: impl FnMut(Self) -> Self) -> Self {
        let mut total = Self { value, terms: [DVec4::ZERO; 4], error };
        for limit in limits.into_iter().filter(Self::varies) {
            let height = integrand(Self::linear(limit.value, DVec2::X, 0.0));
            let [first, second, third] = [1, 2, 3].map(|order| height.derivatives(order).x);
            total = Self::apply(Op::Add, total, limit.chained(value, [height.value.magnitude(), first, second, third]));
        }
        if value.is_unbroken() { Self { value, ..total } } else { Self::unbounded(value) }
    }

    #[inline]
    fn apply(op: Op, a: Self, b: Self) -> Self {
        let value = op.range(a.value, b.value);
        match op {
            _ if !value.is_unbroken() => Self::unbounded(value),
            // Where the operands tie, as at the end of a span, a sample may take the slope of either.
            Op::Min | Op::Max if a.varies() || b.varies() => match (a.value.hi < b.value.lo, b.value.hi < a.value.lo) {
                (true, _) => [b, a][usize::from(op == Op::Min)],
                (_, true) => [a, b][usize::from(op == Op::Min)],
                _ => Self::unbounded(value),
            },
            _ if value.is_point() && !a.is_tied() && !b.is_tied() => Self::enclosing(value),
            Op::Neg => Self { value, ..a },
            Op::Add | Op::Sub => Self {
                value,
                terms: std::array::from_fn(|order| a.terms[order] + b.terms[order]),
                error: a.error + b.error + f64::EPSILON * value.magnitude(),
            },
            Op::Mul | Op::Square => a.times(b, value),
            // These would come out much the same by the general rule, but more slowly.
            Op::Sin | Op::Cos => a.chained(value, [1.0; 4]),
            Op::Div if !b.varies() => a.chained(value, [b.value.clearance().recip(), 0.0, 0.0, 0.0]),
            Op::Exp => a.chained(value, [value.hi; 4]),
            _ if op.arity() == 2 && a.varies() && b.varies() => match Self::of_two(op, a, b) {
                Some(same) => Self { value, error: same.error + 4.0 * f64::EPSILON * value.magnitude(), ..same },
                None => Self::unbounded(value),
            },
            _ if op.arity() == 2 && b.varies() => b.chained(value, derivatives(op, 1, [a.value, b.value])),
            _ => a.chained(value, derivatives(op, 0, [a.value, b.value])),
        }
    }
}

/// Bounds on the first four derivatives of an op by one of its operands, worked out from the op table.
fn derivatives(op: Op, operand: usize, operands: [Interval; 2]) -> [f64; 4] {
    static TAPES: [[OnceLock<[Tape; 2]>; 2]; Op::ALL.len()] = [const { [const { OnceLock::new() }; 2] }; _];
    let [lower, fourth] = TAPES[op as usize][operand].get_or_init(|| {
        let (graph, vars) = (Graph::default(), [Var::X, Var::Y]);
        let mut derivative = graph.var(Var::X).with(op, graph.var(vars[op.arity() - 1]));
        let [first, second, third, fourth] = [(); 4].map(|()| {
            derivative = derivative.slope(vars[operand]);
            derivative
        });
        [Tape::compile([first, second, third], vars), Tape::plain(fourth)]
    });
    let lower = lower.dual(operands);
    [lower.value, lower.slopes[0], lower.slopes[1], fourth.value(operands)]
        .map(|range| if range.is_unbroken() { range.magnitude() } else { f64::INFINITY })
}
