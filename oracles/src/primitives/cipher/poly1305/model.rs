//! Poly1305 as in RFC 8439, and the making of a message on which its sum comes out as we choose.

use super::residue::Residue;
use crate::source::Source;

pub const BLOCK: usize = 16;

pub struct Key {
    r: Residue,
    s: u128,
}

impl Key {
    pub fn new(key: &[u8; 32]) -> Self {
        let [r, s] = [0, 1].map(|half| u128::from_le_bytes(key.as_chunks().0[half]));
        Key { r: Residue::new(r & 0x0ffffffc_0ffffffc_0ffffffc_0fffffff, 0), s }
    }

    /// The accumulator after the message.
    pub fn sum(&self, message: &[u8]) -> Residue {
        message.chunks(BLOCK).fold(Residue::ZERO, |sum, block| (sum + number_of(block)) * self.r)
    }

    pub fn finish(&self, sum: Residue) -> [u8; BLOCK] {
        sum.parts().0.wrapping_add(self.s).to_le_bytes()
    }

    /// Rewrites the two whole blocks that end at `end`, so that the message's sum is at an edge of the arithmetic.
    pub fn steer(&self, message: &mut [u8], end: usize, source: &mut Source) {
        let (before, rest) = message.split_at_mut(end - 2 * BLOCK);
        let (free, after) = rest.split_at_mut(2 * BLOCK);
        let (earlier, inverse) = (self.sum(before), self.r.inverse());
        let undo = |sum: Residue, block: &[u8]| sum * inverse - number_of(block);
        let wanted = after.chunks(BLOCK).rev().fold(edge(source), undo);
        // One solution in four has the top bits of a whole block, so the first block is rolled until it does.
        for _ in 0..32 {
            let solution = wanted * inverse - (earlier + number_of(&free[..BLOCK])) * self.r;
            if let (block, 1) = solution.parts() {
                return free[BLOCK..].copy_from_slice(&block.to_le_bytes());
            }
            source.dice.fill(&mut free[..BLOCK]);
        }
    }
}

/// A block with a byte of 1 after it.
fn number_of(block: &[u8]) -> Residue {
    match block.try_into() {
        Ok(whole) => Residue::new(u128::from_le_bytes(whole), 1),
        Err(_) => Residue::new(block.iter().rev().fold(1, |number, &byte| number << 8 | u128::from(byte)), 0),
    }
}

/// Beside zero, the prime or a multiple of 2^128, or else with limbs that are full or empty.
fn edge(source: &mut Source) -> Residue {
    let (small, high) = (source.dice.u128(..6), source.dice.u8(..4));
    match source.dice.u8(..6) {
        0 | 1 => Residue::new(small, 0),
        2 => Residue::new(u128::MAX - 5 - small, 3),
        3 => Residue::new(source.roll(&[small, u128::MAX - small]), high),
        _ => Residue::new(extreme_limbs(source), high),
    }
}

/// A number of which most limbs are about to carry or to borrow, in one of the radices that libraries use.
pub fn extreme_limbs(source: &mut Source) -> u128 {
    let width = source.roll(&[26, 26, 32, 44, 64]);
    let full = (1 << width) - 1;
    let mut number = 0;
    for shift in (0..128).step_by(width) {
        let any = source.dice.u128(..=full);
        number |= source.roll(&[0, 1, full, full, full, full - 1, full - 4, any]) << shift;
    }
    number
}
