//! What a row defines, read before its body so that rows may come in any order.

use super::lexer::{self, Letter};
use super::names::{self, Names, Scope, Word};

#[derive(Clone, Debug, PartialEq)]
pub enum Heading {
    None,
    /// `a = …`
    Value(String),
    /// `f(a, b) = …`
    Function(String, Vec<String>),
    /// `A: …`
    Shape(String),
}

impl Heading {
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::None => None,
            Self::Value(name) | Self::Function(name, _) | Self::Shape(name) => Some(name),
        }
    }
}

pub fn heading(text: &str, names: &Names) -> Heading {
    lexer::letters(text).map_or(Heading::None, |letters| split(&letters, names).0)
}

/// Short names come first, because `axy=1` is an equation if `a` exists and a new name if not.
pub fn names_in<'a>(rows: impl Iterator<Item = &'a str>) -> Names {
    let rows: Vec<Vec<Letter>> = rows.filter_map(|text| lexer::letters(text).ok()).collect();
    let mut names = Names::default();
    for wants_short in [true, false] {
        let headings: Vec<Heading> = rows.iter().map(|letters| split(letters, &names).0).collect();
        for heading in headings {
            if let Some(name) = heading.name().filter(|name| is_short(name) == wants_short) {
                names.insert(name, matches!(heading, Heading::Function(..)));
            }
        }
    }
    names
}

/// One letter, with or without a subscript or digits.
fn is_short(name: &str) -> bool {
    name.chars().take_while(|c| c.is_alphabetic()).count() == 1
}

struct Cursor<'a>(&'a [Letter]);

impl Cursor<'_> {
    fn skip_spaces(&mut self) {
        self.0 = &self.0[self.0.iter().take_while(|letter| letter.is(' ')).count()..];
    }

    fn eat(&mut self, wanted: char) -> bool {
        self.skip_spaces();
        let found = self.0.first().is_some_and(|letter| letter.is(wanted));
        self.0 = &self.0[usize::from(found)..];
        found
    }

    fn word(&mut self) -> Option<String> {
        self.skip_spaces();
        let run = lexer::run(self.0);
        self.0 = &self.0[run.len()..];
        run.last().filter(|last| **last != '_').map(|_| names::canonical(&run.iter().collect::<String>()))
    }

    /// A lone `=`, or `:=`.
    fn equals(&mut self) -> bool {
        self.eat(':');
        self.eat('=') && !self.0.first().is_some_and(|letter| matches!(letter.value, '=' | '<' | '>'))
    }

    fn parameters(&mut self) -> Option<Vec<String>> {
        let mut parameters = vec![self.word()?];
        while self.eat(',') {
            parameters.push(self.word()?);
        }
        self.eat(')').then_some(parameters)
    }
}

/// The heading and the letters of the body.
pub(super) fn split<'a>(letters: &'a [Letter], names: &Names) -> (Heading, &'a [Letter]) {
    let mut cursor = Cursor(letters);
    read(&mut cursor, names).map_or((Heading::None, letters), |heading| (heading, cursor.0))
}

fn read(cursor: &mut Cursor<'_>, names: &Names) -> Option<Heading> {
    let name = cursor.word()?;
    let builtin = Scope { names: &Names::default(), parameters: &[] }.known(&name);
    let is_free =
        !names::FIXED.contains(&name.as_str()) && !matches!(builtin, Some(Word::Function(_) | Word::Callable(_)));
    let after_name = cursor.0;
    if cursor.eat(':') && !cursor.eat('=') {
        return is_free.then_some(Heading::Shape(name));
    }
    cursor.0 = after_name;
    let parameters = if cursor.eat('(') { cursor.parameters()? } else { Vec::new() };
    if !cursor.equals() {
        return None;
    }

    let scope = Scope { names, parameters: &[] };
    let run: Vec<char> = name.chars().collect();
    let is_product = !names.contains(&name) && scope.split(&run).iter().all(Option::is_some);
    let is_word =
        (run.len() >= 3 || !parameters.is_empty() || name.contains(|c: char| !c.is_alphabetic())) && !is_product;
    if !is_free || matches!(name.as_str(), "X" | "Y") || !(is_short(&name) || is_word) {
        None
    } else if !parameters.is_empty() {
        (name != "r" || parameters != ["θ"]).then_some(Heading::Function(name, parameters))
    } else if name == "r" && lexer::mentions(cursor.0, scope, &["θ", "x", "y"]) {
        None
    } else {
        Some(Heading::Value(name))
    }
}
