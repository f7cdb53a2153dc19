//! Runs a plan. All of its units enter the ledger first, so whatever is never reached stays open.

use std::collections::HashMap;
use std::time::Instant;

use anyhow::Result;
use dissent_engine::subject::ends_audit;
use dissent_results::{Fault, Functions, HarnessKind, Report, Skip, Step, Unreached, Why, abridge};
use dissent_subjects::process::interrupted;

use crate::background;
use crate::plan::{Job, Plan, PlannedCrate, Role, SourceState};
use crate::sides::{BuildFailure, Lost, is_adapters_fault};
use crate::standing::{self, Evidence, Reached};

/// Does a plan's work. Jobs and crates are named by their positions in the plan.
pub trait Runner {
    type Built;

    /// A job's turn has come, whether or not it is to run.
    fn begin(&mut self, _job: usize) {}

    /// Whether what the audit is for has been found, so that no search with more features is needed.
    fn is_satisfied(&self, _report: &Report) -> bool {
        false
    }

    fn build(&mut self, job: usize, report: &mut Report) -> Result<Build<Self::Built>, BuildFailure>;

    /// Searches and measures. Each step of that is a unit of its own, which it plans and closes.
    fn compare(&mut self, job: usize, built: Self::Built, report: &mut Report) -> Result<Compared>;

    /// What ran of a crate, over all the jobs so far.
    fn reach(&mut self, changed: usize) -> Result<Reached>;
}

pub enum Build<T> {
    Built(T),
    /// A generated harness has nothing to compare, through no fault of the new side.
    Skipped {
        why: Skip,
        functions: Option<Functions>,
    },
}

pub struct Compared {
    pub comparisons: u64,
    /// Under a generated harness.
    pub functions: Option<Functions>,
    /// The library, with its release on each side.
    pub host: String,
    pub is_remembered: bool,
}

pub fn run(plan: &Plan, runner: &mut impl Runner, report: &mut Report) -> Result<()> {
    enter(plan, report);
    let mut evidence = vec![Evidence::default(); plan.crates.len()];
    let started = Instant::now();
    for (at, job) in plan.jobs.iter().enumerate() {
        if interrupted() {
            return Ok(());
        }
        runner.begin(at);
        let end = match plan.limit.filter(|&limit| started.elapsed() >= limit) {
            _ if matches!(job.role, Role::Wider(_)) && runner.is_satisfied(report) => {
                skip(job, Skip::NotNeeded, report)
            }
            _ if !is_needed(job, &evidence, runner) => skip(job, Skip::NotNeeded, report),
            Some(limit) => fail(job, Fault::OutOfTime { limit_seconds: limit.as_secs() }, report),
            None => run_job(plan, at, runner, report)?,
        };
        for &watched in &job.watched {
            note(&mut evidence[watched], job, watched, &plan.crates[watched], &end);
        }
    }
    let mut changes = Vec::new();
    for (at, (planned, mut evidence)) in plan.crates.iter().zip(evidence).enumerate() {
        if planned.source == SourceState::InOtherShard {
            continue;
        }
        if evidence.comparisons > 0 {
            match planned.source {
                SourceState::Changed => evidence.reach = measure_reach(plan, at, &evidence, runner, report),
                SourceState::SameCode => report.reach = Some(report.reach.unwrap_or_default()),
                _ => {}
            }
        }
        let ruling = standing::decide(planned, &evidence);
        tracing::debug!(name = planned.change.name, standing = ?ruling.standing, end = ?ruling.end, "crate");
        report.ledger.close(&planned.unit(Step::Compare), ruling.end);
        let mut change = planned.change.clone();
        change.standing = ruling.standing;
        change.remembered = evidence.remembered > 0 && evidence.remembered == evidence.comparisons;
        (change.harnesses, change.functions) = (evidence.harnesses.into_iter().collect(), evidence.functions);
        if let Some(reach) = evidence.reach {
            change.lines = Some(reach.lines);
            change.background.targets = reach.targets;
            background::add_diff(&mut change, reach.hunks, &report.findings);
            change.through =
                if evidence.is_called && reach.through.is_empty() { evidence.hosts } else { reach.through };
        }
        changes.push(change);
    }
    report.crates = Some(changes);
    take_turns(&mut report.unreached);
    Ok(())
}

/// Each crate's lines come with its most suspicious first, so the first of every crate goes before the second of any.
fn take_turns(unreached: &mut Vec<Unreached>) {
    let mut counts: HashMap<String, usize> = HashMap::new();
    let mut ranked: Vec<(usize, Unreached)> = Vec::new();
    for lines in unreached.drain(..) {
        let count = counts.entry(lines.package.clone()).or_default();
        *count += 1;
        ranked.push((*count, lines));
    }
    ranked.sort_by_key(|(rank, lines)| (lines.why, *rank));
    unreached.extend(ranked.into_iter().map(|(_, lines)| lines));
}

enum JobEnd {
    Compared(Compared),
    Skipped,
    NothingToCompare { why: Skip, functions: Option<Functions> },
    Failed(Fault),
}

fn enter(plan: &Plan, report: &mut Report) {
    let own = || plan.crates.iter().filter(|planned| planned.source != SourceState::InOtherShard);
    report.crates = Some(own().map(|planned| planned.change.clone()).collect());
    for planned in own() {
        let reading = planned.unit(Step::Read);
        match &planned.source {
            SourceState::Changed | SourceState::SameCode => {
                report
                    .ledger
                    .ran(&reading, planned.change.lines.map_or(0, |lines| lines.changed_lines as u64));
            }
            SourceState::Unreadable(cause) => report.ledger.fail(&reading, Fault::error(cause)),
            SourceState::NotCompiled | SourceState::LeftOut(_) | SourceState::InOtherShard => {}
        }
        report.ledger.plan(&planned.unit(Step::Compare));
    }
    for job in &plan.jobs {
        report.ledger.plan(&job.unit(Step::Build));
        report.ledger.plan(&job.unit(Step::Compare));
    }
}

/// A generated harness runs for the changed lines that the jobs before it didn't reach.
fn is_needed(job: &Job, evidence: &[Evidence], runner: &mut impl Runner) -> bool {
    let Some(at) = job.role.generated_for() else { return true };
    let evidence = &evidence[at];
    if evidence.comparisons == 0 || !evidence.is_called {
        return !matches!(job.role, Role::Wider(_)) || evidence.failure.is_none();
    }
    let Ok(reach) = runner.reach(at) else { return true };
    let is_left = |wanted: &[Why]| reach.unreached.iter().any(|lines| wanted.contains(&lines.why));
    match job.role {
        Role::Wider(_) => {
            is_left(&[Why::NotCompiled]) || (!reach.changed_code_ran && !reach.unreached.is_empty())
        }
        _ => is_left(&[Why::BranchNeverTaken, Why::FunctionNeverCalled]),
    }
}

fn run_job(plan: &Plan, at: usize, runner: &mut impl Runner, report: &mut Report) -> Result<JobEnd> {
    let job = &plan.jobs[at];
    let built = match runner.build(at, report) {
        Ok(Build::Built(built)) => built,
        Ok(Build::Skipped { why, functions }) => {
            // The crate's own unit says why, if nothing else compares it.
            skip(job, Skip::NotNeeded, report);
            return Ok(JobEnd::NothingToCompare { why, functions });
        }
        Err(failure) => return end_of_failed_build(plan, job, failure, report),
    };
    report.ledger.ran(&job.unit(Step::Build), 2);
    let (compared, unit) = (runner.compare(at, built, report)?, job.unit(Step::Compare));
    if compared.comparisons == 0 {
        report.ledger.fail(&unit, Fault::NoComparison);
        return Ok(JobEnd::Failed(Fault::NoComparison));
    }
    report.ledger.ran(&unit, compared.comparisons);
    Ok(JobEnd::Compared(compared))
}

fn end_of_failed_build(plan: &Plan, job: &Job, failure: BuildFailure, report: &mut Report) -> Result<JobEnd> {
    let BuildFailure { error, lost } = failure;
    let has_stand_in =
        plan.jobs.iter().any(|other| other.library.is_generated() && other.audited == job.library.package);
    let is_unfit = match job.role {
        Role::Incidental if lost == Lost::OldSide => true,
        Role::Adapter | Role::Incidental => {
            job.library.is_built_in && has_stand_in && is_adapters_fault(&error)
        }
        // Features can exclude each other, or need what this machine lacks.
        Role::Wider(_) => lost != Lost::NewSideToConfinement,
        Role::Generated(_) => false,
    };
    if ends_audit(&error)
        || (plan.subjects_are_named && !is_unfit && matches!(lost, Lost::OldSide | Lost::NewSide))
    {
        return Err(error);
    }
    Ok(match is_unfit {
        true => skip(job, Skip::AdapterUnfit { message: abridge(&format!("{error:#}")) }, report),
        false => fail(job, Fault::error(&error), report),
    })
}

fn skip(job: &Job, why: Skip, report: &mut Report) -> JobEnd {
    report.ledger.skip(&job.unit(Step::Build), why.clone());
    report.ledger.skip(&job.unit(Step::Compare), why);
    JobEnd::Skipped
}

fn fail(job: &Job, why: Fault, report: &mut Report) -> JobEnd {
    report.ledger.fail(&job.unit(Step::Build), why.clone());
    report.ledger.fail(&job.unit(Step::Compare), why.clone());
    JobEnd::Failed(why)
}

/// `at` is the crate's position in the plan.
fn note(evidence: &mut Evidence, job: &Job, at: usize, planned: &PlannedCrate, end: &JobEnd) {
    // A crate beneath a generated harness has a job of its own, which alone can fail it.
    let is_its_own = job.role.generated_for().is_none_or(|own| own == at);
    let functions = match end {
        JobEnd::Skipped => None,
        JobEnd::Failed(why) => {
            evidence.failure = evidence.failure.take().or(is_its_own.then(|| why.clone()));
            None
        }
        JobEnd::NothingToCompare { why, functions } => {
            evidence.excuse = evidence.excuse.take().or(is_its_own.then(|| why.clone()));
            functions.as_ref()
        }
        JobEnd::Compared(Compared { comparisons, host, functions, is_remembered }) => {
            evidence.comparisons += comparisons;
            evidence.remembered += if *is_remembered { *comparisons } else { 0 };
            // A generated harness may have called only what the crate exports of others.
            let called_none = functions.as_ref().is_some_and(|it| it.called == 0);
            evidence.is_called |= job.library.package == planned.change.name && !called_none;
            evidence.harnesses.insert(if job.library.is_generated() {
                HarnessKind::Generated
            } else {
                HarnessKind::Adapter
            });
            if !evidence.hosts.contains(host) {
                evidence.hosts.push(host.clone());
            }
            functions.as_ref()
        }
    };
    // With more features it has the same functions, and others.
    if let Some(functions) = functions.filter(|_| is_its_own) {
        evidence.functions = Some(functions.clone());
    }
}

fn measure_reach(
    plan: &Plan,
    at: usize,
    evidence: &Evidence,
    runner: &mut impl Runner,
    report: &mut Report,
) -> Option<Reached> {
    let unit = plan.crates[at].unit(Step::Reach);
    let reach = runner.reach(at).inspect_err(|error| report.ledger.fail(&unit, Fault::error(error))).ok()?;
    report.ledger.ran(&unit, reach.lines.ran_lines as u64);
    // A crate that never ran at all is listed whole, and not line by line.
    if evidence.is_called || !reach.through.is_empty() {
        report.reach.get_or_insert_default().add(reach.lines);
        report.unreached.extend(reach.unreached.iter().cloned());
    }
    if plan.require_reach && !reach.unreached.is_empty() {
        report.ledger.fail(&unit, Fault::Unreached { places: reach.unreached.len() });
    }
    Some(reach)
}

#[cfg(test)]
mod tests;
