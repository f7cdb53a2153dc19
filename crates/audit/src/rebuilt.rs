//! A change to the compiler, the profile or the flags is a change to the crates that they compile.
//!
//! That is every crate, which is too many to search. So it counts for the project's own crates, their direct
//! dependencies and those with an adapter, whose searches run the rest; and for any that a `cfg` or an override singles out.

use std::collections::BTreeSet;
use std::fs;

use anyhow::Result;
use dissent_engine::project::Project;
use dissent_engine::project_build::flags_unit;
use dissent_engine::session::Session;
use dissent_results::{Fault, Note, Report};
use dissent_source::words_of;
use dissent_subjects::{Package, files_of};

use crate::changes::{Changes, Pair};
use crate::placement;

/// Adds those crates to the changed ones.
pub fn mark(
    session: &Session,
    [old, new]: [&Project; 2],
    changes: &mut Changes,
    report: &mut Report,
) -> Result<()> {
    new.build.account(session, report)?;
    let left_out = [old, new].map(|side| BTreeSet::from_iter(side.build.left_out.iter().cloned()));
    let unfollowed: Vec<String> = left_out[0].symmetric_difference(&left_out[1]).cloned().collect();
    if !unfollowed.is_empty() {
        report.ledger.fail(&flags_unit(), Fault::FlagsChanged { flags: unfollowed });
    }

    let (before, now) = (&old.build.compilation, &new.build.compilation);
    let toolchains = [session.workshop.toolchain_for(before)?, session.workshop.toolchain_for(now)?];
    let is_other_compiler = toolchains[0].version != toolchains[1].version;
    let (shipped, members) = (new.shipped(), new.members());
    let (mut gained, mut lost) = (BTreeSet::new(), BTreeSet::new());
    let pairs: Vec<Pair> = changes.pairs.iter().copied().filter(|pair| shipped.contains(&pair.new)).collect();
    for pair in pairs {
        let (was, is) = changes.packages(pair);
        let old_flags = BTreeSet::from_iter(before.flags_for(&was.name, &was.version));
        let new_flags = BTreeSet::from_iter(now.flags_for(&is.name, &is.version));
        gained.extend(new_flags.difference(&old_flags).cloned());
        lost.extend(old_flags.difference(&new_flags).cloned());

        let is_changed = changes.changed.contains(&pair);
        let is_prominent = is_changed
            || is.is_member
            || members.iter().any(|&member| new.graph.packages[member].linked.contains(&pair.new))
            || placement::is_wanted(&is.name, &session.libraries, &session.config.require)
            || before.overrides_of(&was.name, &was.version) != now.overrides_of(&is.name, &is.version);
        let bears_on_it = |flag: &String| match flag.strip_prefix("--cfg=") {
            Some(cfg) => mentions(is, cfg.split('=').next().unwrap_or(cfg).trim()),
            None => is_prominent,
        };
        if (is_other_compiler && is_prominent) || old_flags.symmetric_difference(&new_flags).any(bears_on_it)
        {
            changes.rebuilt.push(pair);
            changes.changed.extend((!is_changed).then_some(pair));
        }
    }
    changes.changed.sort_by_key(|pair| &new.graph.packages[pair.new].name);
    if is_other_compiler || !gained.is_empty() || !lost.is_empty() {
        let compilers = is_other_compiler.then(|| toolchains.map(|it| it.release().to_owned()));
        report.note(Note::BuildChanged {
            compilers,
            gained: Vec::from_iter(gained),
            lost: Vec::from_iter(lost),
        });
    }
    Ok(())
}

/// Whether its code, its build script or its manifest could turn on this `cfg`.
fn mentions(package: &Package, cfg: &str) -> bool {
    let variable = format!("CARGO_CFG_{}", cfg.to_uppercase());
    let names_it = |text: String| {
        text.contains("cfg") && words_of(&text).any(|word| word == cfg) || text.contains(&variable)
    };
    let files = files_of(&package.folder)
        .filter(|file| file.extension() == Some("rs".as_ref()) || file.ends_with("Cargo.toml"));
    files
        .filter_map(|file| fs::read(file).ok())
        .any(|bytes| names_it(String::from_utf8_lossy(&bytes).into_owned()))
}
