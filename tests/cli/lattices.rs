//! ML-KEM and ML-DSA: a planted fault, real pairs of releases, and their advisories.

use serde_json::json;

use crate::support::{ADAPTED, Folder, Run, skip};

fn audit(pair: &str) -> Run {
    Folder::new().dissent(&format!("audit {pair} --no-corpus --seed 1 --runs 600 {ADAPTED}")).exits(1)
}

fn has_avx2(run: &Run) -> bool {
    run.json["cpu_features"].to_string().contains("avx2")
}

#[test]
#[ignore = "heavy: builds Keccak"]
fn a_decapsulation_that_compares_only_part_of_the_ciphertext_is_caught() {
    let (folder, fuzz) = (Folder::new(), "fuzz ml-kem-512 --subject toykem");
    folder.copy("toykem", ".");
    folder.search_through(fuzz, 500).exits(0).has_no(json!({}));
    let wanted = [json!({"operation": "decapsulate", "class": "implicit-rejection"})];
    let run = folder.search_for(&format!("{fuzz}+compares-only-part"), &wanted).exits(1);
    assert_eq!(run.values("class", json!({})), ["implicit-rejection"].into());
}

#[test]
#[ignore = "releases: builds old releases"]
fn ml_kem_0_3_checks_its_keys() {
    let run = audit("ml-kem 0.2.3 0.3.0");
    assert_eq!(
        run.values("class", json!({"status": "new"})),
        ["unreduced-public-key", "wrong-key-hash"].into()
    );
    run.finding(json!({"operation": "encapsulate", "advisory": "ml-kem-unreduced-keys"}));
}

#[test]
#[ignore = "releases: builds old releases"]
fn fips203_0_5_rounds_to_the_nearest_when_it_decompresses() {
    audit("fips203 0.4.3 0.5.0").finding(json!({"status": "new", "class": "rounding-edge"}));
}

#[test]
#[ignore = "releases: builds old releases"]
fn ml_dsa_0_1_0_rc_4_refuses_a_repeated_hint() {
    let run = audit("ml-dsa 0.1.0-rc.3 0.1.0-rc.4");
    assert_eq!(run.values("class", json!({"status": "new"})), ["repeated-hint"].into());
    run.finding(json!({"status": "new", "advisory": "GHSA-5x2r-hc65-25f9"}));
}

#[test]
#[ignore = "releases: builds old releases"]
fn libcrux_ml_dsa_0_0_8_bounds_z_and_the_hints() {
    let run = audit("libcrux-ml-dsa 0.0.7 0.0.8");
    assert_eq!(run.values("class", json!({"status": "new"})), ["too-many-hints", "z-out-of-range"].into());
    run.finding(json!({"class": "too-many-hints", "advisory": "RUSTSEC-2026-0076"}));
    run.finding(json!({"class": "z-out-of-range", "advisory": "RUSTSEC-2026-0077"}));
    if !has_avx2(&run) {
        return skip("RUSTSEC-2026-0125 needs AVX2");
    }
    // Both releases have this one, and only in one back end.
    run.finding(json!({"class": "hint-at-zero", "status": "shared", "advisory": "RUSTSEC-2026-0125"}));
    run.has_no(json!({"class": "hint-at-zero", "subject": "libcrux-ml-dsa/portable@*"}));
}

#[test]
#[ignore = "releases: builds old releases"]
fn reproduce_shows_each_fault_and_its_fix() {
    let reproduce = |advisory: &str| {
        let run = Folder::new().dissent(&format!("reproduce {advisory}")).exits(0);
        run.finding(json!({"advisory": advisory}));
        run
    };
    for advisory in
        ["ml-kem-unreduced-keys", "GHSA-5x2r-hc65-25f9", "GHSA-h37v-hp6w-2pp8", "RUSTSEC-2026-0076"]
    {
        reproduce(advisory);
    }
    if !has_avx2(&reproduce("RUSTSEC-2026-0077")) {
        return skip("RUSTSEC-2026-0125 needs AVX2");
    }
    reproduce("RUSTSEC-2026-0125");
}
