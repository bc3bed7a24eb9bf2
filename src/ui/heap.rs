//! Giving freed memory back to the system. Left alone, glibc keeps as much as each thread has ever needed at once.

/// In seconds. Memory that is given back costs a little to take again.
const INTERVAL: f64 = 10.0;

pub struct Heap {
    last_trim: f64,
}

impl Heap {
    /// Trimming does not reach the free end of a thread's heap, so that gets a bound.
    pub fn bounded() -> Self {
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        for setting in [libc::M_TRIM_THRESHOLD, libc::M_MMAP_THRESHOLD] {
            // SAFETY: the call takes no pointers, and only changes when memory is given back.
            unsafe { libc::mallopt(setting, 8 << 20) };
        }
        Self { last_trim: 0.0 }
    }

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
