//! Plots to pixels: tiles, generated WGSL, pipelines and passes. Knows no egui.

mod bins;
mod compute;
mod crowd;
mod curves;
mod field;
mod gate;
mod gentle;
mod gpu;
mod layer;
mod paint;
mod pen;
mod picture;
mod rope;
mod rule;
mod shape;
mod sheet;
mod single;
mod store;
mod stroke;
mod target;
mod tile_set;
mod wgsl;

pub use field::ColorScale;
pub use gpu::{Compile, Gpu, NO_ADAPTER, NoAdapter, device_descriptor};
pub use pen::Pen;
pub use picture::{Canvas, Drawing, Pass, Picture, SKETCH_TIME, Studio, outline};
use rule::Rule;
pub use sheet::Sheet;
pub use target::Target;
pub use wgsl::{evaluate_function, search_source, shader_source};
