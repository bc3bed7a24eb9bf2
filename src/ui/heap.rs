//! Giving freed memory back to the system. glibc keeps as much as each thread has ever needed at once.

/// In seconds. Memory that is given back costs a little to take again.
const INTERVAL: f64 = 10.0;

#[derive(Default)]
pub struct Heap {
    last_trim: f64,
}

impl Heap {
    /// For frames in which nothing is being worked on.
    pub fn rest(&mut self, now: f64) {
        if now - self.last_trim > INTERVAL {
            self.last_trim = now;
            #[cfg(all(target_os = "linux", target_env = "gnu"))]
            // SAFETY: the call takes no pointers, and any thread may make it at any time.
            rayon::spawn(|| _ = unsafe { libc::malloc_trim(0) });
        }
    }
}
