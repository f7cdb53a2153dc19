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

#[cfg(test)]
mod tests {
    use dissent_oracles::calls::{Access, Kind, Output, Purpose};

    use super::*;

    fn function(id: usize, name: &str, takes: &[usize], makes: &[usize]) -> Function {
        let access = Access::Move;
        Function {
            id: id as u32,
            name: name.to_owned(),
            arguments: takes.iter().map(|&kind| Shape::Value { kind, access }).collect(),
            outputs: makes
                .iter()
                .map(|&kind| Output { kind, access, path: String::new(), is_error: false })
                .collect(),
            kinds: takes.iter().chain(makes).copied().collect(),
            purpose: Purpose::Tested,
            call: String::new(),
            mentions: Vec::new(),
            is_member: false,
            method: None,
            is_near_change: false,
            examples: Vec::new(),
            code: String::new(),
        }
    }

    #[test]
    fn what_makes_and_reads_a_targets_values_stays_and_the_rest_goes() {
        let listed: [(&str, &[usize], &[usize]); 8] = [
            ("seed", &[], &[0]),
            ("key", &[0], &[1]),
            ("cipher", &[1], &[2]),
            ("decrypt", &[2], &[3]),
            ("length", &[3], &[]),
            ("other", &[], &[4]),
            ("uses_other", &[4], &[]),
            ("uncallable", &[5], &[]),
        ];
        let functions = listed.iter().enumerate().map(|(id, it)| function(id, it.0, it.1, it.2)).collect();
        let kinds = vec![Kind { name: "K".to_owned(), observers: Vec::new() }; 6];
        let whole = Interface { functions, kinds, ..Interface::default() };
        let focused = around(&whole, &|name| name == "decrypt").unwrap();
        assert_eq!(focused.tested_names(), ["seed", "key", "cipher", "decrypt", "length"].into());
        assert_eq!(around(&whole, &|name| name == "uncallable"), None);
    }
}
