//! Tokens to a tree: everything around the arithmetic, which `arithmetic` hands to meval.

use super::arithmetic::Sequence;
use super::lexer::{Symbol, Token};
use super::names::Word;
use super::{Connective, Error, Expr, FORMS, Kind, MAX_NESTING, Operator, Span};
use crate::math::Function;

type Parsed = Result<Expr, Error>;

pub fn parse(tokens: &[Token], row_length: usize) -> Parsed {
    let mut parser = Parser { tokens, at: 0, bars: 0, depth: 0, row_length };
    let expr = parser.logic(Connective::Or)?;
    if parser.at < tokens.len() {
        return Err(parser.stray());
    }
    if depth(&expr) > 4 * MAX_NESTING { Err(Error::too_deep(expr.span)) } else { Ok(expr) }
}

fn depth(expr: &Expr) -> usize {
    let (mut level, mut depth) = (vec![expr], 0);
    while !level.is_empty() {
        level = level.into_iter().flat_map(Expr::children).collect();
        depth += 1;
    }
    depth
}

/// How far a run of arithmetic goes.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Sum,
    /// Up to the next plus or minus.
    Term,
    /// Up to the next operator or function: the argument in `sin 2x`.
    Product,
}

struct Parser<'a> {
    tokens: &'a [Token],
    at: usize,
    /// The absolute-value bars open inside the current brackets.
    bars: usize,
    depth: usize,
    row_length: usize,
}

impl<'a> Parser<'a> {
    fn peek(&self, offset: usize) -> Option<&'a Symbol> {
        self.tokens.get(self.at + offset).map(|token| &token.symbol)
    }

    fn eat(&mut self, symbol: Symbol) -> bool {
        let found = self.peek(0) == Some(&symbol);
        self.at += usize::from(found);
        found
    }

    fn span(&self, index: usize) -> Span {
        self.tokens.get(index).map_or(0..self.row_length, |token| token.span.clone())
    }

    /// The tokens from `start` up to here.
    fn since(&self, start: usize) -> Span {
        let first = self.span(start);
        first.start..self.span(self.at - 1).end.max(first.end)
    }

    fn node(&self, start: usize, kind: Kind) -> Expr {
        Expr { kind, span: self.since(start) }
    }

    /// Explains a token that no rule took.
    fn stray(&self) -> Error {
        let number = |index: usize| match self.tokens.get(index).map(|token| &token.symbol) {
            Some(Symbol::Number(_, digits)) => Some(digits),
            _ => None,
        };
        let message = match (self.peek(0), number(self.at.wrapping_sub(1)), number(self.at + 1)) {
            (Some(Symbol::Mark(',')), Some(whole), Some(part)) => {
                format!("Use a decimal point, not a comma: {whole}.{part}")
            }
            (Some(Symbol::Mark(',')), ..) => {
                "A comma belongs inside brackets. To combine conditions, write “and”.".into()
            }
            (Some(Symbol::Mark(':')), ..) => "Only a name of your own can stand before a colon, as in A: x<1.".into(),
            (Some(Symbol::Mark('\'')), ..) => "A prime goes after a function that a row defines, as in f'(x).".into(),
            (Some(Symbol::Mark('…')), ..) => "A range needs square brackets, as in [1...10].".into(),
            _ => "This does not belong here.".into(),
        };
        Error::new(self.span(self.at), message)
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        if self.depth > MAX_NESTING {
            return Err(Error::too_deep(self.span(self.at)));
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    fn logic(&mut self, connective: Connective) -> Parsed {
        let start = self.at;
        let mut parts = Vec::new();
        loop {
            parts.push(match connective {
                Connective::Or => self.logic(Connective::Xor),
                Connective::Xor => self.logic(Connective::And),
                Connective::And => self.relation(),
            }?);
            if connective == Connective::Or && self.at_double_bar() {
                self.at += 2;
            } else if !self.eat(Symbol::Connective(connective)) {
                return Ok(if parts.len() == 1 {
                    parts.remove(0)
                } else {
                    self.node(start, Kind::Logic(connective, parts))
                });
            }
        }
    }

    /// Whether `||` means or here, unlike in `2||x|-1|`.
    fn at_double_bar(&self) -> bool {
        let is_bar = |symbol: &Symbol| *symbol == Symbol::Mark('|');
        let rest = || self.tokens[self.at + 2..].iter().map(|token| &token.symbol);
        self.bars == 0
            && [0, 1].iter().all(|&offset| self.peek(offset).is_some_and(is_bar))
            && (rest().any(|symbol| matches!(symbol, Symbol::Comparison(_))) || !rest().any(is_bar))
    }

    fn relation(&mut self) -> Parsed {
        let start = self.at;
        if self.eat(Symbol::Not) || self.eat(Symbol::Mark('!')) {
            let inner = self.nested(Self::relation)?;
            return Ok(self.node(start, Kind::Not(Box::new(inner))));
        }
        let mut expr = self.arithmetic(Reach::Sum)?;
        let mut rest = Vec::new();
        while let Some(Symbol::Comparison(comparison)) = self.peek(0) {
            self.at += 1;
            rest.push((*comparison, self.arithmetic(Reach::Sum)?));
        }
        if !rest.is_empty() {
            expr = self.node(start, Kind::Compare(Box::new(expr), rest));
        }
        for _ in 0..MAX_NESTING {
            if matches!(self.peek(0), Some(Symbol::Open('{', _))) {
                let braces = self.primary()?;
                expr = self.node(start, Kind::Restrict(Box::new(expr), Box::new(braces)));
            }
        }
        Ok(expr)
    }

    /// Whether only braces without values are left of this relation.
    fn at_restriction(&self) -> bool {
        let mut offset = 0;
        while let Some(Symbol::Open('{', length)) = self.peek(offset) {
            let end = offset + length;
            while offset < end {
                offset += 1;
                match self.peek(offset) {
                    Some(Symbol::Open(_, inner)) => offset += inner,
                    Some(Symbol::Mark(':')) => return false,
                    _ => {}
                }
            }
            offset += 1;
        }
        offset > 0
            && matches!(
                self.peek(offset),
                None | Some(Symbol::Close | Symbol::Connective(_) | Symbol::Mark(',' | ':' | '|'))
            )
    }

    fn starts_operand(&self, offset: usize) -> bool {
        use Symbol::*;
        matches!(self.peek(offset), Some(Number(..) | Word(_) | Derivative(..) | Open(..) | Mark('√' | '∛')))
    }

    /// Whether a factor follows with no sign before it.
    fn at_factor(&self) -> bool {
        let after_number = matches!(self.tokens[self.at - 1].symbol, Symbol::Number(..));
        match self.peek(0) {
            // Inside bars a bar closes, except as in |2|x|-1|.
            Some(Symbol::Mark('|')) if self.bars > 0 => {
                after_number
                    && self.tokens[self.at - 2].symbol == Symbol::Mark('|')
                    && self.starts_operand(1)
                    && self.tokens[self.at..].iter().filter(|token| token.symbol == Symbol::Mark('|')).count()
                        > self.bars
            }
            Some(Symbol::Mark('|')) => !self.at_double_bar(),
            _ => self.starts_operand(0) && !self.at_restriction(),
        }
    }

    fn arithmetic(&mut self, reach: Reach) -> Parsed {
        let start = self.at;
        let (mut sequence, mut signs) = (Sequence::default(), Vec::new());
        loop {
            while let Some(Symbol::Operator(sign @ (Operator::Plus | Operator::Minus))) = self.peek(0) {
                if *sign == Operator::Minus {
                    signs.push(self.span(self.at));
                    sequence.negate();
                }
                self.at += 1;
            }
            sequence.operand(self.nested(Self::operand)?);
            let at_function = matches!(
                self.peek(0),
                Some(Symbol::Word(Word::Function(_) | Word::Callable(_)) | Symbol::Derivative(..))
            );
            match (self.peek(0), &self.tokens[self.at - 1].symbol) {
                (Some(Symbol::Mark('^')), _) => sequence.power(),
                (Some(Symbol::Operator(operator)), _)
                    if reach == Reach::Sum || (reach == Reach::Term && !operator.is_additive()) =>
                {
                    sequence.operator(*operator);
                }
                (Some(Symbol::Number(..)), Symbol::Number(..)) => {
                    return Err(Error::new(
                        self.span(self.at),
                        "Two numbers stand side by side. Put an operator between them.",
                    ));
                }
                _ if self.at_factor() && !(reach == Reach::Product && at_function) => {
                    sequence.operator(Operator::Beside);
                    continue;
                }
                _ => return sequence.finish(signs, self.since(start)),
            }
            self.at += 1;
        }
    }

    fn operand(&mut self) -> Parsed {
        let start = self.at;
        let mut expr = self.primary()?;
        for _ in 0..MAX_NESTING {
            let kind = match self.peek(0) {
                Some(Symbol::Mark('!')) => Kind::Factorial(Box::new(expr)),
                Some(Symbol::Mark('°')) => Kind::Degrees(Box::new(expr)),
                Some(Symbol::Coordinate(axis)) => Kind::Coordinate(Box::new(expr), *axis),
                _ => return Ok(expr),
            };
            self.at += 1;
            expr = self.node(start, kind);
        }
        Err(Error::too_deep(expr.span))
    }

    fn primary(&mut self) -> Parsed {
        let start = self.at;
        if !self.starts_operand(0) && self.peek(0) != Some(&Symbol::Mark('|')) {
            return Err(self.missing_operand());
        }
        self.at += 1;
        let kind = match &self.tokens[start].symbol {
            Symbol::Number(value, digits) => Kind::Number(*value, digits.clone()),
            // The textbook's y(x) = … and r(θ) = … name their argument.
            Symbol::Word(Word::Value(name)) if start == 0 && self.names_its_argument(name) => {
                self.at += 3;
                Kind::Name(name.clone())
            }
            Symbol::Word(Word::Value(name)) => Kind::Name(name.clone()),
            Symbol::Word(Word::Function(name)) => self.function(name, start)?,
            Symbol::Word(Word::Callable(name)) => {
                let primes = self.primes();
                if !matches!(self.peek(0), Some(Symbol::Open('(', _))) {
                    return Err(Error::unfinished(
                        self.span(start),
                        format!(
                            "Write this with brackets: {name}({}).",
                            FORMS.iter().find(|form| form.name == name).map_or("…", |form| form.parameters)
                        ),
                    ));
                }
                Kind::Call { name: name.clone(), primes, arguments: self.arguments()? }
            }
            Symbol::Derivative(variable, order) => Kind::Derivative {
                variable: variable.clone(),
                order: *order,
                body: Box::new(self.arithmetic(Reach::Term)?),
            },
            Symbol::Open(bracket, _) => self.bracketed(*bracket, start)?,
            Symbol::Mark('|') => {
                self.bars += 1;
                let inner = self.arithmetic(Reach::Sum)?;
                self.bars -= 1;
                if !self.eat(Symbol::Mark('|')) {
                    return Err(Error::unfinished(self.span(start), "Close this absolute value with another |."));
                }
                call("abs", vec![inner])
            }
            root => call(if *root == Symbol::Mark('√') { "sqrt" } else { "cbrt" }, vec![self.nested(Self::operand)?]),
        };
        Ok(self.node(start, kind))
    }

    fn names_its_argument(&self, name: &str) -> bool {
        let argument = Symbol::Word(Word::Value(if name == "r" { "θ" } else { "x" }.into()));
        matches!(name, "y" | "r")
            && self.peek(0) == Some(&Symbol::Open('(', 2))
            && self.peek(1) == Some(&argument)
            && matches!(self.peek(3), Some(Symbol::Comparison(_)))
    }

    fn missing_operand(&self) -> Error {
        let before = self.span(self.at.wrapping_sub(1));
        match self.peek(0) {
            None if self.at == 0 => Error::unfinished(before, "Type an expression."),
            None | Some(Symbol::Close) => Error::unfinished(before, "Something is missing after this."),
            Some(Symbol::Mark('\'' | '…' | ':')) => self.stray(),
            _ => Error::new(self.span(self.at), "Something is missing before this."),
        }
    }

    fn primes(&mut self) -> usize {
        std::iter::from_fn(|| self.eat(Symbol::Mark('\'')).then_some(())).count()
    }

    /// `sin x`, `sin(x)`, `sin^2 x`, `sin^-1 x` or `log_b x`.
    fn function(&mut self, name: &str, start: usize) -> Result<Kind, Error> {
        let mut arguments = Vec::new();
        if name == "log" && self.eat(Symbol::Mark('_')) {
            arguments.push(self.nested(Self::primary)?);
        }
        let primes = self.primes();
        let mut exponent = None;
        if self.eat(Symbol::Mark('^')) {
            let (sign, negative) = (self.at, self.eat(Symbol::Operator(Operator::Minus)));
            let power = self.nested(Self::primary)?;
            exponent = Some(if negative { self.node(sign, Kind::Negate(Box::new(power))) } else { power });
        }
        let inverts = exponent.as_ref().is_some_and(|power| power.unbracketed().literal() == Some(-1.0));
        let inverse = Function::named(name).and_then(Function::inverse).filter(|_| inverts);
        match self.peek(0) {
            Some(Symbol::Open('(', _)) => arguments.extend(self.arguments()?),
            None => {
                return Err(Error::unfinished(self.span(start), format!("{name} needs an argument, as in {name}(x).")));
            }
            Some(Symbol::Comparison(_)) => {
                return Err(Error::new(
                    self.span(start),
                    format!("{name} is a function. Give it an argument, or pick another name."),
                ));
            }
            _ => arguments.push(self.arithmetic(Reach::Product)?),
        }
        let call = Kind::Call { name: inverse.map_or(name, |inverse| inverse.names[0]).into(), primes, arguments };
        Ok(match exponent.filter(|_| inverse.is_none()) {
            Some(exponent) => Kind::Power(Box::new(self.node(start, call)), Box::new(exponent)),
            None => call,
        })
    }

    fn arguments(&mut self) -> Result<Vec<Expr>, Error> {
        self.at += 1;
        self.items(|parser| parser.logic(Connective::Or))
    }

    /// Items with commas between them, then the closing bracket.
    fn items<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T, Error>) -> Result<Vec<T>, Error> {
        let bars = std::mem::take(&mut self.bars);
        let mut items = vec![item(self)?];
        while self.eat(Symbol::Mark(',')) {
            items.push(item(self)?);
        }
        self.bars = bars;
        if self.eat(Symbol::Close) { Ok(items) } else { Err(self.stray()) }
    }

    fn bracketed(&mut self, bracket: char, start: usize) -> Result<Kind, Error> {
        let any = |parser: &mut Self| parser.logic(Connective::Or);
        match bracket {
            '{' => Ok(Kind::Braces(self.items(|parser| {
                Ok((any(parser)?, parser.eat(Symbol::Mark(':')).then(|| any(parser)).transpose()?))
            })?)),
            '[' => self.list(start),
            '⌊' => Ok(call("floor", self.items(any)?)),
            '⌈' => Ok(call("ceil", self.items(any)?)),
            _ => {
                let mut items = self.items(any)?.into_iter().map(Box::new);
                match (items.next(), items.next(), items.next()) {
                    (Some(inner), None, _) => Ok(Kind::Brackets(inner)),
                    (Some(x), Some(y), None) => Ok(Kind::Point(x, y)),
                    _ => Err(Error::new(self.since(start), "A point has two coordinates. For a list, use [ ].")),
                }
            }
        }
    }

    /// `[1,2,5]`, `[1...10]` or `[1,3,...,9]`. With one item, square brackets just group.
    fn list(&mut self, start: usize) -> Result<Kind, Error> {
        let (mut items, mut dots) = (Vec::new(), Vec::new());
        self.items(|parser| {
            if parser.peek(0) != Some(&Symbol::Mark('…')) {
                items.push(parser.logic(Connective::Or)?);
            }
            if parser.eat(Symbol::Mark('…')) {
                parser.eat(Symbol::Mark(','));
                dots.push(items.len());
                items.push(parser.logic(Connective::Or)?);
            }
            Ok(())
        })?;
        match (dots.as_slice(), items.len()) {
            ([], 1) => Ok(Kind::Brackets(Box::new(items.remove(0)))),
            ([], _) => Ok(Kind::List(items)),
            ([1], 2) | ([2], 3) => Ok(Kind::Range(items)),
            _ => Err(Error::new(self.since(start), "Write a range as [1...10] or [1, 3...9].")),
        }
    }
}

fn call(name: &str, arguments: Vec<Expr>) -> Kind {
    Kind::Call { name: name.into(), primes: 0, arguments }
}
