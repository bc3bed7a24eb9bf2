//! The examples, with thumbnails that are drawn when the gallery first opens.

use std::time::Duration;

use egui::{Align2, FontId, Rect, ScrollArea, Sense, Stroke, StrokeKind, TextureHandle, Ui, vec2};
use glam::DVec2;

use super::focus;
use super::state::{Opening, State};
use super::theme::Tones;
use super::widgets::{control, modal, title_bar};
use super::worker::Worker;
use crate::document::Document;
use crate::export::{Export, Options, Progress};
use crate::scene::Scene;

macro_rules! examples {
    ($($title:literal: $file:literal,)*) => {
        /// Each example's title and document.
        pub const EXAMPLES: &[(&str, &str)] = &[$(($title, include_str!(concat!("../../assets/examples/", $file, ".zeroset")))),*];
    };
}

examples! {
    "Venn diagram": "venn",
    "Gear": "gear",
    "Perforated plate": "plate",
    "Dot spiral": "spiral",
    "Sunflower": "sunflower",
    "Flow past a cylinder": "cylinder",
    "Ripples": "ripples",
    "Polar roses": "roses",
    "Tangent line": "tangent",
    "Taylor polynomials": "taylor",
    "Linear programme": "feasible",
    "Low-pass filter": "filter",
}

const THUMBNAIL: egui::Vec2 = vec2(192.0, 136.0);
/// Thumbnails are laid out this much larger than shown, so that lines keep their proportions.
const REDUCTION: f64 = 2.0;

pub struct Gallery {
    is_open: bool,
    /// The theme and the density that the thumbnails were asked for in.
    asked: Option<(bool, f32)>,
    painter: Worker<(bool, f32), Vec<TextureHandle>>,
    thumbnails: Vec<TextureHandle>,
}

fn example(index: usize) -> Document {
    Document::from_text(EXAMPLES[index].1).expect("the examples are tested")
}

impl Gallery {
    pub fn new(context: &egui::Context) -> Self {
        let shared = context.clone();
        let painter = Worker::spawn(context, move |(dark, density): (bool, f32), reply| {
            let size = DVec2::new(THUMBNAIL.x.into(), THUMBNAIL.y.into()) * REDUCTION;
            let (options, mut done) = (
                Options { size, scale: f64::from(density) / REDUCTION, bare: true, dark, ..Options::default() },
                Vec::new(),
            );
            for document in (0..EXAMPLES.len()).map(example) {
                let Ok(image) = Export {
                    document: &document,
                    scene: &Scene::of(&document),
                    options,
                    progress: &Progress::default(),
                }
                .image() else {
                    return;
                };
                done.push(image.texture(&shared));
                reply(done.clone());
            }
        });
        Self { is_open: false, asked: None, painter, thumbnails: Vec::new() }
    }

    pub fn toggle(&mut self) {
        self.is_open = !self.is_open;
    }

    pub fn is_busy(&self) -> bool {
        self.painter.is_busy()
    }

    pub fn show(&mut self, ui: &Ui, state: &mut State) {
        self.thumbnails = self.painter.take(Duration::ZERO).unwrap_or_else(|| std::mem::take(&mut self.thumbnails));
        let wanted = (ui.visuals().dark_mode, ui.pixels_per_point());
        if !self.is_open {
            return;
        } else if self.asked.replace(wanted) != Some(wanted) {
            self.painter.ask(wanted);
        }
        let room = ui.ctx().content_rect().size() - vec2(60.0, 120.0);
        let columns = ((room.x / (THUMBNAIL.x + 12.0)) as usize).clamp(1, 4);
        let modal = modal(ui, "gallery").show(ui.ctx(), |ui| {
            ui.set_width(columns as f32 * (THUMBNAIL.x + 12.0) - 12.0);
            self.is_open &= !title_bar(ui, "Examples");
            ScrollArea::vertical().max_height(room.y).min_scrolled_height(room.y).show(ui, |ui| {
                ui.spacing_mut().item_spacing = vec2(12.0, 8.0);
                focus::followed(ui, |ui| {
                    for line in Vec::from_iter(0..EXAMPLES.len()).chunks(columns) {
                        ui.horizontal(|ui| line.iter().for_each(|&index| self.tile(ui, index, state)));
                    }
                });
            });
        });
        self.is_open &= !modal.should_close();
    }

    fn tile(&mut self, ui: &mut Ui, index: usize, state: &mut State) {
        let ((id, rect), tones) = (ui.allocate_space(THUMBNAIL + vec2(0.0, 28.0)), Tones::of(ui));
        let picture = Rect::from_min_size(rect.min, THUMBNAIL);
        ui.painter().rect_filled(picture, 8.0, tones.recess);
        if let Some(thumbnail) = self.thumbnails.get(index) {
            egui::Image::new(thumbnail).corner_radius(8).paint_at(ui, picture);
        }
        let response = control(ui, rect, id, EXAMPLES[index].0, Sense::click());
        let rim = if response.hovered() { Stroke::new(2.0, tones.accent) } else { Stroke::new(1.0, tones.line) };
        ui.painter().rect_stroke(picture, 8.0, rim, StrokeKind::Inside);
        ui.painter().text(
            picture.left_bottom() + vec2(4.0, 6.0),
            Align2::LEFT_TOP,
            EXAMPLES[index].0,
            FontId::proportional(13.0),
            tones.text,
        );
        if index == 0 {
            focus::start_at(&response);
        }
        if response.clicked() {
            (self.is_open, state.to_open) = (false, Some(Opening::Document(Box::new(example(index)))));
        }
    }
}
