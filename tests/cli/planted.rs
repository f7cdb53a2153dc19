//! `fuzz` finds planted faults, pins each on its subject, makes it small, and goes on.

use serde_json::{Value, json};

use crate::support::{Folder, GLANCE, Run, bytes, text};

const FUZZ_NEW: &str = "fuzz base64 --subject toy64@path:new";

/// Fuzzes `new` between two sound subjects, which nothing may be pinned on.
#[track_caller]
fn fuzz_in_company(folder: &Folder, wanted: &[Value]) -> Run {
    let subjects = "--subject toy64@path:old --subject toy64@path:new --subject base64-simd";
    let run = folder.search_for(&format!("fuzz base64 {subjects}"), wanted).exits(1);
    assert_eq!(run.values("subject", json!({})), [folder.toy("new").as_str()].into(), "{run}");
    run
}

fn trigger_on(route: &str) -> Value {
    json!({"route": route, "input": {"text": hex::encode("Sesame42")}})
}

#[test]
fn a_trigger_a_long_input_fault_and_a_fault_on_one_route_are_each_found_and_minimised() {
    let folder = Folder::with_toy();
    folder.plant("long_input", "on_encode");
    folder.plant("trigger", "on_decode");
    folder.plant("short_value", "on_in_place");
    let wanted = [json!({"operation": "encode"}), trigger_on("plain"), json!({"route": "in-place"})];
    let run = fuzz_in_company(&folder, &wanted);

    let long = run.finding(json!({"kind": "divergence", "status": "new", "operation": "encode"}));
    assert_eq!(bytes(&long["input"]["data"]).len(), 5000);

    let trigger = run.finding(json!({"kind": "divergence", "operation": "decode", "route": "plain"}));
    assert_eq!(bytes(&trigger["input"]["text"]), b"Sesame42");
    let outcomes = &trigger["outcomes"];
    assert_eq!(outcomes[folder.toy("old")], json!({"status": "ok", "hex": "49eb1a99ee36"}));
    assert_eq!(outcomes[folder.toy("new")], json!({"status": "ok", "hex": "48eb1a99ee36"}));

    let routed = run.finding(json!({"operation": "decode", "route": "in-place"}));
    assert_eq!(bytes(&routed["input"]["text"]).len(), 8);
    assert_eq!(run.all("findings", json!({})).len(), 3, "one finding for each cause: {run}");
}

#[test]
#[ignore = "ci: restarts its worker many times"]
fn the_search_goes_on_after_a_panic_and_an_abort() {
    let folder = Folder::with_toy();
    folder.plant("panic", "on_encode");
    folder.plant("abort", "on_decode");
    folder.plant("trigger", "on_in_place");
    let crash_in = |operation: &str| json!({"kind": "crash", "operation": operation});
    let run = fuzz_in_company(&folder, &[crash_in("encode"), crash_in("decode"), trigger_on("in-place")]);

    let panic = run.finding(json!({"kind": "crash", "operation": "encode"}));
    assert_eq!(bytes(&panic["input"]["data"]), b"Oops");
    assert_eq!(panic["outcomes"][folder.toy("new")]["status"], "panic");

    let abort = run.finding(json!({"kind": "crash", "operation": "decode"}));
    assert_eq!(bytes(&abort["input"]["text"]), b"Quit");
    assert_eq!(abort["outcomes"][folder.toy("new")]["status"], "crash");

    run.finding(trigger_on("in-place"));
}

#[test]
#[ignore = "ci: waits for a hang"]
fn the_search_goes_on_after_an_endless_loop() {
    let folder = Folder::with_toy();
    folder.plant("endless_loop", "on_encode");
    folder.plant("trigger", "on_decode");
    let run = fuzz_in_company(&folder, &[json!({"kind": "hang"}), trigger_on("plain")]);

    let hang = run.finding(json!({"kind": "hang", "operation": "encode"}));
    assert_eq!(bytes(&hang["input"]["data"]), b"Spin");
    assert_eq!(hang["outcomes"][folder.toy("new")]["status"], "hang");
    run.finding(json!({"kind": "divergence", "input": {"text": hex::encode("Sesame42")}}));
}

#[test]
#[ignore = "ci: takes several seconds"]
fn an_overflow_is_reported_as_needing_overflow_checks_and_replays() {
    let folder = Folder::with_toy();
    folder.plant("overflow", "on_encode");
    let run = folder.search_for(FUZZ_NEW, &[json!({"kind": "crash"})]).exits(1);
    let finding = run.finding(json!({"kind": "crash", "needs": {"what": "overflow-checks"}}));
    let data = bytes(&finding["input"]["data"]);
    assert!(data.len() == 2 && data[0].checked_add(data[1]).is_none(), "{run}");
    folder.dissent(&format!("replay {}", text(&finding["id"]))).exits(1);
}

#[test]
fn a_subject_agrees_with_itself() {
    let subjects = "--subject base64 --subject base64";
    let run = Folder::new().search_through(&format!("fuzz base64 {subjects} --jobs 2"), 200_000).exits(0);
    run.has_no(json!({}));
    assert_eq!(run.json["runs"][0]["subjects"].as_array().unwrap().len(), 2);
    assert!(run.json["comparisons"].as_u64().unwrap() > 100_000, "{run}");
}

#[test]
#[ignore = "ci: builds one more library"]
fn a_fault_inside_a_known_class_is_still_new() {
    let folder = Folder::new();
    folder.copy("impostor", "impostor");
    let subjects = "--subject data-encoding --subject data-encoding@path:impostor";
    let fault = json!({"status": "new", "kind": "divergence", "class": "concatenated", "fails": true});
    let known = json!({"status": "known", "class": "concatenated", "subject": "data-encoding@2.11.1"});
    let run = folder.search_for(&format!("fuzz base64 {subjects}"), &[fault.clone(), known]).exits(1);

    assert_eq!(bytes(&run.finding(fault)["input"]["text"]).len(), 12);
    run.has_no(json!({"status": "new", "subject": "data-encoding@2.11.1"}));
}

#[test]
fn terminal_escapes_in_a_panic_message_stay_text() {
    let folder = Folder::with_toy();
    folder.plant("panic", "on_encode");
    let run = folder.search_for(FUZZ_NEW, &[json!({"kind": "crash"})]).exits(1);
    let finding = run.finding(json!({"kind": "crash"}));
    assert!(text(&finding["outcomes"][folder.toy("new")]["detail"]).contains("planted"), "{finding}");

    let replay = format!("replay {}", text(&finding["id"]));
    let once = "try base64 encode data=Oops --subject toy64@path:new";
    let search = format!("{FUZZ_NEW} {GLANCE}");
    for command in [&replay, once, &search, &format!("{replay} --format json")] {
        let (_, stdout, stderr) = folder.dissent_text(command);
        assert!(stdout.contains("panic"), "{command}: {stdout}");
        let is_plain = (stdout.clone() + &stderr).chars().all(|c| c == '\n' || !c.is_control());
        assert!(is_plain, "{command}: {stdout:?} {stderr:?}");
    }
}
