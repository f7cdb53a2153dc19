//! Where the two sides of an audit come from, and what is said when one can't be had.

use serde_json::json;

use crate::support::{ADAPTED, Folder, GLANCE, Run, is_installed};

#[test]
#[ignore = "ci: takes several seconds"]
fn a_side_can_be_a_git_revision() {
    if !is_installed("git") {
        return;
    }
    let (folder, repository) = (Folder::with_toy(), Folder::new());
    repository.copy("toy64", ".");
    let sound = repository.commit();
    repository.copy("faults/short_value.rs", "src/on_decode.rs");
    let faulty = repository.commit();

    let url = format!("git:file://{}", repository.root().display());
    // Cargo keeps a clone in its home, which shouldn't be the user's.
    let dissent = |arguments: &str| Run::of(folder.command(arguments).env("CARGO_HOME", folder.path("home")));
    let run = dissent(&format!("audit toy64 '{url}#{sound}' '{url}#{faulty}' {GLANCE} {ADAPTED}")).exits(1);
    let finding = run.finding(json!({"kind": "divergence", "summary": "now returns*"}));
    dissent(&format!("replay {}", finding["id"])).exits(1);
}

#[test]
#[ignore = "ci: takes several seconds"]
fn the_newer_side_is_not_presumed_right_and_a_fault_of_both_is_listed_apart() {
    let folder = Folder::with_toy();
    folder.copy("faults/short_value.rs", "old/src/on_decode.rs");
    for side in ["old", "new"] {
        folder.copy("faults/long_input.rs", &format!("{side}/src/on_encode.rs"));
    }
    let wanted = ["decode", "encode"].map(|operation| json!({"operation": operation}));
    let run = folder.search_for(&format!("audit toy64 path:old path:new {ADAPTED}"), &wanted).exits(1);
    run.finding(json!({"operation": "decode", "status": "new", "specification": {"conforming": ["new"]}}));
    run.finding(json!({"operation": "encode", "status": "shared", "fails": false}));
    run.has_no(json!({"operation": "encode", "fails": true}));
}

#[test]
fn a_side_that_does_not_resolve_is_named() {
    let folder = Folder::new();
    let phrases = |side| [side, "base64@0.22.99", "failed to select a version", "Check the crate's name"];
    folder.dissent("audit base64 0.22.99 0.23.1").errs_with(&phrases("the old side"));
    folder.dissent("audit base64 0.23.1 0.22.99").errs_with(&phrases("the new side"));
    folder.dissent("audit base64 0.23.1 path:.").errs_with(&["the new side", "no package named `base64`"]);
}

#[test]
fn a_side_that_does_not_build_is_named() {
    let folder = Folder::with_toy();
    folder.append("new/src/lib.rs", "compile_error!(\"planted\");\n");
    folder.audit_toy(GLANCE).errs_with(&["the new side", "error: planted", "Mend the crate"]);
    let run = folder.dissent(&format!("audit toy64 path:new path:old {GLANCE} {ADAPTED}"));
    run.errs_with(&["the old side", "error: planted"]);
}

#[test]
fn a_version_or_a_crate_that_no_adapter_covers_is_never_a_pass() {
    let folder = Folder::new();
    folder.package("ancient", "base64", "");
    folder.replace("ancient/Cargo.toml", "1.0.0", "0.0.1");
    let run = folder.dissent("audit base64 path:ancient 0.23.1 --harness adapter");
    run.errs_with(&["the old side", "no adapter covers base64 0.0.1", "init --adapter"]);

    folder.copy("toy64", "old");
    folder.copy("toy64", "new");
    folder.plant("short_value", "on_decode");
    let run = folder.audit_toy(GLANCE).exits(3);
    run.entry("untested", json!({"what": "toy64*", "why": "no adapter calls it*", "fails": true}));
}

#[test]
#[ignore = "ci: takes several seconds"]
fn a_crate_builds_confined_under_a_workspace_that_declares_targets() {
    let folder = Folder::with_toy();
    folder.package(".", "app", "[[bench]]\nname = 'speed'\n\n[workspace]\nmembers = ['new']");
    folder.write("benches/speed.rs", "");
    folder.dissent("try base64 decode text=QQ== --subject toy64@path:new").exits(0);
}
