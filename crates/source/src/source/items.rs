//! Says what each kind of item declares.

use syn::{Block, ForeignItem, Ident, ImplItem, Item, Macro, Signature, TraitItem, Visibility};

use super::outline::{Declared, Import};
use super::paths;
use super::token::{Bytes, bytes};

pub struct Heading<'ast> {
    pub what: Declared,
    /// Its step in a path. Empty if it adds none.
    pub label: String,
    pub ident: Option<&'ast Ident>,
    /// Words beside `ident` by which other code refers to it.
    pub names: Vec<String>,
    /// The value of a constant, a static or a macro.
    pub value: Option<Bytes>,
    pub function: Option<Function<'ast>>,
}

pub struct Function<'ast> {
    pub visibility: Option<&'ast Visibility>,
    pub signature: &'ast Signature,
    pub body: &'ast Block,
}

pub fn of_item(item: &Item) -> Heading<'_> {
    match item {
        Item::Const(item) => Heading::valued(&item.ident, bytes(&item.expr)),
        Item::Static(item) => Heading::valued(&item.ident, bytes(&item.expr)),
        Item::Enum(item) => {
            let names = item.variants.iter().map(|variant| paths::plain(&variant.ident));
            // Where every variant is imported, code need never name the enum.
            let shared = ["Err", "None", "Ok", "Some"];
            let names = names.filter(|name| !shared.contains(&name.as_str())).collect();
            Heading { names, ..Heading::named(&item.ident) }
        }
        Item::ExternCrate(item) => Heading::named(item.rename.as_ref().map_or(&item.ident, |(_, name)| name)),
        Item::Fn(item) => Heading::function(Some(&item.vis), &item.sig, &item.block),
        Item::Impl(block) => {
            // Without a function to run, a block matters wherever its type does.
            let has_function = block.items.iter().any(|item| matches!(item, ImplItem::Fn(_)));
            let names = if has_function { Vec::new() } else { vec![paths::of_type(&block.self_ty)] };
            let what = Declared::Impl { of_trait: block.trait_.is_some() };
            Heading { label: paths::of_impl(block), names, ..Heading::unnamed(what) }
        }
        Item::Macro(syn::ItemMacro { ident: Some(name), mac, .. }) => Heading {
            what: Declared::MacroDefinition,
            label: format!("{}!", paths::plain(name)),
            ..Heading::valued(name, bytes(mac))
        },
        Item::Macro(item) => Heading::macro_call(&item.mac),
        Item::Mod(item) => Heading { label: paths::plain(&item.ident), ..Heading::unnamed(Declared::Module) },
        Item::Struct(item) => Heading::named(&item.ident),
        Item::Trait(item) => Heading::named(&item.ident),
        Item::Type(item) => Heading::named(&item.ident),
        Item::Union(item) => Heading::named(&item.ident),
        Item::Use(line) => {
            let names = paths::imports(line).into_iter().map(|import| import.name).collect();
            Heading { names, ..Heading::unnamed(Declared::Other) }
        }
        _ => Heading::unnamed(Declared::Other),
    }
}

pub fn of_impl_item(item: &ImplItem) -> Heading<'_> {
    match item {
        ImplItem::Const(item) => Heading::valued(&item.ident, bytes(&item.expr)),
        ImplItem::Fn(item) => Heading::function(Some(&item.vis), &item.sig, &item.block),
        ImplItem::Macro(item) => Heading::macro_call(&item.mac),
        ImplItem::Type(item) => Heading::named(&item.ident),
        _ => Heading::unnamed(Declared::Other),
    }
}

pub fn of_trait_item(item: &TraitItem) -> Heading<'_> {
    match item {
        TraitItem::Const(item) => Heading::named(&item.ident),
        TraitItem::Fn(syn::TraitItemFn { sig, default: Some(body), .. }) => {
            Heading::function(None, sig, body)
        }
        TraitItem::Fn(item) => Heading::named(&item.sig.ident),
        TraitItem::Macro(item) => Heading::macro_call(&item.mac),
        TraitItem::Type(item) => Heading::named(&item.ident),
        _ => Heading::unnamed(Declared::Other),
    }
}

pub fn of_foreign_item(item: &ForeignItem) -> Heading<'_> {
    match item {
        ForeignItem::Fn(item) => Heading::named(&item.sig.ident),
        ForeignItem::Static(item) => Heading::named(&item.ident),
        ForeignItem::Type(item) => Heading::named(&item.ident),
        _ => Heading::unnamed(Declared::Other),
    }
}

impl<'ast> Heading<'ast> {
    pub fn of_import(import: Import) -> Self {
        let name = import.name.clone();
        Heading { label: name.clone(), names: vec![name], ..Heading::unnamed(Declared::Import(import)) }
    }

    fn unnamed(what: Declared) -> Self {
        Heading { what, label: String::new(), ident: None, names: Vec::new(), value: None, function: None }
    }

    fn named(ident: &'ast Ident) -> Self {
        Heading { label: paths::plain(ident), ident: Some(ident), ..Heading::unnamed(Declared::Other) }
    }

    fn valued(ident: &'ast Ident, value: Bytes) -> Self {
        Heading { value: Some(value), ..Heading::named(ident) }
    }

    fn function(visibility: Option<&'ast Visibility>, signature: &'ast Signature, body: &'ast Block) -> Self {
        Heading {
            what: Declared::Function { is_const: signature.constness.is_some() },
            function: Some(Function { visibility, signature, body }),
            ..Heading::named(&signature.ident)
        }
    }

    fn macro_call(call: &Macro) -> Self {
        let name = call.path.segments.last().map(|last| paths::plain(&last.ident)).unwrap_or_default();
        let mut names = Vec::new();
        paths::possible_names(call.tokens.clone(), &mut names);
        names.sort_unstable();
        names.dedup();
        Heading { names, ..Heading::unnamed(Declared::MacroCall { name }) }
    }
}
