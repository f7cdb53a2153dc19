//! The units that didn't run, in words.

use dissent_results::{End, Fault, Ledger, Skip, Step, Unit, Untested};

use crate::page::{plural, some_of};
use crate::values;

const NOTHING_CALLABLE: &str = "the two releases share no safe function that can be called";

/// Every unit that didn't run to its end. Two that read alike are listed once.
pub fn untested(ledger: &Ledger) -> Vec<Untested> {
    let mut list = Vec::new();
    for entry in ledger.entries() {
        let why = match &entry.end {
            End::Ran { .. } | End::Skipped(Skip::NotNeeded) => continue,
            End::Open => "the run ended before it was done".to_owned(),
            End::Skipped(reason) => skip(reason),
            End::Failed(reason) => fault(reason),
        };
        let untested = Untested { what: unit(&entry.unit), why, fails: entry.end.fails() };
        if !list.contains(&untested) {
            list.push(untested);
        }
    }
    list
}

pub fn unit(unit: &Unit) -> String {
    let owner = unit.subject.as_ref().or(unit.package.as_ref());
    let names = [owner, unit.primitive.as_ref(), unit.part.as_ref()];
    let name = names.into_iter().flatten().cloned().collect::<Vec<_>>().join(" ");
    let (step, link) = match unit.step {
        Step::Command if name.is_empty() => return "the rest of the run".to_owned(),
        Step::Command | Step::Compare | Step::Build | Step::Search | Step::Emulate => return name,
        Step::Lead | Step::Import | Step::Replay | Step::Load => return name,
        Step::Read => ("the source", "of"),
        Step::Powers if name.is_empty() => {
            return "the powers of crates for other platforms and features".to_owned();
        }
        Step::Powers => ("the powers", "of"),
        Step::Watch => ("the build-time code", "of"),
        Step::Toolchain => ("the project's own build", "with"),
        Step::Reach => ("the changed lines", "of"),
        Step::Coverage => ("coverage", "in"),
        Step::Peers => ("the peers", "of"),
        Step::Sweep => ("the uninstrumented builds", "of"),
        Step::Threads => ("calls from several threads", "to"),
        Step::Repeats => ("thousands of calls", "to"),
        Step::SideEffects => ("side effects", "of"),
        Step::Leak => ("leaks by timing", "in"),
        Step::Taint => ("leaks by taint", "in"),
        Step::Trace => ("leaks by traces", "in"),
        Step::Cost if name.is_empty() => return "costs".to_owned(),
        Step::Cost => ("the cost", "of"),
        Step::Count => ("instruction counts", "of"),
        Step::Cycles => ("the cycles in SP1", "of"),
        Step::Shard => return format!("shard {name}"),
        Step::Fault => ("the fault", "of"),
        Step::Fix => ("the fix", "of"),
        Step::Bisect => return format!("a release of {name} without it"),
        Step::Write => ("the saving", "of"),
    };
    if name.is_empty() { step.to_owned() } else { format!("{step} {link} {name}") }
}

pub fn skip(reason: &Skip) -> String {
    match reason {
        Skip::NoTiming => "--no-timing was given".to_owned(),
        Skip::NoBuild => "--no-build was given".to_owned(),
        Skip::Narrowed => "--only or --skip left it out".to_owned(),
        Skip::FlagsLeftOut { flags } => {
            format!("only known flags are passed to the compiler, and not {}", flags.join(" "))
        }
        Skip::NotUsed => "the project ships no library for its hash".to_owned(),
        Skip::Unconfined => "they are seen only in confined subjects".to_owned(),
        Skip::NotInstalled { name } => format!("{name} is not installed"),

        Skip::NotOffered => "no subject offers it".to_owned(),
        Skip::Peer => "a peer runs in a process of its own, which is neither timed nor watched".to_owned(),
        Skip::CoveredBy { primitives } => format!("the library is checked on {}", primitives.join(", ")),

        Skip::OperationNotOffered => "it doesn't offer the operation".to_owned(),
        Skip::PeerMissing { why } | Skip::Unguided { why } => why.clone(),
        Skip::UnguidedC => {
            "the C compiler can't instrument bundled code; that takes GCC 12 or Clang 13".to_owned()
        }
        Skip::RouteGone => "only the old side offers this route".to_owned(),
        Skip::OnlyNewSide => "the old side answered none of its cases, so it was judged alone".to_owned(),
        Skip::Withheld { withheld, answered } => withheld_cases(*withheld, *answered),
        Skip::Varies { primitive, example } => format!(
            "inputs such as {} couldn't be compared, as the old side's answer to them varies",
            values::fields(primitive, example, false)
        ),
        Skip::NoSteadyCase => "no case gave a steady answer to hold the calls to".to_owned(),
        Skip::PassingStall => {
            "a call took over a second in the search, and never when it was tried again".to_owned()
        }

        Skip::SetAside { functions } => {
            format!(
                "on both sides, these kept blocking, exhausting memory or touching the system: {}",
                some_of(functions, 3)
            )
        }
        Skip::VaryingCalls { functions } => {
            format!("the old side's answer varies in {}", some_of(functions, 3))
        }
        Skip::ByChance => {
            "it showed once and never again, and the old side too does things by chance".to_owned()
        }

        Skip::TooSlow => "its calls would take too long".to_owned(),
        Skip::TooNoisy => "the measurement was too noisy to tell".to_owned(),
        Skip::ComputedSecret => "the call works this secret out, so only the clock can test it".to_owned(),
        Skip::NoUsableInput => {
            "no ordinary input gets the right answer, or the same one on both sides".to_owned()
        }

        Skip::NotForTarget { message } => format!("it doesn't build for that target\n{message}"),
        Skip::CompiledAgain => {
            "an engine compiles WebAssembly again, so its instructions aren't those that run".to_owned()
        }
        Skip::TraceVaries => "its trace differs from run to run, even with one secret".to_owned(),

        Skip::SameCode => "nothing that the compiler reads has changed".to_owned(),
        Skip::NotCompiled => "locked, but not compiled for this target and these features".to_owned(),
        Skip::NoAdapter => "no adapter calls it".to_owned(),
        Skip::NotCovered { version, covered } => format!("its adapters cover {covered}, and not {version}"),
        Skip::OldSideIsMalicious => "the old side holds a malicious release, which is never built".to_owned(),
        Skip::NoSmallUser => "it was read, and not run: no crate that uses it is quick to build".to_owned(),
        Skip::Macro => "it is a procedural macro, which runs only in the compiler".to_owned(),
        Skip::NothingCallable => NOTHING_CALLABLE.to_owned(),
        Skip::Unbuildable { message } => format!("neither side builds here\n{message}"),
        Skip::FaultShown => "it didn't finish, but the advisory's fault has shown".to_owned(),
        Skip::NotNeeded => "no changed line was left for it to reach".to_owned(),
        Skip::NoChangedLineRan => "none of its changed lines ran".to_owned(),
        Skip::AdapterUnfit { message } => message.clone(),
        Skip::OnOneSide => "only one side offers it".to_owned(),
        Skip::CrashesWhenOptimised => "both sides crash when fully optimised".to_owned(),
        Skip::SteppedOver { error } => format!("stepped over: {error}"),

        Skip::Recorded { why } => why.clone(),
    }
}

fn withheld_cases(withheld: u64, answered: u64) -> String {
    let [withheld, all] = [withheld, withheld.saturating_add(answered)].map(crate::page::thousands);
    format!("{withheld} of {all} cases were kept from it, as they were like those that crashed or hung")
}

pub fn fault(reason: &Fault) -> String {
    match reason {
        Fault::Interrupted => "it was interrupted".to_owned(),
        Fault::Error { message } => message.clone(),

        // Audits.
        Fault::NoAdapter { package } => {
            format!(
                "no adapter calls it, and it must be tested; write one with `dissent init --adapter {package}`"
            )
        }
        Fault::RequiredButNotCompiled => {
            "dissent.toml requires it, and it isn't compiled for this target and these features"
                .to_owned()
        }
        Fault::OtherToolchain { message } => format!("{message}. The default compiler was used in its place"),
        Fault::FlagsChanged { flags } => {
            format!("only one side has {}, and only known flags are passed to the compiler; review that by hand", flags.join(" "))
        }
        Fault::NeverRan { under } => format!("none of its code ran under {}", under.join(" or ")),
        Fault::HarnessFailed => "a step of its comparison failed".to_owned(),
        Fault::NothingCallable => {
            format!("it must be tested, and {NOTHING_CALLABLE}; write an adapter with `dissent init --adapter NAME`")
        }
        Fault::OutOfTime { limit_seconds } => {
            format!("the audit reached its limit of {} min first; allow more with --limit", limit_seconds.div_ceil(60))
        }
        Fault::Unreached { places } => {
            format!("changed code never ran in {}, and --require-reach was given", plural(*places, "place"))
        }
        Fault::NoSource => "a peer's source isn't read, and --require-reach was given".to_owned(),

        // Searches.
        Fault::NoAnswer => "its adapter answered no case".to_owned(),
        Fault::NeverAccepted => "no subject ever answered `ok`; search for longer, or give the adapter seeds".to_owned(),
        Fault::NotOffered => "no subject offers it".to_owned(),
        Fault::OnlyOldSide => "only the old side offers it".to_owned(),
        Fault::NoPeer => "none is installed".to_owned(),
        Fault::SetAside => "it was set aside part of the way through, as it kept crashing or hanging".to_owned(),
        Fault::Withheld { withheld, answered } => withheld_cases(*withheld, *answered),
        Fault::AlwaysVaries => {
            "the old side's answer varies on every input that it accepts; leave what varies out of the adapter's answer".to_owned()
        }
        Fault::Unconfirmed { observed } => format!(
            "a call went wrong in the search ({}), and didn't again in a fresh process",
            observed.name()
        ),
        Fault::TooRare => "the new side has a fault that shows too seldom to tell whether the old side has it".to_owned(),
        Fault::TooManyLeads => "more leads came than could be followed, and those that were showed nothing new".to_owned(),
        Fault::TooManyChanges => "there were more changes than could be looked into; allow more --time".to_owned(),
        Fault::TooManySideEffects => "there were too many different ones to look into them all".to_owned(),
        Fault::NoOverlap => "the calls never overlapped; run it on a machine that is less busy".to_owned(),
        Fault::WorkerLost { how } => {
            format!("a worker was lost between two calls, {how}; a subject may have damaged its memory")
        }
        Fault::WorkerDidNotStop => "a worker didn't stop when told to; a subject may have damaged its memory".to_owned(),
        Fault::PeerLost { peer, how } => format!("{peer} failed on a batch, and on no case of it alone: {how}"),
        Fault::NothingOnTarget => "nothing was compared on that target".to_owned(),
        Fault::NoVectorAnswered => "no subject answered a test of it that has a firm result".to_owned(),
        Fault::NoComparison => "no case was compared".to_owned(),

        // Measurements.
        Fault::Inconclusive => "the run was too short or too noisy to tell; allow more --time".to_owned(),
        Fault::ControlUnseen => "this control leaks, and that went unseen".to_owned(),
        Fault::NoSecretOffered => "no subject offers an operation with a secret".to_owned(),
        Fault::OperationNotOffered => "it doesn't offer the operation".to_owned(),

        // Benchmarks.
        Fault::NothingMeasured => "nothing was measured".to_owned(),
        Fault::WrongAsTimed => "it gave a wrong answer as it was timed; look into that with `dissent fuzz`".to_owned(),
        Fault::UnlikeFirstSubject => "it doesn't give the first subject's answer on ordinary input".to_owned(),
        Fault::WrongInSp1 { guest, said } if said.is_empty() => {
            format!("in SP1, {guest} doesn't give the host's answer, so no cycles are counted")
        }
        Fault::WrongInSp1 { guest, said } => {
            format!("in SP1, {guest} doesn't give the host's answer, so no cycles are counted: {said}")
        }
        Fault::OutOfCycles { limit } => {
            format!("it hadn't answered after {limit} cycles; try a smaller --size or --batch")
        }

        // Gates.
        Fault::NoLibrary => {
            "it uses no library that could be tested; write an adapter with `dissent init --adapter NAME`"
                .to_owned()
        }
        Fault::NoAdapterFor { name } => format!(
            "dissent.toml requires it, and no adapter calls it; write one with `dissent init --adapter {name}`"
        ),

        // Stored files.
        Fault::NoFinishedRun => "it holds no finished run".to_owned(),
        Fault::RunFailed { error } => format!("its run failed: {error}"),
        Fault::Missing => "it is missing".to_owned(),
        Fault::NotShown { release } => format!("it didn't show on {release}"),
        Fault::StillShown { release } => format!("the fault shows on {release} too"),
        Fault::ShownThroughout { oldest, newest } => {
            format!("it shows on {oldest} and on {newest}, the oldest and the newest that can be tested")
        }
        Fault::Recorded { why } => why.clone(),
    }
}
