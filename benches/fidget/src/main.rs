//! Reads a formula from standard input, one operation on earlier lines to a line, and prints the median
//! milliseconds of a frame: with the JIT, with wgpu, and with wgpu and read-back.
//! Arguments: width, height, frames.

use std::time::Instant;

use fidget::context::Tree;
use fidget::raster::pixel::RenderConfig;
use fidget::render::ImageSize;
use fidget::wgpu::{Gpu, RenderShape, pixel};
use nalgebra::{Matrix3, Vector2};

fn formula() -> Option<Tree> {
    let mut nodes: Vec<Tree> = Vec::new();
    for line in std::io::stdin().lines() {
        let line = line.ok()?;
        let words: Vec<&str> = line.split(' ').collect();
        let operand = |index: usize| nodes.get(words.get(index)?.parse::<usize>().ok()?).cloned();
        let (a, b) = (operand(1), operand(2));
        nodes.push(match words[0] {
            "X" => Tree::x(),
            "Y" => Tree::y(),
            "Number" => Tree::constant(words[1].parse().ok()?),
            "Add" => a? + b?,
            "Sub" => a? - b?,
            "Mul" => a? * b?,
            "Div" => a? / b?,
            "Min" => a?.min(b?),
            "Max" => a?.max(b?),
            "Same" => a?,
            "Neg" => a?.neg(),
            "Square" => a?.square(),
            "Sqrt" => a?.sqrt(),
            "Abs" => a?.abs(),
            "Sin" => a?.sin(),
            "Cos" => a?.cos(),
            "Tan" => a?.tan(),
            "Exp" => a?.exp(),
            "Ln" => a?.ln(),
            _ => return None,
        });
    }
    nodes.pop()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let numbers: Vec<u32> = std::env::args().skip(1).map(|word| word.parse()).collect::<Result<_, _>>()?;
    let tree = formula().ok_or("the formula has an op that this adapter lacks")?;
    let median = |draw: &mut dyn FnMut(RenderConfig)| {
        let time = |frame: u32| {
            let world_to_model =
                Matrix3::new_scaling(10.0).append_translation(&(Vector2::new(0.0137, 0.0071) * frame as f32));
            let start = Instant::now();
            draw(RenderConfig { world_to_model, ..RenderConfig::from_size(ImageSize::new(numbers[0], numbers[1])) });
            start.elapsed().as_secs_f64() * 1e3
        };
        let mut times: Vec<f64> = (0..numbers[2] + 3).map(time).skip(3).collect();
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    };

    let compiled = fidget::jit::JitShape::from(tree.clone());
    let jit = median(&mut |view| drop(view.run(compiled.clone().try_into().expect("it uses only x and y"))));
    let gpu = pollster::block_on(Gpu::init_basic())?;
    let (context, shape) = (pixel::Context::new(&gpu), RenderShape::new(&fidget::vm::VmShape::from(tree))?);
    let (mut workspace, mut image) = (context.workspace(), gpu.read_buffer("image"));
    let on_gpu = median(&mut |view| {
        context.submit(&shape, &mut workspace, &view).expect("the frame is submitted");
        gpu.device.poll(wgpu::PollType::wait_indefinitely()).expect("the frame finishes");
    });
    let read_back =
        median(&mut |view| drop(context.run(&shape, &mut workspace, &mut image, view).expect("the frame is read")));
    println!("{jit} {on_gpu} {read_back}");
    Ok(())
}
