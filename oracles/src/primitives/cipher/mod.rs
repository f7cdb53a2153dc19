//! Encryption without authentication, and Poly1305: the parts from which the AEADs are made.

pub mod aes;
mod cbc;
pub mod chacha;
pub mod poly1305;
mod stream;

use self::cbc::Cbc;
use self::poly1305::Poly1305;
use self::stream::Stream;
use crate::primitive::Primitive;
use crate::source::Source;
use crate::spec::Class;

pub fn all() -> Vec<Box<dyn Primitive>> {
    vec![
        Box::new(Stream::chacha20()),
        Box::new(Stream::aes_ctr()),
        Box::new(Cbc::new()),
        Box::new(Poly1305::new()),
    ]
}

fn wrong_key_length() -> Class {
    Class::odd(
        "wrong-key-length",
        "The key is of no defined length. Accepting it drops or makes up a part of it.",
    )
}

/// Of one of the `defined` lengths, but for about one in 64.
fn nearly_always_of(defined: &[usize], source: &mut Source) -> Vec<u8> {
    match source.dice.u8(..64) {
        0 => source.one_of(&[0, 1, 8, 12, 15, 16, 17, 31, 33, 64]),
        _ => source.one_of(defined),
    }
}

fn xor_into(target: &mut [u8], mask: &[u8]) {
    target.iter_mut().zip(mask).for_each(|(byte, mask)| *byte ^= mask);
}
