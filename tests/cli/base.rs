//! `audit --base`, on projects with a real history.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::json;

use crate::support::{Folder, GLANCE, Run, UNTIMED, files_in, succeed, text};

#[track_caller]
fn audit(project: &Folder, arguments: &str) -> Run {
    project.dissent(&format!("audit --base HEAD {GLANCE} {UNTIMED} {arguments}"))
}

/// Every file but our own output, with Git's among them.
fn contents(project: &Folder) -> BTreeMap<PathBuf, Vec<u8>> {
    let theirs = |file: &PathBuf| !file.starts_with(project.path("dissent.out"));
    let files = files_in(project.root()).into_iter().filter(theirs);
    files.map(|file| (file.clone(), std::fs::read(file).unwrap())).collect()
}

/// A project that has committed a sound copy of the toy crate in `new`, and an adapter for it.
fn toy_project() -> Folder {
    let project = Folder::new();
    project.copy("toy64", "new");
    project.declare_toy();
    project.project("toy64.path = 'new'");
    project.commit();
    project
}

#[test]
#[ignore = "releases: builds four real releases"]
fn a_grouped_bump_reports_its_direct_and_transitive_crates_and_edits_nothing() {
    let project = Folder::new();
    project.package("middle", "middle", "base64 = '>=0.13, <0.23'");
    project.project("data-encoding = '2'\nitoa = '1'\nmiddle.path = 'middle'");
    let lock = |versions: [&str; 3]| {
        for (name, version) in ["base64", "data-encoding", "itoa"].into_iter().zip(versions) {
            project.cargo(&format!("update {name} --precise {version}"));
        }
    };
    lock(["0.13.1", "2.6.0", "1.0.10"]);
    project.commit();
    lock(["0.22.1", "2.11.1", "1.0.11"]);
    project.commit();

    let before = contents(&project);
    let run = project.dissent(&format!("audit --base HEAD~1 {GLANCE} {UNTIMED}")).exits(1);
    assert!(before == contents(&project), "the project's files have changed");
    run.entry("crates", json!({"name": "data-encoding", "old": "2.6.0", "new": "2.11.1", "tested": true}));
    run.entry("crates", json!({"name": "base64", "old": "0.13.1", "new": "0.22.1", "tested": true}));
    run.entry("crates", json!({"name": "itoa", "functions": 4}));
    assert_eq!(run.all("crates", json!({})).len(), 3);
    run.finding(json!({"crate": "base64", "class": "missing-padding", "summary": "now rejects*"}));
    assert_eq!(run.values("crate", json!({"fails": true})), ["base64"].into());
}

#[test]
#[ignore = "ci: takes several seconds"]
fn a_crate_that_no_adapter_calls_passes_unless_either_revision_requires_it() {
    let project = Folder::new();
    project.project("itoa = '1'");
    project.cargo("update itoa --precise 1.0.10");
    project.commit();
    project.write("dissent.toml", "require = ['itoa']\n");
    project.commit();
    project.cargo("update itoa --precise 1.0.11");
    audit(&project, "--harness adapter").exits(3).entry("untested", json!({"what": "itoa*", "fails": true}));

    project.write("dissent.toml", "");
    audit(&project, "--harness adapter").exits(3);
    let run = project.dissent("audit --base HEAD~1 --harness adapter").exits(0);
    run.entry("untested", json!({"what": "itoa*", "fails": false}));
    let (_, report, _) = project.dissent_text("audit --base HEAD~1 --harness adapter");
    assert!(report.contains("0 of 1") && report.contains("itoa"), "{report}");
}

#[test]
fn with_no_dependency_changed_nothing_is_built() {
    let project = Folder::new();
    project.project("base64 = '0.23'");
    project.commit();
    project.write("src/lib.rs", "pub fn added() {}\n");
    project.append("Cargo.toml", "# A remark.\n");
    let cache = Folder::new();
    let run = Run::of(project.command("audit --base HEAD").env("DISSENT_CACHE", cache.root())).exits(0);
    assert!(run.json["crates"] == json!([]) && run.json["comparisons"] == 0, "{run}");
    assert!(!cache.path("builds").exists());
}

#[test]
#[ignore = "ci: takes several seconds"]
fn a_users_adapter_finds_a_change_that_only_the_base_revision_can_accept() {
    let project = toy_project();
    project.plant("short_value", "on_decode");
    let run = audit(&project, "").exits(1);
    run.entry("crates", json!({"name": "toy64", "tested": true}));
    let id = text(&run.finding(json!({"kind": "divergence", "operation": "decode"}))["id"]);
    for id in run.values("id", json!({"fails": true})) {
        project.dissent(&format!("accept {id} --reason intended")).exits(0);
    }

    audit(&project, "").exits(1).finding(json!({"id": id, "status": "new"}));
    audit(&project, "--trust-acceptances").exits(0).finding(json!({"id": id, "status": "accepted"}));
    project.git("commit --quiet --message accept dissent.toml");
    audit(&project, "").exits(0).finding(json!({"id": id, "status": "accepted"}));
}

#[test]
fn a_changed_crate_that_does_not_build_is_never_a_pass() {
    let project = toy_project();
    project.append("new/src/lib.rs", "compile_error!(\"planted\");\n");
    let run = audit(&project, "").exits(3);
    let why = text(&run.entry("untested", json!({"what": "toy64*", "fails": true}))["why"]);
    assert!(why.contains("the new side") && why.contains("error: planted"), "{why}");
}

#[test]
fn a_new_build_script_fails_even_a_crate_with_no_adapter() {
    let (project, repository) = (Folder::new(), Folder::new());
    let cargo = |arguments| {
        succeed(project.program(env!("CARGO"), arguments).env("CARGO_HOME", repository.path(".git/home")))
    };
    repository.package(".", "plain", "");
    repository.commit();
    project.package(".", "app", &format!("plain.git = 'file://{}'", repository.root().display()));
    cargo("generate-lockfile");
    project.commit();
    repository.write("build.rs", "fn main() { let _ = std::env::var(\"MADE_UP\"); }\n");
    repository.commit();
    cargo("update");

    let run = Run::of(project.command("audit --base HEAD").env("CARGO_HOME", repository.path(".git/home")));
    run.exits(1).finding(json!({"kind": "build-change", "crate": "plain", "class": "new-build-script"}));
}

#[test]
fn a_missing_project_or_revision_is_an_error() {
    let project = Folder::new();
    project.dissent("audit --base HEAD").errs_with(&["no Cargo.lock"]);
    project.project("");
    project.commit();
    project.dissent("audit --base nowhere").errs_with(&["nowhere"]);
}

#[test]
#[ignore = "releases: builds a heavy subject with two sets of features"]
fn a_feature_that_another_crate_turns_on_is_a_change() {
    let project = Folder::new();
    project.package("middle", "middle", "ed25519-dalek = '=2.2.0'");
    project.project("ed25519-dalek = '=2.2.0'\nmiddle.path = 'middle'");
    project.commit();
    let legacy = "ed25519-dalek = { version = '=2.2.0', features = ['legacy_compatibility'] }";
    project.package("middle", "middle", legacy);

    let run = project
        .dissent(&format!("audit --base HEAD --seed 1 --runs 3000 {UNTIMED} --harness adapter"))
        .exits(1);
    let features = ["+legacy_compatibility"];
    run.entry("crates", json!({"name": "ed25519-dalek", "features": features, "tested": true}));
    run.finding(json!({"class": "non-canonical-s", "status": "new", "summary": "now accepts*"}));
}

#[test]
#[ignore = "releases: builds old releases"]
fn a_vendored_project_is_audited_from_its_own_copies_with_no_network() {
    let project = Folder::new();
    for version in ["0.13.1", "0.22.1"] {
        project.commit();
        project.write(".cargo/config.toml", "");
        project.project(&format!("base64 = '={version}'"));
        project.write(".cargo/config.toml", project.cargo("vendor"));
    }
    let home = Folder::new();
    let mut command = project.command(&format!("audit --base HEAD {GLANCE} {UNTIMED}"));
    let run = Run::of(command.env("CARGO_HOME", home.root()).env("CARGO_NET_OFFLINE", "true")).exits(1);
    run.finding(json!({"crate": "base64", "class": "missing-padding", "summary": "now rejects*"}));
}

#[test]
#[ignore = "ci: needs sha256sum"]
fn a_project_with_a_local_registry_is_audited_from_it() {
    let (project, registry) = (Folder::new(), Folder::with_toy());
    registry.plant("short_value", "on_decode");
    registry.replace("new/Cargo.toml", "1.0.0", "1.0.1");
    let mut index = String::new();
    for (side, version) in [("old", "1.0.0"), ("new", "1.0.1")] {
        let archive = format!("toy64-{version}.crate");
        registry.cargo(&format!("package --no-verify --manifest-path {side}/Cargo.toml --target-dir target"));
        std::fs::copy(registry.path("target/package").join(&archive), registry.path(&archive)).unwrap();
        let sum = &succeed(&mut registry.program("sha256sum", &archive))[..64];
        index += &format!(
            "{}\n",
            json!({"name": "toy64", "vers": version, "deps": [], "features": {}, "cksum": sum})
        );
    }
    registry.write("index/to/y6/toy64", index);

    let local = format!("source.local.local-registry = {:?}", registry.root());
    project.write(".cargo/config.toml", format!("source.crates-io.replace-with = 'local'\n{local}\n"));
    project.declare_toy();
    project.project("toy64 = '=1.0.0'");
    project.commit();
    project.project("toy64 = '=1.0.1'");
    let mut command = project.command(&format!("audit --base HEAD {GLANCE} {UNTIMED}"));
    let run = Run::of(command.env("CARGO_HOME", registry.path("home"))).exits(1);
    run.entry("crates", json!({"name": "toy64", "old": "1.0.0", "new": "1.0.1", "tested": true}));
    run.finding(json!({"kind": "divergence", "operation": "decode"}));
}
