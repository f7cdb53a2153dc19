//! Sees whether a stored finding about a crate's source or its build shows on a release.

use anyhow::{Context, Result, anyhow};
use dissent_engine::finding_file::FindingFile;
use dissent_engine::session::Session;
use dissent_oracles::Kind;
use dissent_results::{Finding, Stage};
use dissent_subjects::{Graph, Plan, Recipe};

use super::charge::{CHANGED_CODE, Charge, LOOK_ALIKE, NEW_MACRO, NEW_SCRIPT, Resolvers};
use super::check::{joined, judge_all};
use super::watch::{Run, Watcher};
use crate::build_failure;
use crate::changes::{Changes, Pair};
use crate::shelf::{Roles, Shelf, Side};

/// `recipe` is that of the release to try, in place of the finding's subject.
pub fn retry(session: &Session, file: &FindingFile, recipe: &Recipe) -> Result<Option<Finding>> {
    let (stored, name) = (&file.finding, &file.reproduction.subject.library);
    if stored.class == build_failure::CLASS {
        return build_failure::retry(session, file, recipe);
    }
    let is_of_new_code = [NEW_SCRIPT, NEW_MACRO, CHANGED_CODE].contains(&stored.class.as_str());
    let was_watched =
        stored.stage == Some(Stage::Generated) || (stored.kind == Kind::BuildChange && !is_of_new_code);
    let inspect = |recipe: &Recipe| -> Result<Plan> {
        let plan = session.workshop.inspect(name, recipe)?;
        Ok(if was_watched { plan } else { session.workshop.widen(&plan, &recipe.source_settings)? })
    };
    let baseline = file.reproduction.baseline.as_ref().map(|stored| stored.recipe(session)).transpose()?;
    let (before, now) =
        (baseline.as_ref().map(inspect).transpose().context("the old side")?, inspect(recipe)?);
    // A name is all that there is to such a finding.
    if stored.class == LOOK_ALIKE {
        return Ok(Some(stored.clone()));
    }

    let nothing = Graph { packages: Vec::new(), root: now.graph.root.clone() };
    let changes = match &before {
        Some(before) => Changes::between_plans(before, &now),
        None => Changes::between((&nothing, &[]), (&now.graph, &[now.own]), |_, _| false),
    };
    let charges = match before.as_ref().zip(baseline.as_ref()).filter(|_| was_watched) {
        Some((before, baseline)) => {
            let user = Pair { old: before.own, new: now.own };
            let recipes = Resolvers { old: &|_| baseline.clone(), new: &|_| recipe.clone() };
            watch_again(session, &changes, recipes, user, stored)?
        }
        None => {
            let rulings = judge_all(session, &Shelf::default(), &changes, is_of_new_code).into_iter();
            let rulings: Vec<_> = rulings.map(|(_, ruling)| ruling).collect::<Result<_>>()?;
            joined(rulings.into_iter().flat_map(|ruling| ruling.charges).collect())
        }
    };
    for charge in charges {
        let mut shown = charge.finding(&changes)?;
        if shown.id == stored.id {
            session.reporter.word(&mut shown);
            return Ok(Some(shown));
        }
    }
    Ok(None)
}

fn watch_again(
    session: &Session,
    changes: &Changes,
    recipes: Resolvers,
    user: Pair,
    stored: &Finding,
) -> Result<Vec<Charge>> {
    let is_accused = |pair: &&Pair| Some(&changes.new.packages[pair.new].name) == stored.audited.as_ref();
    let Some(&pair) = changes.rewritten.iter().find(is_accused) else { return Ok(Vec::new()) };
    let (shelf, roles) = (Shelf::default(), Roles::of(changes));
    let sides = [changes.old, changes.new].map(|graph| Side { graph, shelf: &shelf, roles: &roles });
    let (watcher, mut charges) = (Watcher::new(session, changes, recipes, sides), Vec::new());
    for is_script in [true, false] {
        let ruling = watcher.compare(pair, Run { user, is_script })?;
        charges.extend(
            ruling.map_err(|_| anyhow!("neither side builds here, so its build can't be watched"))?.charges,
        );
    }
    Ok(charges)
}
