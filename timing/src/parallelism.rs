//! Whether a call does some of its work on other threads.
//!
//! CPU time above wall time shows it only when a second core is free. So the process's CPU time is
//! also compared with the calling thread's, which holds under load and counts threads that have
//! already exited. Both assume that the caller has no busy thread of its own.

use std::time::Instant;

use rustix::time::{ClockId, clock_gettime};
use serde::{Deserialize, Serialize};

use crate::budget::Budget;
use crate::harness::{Call, Harness};

/// The share of CPU time that counts as work done elsewhere. It leaves room for the two clocks
/// being read at different moments, and for a watchdog that wakes now and then.
const ELSEWHERE_SHARE: f64 = 0.02;
/// Below this much time elsewhere, a short run's share is only the cost of reading the clocks.
const ELSEWHERE_LEAST_NS: f64 = 100_000.0;

/// What a series of calls used.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    /// The calls made.
    pub calls: u64,
    /// The time that they took.
    pub wall_ns: f64,
    /// The CPU time of all threads.
    pub process_cpu_ns: f64,
    /// The CPU time of the calling thread.
    pub caller_cpu_ns: f64,
    /// The threads that appeared and stayed. `None` where they can't be counted.
    pub new_threads: Option<usize>,
}

impl Usage {
    /// The cores kept busy, on average.
    pub fn cores(&self) -> f64 {
        self.process_cpu_ns / self.wall_ns.max(1.0)
    }

    /// Whether other threads were involved.
    pub fn thread_use(&self) -> ThreadUse {
        // One thread can't use more CPU time than wall time, even if its own clock says so.
        let elsewhere_ns = self.process_cpu_ns - self.caller_cpu_ns.min(self.wall_ns);
        if elsewhere_ns > ELSEWHERE_LEAST_NS.max(ELSEWHERE_SHARE * self.process_cpu_ns) {
            ThreadUse::Parallel
        } else if self.new_threads.is_some_and(|threads| threads > 0) {
            ThreadUse::IdleThreads
        } else {
            ThreadUse::Serial
        }
    }
}

/// Where a call's work was done.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ThreadUse {
    /// No other thread was seen.
    Serial,
    /// Threads were started and left running, but did next to nothing.
    IdleThreads,
    /// Other threads did part of the work.
    Parallel,
}

/// Calls the subject on `input` until the budget is spent, each call being one sample.
///
/// `threads_before` is the [`thread_count`] from before the subject was loaded, since a pool may
/// have been started then or by any earlier call.
pub fn measure(call: &mut Call, input: &[u8], threads_before: Option<usize>, budget: Budget) -> Usage {
    let mut harness = Harness::new();
    harness.load(input);
    let (mut allowance, mut calls) = (budget.start(), 0);

    // Nested so that the time spent reading clocks counts against finding parallelism.
    let started = Instant::now();
    let caller_before_ns = cpu_ns(ClockId::ThreadCPUTime);
    let process_before_ns = cpu_ns(ClockId::ProcessCPUTime);
    while allowance.remains() {
        harness.time_ns(call, 1);
        allowance.spend(1);
        calls += 1;
    }
    let process_cpu_ns = cpu_ns(ClockId::ProcessCPUTime) - process_before_ns;
    let caller_cpu_ns = cpu_ns(ClockId::ThreadCPUTime) - caller_before_ns;
    let wall_ns = started.elapsed().as_nanos() as f64;

    let new_threads = thread_count().zip(threads_before).map(|(now, then)| now.saturating_sub(then));
    Usage { calls, wall_ns, process_cpu_ns, caller_cpu_ns, new_threads }
}

/// How long some work takes. If it all runs on this thread, time in which the thread was kept off its
/// core isn't counted, as on a busy machine a long call is hardly ever left alone.
pub fn time_ns(is_serial: bool, work: impl FnOnce()) -> f64 {
    let cpu_before_ns = cpu_ns(ClockId::ThreadCPUTime);
    let started = Instant::now();
    work();
    let wall_ns = started.elapsed().as_nanos() as f64;
    if is_serial { wall_ns.min(cpu_ns(ClockId::ThreadCPUTime) - cpu_before_ns) } else { wall_ns }
}

/// The threads in this process. `None` where `/proc` can't be read, as on macOS.
pub fn thread_count() -> Option<usize> {
    Some(std::fs::read_dir("/proc/self/task").ok()?.count())
}

fn cpu_ns(clock: ClockId) -> f64 {
    let time = clock_gettime(clock);
    time.tv_sec as f64 * 1e9 + time.tv_nsec as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    fn thread_use([wall_ms, process_ms, caller_ms]: [f64; 3], new_threads: Option<usize>) -> ThreadUse {
        let [wall_ns, process_cpu_ns, caller_cpu_ns] = [wall_ms, process_ms, caller_ms].map(|ms| ms * 1e6);
        Usage { calls: 1, wall_ns, process_cpu_ns, caller_cpu_ns, new_threads }.thread_use()
    }

    #[test]
    fn a_worker_is_seen_even_with_no_free_core_and_after_it_exits() {
        assert_eq!(thread_use([100.0, 190.0, 100.0], Some(1)), ThreadUse::Parallel);
        assert_eq!(thread_use([100.0, 50.0, 25.0], Some(0)), ThreadUse::Parallel);
    }

    #[test]
    fn one_thread_is_serial_whatever_its_share_of_a_core() {
        assert_eq!(thread_use([100.0, 100.1, 100.0], Some(0)), ThreadUse::Serial);
        assert_eq!(thread_use([100.0, 30.0, 30.0], None), ThreadUse::Serial);
        assert_eq!(thread_use([0.01, 0.02, 0.01], None), ThreadUse::Serial);
    }

    #[test]
    fn a_sleeping_thread_is_reported_apart() {
        assert_eq!(thread_use([100.0, 100.0, 100.0], Some(2)), ThreadUse::IdleThreads);
    }
}
