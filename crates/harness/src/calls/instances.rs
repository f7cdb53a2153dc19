//! Chooses the instances of each signature, so that what one call returns is of a type that others take.
//!
//! It goes in passes. Each gives the types that have been returned so far to the signatures that can take them.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use dissent_oracles::calls::Purpose;

use super::signature::Signature;
use crate::api::{Field, Sort};
use crate::ty::{Bindings, Name, Ty};
use crate::types::{Chooser, Lifetimes, SIZES, World};

const MOST_PASSES: usize = 6;
/// Of one generic type.
const MOST_INSTANCES: usize = 6;
/// Of one signature.
const MOST_CALLS: usize = 8;
/// Of one function, over all the types that inherit it from a trait.
const MOST_NAMESAKES: usize = 24;
/// Far more than a harness takes. Past it, only a function that has none gets an instance.
const PLENTY: usize = 6000;
/// Candidates for generic parameters that are weighed in all, which takes seconds.
const FUEL: u32 = 1_200_000;
/// Choices of the parameters that no known type settles.
const VARIANTS: usize = 4;
/// A function that the harness is for gets this many times the usual calls and choices.
const TARGET_FACTOR: usize = 3;
/// A type that wraps its own kind, as an iterator's adapters do, would otherwise grow in every pass.
const LARGEST_TYPE: usize = 64;
const DEEPEST_NESTING: usize = 2;

/// A signature with no generic parameter left.
pub struct Instance {
    pub signature: usize,
    pub bindings: Bindings,
    pub inputs: Vec<Field>,
    pub output: Ty,
    /// The lower, the more it adds to the harness.
    pub rank: usize,
}

/// What a harness can pass and keep.
pub trait Values {
    /// Whether an argument of this type can be written, given values of the `known` types.
    fn can_pass(&self, ty: &Ty, known: &HashSet<Ty>) -> bool;

    /// The types of the values that are kept from a result.
    fn kept_from(&self, ty: &Ty) -> Vec<Ty>;
}

struct Passes<'a> {
    world: &'a World<'a>,
    values: &'a dyn Values,
    is_target: &'a dyn Fn(&str) -> bool,
    /// Types that calls return, in the order in which they were met, and as a set.
    known: Vec<Ty>,
    is_known: HashSet<Ty>,
    /// By generic type: the instances that the crate itself names, and then those that calls return.
    instances: HashMap<Name, Vec<Ty>>,
    chosen: Vec<Instance>,
    /// How many of those each function has, by its name.
    counts: HashMap<String, usize>,
    fuel: Cell<u32>,
    /// By signature.
    made: Vec<BTreeSet<Bindings>>,
    /// By signature: the known types that have been tried, with the count of all known types at the time if that failed.
    tried: Vec<HashMap<Bindings, Option<usize>>>,
}

pub fn instantiate(
    world: &World,
    signatures: &[Signature],
    values: &dyn Values,
    is_target: &dyn Fn(&str) -> bool,
) -> Vec<Instance> {
    let mut passes = Passes {
        world,
        values,
        is_target,
        known: Vec::new(),
        is_known: HashSet::new(),
        instances: HashMap::new(),
        chosen: Vec::new(),
        counts: HashMap::new(),
        fuel: Cell::new(FUEL),
        made: vec![BTreeSet::new(); signatures.len()],
        tried: vec![HashMap::new(); signatures.len()],
    };
    passes.add_aliases();
    passes.add_implemented();
    signatures.iter().filter(|it| it.purpose == Purpose::Tested).for_each(|it| passes.add_taken(it));
    signatures.iter().filter(|it| it.purpose == Purpose::Tested).for_each(|it| passes.add_sized(it));
    for _ in 0..MOST_PASSES {
        let before = passes.known.len();
        signatures.iter().enumerate().for_each(|(at, signature)| passes.visit(at, signature));
        if passes.known.len() == before {
            break;
        }
    }
    tracing::debug!(fuel = passes.fuel.get(), "left after choosing instances");
    for (signature, _) in signatures.iter().zip(&passes.made).filter(|(_, made)| made.is_empty()) {
        tracing::debug!(signature.name, "no instance");
    }
    passes.chosen
}

impl Passes<'_> {
    /// A crate's aliases say which instances are meant to be used. Of many, some small ones are taken.
    fn add_aliases(&mut self) {
        let exported =
            self.world.own.aliases.iter().filter(|(name, _)| self.world.own.exports.contains_key(*name));
        let mut by_type: HashMap<Name, Vec<Ty>> = HashMap::new();
        for ty in exported.map(|(_, alias)| self.world.normalise(&alias.ty).erased()) {
            if let Ty::Named(name, _) = &ty
                && self.world.write(&ty, Lifetimes::Written).is_some()
            {
                by_type.entry(name.clone()).or_default().push(ty);
            }
        }
        for (name, mut aliases) in by_type {
            aliases.sort_by_cached_key(|ty| (magnitude(ty), ty.clone()));
            aliases.dedup();
            let wanted = MOST_INSTANCES - 2;
            let spread = |rank: usize| {
                if aliases.len() <= wanted { rank } else { (rank + 1) * aliases.len() / (wanted + 2) }
            };
            let mut taken: Vec<Ty> =
                (0..wanted).filter_map(|rank| aliases.get(spread(rank)).cloned()).collect();
            taken.reverse();
            self.instances.insert(name, taken);
        }
    }

    /// An impl for one instance, as for `Wrapping<Limb>`, is called only if constructors make that instance.
    fn add_implemented(&mut self) {
        let mut counts: BTreeMap<Ty, usize> = BTreeMap::new();
        for implementation in &self.world.own.impls {
            let on = self.world.normalise(&implementation.on).erased();
            let Ty::Named(name, arguments) = &on else { continue };
            let mut bindings = Bindings::new();
            for part in arguments.iter().filter(|part| part.is_generic()) {
                if let Some(instance) = part.head().and_then(|head| self.instances.get(head)?.first()) {
                    part.matches(instance, &mut bindings);
                }
            }
            let is_nested = arguments.iter().any(|part| part.head().is_some());
            for parameter in &implementation.generics.parameters {
                if is_nested && matches!(parameter.sort, Sort::Constant(_)) {
                    bindings.entry(parameter.name.clone()).or_insert(Ty::Constant(SIZES[0].into()));
                }
            }
            let instance = on.substitute(&bindings);
            if self.world.is_own(name)
                && crate::ty::without_lifetimes(arguments).next().is_some()
                && self.world.write(&instance, Lifetimes::Written).is_some()
            {
                *counts.entry(instance).or_default() += 1;
            }
        }
        let mut commonest = Vec::from_iter(counts);
        commonest.sort_by_key(|(_, count)| Reverse(*count));
        for (instance, _) in commonest {
            let instances = self.instances.entry(instance.head().cloned().unwrap_or_default()).or_default();
            if instances.len() < MOST_INSTANCES / 2 && !instances.contains(&instance) {
                instances.push(instance);
            }
        }
    }

    /// Another crate's type often leaves its parameters free, and only the function that takes it says what they must be.
    fn add_taken(&mut self, signature: &Signature) {
        let mut taken: Vec<Ty> = Vec::new();
        for input in &signature.inputs {
            self.world.normalise(&input.ty).walk(&mut |part| {
                let is_new = |name: &Name| !self.world.is_own(name) && !self.instances.contains_key(name);
                if matches!(part, Ty::Named(name, _) if is_new(name))
                    && part.as_std().is_none()
                    && part.is_generic()
                {
                    taken.push(part.clone());
                }
            });
        }
        if taken.is_empty() {
            return;
        }
        let chooser = Chooser { world: self.world, known: &[], variant: 0, fuel: &self.fuel };
        let Some(bindings) = chooser.complete(&signature.generics, signature.given.clone(), &|_| true) else {
            return;
        };
        for ty in taken.iter().map(|ty| self.world.normalise(&ty.substitute(&bindings)).erased()) {
            if let Some(name) = ty.head().filter(|_| !ty.is_generic()) {
                self.instances.insert(name.clone(), vec![ty.clone()]);
            }
        }
    }

    /// Of another crate's type with constant parameters, such as `Uint<256, 4>`, only the sizes that are named are of use.
    fn add_sized(&mut self, signature: &Signature) {
        for ty in signature.inputs.iter().map(|input| &input.ty).chain([&signature.output]) {
            self.world.normalise(ty).walk(&mut |part| {
                let Ty::Named(name, arguments) = part else { return };
                let is_sized =
                    !arguments.is_empty() && arguments.iter().all(|it| matches!(it, Ty::Constant(_)));
                if is_sized && !self.world.is_own(name) {
                    let instances = self.instances.entry(name.clone()).or_default();
                    if instances.len() < MOST_INSTANCES && !instances.contains(part) {
                        instances.push(part.clone());
                    }
                }
            });
        }
    }

    fn visit(&mut self, at: usize, signature: &Signature) {
        if self.has_enough(at, signature) {
            return;
        }
        for given in self.starts(at, signature) {
            let last_try = self.tried[at].get(&given).copied();
            if last_try == Some(None) || last_try == Some(Some(self.known.len())) {
                continue;
            }
            let is_free = |name: &Name| !given.contains_key(name);
            let has_choice =
                signature.generics.parameters.iter().any(|it| it.sort != Sort::Lifetime && is_free(&it.name));
            let mut found = 0;
            for variant in 0..if has_choice { VARIANTS * self.factor(signature) } else { 1 } {
                if self.has_enough(at, signature) {
                    return;
                }
                let chooser = Chooser { world: self.world, known: &self.known, variant, fuel: &self.fuel };
                let is_usable = |bindings: &Bindings| self.is_usable(signature, bindings);
                let Some(bindings) = chooser.complete(&signature.generics, given.clone(), &is_usable) else {
                    break;
                };
                found += 1;
                self.add(at, signature, bindings, variant);
            }
            // A target is also given the types that only later calls return.
            let is_open = found == 0 || (self.is_target)(&signature.name);
            self.tried[at].insert(given, is_open.then_some(self.known.len()));
        }
    }

    fn factor(&self, signature: &Signature) -> usize {
        if (self.is_target)(&signature.name) { TARGET_FACTOR } else { 1 }
    }

    fn has_enough(&self, at: usize, signature: &Signature) -> bool {
        let namesakes = self.counts.get(&signature.name).copied().unwrap_or(0);
        let is_scarce = self.chosen.len() >= PLENTY || self.fuel.get() < FUEL / 2;
        self.made[at].len() == MOST_CALLS * self.factor(signature)
            || (signature.rank > 0 && namesakes >= MOST_NAMESAKES)
            || (is_scarce && namesakes > 0 && self.factor(signature) == 1)
    }

    /// Ways to settle some of the parameters, by the known instances of a generic type that the signature names.
    fn starts(&self, at: usize, signature: &Signature) -> Vec<Bindings> {
        let mut patterns: Vec<Ty> = Vec::new();
        for ty in signature
            .on()
            .into_iter()
            .chain(signature.inputs.iter().map(|it| &it.ty))
            .chain([&signature.output])
        {
            self.world.normalise(&ty.substitute(&signature.given)).walk(&mut |part| {
                if matches!(part, Ty::Named(..)) && part.as_std().is_none() && part.is_generic() {
                    patterns.push(part.clone());
                }
            });
        }
        let mut starts = Vec::new();
        if let Some(pattern) = patterns.first() {
            for instance in pattern.head().and_then(|name| self.instances.get(name)).into_iter().flatten() {
                let mut bindings = signature.given.clone();
                starts.extend(pattern.matches(instance, &mut bindings).then_some(bindings));
            }
        }
        // The first constructor of a generic type chooses its instances, and the others follow.
        let takes_it =
            |pattern: &Ty| signature.inputs.iter().any(|it| it.ty.any(|part| part.head() == pattern.head()));
        let has_failed = self.made[at].is_empty() && !self.tried[at].is_empty();
        let is_foreign = patterns.first().and_then(Ty::head).is_some_and(|name| !self.world.is_own(name));
        let is_sized =
            starts.first().is_some_and(|start| start.values().any(|it| matches!(it, Ty::Constant(_))));
        let enough = if is_sized && is_foreign { 1 } else { 2 };
        let is_served = patterns
            .first()
            .is_some_and(|pattern| takes_it(pattern) || (starts.len() >= enough && !has_failed));
        if !is_served {
            starts.push(signature.given.clone());
        }
        starts
    }

    fn is_usable(&self, signature: &Signature, bindings: &Bindings) -> bool {
        let is_small = |ty: &Ty| ty.size() <= LARGEST_TYPE && nesting(ty) <= DEEPEST_NESTING;
        let can_pass = |input: &Field| {
            self.values.can_pass(&self.world.normalise(&input.ty.substitute(bindings)), &self.is_known)
        };
        bindings.values().all(is_small) && signature.inputs.iter().all(can_pass)
    }

    fn add(&mut self, at: usize, signature: &Signature, bindings: Bindings, variant: usize) {
        if !self.made[at].insert(bindings.clone()) {
            return;
        }
        let concrete = |ty: &Ty| self.world.normalise(&ty.substitute(&bindings));
        let inputs =
            signature.inputs.iter().map(|it| Field { name: it.name.clone(), ty: concrete(&it.ty) }).collect();
        let output = concrete(&signature.output);
        let mut rank = signature.rank + variant;
        for kept in self.values.kept_from(&output) {
            if let Ty::Named(name, arguments) = &kept
                && crate::ty::without_lifetimes(arguments).next().is_some()
            {
                let instances = self.instances.entry(name.clone()).or_default();
                if !instances.contains(&kept)
                    && instances.len() < MOST_INSTANCES
                    && nesting(&kept) <= DEEPEST_NESTING
                {
                    instances.push(kept.clone());
                }
            }
            if self.is_known.insert(kept.clone()) {
                self.known.push(kept);
            }
        }
        rank = rank.max(signature.rank + self.made[at].len() - 1);
        *self.counts.entry(signature.name.clone()).or_default() += 1;
        self.chosen.push(Instance { signature: at, bindings, inputs, output, rank });
    }
}

/// How deeply a type holds others of its own name.
fn nesting(ty: &Ty) -> usize {
    let mut deepest = 0;
    ty.walk(&mut |part| {
        if let Ty::Named(name, _) = part
            && !name.starts_with("typenum::")
        {
            let mut count = 0;
            part.walk(&mut |inner| {
                count += usize::from(matches!(inner, Ty::Named(other, _) if other == name))
            });
            deepest = deepest.max(count);
        }
    });
    deepest
}

/// The sum of its constants, as of a big integer's bits.
fn magnitude(ty: &Ty) -> u64 {
    let mut sum: u64 = 0;
    ty.walk(&mut |part| {
        if let Ty::Constant(value) = part {
            sum = sum.saturating_add(value.parse().unwrap_or(0));
        }
    });
    sum
}
