//! The bundled workers. Each test runs those whose runtimes are installed, and says which aren't.

use std::collections::{BTreeMap, BTreeSet};

use dissent_oracles::{Generator, Input, catalogue, primitive};
use dissent_subjects::Library;
use serde_json::{Value, json};

use crate::support::{
    Folder, Run, bytes, is_installed, lacks_tool, skip, source, succeed, text, try_command,
};

fn data(name: &str) -> Value {
    toml::from_str(&std::fs::read_to_string(source(&format!("tests/data/{name}.toml"))).unwrap()).unwrap()
}

/// ` --subject NAME` for each worker and mode that can run here.
fn installed(primitive: &str) -> String {
    let run = Folder::new()
        .dissent(&format!("fuzz {primitive} --peers --subject {} --runs 1 --no-corpus", light(primitive)));
    for missing in run
        .all("untested", json!({}))
        .iter()
        .filter(|it| Library::peers().iter().any(|peer| it["what"] == peer.name))
    {
        lacks_tool(&format!("{} ({})", missing["what"], missing["why"]));
    }
    let piped = run.entry("runs", json!({}))["piped"].as_object().into_iter().flatten();
    piped.map(|(label, _)| format!(" --subject {}", label.split('@').next().unwrap())).collect()
}

/// A Rust subject that the first tier builds anyway, or else a small one.
fn light(primitive: &str) -> &str {
    match primitive {
        "base64" => "base64",
        "ed25519" | "x25519" | "ecdsa-p256" | "aes-gcm" => "ring",
        _ => unreachable!(),
    }
}

#[test]
#[ignore = "ci: needs other runtimes"]
fn they_answer_as_their_libraries_do_when_called_directly() {
    let recorded = data("peers");
    for name in ["base64", "ed25519"] {
        let (subjects, mut checked, mut unrecorded) = (installed(name), BTreeSet::new(), BTreeSet::new());
        for (at, row) in
            data(name)["row"].as_array().unwrap().iter().enumerate().filter(|_| !subjects.is_empty())
        {
            let command = match row["text"].as_str() {
                Some(text) => format!("try base64 decode text=hex:{}", hex::encode(text)),
                None => {
                    let (spec, input) = (
                        primitive(name).unwrap().spec(),
                        serde_json::from_value::<Input>(row["input"].clone()),
                    );
                    try_command(spec, &input.unwrap().to_case(spec, "verify", "plain").unwrap())
                }
            };
            let run = Folder::new().dissent(&(command + &subjects)).exits(0);
            for (label, outcome) in run.json["outcomes"].as_object().unwrap() {
                let Some((_, marks)) =
                    recorded[name].as_object().unwrap().iter().find(|(start, _)| label.starts_with(*start))
                else {
                    unrecorded.insert(label.clone());
                    continue;
                };
                match text(marks).split(' ').nth(at).unwrap() {
                    "-" => assert_eq!(outcome["status"], "rejected", "{label} on {row}"),
                    mark => {
                        assert_eq!(*outcome, json!({"status": "ok", "hex": mark[1..]}), "{label} on {row}")
                    }
                }
                checked.insert(label.clone());
            }
        }
        assert_eq!(checked.len() + unrecorded.len(), subjects.matches("--subject").count(), "{subjects}");
        assert!(subjects.is_empty() || !checked.is_empty(), "none of {unrecorded:?} is on record for {name}");
        for label in unrecorded {
            skip(&format!("tests/data/peers.toml has no answers of {label} for {name}"));
        }
    }
}

#[test]
#[ignore = "ci: needs other runtimes"]
fn a_search_from_nothing_tells_every_decoder_apart_within_two_screens() {
    let (folder, count) = (Folder::new(), installed("base64").matches("--subject").count());
    let (code, page, _) = folder.dissent_text("fuzz base64 --peers --no-corpus --seed 3 --runs 30000");
    if count == 0 {
        return assert_eq!(code, 3, "{page}");
    }
    assert!(
        code == 0 && page.lines().count() <= 70 && page.lines().all(|line| line.chars().count() <= 120),
        "{page}"
    );
    let report: Value = serde_json::from_str(&folder.read("dissent.out/report.json")).unwrap();
    let groups = &report["runs"][0]["groups"];
    // Today's Rust crates make two groups. Java's and Python's stricter decoders differ from those and from each other.
    assert_eq!(groups["members"].as_array().unwrap().len(), 2 + count, "{page}");
    // No difference between these decoders needs more than two blocks and a line break.
    for input in groups["inputs"].as_array().unwrap() {
        assert!(bytes(&input["input"]["text"]).len() <= 10, "{input}");
    }
    for pair in groups["pairs"].as_array().unwrap() {
        assert!(
            ["only_first", "only_second", "read_differently"].iter().any(|list| pair[list] != json!([])),
            "{pair}"
        );
    }
}

#[test]
#[ignore = "ci: needs other runtimes"]
fn the_catalogue_holds_for_the_installed_versions() {
    let (folder, mut subjects, mut replayed) = (Folder::new(), BTreeMap::new(), 0);
    for entry in catalogue::parse(&folder.read(source("findings/differences/peers.toml"))).unwrap() {
        let spec = primitive(&entry.primitive).unwrap().spec();
        let subject = format!("{}/{}", entry.library, entry.modes[0]).replace("/default", "");
        let here = subjects.entry(&spec.name).or_insert_with(|| installed(&spec.name));
        for example in &entry.examples {
            let case = example.to_case(spec, &entry.operation, "plain").unwrap();
            let reading = primitive(&spec.name).unwrap().read(&case);
            let is_odd = reading.expected(spec.rule(&entry.rule).unwrap()) != reading.expected(0);
            assert!(is_odd || !entry.breaks.is_empty(), "the rule predicts nothing unusual in {entry:?}");
            if here.split(' ').any(|word| word == subject) {
                folder.write("input", Generator::spell(&case));
                let replay = format!("replay input --primitive {} --subject {subject}", spec.name);
                folder.dissent(&replay).exits(0).has_no(json!({"status": "new"}));
                replayed += 1;
            }
        }
    }
    assert!(replayed > 0 || subjects.values().all(String::is_empty), "no entry is about {subjects:?}");
}

#[test]
#[ignore = "ci: needs other runtimes"]
fn every_worker_gives_every_published_example() {
    for library in Library::peers() {
        let (mut answered, mut is_missing) = (0, false);
        for name in library.primitives() {
            let primitive = primitive(name).unwrap();
            let mut examples = primitive.examples();
            examples.sort_by_key(|example| example.case.operation());
            examples.dedup_by_key(|example| example.case.operation());
            for example in examples {
                let run = Folder::new().dissent(&format!(
                    "{} --subject {}",
                    try_command(primitive.spec(), &example.case),
                    library.name
                ));
                if run.code == 2 && text(&run.json["error"]).contains("install") {
                    lacks_tool(&format!("{} for {name} ({})", library.name, run.json["error"]));
                    is_missing = true;
                    break;
                }
                let outcome =
                    run.exits(0).json["outcomes"].as_object().unwrap().values().next().unwrap().clone();
                let is_right = outcome == json!({"status": "ok", "hex": hex::encode(&example.answer.bytes)});
                assert!(is_right || outcome["status"] == "unsupported", "{} {name}: {outcome}", library.name);
                answered += usize::from(is_right);
            }
        }
        assert!(answered > 0 || is_missing, "{} answered no example", library.name);
    }
}

#[test]
fn a_runtime_that_is_missing_is_an_error_only_if_it_was_named() {
    let folder = Folder::new();
    // Cargo is still found, and no runtime is.
    let cargo_only = std::path::Path::new(env!("CARGO")).parent().unwrap();
    folder.dissent("try base64 decode text=QQ --subject base64").exits(0);
    let run = |arguments: &str| {
        Run::of(folder.command(&format!("try base64 decode text=QQ {arguments}")).env("PATH", cargo_only))
    };
    run("--subject go").errs_with(&["`go` is not on PATH", "install Go"]);
    let bare = run("--subject base64 --peers").exits(3);
    bare.entry("untested", json!({"what": "the peers of base64", "why": "none is installed"}));
    bare.entry("untested", json!({"what": "node", "fails": false}));
    folder.dissent("try base64 decode text=QQ --subject python@path:.").errs_with(&["is not an executable"]);
    folder.dissent("bench base64 --subject python").errs_with(&["behind a pipe"]);
}

#[test]
#[ignore = "ci: needs Python"]
fn an_audit_of_two_runtimes_finds_a_change_and_says_what_does_not_apply() {
    if !is_installed("python3") {
        return;
    }
    let folder = Folder::new();
    for side in ["old", "new"] {
        succeed(&mut folder.program("python3", &format!("-m venv --without-pip {side}")));
    }
    let audit = "audit python path:old/bin/python path:new/bin/python --seed 1 --runs 3000 --no-corpus";
    let run = folder.dissent(audit).exits(0);
    run.has_no(json!({"status": "new"}));
    for step in ["reach", "leak", "taint", "cost"] {
        run.entry("units", json!({"step": step, "end": "skipped", "reason": "peer"}));
    }
    run.entry("units", json!({"primitive": "ed25519", "end": "skipped"}));
    // Only an interpreter that is started by its link in the environment reads this file.
    let packages = succeed(
        &mut folder
            .program(folder.path("new/bin/python"), "-c 'import site; print(site.getsitepackages()[0])'"),
    );
    let padding = "import base64; base64.b64decode = (lambda plain: lambda text, *rest, **more: plain(text + b'==', *rest, **more))(base64.b64decode)\n";
    folder.write(format!("{}/pad.pth", packages.trim()), padding);
    let run = folder.dissent(audit).exits(1);
    let change = run.finding(json!({"class": "missing-padding", "summary": "now accepts", "status": "new"}));
    folder.dissent(&format!("replay {}", text(&change["file"]))).exits(1);
}
