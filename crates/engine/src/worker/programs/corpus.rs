//! The programs that reached something new, and which of them to change next.

use std::collections::HashMap;
use std::time::Duration;

use dissent_oracles::calls::Program;
use fastrand::Rng;

use super::features::Features;
use crate::worker::protocol::Hunk;

/// For each counter near a change.
const MOST_WITNESSES: usize = 12;

#[derive(Default)]
pub struct Corpus {
    pub entries: Vec<Entry>,
    /// For each counter near a change that has been hit, some entries that hit it.
    witnesses: HashMap<u32, Vec<usize>>,
    /// Those counters, by their hunks.
    hunks: Vec<Hunk>,
    /// Of the logarithms of the entries' costs, in seconds.
    sum_of_log_costs: f64,
}

pub struct Entry {
    pub program: Program,
    /// The strings that it returned.
    pub results: Vec<Vec<u8>>,
    pub cost: Duration,
}

impl Corpus {
    pub fn add(
        &mut self,
        entry: Entry,
        near_changes: impl Iterator<Item = u32>,
        features: &Features,
        dice: &mut Rng,
    ) {
        for counter in near_changes {
            let witnesses = self.witnesses.entry(counter).or_default();
            if witnesses.is_empty() {
                let hunk = features.hunk_of(counter);
                match self.hunks.iter_mut().find(|counters| features.hunk_of(counters[0]) == hunk) {
                    Some(counters) => counters.push(counter),
                    None => self.hunks.push(vec![counter]),
                }
            }
            if witnesses.len() == MOST_WITNESSES {
                // The first is kept, as it is often the plainest.
                witnesses.swap_remove(dice.usize(1..MOST_WITNESSES));
            }
            witnesses.push(self.entries.len());
        }
        self.sum_of_log_costs += entry.cost.max(Duration::from_nanos(1)).as_secs_f64().ln();
        self.entries.push(entry);
    }

    /// Most often one that runs changed code. Each hunk gets the same share, however rarely it is reached.
    pub fn choose(&self, dice: &mut Rng) -> Option<&Entry> {
        let count = Some(self.entries.len()).filter(|&count| count > 0)?;
        let position = match dice.u8(..8) {
            0..5 if !self.witnesses.is_empty() => {
                let hunk = dice.choice(&self.hunks)?;
                let counter = dice.choice(hunk)?;
                *dice.choice(&self.witnesses[counter])?
            }
            5 => dice.choice(count.saturating_sub(32)..count)?,
            _ => dice.choice(0..count)?,
        };
        let usual = Duration::from_secs_f64((self.sum_of_log_costs / count as f64).exp());
        Some(&self.entries[position]).filter(|entry| is_affordable(entry.cost, usual, dice))
    }
}

/// What costs more than is usual is chosen less often, in proportion.
pub fn is_affordable(cost: Duration, usual: Duration, dice: &mut Rng) -> bool {
    cost <= usual || dice.f64() < usual.div_duration_f64(cost)
}
