//! Derivatives, sums, products and integrals: the forms that bind a variable.

use super::lower::{Lowered, Lowering, Scope, at};
use super::value::Value;
use crate::math::{Fold, MAX_TERMS, Sym, Var};
use crate::syntax::{Error, Expr, FORMS};

const MAX_COUNTERS: u8 = 32;

impl<'g> Lowering<'g> {
    /// A variable that nothing in `scope` uses, and the scope inside it.
    fn bind(&self, name: &'g str, scope: &Scope<'g>, expr: &Expr) -> Result<(Var, Scope<'g>), Error> {
        if scope.counters >= MAX_COUNTERS {
            return Err(at(expr)(format!("Sums, integrals and derivatives nest at most {MAX_COUNTERS} deep.")));
        }
        let (var, mut inner) = (Var(Var::FIRST_BOUND.0 + scope.counters), scope.clone());
        inner.counters += 1;
        inner.locals.push((name, Value::Number(self.graph.var(var))));
        Ok((var, inner))
    }

    /// The derivative of `body` by `var`, taken at `place`.
    fn differentiate(
        &mut self,
        body: Value<'g>,
        var: Var,
        order: usize,
        place: Value<'g>,
    ) -> Result<Value<'g>, String> {
        self.each(&[body, place], |lowering, parts| {
            let mut value = parts[0].clone();
            for _ in 0..order {
                value = value.map(|part| part.derivative(var))?;
                lowering.spend(1)?;
            }
            let place = parts[1].number()?;
            value.map(|part| part.substitute(&[(var, place)]))
        })
    }

    /// `d/dx body`.
    pub fn derivative(&mut self, variable: &'g str, order: usize, body: &'g Expr, scope: &Scope<'g>) -> Lowered<'g> {
        let place = self.name(variable, body, scope)?;
        let is_local = scope.locals.iter().any(|(name, _)| *name == variable);
        let coordinate = [Var::X, Var::Y, Var::T, Var::ANGLE, Var::RADIUS].into_iter().find(|&var| place.uses(var));
        let (var, inner) = match coordinate {
            _ if is_local => self.bind(variable, scope, body)?,
            Some(var) if place.number().is_ok_and(|place| place.is(var)) => (var, scope.clone()),
            _ => {
                return Err(at(body)(format!(
                    "d/d{variable} needs {variable} to be a coordinate or a function's parameter."
                )));
            }
        };
        let value = self.lower(body, &inner)?;
        self.differentiate(value, var, order, place).map_err(at(body))
    }

    /// `f''(argument)`.
    pub fn primed(
        &mut self,
        name: &'g str,
        order: usize,
        arguments: &'g [Expr],
        expr: &'g Expr,
        scope: &Scope<'g>,
    ) -> Lowered<'g> {
        let ([argument], false) = (arguments, FORMS.iter().any(|form| form.name == name)) else {
            return Err(at(expr)("A prime needs a function of one number. Otherwise use d/dx.".into()));
        };
        let place = self.lower(argument, scope)?;
        let (var, inner) = self.bind("", scope, expr)?;
        let value = self.apply(name, vec![Value::Number(self.graph.var(var))], expr, &inner)?;
        self.differentiate(value, var, order, place).map_err(at(expr))
    }

    /// `sum(n, from, to, body)` and its like.
    pub fn fold(&mut self, fold: Fold, arguments: &'g [Expr], expr: &'g Expr, scope: &Scope<'g>) -> Lowered<'g> {
        let name =
            arguments[0].name().ok_or_else(|| at(&arguments[0])("A letter is needed here, such as n.".into()))?;
        let mut parts = self.lower_all(&arguments[1..3], scope)?;
        let limit = |index: usize| parts[index].number().ok().and_then(Sym::constant);
        let length = match (fold, limit(0).zip(limit(1))) {
            (Fold::Integral, _) => 60.0,
            (_, Some((from, to))) => (to - from + 1.0).max(1.0),
            (_, None) => 1.0,
        };
        if self.terms * length > MAX_TERMS {
            return Err(at(expr)(format!(
                "Sums, products and integrals may take at most {MAX_TERMS} terms, nested ones included."
            )));
        }
        let (var, inner) = self.bind(name, scope, expr)?;
        let outer_terms = self.terms;
        self.terms *= length;
        let body = self.lower(&arguments[3], &inner);
        self.terms = outer_terms;
        parts.push(body?);
        self.each(&parts, |lowering, parts| {
            let (from, to) = (parts[0].number()?, parts[1].number()?);
            let value = parts[2].map(|body| body.fold(fold, var, from, to))?;
            // A constant was worked out just now, which counts as work.
            lowering.spend(if value.is_constant() { length as usize / 16 } else { 0 })?;
            Ok(value)
        })
        .map_err(at(expr))
    }
}
