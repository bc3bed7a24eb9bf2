//! Asking for a file's path: with the system's dialog, or in the window where there is none.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use egui::{Key, TextEdit, Ui};

use super::focus;
use super::widgets::{modal, primary_button};

/// Nobody dismisses a dialog this fast, so it never opened.
const NEVER_SHOWN: Duration = Duration::from_millis(400);

pub struct Chooser {
    /// The first is added to a name that lacks it.
    extensions: Vec<&'static str>,
    is_saving: bool,
    dialog: Receiver<(Option<PathBuf>, Duration)>,
    typed: String,
    is_typing: bool,
}

pub enum Choice {
    Waiting,
    Cancelled,
    Made(PathBuf),
}

impl Chooser {
    /// With a suggested name it chooses where to save; without, what to open.
    pub fn new(
        context: &egui::Context,
        extensions: &[&'static str],
        folder: Option<PathBuf>,
        name: Option<String>,
    ) -> Self {
        let folder = folder
            .or_else(|| {
                directories::UserDirs::new().map(|user| user.document_dir().unwrap_or(user.home_dir()).to_owned())
            })
            .unwrap_or_default();
        let system = rfd::AsyncFileDialog::new().add_filter(extensions.join(", "), extensions).set_directory(&folder);
        let name = name.map(|name| format!("{name}.{}", extensions[0]));
        let shown: std::pin::Pin<Box<dyn Future<Output = Option<rfd::FileHandle>> + Send>> = match &name {
            Some(name) => Box::pin(system.set_file_name(name).save_file()),
            None => Box::pin(system.pick_file()),
        };
        let ((sender, dialog), context, start) = (channel(), context.clone(), Instant::now());
        std::thread::spawn(move || {
            _ = sender.send((pollster::block_on(shown).map(|file| file.path().to_owned()), start.elapsed()));
            context.request_repaint();
        });
        let typed = folder.join(name.as_deref().unwrap_or("")).to_string_lossy().into_owned();
        Self { extensions: extensions.to_vec(), is_saving: name.is_some(), dialog, typed, is_typing: false }
    }

    pub fn show(&mut self, ui: &Ui) -> Choice {
        match self.dialog.try_recv() {
            // The system asked about replacing only the name that it was given.
            Ok((Some(path), _)) if self.completed(path.clone()) == path || !self.completed(path.clone()).exists() => {
                return Choice::Made(self.completed(path));
            }
            Ok((Some(path), _)) => {
                (self.typed, self.is_typing) = (self.completed(path).to_string_lossy().into_owned(), true)
            }
            Ok((None, time)) if time < NEVER_SHOWN => self.is_typing = true,
            Ok((None, _)) => return Choice::Cancelled,
            Err(_) => {}
        }
        if self.is_typing { self.prompt(ui) } else { Choice::Waiting }
    }

    fn completed(&self, mut path: PathBuf) -> PathBuf {
        if self.is_saving && !path.extension().is_some_and(|typed| typed.eq_ignore_ascii_case(self.extensions[0])) {
            path.as_mut_os_string().push(format!(".{}", self.extensions[0]));
        }
        path
    }

    fn prompt(&mut self, ui: &Ui) -> Choice {
        let modal = modal(ui, "path").show(ui.ctx(), |ui| {
            ui.spacing_mut().item_spacing.y = 12.0;
            ui.heading(if self.is_saving { "Save to" } else { "Open" });
            let field = ui
                .add(TextEdit::singleline(&mut self.typed).desired_width(400.0).margin(6))
                .accessible_name("File path");
            let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
            focus::start_at(&field);
            let path = self.completed(self.typed.trim().into());
            let replaces = self.is_saving && path.exists();
            ui.horizontal(|ui| {
                let verb = if replaces {
                    "Replace"
                } else if self.is_saving {
                    "Save"
                } else {
                    "Open"
                };
                let (confirm, cancel) = (primary_button(ui, verb), ui.button("Cancel"));
                ui.weak(if replaces { "A file of this name exists." } else { "" });
                match confirm.clicked() || (is_entered && !replaces) {
                    true => Choice::Made(path),
                    false if cancel.clicked() => Choice::Cancelled,
                    false => Choice::Waiting,
                }
            })
        });
        if modal.should_close() { Choice::Cancelled } else { modal.inner.inner }
    }
}
