//! `bench`, and the history that it keeps. Where a test needs a cost to have moved, it edits the files.

use serde_json::{Value, json};

use crate::support::{Folder, files_in, source, text};

const BENCH: &str =
    "bench base64 --operation decode --subject base64 --subject base64ct --size 128,1024 --time 100ms";
const RECORD: &str = "--history costs --no-instructions";

/// Copies of a real run, a day apart and all before it. `edit` is given each with its position.
fn with_earlier_runs(count: usize, edit: impl Fn(usize, &mut Value)) -> Folder {
    let folder = Folder::new();
    folder.dissent(&format!("{BENCH} {RECORD}")).exits(0);
    let file = files_in(&folder.path("costs")).remove(0);
    let entry: Value = serde_json::from_str(&folder.read(&file)).unwrap();
    std::fs::remove_file(file).unwrap();
    for day in 0..count {
        let mut entry = entry.clone();
        entry["time"] = format!("2001-01-{:02}T03:00:00Z", day + 1).into();
        edit(day, &mut entry);
        folder.write(format!("costs/2001/200101{:02}T030000000Z-0000.json", day + 1), entry.to_string());
    }
    folder
}

/// Multiplies every ratio, and makes it precise.
fn scale(entry: &mut Value, factor: f64) {
    for point in entry["rows"][1]["points"].as_array_mut().unwrap() {
        (point[3], point[4]) = ((point[3].as_f64().unwrap() * factor).into(), 0.001.into());
    }
}

#[test]
fn bench_gives_ratios_a_fit_a_floor_and_a_csv() {
    let folder = Folder::new();
    let run = folder.dissent(&format!("{BENCH} --csv costs.csv --no-instructions")).exits(0);
    assert_eq!(
        run.all("measurements", json!({"primitive": "base64", "operation": "decode", "threads": 1})).len(),
        4
    );
    let large = run
        .entry("measurements", json!({"subject": "base64ct@*", "size_bytes": 1024, "baseline": "base64@*"}));
    let number = |value: &Value| value.as_f64().unwrap();
    assert!(
        number(&large["ratio"]["low"]) <= number(&large["ratio"]["high"])
            && number(&large["control"]["estimate"]) > 0.0
    );
    assert!(number(&large["floor_ns"]["estimate"]) < number(&large["call_ns"]["estimate"]), "{large}");
    assert!(
        number(&run.entry("fits", json!({"subject": "base64ct@*", "unit": "byte"}))["ns_per_unit"]) > 0.0
    );
    let csv = folder.read("costs.csv");
    let widths: Vec<usize> = csv.lines().map(|line| line.split(',').count()).collect();
    assert!(widths == [19; 5] && csv.contains("\nbase64ct@1.8.3,base64,decode,1024,,"), "{csv}");
    folder.dissent("bench --study nothing").errs_with(&["unknown study", "aggregation"]);
}

#[test]
#[ignore = "releases: builds an Ed25519 library"]
fn a_batch_is_timed_by_its_count() {
    let bench = "bench ed25519 --operation verify-batch --subject ed25519-zebra --batch 1,8 --time 100ms --no-instructions";
    let run = Folder::new().dissent(bench).exits(0);
    run.entry("measurements", json!({"batch": 8, "size_bytes": 32}));
    run.entry("fits", json!({"unit": "item"}));
}

#[test]
#[ignore = "ci: takes several seconds"]
fn a_fast_wrong_answer_is_no_result() {
    let folder = Folder::with_toy();
    let bench =
        "bench base64 --operation decode --subject toy64@path:new --size 128 --time 1s --no-instructions";
    folder.dissent(bench).exits(0).entry("measurements", json!({"subject": "toy64@*"}));
    folder.write("new/src/on_decode.rs", "pub fn hook(_: &[u8], data: &mut Vec<u8>) { data.truncate(100) }");
    let run = folder.dissent(bench).exits(1);
    run.finding(json!({"kind": "divergence", "class": "canonical"}));
    assert_eq!(run.json["measurements"], json!([]));
    // This one answers rightly until it is being timed.
    let counter = "static CALLS: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(0);";
    let tiring = "if CALLS.fetch_add(1, std::sync::atomic::Ordering::Relaxed) > 30 { data.clear() }";
    folder.write(
        "new/src/on_decode.rs",
        format!("{counter} pub fn hook(_: &[u8], data: &mut Vec<u8>) {{ {tiring} }}"),
    );
    let run = folder.dissent(bench).exits(3);
    run.entry("untested", json!({"why": "it gave a wrong answer as it was timed*"}));
    assert_eq!(run.json["measurements"], json!([]));
}

#[test]
fn a_jump_on_a_new_runner_reads_as_hardware_and_one_after_an_upgrade_as_that() {
    let folder = with_earlier_runs(15, |day, entry| {
        scale(entry, [1.0, 4.0, 16.0][day / 5]);
        entry["machine"]["cpu"] = if day < 5 { "an old one" } else { "a new one" }.into();
        entry["tools"][0] = if day < 10 { "rustc 1.0" } else { "rustc 1.1" }.into();
    });
    let run = folder.dissent(&format!("{BENCH} {RECORD} --deny cost")).exits(0);
    let jump =
        run.entry("changes", json!({"time": "2001-01-06*", "causes": ["hardware"], "subject": "base64ct"}));
    assert!(
        text(&jump["detail"]).contains("an old one → a new one")
            && (jump["factor"].as_f64().unwrap() - 4.0).abs() < 0.01,
        "{jump}"
    );
    run.entry("changes", json!({"time": "2001-01-11*", "causes": ["compiler"]}));
}

#[test]
#[ignore = "ci: times every operation of two libraries"]
fn a_shift_that_nothing_explains_is_a_finding_in_a_gate() {
    let folder = Folder::new();
    folder.project("base64 = \"=0.23.1\"\nbase64ct = \"=1.8.3\"");
    let gate = "gate --runs 100 --seed 1 --history costs --deny cost";
    // With costs denied, a busy machine could fail this first run for another reason.
    let first = folder.dissent(gate);
    assert!(first.code == 0 || first.values("kind", json!({"fails": true})) == ["cost"].into(), "{first}");
    first.has_no(json!({"class": "unexplained-shift"}));
    let mut entry: Value = serde_json::from_str(&folder.read(&files_in(&folder.path("costs"))[0])).unwrap();
    let rows = entry["rows"].as_array_mut().unwrap();
    rows.retain(|row| row["operation"] == "decode" && row["subject"] != row["baseline"]);
    rows.insert(0, rows[0].clone());
    rows[0]["points"] = json!([]);
    for day in 10..20 {
        let mut entry = entry.clone();
        scale(&mut entry, if day < 17 { 0.01 } else { 1.0 });
        folder.write(format!("costs/2001/200101{day}T000000000Z-0000.json"), entry.to_string());
    }
    let run = folder.dissent(gate).exits(1);
    run.finding(json!({"kind": "cost", "class": "unexplained-shift", "operation": "decode", "fails": true}));
}

#[test]
fn a_half_written_or_damaged_run_loses_no_other() {
    let folder = with_earlier_runs(3, |_, _| {});
    let whole = folder.read("costs/2001/20010101T030000000Z-0000.json");
    // As a run leaves it that is killed before its file is renamed.
    folder.write("costs/2001/.tmpA1b2C3", &whole[..100]);
    folder.write("costs/2001/20010102T030000000Z-0000.json", format!("\u{feff}{whole}\r\n"));
    assert_eq!(folder.dissent(&format!("{BENCH} {RECORD}")).exits(0).json["history"]["runs"], 4);
    folder.write("costs/2001/20010103T030000000Z-0000.json", &whole[..100]);
    folder.write("costs/2001/20010104T030000000Z-0000.json", "{\"format\": 2}");
    let run = folder.dissent(&format!("{BENCH} {RECORD}")).exits(3);
    assert_eq!(run.json["history"]["runs"], 4);
    run.entry("untested", json!({"why": "it is damaged*"}));
    run.entry("untested", json!({"why": "it has format 2*"}));
}

#[test]
fn a_history_and_a_result_of_the_first_format_open() {
    let (folder, samples) = (Folder::new(), source("tests/fixtures/format-1"));
    let samples = samples.display();
    folder
        .dissent(&format!("report --out {samples}/out --history {samples}/history --html page.html"))
        .exits(0);
    let page = folder.read("page.html");
    assert!(page.contains("dissent bench base64") && page.contains("a dependency (base64@0.13.1"), "{page}");
}

#[test]
#[ignore = "releases: builds two releases of base64, and needs Valgrind"]
fn stepping_through_releases_is_laid_to_the_dependency() {
    let folder = Folder::new();
    let step = |release: &str| {
        folder.dissent(&format!("bench base64 --operation decode --size 8192 --time 100ms --history costs --subject base64@{release}")).exits(0)
    };
    step("0.13.1");
    assert_eq!(step("0.13.1").json["changes"], json!([]));
    let run = step("0.22.1");
    let change =
        run.entry("changes", json!({"measure": "instructions", "causes": ["dependency"], "open": false}));
    assert!(
        text(&change["detail"]).contains("base64@0.13.1")
            && text(&change["detail"]).contains("→ base64@0.22.1"),
        "{change}"
    );
}

#[test]
#[ignore = "heavy: builds a study's subjects"]
fn a_study_sets_our_figure_beside_the_papers() {
    let run = Folder::new().dissent("bench --study batch-scalars --time 300ms").exits(0);
    let figure = &run.json["study"]["figures"][0];
    assert!(figure["value"].as_f64() > Some(0.0) && figure["paper"] == "a small gain", "{figure}");
    assert_eq!(run.all("measurements", json!({"batch": 64})).len(), 2);
}
