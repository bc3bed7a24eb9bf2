//! Files, from the same drawing code as the window.

mod animation;
mod contour;
mod device;
mod lettering;
mod paths;
mod raster;
mod stage;
mod vector;

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::Instant;

use glam::{DVec2, UVec2};

use crate::analysis::{Chart, TIME_LIMIT};
use crate::document::{Document, RowId, write_atomically};
use crate::render::{Canvas, NoAdapter};
use crate::scene::Scene;

pub const MAX_SIDE: f64 = 32_768.0;
pub const SCALES: std::ops::RangeInclusive<f64> = 0.1..=64.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Png,
    Svg,
    Gif,
    Apng,
}

impl Format {
    pub const ALL: [Self; 4] = [Self::Png, Self::Svg, Self::Gif, Self::Apng];

    pub fn extension(self) -> &'static str {
        ["png", "svg", "gif", "apng"][self as usize]
    }

    pub fn of(path: &Path) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|format| path.extension().is_some_and(|typed| typed.eq_ignore_ascii_case(format.extension())))
    }

    pub fn is_animated(self) -> bool {
        matches!(self, Self::Gif | Self::Apng)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    /// In points.
    pub size: DVec2,
    /// Pixels for each point.
    pub scale: f64,
    pub bare: bool,
    pub dark: bool,
    pub transparent: bool,
    pub with_document: bool,
    /// The slider that an animation sweeps.
    pub slider: Option<RowId>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            size: DVec2::new(800.0, 600.0),
            scale: 1.0,
            bare: false,
            dark: false,
            transparent: false,
            with_document: false,
            slider: None,
        }
    }
}

impl Options {
    pub fn pixels(&self) -> UVec2 {
        (self.size * self.scale).round().as_uvec2()
    }

    pub fn check(&self) -> Result<(), Error> {
        let sides = [self.size, (self.size * self.scale).round()].map(<[f64; 2]>::from);
        if !SCALES.contains(&self.scale) {
            Err(Error::Refused(format!("The scale must lie between {} and {}.", SCALES.start(), SCALES.end())))
        } else if !sides.as_flattened().iter().all(|side| (1.0..=MAX_SIDE).contains(side)) {
            Err(Error::Refused(format!("A picture's sides must lie between 1 and {MAX_SIDE} pixels.")))
        } else {
            Ok(())
        }
    }

    fn canvas(&self, document: &Document) -> Canvas {
        let pixels = self.pixels().as_dvec2();
        Canvas::new(Chart::new(document.view.fitted(self.size), document.axes.log(), pixels), pixels, self.scale)
    }

    /// Larger pictures get longer.
    fn deadline(&self) -> Instant {
        Instant::now() + TIME_LIMIT.mul_f64((self.pixels().as_dvec2().element_product() / 4e6).max(1.0))
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Refused(String),
    #[error("Row {0} takes too long to draw at this size. Simplify it, hide it or zoom in.")]
    TooHeavy(usize),
    #[error("The export was cancelled.")]
    Cancelled,
    #[error(transparent)]
    NoAdapter(#[from] NoAdapter),
    #[error("The graphics device failed: {0}")]
    Device(String),
    #[error("The file could not be written: {0}")]
    Io(#[from] io::Error),
}

/// Lets another thread watch an export, and call it off.
#[derive(Default)]
pub struct Progress {
    thousandths: AtomicU32,
    cancelled: Arc<AtomicBool>,
}

impl Progress {
    pub fn share(&self) -> f32 {
        self.thousandths.load(Relaxed) as f32 / 1000.0
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    fn report(&self, share: f64) -> Result<(), Error> {
        self.thousandths.fetch_max((1000.0 * share) as u32, Relaxed);
        if self.cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }
}

/// Straight RGBA, row by row.
pub struct Image {
    pub size: UVec2,
    pub bytes: Vec<u8>,
}

impl Image {
    pub fn colors(&self) -> egui::ColorImage {
        egui::ColorImage::from_rgba_unmultiplied(self.size.as_usizevec2().into(), &self.bytes)
    }

    pub fn texture(&self, context: &egui::Context) -> egui::TextureHandle {
        context.load_texture("picture", self.colors(), egui::TextureOptions::LINEAR)
    }
}

pub struct Export<'a> {
    pub document: &'a Document,
    pub scene: &'a Scene,
    pub options: Options,
    pub progress: &'a Progress,
}

impl Export<'_> {
    /// Leaves no file behind, and any old one untouched, if it fails.
    pub fn save(&self, format: Format, path: &Path) -> Result<(), Error> {
        self.options.check()?;
        write_atomically(path, |file| self.write(format, file))
    }

    pub fn write(&self, format: Format, out: &mut dyn Write) -> Result<(), Error> {
        match format {
            Format::Png => raster::write_png(self, out),
            Format::Svg => vector::write_svg(self, out),
            Format::Gif | Format::Apng => animation::write(self, format, out),
        }
    }

    pub fn image(&self) -> Result<Image, Error> {
        self.options.check()?;
        raster::Press::new(self.options)?.image(self)
    }

    fn too_heavy(&self, row: RowId) -> Error {
        self.progress
            .report(0.0)
            .err()
            .unwrap_or(Error::TooHeavy(self.document.position(row).map_or(0, |index| index + 1)))
    }
}
