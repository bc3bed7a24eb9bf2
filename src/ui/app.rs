//! The frame loop, and the one place where edits and commands take effect.

use std::path::PathBuf;
use std::sync::Arc;

use egui::{Event, Key, Panel, Ui};

use super::commands::Command;
use super::engine::Engine;
use super::export_dialog::ExportDialog;
use super::files::Files;
use super::focus::Focus;
use super::gallery::Gallery;
use super::graph::Graph;
use super::heap::Heap;
use super::help::Help;
use super::rows::Rows;
use super::state::{Opening, Shown, State};
use super::theme::{self, Tones};
use super::{sliders, toolbar};
use crate::document::{Document, Edit, History, View};
use crate::figure::Inks;
use crate::render::Gpu;

pub struct App {
    history: History,
    engine: Engine,
    heap: Heap,
    state: State,
    files: Files,
    focus: Focus,
    rows: Rows,
    graph: Graph,
    help: Help,
    gallery: Gallery,
    export: ExportDialog,
    /// Input that waits for a later frame.
    held_back: Vec<Event>,
}

impl App {
    /// `folder` keeps unsaved work and preferences.
    pub fn new(creation: &eframe::CreationContext<'_>, folder: Option<PathBuf>, file: Option<PathBuf>) -> Self {
        let (context, render) =
            (&creation.egui_ctx, creation.wgpu_render_state.as_ref().expect("the window uses wgpu"));
        theme::install(context);
        let gpu = Gpu::new(render.device.clone(), render.queue.clone(), render.target_format);
        gpu.warm_up();
        let mut state = State::default();
        let (files, document) = Files::start(context, &render.device, folder, file, &mut state);
        let mut app = Self {
            history: History::default(),
            engine: Engine::new(context, gpu.clone()),
            heap: Heap::bounded(),
            graph: Graph::new(gpu),
            focus: Focus::default(),
            rows: Rows::default(),
            help: Help::default(),
            gallery: Gallery::new(context),
            export: ExportDialog::new(context),
            held_back: Vec::new(),
            state,
            files,
        };
        app.show_document(document);
        app
    }

    pub fn document(&self) -> &Document {
        self.history.document()
    }

    /// Whether the picture shows the document as it is now.
    pub fn has_drawn(&self) -> bool {
        self.engine.has_drawn() && self.state.edits.is_empty()
    }

    /// Whether work on another thread will still change what is shown.
    pub fn is_busy(&self) -> bool {
        self.engine.is_busy() || self.export.is_busy() || self.gallery.is_busy() || !self.state.edits.is_empty()
    }

    fn show_document(&mut self, document: Document) {
        self.state.focus = document.rows.last().filter(|last| last.text.is_empty()).map(|last| last.id);
        self.state.selected.clear();
        self.state.playing.clear();
        self.state.edits.clear();
        self.history = History::new(document);
    }

    fn carry_out(&mut self, context: &egui::Context) {
        let has_work = !(self.state.edits.is_empty() && self.state.commands.is_empty() && self.state.to_open.is_none());
        self.apply_edits();
        for command in std::mem::take(&mut self.state.commands) {
            self.obey(command, context);
            self.apply_edits();
        }
        if let Some(document) = self.files.open_when_safe(self.history.document(), &mut self.state) {
            self.show_document(document);
        }
        let document = self.history.document();
        self.state.selected.retain(|&id| document.position(id).is_some());
        self.state.focus.take_if(|id| document.position(*id).is_none());
        self.engine.read(document);
        if has_work {
            context.request_repaint();
        }
    }

    fn apply_edits(&mut self) {
        for (edits, gesture) in std::mem::take(&mut self.state.edits) {
            self.history.apply(edits, gesture);
        }
    }

    fn obey(&mut self, command: Command, context: &egui::Context) {
        let (document, state) = (self.history.document(), &mut self.state);
        let zoomed = |factor: f64| document.view.zoomed(glam::DVec2::splat(factor), document.view.centre());
        match command {
            Command::New => state.to_open = Some(Opening::Document(Box::new(Document::of([""])))),
            Command::Open => self.files.choose_to_open(context),
            Command::Save | Command::SaveAs => self.files.save(context, document, command == Command::SaveAs, state),
            Command::Export => self.export.toggle(self.graph.frame),
            Command::CopyPicture => self.export.copy_window(context, document, self.graph.frame),
            Command::Undo | Command::Redo => {
                state.playing.clear();
                if command == Command::Undo { self.history.undo() } else { self.history.redo() }
            }
            Command::AddRow => {
                state.focus = Some(state.append(Shown { document, scene: &self.engine.scene, picture: None }, ""))
            }
            Command::ZoomIn => self.history.look_at(zoomed(1.5)),
            Command::ZoomOut => self.history.look_at(zoomed(1.0 / 1.5)),
            Command::Home => self.history.look_at(View::home(document.axes.log())),
            Command::Fit => self.graph.frame.into_iter().for_each(|frame| self.engine.start_fit(document, frame)),
            Command::FocusGraph => self.graph.take_focus(),
            Command::FocusRows => {
                state.focus = state.selected.last().copied().or(document.rows.last().map(|last| last.id))
            }
            Command::Gallery => self.gallery.toggle(),
            Command::Help => self.help.toggle(),
            Command::Quit => context.send_viewport_cmd(egui::ViewportCommand::Close),
        }
    }

    fn take_input(&mut self, context: &egui::Context) {
        self.state.commands.extend(Command::pressed(context));
        self.state.epoch += u64::from(context.input(|input| input.pointer.any_pressed()));
        if let Some(file) = context.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned())) {
            self.state.to_open = Some(Opening::File(file));
        }
        match self.engine.fitted() {
            Some(Some(view)) => self.state.edit([Edit::Frame(view)]),
            Some(None) => self.state.tell("Nothing here has an end to fit the view to."),
            None => {}
        }
        sliders::play(
            context,
            Shown { document: self.history.document(), scene: &self.engine.scene, picture: None },
            &mut self.state,
        );
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let (context, tones) = (ui.ctx().clone(), Tones::of(ui));
        self.take_input(&context);
        self.carry_out(&context);

        let (scene, picture) = (Arc::clone(&self.engine.scene), self.engine.picture.clone());
        let (shown, state) =
            (Shown { document: self.history.document(), scene: &scene, picture: picture.as_deref() }, &mut self.state);
        let surface = egui::Frame::NONE.fill(tones.panel);
        Panel::top("toolbar").exact_size(44.0).frame(surface.inner_margin(egui::Margin::symmetric(8, 0))).show(
            ui,
            |ui| {
                toolbar::show(ui, &self.history, &mut self.files, state);
            },
        );
        let widest = (0.42 * ui.available_width()).max(200.0);
        let rows = Panel::left("rows")
            .default_size((0.3 * ui.available_width()).clamp(300.0, 400.0).round())
            .size_range(200.0..=widest);
        rows.frame(surface).show(ui, |ui| self.rows.show(ui, shown, state));
        self.help.show(ui, shown, state);
        self.gallery.show(ui, state);
        let dialog = self.export.show(ui, shown, &self.files, state);
        self.files.show(ui, shown.document, state);
        self.carry_out(&context);

        let paper = egui::Frame::NONE.fill(Inks::new(ui.visuals().dark_mode).paper);
        let view = egui::CentralPanel::default().frame(paper).show(ui, |ui| {
            let view = self.graph.show(
                ui,
                self.history.document(),
                &mut self.engine,
                self.files.autosave.is_drawing_paused(),
                &mut self.state,
            );
            toolbar::notices(ui, &self.files.autosave, &mut self.state);
            view
        });
        self.focus.settle(ui, dialog);
        self.history.look_at(view.inner);
        // Painting comes next, and a lost device ends the program there.
        self.carry_out(&context);
        self.files.keep_safe(&context, self.history.document(), &mut self.state);
        if !self.is_busy() {
            self.heap.rest(context.input(|input| input.time));
        }
        if self.state.focus.is_some() {
            context.request_repaint();
        }
    }

    /// A key that may move the caret to another row gets a frame to itself, so that fast typing lands in the right rows.
    fn raw_input_hook(&mut self, context: &egui::Context, input: &mut egui::RawInput) {
        let moves_caret = |event: &Event| match event {
            Event::Key { key, pressed, modifiers, .. } => {
                *pressed
                    && (modifiers.command
                        || matches!(
                            key,
                            Key::Enter | Key::Tab | Key::Backspace | Key::ArrowUp | Key::ArrowDown | Key::Escape
                        ))
            }
            Event::PointerButton { pressed, .. } => !pressed,
            other => matches!(other, Event::Paste(_)),
        };
        self.held_back.append(&mut input.events);
        let count = self.held_back.iter().position(moves_caret).map_or(self.held_back.len(), |index| index.max(1));
        input.events = self.held_back.drain(..count).collect();
        if !self.held_back.is_empty() {
            context.request_repaint();
        }
    }
}
