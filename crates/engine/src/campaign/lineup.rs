//! The subjects of one primitive, with the judge who hears them.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, anyhow};
use dissent_oracles::calls::{self, Calls, Interface, Program};
use dissent_oracles::{Case, Judge, Primitive, Role, Spec, catalogue};
use dissent_results::Source;
use dissent_subjects::confine::Access;
use dissent_subjects::{Flavour, Guest};

use crate::catalogue::DIFFERENCES;
use crate::session::Session;
use crate::subject::Subject;
use crate::worker::protocol::{Member, Setup};
use crate::worker::{LoadFailure, Worker};

pub struct Lineup<'a> {
    pub session: &'a Session,
    pub subjects: Vec<Subject>,
    pub judge: Judge,
    /// The user asked for the profile, so a known difference that breaks it fails.
    pub enforces_profile: bool,
    /// The crate under audit, if this is one.
    pub audited: Option<String>,
    /// In an audit, both sides of each crate that differs between the subjects.
    pub sources: Vec<Source>,
    /// By subject: those for other processors that have been started.
    guests: Mutex<HashMap<usize, Guest>>,
}

impl<'a> Lineup<'a> {
    /// Subjects that are each held to the model. Where there is none, those of one library are held
    /// to the first of them.
    pub fn new(
        session: &'a Session,
        primitive: &'static dyn Primitive,
        profile: Option<usize>,
        subjects: Vec<Subject>,
    ) -> Self {
        // Only a subject's own harness says what its programs mean.
        let interface = subjects.last().and_then(|subject| subject.library.interface.as_deref());
        let primitive = interface.map_or(primitive, |interface| Calls::of(interface.clone()));
        let role = |(at, subject): (usize, &Subject)| {
            let (library, version) = (&subject.library.name, &subject.plan.package().version);
            let first = subjects.iter().position(|other| other.library.name == *library);
            Role {
                excuses: catalogue::excuses(
                    &DIFFERENCES,
                    primitive.spec(),
                    library,
                    subject.policy(),
                    version,
                ),
                baseline: first.filter(|&first| first != at && primitive.spec().rules.is_empty()),
                is_old_side: false,
            }
        };
        let judge = Judge {
            primitive,
            profile: profile.unwrap_or(0),
            roles: subjects.iter().enumerate().map(role).collect(),
        };
        Lineup {
            session,
            subjects,
            judge,
            enforces_profile: profile.is_some(),
            audited: None,
            sources: Vec::new(),
            guests: Mutex::default(),
        }
    }

    /// New sides, each held to its old side if it has one.
    pub fn of_audit(
        session: &'a Session,
        primitive: &'static dyn Primitive,
        profile: Option<usize>,
        pairs: Vec<(Option<Subject>, Subject)>,
        audited: Option<String>,
    ) -> Self {
        let (mut subjects, mut baselines) = (Vec::new(), Vec::new());
        for (old, new) in pairs {
            let baseline = old.as_ref().map(|_| subjects.len());
            baselines.extend(old.iter().map(|_| None).chain([baseline]));
            subjects.extend(old.into_iter().chain([new]));
        }
        let mut lineup = Lineup { audited, ..Self::new(session, primitive, profile, subjects) };
        for (at, role) in lineup.judge.roles.iter_mut().enumerate() {
            (role.baseline, role.is_old_side) = (baselines[at], baselines.contains(&Some(at)));
        }
        lineup
    }

    pub fn spec(&self) -> &'static Spec {
        self.judge.primitive.spec()
    }

    pub fn baseline(&self, subject: usize) -> Option<usize> {
        self.judge.roles[subject].baseline
    }

    /// How many subjects are loaded into workers. Peers and guests come after them.
    pub fn loaded(&self) -> usize {
        self.subjects.iter().take_while(|subject| !subject.library.is_peer() && !subject.is_guest()).count()
    }

    /// A subject that was built for another processor.
    pub fn guest(&self, at: usize) -> Result<Guest> {
        let (subject, mut guests) =
            (&self.subjects[at], self.guests.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some(guest) = guests.get(&at) {
            return Ok(guest.clone());
        }
        let (workshop, artifact) = (&self.session.workshop, subject.artifact(Flavour::Plain));
        let guest = Guest::open(workshop, &subject.plan, artifact, self.spec(), subject.policy());
        Ok(guests.entry(at).or_insert(guest.with_context(|| subject.label.clone())?).clone())
    }

    /// The subjects that findings can be about.
    pub fn accused(&self) -> impl Iterator<Item = usize> {
        (0..self.subjects.len()).filter(|&at| !self.judge.roles[at].is_old_side)
    }

    /// Some subject's library takes this primitive through the slower checks.
    pub fn is_typical(&self) -> bool {
        self.subjects.iter().any(|subject| subject.library.is_typical(&self.spec().name))
    }

    /// A worker with these subjects. It can write nowhere but in `corpus`.
    pub fn start(&self, members: &[usize], flavour: Flavour, corpus: Option<&Path>) -> Result<Worker> {
        Worker::start(&self.setup(members, flavour, corpus)).map_err(|error| {
            match error.downcast_ref::<LoadFailure>() {
                Some(failure) => anyhow!("{}: {failure}", self.subjects[members[failure.member]].label),
                None => error,
            }
        })
    }

    pub fn setup(&self, members: &[usize], flavour: Flavour, corpus: Option<&Path>) -> Setup {
        let is_whole = members.len() == self.loaded();
        let member = |&at: &usize| Member {
            library: self.subjects[at].artifact(flavour).library(),
            primitive: self.spec().name.clone(),
            mode: self.subjects[at].policy().to_owned(),
            role: if is_whole { self.judge.roles[at].clone() } else { Role::default() },
        };
        let loaded: Vec<Member> = members.iter().map(member).collect();
        let access = self.session.confines_workers().then(|| Access {
            read: loaded.iter().map(|member| member.library.clone()).collect(),
            write: corpus.map(Path::to_owned).into_iter().collect(),
            ..Access::default()
        });
        let counted = self.interface().map_or(self.spec().operations.len(), |it| it.functions.len());
        Setup {
            primitive: self.spec().name.clone(),
            profile: self.judge.profile,
            members: loaded,
            counted,
            access,
        }
    }

    /// Present if its cases are programs.
    pub fn interface(&self) -> Option<&'static Interface> {
        self.judge.primitive.interface()
    }

    pub fn program(&self, case: &Case) -> Option<Program> {
        Program::read(self.interface()?, case)
    }

    /// A program as Rust.
    pub fn calls_of(&self, case: &Case) -> Option<String> {
        Some(calls::print(self.interface()?, &self.program(case)?))
    }

    /// The function or the constant that a program ends in.
    pub fn function_of(&self, case: &Case) -> Option<String> {
        let function = &self.interface()?.functions[self.program(case)?.steps.last()?.function];
        if function.is_choice_of_constants() {
            return Some(self.calls_of(case)?.lines().last()?.trim_start_matches('&').to_owned());
        }
        Some(function.name.clone())
    }
}
