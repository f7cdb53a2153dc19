//! Reproduces an advisory that only names releases and functions, by an audit of its fix.

use std::path::Path;

use anyhow::Result;
use dissent_engine::advisory_db::{Advisory, Category};
use dissent_engine::options::{SearchOptions, TimingOptions};
use dissent_engine::session::Session;
use dissent_engine::timing::cost::DEFAULT_THRESHOLD;
use dissent_oracles::{Kind, Status};
use dissent_results::{Answer, Disposition, Fault, Finding, Note, Report, Skip, Step, Unit};
use dissent_subjects::Origin;
use semver::Version;

use super::named::{calls, check_of, functions_of};
use super::pairs::Pairs;
use super::project::{project_note, versions_in_project};
use super::{fix_tests, recorded, unfixed};
use crate::command::{Target, audit};
use crate::context::{AdvisoryText, AuditOptions, Harnesses};
use crate::generated::is_same_function;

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
    let releases: Vec<Version> =
        session.workshop.releases(&package)?.into_iter().map(|it| it.version).collect();
    let ranges = Vec::from_iter(advisory.affected.iter().flat_map(|it| it.functions.values().flatten()));
    let has_faulty_function = |version: &Version| ranges.iter().any(|range| range.matches(version));
    let Some(pairs) = Pairs::choose(&releases, affects, has_faulty_function) else {
        return match dissent_engine::advisory::Advisory::named(&id) {
            Ok(ours) => recorded::run(&session, ours, out, report),
            Err(_) => unfixed::run(&session, advisory, &releases, out, report),
        };
    };
    report.ledger.plan(&unit);
    let in_project = versions_in_project(&package)?;
    let is_affected = in_project.iter().flatten().any(affects);
    let reproduction = Reproduction { advisory, functions: functions_of(advisory), open, out };
    report.product = Some(check_of(advisory, in_project.is_some().then_some(is_affected)));

    let [old, new] = reproduction.try_pairs(session, &pairs, &unit, report)?;
    let release = format!("{package} {old} against {new}");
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
    report.note(project_note(&package, Some(&pairs.usual[1]), in_project.as_deref(), affects));
    Ok(())
}

impl Reproduction<'_> {
    /// Fills the report from the usual pair, unless a named function shows the fault better on another.
    fn try_pairs<'p>(
        &self,
        session: Session,
        pairs: &'p Pairs,
        unit: &Unit,
        report: &mut Report,
    ) -> Result<&'p [Version; 2]> {
        let try_instead = |pair: &[Version; 2], report: &mut Report| -> Result<bool> {
            let mut other = Report::default();
            other.ledger.plan(unit);
            self.try_releases((self.open)(&mut other)?, pair.each_ref(), &mut other)?;
            let is_shown = !self.shown_through(&other).is_empty();
            if is_shown {
                *report = Report { product: report.product.take(), ..other };
            }
            Ok(is_shown)
        };
        self.try_releases(session, pairs.usual.each_ref(), report)?;
        // Only a named function can say that another pair shows the fault.
        let mut called = report.runs.iter().flat_map(|run| run.calls.keys());
        if !called.any(|name| self.functions.iter().any(|path| is_same_function(path, name))) {
            return Ok(&pairs.usual);
        }
        if let Some(pair) = &pairs.of_functions
            && try_instead(pair, report)?
        {
            return Ok(pair);
        }
        let is_missed = self.shown_through(report).is_empty();
        match &pairs.wider {
            Some(pair) if is_missed && try_instead(pair, report)? => Ok(pair),
            _ => Ok(&pairs.usual),
        }
    }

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

fn options(advisory: AdvisoryText) -> AuditOptions {
    AuditOptions {
        processors: Vec::new(),
        search: SearchOptions {
            time: None,
            runs: None,
            jobs: None,
            seed: fastrand::u32(..).into(),
            from_stored: true,
        },
        timing: Some(TimingOptions {
            denies_cost: false,
            threshold: DEFAULT_THRESHOLD,
            size_levels: Vec::new(),
            is_profile_unknown: true,
        }),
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
