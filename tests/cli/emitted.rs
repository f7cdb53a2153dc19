//! Tests and advisories that are written from the findings of generated harnesses.

use serde_json::json;

use crate::support::{Folder, UNTIMED, text};

const SOURCE: &str = "pub struct Pair { pub left: u8, pub right: Vec<u8> }
    pub fn is_small(number: u8) -> bool { number < BOUND }
    pub fn split(number: u8) -> Option<Pair> { Some(Pair { left: number, right: vec![BOUND] }) }
    pub fn fill(buffer: &mut Vec<u8>) { buffer.push(BOUND) }
    pub fn check(number: u8) { assert!(number != BOUND * 2 || BOUND == 7) }";

#[test]
#[ignore = "ci: takes several seconds"]
fn a_test_of_any_result_is_short_and_passes_on_the_side_that_is_picked() {
    let folder = Folder::new();
    for (side, bound) in [("old", "7"), ("new", "9")] {
        folder.package(side, "bounds", "");
        folder.write(format!("{side}/src/lib.rs"), SOURCE.replace("BOUND", bound));
    }
    let cases = [
        ("is_small", "--expect new", false),
        ("split", "--expect old", true),
        ("fill", "--expect new", false),
        ("check", "", true),
    ];
    let wanted = cases.map(|(function, ..)| json!({"function": format!("bounds::{function}")}));
    let run = folder.search_for(&format!("audit bounds path:old path:new {UNTIMED}"), &wanted).exits(1);
    let replay = |at: usize| format!("replay {} --emit-test", text(&run.finding(wanted[at].clone())["id"]));
    folder.dissent(&replay(0)).errs_with(&["--expect"]);
    for (at, (_, expect, old_passes)) in cases.into_iter().enumerate() {
        let emitted = folder.dissent(&format!("{} {expect}", replay(at))).exits(1);
        let test = folder.read(text(&emitted.json["test"]));
        assert!(test.lines().count() < 12, "{test}");
        assert_eq!(folder.run_tests(&emitted), [old_passes, !old_passes], "{test}");
    }
}

#[test]
#[ignore = "ci: builds two real releases"]
fn an_advisory_that_is_written_from_a_finding_reproduces() {
    let folder = Folder::new();
    let wanted = json!({"function": "shlex::quote"});
    let run = folder.search_for(&format!("audit shlex 1.2.1 1.3.0 {UNTIMED}"), std::slice::from_ref(&wanted));
    let id = text(&run.finding(wanted)["id"]);
    folder.dissent(&format!("replay {id} --emit-advisory=own.toml --expect new")).exits(1);
    let run = folder.dissent("reproduce own.toml").exits(0);
    run.entry("notes", json!("The fault shows on shlex@1.2.1, and not on shlex@1.3.0."));

    folder.replace("own.toml", "affected_release = \"1.2.1\"", "affected_release = \"1.3.0\"");
    folder.dissent("reproduce own.toml").exits(3);
}

#[test]
#[ignore = "ci: builds a real release"]
fn a_stored_advisory_with_no_fix_says_whether_the_project_is_affected() {
    let folder = Folder::new();
    folder.copy("own-advisory.toml", "own.toml");
    folder.project("shlex = '=1.2.1'");
    folder.dissent("reproduce own.toml").exits(1).entry("notes", json!("*No release is fixed."));
    folder.replace("own.toml", "shlex::quote", "shlex::quoted");
    folder.dissent("reproduce own.toml").errs_with(&["the advisory's test", "quoted"]);
}
