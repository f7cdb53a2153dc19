//! The base revision of `audit --base`, and whether anything that matters has changed since.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use dissent_engine::config::{self, Config};
use dissent_engine::project::Project;
use dissent_engine::session::{Session, in_parallel};
use dissent_results::{Note, Report};
use dissent_subjects::lockfile::Entry;
use dissent_subjects::{Package, files_of, source_settings};

use crate::changes::Changes;
use crate::git::Repository;

/// The project, and its base revision, where something that matters may have changed.
pub struct Base {
    root: PathBuf,
    old_root: PathBuf,
    repository: Repository,
    old_top: PathBuf,
    changed_files: Vec<PathBuf>,
}

impl Base {
    /// `None` if no file changed that could change a dependency, or a crate that has an adapter.
    pub fn find(session: &Session, revision: &str) -> Result<Option<Self>> {
        let root = Project::root()?.context(
            "there is no Cargo.lock here or above; run this in a Cargo project that commits its lockfile",
        )?;
        let (root, repository) = (root.canonicalize()?, Repository::open(&root, revision)?);
        let mut changed_files = repository.changed_files()?;
        changed_files.retain(|file| !file.starts_with(session.workshop.cache.root()));
        let is_setting = |file: &PathBuf| {
            ["Cargo.lock", "Cargo.toml", config::FILE, ".cargo/config", ".cargo/config.toml"]
                .iter()
                .any(|name| file.ends_with(name))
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
            old_top,
            changed_files,
        }))
    }

    /// The base revision's `dissent.toml`, as it is found from the current folder.
    pub fn config(&self) -> Result<Config> {
        let here = std::env::current_dir()?.canonicalize()?;
        let folders = here.ancestors().filter_map(|folder| folder.strip_prefix(&self.repository.top).ok());
        let file =
            folders.map(|folder| self.old_top.join(folder).join(config::FILE)).find(|file| file.is_file());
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
        let mut settings = source_settings(&root, &top)?;
        let above = self.repository.top.parent().map(|above| source_settings(above, "/".as_ref()));
        for (section, entries) in above.transpose()?.unwrap_or_default() {
            settings.entry(section).or_insert(entries);
        }
        if !malicious.is_empty() {
            settings = workshop.replace_malicious(&root, &locked, &settings).context("the old side")?;
        }
        for (entry, ban) in malicious {
            let release = format!("{} {}", entry.name, entry.version);
            report.note(Note::RemovesMalicious { release, advisory: ban.advisory.clone() });
        }
        let read = in_parallel([true, false], |is_old| match is_old {
            true => Project::read_with(session, &root, settings.clone()).context("the old side"),
            false => Project::read(session, &self.root).context("the new side"),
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
        || source_settings(root, "/".as_ref()).is_ok_and(|settings| settings.contains_key("patch"));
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
