//! Seeks to where counters carry, wrap and run out.

use super::spec::{COUNTERS, Design, RESEEK, RESUME, Request, STREAM, digits};
use crate::case::Case;
use crate::primitives::cipher::aes::{self, Counter};
use crate::primitives::cipher::common::nearly_always_of;
use crate::primitives::hash::streaming;
use crate::source::Source;

pub fn case(design: Design, route: u16, source: &mut Source) -> Case {
    let (shape, block) = (source.below(10), design.block());
    // The widest vector paths take 1 KiB at a time.
    let data = match shape {
        0 => source.rest().to_vec(),
        1 => source.blocks(256, 128),
        _ => source.blocks(block, 1024),
    };
    let start = position(design, shape, data.len(), source);
    let (key, mut nonce, variant) = match design {
        Design::ChaCha => (
            nearly_always_of(&[32], source),
            nearly_always_of(&[12, 12, 12, 12, 24, 8], source),
            source.roll(&[0, 0, 0, 0, 0, 0, 1, 2]),
        ),
        Design::AesCtr => {
            // Only a counter of 32 bits can run out, and an adapter need offer the rarer ones for one size of key.
            let variant = source.roll(if matches!(shape, 6..9) {
                &[0, 2, 2, 5]
            } else {
                &[0, 0, 0, 0, 0, 1, 2, 3, 4, 5]
            });
            let key = nearly_always_of(if variant == 0 { aes::KEY_LENGTHS } else { &[16] }, source);
            (key, nearly_always_of(&[aes::BLOCK], source), variant)
        }
    };
    if let (Design::AesCtr, Ok(initial)) = (design, nonce.as_slice().try_into())
        && source.dice.u8(..3) == 0
    {
        let within = start / block as u64 + source.dice.u64(..=(data.len() / block) as u64);
        nonce = about_to_carry(COUNTERS[variant], initial, within, source).to_vec();
    }
    let chunks = match route {
        STREAM => streaming::pieces(block, source),
        // Each piece costs a new cipher, so there are few.
        RESUME => vec![source.dice.usize(..=2 * block), source.dice.usize(..=data.len()).max(data.len() / 4)],
        _ => Vec::new(),
    };
    let earlier = match route {
        RESEEK if source.dice.bool() => start.saturating_add_signed(source.dice.i64(-130..130)),
        RESEEK => position(design, source.dice.usize(..10), 1, source),
        _ => 0,
    };
    Request { key: &key, nonce: &nonce, position: &digits(start), data: &data, variant }
        .case(&chunks, &digits(earlier))
}

fn position(design: Design, shape: usize, length: usize, source: &mut Source) -> u64 {
    let (block, end, length) = (design.block() as u64, design.short_keystream(), length as u64);
    let dice = &mut source.dice;
    let nudge = match dice.u8(..4) {
        0 => 0,
        1 => dice.i64(-1..=1),
        2 => dice.i64(-5..=5) * block as i64,
        _ => dice.i64(-5 * block as i64..=2 * block as i64),
    };
    match shape {
        0 | 1 => 0,
        2 | 3 => dice.u64(..20 * block),
        4 => dice.u64(..end),
        // Across a power of two, where a narrow counter or position would overflow.
        5 => (1u64 << dice.u32(8..end.ilog2())).saturating_sub(dice.u64(..=length)),
        6 => (end - length).saturating_add_signed(nudge),
        7 => end.saturating_add_signed(nudge),
        8 => (end << dice.u32(..63 - end.ilog2())) + dice.u64(..2 * block),
        _ => block * dice.u64(..64),
    }
}

/// A first counter block from which the one at `index` has its lowest bytes all ones.
fn about_to_carry(counter: Counter, initial: [u8; 16], index: u64, source: &mut Source) -> [u8; 16] {
    let ones = u128::MAX >> (128 - source.roll(&[8, 16, 32, 32, 64, 64, 96, 128, 128]));
    let initial = counter.read(initial);
    counter.write(initial & !ones | ones.wrapping_sub(index.into()) & ones)
}
