//! Numbers on which carries run far, and estimates go wrong.

use fastrand::Rng;

use super::natural::{LIMB_BITS, Natural};

/// Half limbs are here for the libraries and processors whose limbs have 32 bits.
const EDGE_LIMBS: [u64; 12] = [
    0,
    0,
    1,
    2,
    u64::MAX,
    u64::MAX,
    u64::MAX,
    u64::MAX - 1,
    1 << 63,
    (1 << 63) - 1,
    u32::MAX as u64,
    u64::MAX << 32,
];

/// A number of at most `bits` bits, and usually about so many.
pub fn number(bits: usize, dice: &mut Rng) -> Natural {
    let number = match dice.u8(..16) {
        0..3 => return random(bits, dice),
        3..10 => limbs(bits, dice, |dice| EDGE_LIMBS[dice.usize(..EDGE_LIMBS.len())]),
        10..13 => limbs(bits, dice, |dice| match dice.u8(..4) {
            0 => dice.u64(..),
            _ => EDGE_LIMBS[dice.usize(..EDGE_LIMBS.len())],
        }),
        13 => beside(&Natural::power_of_two(bits.saturating_sub(1)), dice),
        14 => beside(&Natural::all_ones(bits), dice),
        _ => Natural::all_ones(bits).shifted_left(dice.usize(..=bits)),
    };
    number.low_bits(bits)
}

pub fn random(bits: usize, dice: &mut Rng) -> Natural {
    limbs(bits, dice, |dice| dice.u64(..)).low_bits(bits)
}

/// The number itself, or one within 2 of it.
pub fn beside(number: &Natural, dice: &mut Rng) -> Natural {
    let step = Natural::small([0, 1, 1, 2][dice.usize(..4)]);
    if dice.bool() { number.plus(&step) } else { number.minus(&step).unwrap_or_default() }
}

/// A size up to `most` bits: often that, and otherwise often at the edge of a limb.
pub fn size_up_to(most: usize, dice: &mut Rng) -> usize {
    let size = dice.usize(..=most);
    match dice.u8(..8) {
        0..3 => most,
        3..5 => size.next_multiple_of(LIMB_BITS).min(most),
        5 => (size.next_multiple_of(LIMB_BITS) + dice.usize(..3)).saturating_sub(1).min(most),
        _ => size,
    }
}

/// Of any size up to `most` bits.
pub fn up_to(most: usize, dice: &mut Rng) -> Natural {
    number(size_up_to(most, dice), dice)
}

fn limbs(bits: usize, dice: &mut Rng, limb: fn(&mut Rng) -> u64) -> Natural {
    Natural::from_limbs((0..bits.div_ceil(LIMB_BITS)).map(|_| limb(dice)).collect())
}
