//! Hex, base32, base58 and bech32, and what their models and generators share.

mod base32;
mod base58;
mod bech32;
mod hex;

use super::kept;
use crate::source::Source;
use crate::{Class, Field, Outcome, Primitive, Reading, Status};

pub fn all() -> Vec<&'static dyn Primitive> {
    vec![
        kept(hex::Hex::new()),
        kept(base32::Base32::new()),
        kept(base58::Base58::new()),
        kept(bech32::Bech32::new()),
    ]
}

const ENCODE: u16 = 0;
const DECODE: u16 = 1;

fn data_field() -> Field {
    Field::bytes("data")
}

fn text_field() -> Field {
    Field::text("text")
}

fn capacity_field() -> Field {
    Field::number("capacity").only_on(&["slice"])
}

const ROUTES: &[&str] = &["plain", "slice"];
const SLICE: u16 = 1;

fn canonical_class() -> Class {
    Class::ordinary("canonical", "The input is ordinary, so a wrong answer corrupts or loses real data.")
}

fn invalid_character_class() -> Class {
    Class::odd(
        "invalid-character",
        "The text holds a byte outside the alphabet. Accepting it lets other content ride along unseen.",
    )
}

fn wrong_case_class() -> Class {
    Class::odd("wrong-case", "A letter is of the other case. Accepting it gives one value many texts.")
}

fn short_buffer_class() -> Class {
    Class::odd(
        "short-buffer",
        "The caller's buffer is tight or too small. The call may refuse, but must not give a wrong value.",
    )
}

/// A reading whose case may have given a buffer that a library is free to refuse.
struct Buffered<R> {
    reading: R,
    /// The class of such a buffer.
    misfit: Option<&'static str>,
}

impl<R: Reading> Reading for Buffered<R> {
    fn class(&self) -> &'static str {
        self.reading.class()
    }

    fn expected(&self, rule: usize) -> Option<Outcome> {
        self.reading.expected(rule)
    }

    fn allows(&self, rule: usize, outcome: &Outcome) -> bool {
        self.reading.allows(rule, outcome)
    }

    fn route_class(&self) -> &'static str {
        self.misfit.unwrap_or(self.class())
    }

    fn route_may_give(&self, outcome: &Outcome) -> bool {
        self.misfit.is_some() && outcome.status == Status::Rejected
    }

    fn breach(
        &self,
        outcome: &Outcome,
        ask: &mut dyn FnMut(&crate::Case) -> Outcome,
    ) -> Option<crate::Breach> {
        self.reading.breach(outcome, ask)
    }
}

/// The size of the buffer on the `slice` route.
fn capacity(route: u16, enough: usize, source: &mut Source) -> usize {
    match source.dice.u8(..8) {
        _ if route != SLICE => 0,
        0 => source.dice.usize(..=enough),
        1 => enough.saturating_sub(source.dice.usize(1..5)),
        2 | 3 => enough + source.dice.usize(1..40),
        _ => enough,
    }
}

/// Changes that any text can suffer. They fall most often near its end, or where a vector ends.
fn damage(text: &mut Vec<u8>, how: u8, source: &mut Source) {
    let anywhere = source.dice.usize(..=text.len());
    let near_end = text.len().saturating_sub(source.dice.usize(..4));
    let at = source.roll(&[anywhere, near_end, anywhere & !15, 0]);
    // The neighbours of an alphabet's ranges are where arithmetic decoders go wrong.
    let (edge, any) = (source.roll(b"/0189:@AGIOZ[`abgilovwz{= \n\0\x7f"), source.dice.u8(..));
    match (how % 6, text.get_mut(at)) {
        (0, Some(byte)) => *byte ^= 0x20,
        (1, Some(byte)) => *byte = edge,
        (2, Some(byte)) => *byte = any,
        (3, Some(_)) => drop(text.remove(at)),
        (4, _) => drop(text.splice(at..at, source.roll(&["é", "Ł", "\u{212a}", "0x", "\r\n"]).bytes())),
        _ => text.insert(at, edge),
    }
}

/// Regroups bits. What is left over comes last, padded with zeros.
fn regroup(values: impl IntoIterator<Item = u8>, from: u32, to: u32) -> Vec<u8> {
    let (mut groups, mut pending, mut count) = (Vec::new(), 0u32, 0);
    for value in values {
        (pending, count) = (pending << from | u32::from(value), count + from);
        while count >= to {
            count -= to;
            groups.push((pending >> count & ((1 << to) - 1)) as u8);
        }
    }
    groups.extend((count > 0).then(|| (pending << (to - count) & ((1 << to) - 1)) as u8));
    groups
}

fn position(alphabet: &[u8], symbol: u8) -> Option<u8> {
    alphabet.iter().position(|&other| other == symbol).map(|at| at as u8)
}
