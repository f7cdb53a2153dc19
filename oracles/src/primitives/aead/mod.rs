//! Authenticated encryption: AES-GCM, AES-GCM-SIV, ChaCha20-Poly1305 and XChaCha20-Poly1305.

mod chacha_poly;
mod cipher;
mod gcm;
mod gcm_siv;
mod reading;
mod spec;

use self::chacha_poly::ChaChaPoly;
use self::cipher::{Cipher, Sealed};
use self::gcm::Gcm;
use self::gcm_siv::GcmSiv;
use self::spec::{DECRYPT, ENCRYPT, SLICE, classes, operations, room, rules};
use super::examples;
use crate::case::Case;
use crate::outcome::Outcome;
use crate::primitive::{Example, Filler, Primitive, Reading};
use crate::secret::{Secret, random_bytes};
use crate::source::Source;
use crate::spec::Spec;

pub struct Aead {
    cipher: &'static Cipher,
    spec: Spec,
    secrets: [Secret; 2],
}

static CIPHERS: [Cipher; 4] = [
    Cipher {
        name: "aes-gcm",
        about: "AES in Galois/Counter Mode, as in NIST SP 800-38D",
        key_lengths: &[16, 32, 24],
        nonce_length: 12,
        is_flexible: true,
        is_extended: false,
        keys: |key, nonce| Some(Box::new(Gcm::derive(key, nonce)?)),
    },
    Cipher {
        name: "chacha20-poly1305",
        about: "ChaCha20 with Poly1305, as in RFC 8439",
        key_lengths: &[32],
        nonce_length: 12,
        is_flexible: false,
        is_extended: false,
        keys: |key, nonce| Some(Box::new(ChaChaPoly::derive(key, nonce, 12)?)),
    },
    Cipher {
        name: "xchacha20-poly1305",
        about: "ChaCha20-Poly1305 with a nonce of 24 bytes, as in draft-irtf-cfrg-xchacha",
        key_lengths: &[32],
        nonce_length: 24,
        is_flexible: false,
        is_extended: true,
        keys: |key, nonce| Some(Box::new(ChaChaPoly::derive(key, nonce, 24)?)),
    },
    Cipher {
        name: "aes-gcm-siv",
        about: "AES-GCM-SIV, as in RFC 8452",
        key_lengths: &[16, 32],
        nonce_length: 12,
        is_flexible: false,
        is_extended: true,
        keys: |key, nonce| Some(Box::new(GcmSiv::derive(key, nonce)?)),
    },
];

pub fn all() -> impl Iterator<Item = Aead> {
    CIPHERS.iter().map(|cipher| {
        let spec = Spec {
            name: cipher.name.to_owned(),
            about: cipher.about.to_owned(),
            operations: operations(cipher),
            rules: rules(),
            classes: classes(cipher),
        };
        let encryption = move |key: &[u8], text: &[u8]| {
            let nonce = vec![7; cipher.nonce_length];
            with_capacity(cipher, case(ENCRYPT, [key, &nonce, b"header", text], 0), 0)
        };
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

    fn generate(&self, operation: u16, route: u16, source: &mut Source) -> Case {
        let (shape, change) = (source.below(8), if operation == ENCRYPT { 0 } else { source.below(12) });
        let key = match source.dice.u8(..64) {
            0 => source.one_of(&[0, 15, 17, 24, 31, 33, 64]),
            _ => source.one_of(self.cipher.key_lengths),
        };
        let mut nonce = match shape {
            1 => source.one_of(&[8, 8, 16, 16, 0, 1, 11, 13, 24, 60, 129]),
            _ => source.filler(self.cipher.nonce_length),
        };
        let choice = if shape == 2 { source.roll(&[1, 1, 2, 3]) } else { 0 };
        // The widest vector paths take 16 blocks at a time.
        let mut text = match shape {
            0 => source.rest().to_vec(),
            3 => source.blocks(256, 64),
            _ => source.blocks(64, 256),
        };
        let mut aad = if source.dice.bool() { source.up_to(17) } else { source.blocks(16, 512) };
        let keys = || (self.cipher.keys)(&key, &nonce);
        // Steering costs as much as several cases.
        if self.cipher.is_extended
            && shape == 4
            && source.dice.bool()
            && let Some(keys) = keys()
        {
            keys.steer(&aad, &mut text, source);
        }
        if operation == ENCRYPT {
            return self.with_buffer(case(ENCRYPT, [&key, &nonce, &aad, &text], choice), route, source);
        }
        let Sealed { ciphertext: mut text, mut tag } = match keys() {
            Some(keys) => keys.seal(&aad, &text),
            None => Sealed { ciphertext: text, tag: vec![0; 16] },
        };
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
        self.with_buffer(case(DECRYPT, [&key, &nonce, &aad, &text], choice).bytes(&tag), route, source)
    }

    fn read<'a>(&self, case: &'a Case) -> Box<dyn Reading + 'a> {
        reading::read(self.cipher, case)
    }

    fn examples(&self) -> Vec<Example> {
        let both_ways = |example: Example| {
            let back = Example {
                case: self.decryption(&example.case, &example.answer.bytes),
                answer: Outcome::ok(example.case.field(3)),
            };
            [example, back]
        };
        examples::of(&self.spec).into_iter().flat_map(both_ways).collect()
    }

    fn honest(&self, operation: u16, size: usize, dice: &mut fastrand::Rng) -> Case {
        let [key, nonce, text] =
            [32, self.cipher.nonce_length, size].map(|length| random_bytes(length, dice));
        let encryption = with_capacity(self.cipher, case(ENCRYPT, [&key, &nonce, b"header", &text], 0), 0);
        let sealed = self.read(&encryption).expected(0).expect("there is a model");
        if operation == ENCRYPT { encryption } else { self.decryption(&encryption, &sealed.bytes) }
    }

    fn secrets(&self) -> &[Secret] {
        &self.secrets
    }

    fn filler(&self) -> Option<Filler> {
        Some(Filler::GeneratedForEachRoute)
    }

    fn mend(&self, case: &Case, class: &str) -> Option<Case> {
        if case.operation() == ENCRYPT || class.starts_with("wrong-") {
            return None;
        }
        let (keys, aad, given) =
            ((self.cipher.keys)(case.field(0), case.field(1))?, case.field(2), case.field(5));
        let sealed = keys.seal(aad, &keys.open(aad, case.field(3), given).plaintext);
        Some(case.with_field(3, &sealed.ciphertext).with_field(5, sealed.tag.get(..given.len())?))
    }
}

impl Aead {
    /// Adds the size of the caller's buffer: just enough, too little or too much.
    fn with_buffer(&self, case: Case, route: u16, source: &mut Source) -> Case {
        if route != SLICE {
            return with_capacity(self.cipher, case, 0);
        }
        let (enough, gap) = (room(&case), source.roll(&[1, 1, 15, 16, 17, 64]));
        let capacity = source.roll(&[enough, enough + gap, enough + gap, enough.saturating_sub(gap)]);
        with_capacity(self.cipher, case, capacity)
    }

    fn decryption(&self, encryption: &Case, sealed: &[u8]) -> Case {
        let (text, tag) = sealed.split_at(sealed.len() - 16);
        let parts = [encryption.field(0), encryption.field(1), encryption.field(2), text];
        with_capacity(self.cipher, case(DECRYPT, parts, 0).bytes(tag), 0)
    }
}

fn case(operation: u16, parts: [&[u8]; 4], tag_choice: usize) -> Case {
    parts.into_iter().fold(Case::new(operation), Case::bytes).number(tag_choice)
}

fn with_capacity(cipher: &Cipher, case: Case, capacity: usize) -> Case {
    if cipher.is_extended { case.number(capacity) } else { case }
}
