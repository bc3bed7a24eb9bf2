//! wgpu fails a resize if another thread submits work meanwhile. So other threads wait until the window's own code runs.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// A hidden window may run no frames.
const PATIENCE: Duration = Duration::from_millis(100);

/// It starts open.
#[derive(Default)]
pub struct Gate {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// While the gate is closed, this asks for it to be opened.
    knock: Option<Box<dyn Fn() + Send>>,
    waiting: usize,
}

impl Gate {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Lets through all that wait, and any that come during `work`. Later ones `knock`.
    pub fn open_for<T>(&self, work: impl FnOnce() -> T, knock: impl Fn() + Send + 'static) -> T {
        self.state().knock = None;
        self.changed.notify_all();
        let result = work();
        let state = self.changed.wait_while(self.state(), |state| state.waiting > 0);
        state.unwrap_or_else(PoisonError::into_inner).knock = Some(Box::new(knock));
        result
    }

    /// Nothing, if the gate stays closed.
    pub fn pass<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let mut state = self.state();
        state.waiting += 1;
        state.knock.iter().for_each(|knock| knock());
        let waited = self.changed.wait_timeout_while(state, PATIENCE, |state| state.knock.is_some());
        let (mut state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        state.waiting -= 1;
        self.changed.notify_all();
        state.knock.is_none().then(work)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;

    use super::Gate;

    #[test]
    fn work_knocks_and_is_done_only_while_the_gate_is_open() {
        let (gate, (knock, knocks)) = (Gate::default(), channel());
        assert_eq!(gate.pass(|| 1), Some(1));
        gate.open_for(|| (), move || _ = knock.send(()));
        assert_eq!(gate.pass(|| 2), None);
        assert_eq!(knocks.try_iter().count(), 1);
        assert_eq!(gate.open_for(|| gate.pass(|| 3), || ()), Some(3));
    }
}
