//! A finding can be seen again from its file alone.

use serde_json::json;

use crate::support::{Folder, GLANCE, Run, text};

/// A fault in `new`, found. Returns its id and its file too.
fn found() -> (Folder, String, String) {
    let folder = Folder::with_toy();
    folder.plant("short_value", "on_decode");
    let run = folder.fuzz_toy(GLANCE).exits(1);
    let finding = run.finding(json!({"kind": "divergence", "operation": "decode"}));
    (folder, text(&finding["id"]).to_owned(), text(&finding["file"]).to_owned())
}

#[test]
fn a_finding_replays_by_file_or_id_until_its_subject_is_mended() {
    let (folder, id, file) = found();
    for name in [&file, &id] {
        folder.dissent(&format!("replay {name}")).exits(1).finding(json!({"id": id}));
    }
    folder.dissent(&format!("replay {id} --subject toy64@path:old")).exits(0).has_no(json!({}));
    folder.dissent(&format!("replay {id} --subject base64")).exits(0);

    // The user's adapter travels in the file.
    let elsewhere = Folder::new();
    elsewhere.write("finding.json", folder.read(&file));
    elsewhere.dissent("replay finding.json").exits(1);

    folder.copy("toy64", "new");
    folder.dissent(&format!("replay {id}")).exits(0);
}

#[test]
#[ignore = "ci: takes several seconds"]
fn a_finding_replays_from_its_file_alone_with_an_empty_cache() {
    let (here, there) = (Folder::new(), Folder::new());
    let run = here.dissent(&format!("fuzz base64 --subject data-encoding {GLANCE}")).exits(0);
    let finding = run.finding(json!({"kind": "divergence", "class": "concatenated"}));
    let file = here.read(text(&finding["file"]));
    assert!(!file.contains(here.root().to_str().unwrap()), "{file}");
    there.write("finding.json", file);
    drop(here);

    let replay = Run::of(there.command("replay finding.json").env("DISSENT_CACHE", there.path("cache")));
    replay.exits(1).finding(json!({"id": finding["id"], "input": finding["input"]}));
}

#[test]
fn a_finding_of_format_1_keeps_opening() {
    let folder = Folder::new();
    folder.copy("format-1/finding.json", "finding.json");
    let saved: serde_json::Value = serde_json::from_str(&folder.read("finding.json")).unwrap();
    folder.dissent("replay finding.json").exits(1).finding(json!({"id": saved["id"]}));
}

#[test]
fn a_configuration_of_format_1_keeps_opening_and_its_acceptance_keeps_holding() {
    let folder = Folder::with_toy();
    folder.copy("format-1/dissent.toml", "dissent.toml");
    folder.write("seeds/one", "QQ==");
    folder.dissent("try base64 decode text=QQ== --subject mine").exits(0);
    let run =
        folder.dissent(&format!("fuzz base64 --subject data-encoding@2.11.1 --profile rfc4648 {GLANCE}"));
    assert!(run.code <= 1, "{run}");
    run.finding(json!({"kind": "divergence", "class": "concatenated", "status": "accepted", "fails": false}));
}

#[test]
#[ignore = "ci: takes several seconds"]
fn an_emitted_test_needs_only_the_library_and_fails_until_it_is_mended() {
    let (folder, id, _) = found();
    folder.dissent(&format!("replay {id} --emit-test=emitted.rs")).exits(1);
    let test = |side: &str| {
        folder.write(format!("{side}/tests/emitted.rs"), folder.read("emitted.rs"));
        let arguments = format!("test --test emitted --manifest-path {side}/Cargo.toml");
        let output =
            folder.program(env!("CARGO"), &arguments).env("RUSTFLAGS", "-Dwarnings").output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    let (faulty, mended) = (test("new"), test("old"));
    assert!(faulty.contains("0 passed; 1 failed"), "{faulty}");
    assert!(mended.contains("1 passed; 0 failed"), "{mended}");
    assert!(folder.read("emitted.rs").lines().count() < 30, "{}", folder.read("emitted.rs"));
}

#[test]
#[ignore = "releases: builds old releases"]
fn a_test_emitted_from_a_built_in_adapter_fails_on_the_faulty_release_and_passes_on_the_fixed_one() {
    let folder = Folder::new();
    let run = folder.dissent(&format!("fuzz base64 --subject base64ct@1.0.0 {GLANCE}")).exits(1);
    let finding = run.finding(json!({"kind": "divergence", "class": "trailing-bits", "route": "plain"}));
    let emitted =
        folder.dissent(&format!("replay {} --emit-test=tests/emitted.rs", text(&finding["id"]))).exits(1);
    assert!(folder.read("tests/emitted.rs").lines().count() < 30, "{}", folder.read("tests/emitted.rs"));
    // The release is yanked, and only the package that comes with the test can have it.
    assert_eq!(folder.run_tests(&emitted), [false]);
    folder.package(".", "app", "base64ct = { version = '=1.6.0', features = ['alloc'] }");
    folder.cargo("test --test emitted");
}
