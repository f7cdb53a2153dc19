//! One of an advisory's two releases as a subject, from its pinned lockfile.

use anyhow::{Context, Result};
use dissent_subjects::{DEFAULT_MODE, Library, Origin, Pin, Recipe};
use semver::Version;

use crate::catalogue::Advisory;
use crate::session::Session;
use crate::subject::{Subject, name_of};

pub fn resolve(session: &Session, advisory: &Advisory, release: &Version) -> Result<Subject> {
    let (name, own) =
        advisory.host.as_ref().map_or((&advisory.package, release), |host| (&host.library, &host.release));
    let is_it = |library: &&Library| library.name == *name && library.offers(&advisory.primitive);
    let library = Library::built_in().iter().find(is_it).context("the advisory names no built-in library")?;
    let pin = |_| Pin {
        package: advisory.package.clone(),
        origin: Origin::Release(release.clone()),
        features: Vec::new(),
    };
    let recipe = Recipe {
        origin: Origin::Release(own.clone()),
        pins: advisory.host.iter().map(pin).collect(),
        lightly_optimised: advisory.lightly_optimised,
        lockfile: advisory.lockfile(release).map(str::to_owned),
        source_settings: session.mirrors.clone(),
        ..Recipe::default()
    };
    let subject =
        Subject::resolve(session, library, &name_of(library, DEFAULT_MODE), &advisory.primitive, recipe);
    let mut subject = subject.with_context(|| format!("{}@{release}", advisory.package))?;
    advisory.host.iter().for_each(|_| subject.label += &format!(" over {}@{release}", advisory.package));
    Ok(subject)
}
