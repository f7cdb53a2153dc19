//! Which of a harness's functions the crates above could call.

use std::collections::HashSet;

use dissent_oracles::calls::{Function, Interface, Shape};

use super::dependents::Words;

/// By function: whether source with these words could call it. It can if it names the function or its type, or can
/// get a value that the function takes. A type's own method must also be named.
pub fn callable_functions(interface: &Interface, words: &Words) -> Vec<bool> {
    let is_spelled =
        |function: &Function| function.method.as_ref().is_none_or(|name| words.anywhere.contains(name));
    // The types of other crates come from those crates, by calls that these sources needn't hold.
    let is_foreign = |function: &Function| function.mentions.is_empty();
    let is_named = |function: &Function| function.mentions.iter().any(|word| words.by_path.contains(word));
    let mut callable: Vec<bool> =
        interface.functions.iter().map(|it| is_foreign(it) || (is_named(it) && is_spelled(it))).collect();
    loop {
        let makers = interface.functions.iter().zip(&callable).filter(|(_, is_callable)| **is_callable);
        let had: HashSet<usize> =
            makers.flat_map(|(function, _)| &function.outputs).map(|output| output.kind).collect();
        let mut has_changed = false;
        for (function, is_callable) in interface.functions.iter().zip(&mut callable) {
            if !*is_callable
                && function.is_member
                && is_spelled(function)
                && kinds_taken(function).iter().any(|kind| had.contains(kind))
            {
                (*is_callable, has_changed) = (true, true);
            }
        }
        if !has_changed {
            return callable;
        }
    }
}

/// Adds the functions that make a value which the callable ones need, if none of those does.
pub fn with_makers(interface: &Interface, callable: &[bool]) -> Vec<bool> {
    let mut allowed = callable.to_vec();
    loop {
        let functions = || interface.functions.iter().zip(&allowed).filter(|(_, it)| **it).map(|(it, _)| it);
        let had: HashSet<usize> = functions().flat_map(|it| &it.outputs).map(|output| output.kind).collect();
        let lacking: HashSet<usize> =
            functions().flat_map(kinds_taken).filter(|kind| !had.contains(kind)).collect();
        let makes =
            |function: &Function| function.outputs.iter().any(|output| lacking.contains(&output.kind));
        if !interface.functions.iter().any(makes) {
            return allowed;
        }
        interface.functions.iter().zip(&mut allowed).for_each(|(function, it)| *it |= makes(function));
    }
}

fn kinds_taken(function: &Function) -> Vec<usize> {
    let mut kinds = Vec::new();
    for argument in &function.arguments {
        argument.walk(&mut |shape| {
            if let Shape::Value { kind, .. } = shape {
                kinds.push(*kind);
            }
        });
    }
    kinds
}
