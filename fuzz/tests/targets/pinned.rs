//! The pinned releases, the catalogue and the seeds agree with each other.

use std::collections::BTreeSet;
use std::fs;

use dissent_fuzz::{Harness, Target, subjects};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

fn seeds(target: &Target) -> Vec<Vec<u8>> {
    let files = fs::read_dir(format!("{ROOT}/corpora/{}", target.family.name)).unwrap();
    files.map(|file| fs::read(file.unwrap().path()).unwrap()).collect()
}

#[test]
fn every_subject_gives_the_known_answers() {
    for target in Target::all() {
        assert_eq!(target.check_known_answers(), []);
    }
}

#[test]
fn seeds_are_silent_and_cover_every_class() {
    for target in Target::all() {
        let classes = target.family.members.iter().flat_map(|member| &member.spec().classes);
        let mut missing: BTreeSet<_> = classes.map(|class| class.name.as_str()).collect();
        for seed in seeds(&target) {
            assert_eq!(target.check(&seed), []);
            let (harness, input) = target.route(&seed);
            missing.remove(harness.primitive().read(&harness.generator.case(input)).route_class());
        }
        assert!(missing.is_empty(), "no seed has the classes {missing:?}; see docs/oss-fuzz.md");
    }
}

#[test]
fn without_the_catalogue_the_seeds_are_not_silent() {
    for family in ["base64", "ed25519", "ecdsa", "encoding"] {
        let target = Target::new(family, &subjects::all());
        let is_heard = |seed: &Vec<u8>| {
            let (harness, input) = target.route(seed);
            let name = &harness.primitive().spec().name;
            !Harness::new(name, harness.subjects.clone(), "format = 1\ndifference = []")
                .check(input)
                .is_empty()
        };
        assert!(seeds(&target).iter().any(is_heard));
    }
}

#[test]
fn every_library_is_linked_at_its_pinned_release() {
    let manifest: toml::Table =
        fs::read_to_string(format!("{ROOT}/fuzz/Cargo.toml")).unwrap().parse().unwrap();
    for harness in Target::all().iter().flat_map(|target| &target.harnesses) {
        for subject in &harness.subjects {
            let dependency = &manifest["dependencies"][subject.library];
            let requirement = dependency.get("version").unwrap_or(dependency).as_str().unwrap();
            assert_eq!(requirement, format!("={}", subject.version), "{}", subject.library);
        }
    }
}

#[test]
fn the_mutator_keeps_to_its_limit_and_leaves_most_to_libfuzzer() {
    let mut left_to_libfuzzer = 0;
    for seed in 0..1000 {
        let (length, limit) = (seed as usize % 7, seed as usize % 31);
        let bytewise = |_: &mut [u8], _, _| {
            left_to_libfuzzer += 1;
            0
        };
        assert!(
            dissent_fuzz::mutate(&mut vec![0; length.max(limit)], length, limit, seed, bytewise) <= limit
        );
    }
    assert!((500..800).contains(&left_to_libfuzzer), "{left_to_libfuzzer}");
}
