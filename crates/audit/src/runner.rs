//! Does a plan's work on real subjects: builds both sides, sets them against each other, and sees what ran.

use anyhow::Result;
use dissent_engine::campaign::{Budget, Campaign, Lineup};
use dissent_engine::subject::{self, Subject};
use dissent_engine::timing;
use dissent_oracles::{Lead, Novelty, Status};
use dissent_results::{Event, Note, Report, Skip, Source, Step, Unit};
use dissent_subjects::{Flavour, Package, Recipe};

use crate::causes::{self, Namer, Tracer};
use crate::changed::ChangedCrate;
use crate::changes::Changes;
use crate::context::Context;
use crate::coverage::{self, Gathered};
use crate::execute::{self, BuildFailure, Compared, Lost, Runner};
use crate::plan::{Job, Plan};
use crate::sides::Sides;
use crate::standing::Reached;
use crate::{build_change, build_failure};

struct RealRunner<'a> {
    context: Context<'a>,
    plan: &'a Plan,
    crates: &'a [ChangedCrate],
    budgets: Vec<Budget>,
    /// For each of `crates`.
    coverage: Vec<Gathered>,
}

struct Built {
    sides: Sides,
    /// Both sides crash when fully optimised, and so were built with less optimisation.
    is_lightened: bool,
}

/// `crates` are the first of the plan's crates: those whose sources are at hand.
pub fn run(context: Context, plan: &Plan, crates: &[ChangedCrate], report: &mut Report) -> Result<()> {
    let budgets = plan.budgets(&context.options.search);
    let coverage = crates.iter().map(|_| Gathered::default()).collect();
    execute::run(plan, &mut RealRunner { context, plan, crates, budgets, coverage }, report)
}

impl Runner for RealRunner<'_> {
    type Built = Built;

    fn build(&mut self, job: usize, report: &mut Report) -> Result<Built, BuildFailure> {
        let job = &self.plan.jobs[job];
        let as_failure = |error| BuildFailure { error, lost: Lost::NewSide };
        let mut sides = Sides::resolve(self.context.session, job)?;
        // The features that an adapter turns on can bring in more than the bare crate does.
        if let Some(old) =
            sides.old_side().filter(|_| self.plan.subjects_are_named && job.library.package == job.audited)
        {
            let changes = build_change::between_plans(&old.plan, &sides.new_side().plan);
            build_change::check(self.context, &changes, &changes.changed, report).map_err(as_failure)?;
        }
        let traces_old =
            self.watched(job).iter().any(|it| it.diff.as_ref().is_ok_and(|diff| diff.has_deletions()));
        if let Err(mut failure) = sides.build(self.context.session, traces_old) {
            let sources = self.sources(job, &sides).map_err(as_failure)?;
            if failure.lost == Lost::NewSide
                && build_failure::record(self.context, job, &sides, &failure.error, sources, report)
                    .map_err(as_failure)?
            {
                failure.lost = Lost::NewSideToConfinement;
            }
            return Err(failure);
        }
        let is_lightened = self.lighten_if_fatal(job, &mut sides, report).map_err(as_failure)?;
        if is_lightened {
            sides.build(self.context.session, traces_old)?;
        }
        Ok(Built { sides, is_lightened })
    }

    fn compare(
        &mut self,
        at: usize,
        Built { sides, is_lightened }: Built,
        report: &mut Report,
    ) -> Result<Compared> {
        let Context { session, output, options } = self.context;
        let job = &self.plan.jobs[at];
        let watched = self.watched(job);
        let lineup = self.lineup(job, &sides)?;
        let diffs = watched.iter().filter_map(|changed| changed.diff.as_ref().ok());
        let words = diffs.flat_map(|diff| diff.new_literals()).collect();

        let before = report.comparisons;
        let budget = Budget { soaks: lineup.is_typical(), ..self.budgets[at].clone() };
        let tracer = Tracer::new(&lineup, &watched);
        let campaign =
            Campaign::run_with_causes(&lineup, budget, words, Some(&Namer::new(&tracer)), output, report)?;
        let comparisons = report.comparisons - before;
        match options.timing {
            None => skip_timing(Unit::new, Skip::NoTiming, report),
            Some(_) if is_lightened => skip_timing(|step| job.unit(step), Skip::CrashesWhenOptimised, report),
            Some(_) if !lineup.is_typical() => timing::leave_out(&lineup, report),
            Some(timing) => timing::audit(&lineup, timing, options.search.seed, output, report)?,
        }

        session.reporter.event(Event::FindingReach);
        let of_findings = causes::attribute(&tracer, report)?;
        let of_corpus = coverage::of_corpus(&lineup, &campaign, &watched)?;
        for ((&at, mut found), more) in job.watched.iter().zip(of_corpus).zip(of_findings) {
            if let Ok(found) = &mut found {
                found.merge(more);
            }
            self.coverage[at].add(found, sides.label());
        }
        Ok(Compared { comparisons, host: sides.label() })
    }

    fn reach(&mut self, changed: usize) -> Result<Reached> {
        self.coverage[changed].reach(&self.crates[changed])
    }
}

impl<'a> RealRunner<'a> {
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

fn skip_timing(unit: impl Fn(Step) -> Unit, why: Skip, report: &mut Report) {
    report.ledger.skip(&unit(Step::Leak), why.clone());
    report.ledger.skip(&unit(Step::Cost), why);
}
