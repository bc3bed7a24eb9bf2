//! A thread that answers only the latest question put to it.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

pub struct Worker<Q, A> {
    questions: Sender<(u64, Q)>,
    /// Each with the time that it took. No answer marks the end of the work on that question.
    answers: Receiver<(u64, Option<A>, Duration)>,
    /// For the first answer to the last question that had one.
    last_time: Duration,
    asked: u64,
    heard: u64,
    finished: u64,
    /// Last, so that the thread has been told to stop before it is waited for.
    _thread: Joined,
}

/// Waits for its thread when dropped. Graphics drivers crash if a thread still uses them as the program ends.
pub struct Joined(Option<JoinHandle<()>>);

impl Joined {
    pub fn spawn(work: impl FnOnce() + Send + 'static) -> Self {
        Self(Some(std::thread::spawn(work)))
    }
}

impl Drop for Joined {
    fn drop(&mut self) {
        _ = self.0.take().map(JoinHandle::join);
    }
}

impl<Q: Send + 'static, A: Send + 'static> Worker<Q, A> {
    /// `work` may answer a question several times, each time better. An answer repaints the window.
    pub fn spawn(context: &egui::Context, mut work: impl FnMut(Q, &dyn Fn(A)) + Send + 'static) -> Self {
        let ((questions, inbox), (outbox, answers), context) = (channel::<(u64, Q)>(), channel(), context.clone());
        let _thread = Joined::spawn(move || {
            while let Ok(first) = inbox.recv() {
                let (number, question) = inbox.try_iter().last().unwrap_or(first);
                let start = Instant::now();
                work(question, &|answer| {
                    _ = outbox.send((number, Some(answer), start.elapsed()));
                    context.request_repaint();
                });
                _ = outbox.send((number, None, start.elapsed()));
            }
        });
        Self { questions, answers, last_time: Duration::ZERO, asked: 0, heard: 0, finished: 0, _thread }
    }

    pub fn ask(&mut self, question: Q) {
        self.asked += 1;
        _ = self.questions.send((self.asked, question));
    }

    /// The newest answer. Waits up to `patience` for one to the latest question, and less if the last came too late.
    pub fn take(&mut self, patience: Duration) -> Option<A> {
        let patience = if self.last_time > patience { patience / 3 } else { patience };
        let (deadline, mut newest) = (Instant::now() + patience, None);
        loop {
            let wait = if self.heard < self.asked {
                deadline.saturating_duration_since(Instant::now())
            } else {
                Duration::ZERO
            };
            let Ok((number, answer, time)) = self.answers.recv_timeout(wait) else { return newest };
            if std::mem::replace(&mut self.heard, number) != number {
                self.last_time = time;
            }
            match answer {
                Some(answer) => newest = Some(answer),
                None => self.finished = number,
            }
        }
    }

    /// Whether the latest question has had an answer.
    pub fn has_answered(&self) -> bool {
        self.heard == self.asked
    }

    pub fn is_busy(&self) -> bool {
        self.finished < self.asked
    }
}
