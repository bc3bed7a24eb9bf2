//! A tape back to expressions, with its sums and products written out term by term.

use std::sync::Arc;

use super::batch::MAX_SLOTS;
use super::interval::TINY;
use super::{Graph, Interval, Loop, Op, Step, Sym, Tape, Var};

/// Longer loops are left as they are.
const MAX_STEPS: usize = 2000;

impl Tape {
    /// The same function of x and y, without loops if they are short. The CPU runs that several times faster,
    /// since whatever depends on a counter alone has become a number.
    pub fn unrolled(&self) -> &Self {
        let make = || {
            let graph = Graph::default();
            let value = self.in_graph(&graph, None)?[self.outputs[0] as usize];
            let mut tape = Self::of_plane(value);
            tape.rolled = Some(Arc::new(self.clone()));
            (tape.slot_count() <= MAX_SLOTS).then(|| Arc::new(tape))
        };
        self.unrolled.get_or_init(|| self.has_loops().then(make)?).as_deref().unwrap_or(self)
    }

    /// The tape that this one was unrolled from. Shaders run that, since its steps do not depend on the number of terms.
    pub fn rolled(&self) -> &Self {
        self.rolled.as_deref().unwrap_or(self)
    }

    /// The slots of the value's steps as expressions, perhaps with the result of one step replaced.
    pub(super) fn in_graph<'g>(&self, graph: &'g Graph, replaced: Option<(usize, Sym<'g>)>) -> Option<Vec<Sym<'g>>> {
        let mut slots = vec![graph.var(Var::X), graph.var(Var::Y)];
        slots.extend(self.constants.iter().map(|&number| graph.number(number)));
        for (var, index) in Var::PARAMETERS.into_iter().zip(self.parameters) {
            index.into_iter().for_each(|index| slots[2 + index] = graph.var(var));
        }
        let mut builder = Builder { slots, steps_left: MAX_STEPS };
        for (index, step) in self.value_steps().iter().enumerate() {
            match replaced {
                Some((place, result)) if place == index => builder.slots.push(result),
                _ => builder.add(step)?,
            }
        }
        Some(builder.slots)
    }
}

struct Builder<'g> {
    slots: Vec<Sym<'g>>,
    steps_left: usize,
}

impl<'g> Builder<'g> {
    fn add(&mut self, step: &Step) -> Option<()> {
        let slot = |slot: &u32| self.slots[*slot as usize];
        let result = match step {
            Step::Apply(op, [a, b]) => self.apply(*op, slot(a), slot(b))?,
            Step::Select([condition, yes, no]) => slot(condition).select(slot(yes), slot(no)),
            Step::Loop(inner) => self.write_out(inner)?,
        };
        self.slots.push(result);
        Some(())
    }

    /// Nothing, if a number would overflow or underflow: only intervals keep track of that.
    fn apply(&mut self, op: Op, a: Sym<'g>, b: Sym<'g>) -> Option<Sym<'g>> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        let range = a.constant().zip(b.constant()).map(|(a, b)| op.range(Interval::point(a), Interval::point(b)));
        let is_beyond_f64 = |range: Interval| range.is_unbroken() && (!range.is_bounded() || range.clearance() == TINY);
        (!range.is_some_and(is_beyond_f64)).then(|| a.with(op, b))
    }

    fn write_out(&mut self, inner: &Loop) -> Option<Sym<'g>> {
        let [from, to] = inner.limits.map(|slot| self.slots[slot as usize]);
        let (op, start) = inner.fold.by_terms()?;
        let mut total = from.number(start);
        let (first, counter_slot) = (from.constant()?.round(), self.slots.len());
        let terms = Some(to.constant()?.round() - first + 1.0).filter(|terms| terms.is_finite())?;
        for index in 0..terms as u32 {
            self.slots.push(from.number(first + f64::from(index)));
            inner.body.iter().try_for_each(|step| self.add(step))?;
            total = self.apply(op, total, self.slots[inner.result as usize])?;
            self.slots.truncate(counter_slot);
        }
        Some(total)
    }
}
