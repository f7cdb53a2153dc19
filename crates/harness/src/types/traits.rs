//! Which traits a type has, and what its associated types are.

use super::answers::{Question, Truth};
use super::standard::{self, RECORDER, SEEDED};
use super::world::World;
use crate::api::{Generics, Impl};
use crate::ty::{Bindings, Bound, Name, Ty, crate_of, without_lifetimes};

/// Of impls that rest on other impls, and of aliases that name others.
const DEEPEST: u32 = 6;
const MARKERS: [&str; 7] = [
    "marker::Send",
    "marker::Sync",
    "marker::Unpin",
    "marker::Sized",
    "panic::UnwindSafe",
    "panic::RefUnwindSafe",
    "any::Any",
];

impl World<'_> {
    pub fn has(&self, ty: &Ty, bound: &Bound) -> Truth {
        self.has_within(ty, bound, DEEPEST)
    }

    pub fn surely_has(&self, ty: &Ty, name: &str) -> bool {
        self.has(ty, &Bound::new(name, [])) == Truth::Yes
    }

    /// Those predicates that still name a parameter are left for later.
    pub fn satisfies(&self, generics: &Generics, bindings: &Bindings) -> Truth {
        self.satisfies_within(generics, bindings, DEEPEST)
    }

    /// With aliases expanded, defaults filled in and associated types looked up, so that one type has one form.
    pub fn normalise(&self, ty: &Ty) -> Ty {
        self.normalise_within(ty, DEEPEST)
    }

    /// An associated type, if it can be told.
    pub fn associated(&self, of: &Ty, bound: &str, name: &str) -> Option<Ty> {
        self.project(of, &Bound::new(bound, []), &name.into(), DEEPEST)
    }

    fn normalise_within(&self, ty: &Ty, depth: u32) -> Ty {
        let ty = ty.map(&mut |part| self.normalise_within(part, depth));
        let Some(depth) = depth.checked_sub(1) else { return ty };
        match &ty {
            Ty::Named(name, arguments) => {
                if let Some(alias) = self.alias_named(name) {
                    let expanded =
                        self.normalise_within(&alias.ty.substitute(&alias.generics.bind(arguments)), depth);
                    // A size that is worked out by a macro can be written only through its alias.
                    let is_obscure = matches!(&expanded, Ty::Named(_, parts) if parts.contains(&Ty::Unknown));
                    return if is_obscure && arguments.is_empty() && self.is_own(name) {
                        ty
                    } else {
                        expanded
                    };
                }
                match self.type_named(name).map(|declared| &declared.generics) {
                    Some(generics) if generics.parameters.len() > arguments.len() => {
                        let bindings = generics.bind(arguments);
                        let argument = |it: &Ty| self.normalise_within(&it.substitute(&bindings), depth);
                        let mut all: Vec<Ty> = generics.identity().iter().map(argument).collect();
                        // A default that can't be named is left to the compiler.
                        while all.last().is_some_and(|last| self.is_nameless(last))
                            && all.len() > arguments.len()
                        {
                            all.pop();
                        }
                        Ty::Named(name.clone(), all)
                    }
                    Some(generics)
                        if let Some((Ty::Unknown, rest)) = arguments.split_last()
                            && generics.parameters.last().is_some_and(|it| it.default.is_some()) =>
                    {
                        Ty::Named(name.clone(), rest.to_vec())
                    }
                    _ => standard::expand_alias(&ty).unwrap_or(ty),
                }
            }
            Ty::Projection(of, bound, name) if !of.is_generic() => {
                self.project(of, bound, name, depth).unwrap_or(ty)
            }
            _ => ty,
        }
    }

    pub(super) fn is_nameless(&self, ty: &Ty) -> bool {
        ty.any(|part| {
            *part == Ty::Unknown || matches!(part, Ty::Named(name, _) if self.path_to(name).is_none())
        })
    }

    fn project(&self, of: &Ty, bound: &Bound, name: &Name, depth: u32) -> Option<Ty> {
        let question = (Question { ty: of.clone(), bound: bound.clone(), depth }, name.clone());
        self.answers.projections.answer(question, || self.work_out_projection(of, bound, name, depth))?
    }

    fn work_out_projection(&self, of: &Ty, bound: &Bound, name: &Name, depth: u32) -> Option<Ty> {
        for implementation in self.impls_of(&bound.name) {
            let Some(declared) = implementation.types.iter().find(|it| *it.name == **name) else { continue };
            if let Some((mut bindings, _)) = self.apply(implementation, of, bound, depth) {
                bindings.insert(crate::ty::SELF.into(), of.clone());
                let ty = self.normalise_within(&declared.ty.substitute(&bindings), depth.checked_sub(1)?);
                return Some(ty).filter(|ty| !ty.is_generic() && !self.is_nameless(ty));
            }
        }
        if of.is(RECORDER) && &**name == "Ok" {
            return Some(Ty::string());
        }
        if let Ty::Opaque(bounds) | Ty::Dyn(bounds) = of {
            return bounds.iter().find_map(|bound| bound.associated(name)).cloned();
        }
        match (bound.as_std()?, &**name, of) {
            ("iter::IntoIterator", "Item", _) => standard::item_of(of)
                .or_else(|| self.project(of, &Bound::new("std::iter::Iterator", []), name, depth)),
            ("iter::IntoIterator", "IntoIter", _) if self.surely_has(of, "std::iter::Iterator") => {
                Some(of.clone())
            }
            ("iter::IntoIterator", "IntoIter", _) if of.is("std::vec::Vec") => {
                Some(Ty::named("std::vec::IntoIter", [standard::item_of(of)?]))
            }
            ("iter::Iterator", "Item", _) => standard::item_of(of),
            ("slice::SliceIndex", ..) => match bound.argument()? {
                Ty::Slice(item) if of.is("usize") => Some((**item).clone()),
                whole => Some(whole.clone()),
            },
            ("ops::Deref", ..) => standard::target_of(of),
            ("borrow::ToOwned", ..) => Some(standard::owner_of(of)),
            (_, "Output", Ty::Function(_, output)) => Some((**output).clone()),
            (_, "Output", Ty::Primitive(_)) if bound.name.starts_with("std::ops::") => Some(of.clone()),
            _ => None,
        }
    }

    fn has_within(&self, ty: &Ty, bound: &Bound, depth: u32) -> Truth {
        let Some(depth) = depth.checked_sub(1) else { return Truth::Maybe };
        let question = Question { ty: ty.clone(), bound: bound.clone(), depth };
        self.answers.traits.answer(question, || self.work_out_trait(ty, bound, depth)).unwrap_or(Truth::Maybe)
    }

    fn work_out_trait(&self, ty: &Ty, bound: &Bound, depth: u32) -> Truth {
        let truth = self.has_apart_from_types(ty, bound, depth);
        if truth == Truth::No {
            return truth;
        }
        let fits = |(name, wanted): &(Name, Ty)| match (self.project(ty, bound, name, depth), wanted) {
            (Some(found), Ty::Opaque(bounds)) => {
                bounds.iter().map(|it| self.has_within(&found, it, depth)).min().unwrap_or(Truth::Yes)
            }
            (Some(found), _) if wanted.matches(&found, &mut Bindings::new()) => Truth::Yes,
            // One number has several spellings, which we don't read.
            (Some(_), _) if wanted.head().is_some_and(|name| crate_of(name) == "typenum") => Truth::Maybe,
            (Some(_), _) => Truth::No,
            (None, _) => Truth::Maybe,
        };
        bound.associated.iter().map(fits).fold(truth, Truth::min)
    }

    fn has_apart_from_types(&self, ty: &Ty, bound: &Bound, depth: u32) -> Truth {
        let other =
            |ty: &Ty, name: &str, arguments: &[Ty]| self.has_within(ty, &Bound::new(name, arguments), depth);
        let argument = bound.argument().cloned().unwrap_or(Ty::Unknown);
        let by_rule = match (bound.as_std(), ty) {
            (Some(name), _) if MARKERS.contains(&name) => Truth::Yes,
            (_, Ty::Projection(..) | Ty::Unknown) => Truth::Maybe,
            (None, Ty::Named(name, _))
                if standard::is_about_lengths(&bound.name) && crate_of(name) == "typenum" =>
            {
                Truth::Yes
            }
            (_, Ty::Opaque(bounds) | Ty::Dyn(bounds)) if bounds.iter().any(|it| it.name == bound.name) => {
                Truth::Yes
            }
            (None, _) if ty.referent().is(SEEDED) && standard::is_generator(bound) => Truth::Yes,
            (None, _) if ty.is(RECORDER) && standard::is_of_serde(&bound.name, "Serializer") => Truth::Yes,
            (Some("convert::From" | "borrow::Borrow" | "borrow::BorrowMut"), _)
                if argument.erased() == ty.erased() =>
            {
                Truth::Yes
            }
            (Some("convert::Into"), _) => other(&argument, "std::convert::From", std::slice::from_ref(ty)),
            (Some("convert::TryInto"), _) => {
                other(&argument, "std::convert::TryFrom", std::slice::from_ref(ty))
            }
            (Some("convert::TryFrom"), _) => other(ty, "std::convert::From", &[argument]),
            (Some("string::ToString"), _) => other(ty, "std::fmt::Display", &[]),
            (Some("iter::IntoIterator"), _) => other(ty, "std::iter::Iterator", &[]),
            (Some("borrow::ToOwned"), _) => other(ty, "std::clone::Clone", &[]),
            _ => Truth::No,
        };
        if by_rule == Truth::Yes {
            return by_rule;
        }
        let is_standard = !matches!(ty, Ty::Named(..)) || ty.as_std().is_some();
        if is_standard && standard::has(ty, bound, &|part| self.has_within(part, bound, depth) != Truth::No) {
            return Truth::Yes;
        }
        // An impl lies in the trait's crate or in the type's, so both must have been read to rule it out.
        let was_read = |name: &Name| {
            name.starts_with("std::") || standard::is_helper(name) || self.api_of(name).is_some()
        };
        let is_private = self.is_private_trait(&bound.name);
        let is_known = was_read(&bound.name) && !is_private && ty.head().is_none_or(was_read);
        let mut truth = by_rule.max(if is_known { Truth::No } else { Truth::Maybe });
        for implementation in self.impls_of(&bound.name) {
            truth =
                truth.max(self.apply(implementation, ty, bound, depth).map_or(Truth::No, |(_, truth)| truth));
            if truth == Truth::Yes {
                break;
            }
        }
        truth
    }

    /// What an impl's parameters must be for it to give this type this trait.
    fn apply(&self, implementation: &Impl, ty: &Ty, bound: &Bound, depth: u32) -> Option<(Bindings, Truth)> {
        let is_alias = |name: &Name| self.alias_named(name).is_some();
        if implementation.on.head().is_some_and(|head| Some(head) != ty.head() && !is_alias(head)) {
            return None;
        }
        let mut bindings = Bindings::new();
        if !self.normalise_within(&implementation.on, depth).matches(ty, &mut bindings) {
            return None;
        }
        bindings.insert(crate::ty::SELF.into(), ty.clone());
        let declared = &implementation.bound.as_ref()?.arguments;
        // An operator's other operand is the type itself, unless it is given.
        let given = without_lifetimes(&bound.arguments).chain(bound.name.starts_with("std::").then_some(ty));
        for (declared, given) in without_lifetimes(declared).zip(given) {
            if !self.normalise_within(declared, depth).matches(given, &mut bindings) {
                return None;
            }
        }
        let truth = self.satisfies_within(&implementation.generics, &bindings, depth);
        (truth != Truth::No).then_some((bindings, truth))
    }

    fn satisfies_within(&self, generics: &Generics, bindings: &Bindings, depth: u32) -> Truth {
        let mut truth = Truth::Yes;
        for predicate in &generics.predicates {
            let (subject, bound) =
                (predicate.subject.substitute(bindings), predicate.bound.substitute(bindings));
            if truth != Truth::No && !subject.is_generic() {
                let known =
                    |ty: &Ty| if ty.is_generic() { Ty::Unknown } else { self.normalise_within(ty, depth) };
                truth = truth.min(self.has_within(
                    &self.normalise_within(&subject, depth),
                    &bound.map(&mut |it| known(it)),
                    depth,
                ));
            }
        }
        truth
    }
}
