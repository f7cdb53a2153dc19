//! What a finding says, before it is put into words.

use serde::{Deserialize, Serialize};

/// What a subject was seen to do. A finding's `summary` and `explanation` are worded from it.
#[derive(Clone, Debug, PartialEq)]
pub enum Deed {
    // Answers.
    /// It gives `observed` where `expected` was due.
    Answers,
    /// It breaks the finding's `property`.
    BreaksProperty,
    AnswersAfterEarlierCalls,
    /// A test that came with a fix fails on the affected release.
    PassesItsOwnTest,
    Races,
    /// The finding's class says of what kind.
    HasSideEffect,
    /// It answers as the profile does, and an imported file expects otherwise.
    ContradictsVector,

    // Timing.
    /// The finding's class names the secret, and its evidence has the size and the methods.
    Leaks,
    /// `laxer` is a class of input that the same operation used to reject, and now accepts.
    ChangesCost {
        shift: CostShift,
        laxer: Option<String>,
    },
    /// The finding's evidence has the deadline.
    TakesAtWorst {
        taken_ns: f64,
    },
    UsesOtherThreads,
    /// A program with a long or a deeply nested argument takes far longer than it did.
    Grows(GrowthRate),

    // Benchmarks.
    /// It takes this `share` of the others' time, and alone accepts an input of this class.
    FasterAndLaxer {
        share: f64,
        class: String,
    },
    SlowsSteeply {
        baseline: String,
    },
    /// Its cost has shifted in a history, and nothing explains that.
    Shifts(Box<crate::history::Shift>),

    // Builds.
    /// The crate runs new code at build time. `gained_by` is the changed crate that brought it in, if it is new.
    RunsAtBuildTime {
        gained_by: Option<String>,
        script: Option<String>,
        /// It is all on the allow-list, and fails only as the user asked.
        is_ordinary: bool,
    },
    ChangesBuildCode,
    /// Its build did what the finding's `blocked` says. `user` is the crate that was built, if it is another.
    ReachesOutInBuild {
        user: Option<String>,
    },
    /// The finding's `stage` says where.
    HasPower {
        power: crate::powers::Power,
        /// The programs, hosts, paths or variables, as far as they are spelt out. For unread code, the reasons.
        targets: Vec<String>,
        /// The new dependencies that have it.
        through: Vec<String>,
    },
    LooksLike {
        locked: String,
    },
    FailsToBuildConfined,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GrowthRate {
    /// The bytes or items by which the argument was grown.
    pub size: usize,
    pub old_ns: f64,
    pub new_ns: f64,
    /// Of the size, by which the old side's time grows and the new side's. Absent if they are about the same.
    pub exponents: Option<[f64; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CostShift {
    /// The new side's time over the old side's.
    Ratio(f64),
    Steeper,
    Flatter,
}

/// A finding's `remark` is worded from these.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Remark {
    /// The catalogue's entry on a known difference.
    Catalogue {
        explanation: String,
    },

    // Searches.
    /// The finding's input alone doesn't bring its side effect back.
    DidNotRecur,
    /// Other side effects of the finding's kind.
    AlsoBlocked {
        calls: Vec<String>,
        unnamed: usize,
    },
    /// This machine's own build doesn't show it.
    OnlyOnTarget,
    /// The imported test that the input is from.
    Vector {
        number: u64,
        file: String,
        expected: dissent_oracles::Status,
    },

    // Timing.
    /// Only the new side's traces part there, but an earlier branch hid a part of the old side's.
    MayHaveBeenHidden,
    /// Only the clock saw the leak, and it isn't shown to be over `SLIGHT_LEAK_NS`.
    SlightLeak {
        is_taint_clean: bool,
    },
    /// The same, where taint found nothing but isn't known to have seen the code that the clock measured.
    SlightLeakInUnseenCode,
    /// Only the clock saw the leak, and its size is too uncertain to judge it by.
    UnsizedLeak,
    /// The old side showed no leak, and timing the two together showed no growth.
    LeakNotShownToGrow,

    // Causes.
    /// The two sides ran under two releases of `host`, and the finding isn't traced to the crate under it.
    MayBeTheHosts {
        host: String,
        old: String,
        new: String,
    },

    /// None of these crates names a function or a type that shows the change.
    NotMet {
        dependents: Vec<String>,
    },

    /// Only the project's tests, examples and benches need the crate.
    OnlyForDevelopment,

    // Acceptances.
    Accepted {
        reason: String,
    },
    Lapsed(Lapse),
    /// The user lets findings of its kind pass.
    Allowed,
}

/// Why an acceptance of a finding's id doesn't hold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Lapse {
    OtherVersions {
        accepted: Vec<String>,
    },
    OtherSources {
        package: String,
    },
    /// It lists no sources, and its versions don't say what this crate's files were.
    NoDigest {
        package: String,
    },
    /// It lists no sources, and has an id that stood for every change under an adapter with no model.
    BlanketId {
        id: String,
    },
    Expired {
        on: jiff::civil::Date,
    },
}
