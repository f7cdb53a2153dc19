//! Refuses tokens so deeply nested that parsing them would overflow the stack.

use proc_macro2::{TokenStream, TokenTree};

use super::token::{attribute, is_block, is_punct};

/// The most tokens that may be open at once, each of which can cost the parser a level of
/// recursion. The long sums of field arithmetic need a few hundred.
const MAX_DEPTH: usize = 2000;

/// Whether the parser can take these tokens.
pub fn is_shallow(stream: &TokenStream) -> bool {
    fits(stream.clone(), 0)
}

fn fits(stream: TokenStream, outer_depth: usize) -> bool {
    let trees: Vec<TokenTree> = stream.into_iter().collect();
    let mut nesting = Nesting::default();
    let mut at = 0;
    while let Some(tree) = trees.get(at) {
        // Attributes, which include doc comments, don't nest in each other.
        let (length, depth, inside) = match attribute(&trees[at..]) {
            Some((length, inside)) => (length, nesting.depth + 1, Some(inside)),
            None => {
                let inside = if let TokenTree::Group(group) = tree { Some(group.stream()) } else { None };
                (1, nesting.step(trees[..at].last(), tree), inside)
            }
        };
        let depth = outer_depth + depth;
        if depth >= MAX_DEPTH || inside.is_some_and(|inside| !fits(inside, depth)) {
            return false;
        }
        at += length;
    }
    true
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
