//! A parsed file: its text, its tokens, and what each token belongs to.

use std::cmp::Reverse;

use super::outline::{Declaration, Declared, Outline, Role};
use super::token::{Bytes, Kind, Token, Tokens};
use super::{lexer, walker};

pub struct Source {
    /// Without a byte order mark, as the compiler counts columns, and with plain line feeds.
    text: String,
    line_starts: Vec<usize>,
    /// Without comments, inert attributes, tests, or the `use` lines of modules.
    pub tokens: Vec<Token>,
    pub outline: Outline,
    /// False if the text could not be split into tokens, so that there are none.
    pub is_rust: bool,
    /// For each token.
    pub roles: Vec<Role>,
    /// For each token, the index of the innermost declaration.
    pub owners: Vec<usize>,
    /// For each token, the innermost function, arm or other stretch that may not run when what
    /// surrounds it does.
    pub scopes: Vec<Tokens>,
}

/// What to do with code that says it is only for tests or documentation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tests {
    LeaveOut,
    Keep,
}

impl Source {
    pub fn rust(bytes: &[u8], tests: Tests) -> Source {
        let mut source = Source::without_tokens(bytes);
        let Some((stream, tokens)) = lexer::lex(&source.text) else {
            return source;
        };
        source.is_rust = true;
        source.outline = walker::outline(stream, &source.text);
        source.tokens = tokens;
        if tests == Tests::Keep {
            source.outline.gated.append(&mut source.outline.tests);
        }
        source.drop_tests_and_imports();
        source.index()
    }

    fn without_tokens(bytes: &[u8]) -> Source {
        let text = String::from_utf8_lossy(bytes);
        let text = text.strip_prefix('\u{feff}').unwrap_or(&text).replace("\r\n", "\n");
        let breaks = text.match_indices('\n').map(|(at, _)| at + 1);
        Source {
            line_starts: [0].into_iter().chain(breaks).collect(),
            tokens: Vec::new(),
            outline: Outline::of_file(text.len()),
            is_rust: false,
            roles: Vec::new(),
            owners: Vec::new(),
            scopes: Vec::new(),
            text,
        }
    }

    fn drop_tests_and_imports(&mut self) {
        let mut dropped = vec![false; self.tokens.len()];
        for test in &self.outline.tests {
            let mut tokens = self.within(test);
            // A field, a variant or an argument takes its comma along.
            if tokens.end < self.tokens.len() && self.spelling(tokens.end) == "," {
                tokens.end += 1;
            }
            dropped[tokens].fill(true);
        }
        for at in 0..self.outline.declarations.len() {
            let tokens = self.within(&self.outline.declarations[at].bytes);
            let declaration = &mut self.outline.declarations[at];
            let is_import = matches!(declaration.what, Declared::Import(_));
            let start = declaration.bytes.start;
            if is_import && self.outline.tests.iter().any(|test| test.contains(&start)) {
                declaration.what = Declared::Other;
            }
            if is_import {
                dropped[tokens].fill(true);
            }
        }
        let mut dropped = dropped.into_iter();
        self.tokens.retain(|_| dropped.next() == Some(false));
    }

    fn index(mut self) -> Source {
        let mut roles = vec![Role::Declaration; self.tokens.len()];
        for (bytes, role) in &self.outline.roles {
            roles[self.within(bytes)].fill(*role);
        }
        let mut owners = vec![0; self.tokens.len()];
        for (at, declaration) in self.outline.declarations.iter().enumerate() {
            owners[self.within(&declaration.bytes)].fill(at);
        }
        self.scopes = self.innermost_scopes();
        Source { roles, owners, ..self }
    }

    fn innermost_scopes(&self) -> Vec<Tokens> {
        let outline = &self.outline;
        let arms = outline.flow.branches.iter().flat_map(|branch| [&branch.extent, &branch.body]);
        let items = outline.declarations.iter().map(|declaration| &declaration.bytes);
        let others = outline.flow.right_operands.iter().chain(&outline.flow.closures).chain(&outline.gated);
        let all = arms.chain(items).chain(others);
        let mut waiting: Vec<Tokens> = all.map(|bytes| self.within(bytes)).collect();
        waiting.sort_by_key(|scope| (Reverse(scope.start), scope.end));

        let mut open = Vec::new();
        let mut scopes = Vec::new();
        for at in 0..self.tokens.len() {
            while let Some(scope) = waiting.pop_if(|scope| scope.start <= at) {
                open.push(scope);
            }
            while open.pop_if(|scope| scope.end <= at).is_some() {}
            scopes.push(open.last().cloned().unwrap_or(at..at));
        }
        scopes
    }

    /// Whether a token is part of a statement, and does something.
    pub fn is_code(&self, token: usize) -> bool {
        matches!(self.roles[token], Role::Code | Role::Unmeasured)
            && self.tokens[token].kind != Kind::Structure
    }

    /// The innermost declaration around a token.
    pub fn owner(&self, token: usize) -> &Declaration {
        &self.outline.declarations[self.owners[token]]
    }

    /// Whether the tokens from `start` on are spelt like `words`.
    pub fn reads(&self, start: usize, words: &[&str]) -> bool {
        start + words.len() <= self.tokens.len()
            && words.iter().zip(start..).all(|(word, at)| self.spelling(at) == *word)
    }

    /// The value of a token that is a string.
    pub fn string(&self, token: usize) -> Option<String> {
        self.tokens.get(token).filter(|token| token.kind == Kind::Literal)?;
        let spelling = Some(self.spelling(token)).filter(|spelling| spelling.starts_with(['"', 'r']))?;
        syn::parse_str::<syn::LitStr>(spelling).ok().map(|string| string.value())
    }

    pub fn spellings(&self, tokens: Tokens) -> impl Iterator<Item = &str> {
        tokens.map(|at| self.spelling(at))
    }

    pub fn all(&self) -> Tokens {
        0..self.tokens.len()
    }

    /// The line and byte column of an offset, both counted from one.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        (line, offset - self.line_starts[line - 1] + 1)
    }

    pub fn slice(&self, bytes: &Bytes) -> &str {
        self.text.get(bytes.clone()).unwrap_or_default()
    }

    pub fn whole_text(&self) -> &str {
        &self.text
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
        self.position(self.tokens[token].bytes.start).0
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
