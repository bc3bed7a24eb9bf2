//! Copies of unsaved work. Each window locks a slot of its own, so that a slot
//! whose lock is free belongs to a window that is gone.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Document, write_atomically};

pub struct Recovery {
    copy: PathBuf,
    _lock: File,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Recovered {
    pub document: Document,
    /// The file that the work was opened from.
    pub path: Option<PathBuf>,
}

#[derive(Serialize, Deserialize)]
struct Copy {
    path: Option<String>,
    document: String,
}

impl Recovery {
    /// Takes a slot in `folder`. It is the newest that holds abandoned work which is `wanted`, if any does.
    pub fn claim(folder: &Path, wanted: impl Fn(&Recovered) -> bool) -> io::Result<(Self, Option<Recovered>)> {
        fs::create_dir_all(folder)?;
        let mut copies: Vec<PathBuf> = fs::read_dir(folder)?.filter_map(|entry| Some(entry.ok()?.path())).collect();
        copies.retain(|path| path.extension().is_some_and(|extension| extension == "toml"));
        copies.sort_by_cached_key(|path| std::cmp::Reverse(fs::metadata(path).and_then(|file| file.modified()).ok()));
        for copy in copies {
            if let Some(slot) = Self::lock(copy)?
                && let Some(work) = slot.read().filter(&wanted)
            {
                return Ok((slot, Some(work)));
            }
        }
        for number in 1.. {
            if let Some(slot) = Self::lock(folder.join(format!("{number}.toml")))?.filter(|slot| !slot.copy.exists()) {
                return Ok((slot, None));
            }
        }
        unreachable!("some slot is free")
    }

    fn lock(copy: PathBuf) -> io::Result<Option<Self>> {
        let lock = File::create(copy.with_extension("lock"))?;
        match lock.try_lock() {
            Ok(()) => Ok(Some(Self { copy, _lock: lock })),
            Err(fs::TryLockError::WouldBlock) => Ok(None),
            Err(fs::TryLockError::Error(error)) => Err(error),
        }
    }

    fn read(&self) -> Option<Recovered> {
        let copy: Copy = toml::from_str(&fs::read_to_string(&self.copy).ok()?).ok()?;
        Some(Recovered { document: Document::from_text(&copy.document).ok()?, path: copy.path.map(PathBuf::from) })
    }

    /// Stores the unsaved work, or clears the slot if there is none.
    pub fn keep(&self, work: Option<&Recovered>) -> io::Result<()> {
        let Some(work) = work else {
            return if self.copy.exists() { fs::remove_file(&self.copy) } else { Ok(()) };
        };
        let path = work.path.as_ref().and_then(|path| path.to_str()).map(str::to_owned);
        let text = toml::to_string(&Copy { path, document: work.document.to_text() }).map_err(io::Error::other)?;
        write_atomically(&self.copy, |file| file.write_all(text.as_bytes()))
    }
}
