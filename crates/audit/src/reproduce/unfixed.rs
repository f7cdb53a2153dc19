//! Reproduces an advisory that has no fix. With nothing to compare a release with, only a failure can show its fault.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use dissent_engine::advisory_db::{Advisory, Category};
use dissent_engine::campaign::{Budget, Campaign, Lineup};
use dissent_engine::output::Output;
use dissent_engine::session::Session;
use dissent_engine::subject::Subject;
use dissent_engine::timing::depth;
use dissent_oracles::calls::{Calls, Interface};
use dissent_oracles::{Kind, Status};
use dissent_results::{Fault, Finding, Note, Report, Skip, Step, Unit, View};
use dissent_subjects::{Origin, Recipe};
use semver::Version;

use super::named::{calls, check_of, functions_of};
use super::project::{project_note, versions_in_project};
use crate::context::AdvisoryText;
use crate::generated::{self, Focus, Preparation, is_same_function};
use crate::plan::{Job, Recipes, Role};

const SEARCH_TIME: Duration = Duration::from_secs(20);

/// `releases` are all of the crate's.
pub fn run(
    session: &Session,
    advisory: &Advisory,
    releases: &[Version],
    out: &Path,
    report: &mut Report,
) -> Result<()> {
    let (id, package) = (advisory.id(), advisory.metadata.package.as_str());
    let is_notice = advisory.metadata.informational.as_ref().is_some_and(|it| it.is_unmaintained());
    ensure!(!is_notice, "{id} says that {package} is unmaintained, which is no fault to reproduce");
    let affects = |version: &Version| advisory.versions.is_vulnerable(version);
    let release = releases.iter().filter(|it| affects(it)).max_by_key(|it| (it.pre.is_empty(), *it));
    let release =
        release.with_context(|| format!("{id} affects no release of {package} that can be fetched"))?;
    let unit = Unit::new(Step::Fault).part(id);
    report.ledger.plan(&unit);
    let in_project = versions_in_project(package)?;
    let is_affected = in_project.iter().flatten().any(affects);
    report.view = View::Full;
    report.product = Some(check_of(advisory, in_project.is_some().then_some(is_affected)));

    let text =
        AdvisoryText { functions: functions_of(advisory), description: advisory.description().to_owned() };
    let subject = build(session, package, release, &text.functions)?;
    search(&Lineup::new(session, Calls::bare(), None, vec![subject]), &text, out, report)?;

    // Any crate has calls that panic by design, and none of those is news.
    let wanted = Symptoms::of(advisory);
    for other in report.findings.extract_if(.., |finding| !wanted.include(finding)) {
        other.file.iter().try_for_each(std::fs::remove_file)?;
    }
    report.findings.iter_mut().for_each(|finding| finding.fails = is_affected);
    let release = format!("{package} {release}");
    if report.findings.is_empty() {
        report.ledger.fail(&unit, Fault::NotShown { release });
        report.note(Note::OnlyFailuresShow);
    } else {
        report.ledger.ran(&unit, 1);
        report.ledger.excuse_failures(&Skip::FaultShown);
        let is_called = |name: &String| report.findings.iter().any(|finding| calls(finding, name));
        let through = text.functions.into_iter().filter(is_called).collect();
        report.note(Note::FailsUnfixed { release, through });
    }
    // The advisory may name a fix that the registry lacks.
    let fixed = advisory.versions.patched().first().and_then(|patched| patched.comparators.first());
    let fixed = fixed.map(|it| Version::new(it.major, it.minor.unwrap_or(0), it.patch.unwrap_or(0)));
    report.note(project_note(package, fixed.as_ref(), in_project.as_deref(), affects));
    Ok(())
}

/// The release under a generated harness, which holds the named functions if they can be called.
fn build(session: &Session, package: &str, release: &Version, functions: &[String]) -> Result<Subject> {
    let origin = Origin::Release(release.clone());
    let today = Recipe { origin, source_settings: session.mirrors.clone(), ..Recipe::default() };
    let earlier = generated::recipe_of_its_time(session, &session.workshop.inspect(package, &today)?, &today);
    let recipes = [today, earlier].map(|recipe| Recipes { old: recipe.clone(), new: recipe });
    let job = Job::generated(package, Role::Generated(0), recipes.into(), Vec::new(), &[package.to_owned()]);
    let mut subject = match generated::prepare(session, &job, &Focus { functions, ..Focus::default() }, false)
    {
        Preparation::Ready { sides, .. } => sides.new_side().clone(),
        Preparation::Failed { failure, .. } => return Err(failure.error),
        Preparation::Skipped { why: Skip::Unbuildable { message }, .. } => {
            bail!("no harness builds for {package} {release}: {message}")
        }
        Preparation::Skipped { .. } => bail!(
            "{package} {release} has no safe function to call; write an advisory's `.toml` file with a `test`"
        ),
    };
    let interface = subject.library.interface.as_deref().cloned().unwrap_or_default();
    subject.library = subject.library.with_interface(Interface { stands_alone: true, ..interface });
    Ok(subject)
}

fn search(lineup: &Lineup, advisory: &AdvisoryText, out: &Path, report: &mut Report) -> Result<()> {
    let (output, seed) = (Output::open(out, report)?, fastrand::u32(..).into());
    report.seed = Some(seed);
    let (aim, budget) = (generated::aim(lineup, &[], Some(advisory)), Budget::of_time(SEARCH_TIME, seed));
    let campaign = Campaign::run_with_causes(lineup, budget, aim.clone(), None, &output, report)?;
    depth::check(lineup, &campaign.programs(), &aim.functions, seed, &output, report)
}

/// The failures that may be an advisory's fault.
struct Symptoms {
    functions: Vec<String>,
    is_denial_of_service: bool,
}

impl Symptoms {
    fn of(advisory: &Advisory) -> Self {
        let is_denial_of_service = advisory.metadata.categories.contains(&Category::DenialOfService);
        Symptoms { functions: functions_of(advisory), is_denial_of_service }
    }

    /// Safe Rust may panic, take long or ask for too much memory, so those count only where the advisory is about
    /// that, and in a function that it names. A memory fault may come well after the call that caused it.
    fn include(&self, finding: &Finding) -> bool {
        let crash = finding.observed.as_ref().filter(|answer| answer.status == Status::Crash);
        if crash.is_some_and(|answer| is_memory_fault(&answer.detail)) {
            return self.functions.is_empty() || self.functions.iter().any(|name| calls(finding, name));
        }
        let is_named = |own: &String| self.functions.iter().any(|path| is_same_function(path, own));
        self.is_denial_of_service
            && matches!(finding.kind, Kind::Crash | Kind::Hang)
            && finding.function.as_ref().is_some_and(is_named)
    }
}

/// An abort may be a double free, but is most often a refused allocation.
fn is_memory_fault(how_it_ended: &str) -> bool {
    ["SIGSEGV", "SIGBUS", "SIGILL"].iter().any(|signal| how_it_ended.contains(signal))
}

#[cfg(test)]
mod tests {
    use dissent_oracles::Outcome;

    use super::*;

    #[test]
    fn a_failure_counts_only_if_it_may_be_what_the_advisory_describes() {
        let panic = (Kind::Crash, Status::Panic, "index out of bounds");
        let stray = (Kind::Crash, Status::Crash, "ended by SIGSEGV");
        let full = (Kind::Crash, Status::Crash, "ended by SIGABRT");
        // What happened and where, the function that is named, whether it is a denial of service.
        let table = [
            (panic, "a::parse", Some("a::parse"), true, true),
            (panic, "a::parse", Some("a::parse"), false, false),
            (panic, "a::get", Some("a::parse"), true, false),
            (panic, "a::get", None, true, false),
            (stray, "a::parse", Some("a::parse"), false, true),
            (stray, "a::get", Some("a::parse"), false, false),
            (stray, "a::get", None, false, true),
            (full, "a::parse", Some("a::parse"), true, true),
            (full, "a::parse", Some("a::parse"), false, false),
        ];
        for ((kind, status, detail), function, named, is_denial_of_service, expected) in table {
            let outcome = Outcome { status, detail: detail.to_owned(), ..Outcome::ok(Vec::new()) };
            let finding = Finding {
                observed: Some((&outcome).into()),
                function: Some(function.to_owned()),
                ..Finding::bare(String::new(), kind, "", "")
            };
            let symptoms =
                Symptoms { functions: Vec::from_iter(named.map(str::to_owned)), is_denial_of_service };
            assert_eq!(symptoms.include(&finding), expected, "{detail} in {function}, {named:?}");
        }
    }
}
