//! Rewrites of the graph: substitution, solving for a variable, and splitting into factors.

use std::f64::consts::{FRAC_PI_4, PI};

use rustc_hash::FxHashMap;

use super::{Id, Node, Op, Sym, Var};

impl<'g> Sym<'g> {
    /// The nodes of this expression that use `var`, in order of evaluation.
    pub(super) fn dependents(self, var: Var) -> Vec<Id> {
        let mut nodes = self.graph.below(&[self.id], |sym| if sym.uses(var) { 3 } else { 0 });
        nodes.retain(|&id| self.graph.sym(id).uses(var));
        nodes
    }

    /// Whether `var` occurs at all, free or as a loop's counter.
    pub(super) fn mentions(self, var: Var) -> bool {
        let nodes = self.graph.below(&[self.id], |_| 3).into_iter().map(|id| self.graph.sym(id).node());
        nodes.into_iter().any(|node| matches!(node, Node::Var(other) | Node::Loop(_, other, _) if other == var))
    }

    /// Replaces free variables, all at once.
    pub fn substitute(self, values: &[(Var, Sym<'g>)]) -> Self {
        let graph = self.graph;
        let order = graph.below(&[self.id], |sym| match sym.node() {
            _ if !values.iter().any(|(var, _)| sym.uses(*var)) => 0,
            Node::Loop(..) => 2,
            _ => 3,
        });
        let mut done: FxHashMap<Id, Sym<'g>> = FxHashMap::default();
        for id in order {
            let sym = graph.sym(id);
            let mut relevant = values.iter().filter(|(var, _)| sym.uses(*var));
            let new = match (sym.node(), relevant.next()) {
                (_, None) | (Node::Number(_) | Node::One, _) => sym,
                (Node::Var(_), Some((_, value))) => *value,
                (Node::Apply(op, [a, b]), _) => done[&a].with(op, done[&b]),
                (Node::Select([condition, yes, no]), _) => done[&condition].select(done[&yes], done[&no]),
                (Node::Loop(fold, counter, [from, to, body]), _) => {
                    let unshadowed: Vec<_> = values.iter().copied().filter(|(var, _)| *var != counter).collect();
                    graph.sym(body).substitute(&unshadowed).fold(fold, counter, done[&from], done[&to])
                }
            };
            done.insert(id, new);
        }
        done[&self.id]
    }

    /// The value of `var` at which this expression is zero, if undoing sums and
    /// multiplications by numbers isolates it.
    pub fn solved_for(self, var: Var) -> Option<Self> {
        let (mut side, mut rest) = (self, None::<Self>);
        while !side.is(var) {
            let Node::Apply(op, operands) = side.node() else { return None };
            let [a, b] = operands.map(|id| self.graph.sym(id));
            let (inner, other) = if a.uses(var) { (a, b) } else { (b, a) };
            let scales = other.constant().is_some_and(|factor| factor != 0.0 && factor.is_finite());
            rest = match op {
                Op::Neg => rest.map(|rest| -rest),
                _ if a.uses(var) == b.uses(var) => return None,
                Op::Add => Some(rest.map_or(-other, |rest| rest - other)),
                Op::Sub if a.uses(var) => Some(rest.map_or(other, |rest| rest + other)),
                Op::Sub => Some(rest.map_or(other, |rest| other - rest)),
                Op::Mul if scales => rest.map(|rest| rest / other),
                Op::Div if scales && a.uses(var) => rest.map(|rest| rest * other),
                _ => return None,
            };
            side = inner;
        }
        Some(rest.unwrap_or(self.number(0.0)))
    }

    /// Whether `var` occurs only in steadily turning angles, so that samples can show a period.
    pub fn is_wave_in(self, var: Var) -> bool {
        let turns_steadily = |sym: Sym<'_>| match sym.node() {
            Node::Apply(Op::Sin | Op::Cos | Op::Tan, [angle, _]) => {
                // The rate may still depend on a sum's counter.
                let rate = sym.graph.sym(angle).slope(var);
                !(0..Var::FIRST_BOUND.0).any(|other| rate.uses(Var(other)))
            }
            _ => false,
        };
        let nodes = self.graph.below(&[self.id], |sym| if sym.uses(var) && !turns_steadily(sym) { 3 } else { 0 });
        !nodes.contains(&self.graph.var(var).id)
    }

    /// An expression with the sign of `self - other`.
    pub fn excess_over(self, other: Self) -> Self {
        match (self.node(), other.node()) {
            _ if other.constant() == Some(0.0) => self,
            // Both sides may leave the range of f64 long before their arguments do.
            (Node::Apply(Op::Exp, [a, _]), Node::Apply(Op::Exp, [b, _])) => self.graph.sym(a) - self.graph.sym(b),
            _ => self - other,
        }
    }

    /// Simpler expressions, one of which is zero exactly where this one is, if it is defined.
    pub fn factors(self) -> Vec<Self> {
        let (mut pending, mut seen, mut factors) = (vec![self.id], Vec::new(), Vec::new());
        while let Some(id) = pending.pop() {
            if seen.contains(&id) {
                continue;
            }
            seen.push(id);
            let sym = self.graph.sym(id);
            let is_positive = |id: Id| self.graph.sym(id).constant().is_some_and(|n| n > 0.0);
            match sym.node() {
                _ if seen.len() > 256 => factors.push(sym),
                Node::Apply(Op::Mul, operands) => pending.extend(operands),
                Node::Apply(Op::Div | Op::Neg | Op::Square | Op::Abs | Op::Sqrt | Op::Cbrt | Op::Sign, [a, _]) => {
                    pending.push(a)
                }
                Node::Apply(Op::Pow, [a, b]) if is_positive(b) => pending.push(a),
                Node::Apply(Op::Exp, _) => {}
                _ if sym.constant().is_some_and(|n| n != 0.0) => {}
                _ => factors.push(sym.as_wave().unwrap_or(sym)),
            }
        }
        factors
    }

    /// A wave with the same zeros, if this expression only touches zero at its crests, or reaches it as a sawtooth.
    fn as_wave(self) -> Option<Self> {
        let (inner, level) = self.without_numbers();
        let Node::Apply(op, operands) = inner.node() else { return None };
        let [a, b] = operands.map(|id| self.graph.sym(id));
        let angle = match (op, a.node()) {
            (Op::Sin, _) if level.abs() == 1.0 => a * 0.5 - level * FRAC_PI_4,
            (Op::Cos, _) if level == 1.0 => a * 0.5,
            (Op::Cos, _) if level == -1.0 => return Some((a * 0.5).then(Op::Cos)),
            (Op::Abs | Op::Square, Node::Apply(wave @ (Op::Sin | Op::Cos), [angle, _])) if level == 1.0 => {
                return Some(self.graph.sym(angle).then(if wave == Op::Sin { Op::Cos } else { Op::Sin }));
            }
            (Op::Mod, _) if (a / b).may_level_off() || b.constant().is_some_and(|b| b.abs() > 1e100) => return None,
            // A level that is the divisor but for rounding is never reached.
            (Op::Mod, _) if level == 0.0 || (0.0..1.0 - 1e-11).contains(&(level / b.constant()?)) => {
                (a - level) / b * PI
            }
            _ => return None,
        };
        Some(angle.then(Op::Sin))
    }

    /// What remains when arithmetic with numbers is undone, and the value of it that makes this expression zero.
    fn without_numbers(self) -> (Self, f64) {
        let (mut inner, mut level) = (self, 0.0);
        while let Node::Apply(op, operands) = inner.node() {
            let [a, b] = operands.map(|id| self.graph.sym(id));
            (inner, level) = match (op, [a, b].map(|sym| sym.constant().filter(|n| n.is_normal()))) {
                (Op::Neg, _) => (a, -level),
                (Op::Add, [Some(n), _]) => (b, level - n),
                (Op::Add, [_, Some(n)]) => (a, level - n),
                (Op::Sub, [Some(n), _]) => (b, n - level),
                (Op::Sub, [_, Some(n)]) => (a, level + n),
                (Op::Mul, [Some(n), _]) => (b, level / n),
                (Op::Mul, [_, Some(n)]) => (a, level / n),
                (Op::Div, [_, Some(n)]) => (a, level * n),
                _ => break,
            };
        }
        (inner, level)
    }

    /// Whether it may hold a whole number across an area, where a remainder is exact and a wave is not.
    fn may_level_off(self) -> bool {
        use Op::*;
        self.graph.below(&[self.id], |_| 3).into_iter().any(|id| {
            let node = self.graph.sym(id).node();
            matches!(
                node,
                Node::Apply(Floor | Ceil | Round | Sign | Mod | Gcd | Min | Max | Abs | Less | AtMost, _)
                    | Node::Loop(..)
            )
        })
    }
}
