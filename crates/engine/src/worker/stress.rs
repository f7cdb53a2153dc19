//! Repeats calls, on one thread or several, until an answer changes.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use dissent_oracles::{Case, Outcome};

use super::caller::LocalCaller;
use super::protocol::{Stress, Stressed};

/// A race whose window is a twentieth of the call is missed by this many overlaps once in 28,000 times.
const ENOUGH_OVERLAPS: u64 = 200;
/// Fewer show nothing. This many do where most calls overlap, as slow ones do from end to end.
pub const FEWEST_OVERLAPS: u64 = 8;
/// How long threads go on past their time, for want of overlaps.
const OVERLAP_LIMIT: Duration = Duration::from_secs(15);
const NAP: Duration = Duration::from_micros(50);

/// What the threads of one stress share.
struct Progress<'a> {
    stress: &'a Stress,
    deadline: Instant,
    rounds: AtomicU64,
    calls: AtomicU64,
    overlaps: AtomicU64,
    slip: OnceLock<(usize, Outcome)>,
}

/// On the worker's first subject.
pub fn run(caller: &LocalCaller, stress: &Stress) -> Stressed {
    let (subject, board) = (&caller.subjects[0], &caller.board);
    board.enter(0, stress.calls.first().map(|(case, _)| (case, case.route())));
    let stressed = repeat(stress, &|case| {
        if stress.threads == 1 {
            board.enter(0, Some((case, case.route())));
        } else {
            board.beat();
        }
        subject.call(case, case.route(), false)
    });
    board.leave();
    stressed
}

pub fn repeat(stress: &Stress, call: &(impl Fn(&Case) -> Outcome + Sync)) -> Stressed {
    let progress = Progress {
        stress,
        deadline: Instant::now() + Duration::from_millis(stress.most_ms),
        rounds: AtomicU64::new(0),
        calls: AtomicU64::new(0),
        overlaps: AtomicU64::new(0),
        slip: OnceLock::new(),
    };
    std::thread::scope(|scope| {
        let progress = &progress;
        for thread in 1..stress.threads {
            scope.spawn(move || progress.work(thread, call));
        }
        progress.work(0, call);
    });
    let Progress { rounds, overlaps, slip, .. } = progress;
    Stressed { rounds: rounds.into_inner(), overlaps: overlaps.into_inner(), slip: slip.into_inner() }
}

impl Progress<'_> {
    fn work(&self, thread: usize, call: &impl Fn(&Case) -> Outcome) {
        let stress = self.stress;
        let mut order: Vec<usize> = (0..stress.calls.len()).collect();
        let mut dice = fastrand::Rng::with_seed(thread as u64);
        while self.slip.get().is_none() && self.rounds.load(Relaxed) < stress.most_rounds {
            if let Some(overtime) = Instant::now().checked_duration_since(self.deadline) {
                if stress.threads == 1 || self.has_overlapped() || overtime > OVERLAP_LIMIT {
                    return;
                }
                // Threads that share a core overlap only when one is stopped in a call, as it is when another wakes.
                if thread % 2 == 1 {
                    std::thread::sleep(NAP);
                }
            }
            self.rounds.fetch_add(1, Relaxed);
            // Threads must be at different cases, or one's overwriting the other would go unseen.
            if stress.threads > 1 {
                dice.shuffle(&mut order);
            }
            for &at in &order {
                let (case, usual) = &stress.calls[at];
                let begun = self.calls.fetch_add(1, Relaxed) + 1;
                let outcome = call(case);
                if self.calls.load(Relaxed) != begun {
                    self.overlaps.fetch_add(1, Relaxed);
                }
                if usual.as_ref().is_some_and(|usual| *usual != outcome) {
                    self.slip.get_or_init(|| (at, outcome));
                    return;
                }
            }
        }
    }

    fn has_overlapped(&self) -> bool {
        let overlaps = self.overlaps.load(Relaxed);
        overlaps >= ENOUGH_OVERLAPS
            || (overlaps >= FEWEST_OVERLAPS && 2 * overlaps >= self.calls.load(Relaxed))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_go_on_past_their_time_until_calls_have_overlapped() {
        let calls = vec![(Case::new(0), Some(Outcome::ok([])))];
        let stress = Stress { calls, threads: 4, most_rounds: u64::MAX, most_ms: 0 };
        let call = |_: &Case| Outcome::ok([]);
        assert!(repeat(&stress, &call).overlaps >= FEWEST_OVERLAPS);

        let alone = repeat(&Stress { threads: 1, most_rounds: 500, most_ms: 60_000, ..stress }, &call);
        assert_eq!((alone.rounds, alone.overlaps), (500, 0));
    }
}
