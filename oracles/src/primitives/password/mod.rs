//! Password hashing: PBKDF2, scrypt and Argon2, at costs that a search can bear.

mod argon2;
mod pbkdf2;
mod scrypt;

use self::argon2::Argon2;
use self::pbkdf2::{Pbkdf2, derive};
use self::scrypt::Scrypt;
use crate::outcome::Outcome;
use crate::primitive::{Primitive, Reading};
use crate::source::Source;
use crate::spec::Class;

pub fn all() -> Vec<Box<dyn Primitive>> {
    vec![
        Box::new(Pbkdf2::over("sha1", derive::<sha1::Sha1>)),
        Box::new(Pbkdf2::over("sha224", derive::<sha2::Sha224>)),
        Box::new(Pbkdf2::over("sha256", derive::<sha2::Sha256>)),
        Box::new(Pbkdf2::over("sha384", derive::<sha2::Sha384>)),
        Box::new(Pbkdf2::over("sha512", derive::<sha2::Sha512>)),
        Box::new(Scrypt::new()),
        Box::new(Argon2::new()),
    ]
}

/// The model answers up to this many times what a search can afford, which covers imported vectors.
const PATIENCE: u128 = 32;

/// A case that costs too much for the model. Subjects can still be set against each other on it.
struct Unworked;

impl Reading for Unworked {
    fn class(&self) -> &'static str {
        "high-cost"
    }

    fn expected(&self, _rule: usize) -> Option<Outcome> {
        None
    }
}

fn ordinary() -> Class {
    Class::ordinary(
        "ordinary",
        "The input is ordinary, so a wrong answer locks users out or weakens their keys.",
    )
}

fn empty_output() -> Class {
    Class::odd("empty-output", "No output is asked for, which a library may give or refuse.")
}

/// A password or a salt: empty, beside the length of a hash's block, or long. With a shape of 0, the fuzzer's bytes.
fn text(shape: usize, block: usize, source: &mut Source) -> Vec<u8> {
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
