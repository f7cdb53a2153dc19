//! The condition of a `cfg`, as data.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::token::{Bytes, is_punct};

/// No real condition is a quarter as deep.
const MOST_DEPTH: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub enum Predicate {
    /// Such as `unix`, or `target_arch = "arm"`.
    Setting {
        name: String,
        value: Option<String>,
    },
    /// True if empty.
    All(Vec<Predicate>),
    Any(Vec<Predicate>),
    Not(Box<Predicate>),
    /// It depends on the input, or we can't read it.
    Open,
}

/// Code that is compiled, or can run, only where a predicate holds.
pub struct Gate {
    pub bytes: Bytes,
    pub predicate: Predicate,
}

impl Predicate {
    /// From what stands between the brackets of `cfg(..)`.
    pub fn of(inside: TokenStream) -> Predicate {
        Predicate::All(list(inside, 0))
    }

    pub fn negated(self) -> Predicate {
        Predicate::Not(Box::new(self))
    }

    /// Whether it says anything of the build.
    pub fn names_a_setting(&self) -> bool {
        match self {
            Predicate::Setting { .. } => true,
            Predicate::All(parts) | Predicate::Any(parts) => parts.iter().any(Predicate::names_a_setting),
            Predicate::Not(inner) => inner.names_a_setting(),
            Predicate::Open => false,
        }
    }
}

/// Turns the conditions of arms, of which the first that holds is taken, into those on which each is taken.
#[derive(Default)]
pub struct FirstThatHolds(Vec<Predicate>);

impl FirstThatHolds {
    /// Each arm holds a copy of those before it, so a contrived chain is cut short.
    const MOST_ARMS: usize = 64;

    pub fn arm(&mut self, own: Predicate) -> Predicate {
        let taken = Predicate::All(vec![self.otherwise(), own.clone()]);
        match self.0.len() {
            ..Self::MOST_ARMS => self.0.push(own),
            Self::MOST_ARMS => self.0.push(Predicate::Open),
            _ => {}
        }
        taken
    }

    pub fn otherwise(&self) -> Predicate {
        Predicate::Any(self.0.clone()).negated()
    }
}

fn list(inside: TokenStream, depth: usize) -> Vec<Predicate> {
    let trees: Vec<TokenTree> = inside.into_iter().collect();
    let parts = trees.split(|tree| is_punct(tree, ',')).filter(|part| !part.is_empty());
    parts.map(|part| one(part, depth)).collect()
}

fn one(trees: &[TokenTree], depth: usize) -> Predicate {
    match trees {
        [TokenTree::Ident(name)] if name == "true" || name == "_" => Predicate::All(Vec::new()),
        [TokenTree::Ident(name)] => Predicate::Setting { name: name.to_string(), value: None },
        [TokenTree::Ident(name), equals, TokenTree::Literal(value)] if is_punct(equals, '=') => {
            match syn::parse_str::<syn::LitStr>(&value.to_string()) {
                Ok(value) => Predicate::Setting { name: name.to_string(), value: Some(value.value()) },
                Err(_) => Predicate::Open,
            }
        }
        [TokenTree::Ident(name), TokenTree::Group(group)]
            if group.delimiter() == Delimiter::Parenthesis && depth < MOST_DEPTH =>
        {
            let parts = list(group.stream(), depth + 1);
            match name.to_string().as_str() {
                "all" => Predicate::All(parts),
                "any" => Predicate::Any(parts),
                "not" => Predicate::All(parts).negated(),
                _ => Predicate::Open,
            }
        }
        _ => Predicate::Open,
    }
}
