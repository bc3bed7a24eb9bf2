//! Many points in one run of a tape, which spreads the cost of each step and lets it vectorise.

use std::cell::Cell;

use multiversion::multiversion;
use multiversion::target::target_cfg_f;

use super::{Dual, Loop, MAX_TERMS, Op, Step, Tape, series};

/// Points go through an op in groups that fill a vector register or two.
const GROUP: usize = 8;
const GROUPS: usize = 8;
/// A longer tape runs one point at a time, since its slots would take megabytes on each thread.
pub(super) const MAX_SLOTS: usize = 4096;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Slot([[f64; GROUP]; GROUPS]);

thread_local! {
    static SCRATCH: Cell<Vec<Slot>> = const { Cell::new(Vec::new()) };
}

impl Tape {
    /// Hands `take` the value at each of `count` points.
    #[inline]
    pub fn values(&self, count: usize, point: impl Fn(usize) -> [f64; 2], mut take: impl FnMut(usize, f64)) {
        self.in_batches(self.value_steps(), count, point, |index, dual| take(index, dual.value));
    }

    #[inline]
    pub fn duals(&self, count: usize, point: impl Fn(usize) -> [f64; 2], take: impl FnMut(usize, Dual<f64>)) {
        self.in_batches(&self.steps, count, point, take);
    }

    #[inline]
    fn in_batches(
        &self,
        steps: &[Step],
        count: usize,
        point: impl Fn(usize) -> [f64; 2],
        mut take: impl FnMut(usize, Dual<f64>),
    ) {
        let is_whole = steps.len() == self.steps.len();
        let singly = |index: usize| self.dual_if(point(index), |_| is_whole);
        if self.slot_count() > MAX_SLOTS {
            return (0..count).for_each(|index| take(index, singly(index)));
        }
        let mut slots = SCRATCH.take();
        if slots.len() < self.slot_count() {
            slots.resize(self.slot_count(), Slot([[0.0; GROUP]; GROUPS]));
        }
        for first in (0..count).step_by(GROUP * GROUPS) {
            let lanes = (count - first).min(GROUP * GROUPS);
            let inputs = slots.first_chunk_mut().expect("there are two inputs");
            let [x, y] = inputs.each_mut().map(|slot| slot.0.as_flattened_mut());
            (0..lanes).for_each(|lane| [x[lane], y[lane]] = point(first + lane));
            for input in [x, y] {
                let last = input[lanes - 1];
                input[lanes..lanes.next_multiple_of(GROUP)].fill(last);
            }
            if run(&self.constants, steps, &mut slots, lanes.div_ceil(GROUP)).is_some() {
                let [value, by_x, by_y] = self.outputs.map(|slot| slots[slot as usize].0.as_flattened());
                (0..lanes)
                    .for_each(|lane| take(first + lane, Dual { value: value[lane], slopes: [by_x[lane], by_y[lane]] }));
            } else {
                (first..first + lanes).for_each(|index| take(index, singly(index)));
            }
        }
        SCRATCH.set(slots);
    }
}

/// Fails at a loop that the points cannot go through together.
fn run(constants: &[f64], steps: &[Step], slots: &mut [Slot], groups: usize) -> Option<()> {
    slots[2..].iter_mut().zip(constants).for_each(|(slot, &constant)| slot.0[..groups].fill([constant; GROUP]));
    run_steps(steps, slots, 2 + constants.len(), groups, MAX_TERMS)
}

#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2+fma"))]
fn run_steps(steps: &[Step], slots: &mut [Slot], first: usize, groups: usize, terms_left: f64) -> Option<()> {
    const FUSED: bool = target_cfg_f!(any(target_feature = "fma", target_arch = "aarch64"));
    for (step, target) in steps.iter().zip(first..) {
        let (earlier, later) = slots.split_at_mut(target);
        let (operand, results) = (|slot: &u32| &earlier[*slot as usize].0[..groups], &mut later[0].0[..groups]);
        match step {
            Step::Apply(op, [a, b]) => apply::<FUSED>(*op, operand(a), operand(b), results),
            Step::Select(operands) => {
                let [condition, yes, no] = operands.each_ref().map(|slot| operand(slot).as_flattened());
                for (lane, result) in results.as_flattened_mut().iter_mut().enumerate() {
                    *result = if condition[lane] == 1.0 { yes[lane] } else { no[lane] };
                }
            }
            Step::Loop(inner) => repeat(inner, slots, target, groups, terms_left)?,
        }
    }
    Some(())
}

#[inline(always)]
fn apply<const FUSED: bool>(op: Op, a: &[[f64; GROUP]], b: &[[f64; GROUP]], results: &mut [[f64; GROUP]]) {
    let is_done = match op {
        Op::Sin => by_series(a, results, series::WAVE_LIMIT, |a| series::wave::<FUSED>(a, 0.0)),
        Op::Cos => by_series(a, results, series::WAVE_LIMIT, |a| series::wave::<FUSED>(a, 0.5)),
        Op::Tan => {
            by_series(a, results, series::WAVE_LIMIT, |a| series::wave::<FUSED>(a, 0.0) / series::wave::<FUSED>(a, 0.5))
        }
        Op::Exp => by_series(a, results, series::EXP_LIMIT, series::exp::<FUSED>),
        _ => false,
    };
    if !is_done {
        op.values(a, b, results);
    }
}

/// Whether every argument was within the series' reach.
#[inline(always)]
fn by_series(arguments: &[[f64; GROUP]], results: &mut [[f64; GROUP]], limit: f64, f: impl Fn(f64) -> f64) -> bool {
    let mut is_beyond = false;
    for (result, &argument) in results.as_flattened_mut().iter_mut().zip(arguments.as_flattened()) {
        *result = f(argument);
        is_beyond |= argument.abs() > limit;
    }
    !is_beyond
}

fn repeat(inner: &Loop, slots: &mut [Slot], counter: usize, groups: usize, terms_left: f64) -> Option<()> {
    let (op, start) = inner.fold.by_terms()?;
    let shared = |slot: u32| {
        let limits = slots[slot as usize].0[..groups].as_flattened();
        limits.iter().all(|limit| *limit == limits[0]).then(|| limits[0].round())
    };
    let from = shared(inner.limits[0])?;
    let terms = Some(shared(inner.limits[1])? - from + 1.0).filter(|terms| terms.abs() < terms_left)?;
    let [mut total, mut next] = [Slot([[start; GROUP]; GROUPS]); 2];
    let (mut total, mut next) = (&mut total, &mut next);
    for index in 0..terms as u32 {
        slots[counter].0[..groups].fill([from + f64::from(index); GROUP]);
        run_steps(&inner.body, slots, counter + 1, groups, terms_left / terms - 1.0)?;
        op.values(&total.0, &slots[inner.result as usize].0, &mut next.0[..groups]);
        std::mem::swap(&mut total, &mut next);
    }
    slots[counter] = *total;
    Some(())
}
