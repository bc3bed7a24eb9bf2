//! An expression and its gradient as a flat program, which runs on any kind of number.

use std::cell::Cell;
use std::hash::{Hash, Hasher};
use std::ops::{Add, Mul};
use std::sync::{Arc, OnceLock};
use std::thread::LocalKey;

use rustc_hash::{FxHashMap, FxHashSet};

use super::machine::Machine;
use super::parts::PartsCache;
use super::{Fold, Graph, Id, Interval, Node, Op, Sym, Var};

/// The most terms that one evaluation may add or multiply, nested loops included.
pub const MAX_TERMS: f64 = 100_000.0;

/// Slots hold the two inputs, then the constants, then the result of each step in turn.
#[derive(Clone, Debug)]
pub struct Tape {
    pub constants: Vec<f64>,
    pub steps: Vec<Step>,
    /// The slots of the value and of its slope by each input.
    pub outputs: [u32; 3],
    /// How many steps the value alone needs.
    value_steps: usize,
    slot_count: usize,
    /// Which of the constants each of `Var::PARAMETERS` is.
    pub(super) parameters: [Option<usize>; 3],
    pub(super) parts: PartsCache,
    pub(super) unrolled: OnceLock<Option<Arc<Tape>>>,
    pub(super) rolled: Option<Arc<Tape>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Apply(Op, [u32; 2]),
    Select([u32; 3]),
    Loop(Box<Loop>),
}

/// The counter and the body's results take the next slots, and give them back afterwards.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Loop {
    pub fold: Fold,
    pub limits: [u32; 2],
    pub body: Vec<Step>,
    pub result: u32,
    /// Whether the body depends on the counter alone.
    pub is_closed: bool,
}

/// A value with its slope by each input.
#[derive(Clone, Copy, Debug)]
pub struct Dual<T> {
    pub value: T,
    pub slopes: [T; 2],
}

pub trait Number: Copy + 'static {
    /// Reused slots, so that an evaluation allocates nothing.
    const SCRATCH: &'static LocalKey<Cell<Vec<Self>>>;
    fn enclosing(range: Interval) -> Self;
    fn range(self) -> Interval;
    fn apply(op: Op, a: Self, b: Self) -> Self;

    #[inline]
    fn exactly(value: f64) -> Self {
        Self::enclosing(Interval::point(value))
    }

    /// An integral that varies only through its limits, from its range and the error of its quadrature.
    fn accumulated(range: Interval, _error: f64, _limits: [Self; 2], _integrand: impl FnMut(Self) -> Self) -> Self {
        Self::enclosing(range)
    }

    fn select(self, yes: Self, no: Self) -> Self {
        match self.range() {
            Interval { lo: 1.0, .. } => yes,
            Interval { hi: 1.0, .. } => Self::enclosing(yes.range().either(no.range())),
            _ => no,
        }
    }
}

thread_local! {
    static VALUES: Cell<Vec<f64>> = const { Cell::new(Vec::new()) };
    static INTERVALS: Cell<Vec<Interval>> = const { Cell::new(Vec::new()) };
}

impl Number for f64 {
    const SCRATCH: &'static LocalKey<Cell<Vec<Self>>> = &VALUES;
    fn enclosing(range: Interval) -> Self {
        if range.is_partial() { f64::NAN } else { range.mid() }
    }
    fn range(self) -> Interval {
        Interval::point(self)
    }
    #[inline(always)]
    fn apply(op: Op, a: Self, b: Self) -> Self {
        op.value(a, b)
    }
    #[inline]
    fn exactly(value: f64) -> Self {
        value
    }
}

impl Number for Interval {
    const SCRATCH: &'static LocalKey<Cell<Vec<Self>>> = &INTERVALS;
    fn enclosing(range: Interval) -> Self {
        range
    }
    fn range(self) -> Interval {
        self
    }
    #[inline(always)]
    fn apply(op: Op, a: Self, b: Self) -> Self {
        op.range(a, b)
    }
}

impl Tape {
    /// A function of x and y.
    pub fn of_plane(value: Sym<'_>) -> Self {
        Self::compile([value, value.slope(Var::X), value.slope(Var::Y)], [Var::X, Var::Y])
    }

    /// A function of its first input alone. Both of its slopes are the derivative.
    pub fn of_one(value: Sym<'_>, var: Var) -> Self {
        Self::compile([value, value.slope(var), value.slope(var)], [var, var])
    }

    /// A function of x and y whose slopes are not needed.
    pub fn plain(value: Sym<'_>) -> Self {
        Self::compile([value; 3], [Var::X, Var::Y])
    }

    pub(super) fn compile(outputs: [Sym<'_>; 3], inputs: [Var; 2]) -> Self {
        let graph = outputs[0].graph;
        let roots = outputs.map(|sym| sym.id);
        let mut slots = FxHashMap::from_iter([(graph.var(inputs[1]).id, 1), (graph.var(inputs[0]).id, 0)]);
        let mut constants = Vec::new();
        for id in graph.below(&roots, |_| 3) {
            let sym = graph.sym(id);
            // A variable that nothing binds is undefined.
            let unbound = matches!(sym.node(), Node::Var(var) if outputs[0].uses(var)) && !slots.contains_key(&id);
            if let Some(constant) = sym.constant().or(unbound.then_some(f64::NAN)) {
                slots.insert(id, 2 + constants.len() as u32);
                constants.push(constant);
            }
        }
        let parameters = Var::PARAMETERS.map(|var| (*slots.get(&graph.var(var).id)? as usize).checked_sub(2));
        let mut scope = Scope { graph, slots, first_slot: 2 + constants.len() as u32, steps: Vec::new() };
        scope.compute(&roots[..1]);
        let value_steps = scope.steps.len();
        scope.compute(&roots[1..]);
        let slot_count = scope.first_slot as usize + slots_needed(&scope.steps);
        Self {
            constants,
            outputs: roots.map(|id| scope.slots[&id]),
            steps: scope.steps,
            value_steps,
            slot_count,
            parameters,
            parts: PartsCache::default(),
            unrolled: OnceLock::new(),
            rolled: None,
        }
    }

    /// The same function with a constant for each use, so that its steps do not depend on which numbers happen to be equal.
    pub fn with_unshared_constants(&self) -> Self {
        let (mut tape, shared) = (self.clone(), 2..2 + self.constants.len() as u32);
        let mut visit_all = |mut visit: &mut dyn FnMut(&mut u32)| {
            each_slot(&mut tape.steps, &mut visit);
            tape.outputs.iter_mut().for_each(visit);
        };
        let (mut uses, mut constants) = (0, Vec::new());
        visit_all(&mut |slot| uses += u32::from(shared.contains(slot)));
        visit_all(&mut |slot| {
            if shared.contains(slot) {
                constants.push(self.constants[*slot as usize - 2]);
                *slot = 1 + constants.len() as u32;
            } else if *slot >= shared.end {
                *slot = *slot - shared.end + 2 + uses;
            }
        });
        Self {
            slot_count: self.slot_count + constants.len() - self.constants.len().min(constants.len()),
            constants,
            ..tape
        }
    }

    pub(super) fn value_steps(&self) -> &[Step] {
        &self.steps[..self.value_steps]
    }

    pub(super) fn slot_count(&self) -> usize {
        self.slot_count
    }

    /// Tells this very tape from others.
    pub fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    pub fn has_loops(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Loop(_)))
    }

    /// Whether any of these ops is a step, outside loops.
    pub fn has_op(&self, ops: &[Op]) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Apply(op, _) if ops.contains(op)))
    }

    /// Whether the value depends on this input.
    pub fn reads(&self, input: usize) -> bool {
        fn any_reads(steps: &[Step], slot: u32) -> bool {
            steps.iter().any(|step| match step {
                Step::Apply(_, operands) => operands.contains(&slot),
                Step::Select(operands) => operands.contains(&slot),
                Step::Loop(inner) => {
                    inner.limits.contains(&slot) || inner.result == slot || any_reads(&inner.body, slot)
                }
            })
        }
        self.outputs[0] == input as u32 || any_reads(&self.steps, input as u32)
    }

    /// The steps that one evaluation takes, roughly.
    pub fn cost(&self) -> f64 {
        self.cost_of(&self.steps)
    }

    fn cost_of(&self, steps: &[Step]) -> f64 {
        let constant = |slot: u32| self.constants.get((slot as usize).wrapping_sub(2));
        let cost = |step: &Step| match step {
            Step::Loop(inner) => match (inner.fold, inner.limits.map(constant)) {
                (Fold::Sum | Fold::Product, [Some(from), Some(to)]) => (to - from + 1.0).max(0.0),
                _ => 100.0,
            }
            .mul(1.0 + self.cost_of(&inner.body)),
            _ => 1.0,
        };
        steps.iter().map(cost).fold(0.0, Add::add)
    }

    #[inline]
    pub(super) fn with_value<T: Number, R>(&self, inputs: [T; 2], then: impl FnOnce(T, &mut Machine<'_, T>) -> R) -> R {
        let mut scratch = T::SCRATCH.take();
        if scratch.len() < self.slot_count {
            scratch.resize(self.slot_count, inputs[0]);
        }
        scratch[..2].copy_from_slice(&inputs);
        scratch[2..].iter_mut().zip(&self.constants).for_each(|(slot, &constant)| *slot = T::exactly(constant));
        let mut machine = Machine { slots: &mut scratch, terms_left: MAX_TERMS };
        machine.run(self.value_steps(), 2 + self.constants.len());
        let result = then(machine.slots[self.outputs[0] as usize], &mut machine);
        T::SCRATCH.set(scratch);
        result
    }

    pub fn value<T: Number>(&self, inputs: [T; 2]) -> T {
        self.with_value(inputs, |value, _| value)
    }

    pub fn dual<T: Number>(&self, inputs: [T; 2]) -> Dual<T> {
        self.dual_if(inputs, |_| true)
    }

    /// Works out the slopes only if the value is `wanted`. Otherwise they are unknown.
    pub fn dual_if<T: Number>(&self, inputs: [T; 2], wanted: impl FnOnce(T) -> bool) -> Dual<T> {
        self.with_value(inputs, |value, machine| {
            if !wanted(value) {
                return Dual { value, slopes: [T::enclosing(Interval::UNKNOWN); 2] };
            }
            machine.terms_left = 4.0 * MAX_TERMS;
            machine.run(&self.steps[self.value_steps..], 2 + self.constants.len() + self.value_steps);
            Dual { value, slopes: [1, 2].map(|output| machine.slots[self.outputs[output] as usize]) }
        })
    }

    /// Whether both the value and the slopes are zero within rounding.
    pub fn is_flat_zero(&self, point: [f64; 2]) -> bool {
        let is_zero = |value: Interval| value.is_unbroken() && value.contains(0.0) && !value.is_lost();
        let dual = self.dual_if(point.map(Interval::point), is_zero);
        is_zero(dual.value) && dual.slopes.iter().all(|slope| slope.contains(0.0) && slope.is_unbroken())
    }
}

fn each_slot(steps: &mut [Step], visit: &mut impl FnMut(&mut u32)) {
    for step in steps {
        match step {
            Step::Apply(_, operands) => operands.iter_mut().for_each(&mut *visit),
            Step::Select(operands) => operands.iter_mut().for_each(&mut *visit),
            Step::Loop(inner) => {
                inner.limits.iter_mut().chain([&mut inner.result]).for_each(&mut *visit);
                each_slot(&mut inner.body, visit);
            }
        }
    }
}

fn slots_needed(steps: &[Step]) -> usize {
    let inside = |step: &Step| if let Step::Loop(inner) = step { 1 + slots_needed(&inner.body) } else { 0 };
    steps.len() + steps.iter().map(inside).max().unwrap_or(0)
}

impl Hash for Tape {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (bytemuck::cast_slice::<f64, u64>(&self.constants), &self.steps, self.outputs).hash(state);
    }
}

/// The steps of the whole tape, or of one loop's body.
struct Scope<'g> {
    graph: &'g Graph,
    slots: FxHashMap<Id, u32>,
    first_slot: u32,
    steps: Vec<Step>,
}

impl Scope<'_> {
    fn compute(&mut self, roots: &[Id]) {
        let order = self.graph.below(roots, |sym| match sym.node() {
            _ if self.slots.contains_key(&sym.id) => 0,
            Node::Loop(..) => 2,
            _ => 3,
        });
        for id in order {
            let step = match self.graph.sym(id).node() {
                _ if self.slots.contains_key(&id) => continue,
                Node::Apply(op, operands) => Step::Apply(op, operands.map(|id| self.slots[&id])),
                Node::Select(operands) => Step::Select(operands.map(|id| self.slots[&id])),
                Node::Loop(fold, counter, [from, to, body]) => {
                    let (steps, result) = self.body(counter, body);
                    Step::Loop(Box::new(Loop {
                        fold,
                        limits: [self.slots[&from], self.slots[&to]],
                        body: steps,
                        result,
                        is_closed: self.graph.sym(body).uses_only(counter),
                    }))
                }
                Node::Number(_) | Node::One | Node::Var(_) => unreachable!("leaves have slots"),
            };
            self.slots.insert(id, self.next_slot());
            self.steps.push(step);
        }
    }

    fn next_slot(&self) -> u32 {
        self.first_slot + self.steps.len() as u32
    }

    fn body(&mut self, counter: Var, body: Id) -> (Vec<Step>, u32) {
        let graph = self.graph;
        let mut invariant = graph.below(&[body], |sym| match sym.node() {
            _ if !sym.uses(counter) => 0,
            Node::Loop(..) => 2,
            _ => 3,
        });
        invariant.retain(|&id| !graph.sym(id).uses(counter));
        self.compute(&invariant);

        let invariant = FxHashSet::from_iter(invariant);
        let is_leaf = |id: Id| graph.sym(id).node().operands().is_empty();
        let visible = graph.below(&[body], |_| 3).into_iter().filter(|&id| is_leaf(id) || invariant.contains(&id));
        let mut slots: FxHashMap<Id, u32> = visible.filter_map(|id| Some((id, *self.slots.get(&id)?))).collect();
        slots.insert(graph.var(counter).id, self.next_slot());
        let mut inner = Scope { graph, slots, first_slot: self.next_slot() + 1, steps: Vec::new() };
        inner.compute(&[body]);
        (inner.steps, inner.slots[&body])
    }
}
