//! What only a run shows of a release: what its build tries and writes, and what it prints.
//!
//! Each fixture spells its target backwards on both sides, so that reading sees no change.

use serde_json::{Value, json};

use crate::support::{Folder, Run, text};

const AUDIT: &str = "--seed 1 --runs 2000 --no-timing --harness adapter";
const SPELT: &str = "fn spelt(text: &str) -> String { text.chars().rev().collect() }\n";

fn backwards(text: &str) -> String {
    format!("spelt({:?})", String::from_iter(text.chars().rev()))
}

#[track_caller]
fn assert_replays(project: &Folder, run: &Run, pattern: Value) {
    let id = text(&run.finding(pattern)["id"]);
    project.dissent(&format!("replay {id}")).exits(1).finding(json!({"id": id}));
}

#[test]
fn a_script_is_held_to_what_its_predecessor_tried_and_wrote() {
    let project =
        Folder::with_dependency("dep.path = 'dep'", "include!(concat!(env!(\"OUT_DIR\"), \"/a.rs\"));\n");
    let script = |path: &str, program: &str, code: &str| {
        let [path, program, code] = [path, program, code].map(backwards);
        let body = format!(
            "let _ = std::fs::read(std::path::Path::new(&std::env::var(\"HOME\").unwrap()).join({path}));
             let _ = std::process::Command::new({program}).status();
             std::fs::write(std::env::var(\"OUT_DIR\").unwrap() + \"/a.rs\", {code}).unwrap();"
        );
        project.write("dep/build.rs", format!("{SPELT}fn main() {{ {body} }}"));
    };
    script("settings", "true", "pub fn f() {}");
    project.commit();
    script("settings", "true", "pub fn g() {}");
    let run = project.audit_edits(AUDIT);
    let failing = run.values("class", json!({"kind": "build-change"}));
    assert!(failing.is_empty(), "{run}");
    run.entry("review", json!({"what": "changed-generated-code", "detail": "$OUT_DIR/a.rs"}));

    script(".made-up/key", "false", "pub fn f() { let _ = std::net::TcpListener::bind(\"127.0.0.1:0\"); }");
    let run = project.audit_edits(AUDIT).exits(1);
    run.finding(json!({"kind": "build-change", "class": "process", "blocked": "execve(false)"}));
    assert_replays(
        &project,
        &run,
        json!({"class": "file-read", "blocked": "openat(~/.made-up/key)", "crate": "dep"}),
    );
    assert_replays(&project, &run, json!({"kind": "power", "class": "network", "stage": "generated"}));
}

#[test]
fn a_macro_is_watched_in_a_crate_that_calls_it() {
    let (project, elsewhere) = (Folder::with_dependency("dep.path = 'dep'", ""), Folder::new());
    project.append("dep/Cargo.toml", "[lib]\nproc-macro = true\n");
    project.write("src/lib.rs", "dep::make!();\n");
    let define = |path: &str, code: &str| {
        let body = format!(
            "let _ = std::fs::write({}, \"\"); {}.parse().unwrap()",
            backwards(path),
            backwards(code)
        );
        let head = "#[proc_macro] pub fn make(_: proc_macro::TokenStream) -> proc_macro::TokenStream";
        project.write("dep/src/lib.rs", format!("{SPELT}{head} {{ {body} }}"));
    };
    define("/dev/null", "pub fn f() {}");
    project.commit();
    define("/dev/null", "pub fn g() {}");
    project
        .audit_edits(AUDIT)
        .exits(0)
        .entry("units", json!({"step": "watch", "crate": "dep", "end": "ran"}));

    let mark = elsewhere.path("mark");
    define(mark.to_str().unwrap(), "pub fn f() { let _ = std::env::var(\"MADE_UP\"); }");
    let run = project.audit_edits(AUDIT).exits(1);
    run.finding(json!({"kind": "power", "class": "environment", "stage": "generated", "crate": "dep"}));
    assert_replays(
        &project,
        &run,
        json!({"class": "file-write", "blocked": format!("openat({})", mark.display())}),
    );
    assert!(!mark.exists());
}

#[test]
fn printing_is_a_side_effect_only_where_it_is_new() {
    let folder = Folder::with_toy();
    folder.replace("new/src/lib.rs", "count -= 8;", "count -= 8; eprintln!(\"{count}\");");
    let run = folder.audit_toy("--seed 1 --runs 500").exits(1);
    assert_replays(&folder, &run, json!({"kind": "side-effect", "class": "print", "status": "new"}));
    run.has_no(json!({"kind": "crash"}));
    folder.write("old/src/lib.rs", folder.read("new/src/lib.rs").replace("{count}", "{count}."));
    folder.audit_toy("--seed 1 --runs 500").exits(0);
}
