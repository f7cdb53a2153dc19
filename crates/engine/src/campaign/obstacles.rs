//! Steers a search around the calls that kill or stall a subject, so that it can go on.
//!
//! A fuzzer that has found a crash finds it again and again, and each time costs a restart. So what
//! the fatal inputs have in common is kept from that subject. If nothing is, and they keep coming,
//! the operation is set aside.

use std::collections::HashMap;

use dissent_oracles::{Case, Status};
use memchr::memmem;

use super::lineup::Lineup;
use super::runner::Runner;
use crate::worker::protocol::{Avoid, Pattern};

/// A crash is one strike, and a hang, which costs far more time, several.
const MOST_STRIKES: u32 = 60;
const HANG_STRIKES: u32 = 10;
const SHORTEST_NEEDLE: usize = 4;
const LONGEST_SEARCHED: usize = 1024;

#[derive(Default)]
pub struct Obstacles {
    pub avoid: Vec<Avoid>,
    /// By subject, operation and route: the strikes, and the fatal cases.
    records: HashMap<(usize, u16, u16), (u32, Vec<Case>)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    /// Only the very cases that were fatal, if any were.
    Fatal,
    Similar,
    All,
}

impl Obstacles {
    pub fn record(&mut self, lineup: &Lineup, subject: usize, case: &Case, status: Status) {
        let (operation, route) = (case.operation(), case.route());
        let (strikes, cases) = self.records.entry((subject, operation, route)).or_default();
        *strikes += if status == Status::Hang { HANG_STRIKES } else { 1 };
        cases.push(case.clone());
        let searched = lineup.spec().operation_of(case).byte_fields();
        let needles =
            searched.filter(|_| cases.len() > 1 && lineup.interface().is_none()).filter_map(|index| {
                let values: Vec<&[u8]> = cases.iter().map(|case| case.field(index)).collect();
                // With two causes, the latest cases may still have one in common.
                common_run(&values).or_else(|| common_run(values.last_chunk::<3>()?))
            });
        let pattern = match needles.min_by_key(|needle| needle.len()) {
            // A program's functions are restrained one by one.
            _ if lineup.interface().is_some() => Pattern::Exactly(case.clone()),
            _ if *strikes >= MOST_STRIKES => Pattern::Any,
            Some(needle) => Pattern::Containing(needle.to_vec()),
            None => Pattern::Exactly(case.clone()),
        };
        // A new side can't be judged on a case that its old side isn't given.
        // And sides that keep state stay in step only if they are given the same programs.
        let old = lineup.baseline(subject).filter(|_| lineup.interface().is_some());
        for subject in [subject, lineup.answerable_for(subject)].into_iter().chain(old) {
            self.avoid.push(Avoid { subject, operation, route, pattern: pattern.clone() });
        }
    }

    /// How much is kept from one operation of a subject, by any route.
    pub fn extent(&self, subject: usize, operation: u16) -> Extent {
        let own = self.avoid.iter().filter(|avoid| (avoid.subject, avoid.operation) == (subject, operation));
        let extents = own.map(|avoid| match avoid.pattern {
            Pattern::Exactly(_) => Extent::Fatal,
            Pattern::Containing(_) => Extent::Similar,
            Pattern::Any => Extent::All,
        });
        extents.max().unwrap_or(Extent::Fatal)
    }
}

/// The longest run of bytes that all the values contain.
fn common_run<'a>(values: &[&'a [u8]]) -> Option<&'a [u8]> {
    let shortest = *values.iter().min_by_key(|value| value.len())?;
    let shortest = &shortest[..shortest.len().min(LONGEST_SEARCHED)];
    let is_common = |run: &[u8]| values.iter().all(|value| memmem::find(value, run).is_some());
    let mut best: &[u8] = &[];
    for start in 0..shortest.len() {
        while let Some(longer) = shortest.get(start..=start + best.len()).filter(|run| is_common(run)) {
            best = longer;
        }
    }
    (best.len() >= SHORTEST_NEEDLE).then_some(best)
}

#[cfg(test)]
mod tests {
    use super::common_run;

    #[test]
    fn the_trigger_is_what_fatal_inputs_have_in_common() {
        assert_eq!(common_run(&[b"xxTRIGGERyy", b"TRIGGERyz", b"aTRIGGER"]), Some(&b"TRIGGER"[..]));
        assert_eq!(common_run(&[b"abcdefgh", b"abcxefgx"]), None);
    }
}
