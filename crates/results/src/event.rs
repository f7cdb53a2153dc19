//! What a run tells the outside as it goes.

use crate::finding::Finding;

/// The engine's only way to words.
pub trait Reporter: Sync {
    fn event(&self, event: Event);

    /// Fills in a finding's summary, explanation and remark, so that its file can be read alone.
    fn word(&self, finding: &mut Finding);
}

#[derive(Clone, Copy)]
pub enum Event<'a> {
    // Audits.
    ReadingGraphs,
    ReadingCrate {
        name: &'a str,
    },
    ReadingPowers,
    Watching {
        name: &'a str,
    },
    StartingPeer {
        name: &'a str,
        primitive: &'a str,
    },
    Generating {
        name: &'a str,
    },
    /// One that a fix brought.
    RunningTest {
        name: &'a str,
    },
    FindingReach,
    /// How many of the crates that are to be searched have been.
    Crates {
        done: usize,
        all: usize,
        left: std::time::Duration,
    },
    /// A finding that should be seen before anything is built.
    Urgent(&'a Finding),

    // Searches.
    Building {
        subject: &'a str,
    },
    Searching {
        primitive: &'a str,
    },
    /// `share` is that of the search's time which is spent.
    Searched {
        share: f64,
        comparisons: u64,
        findings: usize,
    },
    Sweeping,
    Stressing,
    Grouping,

    // Timing.
    LookingForLeaks,
    ComparingCosts,
    /// `what` names a subject, a primitive or an operation.
    Timing {
        what: &'a str,
    },
    /// The same, on another processor.
    Tracing {
        what: &'a str,
    },
    Emulating {
        subject: &'a str,
    },
    CountingCycles {
        what: &'a str,
    },
    SearchingForWorst {
        subject: &'a str,
    },

    // Stored findings.
    Trying {
        release: &'a str,
    },
}
