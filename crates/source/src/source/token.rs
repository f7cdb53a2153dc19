//! Tokens, and ranges of them.

use std::ops::Range;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::spanned::Spanned;

/// Byte offsets into a file's text.
pub type Bytes = Range<usize>;
/// Indices into a file's tokens.
pub type Tokens = Range<usize>;

pub struct Token {
    pub bytes: Bytes,
    pub kind: Kind,
    /// Whether a statement, an attribute, a block's head or an entry of a list in braces ends here.
    pub ends_clause: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Word,
    Literal,
    Operator,
    /// Brackets, separators and `else`, which do nothing by themselves.
    Structure,
}

pub fn bytes(node: &(impl Spanned + ?Sized)) -> Bytes {
    node.span().byte_range()
}

pub fn is_punct(tree: &TokenTree, character: char) -> bool {
    matches!(tree, TokenTree::Punct(punct) if punct.as_char() == character)
}

pub fn is_keyword(word: &str) -> bool {
    const KEYWORDS: &[&str] = &[
        "Self", "as", "async", "await", "break", "const", "continue", "crate", "dyn", "else", "enum",
        "extern", "false", "fn", "for", "if", "impl", "in", "let", "loop", "match", "mod", "move", "mut",
        "pub", "ref", "return", "self", "static", "struct", "super", "trait", "true", "type", "unsafe",
        "use", "where", "while",
    ];
    KEYWORDS.binary_search(&word).is_ok()
}

pub fn is_primitive(word: &str) -> bool {
    let width = word.strip_prefix(['i', 'u', 'f']);
    matches!(width, Some("8" | "16" | "32" | "64" | "128" | "size"))
        || matches!(word, "bool" | "char" | "str")
}

/// The length and contents of the attribute with which `trees` starts.
pub fn attribute(trees: &[TokenTree]) -> Option<(usize, TokenStream)> {
    let length = if is_punct(trees.get(1)?, '!') { 3 } else { 2 };
    match trees.get(length - 1)? {
        TokenTree::Group(group) if is_punct(&trees[0], '#') && group.delimiter() == Delimiter::Bracket => {
            Some((length, group.stream()))
        }
        _ => None,
    }
}

pub fn is_block(tree: &TokenTree) -> bool {
    matches!(tree, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
}

/// A bound that is quick to work out: each mark may be a token, and so may each run of other characters.
pub fn most_tokens(bytes: &[u8]) -> usize {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii();
    let starts_token =
        |pair: &&[u8]| !(pair[1].is_ascii_whitespace() || (is_plain(pair[0]) && is_plain(pair[1])));
    bytes.windows(2).filter(starts_token).count()
}
