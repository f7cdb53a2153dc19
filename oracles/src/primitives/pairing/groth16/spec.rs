//! The operations, rules and classes, and the positions of each.

use dissent_curves::{Bls12381, Bn254, Curve, Point};

use super::super::classes;
use super::super::form::Form;
use super::super::points::Pooled;
use crate::spec::{Class, Field, Operation, Rule};

pub trait Setting: Curve<G1: Pooled, G2: Pooled> {
    const NAME: &str;
    const ABOUT: &str;
    const FORM: Form;
    const PROOF_LENGTH: usize = 2 * Self::G1::WIDTH + Self::G2::WIDTH;
}

pub const PREPARE_KEY: u16 = 0;
pub const VERIFY: u16 = 1;
pub const PROVE: u16 = 2;

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new("prepare-key", 2, [Field::bytes("verifying_key")]),
        Operation::new(
            "verify",
            13,
            [Field::bytes("verifying_key"), Field::bytes("proof"), Field::list("inputs")],
        )
        .with_routes(&["plain", "unprepared"]),
        Operation::new("prove", 1, [Field::bytes("witness"), Field::bytes("r"), Field::bytes("s")]),
    ]
}

pub fn rules() -> Vec<Rule> {
    vec![
        Rule::profile(
            "groth16",
            "the paper's equation, on valid encodings, with as many inputs as the key has",
        ),
        Rule::profile("no-infinity", "the same, and no point of a proof may be the identity"),
        Rule::habit(
            "uncounted-inputs",
            "inputs aren't counted; on BN254, the bits beside the flag for infinity are ignored",
        ),
        Rule::habit(
            "loose-encoding",
            "on BN254, bytes after a value and bits beside the flag for infinity are ignored",
        ),
        Rule::habit("panics-on-large-g2", "a point of G2 whose x is p or more is a panic"),
    ]
}

pub const UNCOUNTED_INPUTS: usize = 2;
pub const PANICS_ON_LARGE_G2: usize = 4;
pub fn classes() -> Vec<Class> {
    vec![
        classes::valid(),
        Class::ordinary(
            "invalid-proof",
            "The equation doesn't hold, so accepting the proof is accepting a forgery.",
        ),
        classes::wrong_length(),
        classes::wrong_flags(),
        classes::dirty_infinity(),
        classes::non_canonical(),
        classes::off_curve(),
        classes::outside_subgroup(),
        classes::infinity(),
        Class::odd(
            "infinity-in-proof",
            "A point of the proof is the identity, which no honest prover gives.",
        ),
        Class::odd(
            "trailing-bytes",
            "Bytes follow the key or the proof. Ignoring them gives it many encodings.",
        ),
        Class::odd(
            "input-out-of-range",
            "A public input is the modulus or more. If it is reduced, one proof passes for several statements, as for a nullifier that is spent twice.",
        ),
        Class::odd(
            "wrong-input-count",
            "There are more or fewer public inputs than the key has, so some go unchecked.",
        ),
        Class::odd(
            "empty-key",
            "The key has no point for its constant term, so nothing can be verified with it.",
        ),
    ]
}

impl Setting for Bls12381 {
    const NAME: &str = "groth16-bls12-381";
    const ABOUT: &str = "Groth16 proofs on BLS12-381";
    const FORM: Form = Form::Compressed;
}

impl Setting for Bn254 {
    const NAME: &str = "groth16-bn254";
    const ABOUT: &str = "Groth16 proofs on BN254";
    const FORM: Form = Form::Arkworks;
}
