//! Tells leads apart by the code that they run, where no model gives them a class.

use std::collections::HashSet;

use dissent_oracles::{Caller, Case, Judge, Lead, Novelty};
use xxhash_rust::xxh3::xxh3_64;

use super::counters;

/// Footprints that are passed on only for being unlike the earlier ones.
const MOST_ORDINARY: usize = 64;

/// The code that the leads so far have run. A footprint has a byte for each coverage counter: one
/// if it was hit, and otherwise zero.
#[derive(Default)]
pub struct Footprints {
    by_any: Vec<u8>,
    by_all: Vec<u8>,
    seen: HashSet<u64>,
}

impl Footprints {
    /// Whether a change of answer with no model runs other code than those before it. It calls both sides again.
    pub fn sets_apart(&mut self, judge: &Judge, panel: &mut dyn Caller, case: &Case, lead: &Lead) -> bool {
        let old = judge.roles[lead.subject].baseline.filter(|&old| judge.roles[old].is_old_side);
        let Some(old) = old.filter(|_| lead.novelty == Novelty::New && !judge.primitive.spec().has_model())
        else {
            return false;
        };
        self.is_new(&counters::footprint(|| {
            panel.call(old, case, lead.route);
            panel.call(lead.subject, case, lead.route);
        }))
    }

    /// Whether a lead with this footprint may have another cause than those before it. Every lead of
    /// one change runs that change, so the first lead of a second one runs new code, or leaves out
    /// code that all the others ran.
    fn is_new(&mut self, footprint: &[u8]) -> bool {
        if self.seen.is_empty() {
            (self.by_any, self.by_all) = (footprint.to_vec(), footprint.to_vec());
        }
        let mut differences = 0;
        for ((&hit, any), all) in footprint.iter().zip(&mut self.by_any).zip(&mut self.by_all) {
            differences |= (hit & !*any) | (!hit & *all);
            *any |= hit;
            *all &= hit;
        }
        (differences != 0 || self.seen.len() < MOST_ORDINARY) && self.seen.insert(xxh3_64(footprint))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_change_is_heard_after_any_number_of_leads_of_the_first() {
        let mut footprints = Footprints::default();
        let of = |arms: [u8; 2], path: u8| -> Vec<u8> {
            arms.into_iter().chain((0..8).map(|bit| path >> bit & 1)).collect()
        };
        let passed_on = (0..=255).chain(0..=255).filter(|&path| footprints.is_new(&of([1, 0], path))).count();
        assert!((MOST_ORDINARY..MOST_ORDINARY + 8).contains(&passed_on), "{passed_on}");
        assert!(footprints.is_new(&of([1, 1], 200)), "it runs new code");
        assert!(footprints.is_new(&of([0, 1], 200)), "it leaves the first change out");
        assert!(!footprints.is_new(&of([0, 1], 201)));
    }
}
