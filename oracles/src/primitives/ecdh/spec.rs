//! The operations, rules and classes, and the positions of each.

use crate::primitives::ecdsa::forms::KeyForm;
use crate::spec::{Class, Field, Operation, Rule, Spec};

pub const DERIVE: u16 = 0;
pub const AGREE: u16 = 1;

pub const SECRET_KEY: usize = 0;
pub const PUBLIC_KEY: usize = 1;

const UNCOMPRESSED_KEYS: usize = 1;
const COMPACT_KEYS: usize = 2;
const HYBRID_KEYS: usize = 3;

/// `width` is that of the curve's integers, in bytes. Derived keys come out uncompressed.
pub fn spec(name: &str, about: &str, width: usize) -> Spec {
    Spec {
        name: name.to_owned(),
        about: about.to_owned(),
        operations: vec![
            Operation::new("derive-public-key", 1, [Field::bytes("secret_key")]),
            Operation::new("agree", 15, [Field::bytes("secret_key"), Field::bytes("public_key")]),
        ],
        rules: vec![
            Rule::profile("sec1", "SEC 1: the peer's key is on the curve, and compressed or not"),
            Rule::profile("uncompressed-keys", "the same, but a compressed key is refused, as in TLS 1.3"),
            Rule::habit("compact-keys", "a key may be x alone, after the byte 05"),
            Rule::habit("hybrid-keys", "a key may be in X9.62's hybrid form"),
        ],
        classes: classes(width),
    }
}

/// Whether the rule accepts a key in this form.
pub fn takes(rule: usize, form: KeyForm) -> bool {
    match form {
        KeyForm::Uncompressed => true,
        KeyForm::Compressed => rule != UNCOMPRESSED_KEYS,
        KeyForm::Compact => rule == COMPACT_KEYS,
        KeyForm::Hybrid => rule == HYBRID_KEYS,
        KeyForm::Bare => false,
    }
}

fn classes(width: usize) -> Vec<Class> {
    vec![
        Class::ordinary(
            "valid",
            "The keys are valid, so a wrong answer gives two parties different secrets.",
        ),
        Class::odd(
            "leading-zeros",
            "The result starts with a zero byte. A library that drops it fails one exchange in 256.",
        ),
        Class::odd(
            "invalid-point",
            "The point isn't on the curve. Arithmetic on it takes place on a weaker one, and the result gives away a part of the secret.",
        ),
        Class::odd(
            "twist-point",
            "No point of the curve has this x, so it belongs to the twist, where the result may give away a part of the secret.",
        ),
        Class::odd(
            "non-canonical-point",
            "A coordinate is p or more. Reducing it gives one key another encoding.",
        ),
        Class::odd(
            "point-at-infinity",
            "The peer's key is the point at infinity, so the result is too, whatever our secret is.",
        ),
        Class::odd("malformed-key", "The peer's key has the wrong length or first byte."),
        Class::odd(
            "compressed-key",
            "The key is x and the parity of y. SEC 1 defines that form, and some libraries refuse it.",
        ),
        Class::odd(
            "hybrid-key",
            "The key is in X9.62's hybrid form. Accepting it gives one key another encoding.",
        ),
        Class::odd(
            "compact-key",
            "The key is x alone, after the byte 05. Accepting it gives one key another encoding.",
        ),
        Class::odd("bare-key", "The key lacks its first byte. Accepting it gives one key another encoding."),
        Class::odd(
            "invalid-secret-key",
            "The secret is zero, or n or more. Reducing it gives a key that others won't derive.",
        ),
        Class::odd(
            "short-secret-key",
            &format!("The secret is under {width} bytes long. A library may pad it or refuse it."),
        ),
    ]
}
