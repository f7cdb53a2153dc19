//! `dissent list`: the primitives, and who offers each.

use anyhow::Result;
use dissent_oracles::{PRIMITIVES, Spec};
use dissent_results::{
    ListedAdvisory, ListedPrimitive, ListedSubject, Listing, Overview, Pinned, Product, Report,
};
use dissent_subjects::{Library, Origin, SubjectName};

use crate::catalogue::ADVISORIES;
use crate::config::Config;
use crate::primitives;
use crate::subject::{Choice, Peers};

/// With no primitive or family named, it lists all, with the advisories and `studies`.
pub fn run(primitive: Option<&str>, studies: &[&str], report: &mut Report) -> Result<()> {
    let libraries = Config::find()?.libraries()?;
    let specs: Vec<&'static Spec> = match primitive {
        Some(name) => primitives::members(name)?.iter().map(|member| member.spec()).collect(),
        None => PRIMITIVES.iter().map(|primitive| primitive.spec()).collect(),
    };
    let primitives =
        specs.into_iter().map(|spec| ListedPrimitive { spec, subjects: subjects(spec, &libraries) });
    let overview = primitive.is_none().then(|| overview(studies));
    report.product = Some(Product::Listing(Listing { primitives: primitives.collect(), overview }));
    Ok(())
}

fn overview(studies: &[&str]) -> Overview {
    let advisories =
        ADVISORIES.iter().map(|it| ListedAdvisory { id: it.id.clone(), title: it.title.clone() });
    Overview { advisories: advisories.collect(), studies: studies.iter().map(ToString::to_string).collect() }
}

fn subjects(spec: &Spec, libraries: &[Library]) -> Vec<ListedSubject> {
    let defaults = Choice { named: &[], all: false, peers: Peers::None }.names(libraries, &spec.name);
    let all = Choice { named: &[], all: true, peers: Peers::Installed }.names(libraries, &spec.name);
    let mut listed = Vec::new();
    for name in all {
        let library =
            libraries.iter().find(|library| library.name == name.library && library.offers(&spec.name));
        listed.extend(library.map(|library| subject(library, &name, spec, defaults.contains(&name))));
    }
    listed
}

fn subject(library: &Library, name: &SubjectName, spec: &Spec, is_default: bool) -> ListedSubject {
    // Each adapter takes over where the last one ends.
    let adapters = library.adapters_for(&spec.name, &name.mode);
    let bounds: Vec<String> =
        adapters.flat_map(|adapter| &adapter.versions.comparators).map(ToString::to_string).collect();
    ListedSubject {
        name: name.to_string(),
        pinned: match &library.pinned {
            _ if library.is_peer() => Pinned::Installed,
            Origin::Pinned => Pinned::InProject,
            origin => Pinned::Origin(origin.to_string()),
        },
        bounds: bounds.first().zip(bounds.last()).map(|(first, last)| [first.clone(), last.clone()]),
        about: library.modes.get(&name.mode).map(|mode| mode.about.clone()).unwrap_or_default(),
        is_default,
    }
}
