//! Syntax trees to values in the graph. Names are looked up and functions are inlined.

use std::f64::consts::{E, PI, TAU};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Shape;
use super::value::{Set, SetKind, Value};
use crate::math::{Function, Graph, Op, Sym, Var};
use crate::syntax::{Comparison, Connective, Error, Expr, Heading, Kind, Operator, Statement};

pub const MAX_LIST: usize = 10_000;
/// The most operations that a row may expand to, with its functions and lists written out.
pub const MAX_NODES: usize = 200_000;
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
                // Stand-ins check the body, though a call may pass a point or a shape instead.
                scope
                    .locals
                    .extend(parameters.iter().map(|name| (name.as_str(), Value::Number(self.graph.var(Var::X)))));
                self.lower(body, &scope).or_else(|error| {
                    match error.message.contains(" is needed here") || error.message.contains("must not vary") {
                        true => Ok(Value::Number(self.graph.number(f64::NAN))),
                        false => Err(error),
                    }
                })
            }
            Heading::Shape(_) => {
                let value = self.lower(body, &scope)?;
                self.each(&[value], |_, parts| parts[0].set().map(Value::Set)).map_err(at(body))
            }
            _ => self.lower(body, &scope),
        }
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

    /// Braces that restrict: their items are alternatives. Around a number they only group.
    fn condition(&mut self, braces: &'g Expr, scope: &Scope<'g>) -> Lowered<'g> {
        let items = self.lower_all(braces.children(), scope)?;
        let either = |_: &mut Self, items: &[Value<'g>]| match items {
            [only] => Ok(only.clone()),
            _ => Ok(Value::Set(Set::join(Connective::Or, items.iter().map(Value::set).collect::<Result<_, _>>()?))),
        };
        self.each(&items, either).map_err(at(braces))
    }

    fn combine(&mut self, kind: &Kind, parts: &[Value<'g>]) -> Result<Value<'g>, String> {
        let number = |index: usize| parts[index].number();
        Ok(match kind {
            Kind::Negate(_) => parts[0].map(|part| -part)?,
            Kind::Chain(_, rest) => {
                self.spend(rest.len())?;
                let mut operations = rest.iter().zip(&parts[1..]);
                operations
                    .try_fold(parts[0].clone(), |left, ((operator, _), right)| arithmetic(&left, *operator, right))?
            }
            Kind::Power(base, exponent) => Value::Number(match (base.name(), exponent.unbracketed().literal()) {
                (Some("e"), _) if number(0)?.constant() == Some(E) => number(1)?.then(Op::Exp),
                (_, Some(2.0)) => number(0)?.square(),
                _ => number(0)?.with(Op::Pow, number(1)?),
            }),
            Kind::Factorial(_) => Value::Number((number(0)? + 1.0).then(Op::Gamma)),
            Kind::Degrees(_) if self.radians_per_unit == 1.0 => Value::Number(number(0)? * PI / 180.0),
            Kind::Coordinate(_, axis) => Value::Number(parts[0].point()?[*axis]),
            Kind::Compare(_, rest) => {
                let link = |(index, (comparison, _)): (usize, &(Comparison, Expr))| {
                    let (left, right) = (number(index)?, number(index + 1)?);
                    Ok((excess(left, right), *comparison))
                };
                Value::Set(Set::new(SetKind::Chain(rest.iter().enumerate().map(link).collect::<Result<_, String>>()?)))
            }
            Kind::Logic(connective, _) => {
                Value::Set(Set::join(*connective, parts.iter().map(Value::set).collect::<Result<_, _>>()?))
            }
            Kind::Not(_) => Value::Set(Set::new(SetKind::Not(parts[0].set()?))),
            Kind::Point(..) => Value::Point(number(0)?, number(1)?),
            Kind::Braces(items) => {
                let mut parts = parts.iter();
                let cases = items
                    .iter()
                    .filter_map(|(_, value)| Some((parts.next()?, value.as_ref().and_then(|_| parts.next()))));
                self.piecewise(&cases.collect::<Vec<_>>())?
            }
            _ => parts[0].clone(),
        })
    }

    /// Each case is a condition with a value, a condition whose value is 1, or a last value.
    pub fn piecewise(&mut self, cases: &[(&Value<'g>, Option<&Value<'g>>)]) -> Result<Value<'g>, String> {
        let (one, mut rest) = (Value::Number(self.graph.number(1.0)), None::<Value<'g>>);
        for &(first, value) in cases.iter().rev() {
            if value.is_none() && rest.is_none() && !matches!(first, Value::Set(_)) {
                rest = Some(first.resolved()?);
                continue;
            }
            let condition = first.set()?;
            self.spend(condition.size)?;
            let (holds, value) = (condition.indicator()?, value.unwrap_or(&one).resolved()?);
            rest = Some(match (&value, rest) {
                (_, None) => value.map(|part| holds.select(part, part.number(f64::NAN)))?,
                (Value::Point(x, y), Some(Value::Point(other_x, other_y))) => {
                    Value::Point(holds.select(*x, other_x), holds.select(*y, other_y))
                }
                (_, Some(rest)) => Value::Number(holds.select(value.number()?, rest.number()?)),
            });
        }
        Ok(rest.unwrap_or(one))
    }

    fn range(&mut self, parts: &[Value<'g>]) -> Result<Value<'g>, String> {
        let ends = parts.iter().map(|part| constant(part, "The ends of a range")).collect::<Result<Vec<f64>, _>>()?;
        let (first, last) = (ends[0], ends[ends.len() - 1]);
        let step = if ends.len() == 3 { ends[1] - first } else { (last - first).signum() };
        let count = ((last - first) / step + 1e-9).floor() + 1.0;
        if step == 0.0 || count < 1.0 {
            return Err("This range never reaches its end.".into());
        } else if count > MAX_LIST as f64 {
            return Err(format!("A list holds at most {MAX_LIST} items."));
        }
        Ok(Value::List(
            (0..count as u32).map(|index| Value::Number(self.graph.number(first + step * f64::from(index)))).collect(),
        ))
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
        let problem = |message: String| Error { inherited: true, ..Error::unfinished(expr.span.clone(), message) };
        let index = self.definition(name).ok_or_else(|| problem(format!("{name} is defined in more than one row.")))?;
        match self.row(index).map(|outcome| outcome.value) {
            Some(Ok(value)) => Ok((index, value)),
            Some(Err(error)) if error.message.ends_with("in terms of itself.") => Err(at(expr)(error.message)),
            Some(Err(_)) => Err(problem(format!("This needs {name}, and row {} has a problem.", index + 1))),
            None => Err(at(expr)(format!("{name} is defined in terms of itself."))),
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
        self.lower(body, &inner).map_err(|error| at(expr)(error.message))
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

pub fn constant(value: &Value<'_>, what: &str) -> Result<f64, String> {
    match value.number()?.constant() {
        Some(number) if number.is_finite() => Ok(number),
        Some(_) => Err(format!("{what} must be defined and finite.")),
        None => Err(format!("{what} must not vary with x, y or a counter.")),
    }
}

/// Numbers that differ only by rounding are equal, as 0.1 + 0.2 and 0.3 are.
fn excess<'g>(left: Sym<'g>, right: Sym<'g>) -> Sym<'g> {
    match left.constant().zip(right.constant()) {
        Some((a, b)) if a == b || (a - b).abs() < 4.0 * f64::EPSILON * a.abs() => left.number(0.0),
        _ => left.excess_over(right),
    }
}

fn restricted<'g>(body: &Value<'g>, condition: &Value<'g>) -> Result<Value<'g>, String> {
    let both = |a: &Rc<Set<'g>>, b: &Rc<Set<'g>>| Set::join(Connective::And, vec![a.clone(), b.clone()]);
    match (body, condition) {
        (Value::Set(set), _) => Ok(Value::Set(both(set, &condition.set()?))),
        (Value::Restricted(inner, set), Value::Set(other)) => Ok(Value::Restricted(inner.clone(), both(set, other))),
        (_, Value::Set(set)) => Ok(Value::Restricted(Rc::new(body.clone()), set.clone())),
        _ => arithmetic(body, Operator::Times, condition),
    }
}

fn arithmetic<'g>(left: &Value<'g>, operator: Operator, right: &Value<'g>) -> Result<Value<'g>, String> {
    let op = match operator {
        Operator::Plus => Op::Add,
        Operator::Minus => Op::Sub,
        Operator::Times | Operator::Beside => Op::Mul,
        Operator::Divide => Op::Div,
        Operator::Modulo => Op::Mod,
    };
    match (left.resolved()?, op, right.resolved()?) {
        (Value::Point(a, b), Op::Add | Op::Sub, Value::Point(c, d)) => Ok(Value::Point(a.with(op, c), b.with(op, d))),
        (point @ Value::Point(..), Op::Mul | Op::Div, Value::Number(n))
        | (Value::Number(n), Op::Mul, point @ Value::Point(..)) => point.map(|part| part.with(op, n)),
        (left, _, right) => Ok(Value::Number(left.number()?.with(op, right.number()?))),
    }
}
