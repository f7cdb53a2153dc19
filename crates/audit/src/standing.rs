//! A changed crate's standing, from what its jobs did.

use std::collections::BTreeSet;

use dissent_results::{End, Fault, Functions, HarnessKind, LineCount, Skip, Standing, Unreached};

use crate::plan::{PlannedCrate, SourceState};

/// What came of the jobs that watched a crate.
#[derive(Clone, Default)]
pub struct Evidence {
    /// Of the jobs that ran to their end.
    pub comparisons: u64,
    /// Why the first job that failed did.
    pub failure: Option<Fault>,
    /// An adapter calls the crate itself, which may do no more than pass on another's functions.
    pub is_called: bool,
    /// The libraries that compared something with the crate in them.
    pub hosts: Vec<String>,
    /// Absent if nothing was compared, or its coverage was lost.
    pub reach: Option<Reached>,
    pub harnesses: BTreeSet<HarnessKind>,
    pub functions: Option<Functions>,
    /// Of the comparisons, those of earlier runs.
    pub remembered: u64,
    /// Why its generated harness compared nothing.
    pub excuse: Option<Skip>,
}

#[derive(Clone, Default)]
pub struct Reached {
    /// The libraries under which some of its own code ran.
    pub through: Vec<String>,
    /// A changed condition counts as soon as it is evaluated, though its line counts only once both arms ran.
    pub changed_code_ran: bool,
    pub lines: LineCount,
    pub unreached: Vec<Unreached>,
    pub hunks: Vec<dissent_results::Hunk>,
    pub targets: Vec<dissent_results::TargetLines>,
}

pub struct Ruling {
    pub standing: Standing,
    /// Of the crate's `compare` unit.
    pub end: End,
}

pub fn decide(planned: &PlannedCrate, evidence: &Evidence) -> Ruling {
    let name = &planned.change.name;
    match &planned.source {
        SourceState::SameCode => {
            return Ruling { standing: Standing::SameCode, end: End::Skipped(Skip::SameCode) };
        }
        SourceState::Unreadable(_) => return failed(Fault::HarnessFailed),
        SourceState::NotCompiled if planned.is_demanded => return failed(Fault::RequiredButNotCompiled),
        SourceState::NotCompiled => return read(Skip::NotCompiled),
        SourceState::LeftOut(why) => return read(why.clone()),
        SourceState::InOtherShard => return failed(Fault::Missing),
        SourceState::Changed => {}
    }
    let reach = evidence.reach.as_ref();
    let was_run = reach.is_some_and(|reach| evidence.is_called || !reach.through.is_empty());
    if reach.is_some_and(|reach| reach.changed_code_ran || (was_run && reach.lines.changed_lines == 0)) {
        return Ruling { standing: Standing::Compared, end: End::Ran { covered: evidence.comparisons } };
    }
    if let Some(message) = &planned.obstacle {
        return failed(Fault::Error { message: message.clone() });
    }
    if let Some(failure) = &evidence.failure {
        return failed(failure.clone());
    }
    if evidence.comparisons > 0 && reach.is_none() {
        return failed(Fault::HarnessFailed);
    }
    let excuse = evidence.excuse.clone().or(planned.is_macro.then_some(Skip::Macro));
    match (reach, planned.is_demanded && !was_run) {
        (None, true) => failed(match excuse {
            Some(Skip::Unbuildable { message }) => Fault::Error { message },
            Some(_) => Fault::NothingCallable,
            None => Fault::NoAdapter { package: name.clone() },
        }),
        (None, false) => read(excuse.unwrap_or(Skip::NoAdapter)),
        (Some(_), false) if !was_run && excuse.is_some() => read(excuse.unwrap_or(Skip::NoChangedLineRan)),
        (Some(_), true) => failed(Fault::NeverRan { under: evidence.hosts.clone() }),
        (Some(_), false) => read(Skip::NoChangedLineRan),
    }
}

fn read(why: Skip) -> Ruling {
    Ruling { standing: Standing::Read, end: End::Skipped(why) }
}

fn failed(why: Fault) -> Ruling {
    Ruling { standing: Standing::Failed, end: End::Failed(why) }
}

#[cfg(test)]
pub mod tests {
    use dissent_results::CrateChange;

    use super::*;

    pub fn planned(name: &str, source: SourceState, is_demanded: bool) -> PlannedCrate {
        let change = CrateChange {
            name: name.into(),
            old: "1.0.0".into(),
            new: "1.0.1".into(),
            features: Vec::new(),
            standing: Standing::Failed,
            through: Vec::new(),
            lines: None,
            harnesses: Vec::new(),
            remembered: false,
            background: Default::default(),
            functions: None,
        };
        PlannedCrate { change, source, is_demanded, obstacle: None, is_macro: false }
    }

    fn ran(own_code_ran: bool, changed_lines: usize, changed_code_ran: bool) -> Evidence {
        let reach = Reached {
            hunks: Vec::new(),
            targets: Vec::new(),
            through: Vec::from_iter(own_code_ran.then(|| "host".to_owned())),
            changed_code_ran,
            lines: LineCount { changed_lines, ..LineCount::default() },
            unreached: Vec::new(),
        };
        Evidence { comparisons: 9, reach: Some(reach), ..Evidence::default() }
    }

    #[test]
    fn each_kind_of_evidence_gives_its_standing() {
        use Standing::{Compared, Failed, Read, SameCode};
        let nothing = Evidence::default();
        // The standing of a crate that nobody named, and of one that was required.
        let table = [
            ("changed lines ran", SourceState::Changed, ran(true, 8, true), Compared, Compared),
            ("no line to count", SourceState::Changed, ran(true, 0, false), Compared, Compared),
            ("only unchanged lines ran", SourceState::Changed, ran(true, 8, false), Read, Read),
            ("none of its code ran", SourceState::Changed, ran(false, 8, false), Read, Failed),
            ("none to count, none ran", SourceState::Changed, ran(false, 0, false), Read, Failed),
            (
                "a facade",
                SourceState::Changed,
                Evidence { is_called: true, ..ran(false, 0, false) },
                Compared,
                Compared,
            ),
            ("no harness", SourceState::Changed, nothing.clone(), Read, Failed),
            (
                "a job failed",
                SourceState::Changed,
                Evidence { failure: Some(Fault::NoComparison), ..ran(true, 8, false) },
                Failed,
                Failed,
            ),
            (
                "coverage was lost",
                SourceState::Changed,
                Evidence { reach: None, ..ran(true, 8, true) },
                Failed,
                Failed,
            ),
            ("the same code", SourceState::SameCode, nothing.clone(), SameCode, SameCode),
            ("another target", SourceState::NotCompiled, nothing, Read, Failed),
            ("unreadable", SourceState::Unreadable(String::new()), ran(true, 8, true), Failed, Failed),
        ];
        for (case, source, evidence, unnamed, required) in table {
            for (is_demanded, expected) in [(false, unnamed), (true, required)] {
                let ruling = decide(&planned("dep", source.clone(), is_demanded), &evidence);
                assert_eq!(ruling.standing, expected, "{case}, required: {is_demanded}");
                assert_eq!(ruling.end.fails(), expected == Failed, "{case}");
            }
        }
    }
}
