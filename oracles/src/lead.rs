//! What the judge holds against a subject, before it is minimised and confirmed.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::case::Case;
use crate::outcome::{Outcome, Status};
use crate::primitive::{Breach, Primitive};
use crate::spec::{Operation, PLAIN};

#[derive(Clone, Debug)]
pub struct Lead {
    pub subject: usize,
    pub kind: Kind,
    /// Not the plain route only if that route alone fails.
    pub route: u16,
    pub class: &'static str,
    /// The model's answer, the baseline's, or the plain route's when routes disagree.
    pub expected: Option<Outcome>,
    pub observed: Outcome,
    /// The property that the subject breaks. On a change, one that the baseline broke.
    pub breach: Option<Breach>,
    pub novelty: Novelty,
    /// The observed outcome is not one that the profile allows.
    pub breaks_profile: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Divergence,
    Violation,
    Crash,
    Hang,
    Race,
    SideEffect,
    BuildChange,
    Leak,
    Cost,
    Power,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Novelty {
    New,
    /// Predicted by the catalogue entry at this position.
    Known(usize),
    /// The baseline does the same.
    Shared,
    /// The baseline doesn't offer this case. The fault is new unless both sides show it on other
    /// cases, which only the caller can know; see [`Lead::is_fault_of`].
    NewlyOffered,
}

impl Novelty {
    /// Nothing that the judge knows of accounts for the fault.
    pub fn may_be_new(self) -> bool {
        matches!(self, Novelty::New | Novelty::NewlyOffered)
    }
}

/// All that enters a finding's id. Seed, input, version, machine and the other subjects never do.
#[derive(Default)]
pub struct Identity<'a> {
    pub kind: &'a str,
    pub primitive: &'a str,
    pub operation: &'a str,
    /// The library, with its mode after a slash if it has one.
    pub library: &'a str,
    pub class: &'a str,
    pub expected: &'a str,
    pub observed: &'a str,
    /// Empty unless only this route fails.
    pub route: &'a str,
}

impl Identity<'_> {
    pub fn id(&self) -> String {
        let Identity { kind, primitive, operation, library, class, expected, observed, route } = *self;
        let parts = [kind, primitive, operation, library, class, expected, observed, route];
        hex::encode(&Sha256::digest(parts.join("\n"))[..6])
    }
}

impl Lead {
    pub fn identity<'a>(
        &'a self,
        primitive: &'a str,
        operation: &'a Operation,
        library: &'a str,
    ) -> Identity<'a> {
        Identity {
            kind: self.kind.name(),
            primitive,
            operation: &operation.name,
            library,
            class: self.class,
            expected: self.expected.as_ref().map_or("", |expected| expected.status.name()),
            observed: self.observed.status.name(),
            route: if self.route == PLAIN { "" } else { operation.route_name(self.route) },
        }
    }

    /// Whether this lead on `case` is, as far as answers can tell, the fault that the same subject has in
    /// `other` on `other_case`. It takes one id, one broken property and one place of panicking, and if
    /// some rules predict the other wrong answer, one of them must predict this one.
    pub fn is_fault_of(
        &self,
        case: &Case,
        other: &Lead,
        other_case: &Case,
        primitive: &dyn Primitive,
    ) -> bool {
        let spec = primitive.spec();
        let id = |lead: &Lead, case: &Case| lead.identity(&spec.name, spec.operation_of(case), "").id();
        let property = |lead: &Lead| lead.breach.as_ref().map(|breach| breach.property);
        let (reading, other_reading) = (primitive.read(case), primitive.read(other_case));
        let habits: Vec<usize> = (0..spec.rules.len())
            .filter(|&rule| other.breaks_profile && other_reading.allows(rule, &other.observed))
            .collect();
        self.subject == other.subject
            && id(self, case) == id(other, other_case)
            && property(self) == property(other)
            && place_of_panic(&self.observed) == place_of_panic(&other.observed)
            && (habits.is_empty() || habits.iter().any(|&rule| reading.allows(rule, &self.observed)))
    }

    /// Whether `other`, on another input, may be the same fault.
    pub fn resembles(&self, other: &Lead) -> bool {
        (self.subject, self.kind, self.route, self.novelty, self.observed.status)
            == (other.subject, other.kind, other.route, other.novelty, other.observed.status)
    }
}

/// A panic's message ends in ` at FILE:LINE`, and may hold the input's sizes before that.
fn place_of_panic(outcome: &Outcome) -> Option<&str> {
    let (_, place) = outcome.detail.rsplit_once(" at ").filter(|_| outcome.status == Status::Panic)?;
    Some(place)
}

impl Kind {
    /// The kind of a wrong outcome: `otherwise`, unless the subject gave no answer at all.
    pub(crate) fn of(observed: &Outcome, otherwise: Kind) -> Kind {
        match observed.status {
            Status::Panic | Status::Crash => Kind::Crash,
            Status::Hang => Kind::Hang,
            _ => otherwise,
        }
    }

    /// It comes of reading a crate or of building it, and has no input.
    pub fn is_of_source(self) -> bool {
        matches!(self, Kind::BuildChange | Kind::Power)
    }

    pub fn name(self) -> &'static str {
        match self {
            Kind::Divergence => "divergence",
            Kind::Violation => "violation",
            Kind::Crash => "crash",
            Kind::Hang => "hang",
            Kind::Race => "race",
            Kind::SideEffect => "side-effect",
            Kind::BuildChange => "build-change",
            Kind::Leak => "leak",
            Kind::Cost => "cost",
            Kind::Power => "power",
        }
    }
}
