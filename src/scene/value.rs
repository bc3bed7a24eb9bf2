//! What an expression can stand for, while it is still part of the graph.

use std::rc::Rc;

use glam::DAffine2;

use super::pattern::Layout;
use crate::math::{Op, Sym, Var};
use crate::syntax::{Comparison, Connective};

#[derive(Clone)]
pub enum Value<'g> {
    Number(Sym<'g>),
    Point(Sym<'g>, Sym<'g>),
    Set(Rc<Set<'g>>),
    List(Rc<[Value<'g>]>),
    /// A number or a point. The set is kept apart because it may bound a parameter or mask a field.
    Restricted(Rc<Value<'g>>, Rc<Set<'g>>),
}

/// A set of points.
pub struct Set<'g> {
    pub kind: SetKind<'g>,
    /// The comparisons in it, counting each use of a shared part.
    pub size: usize,
    pub depth: usize,
    /// Which of x, y, t, r and θ it uses.
    uses: [bool; 5],
}

pub enum SetKind<'g> {
    /// Each expression compares so with zero.
    Chain(Vec<(Sym<'g>, Comparison)>),
    Not(Rc<Set<'g>>),
    Logic(Connective, Vec<Rc<Set<'g>>>),
    /// The transform leads from the outer plane to the set's own.
    Placed(DAffine2, Rc<Set<'g>>),
    Pattern(Layout, Rc<Set<'g>>),
}

const COORDINATES: [Var; 5] = [Var::X, Var::Y, Var::T, Var::RADIUS, Var::ANGLE];

impl<'g> Set<'g> {
    pub fn new(kind: SetKind<'g>) -> Rc<Self> {
        let (links, parts): (&[_], &[Rc<Self>]) = match &kind {
            SetKind::Chain(links) => (links, &[]),
            SetKind::Logic(_, parts) => (&[], parts),
            SetKind::Not(part) | SetKind::Placed(_, part) | SetKind::Pattern(_, part) => {
                (&[], std::slice::from_ref(part))
            }
        };
        let is_moved = matches!(kind, SetKind::Placed(..) | SetKind::Pattern(..));
        let uses = COORDINATES.map(|var| {
            links.iter().any(|(excess, _)| excess.uses(var))
                || parts.iter().any(|part| part.uses(var))
                || (is_moved && var == Var::X)
        });
        let size = parts.iter().fold(links.len(), |size, part| size.saturating_add(part.size));
        let depth = parts.iter().map(|part| part.depth + 1).max().unwrap_or(0);
        Rc::new(Self { kind, size, depth, uses })
    }

    pub fn compare(excess: Sym<'g>, comparison: Comparison) -> Rc<Self> {
        Self::new(SetKind::Chain(vec![(excess, comparison)]))
    }

    pub fn join(connective: Connective, mut parts: Vec<Rc<Self>>) -> Rc<Self> {
        if parts.len() == 1 { parts.remove(0) } else { Self::new(SetKind::Logic(connective, parts)) }
    }

    pub fn uses(&self, var: Var) -> bool {
        self.uses[var.0 as usize]
    }

    /// The sets that this one is the intersection of.
    pub fn conditions(self: &Rc<Self>) -> Vec<Rc<Self>> {
        match &self.kind {
            SetKind::Logic(Connective::And, parts) => parts.iter().flat_map(Self::conditions).collect(),
            _ => vec![self.clone()],
        }
    }

    /// Whether it is built from inequalities alone.
    pub fn is_plain_region(&self) -> bool {
        match &self.kind {
            SetKind::Chain(links) => links.iter().all(|(_, comparison)| *comparison != Comparison::Equal),
            SetKind::Logic(Connective::And | Connective::Or, parts) => parts.iter().all(|part| part.is_plain_region()),
            _ => false,
        }
    }

    /// The same logic with each expression rewritten. Moved parts keep their own coordinates.
    pub fn map(self: &Rc<Self>, rewrite: &impl Fn(Sym<'g>) -> Sym<'g>) -> Rc<Self> {
        Self::new(match &self.kind {
            SetKind::Chain(links) => {
                SetKind::Chain(links.iter().map(|&(excess, comparison)| (rewrite(excess), comparison)).collect())
            }
            SetKind::Not(part) => SetKind::Not(part.map(rewrite)),
            SetKind::Logic(connective, parts) => {
                SetKind::Logic(*connective, parts.iter().map(|part| part.map(rewrite)).collect())
            }
            SetKind::Placed(..) | SetKind::Pattern(..) => return self.clone(),
        })
    }

    /// 1 inside the set and 0 outside.
    pub fn indicator(&self) -> Result<Sym<'g>, String> {
        let join = |connective: Connective, parts: Vec<Sym<'g>>| {
            let pair = |a: Sym<'g>, b: Sym<'g>| match connective {
                Connective::And => a.with(Op::Min, b),
                Connective::Or => a.with(Op::Max, b),
                Connective::Xor => a.select(not(b), b),
            };
            parts.into_iter().reduce(pair).ok_or_else(|| "This condition is empty.".to_owned())
        };
        match &self.kind {
            SetKind::Chain(links) => {
                join(Connective::And, links.iter().map(|&(excess, comparison)| holds(excess, comparison)).collect())
            }
            SetKind::Not(part) => Ok(not(part.indicator()?)),
            SetKind::Logic(connective, parts) => {
                join(*connective, parts.iter().map(|part| part.indicator()).collect::<Result<_, _>>()?)
            }
            SetKind::Placed(own_from_outer, part) => {
                let inner = part.indicator()?;
                let [own_x, own_y] = transformed(own_from_outer, [Var::X, Var::Y].map(|var| inner.graph.var(var)));
                Ok(inner.substitute(&[(Var::X, own_x), (Var::Y, own_y)]))
            }
            SetKind::Pattern(..) => {
                Err("A pattern can restrict a shape or a field, but cannot be a formula's condition.".into())
            }
        }
    }

    /// The least and greatest value that plain comparisons allow `var`.
    pub fn bounds_of(&self, var: Var) -> [f64; 2] {
        let free = [f64::NEG_INFINITY, f64::INFINITY];
        let both = |a: [f64; 2], b: [f64; 2]| [a[0].max(b[0]), a[1].min(b[1])];
        let link = |&(excess, comparison): &(Sym<'g>, Comparison)| {
            let limit = excess.solved_for(var)?.constant().filter(|limit| limit.is_finite())?;
            let above = excess.substitute(&[(var, excess.number(limit + limit.abs() + 1.0))]).constant()?;
            Some(match if above > 0.0 { comparison } else { comparison.mirrored() } {
                Comparison::Less | Comparison::AtMost => [free[0], limit],
                Comparison::Greater | Comparison::AtLeast => [limit, free[1]],
                Comparison::Equal => [limit; 2],
                Comparison::Unequal => free,
            })
        };
        match &self.kind {
            SetKind::Chain(links) => links.iter().filter_map(link).fold(free, both),
            SetKind::Logic(Connective::And, parts) => parts.iter().map(|part| part.bounds_of(var)).fold(free, both),
            SetKind::Logic(_, parts) => parts
                .iter()
                .map(|part| part.bounds_of(var))
                .fold([free[1], free[0]], |a, b| [a[0].min(b[0]), a[1].max(b[1])]),
            _ => free,
        }
    }
}

fn transformed<'g>(transform: &DAffine2, [x, y]: [Sym<'g>; 2]) -> [Sym<'g>; 2] {
    [0, 1]
        .map(|axis| x * transform.matrix2.row(axis).x + y * transform.matrix2.row(axis).y + transform.translation[axis])
}

fn not(indicator: Sym<'_>) -> Sym<'_> {
    indicator.with(Op::Less, indicator.number(0.5))
}

fn holds(excess: Sym<'_>, comparison: Comparison) -> Sym<'_> {
    let zero = excess.number(0.0);
    match comparison {
        Comparison::Less => excess.with(Op::Less, zero),
        Comparison::AtMost => excess.with(Op::AtMost, zero),
        Comparison::Greater => zero.with(Op::Less, excess),
        Comparison::AtLeast => zero.with(Op::AtMost, excess),
        Comparison::Equal => excess.then(Op::Abs).with(Op::AtMost, zero),
        Comparison::Unequal => zero.with(Op::Less, excess.then(Op::Abs)),
    }
}

impl<'g> Value<'g> {
    pub fn uses(&self, var: Var) -> bool {
        match self {
            Self::Number(number) => number.uses(var),
            Self::Point(x, y) => x.uses(var) || y.uses(var),
            Self::Set(set) => set.uses(var),
            Self::List(items) => items.iter().any(|item| item.uses(var)),
            Self::Restricted(inner, set) => inner.uses(var) || set.uses(var),
        }
    }

    pub fn is_constant(&self) -> bool {
        !COORDINATES.iter().any(|&var| self.uses(var))
    }

    /// A parameter that x and y alone give no value to.
    pub fn loose_parameter(&self) -> Option<&'static str> {
        let polar = [(Var::RADIUS, "r"), (Var::ANGLE, "θ")].into_iter().filter(|_| !matches!(self, Self::Set(_)));
        [(Var::T, "t")].into_iter().chain(polar).find(|(var, _)| self.uses(*var)).map(|(_, name)| name)
    }

    /// Applies `change` to a number, or to each coordinate of a point.
    pub fn map(&self, change: impl Fn(Sym<'g>) -> Sym<'g>) -> Result<Self, String> {
        Ok(match self.resolved()? {
            Self::Point(x, y) => Self::Point(change(x), change(y)),
            number => Self::Number(change(number.number()?)),
        })
    }

    /// With a restriction worked into the formula.
    pub fn resolved(&self) -> Result<Self, String> {
        let Self::Restricted(inner, set) = self else { return Ok(self.clone()) };
        let indicator = set.indicator()?;
        inner.map(|part| indicator.select(part, part.number(f64::NAN)))
    }

    pub fn number(&self) -> Result<Sym<'g>, String> {
        match self.resolved()? {
            Self::Number(number) => Ok(number),
            Self::Point(..) => {
                Err("A number is needed here, not a point. P.x and P.y give a point's coordinates.".into())
            }
            Self::Set(_) => Err("A number is needed here. Shapes combine with and, or, xor and not.".into()),
            _ => Err("A number is needed here, not a list.".into()),
        }
    }

    pub fn point(&self) -> Result<[Sym<'g>; 2], String> {
        match self.resolved()? {
            Self::Point(x, y) => Ok([x, y]),
            _ => Err("A point is needed here, such as (1, 2).".into()),
        }
    }

    /// A point or a parametric curve, or a list of them.
    pub fn is_point(&self) -> bool {
        match self {
            Self::Point(..) => true,
            Self::List(items) => items.iter().all(Self::is_point),
            Self::Restricted(inner, _) => inner.is_point(),
            _ => false,
        }
    }

    /// The value without its restriction, and the conditions of that.
    pub fn unrestricted(&self) -> (&Self, Vec<Rc<Set<'g>>>) {
        match self {
            Self::Restricted(inner, set) => (inner, set.conditions()),
            _ => (self, Vec::new()),
        }
    }

    /// The set that is drawn for it: an expression in x stands for its graph, and a fixed point for itself.
    pub fn as_shape(&self) -> Result<Rc<Set<'g>>, String> {
        let (inner, conditions) = self.unrestricted();
        let equals = |var: Var, value: Sym<'g>| value.graph.var(var) - value;
        let own = match *inner {
            Self::Number(height) if !height.uses(Var::Y) => Set::compare(equals(Var::Y, height), Comparison::Equal),
            Self::Point(x, y) if inner.is_constant() => {
                Set::compare(equals(Var::X, x).square() + equals(Var::Y, y).square(), Comparison::Equal)
            }
            Self::Point(..) => return Err("A parametric curve cannot be used here. Write it as an equation.".into()),
            _ => inner.set()?,
        };
        Ok(Set::join(Connective::And, [own].into_iter().chain(conditions).collect()))
    }

    /// A shape, curve or point after a transform.
    pub fn placed(&self, outer_from_own: DAffine2) -> Result<Self, String> {
        let (&Self::Point(x, y), conditions) = self.unrestricted() else {
            return Ok(Self::Set(Set::new(SetKind::Placed(outer_from_own.inverse(), self.as_shape()?))));
        };
        // Conditions on the place move with the curve. Those on the parameter stay apart, to bound it.
        let (on_place, on_parameter): (Vec<_>, Vec<_>) =
            conditions.into_iter().partition(|set| set.uses(Var::X) || set.uses(Var::Y));
        let [new_x, mut new_y] = transformed(&outer_from_own, [x, y]);
        for set in on_place {
            new_y = set.indicator()?.substitute(&[(Var::X, x), (Var::Y, y)]).select(new_y, y.number(f64::NAN));
        }
        let point = Self::Point(new_x, new_y);
        Ok(if on_parameter.is_empty() {
            point
        } else {
            Self::Restricted(Rc::new(point), Set::join(Connective::And, on_parameter))
        })
    }

    pub fn set(&self) -> Result<Rc<Set<'g>>, String> {
        match self {
            Self::Set(set) => Ok(set.clone()),
            _ => Err("A shape or a comparison is needed here, such as x < 1.".into()),
        }
    }
}
