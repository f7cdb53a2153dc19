//! A finding's summary, explanation and remark.

use dissent_results::{Deed, Disposition, Finding, GrowthRate, Lapse, Remark};

use super::{powers, timing};

/// A finding that was read from a file has no deed, and keeps the words that it was stored with.
pub fn fill_in(finding: &mut Finding) {
    if let Some(deed) = &finding.deed {
        let is_new = finding.is_change && finding.status != Disposition::Shared;
        let summary = format!("{}{}", if is_new { "now " } else { "" }, summary(deed, finding));
        finding.explanation = explanation(deed, finding);
        finding.summary = summary;
    }
    if let Some(evidence) = finding.timing.as_mut().filter(|evidence| !evidence.observations.is_empty()) {
        evidence.remarks = evidence.observations.iter().map(timing::observation).collect();
    }
    if !finding.remarks.is_empty() {
        finding.remark = Some(finding.remarks.iter().map(remark).collect::<Vec<_>>().join(" "));
    }
}

/// What the subject does, to follow its name.
pub fn summary(deed: &Deed, finding: &Finding) -> String {
    match deed {
        // Answers.
        Deed::Answers | Deed::ContradictsVector => answer(finding).to_owned(),
        Deed::BreaksProperty => offence(finding),
        Deed::AnswersAfterEarlierCalls => format!("{} after earlier calls", answer(finding)),
        Deed::PassesItsOwnTest => "passes a test of its own that the affected release fails".to_owned(),
        Deed::Races => "answers differently from several threads".to_owned(),
        Deed::HasSideEffect => side_effect(finding).to_owned(),

        // Timing.
        Deed::Leaks => timing::leaks(finding),
        Deed::ChangesCost { shift, laxer } => timing::changes_cost(*shift, laxer.as_deref()),
        Deed::TakesAtWorst { taken_ns } => timing::takes_at_worst(*taken_ns, finding),
        Deed::UsesOtherThreads => "uses other threads".to_owned(),
        Deed::Grows(GrowthRate { exponents: Some(_), .. }) => {
            "slows down more steeply as its input grows".to_owned()
        }
        Deed::Grows(rate) => format!("takes {:.1} times as long", rate.new_ns / rate.old_ns),

        // Benchmarks.
        Deed::FasterAndLaxer { share, class } => format!(
            "takes {:.0}% less time than the others, and accepts what they reject ({class})",
            (1.0 - share) * 100.0
        ),
        Deed::SlowsSteeply { baseline } => {
            format!("slows down more steeply than {baseline} as its input grows")
        }
        Deed::Shifts(shift) => {
            format!("{}, since {}", super::history::deed(shift), super::history::when(shift))
        }

        // Builds.
        Deed::FailsToBuildConfined => "fails to build under confinement".to_owned(),
        Deed::ChangesBuildCode => "runs other code at build time".to_owned(),
        Deed::ReachesOutInBuild { user: None } => format!("{} as it is built", side_effect(finding)),
        Deed::ReachesOutInBuild { user: Some(user) } => {
            format!("{} as {user} is built", side_effect(finding))
        }
        Deed::HasPower { power, targets, through } => {
            powers::summary(*power, finding.stage, targets, through)
        }
        Deed::LooksLike { locked } => format!("is a new dependency whose name is nearly that of {locked}"),
        Deed::RunsAtBuildTime { gained_by, script, .. } => {
            let what = if script.is_some() { "has a build script" } else { "is a procedural macro" };
            match gained_by {
                Some(gainer) => format!("is a new dependency of {gainer}, and {what}"),
                None => what.to_owned(),
            }
        }
    }
}

fn explanation(deed: &Deed, finding: &Finding) -> String {
    match deed {
        // Answers.
        Deed::AnswersAfterEarlierCalls => {
            "A fresh process gives the usual answer, so the library keeps state from call to call. Tests that make few calls won't see it.".to_owned()
        }
        Deed::PassesItsOwnTest => "The test came with the fix, and was put into a copy of each release.".to_owned(),
        Deed::Races => {
            "One call at a time gives the usual answer, so calls share state. Concurrent requests can get each other's data.".to_owned()
        }
        Deed::HasSideEffect if finding.class == "print" => "What a library prints ends up in logs, and may be a secret. Read the code that prints it.".to_owned(),
        Deed::HasSideEffect if finding.calls.is_some() => "The call was blocked. Read the code that makes it.".to_owned(),
        Deed::HasSideEffect => "The call was blocked. This primitive only computes, so read the code that makes it.".to_owned(),
        Deed::ContradictsVector => {
            "The subject answers as the profile does, and an imported file expects otherwise. Check the file, or choose the --profile that it was made for.".to_owned()
        }
        Deed::Answers | Deed::BreaksProperty => {
            let spec = dissent_oracles::primitive(&finding.primitive).map(|primitive| primitive.spec());
            // With no model there is one class, whatever changed code a finding's own names.
            spec.and_then(|spec| if spec.has_model() { spec.class(&finding.class) } else { spec.classes.first() }).map(|class| class.why.to_string()).unwrap_or_default()
        }

        // Timing.
        Deed::Leaks => timing::why_leaks_matter(&finding.class),
        Deed::ChangesCost { .. } => timing::WHY_COST_MATTERS.to_owned(),
        Deed::TakesAtWorst { .. } => timing::WHAT_WORST_MEANS.to_owned(),
        Deed::UsesOtherThreads => {
            "Its time by the clock hides work done elsewhere, and a thread can go on after the call has returned."
                .to_owned()
        }

        Deed::Grows(rate) => timing::growth(rate),

        // Benchmarks.
        Deed::FasterAndLaxer { .. } => "The time that it saves may be that of a check which the others make.".to_owned(),
        Deed::SlowsSteeply { .. } => "Its time grows faster than its input, so a long input can tie it up.".to_owned(),
        Deed::Shifts(shift) => format!(
            "No dependency, compiler or processor changed with it. Something else on the machine did, or the code behaves by the date or the place. It was seen in {}.",
            super::history::title(&shift.name)
        ),

        // Builds.
        Deed::FailsToBuildConfined => "The old side builds there, so the new one couldn't be compared with it. Its build may reach for files or the network. Read its build script and macros before you build it.".to_owned(),
        Deed::ChangesBuildCode => "It fails because --deny build-change was given.".to_owned(),
        Deed::ReachesOutInBuild { .. } => "The old release didn't. It was confined here, and won't be in an ordinary build.".to_owned(),
        Deed::HasPower { power, .. } => powers::explanation(*power, finding.stage).to_owned(),
        Deed::LooksLike { .. } => "Malicious crates are often named so. Check that it is the one that was meant.".to_owned(),
        Deed::RunsAtBuildTime { script, is_ordinary, .. } => format!(
            "{} Read its {} before you build it.",
            match is_ordinary {
                true => "It does only what is ordinary, and fails because --deny build-change was given.",
                false => "It does more than is ordinary, on every machine that compiles the crate, with that user's rights.",
            },
            script.as_deref().unwrap_or("source")
        ),
    }
}

fn remark(remark: &Remark) -> String {
    match remark {
        Remark::Catalogue { explanation } => explanation.clone(),

        // Searches.
        Remark::DidNotRecur => {
            "It was seen during the search, and this input alone doesn't bring it back.".to_owned()
        }
        Remark::AlsoBlocked { calls, unnamed: 0 } => format!("Also blocked: {}.", calls.join(", ")),
        Remark::AlsoBlocked { calls, unnamed } => {
            format!("Also blocked: {}, and {unnamed} more.", calls.join(", "))
        }
        Remark::OnlyOnTarget => "This machine's own build doesn't show it.".to_owned(),
        Remark::Vector { number, file, expected } => {
            format!("Test {number} of {file} expects {}.", expected.name())
        }

        // Timing.
        Remark::SlightLeakInUnseenCode => timing::slight_leak_in_unseen_code(),
        Remark::SlightLeak { is_taint_clean } => timing::slight_leak(*is_taint_clean),
        Remark::MayHaveBeenHidden => "The old side has that line too, and an earlier branch hid a part of its traces. So the leak isn't shown to be new, and doesn't fail.".to_owned(),
        Remark::UnsizedLeak => timing::UNSIZED_LEAK.to_owned(),
        Remark::LeakNotShownToGrow => timing::NOT_SHOWN_TO_GROW.to_owned(),

        // Causes.
        Remark::MayBeTheHosts { host, old, new } => format!(
            "No release of {host} admits both sides, so {host} changed too, from {old} to {new}. Nothing shows that the cause lies in the audited crate, so this doesn't fail. To judge it, run `dissent audit {host} {old} {new}`."
        ),

        Remark::NotMet { dependents } => format!(
            "This doesn't fail: nothing that shows it is named in the source of {}.",
            dependents.join(", ")
        ),

        Remark::Allowed => "Findings of this kind are allowed, so it doesn't fail.".to_owned(),
        Remark::OnlyForDevelopment => {
            "The crate is only for development: it isn't shipped, but it runs wherever the tests are built."
                .to_owned()
        }

        // Acceptances.
        Remark::Lapsed(why) => lapse(why),
        Remark::Accepted { reason } => format!("Accepted: {reason}"),
    }
}

fn lapse(why: &Lapse) -> String {
    match why {
        Lapse::OtherVersions { accepted } => {
            format!("It was accepted for {}, and that lapsed as the versions changed.", accepted.join(" to "))
        }
        Lapse::OtherSources { package } => {
            format!("Its acceptance has lapsed: the files of {package} are not those that were reviewed.")
        }
        Lapse::NoDigest { package } => format!(
            "Its acceptance has lapsed: it has no `sources`, and its versions don't say which files of {package} were reviewed. Review it, and accept it again."
        ),
        Lapse::BlanketId { id } => format!(
            "The acceptance of {id} has lapsed: an older dissent wrote it without `sources`, so it would have covered any change under this adapter. Review each change, and accept it by its own id."
        ),
        Lapse::Expired { on } => format!("Its acceptance expired on {on}."),
    }
}

/// What a subject does that it shouldn't, or didn't use to.
fn answer(finding: &Finding) -> &'static str {
    use dissent_oracles::Status;
    let expected = finding.expected.as_ref().map(|answer| answer.status);
    match (expected, finding.observed.as_ref().map_or(Status::Unsupported, |answer| answer.status)) {
        (Some(Status::Panic), Status::Ok | Status::Rejected) if finding.calls.is_some() => {
            "returns where it panicked"
        }
        (Some(Status::Crash), Status::Ok | Status::Rejected) if finding.calls.is_some() => {
            "returns where it crashed"
        }
        (Some(Status::Hang), Status::Ok | Status::Rejected) if finding.calls.is_some() => {
            "returns where it hung"
        }
        (Some(Status::Ok), Status::Ok) => "returns another value",
        (Some(Status::Rejected), Status::Rejected) => "returns other bytes with its refusal",
        (_, Status::Ok) => "accepts",
        (_, Status::Rejected) => "rejects",
        (_, Status::Unsupported) => "doesn't support",
        (_, Status::Panic) => "panics",
        (_, Status::Crash) => "crashes",
        (_, Status::Hang) => "hangs",
    }
}

fn offence(finding: &Finding) -> String {
    match finding.property.as_ref().map_or("a property", |property| &property.name) {
        "malleability" => "accepts two texts for one value".to_owned(),
        "route-agreement" => "disagrees with its own one-shot call".to_owned(),
        "batch-agreement" => "differs from its own verdicts one by one".to_owned(),
        "double-public-key-signing" => "signs with a public key that isn't the secret's".to_owned(),
        "determinism" => "differs from its own last answer".to_owned(),
        "deterministic-nonce" => "signs with a nonce that isn't RFC 6979's".to_owned(),
        "unique-nonces" => "signs two messages with one nonce".to_owned(),
        "uniform-nonces" => "signs with biased nonces".to_owned(),
        other => format!("breaks {other}"),
    }
}

fn side_effect(finding: &Finding) -> &'static str {
    match finding.class.as_str() {
        "file-read" => "reads a file",
        "file-write" => "writes a file",
        "socket" => "opens a socket",
        "process" => "starts or signals a process",
        "print" => "prints",
        _ => "makes a system call that no computation needs",
    }
}
