//! What the password hashes share.

use crate::outcome::Outcome;
use crate::primitive::Reading;
use crate::source::Source;
use crate::spec::Class;

/// The model answers up to this many times what a search can afford, which covers imported vectors.
pub const PATIENCE: u128 = 32;

/// A case that costs too much for the model. Subjects can still be set against each other on it.
pub struct Unworked;

impl Reading for Unworked {
    fn class(&self) -> &'static str {
        "high-cost"
    }

    fn expected(&self, _rule: usize) -> Option<Outcome> {
        None
    }
}

pub fn ordinary() -> Class {
    Class::ordinary(
        "ordinary",
        "The input is ordinary, so a wrong answer locks users out or weakens their keys.",
    )
}

pub fn empty_output() -> Class {
    Class::odd("empty-output", "No output is asked for, which a library may give or refuse.")
}

/// A password or a salt: empty, beside the length of a hash's block, or long. With a shape of 0, the fuzzer's bytes.
pub fn text(shape: usize, block: usize, source: &mut Source) -> Vec<u8> {
    match shape {
        0 => source.rest().to_vec(),
        1 => Vec::new(),
        2 => source.one_of(&[block - 1, block, block + 1, 2 * block, 255, 256, 257]),
        3 => source.blocks(block, 128),
        // Code that takes a C string stops here.
        4 => [source.up_to(8), vec![0], source.up_to(8)].concat(),
        _ => source.up_to(32),
    }
}
