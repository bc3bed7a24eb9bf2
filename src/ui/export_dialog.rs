//! The export dialog. Previews and files are made on other threads, while the window stays live.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use egui::{Align2, Grid, LayerId, Popup, ScrollArea, TextureHandle, Ui, Window, vec2};
use glam::DVec2;

use super::chooser::{Choice, Chooser};
use super::files::Files;
use super::focus;
use super::state::{Shown, State};
use super::theme::Tones;
use super::widgets::{checkbox, choice, line, menu_entry, number_field, primary_button, title_bar};
use super::worker::Worker;
use crate::document::Document;
use crate::export::{Error, Export, Format, Options, Progress};
use crate::figure::Frame;
use crate::scene::Scene;

const PREVIEW: DVec2 = DVec2::new(280.0, 240.0);
const MAX_CLIPBOARD_PIXELS: f64 = 64e6;

struct Job {
    document: Document,
    options: Options,
    /// The clipboard, if absent.
    file: Option<(Format, PathBuf)>,
    progress: Arc<Progress>,
}

pub struct ExportDialog {
    is_open: bool,
    wants_focus: bool,
    format: Format,
    options: Options,
    chooser: Option<Chooser>,
    previewer: Worker<Job, Option<TextureHandle>>,
    previewed: Option<(Document, Options)>,
    preview: Option<TextureHandle>,
    writer: Worker<Job, Result<String, Error>>,
    running: Option<Arc<Progress>>,
    previewing: Arc<Progress>,
}

impl Job {
    fn run<T>(&self, work: impl FnOnce(&Export<'_>) -> T) -> T {
        work(&Export {
            document: &self.document,
            scene: &Scene::of(&self.document),
            options: self.options,
            progress: &self.progress,
        })
    }

    fn deliver(&self, context: &egui::Context) -> Result<String, Error> {
        match &self.file {
            Some((format, path)) => {
                self.run(|export| export.save(*format, path)).map(|()| format!("Saved {}", path.display()))
            }
            None if self.options.pixels().as_dvec2().element_product() > MAX_CLIPBOARD_PIXELS => {
                Err(Error::Refused("That is too large for the clipboard. Save it as a file.".into()))
            }
            None => self
                .run(|export| export.image())
                .map(|image| context.copy_image(image.colors()))
                .map(|()| "Copied the picture.".into()),
        }
    }
}

impl Drop for ExportDialog {
    fn drop(&mut self) {
        self.running.iter().chain([&self.previewing]).for_each(|progress| progress.cancel());
    }
}

impl ExportDialog {
    pub fn new(context: &egui::Context) -> Self {
        let (for_previews, for_files) = (context.clone(), context.clone());
        Self {
            is_open: false,
            wants_focus: false,
            format: Format::Png,
            options: Options { scale: 2.0, ..Options::default() },
            chooser: None,
            previewer: Worker::spawn(context, move |job: Job, reply| match job.run(|export| export.image()) {
                Err(Error::Cancelled) => {}
                image => reply(image.ok().map(|image| image.texture(&for_previews))),
            }),
            previewed: None,
            preview: None,
            writer: Worker::spawn(context, move |job: Job, reply| reply(job.deliver(&for_files))),
            running: None,
            previewing: Arc::default(),
        }
    }

    pub fn toggle(&mut self, frame: Option<Frame>) {
        self.is_open = !self.is_open;
        self.wants_focus = self.is_open;
        self.options.size = frame.map_or(self.options.size, |frame| frame.size().round());
    }

    pub fn is_busy(&self) -> bool {
        self.previewer.is_busy() || self.writer.is_busy()
    }

    pub fn copy_window(&mut self, context: &egui::Context, document: &Document, frame: Option<Frame>) {
        let options = Options {
            scale: f64::from(context.pixels_per_point()).max(2.0),
            dark: context.theme() == egui::Theme::Dark,
            ..Options::default()
        };
        self.start(
            document,
            Options { size: frame.map_or(options.size, |frame| frame.size().round()), ..options },
            None,
        );
    }

    fn start(&mut self, document: &Document, options: Options, file: Option<(Format, PathBuf)>) {
        if self.running.is_none() {
            let progress = self.running.insert(Arc::default()).clone();
            self.writer.ask(Job { document: document.clone(), options, file, progress });
        }
    }

    /// Returns the dialog's layer, while it is open.
    pub fn show(&mut self, ui: &Ui, shown: Shown<'_>, files: &Files, state: &mut State) -> Option<LayerId> {
        self.preview = self.previewer.take(Duration::ZERO).unwrap_or(self.preview.take());
        if let Some(result) = self.writer.take(Duration::ZERO) {
            self.running = None;
            match result {
                Ok(message) => {
                    self.is_open = false;
                    state.tell(message);
                }
                Err(error @ Error::Cancelled) => state.tell(error.to_string()),
                Err(error) => state.warn(error.to_string()),
            }
        }
        if let Some(choice) = self.chooser.as_mut().map(|chooser| chooser.show(ui)) {
            self.chooser.take_if(|_| !matches!(choice, Choice::Waiting));
            if let Choice::Made(path) = choice {
                self.start(shown.document, self.options, Some((self.format, path)));
            }
        }
        self.is_open.then(|| self.window(ui, shown, files))?
    }

    fn window(&mut self, ui: &Ui, shown: Shown<'_>, files: &Files) -> Option<LayerId> {
        let escapes = self.chooser.is_none()
            && !Popup::is_any_open(ui.ctx())
            && ui.input(|input| input.key_pressed(egui::Key::Escape));
        let window = Window::new("Export picture").title_bar(false).resizable(false).pivot(Align2::CENTER_CENTER);
        let room = ui.ctx().content_rect().shrink(12.0);
        let window = window.default_pos(room.center()).constrain_to(room).show(ui.ctx(), |ui| {
            // The smallest windows have no room for the preview.
            let has_preview = room.width() > 640.0;
            ui.set_width(if has_preview { 600.0 } else { 310.0 });
            self.is_open = !(title_bar(ui, "Export") || escapes);
            let height = (room.height() - 116.0).max(0.0);
            ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
                focus::followed(ui, |ui| {
                    ui.horizontal_top(|ui| {
                        if has_preview {
                            self.show_preview(ui, shown.document);
                            ui.add_space(6.0);
                        }
                        ui.vertical(|ui| self.settings(ui, shown));
                    });
                });
            });
            ui.add_space(8.0);
            ui.horizontal(|ui| self.actions(ui, shown, files));
        });
        window.map(|window| window.response.layer_id)
    }

    fn show_preview(&mut self, ui: &mut Ui, document: &Document) {
        let fit = (PREVIEW / self.options.size).min_element();
        let options = Options { scale: (fit * f64::from(ui.pixels_per_point())).clamp(0.1, 64.0), ..self.options };
        if !self.previewer.is_busy()
            && !self.previewed.as_ref().is_some_and(|(old, old_options)| old == document && *old_options == options)
        {
            self.previewed = Some((document.clone(), options));
            self.previewer.ask(Job {
                document: document.clone(),
                options,
                file: None,
                progress: self.previewing.clone(),
            });
        } else if self.previewer.is_busy() {
            ui.ctx().request_repaint_after(Duration::from_millis(100));
        }
        let ((_, rect), tones) = (ui.allocate_space(vec2(PREVIEW.x as f32, PREVIEW.y as f32)), Tones::of(ui));
        ui.painter().rect_filled(rect, 8.0, tones.hover);
        let rect = rect.shrink(6.0);
        if let Some(preview) = &self.preview {
            let size = preview.resolution_vec2() * (rect.size() / preview.resolution_vec2()).min_elem();
            egui::Image::new(preview).paint_at(ui, egui::Rect::from_center_size(rect.center(), size));
        }
    }

    fn settings(&mut self, ui: &mut Ui, shown: Shown<'_>) {
        let (options, format) = (&mut self.options, &mut self.format);
        let sliders: Vec<_> = shown
            .scene
            .rows
            .iter()
            .filter(|reading| reading.slider.is_some())
            .filter_map(|reading| Some((Some(reading.id), reading.name()?)))
            .collect();
        let chosen = sliders.iter().find(|(id, _)| *id == options.slider).or(sliders.first()).copied();
        options.slider = chosen.and_then(|(id, _)| id);
        Grid::new("export").spacing([12.0, 8.0]).show(ui, |ui| {
            line(ui, "Format", |ui| {
                choice(
                    ui,
                    format,
                    &[(Format::Png, "PNG"), (Format::Svg, "SVG"), (Format::Gif, "GIF"), (Format::Apng, "APNG")],
                )
            });
            line(ui, "Size", |ui| {
                for (axis, (name, after)) in
                    [("Picture width", "×"), ("Picture height", "points")].into_iter().enumerate()
                {
                    options.size[axis] = number_field(ui, name, options.size[axis], 56.0)
                        .map_or(options.size[axis], |side| side.round().max(1.0));
                    ui.weak(after);
                }
            });
            if *format != Format::Svg {
                line(ui, "Density", |ui| {
                    options.scale = number_field(ui, "Pixels per point", options.scale, 56.0).unwrap_or(options.scale);
                    ui.weak(format!(
                        "{} × {} px, {:.0} dpi",
                        options.pixels().x,
                        options.pixels().y,
                        96.0 * options.scale
                    ));
                });
            }
            if format.is_animated() {
                line(ui, "Slider", |ui| {
                    let menu =
                        egui::ComboBox::from_id_salt("slider").selected_text(chosen.map_or("None", |(_, name)| name));
                    let menu = menu.show_ui(ui, |ui| {
                        sliders.iter().for_each(|(id, name)| {
                            if menu_entry(ui, egui::Button::selectable(options.slider == *id, *name)).clicked() {
                                options.slider = *id
                            }
                        })
                    });
                    menu.response.accessible_name("Slider to animate");
                });
            }
        });
        ui.add_space(4.0);
        checkbox(ui, &mut options.bare, "No grid, axes or labels");
        checkbox(ui, &mut options.dark, "Dark");
        ui.add_enabled_ui(*format != Format::Gif, |ui| {
            checkbox(ui, &mut options.transparent, "Transparent background")
        });
        let carries = |ui: &mut Ui| checkbox(ui, &mut options.with_document, "Include the document");
        ui.add_enabled_ui(matches!(format, Format::Png | Format::Apng), carries)
            .inner
            .on_hover_text("Opening the picture then restores the graph, hidden rows too.");
    }

    fn actions(&mut self, ui: &mut Ui, shown: Shown<'_>, files: &Files) {
        if let Some(progress) = &self.running {
            if ui.button("Cancel export").clicked() {
                progress.cancel();
            }
            ui.add(egui::ProgressBar::new(progress.share()).desired_height(6.0).fill(Tones::of(ui).accent));
            return ui.ctx().request_repaint_after(Duration::from_millis(100));
        }
        let lacks_slider = (self.format.is_animated() && self.options.slider.is_none())
            .then(|| "An animation needs a slider.".to_owned());
        let problem = self.options.check().err().map(|error| error.to_string()).or(lacks_slider);
        ui.add_enabled_ui(problem.is_none(), |ui| {
            let save = primary_button(ui, "Save picture…");
            if !ui.is_sizing_pass() && std::mem::take(&mut self.wants_focus) {
                save.request_focus();
            }
            if save.clicked() && self.chooser.is_none() {
                self.chooser =
                    Some(Chooser::new(ui.ctx(), &[self.format.extension()], files.folder(), Some(files.name())));
            }
            if self.format == Format::Png && ui.button("Copy to clipboard").clicked() {
                self.start(shown.document, self.options, None);
            }
        });
        problem.into_iter().for_each(|problem| _ = ui.colored_label(Tones::of(ui).error, problem));
    }
}
