//! The operations, rules and classes, and the positions of each.

use crate::case::Case;
use crate::primitives::lattice::keys::key_form_field;
use crate::spec::{Class, Field, Operation, Rule, Spec};

pub const GENERATE_KEY: u16 = 0;
pub const ENCAPSULATE: u16 = 1;
pub const DECAPSULATE: u16 = 2;

pub const UNCHECKED: usize = 1;

/// `unpacked` parses a key into a form that is kept for many calls.
const ROUTES: &[&str] = &["plain", "unpacked"];

pub fn spec(name: &str) -> Spec {
    Spec {
        name: name.to_owned(),
        about: format!("FIPS 203 key encapsulation, as {}", name.to_uppercase()),
        operations: operations(),
        rules: vec![
            Rule::profile("fips203", "FIPS 203, with the checks on keys of its sections 7.2 and 7.3"),
            Rule::profile(
                "unchecked",
                "FIPS 203 without those checks, for callers that make them beforehand",
            ),
        ],
        classes: classes(),
    }
}

fn operations() -> Vec<Operation> {
    let [seed, public_key] = ["seed", "public_key"].map(Field::bytes);
    let decapsulation = [Field::bytes("secret_key"), Field::bytes("ciphertext"), key_form_field()];
    vec![
        // It answers with the public key, and then the expanded secret key.
        Operation::new("generate-key", 1, [seed.clone()]).with_routes(ROUTES),
        // It answers with the ciphertext, and then the shared secret.
        Operation::new("encapsulate", 4, [public_key.clone(), Field::bytes("randomness")])
            .with_routes(ROUTES),
        Operation::new("decapsulate", 8, decapsulation).with_routes(ROUTES),
        // The same answer, from the subject's own randomness. The seed is the key's, for the model to decapsulate with.
        Operation::new("encapsulate-randomised", 1, [public_key, seed]),
    ]
}

pub fn encapsulation(public_key: &[u8], randomness: &[u8]) -> Case {
    Case::new(ENCAPSULATE).bytes(public_key).bytes(randomness)
}

pub fn decapsulation(secret_key: &[u8], ciphertext: &[u8], key_form: usize) -> Case {
    Case::new(DECAPSULATE).bytes(secret_key).bytes(ciphertext).number(key_form)
}

fn classes() -> Vec<Class> {
    vec![
        Class::ordinary(
            "ordinary",
            "The input is ordinary, so a wrong answer gives two parties different secrets.",
        ),
        Class::odd(
            "implicit-rejection",
            "The ciphertext is not the one that its message encrypts to, so the answer is a hash of it and of z. Any other tells its sender what it decrypted to, and in the end the key.",
        ),
        Class::odd(
            "rounding-edge",
            "The ciphertext decrypts to coefficients at the very edge between a bit of 0 and one of 1, so an error of one in the arithmetic changes the secret.",
        ),
        Class::odd(
            "unreduced-public-key",
            "A coefficient of the public key is q or more. FIPS 203 has encapsulation refuse that; accepting it gives one key several encodings.",
        ),
        Class::odd(
            "unreduced-secret-key",
            "A coefficient of the secret vector is q or more. FIPS 203 has it reduced, and a library may refuse it.",
        ),
        Class::odd(
            "wrong-key-hash",
            "The hash in the secret key is not that of the public key in it. FIPS 203 has decapsulation refuse such a key, which is corrupt.",
        ),
        Class::odd(
            "wrong-length",
            "A key, seed or ciphertext isn't of its one length. Accepting it drops or makes up a part of it.",
        ),
    ]
}
