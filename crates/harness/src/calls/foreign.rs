//! The functions of other crates that make, build up and read the values which the crate's API names.

use std::collections::BTreeSet;

use dissent_oracles::calls::Purpose;

use super::functions::{free, of_impl};
use super::signature::{Callee, Signature};
use crate::api::{Api, Function};
use crate::ty::{Name, crate_of};
use crate::types::{World, is_of_serde};

/// For each type: of the functions that make it, and of those that read it.
const MOST_METHODS: usize = 12;
/// For each type. A crate lists the important ones first.
const MOST_BUILDERS: usize = 32;
/// Of the types that builders take, for each type that is built.
const MOST_PARTS: usize = 3;

/// serde's own, which a type's `Deserialize` is given.
const DESERIALIZERS: [&str; 4] =
    ["StrDeserializer", "BytesDeserializer", "U64Deserializer", "SeqDeserializer"];

/// The types of other crates that the crate takes, returns or exports.
pub fn types(world: &World) -> BTreeSet<Name> {
    let mut names = BTreeSet::new();
    let traits = world.own.impls.iter().filter_map(|it| world.trait_named(&it.bound.as_ref()?.name));
    let methods = world.own.impls.iter().flat_map(|it| &it.methods).chain(traits.flat_map(|it| &it.methods));
    for ty in world.own.functions.values().chain(methods).flat_map(Function::types) {
        world.normalise(ty).walk(&mut |part| names.extend(part.head().cloned()));
    }
    let foreign = names.iter().filter(|name| !world.is_own(name) && !is_reexported(world.own, name));
    let parts: Vec<Name> = foreign.flat_map(|name| parts_of(world, name)).collect();
    names.extend(parts);
    let all = world.dependencies.iter().flat_map(|api| api.types.keys());
    names.extend(all.filter(|name| is_reexported(world.own, name)).cloned());
    if world.own.impls.iter().flat_map(|it| &it.bound).any(|bound| is_of_serde(&bound.name, "Deserialize")) {
        let all = world.dependencies.iter().flat_map(|api| api.types.keys());
        names
            .extend(all.filter(|name| DESERIALIZERS.iter().any(|wanted| is_of_serde(name, wanted))).cloned());
    }
    names.retain(|name| !world.is_own(name) && world.type_named(name).is_some());
    names
}

/// What it takes to make and to read values of those types, and the functions that the crate exports as its own.
pub fn signatures(world: &World, types: &BTreeSet<Name>) -> Vec<Signature> {
    let mut signatures = Vec::new();
    for name in types {
        let mut methods = methods_of(world, name);
        let makes = |it: &Signature| !it.has_receiver && it.output.any(|part| part.head() == Some(name));
        let reads = |it: &Signature| it.has_receiver && it.inputs.len() == 1 && !it.is_muted;
        methods.retain(|it| makes(it) || reads(it));
        methods
            .sort_by_key(|it| (matches!(it.callee, Callee::Member { bound: Some(_), .. }), it.inputs.len()));
        let (makers, readers): (Vec<Signature>, Vec<Signature>) = methods.into_iter().partition(makes);
        signatures.extend([makers, readers].into_iter().flat_map(|it| it.into_iter().take(MOST_METHODS)));
        // One that is only exported again has a search of its own.
        if !is_reexported(world.own, name) {
            signatures.extend(builders(world, name));
        }
    }
    let functions = world.dependencies.iter().flat_map(|api| &api.functions);
    let exported = functions.filter(|(name, _)| is_reexported(world.own, name));
    signatures.extend(exported.filter_map(|(name, function)| free(world, name, function)));
    signatures.iter_mut().for_each(|signature| (signature.purpose, signature.rank) = (Purpose::Support, 0));
    signatures
}

fn is_reexported(api: &Api, name: &str) -> bool {
    api.reexports.iter().any(|it| {
        name.strip_prefix(&**it)
            .is_some_and(|rest| rest.is_empty() || (rest.starts_with("::") && it.contains("::")))
    })
}

/// Methods that set one thing, as in `Command::new("a").arg(b)`. Without them such a value would stay empty.
fn builders(world: &World, name: &Name) -> Vec<Signature> {
    let is_builder = |it: &Signature| {
        let is_inherent = matches!(it.callee, Callee::Member { bound: None, .. });
        let passes_itself_on = it.has_receiver && it.inputs[0].ty == it.output;
        is_inherent && passes_itself_on && it.inputs.len() == 2
    };
    methods_of(world, name).into_iter().filter(is_builder).take(MOST_BUILDERS).collect()
}

/// The types of its own crate that a type's builders take.
fn parts_of(world: &World, name: &Name) -> Vec<Name> {
    let mut parts: Vec<Name> = Vec::new();
    for builder in builders(world, name) {
        let in_bounds = builder.generics.predicates.iter().flat_map(|it| it.bound.types());
        for ty in in_bounds.chain([&builder.inputs[1].ty]) {
            ty.walk(&mut |part| {
                let is_part = |head: &&Name| crate_of(head) == crate_of(name) && *head != name;
                let part = part.head().filter(is_part).filter(|head| !parts.contains(head));
                parts.extend(part.cloned());
            });
        }
    }
    parts.truncate(MOST_PARTS);
    parts
}

fn methods_of(world: &World, name: &Name) -> Vec<Signature> {
    let impls = world.api_of(name).into_iter().flat_map(|api| &api.impls);
    impls.filter(|it| it.on.head() == Some(name)).flat_map(|it| of_impl(world, it)).collect()
}
