//! The expression graph. Equal subexpressions are stored once and constants are folded.

use std::cell::RefCell;
use std::ops::{Add, Div, Mul, Neg, Sub};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Op, Tape};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Id(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Var(pub u8);

impl Var {
    pub const X: Self = Self(0);
    pub const Y: Self = Self(1);
    /// The parameter of a parametric curve.
    pub const T: Self = Self(2);
    pub const RADIUS: Self = Self(3);
    pub const ANGLE: Self = Self(4);
    /// Numbers that a function of x and y is given after it is compiled. It has no other use for these.
    pub const PARAMETERS: [Self; 3] = [Self::T, Self::RADIUS, Self::ANGLE];
    /// Loop counters follow, one for each depth of nesting.
    pub const FIRST_BOUND: Self = Self(5);
    pub const COUNT: u8 = 64;

    fn bit(self) -> u64 {
        1 << self.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fold {
    Sum,
    Product,
    Integral,
}

impl Fold {
    /// The op that takes in each term, and the total before the first. An integral has no terms.
    pub(super) fn by_terms(self) -> Option<(Op, f64)> {
        match self {
            Self::Sum => Some((Op::Add, 0.0)),
            Self::Product => Some((Op::Mul, 1.0)),
            Self::Integral => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// The bits of an f64.
    Number(u64),
    /// The slope of a variable. Unlike a typed 1 it is multiplied away, so that
    /// the form of a derivative never depends on the numbers in a row.
    One,
    Var(Var),
    Apply(Op, [Id; 2]),
    /// Condition, value where it is 1, value where it is 0.
    Select([Id; 3]),
    /// From, to, body.
    Loop(Fold, Var, [Id; 3]),
}

impl Node {
    pub fn operands(&self) -> &[Id] {
        match self {
            Self::Number(_) | Self::One | Self::Var(_) => &[],
            Self::Apply(_, operands) => operands,
            Self::Select(operands) | Self::Loop(_, _, operands) => operands,
        }
    }
}

#[derive(Default)]
pub struct Graph(RefCell<Arena>);

#[derive(Default)]
struct Arena {
    /// Each node with the set of its free variables.
    nodes: Vec<(Node, u64)>,
    ids: FxHashMap<Node, Id>,
}

/// A node with its graph, so that expressions can be written as arithmetic.
#[derive(Clone, Copy)]
pub struct Sym<'g> {
    pub graph: &'g Graph,
    pub id: Id,
}

impl Graph {
    pub fn number(&self, value: f64) -> Sym<'_> {
        self.add(Node::Number(if value.is_nan() { f64::NAN } else { value + 0.0 }.to_bits()))
    }

    pub fn var(&self, var: Var) -> Sym<'_> {
        self.add(Node::Var(var))
    }

    pub fn size(&self) -> usize {
        self.0.borrow().nodes.len()
    }

    pub fn sym(&self, id: Id) -> Sym<'_> {
        Sym { graph: self, id }
    }

    fn add(&self, node: Node) -> Sym<'_> {
        let Arena { nodes, ids } = &mut *self.0.borrow_mut();
        self.sym(*ids.entry(node).or_insert_with(|| {
            let free = |id: &Id| nodes[id.0 as usize].1;
            let vars = match node {
                Node::Var(var) => var.bit(),
                Node::Loop(_, var, [from, to, body]) => free(&from) | free(&to) | (free(&body) & !var.bit()),
                _ => node.operands().iter().map(free).fold(0, |all, vars| all | vars),
            };
            nodes.push((node, vars));
            Id(nodes.len() as u32 - 1)
        }))
    }

    /// The nodes below `roots`, each after its operands. `operands` says how many to descend into.
    /// The order depends on the expression alone, not on what else the graph holds.
    pub(super) fn below(&self, roots: &[Id], operands: impl Fn(Sym<'_>) -> usize) -> Vec<Id> {
        let (mut seen, mut order) = (FxHashSet::default(), Vec::new());
        let mut pending: Vec<(Id, bool)> = roots.iter().rev().map(|&id| (id, false)).collect();
        while let Some((id, is_ready)) = pending.pop() {
            if is_ready {
                order.push(id);
            } else if seen.insert(id) {
                let sym = self.sym(id);
                pending.push((id, true));
                pending.extend(sym.node().operands().iter().take(operands(sym)).rev().map(|&id| (id, false)));
            }
        }
        order
    }
}

impl<'g> Sym<'g> {
    pub fn node(self) -> Node {
        self.graph.0.borrow().nodes[self.id.0 as usize].0
    }

    fn vars(self) -> u64 {
        self.graph.0.borrow().nodes[self.id.0 as usize].1
    }

    pub fn uses(self, var: Var) -> bool {
        self.vars() & var.bit() != 0
    }

    pub(super) fn uses_only(self, var: Var) -> bool {
        self.vars() & !var.bit() == 0
    }

    pub fn is(self, var: Var) -> bool {
        self.node() == Node::Var(var)
    }

    pub fn constant(self) -> Option<f64> {
        match self.node() {
            Node::Number(bits) => Some(f64::from_bits(bits)),
            Node::One => Some(1.0),
            _ => None,
        }
    }

    pub fn number(self, value: f64) -> Self {
        self.graph.number(value)
    }

    pub(super) fn one(self) -> Self {
        self.graph.add(Node::One)
    }

    pub fn then(self, op: Op) -> Self {
        self.with(op, self)
    }

    pub fn square(self) -> Self {
        self.then(Op::Square)
    }

    pub fn with(self, op: Op, other: Self) -> Self {
        match (op, self.constant(), other.constant()) {
            (Op::Mul, ..) if self.node() == Node::One => other,
            (Op::Mul, ..) if other.node() == Node::One => self,
            (_, Some(a), Some(b)) => self.number(folded(op, a, b)),
            // Intervals do not know that both operands are the same number.
            (Op::Mul, ..) if self.id == other.id => self.square(),
            (Op::Sub, ..) if self.id == other.id => self.number(0.0).with(Op::Wherever, self),
            (Op::Div, ..) if self.id == other.id => self.number(1.0).with(Op::Wherever, 1.0 / self),
            _ => self.graph.add(Node::Apply(op, [self.id, other.id])),
        }
    }

    /// `yes` where this condition is 1, else `no`.
    pub fn select(self, yes: Self, no: Self) -> Self {
        match self.constant() {
            Some(condition) => {
                if condition == 1.0 {
                    yes
                } else {
                    no
                }
            }
            None => self.graph.add(Node::Select([self.id, yes.id, no.id])),
        }
    }

    /// The sum, product or integral of this body as `var` runs between the limits.
    pub fn fold(self, fold: Fold, var: Var, from: Self, to: Self) -> Self {
        let result = self.graph.add(Node::Loop(fold, var, [from.id, to.id, self.id]));
        if result.vars() == 0 { self.number(Tape::plain(result).value([0.0; 2])) } else { result }
    }
}

/// A constant's value. A typed multiple of π/2 means the exact angle, so `sin(pi)` is 0.
fn folded(op: Op, a: f64, b: f64) -> f64 {
    let vanishes = |value: f64| a.abs() < 1e6 && value.abs() < a.abs() * f64::EPSILON;
    match (op, op.value(a, b)) {
        (Op::Sin | Op::Cos | Op::Tan, value) if vanishes(value) => 0.0,
        (Op::Tan, value) if vanishes(1.0 / value) => f64::NAN,
        (_, value) => value,
    }
}

macro_rules! arithmetic {
    ($($op:ident $method:ident),*) => {$(
        impl $op for Sym<'_> {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                self.with(Op::$op, other)
            }
        }
        impl $op<f64> for Sym<'_> {
            type Output = Self;
            fn $method(self, other: f64) -> Self {
                self.with(Op::$op, self.number(other))
            }
        }
        impl<'g> $op<Sym<'g>> for f64 {
            type Output = Sym<'g>;
            fn $method(self, other: Sym<'g>) -> Sym<'g> {
                other.number(self).with(Op::$op, other)
            }
        }
    )*};
}
arithmetic!(Add add, Sub sub, Mul mul, Div div);

impl Neg for Sym<'_> {
    type Output = Self;
    fn neg(self) -> Self {
        self.then(Op::Neg)
    }
}
