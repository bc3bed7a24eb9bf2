//! What has to outlive a crash: unsaved work, and which document the graphics device failed on.

use std::io;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::worker::Joined;
use crate::document::{Recovered, Recovery, write_atomically};

/// The most work that a power cut can lose.
const SAVE_INTERVAL: Duration = Duration::from_millis(500);

/// Writes in the background, at once when the device fails, and once more when dropped.
pub struct Autosave {
    shared: Arc<Shared>,
    changes: Sender<()>,
    pub failures: Receiver<io::Error>,
    /// Dropping it cuts the pause between writes short.
    _open: Sender<()>,
    _thread: Joined,
}

struct Shared {
    /// Locked for the whole of a write, so that an older copy cannot land on a newer one.
    slot: Mutex<Option<Recovery>>,
    mark: Option<PathBuf>,
    latest: Mutex<Latest>,
}

#[derive(Clone)]
struct Latest {
    work: Recovered,
    is_modified: bool,
    drawing: Drawing,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Drawing {
    On,
    /// The device failed on this document, in this run or an earlier one.
    Paused,
    /// The window will not survive its next paint.
    Lost,
}

/// The document that the device failed on.
#[derive(Serialize, Deserialize)]
struct Mark {
    path: Option<String>,
    rows: Vec<String>,
}

impl Mark {
    fn of(work: &Recovered) -> Self {
        let rows = work.document.rows.iter().map(|row| row.text.clone()).filter(|text| !text.is_empty());
        Self { path: work.path.as_ref().map(|path| path.to_string_lossy().into_owned()), rows: rows.collect() }
    }

    fn matches(&self, other: &Self) -> bool {
        !other.rows.is_empty() && (self.rows == other.rows || (self.path.is_some() && self.path == other.path))
    }
}

impl Autosave {
    /// `work` is what `slot` holds now, if `is_modified`.
    pub fn start(
        context: &egui::Context,
        slot: Option<Recovery>,
        mark: Option<PathBuf>,
        work: Recovered,
        is_modified: bool,
    ) -> Self {
        let latest = Mutex::new(Latest { work: work.clone(), is_modified, drawing: Drawing::On });
        let shared = Arc::new(Shared { slot: Mutex::new(slot), mark, latest });
        let ((changes, inbox), (report, failures), (_open, closing)) = (channel(), channel(), channel());
        let (context, writer) = (context.clone(), shared.clone());
        let _thread = Joined::spawn(move || {
            let mut has_failed = false;
            while inbox.recv().is_ok() {
                inbox.try_iter().for_each(drop);
                let result = writer.write();
                if let (false, Err(error)) = (std::mem::replace(&mut has_failed, result.is_err()), result) {
                    _ = report.send(error);
                    context.request_repaint();
                }
                _ = closing.recv_timeout(SAVE_INTERVAL);
            }
        });
        let autosave = Self { shared, changes, failures, _open, _thread };
        autosave.open(work, is_modified);
        autosave
    }

    /// Pauses drawing when the device reports an error or is lost.
    pub fn watch(&self, context: &egui::Context, device: &wgpu::Device) {
        // The device may outlive the window, which must not keep its slot locked.
        let (shared, context) = (Arc::downgrade(&self.shared), context.clone());
        let fail = move |drawing: Drawing, cause: String| {
            let Some(shared) = shared.upgrade().filter(|shared| shared.latest().drawing < drawing) else { return };
            shared.latest().drawing = drawing;
            _ = shared.write();
            eprintln!("The graphics device failed: {cause}");
            context.request_repaint();
        };
        let on_error = fail.clone();
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| on_error(Drawing::Paused, error.to_string())));
        device.set_device_lost_callback(move |_, cause| fail(Drawing::Lost, cause));
    }

    /// Turns to another document, which waits to be drawn if the device failed on it.
    pub fn open(&self, work: Recovered, is_modified: bool) {
        let text = self.shared.mark.as_ref().and_then(|mark| std::fs::read_to_string(mark).ok());
        let mark = text.and_then(|text| toml::from_str::<Mark>(&text).ok());
        let mut latest = self.shared.latest();
        let drawing = match latest.drawing {
            Drawing::Lost => Drawing::Lost,
            _ if mark.is_some_and(|mark| mark.matches(&Mark::of(&work))) => Drawing::Paused,
            _ => Drawing::On,
        };
        *latest = Latest { work, is_modified, drawing };
        _ = self.changes.send(());
    }

    pub fn keep(&self, work: Recovered, is_modified: bool) {
        let mut latest = self.shared.latest();
        if latest.work == work && latest.is_modified == is_modified {
            return;
        }
        (latest.work, latest.is_modified) = (work, is_modified);
        let is_lost = latest.drawing == Drawing::Lost;
        drop(latest);
        if is_lost {
            _ = self.shared.write();
        }
        _ = self.changes.send(());
    }

    pub fn is_drawing_paused(&self) -> bool {
        self.shared.latest().drawing != Drawing::On
    }

    pub fn resume_drawing(&self) {
        let _no_writes = self.shared.slot.lock();
        let mut latest = self.shared.latest();
        if latest.drawing == Drawing::Paused {
            latest.drawing = Drawing::On;
            _ = self.shared.mark.as_ref().map(std::fs::remove_file);
        }
    }
}

impl Shared {
    fn latest(&self) -> MutexGuard<'_, Latest> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> io::Result<()> {
        let slot = self.slot.lock().unwrap_or_else(PoisonError::into_inner);
        let Latest { work, is_modified, drawing } = self.latest().clone();
        slot.iter().try_for_each(|slot| slot.keep(is_modified.then_some(&work)))?;
        let Some(path) = self.mark.as_ref().filter(|_| drawing != Drawing::On) else { return Ok(()) };
        let text = toml::to_string(&Mark::of(&work)).map_err(io::Error::other)?;
        write_atomically(path, |file| file.write_all(text.as_bytes()))
    }
}
