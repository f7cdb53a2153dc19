//! Runs a plan. All of its units enter the ledger first, so whatever is never reached stays open.

use anyhow::Result;
use dissent_engine::subject::ends_audit;
use dissent_results::{Fault, Report, Skip, Step};
use dissent_subjects::process::interrupted;

use crate::plan::{Job, Plan, PlannedCrate, SourceState};
use crate::standing::{self, Evidence, Reached};

/// Does a plan's work. Jobs and crates are named by their positions in the plan.
pub trait Runner {
    type Built;

    fn build(&mut self, job: usize, report: &mut Report) -> Result<Self::Built, BuildFailure>;

    /// Searches and measures. Each step of that is a unit of its own, which it plans and closes.
    fn compare(&mut self, job: usize, built: Self::Built, report: &mut Report) -> Result<Compared>;

    /// What ran of a crate, over all the jobs so far.
    fn reach(&mut self, changed: usize) -> Result<Reached>;
}

pub struct BuildFailure {
    pub error: anyhow::Error,
    pub lost: Lost,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lost {
    /// So the change is not to blame.
    OldSide,
    NewSide,
    /// And that has been recorded as a finding.
    NewSideToConfinement,
}

pub struct Compared {
    pub comparisons: u64,
    /// The library, with its release on each side.
    pub host: String,
}

pub fn run(plan: &Plan, runner: &mut impl Runner, report: &mut Report) -> Result<()> {
    enter(plan, report);
    let mut evidence = vec![Evidence::default(); plan.crates.len()];
    for (at, job) in plan.jobs.iter().enumerate() {
        if interrupted() {
            return Ok(());
        }
        let end = run_job(plan, at, runner, report)?;
        for &watched in &job.watched {
            note(&mut evidence[watched], job, &plan.crates[watched], &end);
        }
    }
    let mut changes = Vec::new();
    for (at, (planned, mut evidence)) in plan.crates.iter().zip(evidence).enumerate() {
        if evidence.comparisons > 0 {
            match planned.source {
                SourceState::Changed => evidence.reach = measure_reach(plan, at, &evidence, runner, report),
                SourceState::SameCode => report.reach = Some(report.reach.unwrap_or_default()),
                SourceState::NotCompiled | SourceState::Unreadable(_) => {}
            }
        }
        let ruling = standing::decide(planned, &evidence);
        tracing::debug!(name = planned.change.name, standing = ?ruling.standing, end = ?ruling.end, "crate");
        report.ledger.close(&planned.unit(Step::Compare), ruling.end);
        let mut change = planned.change.clone();
        change.standing = ruling.standing;
        if let Some(reach) = evidence.reach {
            change.lines = Some(reach.lines);
            change.through =
                if evidence.is_called && reach.through.is_empty() { evidence.hosts } else { reach.through };
        }
        changes.push(change);
    }
    report.crates = Some(changes);
    report.unreached.sort_by_key(|unreached| unreached.why);
    Ok(())
}

enum JobEnd {
    Compared(Compared),
    Skipped,
    Failed(Fault),
}

fn enter(plan: &Plan, report: &mut Report) {
    report.crates = Some(plan.crates.iter().map(|planned| planned.change.clone()).collect());
    for planned in &plan.crates {
        let reading = planned.unit(Step::Read);
        match &planned.source {
            SourceState::Changed | SourceState::SameCode => {
                report
                    .ledger
                    .ran(&reading, planned.change.lines.map_or(0, |lines| lines.changed_lines as u64));
            }
            SourceState::Unreadable(cause) => report.ledger.fail(&reading, Fault::error(cause)),
            SourceState::NotCompiled => {}
        }
        report.ledger.plan(&planned.unit(Step::Compare));
    }
    for job in &plan.jobs {
        report.ledger.plan(&job.unit(Step::Build));
        report.ledger.plan(&job.unit(Step::Compare));
    }
}

fn run_job(plan: &Plan, at: usize, runner: &mut impl Runner, report: &mut Report) -> Result<JobEnd> {
    let job = &plan.jobs[at];
    let (building, comparing) = (job.unit(Step::Build), job.unit(Step::Compare));
    let built = match runner.build(at, report) {
        Ok(built) => built,
        Err(BuildFailure { error, lost }) => {
            if ends_audit(&error) || (plan.subjects_are_named && lost != Lost::NewSideToConfinement) {
                return Err(error);
            }
            if job.is_incidental && lost == Lost::OldSide {
                let skip = Skip::AdapterUnfit { message: format!("{error:#}") };
                report.ledger.skip(&building, skip.clone());
                report.ledger.skip(&comparing, skip);
                return Ok(JobEnd::Skipped);
            }
            report.ledger.fail(&building, Fault::error(&error));
            report.ledger.fail(&comparing, Fault::error(&error));
            return Ok(JobEnd::Failed(Fault::error(&error)));
        }
    };
    report.ledger.ran(&building, 2);
    let compared = runner.compare(at, built, report)?;
    if compared.comparisons == 0 {
        report.ledger.fail(&comparing, Fault::NoComparison);
        return Ok(JobEnd::Failed(Fault::NoComparison));
    }
    report.ledger.ran(&comparing, compared.comparisons);
    Ok(JobEnd::Compared(compared))
}

fn note(evidence: &mut Evidence, job: &Job, planned: &PlannedCrate, end: &JobEnd) {
    match end {
        JobEnd::Skipped => {}
        JobEnd::Failed(why) => {
            evidence.failure.get_or_insert_with(|| why.clone());
        }
        JobEnd::Compared(Compared { comparisons, host }) => {
            evidence.comparisons += comparisons;
            evidence.is_called |= job.library.package == planned.change.name;
            if !evidence.hosts.contains(host) {
                evidence.hosts.push(host.clone());
            }
        }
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
        let total = report.reach.get_or_insert_default();
        total.changed_lines += reach.lines.changed_lines;
        total.ran_lines += reach.lines.ran_lines;
        report.unreached.extend(reach.unreached.iter().cloned());
    }
    if plan.require_reach && !reach.unreached.is_empty() {
        report.ledger.fail(&unit, Fault::Unreached { places: reach.unreached.len() });
    }
    Some(reach)
}

#[cfg(test)]
mod tests;
