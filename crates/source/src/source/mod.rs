//! One source file as tokens, without comments, attributes or tests, and an outline of its syntax.

mod branches;
mod foreign;
mod lexer;
mod macros;
mod outline;

use std::ops::Range;

use crate::coverage::Regions;
pub use branches::{Branch, Condition};
pub use outline::{Outline, Role};

/// Byte offsets into a file's text.
pub type Bytes = Range<usize>;
/// Indices into a file's tokens.
pub type Tokens = Range<usize>;

pub struct Source {
    /// Without a byte order mark, as the compiler counts columns, and with plain line feeds.
    text: String,
    line_starts: Vec<usize>,
    pub tokens: Vec<Token>,
    pub outline: Outline,
}

pub struct Token {
    pub bytes: Bytes,
    pub kind: Kind,
    /// Whether a statement, a block's head or an entry of a list in braces ends here.
    pub ends_clause: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Word,
    Literal,
    Operator,
    /// Brackets, separators and `else`, which do nothing by themselves.
    Structure,
    /// A whole line of a file that isn't Rust.
    Line,
}

impl Source {
    /// Reads Rust. Code that `regions` shows to be compiled isn't a test, whatever it claims.
    pub fn rust(bytes: &[u8], regions: Option<&Regions>) -> Source {
        let mut source = Source::without_tokens(bytes);
        let Some((stream, tokens)) = lexer::lex(&source.text) else {
            return Source::foreign(bytes);
        };
        source.outline = Outline::of(stream, source.text.len());
        source.tokens = tokens;

        let starts = regions.into_iter().flatten().map(|(region, _)| source.offset(region.start));
        let mut compiled: Vec<usize> = starts.collect();
        compiled.sort_unstable();
        source.outline.tests.retain(|test| {
            let next = compiled.get(compiled.partition_point(|&start| start < test.start));
            next.is_none_or(|start| !test.contains(start))
        });
        let mut in_test = vec![false; source.tokens.len()];
        for test in &source.outline.tests {
            in_test[source.within(test)].fill(true);
        }
        let mut in_test = in_test.into_iter();
        source.tokens.retain(|_| in_test.next() == Some(false));
        source
    }

    /// Reads C, assembly, or anything else that we can only compare by line.
    pub fn foreign(bytes: &[u8]) -> Source {
        let mut source = Source::without_tokens(bytes);
        source.text = foreign::blank_comments(&source.text);
        source.tokens = foreign::lines(&source.text);
        source.outline.roles.push((0..source.text.len(), Role::Unmeasured));
        source
    }

    fn without_tokens(bytes: &[u8]) -> Source {
        let text = String::from_utf8_lossy(bytes);
        let text = text.strip_prefix('\u{feff}').unwrap_or(&text).replace("\r\n", "\n");
        let breaks = text.match_indices('\n').map(|(at, _)| at + 1);
        let line_starts = [0].into_iter().chain(breaks).collect();
        Source { text, line_starts, tokens: Vec::new(), outline: Outline::default() }
    }

    pub fn slice(&self, bytes: &Bytes) -> &str {
        self.text.get(bytes.clone()).unwrap_or_default()
    }

    pub fn spelling(&self, token: usize) -> &str {
        self.slice(&self.tokens[token].bytes)
    }

    /// The tokens that start in `bytes`.
    pub fn within(&self, bytes: &Bytes) -> Tokens {
        let index = |offset| self.tokens.partition_point(|token| token.bytes.start < offset);
        index(bytes.start)..index(bytes.end.max(bytes.start))
    }

    /// The line on which a token starts, counted from one.
    pub fn line_of(&self, token: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= self.tokens[token].bytes.start)
    }

    pub fn line(&self, line: usize) -> &str {
        let start = |line| self.offset((line as u64, 1));
        self.slice(&(start(line)..start(line + 1))).trim_end()
    }

    /// The offset of a line and byte column, both counted from one.
    pub fn offset(&self, (line, column): (u64, u64)) -> usize {
        let start = self.line_starts.get(line.saturating_sub(1) as usize);
        start.map_or(self.text.len(), |start| start.saturating_add(column.saturating_sub(1) as usize))
    }
}
