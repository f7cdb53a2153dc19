//! The ledger: all that a run set out to do, and how each part of it ended.
//!
//! Work is planned before it starts, as units. A unit that nobody closes counts as failed, so an early
//! return, an interruption or a forgotten branch can't end in a pass.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::reasons::{Fault, Skip};

#[derive(Clone, Debug, Default, Serialize)]
#[serde(transparent)]
pub struct Ledger {
    entries: Vec<Entry>,
    #[serde(skip)]
    positions: HashMap<Unit, usize>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Entry {
    #[serde(flatten)]
    pub unit: Unit,
    #[serde(flatten)]
    pub end: End,
}

/// One step, for one crate under one harness. Units are told apart by their fields, so the code that plans
/// one and the code that closes it need only name it alike.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Unit {
    pub step: Step,
    /// The changed crate, in an audit.
    #[serde(rename = "crate", skip_serializing_if = "Option::is_none")]
    pub package: Option<String>,
    /// The subject or library that is run. Absent for a step over all of a primitive's subjects.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub primitive: Option<String>,
    /// A name that narrows it further, such as an operation's or a file's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Step {
    /// The command as a whole.
    Command,

    /// Reading a changed crate's two sources.
    Read,
    /// Reading what a changed or an added crate can do.
    Powers,
    /// Running its build-time code on both sides, to see what that tries and writes.
    Watch,
    /// Setting a changed crate's two sides against each other, under whichever harnesses call it.
    Compare,
    /// Finding which changed lines ran.
    Reach,

    /// Taking up the project's own compiler and flags.
    Toolchain,
    /// Resolving and building subjects.
    Build,
    /// The search for inputs, guided by coverage.
    Search,
    /// Feedback to the search from the code that a subject runs.
    Coverage,
    /// Finding the peers that are installed.
    Peers,
    /// Trying the search's inputs on the builds that have no instrumentation.
    Sweep,
    /// Confirming a lead.
    Lead,
    /// Calls from several threads.
    Threads,
    /// Calls by the thousand in one process.
    Repeats,
    SideEffects,
    /// Replaying the search's inputs on another processor.
    Emulate,
    /// Checking imported test vectors.
    Import,

    /// Leaks by the clock.
    Leak,
    /// Leaks by Valgrind.
    Taint,
    /// Leaks on another processor, by an emulator's traces.
    Trace,
    Cost,
    /// Counting instructions.
    Count,
    /// Counting cycles in SP1.
    Cycles,

    /// Trying a stored finding or an advisory again.
    Replay,
    /// Seeing an advisory's fault on its affected release.
    Fault,
    /// Seeing that the fault is gone from its fixed release.
    Fix,
    /// Finding the release that brought a change in.
    Bisect,
    /// Reading what an earlier run stored.
    Load,
    /// One of the runs that `merge` expects.
    Shard,
    /// Writing a finding, a corpus or a report.
    Write,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "end", rename_all = "kebab-case")]
pub enum End {
    /// Planned, and not closed. It counts as failed.
    Open,
    /// `covered` counts what the step works through: comparisons, calls, lines or files.
    Ran {
        covered: u64,
    },
    Skipped(Skip),
    Failed(Fault),
}

impl Ledger {
    /// Planning a unit again changes nothing.
    pub fn plan(&mut self, unit: &Unit) {
        self.entry(unit);
    }

    pub fn ran(&mut self, unit: &Unit, covered: u64) {
        self.close(unit, End::Ran { covered });
    }

    pub fn skip(&mut self, unit: &Unit, why: Skip) {
        self.close(unit, End::Skipped(why));
    }

    pub fn fail(&mut self, unit: &Unit, why: Fault) {
        self.close(unit, End::Failed(why));
    }

    /// A unit that is closed twice keeps the worse end, so no later success hides a failure.
    pub fn close(&mut self, unit: &Unit, end: End) {
        let held = &mut self.entry(unit).end;
        if let (End::Ran { covered }, End::Ran { covered: more }) = (&mut *held, &end) {
            *covered = covered.saturating_add(*more);
        } else if end.gravity() > held.gravity() {
            *held = end;
        }
    }

    /// For a command whose one question has been answered, whatever else it couldn't finish.
    pub fn excuse_failures(&mut self, why: &Skip) {
        let is_excused = |end: &End| matches!(end, End::Failed(fault) if *fault != Fault::Interrupted);
        for entry in self.entries.iter_mut().filter(|entry| is_excused(&entry.end)) {
            entry.end = End::Skipped(why.clone());
        }
    }

    /// In the order in which they were planned.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn end_of(&self, unit: &Unit) -> Option<&End> {
        self.positions.get(unit).map(|&at| &self.entries[at].end)
    }

    pub fn is_complete(&self) -> bool {
        !self.entries.iter().any(|entry| entry.end.fails())
    }

    fn entry(&mut self, unit: &Unit) -> &mut Entry {
        let at = *self.positions.entry(unit.clone()).or_insert(self.entries.len());
        if at == self.entries.len() {
            self.entries.push(Entry { unit: unit.clone(), end: End::Open });
        }
        &mut self.entries[at]
    }
}

impl Unit {
    pub fn new(step: Step) -> Self {
        Unit { step, package: None, subject: None, primitive: None, part: None }
    }

    pub fn package(self, name: impl ToString) -> Self {
        Unit { package: Some(name.to_string()), ..self }
    }

    pub fn subject(self, label: impl ToString) -> Self {
        Unit { subject: Some(label.to_string()), ..self }
    }

    pub fn primitive(self, name: impl ToString) -> Self {
        Unit { primitive: Some(name.to_string()), ..self }
    }

    pub fn part(self, name: impl ToString) -> Self {
        Unit { part: Some(name.to_string()), ..self }
    }
}

impl End {
    pub fn fails(&self) -> bool {
        matches!(self, End::Open | End::Failed(_))
    }

    fn gravity(&self) -> u8 {
        match self {
            End::Open => 0,
            End::Ran { .. } => 1,
            End::Skipped(_) => 2,
            End::Failed(_) => 3,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_unit_keeps_its_worst_end_in_any_order() {
        let unit = Unit::new(Step::Search).primitive("base64");
        let ends = [End::Ran { covered: 1 }, End::Skipped(Skip::NoTiming), End::Failed(Fault::Interrupted)];
        for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
            let mut ledger = Ledger::default();
            for at in order {
                ledger.close(&unit, ends[at].clone());
                ledger.plan(&unit);
            }
            assert_eq!(ledger.end_of(&unit), Some(&ends[2]), "{order:?}");
            assert_eq!(ledger.entries().len(), 1);
        }
    }

    #[test]
    fn what_a_unit_covered_adds_up() {
        let (mut ledger, unit) = (Ledger::default(), Unit::new(Step::Search));
        ledger.ran(&unit, 2);
        ledger.ran(&unit, 3);
        assert_eq!(ledger.end_of(&unit), Some(&End::Ran { covered: 5 }));
    }
}
