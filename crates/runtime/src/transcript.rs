//! What a program's steps returned. Two sides agree if their transcripts are the same bytes.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::wire;

/// One step writes no more parts than this, so a value that is endless or holds itself comes to an end.
const MOST_PARTS: usize = 2048;
const DEEPEST: usize = 12;
/// Of longer text or bytes, the rest is written as a digest.
const LONGEST: usize = 16 << 10;

pub struct Transcript {
    pub(crate) bytes: Vec<u8>,
    /// The step in hand returned an error.
    pub(crate) is_refusal: bool,
    parts: usize,
    depth: usize,
    is_muted: bool,
    /// Both sides' version numbers, which are no behaviour.
    versions: &'static [&'static str],
}

impl Transcript {
    pub(crate) fn new(versions: &'static [&'static str]) -> Self {
        let bytes = Vec::with_capacity(256);
        Transcript { bytes, is_refusal: false, parts: 0, depth: 0, is_muted: false, versions }
    }

    /// Nothing more is written for this step.
    pub fn mute(&mut self) {
        self.word("_");
        self.is_muted = true;
    }

    /// Whether another value is worth looking at.
    pub fn has_room(&self) -> bool {
        self.parts < MOST_PARTS && self.depth < DEEPEST
    }

    pub fn unsigned(&mut self, number: u128) {
        self.number(wire::UNSIGNED, number);
    }

    pub fn signed(&mut self, number: i128) {
        self.number(if number < 0 { wire::NEGATIVE } else { wire::UNSIGNED }, number.unsigned_abs());
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.string(wire::BYTES, bytes);
    }

    pub fn text(&mut self, text: &str) {
        if self.versions.iter().any(|version| text.contains(version)) {
            let blank = |text: String, version: &&str| text.replace(version, "VERSION");
            return self.string(wire::TEXT, self.versions.iter().fold(text.to_owned(), blank).as_bytes());
        }
        self.string(wire::TEXT, text.as_bytes());
    }

    pub fn display(&mut self, value: &dyn fmt::Display) {
        let mut text = String::with_capacity(64);
        // The call itself has returned, so a panic here mustn't be laid to it.
        match catch_unwind(AssertUnwindSafe(|| fmt::write(&mut text, format_args!("{value}")))) {
            Ok(Ok(())) => self.text(&text),
            Ok(Err(fmt::Error)) => self.word("fmt::Error"),
            Err(_) => self.word("(panics when displayed)"),
        }
    }

    pub fn word(&mut self, word: &str) {
        self.name(wire::WORD, word);
    }

    pub fn label(&mut self, label: &str) {
        self.name(wire::LABEL, label);
    }

    /// `opening` ends in a bracket.
    pub fn open(&mut self, opening: &str) {
        self.name(wire::OPEN, opening);
        self.depth += 1;
    }

    pub fn close(&mut self) {
        self.depth -= 1;
        self.begin(wire::CLOSE);
    }

    /// An error. Which one it is, and its words, aren't compared.
    pub fn error(&mut self) {
        self.is_refusal |= self.parts == 0;
        self.word(wire::ERROR);
    }

    pub(crate) fn number(&mut self, tag: u8, number: u128) {
        if self.begin(tag) {
            wire::write_number(&mut self.bytes, number);
        }
    }

    pub(crate) fn kept(&mut self, output: u8) {
        self.bytes.extend([wire::KEPT, output]);
    }

    pub(crate) fn end_step(&mut self, was_called: bool) {
        self.bytes.push(if was_called { wire::CALLED } else { wire::SKIPPED });
        (self.parts, self.depth, self.is_muted) = (0, 0, false);
    }

    fn string(&mut self, tag: u8, bytes: &[u8]) {
        let (start, rest) = bytes.split_at(bytes.len().min(LONGEST));
        if self.begin(tag) {
            wire::write_bytes(&mut self.bytes, start);
            self.parts += start.len() / 64;
        }
        if !rest.is_empty() {
            self.label("digest of the rest");
            let mix = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
            self.unsigned(rest.iter().fold(rest.len() as u64, mix).into());
        }
    }

    fn name(&mut self, tag: u8, name: &str) {
        let name = &name.as_bytes()[..name.len().min(u8::MAX.into())];
        if self.begin(tag) {
            self.bytes.push(name.len() as u8);
            self.bytes.extend_from_slice(name);
        }
    }

    /// Whether the part is to be written.
    fn begin(&mut self, tag: u8) -> bool {
        self.parts += 1;
        let is_written = !self.is_muted && self.parts <= MOST_PARTS;
        if is_written {
            self.bytes.push(tag);
        }
        is_written
    }
}
