//! A subject, from its name to its builds.

use std::collections::HashMap;

use anyhow::{Context, Result, anyhow, ensure};
use dissent_oracles::calls::{self, Interface};
use dissent_results::{Event, Skip, Source};
use dissent_subjects::{
    Artifact, DEFAULT_MODE, Error, Flavour, Library, Origin, Plan, Processor, Recipe, SubjectName,
};

use crate::project::Project;
use crate::session::Session;

#[derive(Clone)]
pub struct Subject {
    pub name: SubjectName,
    /// The name with its resolved version.
    pub label: String,
    pub library: Library,
    pub recipe: Recipe,
    pub plan: Plan,
    /// Its own package's files. A peer has none.
    pub source: Option<Source>,
    builds: HashMap<Flavour, Artifact>,
}

impl Subject {
    /// Resolves a subject as the user wrote it.
    pub fn named(session: &Session, name: &SubjectName, primitive: &str) -> Result<Self> {
        let library = library(session, name, primitive)?;
        let mut recipe = Recipe {
            origin: name.origin.clone(),
            source_settings: session.mirrors.clone(),
            ..Recipe::default()
        };
        if name.origin == Origin::Pinned && library.pinned == Origin::Pinned && !library.is_peer() {
            recipe = Project::own_recipe(session, library)?;
        }
        recipe.features.extend(name.features.iter().cloned());
        Self::resolve(session, library, name, primitive, recipe).with_context(|| name.to_string())
    }

    /// Of `name`, only the mode and the features to show are used.
    pub fn resolve(
        session: &Session,
        library: &Library,
        name: &SubjectName,
        primitive: &str,
        mut recipe: Recipe,
    ) -> Result<Self> {
        if recipe.origin == Origin::Pinned {
            recipe.origin = library.pinned.clone();
        }
        ensure!(
            !library.is_peer() || name.features.is_empty(),
            "a program has no features; leave out the `+`"
        );
        let plan = session.workshop.resolve(library, primitive, &name.mode, &recipe)?;
        // A branch moves, so the commit that it led to is what gets stored.
        if matches!(recipe.origin, Origin::Git { .. }) {
            recipe.origin = plan.package().origin();
        }
        let name =
            SubjectName { library: library.name.clone(), origin: recipe.origin.clone(), ..name.clone() };
        let compiler = session.workshop.compiler().split(' ').nth(1).filter(|_| library.is_control);
        let version = compiler.or(plan.program.as_ref().map(|program| program.version.as_str()));
        let label = version
            .map_or_else(|| name.to_string(), |version| format!("{}@{version}", name.library_and_mode()));
        let label = plan.processor().map_or(label.clone(), |processor| label_on(&label, processor));
        let source = plan.program.is_none().then(|| source_of(plan.package(), true)).transpose()?;
        Ok(Subject { label, name, library: library.clone(), recipe, plan, source, builds: HashMap::new() })
    }

    /// The same code under other functions of a generated harness. It isn't built yet.
    pub fn with_interface(&self, session: &Session, interface: &Interface) -> Result<Self> {
        let library = self.library.with_interface(interface.clone());
        let plan = session.workshop.resolve(&library, calls::NAME, &self.name.mode, &self.recipe)?;
        Ok(Subject { library, plan, builds: HashMap::new(), ..self.clone() })
    }

    pub fn build(&mut self, session: &Session, flavours: &[Flavour]) -> Result<()> {
        if self.library.is_peer() {
            return Ok(());
        }
        let announce = || session.reporter.event(Event::Building { subject: &self.label });
        let built = session.workshop.build(&self.plan, flavours, announce);
        let label = match (&built, &self.library.traits.needs) {
            (Err(Error::Build { fault, .. }), Some(packages))
                if matches!(**fault, dissent_subjects::BuildFault::BuildScript(_)) =>
            {
                format!("{} needs a system library; install {packages}", self.label)
            }
            _ => self.label.clone(),
        };
        let artifacts = built.context(label)?;
        self.builds.extend(flavours.iter().copied().zip(artifacts));
        Ok(())
    }

    /// It runs under an emulator.
    pub fn is_guest(&self) -> bool {
        self.plan.processor().is_some()
    }

    /// What stands for it in a finding's id.
    pub fn identity(&self) -> String {
        let library = self.name.library_and_mode();
        self.plan.processor().map_or(library.clone(), |processor| label_on(&library, processor))
    }

    /// Panics if that flavour wasn't built.
    pub fn artifact(&self, flavour: Flavour) -> &Artifact {
        &self.builds[&flavour]
    }

    /// A project, whose recipe this is, can't be using a mode that lies behind a feature that it has left off.
    pub fn is_in_use(&self, primitive: &str, recipe: &Recipe) -> bool {
        let features = |mode: &str| {
            let adapter = self.library.adapter(primitive, mode, &self.plan.package().version);
            adapter.map(|adapter| adapter.features.clone()).unwrap_or_default()
        };
        let is_on =
            |feature: &String| recipe.features.contains(feature) || features(DEFAULT_MODE).contains(feature);
        !recipe.exact_features || features(&self.name.mode).iter().all(is_on)
    }

    /// The mode whose functions it calls. A back end has the default one's.
    pub fn policy(&self) -> &str {
        self.library.policy(&self.name.mode)
    }

    /// Why the search gets no coverage feedback from some of its work, if it doesn't.
    pub fn lacks_feedback(&self, session: &Session) -> Option<Skip> {
        if let Some(why) = self.library.traits.unguided.clone() {
            return Some(Skip::Unguided { why });
        }
        (self.plan.may_compile_c() && !session.workshop.can_guide_c()).then_some(Skip::UnguidedC)
    }

    pub fn has(&self, flavour: Flavour) -> bool {
        self.builds.contains_key(&flavour) || (self.library.is_peer() && flavour == Flavour::Plain)
    }
}

/// The fault lies with this machine, so no other subject would fare better.
pub fn is_environmental(error: &anyhow::Error) -> bool {
    error.downcast_ref::<Error>().is_some_and(Error::is_environmental)
}

/// No other library or release may be tried in place of the one that failed.
pub fn ends_audit(error: &anyhow::Error) -> bool {
    is_environmental(error) || matches!(error.downcast_ref(), Some(Error::Malicious { .. }))
}

pub fn label_on(label: &str, processor: Processor) -> String {
    format!("{label} on {processor}")
}

pub fn name_of(library: &Library, mode: &str) -> SubjectName {
    SubjectName {
        library: library.name.clone(),
        mode: mode.to_owned(),
        features: Vec::new(),
        origin: Origin::Pinned,
    }
}

pub fn modes_for<'a>(library: &'a Library, primitive: &'a str) -> impl Iterator<Item = &'a str> {
    library.mode_names().filter(move |mode| library.adapters_for(primitive, mode).next().is_some())
}

pub(super) fn library<'a>(session: &'a Session, name: &SubjectName, primitive: &str) -> Result<&'a Library> {
    let offering = || session.libraries.iter().filter(|library| library.offers(primitive));
    let Some(library) = offering().find(|library| library.name == name.library) else {
        let known: Vec<&str> = offering().map(|library| library.name.as_str()).collect();
        let choice =
            if known.is_empty() { String::new() } else { format!("choose from: {}; or ", known.join(", ")) };
        let library = &name.library;
        return Err(anyhow!(
            "unknown library `{library}` for {primitive}; {choice}write an adapter with `dissent init --adapter {library}`"
        ));
    };
    let modes: Vec<&str> = modes_for(library, primitive).collect();
    ensure!(
        modes.contains(&name.mode.as_str()),
        "unknown mode `{}` of {}; choose from: {}",
        name.mode,
        library.name,
        modes.join(", ")
    );
    Ok(library)
}

/// `is_named` says that a finding's `versions` name this package.
pub fn source_of(package: &dissent_subjects::Package, is_named: bool) -> Result<Source> {
    Ok(Source {
        package: package.name.clone(),
        version: package.version.to_string(),
        digest: dissent_subjects::source_digest(&package.folder)?,
        follows_from_versions: is_named && package.is_downloaded() && package.origin().version().is_some(),
    })
}
