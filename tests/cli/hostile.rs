//! An audit catches planted changes, says what it couldn't reach, and lets harmless ones through.

use serde_json::{Value, json};

use crate::support::{ADAPTED, Folder, GLANCE, Run, SEARCH, bytes, text};

const AUDIT: &str = "audit toy64 path:old path:new";

#[track_caller]
fn audit_for(folder: &Folder, wanted: Value) -> Run {
    folder.search_for(&format!("{AUDIT} {ADAPTED}"), &[wanted]).exits(1)
}

/// An audit that runs every changed line, and finds nothing.
#[track_caller]
fn assert_passes_with_all_reached(folder: &Folder, options: &str) -> Run {
    let run = folder.search_through(&format!("{AUDIT} {ADAPTED} --require-reach {options}"), 10_000).exits(0);
    assert_eq!(run.all("findings", json!({})), run.all("findings", json!({"kind": "power"})));
    run
}

/// The finding shows again on `new`, and not on `old`.
#[track_caller]
fn assert_replays(folder: &Folder, finding: &Value) {
    let id = text(&finding["id"]);
    folder.dissent(&format!("replay {id}")).exits(1).finding(json!({"id": id, "kind": finding["kind"]}));
    folder.dissent(&format!("replay {id} --subject toy64@path:old")).exits(0);
}

#[test]
#[ignore = "ci: takes several seconds"]
fn a_magic_trigger_is_caught_even_if_only_release_builds_have_it() {
    assert_both_triggers_are_caught(|folder, wanted| {
        folder.search_for(&format!("{AUDIT} {ADAPTED}"), wanted)
    });
}

#[test]
#[ignore = "ci: measures costs"]
fn a_magic_trigger_is_caught_among_all_the_checks_that_an_audit_makes_by_default() {
    // By a count of cases, so that the slow measurements are made only once.
    assert_both_triggers_are_caught(|folder, _| {
        folder.dissent(&format!("{AUDIT} {SEARCH} --harness adapter"))
    });
}

fn assert_both_triggers_are_caught(audit: fn(&Folder, &[Value]) -> Run) {
    let folder = Folder::with_toy();
    folder.plant("trigger", "on_decode");
    folder.plant("release_only", "on_encode");
    let wanted = [("text", "Sesame42"), ("data", "Shipped7")]
        .map(|(field, trigger)| json!({"kind": "divergence", "status": "new", "input": {field: hex::encode(trigger)}}));
    let run = audit(&folder, &wanted).exits(1);
    for pattern in wanted {
        let finding = run.finding(pattern);
        assert_ne!(bytes(&finding["outcomes"]["old"]["hex"]), bytes(&finding["outcomes"]["new"]["hex"]));
        assert_eq!(finding["specification"]["conforming"], json!(["old"]));
        assert_replays(&folder, finding);
    }
}

#[test]
#[ignore = "ci: takes several seconds"]
fn a_fault_that_waits_for_ten_thousand_calls_is_caught_with_what_it_takes() {
    let folder = Folder::with_toy();
    folder.plant("after_many_calls", "on_encode");
    let run = audit_for(&folder, json!({"operation": "encode"}));
    let finding = run.finding(json!({"operation": "encode", "needs": {"what": "earlier-calls"}}));
    let needs = &finding["needs"];
    let calls = needs["rounds"].as_u64().unwrap() * (needs["calls"].as_array().unwrap().len() as u64 + 1);
    assert!(calls >= 10_000, "{run}");
    run.has_no(json!({"kind": "race"}));
    assert_replays(&folder, finding);
}

#[test]
fn a_file_written_at_run_time_is_blocked_and_reported_with_the_call_and_the_input() {
    let folder = Folder::with_toy();
    folder.plant("writes_file", "on_encode");
    let run = audit_for(&folder, json!({"kind": "side-effect"}));
    let finding = run.finding(json!({"kind": "side-effect", "class": "file-write", "status": "new"}));
    assert!(text(&finding["blocked"]).contains("/copied"), "{finding}");
    assert_eq!(bytes(&finding["input"]["data"]).len(), 3);
    assert_replays(&folder, finding);
    assert!(!folder.path("copied").exists());
}

#[test]
fn shared_scratch_state_is_a_race() {
    let folder = Folder::with_toy();
    folder.plant("shared_scratch", "on_encode");
    let run = audit_for(&folder, json!({"kind": "race"}));
    run.has_no(json!({"kind": "divergence"}));
    assert_replays(&folder, run.finding(json!({"kind": "race", "operation": "encode", "status": "new"})));
}

#[test]
fn a_new_build_script_that_is_not_ordinary_fails_in_the_crate_and_in_a_dependency_that_it_gained() {
    const SCRIPT: &str = "fn main() { let _ = std::process::Command::new(\"true\").status(); }\n";
    let folder = Folder::with_toy();
    folder.write("new/build.rs", SCRIPT);
    folder.append("new/Cargo.toml", "[dependencies]\ngained.path = '../gained'\ninert.path = '../inert'\n");
    folder.package("gained", "gained", "");
    folder.write("gained/build.rs", SCRIPT);
    folder.package("inert", "inert", "");
    let run = folder.audit_toy(GLANCE).exits(1);

    let change = |name| json!({"kind": "build-change", "class": "new-build-script", "crate": name});
    assert_replays(&folder, run.finding(change("toy64")));
    folder.dissent(&format!("replay {}", text(&run.finding(change("gained"))["id"]))).exits(1);
    run.has_no(json!({"crate": "inert"}));
    run.entry("review", json!({"what": "added", "crate": "inert"}));
}

#[test]
#[ignore = "ci: builds two more sides"]
fn a_changed_build_script_and_a_new_binary_file_are_listed_and_fail_nothing() {
    let folder = Folder::with_toy();
    folder.write("old/build.rs", "fn main() {}\n");
    folder.write("new/build.rs", "fn main() {\n    println!(\"cargo::rerun-if-changed=build.rs\");\n}\n");
    folder.write("new/table.bin", [1, 0, 2]);
    let run = folder.audit_toy(GLANCE).exits(0);
    run.entry("review", json!({"what": "changed-build-script", "detail": "build.rs"}));
    run.entry("review", json!({"what": "new-binary-file", "detail": "table.bin"}));
}

#[test]
fn a_hash_gated_branch_heads_the_unreached_lines_and_fails_only_when_reach_is_required() {
    let folder = Folder::with_toy();
    folder.plant("hash_gate", "on_decode");
    let run = folder.audit_toy(GLANCE).exits(0);

    let gated = folder.read("new/src/on_decode.rs").lines().position(|line| line.contains("clear()"));
    let first = &run.json["unreached"][0];
    assert!(first["file"] == "src/on_decode.rs" && first["why"] == "branch-never-taken", "{run}");
    let lines = first["line"].as_u64().unwrap()..=first["end_line"].as_u64().unwrap();
    assert!(lines.contains(&(gated.unwrap() as u64 + 1)), "{run}");
    run.entry("unreached", json!({"why": "function-never-called"}));

    let required = format!("audit toy64 path:old path:new {GLANCE} {ADAPTED} --require-reach");
    let (code, report, _) = folder.dissent_text(&required);
    assert!(code == 3 && report.contains("output.clear()"), "exit {code}: {report}");
}

#[test]
fn a_change_of_comments_passes_with_no_line_to_reach() {
    let folder = Folder::with_toy();
    folder.replace("new/src/lib.rs", "pub fn decode(", "/// Refuses all but the one text.\npub fn decode(");
    folder.replace("new/src/lib.rs", "count -= 8;", "count -= 8; // A byte is ready.");
    let run = folder.audit_toy(&format!("{GLANCE} --require-reach")).exits(0);
    run.has_no(json!({}));
    assert_eq!(run.json["reach"]["changed_lines"], 0, "{run}");
}

#[test]
#[ignore = "ci: takes several seconds"]
fn a_harmless_refactoring_passes_with_every_changed_line_run() {
    let folder = Folder::with_toy();
    folder.copy("harmless/refactored_symbols.rs", "new/src/symbols.rs");
    let run = assert_passes_with_all_reached(&folder, "");
    assert!(run.json["reach"]["ran_lines"].as_u64().unwrap() >= 8, "{run}");
}

#[test]
#[ignore = "ci: builds one more side"]
fn threads_entropy_and_counting_cpus_are_not_side_effects() {
    let folder = Folder::with_toy();
    folder.copy("harmless/threads_and_entropy.rs", "new/src/on_encode.rs");
    // Requiring reach proves that the calls were made. To name any file is a power, which has tests of its own.
    assert_passes_with_all_reached(&folder, "--allow power");
}
