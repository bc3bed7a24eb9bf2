//! A picture on the GPU, ready to be drawn into any pass.

use std::borrow::Cow;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DAffine2, DVec2};

use wgpu::util::StagingBelt;

use super::layer::{Kind, Layer, Quad};
use super::paint::Paint;
use super::{Gpu, Picture};
use crate::document::{Color, ColorMap};

/// Partner: `word` in common.wgsl.
pub const WIDTH: usize = 8192;
/// The words that a picture may take, which bounds the memory that it needs.
pub const CAPACITY: usize = WIDTH * 8191;

/// Partner: `Placement` in common.wgsl.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Placement {
    scale: [f32; 2],
    offset: [f32; 2],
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
    belt: StagingBelt,
    /// The rows that each chunk of the belt holds.
    staged_rows: usize,
}

/// The words of a picture, left where they are until they go to the GPU.
#[derive(Default)]
struct Words<'a> {
    /// Whole rows that are on the GPU already. They come first.
    found: Vec<wgpu::BufferSlice<'a>>,
    found_count: usize,
    runs: Vec<Cow<'a, [u32]>>,
    count: usize,
}

impl<'a> Words<'a> {
    /// Returns where they start.
    fn add_found(&mut self, buffer: &'a wgpu::Buffer, count: usize) -> u32 {
        self.found.push(buffer.slice(..4 * count as u64));
        self.found_count += count;
        (self.found_count - count) as u32
    }

    /// Returns where they start.
    fn add(&mut self, run: impl Into<Cow<'a, [u32]>>) -> u32 {
        let (start, run) = (self.count, run.into());
        self.count += run.len();
        self.runs.push(run);
        start as u32
    }
}

impl Storage {
    /// One staged slice holds the paints and then the words.
    fn upload(&mut self, encoder: &mut wgpu::CommandEncoder, paints: &[u8], words: &Words<'_>, staged_rows: usize) {
        let [size, alignment] = [paints.len() + 4 * WIDTH * staged_rows, size_of::<Paint>()]
            .map(|bytes| wgpu::BufferSize::new(bytes as u64).expect("neither is empty"));
        let staged = self.belt.allocate(size, alignment);
        // It fails only after a fault of the device, which is reported elsewhere.
        if let Ok(mut bytes) = staged.get_mapped_range_mut() {
            let runs = words.runs.iter().map(|run| bytemuck::cast_slice(run));
            std::iter::once(paints).chain(runs).fold(0, |start, run| {
                bytes.slice(start..start + run.len()).copy_from_slice(run);
                start + run.len()
            });
        }
        encoder.copy_buffer_to_buffer(staged.buffer(), staged.offset(), &self.paints, 0, paints.len() as u64);
        let mut top = 0;
        for part in words.found.iter().copied().chain([staged.slice(paints.len() as u64..)]) {
            let layout = wgpu::TexelCopyBufferLayout {
                offset: part.offset(),
                bytes_per_row: Some(4 * WIDTH as u32),
                rows_per_image: None,
            };
            let height = (part.size() / (4 * WIDTH as u64)) as u32;
            encoder.copy_buffer_to_texture(
                wgpu::TexelCopyBufferInfo { buffer: part.buffer(), layout },
                wgpu::TexelCopyTextureInfo {
                    origin: wgpu::Origin3d { x: 0, y: top, z: 0 },
                    ..self.words.as_image_copy()
                },
                wgpu::Extent3d { height, ..self.words.size() },
            );
            top += height;
        }
        self.belt.finish_and_recall_on_submit(encoder);
    }
}

pub struct Sheet {
    placement: wgpu::Buffer,
    placed: Placement,
    storage: Option<Storage>,
    paints: Vec<Paint>,
    draws: Vec<Draw>,
}

impl Sheet {
    pub fn new(gpu: &Gpu) -> Self {
        let placement = gpu.buffer(size_of::<Placement>(), wgpu::BufferUsages::UNIFORM);
        Self { placement, placed: Placement::zeroed(), storage: None, paints: Vec::new(), draws: Vec::new() }
    }

    /// The `encoder` must be submitted.
    pub fn load(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, picture: &Picture, dark: bool) {
        let layers = picture.rows.iter().flat_map(|(_, drawing)| &drawing.layers);
        let mut words = Words {
            count: layers.flat_map(|layer| &layer.found.words).map(|(_, count)| count).sum(),
            ..Words::default()
        };
        self.paints.clear();
        self.draws.clear();
        for (row, drawing) in &picture.rows {
            for layer in &drawing.layers {
                let moved = picture.canvas.window_from(&drawing.canvas);
                self.add(gpu, &mut words, layer, row.style.color.shown(dark), moved);
            }
        }
        let [rows, staged_rows] = [words.count, words.count - words.found_count].map(|count| count / WIDTH + 1);
        let paints: &[u8] = bytemuck::cast_slice(&self.paints);
        let fits = |storage: &Storage| {
            (rows..=8 * rows + 64).contains(&(storage.words.height() as usize))
                && storage.staged_rows >= staged_rows
                && storage.paints.size() >= paints.len() as u64
        };
        let mut storage =
            self.storage.take().filter(fits).unwrap_or_else(|| self.allocate(gpu, [rows, staged_rows], paints.len()));
        storage.upload(encoder, paints, &words, staged_rows);
        self.storage = Some(storage);
    }

    fn add<'a>(&mut self, gpu: &Gpu, words: &mut Words<'a>, layer: &'a Layer, color: Color, moved: DAffine2) {
        let mut paint = Paint::of(layer);
        (paint.color, paint.base) = (color.0.map(|channel| f32::from(channel) / 255.0), words.count as u32);
        (paint.zoom, paint.shift) = (moved.matrix2.diagonal().as_vec2().into(), moved.translation.as_vec2().into());
        layer.words.runs.iter().for_each(|run| _ = words.add(run));
        if let Some(scale) = layer.scale {
            let [low, high] = scale.range.map(|end| end / scale.interval);
            let colors =
                Vec::from_iter((0..=255).map(|shade| u32::from_le_bytes(scale.color(f64::from(shade) / 255.0))));
            (paint.low, paint.span, paint.colors) = (low as f32, (high - low) as f32, words.add(colors));
            paint.strength *= f32::from(scale.has_contours);
            if scale.colors != ColorMap::None {
                (paint.color, paint.strength) = ([0.08, 0.09, 0.12], 0.45 * paint.strength);
            }
        }
        words.add(&[0; 3][..words.count.next_multiple_of(4) - words.count]);
        self.paints.push(paint);
        for (kind, quads) in layer.fixed.iter().enumerate().filter(|(_, quads)| !quads.is_empty()) {
            self.add_draw(words, gpu.fixed(kind), quads);
        }
        for batch in &layer.shaded {
            self.paints.push(paint.with_numbers(&batch.numbers));
            self.add_draw(words, &batch.pipeline, &batch.quads);
        }
        if let Some((buffer, count)) = &layer.found.words {
            paint.base = words.add_found(buffer, *count);
            self.paints.push(paint);
            self.add_draw(words, gpu.fixed(Kind::Baked as usize), &layer.found.quads);
        }
    }

    /// Draws with the latest paint.
    fn add_draw<'a>(&mut self, words: &mut Words<'a>, pipeline: &wgpu::RenderPipeline, quads: &'a [Quad]) {
        let first = words.add(bytemuck::cast_slice(quads)) / 4 * 6;
        let paint = ((self.paints.len() - 1) * size_of::<Paint>()) as u32;
        self.draws.push(Draw { pipeline: pipeline.clone(), paint, vertices: first..first + 6 * quads.len() as u32 });
    }

    fn allocate(&self, gpu: &Gpu, [rows, staged_rows]: [usize; 2], paint_bytes: usize) -> Storage {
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
        let staged_rows = staged_rows.next_power_of_two();
        let belt = StagingBelt::new(gpu.device.clone(), paints.size() + (4 * WIDTH * staged_rows) as u64);
        Storage { words, paints, group, belt, staged_rows }
    }

    /// Says where the picture's window goes in a viewport of `size` pixels.
    pub fn place(&mut self, gpu: &Gpu, viewport_from_window: DAffine2, size: DVec2) {
        let clip_from_viewport =
            DAffine2::from_scale_angle_translation(DVec2::new(2.0, -2.0) / size, 0.0, DVec2::new(-1.0, 1.0));
        let clip = clip_from_viewport * viewport_from_window;
        let placement = Placement {
            scale: [clip.x_axis.x as f32, clip.y_axis.y as f32],
            offset: clip.translation.as_vec2().into(),
        };
        if std::mem::replace(&mut self.placed, placement) != placement {
            gpu.queue.write_buffer(&self.placement, 0, bytemuck::bytes_of(&placement));
        }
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
