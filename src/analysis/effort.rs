//! How hard a search may work, and what it could not settle.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// No picture of an ordinary size is worked on for longer than this.
pub const TIME_LIMIT: Duration = Duration::from_secs(12);

/// Why a picture may lack something. Later reasons outrank earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    /// Values there overflow, underflow or cancel in f64.
    Precision,
    /// The work allowed did not decide every pixel.
    Detail,
    /// Time ran out, or the search was called off.
    Unfinished,
}

pub struct Effort {
    /// Multiplies the work allowed for each pixel.
    pub level: usize,
    deadline: Instant,
    cancelled: Arc<AtomicBool>,
    doubt: AtomicU8,
}

impl Effort {
    pub const QUICK: usize = 1;
    pub const THOROUGH: usize = 12;

    pub fn new(level: usize, deadline: Instant, cancelled: Arc<AtomicBool>) -> Self {
        Self { level, deadline, cancelled, doubt: AtomicU8::new(0) }
    }

    pub fn lasting(time: Duration) -> Self {
        Self::new(Self::QUICK, Instant::now() + time, Arc::default())
    }

    pub fn note(&self, doubt: Doubt) {
        if self.doubt() < Some(doubt) {
            self.doubt.fetch_max(doubt as u8 + 1, Relaxed);
        }
    }

    pub fn doubt(&self) -> Option<Doubt> {
        [None, Some(Doubt::Precision), Some(Doubt::Detail), Some(Doubt::Unfinished)]
            [usize::from(self.doubt.load(Relaxed))]
    }

    pub fn is_spent(&self) -> bool {
        let is_spent = self.cancelled.load(Relaxed) || Instant::now() > self.deadline;
        if is_spent {
            self.note(Doubt::Unfinished);
        }
        is_spent
    }
}
