//! Opening and saving documents without losing work.

use std::path::{Path, PathBuf};

use egui::{Ui, ViewportCommand};

use super::autosave::Autosave;
use super::chooser::{Choice, Chooser};
use super::focus;
use super::state::{Opening, State};
use super::storage::Storage;
use super::widgets::{modal, primary_button};
use crate::document::{Document, EXTENSION, Recovered, Recovery};
use crate::syntax;

pub struct Files {
    pub storage: Storage,
    pub autosave: Autosave,
    path: Option<PathBuf>,
    /// As it was last opened or saved.
    saved: Document,
    /// Whether unsaved work would be lost by quitting.
    is_unprotected: bool,
    title: String,
    step: Step,
    /// What waits for the question of unsaved changes to be settled.
    next: Option<Next>,
}

enum Step {
    Idle,
    ChoosingToOpen(Chooser),
    ChoosingToSave(Chooser),
    AskingToSave,
    AskingToOverwrite,
}

enum Next {
    Show(Box<Document>, Option<PathBuf>),
    Quit,
}

fn is_empty(document: &Document) -> bool {
    document.rows.iter().all(|row| syntax::is_blank(&row.text))
}

impl Files {
    /// Also gives the document to start with: recovered work, else `file`, else a blank one.
    pub fn start(
        context: &egui::Context,
        device: &wgpu::Device,
        folder: Option<PathBuf>,
        file: Option<PathBuf>,
        state: &mut State,
    ) -> (Self, Document) {
        let storage = Storage::new(context, folder);
        let file = file.map(|path| std::path::absolute(&path).unwrap_or(path));
        let claim =
            storage.path("unsaved").map(|folder| Recovery::claim(&folder, |work| file.is_none() || work.path == file));
        let claim = claim.and_then(|claim| {
            claim.map_err(|error| state.warn(format!("Unsaved work cannot be kept safe: {error}"))).ok()
        });
        let (slot, work) = claim.map_or((None, None), |(slot, work)| (Some(slot), work));
        let (is_unprotected, is_recovered) = (slot.is_none(), work.is_some());
        let work = work.unwrap_or_else(|| Recovered { document: Document::of([""]), path: None });
        let autosave = Autosave::start(context, slot, storage.path("device-fault"), work.clone(), is_recovered);
        autosave.watch(context, device);
        let Recovered { document, path } = work;
        let saved = if is_recovered {
            state.tell("Your unsaved work is back.");
            path.as_deref().and_then(|path| Document::open(path).ok()).unwrap_or_default()
        } else {
            state.to_open = file.map(Opening::File);
            document.clone()
        };
        (
            Self { storage, autosave, path, saved, is_unprotected, title: String::new(), step: Step::Idle, next: None },
            document,
        )
    }

    pub fn name(&self) -> String {
        self.path
            .as_deref()
            .and_then(Path::file_stem)
            .map_or("Untitled".into(), |stem| stem.to_string_lossy().into_owned())
    }

    pub fn folder(&self) -> Option<PathBuf> {
        self.path.iter().chain(self.storage.recent()).next()?.parent().map(Path::to_owned)
    }

    pub fn is_modified(&self, document: &Document) -> bool {
        document.differs_from(&self.saved) && !(self.path.is_none() && is_empty(document))
    }

    pub fn choose_to_open(&mut self, context: &egui::Context) {
        if matches!(self.step, Step::Idle) {
            self.step = Step::ChoosingToOpen(Chooser::new(context, &[EXTENSION, "png"], self.folder(), None));
        }
    }

    /// The document to show in place of `current`, once that loses nothing.
    pub fn open_when_safe(&mut self, current: &Document, state: &mut State) -> Option<Document> {
        let next = match state.to_open.take() {
            Some(Opening::Document(document)) => Some(Next::Show(document, None)),
            Some(Opening::File(path)) => match Document::open(&path) {
                // Saving must not write over the picture that a document came in.
                Ok(document) => {
                    Some(Next::Show(Box::new(document), Some(path).filter(|path| !Document::is_picture(path))))
                }
                Err(error) => {
                    state.warn(format!("{} could not be opened. {error}", path.display()));
                    None
                }
            },
            None => None,
        };
        if next.is_some() {
            (self.next, self.step) = (next, if self.is_modified(current) { Step::AskingToSave } else { Step::Idle });
        }
        let Next::Show(document, path) =
            self.next.take_if(|next| matches!((&self.step, next), (Step::Idle, Next::Show(..))))?
        else {
            return None;
        };
        path.iter().for_each(|path| self.storage.note_recent(path));
        (self.saved, self.path) = (*document, path);
        self.autosave.open(Recovered { document: self.saved.clone(), path: self.path.clone() }, false);
        state.notice.take_if(|_| !self.is_unprotected);
        Some(self.saved.clone())
    }

    pub fn save(&mut self, context: &egui::Context, document: &Document, asks_where: bool, state: &mut State) {
        let has_changed = |path: &Path| {
            path.exists() && !Document::open(path).is_ok_and(|on_disk| on_disk.to_text() == self.saved.to_text())
        };
        match self.path.clone().filter(|_| !asks_where) {
            _ if matches!(self.step, Step::ChoosingToOpen(_) | Step::ChoosingToSave(_)) => {}
            Some(path) if has_changed(&path) => self.step = Step::AskingToOverwrite,
            Some(path) => self.write(document, path, state),
            None => {
                self.step = Step::ChoosingToSave(Chooser::new(context, &[EXTENSION], self.folder(), Some(self.name())))
            }
        }
    }

    fn write(&mut self, document: &Document, path: PathBuf, state: &mut State) {
        self.step = Step::Idle;
        if let Err(error) = document.save(&path) {
            self.next = None;
            return state.warn(format!(
                "{} could not be saved: {error}. Your work is still here; try Save as.",
                path.display()
            ));
        }
        self.storage.note_recent(&path);
        (self.saved, self.path, state.notice) = (document.clone(), Some(path), None);
    }

    /// Shows whichever question is open.
    pub fn show(&mut self, ui: &Ui, document: &Document, state: &mut State) {
        let (name, is_opening) = (self.name(), matches!(self.step, Step::ChoosingToOpen(_)));
        match &mut self.step {
            Step::Idle => {}
            Step::ChoosingToOpen(chooser) | Step::ChoosingToSave(chooser) => match chooser.show(ui) {
                Choice::Waiting => {}
                Choice::Cancelled => (self.step, self.next) = (Step::Idle, None),
                Choice::Made(path) if is_opening => {
                    (self.step, state.to_open) = (Step::Idle, Some(Opening::File(path)))
                }
                Choice::Made(path) => self.write(document, path, state),
            },
            Step::AskingToSave => match ask(ui, &format!("Save the changes to {name}?"), ["Save", "Don’t save"]) {
                Some(0) => self.save(ui.ctx(), document, false, state),
                Some(1) => self.step = Step::Idle,
                Some(_) => (self.step, self.next) = (Step::Idle, None),
                None => {}
            },
            Step::AskingToOverwrite => match (
                ask(ui, &format!("Something else has changed {name} on disk."), ["Save as…", "Overwrite"]),
                self.path.clone(),
            ) {
                (Some(0), _) => self.save(ui.ctx(), document, true, state),
                (Some(1), Some(path)) => self.write(document, path, state),
                (Some(_), _) => (self.step, self.next) = (Step::Idle, None),
                (None, _) => {}
            },
        }
    }

    /// Keeps the recovery copy and the window's title up to date.
    pub fn keep_safe(&mut self, context: &egui::Context, document: &Document, state: &mut State) {
        let is_modified = self.is_modified(document);
        self.autosave.keep(Recovered { document: document.clone(), path: self.path.clone() }, is_modified);
        if let Ok(error) = self.autosave.failures.try_recv() {
            self.is_unprotected = true;
            state.warn(format!("Unsaved work cannot be kept safe: {error}. Save it somewhere else."));
        }
        if matches!((&self.step, &self.next), (Step::Idle, Some(Next::Quit))) {
            context.send_viewport_cmd(ViewportCommand::Close);
        } else if context.input(|input| input.viewport().close_requested()) && is_modified && self.is_unprotected {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            (self.step, self.next) = (Step::AskingToSave, Some(Next::Quit));
        }
        let title = format!("{}{} – zeroset", self.name(), if is_modified { " •" } else { "" });
        if title != self.title {
            context.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}

/// The index of the answer, or 2 for Cancel.
fn ask(ui: &Ui, question: &str, [first, second]: [&str; 2]) -> Option<usize> {
    let modal = modal(ui, "question").show(ui.ctx(), |ui| {
        ui.set_max_width(400.0);
        ui.heading(question);
        ui.add_space(10.0);
        let buttons = ui.horizontal(|ui| [primary_button(ui, first), ui.button(second), ui.button("Cancel")]).inner;
        focus::start_at(&buttons[0]);
        buttons.iter().position(egui::Response::clicked)
    });
    modal.inner.or(modal.should_close().then_some(2))
}
