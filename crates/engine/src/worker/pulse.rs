//! Tells a call that has stalled from one that a busy machine has kept waiting.
//!
//! A call's *own time* is what it spends on a processor or asleep, as against waiting for a processor.
//! A stall takes both: the clock, since a subject may spin until some moment, and own time.

use std::time::{Duration, Instant};

/// A call has stalled only if at least this part of its patience was its own time.
pub const OWN_TIME_DIVISOR: u32 = 10;
/// Quicker calls aren't looked into, so a search and a timing measurement pay nothing for this.
const UNWATCHED: Duration = Duration::from_millis(50);
/// A longer wait between two looks is ours, as when the machine is suspended.
const LONGEST_LOOK: Duration = Duration::from_millis(100);
/// How long past its patience a process may go without any time of its own, as a stopped one does.
const STARVATION_LIMIT: Duration = Duration::from_secs(30);
/// The unit of the times in `/proc`.
const CLOCK_TICK: Duration = Duration::from_millis(10);

/// The watch on one call.
pub struct Pulse {
    /// The worker's count of calls, which names this one.
    pub calls: u64,
    pub waited: Duration,
    pub own_time: Duration,
    looked: Instant,
    cpu_time: Option<Duration>,
}

#[derive(Clone, Copy)]
struct Activity {
    cpu_time: Duration,
    is_asleep: bool,
}

impl Pulse {
    pub fn new(calls: u64) -> Self {
        Pulse {
            calls,
            waited: Duration::ZERO,
            own_time: Duration::ZERO,
            looked: Instant::now(),
            cpu_time: None,
        }
    }

    /// The call is still going on in this process.
    pub fn look(&mut self, process: u32) {
        let step = std::mem::replace(&mut self.looked, Instant::now()).elapsed().min(LONGEST_LOOK);
        if self.waited < UNWATCHED {
            self.waited += step;
        } else {
            self.advance(step, Activity::of(process));
        }
    }

    pub fn has_outlasted(&self, patience: Duration) -> bool {
        (self.waited > patience && self.own_time >= patience / OWN_TIME_DIVISOR)
            || self.waited > patience.saturating_add(STARVATION_LIMIT)
    }

    /// Where the system doesn't tell the `activity`, all of the wait counts.
    fn advance(&mut self, step: Duration, activity: Option<Activity>) {
        let own = match activity {
            Some(Activity { cpu_time, is_asleep: false }) => {
                cpu_time.saturating_sub(self.cpu_time.unwrap_or(cpu_time))
            }
            _ => step,
        };
        self.cpu_time = activity.map(|activity| activity.cpu_time);
        self.waited += step;
        self.own_time = (self.own_time + own).min(self.waited);
    }
}

impl Activity {
    fn of(process: u32) -> Option<Self> {
        let whole = std::fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
        // The twelfth and thirteenth are the times in the program and in the kernel, over all threads.
        let ticks: u32 = fields(&whole).skip(11).take(2).filter_map(|field| field.parse::<u32>().ok()).sum();
        let mut is_asleep = true;
        for thread in std::fs::read_dir(format!("/proc/{process}/task")).ok()?.flatten() {
            let about = std::fs::read_to_string(thread.path().join("stat")).unwrap_or_default();
            is_asleep &= fields(&about).next() == Some("S");
        }
        Some(Activity { cpu_time: CLOCK_TICK * ticks, is_asleep })
    }
}

/// Those after the program's name, which may hold anything.
fn fields(stat: &str) -> impl Iterator<Item = &str> {
    stat.rsplit(')').next().unwrap_or_default().split_whitespace()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The watch after `seconds`, in which the call got `percent` of a processor.
    fn after(seconds: u32, percent: u32, is_asleep: bool) -> Pulse {
        let mut pulse = Pulse::new(1);
        for step in 0..seconds * 100 {
            let cpu_time = CLOCK_TICK * (step * percent / 100);
            pulse.advance(CLOCK_TICK, Some(Activity { cpu_time, is_asleep }));
        }
        pulse
    }

    #[test]
    fn spinning_and_sleeping_are_stalls_and_waiting_for_a_processor_is_not() {
        let second = Duration::from_secs(1);
        assert!(after(2, 100, false).has_outlasted(second));
        assert!(after(2, 15, false).has_outlasted(second), "a spin on a busy machine");
        assert!(after(2, 0, true).has_outlasted(second));
        assert!(!after(20, 0, false).has_outlasted(second));
        assert!(after(40, 0, false).has_outlasted(second), "a process that is stopped for good");
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_process_that_looks_at_itself_is_awake() {
        assert!(!Activity::of(std::process::id()).unwrap().is_asleep);
    }
}
