//! Repeats calls, on one thread or several, until an answer changes.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use super::bench::Bench;
use super::protocol::{Stress, Stressed};

pub fn run(bench: &Bench, stress: &Stress) -> Stressed {
    let (subject, board) = (&bench.subjects[0], &bench.board);
    let deadline = Instant::now() + Duration::from_millis(stress.most_ms);
    let (rounds, slip) = (AtomicU64::new(0), OnceLock::new());
    let goes_on = || {
        slip.get().is_none()
            && rounds.load(Ordering::Relaxed) < stress.most_rounds
            && Instant::now() < deadline
    };
    let work = |thread: usize| {
        let mut order: Vec<usize> = (0..stress.calls.len()).collect();
        let mut dice = fastrand::Rng::with_seed(thread as u64);
        while goes_on() {
            rounds.fetch_add(1, Ordering::Relaxed);
            // Threads must be at different cases, or one's overwriting the other would go unseen.
            if stress.threads > 1 {
                dice.shuffle(&mut order);
            }
            for &at in &order {
                let (case, usual) = &stress.calls[at];
                if stress.threads == 1 {
                    board.enter(0, Some((case, case.route())))
                } else {
                    board.beat()
                }
                let outcome = subject.call(case, case.route(), false);
                if usual.as_ref().is_some_and(|usual| *usual != outcome) {
                    slip.get_or_init(|| (at, outcome));
                    return;
                }
            }
        }
    };
    board.enter(0, stress.calls.first().map(|(case, _)| (case, case.route())));
    std::thread::scope(|scope| {
        for thread in 1..stress.threads {
            scope.spawn(move || work(thread));
        }
        work(0);
    });
    board.leave();
    Stressed { rounds: rounds.into_inner(), slip: slip.into_inner() }
}
