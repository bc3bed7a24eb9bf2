//! A tree as LaTeX that Desmos, a typesetter and `latex_reader` all accept.

use super::latex_reader::COMMANDS;
use super::{Comparison, Connective, Expr, Heading, Kind, Operator, Statement};

pub fn to_latex(statement: &Statement) -> String {
    let heading = match &statement.heading {
        Heading::None => String::new(),
        Heading::Value(value) => format!("{}=", name(value)),
        Heading::Shape(shape) => format!("{}:", name(shape)),
        Heading::Function(function, parameters) => {
            format!("{}{}=", name(function), round(&joined(parameters, ",", |parameter| name(parameter))))
        }
    };
    heading + &latex(&statement.body)
}

fn joined<T>(items: &[T], separator: &str, write: impl Fn(&T) -> String) -> String {
    items.iter().map(write).collect::<Vec<_>>().join(separator)
}

fn round(inner: &str) -> String {
    format!("\\left({inner}\\right)")
}

fn name(name: &str) -> String {
    const STANDARD: &str = "sin cos tan sec csc cot arcsin arccos arctan sinh cosh tanh coth exp ln log min max gcd";
    match (name.split_once('_'), COMMANDS.iter().find(|(_, symbol)| *symbol == name)) {
        (Some((stem, subscript)), _) => format!("{}_{{{subscript}}}", self::name(stem).trim_end()),
        (_, Some((command, _))) => format!("\\{command} "),
        _ if STANDARD.split(' ').any(|standard| standard == name) => format!("\\{name}"),
        _ if name.chars().count() > 1 => format!("\\operatorname{{{name}}}"),
        _ => name.into(),
    }
}

/// Without the brackets that a fraction bar, root or raised position makes needless.
fn bare(expr: &Expr) -> String {
    latex(expr.unbracketed())
}

fn latex(expr: &Expr) -> String {
    match &expr.kind {
        Kind::Number(_, digits) => match digits.split_once(['e', 'E']) {
            Some((mantissa, exponent)) => round(&format!("{mantissa}\\cdot10^{{{exponent}}}")),
            None => digits.clone(),
        },
        Kind::Name(value) => name(value),
        Kind::Brackets(inner) => round(&latex(inner)),
        Kind::Negate(inner) => format!("-{}", latex(inner)),
        Kind::Chain(first, rest) => chain(first, rest),
        Kind::Power(base, exponent) => format!("{}^{{{}}}", latex(base), bare(exponent)),
        Kind::Factorial(inner) => format!("{}!", latex(inner)),
        Kind::Degrees(inner) => format!("{}^{{\\circ}}", latex(inner)),
        Kind::Coordinate(point, axis) => format!("{}.{}", latex(point), ["x", "y"][*axis]),
        Kind::Call { name: function, primes, arguments } => call(function, *primes, arguments),
        Kind::Derivative { variable, order, body } => {
            format!("\\frac{{d}}{{d{}}}", name(variable)).repeat(*order) + &latex(body)
        }
        Kind::Compare(first, rest) => {
            latex(first)
                + &joined(rest, "", |(comparison, side)| {
                    match comparison {
                        Comparison::Unequal => "\\ne ",
                        Comparison::AtMost => "\\le ",
                        Comparison::AtLeast => "\\ge ",
                        plain => plain.symbol(),
                    }
                    .to_owned()
                        + &latex(side)
                })
        }
        Kind::Logic(connective, parts) => joined(
            parts,
            match connective {
                Connective::And => "\\land ",
                Connective::Or => "\\lor ",
                Connective::Xor => "\\oplus ",
            },
            latex,
        ),
        Kind::Not(inner) => format!("\\lnot {}", latex(inner)),
        Kind::Braces(items) => {
            let item = |(first, value): &(Expr, Option<Expr>)| {
                latex(first) + &joined(value.as_slice(), "", |value| format!(":{}", latex(value)))
            };
            format!("\\left\\{{{}\\right\\}}", joined(items, ",", item))
        }
        Kind::Restrict(body, braces) => latex(body) + &latex(braces),
        Kind::Point(x, y) => round(&format!("{},{}", latex(x), latex(y))),
        Kind::List(items) => format!("\\left[{}\\right]", joined(items, ",", latex)),
        Kind::Range(items) => {
            let (first, last) = items.split_at(items.len() - 1);
            format!("\\left[{}...{}\\right]", joined(first, ",", latex), latex(&last[0]))
        }
    }
}

fn chain(first: &Expr, rest: &[(Operator, Expr)]) -> String {
    let divides_first = rest[0].0 == Operator::Divide;
    rest.iter().fold(if divides_first { bare(first) } else { latex(first) }, |left, (operator, next)| {
        let right = latex(next);
        match operator {
            Operator::Plus => format!("{left}+{right}"),
            Operator::Minus => format!("{left}-{right}"),
            Operator::Beside if !right.starts_with(|c: char| c.is_ascii_digit()) => left + &right,
            Operator::Times | Operator::Beside => format!("{left}\\cdot {right}"),
            Operator::Divide => format!("\\frac{{{left}}}{{{}}}", bare(next)),
            Operator::Modulo => name("mod") + &round(&format!("{left},{}", bare(next))),
        }
    })
}

fn call(function: &str, primes: usize, arguments: &[Expr]) -> String {
    match (function, arguments) {
        ("sqrt", [x]) if primes == 0 => format!("\\sqrt{{{}}}", bare(x)),
        ("root", [degree, x]) => format!("\\sqrt[{}]{{{}}}", bare(degree), bare(x)),
        ("abs", [x]) if primes == 0 => format!("\\left|{}\\right|", bare(x)),
        ("log", [base, x]) => format!("\\log_{{{}}}{}", bare(base), round(&bare(x))),
        ("sum" | "prod", [n, from, to, term]) => {
            round(&format!("\\{function}_{{{}={}}}^{{{}}}{}", latex(n), bare(from), bare(to), round(&bare(term))))
        }
        ("int", [t, from, to, height]) => {
            format!("\\int_{{{}}}^{{{}}}{}d{}", bare(from), bare(to), round(&bare(height)), latex(t))
        }
        _ => name(function) + &"'".repeat(primes) + &round(&joined(arguments, ",", latex)),
    }
}
