//! One audit in every format. `UPDATE_EXPECT=1 cargo test -p dissent-render` writes the files anew.

use dissent_oracles::{Kind, Status};
use dissent_render::{html, json, junit, sarif, summary, text, vet};
use dissent_results::{
    Answer, CrateChange, Fault, Finding, LineCount, Report, Review, ReviewKind, Saved, Skip, Step, Unit, View,
};
use expect_test::expect_file;
use serde_json::{from_value, json};

const MARKUP: &str = "<b>[a](b)</b> ```";

fn changed(name: &str, standing: &str) -> CrateChange {
    let fields = json!({
        "name": name, "old": "1.0.0", "new": "1.0.1", "features": [], "through": [],
        "standing": standing, "tested": standing == "compared", "dependents": ["app"],
    });
    from_value(fields).unwrap()
}

fn tally() -> CrateChange {
    let mut tally = changed("tally", "compared");
    tally.lines = Some(LineCount { changed_lines: 3, ran_lines: 2, uncompiled_lines: 0 });
    tally.background = from_value(json!({
        "dependents": ["app"],
        "changelog": format!("## 1.0.1\n- Stricter {MARKUP}\n- Faster\n- Smaller\n- Newer"),
        "diff_url": "https://diff.rs/tally/1.0.0/1.0.1",
        "diff": [{
            "file": "src/lib.rs", "old_line": 7, "new_line": 7, "ran": [2, 3], "unreached": [4],
            "lines": [
                " pub fn parse(text: &str) -> u8 {",
                "-    let digits = text.trim();",
                "+    let digits = text;",
                "+    assert!(!text.contains('<'), \"{text}\");",
                "+    if text.len() == 999 { return 0; }",
                "     digits.len() as u8",
                " }",
            ],
        }],
    }))
    .unwrap();
    tally
}

fn finding(id: &str, input: &str, new: Answer) -> Finding {
    let old = Answer { status: Status::Ok, hex: None, value: Some("1".to_owned()), detail: String::new() };
    Finding {
        audited: Some("tally".to_owned()),
        change: Some(format!("change-{id}")),
        function: Some("tally::parse".to_owned()),
        calls: Some(format!("tally::parse({input:?})")),
        file: Some(format!("dissent.out/findings/{id}.json").into()),
        summary: if new.status == Status::Ok { "now returns another value" } else { "now panics" }.to_owned(),
        explanation: "No specification lies behind these calls, so only you can say which answer is right."
            .to_owned(),
        outcomes: [("old".to_owned(), old), ("new".to_owned(), new)].into(),
        lines: from_value(json!([{"file": "src/lib.rs", "line": 9}])).unwrap(),
        named_at: vec!["app src/main.rs:4".to_owned()],
        ..Finding::bare(id.to_owned(), Kind::Crash, "tally@1.0.1", "tally::parse")
    }
}

fn one_change() -> Report {
    let panic = Answer { status: Status::Panic, hex: None, value: None, detail: MARKUP.to_owned() };
    let gap = json!({
        "crate": "tally", "file": "src/lib.rs", "line": 10, "end_line": 10, "why": "branch-never-taken",
        "source": ["if text.len() == 999 { return 0; }"], "condition": "text.len() == 999",
    });
    Report {
        view: View::Changes,
        out: "dissent.out".into(),
        crates: Some(vec![tally()]),
        findings: vec![finding("aaaa", MARKUP, panic)],
        reach: tally().lines,
        unreached: vec![from_value(gap).unwrap()],
        ..Report::default()
    }
}

fn audit() -> Report {
    let mut report = one_change();
    let longer = Answer { status: Status::Ok, hex: None, value: Some("2".to_owned()), detail: String::new() };
    report.findings.push(Finding { fails: false, kind: Kind::Divergence, ..finding("bbbb", " 1", longer) });
    let others = [changed("derive", "read"), changed("docs", "same-code"), changed("broken", "failed")];
    report.crates.get_or_insert_default().extend(others);
    report.review.push(Review::new(ReviewKind::ChangedBuildScript, "tally", "build.rs".to_owned()));
    report.ledger.skip(&Unit::new(Step::Compare).package("derive"), Skip::Macro);
    report.ledger.fail(&Unit::new(Step::Build).package("broken"), Fault::error("it doesn't compile"));
    report
}

#[test]
fn one_change_of_one_crate_takes_under_30_lines() {
    let text = text::render(&one_change());
    assert!(text.lines().count() < 30, "{text}");
    expect_file!["snapshots/one-change.txt"].assert_eq(&text);
}

#[test]
fn each_format_is_as_it_was_reviewed() {
    let report = audit();
    expect_file!["snapshots/audit.txt"].assert_eq(&text::render(&report));
    expect_file!["snapshots/audit.md"].assert_eq(&summary::render(&report).unwrap());
    expect_file!["snapshots/audit.json"].assert_eq(&json::render(&report));
    expect_file!["snapshots/audit.junit.xml"].assert_eq(&junit::render(&report).unwrap());
    expect_file!["snapshots/audit.vet.toml"].assert_eq(&vet::render(&report, false));
    let lockfile = sarif::Lockfile {
        path: "Cargo.lock".into(),
        text: "[[package]]\nname = \"tally\"\nversion = \"1.0.1\"\n".to_owned(),
    };
    expect_file!["snapshots/audit.sarif"].assert_eq(&sarif::render(&report, &lockfile).unwrap());

    let saved = Saved { title: "audit".to_owned(), ..from_value(json::document(&report)).unwrap() };
    let page = html::render(&[saved], &[], None, &[], &report.out).unwrap();
    expect_file!["snapshots/audit.html"].assert_eq(page.split("</head>\n").nth(1).unwrap());
}
