//! A checkout of the RustSec database. Each advisory is `crates/NAME/ID.md`, which opens with a block of TOML.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use dissent_subjects::{Banned, files_of};
pub use rustsec::Advisory;
pub use rustsec::advisory::Category;
use toml::Table;

use crate::files;

const LIMIT_MIB: u64 = 1;
/// Only a file with one of these can be about a malicious release.
const SIGNS: [&str; 3] = ["malicious", "malware", "expect-deleted"];

pub struct AdvisoryDb {
    folder: PathBuf,
}

impl AdvisoryDb {
    /// The one that was named, or else the one that cargo-audit keeps, if it is there.
    pub fn find(named: Option<&Path>) -> Result<Option<Self>> {
        let usual = || home::cargo_home().ok().map(|home| home.join("advisory-db"));
        let Some(folder) = named.map(Path::to_owned).or_else(usual) else { return Ok(None) };
        let is_there = advisory_files(&folder.join("crates")).next().is_some();
        ensure!(
            is_there || named.is_none(),
            "{} holds no advisory under crates/; give --advisory-db a checkout of the RustSec database",
            folder.display()
        );
        Ok(is_there.then_some(AdvisoryDb { folder }))
    }

    pub fn malicious(&self) -> Result<Vec<Banned>> {
        let ban = |advisory: Advisory| Banned {
            package: advisory.metadata.package.to_string(),
            clean: [advisory.versions.patched(), advisory.versions.unaffected()].concat(),
            advisory: advisory.id().to_string(),
        };
        let suspects =
            read_all(&self.folder.join("crates"), |text| SIGNS.iter().any(|sign| text.contains(sign)))?;
        Ok(suspects.into_iter().filter(is_malicious).map(ban).collect())
    }

    pub fn about(&self, package: &str) -> Result<Vec<Advisory>> {
        read_all(&self.folder.join("crates").join(package), |_| true)
    }

    /// By its id or an alias.
    pub fn named(&self, id: &str) -> Result<Option<Advisory>> {
        let id = id.to_uppercase();
        let is_it = |advisory: &Advisory| {
            advisory
                .metadata
                .aliases
                .iter()
                .chain([advisory.id()])
                .any(|own| own.as_str().to_uppercase() == id)
        };
        Ok(read_all(&self.folder.join("crates"), |text| text.to_uppercase().contains(&id))?
            .into_iter()
            .find(is_it))
    }
}

/// A file in the database's own form.
pub fn read(file: &Path) -> Result<Advisory> {
    parse(&files::read_text(file, LIMIT_MIB)?)
        .with_context(|| format!("can't read the advisory {}", file.display()))
}

/// Those that aren't withdrawn, of the files whose text `is_wanted` admits.
fn read_all(folder: &Path, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<Advisory>> {
    let mut advisories = Vec::new();
    for file in advisory_files(folder) {
        let text = files::read_text(&file, LIMIT_MIB)?;
        if is_wanted(&text) && text.trim_start().starts_with("```toml") {
            advisories
                .push(parse(&text).with_context(|| format!("can't read the advisory {}", file.display()))?);
        }
    }
    advisories.retain(|advisory| !advisory.withdrawn());
    Ok(advisories)
}

fn advisory_files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    files_of(folder).filter(|file| file.extension() == Some("md".as_ref()))
}

/// What we have no use for mustn't keep an advisory from being read: each new form of score has broken its readers.
fn parse(text: &str) -> Result<Advisory> {
    let (front, rest) =
        text.trim_start().trim_start_matches("```toml").split_once("\n```").context("its TOML has no end")?;
    let mut front: Table = files::parse_toml(front.trim())?;
    if let Some(about) = front.get_mut("advisory").and_then(toml::Value::as_table_mut) {
        about.remove("cvss");
        about.insert("date".to_owned(), "2000-01-01".into());
        let title = rest.lines().find_map(|line| line.strip_prefix("# ")).unwrap_or_default();
        about.insert("title".to_owned(), title.trim().into());
        about.insert("description".to_owned(), rest.into());
    }
    if let Some(versions) = front.entry("versions").or_insert(Table::new().into()).as_table_mut() {
        versions.entry("patched").or_insert(Vec::<String>::new().into());
    }
    Ok(front.try_into()?)
}

/// Not all have the category. A crate that is deleted for being unsound isn't malicious.
fn is_malicious(advisory: &Advisory) -> bool {
    let (about, title) = (&advisory.metadata, advisory.title().to_lowercase());
    about.categories.contains(&Category::Malicious)
        || (about.expect_deleted && about.informational.is_none())
        || about.keywords.iter().any(|keyword| keyword.as_str() == "malware")
        || ["malicious code", "malicious dependency", "malicious crate", "malware"]
            .iter()
            .any(|it| title.contains(it))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn advisory(marks: &str, title: &str) -> Advisory {
        let text = format!(
            "```toml\r\n[advisory]\r\nid = 'TEST-1'\r\npackage = 'a'\r\n{marks}\r\n```\r\n\r\n# {title}\r\n"
        );
        parse(&text).unwrap()
    }

    #[test]
    fn a_malicious_release_is_known_by_any_of_its_marks() {
        for marks in ["categories = ['malicious']", "expect-deleted = true", "keywords = ['malware']"] {
            assert!(is_malicious(&advisory(marks, "Removed")), "{marks}");
        }
        assert!(is_malicious(&advisory("", "`a` was removed for malicious code")));
        assert!(!is_malicious(&advisory("cvss = 'CVSS:9.0/X'", "Malicious input causes a panic")));
        assert!(!is_malicious(&advisory("expect-deleted = true\ninformational = 'unsound'", "Unsound")));
    }
}
