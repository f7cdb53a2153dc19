//! Reproduces an advisory that says how to show its fault: one of ours, or a user's own.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};
use dissent_engine::advisory::Advisory;
use dissent_engine::advisory_release;
use dissent_engine::campaign::Lineup;
use dissent_engine::output::Output;
use dissent_engine::session::{Session, in_parallel};
use dissent_engine::subject::{self, guests};
use dissent_engine::timing::measure::measured;
use dissent_engine::timing::{leak, trace};
use dissent_oracles::Kind;
use dissent_results::{AdvisoryCheck, Fault, Finding, Needs, Note, Product, Report, Step, Unit, View};
use dissent_subjects::Flavour;
use semver::Version;

use super::project::{project_note, versions_in_project};
use crate::snippets;

pub fn run(session: &Session, advisory: &Advisory, out: &Path, report: &mut Report) -> Result<()> {
    let output = Output::open(out, report)?;
    report.view = View::Full;
    let (fault_unit, fix_unit) = (Unit::new(Step::Fault), Unit::new(Step::Fix));
    report.ledger.plan(&fault_unit);
    advisory.fixed_release.iter().for_each(|_| report.ledger.plan(&fix_unit));
    let in_project = versions_in_project(&advisory.package)?;
    let is_affected = in_project.iter().flatten().any(|version| advisory.affects(&advisory.package, version));
    report.product = Some(Product::Advisory(AdvisoryCheck {
        id: advisory.id.clone(),
        title: advisory.title.clone(),
        explanation: advisory.explanation.clone(),
        url: advisory.url.clone(),
        project_affected: in_project.is_some().then_some(is_affected),
    }));

    let lineup = &lineup(session, advisory)?;
    let (started, package) = (Instant::now(), &advisory.package);
    let affected = format!("{package}@{}", advisory.affected_release);
    let on_affected = measured(fault(lineup, 0, advisory))?;
    let is_shown = matches!(on_affected, Ok(Some(_)));
    match on_affected {
        Ok(Some(finding)) => {
            output.record(
                session,
                Finding { fails: is_affected, ..finding },
                lineup.reproduction(0),
                report,
            )?;
            report.ledger.ran(&fault_unit, 1);
            if advisory.fixed_release.is_none() {
                report.note(Note::FaultSeen { affected: affected.clone() });
            }
        }
        Ok(None) => report.ledger.fail(&fault_unit, Fault::NotShown { release: affected.clone() }),
        Err(why) => report.ledger.fail(&fault_unit, why.fault()),
    }
    if let Some(release) = &advisory.fixed_release {
        let fixed = format!("{package}@{release}");
        match measured(fault(lineup, 1, advisory))? {
            Ok(Some(_)) => report.ledger.fail(&fix_unit, Fault::StillShown { release: fixed }),
            Ok(None) => {
                report.ledger.ran(&fix_unit, 1);
                is_shown.then(|| report.note(Note::FaultAndFixSeen { affected, fixed }));
            }
            Err(why) => report.ledger.fail(&fix_unit, why.fault()),
        }
    }
    (report.comparisons, report.seconds) = (1, started.elapsed().as_secs_f64());
    let affects = |version: &Version| advisory.affects(package, version);
    report.note(project_note(package, advisory.fixed_release.as_ref(), in_project.as_deref(), affects));
    Ok(())
}

/// The affected release, and then the fixed one, built.
fn lineup<'a>(session: &'a Session, advisory: &Advisory) -> Result<Lineup<'a>> {
    guests::equip_all(session, advisory.target.as_slice())?;
    let resolved =
        in_parallel(advisory.releases(), |release| advisory_release::resolve(session, advisory, release));
    let subjects: Vec<_> = resolved.into_iter().collect::<Result<_>>()?;
    if let Some(test) = &advisory.test {
        return snippets::build(session, &subjects, std::slice::from_ref(test), false)
            .context("the advisory's test");
    }
    let built =
        in_parallel(subjects, |mut subject| subject.build(session, &[Flavour::Plain]).map(|()| subject));
    let subjects = built.into_iter().collect::<Result<_>>()?;
    Ok(Lineup::new(session, subject::primitive(&advisory.primitive)?, None, subjects))
}

/// As `cargo test` would, it also runs the test with overflow checks.
fn failure_of_test(lineup: &Lineup, subject: usize) -> Result<Option<Finding>> {
    let case = snippets::case(lineup, 0).context("the advisory's test wasn't built")?;
    for flavour in [Flavour::Plain, Flavour::Guided] {
        let mut probes = lineup.probes(flavour);
        let lead = lineup.observe(&mut probes, subject, &case, |lead| lead.observed.status.is_failure());
        let finding = lead.map(|lead| lineup.describe(&case, &lead, &mut probes));
        probes.check()?;
        if let Some(finding) = finding {
            return Ok(Some(Finding {
                needs: (flavour == Flavour::Guided).then_some(Needs::OverflowChecks),
                ..finding
            }));
        }
    }
    Ok(None)
}

fn fault(lineup: &Lineup, subject: usize, advisory: &Advisory) -> Result<Option<Finding>> {
    if advisory.test.is_some() {
        return failure_of_test(lineup, subject);
    }
    let Some(input) = &advisory.input else {
        let operation = lineup.spec().operation(&advisory.operation);
        let secret =
            lineup.judge.primitive.secrets().iter().position(|secret| Some(secret.operation) == operation);
        let secret = secret.context("the advisory names no secret")?;
        if advisory.target.is_some() {
            return trace::shown(lineup, subject, secret);
        }
        let mut settings = if advisory.by_division {
            leak::Settings::for_divisions()?
        } else {
            leak::Settings::persistent(fastrand::u64(..))
        };
        settings.size_levels.extend(advisory.opt_level);
        return leak::examine(lineup, subject, secret, &settings, None)?.conclusive();
    };
    let (case, mut probes) = (
        input.to_case(lineup.spec(), &advisory.operation, advisory.route.as_deref().unwrap_or("plain"))?,
        lineup.probes(Flavour::Plain),
    );
    let leads = lineup.judge.examine_one(&case, subject, &mut probes).leads.into_iter();
    let gravest =
        leads.filter(|lead| lead.novelty.may_be_new()).max_by_key(|lead| lead.kind == Kind::Violation);
    let finding = gravest.map(|lead| lineup.describe(&case, &lead, &mut probes));
    probes.check().map(|()| finding)
}
