//! A search of a password hash keeps to small costs.

use dissent_oracles::{Generator, family};

use crate::support::{generated, generator};

#[test]
fn every_generated_case_is_affordable() {
    for &member in &family("password").unwrap().members {
        for case in generated(member, None).take(5000) {
            assert!(member.is_affordable(&case), "{}: {case:?}", member.spec().name);
        }
    }
}

#[test]
fn a_cost_that_a_mutator_raises_reaches_neither_a_subject_nor_the_model() {
    for (name, field, cost) in
        [("pbkdf2-sha256", "iterations", 1u32 << 22), ("scrypt", "log_n", 30), ("argon2", "passes", 1 << 22)]
    {
        let hash = dissent_oracles::primitive(name).unwrap();
        let cheap = hash.honest(0, 8, &mut fastrand::Rng::with_seed(1));
        let at = hash.spec().operations[0].fields.iter().position(|it| it.name == field).unwrap();
        let costly = cheap.with_field(at, &cost.to_le_bytes());
        let generator = generator(hash, None);
        assert_eq!(generator.spelled_out(&Generator::spell(&cheap)), Some(cheap));
        assert_eq!(generator.spelled_out(&Generator::spell(&costly)), None);
        assert_eq!(hash.read(&costly).expected(0), None);
    }
}
