//! What holds for every built-in library: the standards' examples and the catalogue.

use std::collections::BTreeSet;

use dissent_oracles::{Generator, PRIMITIVES, catalogue, primitive};
use dissent_subjects::Library;
use serde_json::json;

use crate::support::{Folder, files_in, source, try_command};

/// Every library is in one of these.
#[derive(Clone, Copy, PartialEq)]
enum Group {
    /// Other tests of the same tier build these anyway.
    Quick,
    Ci,
    Light,
    Heavy,
}

fn group_of(library: &Library) -> Group {
    match library.family.as_str() {
        _ if library.heavy => Group::Heavy,
        "base64" => Group::Quick,
        "ed25519" | "ct-eq" | "encoding" => Group::Ci,
        _ => Group::Light,
    }
}

#[test]
#[ignore = "ci: takes several seconds"]
fn the_base64_libraries_answer_as_the_standards_and_the_catalogue_say() {
    assert_examples(Group::Quick);
    assert_catalogue(Group::Quick);
}

#[test]
#[ignore = "releases: builds the Ed25519 libraries"]
fn the_ed25519_and_the_smallest_libraries_answer_as_the_standards_and_the_catalogue_say() {
    assert_examples(Group::Ci);
    assert_catalogue(Group::Ci);
}

#[test]
#[ignore = "heavy: builds many libraries"]
fn the_other_light_libraries_answer_as_the_standards_and_the_catalogue_say() {
    assert_examples(Group::Light);
    assert_catalogue(Group::Light);
}

#[test]
#[ignore = "heavy: builds the libraries that are declared so"]
fn the_heavy_libraries_answer_as_the_standards_and_the_catalogue_say() {
    assert_examples(Group::Heavy);
    assert_catalogue(Group::Heavy);
}

fn pinned_primitives(library: &Library) -> Vec<&str> {
    library.primitives_in(&[library.pinned.version().unwrap()])
}

fn assert_examples(group: Group) {
    let (folder, mut subjects) = (Folder::new(), 0);
    for primitive in PRIMITIVES.iter() {
        let offers = |library: &&Library| {
            group_of(library) == group && pinned_primitives(library).contains(&primitive.spec().name.as_str())
        };
        let modes = |library: &Library| {
            let modes = library
                .mode_names()
                .filter(|mode| library.adapters_for(&primitive.spec().name, mode).next().is_some());
            modes.map(|mode| format!(" --subject {}/{mode}", library.name)).collect::<Vec<_>>()
        };
        let named: Vec<String> = Library::built_in().iter().filter(offers).flat_map(modes).collect();
        let mut answered = BTreeSet::new();
        for example in primitive.examples().into_iter().filter(|_| !named.is_empty()) {
            let command = try_command(primitive.spec(), &example.case) + &named.concat();
            let run = folder.dissent(&command).exits(0);
            for (subject, outcome) in run.json["outcomes"].as_object().unwrap() {
                if outcome["status"] != "unsupported" {
                    let right = json!({"status": "ok", "hex": hex::encode(&example.answer.bytes)});
                    assert_eq!(*outcome, right, "{subject}: {command}");
                    answered.insert(subject.clone());
                }
            }
        }
        assert_eq!(answered.len(), named.len(), "{}: only {answered:?} of {named:?}", primitive.spec().name);
        subjects += named.len();
    }
    assert!(subjects > 0);
}

/// Each example of each entry shows, on the pinned release or else on the first of its range, as that entry's known difference.
fn assert_catalogue(group: Group) {
    let (folder, mut replayed) = (Folder::new(), 0);
    let mut files = files_in(&source("findings/differences"));
    files.retain(|file| !file.ends_with("peers.toml"));
    for entry in files.iter().flat_map(|file| catalogue::parse(&folder.read(file)).unwrap()) {
        let specs = |library: &'static Library| {
            pinned_primitives(library).into_iter().map(move |name| (library, primitive(name).unwrap().spec()))
        };
        let mut offered =
            Library::built_in().iter().filter(|library| library.name == entry.library).flat_map(specs);
        let (library, spec) =
            offered.find(|(_, spec)| entry.is_about(spec)).unwrap_or_else(|| panic!("{entry:?}"));
        assert!(
            !entry.examples.is_empty() && entry.also.iter().all(|name| spec.operation(name).is_some()),
            "{entry:?}"
        );
        let is_pinned = entry.versions.matches(library.pinned.version().unwrap());
        let release = if is_pinned {
            String::new()
        } else {
            entry.versions.comparators[0].to_string().replace(">=", "@")
        };
        let modes = entry.modes.iter().filter(|_| group_of(library) == group);
        for (mode, example) in
            modes.flat_map(|mode| entry.examples.iter().map(move |example| (mode, example)))
        {
            let case = example.to_case(spec, &entry.operation, &entry.route).unwrap();
            folder.write("input", Generator::spell(&case));
            let command =
                format!("replay input --primitive {} --subject {}/{mode}{release}", spec.name, entry.library);
            let run = folder.dissent(&command).exits(0);
            let shown = run.all("findings", json!({"status": "known", "remark": entry.explanation}));
            assert!(!shown.is_empty(), "{command} on {example:?}: {run}");
            replayed += 1;
        }
    }
    assert!(replayed > 0);
}
