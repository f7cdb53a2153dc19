//! Tells the attributes that can change a build from those that can't.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::{Attribute, Meta, Token};

use super::depth::is_shallow;
use super::outline::ModulePath;
use super::predicate::Predicate;
use super::token::is_punct;

/// These only document, or steer messages and tools.
const INERT: &[&str] = &[
    "allow",
    "clippy",
    "deny",
    "deprecated",
    "diagnostic",
    "doc",
    "expect",
    "forbid",
    "must_use",
    "rustfmt",
    "warn",
];

/// Whether what stands between an attribute's brackets has no bearing on the code that users link.
pub fn is_inert(inside: TokenStream) -> bool {
    let trees: Vec<TokenTree> = inside.into_iter().collect();
    match &trees[..] {
        [TokenTree::Ident(name), TokenTree::Group(arguments)] if name == "cfg_attr" => {
            let mut parts = split_at_commas(arguments.stream()).into_iter();
            let predicate = parts.next().and_then(|predicate| syn::parse2(predicate).ok());
            predicate.is_some_and(|predicate| only_tests(&predicate)) || parts.all(is_inert)
        }
        [TokenTree::Ident(name), ..] => INERT.iter().any(|inert| name == inert),
        _ => false,
    }
}

/// Whether an attribute leaves its owner out of every build that users link.
pub fn marks_a_test(attribute: &Attribute) -> bool {
    is_test(&attribute.meta.to_token_stream())
}

/// The same, for what stands between an attribute's brackets.
pub fn is_test(inside: &TokenStream) -> bool {
    let trees: Vec<TokenTree> = inside.clone().into_iter().collect();
    match &trees[..] {
        [TokenTree::Ident(name)] => name == "test" || name == "bench",
        [TokenTree::Ident(name), TokenTree::Group(predicate)] if name == "cfg" => {
            let predicate = Some(predicate.stream()).filter(is_shallow);
            predicate.and_then(|it| syn::parse2(it).ok()).is_some_and(|predicate| only_tests(&predicate))
        }
        _ => false,
    }
}

/// Whether it is a doc comment, or applies only to tests and documentation.
pub fn is_documentation(inside: &TokenStream) -> bool {
    let mut trees = inside.clone().into_iter();
    match trees.next() {
        Some(TokenTree::Ident(name)) if name == "doc" => trees.next().is_some_and(|it| is_punct(&it, '=')),
        Some(TokenTree::Ident(name)) if name == "cfg_attr" => is_shallow(inside) && is_inert(inside.clone()),
        _ => false,
    }
}

/// The files that an attribute names for a module, as `path = ".."`, also under `cfg_attr`.
pub fn module_paths(inside: TokenStream) -> Vec<ModulePath> {
    let trees: Vec<TokenTree> = inside.into_iter().collect();
    match &trees[..] {
        [TokenTree::Ident(name), TokenTree::Group(arguments)] if name == "cfg_attr" => {
            let mut parts = split_at_commas(arguments.stream()).into_iter();
            let outer = Predicate::of(parts.next().unwrap_or_default());
            let within = |inner: ModulePath| ModulePath {
                condition: Predicate::All(vec![outer.clone(), inner.condition]),
                path: inner.path,
            };
            parts.flat_map(module_paths).map(within).collect()
        }
        [TokenTree::Ident(name), _, TokenTree::Literal(path)] if name == "path" => {
            let always =
                |path: syn::LitStr| ModulePath { path: path.value(), condition: Predicate::All(Vec::new()) };
            syn::parse_str(&path.to_string()).into_iter().map(always).collect()
        }
        _ => Vec::new(),
    }
}

/// Whether a `cfg` predicate is false in every build that users link.
fn only_tests(predicate: &Meta) -> bool {
    let path = predicate.path();
    let Meta::List(list) = predicate else {
        let is_named = ["test", "doc", "docsrs", "doctest"].iter().any(|name| path.is_ident(name));
        return is_named && matches!(predicate, Meta::Path(_));
    };
    let parts = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
    parts.is_ok_and(|parts| {
        path.is_ident("all") && parts.iter().any(only_tests)
            || path.is_ident("any") && parts.iter().all(only_tests)
    })
}

fn split_at_commas(stream: TokenStream) -> Vec<TokenStream> {
    let trees: Vec<TokenTree> = stream.into_iter().collect();
    let parts = trees.split(|tree| is_punct(tree, ',')).filter(|part| !part.is_empty());
    parts.map(|part| part.iter().cloned().collect()).collect()
}
