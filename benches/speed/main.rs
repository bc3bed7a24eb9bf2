//! The benchmarks that scripts/bench runs. docs/performance.md explains the columns.

mod frames;
mod peers;
mod tasks;

use std::path::PathBuf;
use std::time::Instant;

use clap::Parser;

#[derive(Parser)]
struct Arguments {
    /// Lines of kind, scene and row, with tabs between them; the project's own list by default
    scenes: Option<PathBuf>,
    /// In pixels
    #[arg(long, value_name = "WxH", default_value = "1024x1024")]
    size: String,
    #[arg(long, default_value_t = 21)]
    frames: u32,
    /// Only the scenes or kinds with these names
    #[arg(long)]
    only: Vec<String>,
    /// The program in benches/fidget
    #[arg(long)]
    fidget: Option<PathBuf>,
    /// Time the window and exports instead of frames
    #[arg(long)]
    tasks: bool,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn milliseconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

fn median(times: impl Iterator<Item = f64>) -> f64 {
    let mut times: Vec<f64> = times.collect();
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments = Arguments::parse();
    if arguments.tasks { tasks::run() } else { frames::run(&arguments) }
}
