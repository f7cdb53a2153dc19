//! Scalars at the edges of windows, limbs and the modulus.

use dissent_curves::BigUint;

use crate::secret::{Fixed, random_bytes};
use crate::source::Source;

/// Kinds of secret scalar, for [`secret`].
pub const SECRETS: &[Fixed] = &[
    Fixed { name: "random", shape: |_| {} },
    Fixed { name: "small", shape: |secret| secret[..31].fill(0) },
    Fixed { name: "all-ones", shape: |secret| secret.fill(0xff) },
];

/// Brings 32 bytes below both curves' orders, and off zero.
pub fn secret(bytes: &[u8]) -> Vec<u8> {
    let mut scalar = bytes.to_vec();
    (scalar[0], scalar[31]) = (scalar[0] & 0x1f, scalar[31] | u8::from(scalar[31] == 0));
    scalar
}

/// The low `length` bytes, big-endian.
pub fn encode(number: &BigUint, length: usize) -> Vec<u8> {
    let mut bytes = number.to_bytes_le();
    bytes.resize(length, 0);
    bytes.reverse();
    bytes
}

pub fn word(number: &BigUint) -> Vec<u8> {
    encode(number, 32)
}

pub fn random(order: &BigUint, dice: &mut fastrand::Rng) -> BigUint {
    BigUint::from_bytes_be(&random_bytes(48, dice)) % order
}

/// Any scalar below the order, zero among them.
pub fn in_range(order: &BigUint, source: &mut Source) -> BigUint {
    let number = |value: u32| BigUint::from(value);
    let scalar = match source.dice.u8(..16) {
        0 | 1 => number(source.roll(&[0, 0, 1, 2, 3])),
        2 => order - number(source.dice.u32(1..4)),
        3 => (order >> 1) + number(source.dice.u32(..2)),
        4 => (number(1) << source.dice.u32(1..255)) - number(source.dice.u32(..2)),
        5 => BigUint::from_bytes_be(&[(); 32].map(|()| source.roll(&[0, 0, 0xff, 0xff, 0x80, 0x7f, 1]))),
        // Libraries split a scalar in two by a cube root of one, so its small multiples leave a half empty.
        6 => {
            let root = number(source.roll(&[5, 7])).modpow(&(order / 3u32), order);
            root * source.dice.u32(1..4) + source.dice.u32(..2)
        }
        _ => BigUint::from_bytes_be(&source.array::<32>()),
    };
    scalar % order
}

/// The order or more, and mostly a second name for `scalar`.
pub fn out_of_range(order: &BigUint, scalar: &BigUint, source: &mut Source) -> Vec<u8> {
    match source.dice.u8(..8) {
        0 => vec![0xff; 32],
        1 => word(&(order + source.dice.u32(..2))),
        2 if (scalar + order * 2u32).bits() <= 256 => word(&(scalar + order * 2u32)),
        _ => word(&(scalar + order)),
    }
}

/// The value with a byte or so too few or too many, at either end.
pub fn wrong_length(bytes: &[u8], source: &mut Source) -> Vec<u8> {
    match source.dice.u8(..6) {
        0 => Vec::new(),
        1 => bytes.iter().skip(1).copied().collect(),
        2 => bytes[..source.dice.usize(..bytes.len().max(1))].to_vec(),
        3 => [&[0], bytes].concat(),
        _ => [bytes, &source.one_of(&[1, 1, 32])].concat(),
    }
}

/// An encoding that is wrong about once in `rarity`.
pub fn any(order: &BigUint, rarity: u8, source: &mut Source) -> Vec<u8> {
    let scalar = in_range(order, source);
    match source.dice.u32(..3 * u32::from(rarity)) {
        0 => wrong_length(&word(&scalar), source),
        1 | 2 => out_of_range(order, &scalar, source),
        _ => word(&scalar),
    }
}
