//! The operations, rules and classes, and the positions of each.

use crate::case::Case;
use crate::spec::{Class, Field, Operation, Rule, Spec};
use std::sync::LazyLock;

pub const DERIVE: u16 = 0;
pub const SIGN: u16 = 1;
pub const VERIFY: u16 = 2;
pub const VERIFY_BATCH: u16 = 3;
pub const SIGN_WITH_PUBLIC_KEY: u16 = 4;

pub const STREAM: u16 = 1;

/// The position of the rule that refuses a seed of zeros.
pub const NO_ZERO_SEED: usize = 6;

fn secret_key_field() -> Field {
    Field::bytes("secret_key")
}

fn public_key_field() -> Field {
    Field::bytes("public_key")
}

fn message_field() -> Field {
    Field::bytes("message")
}

fn signature_field() -> Field {
    Field::bytes("signature")
}

fn chunks_field() -> Field {
    Field::numbers("chunks").only_on(&["stream"])
}

fn columns_fields() -> Vec<Field> {
    vec![Field::list("public_keys"), Field::list("messages"), Field::list("signatures")]
}

pub static SPEC: LazyLock<Spec> = LazyLock::new(|| Spec {
    name: "ed25519".to_owned(),
    about: "RFC 8032 Ed25519 signatures".to_owned(),
    operations: vec![
        Operation::new("derive-public-key", 1, [secret_key_field()]),
        Operation::new("sign", 3, [secret_key_field(), message_field(), chunks_field()])
            .with_routes(&["plain", "stream", "keypair"]),
        Operation::new(
            "verify",
            10,
            [public_key_field(), message_field(), signature_field(), chunks_field()],
        )
        .with_routes(&["plain", "stream"]),
        Operation::new("verify-batch", 1, columns_fields()),
        Operation::new("sign-with-public-key", 1, [secret_key_field(), public_key_field(), message_field()]),
    ],
    // In the order of `verifying::RULES`.
    rules: vec![
        Rule::profile("rfc8032", "RFC 8032 with its cofactored equation; A and R canonical"),
        Rule::profile("rfc8032-cofactorless", "RFC 8032 with the cofactorless equation that it also permits"),
        Rule::profile("zip215", "ZIP-215: cofactored, and any encoding of a point on the curve"),
        Rule::profile("strict", "cofactorless; A and R canonical and not of small order"),
        Rule::habit("cofactorless-any-key", "cofactorless; R canonical, A in any encoding"),
        Rule::habit("cofactored-strict", "cofactored; A and R canonical and not of small order"),
        Rule::habit("no-zero-seed", "RFC 8032, except that a secret key of all zeros is refused"),
        Rule::habit(
            "loose-lengths",
            "cofactorless; a zero byte may follow the signature, and an empty key is a panic",
        ),
    ],
    classes: vec![
        Class::ordinary("valid", "The input is honest, so a wrong answer breaks ordinary use."),
        Class::ordinary(
            "invalid-signature",
            "The signature satisfies neither equation, so accepting it is a forgery.",
        ),
        Class::odd(
            "wrong-length",
            "A key or signature has the wrong length. Accepting it gives one value several encodings.",
        ),
        Class::odd(
            "key-off-curve",
            "The public key is not a point of the curve, so nothing can be valid under it.",
        ),
        Class::odd("r-off-curve", "R is not a point of the curve, so the signature can't be valid."),
        Class::odd(
            "non-canonical-s",
            "S is not below the group order. Accepting it lets anyone make a second signature from a valid one.",
        ),
        Class::odd("non-canonical-r", "R has an encoding that RFC 8032 refuses and ZIP-215 allows."),
        Class::odd(
            "non-canonical-key",
            "The key has an encoding that RFC 8032 refuses, so one key has two names.",
        ),
        Class::odd(
            "non-canonical-key-cofactored-only",
            "Such a key, with a signature that only the cofactored equation accepts.",
        ),
        Class::odd(
            "small-order-key",
            "With a key of small order, one signature fits many messages and needs no secret.",
        ),
        Class::odd(
            "small-order-key-cofactored-only",
            "Such a key, with a signature that only the cofactored equation accepts.",
        ),
        Class::odd("small-order-r", "R has small order, which no honest signer produces."),
        Class::odd(
            "small-order-r-cofactored-only",
            "Such an R, in a signature that only the cofactored equation accepts.",
        ),
        Class::odd(
            "small-order-key-and-r",
            "Both have small order, so S = 0 verifies with no secret at all.",
        ),
        Class::odd(
            "mixed-order",
            "The key has a torsion part, yet both equations hold. Only a subgroup check refuses it.",
        ),
        Class::odd(
            "cofactored-only",
            "Only the cofactored equation holds. A signer can use that to split verifiers that must agree.",
        ),
        Class::odd(
            "zero-seed",
            "The secret key is all zeros. RFC 8032 allows it, but it often means a buffer that was never filled.",
        ),
        Class::odd("empty-batch", "The batch holds no signature."),
        Class::odd(
            "batch-with-torsion",
            "A batch holds torsion or an odd encoding, and its verdict may not be that of its signatures one by one.",
        ),
        Class::odd(
            "mismatched-public-key",
            "The public key isn't the secret's. Two such signatures of one message share R and give away the secret scalar.",
        ),
    ],
});

pub fn verification(public_key: &[u8], message: &[u8], signature: &[u8]) -> Case {
    Case::new(VERIFY).bytes(public_key).bytes(message).bytes(signature).numbers(&[])
}
