//! Gathers the findings that have one cause into a change.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use xxhash_rust::xxh3::xxh3_64;

use super::cause::{self, Cause};
use super::trace::{Spot, Trace};

#[derive(Debug, PartialEq)]
pub struct Change {
    pub id: String,
    /// Positions in the list of causes.
    pub members: Vec<usize>,
    /// What tells in all of the members.
    pub spots: Trace,
    /// In some member they are known to be the cause.
    pub is_told: bool,
}

/// Takes the spot that tells best and most often, makes a change of the findings that it explains,
/// and goes on with the rest. A finding that only runs through a rewrite is in no change: its lines
/// would differ with the example, and would lump it with anything else in that rewrite.
pub fn group(causes: &[&Cause]) -> Vec<Change> {
    let mut left: Vec<usize> = (0..causes.len()).collect();
    let mut changes = Vec::new();
    while let Some((spot, is_told)) = best_spot(left.iter().map(|&at| causes[at])) {
        let is_core = |cause: &Cause| cause.spots.contains(spot) && can_lead(cause);
        // In some mode the trigger may also run without effect, and so not tell there.
        let joins = |cause: &Cause| is_told && !cause.is_told() && cause.ran.contains(spot);
        let members: Vec<usize> =
            left.extract_if(.., |at| is_core(causes[*at]) || joins(causes[*at])).collect();
        let core = members.iter().map(|&at| causes[at]).filter(|cause| is_core(cause));
        let spots = core.map(|cause| cause.spots.clone()).reduce(|a, b| &a & &b).unwrap_or_default();
        changes.push(Change { id: id_of(&cause::name(&spots).unwrap_or_default()), members, spots, is_told });
    }
    changes
}

pub fn id_of(name: &str) -> String {
    format!("{:010x}", xxh3_64(name.as_bytes()) >> 24)
}

fn can_lead(cause: &Cause) -> bool {
    cause.is_told() || cause.is_focused()
}

/// With whether it is known to be a cause.
fn best_spot<'a>(causes: impl Iterator<Item = &'a Cause>) -> Option<(&'a Spot, bool)> {
    let mut votes: BTreeMap<(&Spot, bool), usize> = BTreeMap::new();
    for cause in causes.filter(|cause| can_lead(cause)) {
        for spot in &cause.spots {
            *votes.entry((spot, cause.is_told())).or_default() += 1;
        }
    }
    let best = votes.into_iter().max_by_key(|&((spot, is_told), count)| (is_told, count, Reverse(spot)));
    best.map(|(key, _)| key)
}

#[cfg(test)]
mod tests {
    use super::super::cause::Strength;
    use super::super::trace::trace_of;
    use super::*;

    fn told(spots: &str) -> Cause {
        Cause { ran: trace_of(&format!("tidy:1 {spots}")), spots: trace_of(spots), strength: Strength::Sole }
    }

    #[test]
    fn one_trigger_is_one_change_whichever_findings_a_seed_gave() {
        let (plain, routed) = (told("decode:7"), told("stream:3 decode:7"));
        let in_a_lax_mode = Cause::untold(trace_of("tidy:1 decode:7"));
        let all = group(&[&routed, &in_a_lax_mode, &plain]);
        assert_eq!(all.len(), 1);
        assert_eq!((&all[0].members, &all[0].spots), (&vec![0, 1, 2], &trace_of("decode:7")));
        assert_eq!(all[0].id, group(&[&plain])[0].id);
    }

    #[test]
    fn two_triggers_stay_apart_though_one_example_runs_both() {
        let changes = group(&[&told("f:7"), &told("f:7"), &told("f:7 f:9"), &told("f:9")]);
        let members: Vec<&[usize]> = changes.iter().map(|change| change.members.as_slice()).collect();
        assert_eq!(members, [&[0, 1, 2][..], &[3]]);
        assert_ne!(changes[0].id, changes[1].id);
    }

    #[test]
    fn a_lone_edit_is_a_change_though_nothing_tells_and_a_rewrite_is_none() {
        let (edit, rewrite) = (Cause::untold(trace_of("f:1")), Cause::untold(trace_of("a:2 b:3 c:4 d:5")));
        let changes = group(&[&edit, &rewrite, &edit, &Cause::untold(Trace::new())]);
        assert_eq!(changes.len(), 1);
        assert_eq!(changes[0].members, [0, 2]);
    }
}
