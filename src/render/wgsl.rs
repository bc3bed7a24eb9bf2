//! A tape as WGSL. Only slots and ops reach the source: numbers are uniforms and names are gone.

use std::fmt::Write;

use crate::math::{Fold, Step, Tape};

pub const MAX_NUMBERS: usize = 64;
/// Longer shaders compile slowly, and costlier ones could trip the system's watchdog.
const MAX_STEPS: usize = 600;
const MAX_COST: f64 = 3000.0;

pub const COMMON_SOURCE: &str = include_str!("../../assets/shaders/common.wgsl");
pub const TILES_SOURCE: &str = include_str!("../../assets/shaders/tiles.wgsl");
const OPS_SOURCE: &str = include_str!("../../assets/shaders/ops.wgsl");
const GENERATED_SOURCE: &str = include_str!("../../assets/shaders/generated.wgsl");

/// The whole module for a function, if the GPU should run it.
pub fn shader_source(tape: &Tape) -> Option<String> {
    Some([COMMON_SOURCE, OPS_SOURCE, &evaluate_function(tape)?, GENERATED_SOURCE].concat())
}

pub fn is_affordable(tape: &Tape) -> bool {
    tape.constants.len() <= MAX_NUMBERS && tape.steps.len() <= MAX_STEPS && tape.cost() <= MAX_COST
}

/// `fn evaluate`, which reads its constants from `paint.numbers`.
pub fn evaluate_function(tape: &Tape) -> Option<String> {
    let mut source = String::from("fn evaluate(point: vec2f) -> vec3f {\nlet v0 = point.x;\nlet v1 = point.y;\n");
    for index in 0..tape.constants.len() {
        writeln!(source, "let v{} = paint.numbers[{}][{}];", index + 2, index / 4, index % 4).ok()?;
    }
    let first = 2 + tape.constants.len() as u32;
    write_steps(&mut source, &tape.steps, first, first).filter(|()| is_affordable(tape))?;
    let [value, by_x, by_y] = tape.outputs;
    Some(format!("{source}return vec3(v{value}, v{by_x}, v{by_y});\n}}\n"))
}

fn write_steps(source: &mut String, steps: &[Step], first: u32, constants_end: u32) -> Option<()> {
    for (step, slot) in steps.iter().zip(first..) {
        let value = match step {
            Step::Apply(op, [a, b]) => op.wgsl()?.replace("$a", &format!("v{a}")).replace("$b", &format!("v{b}")),
            Step::Select([condition, yes, no]) => format!("select(v{no}, v{yes}, v{condition} == 1.0)"),
            Step::Loop(inner) => {
                let (start, operator) = match inner.fold {
                    Fold::Sum => ("0.0", '+'),
                    Fold::Product => ("1.0", '*'),
                    Fold::Integral => return None,
                };
                // With constant limits the cost is known beforehand.
                let [from, to] = Some(inner.limits)
                    .filter(|limits| limits.iter().all(|limit| (2..constants_end).contains(limit)))?;
                writeln!(source, "var total{slot} = {start};").ok()?;
                writeln!(source, "for (var n = round(v{from}); n <= round(v{to}); n += 1.0) {{\nlet v{slot} = n;")
                    .ok()?;
                write_steps(source, &inner.body, slot + 1, constants_end)?;
                writeln!(source, "total{slot} {operator}= v{};\n}}", inner.result).ok()?;
                format!("total{slot}")
            }
        };
        writeln!(source, "let v{slot} = {value};").ok()?;
    }
    Some(())
}
