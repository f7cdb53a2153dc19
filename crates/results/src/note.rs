//! Things that a reader should know, and that have no bearing on the verdict.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::back_end::BackEnd;
use crate::evidence::Site;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Note {
    // Audits.
    NothingChanged {
        revision: String,
    },
    /// The revision has moved on since the branch left it.
    MergeBase {
        revision: String,
        commit: String,
    },
    NoMergeBase {
        revision: String,
    },
    /// The project doesn't use the default compiler and Cargo's own release profile.
    BuiltWith {
        compiler: String,
        flags: Vec<String>,
    },
    /// The two sides aren't compiled alike. `compilers` are the old one and the new, if they differ.
    BuildChanged {
        compilers: Option<[String; 2]>,
        gained: Vec<String>,
        lost: Vec<String>,
    },
    Remembered {
        crates: Vec<String>,
    },
    NoneMalicious,
    RemovesMalicious {
        release: String,
        advisory: String,
    },
    /// Both sides crash when fully optimised.
    LightlyOptimised {
        subject: String,
    },
    AdapterChanged {
        name: String,
        edit: AdapterEdit,
    },
    /// The branch has dropped it from `require`.
    StillRequired {
        package: String,
    },
    BranchAcceptances {
        ids: Vec<String>,
        are_trusted: bool,
    },

    // Searches.
    /// Nearly all the cases of an operation were refused, so little of its code may have run.
    FewAccepted {
        unit: crate::ledger::Unit,
        accepted: u64,
        answered: u64,
    },
    OldSideKeepsState {
        subject: String,
        operation: String,
    },
    VectorsChecked {
        file: String,
        count: usize,
    },
    CallBlocked {
        subject: String,
        call: String,
    },
    /// A library was kept from its settings file, and ran with its defaults.
    SettingsWithheld {
        library: String,
        file: String,
    },

    // Timing.
    LeakMended {
        secret: String,
        operation: String,
    },
    DivisionMended {
        secret: String,
        operation: String,
        site: Site,
    },
    TracedLeakMended {
        target: String,
        secret: String,
        operation: String,
        site: Site,
    },
    /// This machine's divisions can't be watched.
    DivisionsUnchecked,
    /// Taint didn't see, or may not have seen, the code that the clock measures.
    BackEndUntainted {
        subject: String,
        back_end: BackEnd,
    },
    /// The same for instruction counts.
    BackEndUncounted {
        subject: String,
        back_end: BackEnd,
    },

    // Gates.
    RequiredButUnused {
        name: String,
    },
    UnusedAcceptances {
        ids: Vec<String>,
    },

    // Advisories.
    FaultAndFixSeen {
        affected: String,
        fixed: String,
    },
    /// `through` are those of the functions that the advisory names which show it.
    FixChanged {
        release: String,
        through: Vec<String>,
    },
    /// The advisory has no fixed release to try.
    FaultSeen {
        affected: String,
    },
    /// A release with no fix panics, crashes or hangs, through these of the advisory's functions.
    FailsUnfixed {
        release: String,
        through: Vec<String>,
    },
    /// Why an advisory with no fix may not have shown.
    OnlyFailuresShow,
    NoProject,
    ProjectLacks {
        name: String,
    },
    ProjectUnaffected {
        name: String,
        versions: Vec<String>,
    },
    ProjectAffected {
        name: String,
        versions: Vec<String>,
        fixed: Option<String>,
    },

    // Setting up, and chores.
    Workflow {
        name: String,
        was_there: bool,
    },
    /// The jobs were written with no word of where to get dissent.
    UnknownSource,
    CacheNotTrimmed {
        error: String,
    },
    ToolchainUnusable {
        message: String,
    },
    Wrote {
        file: String,
    },
    ReleasesChecked {
        library: String,
        family: String,
        passed: usize,
        all: usize,
    },

    // Stored files.
    Merged {
        runs: usize,
        into: PathBuf,
    },
    DoesNotShow {
        id: String,
        subject: String,
    },
    /// A finding was made in one clone of a repository, and is tried in another.
    OtherClone {
        made_in: PathBuf,
        tried_in: PathBuf,
    },
    /// An earlier run's note, in its words.
    Recorded(String),
}

/// What a branch has done to one of the project's adapters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum AdapterEdit {
    Added,
    Removed,
    Edited { runs_as: String },
}

impl Note {
    /// One note on a subject's back end is enough, though each operation runs other functions of it.
    pub fn says_as_much_as(&self, other: &Note) -> bool {
        use Note::{BackEndUncounted, BackEndUntainted};
        match (self, other) {
            (BackEndUntainted { subject, .. }, BackEndUntainted { subject: other, .. })
            | (BackEndUncounted { subject, .. }, BackEndUncounted { subject: other, .. }) => subject == other,
            _ => self == other,
        }
    }
}
