//! A row's tree, set as mathematics. It shows how the text was read.

use egui::{FontId, Painter};

use super::glyphs::Block;
use crate::figure::math_font;
use crate::syntax::{Expr, Heading, Kind, Operator, Statement};

const SMALLEST: f32 = 10.5;

#[derive(Clone, Copy)]
struct Setter<'a> {
    painter: &'a Painter,
    size: f32,
    /// Scripts have no room around their operators.
    is_script: bool,
}

pub fn typeset(painter: &Painter, statement: &Statement, size: f32) -> Block {
    let setter = Setter { painter, size, is_script: false };
    let heading = match &statement.heading {
        Heading::None => Block::default(),
        Heading::Value(name) => setter.name(name).then(setter.sign("=", 0.28)),
        Heading::Shape(name) => setter.name(name).then(setter.sign(":", 0.1)).then(setter.gap(0.3)),
        Heading::Function(name, parameters) => {
            let parameters = setter.listed(parameters.iter().map(|parameter| setter.name(parameter)));
            Block::row([
                setter.name(name),
                setter.gap(0.1),
                setter.fenced('(', parameters, ')'),
                setter.sign("=", 0.28),
            ])
        }
    };
    heading.then(setter.expr(&statement.body))
}

/// Unicode keeps italic letters for mathematics in a block of their own.
fn italic(letter: char) -> char {
    let shifted = |first: char, start: u32| char::from_u32(start + letter as u32 - first as u32).unwrap_or(letter);
    match letter {
        'h' => 'ℎ',
        'a'..='z' => shifted('a', 0x1d44e),
        'A'..='Z' => shifted('A', 0x1d434),
        'α'..='ω' => shifted('α', 0x1d6fc),
        _ => letter,
    }
}

fn starts_with_word(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Call { name, .. } | Kind::Name(name) => {
            name.split('_').next().is_some_and(|stem| stem.chars().count() > 1) && name != "abs"
        }
        Kind::Power(base, _) => starts_with_word(base),
        _ => false,
    }
}

fn starts_with_digit(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Power(first, _) | Kind::Factorial(first) | Kind::Degrees(first) => starts_with_digit(first),
        kind => matches!(kind, Kind::Number(..)),
    }
}

impl Setter<'_> {
    fn script(self) -> Self {
        Self { size: (0.7 * self.size).max(SMALLEST), is_script: true, ..self }
    }

    fn text(self, text: &str) -> Block {
        Block::text(self.painter, text, math_font(self.size))
    }

    fn gap(self, ems: f32) -> Block {
        Block::gap(ems * self.size)
    }

    fn sign(self, sign: &str, ems: f32) -> Block {
        let ems = if self.is_script { 0.04 } else { ems };
        Block::row([self.gap(ems), self.text(sign), self.gap(ems)]).breaking()
    }

    fn keyword(self, word: &str) -> Block {
        Block::text(self.painter, word, FontId::proportional(0.8 * self.size)).then(self.gap(0.45)).breaking()
    }

    fn name(self, name: &str) -> Block {
        let (stem, subscript) = name.split_once('_').unwrap_or((name, ""));
        let stem = if stem.chars().count() == 1 {
            self.text(&stem.chars().map(italic).collect::<String>())
        } else {
            self.text(stem)
        };
        stem.scripted(Block::default(), self.script().text(subscript), self.size)
    }

    fn listed(self, items: impl IntoIterator<Item = Block>) -> Block {
        items
            .into_iter()
            .reduce(|list, next| Block::row([list, self.text(","), self.gap(0.22).breaking(), next]))
            .unwrap_or_default()
    }

    fn fenced(self, open: char, inner: Block, close: char) -> Block {
        let bracket = |bracket: char| match inner.height() > 1.4 * self.size {
            true => Block::tall_bracket(bracket, &inner, self.size),
            false => self.text(bracket.encode_utf8(&mut [0; 4])),
        };
        let [open, close] = [open, close].map(bracket);
        Block::row([open, if inner.width < 9.0 * self.size { inner.unbreakable() } else { inner }, close])
    }

    fn bare(self, expr: &Expr) -> Block {
        self.expr(expr.unbracketed())
    }

    fn fraction(self, above: Block, below: Block) -> Block {
        Block::fraction(above, below, self.size)
    }

    fn expr(self, expr: &Expr) -> Block {
        let all = |items: &[Expr]| self.listed(items.iter().map(|item| self.expr(item)));
        match &expr.kind {
            Kind::Number(_, digits) => match digits.split_once(['e', 'E']) {
                Some((mantissa, exponent)) => {
                    let power = self.text("10").scripted(
                        self.script().text(&exponent.replace('-', "−")),
                        Block::default(),
                        self.size,
                    );
                    Block::row([self.text(mantissa), self.sign("×", 0.1), power])
                }
                None => self.text(digits),
            },
            Kind::Name(name) => self.name(name),
            Kind::Brackets(inner) => self.fenced('(', self.expr(inner), ')'),
            Kind::Negate(inner) => self.text("−").then(self.expr(inner)),
            Kind::Chain(first, rest) => self.chain(first, rest),
            Kind::Power(base, exponent) => {
                let needs_brackets = matches!(&base.kind, Kind::Number(_, digits) if digits.contains(['e', 'E']));
                let base = if needs_brackets { self.fenced('(', self.expr(base), ')') } else { self.expr(base) };
                base.scripted(self.script().bare(exponent), Block::default(), self.size)
            }
            Kind::Factorial(inner) => self.expr(inner).then(self.text("!")),
            Kind::Degrees(inner) => self.expr(inner).then(self.text("°")),
            Kind::Coordinate(point, axis) => {
                Block::row([self.expr(point), self.text("."), self.name(["x", "y"][*axis])])
            }
            Kind::Call { name, primes, arguments } => self.call(name, *primes, arguments),
            Kind::Derivative { variable, order, body } => {
                let raised = |base: Block| {
                    base.scripted(
                        self.script().text(&if *order == 1 { String::new() } else { order.to_string() }),
                        Block::default(),
                        self.size,
                    )
                };
                self.fraction(raised(self.name("d")), raised(self.name("d").then(self.name(variable))))
                    .then(self.expr(body))
            }
            Kind::Compare(first, rest) => rest.iter().fold(self.expr(first), |left, (comparison, side)| {
                Block::row([left, self.sign(comparison.symbol(), 0.28), self.expr(side)])
            }),
            Kind::Logic(connective, parts) => {
                let join = |left: Block, right: Block| {
                    Block::row([left, self.gap(0.45), self.keyword(connective.word()), right])
                };
                parts.iter().map(|part| self.expr(part)).reduce(join).unwrap_or_default()
            }
            Kind::Not(inner) => self.keyword("not").then(self.expr(inner)),
            Kind::Braces(items) => {
                let item = |(first, value): &(Expr, Option<Expr>)| {
                    self.expr(first).then(Block::row(
                        value.iter().flat_map(|value| [self.sign(":", 0.12), self.gap(0.12), self.expr(value)]),
                    ))
                };
                self.fenced('{', self.listed(items.iter().map(item)), '}')
            }
            Kind::Restrict(body, braces) => Block::row([self.expr(body), self.gap(0.4).breaking(), self.expr(braces)]),
            Kind::Point(x, y) => self.fenced('(', self.listed([self.expr(x), self.expr(y)]), ')'),
            Kind::List(items) => self.fenced('[', all(items), ']'),
            Kind::Range(items) => {
                let (first, last) = items.split_at(items.len() - 1);
                self.fenced('[', self.listed([all(first), self.text("…"), all(last)]), ']')
            }
        }
    }

    fn chain(self, first: &Expr, rest: &[(Operator, Expr)]) -> Block {
        // Brackets that only hold a fraction together are not needed once it is stacked.
        let factor = |expr: &Expr| match &expr.unbracketed().kind {
            Kind::Chain(_, inner) if inner.len() == 1 && inner[0].0 == Operator::Divide => self.bare(expr),
            _ => self.expr(expr),
        };
        let is_stacked =
            |expr: &Expr| matches!(&expr.unbracketed().kind, Kind::Chain(_, inner) if inner[0].0 == Operator::Divide);
        let start = if rest[0].0 == Operator::Divide { self.bare(first) } else { factor(first) };
        let previous = [first].into_iter().chain(rest.iter().map(|(_, expr)| expr));
        rest.iter().zip(previous).fold(start, |left, ((operator, next), previous)| {
            let between = match operator {
                Operator::Divide if self.is_script => return Block::row([left, self.text("/"), self.expr(next)]),
                Operator::Divide => return self.fraction(left, self.bare(next)),
                Operator::Plus => self.sign("+", 0.22),
                Operator::Minus => self.sign("−", 0.22),
                Operator::Modulo => self.sign("mod", 0.3),
                Operator::Beside if !starts_with_digit(next) && !is_stacked(next) => {
                    self.gap(if starts_with_word(next) || starts_with_word(previous) { 0.17 } else { 0.02 })
                }
                Operator::Beside | Operator::Times => self.sign("⋅", 0.14),
            };
            Block::row([left, between, if self.is_script { self.expr(next) } else { factor(next) }])
        })
    }

    fn call(self, name: &str, primes: usize, arguments: &[Expr]) -> Block {
        let large = |sign: &str, scale: f32| {
            Self { size: scale * self.size, ..self }.text(sign).lowered(0.25 * (scale - 1.0) * self.size)
        };
        let term = |expr: &Expr| match &expr.kind {
            Kind::Chain(_, rest) if rest[0].0.is_additive() => self.fenced('(', self.expr(expr), ')'),
            _ => self.expr(expr),
        };
        let round = |arguments: &[Expr]| {
            self.fenced('(', self.listed(arguments.iter().map(|argument| self.expr(argument))), ')')
        };
        match (name, arguments) {
            _ if primes > 0 => {
                Block::row([self.name(name), self.gap(0.12), self.text(&"′".repeat(primes.min(20))), round(arguments)])
            }
            ("sqrt", [x]) => self.bare(x).root(Block::default(), self.size),
            ("cbrt", [x]) => self.bare(x).root(self.script().script().text("3"), self.size),
            ("root", [degree, x]) => self.bare(x).root(self.script().script().bare(degree), self.size),
            ("abs", [x]) => self.fenced('|', self.bare(x), '|'),
            ("floor", [x]) => self.fenced('⌊', self.bare(x), '⌋'),
            ("ceil", [x]) => self.fenced('⌈', self.bare(x), '⌉'),
            ("log", [base, _]) => self
                .text(name)
                .scripted(Block::default(), self.script().bare(base), self.size)
                .then(round(&arguments[1..])),
            ("sum" | "prod", [n, from, to, body]) => {
                let start = Block::row([self.script().expr(n), self.script().text("="), self.script().bare(from)]);
                Block::row([
                    large(if name == "sum" { "∑" } else { "∏" }, 1.35).between(self.script().bare(to), start),
                    self.gap(0.2),
                    term(body),
                ])
            }
            ("int", [t, from, to, body]) => {
                let sign = large("∫", 1.7).scripted(self.script().bare(to), self.script().bare(from), self.size);
                Block::row([sign, self.gap(0.15), term(body), self.gap(0.2), self.name("d"), self.expr(t)])
            }
            _ => Block::row([self.name(name), self.gap(if name.len() == 1 { 0.1 } else { 0.03 }), round(arguments)]),
        }
    }
}
