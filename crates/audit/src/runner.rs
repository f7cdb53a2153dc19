//! Does a plan's work on real subjects: builds both sides, sets them against each other, and sees what ran.

use std::collections::BTreeSet;
use std::thread;

use anyhow::Result;
use dissent_engine::campaign::{Budget, Campaign, Lineup};
use dissent_engine::subject::{self, Subject};
use dissent_engine::timing::{self, growth_rate};
use dissent_harness::Census;
use dissent_oracles::{Lead, Novelty, Status};
use dissent_results::{Disposition, Event, Finding, Note, Report, Skip, Source, Step, Unit};
use dissent_subjects::{Flavour, Package, Recipe};

use crate::build_failure;
use crate::causes::{self, Namer, Tracer};
use crate::changed::ChangedCrate;
use crate::changes::Changes;
use crate::context::Context;
use crate::coverage::{self, Gathered};
use crate::execute::{self, Build, Compared, Runner};
use crate::generated::{self, Dependents, Preparation, Queue};
use crate::plan::{Job, Plan, Role};
use crate::powers::{self, Resolvers, recipe_under};
use crate::sides::{BuildFailure, Lost, Sides};
use crate::standing::Reached;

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
}

struct Built {
    sides: Sides,
    /// Both sides crash when fully optimised, and so were built with less optimisation.
    is_lightened: bool,
    census: Option<Census>,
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
    // Whether the others are needed turns on what comes before them.
    let is_certain = |job: &Job| {
        let is_rival =
            |other: &Job| other.role.generated_for().is_none() && other.library.package == job.audited;
        matches!(job.role, Role::Generated(_)) && !plan.jobs.iter().any(is_rival)
    };
    let certain = (0..plan.jobs.len()).filter(|&at| is_certain(&plan.jobs[at])).collect();
    thread::scope(|scope| {
        let queue = Queue::start(scope, certain, |at| prepare(context, &plan.jobs[at], crates));
        let called = BTreeSet::new();
        execute::run(
            plan,
            &mut RealRunner { context, plan, crates, dependents, budgets, coverage, queue, called },
            report,
        )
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

    fn build(&mut self, at: usize, report: &mut Report) -> Result<Build<Built>, BuildFailure> {
        let job = &self.plan.jobs[at];
        if job.library.interface.is_none() {
            return self.build_adapter(job, report).map(Build::Built);
        }
        match self.queue.take(at).unwrap_or_else(|| prepare(self.context, job, self.crates)) {
            Preparation::Ready { sides, census } => {
                Ok(Build::Built(Built { sides, is_lightened: false, census: Some(census) }))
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

    fn compare(
        &mut self,
        at: usize,
        Built { sides, is_lightened, census }: Built,
        report: &mut Report,
    ) -> Result<Compared> {
        let Context { session, output, options, .. } = self.context;
        let job = &self.plan.jobs[at];
        let watched = self.watched(job);
        let lineup = self.lineup(job, &sides)?;

        let before = report.comparisons;
        let (tracer, aim) = (Tracer::new(&lineup, &watched), generated::aim(&lineup, &watched));
        let earlier: Vec<Finding> =
            report.findings.iter().filter(|it| it.change.is_some()).cloned().collect();
        let campaign = Campaign::run_with_causes(
            &lineup,
            self.budget(at, &lineup),
            aim,
            Some(&Namer::new(&tracer)),
            output,
            report,
        )?;
        let comparisons = report.comparisons - before;
        match options.timing {
            None => skip_timing(Unit::new, Skip::NoTiming, report),
            Some(timing) if lineup.interface().is_some() => {
                session.reporter.event(Event::ComparingCosts);
                growth_rate::check(
                    &lineup,
                    &campaign.programs(),
                    timing.denies_cost,
                    options.search.seed,
                    output,
                    report,
                )?;
            }
            Some(_) if is_lightened => skip_timing(|step| job.unit(step), Skip::CrashesWhenOptimised, report),
            Some(_) if !lineup.is_typical() => timing::leave_out(&lineup, report),
            Some(timing) => timing::audit(&lineup, timing, options.search.seed, output, report)?,
        }

        session.reporter.event(Event::FindingReach);
        let own: BTreeSet<String> =
            report.findings.iter().filter(|it| it.change.is_none()).map(|it| it.id.clone()).collect();
        let of_findings = causes::attribute(&tracer, report)?;
        if let Some(changed) = job.role.generated_for() {
            let is_own = |it: &mut Finding| own.contains(&it.id) && it.primitive == job.primitive;
            let mut findings: Vec<Finding> = report.findings.extract_if(.., is_own).collect();
            drop_repeats(&mut findings, &earlier)?;
            for at in self
                .dependents
                .get(changed)
                .into_iter()
                .flatten()
                .flat_map(|it| generated::exempt(&tracer, &campaign, it, &mut findings))
                .collect::<Vec<_>>()
            {
                session.reporter.word(&mut findings[at]);
                causes::amend_file(&findings[at], |_| {})?;
            }
            report.findings.extend(findings);
        }
        let of_corpus = coverage::of_corpus(&lineup, &|at| campaign.profile(at), &watched)?;
        for ((&at, mut found), more) in job.watched.iter().zip(of_corpus).zip(of_findings) {
            if let Ok(found) = &mut found {
                found.merge(more);
            }
            self.coverage[at].add(found, sides.label());
        }
        if !matches!(job.role, Role::Wider(_)) {
            self.called.clear();
        }
        self.called.extend(campaign.called.counts.keys().cloned());
        let functions =
            census.filter(|_| job.library.is_generated()).map(|it| generated::functions(&it, &self.called));
        Ok(Compared { comparisons, host: sides.label(), functions })
    }

    fn reach(&mut self, changed: usize) -> Result<Reached> {
        self.coverage[changed].reach(&self.crates[changed])
    }
}

impl<'a> RealRunner<'a> {
    fn build_adapter(&self, job: &Job, report: &mut Report) -> Result<Built, BuildFailure> {
        let as_failure = |error| BuildFailure { error, lost: Lost::NewSide };
        let mut sides = Sides::resolve(self.context.session, job)?;
        // The features that an adapter turns on can bring in more than the bare crate does.
        if let Some(old) =
            sides.old_side().filter(|_| self.plan.subjects_are_named && job.library.package == job.audited)
        {
            let (session, plans) = (self.context.session, [&old.plan, &sides.new_side().plan]);
            let [old, new] = plans.map(|plan| move |at| recipe_under(session, plan, at));
            let (changes, recipes) =
                (Changes::between_plans(plans[0], plans[1]), Resolvers { old: &old, new: &new });
            powers::check(self.context, &changes, recipes, report).map_err(as_failure)?;
        }
        let traces_old = traces_old(job, self.crates);
        if let Err(failure) = sides.build(self.context.session, traces_old) {
            return Err(self.record_if_confined(job, &sides, failure, report));
        }
        let is_lightened = self.lighten_if_fatal(job, &mut sides, report).map_err(as_failure)?;
        if is_lightened {
            sides.build(self.context.session, traces_old)?;
        }
        Ok(Built { sides, is_lightened, census: None })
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
        match self.sources(job, sides).and_then(record) {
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
        lineup.sources = self.sources(job, sides)?;
        Ok(lineup)
    }

    /// Both sides of every crate that differs in the job's builds, which is what an acceptance is bound to.
    fn sources(&self, job: &Job, sides: &Sides) -> Result<Vec<Source>> {
        let Some(old) = sides.old_side() else { return Ok(Vec::new()) };
        let (old, new) = (&old.plan, &sides.new_side().plan);
        let known = |package: &Package| {
            self.crates.iter().find(|it| it.new.name == package.name && it.new.version == package.version)
        };
        let changes = Changes::between((&old.graph, &[old.own]), (&new.graph, &[new.own]), |_, now| {
            known(now).is_some()
        });
        let mut packages: Vec<&Package> = Vec::new();
        for &pair in &changes.changed {
            let (before, now) = changes.packages(pair);
            if !known(now).is_some_and(|changed| changed.is_same_code) {
                packages.extend([before, now]);
            }
        }
        packages.extend(changes.added.iter().map(|&at| &new.graph.packages[at]));
        let is_named = |package: &Package| package.name == job.library.package || package.name == job.audited;
        packages.into_iter().map(|package| subject::source_of(package, is_named(package))).collect()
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
fn drop_repeats(findings: &mut Vec<Finding>, earlier: &[Finding]) -> Result<()> {
    let is_repeat = |finding: &mut Finding| {
        let stands_for = |other: &Finding| {
            other.change == finding.change && other.kind == finding.kind && other.id != finding.id
        };
        !finding.lines.is_empty()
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
