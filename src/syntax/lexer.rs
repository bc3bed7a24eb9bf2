//! Characters to tokens. Text from word processors and web pages is made plain first.

use unicode_normalization::UnicodeNormalization;

use super::names::{self, Scope, Word};
use super::{Comparison, Connective, Error, MAX_NESTING, MAX_ROW_BYTES, Operator, Span, latex_reader};

/// A plain character, with the place in the row that it came from.
#[derive(Clone, Debug)]
pub struct Letter {
    pub value: char,
    pub span: Span,
}

impl Letter {
    pub fn is(&self, value: char) -> bool {
        self.value == value
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Symbol {
    Number(f64, String),
    Word(Word),
    Operator(Operator),
    Comparison(Comparison),
    Connective(Connective),
    Not,
    /// `d/dx`, with its variable and order.
    Derivative(String, usize),
    Coordinate(usize),
    /// A bracket, with how many tokens ahead its partner is.
    Open(char, usize),
    Close,
    /// One of `^ ! ° ' | , : _ … √ ∛`.
    Mark(char),
}

#[derive(Clone, Debug)]
pub struct Token {
    pub symbol: Symbol,
    pub span: Span,
}

const SUPERSCRIPTS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿˣʸ";
const SUBSCRIPTS: &str = "₀₁₂₃₄₅₆₇₈₉";

pub fn letters(text: &str) -> Result<Vec<Letter>, Error> {
    if text.len() > MAX_ROW_BYTES {
        return Err(Error::new(0..text.len(), format!("A row holds at most {MAX_ROW_BYTES} characters.")));
    }
    let mut letters = Vec::with_capacity(text.len());
    let mut previous = ' ';
    for (start, typed) in text.char_indices() {
        let span = start..start + typed.len_utf8();
        let mut push = |value: char| letters.push(Letter { value, span: span.clone() });
        let starts = |script: &str| script.contains(typed) && !script.contains(previous);
        let ends = |script: &str, next: &str| script.contains(typed) && !next.starts_with(|c| script.contains(c));
        match typed {
            ' '..='~' | '…' => push(typed),
            '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{ad}' => {}
            '¼'..='¾' | '⅐'..='⅞' => "(".chars().chain(typed.nfkc().map(plain)).chain([')']).for_each(push),
            'º' | '˚' => push('°'),
            _ => {
                let (raised, lowered) =
                    (if starts(SUPERSCRIPTS) { "^(" } else { "" }, starts(SUBSCRIPTS).then_some('_'));
                let next = &text[span.end..];
                let parts_digits = ends(SUBSCRIPTS, next) && next.starts_with(|c: char| c.is_ascii_digit());
                let close = ends(SUPERSCRIPTS, next).then_some(')').or(parts_digits.then_some(' '));
                raised.chars().chain(lowered).chain(typed.nfkc().map(plain)).chain(close).for_each(push);
            }
        }
        previous = typed;
    }
    if latex_reader::is_latex(text) { latex_reader::to_plain(&letters) } else { Ok(letters) }
}

fn plain(typed: char) -> char {
    match typed {
        '−' | '–' | '—' | '‐' | '‒' => '-',
        '×' | '·' | '⋅' | '∗' | '∙' | '•' => '*',
        '÷' | '⁄' | '∕' => '/',
        '′' | '’' | '‘' => '\'',
        '⩽' | '≦' => '≤',
        '⩾' | '≧' => '≥',
        '∣' | '│' => '|',
        'ˆ' => '^',
        _ if typed.is_whitespace() => ' ',
        _ => typed,
    }
}

/// The letters, digits and underscores at the start, if they begin with a letter.
pub fn run(letters: &[Letter]) -> Vec<char> {
    let starts = letters.first().is_some_and(|letter| letter.value.is_alphabetic());
    let values = letters.iter().map(|letter| letter.value);
    values.take_while(|c| starts && (c.is_alphabetic() || c.is_ascii_digit() || *c == '_')).collect()
}

/// Whether any of the `wanted` values is named, however broken the rest is.
pub fn mentions(mut letters: &[Letter], scope: Scope<'_>, wanted: &[&str]) -> bool {
    while !letters.is_empty() {
        let run = run(letters);
        let stem = run.split(|c| *c == '_').next().filter(|stem| stem.len() == run.len()).unwrap_or_default();
        if scope
            .split(stem)
            .iter()
            .any(|word| matches!(word, Some(Word::Value(name)) if wanted.contains(&name.as_str())))
        {
            return true;
        }
        letters = &letters[run.len().max(1) + usize::from(letters[0].is('.') && letters.len() > 1)..];
    }
    false
}

pub fn tokens(letters: &[Letter], scope: Scope<'_>) -> Result<Vec<Token>, Error> {
    let values: Vec<char> = letters.iter().map(|letter| letter.value).collect();
    let mut lexer = Lexer { letters, values: &values, at: 0, scope, tokens: Vec::new(), open: Vec::new() };
    while lexer.at < letters.len() {
        lexer.next()?;
    }
    match lexer.open.pop().map(|index| &lexer.tokens[index]) {
        Some(Token { symbol: Symbol::Open(bracket, _), span }) => {
            Err(Error::unfinished(span.clone(), format!("Close this bracket with {}", closer(*bracket))))
        }
        _ => Ok(lexer.tokens),
    }
}

fn closer(bracket: char) -> char {
    match bracket {
        '(' => ')',
        '[' => ']',
        '⌊' => '⌋',
        '⌈' => '⌉',
        _ => '}',
    }
}

/// Longer spellings come before those that they start with.
const SIGNS: &[(&[&str], Symbol)] = {
    use Symbol::Mark;
    &[
        (&["...", "..", "…"], Mark('…')),
        (&["**", "^"], Mark('^')),
        (&["<=", "=<", "≤"], Symbol::Comparison(Comparison::AtMost)),
        (&[">=", "=>", "≥"], Symbol::Comparison(Comparison::AtLeast)),
        (&["!=", "<>", "≠"], Symbol::Comparison(Comparison::Unequal)),
        (&["==", "="], Symbol::Comparison(Comparison::Equal)),
        (&["<"], Symbol::Comparison(Comparison::Less)),
        (&[">"], Symbol::Comparison(Comparison::Greater)),
        (&["&&", "&", "∧", "∩"], Symbol::Connective(Connective::And)),
        (&["∨", "∪"], Symbol::Connective(Connective::Or)),
        (&["⊕", "⊻"], Symbol::Connective(Connective::Xor)),
        (&["¬"], Symbol::Not),
        (&["+"], Symbol::Operator(Operator::Plus)),
        (&["-"], Symbol::Operator(Operator::Minus)),
        (&["*"], Symbol::Operator(Operator::Times)),
        (&["/"], Symbol::Operator(Operator::Divide)),
        (&["%"], Symbol::Operator(Operator::Modulo)),
        (&[".x"], Symbol::Coordinate(0)),
        (&[".y"], Symbol::Coordinate(1)),
    ]
};

struct Lexer<'a> {
    letters: &'a [Letter],
    values: &'a [char],
    at: usize,
    scope: Scope<'a>,
    tokens: Vec<Token>,
    /// The tokens of the brackets that are still open.
    open: Vec<usize>,
}

impl Lexer<'_> {
    fn peek(&self, offset: usize) -> char {
        self.values.get(self.at + offset).copied().unwrap_or('\0')
    }

    fn spells(&self, offset: usize, text: &str) -> bool {
        text.chars().enumerate().all(|(index, c)| self.peek(offset + index) == c)
    }

    fn count(&self, offset: usize, test: impl Fn(char) -> bool) -> usize {
        (offset..).take_while(|&index| test(self.peek(index))).count()
    }

    fn text(&self, from: usize, to: usize) -> String {
        self.values[self.at + from..self.at + to].iter().collect()
    }

    fn span(&self, length: usize) -> Span {
        let letters = &self.letters[self.at..self.at + length];
        letters[0].span.start..letters[length - 1].span.end.max(letters[0].span.end)
    }

    fn push(&mut self, symbol: Symbol, length: usize) -> Result<(), Error> {
        self.tokens.push(Token { symbol, span: self.span(length) });
        self.at += length;
        Ok(())
    }

    fn skip(&mut self, length: usize) -> Result<(), Error> {
        self.at += length;
        Ok(())
    }

    fn next(&mut self) -> Result<(), Error> {
        let spelled = |(spellings, symbol): &(&[&str], Symbol)| {
            spellings.iter().find(|text| self.spells(0, text)).map(|text| (symbol.clone(), text.chars().count()))
        };
        match self.peek(0) {
            ' ' => self.skip(1),
            ';' if self.count(1, |c| c == ' ') + self.at + 1 == self.values.len() => self.skip(1),
            '0'..='9' => self.number(),
            '.' if self.peek(1).is_ascii_digit() => self.number(),
            '∞' => self.push(Symbol::Word(Word::Value("∞".into())), 1),
            '(' | '[' | '{' | '⌊' | '⌈' if self.open.len() >= MAX_NESTING => Err(Error::too_deep(self.span(1))),
            bracket @ ('(' | '[' | '{' | '⌊' | '⌈') => {
                self.open.push(self.tokens.len());
                self.push(Symbol::Open(bracket, 0), 1)
            }
            ')' | ']' | '}' | '⌋' | '⌉' => self.close(),
            letter if letter.is_alphabetic() => self.words(),
            other => match SIGNS.iter().find_map(spelled) {
                Some((symbol, length)) => self.push(symbol, length),
                None if "!°'|,:_√∛".contains(other) => self.push(Symbol::Mark(other), 1),
                None if other == '.' => {
                    Err(Error::unfinished(self.span(1), "A decimal point needs a digit beside it."))
                }
                None if "~∼".contains(other) => Err(Error::new(self.span(1), "Regressions are not supported.")),
                None if other == '±' => Err(Error::new(self.span(1), "For both signs, multiply by the list [1, -1].")),
                None => Err(Error::new(
                    self.span(1),
                    format!("The character {} has no meaning here.", other.escape_debug()),
                )),
            },
        }
    }

    fn close(&mut self) -> Result<(), Error> {
        let (end, span, typed) = (self.tokens.len(), self.span(1), self.peek(0));
        match self.open.pop().map(|start| (start, &mut self.tokens[start].symbol)) {
            Some((start, Symbol::Open(bracket, length))) if closer(*bracket) == typed => *length = end - start,
            Some((_, Symbol::Open(bracket, _))) => {
                return Err(Error::new(span, format!("Close the {bracket} with {} first.", closer(*bracket))));
            }
            _ => return Err(Error::new(span, "This bracket closes nothing. Remove it, or open one before it.")),
        }
        self.push(Symbol::Close, 1)
    }

    fn number(&mut self) -> Result<(), Error> {
        let digits = |offset: usize| self.count(offset, |c| c.is_ascii_digit());
        let mut length = digits(0);
        if self.peek(length) == '.' && self.peek(length + 1) != '.' {
            length += 1 + digits(length + 1);
        }
        let sign = usize::from(matches!(self.peek(length + 1), '+' | '-'));
        if matches!(self.peek(length), 'e' | 'E') && digits(length + 1 + sign) > 0 {
            length += 1 + sign + digits(length + 1 + sign);
        }
        let text = self.text(0, length);
        let mantissa_is_zero =
            text.split(['e', 'E']).next().is_some_and(|digits| !digits.contains(|c| ('1'..='9').contains(&c)));
        match text.parse::<f64>() {
            Ok(value) if value.is_normal() || mantissa_is_zero => self.push(Symbol::Number(value, text), length),
            _ => Err(Error::new(self.span(length), "Numbers must lie between 1e-307 and 1e308 in size, or be 0.")),
        }
    }

    /// `d/dx` or `d^2/dx^2`.
    fn derivative(&self) -> Option<(Symbol, usize)> {
        let power = |offset: usize| match (self.peek(offset), self.peek(offset + 1)) {
            ('^', '(') if self.peek(offset + 3) == ')' => (self.peek(offset + 2).to_digit(10), 4),
            ('^', digit) => (digit.to_digit(10), 2),
            _ => (Some(1), 0),
        };
        let (order, above) = power(1);
        let variable = self.peek(above + 3);
        let (again, below) = power(above + 4);
        let matches = self.peek(0) == 'd' && self.spells(1 + above, "/d") && variable.is_alphabetic() && order == again;
        matches.then_some((Symbol::Derivative(variable.to_string(), order? as usize), above + 4 + below))
    }

    fn words(&mut self) -> Result<(), Error> {
        if let Some(module) = ["np.", "numpy.", "math.", "Math."].into_iter().find(|module| self.spells(0, module)) {
            return self.skip(module.len());
        } else if let Some((symbol, length)) = self.derivative() {
            return self.push(symbol, length);
        }
        let run = run(&self.letters[self.at..]);
        let stem = self.count(0, char::is_alphabetic);
        match self.text(0, stem).to_lowercase().as_str() {
            "and" => return self.push(Symbol::Connective(Connective::And), stem),
            "or" => return self.push(Symbol::Connective(Connective::Or), stem),
            "xor" => return self.push(Symbol::Connective(Connective::Xor), stem),
            "not" => return self.push(Symbol::Not, stem),
            word if self.scope.names.contains(word) || self.scope.split(&run).iter().all(Option::is_some) => {}
            "for" | "where" | "when" => {
                return Err(Error::new(self.span(stem), "Put the condition in braces, as in y = x {x > 0}."));
            }
            "lim" => {
                return Err(Error::new(
                    self.span(stem),
                    "There are no limits here. Graph the expression and trace it.",
                ));
            }
            _ => {}
        }
        if let Some(message) =
            (self.peek(run.len()) == '(' && run.len() < 40).then(|| self.scope.misspelling(&run)).flatten()
        {
            return Err(Error::new(self.span(run.len()), message));
        }
        let (start, end) = (self.at, self.at + run.len());
        while self.at < end && self.peek(0).is_alphabetic() {
            self.word(&run[self.at - start..])?;
        }
        Ok(())
    }

    fn word(&mut self, run: &[char]) -> Result<(), Error> {
        let (word, length) = self.scope.longest(run).unwrap_or((Word::Value(run[0].to_string()), 1));
        let digits = self.count(length, |c| c.is_ascii_digit());
        match word {
            Word::Function(_) => self.push(Symbol::Word(word), length),
            _ if self.peek(length) == '_' => {
                let numeric = self.count(length + 1, |c| c.is_ascii_digit());
                let subscript = if numeric > 0 { numeric } else { self.count(length + 1, char::is_alphanumeric) };
                if subscript == 0 {
                    return Err(Error::unfinished(self.span(length + 1), "Type a subscript after _, as in a_1."));
                }
                let name = names::canonical(&self.text(0, length + 1 + subscript));
                self.push(Symbol::Word(Word::Value(name)), length + 1 + subscript)
            }
            Word::Value(name) if digits > 0 => {
                let n = self.text(length, length + digits);
                Err(Error::new(self.span(length + digits), format!("Write {name}^{n}, {name}*{n} or {name}_{n}.")))
            }
            _ => self.push(Symbol::Word(word), length),
        }
    }
}
