//! An audit's plan: which crates changed, and which harnesses are to run them. It is data, and is whole
//! before anything is built.

use std::collections::BTreeSet;
use std::time::Duration;

use dissent_engine::campaign::Budget;
use dissent_engine::options::SearchOptions;
use dissent_engine::subject::name_of;
use dissent_oracles::calls;
use dissent_results::{CrateChange, LineCount, Skip, Step, Unit};
use dissent_subjects::{DEFAULT_MODE, Library, Package, Recipe, SubjectName};

use crate::changed::ChangedCrate;
use crate::context::AuditOptions;
use crate::{background, changes};

/// For each library that is audited, and each family that it serves, unless `--time` is given.
const DEFAULT_TIME: Duration = Duration::from_secs(20);

/// For a generated harness in `--base`, where there may be dozens.
const DEFAULT_TIME_IN_PROJECT: Duration = Duration::from_secs(12);

pub struct Plan {
    pub crates: Vec<PlannedCrate>,
    pub jobs: Vec<Job>,
    pub require_reach: bool,
    /// The user named the subjects, so one that doesn't build is an error.
    pub subjects_are_named: bool,
    pub limit: Option<Duration>,
}

#[derive(Clone)]
pub struct PlannedCrate {
    /// Its standing is `failed` until the plan has run.
    pub change: CrateChange,
    pub source: SourceState,
    /// `require` or the command line names it.
    pub is_demanded: bool,
    /// Why no job could be planned for it, though one should have been.
    pub obstacle: Option<String>,
    pub is_macro: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum SourceState {
    Changed,
    SameCode,
    /// It is in the lockfile, for another target or feature.
    NotCompiled,
    /// It is read for powers, and not compared.
    LeftOut(Skip),
    Unreadable(String),
    /// Another machine reports it.
    InOtherShard,
}

/// One library's two sides, compared on one primitive.
#[derive(Clone)]
pub struct Job {
    pub library: Library,
    pub primitive: String,
    /// The features to show in its name, and the one mode to audit if that isn't the default.
    pub name: SubjectName,
    /// The first that resolves is built.
    pub recipes: Vec<Recipes>,
    /// The changed crates whose code may run, by their positions in the plan.
    pub watched: Vec<usize>,
    /// The crate that a finding is laid to, until its cause is traced.
    pub audited: String,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Adapter,
    /// Nobody asked for it: one of our libraries merely lies above a changed crate.
    Incidental,
    /// A harness is generated for the crate at this position in the plan, if changed lines are left to reach.
    Generated(usize),
    /// The same with more features, if changed lines weren't compiled or none ran.
    Wider(usize),
}

#[derive(Clone, Default)]
pub struct Recipes {
    pub old: Recipe,
    pub new: Recipe,
}

impl Plan {
    /// With no job yet.
    pub fn of(crates: Vec<PlannedCrate>, options: &AuditOptions, subjects_are_named: bool) -> Plan {
        Plan {
            crates,
            jobs: Vec::new(),
            require_reach: options.require_reach,
            subjects_are_named,
            limit: options.limit,
        }
    }

    /// One for each job. Each library gets an equal part for each family, which its primitives share.
    pub fn budgets(&self, options: &SearchOptions) -> Vec<Budget> {
        let owners: Vec<String> = self
            .jobs
            .iter()
            .map(|job| {
                format!(
                    "{} {} {:?}",
                    job.label(),
                    job.library.family,
                    job.role.generated_for().map(|_| job.role)
                )
            })
            .collect();
        let each = Budget::of(options, DEFAULT_TIME, BTreeSet::from_iter(&owners).len(), options.seed);
        let mut budgets = Vec::new();
        for (job, owner) in self.jobs.iter().zip(&owners) {
            if job.role.generated_for().is_some() {
                let is_default = options.time.is_none() && options.runs.is_none();
                let time = if is_default && !self.subjects_are_named {
                    Some(DEFAULT_TIME_IN_PROJECT)
                } else {
                    each.time
                };
                budgets.push(Budget { time, stops_early: is_default, ..each.clone() });
                continue;
            }
            let primitives = owners.iter().filter(|other| *other == owner).count() as u32;
            budgets.push(Budget { time: each.time.map(|time| time / primitives), ..each.clone() });
        }
        budgets
    }
}

impl PlannedCrate {
    pub fn of(changed: &ChangedCrate, is_demanded: bool) -> Self {
        let mut change = changes::describe(&changed.old, &changed.new);
        change.background = background::of(&changed.old, &changed.new);
        let source = match &changed.diff {
            Err(error) => SourceState::Unreadable(error.to_string()),
            Ok(diff) => {
                change.lines =
                    Some(LineCount { changed_lines: diff.changed_lines(), ..LineCount::default() });
                if changed.is_same_code { SourceState::SameCode } else { SourceState::Changed }
            }
        };
        PlannedCrate { change, source, is_demanded, obstacle: None, is_macro: changed.new.is_proc_macro }
    }

    /// One whose two sources aren't set side by side.
    pub fn unread(before: &Package, now: &Package, source: SourceState, is_demanded: bool) -> Self {
        let change = CrateChange { features: Vec::new(), ..changes::describe(before, now) };
        PlannedCrate { change, source, is_demanded, obstacle: None, is_macro: now.is_proc_macro }
    }

    pub fn unit(&self, step: Step) -> Unit {
        Unit::new(step).package(&self.change.name).part(self.change.sides())
    }
}

impl Role {
    /// The position of the crate.
    pub fn generated_for(self) -> Option<usize> {
        match self {
            Role::Generated(at) | Role::Wider(at) => Some(at),
            Role::Adapter | Role::Incidental => None,
        }
    }
}

impl Job {
    /// `instrumented` names all the audit's changed crates, so that its jobs share their builds.
    pub fn generated(
        package: &str,
        role: Role,
        mut recipes: Vec<Recipes>,
        watched: Vec<usize>,
        instrumented: &[String],
    ) -> Job {
        for recipe in recipes.iter_mut().flat_map(|recipes| [&mut recipes.old, &mut recipes.new]) {
            recipe.watched = Some(instrumented.to_vec());
        }
        let library = Library::generated(package);
        let name = name_of(&library, DEFAULT_MODE);
        Job {
            library,
            primitive: calls::NAME.to_owned(),
            name,
            recipes,
            watched,
            audited: package.to_owned(),
            role,
        }
    }

    pub fn unit(&self, step: Step) -> Unit {
        let unit = Unit::new(step).package(&self.audited).subject(self.label()).primitive(&self.primitive);
        if matches!(self.role, Role::Wider(_)) { unit.part("with more features") } else { unit }
    }

    /// The library, with its new side's release if it has one.
    fn label(&self) -> String {
        match self.recipes[0].new.origin.version() {
            Some(version) => format!("{}@{version}", self.library.name),
            None => self.library.name.clone(),
        }
    }
}
