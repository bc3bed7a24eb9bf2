//! Names that could finish the word at the caret, and the signature of the call around it.

use crate::math::FUNCTIONS;
use crate::scene::Scene;
use crate::syntax::{FORMS, Heading};

const MAX_SUGGESTIONS: usize = 6;

#[derive(Clone)]
pub struct Entry {
    pub name: String,
    /// Absent for a value.
    pub parameters: Option<String>,
    pub help: &'static str,
}

impl Entry {
    pub fn signature(&self) -> String {
        self.parameters.as_ref().map_or(self.name.clone(), |parameters| format!("{}({parameters})", self.name))
    }
}

pub fn built_in() -> impl Iterator<Item = Entry> {
    let functions = FUNCTIONS.iter().map(|function| (function.names[0], function.parameters, function.help));
    let forms = FORMS.iter().map(|form| (form.name, form.parameters, form.help));
    functions.chain(forms).map(|(name, parameters, help)| Entry {
        name: name.into(),
        parameters: Some(parameters.into()),
        help,
    })
}

fn entries(scene: &Scene) -> impl Iterator<Item = Entry> {
    let defined = scene.rows.iter().filter_map(|reading| {
        let heading = &reading.statement.as_ref()?.heading;
        let parameters =
            if let Heading::Function(_, parameters) = heading { Some(parameters.join(", ")) } else { None };
        Some(Entry { name: heading.name()?.into(), parameters, help: "" })
    });
    defined.chain(built_in()).chain([Entry { name: "theta".into(), parameters: None, help: "The polar angle θ" }])
}

fn last_word(text: &str) -> &str {
    let word = text.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or("");
    word.trim_start_matches(|c: char| c.is_ascii_digit())
}

/// The length in bytes of the word that ends `before`, and the names that it begins.
pub fn suggestions(before: &str, scene: &Scene) -> (usize, Vec<Entry>) {
    let word = last_word(before);
    let is_whole =
        word.chars().count() < 2 || ["pi", "or", "and", "xor", "not"].contains(&word) || scene.names.contains(word);
    let begins = |entry: &Entry| entry.name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    (word.len(), if is_whole { Vec::new() } else { entries(scene).filter(begins).take(MAX_SUGGESTIONS).collect() })
}

/// The call of several arguments whose bracket is still open at the end of `before`.
pub fn enclosing_call(before: &str, scene: &Scene) -> Option<Entry> {
    let mut depth = 0;
    let (open, _) = before.char_indices().rev().find(|&(_, c)| {
        depth += i32::from(c == ')') - i32::from(c == '(');
        depth < 0
    })?;
    let word = last_word(&before[..open]);
    entries(scene).find(|entry| {
        entry.name.eq_ignore_ascii_case(word) && entry.parameters.as_ref().is_some_and(|list| list.contains(','))
    })
}

/// The byte positions of the bracket beside the caret and of its partner.
pub fn matching_brackets(text: &str, caret: usize) -> Option<[usize; 2]> {
    let (mut open, mut pairs) = (Vec::new(), Vec::new());
    for (index, c) in text.char_indices() {
        match c {
            '(' | '[' | '{' => open.push(index),
            ')' | ']' | '}' => pairs.extend(open.pop().map(|start| [start, index])),
            _ => {}
        }
    }
    [caret.wrapping_sub(1), caret]
        .into_iter()
        .find_map(|beside| pairs.iter().copied().find(|pair| pair.contains(&beside)))
}
