//! The base revision of `audit --base`, and whether anything that matters has changed since.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use dissent_engine::config::{self, Config};
use dissent_engine::project::Project;
use dissent_engine::project_build::ProjectBuild;
use dissent_engine::session::{Session, in_parallel};
use dissent_results::{Note, Report};
use dissent_subjects::lockfile::Entry;
use dissent_subjects::{Cache, CargoConfig, Package, Selection, files_of};

use crate::changes::Changes;
use crate::git::Repository;

/// The project, and its base revision, where something that matters may have changed.
pub struct Base {
    root: PathBuf,
    old_root: PathBuf,
    /// At the merge base, which is the old side.
    repository: Repository,
    /// At the revision itself, which may have moved on.
    tip: Repository,
    old_top: PathBuf,
    changed_files: Vec<PathBuf>,
}

impl Base {
    /// `None` if no file changed that could change a dependency, or a crate that has an adapter.
    pub fn find(session: &Session, revision: &str, report: &mut Report) -> Result<Option<Self>> {
        let root = Project::root()?.context(
            "there is no Cargo.lock here or above; run this in a Cargo project that commits its lockfile",
        )?;
        let (root, tip) = (root.canonicalize()?, Repository::open(&root, revision)?);
        let repository = merge_base(&tip, revision, report);
        let cache = session.workshop.cache.root();
        ensure!(
            !tip.tracks_any_in(cache)?,
            "the repository holds files in {}, which is dissent's cache, so that can't be trusted; remove them from Git",
            cache.display()
        );
        let mut changed_files = repository.changed_files()?;
        changed_files.retain(|file| !file.starts_with(session.workshop.cache.root()));
        let is_setting = |file: &PathBuf| {
            // Cargo's configuration can include a TOML file of any name.
            file.extension() == Some("toml".as_ref())
                || ["Cargo.lock", ".cargo/config", "rust-toolchain"].iter().any(|name| file.ends_with(name))
        };
        let is_committed = repository.has(&root.join("Cargo.lock"))?;
        ensure!(
            is_committed,
            "`{revision}` has no Cargo.lock to compare with; commit the lockfile, or use `dissent audit CRATE OLD NEW`"
        );
        let has_own_adapters = !session.config.adapters.is_empty();
        let matters = |file: &PathBuf| has_own_adapters || !is_in_plain_member(session, &root, file);
        if !changed_files.iter().any(is_setting) && !changed_files.iter().any(matters) {
            return Ok(None);
        }
        let old_top = repository.export(&session.workshop.cache)?;
        Ok(Some(Base {
            old_root: old_top.join(root.strip_prefix(&repository.top)?),
            root,
            repository,
            tip,
            old_top,
            changed_files,
        }))
    }

    /// The old side's `dissent.toml`, with what the revision has accepted and required since.
    pub fn config(&self, cache: &Cache) -> Result<Config> {
        let mut config = self.config_in(&self.old_top)?;
        if self.tip.commit != self.repository.commit {
            let latest = self.config_in(&self.tip.export(cache)?)?;
            (config.acceptances, config.require, config.allow) =
                (latest.acceptances, latest.require, latest.allow);
        }
        Ok(config)
    }

    /// As it is found from the current folder.
    fn config_in(&self, top: &Path) -> Result<Config> {
        let here = std::env::current_dir()?.canonicalize()?;
        let folders = here.ancestors().filter_map(|folder| folder.strip_prefix(&self.repository.top).ok());
        let file = folders.map(|folder| top.join(folder).join(config::FILE)).find(|file| file.is_file());
        Ok(file.map(|file| Config::read(&file)).transpose().context("the base revision")?.unwrap_or_default())
    }

    /// The base revision's lockfile.
    pub(super) fn locked(&self) -> Result<Vec<Entry>> {
        Ok(Project::locked_in(&self.old_root).context("the old side")?.1)
    }

    /// A malicious release that only the base has is replaced there by an empty crate.
    pub(super) fn projects(&self, session: &Session, report: &mut Report) -> Result<[Project; 2]> {
        let (workshop, locked) = (&session.workshop, self.locked()?);
        let (mut root, mut top) = (self.old_root.clone(), self.old_top.clone());
        let malicious: Vec<_> =
            locked.iter().filter_map(|entry| Some((entry, workshop.ban_on(entry)?))).collect();
        if !malicious.is_empty() {
            workshop.screen(&Project::locked_in(&self.root)?.1).context("the new side")?;
            top = self.repository.export_to_edit(&workshop.cache)?;
            root = top.join(self.root.strip_prefix(&self.repository.top)?);
        }
        // Settings above the repository belong to the machine, and hold for both.
        let inside = root.ancestors().take_while(|folder| folder.starts_with(&top));
        let old_folders: Vec<&Path> = inside.chain(self.repository.top.ancestors().skip(1)).collect();
        let mut old = ProjectBuild::read(session, &old_folders).context("the old side")?;
        let mut new =
            ProjectBuild::read(session, &Vec::from_iter(self.root.ancestors())).context("the new side")?;
        check_registries(&old.sources, &new.sources)?;
        // One side's compiler against the default one would be a change that nobody made.
        if old.obstacle.is_some() || new.obstacle.is_some() {
            (old.compilation.toolchain, new.compilation.toolchain) = (None, None);
            new.obstacle = new.obstacle.or(old.obstacle.take());
        }
        if !malicious.is_empty() {
            old.sources = workshop.replace_malicious(&root, &locked, &old.sources).context("the old side")?;
        }
        for (entry, ban) in malicious {
            let release = format!("{} {}", entry.name, entry.version);
            report.note(Note::RemovesMalicious { release, advisory: ban.advisory.clone() });
        }
        let selection = &session.project.selection;
        let lenient = Selection { is_lenient: true, ..selection.clone() };
        let sides = [(&root, old, &lenient, "the old side"), (&self.root, new, selection, "the new side")];
        let read = in_parallel(sides, |(root, build, selection, side)| {
            Project::read_with(session, root, build, selection).context(side)
        });
        read.into_iter().collect::<Result<Vec<_>>>()?.try_into().ok().context("there are two sides")
    }

    pub(super) fn changes<'a>(&self, old: &'a Project, new: &'a Project) -> Changes<'a> {
        Changes::between((&old.graph, &old.members()), (&new.graph, &new.members()), |_, now| {
            self.is_edited(now, new)
        })
    }

    /// Whether a changed file, of any kind, belongs to this package and not to one inside it, or is included by it.
    fn is_edited(&self, package: &Package, project: &Project) -> bool {
        let is_own = |file: &&PathBuf| {
            let is_nearer = |other: &Package| {
                file.starts_with(&other.folder)
                    && other.folder.starts_with(&package.folder)
                    && other.folder != package.folder
            };
            // A submodule is listed as one file, above its packages.
            package.folder.starts_with(file)
                || (file.starts_with(&package.folder) && !project.graph.packages.iter().any(is_nearer))
        };
        self.changed_files.iter().any(|file| is_own(&file))
            || (package.source.is_none() && may_include_any(package, &self.changed_files))
    }
}

fn merge_base(tip: &Repository, revision: &str, report: &mut Report) -> Repository {
    let revision = revision.to_owned();
    let Some(base) = tip.merge_base() else {
        report.note(Note::NoMergeBase { revision });
        return tip.clone();
    };
    if base.commit != tip.commit {
        report.note(Note::MergeBase { revision, commit: base.commit.clone() });
    }
    base
}

/// Cargo finds a registry's token by its name, and sends it to whichever index that name has.
fn check_registries(old: &toml::Table, new: &toml::Table) -> Result<()> {
    for (name, registry) in new.get("registries").and_then(toml::Value::as_table).into_iter().flatten() {
        let before = old.get("registries").and_then(|registries| registries.get(name)?.get("index"));
        ensure!(
            before.is_none() || before == registry.get("index"),
            "this branch gives the registry `{name}` another index, to which Cargo would send its token. Review that change, and merge it first"
        );
    }
    Ok(())
}

/// Whether a package reaches out of its folder, and names one of these files.
fn may_include_any(package: &Package, files: &[PathBuf]) -> bool {
    let outside = files.iter().filter(|file| !file.starts_with(&package.folder));
    let names: BTreeSet<&str> = outside.filter_map(|file| file.file_name()?.to_str()).collect();
    let sources = files_of(&package.folder).filter(|file| file.extension() == Some("rs".as_ref()));
    let mut texts = sources.filter_map(|file| std::fs::read_to_string(file).ok());
    !names.is_empty()
        && texts.any(|text| text.contains("../") && names.iter().any(|name| text.contains(name)))
}

/// Cargo makes a member of any path dependency under the workspace's folder, unless it is excluded.
fn is_within(workspace: &toml::Value, root: &Path, folder: &Path) -> bool {
    let excluded = workspace.get("exclude").and_then(toml::Value::as_array).into_iter().flatten();
    folder.starts_with(root)
        && !excluded.filter_map(toml::Value::as_str).any(|it| folder.starts_with(root.join(it)))
}

/// Whether a file belongs to a crate of the project's own that no adapter calls. Cargo lists a
/// vendored crate with its source, and a patch's folder is named in a manifest or a configuration.
fn is_in_plain_member(session: &Session, root: &Path, file: &Path) -> bool {
    let manifest =
        |folder: &Path| std::fs::read_to_string(folder.join("Cargo.toml")).ok()?.parse::<toml::Table>().ok();
    let name_in = |folder: &Path| Some(manifest(folder)?.get("package")?.get("name")?.as_str()?.to_owned());
    let has_patches = manifest(root).is_some_and(|manifest| manifest.contains_key("patch"))
        || CargoConfig::read(root.ancestors()).is_ok_and(|config| config.sources().contains_key("patch"));
    let Some((folder, name)) = file.ancestors().find_map(|folder| Some((folder, name_in(folder)?))) else {
        return !file.is_dir() && !has_patches;
    };
    // A patched crate may include any file.
    let is_foreign = folder.join(".cargo-checksum.json").exists() || has_patches;
    let workspace = manifest(root).and_then(|mut manifest| manifest.remove("workspace"));
    !is_foreign
        && (folder == root || workspace.is_some_and(|workspace| is_within(&workspace, root, folder)))
        && !session
            .libraries
            .iter()
            .any(|library| library.package == name || library.underneath.contains(&name))
        && !session.config.require.contains(&name)
}
