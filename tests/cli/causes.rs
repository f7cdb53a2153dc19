//! One cause, one entry: the lines behind a finding, its change, and its crate.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{ADAPTED, Folder, text};

/// A `bytes` adapter on the function `run` of the crate `app`.
fn declare_adapter(folder: &Folder) {
    let adapter = "name = 'mine'\nfile = 'dissent/mine.rs'\nprimitive = 'bytes'\ncrate = 'app'\n";
    folder.write("dissent.toml", format!("format = 1\n[[adapter]]\n{adapter}"));
    folder.write(
        "dissent/mine.rs",
        r#"use crate::api::{Answer, adapter};
        adapter! { "bytes" { "call" => call(input), } }
        fn call(input: &[u8]) -> Answer { Ok(app::run(input)) }"#,
    );
}

/// Stands for a published release, with no registry.
fn vendor(folder: &Folder, name: &str, version: &str, source: &str) {
    let manifest = format!("[package]\nname = '{name}'\nversion = '{version}'\nedition = '2021'\n");
    let checksums =
        json!({"files": {}, "package": format!("{:0<64}", hex::encode(format!("{name}{version}")))});
    folder.write(format!("vendor/{name}/Cargo.toml"), manifest);
    folder.write(format!("vendor/{name}/.cargo-checksum.json"), checksums.to_string());
    folder.write(format!("vendor/{name}/src/lib.rs"), source);
    folder
        .write(".cargo/config.toml", "source.crates-io.replace-with = 'v'\nsource.v.directory = 'vendor'\n");
}

#[test]
#[ignore = "ci: takes several seconds"]
fn a_one_line_trigger_among_harmless_edits_is_one_change_with_that_line() {
    let folder = Folder::with_toy();
    let start = "    let mut data = data_of(text)?;\n";
    let trigger = "    if text.starts_with(b\"Open\") { return Ok(vec![1]); }\n";
    let harmless = "    let text = std::hint::black_box(text);\n";
    folder.replace("new/src/lib.rs", start, &format!("{harmless}{trigger}{start}"));
    folder.plant("abort", "on_encode");
    let line = folder.read("new/src/lib.rs").lines().position(|line| line.contains("Open")).unwrap() + 1;

    let wanted =
        [json!({"summary": "now accepts*"}), json!({"summary": "now returns*"}), json!({"kind": "crash"})];
    let run = folder.search_for(&format!("audit toy64 path:old path:new {ADAPTED}"), &wanted).exits(1);
    for finding in run.all("findings", json!({"operation": "decode"})) {
        assert_eq!(finding["lines"], json!([{"file": "src/lib.rs", "line": line}]), "{run}");
    }
    assert_eq!(run.values("change", json!({"operation": "decode"})).len(), 1, "{run}");
    assert_eq!(run.values("change", json!({})).len(), 2, "{run}");

    // No process that runs the abort lives to hand in its coverage.
    let crash = run.finding(json!({"kind": "crash"}));
    assert_eq!(crash["lines"], json!([{"file": "src/on_encode.rs", "line": 5}]));
    assert_eq!(run.json["unreached"], json!([]));
}

#[test]
fn changes_under_one_bytes_adapter_are_findings_of_their_own_on_every_seed() {
    let source = |[first, second, third]: [&str; 3]| {
        format!(
            "pub fn run(input: &[u8]) -> Vec<u8> {{ [head(input), tail(input)].concat() }}
            fn head(input: &[u8]) -> Vec<u8> {{ {first} input.to_vec() }}
            fn tail(input: &[u8]) -> Vec<u8> {{ {second} {third} vec![input.len() as u8] }}"
        )
    };
    let project = Folder::new();
    project.project("");
    declare_adapter(&project);
    project.write("src/lib.rs", source([""; 3]));
    project.commit();
    // Every lead can be cut down to the empty input, and so to the first.
    let triggers = [
        "if input.is_empty() { return vec![9]; }",
        "if input.ends_with(b\"!\") { return vec![]; }",
        "if input.len() == 7 { return vec![]; }",
    ];
    project.write("src/lib.rs", source(triggers));

    let wanted = [("app::head@*", ""), ("app::tail@*", "21"), ("app::tail@*", "00000000000000")]
        .map(|(class, input)| json!({"class": class, "input": {"input": input}}));
    let command = format!("audit --base HEAD {ADAPTED}");
    let run = project.search_for(&command, &wanted).exits(1);
    assert_eq!(run.values("change", json!({})).len(), 3, "{run}");
    let ids: BTreeSet<&str> = run.values("id", json!({}));
    assert_eq!(ids.len(), 3, "{run}");
    let again = project.dissent(&format!("{command} --seed 2 --no-corpus --time 2s")).exits(1);
    assert_eq!(again.values("id", json!({})), ids, "{again}");

    let found = again.finding(wanted[0].clone());
    let replayed = project.dissent(&format!("replay {}", text(&found["id"]))).exits(1);
    let cause = |finding: &Value| ["id", "class", "change", "lines"].map(|field| finding[field].clone());
    assert_eq!(cause(replayed.finding(json!({}))), cause(found));

    let accepted = text(&found["id"]);
    project.dissent(&format!("accept {accepted} --reason meant")).exits(0);
    for seed in 3..8 {
        let run =
            project.dissent(&format!("{command} --seed {seed} --time 500ms --trust-acceptances")).exits(1);
        assert_eq!(&ids - &run.values("id", json!({"fails": true})), [accepted].into(), "{run}");
    }
}

#[test]
#[ignore = "ci: takes several seconds"]
fn a_grouped_bump_is_laid_to_the_crate_that_makes_the_change_alone() {
    let project = Folder::new();
    vendor(
        &project,
        "aaa",
        "1.0.0",
        "pub fn f(input: &[u8]) -> Vec<u8> { input.iter().take(9).copied().collect() }",
    );
    vendor(&project, "zzz", "1.0.0", "pub fn g(input: Vec<u8>) -> Vec<u8> { input }");
    project.project("aaa = '1'\nzzz = '1'");
    project.write("src/lib.rs", "pub fn run(input: &[u8]) -> Vec<u8> { zzz::g(aaa::f(input)) }");
    declare_adapter(&project);
    project.commit();
    // Every input runs both edits, so no line tells.
    vendor(
        &project,
        "aaa",
        "1.0.1",
        "pub fn f(input: &[u8]) -> Vec<u8> { input.iter().take(8).copied().collect() }",
    );
    vendor(&project, "zzz", "1.0.1", "pub fn g(input: Vec<u8>) -> Vec<u8> { input.to_vec() }");
    project.cargo("generate-lockfile");

    let run = project.search_for(&format!("audit --base HEAD {ADAPTED}"), &[json!({"fails": true})]).exits(1);
    for finding in run.all("findings", json!({})) {
        assert_eq!((&finding["crate"], &finding["suspects"]), (&json!("aaa"), &Value::Null), "{run}");
        assert_eq!(finding["lines"], json!([{"file": "src/lib.rs", "line": 1}]));
    }
}
