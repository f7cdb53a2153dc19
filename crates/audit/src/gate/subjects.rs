//! The subjects of a gate: each library that the project uses, as the project builds it.

use std::collections::BTreeSet;

use anyhow::Result;
use dissent_engine::campaign::{FLAVOURS, Lineup};
use dissent_engine::options::Narrowing;
use dissent_engine::project::Project;
use dissent_engine::session::{Session, in_parallel};
use dissent_engine::subject::{self, Subject, is_environmental, modes_for, name_of};
use dissent_results::{Fault, Note, Report, Skip, Step, Unit};
use dissent_subjects::{DEFAULT_MODE, Error, Library, Origin, Package};

pub struct Wanted<'a> {
    pub library: &'a Library,
    pub primitive: &'a str,
    /// The crate's position in the project's graph, if it is taken from there.
    pub place: Option<usize>,
}

/// The subjects for each primitive, built. A library that can't be built fails its unit.
pub fn of_project<'a>(
    session: &'a Session,
    project: &Project,
    narrowing: &Narrowing,
    report: &mut Report,
) -> Result<Vec<Lineup<'a>>> {
    let shipped = project.shipped();
    let wanted = wanted(session, project, narrowing, report);
    wanted.iter().for_each(|wanted| report.ledger.plan(&wanted.unit()));
    let built = in_parallel(&wanted, |wanted| modes(session, project, wanted));
    let mut groups: Vec<(&str, Vec<Subject>)> = Vec::new();
    for (wanted, subjects) in wanted.iter().zip(built) {
        let subjects = match subjects {
            Ok(subjects) => subjects,
            Err(error) if is_environmental(&error) => return Err(error),
            Err(error) => {
                report.ledger.fail(&wanted.unit(), Fault::error(error));
                continue;
            }
        };
        report.ledger.ran(&wanted.unit(), subjects.len() as u64);
        // With no model, two libraries have nothing in common.
        let has_model = subject::primitive(wanted.primitive)?.spec().has_model();
        match groups.iter_mut().find(|(primitive, _)| *primitive == wanted.primitive && has_model) {
            Some((_, others)) => others.extend(subjects),
            None => groups.push((wanted.primitive, subjects)),
        }
    }
    groups.retain(|(_, subjects)| !subjects.is_empty());

    for name in session.config.require.iter().filter(|name| narrowing.admits(name)) {
        let unit = Unit::new(Step::Compare).package(name);
        if groups.iter().flat_map(|(_, subjects)| subjects).any(|subject| calls(subject, name)) {
            report.ledger.ran(&unit, 1);
        } else if shipped.iter().any(|&at| project.graph.packages[at].name == *name) {
            report.ledger.fail(&unit, Fault::NoAdapterFor { name: name.clone() });
        } else {
            report.note(Note::RequiredButUnused { name: name.clone() });
        }
    }
    groups
        .into_iter()
        .map(|(primitive, subjects)| Ok(Lineup::new(session, subject::primitive(primitive)?, None, subjects)))
        .collect()
}

impl Wanted<'_> {
    /// A library's primitives share it, and it keeps the worst of their ends.
    fn unit(&self) -> Unit {
        Unit::new(Step::Build).package(&self.library.name)
    }
}

/// All that is to be tested. The rest of the project's cryptography is entered as skipped.
pub fn wanted<'a>(
    session: &'a Session,
    project: &Project,
    narrowing: &Narrowing,
    report: &mut Report,
) -> Vec<Wanted<'a>> {
    let shipped = project.shipped();
    let mut wanted = offered(session, project, &shipped);
    for package in shipped.iter().map(|&at| &project.graph.packages[at]).filter(|it| !it.is_member) {
        let covers =
            |it: &Wanted| it.library.package == package.name || it.library.underneath.contains(&package.name);
        if !wanted.iter().any(covers)
            && !session.config.require.contains(&package.name)
            && is_cryptographic(package)
        {
            report.ledger.skip(&Unit::new(Step::Compare).package(&package.name), Skip::NoAdapter);
        }
    }

    let primitives: BTreeSet<&str> = wanted.iter().map(|it| it.primitive).collect();
    let is_used = |it: &Wanted| {
        let hash = ["hmac-", "hkdf-"].iter().find_map(|prefix| it.primitive.strip_prefix(prefix));
        !it.library.is_built_in || hash.is_none_or(|hash| primitives.contains(hash))
    };
    // A library whose hash we can't tell is tested with them all.
    let with_a_use: BTreeSet<&str> =
        wanted.iter().filter(|it| is_used(it)).map(|it| it.library.name.as_str()).collect();
    for unused in wanted.extract_if(.., |it| !is_used(it) && with_a_use.contains(it.library.name.as_str())) {
        report.ledger.skip(&Unit::new(Step::Compare).primitive(unused.primitive), Skip::NotUsed);
    }
    for left_out in wanted.extract_if(.., |it| !narrowing.admits(&it.library.package)) {
        report.ledger.skip(&left_out.unit(), Skip::Narrowed);
    }
    wanted
}

/// By its own manifest's word.
fn is_cryptographic(package: &Package) -> bool {
    let text = std::fs::read_to_string(package.folder.join("Cargo.toml")).unwrap_or_default();
    let manifest: toml::Table = text.parse().unwrap_or_default();
    let lists = ["categories", "keywords"].map(|key| manifest.get("package")?.get(key)?.as_array());
    let mut words = lists.into_iter().flatten().flatten().filter_map(toml::Value::as_str);
    words.any(|word| word == "crypto" || word.starts_with("cryptography"))
}

fn offered<'a>(session: &'a Session, project: &Project, shipped: &BTreeSet<usize>) -> Vec<Wanted<'a>> {
    let packages = &project.graph.packages;
    let mut wanted = Vec::new();
    for library in session.libraries.iter().filter(|library| !library.is_control && !library.is_peer()) {
        let mut places: Vec<Option<usize>> =
            shipped.iter().filter(|&&at| packages[at].name == library.package).map(|&at| Some(at)).collect();
        // A user's adapter is always run, and may name a crate outside the project.
        if !library.is_built_in && (places.is_empty() || library.pinned != Origin::Pinned) {
            places = vec![None];
        }
        for place in places {
            let release = Vec::from_iter(place.map(|at| &packages[at].version));
            let primitives = library.primitives_in(&release);
            wanted.extend(primitives.into_iter().map(|primitive| Wanted { library, primitive, place }));
        }
    }
    wanted
}

fn calls(subject: &Subject, name: &String) -> bool {
    subject.library.package == *name
        || (subject.library.underneath.contains(name) && subject.plan.linked(name).next().is_some())
}

/// The modes that a project may be using of a library. Other back ends, and modes that are meant to be lax, are left out.
fn modes(
    session: &Session,
    project: &Project,
    &Wanted { library, primitive, place }: &Wanted,
) -> Result<Vec<Subject>> {
    let mut subjects = Vec::new();
    for mode in modes_for(library, primitive).filter(|mode| {
        library.modes.get(*mode).is_none_or(|mode| !mode.optional && mode.back_end_of.is_none())
    }) {
        let name = name_of(library, mode);
        let resolve = |recipe| Subject::resolve(session, library, &name, primitive, recipe);
        let resolved = match place {
            Some(at) => resolve(project.recipe(at))
                .or_else(|error| project.recipe_beyond_vendor(session, at).map_or(Err(error), resolve)),
            None => Subject::named(session, &name, primitive),
        };
        let mut subject = match resolved {
            Err(error)
                if mode != DEFAULT_MODE && matches!(error.downcast_ref(), Some(Error::NoAdapter { .. })) =>
            {
                continue;
            }
            other => other?,
        };
        if subject.is_in_use(primitive, &subject.recipe) {
            subject.build(session, &FLAVOURS)?;
            subjects.push(subject);
        }
    }
    Ok(subjects)
}
