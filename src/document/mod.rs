//! What the user made: rows, styles and the view, with undo and the file format.
//! Holds text only, and knows nothing of what it means.

mod file;
mod history;
mod recovery;
mod style;
mod view;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::{Deserialize, Serialize};

pub use file::{EXTENSION, FileError, MAX_FILE_BYTES, PNG_KEYWORD, write_atomically};
pub use history::{Edit, History};
pub use recovery::{Recovered, Recovery};
pub use style::{Color, ColorMap, Dash, FieldStyle, PALETTE, Playback, Slider, Style};
pub use view::{Axes, Axis, Grid, View};

pub const MAX_ROWS: usize = 10_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Document {
    /// Shared, so that undo steps and worker threads copy no text.
    pub rows: Vec<Arc<Row>>,
    pub view: View,
    pub axes: Axes,
    pub degrees: bool,
}

/// Follows a row through edits and moves, for as long as the program runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RowId(u64);

impl RowId {
    fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Row {
    #[serde(skip, default = "RowId::fresh")]
    pub id: RowId,
    pub text: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub hidden: bool,
    /// Shown beside a point.
    #[serde(default, skip_serializing_if = "is_default")]
    pub label: String,
    /// The points that a vector field's streamlines pass through.
    #[serde(default, skip_serializing_if = "is_default")]
    pub streamlines: Vec<[f64; 2]>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub style: Style,
    #[serde(default, skip_serializing_if = "is_default")]
    pub slider: Slider,
    #[serde(default, skip_serializing_if = "is_default")]
    pub field: FieldStyle,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Row {
    pub fn new(text: impl Into<String>, color: Color) -> Self {
        Self {
            id: RowId::fresh(),
            text: text.into(),
            hidden: false,
            label: String::new(),
            streamlines: Vec::new(),
            style: Style { color, ..Style::default() },
            slider: Slider::default(),
            field: FieldStyle::default(),
        }
    }

    pub fn with_text(&self, text: impl Into<String>) -> Self {
        Self { text: text.into(), ..self.clone() }
    }
}

impl Document {
    /// Visible rows in the palette's colours.
    pub fn of<S: Into<String>>(texts: impl IntoIterator<Item = S>) -> Self {
        let rows = texts.into_iter().zip(PALETTE.iter().cycle());
        Self { rows: rows.map(|(text, swatch)| Arc::new(Row::new(text, swatch.light))).collect(), ..Self::default() }
    }

    pub fn position(&self, id: RowId) -> Option<usize> {
        self.rows.iter().position(|row| row.id == id)
    }

    pub fn row(&self, id: RowId) -> Option<&Row> {
        self.position(id).map(|index| &*self.rows[index])
    }

    /// Whether the two differ in more than where the view happens to be.
    pub fn differs_from(&self, other: &Self) -> bool {
        self.rows != other.rows || self.axes != other.axes || self.degrees != other.degrees
    }
}
