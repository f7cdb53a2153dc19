//! Chooses types and constants for generic parameters.

use std::cell::Cell;

use super::answers::Truth;
use super::standard::{self, RECORDER, SEEDED};
use super::world::World;
use crate::api::{Generics, Impl, Parameter, Predicate, Sort};
use crate::ty::{Bindings, Bound, Name, PROGRAM, Ty, crate_of, last_segment};

/// For a constant parameter.
pub const SIZES: [&str; 3] = ["4", "32", "1"];
/// Candidates that are tried for one choice of all the parameters.
const MOST_TRIES: u32 = 400;
const MOST_IMPLEMENTORS: usize = 24;
/// Of implementors that are generic themselves.
const DEEPEST: u32 = 2;

pub struct Chooser<'a> {
    pub world: &'a World<'a>,
    /// Instances of generic types that values can be had of.
    pub known: &'a [Ty],
    /// Which of the candidates that fit each parameter comes first, so that a function's instances differ.
    pub variant: usize,
    /// How many more candidates may be weighed, for the whole harness.
    pub fuel: &'a Cell<u32>,
}

impl Chooser<'_> {
    /// Binds the parameters that `given` doesn't, in a way that `is_usable` admits.
    pub fn complete(
        &self,
        generics: &Generics,
        given: Bindings,
        is_usable: &dyn Fn(&Bindings) -> bool,
    ) -> Option<Bindings> {
        self.search(generics, given, is_usable, DEEPEST, &Cell::new(MOST_TRIES))
    }

    fn search(
        &self,
        generics: &Generics,
        bindings: Bindings,
        is_usable: &dyn Fn(&Bindings) -> bool,
        depth: u32,
        tries: &Cell<u32>,
    ) -> Option<Bindings> {
        let Some(parameter) = next_unbound(generics, &bindings) else {
            return Some(bindings)
                .filter(|it| self.world.satisfies(generics, it) != Truth::No && is_usable(it));
        };
        self.fuel.set(self.fuel.get().checked_sub(1)?);
        let mut fitting: Vec<(Truth, Bindings)> = Vec::new();
        for candidate in self.candidates(parameter, &generics.substitute(&bindings).predicates, depth, tries)
        {
            self.fuel.set(self.fuel.get().checked_sub(1)?);
            let mut wider = bindings.clone();
            wider.insert(parameter.name.clone(), candidate.erased());
            if fitting.iter().all(|(_, other)| *other != wider) {
                fitting.push((self.world.satisfies(generics, &wider), wider));
            }
        }
        fitting.retain(|(truth, _)| *truth != Truth::No);
        fitting.sort_by_key(|(truth, _)| std::cmp::Reverse(*truth));
        let best = fitting.iter().filter(|(truth, _)| *truth == fitting[0].0).count();
        fitting[..best].rotate_left(self.variant % best.max(1));
        fitting.into_iter().find_map(|(_, wider)| {
            tries.set(tries.get().checked_sub(1)?);
            self.search(generics, wider, is_usable, depth, tries)
        })
    }

    fn candidates(
        &self,
        parameter: &Parameter,
        predicates: &[Predicate],
        depth: u32,
        tries: &Cell<u32>,
    ) -> Vec<Ty> {
        let own = Ty::Parameter(parameter.name.clone());
        let default =
            parameter.default.as_ref().map(|it| self.world.normalise(it)).filter(|it| !it.is_generic());
        // One that can't be named is left out wherever its type is written.
        let mut candidates =
            Vec::from_iter(default.map(|it| if self.world.is_nameless(&it) { Ty::Unknown } else { it }));
        if let Sort::Constant(ty) = &parameter.sort {
            let values: &[&str] = if ty.is("bool") { &["false", "true"] } else { &SIZES };
            return [candidates, values.iter().map(|&value| Ty::Constant(value.into())).collect()].concat();
        }
        let bounds = || predicates.iter().filter(|it| it.subject == own).map(|it| &it.bound);
        if bounds().any(|bound| standard::is_about_lengths(&bound.name)) {
            return [candidates, [16, 32, 12, 64].map(type_level_number).into()].concat();
        }
        let defaults = candidates.len();
        // As for an allocator: nothing that we could name is likely to have the trait.
        if defaults > 0 && bounds().any(|bound| self.world.is_private_trait(&bound.name)) {
            return candidates;
        }
        for Predicate { subject, bound } in predicates {
            let bound = bound.map(&mut |it| self.world.normalise(it));
            if *subject == own && bound.as_std().is_some() {
                candidates.extend(self.for_standard_trait(&own, &bound, predicates, depth, tries));
            } else if *subject == own {
                candidates.extend(self.implementors(&bound, depth, tries));
            } else if !subject.is_generic() && bound.argument().is_some_and(|it| it.any(|part| *part == own))
            {
                candidates.extend(self.arguments_for(
                    &parameter.name,
                    &self.world.normalise(subject),
                    &bound,
                ));
            }
        }
        if candidates.len() == defaults || bounds().any(|bound| bound.as_std().is_none()) {
            let plain = self.plain(&own, predicates);
            let is_sure = |ty: &Ty| bounds().all(|bound| self.world.has(ty, bound) == Truth::Yes);
            let is_serde = bounds().any(|bound| crate_of(&bound.name).starts_with("serde"));
            let at = if !is_serde && plain.iter().any(is_sure) { defaults } else { candidates.len() };
            candidates.splice(at..at, plain);
        }
        candidates
    }

    /// For a parameter that only has to be a value of some sort. Beyond the first two, one is enough.
    fn plain(&self, own: &Ty, predicates: &[Predicate]) -> Vec<Ty> {
        let bounds: Vec<&Bound> =
            predicates.iter().filter(|it| it.subject == *own).map(|it| &it.bound).collect();
        let numbers = ["i64", "f64", "u32", "usize", "i32", "u64", "char", "bool"].map(Ty::primitive);
        let strings = [Ty::vec(Ty::byte()), borrowed(Ty::primitive("str")), borrowed(Ty::slice(Ty::byte()))];
        let mut plain: Vec<Ty> =
            [Ty::byte(), Ty::string()].into_iter().chain(numbers).chain(strings).collect();
        let fits = |ty: &Ty, truth: Truth| {
            bounds.iter().all(|bound| bound.types().any(Ty::is_generic) || self.world.has(ty, bound) >= truth)
        };
        let sure = plain.iter().any(|ty| fits(ty, Truth::Yes));
        plain.retain(|ty| fits(ty, if sure { Truth::Yes } else { Truth::Maybe }));
        if plain.is_empty() {
            plain.extend(self.known.iter().filter(|ty| fits(ty, Truth::Yes)).take(2).cloned());
        }
        // A crate's own trait is there to treat each type in its own way.
        plain.truncate(if bounds.iter().any(|bound| bound.as_std().is_none()) { 4 } else { 2 });
        plain
    }

    fn for_standard_trait(
        &self,
        own: &Ty,
        bound: &Bound,
        predicates: &[Predicate],
        depth: u32,
        tries: &Cell<u32>,
    ) -> Vec<Ty> {
        let argument = bound.argument().filter(|it| !it.is_generic());
        let (bytes, hash) =
            (Ty::vec(Ty::byte()), |name: &str| vec![Ty::named(&format!("std::hash::{name}"), [])]);
        let cursor = Ty::named("std::io::Cursor", [bytes.clone()]);
        match (bound.as_std().unwrap_or_default(), argument) {
            ("ops::Fn" | "ops::FnMut" | "ops::FnOnce", Some(Ty::Tuple(inputs))) => {
                let output = bound.associated("Output").cloned().unwrap_or(Ty::UNIT);
                vec![Ty::Function(inputs.clone(), Box::new(output))]
            }
            (
                "iter::IntoIterator"
                | "iter::Iterator"
                | "iter::DoubleEndedIterator"
                | "iter::ExactSizeIterator",
                _,
            ) => self
                .items(own, bound, predicates, depth, tries)
                .into_iter()
                .take(1)
                .flat_map(iterators_over)
                .collect(),
            ("convert::AsRef" | "convert::AsMut" | "borrow::Borrow" | "borrow::BorrowMut", Some(target)) => {
                let mut candidates = vec![standard::owner_of(target), borrowed(target.clone())];
                let has_it = |ty: &&Ty| self.world.has(ty, bound) == Truth::Yes;
                if self.world.has(&candidates[0], bound) == Truth::Yes {
                    candidates.pop();
                }
                candidates.extend(
                    self.known.iter().filter(has_it).take(usize::from(candidates.len() > 1)).cloned(),
                );
                candidates
            }
            ("convert::Into" | "convert::TryInto", Some(target)) => {
                let sources = ["std::convert::From", "std::convert::TryFrom"]
                    .map(|name| Bound::new(name, [own.clone()]));
                let Ty::Parameter(name) = own else { return Vec::new() };
                let sources = sources.iter().flat_map(|from| self.arguments_for(name, target, from));
                [target.clone()].into_iter().chain(sources.take(3)).collect()
            }
            ("ops::Deref" | "ops::DerefMut", _) => {
                bound.associated("Target").map(standard::owner_of).into_iter().collect()
            }
            ("ops::RangeBounds", Some(end)) => {
                let either = Ty::named("std::ops::Bound", [end.clone()]);
                vec![Ty::Tuple(vec![either; 2]), Ty::named("std::ops::Range", [end.clone()])]
            }
            ("slice::SliceIndex", _) => {
                vec![Ty::primitive("usize"), Ty::named("std::ops::Range", [Ty::primitive("usize")])]
            }
            ("iter::FromIterator" | "iter::Extend", Some(item)) => vec![Ty::vec(item.clone())],
            ("io::Read" | "io::BufRead" | "io::Seek", _) => vec![cursor],
            ("io::Write", _) => vec![bytes],
            ("fmt::Write", _) => vec![Ty::string()],
            ("hash::Hasher", _) => hash("DefaultHasher"),
            // With a fixed one, the order of a hash table would be compared, which is nobody's promise.
            ("hash::BuildHasher", _) => hash("RandomState"),
            ("error::Error", _) => vec![Ty::named("std::fmt::Error", [])],
            _ => Vec::new(),
        }
    }

    /// What an iterator may give.
    fn items(
        &self,
        own: &Ty,
        bound: &Bound,
        predicates: &[Predicate],
        depth: u32,
        tries: &Cell<u32>,
    ) -> Vec<Ty> {
        let own_bounds = predicates.iter().filter(|it| it.subject == *own).map(|it| &it.bound);
        let mut bounds: Vec<Bound> =
            match [bound].into_iter().chain(own_bounds).find_map(|it| it.associated("Item")) {
                Some(Ty::Opaque(bounds)) => bounds.clone(),
                Some(item) => return vec![self.world.normalise(item)],
                None => Vec::new(),
            };
        for Predicate { subject, bound } in predicates {
            if matches!(subject, Ty::Projection(of, _, name) if **of == *own && &**name == "Item") {
                bounds.push(bound.clone());
            }
        }
        let name: Name = "Item'".into();
        let generics = Generics {
            parameters: vec![Parameter { name: name.clone(), sort: Sort::Type, default: None }],
            predicates: bounds
                .into_iter()
                .map(|bound| Predicate { subject: Ty::Parameter(name.clone()), bound })
                .collect(),
        };
        let found = depth
            .checked_sub(1)
            .and_then(|depth| self.search(&generics, Bindings::new(), &|_| true, depth, tries));
        found.into_iter().flat_map(Bindings::into_values).collect()
    }

    /// Types that have a trait of the crate or of a dependency.
    fn implementors(&self, bound: &Bound, depth: u32, tries: &Cell<u32>) -> Vec<Ty> {
        if standard::is_generator(bound) {
            return vec![Ty::named(SEEDED, [])];
        }
        if standard::is_of_serde(&bound.name, "Serializer") {
            return vec![Ty::named(RECORDER, [])];
        }
        if ["Serialize", "Deserialize", "DeserializeOwned"]
            .iter()
            .any(|name| standard::is_of_serde(&bound.name, name))
        {
            let own = self.known.iter().filter(|ty| {
                ty.head().is_some_and(|name| name.ends_with("Value") && self.world.is_own(name))
            });
            return own
                .take(1)
                .cloned()
                .chain(standard::serde_values())
                .chain([Ty::primitive("f64")])
                .collect();
        }
        // A private trait is most often there to admit the crate's own types.
        if self.world.is_private_trait(&bound.name) {
            let plain = self.world.own.types.iter().filter(|(_, it)| it.generics.parameters.is_empty());
            return plain.map(|(name, _)| Ty::named(name, [])).take(2).collect();
        }
        let has_it = |ty: &&Ty| bound.types().any(Ty::is_generic) || self.world.has(ty, bound) == Truth::Yes;
        let mut found: Vec<Ty> = Vec::new();
        let mut generic: Vec<(&Impl, Vec<Ty>, Ty)> = Vec::new();
        for implementation in self.world.impls_of(&bound.name) {
            let on = self.world.normalise(&implementation.on);
            let instances =
                self.known.iter().filter(|ty| on.matches(ty, &mut Bindings::new())).filter(has_it);
            match on.is_generic() {
                true => {
                    generic.push((implementation, instances.take(2).cloned().collect::<Vec<_>>(), on.clone()))
                }
                false => found.push(on),
            }
        }
        // As `Sha256`, which is a wrapper around a core.
        let aliases = self.world.dependencies.iter().flat_map(|api| api.aliases.values());
        let is_wrapper =
            |ty: &Ty| ty.head().is_some() && generic.iter().any(|(.., on)| on.head() == ty.head());
        let aliased = aliases.map(|alias| self.world.normalise(&alias.ty));
        found.extend(aliased.filter(|ty| !ty.is_generic() && is_wrapper(ty) && has_it(&ty)).take(4));
        // An array of one item or of none shows little.
        found.sort_by_key(|ty| matches!(ty, Ty::Array(..)));
        generic.sort_by_key(
            |(.., on)| matches!(on, Ty::Array(_, length) if **length != Ty::Constant("4".into())),
        );
        for (implementation, instances, on) in generic {
            if found.len() >= MOST_IMPLEMENTORS {
                break;
            } else if !instances.is_empty() {
                found.extend(instances);
            } else if let Some(depth) = depth.checked_sub(1) {
                let generics = self.world.generics_of(implementation);
                let bindings = self.search(&generics, Bindings::new(), &|_| true, depth, tries);
                found.extend(bindings.map(|bindings| self.world.normalise(&on.substitute(&bindings))));
            }
        }
        found.retain(|ty| !ty.is_generic());
        // Only the first few are taken, and a type's code most often lies in a file of its name.
        let has_changed = |name: &Name| self.world.changed_stems.contains(&last_segment(name).to_lowercase());
        found.sort_by_key(|ty| !ty.head().is_some_and(has_changed));
        found.truncate(MOST_IMPLEMENTORS);
        found
    }

    /// What a parameter can be, for `subject` to have a trait that takes it as its argument.
    fn arguments_for(&self, parameter: &Name, subject: &Ty, bound: &Bound) -> Vec<Ty> {
        let Some(pattern) = bound.argument() else { return Vec::new() };
        let mut arguments = Vec::new();
        if matches!(bound.as_std(), Some("borrow::Borrow" | "convert::From" | "cmp::PartialEq")) {
            arguments.push(subject.clone());
        }
        for implementation in self.world.impls_of(&bound.name) {
            let mut bindings = Bindings::new();
            if implementation.on.head() == subject.head()
                && self.world.normalise(&implementation.on).matches(subject, &mut bindings)
            {
                let declared = implementation.bound.iter().filter_map(Bound::argument);
                arguments.extend(declared.map(|it| self.world.normalise(&it.substitute(&bindings))));
            }
        }
        let solve = |argument: &Ty| {
            let mut bindings = Bindings::new();
            (!argument.is_generic() && pattern.matches(argument, &mut bindings))
                .then(|| bindings.remove(parameter))?
        };
        let mut found: Vec<Ty> = arguments.iter().filter_map(solve).collect();
        found.sort_by_key(|ty| !ty.referent().is("str"));
        found
    }
}

/// One whose bounds name no other that is unbound, if there is such a one.
fn next_unbound<'a>(generics: &'a Generics, bindings: &Bindings) -> Option<&'a Parameter> {
    let unbound = || {
        generics.parameters.iter().filter(|it| it.sort != Sort::Lifetime && !bindings.contains_key(&it.name))
    };
    let waits = |parameter: &Parameter| {
        let own = Ty::Parameter(parameter.name.clone());
        let is_other =
            |part: &Ty| matches!(part, Ty::Parameter(name) if *part != own && !bindings.contains_key(name));
        generics.predicates.iter().any(|Predicate { subject, bound }| {
            // In `K: Borrow<Q>`, it is `K` that settles `Q`.
            let follows_subject = bound.as_std() == Some("borrow::Borrow");
            match follows_subject {
                true => bound.argument() == Some(&own) && subject.any(is_other),
                false => *subject == own && bound.types().any(|ty| ty.any(is_other)),
            }
        })
    };
    unbound().find(|parameter| !waits(parameter)).or(unbound().next())
}

/// One that knows its length, and one whose size hint starts at zero.
fn iterators_over(item: Ty) -> [Ty; 2] {
    let exact = Ty::named("std::vec::IntoIter", [item.clone()]);
    let keeps = Ty::Function(vec![borrowed(item)], Box::new(Ty::primitive("bool")));
    [exact.clone(), Ty::named("std::iter::Filter", [exact, keeps])]
}

fn borrowed(ty: Ty) -> Ty {
    Ty::reference(PROGRAM, false, ty)
}

fn type_level_number(number: u32) -> Ty {
    Ty::named(&format!("typenum::U{number}"), [])
}
