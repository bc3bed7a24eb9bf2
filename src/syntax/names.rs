//! Which names exist, and how a run of letters splits into them.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use crate::math::{FUNCTIONS, Function};

/// A named construct whose arguments are not all numbers.
pub struct Form {
    pub name: &'static str,
    pub parameters: &'static str,
    pub arity: RangeInclusive<usize>,
    pub help: &'static str,
}

const fn form(name: &'static str, parameters: &'static str, arity: RangeInclusive<usize>, help: &'static str) -> Form {
    Form { name, parameters, arity, help }
}

pub static FORMS: &[Form] = &[
    form("if", "condition, a, b", 2..=3, "a where the condition holds, else b"),
    form("sum", "n, from, to, term", 4..=4, "Sum of the terms as n counts up"),
    form("prod", "n, from, to, factor", 4..=4, "Product of the factors as n counts up"),
    form("int", "t, from, to, height", 4..=4, "Definite integral over t"),
    form("disc", "centre, radius", 2..=2, "A filled circle"),
    form("rectangle", "corner, opposite", 2..=2, "A filled rectangle"),
    form("polygon", "P, Q, R, …", 1..=usize::MAX, "A filled polygon through points, or a list of them"),
    form("halfplane", "P, Q", 2..=2, "All that lies left of the line from P to Q"),
    form("move", "A, dx, dy", 3..=3, "A shape moved"),
    form("rotate", "A, angle", 2..=2, "A shape turned anticlockwise about the origin"),
    form("scale", "A, s", 2..=3, "A shape scaled about the origin; scale(A, sx, sy) stretches it"),
    form("grid", "A, dx, dy", 3..=3, "Copies every dx across and dy up; 0 means no repetition"),
    form("ring", "A, n", 2..=2, "n copies turned about the origin"),
    form("spiral", "A, n, r0, dr, turn", 5..=5, "Copy i moved to radius r0 + i·dr, angle i·turn"),
    form("sunflower", "A, n, c", 3..=3, "Copy i moved to radius c·√i, turning by the golden angle"),
];

/// Words for symbols. Letter case does not matter.
const SPELLED: &[(&str, &str)] = &[
    ("pi", "π"),
    ("tau", "τ"),
    ("theta", "θ"),
    ("inf", "∞"),
    ("infinity", "∞"),
    ("alpha", "α"),
    ("beta", "β"),
    ("delta", "δ"),
    ("epsilon", "ε"),
    ("lambda", "λ"),
    ("rho", "ρ"),
    ("sigma", "σ"),
    ("phi", "φ"),
    ("omega", "ω"),
];

/// Names with a meaning that no row can change.
pub(super) const FIXED: &[&str] = &["x", "y", "θ", "e", "π", "τ", "∞"];

/// The names that rows define, and whether each is a function.
#[derive(Clone, Debug, Default)]
pub struct Names {
    is_function: FxHashMap<String, bool>,
    longest: usize,
}

impl Names {
    pub fn insert(&mut self, name: &str, is_function: bool) {
        self.longest = self.longest.max(name.chars().count());
        self.is_function.insert(name.to_owned(), is_function);
    }

    pub fn contains(&self, name: &str) -> bool {
        self.is_function.contains_key(name)
    }

    /// Each name, and whether it is a function.
    pub fn iter(&self) -> impl Iterator<Item = (&str, bool)> {
        self.is_function.iter().map(|(name, is_function)| (name.as_str(), *is_function))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Word {
    Value(String),
    /// A built-in function of numbers. Its brackets may be left out.
    Function(&'static str),
    /// A form or a user's function.
    Callable(String),
}

#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub names: &'a Names,
    pub parameters: &'a [String],
}

pub(super) fn spelled(word: &str) -> &str {
    SPELLED.iter().find(|(spelling, _)| spelling.eq_ignore_ascii_case(word)).map_or(word, |(_, symbol)| symbol)
}

/// A name in its one written form: `omega_0` is `ω_0`.
pub(super) fn canonical(word: &str) -> String {
    match word.split_once('_') {
        Some((stem, subscript)) => format!("{}_{subscript}", spelled(stem)),
        None => spelled(word).to_owned(),
    }
}

impl Scope<'_> {
    pub fn known(self, word: &str) -> Option<Word> {
        let name = canonical(word);
        if self.parameters.contains(&name) || FIXED.contains(&name.as_str()) {
            return Some(Word::Value(name));
        }
        match self.names.is_function.get(&name) {
            Some(true) => Some(Word::Callable(name)),
            Some(false) => Some(Word::Value(name)),
            None if word == "X" || word == "Y" => Some(Word::Value(word.to_lowercase())),
            None if name != word && !word.contains('_') => Some(Word::Value(name)),
            None => Function::named(word).map(|function| Word::Function(function.names[0])).or_else(|| {
                let form = FORMS.iter().find(|form| form.name.eq_ignore_ascii_case(word))?;
                Some(Word::Callable(form.name.to_owned()))
            }),
        }
    }

    /// The longest known name at the start of `run`, with its length. It never ends inside a number.
    pub fn longest(self, run: &[char]) -> Option<(Word, usize)> {
        let longest_parameter = self.parameters.iter().map(String::len).max().unwrap_or(0);
        let limit = run.len().min(self.names.longest.max(longest_parameter) + 10);
        (1..=limit).rev().find_map(|length| {
            let splits_number = run[length - 1].is_ascii_digit() && run.get(length).is_some_and(char::is_ascii_digit);
            let word = self.known(&run[..length].iter().collect::<String>()).filter(|_| !splits_number)?;
            Some((word, length))
        })
    }

    /// The parts of `run`; an unknown letter gives `None`.
    pub fn split(self, mut run: &[char]) -> Vec<Option<Word>> {
        let mut parts = Vec::new();
        while let Some(first) = run.first() {
            let (word, length) = self.longest(run).map_or((None, 1), |(word, length)| (Some(word), length));
            if !first.is_ascii_digit() {
                parts.push(word);
            }
            run = &run[length..];
        }
        parts
    }

    /// What to say about letters before a bracket that look like a misspelt function.
    pub fn misspelling(self, run: &[char]) -> Option<String> {
        let word: String = run.iter().collect();
        let parts = self.split(run);
        let unknown = parts.iter().filter(|part| part.is_none()).count();
        let has_function = parts.iter().any(|part| matches!(part, Some(Word::Function(_) | Word::Callable(_))));
        let ends_in_call = matches!(parts.last(), Some(Some(Word::Function(_) | Word::Callable(_))));
        let ends_in_variable = matches!(run.last(), Some('x' | 'y' | 'θ'));
        if ends_in_call || (unknown == 0 && (!has_function || ends_in_variable)) || word.contains('_') {
            return None;
        }
        let lower = word.to_lowercase();
        let abroad = [
            ("lg", "log"),
            ("tg", "tan"),
            ("ctg", "cot"),
            ("sen", "sin"),
            ("sqr", "sqrt"),
            ("sine", "sin"),
            ("cosine", "cos"),
        ];
        let builtin = FUNCTIONS.iter().flat_map(|function| function.names.iter().copied());
        let users = self.names.iter().filter(|(_, is_function)| *is_function).map(|(name, _)| name);
        let distance = |name: &str| match name.len() > 2 && lower.starts_with(name) {
            true => 1,
            false => strsim::osa_distance(&lower, &name.to_lowercase()),
        };
        let nearest = builtin.chain(FORMS.iter().map(|form| form.name)).chain(users).min_by_key(|name| distance(name));
        let near = nearest.filter(|name| run.len() >= 3 && !ends_in_variable && distance(name) <= 1 + run.len() / 6);
        match abroad.iter().find(|(typed, _)| *typed == lower).map(|(_, name)| *name).or(near) {
            Some(name) => Some(format!("There is no function called {word}. Did you mean {name}?")),
            None => (unknown >= 3)
                .then(|| format!("There is no function called {word}. Define it, or put * between letters.")),
        }
    }
}
