//! The vocabulary of the stream ciphers, and one of their cases by the names of its fields.

use crate::case::Case;
use crate::primitives::cipher::aes::{self, Counter};
use crate::primitives::cipher::chacha;
use crate::primitives::cipher::common::wrong_key_length;
use crate::spec::{Class, Field, Operation, Rule, Spec};

#[derive(Clone, Copy, PartialEq)]
pub enum Design {
    ChaCha,
    AesCtr,
}

/// By the option of `rounds`.
pub const ROUNDS: [usize; 3] = [20, 12, 8];

/// By the option of `counter`.
pub const COUNTERS: [Counter; 6] = [
    Counter { bits: 128, is_little_endian: false },
    Counter { bits: 64, is_little_endian: false },
    Counter { bits: 32, is_little_endian: false },
    Counter { bits: 128, is_little_endian: true },
    Counter { bits: 64, is_little_endian: true },
    Counter { bits: 32, is_little_endian: true },
];

/// `resume` asks after each piece where it is, and has a new cipher go on from there. `reseek` first takes
/// a byte at `earlier`, whether or not it gets one. `two-buffers` doesn't work in place.
const ROUTES: &[&str] = &["plain", "stream", "resume", "reseek", "two-buffers"];
pub const STREAM: u16 = 1;
pub const RESUME: u16 = 2;
pub const RESEEK: u16 = 3;

pub const APPLY: u16 = 0;

pub const NONCE: usize = 1;
pub const POSITION: usize = 2;
pub const DATA: usize = 3;
pub const EARLIER: usize = 6;

pub const WRAPS_AFTER_SEEK: usize = 1;
pub const CARRIES_INTO_NONCE: usize = 2;
pub const PANICS_AT_THE_END: usize = 3;

/// The fields that decide the answer.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub key: &'a [u8],
    pub nonce: &'a [u8],
    /// How many bytes of the keystream to pass over, as a big-endian number of up to 8 bytes.
    pub position: &'a [u8],
    pub data: &'a [u8],
    /// The option of `rounds` or of `counter`.
    pub variant: usize,
}

impl<'a> Request<'a> {
    pub fn of(case: &'a Case) -> Self {
        let [key, nonce, position, data] = [0, NONCE, POSITION, DATA].map(|at| case.field(at));
        Request { key, nonce, position, data, variant: case.number_at(4) }
    }

    pub fn case(self, chunks: &[usize], earlier: &[u8]) -> Case {
        let parts = [self.key, self.nonce, self.position, self.data];
        parts
            .into_iter()
            .fold(Case::new(APPLY), Case::bytes)
            .number(self.variant)
            .numbers(chunks)
            .bytes(earlier)
    }
}

/// The number in `position`. `None` if it has too many digits.
pub fn offset(digits: &[u8]) -> Option<u64> {
    (digits.len() <= 8).then(|| digits.iter().fold(0, |number, &digit| number << 8 | u64::from(digit)))
}

/// Big-endian, with no leading zeros.
pub fn digits(offset: u64) -> Vec<u8> {
    offset.to_be_bytes()[offset.leading_zeros() as usize / 8..].to_vec()
}

impl Design {
    pub fn block(self) -> usize {
        match self {
            Design::ChaCha => chacha::BLOCK,
            Design::AesCtr => aes::BLOCK,
        }
    }

    /// The length of a keystream whose counter has 32 bits. No position reaches the end of a wider one.
    pub fn short_keystream(self) -> u64 {
        (self.block() as u64) << 32
    }

    pub fn spec(self) -> Spec {
        let (name, about, variant) = match self {
            Design::ChaCha => (
                "chacha20",
                "ChaCha20 as in RFC 8439; a nonce of 8 bytes gives the original, and one of 24 XChaCha",
                Field::choice("rounds", &["20", "12", "8"]),
            ),
            Design::AesCtr => (
                "aes-ctr",
                "AES in counter mode, as in NIST SP 800-38A; the nonce is the first counter block",
                Field::choice("counter", &["128-be", "64-be", "32-be", "128-le", "64-le", "32-le"]),
            ),
        };
        let fields = [
            Field::bytes("key"),
            Field::bytes("nonce"),
            Field::bytes("position"),
            Field::bytes("data"),
            variant,
            Field::numbers("chunks").only_on(&["stream", "resume"]),
            Field::bytes("earlier").only_on(&["reseek"]),
        ];
        Spec {
            name: name.to_owned(),
            about: about.to_owned(),
            operations: vec![Operation::new("apply", 1, fields).with_routes(ROUTES)],
            rules: self.rules(),
            classes: self.classes(),
        }
    }

    fn rules(self) -> Vec<Rule> {
        let mut rules = vec![
            Rule::profile("standard", "the keystream ends before any counter would be used twice"),
            Rule::habit(
                "wraps-after-seek",
                "after a seek into the last block, a counter of 32 bits starts again",
            ),
        ];
        if self == Design::ChaCha {
            rules.extend([
                Rule::habit(
                    "carries-into-nonce",
                    "a counter that overflows adds one to the nonce's first word",
                ),
                Rule::habit("panics-at-the-end", "reaching the last block of 2^32 is a panic"),
            ]);
        }
        rules
    }

    fn classes(self) -> Vec<Class> {
        let mut classes = vec![
            Class::ordinary(
                "ordinary",
                "The input is ordinary, so a wrong answer loses or exposes real data.",
            ),
            Class::odd(
                "far-position",
                "The data lies over 4 GiB into the keystream, where a position of 32 bits is cut short.",
            ),
            Class::odd(
                "past-the-end",
                "The block counter overflows. Going on uses a keystream twice, which exposes both plaintexts.",
            ),
            Class::odd(
                "last-blocks",
                "The data reaches the keystream's last four blocks, which a library may keep back.",
            ),
            Class::odd("no-data", "There is nothing to encrypt, so at most the seek can fail."),
            wrong_key_length(),
            Class::odd(
                "wrong-nonce-length",
                "The nonce is of no defined length. Accepting it can make two nonces one.",
            ),
        ];
        match self {
            Design::ChaCha => classes.push(Class::odd(
                "wide-counter",
                "With a nonce of 8 or 24 bytes the counter has room past 2^32 blocks. A library may stop there, but not start again.",
            )),
            Design::AesCtr => classes.extend([
                Class::odd(
                    "counter-carry",
                    "The counter carries out of its lowest 32 bits, which is all that fast code adds to.",
                ),
                Class::odd(
                    "counter-wraps",
                    "The counter passes from all ones to zero, and the rest of its block must stay as it is.",
                ),
            ]),
        }
        classes
    }
}
