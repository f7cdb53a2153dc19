//! A user's own program as a subject, and what dissent does when a worker misbehaves.

use rustix::process::Signal;
use serde_json::json;

use crate::support::{Folder, Run, Running, bytes, is_alive, is_installed, source, text, wait_until};

const FUZZ: &str = "fuzz base64 --subject tokens --seed 1 --runs 20000 --no-corpus";

/// The manual's example. `fault` is a statement that runs on every text which starts with `+/`.
fn program(fault: &str) -> Option<Folder> {
    let folder = is_installed("python3").then(Folder::new)?;
    folder.copy("program", ".");
    let planted =
        format!("import os, subprocess, time\n    if text.startswith('2b'):\n        {fault}\n    try:");
    folder.replace("worker.py", "try:", &planted);
    Some(folder)
}

#[track_caller]
fn assert_blamed_alone(run: Run, kind: &str, words: &str) {
    let run = run.exits(1);
    let findings = run.all("findings", json!({}));
    assert!(!findings.is_empty(), "{run}");
    for finding in &findings {
        let is_it = finding["kind"] == kind && text(&finding["observed"]["detail"]).contains(words);
        assert!(is_it && bytes(&finding["input"]["text"])[0] == b'+', "{finding}");
    }
    assert!(run.json["comparisons"].as_u64() > Some(100), "it should go on after a fault: {run}");
}

#[test]
fn the_manuals_example_works_and_is_the_fixture() {
    let manual = std::fs::read_to_string(source("docs/peers.md")).unwrap();
    assert!(manual.contains(&std::fs::read_to_string(source("tests/fixtures/program/worker.py")).unwrap()));
    let Some(folder) = program("pass") else { return };
    let run = folder.dissent(&format!("{FUZZ} --subject base64")).exits(0);
    run.has_no(json!({}));
    run.entry("runs", json!({"groups": {"members": [["base64@0.23.1", "tokens@2.4.0"]]}}));
    // A request's `-` is no bytes, and the answer may then end after `ok`.
    let run = folder.dissent("try base64 decode text= --subject tokens").exits(0);
    assert_eq!(run.json["outcomes"]["tokens@2.4.0"], json!({"status": "ok", "hex": ""}));
}

#[test]
#[ignore = "ci: takes several seconds"]
fn a_wrong_answer_is_a_finding_that_replays() {
    let Some(folder) = program("print(number, 'ok', '2a'); continue") else { return };
    let run = folder.dissent(FUZZ).exits(1);
    let finding = run.finding(
        json!({"subject": "tokens@2.4.0", "class": "canonical", "summary": "returns another value"}),
    );
    folder.dissent(&format!("replay {}", text(&finding["id"]))).exits(1);
    folder.dissent(&format!("replay {} --emit-test", text(&finding["id"]))).errs_with(&["no Rust crate"]);
    folder.replace("worker.py", "'2b'", "'never'");
    folder.dissent(&format!("replay {}", text(&finding["id"]))).exits(0);
}

#[test]
#[ignore = "ci: searches five faulty workers"]
fn a_worker_that_dies_prints_noise_or_falls_out_of_step_is_blamed_on_that_case_alone() {
    let faults = [
        ("sys.stderr.write('out of cheese\\n'); os._exit(7)", "exit status: 7, after `out of cheese`"),
        ("print('warning: a plus sign')", "`warning: a plus sign`"),
        ("continue", "broke the protocol"),
        ("print(number, 'rejected')", "broke the protocol"),
        ("print(int(number) + 1, 'ok', '2a'); continue", "broke the protocol"),
    ];
    for (fault, words) in faults {
        let Some(folder) = program(fault) else { return };
        // A rarer fault, as each sighting of one starts the worker again.
        folder.replace("worker.py", "text.startswith('2b')", "text.startswith('2b') and len(text) == 8");
        assert_blamed_alone(folder.dissent(&FUZZ.replace("20000", "60000")), "crash", words);
    }
}

#[test]
#[ignore = "ci: takes several seconds"]
fn a_slow_worker_keeps_its_own_pace() {
    let Some(folder) = program("pass") else { return };
    folder.replace("worker.py", "    try:", "    time.sleep(0.05)\n    try:");
    let run = folder.dissent("fuzz base64 --subject tokens --subject base64 --time 2s").exits(0);
    let piped = run.entry("runs", json!({}))["piped"]["tokens@2.4.0"].as_u64().unwrap();
    assert!(run.json["comparisons"].as_u64().unwrap() > 20 * piped, "{run}");
}

#[test]
#[ignore = "ci: waits for hangs"]
fn a_worker_that_hangs_is_blamed_and_nothing_that_it_started_outlives_the_run() {
    let start_another =
        "print(subprocess.Popen(['sleep', '600']).pid, os.getpid(), file=open('pids', 'a'), flush=True)";
    let Some(folder) = program(&format!("{start_another}; time.sleep(600)")) else { return };
    let are_gone = || folder.read("pids").split_whitespace().all(|pid| !is_alive(pid.parse().unwrap()));
    folder.replace("worker.py", "text.startswith('2b')", "text == '2b2b2b2b'");
    folder.write("inputs/plus", "++++");
    let run = folder.dissent(&format!("{FUZZ} --import inputs --no-sandbox").replace("20000", "1500"));
    assert_blamed_alone(run, "hang", "no answer in 5s");
    wait_until("the workers are gone", are_gone);

    let signalled = |signal| {
        folder.write("pids", "");
        let running =
            Running::start(&mut folder.command("try base64 decode text=++++ --subject tokens --no-sandbox"));
        wait_until("the worker has hung", || folder.read("pids").ends_with('\n'));
        running.signal(signal);
        wait_until("the worker and its child are gone", are_gone);
        running
    };
    signalled(Signal::INT).finish().exits(3);
    signalled(Signal::KILL);
}

#[test]
fn a_program_is_confined_and_its_mistakes_are_named() {
    let Some(folder) = program("open('left-behind', 'w')") else { return };
    let run = folder.dissent("try base64 decode text=++++ --subject tokens").exits(0);
    assert!(text(&run.json["outcomes"]["tokens@2.4.0"]["detail"]).contains("PermissionError"), "{run}");
    assert!(!folder.path("left-behind").exists());
    let attempt = || folder.dissent("try base64 decode text=QQ --subject tokens");
    folder.replace("worker.py", "decode:text", "decode:txt");
    attempt().errs_with(&["greeting", "unknown field of decode `txt`"]);
    folder.replace("worker.py", "input()", "raise SystemExit('no licence')");
    attempt().errs_with(&["gave no greeting", "no licence"]);
    folder.replace("dissent.toml", "\"python3\"", "\"./nowhere\"");
    attempt().errs_with(&["nowhere is not an executable"]);
}
