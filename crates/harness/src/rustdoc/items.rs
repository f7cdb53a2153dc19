//! From rustdoc's items to ours. Whatever is `unsafe` to use is left out.

use rustdoc_types::{Id, ItemEnum, StructKind, VariantKind};

use super::document::{Document, Item};
use super::exports::identifier;
use crate::api::{Alias, Api, Constant, Field, Function, Impl, ImplOrigin, Style, Trait, Type, Variant};
use crate::ty::{Bindings, Ty};

pub fn add_all(document: &Document, api: &mut Api) {
    for (id, item) in &document.items {
        if let ItemEnum::Impl(declared) = &item.inner {
            api.impls.extend(document.implementation(item, declared));
        }
        let Some(name) = document.path(id).filter(|_| item.crate_id == 0) else { continue };
        let is_exported = api.exports.contains_key(&name);
        match &item.inner {
            ItemEnum::Struct(declared) => {
                let (generics, variants) =
                    (document.generics(&declared.generics), vec![document.body(item, &declared.kind)]);
                api.types.insert(name, Type { generics, is_enum: false, variants });
            }
            ItemEnum::Enum(declared) => {
                let variants =
                    document.all_of(&declared.variants).filter_map(|it| document.variant(it)).collect();
                api.types.insert(
                    name,
                    Type { generics: document.generics(&declared.generics), is_enum: true, variants },
                );
            }
            ItemEnum::TypeAlias(alias) => {
                api.aliases.insert(
                    name,
                    Alias { generics: document.generics(&alias.generics), ty: document.ty(&alias.type_) },
                );
            }
            ItemEnum::Trait(declared) => {
                let methods =
                    document.all_of(&declared.items).filter_map(|it| document.function(it)).collect();
                api.traits.insert(name, Trait { generics: document.generics(&declared.generics), methods });
            }
            ItemEnum::Function(_) if is_exported => {
                api.functions.extend(document.function(item).map(|it| (name, it)))
            }
            ItemEnum::Constant { type_, .. } if is_exported => {
                api.constants.insert(name, Constant { ty: document.ty(type_), is_static: false });
            }
            ItemEnum::Static(declared) if is_exported && !declared.is_mutable && !declared.is_unsafe => {
                api.constants.insert(name, Constant { ty: document.ty(&declared.type_), is_static: true });
            }
            _ => {}
        }
    }
}

impl Document {
    fn implementation(&self, item: &Item, declared: &rustdoc_types::Impl) -> Option<Impl> {
        if declared.is_synthetic || declared.is_negative {
            return None;
        }
        let bound = match &declared.trait_ {
            Some(path) => Some(self.bound(path)?),
            None => None,
        };
        let mut implementation = Impl {
            generics: self.generics(&declared.generics),
            bound,
            on: self.ty(&declared.for_),
            methods: Vec::new(),
            types: Vec::new(),
            constants: Vec::new(),
            origin: if item.has_attribute("automatically_derived") {
                ImplOrigin::Derived
            } else {
                ImplOrigin::Written
            },
        };
        if let Some(all) = &declared.blanket_impl {
            return as_blanket(implementation, &self.ty(all));
        }
        for member in self.all_of(&declared.items) {
            let name = member.name.clone().unwrap_or_default();
            match &member.inner {
                ItemEnum::AssocType { type_: Some(ty), .. } => {
                    implementation.types.push(Field { name, ty: self.ty(ty) })
                }
                ItemEnum::AssocConst { type_, .. } => {
                    implementation.constants.push(Field { name, ty: self.ty(type_) })
                }
                _ => implementation.methods.extend(self.function(member)),
            }
        }
        Some(implementation)
    }

    fn function(&self, item: &Item) -> Option<Function> {
        let ItemEnum::Function(declared) = &item.inner else { return None };
        let input =
            |(name, ty): &(String, rustdoc_types::Type)| Field { name: name.clone(), ty: self.ty(ty) };
        (!declared.header.is_unsafe).then(|| Function {
            name: identifier(item.name.as_deref().unwrap_or_default()),
            generics: self.generics(&declared.generics),
            inputs: declared.sig.inputs.iter().map(input).collect(),
            output: self.output(declared.sig.output.as_ref()),
            is_async: declared.header.is_async,
            has_body: declared.has_body,
            file: item.file().to_owned(),
            docs: item.docs.clone().unwrap_or_default(),
        })
    }

    fn variant(&self, item: &Item) -> Option<Variant> {
        let ItemEnum::Variant(declared) = &item.inner else { return None };
        let kind = match declared.kind.clone() {
            VariantKind::Plain => StructKind::Unit,
            VariantKind::Tuple(fields) => StructKind::Tuple(fields),
            VariantKind::Struct { fields, has_stripped_fields } => {
                StructKind::Plain { fields, has_stripped_fields }
            }
        };
        Some(Variant { name: identifier(item.name.as_deref()?), ..self.body(item, &kind) })
    }

    fn body(&self, item: &Item, kind: &StructKind) -> Variant {
        let (style, ids, is_whole): (Style, Vec<Id>, bool) = match kind {
            StructKind::Unit => (Style::Unit, Vec::new(), true),
            StructKind::Tuple(fields) => {
                (Style::Tuple, fields.iter().flatten().copied().collect(), !fields.contains(&None))
            }
            StructKind::Plain { fields, has_stripped_fields } => {
                (Style::Braces, fields.clone(), !has_stripped_fields)
            }
        };
        let field = |field: &Item| match &field.inner {
            ItemEnum::StructField(ty) => {
                Some(Field { name: identifier(field.name.as_deref()?), ty: self.ty(ty) })
            }
            _ => None,
        };
        let fields = self.all_of(&ids).filter_map(field).collect();
        Variant {
            name: String::new(),
            style,
            fields,
            is_open: is_whole && !item.has_attribute("non_exhaustive"),
        }
    }

    fn all_of<'a>(&'a self, ids: &'a [Id]) -> impl Iterator<Item = &'a Item> {
        ids.iter().filter_map(|id| self.items.get(id))
    }
}

/// rustdoc has seen that the impl applies, which we couldn't where it rests on a private trait.
fn as_blanket(mut implementation: Impl, all: &Ty) -> Option<Impl> {
    let Ty::Parameter(name) = all else { return None };
    let bound = implementation.bound.as_ref().filter(|bound| bound.as_std().is_none())?;
    implementation.bound =
        Some(bound.substitute(&Bindings::from([(name.clone(), implementation.on.clone())])));
    // Its parameters become those of the type, once that is known.
    implementation.generics = Default::default();
    Some(Impl { origin: ImplOrigin::Blanket, ..implementation })
}
