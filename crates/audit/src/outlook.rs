//! How long a plan will take, for `--plan` and for progress.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use dissent_engine::campaign::Budget;
use dissent_results::{Event, HarnessKind, Outlook, PlannedSearch, Product, Report, Skip, Unsearched, View};

use crate::plan::{Job, Plan, Role, SourceState};

/// Seconds beside the search, on two cores: a generated harness's builds, an adapter's, and the checks after a search.
const GENERATED_SECONDS: f64 = 14.0;
pub const BUILD_SECONDS: f64 = 15.0;
const CHECK_SECONDS: f64 = 5.0;

/// The seconds that each job of a plan is expected to take.
pub struct Forecast {
    seconds: Vec<f64>,
    started: Instant,
}

impl Forecast {
    pub fn new(plan: &Plan, budgets: &[Budget]) -> Self {
        let mut built = BTreeSet::new();
        let mut seconds = Vec::new();
        for (job, budget) in plan.jobs.iter().zip(budgets) {
            let search = budget.time.unwrap_or_default().as_secs_f64();
            let beside = match job.role.generated_for() {
                Some(_) => GENERATED_SECONDS,
                None if built.insert(&job.library.name) => BUILD_SECONDS + CHECK_SECONDS,
                None => CHECK_SECONDS.min(search),
            };
            seconds.push(search + beside);
        }
        Forecast { seconds, started: Instant::now() }
    }

    /// A job that was remembered says nothing of how fast this machine is.
    pub fn leave_out(&mut self, job: usize) {
        self.seconds[job] = 0.0;
    }

    /// How far the audit is as this job begins. The jobs so far say how fast this machine is.
    pub fn progress(&self, plan: &Plan, job: usize) -> Event<'static> {
        let crates = |jobs: &[Job]| jobs.iter().map(|job| &job.audited).collect::<BTreeSet<_>>().len();
        let (all, (before, after)) = (crates(&plan.jobs), self.seconds.split_at(job));
        let expected: f64 = before.iter().sum();
        let pace = (self.started.elapsed().as_secs_f64() + BUILD_SECONDS) / (expected + BUILD_SECONDS);
        let left = Duration::from_secs_f64(after.iter().sum::<f64>() * pace);
        Event::Crates { done: all - crates(&plan.jobs[job..]), all, left }
    }

    pub fn outlook(&self, plan: &Plan, budgets: &[Budget]) -> Outlook {
        let mut outlook = Outlook {
            seconds: self.seconds.iter().sum(),
            limit_seconds: plan.limit.map(|limit| limit.as_secs()),
            ..Outlook::default()
        };
        for (at, job) in plan.jobs.iter().enumerate() {
            let own = job.watched.iter().map(|&at| &plan.crates[at].change).find(|it| it.name == job.audited);
            outlook.searches.push(PlannedSearch {
                package: job.audited.clone(),
                old: own.map(|change| change.old.clone()),
                new: own.map(|change| change.new.clone()).unwrap_or_default(),
                harness: if job.library.is_generated() {
                    HarnessKind::Generated
                } else {
                    HarnessKind::Adapter
                },
                library: job.library.name.clone(),
                primitive: job.primitive.clone(),
                search_seconds: budgets[at].time.map(|time| time.as_secs_f64()),
                if_needed: job.role.generated_for().is_some() && !is_certain(plan, job),
            });
        }
        for (at, planned) in plan.crates.iter().enumerate() {
            let why = match &planned.source {
                SourceState::SameCode => Skip::SameCode,
                SourceState::LeftOut(why) => why.clone(),
                SourceState::NotCompiled => Skip::NotCompiled,
                SourceState::InOtherShard => continue,
                _ if plan.jobs.iter().any(|job| job.watched.contains(&at)) => continue,
                _ if planned.is_macro => Skip::Macro,
                _ => Skip::NoAdapter,
            };
            outlook.unsearched.push(Unsearched { package: planned.change.name.clone(), why });
        }
        outlook
    }
}

/// Whether it is a generated harness that will be needed, whatever the jobs before it reach.
pub fn is_certain(plan: &Plan, job: &Job) -> bool {
    let is_rival = |other: &Job| other.role.generated_for().is_none() && other.library.package == job.audited;
    matches!(job.role, Role::Generated(_)) && !plan.jobs.iter().any(is_rival)
}

/// A plan judges nothing, and mustn't be taken for a result or replace one.
pub fn finish(report: &mut Report) {
    report.product.get_or_insert_with(|| Product::Plan(Outlook::default()));
    (report.view, report.crates, report.has_output, report.is_saved) = (View::Plain, None, false, false);
}
