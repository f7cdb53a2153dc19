//! `--plan`, `--only`, `--skip`, `--shard` and `--manifest-path`.

use serde_json::{Value, json};

use crate::support::{Folder, GLANCE, Run, UNTIMED, text};

#[track_caller]
fn audit(project: &Folder, arguments: &str) -> Run {
    project.dissent(&format!("audit --base HEAD {GLANCE} {UNTIMED} {arguments}"))
}

fn names(list: &Value, key: &str) -> Vec<String> {
    let mut names: Vec<String> =
        list.as_array().unwrap().iter().map(|it| text(&it[key]).to_owned()).collect();
    names.sort();
    names
}

#[test]
fn a_plan_builds_nothing_and_gives_no_pass() {
    let (project, cache) = (Folder::with_three_changes(), Folder::new());
    let run =
        Run::of(project.command("audit --base HEAD --plan --skip inner").env("DISSENT_CACHE", cache.root()));
    let plan = &run.exits(0).json["plan"];
    assert_eq!(names(&plan["searches"], "crate"), ["apart", "outer"]);
    assert_eq!(plan["unsearched"], json!([{ "crate": "inner", "reason": "narrowed" }]));
    assert!(plan["seconds"].as_f64().unwrap() > 24.0);
    assert!(!cache.path("builds").exists());

    let (_, report, _) = project.dissent_text("audit --base HEAD --plan");
    assert!(report.contains("PLAN: 3 searches") && !report.contains("PASS"), "{report}");
}

#[test]
#[ignore = "ci: takes several seconds"]
fn a_narrowed_run_says_so_and_a_misspelt_name_is_an_error() {
    let project = Folder::with_three_changes();
    let (code, report, _) =
        project.dissent_text(&format!("audit --base HEAD {GLANCE} {UNTIMED} --skip apart"));
    assert_eq!(code, 0, "{report}");
    assert!(
        report.lines().last().unwrap().contains("2 of 3 changed crates tested, 1 only read; narrowed"),
        "{report}"
    );
    assert!(text(&audit(&project, "--only aprt").exits(2).json["error"]).contains("aprt"));
}

#[test]
#[ignore = "ci: takes several seconds"]
fn shards_split_the_crates_and_merge_into_the_whole() {
    let project = Folder::with_three_changes();
    for shard in 1..=4 {
        let run = audit(&project, &format!("--shard {shard}/4 --out s{shard}"));
        assert_eq!(run.json["crates"].as_array().unwrap().len(), usize::from(shard < 4));
    }
    let whole = project.dissent("merge s1 s2 s3 s4").exits(1);
    assert_eq!(names(&whole.json["crates"], "name"), ["apart", "inner", "outer"]);
    assert_eq!(whole.all("untested", json!({ "fails": true })).len(), 0);
    project.dissent("merge s2 s3 s4").exits(3);
}

#[test]
#[ignore = "releases: resolves real releases"]
fn a_gate_leaves_out_hashes_that_the_project_lacks_and_names_what_it_cannot_test() {
    let project = Folder::new();
    project.project("hmac = '0.12'\nsha2 = '0.10'\nsalsa20 = '0.10'");
    let run = project.dissent("gate --plan").exits(0);
    let primitives = names(&run.json["plan"]["searches"], "primitive");
    assert!(primitives.contains(&"hmac-sha256".to_owned()) && !primitives.contains(&"hmac-md5".to_owned()));
    run.entry("untested", json!({ "what": "salsa20", "fails": false }));
}
