//! Pictures of any size, drawn in tiles and handed on a strip at a time.

use std::io::{self, Write};
use std::sync::Arc;

use eframe::egui_wgpu::{Renderer, RendererOptions, ScreenDescriptor};
use egui::epaint::{ClippedPrimitive, Primitive};
use egui::{Color32, Rect};
use glam::UVec2;

use super::stage::Stage;
use super::{Error, Export, Image, Options, device};
use crate::analysis::{Cell, Doubt};
use crate::document::PNG_KEYWORD;
use crate::figure::{Easel, Inks, Plots};
use crate::render::{Canvas, Compile, Gpu, Picture, Studio, Target};

/// Small enough to keep each submission far from the system's watchdog.
const TILE: UVec2 = UVec2::new(2048, 1024);
const PIXELS_PER_METRE_AT_SCALE_1: f64 = 96.0 / 0.0254;

pub struct Press {
    gpu: Arc<Gpu>,
    stage: Stage,
    renderer: Renderer,
    easel: Arc<Easel>,
    studio: Studio,
    tile: UVec2,
    target: Target,
}

impl Press {
    pub fn new(options: Options) -> Result<Self, Error> {
        let gpu = device::gpu()?;
        // A poster's strips are lower, so that they take no more memory.
        let tile =
            options.pixels().min(TILE / if options.pixels().x > 4 * TILE.x { UVec2::new(1, 2) } else { UVec2::ONE });
        let build = || Self {
            stage: Stage::new(options),
            renderer: Renderer::new(
                &gpu.device,
                gpu.format,
                RendererOptions { dithering: false, ..Default::default() },
            ),
            easel: Easel::new(gpu.clone()),
            studio: Studio::new(gpu.clone(), Compile::Now),
            target: Target::new(&gpu, tile.into()),
            gpu: gpu.clone(),
            tile,
        };
        gpu.guarded(build).map_err(device::failed)
    }

    pub fn image(&mut self, export: &Export<'_>) -> Result<Image, Error> {
        let mut bytes = Vec::new();
        self.strips(export, |strip, _| {
            bytes.extend_from_slice(strip);
            Ok(())
        })?;
        Ok(Image { size: export.options.pixels(), bytes })
    }

    /// Hands over rows of straight RGBA from the top down, with the share that is done.
    fn strips(
        &mut self,
        export: &Export<'_>,
        mut take: impl FnMut(&mut [u8], f64) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (options, gpu) = (export.options, self.gpu.clone());
        let (canvas, size, deadline) = (options.canvas(export.document), options.pixels(), options.deadline());
        let paper = if options.transparent { Color32::TRANSPARENT } else { Inks::new(options.dark).paper };
        self.studio.cancelled = export.progress.cancelled.clone();
        let (mut strip, mut figure) = (Vec::new(), None);
        for top in (0..size.y).step_by(self.tile.y as usize) {
            strip.resize(4 * (size.x * self.tile.y.min(size.y - top)) as usize, 0);
            for left in (0..size.x).step_by(self.tile.x as usize) {
                let corner = UVec2::new(left, top);
                let window = Cell { min: corner.as_dvec2(), max: (corner + self.tile).min(size).as_dvec2() };
                let picture =
                    self.studio.finished(export.document, export.scene, Canvas { window, ..canvas }, deadline);
                if let Some((row, _)) =
                    picture.rows.iter().find(|(_, drawing)| drawing.doubt == Some(Doubt::Unfinished))
                {
                    return Err(export.too_heavy(row.id));
                }
                export.progress.report(0.0)?;
                let copy_row = |row: usize, pixels: &[u8]| {
                    let line = strip.chunks_exact_mut(4 * size.x as usize).nth(row).unwrap_or_default();
                    let targets = line.as_chunks_mut().0.iter_mut().skip(left as usize);
                    targets.zip(pixels.as_chunks().0).for_each(|(target, &pixel)| *target = over(pixel, paper));
                };
                let draw = || {
                    let figure = figure.get_or_insert_with(|| self.lay_out(export, &picture));
                    self.draw_tile(figure, picture, options);
                    self.target.read(&gpu, copy_row)
                };
                gpu.guarded(draw).flatten().map_err(device::failed)?;
            }
            take(&mut strip, f64::from((top + self.tile.y).min(size.y)) / f64::from(size.y))?;
        }
        Ok(())
    }

    fn lay_out(&mut self, export: &Export<'_>, picture: &Picture) -> Vec<ClippedPrimitive> {
        let (mut output, _) = self.stage.run(export, Some(picture), true);
        for (id, deltas) in output.textures_delta.set.drain() {
            deltas.iter().for_each(|delta| self.renderer.update_texture(&self.gpu.device, &self.gpu.queue, id, delta));
        }
        output.textures_delta.clear();
        self.stage.0.tessellate(output.shapes, output.pixels_per_point)
    }

    fn draw_tile(&mut self, figure: &[ClippedPrimitive], picture: Picture, options: Options) {
        let points =
            |pixels: glam::DVec2| egui::vec2((pixels.x / options.scale) as f32, (pixels.y / options.scale) as f32);
        let corner = picture.canvas.window.min;
        let canvas = Canvas { window: Cell { min: corner, max: corner + self.tile.as_dvec2() }, ..picture.canvas };
        let (shift, whole) = (-points(corner), Rect::from_min_size(egui::Pos2::ZERO, points(self.tile.as_dvec2())));
        let plots = Plots { easel: self.easel.clone(), picture: Arc::new(picture), dark: options.dark, canvas };
        let (mut primitives, plots) = (figure.to_vec(), plots.callback(whole));
        for ClippedPrimitive { clip_rect, primitive } in &mut primitives {
            *clip_rect = whole;
            match primitive {
                Primitive::Mesh(mesh) => mesh.translate(shift),
                Primitive::Callback(mark) => *mark = plots.clone(),
                Primitive::Clear(rect) => *rect = rect.translate(shift),
            }
        }
        let screen = ScreenDescriptor { size_in_pixels: self.tile.into(), pixels_per_point: options.scale as f32 };
        let mut encoder = self.gpu.encoder();
        self.renderer.update_buffers(&self.gpu.device, &self.gpu.queue, &mut encoder, &primitives, &screen);
        self.target.draw(&self.gpu, encoder, |pass| self.renderer.render(pass, &primitives, &screen));
    }
}

/// A premultiplied pixel on paper, as straight RGBA.
#[inline]
fn over(pixel: [u8; 4], paper: Color32) -> [u8; 4] {
    let [r, g, b, a] = pixel;
    match a {
        0 => paper.to_array(),
        _ => paper.blend(Color32::from_rgba_premultiplied(r, g, b, a)).to_srgba_unmultiplied(),
    }
}

impl From<png::EncodingError> for Error {
    fn from(error: png::EncodingError) -> Self {
        Self::Io(io::Error::from(error))
    }
}

pub fn png_encoder<'a>(
    export: &Export<'_>,
    out: &'a mut dyn Write,
) -> Result<png::Encoder<'static, &'a mut dyn Write>, Error> {
    let (options, size) = (export.options, export.options.pixels());
    let mut encoder = png::Encoder::new(out, size.x, size.y);
    encoder.set_color(if options.transparent { png::ColorType::Rgba } else { png::ColorType::Rgb });
    encoder.set_deflate_compression(png::DeflateCompression::Level(2));
    encoder.set_filter(png::Filter::Up);
    let density = (PIXELS_PER_METRE_AT_SCALE_1 * options.scale).round() as u32;
    encoder.set_pixel_dims(Some(png::PixelDimensions { xppu: density, yppu: density, unit: png::Unit::Meter }));
    if options.with_document {
        encoder.add_itxt_chunk(PNG_KEYWORD.into(), export.document.to_text())?;
    }
    Ok(encoder)
}

/// The bytes that `png_encoder` expects for these RGBA pixels.
pub fn png_samples(pixels: &mut [u8], options: Options) -> &[u8] {
    if options.transparent {
        return pixels;
    }
    let count = pixels.len() / 4;
    (0..count).for_each(|index| pixels.copy_within(4 * index..4 * index + 3, 3 * index));
    &pixels[..3 * count]
}

pub fn write_png(export: &Export<'_>, out: &mut dyn Write) -> Result<(), Error> {
    let mut writer = png_encoder(export, out)?.write_header()?;
    let mut stream = writer.stream_writer_with_size(1 << 16)?;
    Press::new(export.options)?.strips(export, |strip, done| {
        stream.write_all(png_samples(strip, export.options))?;
        export.progress.report(done)
    })?;
    stream.finish()?;
    Ok(writer.finish()?)
}
