//! Sets a job's two sides against each other, and sees what ran.

use std::collections::BTreeSet;
use std::mem::{replace, take};
use std::thread;

use anyhow::Result;
use dissent_engine::campaign::{Budget, Campaign, Lineup};
use dissent_engine::timing::{self, depth, growth_rate};
use dissent_results::{Event, Finding, Report, Skip, Step, Unit};
use dissent_subjects::process::interrupted;

use super::emulate::Emulation;
use super::state::{Built, RealRunner};
use crate::causes::{self, Namer, Tracer};
use crate::changed::ChangedCrate;
use crate::context::Context;
use crate::coverage::{self, BothSides};
use crate::elsewhere::RanElsewhere;
use crate::generated;
use crate::plan::{Job, Role};
use crate::record::{KeptFinding, Record};

/// A search of programs gains little from more processes than this.
const MOST_JOBS: usize = 8;

pub struct Searched {
    pub record: Record,
    /// For each of the crates that the job watched.
    pub coverage: Vec<Result<BothSides>>,
}

impl<'a> RealRunner<'a> {
    /// The job's units and notes are gathered apart from the report's, and then join them however it ends.
    pub fn search_and_keep(&self, at: usize, built: &Built, report: &mut Report) -> Result<Searched> {
        let (ledger, notes, runs) = (take(&mut report.ledger), take(&mut report.notes), report.runs.len());
        let mut record = Record::default();
        let coverage = self.search(at, built, &mut record, report);
        let own = replace(&mut report.ledger, ledger);
        record.units = own.entries().iter().map(|entry| (entry.unit.clone(), entry.end.clone())).collect();
        record.notes = replace(&mut report.notes, notes);
        record.runs = report.runs[runs..].to_vec();
        record.account(report);

        let coverage = coverage?;
        record.coverage = coverage.iter().flatten().cloned().collect();
        if record.coverage.len() == coverage.len() && !built.is_lightened && !interrupted() {
            let functions = built.sides.new_side().library.interface.iter().flat_map(|it| &it.functions);
            self.memory.keep(at, &mut record, functions.filter_map(|it| it.method.clone()).collect())?;
        }
        Ok(Searched { record, coverage })
    }

    fn search(
        &self,
        at: usize,
        built: &Built,
        record: &mut Record,
        report: &mut Report,
    ) -> Result<Vec<Result<BothSides>>> {
        let Context { session, output, options, .. } = self.context;
        let job = &self.plan.jobs[at];
        let (watched, lineup) = (self.watched(job), self.lineup(job, &built.sides)?);
        let (tracer, aim) =
            (Tracer::new(&lineup, &watched), generated::aim(&lineup, &watched, options.advisory.as_ref()));
        let (budget, namer) = (self.budget(at, &lineup), Namer::new(&tracer));
        let campaign =
            Campaign::run_with_causes(&lineup, budget.clone(), aim.clone(), Some(&namer), output, report)?;
        self.measure(job, &lineup, &campaign, built.is_lightened, report)?;
        let guest_runs = Emulation {
            context: self.context,
            hosts: &lineup,
            campaign: &campaign,
            aim: &aim,
            budget: &budget,
        }
        .run(report)?;
        if options.advisory.is_some() {
            depth::check(&lineup, &campaign.programs(), &aim.functions, options.search.seed, output, report)?;
        }

        session.reporter.event(Event::FindingReach);
        let is_new = |it: &&Finding| it.change.is_none() && it.primitive == job.primitive;
        let files: BTreeSet<_> = report.findings.iter().filter(is_new).map(|it| it.file.clone()).collect();
        let of_findings = causes::attribute(&tracer, report)?;
        let mut findings: Vec<Finding> =
            report.findings.extract_if(.., |it| files.contains(&it.file)).collect();
        let dependents = job.role.generated_for().and_then(|changed| self.dependents.get(changed)?.as_ref());
        let exempt = dependents
            .map(|it| generated::exempt(&tracer, &campaign, &aim, it, &mut findings))
            .transpose()?;
        exempt.into_iter().flatten().for_each(|at| session.reporter.word(&mut findings[at]));
        report.findings.extend(findings.iter().cloned());
        for finding in &findings {
            causes::amend_file(finding, |file| record.findings.push(KeptFinding::of(finding, file.clone())))?;
        }

        if matches!(job.role, Role::Wider(_)) {
            record.called.clone_from(&self.called);
        }
        record.called.extend(campaign.called.counts.keys().cloned());
        let census = built.census.as_ref().filter(|_| job.library.is_generated());
        record.functions = census.map(|census| generated::functions(census, &record.called));

        let mut coverage = coverage::of_corpus(&lineup, &|at| campaign.profile(at), &watched)?;
        for ((found, more), changed) in coverage.iter_mut().zip(of_findings).zip(&watched) {
            if let Ok(found) = found {
                found.merge(more);
                found.elsewhere = RanElsewhere::of(&guest_runs, changed)?;
            }
        }
        Ok(coverage)
    }

    /// Leaks and costs.
    fn measure(
        &self,
        job: &Job,
        lineup: &Lineup,
        campaign: &Campaign,
        is_lightened: bool,
        report: &mut Report,
    ) -> Result<()> {
        let Context { session, output, options, .. } = self.context;
        let seed = options.search.seed;
        match &options.timing {
            None => skip_timing(Unit::new, Skip::NoTiming, report),
            Some(timing) if lineup.interface().is_some() => {
                session.reporter.event(Event::ComparingCosts);
                growth_rate::check(lineup, &campaign.programs(), timing.denies_cost, seed, output, report)?;
            }
            Some(_) if is_lightened => skip_timing(|step| job.unit(step), Skip::CrashesWhenOptimised, report),
            Some(_) if !lineup.is_typical() => timing::leave_out(lineup, report),
            Some(timing) => timing::audit(lineup, timing, seed, output, report)?,
        }
        Ok(())
    }

    fn budget(&self, job: usize, lineup: &Lineup) -> Budget {
        let (search, mut budget) = (&self.context.options.search, self.budgets[job].clone());
        budget.soaks = lineup.is_typical();
        if self.plan.jobs[job].library.is_generated() && search.jobs.is_none() && search.runs.is_none() {
            let cores = thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST_JOBS));
            budget.jobs = if self.queue.is_busy() { cores.div_ceil(2) } else { cores };
        }
        budget
    }

    fn watched(&self, job: &Job) -> Vec<&'a ChangedCrate> {
        job.watched.iter().map(|&at| &self.crates[at]).collect()
    }
}

fn skip_timing(unit: impl Fn(Step) -> Unit, why: Skip, report: &mut Report) {
    report.ledger.skip(&unit(Step::Leak), why.clone());
    report.ledger.skip(&unit(Step::Cost), why);
}
