//! Sets in the graph to shapes that stand alone.

use std::rc::Rc;
use std::sync::Arc;

use super::lower::Lowering;
use super::value::{Set, SetKind};
use super::{Atom, Pattern, Shape, Signs};
use crate::math::{Interval, Sym, Tape, Var};
use crate::syntax::{Comparison, Connective};

/// The most steps that one evaluation of something drawn may take.
const MAX_COST: f64 = 2e6;

impl<'g> Lowering<'g> {
    pub fn shape(&mut self, set: &Rc<Set<'g>>) -> Result<Arc<Shape>, String> {
        if let Some((_, shape)) = self.shapes.get(&Rc::as_ptr(set)) {
            return Ok(shape.clone());
        }
        let is_polar = set.uses(Var::RADIUS) || set.uses(Var::ANGLE);
        let shape = match &set.kind {
            SetKind::Chain(_) | SetKind::Logic(Connective::And, _) if is_polar => self.polar_shape(set, &[])?,
            SetKind::Chain(links) => {
                let parts = links.iter().map(|&(excess, comparison)| self.comparison(excess, comparison));
                joined(Connective::And, parts.collect::<Result<_, _>>()?)
            }
            SetKind::Not(part) => Arc::new(Shape::Not(self.shape(part)?)),
            SetKind::Logic(connective, parts) => {
                joined(*connective, parts.iter().map(|part| self.shape(part)).collect::<Result<_, _>>()?)
            }
            SetKind::Placed(own_from_outer, part) => Arc::new(Shape::Placed(*own_from_outer, self.shape(part)?)),
            SetKind::Pattern(layout, part) => {
                self.spend(part.size * 20)?;
                Arc::new(Shape::Pattern(Pattern::new(*layout, self.shape(part)?)?))
            }
        };
        self.shapes.insert(Rc::as_ptr(set), (set.clone(), shape.clone()));
        Ok(shape)
    }

    /// An equation splits into its factors, whose zeros are simpler to find.
    fn comparison(&mut self, excess: Sym<'g>, comparison: Comparison) -> Result<Arc<Shape>, String> {
        let factors = if comparison == Comparison::Equal { excess.factors() } else { vec![excess] };
        let mut atom = |sym: Sym<'g>, holds: Signs| {
            Ok::<_, String>(Arc::new(Shape::Atom(Atom { tape: self.tape(Tape::of_plane(sym))?, holds })))
        };
        let atoms = factors.iter().map(|&factor| atom(factor, Signs::satisfying(comparison)));
        let mut parts = vec![joined(Connective::Or, atoms.collect::<Result<_, _>>()?)];
        let is_split = !matches!(factors.as_slice(), [only] if only.id == excess.id);
        if is_split && Tape::plain(excess).value([Interval::new(f64::MIN, f64::MAX); 2]).is_partial() {
            parts.push(atom(excess, Signs::DEFINED)?);
        }
        Ok(joined(Connective::And, parts))
    }

    /// Accounts for a tape that will be drawn.
    pub fn tape(&mut self, tape: Tape) -> Result<Tape, String> {
        self.spend(tape.steps.len() / 4)?;
        if tape.cost() > MAX_COST {
            Err(format!("This takes more than {MAX_COST} steps for each point."))
        } else {
            Ok(tape)
        }
    }
}

pub fn joined(connective: Connective, mut parts: Vec<Arc<Shape>>) -> Arc<Shape> {
    if parts.len() == 1 { parts.remove(0) } else { Arc::new(Shape::Logic(connective, parts)) }
}
