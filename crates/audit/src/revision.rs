//! The base revision of `audit --base`, and whether anything that matters has changed since.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use dissent_engine::config::{self, Config};
use dissent_engine::project::Project;
use dissent_engine::session::{Session, in_parallel};
use dissent_subjects::{Package, source_settings};

use super::git::Repository;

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
        let changed_files = repository.changed_files()?;
        let is_setting = |file: &PathBuf| {
            ["Cargo.lock", "Cargo.toml", ".cargo/config", ".cargo/config.toml"]
                .iter()
                .any(|name| file.ends_with(name))
        };
        let is_code = |file: &&PathBuf| is_code(file) && !file.starts_with(session.workshop.cache.root());
        let is_committed = repository.has(&root.join("Cargo.lock"))?;
        ensure!(
            is_committed,
            "`{revision}` has no Cargo.lock to compare with; commit the lockfile, or use `dissent audit CRATE OLD NEW`"
        );
        let has_own_adapters = !session.config.adapters.is_empty();
        let matters = |file: &PathBuf| has_own_adapters || !is_in_plain_member(session, &root, file);
        if !changed_files.iter().any(is_setting) && !changed_files.iter().filter(is_code).any(matters) {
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

    /// Takes acceptances from the base revision, so that a change can't approve itself, nor drop a requirement.
    pub fn govern(&self, config: &mut Config, trusts_working_tree: bool) -> Result<()> {
        let here = std::env::current_dir()?.canonicalize()?;
        let folders = here.ancestors().filter_map(|folder| folder.strip_prefix(&self.repository.top).ok());
        let file =
            folders.map(|folder| self.old_top.join(folder).join(config::FILE)).find(|file| file.is_file());
        let base = file
            .map(|file| Config::read(&file))
            .transpose()
            .context("the base revision")?
            .unwrap_or_default();
        if !trusts_working_tree {
            config.acceptances = base.acceptances;
            config.require.extend(base.require);
            let dropped: Vec<_> = base
                .adapters
                .iter()
                .filter(|old| config.adapters.iter().all(|kept| kept.name != old.name))
                .collect();
            config.require.extend(
                dropped
                    .into_iter()
                    .map(|adapter| adapter.package.clone().unwrap_or_else(|| adapter.name.clone())),
            );
        }
        Ok(())
    }

    pub(super) fn projects(&self, session: &Session) -> Result<[Project; 2]> {
        // Settings above the repository belong to the machine, and hold for both.
        let mut settings = source_settings(&self.old_root, &self.old_top)?;
        for (section, entries) in self
            .repository
            .top
            .parent()
            .map(|above| source_settings(above, "/".as_ref()))
            .transpose()?
            .unwrap_or_default()
        {
            settings.entry(section).or_insert(entries);
        }
        let read = in_parallel([true, false], |is_old| match is_old {
            true => Project::read_with(session, &self.old_root, settings.clone()).context("the old side"),
            false => Project::read(session, &self.root).context("the new side"),
        });
        read.into_iter().collect::<Result<Vec<_>>>()?.try_into().ok().context("there are two sides")
    }

    /// Whether a changed file belongs to this package, and not to one inside it.
    pub(super) fn is_edited(&self, package: &Package, project: &Project) -> bool {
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
        let is_built = |file: &PathBuf| {
            let part = file.strip_prefix(&package.folder).unwrap_or(file);
            is_code(file)
                && !["tests", "benches", "examples", "dissent"].iter().any(|folder| part.starts_with(folder))
        };
        self.changed_files.iter().filter(is_own).any(|file| !package.is_member || is_built(file))
    }
}

fn is_code(file: &Path) -> bool {
    file.is_dir()
        || file.extension().is_some_and(|extension| {
            ["rs", "c", "h", "cc", "cpp", "s", "S", "asm"].iter().any(|code| extension == *code)
        })
}

/// Whether a file belongs to a crate of the project's own that no adapter calls. Cargo lists a
/// vendored crate with its source, and a patch's folder is named in a manifest or a configuration.
fn is_in_plain_member(session: &Session, root: &Path, file: &Path) -> bool {
    let manifest =
        |folder: &Path| std::fs::read_to_string(folder.join("Cargo.toml")).ok()?.parse::<toml::Table>().ok();
    let name_in = |folder: &Path| Some(manifest(folder)?.get("package")?.get("name")?.as_str()?.to_owned());
    let Some((folder, name)) = file.ancestors().find_map(|folder| Some((folder, name_in(folder)?))) else {
        return !file.is_dir();
    };
    let has_patches = manifest(root).is_some_and(|manifest| manifest.contains_key("patch"))
        || source_settings(root, "/".as_ref()).is_ok_and(|settings| settings.contains_key("patch"));
    let is_foreign = folder.join(".cargo-checksum.json").exists() || (has_patches && folder != root);
    !is_foreign
        && !session
            .libraries
            .iter()
            .any(|library| library.package == name || library.underneath.contains(&name))
        && !session.config.require.contains(&name)
}
