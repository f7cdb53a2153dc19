//! Whatever decides an audit is read from the base revision, so that a branch can neither approve itself
//! nor weaken what would catch it. What the branch adds runs as well.

use std::path::PathBuf;

use anyhow::{Context, Result};
use dissent_engine::config::{Config, OwnAdapter, check_adapter_name};
use dissent_engine::session::Session;
use dissent_results::{AdapterEdit, Note, Report};
use dissent_subjects::Library;

use crate::folders::is_same_source;

/// The branch's version of an adapter that it has edited runs under the adapter's name and this.
const EDITED: &str = "-edited";

/// `session` has the branch's settings and adapters, and gains the base's.
pub fn by_base(
    session: &mut Session,
    base: Config,
    trusts_acceptances: bool,
    report: &mut Report,
) -> Result<()> {
    let Session { config, libraries, project, .. } = session;
    project.selection.widen(&base.selection());
    project.toolchain.clone_from(&base.toolchain);
    config.allow.retain(|kind| base.allow.contains(kind));
    let notes = merge(config, libraries, base, trusts_acceptances)?;
    notes.into_iter().for_each(|note| report.note(note));
    Ok(())
}

fn merge(
    config: &mut Config,
    libraries: &mut Vec<Library>,
    base: Config,
    trusts_acceptances: bool,
) -> Result<Vec<Note>> {
    // Under a built-in library's name, a new adapter would take that library's place.
    for name in config.own_names().filter(|name| base.own_names().all(|other| other != *name)) {
        check_adapter_name(name)?;
    }
    let mut notes = Vec::new();
    for adapter in &config.adapters {
        if base.adapters.iter().all(|other| other.name != adapter.name) {
            notes.push(Note::AdapterChanged { name: adapter.name.clone(), edit: AdapterEdit::Added });
        }
    }
    let base_libraries = base.libraries().context("the base revision")?;
    for adapter in &base.adapters {
        let name = &adapter.name;
        let library =
            base_libraries.iter().find(|library| library.name == *name).expect("each adapter has one");
        let declared = config.adapters.iter().position(|other| other.name == *name);
        let edit = match declared.zip(libraries.iter().position(|other| other.name == *name)) {
            None => AdapterEdit::Removed,
            Some((declared, loaded)) => {
                let is_same = config.adapters[declared] == *adapter
                    && libraries[loaded].adapters[0].source == library.adapters[0].source
                    && has_same_seeds(config.seeds_of(name), base.seeds_of(name));
                if is_same {
                    continue;
                }
                let runs_as = unused_name(name, [config, &base]);
                config.adapters[declared].name.clone_from(&runs_as);
                libraries[loaded].name.clone_from(&runs_as);
                AdapterEdit::Edited { runs_as }
            }
        };
        libraries.push(library.clone());
        config.adapters.push(OwnAdapter { seeds: base.seeds_of(name), ..adapter.clone() });
        notes.push(Note::AdapterChanged { name: name.clone(), edit });
    }

    for package in base.require {
        if !config.require.contains(&package) {
            notes.push(Note::StillRequired { package: package.clone() });
            config.require.push(package);
        }
    }
    let added = config.acceptances.iter().filter(|acceptance| !base.acceptances.contains(acceptance));
    let ids: Vec<String> = added.map(|acceptance| acceptance.id.clone()).collect();
    if !ids.is_empty() {
        notes.push(Note::BranchAcceptances { ids, are_trusted: trusts_acceptances });
    }
    if !trusts_acceptances {
        config.acceptances = base.acceptances;
    }
    Ok(notes)
}

fn has_same_seeds(branch: Option<PathBuf>, base: Option<PathBuf>) -> bool {
    branch.zip(base).is_none_or(|(branch, base)| is_same_source(&branch, &base))
}

fn unused_name(name: &str, configs: [&Config; 2]) -> String {
    let mut name = format!("{name}{EDITED}");
    while configs.iter().flat_map(|config| &config.adapters).any(|adapter| adapter.name == name) {
        name += EDITED;
    }
    name
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    const ADAPTER: &str = "[[adapter]]\nname = 'mine'\nfile = 'mine.rs'\nseeds = 'seeds'\n";
    const ACCEPTANCE: &str = "[[accept]]\nid = 'ab'\nreason = 'r'\nversions = []\n";

    struct Revision<'a> {
        config: &'a str,
        adapter: &'a str,
        seed: &'a str,
    }

    const BASE: Revision = Revision { config: ADAPTER, adapter: "strict", seed: "a" };

    struct Merged {
        config: Config,
        /// Each as `name: source`.
        adapters: Vec<String>,
        notes: Vec<Note>,
    }

    fn merged(base: Revision, branch: Revision, trusts_acceptances: bool) -> Merged {
        let folder = tempfile::tempdir().unwrap();
        let [base, mut config] = [("base", base), ("branch", branch)].map(|(name, revision)| {
            let root = folder.path().join(name);
            fs::create_dir_all(root.join("seeds")).unwrap();
            fs::write(root.join("seeds/one"), revision.seed).unwrap();
            fs::write(root.join("mine.rs"), revision.adapter).unwrap();
            fs::write(root.join("dissent.toml"), revision.config).unwrap();
            Config::read(&root.join("dissent.toml")).unwrap()
        });
        let mut libraries = config.libraries().unwrap();
        let notes = merge(&mut config, &mut libraries, base, trusts_acceptances).unwrap();
        let own = libraries.iter().filter(|library| library.name.starts_with("mine"));
        let adapters =
            own.map(|library| format!("{}: {}", library.name, library.adapters[0].source)).collect();
        Merged { config, adapters, notes }
    }

    fn changed(edit: AdapterEdit) -> [Note; 1] {
        [Note::AdapterChanged { name: "mine".into(), edit }]
    }

    #[test]
    fn an_untouched_adapter_runs_once_and_is_not_named() {
        let merged = merged(BASE, BASE, false);
        assert_eq!(merged.adapters, ["mine: strict"]);
        assert_eq!(merged.notes, []);
    }

    #[test]
    fn an_edited_adapter_runs_beside_the_bases_even_with_trusted_acceptances() {
        let merged = merged(BASE, Revision { adapter: "blind", ..BASE }, true);
        assert_eq!(merged.adapters, ["mine-edited: blind", "mine: strict"]);
        assert_eq!(merged.notes, changed(AdapterEdit::Edited { runs_as: "mine-edited".into() }));
    }

    #[test]
    fn other_seeds_or_another_crate_are_edits_too() {
        let pointed_away = format!("{ADAPTER}crate = 'other'\n");
        for branch in [Revision { seed: "b", ..BASE }, Revision { config: &pointed_away, ..BASE }] {
            let merged = merged(BASE, branch, false);
            assert_eq!(merged.adapters, ["mine-edited: strict", "mine: strict"]);
            assert!(merged.config.seeds_of("mine").unwrap().ends_with("base/seeds"));
        }
    }

    #[test]
    #[should_panic(expected = "`base64` is a built-in library")]
    fn a_branch_cannot_put_an_adapter_in_place_of_a_built_in_one() {
        let impostor = ADAPTER.replacen("mine", "base64", 1);
        merged(BASE, Revision { config: &impostor, ..BASE }, true);
    }

    #[test]
    fn removed_and_added_adapters_both_run() {
        let removed = merged(BASE, Revision { config: "", ..BASE }, true);
        assert_eq!(removed.adapters, ["mine: strict"]);
        assert_eq!(removed.notes, changed(AdapterEdit::Removed));
        let added = merged(Revision { config: "", ..BASE }, BASE, false);
        assert_eq!(added.adapters, ["mine: strict"]);
        assert_eq!(added.notes, changed(AdapterEdit::Added));
    }

    #[test]
    fn trust_covers_the_branchs_acceptances_and_not_its_dropped_requirements() {
        for is_trusted in [false, true] {
            let base = Revision { config: "require = ['dep']", ..BASE };
            let merged = merged(base, Revision { config: ACCEPTANCE, ..BASE }, is_trusted);
            assert_eq!(merged.config.require, ["dep"]);
            assert_eq!(merged.config.acceptances.len(), usize::from(is_trusted));
            assert!(
                merged
                    .notes
                    .contains(&Note::BranchAcceptances { ids: vec!["ab".into()], are_trusted: is_trusted })
            );
        }
    }
}
