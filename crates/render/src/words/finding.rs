//! A finding's summary, explanation and remark.

use dissent_results::{Deed, Disposition, Finding, Lapse, Remark};

/// A finding that was read from a file has no deed, and keeps the words that it was stored with.
pub fn fill_in(finding: &mut Finding) {
    if let Some(deed) = &finding.deed {
        let is_new = finding.is_change && finding.status != Disposition::Shared;
        let summary = format!("{}{}", if is_new { "now " } else { "" }, summary(deed, finding));
        finding.explanation = explanation(deed, finding);
        finding.summary = summary;
    }
    if !finding.remarks.is_empty() {
        finding.remark = Some(finding.remarks.iter().map(remark).collect::<Vec<_>>().join(" "));
    }
}

/// What the subject does, to follow its name.
pub fn summary(deed: &Deed, finding: &Finding) -> String {
    match deed {
        // Answers.
        Deed::Answers => answer(finding).to_owned(),

        // Timing.
        Deed::UsesOtherThreads => "uses other threads".to_owned(),

        // Builds.
        Deed::FailsToBuildConfined => "fails to build under confinement".to_owned(),
        Deed::RunsAtBuildTime { gained_by, script } => {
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
        Deed::Answers => {
            let spec = dissent_oracles::primitive(&finding.primitive).map(|primitive| primitive.spec());
            spec.and_then(|spec| spec.class(&finding.class)).map(|class| class.why.to_string()).unwrap_or_default()
        }

        // Timing.
        Deed::UsesOtherThreads => {
            "Its time by the clock hides work done elsewhere, and a thread can go on after the call has returned."
                .to_owned()
        }

        // Builds.
        Deed::FailsToBuildConfined => "The old side builds there, so the new one couldn't be compared with it. Its build may reach for files or the network. Read its build script and macros before you build it.".to_owned(),
        Deed::RunsAtBuildTime { script, .. } => format!(
            "Such code runs on every machine that compiles the crate, with that user's rights. Read its {} before you build it.",
            script.as_deref().unwrap_or("source")
        ),
    }
}

fn remark(remark: &Remark) -> String {
    match remark {
        Remark::Catalogue { explanation } => explanation.clone(),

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
            "The acceptance of {id} has lapsed: it has no `sources`, and stood for any change under this adapter. Review each change, and accept it by its own id."
        ),
        Lapse::Expired { on } => format!("Its acceptance expired on {on}."),
    }
}

/// What a subject does that it shouldn't, or didn't use to.
fn answer(finding: &Finding) -> &'static str {
    use dissent_oracles::Status;
    let expected = finding.expected.as_ref().map(|answer| answer.status);
    match (expected, finding.observed.as_ref().map_or(Status::Unsupported, |answer| answer.status)) {
        (Some(Status::Ok), Status::Ok) => "returns another value",
        (Some(Status::Rejected), Status::Rejected) => "returns other bytes with its refusal",
        (_, Status::Ok) => "accepts",
        (_, Status::Rejected) => "rejects",
        (_, Status::Unsupported) => "gives no answer",
        (_, Status::Panic) => "panics",
        (_, Status::Crash) => "crashes",
        (_, Status::Hang) => "hangs",
    }
}
