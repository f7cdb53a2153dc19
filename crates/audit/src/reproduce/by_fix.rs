//! Reproduces an advisory that only names releases and functions, by an audit of its fix.

use std::path::Path;

use anyhow::{Context, Result};
use dissent_engine::advisory_db::Advisory;
use dissent_engine::options::{SearchOptions, TimingOptions};
use dissent_engine::session::Session;
use dissent_engine::timing::cost::DEFAULT_THRESHOLD;
use dissent_oracles::Kind;
use dissent_results::{AdvisoryCheck, Disposition, Fault, Finding, Note, Product, Report, Skip, Step, Unit};
use dissent_source::words_of;
use dissent_subjects::Origin;
use dissent_subjects::lockfile::compatible;
use semver::Version;

use super::fix_tests;
use super::project::{project_note, versions_in_project};
use crate::command::{Target, audit};
use crate::context::{AdvisoryText, AuditOptions, Harnesses};
use crate::generated::is_same_function;

/// An audit uses up its session, so `open` gives another.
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
    let releases: Vec<Version> =
        session.workshop.releases(&package)?.into_iter().map(|it| it.version).collect();
    let [affected, fixed] = around_fix(&releases, affects)
        .with_context(|| format!("{id} has no fixed release of {package} to compare with an affected one"))?;
    let in_project = versions_in_project(&package)?;
    let is_affected = in_project.iter().flatten().any(affects);
    let functions = advisory.affected.iter().flat_map(|it| it.functions.keys()).map(ToString::to_string);
    let functions: Vec<String> = functions.collect();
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

    let text = AdvisoryText { functions: functions.clone(), description: advisory.description().to_owned() };
    let [old, new] = [&affected, &fixed].map(|version| Origin::Release(version.clone()));
    audit(
        session,
        Target::Pair { name: &package.parse()?, old: &old, new: &new },
        &options(text),
        out,
        report,
    )?;
    let is_shown = |it: &Finding| {
        it.status <= Disposition::Accepted && !it.kind.is_of_source() && (it.kind != Kind::Cost || it.fails)
    };
    if !report.findings.iter().any(|it| is_shown(it) && functions.iter().any(|name| calls(it, name))) {
        let found = fix_tests::run(&open(report)?, &package, [&affected, &fixed], &functions)?;
        report.findings.extend(found);
    }
    let shown: Vec<&Finding> = report.findings.iter().filter(|it| is_shown(it)).collect();
    let release = format!("{package} {affected} against {fixed}");
    if shown.is_empty() {
        report.ledger.fail(&unit, Fault::NotShown { release });
    } else {
        let is_called = |name: &&String| shown.iter().any(|finding| calls(finding, name));
        let through: Vec<String> = functions.iter().filter(is_called).cloned().collect();
        report.ledger.ran(&unit, 1);
        if !through.is_empty() {
            report.ledger.excuse_failures(&Skip::FaultShown);
        }
        report.note(Note::FixChanged { release, through });
    }
    report.findings.iter_mut().for_each(|finding| finding.fails = is_affected && is_shown(finding));
    report.note(project_note(&package, Some(&fixed), in_project.as_deref(), affects));
    Ok(())
}

/// The last affected release and the one after it. Of several fixes, the latest that needs no new major version.
fn around_fix(releases: &[Version], affects: impl Fn(&Version) -> bool) -> Option<[Version; 2]> {
    let mut releases = releases.to_vec();
    releases.sort();
    let fixes = releases.windows(2).filter(|pair| affects(&pair[0]) && !affects(&pair[1]));
    let best = fixes.max_by_key(|pair| (pair[0].pre.is_empty(), compatible(&pair[0], &pair[1])))?;
    Some([best[0].clone(), best[1].clone()])
}

/// An advisory gives a function's whole path, and a program may call it as a method.
fn calls(finding: &Finding, function: &str) -> bool {
    if finding.function.as_ref().is_some_and(|own| is_same_function(function, own)) {
        return true;
    }
    let name = function.rsplit("::").next().unwrap_or(function);
    let mut words = finding.calls.iter().flat_map(|calls| words_of(calls));
    words.any(|word| word == name)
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
}
