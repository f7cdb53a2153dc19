//! Between natural numbers and text, and between them and IEEE 754's binary formats.

use super::division::divide;
use super::natural::Natural;

/// In lower case, with no leading zero but that of "0".
pub fn to_text(number: &Natural, radix: u32) -> Vec<u8> {
    let (per_limb, radix) = (digits_per_limb(radix), u64::from(radix));
    let divisor = Natural::small(radix.pow(per_limb));
    let (mut left, mut text) = (number.clone(), Vec::new());
    while !left.is_zero() {
        let step = divide(&left, &divisor);
        let mut digits = step.remainder.limb(0);
        for _ in 0..per_limb {
            text.push(b"0123456789abcdefghijklmnopqrstuvwxyz"[(digits % radix) as usize]);
            digits /= radix;
        }
        left = step.quotient;
    }
    text.resize(text.iter().rposition(|&digit| digit != b'0').map_or(1, |last| last + 1), b'0');
    text.reverse();
    text
}

/// Digits may be in either case, and none at all make zero. `None` if anything else is there.
pub fn from_text(text: &[u8], radix: u32) -> Option<Natural> {
    let mut number = Natural::ZERO;
    for chunk in text.chunks(digits_per_limb(radix) as usize) {
        let mut value = 0;
        for &byte in chunk {
            value = value * u64::from(radix) + u64::from(char::from(byte).to_digit(radix)?);
        }
        let scale = Natural::small(u64::from(radix).pow(chunk.len() as u32));
        number = number.times(&scale).plus(&Natural::small(value));
    }
    Some(number)
}

fn digits_per_limb(radix: u32) -> u32 {
    u64::MAX.ilog(radix.into())
}

pub struct Format {
    pub bytes: usize,
    /// Of the significand, with its implied bit.
    pub precision: usize,
    /// The largest finite number has this many bits.
    pub most_bits: usize,
}

pub const F64: Format = Format { bytes: 8, precision: 53, most_bits: 1024 };
pub const F32: Format = Format { bytes: 4, precision: 24, most_bits: 128 };

impl Format {
    /// The encoding of the nearest number of the format, or of infinity.
    pub fn encode(&self, number: &Natural) -> Vec<u8> {
        let (rounded, fraction_bits) = (self.round(number), self.precision - 1);
        let bias = self.most_bits as u64 - 1;
        let encoding = match rounded.bits() {
            0 => 0,
            bits if bits > self.most_bits => (2 * bias + 1) << fraction_bits,
            bits => {
                let significand = rounded.shifted_left(self.precision).shifted_right(bits);
                (bias + bits as u64 - 1) << fraction_bits | significand.low_bits(fraction_bits).limb(0)
            }
        };
        encoding.to_be_bytes()[8 - self.bytes..].to_vec()
    }

    /// To the format's precision, however large the number is. A tie goes to the even significand.
    pub fn round(&self, number: &Natural) -> Natural {
        let dropped = number.bits().saturating_sub(self.precision);
        let kept = number.shifted_right(dropped);
        let (twice_lost, unit) = (number.low_bits(dropped).shifted_left(1), Natural::power_of_two(dropped));
        let goes_up = twice_lost > unit || (twice_lost == unit && kept.bit(0));
        kept.plus(&Natural::small(goes_up.into())).shifted_left(dropped)
    }

    /// The first bit that is dropped is set, and so are none of the next eight: it is a tie, or close above one.
    pub fn is_near_tie(&self, number: &Natural) -> bool {
        let dropped = number.bits().saturating_sub(self.precision);
        dropped > 0 && number.shifted_left(9).shifted_right(dropped).limb(0) & 0x1ff == 0x100
    }
}

/// The magnitude of a finite float, less its fraction.
pub fn whole_part(float: f64) -> Natural {
    let fraction_bits = F64.precision - 1;
    let biased_exponent = (float.abs().to_bits() >> fraction_bits) as usize;
    let significand = float.to_bits() & ((1 << fraction_bits) - 1) | 1 << fraction_bits;
    Natural::small(significand).shifted_left(biased_exponent).shifted_right(F64.most_bits - 1 + fraction_bits)
}
