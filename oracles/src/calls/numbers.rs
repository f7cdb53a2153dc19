//! Numbers on which code tends to go wrong.

use fastrand::Rng;

/// The bits of an integer of this width.
pub fn integer(dice: &mut Rng, bits: u8, is_signed: bool) -> u128 {
    let width = u32::from(bits);
    let bit = |dice: &mut Rng| 1_u128 << dice.u32(..width);
    let magnitude = match dice.u8(..32) {
        0..6 => dice.u128(..3),
        6..12 => dice.u128(..10),
        12..16 => dice.u128(..70),
        16..18 => dice.u128(..400),
        18 => dice.u128(..3000),
        19..21 => beside(1_u128.checked_shl(8 << dice.u32(..5) >> dice.u32(..2)).unwrap_or(0), dice),
        21..23 => beside(bit(dice), dice),
        // Rounding and carries turn on a few bits far apart.
        23..26 => bit(dice) | bit(dice) | if dice.bool() { bit(dice) } else { 1 },
        26 => beside(10_u128.pow(dice.u32(..=width * 3 / 10)), dice),
        27 => beside(1 << (width - u32::from(dice.bool())).min(127), dice),
        28 => u128::MAX,
        29 => dice.u128(..),
        _ => dice.u128(..) >> (128 - dice.u32(1..=width)),
    };
    let is_negative = is_signed && dice.u8(..3) == 0;
    truncate(if is_negative { magnitude.wrapping_neg() } else { magnitude }, bits)
}

/// A length, a capacity or a count. The largest are mostly refused at once, and those between exhaust the machine.
pub fn size(dice: &mut Rng, bits: u8) -> u128 {
    let size = match dice.u8(..64) {
        0..28 => dice.u128(..5),
        28..44 => dice.u128(..18),
        44..52 => dice.u128(..70),
        52..59 => beside(1 << dice.u32(3..9), dice),
        59..62 => dice.u128(..1100),
        _ if bits < 64 => dice.u128(..300),
        62 => u128::MAX - dice.u128(..2),
        _ => beside(1 << (bits - 1), dice) + 1,
    };
    truncate(size, bits)
}

pub fn mutate_integer(number: u128, dice: &mut Rng, bits: u8) -> u128 {
    let changed = match dice.u8(..8) {
        0..3 => beside(number, dice),
        3 => number.wrapping_add(dice.u128(..33)).wrapping_sub(16),
        4 => number << 1,
        5 => number >> 1,
        // Mostly within its own magnitude, as it may be a size.
        _ => number ^ 1 << dice.u32(..(u128::BITS - number.leading_zeros() + 2).min(bits.into())),
    };
    truncate(changed, bits)
}

/// The bits of a float of this width.
pub fn float(dice: &mut Rng, bits: u8) -> u128 {
    const ODD: [f64; 12] = [
        0.0,
        f64::NAN,
        f64::INFINITY,
        f64::MAX,
        f64::MIN_POSITIVE,
        f64::EPSILON,
        5e-324,
        f32::MAX as f64,
        f32::MIN_POSITIVE as f64,
        0.1,
        0.5,
        1.0,
    ];
    let magnitude = match dice.u8(..8) {
        0..2 => ODD[dice.usize(..ODD.len())],
        2..4 => integer(dice, 64, false) as f64,
        4 => f64::from(dice.u16(..2000)) / [2.0, 10.0, 100.0, 1000.0][dice.usize(..4)],
        5 => f64::from(dice.u8(1..10)) * 10_f64.powi(dice.i32(-25..40)),
        6 => dice.f64(),
        _ => return truncate(dice.u128(..), bits),
    };
    let number = if dice.u8(..3) == 0 { -magnitude } else { magnitude };
    if bits == 32 { (number as f32).to_bits().into() } else { number.to_bits().into() }
}

pub fn character(dice: &mut Rng) -> char {
    const ODD: &str = "\0\t\n\r\u{7f}\u{80}\u{a0}\u{ad}éßİıſ\u{301}\u{3a3}\u{5d0}\u{627}\u{660}\u{1100}\u{200b}\u{200d}\u{2028}\u{212a}€\u{3000}\u{3002}中\u{ac00}\u{d7ff}\u{e000}\u{fb01}\u{fe0f}\u{feff}\u{ff0e}\u{ff21}\u{fffd}\u{ffff}\u{10000}\u{1f1e6}\u{1f600}\u{10ffff}";
    match dice.u8(..16) {
        0..9 => dice.char(' '..='~'),
        9 => dice.char('\0'..='\u{ff}'),
        10..12 => dice.choice(ODD.chars().collect::<Vec<_>>()).unwrap_or_default(),
        12..14 => dice.char('\u{80}'..='\u{3400}'),
        14 => dice.char('\u{a000}'..='\u{1ffff}'),
        _ => dice.char(..),
    }
}

pub fn truncate(number: u128, bits: u8) -> u128 {
    number & (u128::MAX >> (u128::BITS - u32::from(bits)))
}

fn beside(number: u128, dice: &mut Rng) -> u128 {
    number.wrapping_add(dice.u128(..3)).wrapping_sub(1)
}
