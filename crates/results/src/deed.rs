//! What a finding says, before it is put into words.

/// What a subject was seen to do. A finding's `summary` and `explanation` are worded from it.
#[derive(Clone, Debug, PartialEq)]
pub enum Deed {
    // Answers.
    /// It gives `observed` where `expected` was due.
    Answers,
    /// It breaks the finding's `property`.
    BreaksProperty,
    AnswersAfterEarlierCalls,
    Races,
    /// The finding's class says of what kind.
    HasSideEffect,
    /// It answers as the profile does, and an imported file expects otherwise.
    ContradictsVector,

    // Timing.
    UsesOtherThreads,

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
    /// The crate runs code at build time. `gained_by` is the changed crate that brought it in, if it is new.
    RunsAtBuildTime {
        gained_by: Option<String>,
        script: Option<String>,
    },
    FailsToBuildConfined,
}

/// A finding's `remark` is worded from these.
#[derive(Clone, Debug, PartialEq)]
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
    /// The imported test that the input is from.
    Vector {
        number: u64,
        file: String,
        expected: dissent_oracles::Status,
    },

    // Acceptances.
    Accepted {
        reason: String,
    },
    Lapsed(Lapse),
}

/// Why an acceptance of a finding's id doesn't hold.
#[derive(Clone, Debug, PartialEq)]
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
