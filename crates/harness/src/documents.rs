//! Gets rustdoc's JSON for both releases, and for the dependencies that their API names.

use std::collections::{BTreeMap, BTreeSet};

use dissent_subjects::{Flavour, LinkedCrate, Plan, Workshop};

use crate::api::{Api, Function, Generics, ImplOrigin};
use crate::error::Error;
use crate::rustdoc;
use crate::ty::{Bound, Ty, crate_of};
use crate::types::{World, is_generator};

const MOST_DEPENDENCIES: usize = 12;
/// Their JSON is huge, and all that a harness needs of them is built in.
const PASSED_OVER: [&str; 3] = ["typenum", "generic_array", "hybrid_array"];

/// The JSON of one side's crate. It can be sent between threads, as an [`Api`] can't.
pub struct Documented(Vec<u8>);

pub struct Documents {
    pub(crate) own: Api,
    pub(crate) other: Api,
    pub(crate) dependencies: Vec<Api>,
    pub(crate) linked: BTreeSet<String>,
}

impl Documented {
    /// `basis` is how the crate's dependencies are built. This runs its macros and build scripts, confined.
    pub fn of(workshop: &Workshop, plan: &Plan, basis: Flavour) -> Result<Self, Error> {
        let own = plan.linked_crates().into_iter().next().ok_or(Error::NoLibrary)?;
        Ok(Documented(workshop.document(plan, basis, &own)?))
    }

    /// For the adapter that is written in a plan.
    pub fn of_adapter(workshop: &Workshop, plan: &Plan, basis: Flavour) -> Result<Self, Error> {
        Ok(Documented(workshop.document(plan, basis, &plan.wrapper())?))
    }
}

impl Documents {
    /// `plan` is that of the old side. `beside` names crates to read though the API doesn't name them.
    pub fn read(
        workshop: &Workshop,
        plan: &Plan,
        basis: Flavour,
        [old, new]: [&Documented; 2],
        beside: Vec<String>,
    ) -> Result<Self, Error> {
        let (own, other, crates) = (rustdoc::read(&old.0)?, rustdoc::read(&new.0)?, plan.linked_crates());
        let mut dependencies: Vec<Api> = Vec::new();
        let mut asked: BTreeSet<String> =
            PASSED_OVER.iter().map(ToString::to_string).chain([own.name.clone()]).collect();
        let mut wanted = [beside, crates_named_by(&own, false)].concat();
        // What those export of others, as `digest` does of `crypto-common`.
        for _ in 0..2 {
            let first = dependencies.len();
            for name in std::mem::take(&mut wanted) {
                let linked = crates.iter().find(|it| it.name == name);
                if let Some(linked) =
                    linked.filter(|_| dependencies.len() < MOST_DEPENDENCIES && asked.insert(name))
                {
                    dependencies.extend(read_dependency(workshop, plan, basis, linked)?);
                }
            }
            wanted = dependencies[first..].iter().flat_map(|api| crates_named_by(api, true)).collect();
        }
        let linked = crates.into_iter().map(|it| it.name).collect();
        Ok(Documents { own, other, dependencies, linked })
    }

    /// The other crates whose traits the API asks for, though no type at hand has them.
    pub fn crates_of_unmet_traits(&self) -> BTreeSet<String> {
        let world = World::new(&self.own, &self.other, &self.dependencies, &self.linked);
        let of_impls = self.own.impls.iter().map(|it| &it.generics);
        let generics = of_impls.chain(self.own.functions.values().map(|it| &it.generics));
        let is_unmet = |bound: &&Bound| {
            world.trait_named(&bound.name).is_some()
                && !world.is_own(&bound.name)
                && !is_generator(bound)
                && world.impls_of(&bound.name).iter().all(|it| it.on.is_generic())
        };
        let bounds = generics.flat_map(|it| &it.predicates).map(|it| &it.bound);
        bounds.filter(is_unmet).map(|bound| crate_of(&bound.name).to_owned()).collect()
    }
}

/// One that rustdoc fails on only leaves some calls unwritten, which are counted.
fn read_dependency(
    workshop: &Workshop,
    plan: &Plan,
    basis: Flavour,
    which: &LinkedCrate,
) -> Result<Option<Api>, Error> {
    match workshop.document(plan, basis, which) {
        Ok(json) => Ok(Some(rustdoc::read(&json)?)),
        Err(dissent_subjects::Error::Build { output, .. }) => {
            tracing::debug!(which.name, output, "a dependency has no documentation");
            Ok(None)
        }
        Err(error) => Err(error.into()),
    }
}

/// Those that are named most often come first.
fn crates_named_by(api: &Api, only_exports: bool) -> Vec<String> {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    let mut count = |name: &str| *counts.entry(crate_of(name).to_owned()).or_default() += 1;
    api.reexports.iter().filter(|name| !only_exports || name.contains("::")).for_each(|name| count(name));
    if !only_exports {
        let written = || api.impls.iter().filter(|it| it.origin != ImplOrigin::Blanket);
        let methods =
            written().flat_map(|it| &it.methods).chain(api.traits.values().flat_map(|it| &it.methods));
        let functions: Vec<&Function> = api.functions.values().chain(methods).collect();
        let generics: Vec<&Generics> =
            functions.iter().map(|it| &it.generics).chain(written().map(|it| &it.generics)).collect();
        let bounds = generics
            .iter()
            .flat_map(|it| &it.predicates)
            .map(|it| &it.bound)
            .chain(written().flat_map(|it| &it.bound));
        let bounds: Vec<&Bound> = bounds.collect();
        bounds.iter().for_each(|bound| count(&bound.name));
        let fields =
            api.types.values().flat_map(|it| &it.variants).flat_map(|it| &it.fields).map(|it| &it.ty);
        let types = functions
            .iter()
            .flat_map(|it| it.types())
            .chain(api.aliases.values().map(|it| &it.ty))
            .chain(fields);
        for ty in types.chain(bounds.iter().flat_map(|bound| bound.types())) {
            ty.walk(&mut |part| match part {
                Ty::Named(name, _) => count(name),
                Ty::Opaque(bounds) | Ty::Dyn(bounds) => bounds.iter().for_each(|bound| count(&bound.name)),
                _ => {}
            });
        }
    }
    let mut names: Vec<(String, usize)> = counts.into_iter().collect();
    names.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    names.into_iter().map(|(name, _)| name).collect()
}
