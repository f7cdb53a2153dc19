//! Authenticated encryption: AES-GCM and ChaCha20-Poly1305.

mod cipher;
mod reading;
mod spec;

use self::cipher::{CIPHERS, Cipher};
use self::spec::{DECRYPT, ENCRYPT, classes, operations, rules};
use super::examples;
use crate::case::Case;
use crate::outcome::Outcome;
use crate::primitive::{Example, Primitive, Reading};
use crate::secret::{Secret, random_bytes};
use crate::source::Source;
use crate::spec::Spec;

pub struct Aead {
    cipher: &'static Cipher,
    spec: Spec,
    secrets: [Secret; 2],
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
