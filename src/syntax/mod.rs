//! Text to a tree with spans, with errors that point at their place.

mod arithmetic;
mod heading;
mod latex_reader;
mod latex_writer;
mod lexer;
mod names;
mod number;
mod parser;
mod tree;

pub use heading::{Heading, heading, names_in};
pub use latex_writer::to_latex;
pub use names::{FORMS, Form, Names};
pub use number::{number_text, rounded_text};
pub use tree::{Comparison, Connective, Expr, Kind, Operator, Statement};

/// Bytes of the row as typed.
pub type Span = std::ops::Range<usize>;

pub const MAX_ROW_BYTES: usize = 20_000;
pub const MAX_NESTING: usize = 100;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub message: String,
    pub span: Span,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    Mistake,
    /// More typing may mend it, so the window can soften the message.
    Unfinished,
    /// The fault is in another row.
    Inherited,
    Cycle,
}

impl Error {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { message: message.into(), span, cause: Cause::Mistake }
    }

    pub fn unfinished(span: Span, message: impl Into<String>) -> Self {
        Self { cause: Cause::Unfinished, ..Self::new(span, message) }
    }

    fn too_deep(span: Span) -> Self {
        Self::new(span, format!("This nests more than {MAX_NESTING} levels deep. Give a part of it a name."))
    }
}

/// The text of a row that is a note rather than mathematics.
pub fn note(text: &str) -> Option<&str> {
    let text = text.trim();
    let note = ["\"", "“", "#", "//"].into_iter().find_map(|mark| text.strip_prefix(mark))?;
    Some(note.trim_end_matches(['"', '”']).trim())
}

/// Parses a row. `names` are those that the document's rows define.
pub fn parse(text: &str, names: &Names) -> Result<Statement, Error> {
    let letters = lexer::letters(text)?;
    let (heading, body) = heading::split(&letters, names);
    let parameters = match &heading {
        Heading::Function(_, parameters) => parameters.as_slice(),
        _ => &[],
    };
    let tokens = lexer::tokens(body, names::Scope { names, parameters })?;
    Ok(Statement { body: parser::parse(&tokens, text.len())?, heading })
}

/// Whether a row holds nothing but spaces, visible or not.
pub fn is_blank(text: &str) -> bool {
    lexer::letters(text).is_ok_and(|letters| letters.iter().all(|letter| letter.is(' ')))
}

/// LaTeX rewritten the way it would be typed. Other text comes back as it is.
pub fn readable(text: &str) -> String {
    let is_latex = latex_reader::is_latex(text) && note(text).is_none();
    match is_latex.then(|| lexer::letters(text)) {
        Some(Ok(letters)) => letters.iter().map(|letter| letter.value).collect::<String>().trim().to_owned(),
        _ => text.to_owned(),
    }
}

/// Where `name` is used in a row, outside its heading.
pub fn uses_of(name: &str, text: &str, names: &Names) -> Vec<Span> {
    let mut spans = Vec::new();
    if let Ok(statement) = parse(text, names) {
        statement.body.visit(&mut |expr| {
            if matches!(&expr.kind, Kind::Name(used) if used == name) {
                spans.push(expr.span.clone());
            }
        });
    }
    spans
}
