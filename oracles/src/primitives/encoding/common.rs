//! What the models and generators of these encodings share.

use crate::outcome::{Outcome, Status};
use crate::primitive::Reading;
use crate::source::Source;
use crate::spec::{Class, Field};

pub const ENCODE: u16 = 0;
pub const DECODE: u16 = 1;

pub fn data_field() -> Field {
    Field::bytes("data")
}

pub fn text_field() -> Field {
    Field::text("text")
}

pub fn capacity_field() -> Field {
    Field::number("capacity").only_on(&["slice"])
}

pub const ROUTES: &[&str] = &["plain", "slice"];
pub const SLICE: u16 = 1;

pub fn canonical_class() -> Class {
    Class::ordinary("canonical", "The input is ordinary, so a wrong answer corrupts or loses real data.")
}

pub fn invalid_character_class() -> Class {
    Class::odd(
        "invalid-character",
        "The text holds a byte outside the alphabet. Accepting it lets other content ride along unseen.",
    )
}

pub fn wrong_case_class() -> Class {
    Class::odd("wrong-case", "A letter is of the other case. Accepting it gives one value many texts.")
}

pub fn short_buffer_class() -> Class {
    Class::odd(
        "short-buffer",
        "The caller's buffer is tight or too small. The call may refuse, but must not give a wrong value.",
    )
}

/// A reading whose case may have given a buffer that a library is free to refuse.
pub struct Buffered<R> {
    pub reading: R,
    /// The class of such a buffer.
    pub misfit: Option<&'static str>,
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
        ask: &mut dyn FnMut(&crate::case::Case) -> Outcome,
    ) -> Option<crate::primitive::Breach> {
        self.reading.breach(outcome, ask)
    }
}

/// The size of the buffer on the `slice` route.
pub fn capacity(route: u16, enough: usize, source: &mut Source) -> usize {
    match source.dice.u8(..8) {
        _ if route != SLICE => 0,
        0 => source.dice.usize(..=enough),
        1 => enough.saturating_sub(source.dice.usize(1..5)),
        2 | 3 => enough + source.dice.usize(1..40),
        _ => enough,
    }
}

/// Changes that any text can suffer. They fall most often near its end, or where a vector ends.
pub fn damage(text: &mut Vec<u8>, how: u8, source: &mut Source) {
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
pub fn regroup(values: impl IntoIterator<Item = u8>, from: u32, to: u32) -> Vec<u8> {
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

pub fn position(alphabet: &[u8], symbol: u8) -> Option<u8> {
    alphabet.iter().position(|&other| other == symbol).map(|at| at as u8)
}
