//! The options that `audit --base` and `gate` share: which build of the project is meant, and how much of it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use dissent_engine::options::{Narrowing, ProjectOptions};
use dissent_subjects::Selection;

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "In a project")]
pub struct InProject {
    /// Say what would be done and how long it would take, and build nothing
    #[arg(long, conflicts_with_all = ["sarif", "junit", "summary"])]
    pub plan: bool,
    /// Search only these crates
    #[arg(long, value_name = "CRATE", value_delimiter = ',')]
    only: Vec<String>,
    /// Search all but these crates
    #[arg(long, value_name = "CRATE", value_delimiter = ',')]
    skip: Vec<String>,
    /// Take only what this package of the workspace needs [default: all of them]
    #[arg(short, long = "package", value_name = "NAME")]
    packages: Vec<String>,
    /// Turn on these features of the project
    #[arg(short = 'F', long, value_name = "FEATURES")]
    features: Vec<String>,
    /// Turn on all of its features
    #[arg(long)]
    all_features: bool,
    /// Leave its default features off
    #[arg(long)]
    no_default_features: bool,
    /// The project's Cargo.toml [default: the nearest]
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
    /// Build with this toolchain of rustup's, and not with the one that the project pins
    #[arg(long, value_name = "NAME")]
    toolchain: Option<String>,
    /// Have rustup install the project's toolchain if it is missing
    #[arg(long, conflicts_with = "offline")]
    install_toolchain: bool,
}

impl InProject {
    pub fn options(&self) -> ProjectOptions {
        let features =
            self.features.iter().flat_map(|list| list.split([',', ' '])).filter(|name| !name.is_empty());
        let selection = Selection {
            packages: self.packages.clone(),
            features: features.map(str::to_owned).collect(),
            all_features: self.all_features,
            no_default_features: self.no_default_features,
            ..Selection::default()
        };
        ProjectOptions {
            selection,
            toolchain: self.toolchain.clone(),
            installs_toolchain: self.install_toolchain,
        }
    }

    pub fn narrowing(&self) -> Narrowing {
        Narrowing { only: self.only.clone(), skip: self.skip.clone() }
    }

    /// Whether any was given that has no meaning outside a project.
    pub fn needs_a_project(&self) -> bool {
        *self != InProject { plan: self.plan, ..InProject::default() }
    }

    /// Moves to the folder of `--manifest-path`. `paths` are the command's others, which still mean what they did.
    pub fn enter<'a>(&self, paths: impl IntoIterator<Item = &'a mut PathBuf>) -> Result<()> {
        let Some(manifest) = &self.manifest_path else { return Ok(()) };
        ensure!(
            manifest.ends_with("Cargo.toml") && manifest.is_file(),
            "--manifest-path names {}, which is no Cargo.toml",
            manifest.display()
        );
        let here = std::env::current_dir()?;
        paths.into_iter().for_each(|path| *path = here.join(&*path));
        if let Some(cache) = std::env::var_os("DISSENT_CACHE").filter(|cache| !cache.is_empty()) {
            ensure!(
                Path::new(&cache).is_absolute(),
                "with --manifest-path, give DISSENT_CACHE as an absolute path"
            );
        }
        let folder = here.join(manifest).with_file_name("");
        std::env::set_current_dir(&folder).with_context(|| format!("can't enter {}", folder.display()))
    }
}
