//! What a shader is told about a layer.

use bytemuck::{Pod, Zeroable};

use super::layer::Layer;
use super::wgsl::MAX_NUMBERS;

/// Partner: `Paint` in common.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Paint {
    pub color: [f32; 3],
    fill: f32,
    reach: f32,
    pub strength: f32,
    dash_period: f32,
    dash_length: f32,
    dash_phase: [f32; 2],
    pub zoom: [f32; 2],
    pub shift: [f32; 2],
    pub low: f32,
    pub span: f32,
    pub base: u32,
    pub colors: u32,
    padding: [u32; 2],
    numbers: [f32; MAX_NUMBERS],
    /// Up to the alignment of dynamic offsets.
    unused: [u32; 44],
}

impl Paint {
    /// With the layer's pen, and no colour or place yet.
    pub fn of(layer: &Layer) -> Self {
        let pen = layer.pen;
        Self {
            fill: pen.fill as f32,
            reach: pen.reach() as f32,
            strength: pen.strength() as f32,
            dash_period: pen.dash_period as f32,
            dash_length: pen.dash_length as f32,
            dash_phase: (pen.dash_phase + layer.window.min).as_vec2().into(),
            ..Self::zeroed()
        }
    }

    /// With the constants of a generated function.
    pub fn with_numbers(mut self, numbers: &[f64]) -> Self {
        let numbers = numbers.iter().map(|&number| if number.abs() < 1e30 { number as f32 } else { 0.0 });
        self.numbers.iter_mut().zip(numbers).for_each(|(slot, number)| *slot = number);
        self
    }
}
