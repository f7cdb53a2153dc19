//! A Rust file as a flat list of tokens, without its comments, docs and tests.

use std::collections::BTreeSet;

use crate::source::Tokens;

#[derive(Default)]
pub struct File {
    pub name: String,
    pub(super) tokens: Vec<Token>,
    pub(super) texts: Vec<Box<str>>,
    /// The modules and files that only its tests name.
    pub named_by_tests: BTreeSet<String>,
}

pub(super) struct Token {
    pub kind: Kind,
    /// Among the file's texts.
    pub text: u32,
    pub line: u32,
    /// For a bracket, the position of the other.
    pub partner: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Word,
    /// A string of any sort. Its text is its value.
    Text,
    /// A number, a character or a byte.
    Number,
    Mark,
    Open,
    Close,
}

impl File {
    pub fn all(&self) -> Tokens {
        0..self.tokens.len()
    }

    pub fn kind(&self, at: usize) -> Option<Kind> {
        self.tokens.get(at).map(|token| token.kind)
    }

    /// A word, a mark or a bracket. Empty for a literal, and past the end.
    pub fn code(&self, at: usize) -> &str {
        if matches!(self.kind(at), Some(Kind::Text | Kind::Number)) { "" } else { self.spelling(at) }
    }

    /// As [`code`](Self::code), for the token `back` places earlier.
    pub fn before(&self, at: usize, back: usize) -> &str {
        at.checked_sub(back).map_or("", |at| self.code(at))
    }

    pub fn word(&self, at: usize) -> Option<&str> {
        (self.kind(at)? == Kind::Word).then(|| self.spelling(at))
    }

    pub fn text(&self, at: usize) -> Option<&str> {
        (self.kind(at)? == Kind::Text).then(|| self.spelling(at))
    }

    pub fn spelling(&self, at: usize) -> &str {
        self.tokens.get(at).map_or("", |token| &self.texts[token.text as usize])
    }

    /// Each different spelling, whatever its kind.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.texts.iter().map(|text| &**text)
    }

    pub fn has_word(&self, word: &str) -> bool {
        self.words().any(|own| own == word)
    }

    pub fn reads(&self, start: usize, code: &[&str]) -> bool {
        code.iter().zip(start..).all(|(code, at)| self.code(at) == *code)
    }

    pub fn line(&self, at: usize) -> usize {
        self.tokens.get(at).map_or(1, |token| token.line as usize)
    }

    /// The other bracket of a pair. Any other token is its own.
    pub fn partner(&self, at: usize) -> usize {
        self.tokens.get(at).map_or(at, |token| token.partner as usize)
    }

    /// What the bracket at `open` encloses. Empty if there is none.
    pub fn inside(&self, open: usize) -> Tokens {
        if self.kind(open) == Some(Kind::Open) { open + 1..self.partner(open) } else { open..open }
    }

    /// The tokens from `start` to the end of its brackets, passing over what inner brackets enclose.
    pub fn level(&self, start: usize) -> impl Iterator<Item = usize> {
        let all = std::iter::successors(Some(start), |&at| Some(self.partner(at).max(at) + 1));
        all.take_while(|&at| self.kind(at).is_some_and(|kind| kind != Kind::Close))
    }

    /// From `start` to the first of `ends` at its level, or else to the end of that level.
    pub fn until(&self, start: usize, ends: &[&str]) -> Tokens {
        let last = self.level(start).take_while(|&at| !ends.contains(&self.code(at))).last();
        start..last.map_or(start, |last| self.partner(last) + 1)
    }

    /// What stands between the commas in the brackets at `open`.
    pub fn arguments(&self, open: usize) -> Vec<Tokens> {
        let (inside, mut arguments) = (self.inside(open), Vec::new());
        let mut start = inside.start;
        while start < inside.end {
            let argument = self.until(start, &[","]);
            start = argument.end + 1;
            arguments.push(argument);
        }
        arguments
    }

    /// The value of a string, or of a `concat!` of nothing but strings.
    pub fn constant_text(&self, at: usize) -> Option<String> {
        if !self.reads(at, &["concat", "!"]) {
            return self.text(at).map(str::to_owned);
        }
        self.inside(at + 2).filter(|&at| self.code(at) != ",").map(|at| self.text(at)).collect()
    }
}
