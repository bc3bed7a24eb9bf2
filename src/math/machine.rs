//! Runs the steps of a tape.

use super::{Interval, Loop, Number, Step, quadrature};

pub struct Machine<'a, T> {
    pub slots: &'a mut [T],
    pub terms_left: f64,
}

impl<T: Number> Machine<'_, T> {
    /// Results go into the slots from `first` on.
    pub fn run(&mut self, steps: &[Step], first: usize) {
        for (step, target) in steps.iter().zip(first..) {
            let slot = |index: u32| self.slots[index as usize];
            self.slots[target] = match step {
                Step::Apply(op, [a, b]) => T::apply(*op, slot(*a), slot(*b)),
                Step::Select([condition, yes, no]) => slot(*condition).select(slot(*yes), slot(*no)),
                Step::Loop(inner) => self.repeat(inner, target),
            };
        }
    }

    fn term(&mut self, inner: &Loop, slot: usize, counter: T) -> T {
        self.terms_left -= 1.0;
        if self.terms_left < 0.0 {
            return T::exactly(f64::NAN);
        }
        self.slots[slot] = counter;
        self.run(&inner.body, slot + 1);
        self.slots[inner.result as usize]
    }

    #[inline(never)]
    fn repeat(&mut self, inner: &Loop, counter_slot: usize) -> T {
        let limits = inner.limits.map(|slot| self.slots[slot as usize]);
        let [from, to] = limits.map(T::range);
        if from.is_empty() || to.is_empty() {
            return T::exactly(f64::NAN);
        }
        let Some((op, start)) = inner.fold.by_terms() else {
            return quadrature::integrate(limits, inner.is_closed, |t| self.term(inner, counter_slot, t));
        };
        let mut total = T::exactly(start);
        let (from, to) = (from.stepping(f64::round), to.stepping(f64::round));
        let too_long = |terms: f64| terms.is_nan() || terms >= self.terms_left;
        if too_long(to.lo - from.hi) && from.is_bounded() {
            return T::exactly(f64::NAN);
        } else if !from.is_point() || too_long(to.hi - from.lo) {
            return T::enclosing(Interval::UNKNOWN);
        }
        // Where the upper limit is uncertain, any of several partial results may be the answer.
        let mut earlier = Interval::UNDEFINED;
        for index in 0..(to.hi - from.lo + 1.0) as u32 {
            let counter = from.lo + f64::from(index);
            if counter > to.lo {
                earlier = if counter - 1.0 <= to.lo.max(from.lo - 1.0) {
                    total.range()
                } else {
                    earlier.either(total.range())
                };
            }
            total = T::apply(op, total, self.term(inner, counter_slot, T::exactly(counter)));
        }
        if from.is_unbroken() && to.is_unbroken() {
            return total;
        }
        let total = if to.is_point() { total.range() } else { earlier.either(total.range()) };
        T::enclosing(total.with_flaws_of(from).with_flaws_of(to))
    }
}
