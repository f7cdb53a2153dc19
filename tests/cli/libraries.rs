//! What holds for every built-in library: the standards' examples, the catalogue, and the table in the docs.

use std::collections::{BTreeMap, BTreeSet};

use dissent_oracles::{FAMILIES, Family, Generator, PRIMITIVES, catalogue, primitive};
use dissent_subjects::Library;
use serde_json::json;

use crate::support::{Folder, files_in, source, try_command};

fn is_first_tier(library: &Library) -> bool {
    ["base64", "ed25519", "ct-eq"].contains(&library.family.as_str()) && !library.heavy
}

fn is_other_light(library: &Library) -> bool {
    !is_first_tier(library) && !is_slow_to_build(library)
}

fn is_slow_to_build(library: &Library) -> bool {
    library.heavy || ["bls", "bn254", "poseidon", "groth16"].contains(&library.family.as_str())
}

#[test]
fn the_first_libraries_answer_as_the_standards_and_the_catalogue_say() {
    assert_examples(&Folder::new(), is_first_tier);
    assert_catalogue(&Folder::new(), is_first_tier);
}

#[test]
#[ignore = "second tier: builds many libraries"]
fn the_other_light_libraries_answer_as_the_standards_and_the_catalogue_say() {
    assert_examples(&Folder::new(), is_other_light);
    assert_catalogue(&Folder::new(), is_other_light);
}

#[test]
#[ignore = "second tier: builds heavy libraries"]
fn the_heavy_and_the_pairing_libraries_answer_as_the_standards_and_the_catalogue_say() {
    assert_examples(&Folder::new(), is_slow_to_build);
    assert_catalogue(&Folder::new(), is_slow_to_build);
}

fn pinned_primitives(library: &Library) -> Vec<&str> {
    library.primitives_in(&[library.pinned.version().unwrap()])
}

fn assert_examples(folder: &Folder, is_chosen: fn(&Library) -> bool) {
    for primitive in PRIMITIVES.iter() {
        let offers = |library: &&Library| {
            is_chosen(library) && pinned_primitives(library).contains(&primitive.spec().name.as_str())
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
    }
}

/// Each example of each entry shows, on the pinned release or else on the first of its range, as that entry's known difference.
fn assert_catalogue(folder: &Folder, is_chosen: fn(&Library) -> bool) {
    let mut replayed = 0;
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
        let modes = entry.modes.iter().filter(|_| is_chosen(library));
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

/// With `DISSENT_BLESS=1` it writes the table, and doesn't check it.
#[test]
fn the_table_of_libraries_is_that_of_the_declarations() {
    const START: &str = "| Family | Library | Pinned | Releases covered | Primitives | Modes |\n";
    let mut table = format!("{START}| --- | --- | --- | --- | --- | --- |\n");
    for family in FAMILIES.iter() {
        let is_member =
            |name: &&str| Family::of(primitive(name).unwrap().spec()).unwrap().name == family.name;
        let mut rows = BTreeMap::new();
        for library in Library::built_in() {
            let names: Vec<&str> = library.primitives().into_iter().filter(is_member).collect();
            let adapters = names.iter().take(1).flat_map(|name| library.adapters_for(name, "default"));
            let bounds: Vec<_> = adapters.flat_map(|adapter| &adapter.versions.comparators).collect();
            let (Some(first), Some(last)) = (bounds.first(), bounds.last()) else { continue };
            let (name, pinned, heavy) =
                (&library.name, &library.pinned, if library.heavy { " (heavy)" } else { "" });
            let primitives =
                if names.len() == family.members.len() { "all".to_owned() } else { names.join(", ") };
            let modes = library.mode_names().skip(1).collect::<Vec<_>>().join(", ");
            rows.insert(
                name,
                format!(
                    "| `{}` | {name}{heavy} | {pinned} | `{first}, {last}` | {primitives} | {modes} |\n",
                    family.name
                ),
            );
        }
        table.extend(rows.into_values());
    }
    let path = source("docs/libraries.md");
    let page = std::fs::read_to_string(&path).unwrap();
    let (prose, _) = page.split_once(START).unwrap();
    match std::env::var_os("DISSENT_BLESS") {
        Some(_) => std::fs::write(path, format!("{prose}{table}")).unwrap(),
        None => assert!(page == format!("{prose}{table}"), "run this test again with DISSENT_BLESS=1"),
    }
}
