//! The `.zeroset` file: TOML with a format version. docs/file-format.md describes it.

use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Axes, Document, MAX_ROWS, Row, Style, View, is_default};

pub const EXTENSION: &str = "zeroset";
pub const MAX_FILE_BYTES: usize = 16 << 20;
/// Names the text chunk in which a PNG may carry its document.
pub const PNG_KEYWORD: &str = "zeroset";
const VERSION: u32 = 1;

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("It is larger than the limit of {} MB.", MAX_FILE_BYTES >> 20)]
    TooLarge,
    #[error("It is not a zeroset document: those are UTF-8 text.")]
    NotText,
    #[error("It was saved by a newer zeroset (format {0}). Update zeroset to open it.")]
    Newer(u32),
    #[error("It is damaged, or not a zeroset document. {0}")]
    Damaged(String),
    #[error("This picture carries no graph. Export with “Include the document” to make one that does.")]
    PlainPicture,
}

#[derive(Deserialize)]
struct Header {
    zeroset: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Contents {
    zeroset: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    degrees: bool,
    #[serde(default)]
    view: View,
    #[serde(default, skip_serializing_if = "is_default")]
    axes: Axes,
    #[serde(default, rename = "row", skip_serializing_if = "Vec::is_empty")]
    rows: Vec<Row>,
}

impl Document {
    pub fn to_text(&self) -> String {
        let rows = self.rows.iter().map(|row| Row::clone(row)).collect();
        let contents =
            Contents { zeroset: VERSION, degrees: self.degrees, view: self.view, axes: self.axes.clone(), rows };
        toml::to_string(&contents).expect("every field has a TOML form")
    }

    pub fn from_text(text: &str) -> Result<Self, FileError> {
        let damaged = |error: toml::de::Error| {
            let line =
                error.span().map_or(0, |span| text.bytes().take(span.start).filter(|&byte| byte == b'\n').count());
            FileError::Damaged(format!("Line {}: {}.", line + 1, error.message().chars().take(200).collect::<String>()))
        };
        let contents = match toml::from_str::<Contents>(text) {
            Ok(contents) if contents.zeroset <= VERSION => contents,
            other => match toml::from_str::<Header>(text).map_err(damaged)?.zeroset {
                version if version > VERSION => return Err(FileError::Newer(version)),
                _ => other.map_err(damaged)?,
            },
        };
        if let Some(fault) = fault(&contents) {
            return Err(FileError::Damaged(fault));
        }
        let Contents { degrees, view, axes, rows, .. } = contents;
        Ok(Self { rows: rows.into_iter().map(Arc::new).collect(), view, axes, degrees })
    }

    pub fn is_picture(path: &Path) -> bool {
        path.extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("png") || extension.eq_ignore_ascii_case("apng"))
    }

    /// Reads a document, or a PNG that carries one.
    pub fn open(path: &Path) -> Result<Self, FileError> {
        if Self::is_picture(path) {
            return Self::from_text(&carried_text(path)?);
        }
        let mut bytes = Vec::new();
        if File::open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)? > MAX_FILE_BYTES {
            return Err(FileError::TooLarge);
        }
        Self::from_text(str::from_utf8(&bytes).map_err(|_| FileError::NotText)?)
    }

    pub fn save(&self, path: &Path) -> Result<(), FileError> {
        let text = self.to_text();
        if text.len() > MAX_FILE_BYTES {
            return Err(FileError::TooLarge);
        }
        write_atomically(path, |file| Ok(file.write_all(text.as_bytes())?))
    }
}

fn fault(contents: &Contents) -> Option<String> {
    if contents.rows.len() > MAX_ROWS {
        return Some(format!("It has more than {MAX_ROWS} rows."));
    } else if !contents.view.is_usable() {
        return Some("Its view is empty or out of range.".into());
    }
    let is_range = |low: f64, high: f64| (high - low).is_finite() && low < high;
    contents.rows.iter().zip(1..).find_map(|(row, number)| {
        let Row { style, slider, .. } = row;
        let checks = [
            ("width", (0.0..=Style::MAX_WIDTH).contains(&style.width)),
            ("fill", (0.0..=1.0).contains(&style.fill)),
            (
                "slider",
                is_range(slider.min, slider.max) && is_range(-1e-300, slider.step) && is_range(0.0, slider.speed),
            ),
            ("colour range", row.field.range.is_none_or(|[low, high]| is_range(low, high))),
            ("streamlines", row.streamlines.iter().flatten().all(|n| n.is_finite())),
        ];
        checks
            .iter()
            .find(|(_, is_valid)| !is_valid)
            .map(|(part, _)| format!("The {part} of row {number} is out of range."))
    })
}

fn carried_text(path: &Path) -> Result<String, FileError> {
    let damaged = |error: png::DecodingError| FileError::Damaged(error.to_string());
    let reader = png::Decoder::new(BufReader::new(File::open(path)?)).read_info().map_err(damaged)?;
    let chunk = reader.info().utf8_text.iter().find(|chunk| chunk.keyword == PNG_KEYWORD);
    let mut chunk = chunk.ok_or(FileError::PlainPicture)?.clone();
    chunk.decompress_text_with_limit(MAX_FILE_BYTES).and_then(|()| chunk.get_text()).map_err(damaged)
}

/// Replaces the file only once `write` has succeeded and the bytes are on disk.
pub fn write_atomically<E: From<io::Error>>(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<(), E>,
) -> Result<(), E> {
    // Follows links, so that the link stays a link.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    match fs::metadata(&path) {
        Ok(old) if old.permissions().readonly() => return Err(io::Error::other("the file is read-only").into()),
        Ok(old) if !old.is_file() => return Err(io::Error::other("that is not an ordinary file").into()),
        _ => {}
    }
    let mut file = BufWriter::new(atomic_write_file::AtomicWriteFile::open(&path)?);
    write(&mut file)?;
    Ok(file.into_inner().map_err(io::IntoInnerError::into_error)?.commit()?)
}
