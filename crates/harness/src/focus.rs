//! Cuts a harness down to a few functions and what they need, which is quicker to build and to search.

use std::collections::BTreeSet;

use dissent_oracles::calls::{Function, Interface, Makers, Shape};

/// Of the targets' makers, of their takers, and of the makers' makers.
const MOST_IN_GROUP: usize = 80;

/// The targets, the functions that make, change and read their values, and those that make the makers' values.
/// `None` if no target can be called.
pub fn around(whole: &Interface, is_target: &dyn Fn(&str) -> bool) -> Option<Interface> {
    let makers = Makers::of(whole);
    let functions = &whole.functions;
    let is_wanted = |at: &usize| makers.steps[*at].is_some() && is_target(&functions[*at].name);
    let targets: Vec<usize> = (0..functions.len()).filter(is_wanted).collect();
    if targets.is_empty() {
        return None;
    }
    let makers_of = |kind: usize| makers.kinds[kind].makers.iter().map(|maker| maker.function).collect();
    let takers_of = |kind: usize| {
        let mut takers = makers.kinds[kind].takers.clone();
        takers.sort_by_key(|&at| (!functions[at].is_near_change, makers.steps[at]));
        takers
    };

    let taken = kinds_taken(whole, &targets);
    let made = targets.iter().flat_map(|&at| &functions[at].outputs).map(|output| output.kind);
    let touched: BTreeSet<usize> = made.chain(taken.iter().copied()).collect();
    let first_makers = in_turns(taken.into_iter().map(makers_of).collect());
    let takers = in_turns(touched.into_iter().map(takers_of).collect());
    let second_makers = in_turns(kinds_taken(whole, &first_makers).into_iter().map(makers_of).collect());

    let mut kept = BTreeSet::new();
    for at in [targets, first_makers, takers, second_makers].concat() {
        keep(whole, &makers, at, &mut kept);
    }
    Some(whole.only(|function| whole.position(function.id).is_some_and(|at| kept.contains(&at))))
}

/// With the cheapest way to each of its arguments.
fn keep(whole: &Interface, makers: &Makers, function: usize, kept: &mut BTreeSet<usize>) {
    if !kept.insert(function) {
        return;
    }
    for shape in values_taken(&whole.functions[function]) {
        if let Shape::Value { kind, access } = shape
            && let Some(maker) = makers.kinds[*kind].makers.iter().find(|maker| maker.access >= *access)
        {
            keep(whole, makers, maker.function, kept);
        }
    }
}

fn kinds_taken(whole: &Interface, functions: &[usize]) -> BTreeSet<usize> {
    let shapes = functions.iter().flat_map(|&at| values_taken(&whole.functions[at]));
    shapes
        .filter_map(|shape| if let Shape::Value { kind, .. } = shape { Some(*kind) } else { None })
        .collect()
}

fn values_taken(function: &Function) -> Vec<&Shape> {
    let mut values = Vec::new();
    for argument in &function.arguments {
        argument.walk(&mut |shape| values.extend(matches!(shape, Shape::Value { .. }).then_some(shape)));
    }
    values
}

/// The first of each list, then the second of each, and so on, so that no list crowds out another.
fn in_turns(lists: Vec<Vec<usize>>) -> Vec<usize> {
    let at_rank = |rank: usize| lists.iter().filter_map(move |list| list.get(rank).copied());
    (0..MOST_IN_GROUP).flat_map(at_rank).take(MOST_IN_GROUP).collect()
}
