//! Prepares jobs ahead of their turn, so that one crate is built while another is searched.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::thread::Scope;

pub struct Queue<T> {
    /// The jobs that are to come, in order.
    expected: BTreeSet<usize>,
    ready: mpsc::Receiver<(usize, T)>,
    is_busy: Arc<AtomicBool>,
}

impl<T: Send> Queue<T> {
    /// Dropping it stops the work, once the job in hand is done.
    pub fn start<'scope>(
        scope: &'scope Scope<'scope, '_>,
        jobs: BTreeSet<usize>,
        prepare: impl Fn(usize) -> T + Send + 'scope,
    ) -> Self
    where
        T: 'scope,
    {
        let ((sender, ready), is_busy) = (mpsc::channel(), Arc::new(AtomicBool::new(!jobs.is_empty())));
        let queue = Queue { expected: jobs.clone(), ready, is_busy: Arc::clone(&is_busy) };
        scope.spawn(move || {
            for &job in &jobs {
                let prepared = prepare(job);
                is_busy.store(Some(&job) != jobs.last(), Relaxed);
                if sender.send((job, prepared)).is_err() {
                    return;
                }
            }
        });
        queue
    }

    /// Waits for a job, and drops those before it. `None` if it isn't one of the queue's.
    pub fn take(&mut self, job: usize) -> Option<T> {
        self.expected
            .remove(&job)
            .then(|| self.ready.iter().find(|(at, _)| *at == job))?
            .map(|(_, prepared)| prepared)
    }

    pub fn is_busy(&self) -> bool {
        self.is_busy.load(Relaxed)
    }
}
