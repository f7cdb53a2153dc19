//! The Ed25519 model.

use dissent_oracles::{Case, Outcome};
use proptest::prelude::*;

use crate::support::{answer, bytes, case, config, ed25519, generator};

fn honest(seed: &[u8], message: &[u8]) -> Case {
    let ask =
        |operation, fields: &[_]| answer(ed25519(), "rfc8032", &case(ed25519(), operation, fields)).bytes;
    let public_key = ask("derive-public-key", &[("secret_key", seed)]);
    let signature = ask("sign", &[("secret_key", seed), ("message", message)]);
    case(ed25519(), "verify", &[("public_key", &public_key), ("message", message), ("signature", &signature)])
}

#[test]
fn only_the_rule_that_says_so_refuses_a_zero_seed_and_it_refuses_no_other() {
    let derivation = |seed: [u8; 32]| case(ed25519(), "derive-public-key", &[("secret_key", &seed)]);
    for rule in &ed25519().spec().rules {
        assert_eq!(answer(ed25519(), &rule.name, &derivation([0; 32])).is_ok(), rule.name != "no-zero-seed");
        assert!(answer(ed25519(), &rule.name, &derivation([1; 32])).is_ok());
    }
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn honest_signatures_verify_under_every_rule(seed: [u8; 32], message in bytes(200)) {
        let case = honest(&seed, &message);
        prop_assert_eq!(ed25519().read(&case).class(), "valid");
        for rule in &ed25519().spec().rules {
            prop_assert_eq!(answer(ed25519(), &rule.name, &case), Outcome::decision(true));
        }
    }

    #[test]
    fn one_flipped_bit_fails_under_every_rule(seed: [u8; 32], field in 0..3usize, bit in 0..512usize) {
        let case = honest(&seed, b"message");
        let mut value = case.field(field).to_vec();
        let at = bit / 8 % value.len();
        value[at] ^= 1 << (bit % 8);
        for rule in &ed25519().spec().rules {
            prop_assert_eq!(answer(ed25519(), &rule.name, &case.with_field(field, &value)), Outcome::rejected());
        }
    }

    #[test]
    fn what_a_stricter_rule_accepts_a_laxer_one_does(input in bytes(24)) {
        let case = generator(ed25519(), Some("verify")).case(&input);
        let chains = [
            ["strict", "rfc8032-cofactorless", "rfc8032", "zip215"],
            ["strict", "rfc8032-cofactorless", "cofactorless-any-key", "zip215"],
            ["strict", "cofactored-strict", "rfc8032", "zip215"],
        ];
        for chain in chains {
            prop_assert!(chain.map(|rule| answer(ed25519(), rule, &case).is_ok()).is_sorted(), "{chain:?}");
        }
    }

    #[test]
    fn simpler_signatures_keep_the_class_and_come_to_an_end(input in bytes(24)) {
        let case = generator(ed25519(), Some("verify")).case(&input);
        let simpler = ed25519().simpler(&case);
        for specimen in [simpler.first(), simpler.last()].into_iter().flatten() {
            prop_assert_eq!(ed25519().read(specimen).class(), ed25519().read(&case).class());
            prop_assert!(ed25519().simpler(specimen).len() < simpler.len());
        }
    }
}
