//! What release 0.1.0 stored opens whole: its findings, its output folder, and its `dissent.toml`.

use std::fs;
use std::path::{Path, PathBuf};

use dissent_engine::config::Config;
use dissent_engine::finding_file::FindingFile;
use serde_json::{Value, json};

use crate::support::{Folder, files_in, text};

/// By id, the findings in `out/findings`.
const CHANGED_DECODING: &str = "0796c2ed3394";
const CHANGED_BYTES: &str = "65f1f3490643";
const OVERFLOW: &str = "f0c2f6d1a230";
const BUILD_SCRIPT: &str = "f7be1df8b6f2";
const CONCATENATED: &str = "66f190d7e3e0";
const MALLEABLE: &str = "9fbf2adc540b";
const LEAK: &str = "e9a5ec6ba867";
const WORST_CASE: &str = "377919cd5c9d";

/// The stored project, with the sources that its findings were made on.
fn project() -> Folder {
    let folder = Folder::with_toy();
    folder.plant("short_value", "on_decode");
    folder.plant("overflow", "on_encode");
    folder.plant("hash_gate", "on_in_place");
    folder.write("new/build.rs", "fn main() {}\n");
    folder.copy("timed", ".");
    folder.copy("timed/crate", "leaky");
    folder.copy("timed/variants/early_exit.rs", "leaky/src/equal.rs");
    folder.copy("timed/variants/quadratic.rs", "leaky/src/extra.rs");
    folder.write("seeds/five", "QUJDREU=");
    folder.copy("format-1/project", ".");
    folder
}

fn json_in(file: &Path) -> Value {
    serde_json::from_slice(&fs::read(file).unwrap()).unwrap()
}

fn finding_files(folder: &Folder) -> Vec<PathBuf> {
    let files = files_in(&folder.path("out/findings"));
    assert_eq!(files.len(), 8);
    files
}

/// The places in `old` that `new` lacks or has changed. It may have more fields.
fn lost(old: &Value, new: &Value, place: &str) -> Vec<String> {
    match (old, new) {
        (Value::Object(old), Value::Object(_)) => {
            old.iter().flat_map(|(key, old)| lost(old, &new[key], &format!("{place}/{key}"))).collect()
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            (0..old.len()).flat_map(|at| lost(&old[at], &new[at], &format!("{place}/{at}"))).collect()
        }
        // JSON's parser may round the last bit of a fraction.
        (Value::Number(old), Value::Number(new)) if old.is_f64() && is_near(old.as_f64(), new.as_f64()) => {
            Vec::new()
        }
        _ if old == new => Vec::new(),
        _ => vec![format!("{place}: {old} became {new}")],
    }
}

fn is_near(old: Option<f64>, new: Option<f64>) -> bool {
    old.zip(new).is_some_and(|(old, new)| (old - new).abs() <= 1e-12 * old.abs())
}

#[track_caller]
fn assert_whole(old: &Value, new: &Value, name: &str) {
    assert_eq!(lost(old, new, name), [""; 0]);
}

#[test]
fn a_dropped_or_changed_field_counts_as_lost_and_an_added_one_does_not() {
    let old = json!({"list": [{"size": 1.5}], "name": "a"});
    assert_whole(&old, &json!({"list": [{"size": 1.5, "more": 1}], "name": "a", "more": 1}), "");
    let damaged = json!({"list": [{"size": 1.6}]});
    assert_eq!(lost(&old, &damaged, ""), ["/list/0/size: 1.5 became 1.6", "/name: \"a\" became null"]);
}

#[test]
fn every_field_of_every_finding_survives_a_read_and_a_write() {
    for file in finding_files(&project()) {
        let written = serde_json::to_vec(&FindingFile::read(&file).unwrap()).unwrap();
        let written = serde_json::from_slice(&written).unwrap();
        assert_whole(&json_in(&file), &written, &file.display().to_string());
    }
}

#[test]
fn a_merge_keeps_the_verdict_the_counts_and_the_corpus() {
    let folder = project();
    let (stored, run) = (json_in(&folder.path("out/report.json")), folder.dissent("merge out").exits(0));
    for field in ["verdict", "comparisons", "seconds", "confinement", "runs", "untested"] {
        assert_whole(&stored[field], &run.json[field], field);
    }
    let corpus = |out: &str| -> Vec<_> {
        files_in(&folder.path(out).join("corpus")).iter().map(|file| fs::read(file).unwrap()).collect()
    };
    assert_eq!(corpus("out").len(), 8);
    assert_eq!(corpus("dissent.out"), corpus("out"));
}

#[test]
fn a_merge_keeps_every_kind_of_finding_whole() {
    let folder = project();
    // A result is a report with a title, so each can stand as the folder's last one.
    for result in files_in(&folder.path("out/results")) {
        fs::copy(&result, folder.path("out/report.json")).unwrap();
        assert_eq!(folder.dissent("merge out").json["verdict"], json_in(&result)["verdict"], "{result:?}");
    }
    for file in finding_files(&folder) {
        let (mut stored, name) = (json_in(&file), file.file_name().unwrap().to_str().unwrap());
        let copy = format!("dissent.out/findings/{name}");
        stored["file"] = copy.as_str().into();
        assert_whole(&stored, &json_in(&folder.path(&copy)), name);
    }
}

#[test]
fn the_page_shows_every_result_and_finding() {
    let folder = project();
    folder.dissent("report --out out").exits(0);
    let page = folder.read("out/report.html");
    let results = files_in(&folder.path("out/results"));
    let titles = results.iter().map(|file| format!("dissent {}", text(&json_in(file)["title"])));
    let ids =
        [CHANGED_DECODING, CHANGED_BYTES, OVERFLOW, BUILD_SCRIPT, CONCATENATED, MALLEABLE, LEAK, WORST_CASE];
    // The last two are a line that never ran, and the chart of the leak.
    let parts = ids.into_iter().chain(["<h1>findings</h1>", "output.clear();", "random secrets"]);
    for part in parts.map(String::from).chain(titles) {
        assert!(page.contains(&part), "no {part} in {page}");
    }
}

#[test]
fn every_key_of_the_configuration_is_read() {
    let folder = project();
    let config = Config::read(&folder.path("dissent.toml")).unwrap();
    assert_eq!(config.require, ["toy64"]);
    let [toy, decoded, _, equal, released] = &config.adapters[..] else { panic!("five adapters") };
    assert_eq!((toy.primitive.as_str(), toy.file.as_path()), ("base64", "dissent/toy64.rs".as_ref()));
    assert_eq!((decoded.primitive.as_str(), decoded.package.as_deref()), ("bytes", Some("toy64")));
    assert_eq!((decoded.path.clone(), decoded.seeds.clone()), (Some("old".into()), Some("seeds".into())));
    assert!(equal.constant_time && !decoded.constant_time);
    assert_eq!(released.version, Some(semver::Version::new(0, 4, 3)));
    assert_eq!(released.features, ["alloc"]);
    assert_eq!(released.dependencies, toml::toml! { itoa = "1" });

    let accepted = &config.acceptances[0];
    assert_eq!(
        (accepted.id.as_str(), accepted.reason.as_str()),
        (MALLEABLE, "No signature covers this text.")
    );
    assert_eq!(accepted.versions, ["data-encoding@2.11.1"]);
    assert_eq!(accepted.until, Some(jiff::civil::date(2999, 12, 31)));

    let listed = folder.dissent("list base64").exits(0).json.to_string();
    assert!(listed.contains("\"tokens\""), "the program is missing from {listed}");
}

#[test]
fn every_finding_can_be_accepted_and_the_configuration_loses_nothing() {
    let folder = project();
    let before = folder.read("dissent.toml");
    for id in [CHANGED_DECODING, CHANGED_BYTES, OVERFLOW, BUILD_SCRIPT, CONCATENATED, LEAK, WORST_CASE] {
        folder.dissent(&format!("accept {id} --out out --reason 'for {id}'")).exits(0);
        let stored = json_in(&folder.path(format!("out/findings/{id}.json")));
        let config: Value = toml::from_str(&folder.read("dissent.toml")).unwrap();
        let entry = json!({"id": id, "versions": stored["versions"], "reason": format!("for {id}")});
        assert_whole(&entry, config["accept"].as_array().unwrap().last().unwrap(), id);
    }
    assert!(folder.read("dissent.toml").starts_with(&before));
}

/// It shows again, on the same input.
#[track_caller]
fn assert_replays(folder: &Folder, id: &str) {
    let stored = json_in(&folder.path(format!("out/findings/{id}.json")));
    let run = folder.dissent(&format!("replay {id} --out out")).exits(1);
    run.finding(json!({"id": id, "kind": stored["kind"], "input": stored["input"]}));
}

#[test]
fn findings_replay_by_their_ids_with_the_adapters_that_they_carry() {
    let folder = project();
    fs::remove_file(folder.path("dissent.toml")).unwrap();
    for id in [CHANGED_DECODING, CHANGED_BYTES, OVERFLOW, BUILD_SCRIPT, CONCATENATED, MALLEABLE] {
        assert_replays(&folder, id);
    }
    folder.dissent(&format!("replay {CHANGED_DECODING} --out out --subject toy64@path:old")).exits(0);
    folder.dissent(&format!("replay {CHANGED_BYTES} --out out --subject decoded@path:old")).exits(0);
}

#[test]
#[ignore = "ci: measures a leak"]
fn a_leak_and_a_worst_case_replay() {
    let folder = project();
    assert_replays(&folder, LEAK);
    assert_replays(&folder, WORST_CASE);
}

#[test]
#[ignore = "ci: takes several seconds"]
fn a_history_goes_on_from_its_stored_runs() {
    let folder = Folder::new();
    folder.copy("format-1/history", "costs");
    let stored = files_in(&folder.path("costs"));
    let before: Vec<Value> = stored.iter().map(|file| json_in(file)).collect();
    let bench = "bench base64 --operation decode --subject base64 --subject base64ct --size 128,1024";
    let run = folder.dissent(&format!("{bench} --time 100ms --no-instructions --history costs")).exits(0);
    assert_eq!(run.json["history"]["runs"], stored.len() + 1);
    // It takes the stored times, subjects and counts of instructions to see this.
    let change = json!({"time": before[2]["time"], "measure": "instructions", "causes": ["dependency"]});
    assert!(text(&run.entry("changes", change)["detail"]).contains("base64@0.13.1"), "{run}");
    assert_eq!(stored.iter().map(|file| json_in(file)).collect::<Vec<_>>(), before);
}
