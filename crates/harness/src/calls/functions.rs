//! The signatures of free functions and of methods.

use std::cell::Cell;
use std::collections::HashMap;

use dissent_oracles::calls::Purpose;

use super::idioms;
use super::signature::{Callee, Signature, binding_of_self, names_no_behaviour};
use crate::api::{Function, Generics, Impl, ImplOrigin, Predicate};
use crate::ty::{Bindings, Bound, Name, Ty};
use crate::types::{Chooser, Truth, World};

/// A derived impl of any other trait has nothing to show.
const WORTH_CALLING_IF_DERIVED: [&str; 4] =
    ["cmp::PartialEq", "cmp::PartialOrd", "clone::Clone", "default::Default"];

pub fn own(world: &World) -> Vec<Signature> {
    let mut signatures: Vec<Signature> =
        world.own.functions.iter().filter_map(|(name, it)| free(world, name, it)).collect();
    for implementation in &world.own.impls {
        signatures.extend(of_impl(world, implementation));
    }
    // What rustdoc doesn't list: the impls that an alias of another crate's type has.
    for alias in world.own.aliases.iter().filter(|(name, _)| world.own.exports.contains_key(*name)) {
        let ty = world.normalise(&alias.1.ty);
        let is_foreign = ty.head().is_some_and(|head| !world.is_own(head)) && ty.as_std().is_none();
        let ty = if is_foreign { instance_of(world, &ty).unwrap_or(ty) } else { ty };
        if is_foreign && !ty.is_generic() && ty.any(|part| part.head().is_some_and(|head| world.is_own(head)))
        {
            let impls = world.dependencies.iter().flat_map(|api| &api.impls);
            signatures.extend(impls.flat_map(|implementation| through_alias(world, implementation, &ty)));
        }
    }
    let mut counts: HashMap<String, usize> = HashMap::new();
    for signature in signatures.iter_mut().filter(|it| it.rank > 0) {
        let count = counts.entry(signature.name.clone()).or_default();
        signature.rank = std::mem::replace(count, *count + 1);
    }
    signatures
}

pub fn free(world: &World, name: &Name, function: &Function) -> Option<Signature> {
    let (path, callee) = (world.path_to(name)?, Callee::Function(name.clone()));
    Some(Signature::of(path, callee, &Generics::default(), function, &Bindings::new()))
}

/// For an alias such as `Hmac<D>`, whose parameters are those of the crate's own type within it.
fn instance_of(world: &World, ty: &Ty) -> Option<Ty> {
    const FUEL: u32 = 4000;
    let mut parts = Vec::new();
    ty.walk(&mut |part| parts.push(part.clone()));
    let inner =
        parts.iter().find(|it| it.is_generic() && it.head().is_some_and(|head| world.is_own(head)))?;
    let Ty::Named(name, arguments) = inner else { return None };
    let generics = &world.type_named(name)?.generics;
    let mut given = generics.bind(arguments);
    given.retain(|_, argument| !argument.is_generic());
    let chooser = Chooser { world, known: &[], variant: 0, fuel: &Cell::new(FUEL) };
    let chosen = chooser.complete(generics, given, &|_| true)?;
    let mut bindings = Bindings::new();
    inner.matches(&Ty::Named(name.clone(), generics.identity()).substitute(&chosen), &mut bindings);
    Some(world.normalise(&ty.substitute(&bindings)))
}

fn through_alias(world: &World, implementation: &Impl, ty: &Ty) -> Vec<Signature> {
    let mut bindings = Bindings::new();
    let applies = implementation.origin != ImplOrigin::Blanket
        && world.normalise(&implementation.on).matches(ty, &mut bindings)
        && world.satisfies(&implementation.generics, &bindings) != Truth::No;
    let mut signatures = if applies { of_impl(world, implementation) } else { Vec::new() };
    for signature in &mut signatures {
        signature.given.clone_from(&bindings);
        (signature.purpose, signature.rank) = (Purpose::Support, 1);
    }
    signatures
}

pub fn of_impl(world: &World, implementation: &Impl) -> Vec<Signature> {
    let Impl { bound, origin, on, .. } = implementation;
    let standard = bound.as_ref().and_then(Bound::as_std);
    let is_public = |name: &Name| !world.is_own(name) || world.path_to(name).is_some();
    if standard == Some("ops::Drop")
        || (*origin == ImplOrigin::Derived
            && standard.is_some_and(|name| !WORTH_CALLING_IF_DERIVED.contains(&name)))
        || !bound.iter().map(|it| &it.name).chain(on.head()).all(is_public)
    {
        return Vec::new();
    }
    let (generics, known) = (world.generics_of(implementation), binding_of_self(on));
    let owner = match (bound, on.head().and_then(|name| world.path_to(name))) {
        (None, Some(path)) => path,
        (None, None) => world.describe(on),
        (Some(it), _) => format!(
            "<{} as {}>",
            world.describe(on),
            world.describe(&Ty::Named(it.name.clone(), it.arguments.clone()))
        ),
    };
    let member = |name: &str, is_constant| Callee::Member {
        on: on.clone(),
        bound: bound.clone(),
        name: name.to_owned(),
        is_constant,
    };
    let mut signatures = Vec::new();
    for method in &implementation.methods {
        let written = Signature::of(
            format!("{owner}::{}", method.name),
            member(&method.name, false),
            &generics,
            method,
            &known,
        );
        signatures.extend(idioms::in_place_of(written, standard.unwrap_or_default(), on));
    }
    if *origin == ImplOrigin::Derived {
        signatures.iter_mut().for_each(|signature| signature.purpose = Purpose::Support);
    }
    for constant in &implementation.constants {
        let (name, ty) = (&constant.name, constant.ty.substitute(&known));
        let mut signature =
            Signature::support(format!("{owner}::{name}"), member(name, true), Vec::new(), ty);
        (signature.generics, signature.is_muted) =
            (generics.substitute(&known), names_no_behaviour(name, false));
        signature.forget_unknown_constants();
        signatures.push(signature);
    }
    signatures.extend(bound.iter().flat_map(|bound| inherited(world, implementation, bound, &generics)));
    signatures
}

/// The methods that the impl leaves to its trait.
fn inherited(world: &World, implementation: &Impl, bound: &Bound, generics: &Generics) -> Vec<Signature> {
    let (Some(declared), Some(path)) = (world.trait_named(&bound.name), world.path_to(&bound.name)) else {
        return Vec::new();
    };
    let (on, is_blanket) = (&implementation.on, implementation.origin == ImplOrigin::Blanket);
    // Any type has the marker and conversion traits that some crates give to all.
    let is_for_all = |it: &&Impl| {
        matches!(it.on, Ty::Parameter(_))
            && it.generics.predicates.iter().all(|it| it.bound.as_std().is_some())
    };
    if is_blanket && !world.is_own(&bound.name) && world.impls_of(&bound.name).iter().any(is_for_all) {
        return Vec::new();
    }
    let mut known = declared.generics.bind(&bound.arguments);
    known.values_mut().for_each(|ty| *ty = ty.substitute(&binding_of_self(on)));
    known.extend(binding_of_self(on));
    let mut generics = generics.clone();
    if is_blanket {
        generics.predicates.push(Predicate { subject: on.clone(), bound: bound.clone() });
    }
    let is_left = |method: &&Function| {
        (is_blanket || method.has_body) && implementation.methods.iter().all(|it| it.name != method.name)
    };
    let signature = |method: &Function| {
        let callee = Callee::Member {
            on: on.clone(),
            bound: Some(bound.clone()),
            name: method.name.clone(),
            is_constant: false,
        };
        let mut signature =
            Signature::of(format!("{path}::{}", method.name), callee, &generics, method, &known);
        signature.purpose = if world.is_own(&bound.name) { Purpose::Tested } else { Purpose::Support };
        Signature { rank: 1, ..signature }
    };
    declared.methods.iter().filter(is_left).map(signature).collect()
}
