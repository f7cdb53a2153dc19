//! Division by a secret.

use serde_json::{Value, json};

use crate::support::{Folder, text};
use crate::timing::{AUDIT, planted};

const LEAK: &str = "leak ct-eq --method taint --subject equal@path:new";

/// The lines of a finding's divisions.
fn divisions(finding: &Value) -> Vec<u64> {
    let sites = finding["timing"]["sites"].as_array().unwrap().iter();
    sites.filter(|site| site["kind"] == "division").map(|site| site["line"].as_u64().unwrap()).collect()
}

fn marked_lines(source: &str) -> Vec<u64> {
    (1..).zip(source.lines()).filter(|(_, line)| line.contains("// secret")).map(|(at, _)| at).collect()
}

#[test]
#[ignore = "ci: needs Valgrind"]
fn each_division_by_a_secret_is_reported_with_its_line_and_replays() {
    let folder = planted("divides", "equal");
    let run = folder.dissent(LEAK).exits(1);
    let leak = run.finding(json!({ "kind": "leak", "timing": { "methods": ["division"] } }));
    assert_eq!(divisions(leak), marked_lines(&folder.read("new/src/equal.rs")));
    let replay = format!("replay {}", text(&leak["id"]));
    folder.dissent(&replay).exits(1);
    folder.dissent(&format!("{replay} --subject equal@path:crate")).exits(0);
}

#[test]
#[ignore = "ci: needs Valgrind"]
fn a_division_in_bundled_c_has_its_line_of_c() {
    let folder = Folder::new();
    folder.copy("timed", ".");
    folder.copy("timed/in_c", "new");
    let run = folder.dissent(LEAK).exits(1);
    let leak = run.finding(json!({ "kind": "leak" }));
    assert_eq!(leak["timing"]["sites"][0]["file"], "src/equal.c");
    assert_eq!(divisions(leak), marked_lines(&folder.read("new/src/equal.c")));
}

#[test]
#[ignore = "ci: needs Valgrind"]
fn division_of_public_values_is_quiet_at_every_level() {
    let run = planted("divides_in_public", "equal").dissent(&format!("{LEAK} --opt-level s,z")).exits(0);
    run.entry("leaks", json!({ "taint": { "divisions_checked": true, "opt_levels": ["s", "z"] } }));
}

#[test]
#[ignore = "ci: needs Valgrind"]
fn a_division_that_only_a_build_for_size_has_names_its_level_and_replays_there() {
    let folder = planted("divides_by_constant", "equal");
    folder.dissent(LEAK).exits(0);
    let run = folder.dissent(&format!("{LEAK} --opt-level s,z")).exits(1);
    let leak = run.finding(json!({ "kind": "leak" }));
    assert_eq!((divisions(leak), &leak["timing"]["sites"][0]["opt_level"]), (vec![6], &json!("z")));
    let replay = format!("replay {}", text(&leak["id"]));
    folder.dissent(&replay).exits(1);
    folder.dissent(&format!("{replay} --subject equal@path:crate")).exits(0);
}

#[test]
#[ignore = "ci: needs Valgrind"]
fn an_audit_tells_a_new_division_from_a_shared_one_and_mentions_one_that_has_gone() {
    let folder = planted("divides_by_constant", "equal");
    let run = folder.dissent(&format!("audit equal {AUDIT}")).exits(1);
    let leak = run.finding(json!({ "kind": "leak", "status": "new", "fails": true }));
    assert_eq!(divisions(leak), [6]);
    folder.dissent(&format!("replay {}", text(&leak["id"]))).exits(1);

    let audit = |sides: &str| folder.dissent(&format!("audit equal {sides} --runs 500 --harness adapter"));
    audit("path:new path:crate")
        .exits(0)
        .entry("notes", json!("The old side divides with secret in compare*"));
    audit("path:new path:new --opt-level z").exits(0).finding(json!({ "kind": "leak", "status": "shared" }));
}

#[test]
#[ignore = "ci: needs Valgrind"]
fn a_gate_looks_at_the_levels_that_the_project_ships() {
    let folder = planted("divides_by_constant", "equal");
    folder.project("timed = { path = 'new' }");
    let adapter =
        "name = 'equal'\nfile = 'equal.rs'\nprimitive = 'ct-eq'\ncrate = 'timed'\nconstant_time = true";
    folder.write("dissent.toml", format!("[[adapter]]\n{adapter}\n"));
    let gate = "gate --seed 1 --runs 500";
    folder.dissent(gate).exits(0);
    folder.append("Cargo.toml", "\n[profile.firmware]\ninherits = 'release'\nopt-level = 'z'\n");
    assert_eq!(divisions(folder.dissent(gate).exits(1).finding(json!({ "kind": "leak" }))), [6]);
}

#[test]
fn a_level_that_cannot_be_checked_is_refused() {
    let (folder, leak) = (Folder::new(), "leak ct-eq --subject subtle --opt-level");
    folder.dissent(&format!("{leak} z --method timing")).errs_with(&["--opt-level is for divisions"]);
    assert_eq!(folder.dissent_text(&format!("{leak} 2")).0, 2);
}

#[test]
#[ignore = "releases: needs Valgrind and old releases"]
fn the_divisions_in_ml_dsa_and_pqc_kyber_are_reproduced_with_their_lines() {
    for (advisory, line) in [("RUSTSEC-2025-0144", 67), ("RUSTSEC-2023-0079", 310)] {
        let run = Folder::new().dissent(&format!("reproduce {advisory}")).exits(0);
        assert!(divisions(run.finding(json!({ "advisory": advisory }))).contains(&line), "{run}");
    }
}

#[test]
#[ignore = "releases: needs Valgrind and old releases"]
fn an_audit_of_ml_dsa_fails_on_the_release_that_divides() {
    let (folder, budget) = (Folder::new(), "--seed 1 --runs 200 --harness adapter");
    let run = folder.dissent(&format!("audit ml-dsa 0.1.0-rc.3 0.1.0-rc.2 {budget}")).exits(1);
    assert!(divisions(run.finding(json!({ "kind": "leak", "status": "new" }))).contains(&67), "{run}");
    folder.dissent(&format!("audit ml-dsa 0.1.0-rc.2 0.1.0-rc.3 {budget}")).exits(0);
}
