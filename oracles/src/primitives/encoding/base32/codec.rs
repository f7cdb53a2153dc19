//! The model of base32, and of the libraries that are easier about it.

use crate::case::Case;
use crate::outcome::Outcome;
use crate::primitive::{Breach, Reading, Related};
use crate::primitives::encoding::common::{position, regroup};

pub const PAD: u8 = b'=';

#[derive(Clone, Copy)]
pub struct Form {
    alphabet: &'static [u8; 32],
    pub padded: bool,
}

/// Positions of the rules in the primitive's `Spec`.
const CONCATENATING: usize = 1;
const ANY_TRAILING_BITS: usize = 2;
const UNCHECKED: usize = 3;
const UNCHECKED_ANY_CASE: usize = 4;

impl Form {
    /// From the three choices, in the order of the fields.
    pub fn new([alphabet, padding, case]: [usize; 3]) -> Self {
        let alphabets = [
            [b"ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", b"abcdefghijklmnopqrstuvwxyz234567"],
            [b"0123456789ABCDEFGHIJKLMNOPQRSTUV", b"0123456789abcdefghijklmnopqrstuv"],
        ];
        Form { alphabet: alphabets[alphabet][case], padded: padding == 0 }
    }

    pub fn of(case: &Case) -> Self {
        Self::new([1, 2, 3].map(|at| case.number_at(at)))
    }

    pub fn symbol(self, value: u8) -> u8 {
        self.alphabet[usize::from(value % 32)]
    }

    pub fn value(self, symbol: u8) -> Option<u8> {
        position(self.alphabet, symbol)
    }

    fn value_in_any_case(self, symbol: u8) -> Option<u8> {
        self.value(symbol.to_ascii_uppercase()).or_else(|| self.value(symbol.to_ascii_lowercase()))
    }

    pub fn encode(self, data: &[u8]) -> Vec<u8> {
        let mut text: Vec<u8> =
            regroup(data.iter().copied(), 8, 5).into_iter().map(|value| self.symbol(value)).collect();
        text.resize(if self.padded { text.len().next_multiple_of(8) } else { text.len() }, PAD);
        text
    }

    /// The error is the class of the first thing that is wrong. Trailing bits come last.
    fn decode(self, text: &[u8], checks_trailing_bits: bool) -> Result<Vec<u8>, &'static str> {
        let count = text.iter().rposition(|&byte| byte != PAD).map_or(0, |last| last + 1);
        let (symbols, padding) = (&text[..count], text.len() - count);
        let Some(values) = symbols.iter().map(|&symbol| self.value(symbol)).collect::<Option<Vec<u8>>>()
        else {
            let odd =
                || symbols.iter().copied().filter(|&symbol| symbol != PAD && self.value(symbol).is_none());
            return Err(match () {
                () if odd().any(|symbol| self.value_in_any_case(symbol).is_none()) => "invalid-character",
                () if odd().next().is_some() => "wrong-case",
                () if self.concatenated(text).is_some() => "concatenated",
                () => "misplaced-padding",
            });
        };
        let mut data = regroup(values, 5, 8);
        let trailing = data.split_off(count * 5 / 8);
        match (self.padded, padding) {
            _ if [1, 3, 6].contains(&(count % 8)) => Err("bad-length"),
            (false, 1..) => Err("unexpected-padding"),
            (true, 0) if count % 8 != 0 => Err("missing-padding"),
            (true, _) if count + padding != count.next_multiple_of(8) => Err("wrong-padding"),
            _ if checks_trailing_bits && trailing.iter().any(|&bits| bits != 0) => Err("trailing-bits"),
            _ => Ok(data),
        }
    }

    fn concatenated(self, text: &[u8]) -> Option<Vec<u8>> {
        let is_one = |block: &&[u8]| {
            self.padded && block.iter().skip_while(|&&byte| byte != PAD).all(|&byte| byte == PAD)
        };
        let blocks = text.chunks(8).map(|block| self.decode(Some(block).filter(is_one)?, true).ok());
        blocks.collect::<Option<Vec<_>>>().map(|blocks| blocks.concat())
    }

    /// Any number of symbols, with `=` for a zero anywhere, and up to six of those left off the end.
    fn unchecked(self, text: &[u8], is_older: bool) -> Option<Vec<u8>> {
        let value = |&symbol: &u8| match symbol {
            PAD => (self.padded || is_older).then_some(0),
            _ if is_older => self.value_in_any_case(symbol),
            _ => self.value(symbol),
        };
        let mut data = regroup(text.iter().map(value).collect::<Option<Vec<u8>>>()?, 5, 8);
        data.truncate(
            (text.len() - text.iter().rev().take(6).take_while(|&&byte| byte == PAD).count()) * 5 / 8,
        );
        Some(data)
    }

    /// The text with one kind of oddity mended, for each kind.
    pub fn repairs(self, text: &[u8]) -> Vec<Vec<u8>> {
        let mend = |&symbol: &u8| {
            if symbol == PAD { PAD } else { self.symbol(self.value_in_any_case(symbol).unwrap_or(0)) }
        };
        let symbols: Vec<u8> = text.iter().copied().filter(|&symbol| symbol != PAD).collect();
        let whole = if self.padded { symbols.len().next_multiple_of(8) } else { symbols.len() };
        let padded = [symbols.clone(), vec![PAD; whole - symbols.len()]].concat();
        let mut repairs = vec![text.iter().map(mend).collect(), padded];
        repairs.extend(self.unchecked(text, true).map(|data| self.encode(&data)));
        repairs.retain(|repair| repair != text);
        repairs
    }
}

pub struct Decoding<'a> {
    case: &'a Case,
    strict: Result<Vec<u8>, &'static str>,
}

impl<'a> Decoding<'a> {
    pub fn read(case: &'a Case) -> Self {
        Decoding { case, strict: Form::of(case).decode(case.field(0), true) }
    }
}

impl Reading for Decoding<'_> {
    fn class(&self) -> &'static str {
        self.strict.as_ref().err().unwrap_or(&"canonical")
    }

    fn expected(&self, rule: usize) -> Option<Outcome> {
        let (form, text) = (Form::of(self.case), self.case.field(0));
        let easier = || match rule {
            CONCATENATING => form.concatenated(text),
            ANY_TRAILING_BITS => form.decode(text, false).ok(),
            UNCHECKED | UNCHECKED_ANY_CASE => form.unchecked(text, rule == UNCHECKED_ANY_CASE),
            _ => None,
        };
        Some(self.strict.clone().ok().or_else(easier).into())
    }

    fn breach(&self, outcome: &Outcome, ask: &mut dyn FnMut(&Case) -> Outcome) -> Option<Breach> {
        if self.strict.is_ok() || !outcome.is_ok() {
            return None;
        }
        let case =
            self.case.with_field(0, &Form::of(self.case).encode(&outcome.bytes)).via(crate::spec::PLAIN);
        let twin = Related { outcome: ask(&case), case };
        (twin.outcome == *outcome).then(|| Breach {
            property: "malleability",
            related: vec![twin],
            proof: Vec::new(),
        })
    }
}
