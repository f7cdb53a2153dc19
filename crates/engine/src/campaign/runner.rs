//! All that triage needs of a set of subjects. Its tests put plain functions behind this.

use anyhow::Result;
use dissent_oracles::{Case, Judge, Kind, Lead, Outcome, Spec};
use dissent_results::{Finding, Report, Step, Unit};
use dissent_subjects::Flavour;

use super::lineup::Lineup;
use super::probes::{Launcher, Probes};
use crate::output::Output;

pub trait Runner: Launcher {
    fn judge(&self) -> &Judge;

    fn label(&self, subject: usize) -> &str;

    /// The crate under audit, if this is one.
    fn audited(&self) -> Option<&str>;

    fn has(&self, subject: usize, flavour: Flavour) -> bool;

    /// `witnesses` are asked for the other subjects' answers.
    fn describe(&self, case: &Case, lead: &Lead, witnesses: &mut Probes) -> Finding;

    /// A finding that holds whatever the class of the input. `operation` is a part of its id, and may be empty.
    fn describe_conduct(
        &self,
        subject: usize,
        kind: Kind,
        class: &str,
        operation: &str,
        case: Option<&Case>,
    ) -> Finding;

    fn add_evidence(
        &self,
        finding: &mut Finding,
        subject: usize,
        case: &Case,
        observed: &Outcome,
        witnesses: &mut Probes,
    );

    /// Saves the finding and adds it to the report, in place of an earlier one of that id and subject.
    fn record(&self, subject: usize, finding: Finding, output: &Output, report: &mut Report) -> Result<()>;

    fn spec(&self) -> &'static Spec {
        self.judge().primitive.spec()
    }

    fn baseline(&self, subject: usize) -> Option<usize> {
        self.judge().roles[subject].baseline
    }

    fn is_old_side(&self, subject: usize) -> bool {
        self.judge().roles[subject].is_old_side
    }

    /// The subject itself, or for an old side, the new one that is held to it.
    fn answerable_for(&self, subject: usize) -> usize {
        let successor = self.judge().roles.iter().position(|role| role.baseline == Some(subject));
        successor.filter(|_| self.is_old_side(subject)).unwrap_or(subject)
    }

    /// A step over all the subjects.
    fn shared_unit(&self, step: Step) -> Unit {
        let unit = Unit { package: self.audited().map(str::to_owned), ..Unit::new(step) };
        // With no model, each library has a campaign of its own under one primitive's name.
        let last = self.judge().roles.len() - 1;
        let unit = if self.spec().rules.is_empty() { unit.subject(self.label(last)) } else { unit };
        unit.primitive(&self.spec().name)
    }

    fn unit(&self, step: Step, subject: usize) -> Unit {
        self.shared_unit(step).subject(self.label(subject))
    }

    fn operation_unit(&self, step: Step, subject: usize, operation: u16) -> Unit {
        self.unit(step, subject).part(&self.spec().operations[usize::from(operation)].name)
    }
}

impl Runner for Lineup<'_> {
    fn judge(&self) -> &Judge {
        &self.judge
    }

    fn label(&self, subject: usize) -> &str {
        &self.subjects[subject].label
    }

    fn audited(&self) -> Option<&str> {
        self.audited.as_deref()
    }

    fn has(&self, subject: usize, flavour: Flavour) -> bool {
        self.subjects[subject].has(flavour)
    }

    fn describe(&self, case: &Case, lead: &Lead, witnesses: &mut Probes) -> Finding {
        Lineup::describe(self, case, lead, witnesses)
    }

    fn describe_conduct(
        &self,
        subject: usize,
        kind: Kind,
        class: &str,
        operation: &str,
        case: Option<&Case>,
    ) -> Finding {
        Lineup::describe_conduct(self, subject, kind, class, operation, case)
    }

    fn add_evidence(
        &self,
        finding: &mut Finding,
        subject: usize,
        case: &Case,
        observed: &Outcome,
        witnesses: &mut Probes,
    ) {
        Lineup::add_evidence(self, finding, subject, case, observed, witnesses);
    }

    fn record(&self, subject: usize, finding: Finding, output: &Output, report: &mut Report) -> Result<()> {
        output.record(self.session, finding, self.reproduction(subject), report)
    }
}
