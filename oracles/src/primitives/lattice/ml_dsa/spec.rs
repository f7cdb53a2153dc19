//! The operations, rules and classes, and the positions of each.

use super::scheme::Message;
use crate::case::Case;
use crate::primitives::lattice::keys::key_form_field;
use crate::spec::{Class, Field, Operation, Rule, Spec};

pub const GENERATE_KEY: u16 = 0;
pub const SIGN: u16 = 1;
pub const VERIFY: u16 = 2;

pub const UNCHECKED: usize = 1;
pub const PANICS_ON_SECRET_OUT_OF_RANGE: usize = 2;
pub const KEEPS_HINT_PADDING: usize = 3;

/// The route of `sign` that writes into a buffer of the caller's, which is full of 0xff.
pub const BUFFER: u16 = 1;

pub fn spec(name: &str) -> Spec {
    Spec {
        name: name.to_owned(),
        about: format!("FIPS 204 signatures, as {}, with no pre-hash", name.to_uppercase()),
        operations: operations(),
        rules: vec![
            Rule::profile("fips204", "FIPS 204, and a secret key with a coefficient out of range is refused"),
            Rule::profile("unchecked", "FIPS 204 with no check on secret keys, which it takes to be trusted"),
            Rule::habit(
                "panics-on-secret-out-of-range",
                "a secret key with a coefficient out of range is a panic",
            ),
            Rule::habit(
                "keeps-hint-padding",
                "as `unchecked`, and in the caller's buffer the unused room for hints is left as it was",
            ),
        ],
        classes: [signature_classes(), other_classes()].concat(),
    }
}

fn operations() -> Vec<Operation> {
    let on_message =
        |key: &str, rest: &[Field]| [&[key, "message", "context"].map(Field::bytes), rest].concat();
    vec![
        // It answers with the public key, and then the expanded secret key.
        Operation::new("generate-key", 1, [Field::bytes("seed")]),
        // Randomness of all zeros is the deterministic variant.
        Operation::new("sign", 3, on_message("secret_key", &[key_form_field(), Field::bytes("randomness")]))
            .with_routes(&["plain", "buffer"]),
        // `external-mu` hashes the message in a call of its own.
        Operation::new("verify", 15, on_message("public_key", &[Field::bytes("signature")]))
            .with_routes(&["plain", "external-mu"]),
        Operation::new("sign-randomised", 1, on_message("secret_key", &[key_form_field()])),
    ]
}

/// The first three fields of any operation on a message.
pub fn case_on(operation: u16, key: &[u8], message: Message) -> Case {
    Case::new(operation).bytes(key).bytes(message.text).bytes(message.context)
}

pub fn message_of(case: &Case) -> Message<'_> {
    Message { text: case.field(1), context: case.field(2) }
}

fn signature_classes() -> Vec<Class> {
    vec![
        Class::ordinary(
            "ordinary",
            "The input is ordinary, so a wrong answer refuses or spoils a real signature.",
        ),
        Class::ordinary(
            "wrong-challenge",
            "The signature is well formed, and not one of this message under this key. Accepting it is a forgery.",
        ),
        Class::odd(
            "repeated-hint",
            "An index occurs twice in a row of the hints. Accepting that lets anyone make a second signature from a first.",
        ),
        Class::odd(
            "unordered-hints",
            "The indices in a row of the hints don't rise. Accepting that lets anyone make a second signature from a first.",
        ),
        Class::odd(
            "too-many-hints",
            "A row of the hints is said to end beyond the room for them, so a decoder that believes it reads too far.",
        ),
        Class::odd("falling-hint-count", "A row of the hints is said to end before it starts."),
        Class::odd(
            "hint-padding",
            "The unused room for hints isn't all zeros. Accepting that lets anyone make a second signature from a first.",
        ),
        Class::odd(
            "z-out-of-range",
            "A coefficient of z is at least gamma1 - beta in size. The proof that signatures can't be forged needs that bound.",
        ),
        Class::odd("largest-z", "A coefficient of z is as large as it may be."),
        Class::odd(
            "hint-at-zero",
            "A hint falls on a coefficient whose low part is zero. FIPS 204 then lowers the high part, and a verifier that raises it accepts other signatures.",
        ),
        Class::odd(
            "decomposition-edge",
            "A coefficient of the commitment lies where its high part changes, or wraps around.",
        ),
        Class::odd("most-hints", "The signature has as many hints as it may."),
    ]
}

fn other_classes() -> Vec<Class> {
    vec![
        Class::odd("longest-context", "The context has 255 bytes, which is as many as it may."),
        Class::odd(
            "context-too-long",
            "The context has over 255 bytes. Its length then doesn't fit its byte, and a signature can pass for one in another context.",
        ),
        Class::odd(
            "secret-out-of-range",
            "A coefficient of s1 or s2 is below -eta. Such a key is corrupt, and signatures by it may give it away.",
        ),
        Class::odd(
            "inconsistent-secret-key",
            "The t0 or tr of the secret key doesn't follow from the rest of it. A library may refuse that.",
        ),
        Class::odd(
            "wrong-length",
            "A key, seed or signature isn't of its one length. Accepting it drops or makes up a part of it.",
        ),
    ]
}
