//! The two functions between which one with a fast wave in it swings.

use super::{Interval, Op, Step, Tape};

/// A function of the form `a + b sin(phase)`, or the same with a cosine, taken apart.
pub struct Envelope {
    /// It has no slopes.
    pub phase: Tape,
    /// The function where the wave is 1, and where it is -1.
    pub extremes: [Tape; 2],
}

impl Tape {
    /// About the wave whose phase varies most in the region, if the function is linear in that.
    pub fn envelope(&self, region: [Interval; 2]) -> Option<Envelope> {
        let (first, steps) = (2 + self.constants.len(), self.value_steps());
        let phase_of = |step: &Step| match step {
            Step::Apply(Op::Sin | Op::Cos, [phase, _]) => Some(*phase),
            _ => None,
        };
        let (wave, phase) = self.with_value(region, |_, machine| {
            let spread = |(_, phase): &(usize, u32)| machine.slots[*phase as usize].width();
            let waves = steps.iter().enumerate().filter_map(|(index, step)| Some((index, phase_of(step)?)));
            waves.max_by(|a, b| spread(a).total_cmp(&spread(b)))
        })?;

        // The degree of each slot as a polynomial in the wave. Anything worse counts as 2.
        let mut degrees = vec![0u8; first];
        for (index, step) in steps.iter().enumerate() {
            let degree = |slot: &u32| degrees[*slot as usize];
            let own = match step {
                _ if index == wave => 1,
                _ if phase_of(step) == Some(phase) => 2,
                Step::Apply(Op::Add | Op::Sub | Op::Neg, [a, b]) => degree(a).max(degree(b)),
                Step::Apply(Op::Mul, [a, b]) => degree(a) + degree(b),
                Step::Apply(Op::Div, [a, b]) => degree(a) + 2 * degree(b),
                Step::Apply(_, [a, b]) => 2 * degree(a).max(degree(b)),
                Step::Select([condition, yes, no]) => degree(yes).max(degree(no)) + 2 * degree(condition),
                Step::Loop(_) => 2,
            };
            degrees.push(own.min(2));
        }
        (degrees[self.outputs[0] as usize] == 1).then(|| {
            // The slopes use the other wave of the same phase, which is zero at a crest.
            let extremes = [1.0, -1.0].map(|height| {
                self.with_steps_fixed(|index, step| {
                    (phase_of(step) == Some(phase)).then_some(if index == wave { height } else { 0.0 })
                })
            });
            Envelope { phase: self.ending_at(phase), extremes }
        })
    }
}
