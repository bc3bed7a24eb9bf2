//! The user's data folder, and the preferences in it.

use std::path::{Path, PathBuf};

use egui::ThemePreference;
use serde::{Deserialize, Serialize};

use crate::document::write_atomically;

const MAX_RECENT: usize = 10;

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
