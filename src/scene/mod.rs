//! Rows to drawable plots: names, kinds, sliders and diagnostics.

mod calculus;
mod compile;
mod forms;
mod handles;
mod lower;
mod operators;
mod pattern;
mod plot;
mod polar;
mod shape;
mod value;

use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, LazyLock};

use glam::DVec2;
use rustc_hash::FxHashMap;

use crate::document::{Document, RowId};
use crate::math::{Graph, Tape};
use crate::syntax::{self, Error, Heading, Kind, Names, Statement, number_text};
pub use handles::{Handle, Literal};
use lower::Lowering;
pub use pattern::Pattern;
pub use plot::{Path, PathKind, Plot};
pub use shape::{Atom, Region, Shape, Signs, transformed};
use value::Value;

/// What a document's rows mean.
#[derive(Default)]
pub struct Scene {
    pub names: Names,
    pub rows: Vec<Reading>,
    positions: FxHashMap<RowId, usize>,
}

/// What one row means.
pub struct Reading {
    pub id: RowId,
    /// The text that was read. Spans refer to this, and the row may have changed since.
    pub text: String,
    pub statement: Option<Statement>,
    pub error: Option<Error>,
    /// Names that no row defines, and that could become sliders.
    pub missing: Vec<String>,
    /// Several, if a list makes the row a family.
    pub plots: Arc<[Plot]>,
    /// Equal for rows that draw the same.
    pub fingerprint: u64,
    /// Whether logic and the shape functions can take it.
    pub is_shape: bool,
    /// The row's value, if it depends on no coordinate and is not written out already.
    pub answer: Option<Answer>,
    /// The number in `a = 2`.
    pub slider: Option<Literal>,
    pub handles: Vec<Handle>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    /// NaN is undefined.
    Number(f64),
    Truth(bool),
    Point(DVec2),
    List(Vec<Answer>),
}

impl Answer {
    pub fn text(&self, digits: usize) -> String {
        match self {
            Self::Number(value) => number_text(*value, digits),
            Self::Truth(truth) => truth.to_string(),
            Self::Point(point) => format!("({}, {})", number_text(point.x, digits), number_text(point.y, digits)),
            Self::List(items) => {
                format!("[{}]", items.iter().map(|item| item.text(digits)).collect::<Vec<_>>().join(", "))
            }
        }
    }
}

/// Reading recurses as deep as the stated limits allow, so it runs on a stack of this size.
const STACK_BYTES: usize = 256 << 20;

fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static THREADS: LazyLock<rayon::ThreadPool> = LazyLock::new(|| {
        rayon::ThreadPoolBuilder::new().num_threads(2).stack_size(STACK_BYTES).build().expect("threads can be started")
    });
    THREADS.install(work)
}

fn statements(texts: &[&str]) -> (Names, Vec<lower::Source>) {
    let formulas: Vec<&str> = texts.iter().map(|text| if syntax::note(text).is_some() { "" } else { text }).collect();
    let names = syntax::names_in(formulas.iter().copied());
    let source = |text: &&str| {
        let statement = syntax::parse(text, &names);
        let heading =
            statement.as_ref().map_or_else(|_| syntax::heading(text, &names), |parsed| parsed.heading.clone());
        lower::Source { heading, statement }
    };
    let sources = formulas.iter().map(source).collect();
    (names, sources)
}

impl Scene {
    pub fn of(document: &Document) -> Self {
        on_large_stack(|| {
            let texts: Vec<&str> = document.rows.iter().map(|row| row.text.as_str()).collect();
            let (names, sources) = statements(&texts);
            let graph = Graph::default();
            let mut lowering = Lowering::new(&graph, &sources, document.degrees);
            let mut rows: Vec<Reading> = (0..sources.len()).map(|index| read(&mut lowering, document, index)).collect();
            drop(lowering);
            for (reading, source) in rows.iter_mut().zip(sources) {
                reading.statement = source.statement.ok();
            }
            Self { names, positions: rows.iter().map(|row| row.id).zip(0..).collect(), rows }
        })
    }

    pub fn row(&self, id: RowId) -> Option<&Reading> {
        self.positions.get(&id).map(|&index| &self.rows[index])
    }
}

impl Reading {
    pub fn name(&self) -> Option<&str> {
        self.statement.as_ref()?.heading.name()
    }
}

fn read(lowering: &mut Lowering<'_>, document: &Document, index: usize) -> Reading {
    static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    let row = &document.rows[index];
    let mut reading = Reading {
        id: row.id,
        text: row.text.clone(),
        statement: None,
        error: None,
        missing: Vec::new(),
        plots: Arc::new([]),
        fingerprint: 0,
        is_shape: false,
        answer: None,
        slider: None,
        handles: Vec::new(),
    };
    if syntax::note(&row.text).is_none() && !syntax::is_blank(&row.text) {
        reading.error = interpret(lowering, document, index, &mut reading).err();
        reading.fingerprint = HASHER.hash_one(&reading.plots);
    }
    reading
}

fn interpret(
    lowering: &mut Lowering<'_>,
    document: &Document,
    index: usize,
    reading: &mut Reading,
) -> Result<(), Error> {
    let outcome = lowering.start_row(index);
    reading.missing = outcome.missing.clone();
    let value = outcome.value?;
    let Ok(Statement { heading, body }) = &lowering.sources[index].statement else { return Ok(()) };
    let at_row = |message: String| Error::new(body.span.clone(), message);
    reading.is_shape = matches!(value, Value::Set(_));
    reading.slider = handles::slider(lowering, document, index);
    if matches!(heading, Heading::Function(_, parameters) if parameters != &["x"]) {
        return Ok(());
    }
    for name in plot::unbound(&value) {
        reading.missing.push(name.into());
    }
    let is_written_out =
        |expr: &syntax::Expr| expr.literal().is_some() || matches!(expr.kind, Kind::List(_) | Kind::Point(..));
    let mut parts =
        body.children().into_iter().chain([body]).flat_map(|part| part.children().into_iter().chain([part]));
    if value.is_constant() && !matches!(heading, Heading::Function(..)) && !parts.all(is_written_out) {
        reading.answer = Some(answer(lowering, &value, [0.0; 2]).map_err(at_row)?);
    }
    match plot::plots(lowering, &value, heading) {
        Err(message) if !reading.missing.is_empty() => return Err(Error::unfinished(body.span.clone(), message)),
        plots => reading.plots = plots.map_err(at_row)?.into(),
    }
    reading.handles = handles::handles(lowering, document, index);
    Ok(())
}

fn answer<'g>(lowering: &mut Lowering<'g>, value: &Value<'g>, at: [f64; 2]) -> Result<Answer, String> {
    let evaluate = |sym| Tape::plain(sym).value(at);
    Ok(match value.resolved()? {
        Value::List(items) => {
            Answer::List(items.iter().map(|item| answer(lowering, item, at)).collect::<Result<_, _>>()?)
        }
        Value::Point(x, y) => Answer::Point(DVec2::new(evaluate(x), evaluate(y))),
        Value::Set(set) => Answer::Truth(lowering.shape(&set)?.contains(at.into())),
        number => Answer::Number(evaluate(number.number()?)),
    })
}

/// An error in the text at this index.
#[derive(Debug, PartialEq)]
pub struct Misread(pub usize, pub Error);

/// The value of `text` at a point, given rows that define names. `text` counts as the last row.
pub fn evaluate(text: &str, definitions: &[&str], at: [f64; 2]) -> Result<Answer, Misread> {
    on_large_stack(|| {
        let last = definitions.len();
        let (_, sources) = statements(&[definitions, &[text]].concat());
        let graph = Graph::default();
        let mut lowering = Lowering::new(&graph, &sources, false);
        for index in (0..last).filter(|&index| syntax::note(definitions[index]).is_none()) {
            lowering.start_row(index).value.map_err(|error| Misread(index, error))?;
        }
        let value = lowering.start_row(last).value.map_err(|error| Misread(last, error))?;
        let whole = |message: String| Misread(last, Error::new(0..text.len(), message));
        match value.loose_parameter() {
            Some(name) => Err(whole(lower::undefined(&[name.into()]))),
            None => answer(&mut lowering, &value, at).map_err(whole),
        }
    })
}
