//! One of an advisory's releases as a subject. Those that we ship have pinned lockfiles.

use anyhow::{Context, Result};
use dissent_oracles::calls;
use dissent_subjects::{DEFAULT_MODE, Library, Origin, Pin, Recipe};
use semver::Version;

use crate::advisory::Advisory;
use crate::session::Session;
use crate::subject::{Subject, name_of};

pub fn resolve(session: &Session, advisory: &Advisory, release: &Version) -> Result<Subject> {
    let (name, own) =
        advisory.host.as_ref().map_or((&advisory.package, release), |host| (&host.library, &host.release));
    let is_it = |library: &&Library| library.name == *name && library.offers(&advisory.primitive);
    let library = &match advisory.test {
        Some(_) => Library::generated(name),
        None => Library::built_in()
            .iter()
            .chain(&session.libraries)
            .chain(Library::for_studies())
            .find(is_it)
            .cloned()
            .with_context(|| {
                format!("no adapter for {name} offers `{}`; declare one in dissent.toml", advisory.primitive)
            })?,
    };
    let (mode, primitive) = (advisory.mode.as_deref().unwrap_or(DEFAULT_MODE), primitive(advisory));
    let pin = |_| Pin {
        package: advisory.package.clone(),
        origin: Origin::Release(release.clone()),
        features: Vec::new(),
    };
    let recipe = Recipe {
        origin: Origin::Release(own.clone()),
        features: advisory.features.clone(),
        pins: advisory.host.iter().map(pin).collect(),
        lightly_optimised: advisory.lightly_optimised,
        processor: advisory.target,
        lockfile: advisory.lockfile(release).map(str::to_owned),
        source_settings: session.mirrors.clone(),
        ..Recipe::default()
    };
    let subject = Subject::resolve(session, library, &name_of(library, mode), primitive, recipe);
    let mut subject = subject.with_context(|| format!("{}@{release}", advisory.package))?;
    advisory.host.iter().for_each(|_| subject.label += &format!(" over {}@{release}", advisory.package));
    Ok(subject)
}

fn primitive(advisory: &Advisory) -> &str {
    if advisory.test.is_some() { calls::NAME } else { &advisory.primitive }
}
