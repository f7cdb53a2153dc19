//! Builds a job's two sides.

use anyhow::Result;
use dissent_engine::subject::{self, Subject};
use dissent_oracles::{Lead, Novelty, Status};
use dissent_results::{Note, Report};
use dissent_subjects::{Flavour, Recipe};

use super::state::{Ahead, Built, RealRunner};
use crate::changed::ChangedCrate;
use crate::changes::Changes;
use crate::context::Context;
use crate::generated::{self, Focus, Preparation};
use crate::plan::{Job, Role};
use crate::powers::{self, Resolvers, recipe_under};
use crate::sides::{BuildFailure, Lost, Sides};
use crate::{build_failure, reviewed};

pub fn ahead(context: Context, job: &Job, crates: &[ChangedCrate]) -> Ahead {
    if job.library.interface.is_some() {
        return Ahead::Prepared(prepare(context, job, crates));
    }
    if let Ok(mut sides) = Sides::resolve(context.session, job) {
        let _ = sides.build(context.session, traces_old(job, crates));
    }
    Ahead::Cached
}

pub fn prepare(context: Context, job: &Job, crates: &[ChangedCrate]) -> Preparation {
    let changed_files = job.role.generated_for().map(|at| crates[at].changed_files()).unwrap_or_default();
    let functions = context.options.advisory.as_ref().map_or(&[][..], |advisory| &advisory.functions);
    let needs_function = !functions.is_empty() && matches!(job.role, Role::Generated(_));
    generated::prepare(
        context.session,
        job,
        &Focus { changed_files, functions, needs_function },
        traces_old(job, crates),
    )
}

/// The old side's coverage is of use for deleted code alone.
fn traces_old(job: &Job, crates: &[ChangedCrate]) -> bool {
    job.watched.iter().any(|&at| crates[at].diff.as_ref().is_ok_and(|diff| diff.has_deletions()))
}

impl RealRunner<'_> {
    pub fn resolve(&self, job: &Job, report: &mut Report) -> Result<Sides, BuildFailure> {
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

    pub fn build_adapter(&self, job: &Job, report: &mut Report) -> Result<Built, BuildFailure> {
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
    pub fn record_if_confined(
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
