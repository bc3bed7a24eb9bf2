//! The figure laid out by an egui that has no window.

use egui::epaint::ClippedShape;
use egui::{Context, FullOutput, Rect, Shape};

use super::{Export, Options};
use crate::figure::{Figure, Inks, Label, install_fonts};
use crate::render::Picture;

pub struct Stage(pub Context);

impl Stage {
    pub fn new(options: Options) -> Self {
        let context = Context::default();
        install_fonts(&context);
        context.set_theme(if options.dark { egui::Theme::Dark } else { egui::Theme::Light });
        context.all_styles_mut(|style| {
            // Nothing snaps to pixels, so that every scale has the same composition.
            style.visuals.text_options.font_hinting = false;
            style.visuals.text_options.color_transfer_function = egui::epaint::FontColorTransferFunction::Off;
        });
        context.tessellation_options_mut(|tessellation| {
            (tessellation.round_line_segments_to_pixels, tessellation.round_rects_to_pixels) = (false, false);
        });
        Self(context)
    }

    /// A callback shape marks the plots' place. The labels are painted only if `paints_text`.
    pub fn run(&self, export: &Export<'_>, picture: Option<&Picture>, paints_text: bool) -> (FullOutput, Vec<Label>) {
        let Export { document, scene, options, .. } = *export;
        let rect = Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(options.size.x as f32, options.size.y as f32));
        let mut input = egui::RawInput { screen_rect: Some(rect), max_texture_side: Some(8192), ..Default::default() };
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point = Some(options.scale as f32);
        let (figure, mut labels) = (Figure { document, scene, dark: options.dark, bare: options.bare }, Vec::new());
        let output = self.0.run_ui(input, |ui| {
            let mark = |_| Shape::Callback(egui::PaintCallback { rect, callback: std::sync::Arc::new(()) });
            let (frame, _) = figure.show(ui, document.view, false, mark);
            labels = figure.overlay(ui.painter(), frame, picture);
            labels
                .iter()
                .filter(|_| paints_text)
                .for_each(|label| label.paint(ui.painter(), Inks::new(options.dark).paper));
        });
        (output, labels)
    }
}

pub fn is_mark(shape: &ClippedShape) -> bool {
    matches!(shape.shape, Shape::Callback(_))
}
