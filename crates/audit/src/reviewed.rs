//! What a reviewer is taken to have seen on accepting one of a job's findings.

use anyhow::Result;
use dissent_engine::subject::{self, Subject};
use dissent_results::Source;
use dissent_subjects::{Package, key_of};

use crate::changed::ChangedCrate;
use crate::changes::Changes;
use crate::plan::Job;
use crate::sides::Sides;

/// Both sides of every crate that differs in the job's builds, which is what an acceptance is bound to.
pub fn sources(crates: &[ChangedCrate], job: &Job, sides: &Sides) -> Result<Vec<Source>> {
    let Some(old) = sides.old_side() else { return Ok(Vec::new()) };
    let (old, new) = (&old.plan, &sides.new_side().plan);
    let known = |package: &Package| {
        crates.iter().find(|it| it.new.name == package.name && it.new.version == package.version)
    };
    let changes =
        Changes::between((&old.graph, &[old.own]), (&new.graph, &[new.own]), |_, now| known(now).is_some());
    let mut packages: Vec<&Package> = Vec::new();
    for &pair in &changes.changed {
        let (before, now) = changes.packages(pair);
        if !known(now).is_some_and(|changed| changed.is_same_code) {
            packages.extend([before, now]);
        }
    }
    packages.extend(changes.added.iter().map(|&at| &new.graph.packages[at]));
    let is_named = |package: &Package| package.name == job.library.package || package.name == job.audited;
    let sources = packages.into_iter().map(|package| subject::source_of(package, is_named(package)));
    let mut sources: Vec<Source> = sources.collect::<Result<_>>()?;
    let builds = [sides.old_side().expect("it has been seen"), sides.new_side()].map(build_of);
    if builds[0] != builds[1] {
        sources.extend(builds);
    }
    Ok(sources)
}

/// The compiler and its flags, as if they were one more crate.
fn build_of(side: &Subject) -> Source {
    let flags = |package: &Package| side.recipe.compilation.flags_for(&package.name, &package.version);
    let flags: std::collections::BTreeSet<Vec<String>> = side.plan.packages().map(flags).collect();
    Source {
        package: "rustc".to_owned(),
        version: side.plan.toolchain.release().to_owned(),
        digest: key_of(&(&side.plan.toolchain.version, flags)),
        follows_from_versions: false,
    }
}
