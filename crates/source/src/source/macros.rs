//! Finds the code inside macros, where the parser sees only tokens. Much of a cryptographic crate
//! can live there, and the compiler does count functions that a macro defines.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::visit::Visit;
use syn::{Block, Expr, ItemMacro, Macro, Stmt, Token};

use super::lexer::{is_punct, is_shallow};
use super::outline::{Walker, bytes};
use super::{Bytes, Outline, Role};

/// A macro in the place of an item: a definition, or a call such as `cfg_if!`.
pub fn item(outline: &mut Outline, item: &ItemMacro) {
    let whole = item.mac.delimiter.span().join().byte_range();
    if item.ident.is_none() {
        return fragment(outline, item.mac.tokens.clone(), whole, Role::Declaration);
    }
    let trees: Vec<TokenTree> = item.mac.tokens.clone().into_iter().collect();
    for pair in trees.windows(2) {
        if let [arrow, TokenTree::Group(body)] = pair
            && is_punct(arrow, '>')
        {
            let whole = body.span().byte_range();
            // Splicing repetitions together can nest the result more deeply than the text.
            let plain = Some(without_dollars(body.stream())).filter(is_shallow);
            fragment(outline, plain.unwrap_or_else(|| body.stream()), whole, Role::Unmeasured);
        }
    }
}

/// A macro call in a function, whose arguments are most often expressions.
pub fn call(outline: &mut Outline, call: &Macro) {
    let name = call.path.get_ident().map(ToString::to_string).unwrap_or_default();
    if ["debug_assert", "debug_assert_eq", "debug_assert_ne"].contains(&name.as_str()) {
        // Like tests, these are no part of what users ship.
        return outline.roles.push((bytes(call), Role::Exempt));
    }
    let whole = call.delimiter.span().join().byte_range();
    match call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated) {
        Ok(arguments) => {
            let mut walker = Walker::new(outline, whole);
            arguments.iter().for_each(|argument| walker.visit_expr(argument));
        }
        Err(_) => fragment(outline, call.tokens.clone(), whole, Role::Code),
    }
}

/// Outlines as much of `stream` as parses. What isn't an item takes the role `loose`.
pub fn fragment(outline: &mut Outline, stream: TokenStream, whole: Bytes, loose: Role) {
    outline.in_macros.push(whole.clone());
    let is_template = loose == Role::Unmeasured;
    if is_template {
        outline.roles.push((whole.clone(), loose));
    }
    let Ok(statements) = Block::parse_within.parse2(stream.clone()) else {
        for tree in stream {
            if let TokenTree::Group(group) = tree {
                fragment(outline, group.stream(), group.span().byte_range(), loose);
            }
        }
        return;
    };
    outline.note_early_exits(&statements);
    let declares = statements.iter().any(|statement| matches!(statement, Stmt::Item(_)));
    let computes = statements.iter().any(|statement| matches!(statement, Stmt::Expr(..) | Stmt::Local(_)));
    let passes_on = statements.iter().all(|statement| matches!(statement, Stmt::Expr(Expr::Path(_), _)));
    if declares && !computes || passes_on && is_template {
        outline.roles.push((whole.clone(), Role::Declaration));
    }
    for statement in &statements {
        match statement {
            Stmt::Macro(nested) if loose == Role::Declaration && nested.attrs.is_empty() => {
                fragment(outline, nested.mac.tokens.clone(), bytes(nested), loose);
            }
            _ => Walker::new(outline, whole.clone()).visit_stmt(statement),
        }
    }
}

/// Turns a macro's body into ordinary syntax: `$name` becomes `name`, and `$(...),*` its contents.
fn without_dollars(stream: TokenStream) -> TokenStream {
    let is_repeat = |tree: &TokenTree| "*+?".chars().any(|mark| is_punct(tree, mark));
    let mut out = Vec::new();
    let mut trees = stream.into_iter().peekable();
    while let Some(tree) = trees.next() {
        match tree {
            _ if is_punct(&tree, '$') => {
                let repeated = |next: &TokenTree| matches!(next, TokenTree::Group(group) if group.delimiter() == Delimiter::Parenthesis);
                if let Some(TokenTree::Group(group)) = trees.next_if(repeated) {
                    out.extend(without_dollars(group.stream()));
                    trees.next_if(|separator| !is_repeat(separator));
                    trees.next_if(is_repeat);
                }
            }
            TokenTree::Group(group) => {
                let mut plain = Group::new(group.delimiter(), without_dollars(group.stream()));
                plain.set_span(group.span());
                out.push(plain.into());
            }
            other => out.push(other),
        }
    }
    out.into_iter().collect()
}
