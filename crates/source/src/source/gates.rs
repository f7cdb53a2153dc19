//! Finds the conditions on a build that code stands under: in attributes, in the macros that choose by `cfg`,
//! and in branches.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Attribute, BinOp, Expr, Lit, Macro, Meta, UnOp};

use super::predicate::{FirstThatHolds, Gate, Predicate};
use super::token::{Bytes, attribute, is_block, is_punct};

/// Of operators in the condition of a branch.
const MOST_DEPTH: usize = 32;

/// `owner` gives the extent of what the attribute stands on.
pub fn of_attribute(attribute: &Attribute, owner: impl FnOnce() -> Bytes) -> Option<Gate> {
    let Meta::List(list) = &attribute.meta else { return None };
    if list.path.is_ident("cfg") {
        return Some(Gate { bytes: owner(), predicate: Predicate::of(list.tokens.clone()) });
    }
    if !list.path.is_ident("cfg_attr") {
        return None;
    }
    // Only the attributes after the condition depend on it.
    let comma = list.tokens.clone().into_iter().find(|tree| is_punct(tree, ','))?;
    let condition = list.tokens.clone().into_iter().take_while(|tree| !is_punct(tree, ','));
    let bytes = comma.span().byte_range().end..list.delimiter.span().close().byte_range().start;
    Some(Gate { bytes, predicate: Predicate::of(condition.collect()) })
}

/// The arms of `cfg_if!` or `cfg_select!`. None for any other macro.
pub fn of_macro(call: &Macro) -> Vec<Gate> {
    let trees = || call.tokens.clone().into_iter().collect::<Vec<_>>();
    match call.path.segments.last() {
        Some(name) if name.ident == "cfg_if" => of_cfg_if(&trees()),
        Some(name) if name.ident == "cfg_select" => of_cfg_select(&trees()),
        _ => Vec::new(),
    }
}

fn of_cfg_if(trees: &[TokenTree]) -> Vec<Gate> {
    let (mut gates, mut chain) = (Vec::new(), FirstThatHolds::default());
    let mut own = None;
    for (at, tree) in trees.iter().enumerate() {
        if let Some((_, inside)) = attribute(&trees[at..]) {
            own = Some(match inside.into_iter().nth(1) {
                Some(TokenTree::Group(condition)) => Predicate::of(condition.stream()),
                _ => Predicate::Open,
            });
        } else if is_block(tree) {
            let predicate = match own.take() {
                Some(own) => chain.arm(own),
                None => chain.otherwise(),
            };
            gates.push(Gate { bytes: tree.span().byte_range(), predicate });
        }
    }
    gates
}

/// An arm is `condition => { .. }` or `condition => expression,`.
fn of_cfg_select(mut rest: &[TokenTree]) -> Vec<Gate> {
    let (mut gates, mut chain) = (Vec::new(), FirstThatHolds::default());
    let is_arrow = |pair: &[TokenTree]| is_punct(&pair[0], '=') && is_punct(&pair[1], '>');
    while let Some(arrow) = rest.windows(2).position(is_arrow) {
        let (condition, after) = (&rest[..arrow], &rest[arrow + 2..]);
        let length = match after.first() {
            Some(first) if is_block(first) => 1,
            _ => after.iter().position(|tree| is_punct(tree, ',')).unwrap_or(after.len()),
        };
        let predicate = chain.arm(Predicate::of(TokenStream::from_iter(condition.iter().cloned())));
        if let Some((first, last)) = after[..length].first().zip(after[..length].last()) {
            gates.push(Gate {
                bytes: first.span().byte_range().start..last.span().byte_range().end,
                predicate,
            });
        }
        rest = &after[length..];
    }
    gates
}

/// What must hold of the build for `condition` to come out as `outcome`, if that is anything.
pub fn of_branch(condition: &Expr, outcome: bool) -> Option<Predicate> {
    let predicate = Some(of_expression(condition, 0)).filter(Predicate::names_a_setting)?;
    Some(if outcome { predicate } else { predicate.negated() })
}

fn of_expression(expression: &Expr, depth: usize) -> Predicate {
    let part = |inner: &Expr| of_expression(inner, depth + 1);
    match expression {
        _ if depth == MOST_DEPTH => Predicate::Open,
        Expr::Paren(inner) => part(&inner.expr),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Not(_)) => part(&unary.expr).negated(),
        Expr::Macro(call) if call.mac.path.segments.last().is_some_and(|name| name.ident == "cfg") => {
            Predicate::of(call.mac.tokens.clone())
        }
        Expr::Binary(binary) => match binary.op {
            BinOp::And(_) => Predicate::All(vec![part(&binary.left), part(&binary.right)]),
            BinOp::Or(_) => Predicate::Any(vec![part(&binary.left), part(&binary.right)]),
            _ => of_word_size(binary).unwrap_or(Predicate::Open),
        },
        _ => Predicate::Open,
    }
}

/// A test such as `usize::BITS == 32` or `size_of::<usize>() < 8`.
fn of_word_size(test: &syn::ExprBinary) -> Option<Predicate> {
    let Expr::Lit(syn::ExprLit { lit: Lit::Int(number), .. }) = &*test.right else { return None };
    let left = match &*test.left {
        Expr::Path(constant) => constant,
        Expr::Call(call) => match &*call.func {
            Expr::Path(function) => function,
            _ => return None,
        },
        _ => return None,
    };
    let left = left.to_token_stream().to_string().replace(' ', "");
    let bits_each = match left.as_str() {
        "usize::BITS" | "isize::BITS" => 1,
        _ if left.ends_with("size_of::<usize>") || left.ends_with("size_of::<isize>") => 8,
        _ => return None,
    };
    let bits = number.base10_parse::<u32>().ok()?.checked_mul(bits_each)?;
    let holds: fn(&u32, &u32) -> bool = match test.op {
        BinOp::Eq(_) => u32::eq,
        BinOp::Ne(_) => u32::ne,
        BinOp::Lt(_) => u32::lt,
        BinOp::Le(_) => u32::le,
        BinOp::Gt(_) => u32::gt,
        BinOp::Ge(_) => u32::ge,
        _ => return None,
    };
    let setting = |width: u32| Predicate::Setting {
        name: "target_pointer_width".to_owned(),
        value: Some(width.to_string()),
    };
    Some(Predicate::Any([16, 32, 64].into_iter().filter(|width| holds(width, &bits)).map(setting).collect()))
}
