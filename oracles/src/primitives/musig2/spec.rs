//! The vocabulary of MuSig2.
//!
//! `tweaks` is a run of records of 33 bytes: one that is odd for an x-only tweak, and then the tweak. The lists of
//! a case have one length, so it can't be a list beside the keys.

use std::sync::LazyLock;

use crate::spec::{Class, Field, Operation, Rule, Spec};

pub const SORT_KEYS: u16 = 0;
pub const AGGREGATE_KEYS: u16 = 1;
pub const GENERATE_NONCE: u16 = 2;
pub const AGGREGATE_NONCES: u16 = 3;
pub const SIGN: u16 = 4;
pub const CHECK_SHARES: u16 = 5;
pub const AGGREGATE: u16 = 6;

pub const VERIFYING: usize = 1;
pub const PANICS_ON_MISUSE: usize = 2;
pub const SUMS_NO_NONCES: usize = 3;
pub const UNBOUND_NONCES: usize = 4;
pub const ABORTS_ON_NO_KEYS: usize = 5;
pub const ZERO_FOR_NO_KEY: usize = 6;

pub static SPEC: LazyLock<Spec> = LazyLock::new(|| Spec {
    name: "musig2".to_owned(),
    about: "BIP 327 multisignatures on secp256k1".to_owned(),
    operations: operations(),
    rules: vec![
        Rule::profile("bip327", "BIP 327, in which shares are summed unchecked"),
        Rule::profile("verifying", "BIP 327, but a sum of shares that is no valid signature is refused"),
        Rule::habit("panics-on-misuse", "an empty list of signers, or a seed of zeros, is a panic"),
        Rule::habit("sums-no-nonces", "the sum of no nonces is the point at infinity, twice"),
        Rule::habit("unbound-nonces", "a secret nonce may be used with any key"),
        Rule::habit("aborts-on-no-keys", "sorting an empty list ends the process"),
        Rule::habit("zero-for-no-key", "a nonce with no secret key is made as if the key were zero"),
    ],
    classes: classes(),
});

fn operations() -> Vec<Operation> {
    let (keys, tweaks, message) =
        (Field::list("public_keys"), Field::bytes("tweaks"), Field::bytes("message"));
    let session = [keys.clone(), tweaks.clone(), message.clone()];
    let in_session = |own: &[Field]| [&session, own].concat();
    let (nonce, shares) = (Field::bytes("aggregate_nonce"), Field::list("partial_signatures"));
    // An empty secret key, list of keys or extra input is an absent one. The public key is read only if
    // there is no secret one to derive it from. Only a message can be both empty and there.
    let for_nonce = [
        keys.clone(),
        Field::bytes("seed"),
        Field::bytes("secret_key"),
        Field::bytes("public_key"),
        Field::bytes("extra"),
        message,
        Field::choice("has_message", &["yes", "no"]),
    ];
    vec![
        Operation::new("sort-keys", 1, [keys.clone()]),
        Operation::new("aggregate-keys", 3, [keys, tweaks]).with_routes(&["plain", "stored"]),
        Operation::new("generate-nonce", 2, for_nonce),
        Operation::new("aggregate-nonces", 2, [Field::list("public_nonces")]),
        Operation::new(
            "sign",
            3,
            in_session(&[nonce.clone(), Field::bytes("secret_key"), Field::bytes("secret_nonce")]),
        ),
        Operation::new("check-shares", 3, in_session(&[Field::list("public_nonces"), shares.clone()])),
        Operation::new("aggregate", 2, in_session(&[nonce, shares])),
    ]
}

fn classes() -> Vec<Class> {
    vec![
        Class::ordinary(
            "valid",
            "The input is valid, so a wrong answer keeps honest signers from signing together.",
        ),
        Class::odd(
            "bad-share",
            "A partial signature is wrong. Missing that lets a signer spoil the signature and escape the blame.",
        ),
        Class::odd(
            "duplicate-keys",
            "A key is listed twice. BIP 327 allows that, and it decides which key has the coefficient one.",
        ),
        Class::odd(
            "tweaked-key",
            "The key is tweaked, so its sign and the sum of the tweaks must be carried along.",
        ),
        Class::odd(
            "zero-tweak",
            "A tweak is zero, which BIP 327 allows. An x-only one may still negate the key.",
        ),
        Class::odd(
            "nonce-at-infinity",
            "Nonces cancel, as a dishonest signer can arrange. BIP 327 carries on, so that the signer can be found.",
        ),
        Class::odd("unusual-message-length", "The message isn't 32 bytes long, which BIP 327 allows."),
        Class::odd(
            "zero-seed",
            "The seed of a nonce is all zeros, as from a broken generator. A library may refuse it.",
        ),
        Class::odd(
            "unknown-signer",
            "The signer's key isn't in the list, so the share is of no use. BIP 327 makes the check optional.",
        ),
        Class::odd(
            "nonce-of-another-key",
            "The secret nonce was made for another key. Signing with it can expose a key that was tweaked.",
        ),
        Class::odd("key-at-infinity", "A tweak cancels the aggregate key, so there is no key to sign for."),
        Class::odd(
            "tweak-out-of-range",
            "A tweak is n or more. Reducing it gives a key that others won't derive.",
        ),
        Class::odd(
            "share-out-of-range",
            "A partial signature is n or more. Reducing it gives it a second encoding.",
        ),
        Class::odd(
            "invalid-key",
            "A key is no compressed point of the curve. Accepting it splits the signers.",
        ),
        Class::odd(
            "invalid-nonce",
            "Half of a nonce is no compressed point of the curve. Only an aggregate nonce may be at infinity.",
        ),
        Class::odd(
            "invalid-secret",
            "The secret key, or half of the secret nonce, is zero, or n or more. A nonce of zero exposes the key.",
        ),
        Class::odd("no-signers", "The list is empty, and BIP 327 needs at least one signer."),
        Class::odd("wrong-length", "A value has the wrong length, as input from a peer may have."),
    ]
}
