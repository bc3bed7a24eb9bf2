//! A picture on the GPU, ready to be drawn into any pass.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DAffine2, DVec2};

use super::layer::{Layer, Quad};
use super::wgsl::MAX_NUMBERS;
use super::{Gpu, Picture};
use crate::document::{Color, ColorMap};

/// Partner: `word` in common.wgsl.
const WIDTH: usize = 8192;
/// The words that a picture may take, which bounds the memory that it needs.
pub const CAPACITY: usize = WIDTH * 8191;

/// Partner: `Placement` in common.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Placement {
    scale: [f32; 2],
    offset: [f32; 2],
}

/// Partner: `Paint` in common.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Paint {
    color: [f32; 3],
    fill: f32,
    reach: f32,
    strength: f32,
    dash_period: f32,
    dash_length: f32,
    dash_phase: [f32; 2],
    zoom: [f32; 2],
    shift: [f32; 2],
    low: f32,
    span: f32,
    base: u32,
    colors: u32,
    padding: [u32; 2],
    numbers: [f32; MAX_NUMBERS],
    /// Up to the alignment of dynamic offsets.
    unused: [u32; 44],
}

struct Draw {
    pipeline: wgpu::RenderPipeline,
    paint: u32,
    vertices: Range<u32>,
}

struct Storage {
    words: wgpu::Texture,
    paints: wgpu::Buffer,
    group: wgpu::BindGroup,
}

pub struct Sheet {
    placement: wgpu::Buffer,
    storage: Option<Storage>,
    words: Vec<u32>,
    paints: Vec<Paint>,
    draws: Vec<Draw>,
}

impl Sheet {
    pub fn new(gpu: &Gpu) -> Self {
        let placement = gpu.buffer(size_of::<Placement>(), wgpu::BufferUsages::UNIFORM);
        Self { placement, storage: None, words: Vec::new(), paints: Vec::new(), draws: Vec::new() }
    }

    pub fn load(&mut self, gpu: &Gpu, picture: &Picture, dark: bool) {
        self.words.clear();
        self.paints.clear();
        self.draws.clear();
        for (row, drawing) in &picture.rows {
            for layer in &drawing.layers {
                let moved = picture.canvas.window_from(&drawing.canvas);
                self.add(gpu, layer, row.style.color.shown(dark), moved);
            }
        }
        let rows = self.words.len().div_ceil(WIDTH).max(1);
        self.words.resize(rows * WIDTH, 0);
        let paints: &[u8] = bytemuck::cast_slice(&self.paints);
        let fits = |storage: &Storage| {
            (rows..=8 * rows + 64).contains(&(storage.words.height() as usize))
                && storage.paints.size() >= paints.len() as u64
        };
        let storage = self.storage.take().filter(fits).unwrap_or_else(|| self.allocate(gpu, rows, paints.len()));
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * WIDTH as u32), ..Default::default() };
        let size = wgpu::Extent3d { height: rows as u32, ..storage.words.size() };
        gpu.queue.write_texture(storage.words.as_image_copy(), bytemuck::cast_slice(&self.words), layout, size);
        gpu.queue.write_buffer(&storage.paints, 0, paints);
        self.storage = Some(storage);
    }

    fn add(&mut self, gpu: &Gpu, layer: &Layer, color: Color, moved: DAffine2) {
        let pen = layer.pen;
        let mut paint = Paint {
            color: color.0.map(|channel| f32::from(channel) / 255.0),
            fill: pen.fill as f32,
            reach: pen.reach() as f32,
            strength: pen.strength() as f32,
            dash_period: pen.dash_period as f32,
            dash_length: pen.dash_length as f32,
            dash_phase: (pen.dash_phase + layer.window.min).as_vec2().into(),
            base: self.words.len() as u32,
            zoom: moved.matrix2.diagonal().as_vec2().into(),
            shift: moved.translation.as_vec2().into(),
            ..Paint::zeroed()
        };
        layer.words.iter().for_each(|run| self.words.extend_from_slice(run));
        if let Some(scale) = layer.scale {
            let [low, high] = scale.range.map(|end| end / scale.interval);
            (paint.low, paint.span, paint.colors) = (low as f32, (high - low) as f32, self.words.len() as u32);
            self.words.extend((0..=255).map(|shade| u32::from_le_bytes(scale.color(f64::from(shade) / 255.0))));
            paint.strength *= f32::from(scale.has_contours);
            if scale.colors != ColorMap::None {
                (paint.color, paint.strength) = ([0.08, 0.09, 0.12], 0.45 * paint.strength);
            }
        }
        self.words.resize(self.words.len().next_multiple_of(4), 0);
        self.paints.push(paint);
        for (kind, quads) in layer.fixed.iter().enumerate().filter(|(_, quads)| !quads.is_empty()) {
            self.add_draw(gpu.fixed(kind), quads);
        }
        for batch in &layer.shaded {
            let numbers = batch.numbers.iter().map(|&number| if number.abs() < 1e30 { number as f32 } else { 0.0 });
            paint.numbers.iter_mut().zip(numbers).for_each(|(slot, number)| *slot = number);
            self.paints.push(paint);
            self.add_draw(&batch.pipeline, &batch.quads);
        }
    }

    /// Draws with the latest paint.
    fn add_draw(&mut self, pipeline: &wgpu::RenderPipeline, quads: &[Quad]) {
        let first = self.words.len() as u32 / 4 * 6;
        self.words.extend_from_slice(bytemuck::cast_slice(quads));
        let paint = ((self.paints.len() - 1) * size_of::<Paint>()) as u32;
        self.draws.push(Draw { pipeline: pipeline.clone(), paint, vertices: first..first + 6 * quads.len() as u32 });
    }

    fn allocate(&self, gpu: &Gpu, rows: usize, paint_bytes: usize) -> Storage {
        let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
        let words =
            gpu.texture([WIDTH, rows.next_power_of_two()].map(|side| side as u32), wgpu::TextureFormat::R32Uint, usage);
        let paints = gpu.buffer(paint_bytes.max(size_of::<Paint>()).next_power_of_two(), wgpu::BufferUsages::UNIFORM);
        let one_paint =
            wgpu::BufferBinding { buffer: &paints, offset: 0, size: wgpu::BufferSize::new(size_of::<Paint>() as u64) };
        let view = words.create_view(&Default::default());
        let resources = [
            (0, self.placement.as_entire_binding()),
            (1, wgpu::BindingResource::Buffer(one_paint)),
            (2, wgpu::BindingResource::TextureView(&view)),
        ];
        let entries = resources.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
        let group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &gpu.bindings,
            entries: &entries,
        });
        Storage { words, paints, group }
    }

    /// Says where the picture's window goes in a viewport of `size` pixels.
    pub fn place(&self, gpu: &Gpu, viewport_from_window: DAffine2, size: DVec2) {
        let clip_from_viewport =
            DAffine2::from_scale_angle_translation(DVec2::new(2.0, -2.0) / size, 0.0, DVec2::new(-1.0, 1.0));
        let clip = clip_from_viewport * viewport_from_window;
        let placement = Placement {
            scale: [clip.x_axis.x as f32, clip.y_axis.y as f32],
            offset: clip.translation.as_vec2().into(),
        };
        gpu.queue.write_buffer(&self.placement, 0, bytemuck::bytes_of(&placement));
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        let Some(storage) = &self.storage else { return };
        for draw in &self.draws {
            pass.set_pipeline(&draw.pipeline);
            pass.set_bind_group(0, &storage.group, &[draw.paint]);
            pass.draw(draw.vertices.clone(), 0..1);
        }
    }
}
