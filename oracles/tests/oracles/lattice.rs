//! The generators of ML-KEM and ML-DSA make cases that only the one check in question can decide.

use std::collections::BTreeSet;

use dissent_oracles::{Case, Outcome, Primitive, primitive};

use crate::support::{answer, case, generated};

fn kem() -> &'static dyn Primitive {
    primitive("ml-kem-512").unwrap()
}

fn dsa() -> &'static dyn Primitive {
    primitive("ml-dsa-44").unwrap()
}

fn of_class(
    primitive: &'static dyn Primitive,
    operation: &str,
    class: &'static str,
) -> impl Iterator<Item = Case> {
    generated(primitive, Some(operation)).take(1000).filter(move |case| primitive.read(case).class() == class)
}

fn is_valid(verification: &Case) -> bool {
    answer(dsa(), "fips204", verification).is_ok()
}

/// A rejected ciphertext gives a secret that depends on z, which ends the key.
fn is_rejected_implicitly(decapsulation: &Case) -> bool {
    let mut key = decapsulation.field(0).to_vec();
    *key.last_mut().unwrap() ^= 1;
    answer(kem(), "fips203", decapsulation) != answer(kem(), "fips203", &decapsulation.with_field(0, &key))
}

#[test]
fn a_public_key_may_hold_q_minus_one_and_not_q() {
    let encapsulation = |first: u16| {
        let key = [&first.to_le_bytes()[..], &[0; 798]].concat();
        case(kem(), "encapsulate", &[("public_key", &key), ("randomness", &[0; 32])])
    };
    assert!(answer(kem(), "fips203", &encapsulation(3328)).is_ok());
    assert!(!answer(kem(), "fips203", &encapsulation(3329)).is_ok());
    assert!(answer(kem(), "unchecked", &encapsulation(3329)).is_ok());
}

#[test]
fn keys_are_solved_for_either_side_of_the_rounding_edge() {
    let edges = of_class(kem(), "decapsulate", "rounding-edge").take(20);
    assert_eq!(
        edges.map(|case| is_rejected_implicitly(&case)).collect::<BTreeSet<_>>(),
        [false, true].into()
    );
}

#[test]
fn a_randomised_encapsulation_must_decapsulate_to_its_own_secret() {
    let operation = kem().spec().operation("encapsulate-randomised").unwrap();
    let randomised = kem().honest(operation, 0, &mut fastrand::Rng::with_seed(1));
    let fixed = case(kem(), "encapsulate", &[("public_key", randomised.field(0)), ("randomness", &[7; 32])]);
    let mut outcome = answer(kem(), "fips203", &fixed);
    assert!(kem().read(&randomised).allows(0, &outcome));
    outcome.bytes[0] ^= 1;
    assert!(!kem().read(&randomised).allows(0, &outcome));
}

#[test]
fn the_leak_test_sets_an_accepted_ciphertext_against_rejected_ones() {
    let (secret, dice) = (&kem().secrets()[1], &mut fastrand::Rng::with_seed(1));
    let accepting = secret.fixed.iter().position(|fixed| fixed.name == "accepting");
    assert!(!is_rejected_implicitly(&secret.case(accepting, dice)));
    assert!(is_rejected_implicitly(&secret.case(None, dice)));
}

#[test]
fn a_signature_with_unordered_hints_is_valid_once_they_are_sorted() {
    let sorted = |case: &Case| {
        let mut signature = case.field(3).to_vec();
        let (indices, ends) = signature[2420 - 84..].split_at_mut(80);
        let mut start = 0;
        for end in ends.iter().map(|&end| usize::from(end)) {
            indices[start..end].sort();
            start = end;
        }
        case.with_field(3, &signature)
    };
    assert!(of_class(dsa(), "verify", "unordered-hints").any(|case| is_valid(&sorted(&case))));
}

#[test]
fn each_edge_of_decomposition_comes_in_a_valid_signature_and_in_an_invalid_one() {
    for class in ["hint-at-zero", "decomposition-edge"] {
        for wanted in [true, false] {
            assert!(
                of_class(dsa(), "verify", class).any(|case| is_valid(&case) == wanted),
                "{class} {wanted}"
            );
        }
    }
}

#[test]
fn a_randomised_signature_must_verify() {
    let operation = dsa().spec().operation("sign-randomised").unwrap();
    let randomised = dsa().honest(operation, 8, &mut fastrand::Rng::with_seed(1));
    let [secret_key, message] = [0, 1].map(|at| randomised.field(at));
    let fields =
        [("secret_key", secret_key), ("message", message), ("context", b""), ("randomness", &[7; 32])];
    let mut outcome = answer(dsa(), "fips204", &case(dsa(), "sign", &fields));
    assert!(dsa().read(&randomised).allows(0, &outcome));
    outcome.bytes[0] ^= 1;
    assert!(!dsa().read(&randomised).allows(0, &outcome));
    assert!(!dsa().read(&randomised).allows(0, &Outcome::rejected()));
}

#[test]
fn an_odd_signature_is_forged_again_on_no_message_under_the_key_of_zeros() {
    let valid = of_class(dsa(), "verify", "largest-z").find(|case| !case.field(1).is_empty()).unwrap();
    let steps: Vec<Case> =
        std::iter::successors(Some(valid), |case| dsa().simpler(case).into_iter().next()).take(10).collect();
    assert!(steps.len() < 10 && steps.iter().all(is_valid));
    let smallest = steps.last().unwrap();
    assert_eq!((smallest.field(0), smallest.field(1)), (&[0; 1312][..], &[][..]));
}
