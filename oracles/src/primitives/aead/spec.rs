//! The operations, rules and classes, and the positions of each.

use std::cmp::Ordering;

use super::cipher::Cipher;
use crate::case::Case;
use crate::spec::{Class, Field, Operation, Rule};

pub const ENCRYPT: u16 = 0;
pub const DECRYPT: u16 = 1;

fn key_field() -> Field {
    Field::bytes("key")
}

fn nonce_field() -> Field {
    Field::bytes("nonce")
}

fn aad_field() -> Field {
    Field::bytes("aad")
}

fn tag_length_field() -> Field {
    Field::choice("tag_length", &["16", "12", "8", "4"])
}

/// `in-place` has the tag in the buffer, and `detached` apart from it. On a refusal both report what they left there.
const ROUTES: &[&str] = &["plain", "in-place", "detached"];

/// Writes into a buffer of `capacity` bytes.
pub const SLICE: u16 = 3;

/// Encryption answers with the ciphertext and then the tag.
pub fn operations(cipher: &Cipher) -> Vec<Operation> {
    let mut operations = vec![
        Operation::new(
            "encrypt",
            1,
            [key_field(), nonce_field(), aad_field(), Field::bytes("plaintext"), tag_length_field()],
        )
        .with_routes(ROUTES),
        Operation::new(
            "decrypt",
            2,
            [
                key_field(),
                nonce_field(),
                aad_field(),
                Field::bytes("ciphertext"),
                tag_length_field(),
                Field::bytes("tag"),
            ],
        )
        .with_routes(ROUTES),
    ];
    if cipher.is_extended {
        for operation in &mut operations {
            operation.routes.push("slice".to_owned());
            operation.fields.push(Field::number("capacity").only_on(&["slice"]));
        }
    }
    operations
}

pub fn rules() -> Vec<Rule> {
    vec![
        Rule::profile(
            "standard",
            "a tag of the agreed length must match, and no plaintext is left behind if it doesn't",
        ),
        Rule::habit("any-tag-length", "as many bytes of the tag are checked as were given"),
        Rule::habit(
            "panics-on-short-input",
            "a ciphertext and a tag that together are shorter than the agreed tag are a panic",
        ),
    ]
}

pub const ANY_TAG_LENGTH: usize = 1;
pub const PANICS_ON_SHORT_INPUT: usize = 2;

pub fn classes(cipher: &Cipher) -> Vec<Class> {
    let mut classes = vec![
        Class::ordinary("ordinary", "The input is ordinary, so a wrong answer loses or exposes real data."),
        Class::ordinary(
            "wrong-tag",
            "The tag is not the ciphertext's. Accepting it, or leaving the plaintext in the buffer, lets a forger have data decrypted.",
        ),
        Class::odd(
            "truncated-tag",
            "The tag is the start of the right one. Accepting that unasked lets a forger choose how many bytes to guess.",
        ),
        Class::odd("wrong-tag-length", "The tag is empty, or neither right nor of the agreed length."),
        Class::odd("short-tag", "Both sides have agreed on a tag of under 16 bytes."),
        Class::odd(
            "wrong-key-length",
            "The key is of no defined length. Accepting it drops or makes up a part of it.",
        ),
        Class::odd(
            "wrong-nonce-length",
            "The nonce is of no defined length. Accepting it can make two nonces one.",
        ),
    ];
    if cipher.is_flexible {
        classes.push(Class::odd(
            "unusual-nonce-length",
            "The nonce isn't 12 bytes long, so GCM hashes it to get its first counter.",
        ));
    }
    if cipher.is_extended {
        classes.extend([
            Class::odd("short-buffer", "The caller's buffer can't hold the answer, so the call must refuse."),
            Class::odd(
                "long-buffer",
                "The caller's buffer is longer than the answer, which a call may refuse.",
            ),
        ]);
    }
    classes
}

pub fn tag_length(case: &Case) -> usize {
    16 - 4 * case.number_at(4)
}

/// The size of the buffer that the answer just fills.
pub fn room(case: &Case) -> usize {
    case.field(3).len() + if case.operation() == ENCRYPT { tag_length(case) } else { 0 }
}

/// The class of a case whose buffer is of another size.
pub fn misfit(case: &Case) -> Option<&'static str> {
    if case.route() != SLICE {
        return None;
    }
    match case.number_at(case.fields().count() - 1).cmp(&room(case)) {
        Ordering::Less => Some("short-buffer"),
        Ordering::Equal => None,
        Ordering::Greater => Some("long-buffer"),
    }
}
