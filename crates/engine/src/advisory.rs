//! An advisory's file: a fault, with what it takes to show it. Ours and users' have one format.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use dissent_oracles::Input;
use dissent_results::SizeLevel;
use dissent_subjects::Processor;
use semver::{Version, VersionReq};
use serde::{Deserialize, Serialize};

use crate::files;

const FORMAT: u32 = 1;
const LIMIT_MIB: u64 = 16;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Advisory {
    pub format: u32,
    pub id: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    pub title: String,
    #[serde(default)]
    pub explanation: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub url: String,
    #[serde(rename = "crate")]
    pub package: String,
    pub affected: VersionReq,
    /// The releases that are built.
    pub affected_release: Version,
    pub fixed_release: Option<Version>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub features: Vec<String>,
    /// Both releases crash when today's compiler optimises them fully.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lightly_optimised: bool,
    /// The leak is a division by the secret, and no other leak of it counts.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub by_division: bool,
    /// Divisions are looked for at this level too.
    pub opt_level: Option<SizeLevel>,
    /// The processor on which the fault shows, if that isn't this machine's.
    pub target: Option<Processor>,
    /// Rust statements that fail on the affected release. With them, none of the fields below is needed.
    pub test: Option<String>,
    /// The library to reach the crate through, if it has no adapter of its own.
    pub host: Option<Host>,
    /// Absent for the default one.
    pub mode: Option<String>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub primitive: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub operation: String,
    /// Absent for the plain one.
    pub route: Option<String>,
    /// The classes of the findings that it explains.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub classes: Vec<String>,
    /// Absent for a leak, whose class is the secret field.
    pub input: Option<Input>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Host {
    pub library: String,
    pub release: Version,
}

impl Advisory {
    /// It affects just this release, and says nothing yet.
    pub fn of_release(package: &str, release: Version) -> Self {
        Advisory {
            format: FORMAT,
            id: String::new(),
            aliases: Vec::new(),
            title: String::new(),
            explanation: String::new(),
            url: String::new(),
            package: package.to_owned(),
            affected: format!("={}.{}.{}", release.major, release.minor, release.patch)
                .parse()
                .expect("it is a version"),
            affected_release: release,
            fixed_release: None,
            features: Vec::new(),
            lightly_optimised: false,
            by_division: false,
            opt_level: None,
            target: None,
            test: None,
            host: None,
            mode: None,
            primitive: String::new(),
            operation: String::new(),
            route: None,
            classes: Vec::new(),
            input: None,
        }
    }

    /// A user's own.
    pub fn read(file: &Path) -> Result<Self> {
        let name = file.display();
        let text = files::read_text(file, LIMIT_MIB)?;
        let advisory: Advisory =
            files::parse_toml(&text).with_context(|| format!("can't read the advisory {name}"))?;
        let format = advisory.format;
        ensure!(
            format == FORMAT,
            "{name} has format {format}, and this release reads format {FORMAT}; upgrade dissent"
        );
        ensure!(
            advisory.test.is_some() == advisory.primitive.is_empty(),
            "{name} must have either a `test`, or a `primitive` and an `operation`"
        );
        ensure!(
            advisory.target.is_none()
                || !(advisory.test.is_some() || advisory.by_division || advisory.opt_level.is_some()),
            "{name} has a `target`, so leave out its `test`, `by_division` or `opt_level`, which are for this machine"
        );
        let is_leak = advisory.test.is_none() && advisory.input.is_none();
        ensure!(
            is_leak || !(advisory.by_division || advisory.opt_level.is_some()),
            "{name} has `by_division` or `opt_level`, which are for a leak; leave out its `test` or `input`"
        );
        Ok(advisory)
    }

    /// The affected one first.
    pub fn releases(&self) -> Vec<&Version> {
        [&self.affected_release].into_iter().chain(&self.fixed_release).collect()
    }

    pub fn lockfile_name(&self, release: &Version) -> String {
        format!("advisories/locks/{}-{release}.lock", self.package)
    }

    pub fn affects(&self, package: &str, version: &Version) -> bool {
        self.package == package && dissent_subjects::covers(&self.affected, version)
    }
}
