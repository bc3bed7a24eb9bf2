//! The functions that users can name. The parser, completion, help and reference read this table.

use std::f64::consts::{FRAC_PI_2, LN_2, LN_10};
use std::ops::RangeInclusive;

use super::Op::{self, *};
use super::Sym;

pub struct Function {
    /// The usual name first.
    pub names: &'static [&'static str],
    pub parameters: &'static str,
    pub arity: RangeInclusive<usize>,
    pub help: &'static str,
    pub angle: Angle,
    build: for<'g> fn(&[Sym<'g>]) -> Sym<'g>,
}

/// Where degree mode applies.
#[derive(Clone, Copy, PartialEq)]
pub enum Angle {
    Neither,
    Takes,
    Gives,
}

impl Function {
    pub fn named(name: &str) -> Option<&'static Self> {
        FUNCTIONS.iter().find(|function| function.names.iter().any(|known| known.eq_ignore_ascii_case(name)))
    }

    /// The function that `name^-1` stands for.
    pub fn inverse(&self) -> Option<&'static Self> {
        Self::named(&format!("arc{}", self.names[0]))
    }

    /// `radians_per_unit` is the size of the unit that angles are in.
    pub fn call<'g>(&self, arguments: &[Sym<'g>], radians_per_unit: f64) -> Sym<'g> {
        match self.angle {
            Angle::Takes if radians_per_unit != 1.0 => (self.build)(&[arguments[0] * radians_per_unit]),
            Angle::Gives if radians_per_unit != 1.0 => (self.build)(arguments) / radians_per_unit,
            _ => (self.build)(arguments),
        }
    }
}

macro_rules! functions {
    ($($($name:literal)|+ ($parameters:literal, $arity:expr, $angle:ident) $help:literal => $build:expr;)*) => {
        pub static FUNCTIONS: &[Function] = &[$(Function {
            names: &[$($name),+], parameters: $parameters, arity: $arity, help: $help,
            angle: Angle::$angle, build: $build,
        }),*];
    };
}

const MANY: usize = usize::MAX;

functions! {
    "sin" ("x", 1..=1, Takes) "Sine" => |a| a[0].then(Sin);
    "cos" ("x", 1..=1, Takes) "Cosine" => |a| a[0].then(Cos);
    "tan" ("x", 1..=1, Takes) "Tangent" => |a| a[0].then(Tan);
    "sec" ("x", 1..=1, Takes) "Secant, 1/cos" => |a| 1.0 / a[0].then(Cos);
    "csc" | "cosec" ("x", 1..=1, Takes) "Cosecant, 1/sin" => |a| 1.0 / a[0].then(Sin);
    "cot" ("x", 1..=1, Takes) "Cotangent, cos/sin" => |a| a[0].then(Cos) / a[0].then(Sin);
    "arcsin" | "asin" ("x", 1..=1, Gives) "Inverse sine" => |a| a[0].then(Asin);
    "arccos" | "acos" ("x", 1..=1, Gives) "Inverse cosine" => |a| a[0].then(Acos);
    "arctan" | "atan" ("x", 1..=2, Gives) "Inverse tangent" => |a| a.get(1).map_or(a[0].then(Atan), |x| a[0].with(Atan2, *x));
    "arcsec" | "asec" ("x", 1..=1, Gives) "Inverse secant" => |a| (1.0 / a[0]).then(Acos);
    "arccsc" | "acsc" ("x", 1..=1, Gives) "Inverse cosecant" => |a| (1.0 / a[0]).then(Asin);
    "arccot" | "acot" ("x", 1..=1, Gives) "Inverse cotangent, between 0 and π" => |a| FRAC_PI_2 - a[0].then(Atan);
    "atan2" | "arctan2" ("y, x", 2..=2, Gives) "Angle of the point (x, y), between −π and π" => |a| a[0].with(Atan2, a[1]);
    "sinh" ("x", 1..=1, Neither) "Hyperbolic sine" => |a| a[0].then(Sinh);
    "cosh" ("x", 1..=1, Neither) "Hyperbolic cosine" => |a| a[0].then(Cosh);
    "tanh" ("x", 1..=1, Neither) "Hyperbolic tangent" => |a| a[0].then(Tanh);
    "sech" ("x", 1..=1, Neither) "Hyperbolic secant" => |a| 1.0 / a[0].then(Cosh);
    "csch" ("x", 1..=1, Neither) "Hyperbolic cosecant" => |a| 1.0 / a[0].then(Sinh);
    "coth" ("x", 1..=1, Neither) "Hyperbolic cotangent" => |a| 1.0 / a[0].then(Tanh);
    "arcsinh" | "asinh" | "arsinh" ("x", 1..=1, Neither) "Inverse hyperbolic sine" => |a| a[0].then(Asinh);
    "arccosh" | "acosh" | "arcosh" ("x", 1..=1, Neither) "Inverse hyperbolic cosine" => |a| a[0].then(Acosh);
    "arctanh" | "atanh" | "artanh" ("x", 1..=1, Neither) "Inverse hyperbolic tangent" => |a| a[0].then(Atanh);
    "arcsech" | "asech" ("x", 1..=1, Neither) "Inverse hyperbolic secant" => |a| (1.0 / a[0]).then(Acosh);
    "arccsch" | "acsch" ("x", 1..=1, Neither) "Inverse hyperbolic cosecant" => |a| (1.0 / a[0]).then(Asinh);
    "arccoth" | "acoth" ("x", 1..=1, Neither) "Inverse hyperbolic cotangent" => |a| (1.0 / a[0]).then(Atanh);
    "exp" ("x", 1..=1, Neither) "e to the power x" => |a| a[0].then(Exp);
    "ln" ("x", 1..=1, Neither) "Natural logarithm" => |a| a[0].then(Ln);
    "log" ("x", 1..=2, Neither) "Logarithm to base 10; log(b, x) and log_b(x) are to base b" => |a| match a {
        [base, x] => x.then(Ln) / base.then(Ln),
        _ => logarithm(a[0], LN_10, f64::log10),
    };
    "log2" ("x", 1..=1, Neither) "Logarithm to base 2" => |a| logarithm(a[0], LN_2, f64::log2);
    "log10" ("x", 1..=1, Neither) "Logarithm to base 10" => |a| logarithm(a[0], LN_10, f64::log10);
    "sqrt" ("x", 1..=1, Neither) "Square root" => |a| a[0].then(Sqrt);
    "cbrt" ("x", 1..=1, Neither) "Cube root" => |a| a[0].then(Cbrt);
    "root" ("n, x", 2..=2, Neither) "The nth root of x" => |a| a[1].with(Pow, 1.0 / a[0]);
    "pow" ("x, n", 2..=2, Neither) "x to the power n" => |a| a[0].with(Pow, a[1]);
    "hypot" ("x, y", 2..=MANY, Neither) "Distance from the origin" => |a| each(Hypot, a);
    "abs" ("x", 1..=1, Neither) "Absolute value" => |a| a[0].then(Abs);
    "sign" | "sgn" ("x", 1..=1, Neither) "−1, 0 or 1" => |a| a[0].then(Sign);
    "floor" ("x", 1..=1, Neither) "Round down" => |a| a[0].then(Floor);
    "ceil" ("x", 1..=1, Neither) "Round up" => |a| a[0].then(Ceil);
    "round" ("x", 1..=1, Neither) "Nearest whole number; ties go away from zero" => |a| a[0].then(Round);
    "fract" ("x", 1..=1, Neither) "Fractional part, x − floor(x)" => |a| a[0].with(Mod, a[0].number(1.0));
    "mod" ("a, b", 2..=2, Neither) "Remainder, with the sign of b" => |a| a[0].with(Mod, a[1]);
    "min" ("a, b, …", 1..=MANY, Neither) "Smallest" => |a| each(Min, a);
    "max" ("a, b, …", 1..=MANY, Neither) "Largest" => |a| each(Max, a);
    "clamp" ("x, low, high", 3..=3, Neither) "x, held between two limits" => |a| a[0].with(Max, a[1]).with(Min, a[2]);
    "mix" ("a, b, t", 3..=3, Neither) "Blend from a at t = 0 to b at t = 1" => |a| a[0] + (a[1] - a[0]) * a[2];
    "step" ("edge, x", 2..=2, Neither) "0 before the edge, then 1" => |a| a[0].with(AtMost, a[1]).with(Wherever, a[0] + a[1]);
    "smoothstep" ("from, to, x", 3..=3, Neither) "Smooth rise from 0 to 1" => |a| {
        let t = ((a[2] - a[0]) / (a[1] - a[0])).with(Max, a[0].number(0.0)).with(Min, a[0].number(1.0));
        t.square() * (3.0 - 2.0 * t)
    };
    "gamma" ("x", 1..=1, Neither) "Gamma function; gamma(n + 1) is n!" => |a| a[0].then(Gamma);
    "erf" ("x", 1..=1, Neither) "Error function" => |a| a[0].then(Erf);
    "nCr" ("n, k", 2..=2, Neither) "Ways to choose k things out of n" => |a| a[0].with(Choose, a[1]);
    "gcd" ("a, b, …", 1..=MANY, Neither) "Greatest common divisor" => |a| each(Gcd, a);
    "lcm" ("a, b, …", 1..=MANY, Neither) "Least common multiple" => |a| a[1..].iter().fold(a[0], |a, b| {
        (a.then(Round) * b.then(Round)).then(Abs) / a.with(Gcd, *b).with(Max, a.number(1.0))
    });
}

fn each<'g>(op: Op, arguments: &[Sym<'g>]) -> Sym<'g> {
    arguments[1..].iter().fold(arguments[0], |result, next| result.with(op, *next))
}

/// A number's logarithm is taken directly, so that `log(1000)` is exactly 3.
fn logarithm(x: Sym<'_>, ln_base: f64, direct: fn(f64) -> f64) -> Sym<'_> {
    x.constant().filter(|n| *n > 0.0).map_or_else(|| x.then(Ln) / ln_base, |n| x.number(direct(n)))
}
