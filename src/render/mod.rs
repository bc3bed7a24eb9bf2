//! Plots to pixels: tiles, generated WGSL, pipelines and passes. Knows no egui.

mod field;
mod gpu;
mod layer;
mod pen;
mod picture;
mod shape;
mod sheet;
mod single;
mod stroke;
mod wgsl;

pub use field::ColorScale;
pub use gpu::{Compile, Gpu, NO_ADAPTER, NoAdapter, Target, device_descriptor};
pub use pen::Pen;
pub use picture::{Canvas, Drawing, Pass, Picture, SKETCH_TIME, Studio, outline};
pub use sheet::Sheet;
pub use wgsl::{evaluate_function, shader_source};
