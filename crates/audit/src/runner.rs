//! Does a plan's work on real subjects: builds both sides, sets them against each other, and sees what ran.

use std::collections::BTreeSet;
use std::mem::{replace, take};
use std::thread;

use anyhow::Result;
use dissent_engine::campaign::{Budget, Campaign, Lineup};
use dissent_engine::subject::{self, Subject};
use dissent_engine::timing::{self, growth_rate};
use dissent_harness::Census;
use dissent_oracles::{Lead, Novelty, Status};
use dissent_results::{Disposition, Event, Finding, Note, Product, Report, Skip, Step, Unit};
use dissent_subjects::process::interrupted;
use dissent_subjects::{Flavour, Recipe};

use crate::causes::{self, Namer, Tracer};
use crate::changed::ChangedCrate;
use crate::changes::Changes;
use crate::context::Context;
use crate::coverage::{self, BothSides, Gathered};
use crate::execute::{self, Build, Compared, Runner};
use crate::generated::{self, Dependents, Preparation, Queue};
use crate::memory::{self, Memory};
use crate::outlook::{self, Forecast};
use crate::plan::{Job, Plan, Role};
use crate::powers::{self, Resolvers, recipe_under};
use crate::record::{KeptFinding, Record};
use crate::sides::{BuildFailure, Lost, Sides};
use crate::standing::Reached;
use crate::{build_failure, reviewed};

/// A search of programs gains little from more processes than this.
const MOST_JOBS: usize = 8;

struct RealRunner<'a> {
    context: Context<'a>,
    plan: &'a Plan,
    crates: &'a [ChangedCrate],
    dependents: &'a [Option<Dependents<'a>>],
    budgets: Vec<Budget>,
    /// For each of `crates`.
    coverage: Vec<Gathered>,
    queue: Queue<Preparation>,
    /// The functions that generated harnesses have called.
    called: BTreeSet<String>,
    memory: Memory,
    forecast: Forecast,
    /// The crates for which an earlier search stood in.
    remembered: BTreeSet<String>,
}

struct Searched {
    record: Record,
    /// For each of the crates that the job watched.
    coverage: Vec<Result<BothSides>>,
}

struct Built {
    sides: Sides,
    /// Both sides crash when fully optimised, and so were built with less optimisation.
    is_lightened: bool,
    census: Option<Census>,
    /// With one, the sides are only resolved.
    record: Option<Record>,
}

/// `crates` are the first of the plan's crates: those whose sources are at hand. `dependents` has, for those of
/// them whose changes may be exempt, the crates that could meet them.
pub fn run(
    context: Context,
    plan: &Plan,
    crates: &[ChangedCrate],
    dependents: &[Option<Dependents>],
    report: &mut Report,
) -> Result<()> {
    let budgets = plan.budgets(&context.options.search);
    let coverage = crates.iter().map(|_| Gathered::default()).collect();
    if context.options.only_plans {
        report.product =
            Some(Product::Plan(Forecast::new(plan, &budgets, |_| false).outlook(plan, &budgets)));
        return Ok(());
    }
    let memory = Memory::open(context, plan, crates, dependents, &budgets);
    let forecast = Forecast::new(plan, &budgets, |job| memory.has(job));
    let certain =
        (0..plan.jobs.len()).filter(|&at| outlook::is_certain(plan, &plan.jobs[at]) && !memory.has(at));
    let certain = certain.collect();
    thread::scope(|scope| {
        let queue = Queue::start(scope, certain, |at| prepare(context, &plan.jobs[at], crates));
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
        if !runner.remembered.is_empty() {
            report.note(Note::Remembered { crates: Vec::from_iter(runner.remembered) });
        }
        ended
    })
}

fn prepare(context: Context, job: &Job, crates: &[ChangedCrate]) -> Preparation {
    let changed_files = job.role.generated_for().map(|at| crates[at].changed_files()).unwrap_or_default();
    generated::prepare(context.session, job, &changed_files, traces_old(job, crates))
}

/// The old side's coverage is of use for deleted code alone.
fn traces_old(job: &Job, crates: &[ChangedCrate]) -> bool {
    job.watched.iter().any(|&at| crates[at].diff.as_ref().is_ok_and(|diff| diff.has_deletions()))
}

impl Runner for RealRunner<'_> {
    type Built = Built;

    fn begin(&mut self, job: usize) {
        if self.crates.len() > 1 {
            self.context.session.reporter.event(self.forecast.progress(self.plan, job));
        }
    }

    fn build(&mut self, at: usize, report: &mut Report) -> Result<Build<Built>, BuildFailure> {
        let job = &self.plan.jobs[at];
        if let record @ Some(_) = self.memory.take(at) {
            let sides = self.resolve(job, report)?;
            return Ok(Build::Built(Built { sides, is_lightened: false, census: None, record }));
        }
        if job.library.interface.is_none() {
            return self.build_adapter(job, report).map(Build::Built);
        }
        match self.queue.take(at).unwrap_or_else(|| prepare(self.context, job, self.crates)) {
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
        self.coverage[changed].reach(&self.crates[changed])
    }
}

impl<'a> RealRunner<'a> {
    /// The job's units and notes are gathered apart from the report's, and then join them however it ends.
    fn search_and_keep(&self, at: usize, built: &Built, report: &mut Report) -> Result<Searched> {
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
            self.memory.keep(self.context, at, &record)?;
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
        let Context { session, output, .. } = self.context;
        let job = &self.plan.jobs[at];
        let (watched, lineup) = (self.watched(job), self.lineup(job, &built.sides)?);
        let (tracer, aim) = (Tracer::new(&lineup, &watched), generated::aim(&lineup, &watched));
        let (budget, namer) = (self.budget(at, &lineup), Namer::new(&tracer));
        let campaign = Campaign::run_with_causes(&lineup, budget, aim, Some(&namer), output, report)?;
        self.measure(job, &lineup, &campaign, built.is_lightened, report)?;

        session.reporter.event(Event::FindingReach);
        let is_new = |it: &&Finding| it.change.is_none() && it.primitive == job.primitive;
        let files: BTreeSet<_> = report.findings.iter().filter(is_new).map(|it| it.file.clone()).collect();
        let of_findings = causes::attribute(&tracer, report)?;
        let mut findings: Vec<Finding> =
            report.findings.extract_if(.., |it| files.contains(&it.file)).collect();
        let dependents = job.role.generated_for().and_then(|changed| self.dependents.get(changed)?.as_ref());
        let exempt = dependents.map(|it| generated::exempt(&tracer, &campaign, it, &mut findings));
        exempt.into_iter().flatten().for_each(|at| session.reporter.word(&mut findings[at]));
        report.findings.extend(findings.iter().cloned());
        for finding in &findings {
            causes::amend_file(finding, |file| record.findings.push(KeptFinding::of(finding, file.clone())))?;
        }
        record.dependents = (!findings.is_empty()).then(|| memory::digest_of(job, self.dependents));

        if matches!(job.role, Role::Wider(_)) {
            record.called.clone_from(&self.called);
        }
        record.called.extend(campaign.called.counts.keys().cloned());
        let census = built.census.as_ref().filter(|_| job.library.is_generated());
        record.functions = census.map(|census| generated::functions(census, &record.called));

        let mut coverage = coverage::of_corpus(&lineup, &|at| campaign.profile(at), &watched)?;
        for (found, more) in coverage.iter_mut().zip(of_findings) {
            if let Ok(found) = found {
                found.merge(more);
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
        match options.timing {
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

    fn resolve(&self, job: &Job, report: &mut Report) -> Result<Sides, BuildFailure> {
        let as_failure = |error| BuildFailure { error, lost: Lost::NewSide };
        let sides = Sides::resolve(self.context.session, job)?;
        let is_named = self.plan.subjects_are_named && job.library.package == job.audited;
        // The features that an adapter turns on can bring in more than the bare crate does.
        if let Some(old) = sides.old_side().filter(|_| is_named && job.library.interface.is_none()) {
            let (session, plans) = (self.context.session, [&old.plan, &sides.new_side().plan]);
            let [old, new] = plans.map(|plan| move |at| recipe_under(session, plan, at));
            let (changes, recipes) =
                (Changes::between_plans(plans[0], plans[1]), Resolvers { old: &old, new: &new });
            powers::check(self.context, &changes, recipes, report).map_err(as_failure)?;
        }
        Ok(sides)
    }

    fn build_adapter(&self, job: &Job, report: &mut Report) -> Result<Built, BuildFailure> {
        let as_failure = |error| BuildFailure { error, lost: Lost::NewSide };
        let mut sides = self.resolve(job, report)?;
        let traces_old = traces_old(job, self.crates);
        if let Err(failure) = sides.build(self.context.session, traces_old) {
            return Err(self.record_if_confined(job, &sides, failure, report));
        }
        let is_lightened = self.lighten_if_fatal(job, &mut sides, report).map_err(as_failure)?;
        if is_lightened {
            sides.build(self.context.session, traces_old)?;
        }
        Ok(Built { sides, is_lightened, census: None, record: None })
    }

    /// Makes a finding of a new side that confinement kept from building.
    fn record_if_confined(
        &self,
        job: &Job,
        sides: &Sides,
        failure: BuildFailure,
        report: &mut Report,
    ) -> BuildFailure {
        if failure.lost != Lost::NewSide {
            return failure;
        }
        let record =
            |sources| build_failure::record(self.context, job, sides, &failure.error, sources, report);
        match reviewed::sources(self.crates, job, sides).and_then(record) {
            Ok(true) => BuildFailure { lost: Lost::NewSideToConfinement, ..failure },
            Ok(false) => failure,
            Err(error) => BuildFailure { error, ..failure },
        }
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

    fn lineup(&self, job: &Job, sides: &Sides) -> Result<Lineup<'a>> {
        let primitive = subject::primitive(&job.primitive)?;
        let mut lineup = Lineup::of_audit(
            self.context.session,
            primitive,
            None,
            sides.0.clone(),
            Some(job.audited.clone()),
        );
        lineup.sources = reviewed::sources(self.crates, job, sides)?;
        Ok(lineup)
    }

    /// Code with undefined behaviour can crash on every input under a newer compiler than it was written
    /// for. That is reported, and the sides are resolved again to be built with less optimisation.
    fn lighten_if_fatal(&self, job: &Job, sides: &mut Sides, report: &mut Report) -> Result<bool> {
        let Context { session, output, .. } = self.context;
        let Some(example) = subject::primitive(&job.primitive)?.examples().into_iter().next() else {
            return Ok(false);
        };
        let lineup = self.lineup(job, sides)?;
        let mut probes = lineup.probes(Flavour::Plain);
        let mut is_lightened = false;
        for (at, (old, new)) in lineup.accused().zip(&mut sides.0) {
            let is_fatal =
                |lead: &Lead| lead.observed.status == Status::Crash && lead.novelty == Novelty::Shared;
            let Some(crash) = lineup.observe(&mut probes, at, &example.case, is_fatal) else { continue };
            let finding = lineup.describe(&example.case, &crash, &mut probes);
            output.record(session, finding, lineup.reproduction(at), report)?;
            report.note(Note::LightlyOptimised { subject: new.name.library_and_mode() });
            for side in old.iter_mut().chain([new]) {
                let recipe = Recipe { lightly_optimised: true, ..side.recipe.clone() };
                *side = Subject::resolve(session, &side.library, &side.name, &job.primitive, recipe)?;
            }
            is_lightened = true;
        }
        probes.check()?;
        Ok(is_lightened)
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

fn skip_timing(unit: impl Fn(Step) -> Unit, why: Skip, report: &mut Report) {
    report.ledger.skip(&unit(Step::Leak), why.clone());
    report.ledger.skip(&unit(Step::Cost), why);
}
