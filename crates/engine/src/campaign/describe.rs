//! Turns what was seen into a finding, with its evidence.

use dissent_oracles::calls::transcript;
use dissent_oracles::{Breach, Case, Identity, Kind, Lead, Novelty, Outcome, Status};
use dissent_results::{Answer, Call, Deed, Disposition, Finding, Property, Related, Remark, Specification};
use dissent_subjects::DEFAULT_MODE;

use super::lineup::Lineup;
use super::probes::Probes;
use crate::advisory::Advisory;
use crate::catalogue::{ADVISORIES, DIFFERENCES};
use crate::finding_file::{Reproduction, Stored};
use crate::subject::{Subject, family_of};

/// Of each string in a result that is written out.
const SHOWN_BYTES: usize = 200;

impl Lineup<'_> {
    /// `witnesses` are asked for the other subjects' answers.
    pub fn describe(&self, case: &Case, lead: &Lead, witnesses: &mut Probes) -> Finding {
        let (spec, subject) = (self.spec(), &self.subjects[lead.subject]);
        let case = &case.clone().via(lead.route);
        let (class, library) = (self.function_of(case).unwrap_or(lead.class.to_owned()), subject.identity());
        let id =
            Identity { class: &class, ..lead.identity(&spec.name, spec.operation_of(case), &library) }.id();
        let mut finding = self.about(lead.subject, id, lead.kind, &class, Some(case));
        let baseline =
            self.baseline(lead.subject).filter(|_| self.judge.primitive.read(case).is_repeatable());
        let is_change = baseline.is_some() && lead.novelty.may_be_new();
        self.add_evidence(&mut finding, lead.subject, case, &lead.observed, witnesses);
        finding.expected = lead.expected.as_ref().map(Answer::from);
        // The witnesses have no overflow checks.
        if let Some(panic) = finding.expected.clone().filter(|it| is_change && it.status == Status::Panic)
            && let Some(old) = finding.outcomes.get_mut("old")
        {
            *old = panic;
        }
        finding.property =
            lead.breach.as_ref().map(|breach| self.property(breach, lead.kind != Kind::Violation));
        let is_breach = lead.kind == Kind::Violation && lead.breach.is_some();
        finding.deed = Some(if is_breach { Deed::BreaksProperty } else { Deed::Answers });
        finding.is_change = is_change && self.audited.is_some();
        match lead.novelty {
            Novelty::New | Novelty::NewlyOffered => {}
            Novelty::Shared => {
                finding.share();
                // What the fixed side does too is not the advisory's fault.
                let is_its = |advisory: &&Advisory| finding.advisory.as_ref() == Some(&advisory.id);
                if ADVISORIES.iter().find(is_its).is_some_and(|advisory| !is_affected(subject, advisory)) {
                    finding.advisory = None;
                }
            }
            Novelty::Known(entry) => {
                finding.status = Disposition::Known;
                finding.fails = self.enforces_profile && lead.breaks_profile;
                let explanation = DIFFERENCES[entry].explanation.trim().to_owned();
                finding.remarks.push(Remark::Catalogue { explanation });
            }
        }
        finding
    }

    /// A finding that holds for a subject whatever the class of the input.
    /// `operation` is a part of its id, and may be empty.
    pub fn describe_conduct(
        &self,
        subject: usize,
        kind: Kind,
        class: &str,
        operation: &str,
        case: Option<&Case>,
    ) -> Finding {
        let library = &self.subjects[subject].identity();
        let identity = Identity {
            kind: kind.name(),
            primitive: &self.spec().name,
            operation,
            library,
            class,
            ..Identity::default()
        };
        self.about(subject, identity.id(), kind, class, case)
    }

    pub fn add_evidence(
        &self,
        finding: &mut Finding,
        subject: usize,
        case: &Case,
        observed: &Outcome,
        witnesses: &mut Probes,
    ) {
        let keyed: Vec<(String, usize)> = match self.audited {
            Some(_) => self
                .baseline(subject)
                .map(|old| ("old".to_owned(), old))
                .into_iter()
                .chain([("new".to_owned(), subject)])
                .collect(),
            None => self.subjects.iter().map(|subject| subject.label.clone()).zip(0..).collect(),
        };
        let (reading, mut conforming) = (self.judge.primitive.read(case), Vec::new());
        let mut answer =
            |at: usize| if at == subject { observed.clone() } else { witnesses.answer(at, case) };
        let answers: Vec<(String, Outcome)> = keyed.into_iter().map(|(key, at)| (key, answer(at))).collect();
        for (key, outcome) in answers.iter().cloned() {
            if !outcome.status.is_failure()
                && outcome.is_answer()
                && reading.allows(self.judge.profile, &outcome)
            {
                conforming.push(key.clone());
            }
            let has_value =
                self.interface().is_some() && matches!(outcome.status, Status::Ok | Status::Rejected);
            let other = answers.iter().find(|(other, _)| *other != key).map_or(&[][..], |(_, it)| &it.bytes);
            let value = has_value.then(|| transcript::last_result(&outcome.bytes, other, SHOWN_BYTES));
            finding.outcomes.insert(key, Answer { value, ..Answer::from(&outcome) });
        }
        finding.observed = Some(observed.into());
        finding.specification = reading.expected(self.judge.profile).map(|outcome| Specification {
            profile: self.spec().rules[self.judge.profile].name.clone(),
            outcome: Answer::from(&outcome),
            conforming,
        });
    }

    pub fn reproduction(&self, subject: usize) -> Reproduction {
        let stored = |at: usize| Stored::of(&self.subjects[at], self.audited.as_deref());
        Reproduction { subject: stored(subject), baseline: self.baseline(subject).map(stored) }
    }

    fn about(&self, subject: usize, id: String, kind: Kind, class: &str, case: Option<&Case>) -> Finding {
        let sides = || self.baseline(subject).into_iter().chain([subject]).map(|at| &self.subjects[at]);
        let call = case.map(|case| Call::of(self.spec(), case)).unwrap_or_default();
        let advisory = ADVISORIES.iter().find(|advisory| {
            (family_of(&advisory.primitive) == family_of(&self.spec().name)
                && advisory.operation == call.operation)
                && (advisory.route.is_none() || call.route != "plain")
                && advisory.classes.iter().any(|explained| explained == class)
                && sides().any(|side| is_affected(side, advisory))
        });
        let versions = sides().map(|side| {
            let underneath = self
                .audited
                .iter()
                .filter(|name| **name != side.library.package)
                .flat_map(|name| side.plan.linked(name));
            let release = format!("{}@{}", side.name.library_and_mode(), side.plan.package().version);
            let release = if side.plan.package().source.is_some() { &side.label } else { &release };
            underneath.fold(release.clone(), |text, package| {
                format!("{text} over {}@{}", package.name, package.version)
            })
        });
        Finding {
            primitive: self.spec().name.clone(),
            versions: versions.collect(),
            sources: if self.sources.is_empty() {
                sides().filter_map(|side| side.source.clone()).collect()
            } else {
                self.sources.clone()
            },
            advisory: advisory.map(|advisory| advisory.id.clone()),
            audited: self.audited.clone(),
            function: case.and_then(|case| self.function_of(case)),
            calls: case.and_then(|case| self.calls_of(case)),
            call,
            ..Finding::bare(id, kind, &self.subjects[subject].label, class)
        }
    }

    fn property(&self, breach: &Breach, by_old_side: bool) -> Property {
        let related = |related: &dissent_oracles::Related| Related {
            call: Call::of(self.spec(), &related.case),
            outcome: (&related.outcome).into(),
        };
        Property {
            name: breach.property.to_owned(),
            by_old_side,
            related: breach.related.iter().map(related).collect(),
            proof: breach
                .proof
                .iter()
                .map(|(name, bytes)| ((*name).to_owned(), hex::encode(bytes)))
                .collect(),
        }
    }
}

/// An advisory speaks of a library as it comes, and not of modes that are meant to be lax.
fn is_affected(subject: &Subject, advisory: &Advisory) -> bool {
    let mut linked = subject.plan.linked(&advisory.package);
    advisory.target.is_none_or(|target| subject.plan.processor() == Some(target))
        && (advisory.host.is_some() || subject.policy() == DEFAULT_MODE)
        && linked.any(|package| advisory.affects(&package.name, &package.version))
}
