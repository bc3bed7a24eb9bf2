//! What zeroset is timed against: the classic one-pass shader, and Fidget.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use zeroset::analysis::Chart;
use zeroset::document::Document;
use zeroset::math::Step;
use zeroset::render::{Gpu, Target, evaluate_function};
use zeroset::scene::{Plot, Scene, Shape, Signs};
use zeroset::syntax::Connective;

/// Needs `fn ink(point: vec2f) -> f32`.
const FULL_SCREEN: &str = "
@group(0) @binding(0) var<uniform> view: vec4f;
@vertex fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4(f32(index & 1u) * 4.0 - 1.0, f32(index >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}
@fragment fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return vec4(0.0, 0.4, 0.7, 1.0) * ink(view.xy + view.zw * pixel.xy);
}";

/// The device's own functions, without zeroset's care for their errors.
const PLAIN_OPS: &str = "
fn sine(x: f32) -> f32 { return sin(x); }
fn cosine(x: f32) -> f32 { return cos(x); }
fn angle(y: f32, x: f32) -> f32 { return atan2(y, x); }
fn power(x: f32, n: f32) -> f32 { return pow(abs(x), n) * select(1.0, sign(x), n % 2.0 != 0.0); }
fn pixels(dual: vec3f) -> f32 { return dual.x / length(dual.yz * view.zw); }";

pub const LOOPING_SPIRAL: &str = "
fn ink(point: vec2f) -> f32 {
    var nearest = 1e9;
    for (var i = 0.0; i < 1400.0; i += 1.0) {
        nearest = min(nearest, distance(point, (0.01 + 0.0015 * i) * vec2(cos(0.6283185 * i), sin(0.6283185 * i))));
    }
    return saturate(0.5 - (nearest - 0.011) / view.z);
}";

/// A shader that takes `|F| / |grad F|` as the distance to a single row's curve or edge.
pub fn classic(document: &Document) -> Option<String> {
    let [row] = document.rows.as_slice() else { return None };
    let is_curve = !row.text.contains(['<', '>']);
    let scene = Scene::of(&Document::of([if is_curve { row.text.replace('=', "<") } else { row.text.clone() }]));
    let [Plot::Shape(shape)] = &*scene.rows[0].plots else { return None };
    let mut functions = Vec::new();
    let depth = signed_distance(shape, &mut functions).filter(|_| functions.len() < 20)?;
    let fill = if is_curve { 0.0 } else { 0.25 };
    let ink = format!(
        "fn ink(point: vec2f) -> f32 {{ let d = {depth}; return max(saturate(1.75 - abs(d)), {fill:?} * saturate(0.5 - d)); }}"
    );
    Some([PLAIN_OPS, &functions.concat(), &ink].concat())
}

/// Negative inside.
fn signed_distance(shape: &Shape, functions: &mut Vec<String>) -> Option<String> {
    match shape {
        Shape::Atom(atom) => {
            let name = format!("evaluate{}", functions.len());
            let inline = |source: String, (index, number): (usize, &f64)| {
                source.replace(&format!("paint.numbers[{}][{}]", index / 4, index % 4), &format!("f32({number:?})"))
            };
            functions.push(
                atom.tape
                    .constants
                    .iter()
                    .enumerate()
                    .fold(evaluate_function(&atom.tape)?.replace("evaluate", &name), inline),
            );
            Some(format!("({}pixels({name}(point)))", if atom.holds.meets(Signs::POSITIVE) { "-" } else { "" }))
        }
        Shape::Not(part) => Some(format!("(-{})", signed_distance(part, functions)?)),
        Shape::Logic(connective, parts) => {
            parts.iter().map(|part| signed_distance(part, functions)).reduce(|a, b| {
                let (a, b) = (a?, b?);
                Some(match connective {
                    Connective::And => format!("max({a}, {b})"),
                    Connective::Or => format!("min({a}, {b})"),
                    Connective::Xor => format!("max(min({a}, {b}), -max({a}, {b}))"),
                })
            })?
        }
        Shape::Placed(..) | Shape::Pattern(_) => None,
    }
}

pub struct FullScreen {
    pipeline: wgpu::RenderPipeline,
    view: wgpu::Buffer,
    group: wgpu::BindGroup,
}

impl FullScreen {
    pub fn new(gpu: &Gpu, source: &str) -> Self {
        let (pipeline, view) = (
            gpu.pipeline(&[FULL_SCREEN, source].concat(), ["vertex", "fragment"], None),
            gpu.buffer(16, wgpu::BufferUsages::UNIFORM),
        );
        let entries = [wgpu::BindGroupEntry { binding: 0, resource: view.as_entire_binding() }];
        let group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &entries,
        });
        Self { pipeline, view, group }
    }

    pub fn draw(&self, gpu: &Gpu, target: &Target, chart: Chart) {
        gpu.queue.write_buffer(
            &self.view,
            0,
            bytemuck::cast_slice(&[chart.axes_from_pixel.translation.as_vec2(), chart.step().as_vec2()]),
        );
        target.draw(gpu, gpu.encoder(), |pass| {
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, &self.group, &[]);
            pass.draw(0..3, 0..1);
        });
        gpu.finish().expect("the frame finishes");
    }
}

/// Fidget draws regions only. The times are those that benches/fidget prints.
pub fn fidget(program: &Path, scene: &Scene, [width, height]: [u32; 2], frames: u32) -> Option<[f64; 3]> {
    let [Plot::Shape(shape)] = &*scene.rows.last()?.plots else { return None };
    let mut lines = Vec::new();
    write_formula(shape, &mut lines).filter(|_| shape.has_area())?;
    let mut command = Command::new(program);
    let mut child = command
        .args([width, height, frames].map(|number| number.to_string()))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .ok()?;
    child.stdin.take()?.write_all(lines.join("\n").as_bytes()).ok()?;
    let times = String::from_utf8(child.wait_with_output().ok()?.stdout).ok()?;
    times.split_whitespace().filter_map(|time| time.parse().ok()).collect::<Vec<f64>>().try_into().ok()
}

/// Returns the line whose value is negative inside the shape.
fn write_formula(shape: &Shape, lines: &mut Vec<String>) -> Option<usize> {
    let add = |lines: &mut Vec<String>, line: String| {
        lines.push(line);
        lines.len() - 1
    };
    match shape {
        Shape::Atom(atom) => {
            let (tape, base) = (&atom.tape, lines.len() as u32);
            lines.extend(
                ["X", "Y"]
                    .map(String::from)
                    .into_iter()
                    .chain(tape.constants.iter().map(|number| format!("Number {number}"))),
            );
            for step in tape.steps.iter().take((tape.outputs[0] as usize).saturating_sub(1 + tape.constants.len())) {
                let Step::Apply(op, [a, b]) = step else { return None };
                lines.push(format!("{op:?} {} {}", base + a, base + b));
            }
            let value = base + tape.outputs[0];
            Some(add(lines, format!("{} {value}", if atom.holds.meets(Signs::POSITIVE) { "Neg" } else { "Same" })))
        }
        Shape::Not(part) => write_formula(part, lines).map(|part| add(lines, format!("Neg {part}"))),
        Shape::Logic(connective, parts) => {
            let parts: Vec<usize> = parts.iter().map(|part| write_formula(part, lines)).collect::<Option<_>>()?;
            parts.into_iter().reduce(|a, b| match connective {
                Connective::And => add(lines, format!("Max {a} {b}")),
                Connective::Or => add(lines, format!("Min {a} {b}")),
                Connective::Xor => add(lines, format!("Mul {a} {b}")),
            })
        }
        Shape::Placed(..) | Shape::Pattern(_) => None,
    }
}
