//! Flattens Rust text into tokens, and refuses text so deeply nested that parsing it would
//! overflow the stack.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};

use super::{Kind, Token};

/// The most tokens that may be open at once, each of which can cost the parser a level of
/// recursion. The long sums of field arithmetic need a few hundred.
const MAX_DEPTH: usize = 2000;

/// Returns the tokens as a tree for the parser and as a list, or `None` if we can't take the text.
pub fn lex(text: &str) -> Option<(TokenStream, Vec<Token>)> {
    let stream: TokenStream = text.parse().ok()?;
    let mut tokens = Vec::new();
    flatten(stream.clone(), Delimiter::Brace, 0, Some(&mut tokens))?;
    Some((stream, tokens))
}

/// Whether the parser can take these tokens.
pub fn is_shallow(stream: &TokenStream) -> bool {
    flatten(stream.clone(), Delimiter::Brace, 0, None).is_some()
}

/// Only checks the depth when there is no `out`, as for attributes, which include doc comments.
fn flatten(
    stream: TokenStream,
    around: Delimiter,
    outer_depth: usize,
    mut out: Option<&mut Vec<Token>>,
) -> Option<()> {
    let trees: Vec<TokenTree> = stream.into_iter().collect();
    let mut nesting = Nesting::default();
    let mut at = 0;
    while let Some(tree) = trees.get(at) {
        if let Some((length, inside)) = attribute(&trees[at..]) {
            (outer_depth < MAX_DEPTH).then_some(())?;
            flatten(inside, Delimiter::Bracket, outer_depth + nesting.depth + 1, None)?;
            at += length;
            continue;
        }
        let previous = at.checked_sub(1).map(|before| &trees[before]);
        let depth = outer_depth + nesting.step(previous, tree);
        (depth < MAX_DEPTH).then_some(())?;
        at += 1;

        let (span, kind, ends_clause) = match tree {
            TokenTree::Group(group) => {
                let brace = group.delimiter() == Delimiter::Brace;
                push(&mut out, group.span_open(), Kind::Structure, brace);
                flatten(group.stream(), group.delimiter(), depth, out.as_deref_mut())?;
                (group.span_close(), Kind::Structure, brace)
            }
            TokenTree::Punct(punct) => match punct.as_char() {
                // These commas come and go with formatting.
                ',' if at == trees.len() || previous.is_some_and(is_block) => continue,
                ',' => (punct.span(), Kind::Structure, around == Delimiter::Brace),
                ';' => (punct.span(), Kind::Structure, true),
                _ => (punct.span(), Kind::Operator, false),
            },
            TokenTree::Ident(word) if word == "else" => (word.span(), Kind::Structure, false),
            TokenTree::Ident(word) => (word.span(), Kind::Word, false),
            TokenTree::Literal(literal) => (literal.span(), Kind::Literal, false),
        };
        push(&mut out, span, kind, ends_clause);
    }
    Some(())
}

fn push(out: &mut Option<&mut Vec<Token>>, span: Span, kind: Kind, ends_clause: bool) {
    if let Some(out) = out {
        out.push(Token { bytes: span.byte_range(), kind, ends_clause });
    }
}

/// The length and contents of the attribute with which `trees` starts.
fn attribute(trees: &[TokenTree]) -> Option<(usize, TokenStream)> {
    let length = if is_punct(trees.get(1)?, '!') { 3 } else { 2 };
    match trees.get(length - 1)? {
        TokenTree::Group(group) if is_punct(&trees[0], '#') && group.delimiter() == Delimiter::Bracket => {
            Some((length, group.stream()))
        }
        _ => None,
    }
}

pub fn is_punct(tree: &TokenTree, character: char) -> bool {
    matches!(tree, TokenTree::Punct(punct) if punct.as_char() == character)
}

fn is_block(tree: &TokenTree) -> bool {
    matches!(tree, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
}

/// Bounds the parser's recursion within one pair of brackets, by counting the tokens since the
/// last place at which it must have unwound. Operators nest without brackets, as in `- - - x`.
#[derive(Default)]
struct Nesting {
    depth: usize,
    /// After `<` or `|`, a comma may separate parameters of something that is still open.
    in_parameters: bool,
}

impl Nesting {
    fn step(&mut self, previous: Option<&TokenTree>, tree: &TokenTree) -> usize {
        let unwound = match tree {
            TokenTree::Punct(punct) => match punct.as_char() {
                ';' => true,
                ',' => !self.in_parameters,
                '>' => previous.is_some_and(|previous| is_punct(previous, '=')),
                _ => false,
            },
            TokenTree::Ident(word) => {
                previous.is_some_and(is_block) && !["else", "as", "in"].iter().any(|joiner| word == joiner)
            }
            _ => false,
        };
        if unwound {
            *self = Nesting::default();
        }
        self.in_parameters |= is_punct(tree, '<') || is_punct(tree, '|');
        self.depth += 1;
        self.depth
    }
}
