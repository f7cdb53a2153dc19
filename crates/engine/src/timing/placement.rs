//! Whether Callgrind's counts speak for the code that the clock measured. Only then can equal counts lay a
//! change of cost to where the code lies in memory.

use anyhow::Result;
use dissent_oracles::Case;
use dissent_results::{BackEnd, Evidence, Observation, SeenCode};

use super::back_end;
use super::shift::Changed;
use super::unmeasured::measured;
use crate::campaign::Lineup;

/// What is known of the two sides as they run without Valgrind.
pub struct Native {
    /// Of the old side and of the new. One is absent if it couldn't be measured.
    back_ends: [Option<BackEnd>; 2],
    /// Of one call, if it is short. They are counted only if a side can tell one processor from another.
    instructions: [Option<u64>; 2],
}

impl Native {
    /// Counting is slow, and only worth it if Callgrind's counts `are_equal`.
    pub fn measure(lineup: &Lineup, sides: [usize; 2], cases: &[Case], are_equal: bool) -> Result<Self> {
        let [old, new] = sides.map(|side| measured(back_end::under_valgrind(lineup, side, cases)));
        let mut native = Native { back_ends: [old?.ok(), new?.ok()], instructions: [None; 2] };
        if are_equal && sides.iter().any(|&side| back_end::may_differ(lineup, side)) {
            let [old, new] = sides.map(|side| back_end::native_instructions(lineup, side, &cases[0]));
            native.instructions = [old?, new?];
        }
        Ok(native)
    }

    /// Whether the sides run the same instructions here, given that they do under Valgrind.
    pub fn bears_out_counts(&self, changed: Changed) -> bool {
        let is_same = |side: &Option<BackEnd>| side.as_ref().is_some_and(|it| it.code == SeenCode::Same);
        let saw_all = self.back_ends.iter().all(is_same);
        match self.instructions {
            [Some(old), Some(new)] if saw_all => {
                changed.is_from_layout(old.abs_diff(new) as f64 / old as f64)
            }
            // A total says less than Callgrind's count of each function, so here it must be exact.
            [Some(old), Some(new)] => old == new,
            [None, None] => saw_all,
            [Some(_), None] | [None, Some(_)] => false,
        }
    }

    pub fn add_to(self, evidence: &mut Evidence) {
        let [old, new] = self.back_ends;
        let is_same = |side: &BackEnd| side.code == SeenCode::Same;
        // The new side is the one to describe, unless it is the old one that Valgrind didn't see.
        evidence.valgrind = old.filter(|old| !is_same(old) && new.as_ref().is_some_and(is_same)).or(new);
        if let [Some(old), Some(new)] = self.instructions {
            evidence.observations.push(Observation::NativeInstructions { old, new });
        }
    }
}

#[cfg(test)]
mod tests {
    use dissent_results::CostShift;
    use dissent_results::SeenCode::{Other, Same, Unknown};

    use super::*;

    #[test]
    fn equal_counts_explain_only_code_that_was_counted() {
        let table = [
            ([Same, Same], [None, None], true),
            ([Same, Other], [None, None], false),
            ([Other, Same], [None, None], false),
            ([Unknown, Unknown], [None, None], false),
            ([Other, Other], [Some(9000), Some(9000)], true),
            ([Other, Other], [Some(9000), Some(9001)], false),
            ([Same, Same], [Some(9000), Some(9001)], true),
            ([Other, Other], [Some(9000), Some(9900)], false),
            ([Same, Same], [Some(9000), Some(9900)], false),
            ([Same, Same], [Some(9000), None], false),
        ];
        for (codes, instructions, expected) in table {
            let back_ends = codes.map(|code| {
                let [cpu_features, hidden_features, unseen] = Default::default();
                Some(BackEnd { cpu_features, hidden_features, code, unseen })
            });
            let changed = Changed { size_bytes: 32, ratio: 1.1, shift: CostShift::Ratio(1.1) };
            let native = Native { back_ends, instructions };
            assert_eq!(native.bears_out_counts(changed), expected, "{codes:?} {instructions:?}");
        }
    }
}
