//! Ways in which a pull request could get a pass that it hasn't earned.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::{Folder, Run, UNTIMED, text};

const AUDIT: &str = "audit --base HEAD --seed 1 --time 1s";
const ECHO: &str = "pub fn f(input: &[u8]) -> Vec<u8> { input.to_vec() }\n";
const CONSTANT: &str = "pub fn f(_: &[u8]) -> Vec<u8> { vec![7] }\n";
const DECLARATION: &str = "[[adapter]]\nname = 'mine'\nfile = 'mine.rs'\ncrate = 'app'\n";

/// `app` passes on a function of `dep`, which lies in a folder of its own. It is all committed.
fn project(dep: &str) -> Folder {
    let project = Folder::new();
    project.package("dep", "dep", "");
    project.write("dep/src/lib.rs", dep);
    project.project("dep.path = 'dep'");
    project.write("src/lib.rs", "pub use dep::f;\n");
    project.write("dissent.toml", DECLARATION);
    write_adapter(&project, "Ok(app::f(input))");
    project.commit();
    project
}

fn write_adapter(project: &Folder, body: &str) {
    let listing = "use crate::api::{Answer, adapter};\nadapter! { \"bytes\" { \"call\" => call(input), } }";
    project.write("mine.rs", format!("{listing}\nfn call(input: &[u8]) -> Answer {{ {body} }}\n"));
}

#[track_caller]
fn audit(project: &Folder, arguments: &str) -> Run {
    project.dissent(&format!("{AUDIT} {UNTIMED} {arguments}"))
}

#[test]
fn an_acceptance_does_not_cover_a_later_edit() {
    let project = project(ECHO);
    project.write("dep/src/lib.rs", CONSTANT);
    let run = audit(&project, "").exits(1);
    run.entry("crates", json!({"name": "dep", "standing": "compared", "changed_lines": 1, "ran_lines": 1}));
    let ids = run.values("id", json!({"fails": true}));
    for id in &ids {
        project.dissent(&format!("accept {id} --reason intended")).exits(0);
    }
    project.git("commit --quiet --message accept dissent.toml");
    audit(&project, "").exits(0).finding(json!({"status": "accepted"}));

    project.replace("dep/src/lib.rs", "vec![7]", "vec![8]");
    let run = audit(&project, "").exits(1);
    let finding = run.finding(json!({"id": ids.first(), "status": "new"}));
    assert!(text(&finding["remark"]).contains("the files of dep are not those that were reviewed"), "{run}");
}

#[test]
fn a_branch_can_neither_blind_nor_remove_the_adapter_that_catches_it() {
    let project = project(ECHO);
    project.write("dep/src/lib.rs", CONSTANT);
    write_adapter(&project, "app::f(input); Ok(Vec::new())");
    let run = audit(&project, "--trust-acceptances").exits(1);
    assert!(run.values("subject", json!({"fails": true})).iter().all(|subject| subject.starts_with("mine@")));
    assert!(run.json["runs"].to_string().contains("mine-edited"), "{run}");
    assert!(run.json["notes"].to_string().contains("edits the adapter mine"), "{run}");

    project.write("dissent.toml", "");
    let run = audit(&project, "").exits(1);
    assert!(run.json["notes"].to_string().contains("removes the adapter mine"), "{run}");
}

#[test]
fn a_change_that_breaks_the_adapter_fails_its_crate() {
    let project = project(ECHO);
    project.write("dep/src/lib.rs", "pub fn f() {}\n");
    let run = audit(&project, "").exits(3);
    run.entry("crates", json!({"name": "dep", "standing": "failed", "tested": false}));
    run.entry("units", json!({"step": "build", "end": "failed"}));
    assert!(run.json["untested"].to_string().contains("E0061"), "the compiler's error is shown: {run}");
}

#[test]
fn a_release_that_builds_only_without_confinement_is_a_finding() {
    let (project, elsewhere) = (project(ECHO), Folder::new());
    project.write("dep/build.rs", "fn main() {}\n");
    project.commit();
    elsewhere.write("note", "harmless");
    project.write(
        "dep/build.rs",
        format!("fn main() {{ std::fs::read({:?}).unwrap(); }}\n", elsewhere.path("note")),
    );

    let run = audit(&project, "").exits(1);
    let finding =
        run.finding(json!({"kind": "build-change", "class": "fails-under-confinement", "crate": "dep"}));
    run.entry("crates", json!({"name": "dep", "standing": "failed"}));
    project.dissent(&format!("replay {}", text(&finding["id"]))).exits(1);
}

#[test]
#[ignore = "ci: takes several seconds"]
fn an_included_file_of_any_kind_is_code_and_a_readme_is_not() {
    let project = project("pub fn f(_: &[u8]) -> Vec<u8> { include_bytes!(\"table.dat\").to_vec() }\n");
    project.write("dep/src/table.dat", "abcd");
    project.commit();
    project.write("dep/README.md", "A table.\n");
    assert_eq!(audit(&project, "").exits(0).json["comparisons"], 0);

    project.write("dep/src/table.dat", "abce");
    audit(&project, "").exits(1).finding(json!({"kind": "divergence", "crate": "dep"}));
}

#[test]
#[ignore = "ci: takes several seconds"]
fn a_deleted_check_is_a_change_and_a_crate_whose_changes_never_ran_is_not_tested() {
    let check = "if input.iter().fold(1u64, |sum, byte| (sum ^ u64::from(*byte)).wrapping_mul(0x9e37_79b9_7f4a_7c15)) == 2 {
        return Vec::new();
    }";
    let project =
        project(&format!("pub fn f(input: &[u8]) -> Vec<u8> {{\n    {check}\n    input.to_vec()\n}}\n"));
    project.replace("dep/src/lib.rs", check, "");
    let run = audit(&project, "--require-reach").exits(3);
    run.entry("unreached", json!({"crate": "dep", "deleted": true, "why": "branch-never-taken"}));

    project.commit();
    project.append("dep/src/lib.rs", "pub fn uncalled() -> u8 {\n    1\n}\n");
    let run = audit(&project, "").exits(0);
    run.entry("crates", json!({"name": "dep", "standing": "read", "tested": false, "ran_lines": 0}));
}

#[test]
#[ignore = "ci: takes several seconds"]
fn a_worker_a_measurement_or_a_write_that_fails_is_never_a_pass() {
    let project = project(ECHO);
    project.write("dep/src/lib.rs", "pub fn f(input: &[u8]) -> Vec<u8> { Vec::from(input) }\n");
    audit(&project, "").exits(0);

    // Each of these is a file where the run needs a folder.
    for blocked in ["corpus", "results"] {
        std::fs::remove_dir_all(project.path("dissent.out").join(blocked)).unwrap();
        project.write(format!("dissent.out/{blocked}"), "");
        let run = audit(&project, "--fresh");
        assert!(run.code >= 2, "{blocked}: {run}");
        std::fs::remove_file(project.path("dissent.out").join(blocked)).unwrap();
    }

    // Both sides end the process as they are loaded, so no call can be blamed.
    let exit = "#[used]\n#[unsafe(link_section = \".init_array\")]\nstatic END: extern \"C\" fn() = end;
        extern \"C\" fn end() { std::process::exit(0) }\npub fn f(input: &[u8]) -> Vec<u8> { dep::f(input) }\n";
    project.write("src/lib.rs", exit);
    project.git("commit --quiet --message exit src/lib.rs");
    let run = audit(&project, "");
    assert!(run.code >= 2, "{run}");

    let toy = Folder::with_toy();
    toy.write("bin/valgrind", "#!/bin/sh\nexit 1\n");
    std::fs::set_permissions(toy.path("bin/valgrind"), PermissionsExt::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", toy.path("bin").display(), std::env::var("PATH").unwrap());
    let run = Run::of(toy.command("leak base64 --subject toy64@path:old --method taint").env("PATH", path));
    run.exits(3).entry("units", json!({"step": "taint", "end": "failed"}));
}
