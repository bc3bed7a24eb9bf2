//! What operators, braces and ranges make of the values that they are given.

use std::f64::consts::{E, PI};
use std::rc::Rc;

use super::lower::{Lowered, Lowering, Scope, at};
use super::value::{Set, SetKind, Value};
use crate::math::{Op, Sym};
use crate::syntax::{Comparison, Connective, Expr, Kind, Operator};

const MAX_LIST: usize = 10_000;

impl<'g> Lowering<'g> {
    /// Braces that restrict: their items are alternatives. Around a number they only group.
    pub fn condition(&mut self, braces: &'g Expr, scope: &Scope<'g>) -> Lowered<'g> {
        let items = self.lower_all(braces.children(), scope)?;
        let either = |_: &mut Self, items: &[Value<'g>]| match items {
            [only] => Ok(only.clone()),
            _ => Ok(Value::Set(Set::join(Connective::Or, items.iter().map(Value::set).collect::<Result<_, _>>()?))),
        };
        self.each(&items, either).map_err(at(braces))
    }

    pub fn combine(&mut self, kind: &Kind, parts: &[Value<'g>]) -> Result<Value<'g>, String> {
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
            // A parametric curve has no inside to test, but a region can restrict it.
            Kind::Logic(Connective::And, _) if parts.iter().filter(|part| part.is_point()).count() == 1 => {
                let (curve, regions): (Vec<_>, Vec<_>) = parts.iter().partition(|part| part.is_point());
                regions.into_iter().try_fold(curve[0].clone(), |curve, region| {
                    let region = Some(region.set()?).filter(|set| set.is_plain_region());
                    restricted(&curve, &Value::Set(region.ok_or("Only inequalities can restrict a parametric curve.")?))
                })?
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

    pub fn range(&mut self, parts: &[Value<'g>]) -> Result<Value<'g>, String> {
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

pub fn restricted<'g>(body: &Value<'g>, condition: &Value<'g>) -> Result<Value<'g>, String> {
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
