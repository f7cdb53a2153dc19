//! Keys in both standards, and how generators change byte strings of a fixed length.

use crate::source::Source;
use crate::spec::Field;

#[derive(Clone)]
pub struct KeyPair {
    pub public: Vec<u8>,
    /// In its expanded form.
    pub secret: Vec<u8>,
}

impl KeyPair {
    /// As `generate-key` answers.
    pub fn joined(&self) -> Vec<u8> {
        [self.public.as_slice(), &self.secret].concat()
    }
}

/// A secret key is stored either in the standard's encoding or as the seed that it came from.
pub fn key_form_field() -> Field {
    Field::choice("key_form", &["expanded", "seed"])
}

pub const EXPANDED: usize = 0;
pub const SEED: usize = 1;

/// `bytes`, with the rest of the fuzzer's input in place of their start.
pub fn overlaid(bytes: &[u8], source: &mut Source) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    bytes.iter_mut().zip(source.rest()).for_each(|(byte, read)| *byte = *read);
    bytes
}

/// `bytes`, which aren't empty, cut or padded to another length.
pub fn resized(bytes: &[u8], source: &mut Source) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    let length = source.roll(&[0, bytes.len() - 1, bytes.len() + 1, bytes.len() + 32]);
    bytes.resize(length, 0);
    bytes
}

/// A position below `count`. Loops go wrong at their ends, so those come more often.
pub fn position(count: usize, source: &mut Source) -> usize {
    match source.dice.u8(..8) {
        0 => 0,
        1 => count - 1,
        _ => source.dice.usize(..count),
    }
}
