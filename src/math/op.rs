//! The op table: every primitive, with its value, range, derivative and shader form.

use std::f64::consts::{FRAC_2_SQRT_PI, FRAC_PI_2};

use super::ranges::{self, Edge};
use super::{Interval, Sym, special};

macro_rules! ops {
    (|$a:ident, $b:ident, $v:ident| $($name:ident / $arity:literal {
        value: $value:expr, range: $range:expr, slopes: [$($slope:expr),*], wgsl: $wgsl:expr
    })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op { $($name),* }

        impl Op {
            pub const ALL: &[Op] = &[$(Op::$name),*];

            /// An op of one argument ignores its second.
            pub fn arity(self) -> usize {
                match self { $(Op::$name => $arity),* }
            }

            /// NaN stands for undefined.
            #[inline(always)]
            pub fn value(self, $a: f64, $b: f64) -> f64 {
                match self { $(Op::$name => $value),* }
            }

            /// `value` for many operands, in a loop of its own for each op.
            #[inline(always)]
            pub(super) fn values<const N: usize>(self, a: &[[f64; N]], b: &[[f64; N]], results: &mut [[f64; N]]) {
                let groups = results.iter_mut().zip(a.iter().zip(b));
                match self {
                    $(Op::$name => for (results, (a, b)) in groups {
                        *results = std::array::from_fn(|lane| Op::$name.value(a[lane], b[lane]));
                    }),*
                }
            }

            /// Encloses every value, and says where the op is undefined or jumps.
            #[inline(always)]
            pub fn range(self, $a: Interval, $b: Interval) -> Interval {
                match self { $(Op::$name => $range),* }
            }

            /// The partial derivative by each argument, given the result `v`. Steps have none.
            pub fn slopes<'g>(self, $a: Sym<'g>, $b: Sym<'g>, $v: Sym<'g>) -> Vec<Sym<'g>> {
                match self { $(Op::$name => vec![$($slope),*]),* }
            }

            /// A WGSL expression in `$a` and `$b`, or nothing where only the CPU has the op.
            pub fn wgsl(self) -> Option<&'static str> {
                match self { $(Op::$name => $wgsl),* }
            }
        }
    };
}

use Op::*;

ops! { |a, b, v|
    Add/2 { value: a + b, range: a + b, slopes: [a.one(), a.one()], wgsl: Some("$a + $b") }
    Sub/2 { value: a - b, range: a - b, slopes: [a.one(), a.number(-1.0)], wgsl: Some("$a - $b") }
    Mul/2 { value: a * b, range: a * b, slopes: [b, a], wgsl: Some("$a * $b") }
    Div/2 {
        value: if b == 0.0 { f64::NAN } else { a / b }, range: a / b,
        slopes: [1.0 / b, -v / b], wgsl: Some("$a / $b")
    }
    Neg/1 { value: -a, range: -a, slopes: [a.number(-1.0)], wgsl: Some("-$a") }
    Square/1 { value: a * a, range: a.square(), slopes: [a + a], wgsl: Some("$a * $a") }
    Pow/2 {
        value: special::power(a, b), range: ranges::power(a, b),
        slopes: [b * a.with(PowBelow, b), v * a.then(Ln)], wgsl: Some("power($a, $b)")
    }
    // a^(b-1), but 1 when b is 0, so that the slope of x^0 has no hole at the origin.
    PowBelow/2 {
        value: special::power(a, if b == 0.0 { b } else { b - 1.0 }),
        range: ranges::power_below(a, b),
        slopes: [(b - 1.0) * a.with(PowBelow, b - 1.0), v * a.then(Ln)],
        wgsl: Some("power($a, select($b - 1.0, 0.0, $b == 0.0))")
    }
    Sqrt/1 {
        value: a.sqrt(), range: a.within(0.0, f64::INFINITY, Edge::Closed).rising(f64::sqrt),
        slopes: [0.5 / v], wgsl: Some("sqrt($a)")
    }
    Cbrt/1 {
        value: a.cbrt(), range: a.rising(f64::cbrt),
        slopes: [(1.0 / 3.0) / v.square()], wgsl: Some("sign($a) * power(abs($a), 1.0 / 3.0)")
    }
    Hypot/2 {
        value: a.hypot(b), range: ranges::hypot(a, b),
        slopes: [a / v, b / v], wgsl: Some("length(vec2($a, $b))")
    }
    Exp/1 { value: a.exp(), range: a.rising(f64::exp).positive(), slopes: [v], wgsl: Some("exp($a)") }
    Ln/1 {
        value: if a == 0.0 { f64::NAN } else { a.ln() }, range: ranges::ln(a),
        slopes: [1.0 / a], wgsl: Some("logarithm($a)")
    }
    Sin/1 { value: a.sin(), range: ranges::sin(a), slopes: [a.then(Cos)], wgsl: Some("sine($a)") }
    Cos/1 { value: a.cos(), range: ranges::cos(a), slopes: [-a.then(Sin)], wgsl: Some("cosine($a)") }
    Tan/1 {
        value: a.tan(), range: ranges::tan(a),
        slopes: [v.square() + 1.0], wgsl: Some("sine($a) / cosine($a)")
    }
    Asin/1 {
        value: a.asin(), range: a.within(-1.0, 1.0, Edge::Closed).rising(f64::asin),
        slopes: [1.0 / (1.0 - a.square()).then(Sqrt)], wgsl: Some("angle($a, sqrt(1.0 - $a * $a))")
    }
    Acos/1 {
        value: a.acos(), range: -a.within(-1.0, 1.0, Edge::Closed).rising(|a| -a.acos()),
        slopes: [-1.0 / (1.0 - a.square()).then(Sqrt)], wgsl: Some("angle(sqrt(1.0 - $a * $a), $a)")
    }
    Atan/1 {
        value: a.atan(), range: a.rising(f64::atan).bounded(FRAC_PI_2),
        slopes: [1.0 / (a.square() + 1.0)], wgsl: Some("angle($a, 1.0)")
    }
    Atan2/2 {
        value: (a + 0.0).atan2(b + 0.0), range: ranges::atan2(a, b),
        slopes: [b / (a.square() + b.square()), -a / (a.square() + b.square())],
        wgsl: Some("angle($a, $b)")
    }
    Sinh/1 { value: a.sinh(), range: a.rising(f64::sinh), slopes: [a.then(Cosh)], wgsl: Some("sinh($a)") }
    Cosh/1 { value: a.cosh(), range: a.abs().rising(f64::cosh), slopes: [a.then(Sinh)], wgsl: Some("cosh($a)") }
    Tanh/1 {
        value: a.tanh(), range: a.rising(f64::tanh).bounded(1.0),
        slopes: [(1.0 / a.then(Cosh)).square()], wgsl: Some("tanh(clamp($a, -12.0, 12.0))")
    }
    Asinh/1 {
        value: libm::asinh(a), range: a.rising(libm::asinh),
        slopes: [1.0 / a.with(Hypot, a.number(1.0))], wgsl: Some("sign($a) * asinh(abs($a))")
    }
    Acosh/1 {
        value: if a < 1.0 { f64::NAN } else { libm::acosh(a) },
        range: a.within(1.0, f64::INFINITY, Edge::Closed).rising(libm::acosh),
        slopes: [1.0 / (a.square() - 1.0).then(Sqrt)], wgsl: Some("acosh($a)")
    }
    Atanh/1 {
        value: if a.abs() < 1.0 { libm::atanh(a) } else { f64::NAN },
        range: a.within(-1.0, 1.0, Edge::Pole).rising(libm::atanh),
        slopes: [1.0 / (1.0 - a.square())], wgsl: Some("atanh($a)")
    }
    Abs/1 { value: a.abs(), range: a.abs(), slopes: [a.then(Sign)], wgsl: Some("abs($a)") }
    Sign/1 { value: special::sign(a), range: a.stepping(special::sign), slopes: [], wgsl: Some("sign($a)") }
    Floor/1 { value: a.floor(), range: a.stepping(f64::floor), slopes: [], wgsl: Some("floor($a)") }
    Ceil/1 { value: a.ceil(), range: a.stepping(f64::ceil), slopes: [], wgsl: Some("ceil($a)") }
    Round/1 {
        value: a.round(), range: a.stepping(f64::round),
        slopes: [], wgsl: Some("sign($a) * floor(abs($a) + 0.5)")
    }
    Mod/2 {
        value: special::modulo(a, b), range: ranges::modulo(a, b),
        slopes: [a.one(), -(a / b).then(Floor)], wgsl: Some("$a - $b * floor($a / $b)")
    }
    Min/2 {
        value: if a < b || a.is_nan() { a } else { b }, range: a.min(b),
        slopes: [a.with(AtMost, b), b.with(Less, a)], wgsl: Some("min($a, $b)")
    }
    Max/2 {
        value: if a > b || a.is_nan() { a } else { b }, range: -(-a).min(-b),
        slopes: [b.with(AtMost, a), a.with(Less, b)], wgsl: Some("max($a, $b)")
    }
    Gamma/1 {
        value: special::gamma(a), range: ranges::gamma(a),
        slopes: [v * a.with(Polygamma, a.number(0.0))], wgsl: None
    }
    // The derivative of order b + 1 of ln gamma(a).
    Polygamma/2 {
        value: special::polygamma(a, b), range: ranges::polygamma(a, b),
        slopes: [a.with(Polygamma, b + 1.0)], wgsl: None
    }
    Erf/1 {
        value: libm::erf(a), range: a.rising(libm::erf).bounded(1.0),
        slopes: [(-a.square()).then(Exp) * FRAC_2_SQRT_PI], wgsl: None
    }
    Choose/2 {
        value: special::choose(a, b), range: ranges::choose(a, b),
        slopes: [v * (digamma(a) - digamma(a - b)), v * (digamma(a - b) - digamma(b))], wgsl: None
    }
    Gcd/2 { value: special::gcd(a, b), range: ranges::gcd(a, b), slopes: [], wgsl: None }
    // Comparisons give 1 or 0, and 0 where a side is undefined.
    Less/2 {
        value: f64::from(a < b), range: ranges::truth(a, b, a.hi < b.lo, a.lo < b.hi),
        slopes: [], wgsl: Some("f32($a < $b)")
    }
    AtMost/2 {
        value: f64::from(a <= b), range: ranges::truth(a, b, a.hi <= b.lo, a.lo <= b.hi),
        slopes: [], wgsl: Some("f32($a <= $b)")
    }
    // a, but only where b is defined.
    Wherever/2 {
        value: if b.is_nan() { b } else { a }, range: a.with_flaws_of(b),
        slopes: [a.one()], wgsl: Some("$a")
    }
}

/// The slope of ln(n!).
fn digamma(n: Sym<'_>) -> Sym<'_> {
    (n + 1.0).with(Polygamma, n.number(0.0))
}
