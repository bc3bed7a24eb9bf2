//! Polar relations as shapes. A point has many angles, so each turn becomes a part of a union.

use std::f64::consts::{PI, TAU};
use std::rc::Rc;
use std::sync::Arc;

use super::Shape;
use super::compile::joined;
use super::lower::Lowering;
use super::value::{Set, SetKind};
use crate::math::{Op, Sym, Tape, Var};
use crate::syntax::{Comparison, Connective};

pub const DEFAULT_SWEEP: f64 = 12.0 * PI;
const MAX_TURNS: f64 = 100.0;
/// Where angles wrap, less π. An odd place keeps the seam off the edges that people type.
const SEAM: f64 = 1.0;

/// A parameter's range: `bounds` where they are finite, else `sweep` long and from 0 if it can be.
pub fn parameter_range([from, to]: [f64; 2], sweep: f64) -> [f64; 2] {
    let from = if from.is_finite() {
        from
    } else if to > 0.0 {
        0.0
    } else {
        to - sweep
    };
    [from, if to.is_finite() { to } else { from.max(0.0) + sweep }]
}

/// Whether each expression takes the same values again after `period` of the angle.
pub fn repeats(expressions: &[Sym<'_>], period: f64) -> bool {
    expressions.iter().all(|&sym| {
        let others = [Var::X, Var::Y, Var::RADIUS].map(|var| (var, sym.number(0.7 + 0.31 * f64::from(var.0))));
        let tape = Tape::of_one(sym.substitute(&others), Var::ANGLE);
        let pairs = (0..24)
            .map(|index| [0.0, period].map(|shift| tape.value([period * 0.0431 * f64::from(index) + 0.1 + shift; 2])));
        let pairs: Vec<[f64; 2]> = pairs.filter(|pair| !pair.iter().all(|value| value.is_nan())).collect();
        sym.is_wave_in(Var::ANGLE)
            && !pairs.is_empty()
            && pairs.iter().all(|[a, b]| (a - b).abs() <= 1e-11 * a.abs().max(b.abs()) + 1e-14)
    })
}

impl<'g> Lowering<'g> {
    /// `outer` are the conditions on θ that enclosing intersections impose.
    pub fn polar_shape(&mut self, set: &Rc<Set<'g>>, outer: &[Rc<Set<'g>>]) -> Result<Arc<Shape>, String> {
        let parts = match &set.kind {
            SetKind::Logic(Connective::And, parts) => parts.clone(),
            _ => vec![set.clone()],
        };
        let limits_angle = |part: &Rc<Set<'g>>| {
            part.uses(Var::ANGLE) && ![Var::RADIUS, Var::X, Var::Y].iter().any(|&var| part.uses(var))
        };
        let (mut angles, others): (Vec<_>, Vec<_>) = parts.into_iter().partition(limits_angle);
        angles.extend_from_slice(outer);
        let (mut shapes, mut angles_applied) = (Vec::new(), angles.is_empty());
        for part in &others {
            let is_polar = part.uses(Var::RADIUS) || part.uses(Var::ANGLE);
            shapes.push(match &part.kind {
                SetKind::Chain(links) if is_polar => self.turns(links, &angles)?,
                SetKind::Logic(Connective::And, _) if is_polar => self.polar_shape(part, &angles)?,
                _ => {
                    shapes.push(self.shape(part)?);
                    continue;
                }
            });
            angles_applied = true;
        }
        if !angles_applied {
            shapes.push(self.turns(&[], &angles)?);
        }
        Ok(joined(Connective::And, shapes))
    }

    fn turns(&mut self, links: &[(Sym<'g>, Comparison)], angles: &[Rc<Set<'g>>]) -> Result<Arc<Shape>, String> {
        let (x, y, unit) = (self.graph.var(Var::X), self.graph.var(Var::Y), self.radians_per_unit);
        let radius = x.with(Op::Hypot, y);
        let bearing = (y * SEAM.cos() - x * SEAM.sin()).with(Op::Atan2, x * SEAM.cos() + y * SEAM.sin());
        let mut conditions = angles.to_vec();
        let excesses: Vec<Sym<'g>> = links.iter().map(|(excess, _)| *excess).collect();
        let is_periodic = angles.is_empty()
            && (!excesses.iter().any(|excess| excess.uses(Var::ANGLE)) || repeats(&excesses, TAU / unit));
        let typed = Set::new(SetKind::Logic(Connective::And, conditions.clone())).bounds_of(Var::ANGLE);
        let [from, to] = parameter_range(typed, DEFAULT_SWEEP / unit);
        if (to - from) * unit > MAX_TURNS * TAU {
            return Err(format!("A polar region may wind at most {MAX_TURNS} times."));
        }
        let angle = self.graph.var(Var::ANGLE);
        let defaults = [(typed[0], angle - from, Comparison::AtLeast), (typed[1], angle - to, Comparison::AtMost)];
        conditions.extend(
            defaults
                .iter()
                .filter(|(typed, ..)| !is_periodic && typed.is_infinite())
                .map(|limit| Set::compare(limit.1, limit.2)),
        );

        let half_turns = |angle: f64| (angle * unit - SEAM) / PI;
        let halves = if is_periodic {
            0..=1
        } else {
            (half_turns(from) - 1.0).ceil() as i64..=(half_turns(to) + 1.0).floor() as i64
        };
        let mut shapes = Vec::new();
        for half in halves {
            let is_opposite = half % 2 != 0;
            let Some(links) = (if is_opposite { through_the_origin(links) } else { Some(links.to_vec()) }) else {
                continue;
            };
            let values = [
                (Var::RADIUS, if is_opposite { -radius } else { radius }),
                (Var::ANGLE, (bearing + (SEAM + PI * half as f64)) / unit),
            ];
            let parts = conditions.iter().cloned().chain((!links.is_empty()).then(|| Set::new(SetKind::Chain(links))));
            shapes.push(self.shape(&Set::join(Connective::And, parts.collect()).map(&|sym| sym.substitute(&values)))?);
        }
        Ok(joined(Connective::Or, shapes))
    }
}

/// What a relation asks of a negative radius. A curve counts it, and so does `r ≤ f(θ)`, which
/// shades from the origin to the curve. Other regions have no part there.
fn through_the_origin<'g>(links: &[(Sym<'g>, Comparison)]) -> Option<Vec<(Sym<'g>, Comparison)>> {
    let &[(excess, comparison)] = links else { return None };
    if comparison == Comparison::Equal {
        return excess.uses(Var::RADIUS).then(|| links.to_vec());
    }
    excess.solved_for(Var::RADIUS)?;
    let rises = excess.derivative(Var::RADIUS);
    let slope = Tape::of_one(rises.substitute(&[(Var::RADIUS, rises.number(1.0))]), Var::ANGLE);
    let is_rising = (0..64).map(|index| slope.value([0.1 * f64::from(index); 2])).find(|slope| !slope.is_nan())? > 0.0;
    let outward = if is_rising { comparison } else { comparison.mirrored() };
    matches!(outward, Comparison::Less | Comparison::AtMost).then(|| vec![(excess, comparison.mirrored())])
}
