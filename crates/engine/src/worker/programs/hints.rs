//! Programs that a subject's own comparisons suggest, so that a magic value falls in a few tries.

use std::collections::{HashMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};

use dissent_oracles::calls::{Compared, Interface, Program, suggest};

use crate::worker::compares::{Log, Numbers};

/// The longest chain of suggestions, each from the last. A trigger that is checked byte by byte needs one a byte.
const DEEPEST: u32 = 48;
const MOST_QUEUED: usize = 2048;
const MOST_KEYS: usize = 1 << 18;

#[derive(Default)]
pub struct Hints {
    queue: VecDeque<Hint>,
    /// How often each comparison has been met.
    met: HashMap<u64, u32>,
}

pub struct Hint {
    pub program: Program,
    /// How many suggestions led to it. With none, it isn't traced.
    pub depth: Option<u32>,
}

impl Hints {
    pub fn take(&mut self) -> Option<Hint> {
        self.queue.pop_front()
    }

    pub fn offer(&mut self, program: Program, depth: Option<u32>) {
        if self.queue.len() < MOST_QUEUED {
            self.queue.push_back(Hint { program, depth });
        }
    }

    /// `log` has the comparisons of a traced run of the program.
    pub fn learn(&mut self, interface: &Interface, program: &Program, log: &Log, depth: u32) {
        if depth >= DEEPEST {
            return;
        }
        if self.met.len() > MOST_KEYS {
            self.met.clear();
        }
        let mut consider = |compared: Compared, key: u64, is_urgent: bool| {
            let times = self.met.entry(key).or_default();
            *times = times.wrapping_add(1);
            // A suggestion may need the right program around it, so it is made again, ever more seldom.
            if *times > 3 && !times.is_power_of_two() {
                return;
            }
            let suggested = suggest(interface, program, compared);
            if suggested.is_empty() && *times <= 3 && depth > 0 {
                *times -= 1;
            }
            for program in suggested {
                let hint = Hint { program, depth: Some(depth + 1) };
                if is_urgent { self.queue.push_front(hint) } else { self.queue.push_back(hint) }
            }
            self.queue.truncate(MOST_QUEUED);
        };
        let function = program.steps.last().map(|step| step.function);
        for &Numbers { wanted, found, width, after } in &log.constant {
            consider(
                Compared::Numbers { wanted, found, width },
                key((wanted, width, after, function)),
                wanted > 0xffff,
            );
        }
        for &Numbers { wanted, found, width, .. } in log.variable.iter().take(8) {
            for (wanted, found) in [(wanted, found), (found, wanted)] {
                consider(Compared::Numbers { wanted, found, width }, key((width, function)), false);
            }
        }
        for (one, other) in &log.strings {
            for (wanted, found) in [(one, other), (other, one)] {
                consider(Compared::Strings { wanted, found }, key((wanted, function)), wanted.len() > 2);
            }
        }
    }
}

fn key(parts: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    parts.hash(&mut hasher);
    hasher.finish()
}
