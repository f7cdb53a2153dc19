//! The families `cipher` and `password`, and the later AEADs: a planted fault, real pairs and advisories.

use serde_json::json;

use crate::support::{ADAPTED, Folder, Run, bytes};

fn audit(pair: &str, runs: u32) -> Run {
    Folder::new().dissent(&format!("audit {pair} --no-corpus --seed 1 --runs {runs} {ADAPTED}"))
}

#[test]
#[ignore = "ci: takes several seconds"]
fn a_counter_that_wraps_in_silence_is_caught() {
    let (folder, fuzz) = (Folder::new(), "fuzz chacha20 --subject toystream");
    folder.copy("toystream", ".");
    folder.search_through(fuzz, 5000).exits(0).has_no(json!({}));
    let wrap = json!({"class": "past-the-end", "summary": "accepts"});
    let run = folder.search_for(&format!("{fuzz}+counter-wraps"), std::slice::from_ref(&wrap)).exits(1);
    assert_eq!(run.values("class", json!({})), ["past-the-end"].into());
    assert_eq!(bytes(&run.finding(wrap)["input"]["position"])[0], 0x3f, "it starts just before 2^38: {run}");
}

#[test]
#[ignore = "releases: builds old releases"]
fn chacha20_0_2_3_stops_at_the_end_of_its_keystream() {
    let run = audit("chacha20 0.2.2 0.2.3", 2000).exits(1);
    let outcomes = json!({"old": {"status": "ok"}, "new": {"status": "panic"}});
    let stop =
        run.finding(json!({"class": "past-the-end", "advisory": "RUSTSEC-2019-0029", "outcomes": outcomes}));
    assert_eq!(stop["lines"][0]["file"], "src/cipher.rs", "{run}");
    run.has_no(json!({"class": "ordinary", "status": "new"}));
}

#[test]
#[ignore = "releases: builds old releases"]
fn libcrux_chacha20poly1305_0_0_8_takes_a_buffer_with_room_to_spare() {
    let run = audit("libcrux-chacha20poly1305 0.0.7 0.0.8", 2000).exits(1);
    let mended = json!({"status": "new", "outcomes": {"old": {"status": "panic"}, "new": {"status": "ok"}}});
    assert_eq!(run.values("primitive", mended), ["chacha20-poly1305", "xchacha20-poly1305"].into());
    run.finding(json!({"class": "long-buffer", "advisory": "RUSTSEC-2026-0124"}));
}

#[test]
#[ignore = "releases: builds old releases"]
fn scrypt_0_12_drops_one_limit_and_lets_another_overflow() {
    let run = audit("scrypt 0.11.0 0.12.0", 2000).exits(1);
    for class in ["n-over-block-limit", "product-too-large"] {
        run.finding(json!({"class": class, "status": "new", "outcomes": {"old": {"status": "rejected"}}}));
    }
}

#[test]
#[ignore = "releases: builds old releases"]
fn reproduce_shows_each_fault_and_its_fix() {
    for advisory in ["RUSTSEC-2019-0029", "RUSTSEC-2026-0073", "RUSTSEC-2026-0124"] {
        Folder::new()
            .dissent(&format!("reproduce {advisory}"))
            .exits(0)
            .finding(json!({"advisory": advisory}));
    }
}
