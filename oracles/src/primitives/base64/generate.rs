//! Base64 cases: raw texts, honest ones, and honest ones with an oddity or two worked in.

use super::codec::{self, Alphabet, Form, PAD};
use super::spec::{ENCODE, SLICE, SLICE_UNCHECKED, STREAM};
use crate::case::Case;
use crate::source::Source;

/// One payload in this many is over 4 KiB. Such a case costs as much as some hundreds of short ones.
const RARITY: u32 = 512;

pub fn case(operation: u16, route: u16, source: &mut Source) -> Case {
    let shape = source.byte();
    let form = Form {
        alphabet: [Alphabet::Standard, Alphabet::Url][usize::from(shape >> 7)],
        padded: shape & 0x40 == 0,
    };
    let built: Vec<u8>;
    let content = match shape % 8 {
        0..3 => source.rest(),
        _ if operation == ENCODE => {
            built = source.payload(RARITY);
            &built
        }
        shape => {
            let alterations = [source.byte(), source.byte()];
            let count = [0, 1, 1, 1, 2][usize::from(shape - 3)];
            let honest = codec::encode(&source.payload(RARITY), form);
            built = alterations[..count]
                .iter()
                .fold(honest, |text, &how| alter(text, how, form, &mut source.dice));
            &built
        }
    };
    let capacity = match route {
        SLICE | SLICE_UNCHECKED => capacity(operation, content.len(), route, &mut source.dice),
        _ => 0,
    };
    let chunks = if route == STREAM { source.chunks() } else { Vec::new() };
    super::spec::case(operation, content, form, capacity, &chunks)
}

fn capacity(operation: u16, length: usize, route: u16, dice: &mut fastrand::Rng) -> usize {
    let enough = if operation == ENCODE { length.div_ceil(3) * 4 } else { length.div_ceil(4) * 3 };
    // Unwinding from a documented panic is slow, so that route gets fewer short buffers.
    match dice.u8(..if route == SLICE { 8 } else { 64 }) {
        0 => dice.usize(..=enough),
        1..3 => enough.saturating_sub(dice.usize(1..5)),
        roll if roll % 2 == 0 => enough,
        _ => enough + dice.usize(..40),
    }
}

fn alter(mut text: Vec<u8>, how: u8, form: Form, dice: &mut fastrand::Rng) -> Vec<u8> {
    let symbols = text.iter().rposition(|&byte| byte != PAD).map_or(0, |last| last + 1);
    let at = place(text.len(), dice);
    let mut insert = |bytes: &[u8]| drop(text.splice(at..at, bytes.iter().copied()));
    match how % 13 {
        0 => insert(pick(dice, &[b" ", b"\n", b"\r\n", b"\t", b"\x0c", b"\r", b"\r\n\r\n"])),
        1 => insert(pick(
            dice,
            &[b"*", b"\0", b"\x0b", b".", b"\x7f", b"\xff", "é".as_bytes(), "Ł".as_bytes(), b"****"],
        )),
        2 => insert(pick(dice, &[b"=", b"==", b"===", b"===="])),
        3 => insert(&codec::encode(
            &[dice.u8(..), dice.u8(..)][..dice.usize(1..=2)],
            Form { padded: true, ..form },
        )),
        4 if symbols > 0 => {
            let value = form.alphabet.value(text[symbols - 1]).unwrap_or(0);
            text[symbols - 1] = form.alphabet.symbol(value | 1 << dice.u8(..4));
        }
        5 => text.truncate(symbols),
        6 => text.resize(symbols + dice.usize(1..=4), PAD),
        7 => text.truncate(text.len().saturating_sub(dice.usize(1..=3))),
        8 => text.extend(codec::encode(&dice.u32(..).to_le_bytes()[..dice.usize(1..=4)], form)),
        9 => {
            let width = [64, 76][dice.usize(..2)];
            text = text.chunks(width).flat_map(|line| [line, b"\r\n"].concat()).collect();
        }
        _ if text.is_empty() => {}
        how => {
            let at = at.min(text.len() - 1);
            // The neighbours of the alphabet's ranges are where arithmetic decoders go wrong.
            text[at] = match how {
                10 => b"+/-_"[dice.usize(..4)],
                11 => b"*,.:@[^`{="[dice.usize(..10)],
                _ => dice.u8(..),
            };
        }
    }
    text
}

/// Anywhere, but most often near the end, or where a block, a vector or a buffer ends.
fn place(length: usize, dice: &mut fastrand::Rng) -> usize {
    let anywhere = dice.usize(..=length);
    match dice.u8(..4) {
        0 => anywhere,
        1 => length.saturating_sub(dice.usize(..5)),
        2 => anywhere & !3,
        _ => (anywhere & (usize::MAX << dice.u32(4..=length.max(16).ilog2())))
            .saturating_sub(4 * dice.usize(..2)),
    }
}

fn pick<'a>(dice: &mut fastrand::Rng, options: &[&'a [u8]]) -> &'a [u8] {
    options[dice.usize(..options.len())]
}
