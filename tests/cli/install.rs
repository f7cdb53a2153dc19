//! The binaries work wherever they are put.

use std::path::Path;

use serde_json::json;

use crate::support::{DISSENT, Folder, GLANCE, Run, source, succeed};

#[test]
fn cargo_dissent_stands_for_dissent() {
    let folder = Folder::new();
    let binaries = Path::new(env!("CARGO_BIN_EXE_cargo-dissent")).parent().unwrap();
    let through_cargo = |arguments: &str| {
        let mut command = folder.program(env!("CARGO"), &format!("dissent {arguments} --format json"));
        let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
        // Cargo would prefer a copy that is installed in its home.
        Run::of(command.env("PATH", path).env("CARGO_HOME", folder.path("home")))
    };
    assert_eq!(through_cargo("list").exits(0).json, folder.dissent("list").json);
    through_cargo("fuzz base65").errs_with(&["unknown primitive"]);
}

#[test]
fn list_names_the_primitives_and_each_ones_subjects_and_profiles() {
    let folder = Folder::with_toy();
    let shows = |command: &str, names: &[&str]| {
        let (plain, json) =
            (succeed(&mut folder.program(DISSENT, command)), folder.dissent(command).exits(0));
        for report in [plain, json.json.to_string()] {
            assert!(names.iter().all(|name| report.contains(name)), "{report}");
        }
    };
    shows("list", &["base64", "ed25519", "RUSTSEC-2022-0093"]);
    shows("list base64", &["data-encoding", "toy64", "whatwg", "in-place"]);
}

#[test]
#[ignore = "heavy: compiles dissent again, from the last commit"]
fn installed_from_git_it_works_in_an_empty_folder() {
    let (prefix, empty) = (Folder::new(), Folder::new());
    let commit = prefix.git(&format!("-C {:?} rev-parse HEAD", source("")));
    let from = format!("--git 'file://{}' --rev {commit}", source("").display());
    // Optimising our own crates would take most of the time, and show nothing more.
    let unoptimised = ["curves", "engine", "oracles", "subjects", "timing"]
        .map(|part| format!("--config profile.dev.package.dissent-{part}.opt-level=0"))
        .join(" ");
    let arguments =
        format!("install --locked --debug {from} {unoptimised} --root . --target-dir target dissent");
    // This reuses the compiled dependencies, and leaves the binaries under test in place.
    let compiled = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    succeed(prefix.program(env!("CARGO"), &arguments).env("CARGO_BUILD_BUILD_DIR", compiled));

    let arguments = format!("dissent fuzz base64 {GLANCE} --format json");
    let run = Run::of(&mut empty.program(prefix.path("bin/cargo-dissent"), &arguments)).exits(0);
    run.finding(json!({"subject": "data-encoding@*", "class": "concatenated", "status": "known"}));
}
