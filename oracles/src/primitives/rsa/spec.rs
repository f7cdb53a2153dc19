//! The operations, rules and classes, and the positions of each.

use std::sync::LazyLock;

use super::hashes::HASHES;
use crate::spec::{Class, Field, Operation, Rule, Spec};

pub const VERIFY_PKCS1: u16 = 0;
pub const VERIFY_PSS: u16 = 1;
pub const SIGN_PKCS1: u16 = 2;
pub const SIGN_PSS: u16 = 3;
pub const DECRYPT_PKCS1: u16 = 4;
pub const DECRYPT_OAEP: u16 = 5;
pub const ENCRYPT_PKCS1: u16 = 6;
pub const ENCRYPT_OAEP: u16 = 7;
pub const LOAD_SECRET_KEY: u16 = 8;

pub const EXPLICIT_REJECTION: usize = 1;
pub const IMPLICIT_REJECTION: usize = 2;
pub const SHORT_VALUES_ANY_EXPONENT: usize = 3;
pub const LOOSE_INTEGERS: usize = 4;
pub const UNCHECKED_FIRST_BYTE: usize = 5;

pub static SPEC: LazyLock<Spec> = LazyLock::new(|| Spec {
    name: "rsa".to_owned(),
    about: "RFC 8017: PKCS #1 v1.5 and PSS signatures, and v1.5 and OAEP encryption".to_owned(),
    operations: operations(),
    rules: vec![
        Rule::profile(
            "rfc8017",
            "RFC 8017. Bad v1.5 padding in a ciphertext may be answered as under either of the next two",
        ),
        Rule::profile("explicit-rejection", "such a ciphertext is refused"),
        Rule::profile(
            "implicit-rejection",
            "such a ciphertext gives a message derived from it and the key, as in the CFRG's guidance on RSA",
        ),
        Rule::habit(
            "short-values-any-exponent",
            "a PSS signature or a ciphertext may lack its leading zeros, and the exponent may be even or 1",
        ),
        Rule::habit(
            "loose-integers",
            "a PSS signature may be n or more, and a byte before its block is ignored; a v1.5 ciphertext may have any length",
        ),
        Rule::habit("unchecked-first-byte", "the first byte of an OAEP block is ignored"),
    ],
    classes: classes(),
});

/// A secret key is PKCS #8 in DER. A modulus and an exponent are unsigned, most significant byte first.
fn operations() -> Vec<Operation> {
    let names = HASHES.iter().map(|hash| hash.name);
    let hash = Field::choice("hash", &Vec::from_iter(names.clone()));
    let mask_hash = Field::choice("mask_hash", &Vec::from_iter(["same"].into_iter().chain(names)));
    let pss = [Field::number("salt_length"), hash.clone(), mask_hash.clone()];
    let oaep = [Field::bytes("label"), hash.clone(), mask_hash];
    let pkcs1 = [hash];

    let operation = |name, weight, bytes: &[&str], parameters: &[Field]| {
        let fields = bytes.iter().map(|name| Field::bytes(name)).chain(parameters.iter().cloned());
        Operation::new(name, weight, Vec::from_iter(fields))
    };
    let verification = ["modulus", "exponent", "message", "signature"];
    let encryption = ["modulus", "exponent", "message"];
    // `prehash` hands over the digest. `typed-key` goes through a key whose type fixes the padding.
    let (prehash, typed_key) = (["plain", "prehash"], ["plain", "typed-key"]);
    vec![
        operation("verify-pkcs1", 38, &verification, &pkcs1).with_routes(&prehash),
        operation("verify-pss", 34, &verification, &pss).with_routes(&prehash),
        operation("sign-pkcs1", 6, &["secret_key", "message"], &pkcs1).with_routes(&prehash),
        operation("sign-pss", 4, &["secret_key", "message"], &pss).with_routes(&prehash),
        operation("decrypt-pkcs1", 16, &["secret_key", "ciphertext"], &[]).with_routes(&typed_key),
        operation("decrypt-oaep", 16, &["secret_key", "ciphertext"], &oaep).with_routes(&typed_key),
        operation("encrypt-pkcs1", 4, &encryption, &[]),
        operation("encrypt-oaep", 4, &encryption, &oaep),
        operation("load-secret-key", 6, &["secret_key"], &[]),
    ]
}

#[rustfmt::skip]
fn classes() -> Vec<Class> {
    vec![
        Class::ordinary("valid", "The input is valid, so a wrong answer refuses an honest party or garbles its message."),
        Class::ordinary("wrong-signature", "The signature isn't one of this message, so accepting it is accepting a forgery."),
        Class::odd("leading-zeros", "The signature, the ciphertext or its message starts with a zero byte, which a conversion from an integer may drop."),
        Class::odd("trailing-data", "Bytes follow the digest. With a small exponent, a verifier that ignores them takes signatures that anyone can make."),
        Class::odd("bad-digest-info", "The digest is right, and the DER before it isn't. Whatever a verifier skips there is room for a forgery."),
        Class::odd("missing-null", "The name of the hash function lacks its NULL parameter, which RFC 8017 requires in a signature."),
        Class::odd("wrong-first-byte", "The padded block doesn't start with a zero byte. Whether it does must stay hidden from whoever sent a ciphertext."),
        Class::odd("wrong-block-type", "The second byte of the padded block is not that of this operation."),
        Class::odd("short-padding", "There are fewer than eight bytes of padding."),
        Class::odd("bad-padding", "A byte of the padding has the wrong value. Whatever goes unchecked there is room for a forgery."),
        Class::odd("no-separator", "The byte that should end the padding never comes."),
        Class::odd("wrong-label", "The OAEP block was made for another label, or has been changed."),
        Class::odd("wrong-trailer", "The PSS block doesn't end with the byte bc."),
        Class::odd("high-bit-set", "The PSS block has as many bits as the modulus, and must have one fewer."),
        Class::odd("wrong-salt-length", "The PSS signature is sound, but its salt has another length than the verifier asked for."),
        Class::odd("out-of-range", "The signature or the ciphertext is n or more. Reducing it gives it a second encoding."),
        Class::odd("wrong-length", "The signature or the ciphertext isn't as long as the modulus. Accepting it gives it a second encoding."),
        Class::odd("too-long", "The message, or the digest with its salt, doesn't fit under this modulus."),
        Class::odd("small-exponent", "The exponent is under 65537. A library may refuse the key."),
        Class::odd("large-exponent", "The exponent is over 65537. A library may refuse the key."),
        Class::odd("unusual-key-size", "The modulus doesn't have 2048, 3072 or 4096 bits. A library may refuse the key."),
        Class::odd("unusual-key", "The key isn't two primes of one size, or its integers have needless zeros. A library may refuse it."),
        Class::odd("invalid-public-key", "The modulus is even, or the exponent is even, 1, or n or more. Under an exponent of 1 anyone can sign and decrypt."),
        Class::odd("inconsistent-secret-key", "The parts of the secret key don't belong together. A library need not notice, but must not crash."),
        Class::odd("malformed-secret-key", "The secret key isn't plain PKCS #8 in DER. A library may read it or refuse it, but must not crash."),
    ]
}
