//! A job's subjects: each mode of a library, on the old side and on the new.

use anyhow::{Context, Result, anyhow};
use dissent_engine::campaign::FLAVOURS;
use dissent_engine::session::{Session, in_parallel};
use dissent_engine::subject::{Subject, modes_for};
use dissent_results::{Report, Skip, Step, Unit};
use dissent_subjects::{
    BuildFault, DEFAULT_MODE, Error, Flavour, Library, Origin, Package, Recipe, SubjectName,
};

use crate::plan::{Job, Recipes};

/// For each mode, its old side if it has one, and its new side. There is at least one.
pub struct Sides(pub Vec<(Option<Subject>, Subject)>);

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
    /// We couldn't write a harness for it.
    Harness,
}

impl Sides {
    /// Resolves every mode that the new side offers, by the first of the job's recipes that works.
    pub fn resolve(session: &Session, job: &Job) -> Result<Self, BuildFailure> {
        let mut resolved = Self::by_recipes(session, job, &job.recipes[0]);
        for recipes in &job.recipes[1..] {
            resolved = resolved.or_else(|_| Self::by_recipes(session, job, recipes));
        }
        resolved
    }

    /// The first mode's old side.
    pub fn old_side(&self) -> Option<&Subject> {
        self.0[0].0.as_ref()
    }

    pub fn new_side(&self) -> &Subject {
        &self.0[0].1
    }

    /// Those of a job that has only the default mode.
    pub fn pair(&self) -> [&Subject; 2] {
        [self.old_side().expect("every release has the default mode"), self.new_side()]
    }

    /// The library, with its release on each side.
    pub fn label(&self) -> String {
        let new = short_label(self.new_side());
        match self.old_side().map(short_label) {
            Some(old) if old != new => format!("{old} → {new}"),
            _ => new,
        }
    }

    /// The old side gets a build for line coverage only if `traces_old`, as that is of use for deleted code alone.
    pub fn build(&mut self, session: &Session, traces_old: bool) -> Result<(), BuildFailure> {
        let (old, new): (Vec<_>, Vec<_>) = self.0.iter_mut().map(|(old, new)| (old.as_mut(), new)).unzip();
        let sides = [(Lost::OldSide, old.into_iter().flatten().collect()), (Lost::NewSide, new)];
        let built = in_parallel(sides, |(side, subjects): (Lost, Vec<&mut Subject>)| {
            let is_traced = side == Lost::NewSide || traces_old;
            let built = subjects.into_iter().try_for_each(|subject| build(session, subject, is_traced));
            built
                .with_context(|| format!("the {} side", name_of(side)))
                .map_err(|error| BuildFailure { error, lost: side })
        });
        built.into_iter().collect()
    }

    pub fn by_recipes(session: &Session, job: &Job, recipes: &Recipes) -> Result<Self, BuildFailure> {
        let mut sides = Vec::new();
        for mode in modes_for(&job.library, &job.primitive).filter(|mode| is_wanted(job, mode)) {
            let old = resolve(session, job, mode, Lost::OldSide, recipes.old.clone())?;
            // Starting from the old side's versions keeps unrelated drift out of the comparison.
            let lockfile =
                recipes.new.lockfile.clone().or_else(|| old.as_ref().map(|old| old.plan.lockfile.clone()));
            let new = resolve(session, job, mode, Lost::NewSide, Recipe { lockfile, ..recipes.new.clone() })?;
            sides.extend(new.filter(|new| new.is_in_use(&job.primitive, &recipes.new)).map(|new| (old, new)));
        }
        if sides.is_empty() {
            let error = anyhow!("{} has no mode `{}`; see `dissent list`", job.library.name, job.name.mode);
            return Err(BuildFailure { error, lost: Lost::NewSide });
        }
        Ok(Sides(sides))
    }
}

/// A primitive that only one release has can't be compared.
pub fn list_unshared_primitives(library: &Library, [old, new]: [&Package; 2], report: &mut Report) {
    let shared = library.primitives_in(&[&old.version, &new.version]);
    for primitive in library.primitives() {
        let is_one_sided =
            library.offers_in(primitive, &old.version) != library.offers_in(primitive, &new.version);
        if is_one_sided && !shared.contains(&primitive) {
            let unit = Unit::new(Step::Compare).subject(&library.name).primitive(primitive);
            report.ledger.skip(&unit, Skip::OnOneSide);
        }
    }
}

/// Whether this is one of our libraries, and its adapters don't cover both releases. A generated harness takes its place.
pub fn skip_if_uncovered(library: &Library, packages: [&Package; 2], report: &mut Report) -> bool {
    let versions = packages.map(|package| &package.version);
    let primitive = library.primitives_in(&versions)[0];
    let lack = versions.iter().find_map(|version| library.adapter(primitive, DEFAULT_MODE, version).err());
    let Some(Error::NoAdapter { version, covered, .. }) = lack.filter(|_| library.is_built_in) else {
        return false;
    };
    let unit = Unit::new(Step::Compare).subject(&library.name).primitive(&library.family);
    report.ledger.skip(&unit, Skip::NotCovered { version: version.to_string(), covered });
    true
}

/// A folder is left out: the old side's lies in the cache, and says nothing to a reader.
fn short_label(subject: &Subject) -> String {
    match subject.name.origin {
        Origin::Path(_) => subject.name.library_and_mode(),
        _ => subject.label.clone(),
    }
}

/// Another back end takes builds of its own, which are worth it only if its crate has changed.
fn is_wanted(job: &Job, mode: &str) -> bool {
    let is_of_use = job.library.back_end_of(mode).is_none_or(|package| package == job.audited);
    mode == job.name.mode || (job.name.mode == DEFAULT_MODE && is_of_use)
}

/// `None` if this release lacks a mode that the user didn't name.
fn resolve(
    session: &Session,
    job: &Job,
    mode: &str,
    side: Lost,
    recipe: Recipe,
) -> Result<Option<Subject>, BuildFailure> {
    let name = SubjectName { mode: mode.to_owned(), origin: recipe.origin.clone(), ..job.name.clone() };
    match Subject::resolve(session, &job.library, &name, &job.primitive, recipe) {
        Ok(subject) => Ok(Some(subject)),
        Err(error)
            if mode != job.name.mode && matches!(error.downcast_ref(), Some(Error::NoAdapter { .. })) =>
        {
            Ok(None)
        }
        Err(error) => Err(BuildFailure {
            error: error.context(format!("the {} side, {name}", name_of(side))),
            lost: side,
        }),
    }
}

/// If only the build for line coverage fails, the search still runs, and the crate's reach fails.
fn build(session: &Session, subject: &mut Subject, is_traced: bool) -> Result<()> {
    if is_traced {
        match subject.build(session, &[FLAVOURS.as_slice(), &[Flavour::Reach]].concat()) {
            Ok(()) => return Ok(()),
            // A generated harness is written again without the calls that fail.
            Err(error) if is_adapters_fault(&error) => return Err(error),
            Err(error) => tracing::debug!(subject = subject.label, "trying without line coverage: {error:#}"),
        }
    }
    subject.build(session, &FLAVOURS)
}

/// Every crate compiled, and the adapter or the harness doesn't compile against them.
pub fn is_adapters_fault(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(Error::Build { fault, .. }) if matches!(**fault, BuildFault::Adapter(_)))
}

fn name_of(side: Lost) -> &'static str {
    if side == Lost::OldSide { "old" } else { "new" }
}
