//! Walks a file's syntax to make its outline. It goes inside macros too: much of a cryptographic
//! crate can live there, and the compiler does count functions that a macro defines.

use std::mem;

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Attribute, Block, Expr, Ident, Item, Signature, Stmt, Token, Visibility};

use super::items::{self, Heading};
use super::outline::{Declaration, Declared, MacroCall, Module, ModulePath, Outline, Role};
use super::token::{Bytes, bytes};
use super::{attributes, gates, macros, paths};

pub fn outline(stream: TokenStream, text: &str) -> Outline {
    let mut outline = Outline::of_file(text.len());
    let place = Place { text, whole: 0..text.len(), ..Place::default() };
    let mut walker = Walker { outline: &mut outline, place, owners: Vec::new() };
    match syn::parse2(stream.clone()) {
        Ok(file) => walker.visit_file(&file),
        // An included expression, or syntax too old or too new for the parser.
        Err(_) => walker.fragment(stream, 0..text.len(), Role::Unmeasured),
    }
    outline
}

struct Walker<'a, 'ast> {
    outline: &'a mut Outline,
    place: Place<'a>,
    /// The enclosing nodes to which an attribute can belong. Finding a node's extent takes as
    /// long as printing it, so that waits until an attribute matters.
    owners: Vec<&'ast dyn Spanned>,
}

#[derive(Clone, Default)]
struct Place<'a> {
    text: &'a str,
    /// The file, or the part of a macro that is being walked.
    whole: Bytes,
    /// The index of the innermost declaration.
    declaration: usize,
    inline_modules: Vec<String>,
    /// A macro can do as it likes with its arguments, so `#[cfg(test)]` proves nothing there.
    in_arguments: bool,
}

impl Walker<'_, '_> {
    /// A walker for syntax that was parsed out of a macro's tokens.
    fn inside<'ast>(&mut self, whole: Bytes) -> Walker<'_, 'ast> {
        Walker { outline: self.outline, place: Place { whole, ..self.place.clone() }, owners: Vec::new() }
    }

    fn owner(&self) -> Bytes {
        let mut owners = self.owners.iter().rev().map(|owner| bytes(*owner));
        let Some(innermost) = owners.next() else {
            return self.place.whole.clone();
        };
        // The parser gives the attribute of `a += b;` to `a`.
        owners.take_while(|outer| outer.start == innermost.start).last().unwrap_or(innermost)
    }

    /// Records an item, and makes it the innermost declaration.
    fn declare(&mut self, extent: Bytes, heading: Heading) {
        let parent = self.place.declaration;
        let around = &self.outline.declarations[parent];
        // A declaration in a function doesn't run with it.
        if matches!(around.what, Declared::Function { .. }) {
            self.outline.roles.push((extent.clone(), Role::Declaration));
        }
        let parts = [around.path.as_str(), &heading.label];
        let path = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("::");
        let mut names = heading.names;
        if let Some(name) = heading.ident {
            // Whoever calls the macro chooses what `$name` is.
            let is_variable = self.place.text[..bytes(name).start].ends_with('$');
            if is_variable && heading.what == Declared::Other {
                return;
            }
            names.push(paths::plain(name));
        }
        self.place.declaration = self.outline.declarations.len();
        self.outline.declarations.push(Declaration {
            bytes: extent,
            what: heading.what,
            path,
            names,
            parent,
        });
        if let Some((name, value)) = heading.ident.zip(heading.value) {
            self.define(name, value);
        }
        if let Some(function) = heading.function {
            self.function(function.visibility, function.signature, function.body);
        }
    }

    fn function(&mut self, visibility: Option<&Visibility>, signature: &Signature, body: &Block) {
        if let Some(visibility) = visibility.filter(|it| !matches!(it, Visibility::Inherited)) {
            self.outline.roles.push((bytes(visibility), Role::Exempt));
        }
        let extent = bytes(signature).start..body.brace_token.span.close().byte_range().end;
        self.outline.roles.push((extent.clone(), Role::Code));
        self.define(&signature.ident, extent.clone());
        self.outline.functions.push(extent);
    }

    fn define(&mut self, name: &Ident, value: Bytes) {
        self.outline.definitions.push((name.to_string(), value));
    }

    fn note_item(&mut self, item: &Item) {
        let parent = self.place.declaration;
        let in_module = matches!(self.outline.declarations[parent].what, Declared::File | Declared::Module);
        let extent = bytes(item);
        match item {
            Item::Use(line) if in_module && self.place.whole.len() == self.place.text.len() => {
                for import in paths::imports(line) {
                    self.declare(extent.clone(), Heading::of_import(import));
                    self.place.declaration = parent;
                }
            }
            _ => self.declare(extent, items::of_item(item)),
        }
    }

    fn note_impl_item(&mut self, item: &syn::ImplItem) {
        self.declare(bytes(item), items::of_impl_item(item));
    }

    fn note_trait_item(&mut self, item: &syn::TraitItem) {
        self.declare(bytes(item), items::of_trait_item(item));
    }

    fn note_foreign_item(&mut self, item: &syn::ForeignItem) {
        self.declare(bytes(item), items::of_foreign_item(item));
    }

    fn note_expr(&mut self, expr: &Expr) {
        self.outline.flow.note_branches(expr);
    }

    /// Outlines as much of `stream` as parses. What isn't an item takes the role `loose`.
    fn fragment(&mut self, stream: TokenStream, whole: Bytes, loose: Role) {
        self.outline.in_macros.push(whole.clone());
        let is_template = loose == Role::Unmeasured;
        if is_template {
            self.outline.roles.push((whole.clone(), loose));
        }
        let Ok(statements) = Block::parse_within.parse2(stream.clone()) else {
            for tree in stream {
                if let TokenTree::Group(group) = tree {
                    self.fragment(group.stream(), group.span().byte_range(), loose);
                }
            }
            return;
        };
        self.outline.flow.note_early_exits(&statements);
        let declares = statements.iter().any(|statement| matches!(statement, Stmt::Item(_)));
        let computes =
            statements.iter().any(|statement| matches!(statement, Stmt::Expr(..) | Stmt::Local(_)));
        let passes_on = statements.iter().all(|statement| matches!(statement, Stmt::Expr(Expr::Path(_), _)));
        if declares && !computes || passes_on && is_template {
            self.outline.roles.push((whole.clone(), Role::Declaration));
        }
        for statement in &statements {
            match statement {
                Stmt::Macro(nested) if loose == Role::Declaration && nested.attrs.is_empty() => {
                    self.outline.gates.extend(gates::of_macro(&nested.mac));
                    self.fragment(nested.mac.tokens.clone(), bytes(nested), loose);
                }
                _ => self.inside(whole.clone()).visit_stmt(statement),
            }
        }
    }
}

/// Visits nodes that can own attributes, first calling the method after the arrow.
macro_rules! owners {
    ($($visit:ident: $node:ty $(=> $note:ident)?,)*) => {$(
        fn $visit(&mut self, node: &'ast $node) {
            let outer = self.place.declaration;
            $(self.$note(node);)?
            self.owners.push(node);
            visit::$visit(self, node);
            self.owners.pop();
            self.place.declaration = outer;
        }
    )*};
}

impl<'ast> Visit<'ast> for Walker<'_, 'ast> {
    owners! {
        visit_item: Item => note_item,
        visit_impl_item: syn::ImplItem => note_impl_item,
        visit_trait_item: syn::TraitItem => note_trait_item,
        visit_foreign_item: syn::ForeignItem => note_foreign_item,
        visit_expr: Expr => note_expr,
        visit_stmt: Stmt,
        visit_arm: syn::Arm,
        visit_field: syn::Field,
        visit_field_pat: syn::FieldPat,
        visit_field_value: syn::FieldValue,
        visit_fn_arg: syn::FnArg,
        visit_generic_param: syn::GenericParam,
        visit_pat: syn::Pat,
        visit_type: syn::Type,
        visit_variant: syn::Variant,
    }

    fn visit_attribute(&mut self, attribute: &'ast Attribute) {
        if attributes::marks_a_test(attribute) && !self.place.in_arguments {
            self.outline.tests.push(self.owner());
        } else if attribute.path().is_ident("cfg") {
            self.outline.gated.push(self.owner());
        }
        let gate = gates::of_attribute(attribute, || self.owner());
        self.outline.gates.extend(gate);
    }

    fn visit_item_mod(&mut self, module: &'ast syn::ItemMod) {
        let name = bytes(&module.ident);
        let start = if let Visibility::Inherited = module.vis {
            bytes(&module.mod_token)
        } else {
            bytes(&module.vis)
        };
        self.outline.roles.push((start.start..name.end, Role::Exempt));

        let metas = module.attrs.iter().filter(|attribute| !attribute.path().is_ident("doc"));
        let paths: Vec<ModulePath> =
            metas.flat_map(|attribute| attributes::module_paths(attribute.meta.to_token_stream())).collect();
        let folder = paths.first().filter(|_| module.content.is_some()).map(|named| named.path.clone());
        self.place.inline_modules.push(folder.unwrap_or_else(|| paths::plain(&module.ident)));
        if module.content.is_none() {
            let names = self.place.inline_modules.clone();
            self.outline.modules.push(Module { offset: name.start, names, paths });
        }
        visit::visit_item_mod(self, module);
        self.place.inline_modules.pop();
    }

    fn visit_block(&mut self, block: &'ast Block) {
        self.outline.flow.note_early_exits(&block.stmts);
        visit::visit_block(self, block);
    }

    fn visit_local(&mut self, local: &'ast syn::Local) {
        if let Some(init) = &local.init {
            let name = match &local.pat {
                syn::Pat::Type(typed) => &typed.pat,
                untyped => untyped,
            };
            if let syn::Pat::Ident(name) = name {
                self.define(&name.ident, bytes(&init.expr));
            }
            self.outline.flow.note_let(&local.pat, init);
        }
        visit::visit_local(self, local);
    }

    /// A macro in the place of an item: a definition, or a call such as `cfg_if!`.
    fn visit_item_macro(&mut self, item: &'ast syn::ItemMacro) {
        item.attrs.iter().for_each(|attribute| self.visit_attribute(attribute));
        if item.ident.is_some() {
            for template in macros::templates(item.mac.tokens.clone()) {
                self.fragment(template.stream, template.bytes, Role::Unmeasured);
            }
            return;
        }
        self.outline.gates.extend(gates::of_macro(&item.mac));
        let outer = mem::replace(&mut self.place.in_arguments, true);
        self.fragment(
            item.mac.tokens.clone(),
            item.mac.delimiter.span().join().byte_range(),
            Role::Declaration,
        );
        self.place.in_arguments = outer;
    }

    /// A macro call in a function, whose arguments are most often expressions.
    fn visit_macro(&mut self, call: &'ast syn::Macro) {
        if ["debug_assert", "debug_assert_eq", "debug_assert_ne"].iter().any(|name| call.path.is_ident(name))
        {
            // These are no part of what users ship.
            return self.outline.roles.push((bytes(call), Role::Exempt));
        }
        self.outline.gates.extend(gates::of_macro(call));
        let arguments = call.delimiter.span().join().byte_range();
        let name = bytes(&call.path).start..arguments.start;
        self.outline.macro_calls.push(MacroCall { name, arguments: arguments.clone() });
        let mut inner = self.inside(arguments.clone());
        inner.place.in_arguments = true;
        match call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated) {
            Ok(list) => list.iter().for_each(|argument| inner.inside(arguments.clone()).visit_expr(argument)),
            Err(_) => inner.fragment(call.tokens.clone(), arguments, Role::Code),
        }
    }
}
