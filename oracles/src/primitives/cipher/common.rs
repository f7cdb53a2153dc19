//! What the ciphers share.

use crate::source::Source;
use crate::spec::Class;

pub fn wrong_key_length() -> Class {
    Class::odd(
        "wrong-key-length",
        "The key is of no defined length. Accepting it drops or makes up a part of it.",
    )
}

/// Of one of the `defined` lengths, but for about one in 64.
pub fn nearly_always_of(defined: &[usize], source: &mut Source) -> Vec<u8> {
    match source.dice.u8(..64) {
        0 => source.one_of(&[0, 1, 8, 12, 15, 16, 17, 31, 33, 64]),
        _ => source.one_of(defined),
    }
}

pub fn xor_into(target: &mut [u8], mask: &[u8]) {
    target.iter_mut().zip(mask).for_each(|(byte, mask)| *byte ^= mask);
}
