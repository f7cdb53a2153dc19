//! The crate under test, with the other crates that its API names.

use std::collections::{BTreeSet, HashMap};

use super::answers::Answers;
use crate::api::{Alias, Api, Generics, Impl, ImplOrigin, Parameter, Trait, Type};
use crate::ty::{Name, Ty, crate_of};

pub struct World<'a> {
    /// The old release's. A harness is written from it alone, so the new release can't choose what is tested.
    pub own: &'a Api,
    /// The new release's, which only says what is still there.
    pub other: &'a Api,
    pub dependencies: &'a [Api],
    /// The crates that the harness can name.
    pub linked: &'a BTreeSet<String>,
    /// The names of the files in which code changed, without their folders and endings.
    pub changed_stems: BTreeSet<String>,
    /// The paths that the new release exports, each with its item.
    pub(super) other_exports: HashMap<&'a str, &'a Name>,
    /// By trait.
    impls: HashMap<Name, Vec<&'a Impl>>,
    pub(super) answers: Answers,
    /// The paths of the aliases, by the types that have no other name.
    pub(super) aliased: HashMap<Ty, String>,
}

impl<'a> World<'a> {
    pub fn new(own: &'a Api, other: &'a Api, dependencies: &'a [Api], linked: &'a BTreeSet<String>) -> Self {
        let mut impls: HashMap<Name, Vec<&Impl>> = HashMap::new();
        for implementation in [own].into_iter().chain(dependencies).flat_map(|api| &api.impls) {
            if let Some(bound) = &implementation.bound {
                impls.entry(bound.name.clone()).or_default().push(implementation);
            }
        }
        let paths = other
            .exports
            .iter()
            .flat_map(|(name, paths)| paths.iter().map(move |path| (path.as_str(), name)));
        let mut world = World {
            own,
            other,
            dependencies,
            linked,
            changed_stems: BTreeSet::new(),
            other_exports: paths.collect(),
            impls,
            answers: Answers::default(),
            aliased: HashMap::new(),
        };
        world.aliased = world.types_known_by_alias();
        world
    }

    /// That of the crate where an item is defined, if it was read.
    pub fn api_of(&self, name: &str) -> Option<&'a Api> {
        [self.own].into_iter().chain(self.dependencies).find(|api| api.name == crate_of(name))
    }

    pub fn is_own(&self, name: &str) -> bool {
        crate_of(name) == self.own.name
    }

    pub fn type_named(&self, name: &str) -> Option<&'a Type> {
        self.api_of(name)?.types.get(name)
    }

    pub fn alias_named(&self, name: &str) -> Option<&'a Alias> {
        self.api_of(name)?.aliases.get(name)
    }

    pub fn trait_named(&self, name: &str) -> Option<&'a Trait> {
        self.api_of(name)?.traits.get(name)
    }

    /// rustdoc may leave out the impls of such a trait.
    pub fn is_private_trait(&self, name: &str) -> bool {
        let is_unlisted = self.path_to(name).is_none() && self.impls_of(name).is_empty();
        self.is_own(name) && (self.trait_named(name).is_none() || is_unlisted)
    }

    pub fn impls_of(&self, name: &str) -> &[&'a Impl] {
        self.impls.get(name).map_or(&[], Vec::as_slice)
    }

    /// An impl for all types has the parameters of the type that it was seen to apply to. Those of any other get
    /// the type's defaults.
    pub fn generics_of(&self, implementation: &Impl) -> Generics {
        let declared = implementation.on.head().and_then(|name| self.type_named(name));
        let (Some(declared), Ty::Named(_, arguments)) = (declared, &implementation.on) else {
            return implementation.generics.clone();
        };
        if implementation.origin == ImplOrigin::Blanket {
            return declared.generics.clone();
        }
        let (mut generics, bindings) = (implementation.generics.clone(), declared.generics.bind(arguments));
        for own in &mut generics.parameters {
            let fills = |it: &&Parameter| bindings[&it.name] == Ty::Parameter(own.name.clone());
            own.default = declared.generics.parameters.iter().find(fills).and_then(|it| it.default.clone());
        }
        generics
    }

    /// The name that one of the crate's own items has in the new release, wherever it has moved to.
    pub fn successor(&self, name: &str) -> Option<&'a Name> {
        self.own.exports.get(name)?.iter().find_map(|path| self.other_exports.get(path.as_str()).copied())
    }

    /// Whether both releases have this variant, and this field of it. A struct's variant has no name.
    pub fn both_have(&self, name: &str, variant: &str, field: Option<&str>) -> bool {
        if !self.is_own(name) {
            return true;
        }
        let successor = self.successor(name).and_then(|name| self.other.types.get(name));
        let variant = successor.and_then(|it| it.variants.iter().find(|other| other.name == variant));
        variant
            .is_some_and(|variant| field.is_none_or(|field| variant.fields.iter().any(|it| it.name == field)))
    }
}
