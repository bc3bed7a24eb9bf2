//! What kind of picture a value makes.

use std::f64::consts::{PI, TAU};
use std::hash::{Hash, Hasher};
use std::rc::Rc;
use std::sync::Arc;

use glam::DVec2;

use super::Shape;
use super::lower::{Lowering, undefined};
use super::polar::{DEFAULT_SWEEP, parameter_range, repeats};
use super::value::{Set, SetKind, Value};
use crate::math::{Op, Sym, Tape, Var};
use crate::syntax::{Comparison, Connective, Heading};

/// The most curves or shapes that lists may make of one row.
const MAX_FAMILY: usize = 1000;

#[derive(Debug)]
pub enum Plot {
    Shape(Arc<Shape>),
    Path(Path),
    Point(DVec2),
    /// A colour map, inside a shape.
    Field(Tape, Arc<Shape>),
    /// A vector field, inside a shape.
    Flow([Tape; 2], Arc<Shape>),
}

/// A curve whose coordinates are functions of one parameter.
#[derive(Debug)]
pub struct Path {
    pub coordinates: [Tape; 2],
    pub kind: PathKind,
    /// Endless for most graphs.
    pub range: [f64; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum PathKind {
    /// The parameter is the coordinate along this axis.
    Graph(usize),
    Parametric,
}

impl Path {
    /// The coordinates in their quickest form.
    pub fn tapes(&self) -> [&Tape; 2] {
        self.coordinates.each_ref().map(Tape::unrolled)
    }

    pub fn at(&self, t: f64) -> DVec2 {
        DVec2::from_array(self.tapes().map(|tape| tape.value([t; 2])))
    }

    pub fn velocity(&self, t: f64) -> DVec2 {
        DVec2::from_array(self.tapes().map(|tape| tape.dual([t; 2]).slopes[0]))
    }
}

/// The letters that would be parameters elsewhere, but here could as well be sliders.
pub fn unbound(value: &Value<'_>) -> Vec<&'static str> {
    let t = value.uses(Var::T) && !value.is_point();
    let r =
        value.uses(Var::RADIUS) && !value.uses(Var::ANGLE) && (value.uses(Var::X) || !matches!(value, Value::Set(_)));
    [(t, "t"), (r, "r")].into_iter().filter(|(used, _)| *used).map(|(_, name)| name).collect()
}

pub fn plots<'g>(lowering: &mut Lowering<'g>, value: &Value<'g>, heading: &Heading) -> Result<Vec<Plot>, String> {
    let items = if let Value::List(items) = value { items } else { std::slice::from_ref(value) };
    if items.len() > MAX_FAMILY && !value.is_constant() {
        return Err(format!("A row draws at most {MAX_FAMILY} curves or shapes."));
    }
    items.iter().filter_map(|item| lowering.plot(item, heading).transpose()).collect()
}

impl<'g> Lowering<'g> {
    fn plot(&mut self, value: &Value<'g>, heading: &Heading) -> Result<Option<Plot>, String> {
        let (inner, conditions) = value.unrestricted();
        let in_plane = inner.uses(Var::X) || inner.uses(Var::Y);
        let parameter = [Var::T, Var::ANGLE].into_iter().find(|&var| inner.uses(var));
        Ok(Some(match (inner, parameter) {
            (Value::Point(x, y), Some(var)) if !in_plane && !inner.uses(Var::RADIUS) => {
                let sweep = if self.radians_per_unit == 1.0 { TAU } else { 360.0 };
                self.path([*x, *y], var, PathKind::Parametric, &conditions, Some(sweep))?
            }
            (Value::Number(_), _) if *heading != Heading::None && value.loose_parameter().is_some() && !in_plane => {
                return Ok(None);
            }
            _ if value.loose_parameter() == Some("θ") => {
                return Err("To draw a polar curve, start the row with r =".into());
            }
            _ if value.loose_parameter().is_some() => {
                return Err(undefined(&[value.loose_parameter().unwrap_or_default().into()]));
            }
            (Value::Point(x, y), _) if in_plane => {
                Plot::Flow([self.tape(Tape::plain(*x))?, self.tape(Tape::plain(*y))?], self.mask(conditions)?)
            }
            (Value::Point(x, y), _) => {
                let point = DVec2::new(x.constant().unwrap_or(f64::NAN), y.constant().unwrap_or(f64::NAN));
                return Ok((point.is_finite() && self.mask(conditions)?.contains(point)).then_some(Plot::Point(point)));
            }
            (Value::Number(height), _) if height.uses(Var::Y) => {
                Plot::Field(self.tape(Tape::of_plane(*height))?, self.mask(conditions)?)
            }
            (Value::Number(_), _) if value.uses(Var::X) || matches!(heading, Heading::Function(..)) => {
                self.relation(&value.as_shape()?)?
            }
            (Value::Set(set), _) => self.relation(set)?,
            _ => return Ok(None),
        }))
    }

    fn mask(&mut self, conditions: Vec<Rc<Set<'g>>>) -> Result<Arc<Shape>, String> {
        self.shape(&Set::join(Connective::And, conditions))
    }

    /// An equation that can be solved for a coordinate is followed along one parameter.
    fn relation(&mut self, set: &Rc<Set<'g>>) -> Result<Plot, String> {
        let (regions, curves): (Vec<_>, Vec<_>) = set.conditions().into_iter().partition(|part| part.is_plain_region());
        if let [curve] = curves.as_slice()
            && let SetKind::Chain(links) = &curve.kind
            && let [(excess, Comparison::Equal)] = links[..]
        {
            let [x, y, angle] = [Var::X, Var::Y, Var::ANGLE].map(|var| self.graph.var(var));
            if !set.uses(Var::RADIUS) && !set.uses(Var::ANGLE) {
                if let Some(height) = excess.solved_for(Var::Y) {
                    return self.path([x, height], Var::X, PathKind::Graph(0), &regions, None);
                } else if let Some(width) = excess.solved_for(Var::X) {
                    return self.path([width, y], Var::Y, PathKind::Graph(1), &regions, None);
                }
            } else if let Some(radius) =
                excess.solved_for(Var::RADIUS).filter(|radius| !radius.uses(Var::X) && !radius.uses(Var::Y))
            {
                let radians = angle * self.radians_per_unit;
                let point = [Op::Cos, Op::Sin].map(|op| radius * radians.then(op));
                // A closed curve is drawn once.
                let mut sweeps = (1..12).map(|halves| PI * f64::from(halves) / self.radians_per_unit);
                let sweep = sweeps.find(|&sweep| regions.is_empty() && repeats(&point, sweep));
                let regions: Vec<_> =
                    regions.iter().map(|region| region.map(&|sym| sym.substitute(&[(Var::RADIUS, radius)]))).collect();
                return self.path(
                    point,
                    Var::ANGLE,
                    PathKind::Parametric,
                    &regions,
                    sweep.or(Some(DEFAULT_SWEEP / self.radians_per_unit)),
                );
            }
        }
        Ok(Plot::Shape(self.shape(set)?))
    }

    fn path(
        &mut self,
        mut point: [Sym<'g>; 2],
        var: Var,
        kind: PathKind,
        conditions: &[Rc<Set<'g>>],
        sweep: Option<f64>,
    ) -> Result<Plot, String> {
        let whole = Set::new(SetKind::Logic(Connective::And, conditions.to_vec()));
        let bounds = whole.bounds_of(var);
        if !conditions.is_empty() {
            let inside = whole.indicator()?.substitute(&[(Var::X, point[0]), (Var::Y, point[1])]);
            let dependent = usize::from(kind != PathKind::Graph(1));
            point[dependent] = inside.select(point[dependent], inside.number(f64::NAN));
        }
        let coordinates = [self.tape(Tape::of_one(point[0], var))?, self.tape(Tape::of_one(point[1], var))?];
        Ok(Plot::Path(Path { coordinates, kind, range: sweep.map_or(bounds, |sweep| parameter_range(bounds, sweep)) }))
    }
}

impl Hash for Plot {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match self {
            Self::Shape(shape) => shape.hash(state),
            Self::Path(path) => (&path.coordinates, path.kind, path.range.map(f64::to_bits)).hash(state),
            Self::Point(point) => point.to_array().map(f64::to_bits).hash(state),
            Self::Field(tape, mask) => (tape, mask).hash(state),
            Self::Flow(tapes, mask) => (tapes, mask).hash(state),
        }
    }
}
