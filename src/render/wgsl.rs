//! A tape as WGSL. Only slots and ops reach the source: numbers are uniforms and names are gone.

use std::f64::consts::LOG2_E;
use std::fmt::{Display, Write};

use super::single::{Rounding, SMALLEST, ULP};
use crate::math::{Fold, Graph, Loop, Node, Op, Step, Sym, Tape, Var};

pub const MAX_NUMBERS: usize = 64;
/// Longer shaders compile slowly, and costlier ones could trip the system's watchdog.
const MAX_STEPS: usize = 600;
const MAX_COST: f64 = 3000.0;

pub const COMMON_SOURCE: &str = include_str!("../../assets/shaders/common.wgsl");
pub const TILES_SOURCE: &str = include_str!("../../assets/shaders/tiles.wgsl");
const OPS_SOURCE: &str = include_str!("../../assets/shaders/ops.wgsl");
const GENERATED_SOURCE: &str = include_str!("../../assets/shaders/generated.wgsl");
const CROWD_SOURCE: &str =
    concat!(include_str!("../../assets/shaders/crowd.wgsl"), include_str!("../../assets/shaders/crowd_ink.wgsl"));

/// The whole module for a function, if the GPU should run it.
pub fn shader_source(tape: &Tape) -> Option<String> {
    Some([COMMON_SOURCE, OPS_SOURCE, &evaluate_function(tape)?, GENERATED_SOURCE].concat())
}

/// The module that searches a function's crowds. The numbers of its fence follow its own.
pub fn search_source(tape: &Tape, fence: Option<&Tape>) -> Option<String> {
    let function = |name: &str, body: &str| format!("fn {name}(point: vec2f) -> Estimate {{\n{body}\n}}\n");
    let body = |tape: &Tape, first_number: usize| {
        let (steps, [value, by_x, by_y]) = (Writer::body(tape, first_number, true)?, tape.outputs);
        Some(format!("{steps}return Estimate(vec3(v{value}, v{by_x}, v{by_y}), vec3(e{value}, e{by_x}, e{by_y}));"))
    };
    let fence = fence.map_or(Some("return Estimate();".into()), |fence| body(fence, tape.constants.len()))?;
    Some(
        [COMMON_SOURCE, OPS_SOURCE, &function("evaluate", &body(tape, 0)?), &function("fence", &fence), CROWD_SOURCE]
            .concat(),
    )
}

pub fn is_affordable(tape: &Tape) -> bool {
    tape.constants.len() <= MAX_NUMBERS && tape.steps.len() <= MAX_STEPS && tape.cost() <= MAX_COST
}

/// `fn evaluate`, which reads its constants from `paint.numbers`.
pub fn evaluate_function(tape: &Tape) -> Option<String> {
    let ([value, by_x, by_y], body) = (tape.outputs, Writer::body(tape, 0, false)?);
    Some(format!("fn evaluate(point: vec2f) -> vec3f {{\n{body}return vec3(v{value}, v{by_x}, v{by_y});\n}}\n"))
}

/// Names each slot's value `v7`, and the bound on its rounding error `e7`.
struct Writer {
    source: String,
    constants_end: u32,
    bounds_errors: bool,
}

impl Writer {
    fn body(tape: &Tape, first_number: usize, bounds_errors: bool) -> Option<String> {
        (is_affordable(tape) && first_number + tape.constants.len() <= MAX_NUMBERS).then_some(())?;
        let mut writer = Self { source: String::new(), constants_end: 2 + tape.constants.len() as u32, bounds_errors };
        (0..2).try_for_each(|slot| writer.define("let", slot, &format!("point[{slot}]"), || Some("0.0".into())))?;
        for (index, slot) in (first_number..).zip(2..writer.constants_end) {
            let number = format!("paint.numbers[{}][{}]", index / 4, index % 4);
            writer.define("let", slot, &number, || Some(format!("{:e} * abs(v{slot})", 0.5 * ULP)))?;
        }
        writer.steps(&tape.steps, writer.constants_end)?;
        Some(writer.source)
    }

    fn define(
        &mut self,
        keyword: &str,
        name: impl Display,
        value: &str,
        error: impl FnOnce() -> Option<String>,
    ) -> Option<()> {
        writeln!(self.source, "{keyword} v{name} = {value};").ok()?;
        if self.bounds_errors {
            writeln!(self.source, "{keyword} e{name} = {};", error()?).ok()?;
        }
        Some(())
    }

    fn copy(&mut self, keyword: &str, name: impl Display, other: impl Display) -> Option<()> {
        self.define(keyword, name, &format!("v{other}"), || Some(format!("e{other}")))
    }

    fn apply(&mut self, name: impl Display, op: Op, [a, b]: [impl Display; 2]) -> Option<()> {
        let names = [a.to_string(), b.to_string(), name.to_string()];
        self.define("let", name, &applied(op, &format!("v{a}"), &format!("v{b}"))?, || error(op, &names))
    }

    fn steps(&mut self, steps: &[Step], first: u32) -> Option<()> {
        steps.iter().zip(first..).try_for_each(|(step, slot)| match step {
            Step::Apply(op, operands) => self.apply(slot, *op, *operands),
            Step::Select([condition, yes, no]) => {
                let select = |part: char| format!("select({part}{no}, {part}{yes}, v{condition} == 1.0)");
                self.define("let", slot, &select('v'), || Some(select('e')))
            }
            Step::Loop(inner) => self.repeat(inner, slot),
        })
    }

    fn repeat(&mut self, inner: &Loop, slot: u32) -> Option<()> {
        let (start, op) = match inner.fold {
            Fold::Sum => ("0.0", Op::Add),
            Fold::Product => ("1.0", Op::Mul),
            Fold::Integral => return None,
        };
        // With constant limits the cost is known beforehand.
        let [from, to] =
            Some(inner.limits).filter(|limits| limits.iter().all(|limit| (2..self.constants_end).contains(limit)))?;
        let (total, exact) = (format!("total{slot}"), || Some("0.0".into()));
        self.define("var", &total, start, exact)?;
        writeln!(self.source, "for (var n = round(v{from}); n <= round(v{to}); n += 1.0) {{").ok()?;
        self.define("let", slot, "n", exact)?;
        self.steps(&inner.body, slot + 1)?;
        self.apply("next", op, [&total, &inner.result.to_string()])?;
        self.copy("", &total, "next")?;
        self.source += "}\n";
        self.copy("let", slot, total)
    }
}

fn applied(op: Op, a: &str, b: &str) -> Option<String> {
    Some(op.wgsl()?.replace("$a", a).replace("$b", b))
}

/// The errors of an op's operands times its slopes there, and its own. So a wave's crest is exact though its phase is not.
fn error(op: Op, names @ [a, b, result]: &[String; 3]) -> Option<String> {
    let (graph, Rounding { operand, relative, per_octave, absolute }) = (Graph::default(), Rounding::of(op));
    let [first, second, value] = [0, 1, 2].map(|index| graph.var(Var(index)));
    let errors = [
        if operand > 0.0 { format!("(e{a} + {:e} * abs(v{a}))", operand * ULP) } else { format!("e{a}") },
        format!("e{b}"),
    ];
    let mut terms = vec![format!("{:e} * abs(v{result}) + {:e}", relative * ULP, absolute * ULP + SMALLEST)];
    if per_octave > 0.0 {
        terms.push(format!("{:e} * abs(v{result} * logarithm(v{result}))", per_octave * ULP * LOG2_E));
    }
    for (slope, error) in op.slopes(first, second, value).into_iter().zip(&errors) {
        terms.push(format!("abs({}) * {error}", expression(slope, names)?));
    }
    // The slopes of these can vanish, and then the second order counts.
    if matches!(op, Op::Sin | Op::Cos | Op::Square | Op::Mul) {
        terms.push(format!("{} * {}", errors[0], errors[op.arity() - 1]));
    }
    Some(terms.join(" + "))
}

/// The variables are numbered as their names are.
fn expression(sym: Sym<'_>, names: &[String]) -> Option<String> {
    match sym.node() {
        Node::Var(Var(index)) => Some(format!("v{}", names[usize::from(index)])),
        Node::Apply(op, operands) => {
            let [a, b] = operands.map(|id| expression(sym.graph.sym(id), names));
            Some(format!("({})", applied(op, &a?, &b?)?))
        }
        _ => Some(format!("({:e})", sym.constant()?)),
    }
}
