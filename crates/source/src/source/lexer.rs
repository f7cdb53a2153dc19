//! Flattens Rust text into tokens.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

use super::attributes::is_inert;
use super::depth::is_shallow;
use super::token::{Bytes, Kind, Token, attribute, is_block, is_keyword, is_punct};

/// Returns the tokens as a tree for the parser and as a list, or `None` if we can't take the text.
/// The list has no comments, no inert attributes, and no commas that come and go with formatting.
pub fn lex(text: &str) -> Option<(TokenStream, Vec<Token>)> {
    let stream: TokenStream = text.parse().ok().filter(is_shallow)?;
    let mut tokens = Vec::new();
    flatten(stream.clone(), Around::Braces, &mut tokens);
    Some((stream, tokens))
}

/// What a comma means within a pair of brackets.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Around {
    Braces,
    /// Arguments, parameters or an array.
    List,
    /// `(a,)` is a tuple, and `(a)` isn't.
    MaybeTuple,
    /// A macro can tell whether there is a last comma.
    MacroArguments,
}

impl Around {
    fn of(delimiter: Delimiter, before: &[TokenTree]) -> Around {
        match (delimiter, before) {
            (Delimiter::Brace, _) => Around::Braces,
            (_, [.., TokenTree::Ident(name), bang]) if is_punct(bang, '!') && name != "vec" => {
                Around::MacroArguments
            }
            (Delimiter::Bracket, _) => Around::List,
            (_, [.., TokenTree::Ident(name)]) if !is_keyword(&name.to_string()) => Around::List,
            (_, [.., first, last])
                if is_punct(last, '>') && !is_punct(first, '-') && !is_punct(first, '=') =>
            {
                Around::List
            }
            _ => Around::MaybeTuple,
        }
    }

    fn ignores_comma(self, before: &[TokenTree], after: &[TokenTree]) -> bool {
        match self {
            Around::Braces => after.is_empty() || before.last().is_some_and(is_block),
            Around::List => after.is_empty(),
            Around::MaybeTuple => after.is_empty() && before.iter().any(|tree| is_punct(tree, ',')),
            Around::MacroArguments => false,
        }
    }
}

fn flatten(stream: TokenStream, around: Around, out: &mut Vec<Token>) {
    let trees: Vec<TokenTree> = stream.into_iter().collect();
    let mut attribute_end = 0;
    let mut at = 0;
    while let Some(tree) = trees.get(at) {
        if let Some((length, inside)) = attribute(&trees[at..]) {
            attribute_end = at + length;
            if is_inert(inside) {
                at = attribute_end;
                continue;
            }
        }
        let (before, after) = (&trees[..at], &trees[at + 1..]);
        let bytes = tree.span().byte_range();
        at += 1;
        match tree {
            TokenTree::Group(group) => {
                let is_brace = group.delimiter() == Delimiter::Brace;
                push(out, group.span_open().byte_range(), Kind::Structure, is_brace);
                flatten(group.stream(), Around::of(group.delimiter(), before), out);
                push(out, group.span_close().byte_range(), Kind::Structure, is_brace || at == attribute_end);
            }
            TokenTree::Punct(punct) => match punct.as_char() {
                ',' if around.ignores_comma(before, after) => {}
                ',' => push(out, bytes, Kind::Structure, around == Around::Braces),
                ';' => push(out, bytes, Kind::Structure, true),
                // `a && b` isn't `a & &b`.
                mark @ ('&' | '|')
                    if punct.spacing() == Spacing::Joint
                        && after.first().is_some_and(|next| is_punct(next, mark)) =>
                {
                    push(out, bytes.start..bytes.end + 1, Kind::Operator, false);
                    at += 1;
                }
                _ => push(out, bytes, Kind::Operator, false),
            },
            TokenTree::Ident(word) if word == "else" => push(out, bytes, Kind::Structure, false),
            TokenTree::Ident(_) => push(out, bytes, Kind::Word, false),
            TokenTree::Literal(_) => push(out, bytes, Kind::Literal, false),
        }
    }
}

fn push(out: &mut Vec<Token>, bytes: Bytes, kind: Kind, ends_clause: bool) {
    out.push(Token { bytes, kind, ends_clause });
}
