//! AES in cipher block chaining mode, as in NIST SP 800-38A, with the padding of PKCS #7 or with none.

use super::aes::{self, Aes, BLOCK};
use crate::case::Case;
use crate::outcome::{Outcome, Status};
use crate::primitive::{Example, Filler, Primitive, Reading};
use crate::primitives::cipher::common::{nearly_always_of, wrong_key_length, xor_into};
use crate::primitives::encoding::Buffered;
use crate::primitives::examples;
use crate::primitives::hash::streaming;
use crate::primitives::settled::Settled;
use crate::secret::{Secret, random_bytes};
use crate::source::Source;
use crate::spec::{Class, Field, Operation, Rule, Spec};

pub struct Cbc {
    spec: Spec,
    secrets: [Secret; 2],
}

const ENCRYPT: u16 = 0;
const DECRYPT: u16 = 1;

const STREAM: u16 = 1;
const SLICE: u16 = 2;

const IV_CUT_TO_LENGTH: usize = 1;

const TEXT: usize = 2;
const CAPACITY: usize = 5;

/// The fields that decide the answer.
#[derive(Clone, Copy)]
struct Request<'a> {
    operation: u16,
    key: &'a [u8],
    iv: &'a [u8],
    text: &'a [u8],
    is_padded: bool,
}

fn operation(name: &str, weight: u8, text: &str) -> Operation {
    let fields = [
        Field::bytes("key"),
        Field::bytes("iv"),
        Field::bytes(text),
        Field::choice("padding", &["pkcs7", "none"]),
        Field::numbers("chunks").only_on(&["stream"]),
        Field::number("capacity").only_on(&["slice"]),
    ];
    Operation::new(name, weight, fields).with_routes(&["plain", "stream", "slice"])
}

fn classes() -> Vec<Class> {
    vec![
        Class::ordinary("ordinary", "The input is ordinary, so a wrong answer loses or exposes real data."),
        Class::odd(
            "zero-padding",
            "The last byte is zero, though there is always padding. Accepting it passes damage off as data.",
        ),
        Class::odd(
            "over-long-padding",
            "The last byte counts more than a block. Accepting it cuts off data, or reads before the buffer.",
        ),
        Class::odd(
            "uneven-padding",
            "The bytes of the padding differ. Accepting them gives one plaintext many ciphertexts.",
        ),
        Class::odd("empty-ciphertext", "There is no block, and so no padding to remove."),
        Class::odd("partial-block", "The text ends within a block. Accepting it drops or makes up bytes."),
        Class::odd("short-buffer", "The caller's buffer can't hold every block, so the call may refuse."),
        wrong_key_length(),
        Class::odd("wrong-iv-length", "The IV isn't one block. Accepting it drops or makes up a part of it."),
    ]
}

impl Cbc {
    pub fn new() -> Self {
        let spec = Spec {
            name: "aes-cbc".to_owned(),
            about: "AES in CBC mode, as in NIST SP 800-38A, with the padding of PKCS #7 or none".to_owned(),
            operations: vec![operation("encrypt", 1, "plaintext"), operation("decrypt", 2, "ciphertext")],
            rules: vec![
                Rule::profile("standard", "whole blocks, with from 1 to 16 bytes of padding, each checked"),
                Rule::habit("iv-cut-to-length", "a long IV is cut to a block, and a short one is a panic"),
            ],
            classes: classes(),
        };
        let secrets = [
            Secret::key(ENCRYPT, 32, |key| Request::encryption(key, &[1; 64]).case(&[], 0)),
            Secret {
                field: TEXT,
                ..Secret::key(ENCRYPT, 64, |text| Request::encryption(&[1; 32], text).case(&[], 0))
            },
        ];
        Cbc { spec, secrets }
    }
}

impl Primitive for Cbc {
    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn generate(&self, operation: u16, route: u16, source: &mut Source) -> Case {
        let shape = source.below(12);
        let is_padded = shape == 0 || source.dice.u8(..4) > 0;
        let (key, iv) = (nearly_always_of(aes::KEY_LENGTHS, source), nearly_always_of(&[BLOCK], source));
        let mut text = if shape == 0 { source.rest().to_vec() } else { source.blocks(BLOCK, 1024) };
        if shape > 1 && (operation == DECRYPT || !is_padded) {
            text.truncate(text.len() / BLOCK * BLOCK);
            if operation == DECRYPT && is_padded {
                end_with(&last_block(shape, source), &key, &iv, &mut text);
            }
        }
        let request = Request { operation, key: &key, iv: &iv, text: &text, is_padded };
        let chunks = if route == STREAM { streaming::pieces(BLOCK, source) } else { Vec::new() };
        let capacity = match source.dice.u8(..4) {
            _ if route != SLICE => 0,
            0 => request.room().saturating_sub(source.dice.usize(1..=BLOCK + 1)),
            1 => request.room() + source.dice.usize(1..=2 * BLOCK),
            _ => request.room(),
        };
        request.case(&chunks, capacity)
    }

    fn read<'a>(&self, case: &'a Case) -> Box<dyn Reading + 'a> {
        let request = Request::of(case);
        let is_short = case.route() == SLICE && case.number_at(CAPACITY) < request.room();
        Box::new(Buffered { reading: request.settle(), misfit: is_short.then_some("short-buffer") })
    }

    fn examples(&self) -> Vec<Example> {
        let both_ways = |example: Example| {
            let request = Request::of(&example.case);
            let back = Request { operation: DECRYPT, text: &example.answer.bytes, ..request };
            let back = Example { case: back.case(&[], 0), answer: Outcome::ok(request.text) };
            [example, back]
        };
        examples::of(&self.spec).into_iter().flat_map(both_ways).collect()
    }

    fn honest(&self, operation: u16, size: usize, dice: &mut fastrand::Rng) -> Case {
        let (key, text) = (random_bytes(32, dice), random_bytes(size, dice));
        let request = Request::encryption(&key, &text);
        let encrypted = request.settle().expected(0).expect("there is a model").bytes;
        Request { operation, text: if operation == ENCRYPT { &text } else { &encrypted }, ..request }
            .case(&[], 0)
    }

    fn secrets(&self) -> &[Secret] {
        &self.secrets
    }

    fn filler(&self) -> Option<Filler> {
        Some(Filler::Generated)
    }

    /// A decryption without its first block, which then serves as the IV.
    fn simpler(&self, case: &Case) -> Vec<Case> {
        let Request { operation, text, .. } = Request::of(case);
        let blocks = if operation == DECRYPT { text.len() / BLOCK } else { 0 };
        let from = |block: usize| {
            let (before, rest) = text.split_at(block * BLOCK);
            case.with_field(1, &before[before.len() - BLOCK..]).with_field(TEXT, rest)
        };
        let cuts = [blocks.saturating_sub(1), blocks / 2];
        cuts.into_iter().filter(|&block| block > 0).map(from).collect()
    }
}

impl<'a> Request<'a> {
    fn of(case: &'a Case) -> Self {
        let [key, iv, text] = [0, 1, TEXT].map(|at| case.field(at));
        Request { operation: case.operation(), key, iv, text, is_padded: case.number_at(3) == 0 }
    }

    fn encryption(key: &'a [u8], text: &'a [u8]) -> Self {
        Request { operation: ENCRYPT, key, iv: &[7; BLOCK], text, is_padded: true }
    }

    fn case(self, chunks: &[usize], capacity: usize) -> Case {
        let case = Case::new(self.operation).bytes(self.key).bytes(self.iv).bytes(self.text);
        case.number(usize::from(!self.is_padded)).numbers(chunks).number(capacity)
    }

    /// The length of the text with its padding.
    fn room(self) -> usize {
        match self.operation {
            ENCRYPT if self.is_padded => (self.text.len() + 1).next_multiple_of(BLOCK),
            _ => self.text.len(),
        }
    }

    fn settle(self) -> Settled {
        let Some(aes) = aes::with_key(self.key) else { return Settled::rejected("wrong-key-length") };
        if self.iv.len() != BLOCK {
            let cut = self.iv.get(..BLOCK).and_then(|iv| Request { iv, ..self }.settle().expected(0));
            return Settled::rejected("wrong-iv-length")
                .but_under(IV_CUT_TO_LENGTH, cut.unwrap_or(Status::Panic.into()));
        }
        if !self.room().is_multiple_of(BLOCK) {
            return Settled::rejected("partial-block");
        }
        let mut buffer = self.text.to_vec();
        if self.operation == ENCRYPT {
            buffer.resize(self.room(), (self.room() - self.text.len()) as u8);
            encrypt(&*aes, self.iv, &mut buffer);
            return Settled::ok("ordinary", buffer);
        }
        aes.decrypt(&mut buffer);
        xor_into(&mut buffer, &[self.iv, self.text].concat());
        if self.is_padded { unpad(buffer) } else { Settled::ok("ordinary", buffer) }
    }
}

fn encrypt(aes: &dyn Aes, iv: &[u8], buffer: &mut [u8]) {
    let mut previous = iv;
    for block in buffer.chunks_mut(BLOCK) {
        xor_into(block, previous);
        aes.encrypt(block);
        previous = block;
    }
}

/// RFC 5652, section 6.3.
fn unpad(mut padded: Vec<u8>) -> Settled {
    let Some(&last) = padded.last() else { return Settled::rejected("empty-ciphertext") };
    match usize::from(last) {
        0 => Settled::rejected("zero-padding"),
        count if count > BLOCK => Settled::rejected("over-long-padding"),
        count if padded.ends_with(&vec![last; count]) => {
            padded.truncate(padded.len() - count);
            Settled::ok("ordinary", padded)
        }
        _ => Settled::rejected("uneven-padding"),
    }
}

/// The end of a padded plaintext, in whole blocks. The first shapes pad it wrongly.
fn last_block(shape: usize, source: &mut Source) -> Vec<u8> {
    let count = match shape {
        2 => 0,
        3 => source.roll(&[17, 17, 18, 32, 33, 128, 255]),
        _ => source.dice.usize(1..=BLOCK),
    };
    // Over-long padding is there in full, so that only its length is wrong.
    let mut end = source.filler(count.max(1).next_multiple_of(BLOCK));
    let start = end.len() - count.max(1);
    end[start..].fill(count as u8);
    match shape {
        4 => source.flip(&mut end[start..]),
        5 => end[start] ^= 1,
        // As ANSI X9.23 pads.
        6 => end[start..BLOCK - 1].fill(0),
        _ => {}
    }
    end
}

/// Adds the blocks that decrypt to `plaintext`. Any blocks are a ciphertext, so those before cost nothing.
fn end_with(plaintext: &[u8], key: &[u8], iv: &[u8], ciphertext: &mut Vec<u8>) {
    let mut end = plaintext.to_vec();
    if let Some(aes) = aes::with_key(key) {
        encrypt(&*aes, ciphertext.rchunks(BLOCK).next().unwrap_or(iv), &mut end);
    }
    ciphertext.extend(end);
}
