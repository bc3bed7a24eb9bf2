//! What the app keeps in the user's data folder: preferences and unsaved work.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use egui::ThemePreference;
use serde::{Deserialize, Serialize};

use super::worker::Joined;
use crate::document::{Recovered, Recovery, write_atomically};

const MAX_RECENT: usize = 10;
/// The most work that a crash can lose.
const SAVE_INTERVAL: Duration = Duration::from_millis(500);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Preferences {
    dark: Option<bool>,
    recent: Vec<PathBuf>,
}

pub struct Storage {
    folder: Option<PathBuf>,
    preferences: Preferences,
}

impl Storage {
    pub fn new(context: &egui::Context, folder: Option<PathBuf>) -> Self {
        let mut storage = Self { folder, preferences: Preferences::default() };
        storage.reload();
        if let Some(dark) = storage.preferences.dark {
            context.set_theme(egui::Theme::from_dark_mode(dark));
        }
        storage
    }

    pub fn path(&self, name: &str) -> Option<PathBuf> {
        self.folder.as_ref().map(|folder| folder.join(name))
    }

    fn reload(&mut self) {
        let text = self.path("preferences.toml").and_then(|path| std::fs::read_to_string(path).ok());
        self.preferences =
            text.and_then(|text| toml::from_str(&text).ok()).unwrap_or_else(|| std::mem::take(&mut self.preferences));
    }

    /// Another window may have changed them. Losing a preference is not worth a message.
    fn change(&mut self, change: impl FnOnce(&mut Preferences)) {
        self.reload();
        change(&mut self.preferences);
        if let Some((path, text)) = self.path("preferences.toml").zip(toml::to_string(&self.preferences).ok()) {
            _ = write_atomically(&path, |file| file.write_all(text.as_bytes()));
        }
    }

    pub fn recent(&self) -> &[PathBuf] {
        &self.preferences.recent
    }

    pub fn note_recent(&mut self, path: &Path) {
        self.change(|preferences| {
            preferences.recent.retain(|other| other != path);
            preferences.recent.insert(0, path.to_owned());
            preferences.recent.truncate(MAX_RECENT);
        });
    }

    pub fn set_theme(&mut self, context: &egui::Context, theme: ThemePreference) {
        context.set_theme(theme);
        self.change(|preferences| {
            preferences.dark = (theme != ThemePreference::System).then_some(theme == ThemePreference::Dark)
        });
    }
}

/// Writes unsaved work in the background, and once more when dropped.
pub struct Autosave {
    work: Sender<Option<Recovered>>,
    pub failures: Receiver<std::io::Error>,
    /// Dropping it cuts the pause between writes short.
    _open: Sender<()>,
    _thread: Joined,
}

impl Autosave {
    pub fn start(context: &egui::Context, slot: Recovery) -> Self {
        let ((work, inbox), (report, failures), (_open, closing)) =
            (channel::<Option<Recovered>>(), channel(), channel());
        let context = context.clone();
        let _thread = Joined::spawn(move || {
            let mut has_failed = false;
            while let Ok(first) = inbox.recv() {
                let result = slot.keep(inbox.try_iter().last().unwrap_or(first).as_ref());
                if let (false, Err(error)) = (std::mem::replace(&mut has_failed, result.is_err()), result) {
                    _ = report.send(error);
                    context.request_repaint();
                }
                _ = closing.recv_timeout(SAVE_INTERVAL);
            }
        });
        Self { work, failures, _open, _thread }
    }

    pub fn keep(&self, work: Option<Recovered>) {
        _ = self.work.send(work);
    }
}
