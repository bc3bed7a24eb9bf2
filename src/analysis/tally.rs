//! Sharing out small jobs, with one set of results for each thread.
//! A tree of joins would wake a sleeping thread at each level, which takes as long as an everyday search.

use std::cell::Cell;

use rayon::Scope;
use thread_local::ThreadLocal;

/// Hands a job to whichever thread is free.
pub type Offer<'o, Job> = &'o dyn Fn(Job);

/// Results that threads can gather apart, in any order.
pub trait Tally: Send + Sync + Sized {
    /// One like this, with nothing in it.
    fn blank(&self) -> Self;

    fn append(&mut self, other: Self);

    /// Does the `work` for each job, and for those that it offers in turn.
    fn share_out<Job: Send>(
        &mut self,
        jobs: impl IntoIterator<Item = Job>,
        work: impl Fn(&mut Self, Job, Offer<'_, Job>) + Sync,
    ) {
        let team = Team { model: self.blank(), parts: ThreadLocal::new(), work: &work };
        let mut jobs = Vec::from_iter(jobs.into_iter().map(Some));
        rayon::in_place_scope(|scope| {
            if let Some(first) = team.offer_later(scope, &mut jobs) {
                (team.work)(self, first, &|job| team.offer(scope, job));
            }
        });
        team.parts.into_iter().filter_map(Cell::into_inner).for_each(|part| self.append(*part));
    }
}

struct Team<'w, T: Send, Job> {
    model: T,
    parts: ThreadLocal<Cell<Option<Box<T>>>>,
    work: &'w (dyn Fn(&mut T, Job, Offer<'_, Job>) + Sync),
}

impl<T: Tally, Job: Send> Team<'_, T, Job> {
    /// Keeps the first job. The rest go in halves, so that no thread has to wake all the others.
    fn offer_later<'s>(&'s self, scope: &Scope<'s>, mut jobs: &'s mut [Option<Job>]) -> Option<Job> {
        while jobs.len() > 1 {
            let later = jobs.split_off_mut(jobs.len() / 2..)?;
            scope.spawn(move |scope| self.offer_later(scope, later).into_iter().for_each(|job| self.run(scope, job)));
        }
        jobs.first_mut()?.take()
    }

    fn offer<'s>(&'s self, scope: &Scope<'s>, job: Job) {
        scope.spawn(move |scope| self.run(scope, job));
    }

    fn run<'s>(&'s self, scope: &Scope<'s>, job: Job) {
        let slot = self.parts.get_or_default();
        let mut part = slot.take().unwrap_or_else(|| Box::new(self.model.blank()));
        (self.work)(&mut part, job, &|job| self.offer(scope, job));
        // A thread that waits within one job may do another meanwhile.
        slot.take().into_iter().for_each(|other| part.append(*other));
        slot.set(Some(part));
    }
}
