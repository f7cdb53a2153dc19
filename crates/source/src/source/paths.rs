//! Spells the names of items, in ways that no change of layout alters.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{GenericArgument, Ident, ItemImpl, ItemUse, PathArguments, PathSegment, Type, UseTree};

use super::attributes::is_inert;
use super::outline::Import;
use super::token::{is_keyword, is_primitive, is_punct};

pub fn plain(name: &Ident) -> String {
    name.to_string().trim_start_matches("r#").to_owned()
}

/// `Foo` for an inherent block, and `<Foo as Bar<u8>>` for a trait's.
pub fn of_impl(block: &ItemImpl) -> String {
    let implemented = block.trait_.as_ref().and_then(|(path, _)| path.segments.last());
    match implemented {
        Some(implemented) => format!("<{} as {}>", of_type(&block.self_ty), without_lifetimes(implemented)),
        None => of_type(&block.self_ty),
    }
}

fn without_lifetimes(segment: &PathSegment) -> String {
    let PathArguments::AngleBracketed(brackets) = &segment.arguments else { return compact(segment) };
    let arguments = brackets.args.iter().filter(|argument| !matches!(argument, GenericArgument::Lifetime(_)));
    let arguments: Vec<String> = arguments.map(compact).collect();
    let name = plain(&segment.ident);
    if arguments.is_empty() { name } else { format!("{name}<{}>", arguments.join(",")) }
}

/// Without its module or its parameters.
pub fn of_type(ty: &Type) -> String {
    match ty {
        Type::Path(named) => named.path.segments.last().map(|last| plain(&last.ident)).unwrap_or_default(),
        Type::Reference(reference) if reference.mutability.is_some() => {
            format!("&mut {}", of_type(&reference.elem))
        }
        Type::Reference(reference) => format!("&{}", of_type(&reference.elem)),
        other => compact(other),
    }
}

/// Keeps a space only between two words.
fn compact(node: &impl ToTokens) -> String {
    let mut text = String::new();
    for piece in node.to_token_stream().to_string().split_whitespace() {
        if text.ends_with(char::is_alphanumeric) && piece.starts_with(char::is_alphanumeric) {
            text.push(' ');
        }
        text.push_str(piece);
    }
    text
}

/// The words among a macro's arguments that it could turn into the names of items.
pub fn possible_names(stream: TokenStream, names: &mut Vec<String>) {
    let mut after_hash = false;
    for tree in stream {
        match &tree {
            TokenTree::Group(group) if !after_hash => possible_names(group.stream(), names),
            TokenTree::Ident(word) => {
                names.extend(Some(plain(word)).filter(|word| !is_keyword(word) && !is_primitive(word)))
            }
            _ => {}
        }
        after_hash = is_punct(&tree, '#');
    }
}

/// Each name that a `use` line brings in.
pub fn imports(line: &ItemUse) -> Vec<Import> {
    let attributes = line.attrs.iter().filter(|attribute| !is_inert(attribute.meta.to_token_stream()));
    let mut prefix: String = attributes.map(|attribute| attribute.to_token_stream().to_string()).collect();
    prefix += &compact(&line.vis);
    prefix += &compact(&line.leading_colon);

    let mut imports = Vec::new();
    let mut pending = vec![(Vec::new(), &line.tree)];
    while let Some((mut target, tree)) = pending.pop() {
        let (last, alias) = match tree {
            UseTree::Path(step) => {
                target.push(plain(&step.ident));
                pending.push((target, &step.tree));
                continue;
            }
            UseTree::Group(group) => {
                pending.extend(group.items.iter().map(|item| (target.clone(), item)));
                continue;
            }
            UseTree::Name(leaf) => (plain(&leaf.ident), None),
            UseTree::Rename(leaf) => (plain(&leaf.ident), Some(plain(&leaf.rename))),
            UseTree::Glob(_) => ("*".to_owned(), None),
        };
        if last != "self" {
            target.push(last);
        }
        let name = alias.or(target.last().cloned()).unwrap_or_default();
        imports.push(Import { name, target, prefix: prefix.clone() });
    }
    imports
}
