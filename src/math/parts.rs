//! A function taken apart at one awkward step, into functions that are smooth and slow there.

use std::borrow::Cow;
use std::f64::consts::PI;
use std::sync::{Arc, OnceLock};

use super::{Graph, Interval, Op, Step, Tape, Taylor, Var};

/// A longer function is left whole, since each of its steps could need a copy of it.
const MAX_STEPS: usize = 250;

/// The parts for each step, made when they are first needed. Tapes that differ only in their parameters share them.
pub(super) type PartsCache = Arc<OnceLock<Box<[OnceLock<Option<Vec<Tape>>>]>>>;

/// A function of the form `a + b sin(phase)`, or the same with a cosine.
pub struct Envelope<'a> {
    pub phase: Cow<'a, Tape>,
    /// The function where the wave is 1, and where it is -1.
    pub extremes: [Cow<'a, Tape>; 2],
}

/// A function with a kink, a jump or a pole along the zeros of `guard`.
pub struct Branches {
    pub guard: Tape,
    /// It has the function's sign where the guard is positive.
    pub above: Tape,
    pub kind: Break,
}

/// `below` has the function's sign where the guard is negative.
pub enum Break {
    Kink {
        below: Tape,
    },
    Jump {
        below: Tape,
        on: OnJump,
    },
    /// The sign is that of `above` times the guard. Unless the pole `may_cancel`, the zeros are just those of `above`.
    Pole {
        may_cancel: bool,
    },
}

/// The function exactly on a jump.
pub enum OnJump {
    Above,
    Below,
    Own(Tape),
}

impl Branches {
    /// The function where the guard is exactly zero. A pole has none.
    pub fn on_break(self) -> Option<Tape> {
        match self.kind {
            Break::Kink { .. } | Break::Jump { on: OnJump::Above, .. } => Some(self.above),
            Break::Jump { below, on: OnJump::Below } => Some(below),
            Break::Jump { on: OnJump::Own(own), .. } => Some(own),
            Break::Pole { .. } => None,
        }
    }
}

impl Tape {
    /// About the wave whose phase varies most in the region, if the function is linear in that.
    pub fn envelope(&self, region: [Interval; 2]) -> Option<Envelope<'_>> {
        let (wave, _) = self.with_value(region, |_, machine| {
            let waves = self.value_steps().iter().enumerate().filter_map(|(index, step)| match step {
                Step::Apply(Op::Sin | Op::Cos, [phase, _]) => Some((index, machine.slots[*phase as usize].width())),
                _ => None,
            });
            waves.max_by(|a, b| a.1.total_cmp(&b.1))
        })?;
        let [phase, crest, trough] = <&[Tape; 3]>::try_from(self.parts(wave)?).ok()?.each_ref().map(|part| {
            if self.parameters == [None; 3] { Cow::Borrowed(part) } else { Cow::Owned(self.given(part, 0.0)) }
        });
        Some(Envelope { phase, extremes: [crest, trough] })
    }

    /// About the first step that is not smooth in the region, if it breaks there just once.
    pub fn branches(&self, region: [Interval; 2]) -> Option<Branches> {
        let inputs = region.map(|side| Taylor::linear(side, glam::DVec2::splat(side.width()), 0.0));
        let (index, op, [a, b]) = self.with_value(inputs, |_, machine| {
            let results = &machine.slots[2 + self.constants.len()..][..self.value_steps().len()];
            let index = results.iter().position(|result| !result.is_smooth())?;
            let Step::Apply(op, operands) = self.steps[index] else { return None };
            Some((index, op, operands.map(|slot| machine.slots[slot as usize].value)))
        })?;
        let stairs = |steps: Interval, offset: f64| {
            (steps.width() == 1.0 && !steps.is_partial()).then_some((steps.lo + offset, [steps.lo, steps.hi]))
        };
        let (level, [below, above]) = match op {
            Op::Floor => stairs(op.range(a, b), 1.0)?,
            Op::Round => stairs(op.range(a, b), 0.5)?,
            Op::Ceil => stairs(op.range(a, b), 0.0)?,
            Op::Mod => stairs(Op::Floor.range(a / b, b), 1.0)?,
            Op::Less | Op::AtMost | Op::Min => (0.0, [1.0, 0.0]),
            Op::Abs | Op::Sign | Op::Max | Op::Div | Op::Tan => (0.0, [-1.0, 1.0]),
            Op::Gamma if a.hi < 1.0 => (0.0, [-1.0, 1.0]),
            Op::Atan2 if b.hi < 0.0 => (0.0, [-1.0, 1.0]),
            _ => return None,
        };
        let [guard, side, residue @ ..] = self.parts(index)? else { return None };
        let jump = |on: OnJump| Break::Jump { below: self.given(side, below), on };
        let kind = match (op, residue) {
            (_, [residue]) => {
                let range = self.given(residue, 0.0).value(region);
                Break::Pole { may_cancel: range.contains(0.0) || !range.is_unbroken() }
            }
            (Op::Abs | Op::Min | Op::Max, _) => Break::Kink { below: self.given(side, below) },
            (Op::Sign, _) => jump(OnJump::Own(self.given(side, 0.0))),
            (Op::Ceil | Op::AtMost, _) => jump(OnJump::Below),
            (Op::Round, _) if level < 0.0 => jump(OnJump::Below),
            _ => jump(OnJump::Above),
        };
        Some(Branches { guard: self.given(guard, level), above: self.given(side, above), kind })
    }

    /// One of this function's parts, with its own parameters and one more.
    fn given(&self, part: &Tape, choice: f64) -> Tape {
        let mut tape = part.clone();
        for (index, own) in part.parameters.into_iter().zip(self.parameters) {
            index.into_iter().for_each(|index| tape.constants[index] = own.map_or(choice, |own| self.constants[own]));
        }
        tape
    }

    /// What the step at `index` depends on, and the function with a parameter for the choice that the step makes.
    /// A pole adds something that is zero wherever it is cancelled.
    fn parts(&self, index: usize) -> Option<&[Tape]> {
        (self.value_steps().len() <= MAX_STEPS).then_some(())?;
        let cache = self.parts.get_or_init(|| self.value_steps().iter().map(|_| OnceLock::new()).collect());
        let make = || {
            let graph = Graph::default();
            let Step::Apply(op, operands) = self.steps[index] else { return None };
            let parameter = Var::PARAMETERS[self.parameters.iter().position(Option::is_none)?];
            let (slots, choice) = (self.in_graph(&graph, None)?, graph.var(parameter));
            let [a, b] = operands.map(|slot| slots[slot as usize]);
            let with = |result| Some(self.in_graph(&graph, Some((index, result)))?[self.outputs[0] as usize]);
            let linear = |result| self.is_linear_in(index).then(|| with(result))?;
            // The function times the denominator has no pole.
            let cleared = |above, below, residue| {
                let function = linear(choice)?;
                let rest = function.substitute(&[(parameter, graph.number(0.0))]);
                let factor = function.slope(parameter);
                Some(vec![below, choice * (rest * below + factor * above), factor * residue])
            };
            let parts = match op {
                Op::Sin | Op::Cos => vec![a, linear(a.number(1.0))?, linear(a.number(-1.0))?],
                Op::Div => cleared(a, b, a)?,
                Op::Tan => cleared(a.then(Op::Sin), a.then(Op::Cos), a.one())?,
                // By reflection.
                Op::Gamma => cleared(PI / (1.0 - a).then(Op::Gamma), (PI * a).then(Op::Sin), a.one())?,
                Op::Atan2 => vec![a, with((a / b).then(Op::Atan) + PI * choice)?],
                Op::Sign => vec![a, with(choice)?],
                Op::Abs => vec![a, with(choice * a)?],
                Op::Floor | Op::Round | Op::Ceil => vec![a - choice, with(choice)?],
                Op::Mod => vec![a / b - choice, with(a - b * choice)?],
                Op::Less | Op::AtMost => vec![a - b, with(choice)?],
                Op::Min | Op::Max => vec![a - b, with(choice.select(a, b))?],
                _ => return None,
            };
            Some(parts.into_iter().map(Tape::of_plane).collect())
        };
        cache[index].get_or_init(make).as_deref()
    }

    /// Whether the value is a polynomial of degree one in the result of a step.
    fn is_linear_in(&self, chosen: usize) -> bool {
        // Anything worse than linear counts as 2.
        let mut degrees = vec![0u8; 2 + self.constants.len()];
        for (index, step) in self.value_steps().iter().enumerate() {
            let degree = |slot: &u32| degrees[*slot as usize];
            let own = match step {
                _ if index == chosen => 1,
                Step::Apply(Op::Add | Op::Sub | Op::Neg, [a, b]) => degree(a).max(degree(b)),
                Step::Apply(Op::Mul, [a, b]) => degree(a) + degree(b),
                Step::Apply(Op::Div, [a, b]) => degree(a) + 2 * degree(b),
                Step::Apply(_, [a, b]) => 2 * degree(a).max(degree(b)),
                Step::Select([condition, yes, no]) => degree(yes).max(degree(no)) + 2 * degree(condition),
                Step::Loop(_) => 2,
            };
            degrees.push(own.min(2));
        }
        degrees[self.outputs[0] as usize] == 1
    }
}
