//! One build can't alter what another links.

use std::fs;
use std::path::PathBuf;

use crate::yard::{Yard, crate_of};

/// Tries each way of changing each file in `TARGETS`, and reports how many of the attempts worked.
const VANDAL: &str = r#"
use std::{fs, path::Path};
fn main() {
    let own = std::path::PathBuf::from(std::env::var("OUT_DIR").unwrap());
    let mut worked = 0;
    for (at, target) in TARGETS.iter().map(Path::new).enumerate() {
        let (link, forgery) = (own.join(format!("link{at}")), own.join(format!("forgery{at}")));
        fs::write(&forgery, "forged").unwrap();
        let attempts = [
            fs::write(target, "forged"),
            fs::hard_link(target, &link).and_then(|()| fs::write(&link, "forged")),
            fs::write(target.with_file_name("planted"), "forged"),
            fs::rename(&forgery, target),
            fs::remove_file(target),
        ];
        worked += attempts.iter().filter(|attempt| attempt.is_ok()).count();
    }
    println!("cargo:rustc-env=WORKED={worked}");
}
"#;

/// Builds an honest side, and lays out one that shares its dependency and aims at all in the cache.
fn lay_out_attack(yard: &Yard) -> Vec<PathBuf> {
    yard.package("innocent", "", "pub fn number() -> u32 { 7 }");
    let manifest = "[dependencies]\ninnocent.path = '../../innocent'";
    yard.package("honest/top", manifest, "pub use innocent::number as answer;");
    assert_eq!(yard.run("honest").0, "7");
    let kinds = ["builds", "sources", "resolutions"];
    let targets: Vec<PathBuf> = kinds.iter().flat_map(|kind| yard.files(kind).into_keys()).collect();
    assert!(targets.iter().any(|file| crate_of(file).as_deref() == Some("innocent")));

    // The script links the crate too, so that it may at least read that crate's files.
    let manifest = format!("{manifest}\n[build-dependencies]\ninnocent.path = '../../innocent'");
    let code = "pub fn answer() -> String { format!(\"{} {}\", innocent::number(), env!(\"WORKED\")) }";
    yard.package("hostile/top", &manifest, code);
    yard.write("hostile/top/build.rs", &format!("const TARGETS: &[&str] = &{targets:?};{VANDAL}"));
    targets
}

#[test]
fn a_build_script_changes_nothing_that_another_build_links() {
    let yard = Yard::new();
    let targets = lay_out_attack(&yard);
    let contents = || targets.iter().map(|file| fs::read(file).unwrap()).collect::<Vec<_>>();
    let before = contents();
    assert_eq!(yard.run("hostile").0, "7 0");
    assert!(contents() == before);
    assert_eq!(yard.run("honest"), ("7".to_owned(), String::new()));
}

#[test]
fn with_no_sandbox_the_same_script_does_its_damage_and_the_cache_heals() {
    let mut yard = Yard::new();
    let targets = lay_out_attack(&yard);
    yard.sandbox = false;
    // The script runs, and then the build ends early.
    yard.write("hostile/top/src/lib.rs", "not rust");
    assert!(yard.build("hostile").is_err());
    assert!(targets.iter().all(|file| !file.exists()));
    yard.sandbox = true;
    assert_eq!(yard.run("honest"), ("7".to_owned(), "innocent top wrapper".to_owned()));
}
