//! Reproduces an advisory that only names releases and functions, by an audit of its fix.

use std::mem::take;
use std::path::Path;

use anyhow::{Context, Result};
use dissent_engine::advisory_db::{Advisory, Category};
use dissent_engine::options::{SearchOptions, TimingOptions};
use dissent_engine::session::Session;
use dissent_engine::timing::cost::DEFAULT_THRESHOLD;
use dissent_oracles::{Kind, Status};
use dissent_results::{
    AdvisoryCheck, Answer, Disposition, Fault, Finding, Note, Product, Report, Skip, Step, Unit,
};
use dissent_source::words_of;
use dissent_subjects::Origin;
use dissent_subjects::lockfile::compatible;
use semver::Version;

use super::fix_tests;
use super::project::{project_note, versions_in_project};
use crate::command::{Target, audit};
use crate::context::{AdvisoryText, AuditOptions, Harnesses};
use crate::generated::is_same_function;

/// A database's first fixed release is at times not the first. The second try goes back by up to so many.
const MOST_RELEASES_BACK: usize = 3;

struct Reproduction<'a> {
    advisory: &'a Advisory,
    /// The paths that it names.
    functions: Vec<String>,
    /// An audit uses up its session, so this gives another.
    open: &'a dyn Fn(&mut Report) -> Result<Session>,
    out: &'a Path,
}

pub fn run(
    session: Session,
    open: &dyn Fn(&mut Report) -> Result<Session>,
    advisory: &Advisory,
    out: &Path,
    report: &mut Report,
) -> Result<()> {
    let (id, package) = (advisory.id().to_string(), advisory.metadata.package.to_string());
    let affects = |version: &Version| advisory.versions.is_vulnerable(version);
    let unit = Unit::new(Step::Fault).part(&id);
    report.ledger.plan(&unit);
    let mut releases: Vec<Version> =
        session.workshop.releases(&package)?.into_iter().map(|it| it.version).collect();
    releases.sort();
    let [mut affected, fixed] = around_fix(&releases, affects)
        .with_context(|| format!("{id} has no fixed release of {package} to compare with an affected one"))?;
    let in_project = versions_in_project(&package)?;
    let is_affected = in_project.iter().flatten().any(affects);
    let functions = advisory.affected.iter().flat_map(|it| it.functions.keys()).map(ToString::to_string);
    let reproduction = Reproduction { advisory, functions: functions.collect(), open, out };
    report.product = Some(Product::Advisory(AdvisoryCheck {
        title: advisory.title().to_owned(),
        explanation: String::new(),
        url: if advisory.id().is_rustsec() {
            format!("https://rustsec.org/advisories/{id}")
        } else {
            String::new()
        },
        project_affected: in_project.is_some().then_some(is_affected),
        id,
    }));

    reproduction.try_releases(session, [&affected, &fixed], report)?;
    let is_missed = !reproduction.functions.is_empty() && reproduction.shown_through(report).is_empty();
    if let Some(earlier) = earlier_affected(&releases, &affected, affects).filter(|_| is_missed) {
        let mut second = Report { out: report.out.clone(), ..Report::default() };
        second.ledger.plan(&unit);
        reproduction.try_releases(open(&mut second)?, [earlier, &fixed], &mut second)?;
        if !reproduction.shown_through(&second).is_empty() {
            *report = Report { product: report.product.take(), view: take(&mut report.view), ..second };
            affected = earlier.clone();
        }
    }

    let release = format!("{package} {affected} against {fixed}");
    if report.findings.iter().any(is_shown) {
        let through = reproduction.shown_through(report);
        report.ledger.ran(&unit, 1);
        if !through.is_empty() {
            report.ledger.excuse_failures(&Skip::FaultShown);
        }
        report.note(Note::FixChanged { release, through });
    } else {
        report.ledger.fail(&unit, Fault::NotShown { release });
    }
    report.findings.iter_mut().for_each(|finding| finding.fails = is_affected && is_shown(finding));
    report.note(project_note(&package, Some(&fixed), in_project.as_deref(), affects));
    Ok(())
}

impl Reproduction<'_> {
    /// Searches, and then runs the fix's own tests if no named function has shown a difference.
    fn try_releases(&self, session: Session, releases: [&Version; 2], report: &mut Report) -> Result<()> {
        let package = self.advisory.metadata.package.as_str();
        let description = self.advisory.description().to_owned();
        let options = options(AdvisoryText { functions: self.functions.clone(), description });
        let [old, new] = releases.map(|version| Origin::Release(version.clone()));
        let target = Target::Pair { name: &package.parse()?, old: &old, new: &new };
        audit(session, target, &options, self.out, report)?;
        if self.shown_through(report).is_empty() {
            let found = fix_tests::run(&(self.open)(report)?, package, releases, &self.functions)?;
            report.findings.extend(found);
        }
        Ok(())
    }

    /// The named functions that show a difference which may be the advisory's.
    fn shown_through(&self, report: &Report) -> Vec<String> {
        let is_denial_of_service = self.advisory.metadata.categories.contains(&Category::DenialOfService);
        let may_be_it = |it: &&Finding| is_shown(it) && !(is_denial_of_service && only_the_fix_fails(it));
        let findings: Vec<&Finding> = report.findings.iter().filter(may_be_it).collect();
        let is_called = |name: &&String| findings.iter().any(|finding| calls(finding, name));
        self.functions.iter().filter(is_called).cloned().collect()
    }
}

fn is_shown(finding: &Finding) -> bool {
    finding.status <= Disposition::Accepted
        && !finding.kind.is_of_source()
        && (finding.kind != Kind::Cost || finding.fails)
}

/// The fixed release panics, crashes or hangs where the affected one answered. That mends no denial of service.
fn only_the_fix_fails(finding: &Finding) -> bool {
    let answers = |answer: &Answer| matches!(answer.status, Status::Ok | Status::Rejected);
    finding.expected.as_ref().is_some_and(answers) && finding.observed.as_ref().is_some_and(|it| !answers(it))
}

/// The last affected release and the one after it. Of several fixes, the latest that needs no new major version.
fn around_fix(sorted: &[Version], affects: impl Fn(&Version) -> bool) -> Option<[Version; 2]> {
    let fixes = sorted.windows(2).filter(|pair| affects(&pair[0]) && !affects(&pair[1]));
    let best = fixes.max_by_key(|pair| (pair[0].pre.is_empty(), compatible(&pair[0], &pair[1])))?;
    Some([best[0].clone(), best[1].clone()])
}

/// One of the same series as `last`.
fn earlier_affected<'a>(
    sorted: &'a [Version],
    last: &Version,
    affects: impl Fn(&Version) -> bool,
) -> Option<&'a Version> {
    let before = sorted.iter().rev().filter(|it| *it < last);
    before.take_while(|it| affects(it) && compatible(it, last)).take(MOST_RELEASES_BACK).last()
}

/// An advisory gives a function's whole path, and a program may call it as a method.
fn calls(finding: &Finding, function: &str) -> bool {
    if finding.function.as_ref().is_some_and(|own| is_same_function(function, own)) {
        return true;
    }
    finding.calls.as_ref().is_some_and(|code| is_called_in(code, function))
}

fn is_called_in(code: &str, function: &str) -> bool {
    let has = |wanted: &str| words_of(code).any(|word| word == wanted);
    let mut segments = function.rsplit("::");
    let name = segments.next().unwrap_or(function);
    let owner = segments.next().filter(|it| it.starts_with(char::is_uppercase));
    code.contains(&format!(".{name}(")) || (has(name) && owner.is_none_or(has))
}

fn options(advisory: AdvisoryText) -> AuditOptions {
    AuditOptions {
        search: SearchOptions {
            time: None,
            runs: None,
            jobs: None,
            seed: fastrand::u32(..).into(),
            from_stored: true,
        },
        timing: Some(TimingOptions { denies_cost: false, threshold: DEFAULT_THRESHOLD }),
        require_reach: false,
        builds: true,
        denies_build_change: false,
        allowed: Vec::new(),
        harnesses: Harnesses::Both,
        limit: None,
        only_plans: false,
        is_fresh: true,
        is_seeded: false,
        project: Default::default(),
        narrowing: Default::default(),
        shard: None,
        advisory: Some(advisory),
    }
}

#[cfg(test)]
mod tests {
    use dissent_oracles::Outcome;

    use super::*;

    #[test]
    fn the_fix_is_the_smallest_step_out_of_the_affected_releases() {
        let releases = ["0.9.0", "1.0.0", "1.0.1", "1.0.2", "2.0.0", "3.0.0"].map(|it| it.parse().unwrap());
        let around = |affected: &[&str]| {
            around_fix(&releases, |it| affected.contains(&&*it.to_string())).map(|[a, b]| format!("{a} {b}"))
        };
        assert_eq!(around(&["1.0.0", "1.0.1", "2.0.0"]).unwrap(), "1.0.1 1.0.2");
        assert_eq!(around(&["2.0.0"]).unwrap(), "2.0.0 3.0.0");
        assert_eq!(around(&["2.0.0", "3.0.0"]), None);
    }

    #[test]
    fn the_second_try_goes_back_within_the_affected_series() {
        let releases = ["0.5.9", "0.6.0", "0.6.1", "0.6.2", "0.6.3", "0.6.4"].map(|it| it.parse().unwrap());
        let earlier = |last: usize, first_affected: usize| {
            earlier_affected(&releases, &releases[last], |it| *it >= releases[first_affected])
                .map(Version::to_string)
        };
        assert_eq!(earlier(5, 0).unwrap(), "0.6.1");
        assert_eq!(earlier(2, 0).unwrap(), "0.6.0");
        assert_eq!(earlier(5, 4).unwrap(), "0.6.3");
        assert_eq!(earlier(1, 0), None);
    }

    #[test]
    fn a_namesake_of_a_named_function_is_not_it() {
        assert!(is_called_in("time::Date::parse(a, &b)", "time::Date::parse"));
        assert!(is_called_in("a.parse(b)", "time::Date::parse"));
        assert!(!is_called_in("time::format::parse(a)", "time::Date::parse"));
    }

    #[test]
    fn a_panic_that_the_fix_brings_mends_no_denial_of_service() {
        let of = |old: Outcome, new: Outcome| {
            let bare = Finding::bare(String::new(), Kind::Divergence, "", "");
            only_the_fix_fails(&Finding {
                expected: Some((&old).into()),
                observed: Some((&new).into()),
                ..bare
            })
        };
        let panic = || Outcome { status: Status::Panic, ..Outcome::ok(Vec::new()) };
        assert!(of(Outcome::decision(false), panic()));
        assert!(!of(panic(), Outcome::decision(false)));
        assert!(!of(Outcome::decision(true), Outcome::decision(false)));
    }
}
