//! Syntax trees to values in the graph. Names are looked up and functions are inlined.

use std::f64::consts::{E, PI, TAU};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Shape;
use super::operators::restricted;
use super::value::{Set, Value};
use crate::math::{Function, Graph, Op, Sym, Var};
use crate::syntax::{Cause, Comparison, Error, Expr, Heading, Kind, Statement};

/// The most operations that a row may expand to, with its functions and lists written out.
const MAX_NODES: usize = 200_000;
const MAX_DEPTH: usize = 30_000;
const MAX_SET_SIZE: usize = 10_000;
const MAX_SET_DEPTH: usize = 250;

pub struct Source {
    pub heading: Heading,
    pub statement: Result<Statement, Error>,
}

#[derive(Clone)]
pub struct Outcome<'g> {
    pub value: Lowered<'g>,
    pub missing: Vec<String>,
}

pub type Lowered<'g> = Result<Value<'g>, Error>;

enum Progress<'g> {
    Waiting,
    Started,
    Done(Outcome<'g>),
}

/// What names mean at one place in a row.
#[derive(Clone, Default)]
pub struct Scope<'g> {
    pub locals: Vec<(&'g str, Value<'g>)>,
    /// How many loop counters are in use.
    pub counters: u8,
}

/// What one row has used up.
#[derive(Default)]
struct Tally {
    work: usize,
    nodes_before: usize,
    missing: Vec<String>,
}

pub struct Lowering<'g> {
    pub graph: &'g Graph,
    pub sources: &'g [Source],
    pub radians_per_unit: f64,
    /// Compiled sets by address. The set is held so that its address is not reused.
    pub shapes: FxHashMap<*const Set<'g>, (Rc<Set<'g>>, Arc<Shape>)>,
    /// The product of the lengths of the enclosing sums.
    pub terms: f64,
    definitions: FxHashMap<&'g str, Vec<usize>>,
    progress: Vec<Progress<'g>>,
    tally: Tally,
    depth: usize,
}

pub fn undefined(names: &[String]) -> String {
    match names {
        [name] => format!("{name} is not defined."),
        _ => format!("{} are not defined.", names[..names.len().min(8)].join(", ")),
    }
}

pub fn at(expr: &Expr) -> impl Fn(String) -> Error {
    let span = expr.span.clone();
    move |message| Error::new(span.clone(), message)
}

impl<'g> Lowering<'g> {
    pub fn new(graph: &'g Graph, sources: &'g [Source], degrees: bool) -> Self {
        let mut definitions: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for (index, source) in sources.iter().enumerate() {
            if let Some(name) = source.heading.name() {
                definitions.entry(name).or_default().push(index);
            }
        }
        Self {
            graph,
            sources,
            radians_per_unit: if degrees { PI / 180.0 } else { 1.0 },
            shapes: FxHashMap::default(),
            terms: 1.0,
            definitions,
            progress: sources.iter().map(|_| Progress::Waiting).collect(),
            tally: Tally::default(),
            depth: 0,
        }
    }

    /// A row's value, with a fresh allowance of work for what is done with it next.
    pub fn start_row(&mut self, index: usize) -> Outcome<'g> {
        let outcome = self.row(index).expect("no row is in progress");
        self.tally = Tally { nodes_before: self.graph.size(), ..Tally::default() };
        outcome
    }

    /// The one row that defines `name`.
    pub fn definition(&self, name: &str) -> Option<usize> {
        self.definitions.get(name).filter(|rows| rows.len() == 1).map(|rows| rows[0])
    }

    /// Nothing, if the row is needed for its own value.
    fn row(&mut self, index: usize) -> Option<Outcome<'g>> {
        match &self.progress[index] {
            Progress::Done(outcome) => return Some(outcome.clone()),
            Progress::Started => return None,
            Progress::Waiting => self.progress[index] = Progress::Started,
        }
        let fresh = Tally { nodes_before: self.graph.size(), ..Tally::default() };
        let (outer, terms) = (std::mem::replace(&mut self.tally, fresh), std::mem::replace(&mut self.terms, 1.0));
        let value = self.statement(index);
        let own = std::mem::replace(&mut self.tally, outer);
        self.terms = terms;
        self.tally.nodes_before += self.graph.size().saturating_sub(own.nodes_before);
        let value = match self.sources[index].statement.as_ref().ok().zip(own.missing.first()) {
            Some((statement, first)) => {
                let mut span = None;
                statement
                    .body
                    .visit(&mut |expr| span = span.take().or((expr.name() == Some(first)).then(|| expr.span.clone())));
                Err(Error::unfinished(span.unwrap_or(statement.body.span.clone()), undefined(&own.missing)))
            }
            None => value,
        };
        let outcome = Outcome { value, missing: own.missing };
        self.progress[index] = Progress::Done(outcome.clone());
        Some(outcome)
    }

    fn statement(&mut self, index: usize) -> Lowered<'g> {
        let Statement { heading, body } = self.sources[index].statement.as_ref().map_err(Clone::clone)?;
        if let Some(name) = heading.name().filter(|name| self.definition(name).is_none()) {
            return Err(Error::new(
                0..body.span.start,
                format!("{name} is defined in more than one row. Rename or remove one."),
            ));
        }
        let mut scope = Scope::default();
        if body.mentions("θ") {
            scope.locals.push(("r", Value::Number(self.graph.var(Var::RADIUS))));
        }
        if is_parametric(body) {
            scope.locals.push(("t", Value::Number(self.graph.var(Var::T))));
        }
        match heading {
            Heading::Function(_, parameters) if parameters == &["x"] => self.lower(body, &scope),
            Heading::Function(_, parameters) => {
                if let Some((_, twice)) =
                    parameters.iter().enumerate().find(|(i, name)| parameters[..*i].contains(name))
                {
                    return Err(Error::new(0..body.span.start, format!("{twice} is a parameter twice.")));
                }
                self.try_function(parameters, body, &scope)
            }
            Heading::Shape(_) => {
                let value = self.lower(body, &scope)?;
                self.each(&[value], |_, parts| {
                    if parts[0].is_point() { Ok(parts[0].clone()) } else { parts[0].as_shape().map(Value::Set) }
                })
                .map_err(at(body))
            }
            _ => self.lower(body, &scope),
        }
    }

    /// Checks a function's body. A call may pass numbers, points or shapes, so only a fault that all three meet counts.
    fn try_function(&mut self, parameters: &'g [String], body: &'g Expr, outer: &Scope<'g>) -> Lowered<'g> {
        let (x, mut faults) = (self.graph.var(Var::X), Vec::new());
        for stand_in in [Value::Number(x), Value::Point(x, x), Value::Set(Set::compare(x, Comparison::Less))] {
            let mut scope = outer.clone();
            scope.locals.extend(parameters.iter().map(|name| (name.as_str(), stand_in.clone())));
            match self.lower(body, &scope) {
                Err(fault) if fault.cause == Cause::Mistake && self.spend(0).is_ok() => faults.push(fault),
                outcome => return outcome,
            }
        }
        if faults.windows(2).all(|pair| pair[0] == pair[1]) { Err(faults.remove(0)) } else { Ok(Value::Number(x)) }
    }

    pub fn spend(&mut self, work: usize) -> Result<(), String> {
        self.tally.work += work;
        let nodes = self.graph.size().saturating_sub(self.tally.nodes_before);
        if self.tally.work.max(nodes) > MAX_NODES || self.depth > MAX_DEPTH {
            return Err(format!("Written out in full, this has more than {MAX_NODES} operations."));
        }
        Ok(())
    }

    pub fn lower(&mut self, expr: &'g Expr, scope: &Scope<'g>) -> Lowered<'g> {
        self.spend(1).map_err(at(expr))?;
        self.depth += 1;
        let value = self.lower_kind(expr, scope);
        self.depth -= 1;
        match &value {
            Ok(Value::Set(set)) if set.size > MAX_SET_SIZE || set.depth > MAX_SET_DEPTH => Err(at(expr)(format!(
                "A shape may hold at most {MAX_SET_SIZE} comparisons, nested {MAX_SET_DEPTH} deep."
            ))),
            _ => value,
        }
    }

    pub fn lower_all(
        &mut self,
        exprs: impl IntoIterator<Item = &'g Expr>,
        scope: &Scope<'g>,
    ) -> Result<Vec<Value<'g>>, Error> {
        exprs.into_iter().map(|expr| self.lower(expr, scope)).collect()
    }

    /// Applies `combine` to the values, or item by item if some are lists.
    pub fn each(
        &mut self,
        values: &[Value<'g>],
        mut combine: impl FnMut(&mut Self, &[Value<'g>]) -> Result<Value<'g>, String>,
    ) -> Result<Value<'g>, String> {
        let lengths =
            values.iter().filter_map(|value| if let Value::List(items) = value { Some(items.len()) } else { None });
        let Some(length) = lengths.min() else { return combine(self, values) };
        let item = |index: usize| {
            self.spend(1)?;
            let pick =
                |value: &Value<'g>| if let Value::List(items) = value { items[index].clone() } else { value.clone() };
            combine(self, &values.iter().map(pick).collect::<Vec<_>>())
        };
        (0..length).map(item).collect::<Result<_, _>>().map(Value::List)
    }

    fn lower_kind(&mut self, expr: &'g Expr, scope: &Scope<'g>) -> Lowered<'g> {
        match &expr.kind {
            Kind::Number(value, _) => return Ok(Value::Number(self.graph.number(*value))),
            Kind::Name(name) => return self.name(name, expr, scope),
            Kind::Brackets(inner) => return self.lower(inner, scope),
            Kind::Call { name, primes, arguments } => return self.call(name, *primes, arguments, expr, scope),
            Kind::Derivative { variable, order, body } => return self.derivative(variable, *order, body, scope),
            Kind::Restrict(body, braces) => {
                let parts = [self.lower(body, scope)?, self.condition(braces, scope)?];
                return self.each(&parts, |_, parts| restricted(&parts[0], &parts[1])).map_err(at(expr));
            }
            _ => {}
        }
        let parts = self.lower_all(expr.children(), scope)?;
        match &expr.kind {
            Kind::List(_) if parts.iter().any(|part| matches!(part, Value::List(_))) => {
                Err("A list cannot hold lists.".into())
            }
            Kind::List(_) => Ok(Value::List(parts.into())),
            Kind::Range(_) => self.range(&parts),
            kind => self.each(&parts, |lowering, parts| lowering.combine(kind, parts)),
        }
        .map_err(at(expr))
    }

    pub fn name(&mut self, name: &str, expr: &Expr, scope: &Scope<'g>) -> Lowered<'g> {
        if let Some((_, value)) = scope.locals.iter().rev().find(|(local, _)| *local == name) {
            return Ok(value.clone());
        } else if self.definitions.contains_key(name) {
            return self.defined(name, expr).map(|(_, value)| value);
        }
        Ok(Value::Number(match name {
            "x" => self.graph.var(Var::X),
            "y" => self.graph.var(Var::Y),
            "t" => self.graph.var(Var::T),
            "r" => self.graph.var(Var::RADIUS),
            "θ" => self.graph.var(Var::ANGLE),
            "e" => self.graph.number(E),
            "π" => self.graph.number(PI),
            "τ" => self.graph.number(TAU),
            "∞" => self.graph.number(f64::INFINITY),
            _ => {
                // Lowering goes on, so that the row can offer every missing name at once.
                if !self.tally.missing.iter().any(|missing| missing == name) && self.tally.missing.len() < 64 {
                    self.tally.missing.push(name.to_owned());
                }
                self.graph.number(1.0)
            }
        }))
    }

    /// The row that defines a name, and its value.
    fn defined(&mut self, name: &str, expr: &Expr) -> Result<(usize, Value<'g>), Error> {
        let problem = |message: String| Error { cause: Cause::Inherited, ..at(expr)(message) };
        let index = self.definition(name).ok_or_else(|| problem(format!("{name} is defined in more than one row.")))?;
        match self.row(index).map(|outcome| outcome.value) {
            Some(Ok(value)) => Ok((index, value)),
            Some(Err(error)) if error.cause == Cause::Cycle => Err(Error { span: expr.span.clone(), ..error }),
            Some(Err(_)) => Err(problem(format!("This needs {name}, and row {} has a problem.", index + 1))),
            None => Err(Error { cause: Cause::Cycle, ..at(expr)(format!("{name} is defined in terms of itself.")) }),
        }
    }

    fn call(
        &mut self,
        name: &'g str,
        primes: usize,
        arguments: &'g [Expr],
        expr: &'g Expr,
        scope: &Scope<'g>,
    ) -> Lowered<'g> {
        if primes > 0 {
            return self.primed(name, primes, arguments, expr, scope);
        } else if Function::named(name).is_none() && !self.definitions.contains_key(name) {
            return self.form(name, arguments, expr, scope);
        }
        let values = self.lower_all(arguments, scope)?;
        self.apply(name, values, expr, scope)
    }

    /// Calls a built-in function or a user's.
    pub fn apply(&mut self, name: &str, mut values: Vec<Value<'g>>, expr: &Expr, scope: &Scope<'g>) -> Lowered<'g> {
        let miscounted = |parameters: &str| at(expr)(miscounted(name, parameters, expr));
        if let Some(function) = Function::named(name) {
            if let ([Value::List(items)], true) = (values.as_slice(), *function.arity.end() == usize::MAX) {
                values = items.to_vec();
            }
            if !function.arity.contains(&values.len()) {
                return Err(miscounted(function.parameters));
            }
            let call = |lowering: &mut Self, values: &[Value<'g>]| match values {
                [Value::Point(x, y)] if name == "abs" => Ok(Value::Number(x.with(Op::Hypot, *y))),
                _ => {
                    let numbers: Vec<Sym<'g>> = values.iter().map(Value::number).collect::<Result<_, _>>()?;
                    Ok(Value::Number(function.call(&numbers, lowering.radians_per_unit)))
                }
            };
            return self.each(&values, call).map_err(at(expr));
        }
        let (index, _) = self.defined(name, expr)?;
        let Ok(Statement { heading: Heading::Function(_, parameters), body }) = &self.sources[index].statement else {
            return Err(at(expr)(format!("{name} is not a function.")));
        };
        if parameters.len() != values.len() {
            return Err(miscounted(&parameters.join(", ")));
        }
        let inner = Scope { locals: parameters.iter().map(String::as_str).zip(values).collect(), ..*scope };
        self.lower(body, &inner).map_err(|error| Error { span: expr.span.clone(), ..error })
    }
}

pub fn miscounted(name: &str, parameters: &str, call: &Expr) -> String {
    let arguments = call.children();
    let touching =
        arguments.windows(2).any(|pair| pair[0].span.end + 1 == pair[1].span.start && pair[0].literal().is_some());
    format!("Write this as {name}({parameters}).{}", if touching { " Decimals take a point, not a comma." } else { "" })
}

/// Whether a row is a point restricted by t, which makes t its parameter even if a slider has that name.
fn is_parametric(body: &Expr) -> bool {
    matches!(&body.kind, Kind::Restrict(inner, braces)
        if is_parametric(inner) || (braces.mentions("t") && matches!(inner.kind, Kind::Point(..))))
}
