//! What `findings/` records: known differences, advisories and malicious releases.
//!
//! The files are our own and tests read them all, so a fault in one is a bug and not bad input.

use std::sync::LazyLock;

use anyhow::{Context, Result};
use dissent_oracles::catalogue::{self, Difference};
use dissent_results::{Site, SiteKind};
use dissent_subjects::Banned;
use include_dir::{Dir, File, include_dir};
use semver::{Version, VersionReq};
use serde::Deserialize;

use crate::advisory::Advisory;

static FINDINGS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../findings");

pub static DIFFERENCES: LazyLock<Vec<Difference>> = LazyLock::new(|| {
    let parse = |file: &File| catalogue::parse(text(file)).unwrap_or_else(|error| bug(file, error));
    in_folder("differences").flat_map(parse).collect()
});

pub static ADVISORIES: LazyLock<Vec<Advisory>> =
    LazyLock::new(|| in_folder("advisories").map(parse).collect());

pub static PUBLIC_BRANCHES: LazyLock<Vec<PublicBranch>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct List {
        branch: Vec<PublicBranch>,
    }
    parse::<List>(FINDINGS.get_file("public-branches.toml").expect("the list is embedded")).branch
});

/// A branch, an address or a division whose dependence on a secret is public by design.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PublicBranch {
    #[serde(rename = "crate")]
    package: String,
    function: String,
    /// Text on the branch's line. It keeps the entry from hiding any other report in the function.
    condition: String,
    /// A branch, unless it is said to be another.
    kind: Option<SiteKind>,
    /// The line is a call whose arguments are all public, so reports of any kind beneath it are too.
    #[serde(default)]
    public_call: bool,
    #[serde(rename = "why")]
    _why: String,
}

impl PublicBranch {
    pub fn is_call_in(&self, package: &str) -> bool {
        self.public_call && self.package == package
    }

    pub fn covers(&self, site: &Site) -> bool {
        // A function in C or assembly may have a prefix for its release, and a suffix for its variant.
        let is_its_function = if [".S", ".c", ".h"].iter().any(|ending| site.file.ends_with(ending)) {
            site.function.contains(&self.function)
        } else {
            site.function == self.function
        };
        (self.public_call || site.kind == self.kind.unwrap_or(SiteKind::Branch))
            && site.package == self.package
            && is_its_function
            && site.source.contains(&self.condition)
    }
}

impl Advisory {
    /// By its id or an alias.
    pub fn named(name: &str) -> Result<&'static Self> {
        let found = ADVISORIES
            .iter()
            .find(|it| it.aliases.iter().chain([&it.id]).any(|id| id.eq_ignore_ascii_case(name)));
        found.with_context(|| {
            let known: Vec<&str> = ADVISORIES.iter().map(|advisory| advisory.id.as_str()).collect();
            format!("unknown advisory `{name}`; choose from: {}", known.join(", "))
        })
    }

    pub fn lockfile(&self, release: &Version) -> Option<&'static str> {
        FINDINGS.get_file(self.lockfile_name(release)).map(text)
    }
}

/// The releases that we refuse to fetch, even with no copy of the RustSec database.
pub fn malicious() -> Vec<Banned> {
    #[derive(Deserialize)]
    struct List {
        malicious: Vec<Entry>,
    }
    #[derive(Deserialize)]
    struct Entry {
        advisory: String,
        #[serde(rename = "crate")]
        package: String,
        clean: Vec<VersionReq>,
    }
    let list: List = parse(FINDINGS.get_file("malicious.toml").expect("the list is embedded"));
    list.malicious
        .into_iter()
        .map(|Entry { advisory, package, clean }| Banned { package, clean, advisory })
        .collect()
}

fn in_folder(name: &str) -> impl Iterator<Item = &'static File<'static>> {
    FINDINGS.get_dir(name).into_iter().flat_map(Dir::files)
}

fn parse<T: serde::de::DeserializeOwned>(file: &File) -> T {
    toml::from_str(text(file)).unwrap_or_else(|error| bug(file, error))
}

fn text<'a>(file: &'a File) -> &'a str {
    file.contents_utf8().unwrap_or_else(|| bug(file, "not UTF-8"))
}

fn bug(file: &File, error: impl std::fmt::Display) -> ! {
    panic!("findings/{}: {error}", file.path().display())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listed_division_covers_no_branch_on_its_line() {
        let entry = "crate = 'a'\nfunction = 'f'\ncondition = '/ Q'\nkind = 'division'\nwhy = 'It is sent.'";
        let entry: PublicBranch = toml::from_str(entry).unwrap();
        let site = |kind| {
            let [package, file, function, source] = ["a", "lib.rs", "f", "if c / Q > 1 {"].map(String::from);
            Site { kind, package, file, line: 1, function, source, opt_level: None }
        };
        assert!(entry.covers(&site(SiteKind::Division)));
        assert!(!entry.covers(&site(SiteKind::Branch)));
    }
}
