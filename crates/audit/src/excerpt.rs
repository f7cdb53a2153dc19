//! The part of a module's source that one of its functions needs.

use std::collections::BTreeSet;

use dissent_source::words_of;
use syn::spanned::Spanned;
use syn::{Item, UseTree};

pub struct Excerpt {
    /// Their paths.
    pub imports: Vec<String>,
    pub items: Vec<String>,
}

/// The items that the `needed` names lead to.
pub fn excerpt<'a>(source: &'a str, items: &[Item], mut needed: BTreeSet<&'a str>) -> Excerpt {
    let text = |item: &Item| &source[item.span().byte_range()];
    let is_needed = |item: &Item, needed: &BTreeSet<&str>| match item {
        Item::Fn(item) => needed.contains(&*item.sig.ident.to_string()),
        Item::Const(item) => needed.contains(&*item.ident.to_string()),
        Item::Static(item) => needed.contains(&*item.ident.to_string()),
        Item::Struct(item) => needed.contains(&*item.ident.to_string()),
        Item::Trait(item) => needed.contains(&*item.ident.to_string()),
        Item::Type(item) => needed.contains(&*item.ident.to_string()),
        Item::Impl(item) => {
            words_of(&source[item.self_ty.span().byte_range()]).any(|word| needed.contains(word))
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
        let more: Vec<&Item> = items.iter().filter(|item| is_needed(item, &needed)).collect();
        if more.len() == kept.len() {
            break;
        }
        needed.extend(more.iter().flat_map(|item| words_of(text(item))));
        kept = more;
    }
    // An import that the module never names is a trait, there for its methods.
    let named: BTreeSet<&str> = items
        .iter()
        .filter(|item| !matches!(item, Item::Use(_)))
        .flat_map(|item| words_of(text(item)))
        .collect();
    let mut imports = Vec::new();
    items.iter().for_each(|item| {
        if let Item::Use(item) = item {
            flatten(&item.tree, "", &mut imports)
        }
    });
    imports.retain(|(_, name)| {
        name != "adapter" && (needed.contains(name.as_str()) || !named.contains(name.as_str()))
    });
    Excerpt {
        imports: imports.into_iter().map(|(path, _)| path).collect(),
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
            into.push((path.to_owned(), words_of(path).last().unwrap_or_default().to_owned()));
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
