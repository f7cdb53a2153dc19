//! Authenticated encryption: AES-GCM and ChaCha20-Poly1305.

mod cipher;
mod reading;

use self::cipher::{CIPHERS, Cipher};
use super::examples;
use crate::secret::{Secret, random_bytes};
use crate::source::Source;
use crate::{Case, Class, Example, Field, Operation, Outcome, Primitive, Reading, Rule, Spec};

pub struct Aead {
    cipher: &'static Cipher,
    spec: Spec,
    secrets: [Secret; 2],
}

const ENCRYPT: u16 = 0;
const DECRYPT: u16 = 1;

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

/// Encryption answers with the ciphertext and then the tag.
fn operations() -> Vec<Operation> {
    vec![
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
    ]
}

fn rules() -> Vec<Rule> {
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

const ANY_TAG_LENGTH: usize = 1;
const PANICS_ON_SHORT_INPUT: usize = 2;

fn classes() -> Vec<Class> {
    vec![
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
        Class::odd(
            "unusual-nonce-length",
            "The nonce isn't 12 bytes long, so GCM hashes it to get its first counter.",
        ),
    ]
}

pub fn all() -> impl Iterator<Item = Aead> {
    CIPHERS.iter().map(|cipher| {
        let mut classes = classes();
        classes.truncate(classes.len() - usize::from(!cipher.is_flexible));
        let spec = Spec {
            name: cipher.name.to_owned(),
            about: cipher.about.to_owned(),
            operations: operations(),
            rules: rules(),
            classes,
        };
        let encryption = |key: &[u8], text: &[u8]| case(ENCRYPT, [key, &[7; 12], b"header", text], 0);
        let secrets = [
            Secret::key(ENCRYPT, 32, move |key| encryption(key, &[1; 64])),
            Secret { field: 3, ..Secret::key(ENCRYPT, 64, move |text| encryption(&[1; 32], text)) },
        ];
        Aead { cipher, spec, secrets }
    })
}

impl Primitive for Aead {
    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn generate(&self, operation: u16, _route: u16, source: &mut Source) -> Case {
        let (shape, change) = (source.below(8), if operation == ENCRYPT { 0 } else { source.below(12) });
        let key = match source.dice.u8(..64) {
            0 => source.one_of(&[0, 15, 17, 24, 31, 33, 64]),
            _ => source.one_of(self.cipher.key_lengths),
        };
        let mut nonce = match shape {
            1 => source.one_of(&[8, 8, 16, 16, 0, 1, 11, 13, 24, 60, 129]),
            _ => source.filler(12),
        };
        let choice = if shape == 2 { source.roll(&[1, 1, 2, 3]) } else { 0 };
        // The widest vector paths take 16 blocks at a time.
        let text = match shape {
            0 => source.rest().to_vec(),
            3 => source.blocks(256, 64),
            _ => source.blocks(64, 256),
        };
        let mut aad = if source.dice.bool() { source.up_to(17) } else { source.blocks(16, 512) };
        if operation == ENCRYPT {
            return case(ENCRYPT, [&key, &nonce, &aad, &text], choice);
        }
        let (mut text, mut tag) =
            (self.cipher.seal)(&key, &nonce, &aad, &text).unwrap_or((text, vec![0; 16]));
        tag.truncate(16 - 4 * choice);
        match change {
            1 | 2 => source.flip(&mut tag),
            3 => source.flip(&mut text),
            4 => source.flip(&mut aad),
            5 => source.flip(&mut nonce),
            6 => tag.truncate(source.dice.usize(..tag.len())),
            7 if source.dice.bool() => tag.push(0),
            7 => text.push(0),
            _ => {}
        }
        case(DECRYPT, [&key, &nonce, &aad, &text], choice).bytes(&tag)
    }

    fn read<'a>(&self, case: &'a Case) -> Box<dyn Reading + 'a> {
        reading::read(self.cipher, case)
    }

    fn examples(&self) -> Vec<Example> {
        let both_ways = |example: Example| {
            let back = Example {
                case: decryption(&example.case, &example.answer.bytes),
                answer: Outcome::ok(example.case.field(3)),
            };
            [example, back]
        };
        examples::of(&self.spec).into_iter().flat_map(both_ways).collect()
    }

    fn honest(&self, operation: u16, size: usize, dice: &mut fastrand::Rng) -> Case {
        let [key, nonce, text] = [32, 12, size].map(|length| random_bytes(length, dice));
        let encryption = case(ENCRYPT, [&key, &nonce, b"header", &text], 0);
        let sealed = self.read(&encryption).expected(0).expect("there is a model");
        if operation == ENCRYPT { encryption } else { decryption(&encryption, &sealed.bytes) }
    }

    fn secrets(&self) -> &[Secret] {
        &self.secrets
    }

    fn mend(&self, case: &Case, class: &str) -> Option<Case> {
        let given = case.fields().nth(5).filter(|_| !class.starts_with("wrong-"))?;
        let seal = |text: &[u8]| (self.cipher.seal)(case.field(0), case.field(1), case.field(2), text);
        Some(case.with_field(5, seal(&seal(case.field(3))?.0)?.1.get(..given.len())?))
    }
}

fn case(operation: u16, parts: [&[u8]; 4], tag_choice: usize) -> Case {
    parts.into_iter().fold(Case::new(operation), Case::bytes).number(tag_choice)
}

fn decryption(encryption: &Case, sealed: &[u8]) -> Case {
    let (text, tag) = sealed.split_at(sealed.len() - 16);
    case(DECRYPT, [encryption.field(0), encryption.field(1), encryption.field(2), text], 0).bytes(tag)
}

fn tag_length(case: &Case) -> usize {
    16 - 4 * case.number_at(4)
}
