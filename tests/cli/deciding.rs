//! From a report to a decision: `accept` and `--allow`.

use serde_json::json;

use crate::support::{Folder, GLANCE, UNTIMED};

fn audit(arguments: &str) -> String {
    format!("audit --base HEAD {GLANCE} {UNTIMED} --only apart {arguments}")
}

#[test]
#[ignore = "ci: takes several seconds"]
fn the_line_that_a_report_prints_accepts_its_change() {
    let project = Folder::with_three_changes();
    project.replace("apart/Cargo.toml", "1.0.0", "1.0.1");
    project.write("apart/CHANGELOG.md", "## 1.0.1\nRound up.\n## 1.0.0\nBegin.");
    project.cargo("update --workspace");
    let (_, report, _) = project.dissent_text(&audit(""));
    assert!(report.starts_with("FINDINGS") && report.lines().count() < 30, "{report}");
    assert!(
        report.contains("used by app") && report.contains("| Round up.") && !report.contains("Begin"),
        "{report}"
    );

    assert!(project.dissent("accept --crate outer --reason meant").exits(2).json["error"].is_string());
    let line = report.lines().find_map(|line| line.trim().strip_prefix("dissent accept")).unwrap();
    for arguments in [line, "--crate apart --reason meant"] {
        project.dissent(&audit("--trust-acceptances")).exits(1);
        project.dissent(&format!("accept {arguments}")).exits(0);
        project.dissent(&audit("--trust-acceptances")).exits(0);
        project.write("dissent.toml", "");
    }
}

#[test]
#[ignore = "ci: takes several seconds"]
fn an_allowed_kind_is_listed_and_a_branch_cannot_allow_its_own() {
    let project = Folder::with_three_changes();
    project
        .dissent(&audit("--allow divergence"))
        .exits(0)
        .finding(json!({ "crate": "apart", "fails": false }));
    project.dissent(&audit("--allow power,crash")).exits(1);
    project.write("dissent.toml", "allow = ['divergence']");
    project.dissent(&audit("")).exits(1);
    project.git("add dissent.toml");
    project.git("commit --quiet --message allow");
    project.dissent(&audit("")).exits(0);
}
