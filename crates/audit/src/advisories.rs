//! The RustSec advisories that an upgrade fixes, or brings in.

use std::collections::BTreeSet;

use anyhow::Result;
use dissent_engine::session::Session;
use dissent_results::{AdvisoryChange, AdvisoryEffect, Report};
use dissent_subjects::lockfile::Entry;

/// An advisory is fixed only once no release that it covers is left.
pub fn list(session: &Session, old: &[Entry], new: &[Entry], report: &mut Report) -> Result<()> {
    let Some(database) = &session.advisory_db else { return Ok(()) };
    let one_sided =
        old.iter().filter(|it| !new.contains(it)).chain(new.iter().filter(|it| !old.contains(it)));
    let names: BTreeSet<&String> = one_sided.filter(|it| it.is_from_crates_io()).map(|it| &it.name).collect();
    for name in names {
        for advisory in database.about(name)? {
            let is_covered = |entry: &&Entry| {
                entry.name == *name
                    && entry.is_from_crates_io()
                    && advisory.versions.is_vulnerable(&entry.version)
            };
            let (effect, entry) = match (old.iter().find(is_covered), new.iter().find(is_covered)) {
                (Some(entry), None) => (AdvisoryEffect::Fixed, entry),
                (None, Some(entry)) => (AdvisoryEffect::Introduced, entry),
                _ => continue,
            };
            report.advisories.push(AdvisoryChange {
                effect,
                package: name.clone(),
                version: entry.version.to_string(),
                id: advisory.id().to_string(),
                title: advisory.title().to_owned(),
            });
        }
    }
    Ok(())
}
