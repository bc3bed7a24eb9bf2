//! The syntax tree. It keeps enough of the typed form to be typeset.

use super::{Heading, Span};

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub heading: Heading,
    pub body: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: Kind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// The value and its digits.
    Number(f64, String),
    Name(String),
    Brackets(Box<Expr>),
    Negate(Box<Expr>),
    /// Operators of one precedence, applied left to right. Long sums stay shallow this way.
    Chain(Box<Expr>, Vec<(Operator, Expr)>),
    Power(Box<Expr>, Box<Expr>),
    Factorial(Box<Expr>),
    Degrees(Box<Expr>),
    /// `P.x` is axis 0 and `P.y` axis 1.
    Coordinate(Box<Expr>, usize),
    Call {
        name: String,
        primes: usize,
        arguments: Vec<Expr>,
    },
    Derivative {
        variable: String,
        order: usize,
        body: Box<Expr>,
    },
    Compare(Box<Expr>, Vec<(Comparison, Expr)>),
    Logic(Connective, Vec<Expr>),
    Not(Box<Expr>),
    /// Items of the form `condition: value`, `condition` or a last `value`.
    Braces(Vec<(Expr, Option<Expr>)>),
    /// Something, then the braces that restrict it.
    Restrict(Box<Expr>, Box<Expr>),
    Point(Box<Expr>, Box<Expr>),
    List(Vec<Expr>),
    /// The first one or two items, then the last.
    Range(Vec<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Plus,
    Minus,
    Times,
    /// Multiplication without a sign.
    Beside,
    Divide,
    Modulo,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

/// Loosest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Connective {
    Or,
    Xor,
    And,
}

impl Operator {
    pub fn is_additive(self) -> bool {
        matches!(self, Self::Plus | Self::Minus)
    }
}

impl Comparison {
    pub fn symbol(self) -> &'static str {
        ["=", "≠", "<", "≤", ">", "≥"][self as usize]
    }

    /// The same comparison with its sides exchanged.
    pub fn mirrored(self) -> Self {
        [Self::Equal, Self::Unequal, Self::Greater, Self::AtLeast, Self::Less, Self::AtMost][self as usize]
    }
}

impl Connective {
    pub fn word(self) -> &'static str {
        ["or", "xor", "and"][self as usize]
    }
}

impl Expr {
    pub fn unbracketed(&self) -> &Self {
        match &self.kind {
            Kind::Brackets(inner) => inner.unbracketed(),
            _ => self,
        }
    }

    /// The value of a plain number, with or without a minus sign.
    pub fn literal(&self) -> Option<f64> {
        match &self.kind {
            Kind::Number(value, _) => Some(*value),
            Kind::Negate(inner) => inner.literal().map(|value| -value),
            _ => None,
        }
    }

    pub fn name(&self) -> Option<&str> {
        match &self.kind {
            Kind::Name(name) => Some(name),
            _ => None,
        }
    }

    pub fn children(&self) -> Vec<&Self> {
        use Kind::*;
        match &self.kind {
            Number(..) | Name(_) => Vec::new(),
            Brackets(a) | Negate(a) | Factorial(a) | Degrees(a) | Coordinate(a, _) | Not(a) => vec![a],
            Derivative { body, .. } => vec![body],
            Power(a, b) | Restrict(a, b) | Point(a, b) => vec![a, b],
            Chain(first, rest) => [&**first].into_iter().chain(rest.iter().map(|(_, next)| next)).collect(),
            Compare(first, rest) => [&**first].into_iter().chain(rest.iter().map(|(_, next)| next)).collect(),
            Call { arguments: items, .. } | Logic(_, items) | List(items) | Range(items) => items.iter().collect(),
            Braces(items) => items.iter().flat_map(|(first, value)| [first].into_iter().chain(value)).collect(),
        }
    }

    /// Calls `visitor` on this expression and all inside it, left to right.
    pub fn visit<'a>(&'a self, visitor: &mut impl FnMut(&'a Self)) {
        visitor(self);
        self.children().into_iter().for_each(|child| child.visit(visitor));
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.name() == Some(name) || self.children().into_iter().any(|child| child.mentions(name))
    }
}
