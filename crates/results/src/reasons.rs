//! Why a unit didn't run, or didn't finish.

use serde::{Deserialize, Serialize};

use crate::abridge::abridge;

/// The only reasons for which a unit that didn't run still passes. `docs/verdicts.md` lists them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "reason", rename_all = "kebab-case")]
pub enum Skip {
    /// `--no-timing` was given.
    NoTiming,
    /// `--no-build` was given.
    NoBuild,
    /// `--only` or `--skip` left it out.
    Narrowed,
    /// Compiler flags that both sides have, and that could name a file or a program.
    FlagsLeftOut { flags: Vec<String> },
    /// The project ships no library for the hash that this primitive rests on.
    NotUsed,
    /// Side effects are seen only in confined subjects.
    Unconfined,
    /// An optional tool or peer that the user didn't name.
    NotInstalled { name: String },

    /// No subject has this function, and the user didn't name it.
    NotOffered,
    /// A peer runs in its own process, where it can't be timed, raced or watched.
    Peer,
    /// The library's typical primitives take the slow checks in this one's place.
    CoveredBy { primitives: Vec<String> },

    /// The subject lacks the operation that the user named, which others have.
    OperationNotOffered,
    /// A peer that the user didn't name can't run here. `why` is the error.
    PeerMissing { why: String },
    /// The search ran with no feedback from some code. `why` is from the library's declaration.
    Unguided { why: String },
    /// The same for bundled C, for want of a compiler that can instrument it.
    UnguidedC,
    /// The new side lacks a route, so there is no new code to test by it.
    RouteGone,
    /// The old side answered none of the new one's cases of an operation, so that was judged alone.
    OnlyNewSide,
    /// A small part of the cases looked like those that killed the subject.
    Withheld { withheld: u64, answered: u64 },
    /// The old side disagrees with itself on some inputs. The others were compared.
    Varies { primitive: String, example: crate::finding::Call },
    /// No case has one right answer to hold repeated calls to.
    NoSteadyCase,
    /// A call stalled once or twice in the search, and never when it was repeated.
    PassingStall,
    /// These functions of a generated harness kept exhausting the machine or touching the system, on both sides.
    SetAside { functions: Vec<String> },
    /// The old side disagrees with itself on some calls of these functions.
    VaryingCalls { functions: Vec<String> },
    /// A generated harness showed something once and never again, in a crate whose old side does such things too.
    ByChance,

    /// The calls that it takes would last too long.
    TooSlow,
    /// The machine was too noisy for the measurement to tell.
    TooNoisy,
    /// No ordinary input gets an answer that is worth timing. The search reports wrong answers.
    NoUsableInput,
    /// The secret is what the call works out, as a plaintext is, so taint has no input to mark.
    ComputedSecret,

    /// A subject that nobody named doesn't build for the target, and in an audit neither side does.
    NotForTarget { message: String },
    /// An engine compiles WebAssembly again, so there is nothing to trace.
    CompiledAgain,
    /// On both sides, two traces with one secret differ.
    TraceVaries,

    /// Nothing that the compiler reads of a crate has changed.
    SameCode,
    /// A crate is locked for another target or feature.
    NotCompiled,
    /// No adapter calls a crate, a harness wasn't to be generated, and nobody required it.
    NoAdapter,
    /// Our adapters for a crate cover other releases, so a generated harness takes their place.
    NotCovered { version: String, covered: String },
    /// The old side holds a malicious release, which is never built.
    OldSideIsMalicious,
    /// No crate that both sides have, and that is quick to build, runs this macro or this helper of build scripts.
    NoSmallUser,
    /// A procedural macro runs only in the compiler.
    Macro,
    /// The two releases share no safe function that can be called.
    NothingCallable,
    /// A generated harness builds on neither side.
    Unbuildable { message: String },
    /// Earlier harnesses left this one no changed line to reach.
    NotNeeded,
    /// It didn't finish, but `reproduce` has shown the advisory's fault.
    FaultShown,
    /// A crate was compared, and none of its changed lines ran.
    NoChangedLineRan,
    /// One of our adapters, which nobody asked for, doesn't fit even the old side.
    AdapterUnfit { message: String },
    /// Only one of the two releases has it.
    OnOneSide,
    /// Both sides crash when fully optimised, so their times say nothing.
    CrashesWhenOptimised,
    /// `bisect` couldn't try this release, and says so if the change may lie in it.
    SteppedOver { error: String },

    /// What an earlier run listed as untested and passing, in its words.
    Recorded { why: String },
}

/// Why a unit failed. Each makes the run incomplete.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "reason", rename_all = "kebab-case")]
pub enum Fault {
    Interrupted,
    /// An error, as the library or tool that raised it put it.
    Error {
        message: String,
    },

    // Audits.
    /// The crate is required, and no adapter calls it.
    NoAdapter {
        package: String,
    },
    RequiredButNotCompiled,
    /// The project's toolchain can't be used, so the default one was. `message` says why.
    OtherToolchain {
        message: String,
    },
    /// Compiler flags that only one side has, and that aren't safe to pass on.
    FlagsChanged {
        flags: Vec<String>,
    },
    /// The crate is required, and none of its code ran under these libraries.
    NeverRan {
        under: Vec<String>,
    },
    /// Another unit that the crate's comparison needs has failed.
    HarnessFailed,
    /// The crate is required, and offers nothing that can be called.
    NothingCallable,
    /// The audit reached its overall limit first.
    OutOfTime {
        limit_seconds: u64,
    },
    /// `--require-reach` was given.
    Unreached {
        places: usize,
    },
    /// `--require-reach` was given for a peer.
    NoSource,

    // Searches.
    NoComparison,
    NoAnswer,
    NeverAccepted,
    /// No subject has the operation that the user named.
    NotOffered,
    OnlyOldSide,
    NoPeer,
    /// The subject kept dying, and was given no more cases.
    SetAside,
    Withheld {
        withheld: u64,
        answered: u64,
    },
    /// The old side disagrees with itself on every input that it accepts.
    AlwaysVaries,
    /// What the search saw didn't show again.
    Unconfirmed {
        observed: dissent_oracles::Status,
    },
    /// A fault of the new side shows too seldom to tell whether the old one has it.
    TooRare,
    /// Leads that gave no finding kept coming, and some weren't followed.
    TooManyLeads,
    /// There are failing findings, and no time was left for the other leads.
    TooManyChanges,
    TooManySideEffects,
    NoOverlap,
    /// A worker died outside any call.
    WorkerLost {
        how: String,
    },
    WorkerDidNotStop,
    /// A peer died on a batch, and on none of its cases alone.
    PeerLost {
        peer: String,
        how: String,
    },
    NoVectorAnswered,
    /// The user named a target, and nothing was compared on it.
    NothingOnTarget,

    // Measurements.
    Inconclusive,
    /// A control that leaks on purpose showed no leak.
    ControlUnseen,
    NoSecretOffered,
    OperationNotOffered,

    // Benchmarks.
    NothingMeasured,
    WrongAsTimed,
    /// With no model, the first subject's answer stands for the right one.
    UnlikeFirstSubject,
    /// In SP1 the subject, or its fork, gave another answer than the host's, or none. `said` may be empty.
    WrongInSp1 {
        guest: String,
        said: String,
    },
    OutOfCycles {
        limit: u64,
    },

    // Gates.
    NoLibrary,
    /// `dissent.toml` requires a crate that the project uses, and no adapter calls it.
    NoAdapterFor {
        name: String,
    },

    // Stored files.
    NoFinishedRun,
    RunFailed {
        error: String,
    },
    Missing,
    /// An advisory's fault didn't show on the release that has it.
    NotShown {
        release: String,
    },
    StillShown {
        release: String,
    },
    /// A finding shows on every release that could be tried.
    ShownThroughout {
        oldest: String,
        newest: String,
    },
    /// What an earlier run listed as untested and failing, in its words.
    Recorded {
        why: String,
    },
}

impl Fault {
    /// With the whole chain of causes, if it is an `anyhow` error.
    pub fn error(error: impl std::fmt::Display) -> Self {
        Fault::Error { message: abridge(&format!("{error:#}")) }
    }
}
