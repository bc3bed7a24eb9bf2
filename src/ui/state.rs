//! What the widgets share during a frame.

use std::hash::Hash;
use std::path::PathBuf;

use rustc_hash::FxHashMap;

use super::commands::Command;
use crate::document::{Color, Document, Edit, PALETTE, Row, RowId};
use crate::render::Picture;
use crate::scene::Scene;
use crate::syntax;

/// What a widget may look at.
#[derive(Clone, Copy)]
pub struct Shown<'a> {
    pub document: &'a Document,
    pub scene: &'a Scene,
    pub picture: Option<&'a Picture>,
}

/// What a widget may change, and the queue of what it asks for.
#[derive(Default)]
pub struct State {
    /// In the order chosen.
    pub selected: Vec<RowId>,
    /// The row that takes the caret next.
    pub focus: Option<RowId>,
    /// Whether that caret goes back to where it was, rather than to the end.
    pub keeps_caret: bool,
    /// The sliders that are playing, and how many sweeps each has made.
    pub playing: FxHashMap<RowId, f64>,
    pub shows_tangent: bool,
    /// A message, and when it goes. Errors stay until closed.
    pub notice: Option<(String, Option<std::time::Instant>)>,
    pub edits: Vec<(Vec<Edit>, Option<u64>)>,
    pub commands: Vec<Command>,
    pub to_open: Option<Opening>,
    /// Counts the pauses between gestures.
    pub epoch: u64,
}

#[derive(Clone)]
pub enum Opening {
    File(PathBuf),
    Document(Box<Document>),
}

impl State {
    /// One undo step.
    pub fn edit(&mut self, edits: impl IntoIterator<Item = Edit>) {
        self.edits.push((edits.into_iter().collect(), None));
    }

    /// Part of a gesture, all of which is one undo step.
    pub fn continue_edit(&mut self, gesture: impl Hash + std::fmt::Debug, edits: impl IntoIterator<Item = Edit>) {
        self.edits.push((edits.into_iter().collect(), Some(egui::Id::unique((gesture, self.epoch)).value())));
    }

    /// Gives a row the keyboard again after a click elsewhere.
    pub fn refocus(&mut self, row: Option<RowId>) {
        (self.focus, self.keeps_caret) = (row, row.is_some());
    }

    pub fn tell(&mut self, message: impl Into<String>) {
        self.notice = Some((message.into(), Some(std::time::Instant::now() + std::time::Duration::from_secs(3))));
    }

    pub fn warn(&mut self, message: impl Into<String>) {
        let mut message: String = message.into();
        if let Some((start, length)) =
            message.find(" (os error").and_then(|start| Some((start, message[start..].find(')')?)))
        {
            message.replace_range(start..=start + length, "");
        }
        self.notice = Some((message, None));
    }

    /// With `adds`, toggles the row in the selection; otherwise makes it the selection.
    pub fn select(&mut self, id: RowId, adds: bool) {
        let was_selected = self.selected.contains(&id);
        self.selected.retain(|&other| adds && other != id);
        self.selected.extend((!adds || !was_selected).then_some(id));
    }

    /// Adds a row at the end, in place of a blank one there.
    pub fn append(&mut self, shown: Shown<'_>, text: impl Into<String>) -> RowId {
        let rows = &shown.document.rows;
        let blank = rows.last().filter(|last| syntax::is_blank(&last.text));
        let row = blank.map_or_else(|| Row::new("", shown.next_color()), |blank| Row::clone(blank)).with_text(text);
        let id = row.id;
        self.edit([if blank.is_some() { Edit::Update(row) } else { Edit::Insert(rows.len(), row) }]);
        self.selected = vec![id];
        id
    }
}

impl Shown<'_> {
    /// The palette colour that the fewest drawn rows have.
    pub fn next_color(self) -> Color {
        let is_drawn = |row: &&std::sync::Arc<Row>| {
            self.scene
                .row(row.id)
                .is_none_or(|reading| !reading.plots.is_empty() || reading.error.is_some() || reading.text != row.text)
        };
        let uses =
            |color: &Color| self.document.rows.iter().filter(is_drawn).filter(|row| row.style.color == *color).count();
        PALETTE.iter().map(|swatch| swatch.light).min_by_key(uses).unwrap_or(PALETTE[0].light)
    }

    /// Names for shapes that no row defines or is waiting for.
    pub fn free_names(self) -> impl Iterator<Item = String> {
        let letters = "ABCDFGHJKLMNPQRSTUVW".chars().map(String::from);
        let is_free = move |name: &String| {
            !self.scene.names.contains(name) && !self.scene.rows.iter().any(|reading| reading.missing.contains(name))
        };
        letters.chain((1..).map(|number| format!("A_{number}"))).filter(is_free)
    }
}
