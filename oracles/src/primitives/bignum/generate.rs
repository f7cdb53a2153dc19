//! From the fuzzer's choices to a case: its sizes and its options.

use fastrand::Rng;

use super::builder::Builder;
use super::model::operand_count;
use super::natural::{LIMB_BITS, Natural};
use super::spec::*;
use crate::case::Case;
use crate::source::Source;

pub fn case(precision: Precision, operation: u16, source: &mut Source) -> Case {
    let shape = source.byte();
    let is_raw = shape == 0;
    let choices = if is_raw { 0 } else { usize::from(source.byte()) };
    // The widest have the most limbs to go wrong in, and the only long multiplications.
    let width_at = [0, 1, 2, 3, 4, 5, 6, 7, 0, 2, 3, 0, 6, 7, 6, 7][choices % 16];
    let width = (precision == Precision::Fixed).then_some(WIDTHS[width_at]);
    let option = choices / 16;
    let bits = width.unwrap_or_else(|| size(operation, &mut source.dice));

    let mut case = Case::new(operation);
    if is_raw {
        case = raw(case, width, source.rest());
    } else {
        let mut builder = Builder { bits, width, shape, dice: &mut source.dice };
        for field in builder.fields(operation, RADICES[radix_at(option)], option % 2 == 1) {
            case = case.bytes(&field);
        }
    }
    match operation {
        SHIFT_LEFT | SHIFT_RIGHT => {
            let amount = amount(bits, width.is_some(), &mut source.dice);
            case = match width {
                Some(_) => case.bytes(&Natural::small(amount).to_bytes()),
                None => case.number(amount as usize),
            };
        }
        TO_TEXT | FROM_TEXT => case = case.number(radix_at(option)),
        TO_FLOAT => case = case.number(option % 2),
        _ => {}
    }
    if width.is_some() {
        case = case.number(width_at);
        if let Some(options) = overflow_options(operation) {
            case = case.number(option % options);
        }
    }
    case
}

/// Shares the fuzzer's bytes among the operands.
fn raw(case: Case, width: Option<usize>, bytes: &[u8]) -> Case {
    let count = operand_count(case.operation());
    let longest = width.filter(|_| count > 0).map_or(128, |width| width / 8);
    let mut pieces = bytes.chunks(bytes.len().div_ceil(count.max(1)).clamp(1, longest));
    (0..count.max(1)).fold(case, |case, _| case.bytes(pieces.next().unwrap_or_default()))
}

/// Half of the time decimal or hex, which every library offers.
fn radix_at(option: usize) -> usize {
    if option < RADICES.len() { option } else { option % 2 }
}

/// The bits in the largest operand, where there is no width. Libraries turn to Karatsuba's, Toom's, and
/// Burnikel and Ziegler's methods at powers of two from 16 to 256 limbs.
fn size(operation: u16, dice: &mut Rng) -> usize {
    let mut threshold = |lowest: u32, highest: u32| (1 << dice.u32(lowest..=highest)) + dice.usize(..4) - 1;
    let (middling, large) = (threshold(4, 5), threshold(6, 8));
    let limbs = match (operation, dice.u8(..64)) {
        (MULTIPLY..=REMAINDER, 0..3) => 2 * large + dice.usize(..large),
        (MULTIPLY..=REMAINDER, 3..8) => large,
        (MULTIPLY..=REMAINDER, 8..20) => dice.usize(16..128),
        (SQUARE_ROOT..=FROM_TEXT, 0..2) => large,
        (MODULAR_MULTIPLY..=GCD, 0..8) => middling,
        (MODULAR_MULTIPLY..=GCD, _) => dice.usize(1..=6),
        (_, 0..24) => middling,
        _ => dice.usize(1..=8),
    };
    limbs * LIMB_BITS
}

fn amount(bits: usize, has_width: bool, dice: &mut Rng) -> u64 {
    let bits = bits as u64;
    let edge = match dice.u8(..8) {
        0..3 => return dice.u64(..bits),
        3 | 4 => dice.u64(..=bits).next_multiple_of(64),
        5 => bits,
        6 if has_width => [1 << 8, 1 << 16, 1 << 31, 1 << 32, 1 << 63, u64::MAX][dice.usize(..6)],
        _ => dice.u64(bits..3 * bits),
    };
    edge.saturating_add_signed(dice.i64(-1..=1))
}
