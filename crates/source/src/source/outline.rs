//! Walks a file's syntax, noting where its functions, tests, conditional code and modules lie.

use proc_macro2::TokenStream;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Attribute, Block, Expr, ImplItem, Item, Lit, Meta, Signature, Token, TraitItem, Visibility};

use super::{Branch, Bytes, Condition, macros};

#[derive(Default)]
pub struct Outline {
    /// Outer ranges come first, and inner ones override them.
    pub roles: Vec<(Bytes, Role)>,
    /// From the signature to the closing brace.
    pub functions: Vec<Bytes>,
    pub branches: Vec<Branch>,
    /// Each condition, with the code that runs when it holds, if there is such a block.
    pub conditions: Vec<(Condition, Option<Bytes>)>,
    /// Code that is built only for tests or documentation.
    pub tests: Vec<Bytes>,
    /// Code under any other `cfg`.
    pub gated: Vec<Bytes>,
    /// Code in a macro, which may never expand it.
    pub in_macros: Vec<Bytes>,
    /// Functions, constants, variables and macros, by name.
    pub definitions: Vec<(String, Bytes)>,
    pub modules: Vec<Module>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Declaration,
    Code,
    /// Counted by the compiler, but not by us: a function's visibility, or a debug assertion.
    Exempt,
    /// Code for which the compiler may keep no counts.
    Unmeasured,
}

/// A declaration of a module in another file.
pub struct Module {
    pub offset: usize,
    /// The inline modules around it, and then its own name.
    pub names: Vec<String>,
    /// From a `path` attribute.
    pub path: Option<String>,
}

impl Outline {
    pub fn of(stream: TokenStream, length: usize) -> Outline {
        let mut outline = Outline::default();
        let mut walker = Walker::new(&mut outline, 0..length);
        match syn::parse2(stream.clone()) {
            Ok(file) => walker.visit_file(&file),
            // An included expression, or syntax too old or too new for the parser.
            Err(_) => macros::fragment(&mut outline, stream, 0..length, Role::Unmeasured),
        }
        outline
    }
}

pub fn bytes(node: &(impl Spanned + ?Sized)) -> Bytes {
    node.span().byte_range()
}

pub struct Walker<'outline, 'ast> {
    outline: &'outline mut Outline,
    whole: Bytes,
    /// The enclosing nodes to which an attribute can belong. Finding a node's extent takes as
    /// long as printing it, so that waits until an attribute matters.
    owners: Vec<&'ast dyn Spanned>,
    inline_modules: Vec<String>,
}

impl<'outline> Walker<'outline, '_> {
    pub fn new(outline: &'outline mut Outline, whole: Bytes) -> Self {
        Walker { outline, whole, owners: Vec::new(), inline_modules: Vec::new() }
    }

    fn owner(&self) -> Bytes {
        let mut owners = self.owners.iter().rev().map(|owner| bytes(*owner));
        let Some(innermost) = owners.next() else {
            return self.whole.clone();
        };
        // The parser gives the attribute of `a += b;` to `a`.
        owners.take_while(|outer| outer.start == innermost.start).last().unwrap_or(innermost)
    }

    fn function(&mut self, visibility: &Visibility, signature: &Signature, body: &Block) {
        if !matches!(visibility, Visibility::Inherited) {
            self.outline.roles.push((bytes(visibility), Role::Exempt));
        }
        let extent = bytes(signature).start..body.brace_token.span.close().byte_range().end;
        self.outline.roles.push((extent.clone(), Role::Code));
        self.outline.definitions.push((signature.ident.to_string(), extent.clone()));
        self.outline.functions.push(extent);
    }

    fn define(&mut self, name: &syn::Ident, value: &impl Spanned) {
        self.outline.definitions.push((name.to_string(), bytes(value)));
    }

    fn note_item(&mut self, item: &Item) {
        // A declaration in a function doesn't run with it. Elsewhere that is already the role.
        if !self.owners.is_empty() && !matches!(item, Item::Mod(_)) {
            self.outline.roles.push((bytes(item), Role::Declaration));
        }
        match item {
            Item::Fn(item) => self.function(&item.vis, &item.sig, &item.block),
            Item::Const(item) => self.define(&item.ident, &item.expr),
            Item::Static(item) => self.define(&item.ident, &item.expr),
            Item::Macro(syn::ItemMacro { ident: Some(name), mac, .. }) => self.define(name, mac),
            _ => {}
        }
    }

    fn note_impl_item(&mut self, item: &ImplItem) {
        match item {
            ImplItem::Fn(item) => self.function(&item.vis, &item.sig, &item.block),
            ImplItem::Const(item) => self.define(&item.ident, &item.expr),
            _ => {}
        }
    }

    fn note_trait_item(&mut self, item: &TraitItem) {
        if let TraitItem::Fn(syn::TraitItemFn { sig, default: Some(body), .. }) = item {
            self.function(&Visibility::Inherited, sig, body);
        }
    }

    fn note_expr(&mut self, expr: &Expr) {
        self.outline.note_branches(expr);
    }
}

/// Visits nodes that can own attributes, first calling the method after the arrow.
macro_rules! owners {
    ($($visit:ident: $node:ty $(=> $note:ident)?,)*) => {$(
        fn $visit(&mut self, node: &'ast $node) {
            $(self.$note(node);)?
            self.owners.push(node);
            visit::$visit(self, node);
            self.owners.pop();
        }
    )*};
}

impl<'ast> Visit<'ast> for Walker<'_, 'ast> {
    owners! {
        visit_item: Item => note_item,
        visit_impl_item: ImplItem => note_impl_item,
        visit_trait_item: TraitItem => note_trait_item,
        visit_expr: Expr => note_expr,
        visit_stmt: syn::Stmt,
        visit_arm: syn::Arm,
        visit_field: syn::Field,
        visit_field_pat: syn::FieldPat,
        visit_field_value: syn::FieldValue,
        visit_fn_arg: syn::FnArg,
        visit_foreign_item: syn::ForeignItem,
        visit_generic_param: syn::GenericParam,
        visit_pat: syn::Pat,
        visit_type: syn::Type,
        visit_variant: syn::Variant,
    }

    fn visit_attribute(&mut self, attribute: &'ast Attribute) {
        let is = |name| attribute.path().is_ident(name);
        if is("test") || is("bench") || is("cfg") && attribute.parse_args().is_ok_and(|cfg| only_tests(&cfg))
        {
            self.outline.tests.push(self.owner());
        } else if is("cfg") {
            self.outline.gated.push(self.owner());
        }
    }

    fn visit_item_mod(&mut self, module: &'ast syn::ItemMod) {
        self.inline_modules.push(module.ident.to_string().trim_start_matches("r#").to_owned());
        if module.content.is_none() {
            self.outline.modules.push(Module {
                offset: bytes(&module.ident).start,
                names: self.inline_modules.clone(),
                path: module.attrs.iter().find_map(path_attribute),
            });
        }
        visit::visit_item_mod(self, module);
        self.inline_modules.pop();
    }

    fn visit_block(&mut self, block: &'ast Block) {
        self.outline.note_early_exits(&block.stmts);
        visit::visit_block(self, block);
    }

    fn visit_local(&mut self, local: &'ast syn::Local) {
        if let Some(init) = &local.init {
            let name = match &local.pat {
                syn::Pat::Type(typed) => &typed.pat,
                untyped => untyped,
            };
            if let syn::Pat::Ident(name) = name {
                self.define(&name.ident, &init.expr);
            }
            self.outline.note_let(&local.pat, init);
        }
        visit::visit_local(self, local);
    }

    fn visit_item_macro(&mut self, item: &'ast syn::ItemMacro) {
        item.attrs.iter().for_each(|attribute| self.visit_attribute(attribute));
        macros::item(self.outline, item);
    }

    fn visit_macro(&mut self, call: &'ast syn::Macro) {
        macros::call(self.outline, call);
    }
}

/// Whether a `cfg` predicate is false in every build that users link.
fn only_tests(predicate: &Meta) -> bool {
    let is = |name| predicate.path().is_ident(name);
    let Meta::List(list) = predicate else {
        return matches!(predicate, Meta::Path(_)) && (is("test") || is("doc") || is("doctest"));
    };
    let parts = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
    parts.is_ok_and(|parts| {
        is("all") && parts.iter().any(only_tests) || is("any") && parts.iter().all(only_tests)
    })
}

fn path_attribute(attribute: &Attribute) -> Option<String> {
    let pair = attribute.meta.require_name_value().ok()?;
    match &pair.value {
        Expr::Lit(syn::ExprLit { lit: Lit::Str(path), .. }) if pair.path.is_ident("path") => {
            Some(path.value())
        }
        _ => None,
    }
}
