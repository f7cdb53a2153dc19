//! An audit's plan: which crates changed, and which harnesses are to run them. It is data, and is whole
//! before anything is built.

use std::collections::BTreeSet;
use std::time::Duration;

use dissent_engine::campaign::Budget;
use dissent_engine::options::SearchOptions;
use dissent_results::{CrateChange, LineCount, Step, Unit};
use dissent_subjects::{Library, Recipe, SubjectName};

use crate::changed::ChangedCrate;
use crate::changes;

/// For each library that is audited, and each family that it serves, unless `--time` is given.
const DEFAULT_TIME: Duration = Duration::from_secs(20);

pub struct Plan {
    pub crates: Vec<PlannedCrate>,
    pub jobs: Vec<Job>,
    pub require_reach: bool,
    /// The user named the subjects, so one that doesn't build is an error.
    pub subjects_are_named: bool,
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
}

#[derive(Clone, Debug, PartialEq)]
pub enum SourceState {
    Changed,
    SameCode,
    /// It is in the lockfile, for another target or feature.
    NotCompiled,
    Unreadable(String),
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
    /// Nobody asked for it: one of our libraries merely lies above a changed crate.
    pub is_incidental: bool,
}

#[derive(Clone, Default)]
pub struct Recipes {
    pub old: Recipe,
    pub new: Recipe,
}

impl Plan {
    /// One for each job. Each library gets an equal part for each family, which its primitives share.
    pub fn budgets(&self, options: &SearchOptions) -> Vec<Budget> {
        let owners: Vec<String> =
            self.jobs.iter().map(|job| format!("{} {}", job.label(), job.library.family)).collect();
        let each = Budget::of(options, DEFAULT_TIME, BTreeSet::from_iter(&owners).len(), options.seed);
        let mut budgets = Vec::new();
        for owner in &owners {
            let primitives = owners.iter().filter(|other| *other == owner).count() as u32;
            budgets.push(Budget { time: each.time.map(|time| time / primitives), ..each.clone() });
        }
        budgets
    }
}

impl PlannedCrate {
    pub fn of(changed: &ChangedCrate, is_demanded: bool) -> Self {
        let mut change = changes::describe(&changed.old, &changed.new);
        let source = match &changed.diff {
            Err(error) => SourceState::Unreadable(error.to_string()),
            Ok(diff) => {
                change.lines = Some(LineCount { changed_lines: diff.changed_lines(), ran_lines: 0 });
                if changed.is_same_code { SourceState::SameCode } else { SourceState::Changed }
            }
        };
        PlannedCrate { change, source, is_demanded, obstacle: None }
    }

    pub fn unit(&self, step: Step) -> Unit {
        Unit::new(step).package(&self.change.name).part(self.change.sides())
    }
}

impl Job {
    pub fn unit(&self, step: Step) -> Unit {
        Unit::new(step).package(&self.audited).subject(self.label()).primitive(&self.primitive)
    }

    /// The library, with its new side's release if it has one.
    fn label(&self) -> String {
        match self.recipes[0].new.origin.version() {
            Some(version) => format!("{}@{version}", self.library.name),
            None => self.library.name.clone(),
        }
    }
}
