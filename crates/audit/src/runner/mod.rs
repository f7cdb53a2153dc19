//! Does a plan's work on real subjects: builds both sides, sets them against each other, and sees what ran.

mod build;
mod emulate;
mod search;
mod state;

use std::collections::BTreeSet;
use std::thread;

use anyhow::Result;
use dissent_results::{Disposition, Finding, Note, Product, Report};

use self::search::Searched;
use self::state::{Ahead, Built, RealRunner};
use crate::changed::ChangedCrate;
use crate::context::Context;
use crate::coverage::Gathered;
use crate::execute::{self, Build, Compared, Runner};
use crate::generated::{self, Dependents, Preparation, Queue};
use crate::memory::Memory;
use crate::outlook::{self, Forecast};
use crate::plan::{Job, Plan};
use crate::sides::BuildFailure;
use crate::standing::Reached;

/// `crates` are the first of the plan's crates: those whose sources are at hand. `dependents` has, for those of
/// them whose changes may be exempt, the crates that could meet them.
pub fn run(
    context: Context,
    plan: &Plan,
    crates: &[ChangedCrate],
    dependents: &[Option<Dependents>],
    report: &mut Report,
) -> Result<()> {
    let budgets = &plan.budgets(&context.options.search);
    let coverage = crates.iter().map(|_| Gathered::default()).collect();
    let forecast = Forecast::new(plan, budgets);
    if context.options.only_plans {
        report.product = Some(Product::Plan(forecast.outlook(plan, budgets)));
        return Ok(());
    }
    let memory = &Memory::new(context, plan, crates, dependents, budgets);
    // Where the subjects are named, an adapter's own dependencies are read before they are built.
    let is_built_ahead = |job: &Job| {
        outlook::is_certain(plan, job) || (job.library.interface.is_none() && !plan.subjects_are_named)
    };
    let queued = (0..plan.jobs.len()).filter(|&at| is_built_ahead(&plan.jobs[at])).collect();
    thread::scope(|scope| {
        let queue = Queue::start(scope, queued, |at| match memory.recall(at) {
            Some(record) => Ahead::Recalled(record),
            None => build::ahead(context, &plan.jobs[at], crates),
        });
        let (called, remembered) = Default::default();
        let mut runner = RealRunner {
            context,
            plan,
            crates,
            dependents,
            budgets,
            coverage,
            queue,
            called,
            memory,
            forecast,
            remembered,
        };
        let ended = execute::run(plan, &mut runner, report);
        emulate::require_some(&context.options.processors, report);
        if !runner.remembered.is_empty() {
            report.note(Note::Remembered { crates: Vec::from_iter(runner.remembered) });
        }
        ended
    })
}

impl Runner for RealRunner<'_> {
    type Built = Built;

    fn begin(&mut self, job: usize) {
        if self.crates.len() > 1 {
            self.context.session.reporter.event(self.forecast.progress(self.plan, job));
        }
    }

    fn is_satisfied(&self, report: &Report) -> bool {
        let mut named = self.context.options.advisory.iter().flat_map(|advisory| &advisory.functions);
        let shown: Vec<&String> = report.findings.iter().filter_map(|it| it.function.as_ref()).collect();
        named.any(|path| shown.iter().any(|name| generated::is_same_function(path, name)))
    }

    fn build(&mut self, at: usize, report: &mut Report) -> Result<Build<Built>, BuildFailure> {
        let job = &self.plan.jobs[at];
        let (record, prepared) = match self.queue.take(at) {
            Some(Ahead::Recalled(record)) => (Some(record), None),
            Some(Ahead::Prepared(prepared)) => (None, Some(prepared)),
            Some(Ahead::Cached) => (None, None),
            None => (self.memory.recall(at), None),
        };
        if record.is_some() {
            self.forecast.leave_out(at);
            let sides = self.resolve(job, report)?;
            return Ok(Build::Built(Built { sides, is_lightened: false, census: None, record }));
        }
        if job.library.interface.is_none() {
            return self.build_adapter(job, report).map(Build::Built);
        }
        match prepared.unwrap_or_else(|| build::prepare(self.context, job, self.crates)) {
            Preparation::Ready { sides, census } => {
                Ok(Build::Built(Built { sides, is_lightened: false, census: Some(census), record: None }))
            }
            Preparation::Skipped { why, census } => Ok(Build::Skipped {
                why,
                functions: census.map(|it| generated::functions(&it, &BTreeSet::new())),
            }),
            Preparation::Failed { failure, sides: Some(sides) } => {
                Err(self.record_if_confined(job, &sides, failure, report))
            }
            Preparation::Failed { failure, sides: None } => Err(failure),
        }
    }

    fn compare(&mut self, at: usize, built: Built, report: &mut Report) -> Result<Compared> {
        let job = &self.plan.jobs[at];
        let earlier: Vec<Finding> =
            report.findings.iter().filter(|it| it.change.is_some()).cloned().collect();
        let is_remembered = built.record.is_some();
        let Searched { record, coverage } = match built.record {
            Some(mut record) => {
                record.account(report);
                record.replay(self.context, report)?;
                self.remembered.insert(job.audited.clone());
                Searched { coverage: record.coverage.drain(..).map(Ok).collect(), record }
            }
            None => self.search_and_keep(at, &built, report)?,
        };
        if job.role.generated_for().is_some() {
            drop_repeats(&mut report.findings, job, &earlier)?;
        }
        let host = built.sides.label();
        job.watched.iter().zip(coverage).for_each(|(&at, found)| self.coverage[at].add(found, host.clone()));
        self.called = record.called;
        let comparisons = record.runs.iter().map(|run| run.comparisons).sum();
        Ok(Compared { comparisons, host, functions: record.functions, is_remembered })
    }

    fn reach(&mut self, changed: usize) -> Result<Reached> {
        self.coverage[changed].reach(self.context, &self.crates[changed])
    }
}

/// One cause, one entry: a change that an earlier job has reported needs no second example, and no second acceptance.
fn drop_repeats(findings: &mut Vec<Finding>, job: &Job, earlier: &[Finding]) -> Result<()> {
    let is_repeat = |finding: &mut Finding| {
        let stands_for = |other: &Finding| {
            other.change == finding.change && other.kind == finding.kind && other.id != finding.id
        };
        finding.primitive == job.primitive
            && earlier.iter().all(|other| other.file != finding.file)
            && !finding.lines.is_empty()
            && earlier
                .iter()
                .any(|other| stands_for(other) && (other.fails || other.status == Disposition::Accepted))
    };
    for file in findings.extract_if(.., is_repeat).filter_map(|finding| finding.file) {
        std::fs::remove_file(file)?;
    }
    Ok(())
}
