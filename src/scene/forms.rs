//! The named forms: conditions, loops, ready-made shapes, transforms and patterns.

use std::f64::consts::{PI, TAU};
use std::rc::Rc;

use glam::{DAffine2, DVec2};

use super::lower::{Lowered, Lowering, Scope, at, miscounted};
use super::operators::constant;
use super::pattern::{Layout, MAX_COPIES};
use super::value::{Set, SetKind, Value};
use crate::math::{Fold, Sym, Var};
use crate::syntax::{Comparison, Connective, Expr, FORMS};

impl<'g> Lowering<'g> {
    pub fn form(&mut self, name: &str, arguments: &'g [Expr], expr: &'g Expr, scope: &Scope<'g>) -> Lowered<'g> {
        let form = FORMS
            .iter()
            .find(|form| form.name == name)
            .ok_or_else(|| at(expr)(format!("{name} is not a function.")))?;
        if !form.arity.contains(&arguments.len()) {
            return Err(at(expr)(miscounted(name, form.parameters, expr)));
        }
        match name {
            "sum" => return self.fold(Fold::Sum, arguments, expr, scope),
            "prod" => return self.fold(Fold::Product, arguments, expr, scope),
            "int" => return self.fold(Fold::Integral, arguments, expr, scope),
            _ => {}
        }
        let mut values = self.lower_all(arguments, scope)?;
        if let ("polygon", [Value::List(corners)]) = (name, values.as_slice()) {
            values = corners.to_vec();
        }
        self.each(&values, |lowering, values| match name {
            "if" => {
                let cases =
                    [(&values[0], Some(&values[1]))].into_iter().chain(values.get(2).map(|other| (other, None)));
                lowering.piecewise(&cases.collect::<Vec<_>>())
            }
            "disc" | "rectangle" | "halfplane" | "polygon" => lowering.figure(name, values).map(Value::Set),
            _ => lowering.arranged(name, values),
        })
        .map_err(at(expr))
    }

    fn figure(&mut self, name: &str, values: &[Value<'g>]) -> Result<Rc<Set<'g>>, String> {
        let plane = Plane([self.graph.var(Var::X), self.graph.var(Var::Y)]);
        if name == "disc" {
            let ([x, y], [centre_x, centre_y]) = (plane.0, values[0].point()?);
            let excess = (x - centre_x).square() + (y - centre_y).square() - values[1].number()?.square();
            return Ok(Set::compare(excess, Comparison::AtMost));
        }
        self.spend(16 * values.len())?;
        let corner = |value: &Value<'g>| {
            let [x, y] = value.point()?.map(|part| constant(&Value::Number(part), "Corners"));
            Ok(DVec2::new(x?, y?))
        };
        let mut corners: Vec<DVec2> = values.iter().map(corner).collect::<Result<_, String>>()?;
        match name {
            "rectangle" => Ok(plane.rectangle(corners[0], corners[1])),
            "halfplane" if corners[0] == corners[1] => Err("The two points must differ.".into()),
            "halfplane" => Ok(Set::compare(plane.left_of(corners[0], corners[1]), Comparison::AtLeast)),
            _ if corners.len() < 3 => Err("A polygon needs at least three points.".into()),
            _ => {
                corners.push(corners[0]);
                corners.dedup();
                Ok(plane.polygon(&corners))
            }
        }
    }

    fn arranged(&self, name: &str, values: &[Value<'g>]) -> Result<Value<'g>, String> {
        let what = format!("The numbers in {name}");
        let numbers: Vec<f64> = values[1..].iter().map(|value| constant(value, &what)).collect::<Result<_, _>>()?;
        let pair = DVec2::new(numbers[0], numbers[numbers.len() - 1]);
        let count = || match numbers[0].round() {
            count if (0.0..=MAX_COPIES).contains(&count) => Ok(count as u64),
            _ => Err(format!("The number of copies must lie between 0 and {MAX_COPIES:e}.")),
        };
        let layout = match name {
            "move" => return values[0].placed(DAffine2::from_translation(pair)),
            "rotate" => return values[0].placed(DAffine2::from_angle(numbers[0] * self.radians_per_unit)),
            "scale" if !pair.element_product().is_normal() => return Err("A shape cannot be scaled by 0.".into()),
            "scale" => return values[0].placed(DAffine2::from_scale(pair)),
            "grid" => Layout::Grid(pair.abs()),
            "ring" => Layout::Ring(count()?),
            "spiral" => {
                Layout::spiral(count()?, numbers[1], numbers[2], false, numbers[3] * self.radians_per_unit / TAU)
            }
            _ => Layout::spiral(count()?, 0.0, numbers[1], true, PI * (3.0 - 5f64.sqrt()) / TAU),
        };
        Ok(Value::Set(Set::new(SetKind::Pattern(layout, values[0].as_shape()?))))
    }
}

/// The coordinates x and y.
#[derive(Clone, Copy)]
struct Plane<'g>([Sym<'g>; 2]);

impl<'g> Plane<'g> {
    /// Positive on the left of the line from `a` to `b`.
    fn left_of(self, a: DVec2, b: DVec2) -> Sym<'g> {
        (self.0[1] - a.y) * (b.x - a.x) - (self.0[0] - a.x) * (b.y - a.y)
    }

    fn between(self, axis: usize, a: DVec2, b: DVec2, upper: Comparison) -> [(Sym<'g>, Comparison); 2] {
        [(self.0[axis] - a.min(b)[axis], Comparison::AtLeast), (self.0[axis] - a.max(b)[axis], upper)]
    }

    fn rectangle(self, a: DVec2, b: DVec2) -> Rc<Set<'g>> {
        Set::new(SetKind::Chain(
            [0, 1].into_iter().flat_map(|axis| self.between(axis, a, b, Comparison::AtMost)).collect(),
        ))
    }

    /// Inside by the even-odd rule, together with the edges. The first corner is also the last.
    fn polygon(self, corners: &[DVec2]) -> Rc<Set<'g>> {
        let (mut crossings, mut parts) = (Vec::new(), Vec::new());
        for edge in corners.windows(2) {
            let (a, b) = if edge[0].y <= edge[1].y { (edge[0], edge[1]) } else { (edge[1], edge[0]) };
            let side = self.left_of(a, b);
            let chain = |axis: usize, upper: Comparison, comparison: Comparison| {
                Set::new(SetKind::Chain(
                    self.between(axis, a, b, upper).into_iter().chain([(side, comparison)]).collect(),
                ))
            };
            parts.push(chain(usize::from((b - a).y > (b - a).x.abs()), Comparison::AtMost, Comparison::Equal));
            crossings.extend((a.y < b.y).then(|| chain(1, Comparison::Less, Comparison::Greater)));
        }
        let (min, max) =
            corners.iter().fold((corners[0], corners[0]), |(min, max), corner| (min.min(*corner), max.max(*corner)));
        parts.extend((!crossings.is_empty()).then(|| Set::join(Connective::Xor, crossings)));
        Set::join(Connective::And, vec![self.rectangle(min, max), Set::join(Connective::Or, parts)])
    }
}
