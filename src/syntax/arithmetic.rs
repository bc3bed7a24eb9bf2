//! Arithmetic is parsed by meval. The operands, already trees, pass through it as numbered variables.

use meval::shunting_yard::to_rpn;
use meval::tokenizer::{Operation, Token};

use super::{Error, Expr, Kind, MAX_NESTING, Operator, Span};

/// Operands and operators, in the order typed.
#[derive(Default)]
pub struct Sequence {
    tokens: Vec<Token>,
    /// Each operand, with the operator typed before it.
    operands: Vec<Option<(Operator, Expr)>>,
    pending: Option<Operator>,
}

/// A finished subtree.
struct Branch {
    before: Operator,
    expr: Expr,
    depth: usize,
}

impl Sequence {
    pub fn operand(&mut self, expr: Expr) {
        self.tokens.push(Token::Var(self.operands.len().to_string()));
        self.operands.push(Some((self.pending.take().unwrap_or(Operator::Beside), expr)));
    }

    pub fn operator(&mut self, operator: Operator) {
        self.pending = Some(operator);
        self.tokens.push(Token::Binary(match operator {
            Operator::Plus => Operation::Plus,
            Operator::Minus => Operation::Minus,
            Operator::Times | Operator::Beside => Operation::Times,
            Operator::Divide => Operation::Div,
            Operator::Modulo => Operation::Rem,
        }));
    }

    pub fn power(&mut self) {
        self.tokens.push(Token::Binary(Operation::Pow));
    }

    pub fn negate(&mut self) {
        self.tokens.push(Token::Unary(Operation::Minus));
    }

    /// `signs` are the places of the minus signs given to `negate`.
    pub fn finish(mut self, mut signs: Vec<Span>, whole: Span) -> Result<Expr, Error> {
        let broken = || Error::new(whole.clone(), "This is not a complete expression.");
        let mut stack: Vec<Branch> = Vec::new();
        for token in to_rpn(&self.tokens).map_err(|_| broken())? {
            let branch = match token {
                Token::Var(index) => {
                    let operand = index.parse().ok().and_then(|index: usize| self.operands[index].take());
                    operand.map(|(before, expr)| Branch { before, expr, depth: 0 })
                }
                Token::Binary(operation) => {
                    stack.pop().zip(stack.pop()).map(|(right, left)| joined(left, operation, right))
                }
                _ => stack.pop().map(|Branch { before, expr, depth }| {
                    let sign =
                        signs.iter().rposition(|sign| sign.start <= expr.span.start).map(|index| signs.remove(index));
                    let span = sign.map_or(expr.span.start, |sign| sign.start)..expr.span.end;
                    Branch { before, expr: Expr { span, kind: Kind::Negate(Box::new(expr)) }, depth: depth + 1 }
                }),
            };
            match branch.ok_or_else(broken)? {
                branch if branch.depth > MAX_NESTING => return Err(Error::too_deep(whole)),
                branch => stack.push(branch),
            }
        }
        stack.pop().map(|branch| branch.expr).ok_or_else(broken)
    }
}

fn joined(left: Branch, operation: Operation, right: Branch) -> Branch {
    let span = left.expr.span.start..right.expr.span.end;
    let (kind, left_depth) = match left.expr.kind {
        _ if operation == Operation::Pow => (Kind::Power(Box::new(left.expr), Box::new(right.expr)), left.depth + 1),
        Kind::Chain(first, mut rest) if rest[0].0.is_additive() == right.before.is_additive() => {
            rest.push((right.before, right.expr));
            (Kind::Chain(first, rest), left.depth)
        }
        _ => (Kind::Chain(Box::new(left.expr), vec![(right.before, right.expr)]), left.depth + 1),
    };
    Branch { before: left.before, expr: Expr { kind, span }, depth: left_depth.max(right.depth + 1) }
}

#[cfg(test)]
mod tests {
    use crate::scene::{Answer, evaluate};

    fn random_text(rng: &mut fastrand::Rng, depth: u32) -> String {
        let mut part = || random_text(rng, depth - 1);
        if depth == 0 {
            return rng.choice(["x", "y", "2", "0.5", "3.25", "pi"]).unwrap().into();
        }
        let (a, b) = (part(), part());
        match rng.u8(0..9) {
            0 => format!("({a})"),
            1 => format!("-{a}"),
            2 => format!("{}({a})", rng.choice(["sin", "cos", "abs", "atan", "tanh"]).unwrap()),
            3 => format!("abs({a})^{}", rng.choice(["2", "-x", "0.5^y"]).unwrap()),
            4 => format!("max({a},{b})"),
            _ => format!("{a}{}{b}", rng.choice(["+", "-", "*", "/"]).unwrap()),
        }
    }

    #[test]
    fn plain_arithmetic_agrees_with_mevals_evaluator() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut compared = 0;
        for _ in 0..2000 {
            let text = random_text(&mut rng, 4);
            let expected = text.parse::<meval::Expr>().unwrap().bind2("x", "y").unwrap()(0.7, -1.3);
            if let Answer::Number(value) = evaluate(&text, &[], [0.7, -1.3]).unwrap()
                && expected.abs() < 1e9
                && value.is_finite()
            {
                assert!((value - expected).abs() <= 1e-9 * (1.0 + expected.abs()), "{text}: {value} or {expected}");
                compared += 1;
            }
        }
        assert!(compared > 1800);
    }
}
