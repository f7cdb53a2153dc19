//! Which subjects a command is to run.

use anyhow::{Result, ensure};
use dissent_oracles::Primitive;
use dissent_results::{Fault, Report, Skip, Step, Unit};
use dissent_subjects::{Error, Flavour, Library, Origin, SubjectName};

use super::release::{Subject, is_environmental, library, modes_for, name_of};
use crate::primitives::members;
use crate::session::{Session, in_parallel};

/// The most subjects in one run.
const MOST_SUBJECTS: usize = 64;

pub struct Choice<'a> {
    /// These replace the default set.
    pub named: &'a [SubjectName],
    /// Take the optional modes and the heavy libraries too.
    pub all: bool,
    pub peers: Peers,
}

/// Which of the peers may run.
#[derive(Clone, Copy, PartialEq)]
pub enum Peers {
    None,
    Named,
    Installed,
}

impl<'a> Choice<'a> {
    pub fn with_peers(self, installed: bool) -> Self {
        Choice { peers: if installed { Peers::Installed } else { Peers::Named }, ..self }
    }

    /// Peers come last.
    pub fn names(&self, libraries: &[Library], primitive: &str) -> Vec<SubjectName> {
        let mut names = self.without_peers(libraries, primitive);
        let peers = || libraries.iter().filter(|library| library.is_peer());
        for library in peers().filter(|_| self.peers == Peers::Installed) {
            let is_named = |mode: &&str| {
                self.named.iter().any(|name| name.library == library.name && name.mode == *mode)
            };
            names.extend(
                modes_for(library, primitive)
                    .filter(|mode| !is_named(mode))
                    .map(|mode| name_of(library, mode)),
            );
        }
        names.sort_by_key(|name| peers().any(|library| library.name == name.library));
        names
    }

    fn without_peers(&self, libraries: &[Library], primitive: &str) -> Vec<SubjectName> {
        let offers = |name: &&SubjectName| {
            let is_it = |library: &&Library| library.name == name.library;
            libraries.iter().filter(is_it).any(|library| is_offered(library, primitive, &name.origin))
        };
        if !self.named.is_empty() {
            return self.named.iter().filter(offers).cloned().collect();
        }
        let chosen = libraries.iter().filter(|library| {
            is_offered(library, primitive, &Origin::Pinned)
                && (self.all || !library.heavy)
                && !library.is_peer()
        });
        let modes = |library: &Library| {
            let is_wanted =
                |mode: &&str| self.all || library.modes.get(*mode).is_none_or(|mode| !mode.optional);
            let modes = modes_for(library, primitive).filter(is_wanted);
            modes.map(|mode| name_of(library, mode)).collect::<Vec<_>>()
        };
        chosen.flat_map(modes).collect()
    }

    /// The primitives that these words name. A family stands for those of its members that have a subject.
    pub fn primitives(&self, libraries: &[Library], words: &[String]) -> Result<Vec<&'static dyn Primitive>> {
        let mut primitives: Vec<&'static dyn Primitive> = Vec::new();
        for word in words {
            let mut members = members(word)?;
            let has_subject =
                |member: &&dyn Primitive| !self.names(libraries, &member.spec().name).is_empty();
            if members.iter().any(has_subject) {
                members.retain(has_subject);
            }
            members.retain(|member| primitives.iter().all(|other| other.spec().name != member.spec().name));
            primitives.extend(members);
        }
        Ok(primitives)
    }

    /// Each named subject must serve one of the primitives, and each primitive needs a subject.
    pub fn check(&self, session: &Session, primitives: &[&str]) -> Result<()> {
        for name in self.named {
            let attempts = primitives.iter().map(|primitive| library(session, name, primitive));
            let is_peer = attempts.reduce(Result::or).transpose()?.is_some_and(Library::is_peer);
            ensure!(
                !is_peer || self.peers != Peers::None,
                "{name} runs behind a pipe, where its time can't be measured; use it with fuzz, try or audit"
            );
        }
        for primitive in primitives {
            let count = self.names(&session.libraries, primitive).len();
            ensure!(
                count > 0,
                "no subject offers {primitive}; name one with --subject, or write an adapter with `dissent init --adapter NAME`"
            );
            ensure!(count <= MOST_SUBJECTS, "a run takes at most {MOST_SUBJECTS} subjects; name fewer");
        }
        Ok(())
    }

    /// A named subject that can't be built is an error, and a default one is listed as untested.
    pub fn build(
        &self,
        session: &Session,
        primitive: &str,
        flavours: &[Flavour],
        report: &mut Report,
    ) -> Result<Vec<Subject>> {
        let names = self.names(&session.libraries, primitive);
        names.iter().for_each(|name| report.ledger.plan(&build_unit(name)));
        let build = |name: &SubjectName| {
            let mut subject = Subject::named(session, name, primitive)?;
            subject.build(session, flavours).map(|()| subject)
        };
        // The modes of a library mostly share a build, and would only wait for each other.
        let libraries = names.chunk_by(|a, b| (&a.library, &a.origin) == (&b.library, &b.origin));
        let built =
            in_parallel(libraries, |modes| modes.iter().map(build).collect::<Vec<_>>()).into_iter().flatten();
        let mut subjects: Vec<Subject> = Vec::new();
        for (name, subject) in names.iter().zip(built) {
            match subject {
                Ok(mut subject) => {
                    let twins = subjects.iter().filter(|other| other.name == subject.name).count();
                    if twins > 0 {
                        subject.label += &format!("#{}", twins + 1);
                    }
                    subjects.push(subject);
                    report.ledger.ran(&build_unit(name), 1);
                }
                Err(error) if self.named.contains(name) || is_environmental(&error) => return Err(error),
                Err(error) if matches!(error.downcast_ref(), Some(Error::PeerMissing(_))) => {
                    let why = error.root_cause().to_string();
                    report.ledger.skip(&build_unit(name), Skip::PeerMissing { why });
                }
                Err(error) => report.ledger.fail(&build_unit(name), Fault::error(error)),
            }
        }
        if self.peers == Peers::Installed && !subjects.iter().any(|subject| subject.library.is_peer()) {
            let is_offered =
                session.libraries.iter().any(|library| library.is_peer() && library.offers(primitive));
            let unit = Unit::new(Step::Peers).primitive(primitive);
            match is_offered {
                true => report.ledger.fail(&unit, Fault::NoPeer),
                false => report.ledger.skip(&unit, Skip::NotOffered),
            }
        }
        Ok(subjects)
    }
}

fn build_unit(name: &SubjectName) -> Unit {
    Unit::new(Step::Build).subject(name)
}

/// A release that no adapter covers counts as offering all, so that its error is seen.
fn is_offered(library: &Library, primitive: &str, origin: &Origin) -> bool {
    let release = if *origin == Origin::Pinned { library.pinned.version() } else { origin.version() };
    let is_covered =
        |release: &&semver::Version| library.primitives().iter().any(|name| library.offers_in(name, release));
    release
        .filter(is_covered)
        .map_or(library.offers(primitive), |release| library.offers_in(primitive, release))
}
