//! A list in runs, so that joining two long ones copies nothing.

/// Shorter runs are copied, since many small ones are slow to read and to free.
const SHORT_BYTES: usize = 4096;
/// A run is left once it is this long, and still fits in a core's cache.
const LONG_BYTES: usize = 128 << 10;

pub struct Rope<T> {
    pub runs: Vec<Vec<T>>,
}

impl<T> Default for Rope<T> {
    fn default() -> Self {
        Self { runs: Vec::new() }
    }
}

impl<T> Rope<T> {
    /// The run to add to.
    #[inline]
    pub fn end(&mut self) -> &mut Vec<T> {
        if self.runs.last().is_none_or(|run| size_of_val(&run[..]) >= LONG_BYTES) {
            self.runs.push(Vec::new());
        }
        self.runs.last_mut().expect("there is a run")
    }

    pub fn append(&mut self, other: Self) {
        for mut run in other.runs {
            match self.runs.last_mut() {
                Some(last) if size_of_val(&run[..]).max(size_of_val(&last[..])) < SHORT_BYTES => last.append(&mut run),
                _ => self.runs.push(run),
            }
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.runs.iter().flatten()
    }
}
