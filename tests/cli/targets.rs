//! Other processors.

use std::collections::BTreeSet;

use dissent_subjects::{BuildFault, Cache, DEFAULT_MODE, Error, Flavour, Guest, Library, Recipe, Workshop};
use serde_json::{Value, json};

use crate::support::{Folder, Run, is_installed, shared_cache, text};

const ARM: &str = "aarch64-unknown-linux-gnu";
const M0: &str = "thumbv6m-none-eabi";
const RISCV: &str = "riscv32imac-unknown-none-elf";
const WASM: &str = "wasm32-unknown-unknown";
const BUDGET: &str = "--seed 1 --runs 5000 --harness adapter";

fn has_emulators() -> bool {
    ["qemu-arm", "qemu-aarch64", "qemu-riscv32", "aarch64-linux-gnu-gcc", "node"]
        .into_iter()
        .all(is_installed)
}

/// `new` is `crate`, with a variant in place of one module.
fn planted(variant: &str, module: &str) -> Folder {
    let folder = Folder::new();
    folder.copy("portable", ".");
    folder.copy("portable/crate", "new");
    folder.copy(&format!("portable/variants/{variant}.rs"), &format!("new/src/{module}.rs"));
    folder
}

fn audit(folder: &Folder, adapter: &str, rest: &str) -> Run {
    folder.dissent(&format!("audit {adapter} path:crate path:new {BUDGET} {rest}"))
}

fn on(target: &str) -> Value {
    json!({ "subject": format!("* on {target}"), "fails": true })
}

/// The kind and the line of each.
fn sites(finding: &Value) -> Vec<(&str, u64)> {
    let sites = finding["timing"]["sites"].as_array().unwrap().iter();
    sites.map(|site| (text(&site["kind"]), site["line"].as_u64().unwrap())).collect()
}

#[test]
#[ignore = "ci: needs QEMU and Node"]
fn an_answer_that_is_wrong_only_in_32_bits_is_found_there_and_replays() {
    if !has_emulators() {
        return;
    }
    let folder = planted("sums_in_a_word", "sum");
    let run = audit(&folder, "sum", "--no-timing --target thumbv6m,wasm32").exits(1);
    assert_eq!(run.all("findings", json!({})).len(), 2, "{run}");
    run.finding(on(WASM));
    let replay = format!("replay {}", text(&run.finding(on(M0))["id"]));
    folder.dissent(&replay).exits(1);
    folder.dissent(&format!("{replay} --subject sum@path:crate")).exits(0);
    folder.dissent(&format!("{replay} --emit-test")).errs_with(&[M0, "dissent replay"]);

    let fuzz = |side| format!("fuzz bytes --subject sum@path:{side} --seed 1 --runs 5000 --target riscv32");
    folder.dissent(&fuzz("new")).exits(1).finding(on(RISCV));
    folder.dissent(&fuzz("crate")).exits(0).entry("runs", json!({ "target": RISCV }));
}

#[test]
#[ignore = "ci: needs QEMU and a linker for ARM"]
fn an_answer_that_is_wrong_only_in_code_for_arm_is_found_there() {
    if !has_emulators() {
        return;
    }
    let run = audit(&planted("wrong_on_arm", "sum"), "sum", "--no-timing --target aarch64,thumbv6m").exits(1);
    run.finding(on(ARM));
    assert_eq!(run.all("findings", json!({})).len(), 1, "{run}");
    let targets = &run.entry("crates", json!({ "standing": "compared" }))["targets"];
    assert!(targets[0]["target"] == ARM && targets[0]["ran_lines"].as_u64() > Some(0), "{targets}");
}

#[test]
fn changed_lines_of_another_processor_name_the_target_that_would_reach_them() {
    let folder = planted("wrong_on_arm", "sum");
    let run = audit(&folder, "sum", "--no-timing").exits(0);
    let targets = &run.entry("crates", json!({ "name": "portable" }))["targets"];
    assert_eq!(targets, &json!([{ "target": ARM, "changed_lines": 2, "named": false }]));
    run.entry("unreached", json!({ "file": "src/sum.rs", "target": ARM }));
    let (_, said, _) = folder.dissent_text(&format!("audit sum path:crate path:new {BUDGET} --no-timing"));
    assert!(said.contains(&format!("`--target {ARM}` would reach 2 changed lines")), "{said}");
}

#[test]
#[ignore = "ci: needs QEMU"]
fn a_branch_that_only_a_cortex_m0_has_is_a_leak_there_with_its_line() {
    if !has_emulators() {
        return;
    }
    let folder = planted("branches_on_m0", "equal");
    let run = audit(&folder, "equal", "--target thumbv6m,riscv32").exits(1);
    let leak = run.finding(on(M0));
    assert_eq!((sites(leak), &leak["timing"]["methods"]), (vec![("branch", 10)], &json!(["trace"])));
    assert_eq!(run.all("findings", json!({ "fails": true })).len(), 1, "{run}");
    let replay = format!("replay {}", text(&leak["id"]));
    folder.dissent(&replay).exits(1);
    folder.dissent(&format!("{replay} --subject equal@path:crate")).exits(0);
}

#[test]
#[ignore = "ci: needs QEMU and a linker for ARM"]
fn traces_show_secret_addresses_and_divisions_and_no_public_ones() {
    if !has_emulators() {
        return;
    }
    let folder = planted("looks_up_and_divides", "equal");
    let leak = |side| format!("leak ct-eq --subject equal@path:{side} --target aarch64,thumbv6m,riscv32");
    assert_eq!(folder.dissent(&leak("crate")).exits(0).all("leaks", json!({})).len(), 3);
    let run = folder.dissent(&leak("new")).exits(1);
    for target in [ARM, M0, RISCV] {
        let found = sites(run.finding(on(target)));
        assert!(found.contains(&("address", 10)) && found.iter().any(|site| site.1 == 11), "{found:?}");
    }
}

#[test]
#[ignore = "ci: needs QEMU"]
fn what_could_not_run_on_a_target_is_no_pass() {
    if !has_emulators() {
        return;
    }
    let folder = planted("needs_std", "sum");
    audit(&folder, "sum", "--no-timing --target thumbv6m").exits(3);
    folder.copy("portable/variants/needs_std.rs", "crate/src/sum.rs");
    folder.replace("new/src/sum.rs", "wrapping_mul(31)", "wrapping_mul(30 + 1)");
    audit(&folder, "sum", "--no-timing --target thumbv6m").exits(3);
}

#[test]
#[ignore = "ci: needs QEMU"]
fn a_generated_harness_runs_on_a_bare_processor_without_the_calls_that_need_a_system() {
    if !has_emulators() {
        return;
    }
    let folder = planted("sums_in_a_word", "sum");
    folder.write("dissent.toml", "");
    let audit = "audit portable path:crate path:new --seed 1 --runs 5000 --no-timing --target thumbv6m";
    let run = folder.dissent(audit).exits(1);
    assert!(text(&run.finding(on(M0))["calls"]).contains("portable::sum"), "{run}");
    assert_eq!(run.all("findings", json!({})).len(), 1, "{run}");
}

#[test]
fn a_missing_emulator_is_named_with_its_package() {
    let folder = Folder::new();
    // A search path with Rust alone.
    let rust = std::path::Path::new(env!("CARGO")).parent().unwrap();
    if rust.join("qemu-arm").exists() {
        return crate::support::skip("QEMU lies beside Cargo");
    }
    let mut command = folder.command("leak ct-eq --subject subtle --target thumbv6m");
    Run::of(command.env("PATH", rust)).errs_with(&["qemu-arm", "apt-get install qemu-user"]);
}

#[test]
fn a_target_that_cannot_do_what_is_asked_is_refused() {
    let folder = Folder::new();
    folder.dissent("leak ct-eq --subject subtle --target wasm32").errs_with(&[WASM]);
    let (code, _, said) = folder.dissent_text("fuzz base64 --target mips");
    assert!(code == 2 && said.contains(M0), "{said}");
}

#[test]
#[ignore = "releases: needs QEMU and old releases"]
fn the_branch_in_cmov_is_reproduced_and_an_audit_finds_it_unaided() {
    if !has_emulators() {
        return;
    }
    let folder = Folder::new();
    let run = folder.dissent("reproduce RUSTSEC-2026-0003").exits(0);
    assert!(sites(run.finding(json!({ "kind": "leak" }))).contains(&("branch", 78)), "{run}");
    let run = folder.dissent(&format!("audit cmov 0.4.4 0.4.3 {BUDGET} --target thumbv6m")).exits(1);
    assert_eq!(run.finding(on(M0))["kind"], "leak");
}

#[test]
#[ignore = "heavy: builds every library for a bare processor"]
fn each_built_in_adapter_builds_for_a_bare_processor_if_its_library_does() {
    if !has_emulators() {
        return;
    }
    let workshop = Workshop::with_cache(Cache::at(&shared_cache()).unwrap(), true, Vec::new()).unwrap();
    let (mut started, mut faults) = (BTreeSet::new(), Vec::new());
    for library in Library::built_in().iter().filter(|library| !library.is_peer()) {
        let primitives = library.primitives_in(&[library.pinned.version().unwrap()]);
        let Some(&primitive) =
            primitives.first().filter(|it| library.adapters_for(it, DEFAULT_MODE).count() > 0)
        else {
            continue;
        };
        let start = |exact_features| {
            let recipe = Recipe { processor: Some(M0.parse().unwrap()), exact_features, ..Recipe::default() };
            let plan = workshop.resolve(library, primitive, DEFAULT_MODE, &recipe)?;
            let artifact = workshop.build(&plan, &[Flavour::Plain], || ())?.remove(0);
            let spec = dissent_oracles::primitive(primitive).unwrap().spec();
            Guest::open(&workshop, &plan, &artifact, spec, DEFAULT_MODE)
        };
        match start(false).or_else(|_| start(true)) {
            Ok(_) => drop(started.insert(library.name.as_str())),
            Err(Error::Build { fault, .. }) if !matches!(*fault, BuildFault::Adapter(_)) => {
                println!("{} {primitive}: {fault:?}", library.name);
            }
            Err(error) => faults.push(format!("{} {primitive}: {error}", library.name)),
        }
    }
    println!("{} libraries start there: {started:?}", started.len());
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
    for name in ["aes-gcm", "base64", "crypto-bigint", "ed25519-dalek", "ml-kem", "p256", "sha2"] {
        assert!(started.contains(name), "{name}");
    }
}

#[test]
#[ignore = "heavy: builds SP1's executor"]
fn cycles_in_sp1_are_counted_with_and_without_precompiles() {
    let run = Folder::new()
        .dissent("bench bn254 --operation multiply --subject substrate-bn --target sp1")
        .exits(0);
    let count = run.entry("cycles", json!({ "fork": "substrate-bn-succinct@*" }));
    let [without, with] = ["without_precompiles", "with_precompiles"].map(|key| count[key].as_u64().unwrap());
    assert!(with > 0 && without > 2 * with, "{count}");
}
