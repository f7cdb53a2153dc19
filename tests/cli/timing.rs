//! Leaks, costs and worst cases. The planted ones are gross, so that a loaded machine finds them too.
//! How small a one is found is the calibration benchmark's to say.

use serde_json::json;

use crate::support::{Folder, Run, bytes, text};

pub const AUDIT: &str = "path:crate path:new --seed 1 --runs 500 --harness adapter";

/// The fixture, and beside it a copy in `new` with one file replaced.
pub fn planted(variant: &str, file: &str) -> Folder {
    let folder = Folder::new();
    folder.copy("timed", ".");
    folder.copy("timed/crate", "new");
    folder.copy(&format!("timed/variants/{variant}.rs"), &format!("new/src/{file}.rs"));
    folder
}

#[test]
fn an_early_exit_leaks_by_timing_and_a_constant_time_comparison_gets_a_bound() {
    let folder = planted("early_exit", "equal");
    let run = folder.dissent("leak ct-eq --subject equal --subject equal@path:new --method timing --runs 200000 --csv times.csv").exits(1);
    let leak = run.finding(json!({ "kind": "leak", "class": "secret", "timing": { "methods": ["timing"] } }));
    assert!(text(&leak["subject"]).ends_with("/new") && run.all("findings", json!({})).len() == 1, "{run}");
    let quiet = run.entry("leaks", json!({ "timing": { "verdict": "nothing-above" } }));
    assert!(quiet["timing"]["bound_ns"].as_f64().unwrap() > 0.0);
    let csv = folder.read("times.csv");
    assert!(
        csv.starts_with("subject,operation,secret,fixed_class,first,fixed_ns,random_ns\n")
            && csv.lines().count() > 600_000
    );
    let replay = format!("replay {}", text(&leak["id"]));
    folder.dissent(&replay).exits(1);
    folder.dissent(&format!("{replay} --subject equal@path:crate")).exits(0);
}

#[test]
fn too_few_pairs_are_inconclusive_and_a_public_operation_is_refused() {
    let folder = Folder::new();
    let run = folder.dissent("leak ct-eq --subject subtle --method timing --runs 1").exits(3);
    run.entry("leaks", json!({ "timing": { "verdict": "inconclusive" } }));
    folder.dissent("leak ed25519 --operation verify").errs_with(&["no secret", "sign"]);
}

#[test]
fn a_valgrind_that_dies_is_never_a_pass() {
    let folder = Folder::new();
    folder.write("tools/bin/valgrind", "#!/bin/sh\necho 'ERROR SUMMARY: 0 errors'\n");
    let executable = std::os::unix::fs::PermissionsExt::from_mode(0o755);
    std::fs::set_permissions(folder.path("tools/bin/valgrind"), executable).unwrap();
    let path = format!("{}:{}", folder.path("tools/bin").display(), std::env::var("PATH").unwrap());
    let run =
        Run::of(folder.command("leak ct-eq --subject subtle --method taint").env("PATH", path)).exits(3);
    run.entry("untested", json!({ "fails": true, "why": "Valgrind can't run it*" }));
}

#[test]
#[ignore = "ci: takes several seconds"]
fn a_worker_thread_is_a_cost_finding_that_fails_only_when_denied() {
    let folder = planted("worker_thread", "extra");
    let run = folder.dissent(&format!("audit digest {AUDIT}")).exits(0);
    let thread =
        run.finding(json!({ "kind": "cost", "class": "other-threads", "status": "new", "fails": false }));
    folder.dissent(&format!("replay {}", text(&thread["id"]))).exits(1);
    let run = folder.dissent("bench bytes --subject digest --subject digest@path:new --deny cost").exits(1);
    assert!(
        run.values("subject", json!({ "class": "other-threads" }))
            .iter()
            .all(|subject| subject.ends_with("/new")),
        "{run}"
    );
}

#[test]
#[ignore = "ci: takes several seconds"]
fn a_crash_while_timing_leaves_an_audit_incomplete() {
    let run = planted("dies_when_timed", "extra").dissent(&format!("audit digest {AUDIT}")).exits(3);
    run.entry(
        "units",
        json!({ "step": "cost", "end": "failed", "message": "the subject failed as it was measured*" }),
    );
}

#[test]
#[ignore = "ci: takes several seconds"]
fn worst_finds_a_quadratic_path_behind_a_header() {
    let folder = planted("quadratic", "extra");
    let run = folder
        .dissent("worst bytes call --subject digest@path:new --seed 1 --runs 60000 --deadline 1ns")
        .exits(1);
    let input = bytes(&run.finding(json!({ "kind": "cost", "class": "worst-case" }))["input"]["input"]);
    let spaces = input.iter().filter(|&&byte| byte == b' ').count();
    assert!(input.len() == 256 && input.starts_with(b"LIST") && spaces > 200, "{run}");
    folder.dissent("worst bytes call --subject digest --seed 1 --runs 100 --deadline 1h").exits(0);
}

#[test]
#[ignore = "ci: needs Valgrind"]
fn taint_tells_table_look_ups_from_constant_time_code() {
    let run =
        Folder::new().dissent("leak base64 --subject base64 --subject base64ct --method taint").exits(1);
    let leak = run.finding(json!({ "subject": "base64@*", "operation": "decode", "class": "text" }));
    let sites = leak["timing"]["sites"].as_array().unwrap();
    assert!(
        sites.iter().any(|site| site["kind"] == "address" && text(&site["source"]).contains("decode_table[")),
        "{leak}"
    );
    run.has_no(json!({ "subject": "base64ct@*" }));
    assert_ne!(
        run.entry("leaks", json!({ "subject": "base64ct@*", "operation": "decode" }))["taint"]["public"],
        json!([])
    );
}

#[test]
#[ignore = "ci: needs Valgrind"]
fn an_audit_calls_a_gained_leak_new_and_mentions_a_mended_one() {
    let folder = planted("early_exit", "equal");
    let run = folder.dissent(&format!("audit equal {AUDIT}")).exits(1);
    let leak =
        run.finding(json!({ "kind": "leak", "status": "new", "timing": { "methods": ["timing", "taint"] } }));
    assert_eq!(
        (&leak["timing"]["sites"][0]["file"], &leak["timing"]["sites"][0]["line"]),
        (&json!("src/equal.rs"), &json!(6))
    );
    let back =
        folder.dissent("audit equal path:new path:crate --seed 1 --runs 500 --harness adapter").exits(0);
    back.entry("notes", json!("The old side leaks secret in compare*"));
    folder.dissent("audit equal path:new path:new --seed 1 --runs 500").exits(0).finding(
        json!({ "kind": "leak", "status": "shared", "summary": "leaks, by timing and by taint: *" }),
    );
}

#[test]
#[ignore = "ci: needs Valgrind"]
fn added_work_is_traced_to_its_function() {
    let folder = planted("slower", "extra");
    folder.replace(
        "new/src/extra.rs",
        "    for _ in 0..crate::UNIT {\n        state = state.wrapping_mul(state) ^ 0x77",
        "    for _ in 0..20 * crate::UNIT {\n        state = state.wrapping_mul(state) ^ 0x77",
    );
    let run = folder.dissent(&format!("audit digest {AUDIT} --deny cost")).exits(1);
    let cost = run.finding(json!({ "kind": "cost", "class": "slower" }));
    assert_eq!(cost["timing"]["functions"][0]["name"], "keep_a_trail (timed src/extra.rs)");
}

#[test]
#[ignore = "releases: needs Valgrind and old releases"]
fn the_leak_in_curve25519_dalek_is_reproduced_with_its_line() {
    let run = Folder::new().dissent("reproduce RUSTSEC-2024-0344").exits(0);
    let leak = run.finding(json!({ "kind": "leak", "class": "secret_key", "advisory": "RUSTSEC-2024-0344" }));
    let site = &leak["timing"]["sites"][0];
    assert!(site["crate"] == "curve25519-dalek" && site["line"].as_u64() > Some(0), "{leak}");
}

#[test]
#[ignore = "heavy: needs Valgrind, and builds curve arithmetic"]
fn what_curve_libraries_branch_on_by_design_is_no_leak() {
    for arguments in
        ["ecdh-p256 --subject ring", "ecdh-p384 --subject ring", "ecdsa-p384 --subject p384", "musig2"]
    {
        let run = Folder::new().dissent(&format!("leak {arguments} --time 1s"));
        run.has_no(json!({"fails": true}));
        run.entry("leaks", json!({}));
    }
}
