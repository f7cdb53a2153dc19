//! The part of an adapter's source that one of its functions needs.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use dissent_oracles::Operation;
use dissent_subjects::DEFAULT_MODE;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::spanned::Spanned;
use syn::{Item, UseTree};

/// The call that `adapter!` lists for an operation and a route, up to its fields, and those fields.
pub fn entry(
    file: &syn::File,
    primitive: &str,
    mode: &str,
    operation: &Operation,
    route: &str,
) -> Result<(String, Vec<String>)> {
    let spelt = |tokens: &[TokenTree]| tokens.iter().map(ToString::to_string).collect::<String>();
    // Each group, with all that stands before it.
    let groups = |stream: TokenStream, delimiter: Delimiter| {
        let (mut before, mut found) = (Vec::new(), Vec::new());
        for token in stream {
            match token {
                TokenTree::Group(group) if group.delimiter() == delimiter => {
                    found.push((std::mem::take(&mut before), group.stream()))
                }
                other => before.push(other),
            }
        }
        found
    };
    // What the primitive passes first, if the block is for it.
    let variant = |title: &[TokenTree]| {
        let (names, listed_mode) = match title {
            [names @ .., TokenTree::Ident(_), TokenTree::Literal(mode)] => (names, mode.to_string()),
            names => (names, format!("{DEFAULT_MODE:?}")),
        };
        let at = names.iter().position(|name| name.to_string() == format!("{primitive:?}"));
        match names.get(at.filter(|_| listed_mode == format!("{mode:?}"))? + 1) {
            Some(TokenTree::Group(values)) => Some(format!("{}, ", values.stream())),
            _ => Some(String::new()),
        }
    };
    let head = if route == "plain" {
        format!("{:?}=>", operation.name)
    } else {
        format!("{:?}via{route:?}=>", operation.name)
    };
    let listings = file.items.iter().filter_map(|item| {
        if let Item::Macro(listing) = item { Some(listing.mac.tokens.clone()) } else { None }
    });
    for (title, entries) in listings.flat_map(|listing| groups(listing, Delimiter::Brace)) {
        let Some(variant) = variant(&title) else { continue };
        for (before, arguments) in groups(entries, Delimiter::Parenthesis) {
            if let Some(function) = spelt(&before).trim_start_matches(',').strip_prefix(&head) {
                let fields = words(&arguments.to_string()).map(str::to_owned).collect();
                return Ok((format!("{function}({variant}"), fields));
            }
        }
    }
    bail!("the adapter lists no function for {} by the route `{route}`", operation.name)
}

pub struct Excerpt {
    /// Their paths, as a test's root names them.
    pub imports: Vec<String>,
    pub items: Vec<String>,
}

/// The items that the `needed` names lead to.
pub fn excerpt<'a>(source: &'a str, file: &syn::File, mut needed: BTreeSet<&'a str>) -> Excerpt {
    let text = |item: &Item| &source[item.span().byte_range()];
    let is_needed = |item: &Item, needed: &BTreeSet<&str>| match item {
        Item::Fn(item) => needed.contains(&*item.sig.ident.to_string()),
        Item::Const(item) => needed.contains(&*item.ident.to_string()),
        Item::Static(item) => needed.contains(&*item.ident.to_string()),
        Item::Struct(item) => needed.contains(&*item.ident.to_string()),
        Item::Trait(item) => needed.contains(&*item.ident.to_string()),
        Item::Type(item) => needed.contains(&*item.ident.to_string()),
        Item::Impl(item) => {
            words(&source[item.self_ty.span().byte_range()]).any(|word| needed.contains(word))
        }
        Item::Macro(item) => match &item.ident {
            Some(name) => needed.contains(&*name.to_string()),
            None => !item.mac.path.is_ident("adapter"),
        },
        Item::Use(_) => false,
        _ => true,
    };
    let mut kept: Vec<&Item> = Vec::new();
    loop {
        let more: Vec<&Item> = file.items.iter().filter(|item| is_needed(item, &needed)).collect();
        if more.len() == kept.len() {
            break;
        }
        needed.extend(more.iter().flat_map(|item| words(text(item))));
        kept = more;
    }
    // An import that the adapter never names is a trait, there for its methods.
    let named: BTreeSet<&str> = file
        .items
        .iter()
        .filter(|item| !matches!(item, Item::Use(_)))
        .flat_map(|item| words(text(item)))
        .collect();
    let mut imports = Vec::new();
    file.items.iter().for_each(|item| {
        if let Item::Use(item) = item {
            flatten(&item.tree, "", &mut imports)
        }
    });
    imports.retain(|(_, name)| {
        name != "adapter" && (needed.contains(name.as_str()) || !named.contains(name.as_str()))
    });
    Excerpt {
        imports: imports.into_iter().map(|(path, _)| path.replace("super::", "crate::")).collect(),
        items: kept.into_iter().map(|item| text(item).to_owned()).collect(),
    }
}

/// Each path that a `use` brings in, with the name that it goes by.
fn flatten(tree: &UseTree, prefix: &str, into: &mut Vec<(String, String)>) {
    match tree {
        UseTree::Path(path) => flatten(&path.tree, &format!("{prefix}{}::", path.ident), into),
        UseTree::Group(group) => group.items.iter().for_each(|tree| flatten(tree, prefix, into)),
        UseTree::Name(name) if name.ident == "self" => {
            let path = prefix.trim_end_matches(':');
            into.push((path.to_owned(), words(path).last().unwrap_or_default().to_owned()));
        }
        UseTree::Name(name) => into.push((format!("{prefix}{}", name.ident), name.ident.to_string())),
        UseTree::Rename(rename) if rename.rename == "_" => {
            into.push((format!("{prefix}{} as _", rename.ident), String::new()))
        }
        UseTree::Rename(rename) => {
            into.push((format!("{prefix}{} as {}", rename.ident, rename.rename), rename.rename.to_string()))
        }
        UseTree::Glob(_) => into.push((format!("{prefix}*"), String::new())),
    }
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}
