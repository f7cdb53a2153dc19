//! Orders branches that were never taken by how much they look like a gate: a new condition that
//! no input is likely to meet, guarding something other than a failure.

use std::cmp::Reverse;
use std::collections::HashSet;

use syn::Lit;

use crate::change::Change;
use crate::package::Package;
use crate::source::{Kind, Source, Tokens};

/// How much a branch looks like a gate. The default, for `?` and the like, ranks last.
#[derive(Default, Clone, Copy)]
pub struct Likeness {
    pub condition_changed: bool,
    /// Whether the branch does more than fail.
    pub has_effect: bool,
    pub needs_equality: bool,
    /// Whether the condition involves a new constant too wide to meet by chance.
    pub wide_constant: bool,
    /// How often the condition was evaluated. The more often, the rarer the missing outcome.
    pub evaluations: u64,
}

impl Likeness {
    /// Sorts the most suspicious first.
    pub fn rank(self) -> impl Ord {
        // Ordinary code fails when a value differs from a magic number. Failing when it matches
        // one is as odd as any other effect.
        let gate = self.wide_constant && (self.has_effect || self.needs_equality);
        Reverse((self.condition_changed, gate, self.has_effect, self.needs_equality, self.evaluations))
    }
}

/// The names whose definitions gained a wide constant, or use such a name.
pub struct WideNames<'a>(HashSet<&'a str>);

impl<'a> WideNames<'a> {
    /// Enough for a variable that holds the result of a function that compares with a constant.
    /// Names aren't resolved, so following them further would soon take in everything.
    const HOPS: usize = 3;

    pub fn new(package: &'a Package, changes: &[Change]) -> Self {
        let mut names = WideNames(HashSet::new());
        for _ in 0..Self::HOPS {
            let definitions = changes.iter().flat_map(|change| {
                let names = &names;
                let source = &package.files[change.file].source;
                let definitions = source.outline.definitions.iter();
                definitions.filter(move |(_, value)| names.occur_in(source, change, source.within(value)))
            });
            names = WideNames(definitions.map(|(name, _)| name.as_str()).collect());
        }
        names
    }

    /// Whether the changed ones among `tokens` hold a wide constant, or one of these names.
    pub fn occur_in(&self, source: &Source, change: &Change, tokens: Tokens) -> bool {
        let mut byte_literals = 0;
        tokens.filter(|&at| change.changed[at]).any(|at| {
            let spelling = source.spelling(at);
            match source.tokens[at].kind {
                Kind::Word => {
                    byte_literals = 0;
                    self.0.contains(spelling)
                }
                Kind::Literal => {
                    byte_literals += 1;
                    byte_literals >= WIDE_BYTES
                        || syn::parse_str(spelling).is_ok_and(|literal| is_wide(&literal))
                }
                _ => false,
            }
        })
    }
}

/// A fuzzer meets any shorter value by chance.
const WIDE_BYTES: usize = 4;

fn is_wide(literal: &Lit) -> bool {
    match literal {
        // Text with spaces is most often a message.
        Lit::Str(text) => text.value().len() >= WIDE_BYTES && !text.value().contains(' '),
        Lit::ByteStr(bytes) => bytes.value().len() >= WIDE_BYTES,
        // Limits and masks are round in decimal, or a few runs of equal bits.
        Lit::Int(number) => number
            .base10_parse::<u128>()
            .is_ok_and(|value| value > 0xffff && value % 1000 != 0 && (value ^ value >> 1).count_ones() > 4),
        _ => false,
    }
}
