//! What is held against a crate, and the finding that says so.

use std::collections::BTreeSet;

use anyhow::Result;
use dissent_engine::finding_file::{Reproduction, Stored};
use dissent_engine::session::Session;
use dissent_engine::subject::source_of;
use dissent_oracles::{Identity, Kind};
use dissent_results::{BuildCode, ChangedLine, Deed, Finding, Power, Stage};
use dissent_source::Target;
use dissent_subjects::confine::Effect;
use dissent_subjects::{Package, Plan, Recipe};

use crate::causes::id_of;
use crate::changes::{Changes, Pair, label};
use crate::shelf::Held;

const MOST_LINES: usize = 20;
pub const NEW_SCRIPT: &str = "new-build-script";
pub const NEW_MACRO: &str = "new-procedural-macro";
pub const CHANGED_CODE: &str = "changed-build-code";
pub const LOOK_ALIKE: &str = "look-alike";

/// How to resolve a crate of each graph again, by its position.
#[derive(Clone, Copy)]
pub struct Resolvers<'a> {
    pub old: &'a (dyn Fn(usize) -> Recipe + Sync),
    pub new: &'a (dyn Fn(usize) -> Recipe + Sync),
}

/// For a crate of a plan's graph, as the plan has it.
pub fn recipe_under(session: &Session, plan: &Plan, at: usize) -> Recipe {
    let package = &plan.graph.packages[at];
    Recipe {
        origin: package.origin(),
        features: package.features.iter().cloned().collect(),
        exact_features: true,
        lockfile: Some(plan.lockfile.clone()),
        source_settings: session.mirrors.clone(),
        ..Recipe::default()
    }
}

pub struct Charge {
    /// The crate's position in the old graph, unless it is new.
    pub old: Option<usize>,
    pub new: usize,
    pub offence: Offence,
    /// In the new graph.
    pub uses: Vec<Held>,
    /// The crate that was built to see it, if one was.
    pub user: Option<Pair>,
}

pub enum Offence {
    Gains(Power, Stage),
    /// `gainer` is the changed crate that brought it in.
    NewBuildCode {
        code: BuildCode,
        script: Option<String>,
        gainer: Option<usize>,
    },
    ChangedBuildCode,
    /// Of one kind.
    Tries(Vec<Effect>),
    LooksLike(String),
}

impl Charge {
    /// One for each power among the uses.
    pub fn of_gains(old: Option<usize>, new: usize, stage: Stage, gains: &[Held]) -> Vec<Charge> {
        let charge = |power| {
            let uses: Vec<Held> = gains.iter().filter(|held| held.usage.power == power).cloned().collect();
            (!uses.is_empty()).then_some(Charge {
                old,
                new,
                offence: Offence::Gains(power, stage),
                uses,
                user: None,
            })
        };
        Power::ALL.into_iter().filter_map(charge).collect()
    }

    pub fn finding(&self, changes: &Changes) -> Result<Finding> {
        let (before, now) = (self.old.map(|at| &changes.old.packages[at]), &changes.new.packages[self.new]);
        let holders: BTreeSet<usize> =
            self.uses.iter().map(|held| held.holder).filter(|&at| at != self.new).collect();
        let holders: Vec<&Package> = holders.into_iter().map(|at| &changes.new.packages[at]).collect();
        let mut finding = self.bare(changes, &holders);
        let (kind, stage) = (finding.kind, finding.stage.map_or("", Stage::name));
        let identity = match self.offence {
            Offence::NewBuildCode { .. } => Identity { class: &now.name, ..Identity::default() },
            _ => Identity { class: &finding.class, operation: stage, ..Identity::default() },
        };
        finding.id = Identity { kind: kind.name(), library: &now.name, ..identity }.id();
        // All that one crate's build newly does is one entry.
        let (cause, owner) = match self.offence {
            _ if finding.stage != Some(Stage::Build) => (finding.class.as_str(), now),
            Offence::NewBuildCode { gainer: Some(gainer), .. } => ("", &changes.new.packages[gainer]),
            _ => ("", now),
        };
        finding.change = Some(id_of(&format!("{} {stage} {cause}", label(owner))));
        finding.is_change = before.is_some();
        finding.versions = before.into_iter().chain([now]).map(label).collect();
        finding.audited = Some(now.name.clone());
        finding.lines = lines(&self.uses, changes, self.new);
        let named = before.into_iter().chain([now]).map(|package| source_of(package, true));
        finding.sources =
            named.chain(holders.iter().map(|it| source_of(it, false))).collect::<Result<_>>()?;
        Ok(finding)
    }

    pub fn reproduction(&self, changes: &Changes, recipes: Resolvers) -> Reproduction {
        let (old, new) = self.user.map_or((self.old, self.new), |user| (Some(user.old), user.new));
        let stored = |package: &Package, recipe| Stored::of_recipe(&package.name, &package.version, recipe);
        Reproduction {
            subject: stored(&changes.new.packages[new], (recipes.new)(new)),
            baseline: old.map(|old| stored(&changes.old.packages[old], (recipes.old)(old))),
        }
    }

    fn bare(&self, changes: &Changes, holders: &[&Package]) -> Finding {
        let subject = label(&changes.new.packages[self.new]);
        let of = |kind, class: &str, stage, deed| Finding {
            deed: Some(deed),
            stage,
            ..Finding::bare(String::new(), kind, &subject, class)
        };
        let build = Some(Stage::Build);
        match &self.offence {
            &Offence::Gains(power, stage) => {
                let through = holders.iter().map(|holder| holder.name.clone()).collect();
                of(
                    Kind::Power,
                    power.name(),
                    Some(stage),
                    Deed::HasPower { power, targets: targets(&self.uses), through },
                )
            }
            Offence::NewBuildCode { code, script, gainer } => {
                let gained_by = gainer.map(|at| label(&changes.new.packages[at]));
                let deed = Deed::RunsAtBuildTime {
                    gained_by,
                    script: script.clone(),
                    is_ordinary: self.uses.is_empty(),
                };
                of(
                    Kind::BuildChange,
                    if *code == BuildCode::BuildScript { NEW_SCRIPT } else { NEW_MACRO },
                    build,
                    deed,
                )
            }
            Offence::ChangedBuildCode => of(Kind::BuildChange, CHANGED_CODE, build, Deed::ChangesBuildCode),
            Offence::Tries(effects) => {
                let user = self
                    .user
                    .filter(|user| user.new != self.new)
                    .map(|it| changes.new.packages[it.new].name.clone());
                let calls: Vec<&str> =
                    effects.iter().take(MOST_LINES).map(|effect| effect.call.as_str()).collect();
                let finding =
                    of(Kind::BuildChange, effects[0].kind.name(), build, Deed::ReachesOutInBuild { user });
                Finding { blocked: Some(calls.join(", ")), ..finding }
            }
            Offence::LooksLike(locked) => {
                of(Kind::Power, LOOK_ALIKE, None, Deed::LooksLike { locked: locked.clone() })
            }
        }
    }
}

/// Calls come before mere mentions. `own` is the crate that isn't named in them.
pub fn lines(uses: &[Held], changes: &Changes, own: usize) -> Vec<ChangedLine> {
    let mut uses = Vec::from_iter(uses);
    uses.sort_by_key(|held| (held.usage.is_doubtful, held.usage.power));
    let mut lines: Vec<ChangedLine> = Vec::new();
    for Held { holder, usage } in uses {
        let package = (*holder != own).then(|| changes.new.packages[*holder].name.clone());
        let (file, source) = (usage.file.clone(), usage.source.clone());
        let line = ChangedLine { file, line: usage.line, deleted: false, package, source };
        lines.extend((!lines.contains(&line)).then_some(line));
        if lines.len() == MOST_LINES {
            break;
        }
    }
    lines
}

pub fn targets(uses: &[Held]) -> Vec<String> {
    let name = |Held { usage, .. }: &Held| match &usage.target {
        _ if usage.power == Power::Unread => Some(usage.what.clone()),
        Target::Named(name) => Some(name.clone()),
        _ => None,
    };
    uses.iter().filter_map(name).collect::<BTreeSet<_>>().into_iter().collect()
}
