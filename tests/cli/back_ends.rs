//! Code that the processor runs and Valgrind doesn't.

use serde_json::json;

use crate::support::{Folder, skip};
use crate::timing::{AUDIT, planted};

/// The fixtures choose their back end by ADX and SHA.
fn valgrind_hides_a_feature(folder: &Folder) -> bool {
    let run = folder.dissent("leak ct-eq --subject equal --method taint").exits(0);
    let back_end =
        &run.entry("leaks", json!({ "taint": { "back_end": { "code": "same" } } }))["taint"]["back_end"];
    let has =
        |list: &str| ["adx", "sha"].iter().any(|it| back_end[list].as_array().unwrap().contains(&json!(it)));
    let hides = has("hidden_features") && !has("cpu_features");
    if !hides {
        skip("Valgrind sees this processor's ADX and SHA as they are");
    }
    hides
}

#[test]
#[ignore = "ci: needs Valgrind"]
fn a_back_end_that_taint_did_not_see_is_named() {
    let folder = planted("native_early_exit", "equal");
    if valgrind_hides_a_feature(&folder) {
        let run = folder.dissent("leak ct-eq --subject equal@path:new --method taint").exits(0);
        let test = run.entry("leaks", json!({ "taint": { "back_end": { "code": "other" } } }));
        assert!(
            test["taint"]["back_end"]["unseen"].to_string().contains("native (timed src/equal.rs)"),
            "{run}"
        );
        assert!(run.json["notes"].to_string().contains("had no taint check"), "{run}");
    }
}

#[test]
#[ignore = "ci: needs Valgrind"]
fn a_slowdown_that_valgrind_does_not_run_is_not_taken_for_code_placement() {
    let folder = planted("slower_natively", "extra");
    folder.copy("timed/variants/slower_natively.rs", "crate/src/extra.rs");
    folder.replace("crate/src/extra.rs", "6 * crate::UNIT", "crate::UNIT");
    if valgrind_hides_a_feature(&folder) {
        let run = folder.dissent(&format!("audit digest {AUDIT} --deny cost")).exits(1);
        let cost = run.finding(json!({ "kind": "cost", "class": "slower" }));
        assert!(cost["timing"]["remarks"].to_string().contains("on the processor itself"), "{run}");
    }
}

#[test]
#[ignore = "ci: needs Valgrind"]
fn a_change_of_time_with_the_same_instructions_is_dropped() {
    let folder = planted("slower_by_latency", "extra");
    folder.copy("timed/variants/slower_by_latency.rs", "crate/src/extra.rs");
    folder.replace("crate/src/extra.rs", "CHAINED: usize = 1", "CHAINED: usize = 0");
    let run = folder.dissent(&format!("audit digest {AUDIT} --deny cost")).exits(0);
    if run.all("units", json!({ "step": "count", "end": "ran" })).is_empty() {
        skip("the clock saw no change, so there was none to drop");
    }
}
