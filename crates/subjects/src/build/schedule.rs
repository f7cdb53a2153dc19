//! Runs jobs side by side, each after those that it needs.

use std::collections::BTreeSet;
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc;

use super::jobs::Jobs;
use crate::error::Error;

/// As many as Cargo would run.
pub(super) fn width() -> usize {
    let asked = std::env::var("CARGO_BUILD_JOBS").ok().and_then(|jobs| jobs.parse().ok());
    asked.or_else(|| std::thread::available_parallelism().ok()).map_or(1, std::num::NonZero::get)
}

/// Runs `roots` and all that they need. After a failure, nothing more is started.
pub(super) fn run(
    jobs: &Jobs,
    roots: &[usize],
    work: &(dyn Fn(usize) -> Result<(), Error> + Sync),
) -> Result<(), Error> {
    let mut waiting: BTreeSet<usize> = roots.iter().copied().collect();
    waiting.extend(roots.iter().flat_map(|&root| jobs.beneath(root, |_| true)));
    let (mut done, mut failures) = (BTreeSet::new(), Vec::new());
    let (width, mut running) = (width(), 0);
    let (sender, ended) = mpsc::channel();
    std::thread::scope(|scope| {
        loop {
            let is_ready = |at: &usize| jobs.list[*at].needs.iter().all(|need| done.contains(need));
            let has_room = running < width && failures.is_empty();
            if let Some(at) = waiting.iter().copied().find(is_ready).filter(|_| has_room) {
                waiting.remove(&at);
                running += 1;
                let sender = sender.clone();
                scope.spawn(move || sender.send((at, panic::catch_unwind(AssertUnwindSafe(|| work(at))))));
                continue;
            }
            if running == 0 {
                break;
            }
            running -= 1;
            match ended.recv().expect("we hold a sender") {
                (at, Ok(Ok(()))) => drop(done.insert(at)),
                (at, Ok(Err(error))) => failures.push((at, error)),
                (_, Err(panic)) => panic::resume_unwind(panic),
            }
        }
    });
    // A fault of the machine may be what caused the others.
    let first = failures.into_iter().min_by_key(|(at, error)| (!error.is_environmental(), *at));
    first.map_or(Ok(()), |(_, error)| Err(error))
}
