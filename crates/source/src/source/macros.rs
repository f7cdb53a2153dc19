//! Recovers ordinary syntax from the rules of a `macro_rules!`, where the parser sees only tokens.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

use super::depth::is_shallow;
use super::token::{Bytes, is_punct};

/// What one rule expands to.
pub struct Template {
    pub bytes: Bytes,
    pub stream: TokenStream,
}

pub fn templates(rules: TokenStream) -> Vec<Template> {
    let trees: Vec<TokenTree> = rules.into_iter().collect();
    let mut templates = Vec::new();
    for pair in trees.windows(2) {
        if let [arrow, TokenTree::Group(body)] = pair
            && is_punct(arrow, '>')
        {
            // Splicing repetitions together can nest the result more deeply than the text.
            let plain = Some(without_dollars(body.stream())).filter(is_shallow);
            let stream = plain.unwrap_or_else(|| body.stream());
            templates.push(Template { bytes: body.span().byte_range(), stream });
        }
    }
    templates
}

/// Turns a macro's body into ordinary syntax: `$name` becomes `name`, and `$(...),*` its contents.
fn without_dollars(stream: TokenStream) -> TokenStream {
    let is_repeat = |tree: &TokenTree| "*+?".chars().any(|mark| is_punct(tree, mark));
    let mut out = Vec::new();
    let mut trees = stream.into_iter().peekable();
    while let Some(tree) = trees.next() {
        match tree {
            _ if is_punct(&tree, '$') => {
                let repeated = |next: &TokenTree| matches!(next, TokenTree::Group(group) if group.delimiter() == Delimiter::Parenthesis);
                if let Some(TokenTree::Group(group)) = trees.next_if(repeated) {
                    out.extend(without_dollars(group.stream()));
                    trees.next_if(|separator| !is_repeat(separator));
                    trees.next_if(is_repeat);
                }
            }
            TokenTree::Group(group) => {
                let mut plain = Group::new(group.delimiter(), without_dollars(group.stream()));
                plain.set_span(group.span());
                out.push(plain.into());
            }
            other => out.push(other),
        }
    }
    out.into_iter().collect()
}
