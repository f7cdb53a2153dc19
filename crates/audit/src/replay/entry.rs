//! Reads an adapter's `adapter!` listing.

use anyhow::{Result, bail};
use dissent_oracles::Operation;
use dissent_source::words_of;
use dissent_subjects::DEFAULT_MODE;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::Item;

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
                let fields = words_of(&arguments.to_string()).map(str::to_owned).collect();
                return Ok((format!("{function}({variant}"), fields));
            }
        }
    }
    bail!("the adapter lists no function for {} by the route `{route}`", operation.name)
}
