//! Dual numbers whose parts are graph nodes: one forward pass gives every evaluator its slopes.

use rustc_hash::FxHashMap;

use super::{Fold, Id, Node, Op, Sym, Var};

impl<'g> Sym<'g> {
    /// The derivative by `var`, wherever this expression has a value.
    pub fn derivative(self, var: Var) -> Self {
        let (slope, place) = (self.slope(var).with(Op::Wherever, self), self.graph.var(var));
        let is_outside_loops = |id: &Id| {
            self.graph.below(&[self.id], |sym| if matches!(sym.node(), Node::Loop(..)) { 2 } else { 3 }).contains(id)
        };
        let distance = |id: Id| match self.graph.sym(id).node() {
            Node::Apply(Op::Abs | Op::Sign, [inner, _]) => Some((id, self.graph.sym(inner).then(Op::Abs))),
            _ => None,
        };
        let kinks = self.dependents(var).into_iter().filter_map(distance).take(16);
        let distances = kinks.filter(|(id, _)| is_outside_loops(id)).map(|(_, distance)| distance);
        let Some(from_kink) = distances.reduce(|a, b| a.with(Op::Min, b)) else {
            return slope;
        };
        // Where an absolute value or a sign is zero, there is a derivative only if the two sides agree.
        let step = 1e-12 * (place.then(Op::Abs) + 1.0);
        let [before, after] = [place - step, place + step].map(|beside| slope.substitute(&[(var, beside)]));
        let disagree = (1e-6 * (slope.then(Op::Abs) + 1.0)).with(Op::Less, (after - before).then(Op::Abs));
        let has_corner = from_kink.with(Op::AtMost, self.number(0.0)).select(disagree, self.number(0.0));
        has_corner.select(self.number(f64::NAN), slope)
    }

    /// The derivative's formula, which may have values where this expression has none.
    pub(super) fn slope(self, var: Var) -> Self {
        let graph = self.graph;
        // A node that is absent has slope zero.
        let mut slopes: FxHashMap<Id, Sym<'g>> = FxHashMap::default();
        let zero = self.number(0.0);
        for id in self.dependents(var) {
            let sym = graph.sym(id);
            let slope_of = |id: Id| slopes.get(&id).copied();
            let slope = match sym.node() {
                Node::Number(_) | Node::One => None,
                Node::Var(_) => Some(sym.one()),
                Node::Apply(op, operands) => {
                    let partials = op.slopes(graph.sym(operands[0]), graph.sym(operands[1]), sym);
                    total(partials.into_iter().zip(operands).map(|(partial, id)| Some(partial * slope_of(id)?)))
                }
                Node::Select([condition, yes, no]) => {
                    let [yes, no] = [yes, no].map(|id| slope_of(id).unwrap_or(zero));
                    Some(graph.sym(condition).select(yes, no))
                }
                Node::Loop(fold, counter, operands) => {
                    let [from, to, body] = operands.map(|id| graph.sym(id));
                    let inside = slope_of(body.id).filter(|_| counter != var);
                    let at = |limit: Sym<'g>| Some(slope_of(limit.id)? * body.substitute(&[(counter, limit)]));
                    match fold {
                        Fold::Sum => inside.map(|slope| slope.fold(fold, counter, from, to)),
                        Fold::Product => inside.map(|slope| product_rule(body, slope, counter, from, to)),
                        Fold::Integral => {
                            let inside = inside.map(|slope| slope.fold(fold, counter, from, to));
                            total([inside, at(to), at(from).map(|term| -term)].into_iter())
                        }
                    }
                }
            };
            slopes.extend(slope.map(|slope| (id, slope)));
        }
        slopes.get(&self.id).copied().unwrap_or(zero)
    }
}

fn total<'g>(terms: impl Iterator<Item = Option<Sym<'g>>>) -> Option<Sym<'g>> {
    terms.flatten().reduce(|sum, term| sum + term)
}

/// Differentiates one factor at a time. Dividing by each factor would fail at the roots.
fn product_rule<'g>(body: Sym<'g>, slope: Sym<'g>, counter: Var, from: Sym<'g>, to: Sym<'g>) -> Sym<'g> {
    let used = |var: &Var| [body, slope, from, to].iter().any(|sym| sym.mentions(*var));
    let Some(chosen) = (Var::FIRST_BOUND.0..Var::COUNT).rev().map(Var).find(|var| *var != counter && !used(var)) else {
        return body.number(f64::NAN);
    };
    let apart = (body.graph.var(counter) - body.graph.var(chosen)).then(Op::Abs);
    let factor = apart.with(Op::Less, body.number(0.5)).select(slope, body);
    factor.fold(Fold::Product, counter, from, to).fold(Fold::Sum, chosen, from, to)
}
