//! Collects the constants that a release gained, as words for the fuzzer's dictionary. A trigger
//! that is compared in a way the fuzzer can't trace is still spelt out in the source.

use std::collections::{BTreeSet, HashSet};
use std::ops::RangeInclusive;

use syn::Lit;

use crate::package::Package;
use crate::source::{Kind, Source};

const WORD_BYTES: RangeInclusive<usize> = 3..=128;
const MAX_WORDS: usize = 256;

pub fn gained(old: &Package, new: &Package) -> Vec<Vec<u8>> {
    let old_words = old.files.iter().flat_map(|file| words(&file.source));
    let mut seen: HashSet<Vec<u8>> = old_words.map(|(_, word)| word).collect();

    // Clauses take turns, so that one new table can't crowd out a lone constant.
    let mut queue = BTreeSet::new();
    for file in &new.files {
        let (mut current, mut turn) = (0, 0);
        for (clause, word) in words(&file.source) {
            if seen.insert(word.clone()) {
                turn = if clause == current { turn + 1 } else { 1 };
                current = clause;
                queue.insert((turn, queue.len(), word));
            }
        }
    }
    queue.into_iter().take(MAX_WORDS).map(|(_, _, word)| word).collect()
}

/// Each word of a file, with the number of its clause.
fn words(source: &Source) -> Vec<(usize, Vec<u8>)> {
    let mut words = Vec::new();
    let mut clause = 0;
    // The bytes of the list that is being read, as in `[0x13, 0x37, b'!']`.
    let mut list = Vec::new();
    for (at, token) in source.tokens.iter().enumerate() {
        let spelling = source.spelling(at);
        let literal = (token.kind == Kind::Literal).then(|| syn::parse_str(spelling).ok()).flatten();
        match literal.as_ref().and_then(byte) {
            Some(byte) => list.push(byte),
            None if spelling == "," || list.is_empty() => {}
            None => words.push((clause, std::mem::take(&mut list))),
        }
        words.extend(literal.iter().flat_map(forms).map(|word| (clause, word)));
        clause += usize::from(token.ends_clause);
    }
    words.retain(|(_, word)| WORD_BYTES.contains(&word.len()));
    words
}

fn byte(literal: &Lit) -> Option<u8> {
    match literal {
        Lit::Byte(byte) => Some(byte.value()),
        Lit::Int(number) => number.base10_parse().ok(),
        _ => None,
    }
}

/// The ways in which a literal could appear in an input.
fn forms(literal: &Lit) -> Vec<Vec<u8>> {
    let text = match literal {
        Lit::Str(text) => text.value().into_bytes(),
        Lit::ByteStr(bytes) => bytes.value(),
        Lit::CStr(text) => text.value().into_bytes(),
        Lit::Int(number) => return number.base10_parse().map(both_orders).unwrap_or_default(),
        _ => return Vec::new(),
    };
    from_hex(&text).into_iter().chain([text]).collect()
}

/// At the width of the smallest integer type that holds the value.
fn both_orders(value: u128) -> Vec<Vec<u8>> {
    let needed = (u128::BITS - value.leading_zeros()).div_ceil(8) as usize;
    if needed <= 2 {
        return Vec::new();
    }
    let little = &value.to_le_bytes()[..needed.next_power_of_two()];
    vec![little.to_vec(), little.iter().rev().copied().collect()]
}

/// Allows a `0x` in front and spaces between, as the usual macros do.
fn from_hex(text: &[u8]) -> Option<Vec<u8>> {
    let digits = text.strip_prefix(b"0x").unwrap_or(text).iter().filter(|digit| !digit.is_ascii_whitespace());
    let digits: Vec<u32> = digits.map(|&digit| char::from(digit).to_digit(16)).collect::<Option<_>>()?;
    digits.chunks(2).map(|pair| Some((pair[0] << 4 | pair.get(1)?) as u8)).collect()
}
