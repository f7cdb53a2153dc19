//! Judges a subject alone: against the model, its properties and its own other routes.

use super::examination::Answers;
use super::role::{Caller, Role};
use crate::case::Case;
use crate::lead::{Kind, Lead, Novelty};
use crate::outcome::Outcome;
use crate::primitive::{Breach, Primitive, Reading, Related};
use crate::spec::PLAIN;

/// One case on its way through the judge.
pub(super) struct Hearing<'a> {
    pub primitive: &'a dyn Primitive,
    pub profile: usize,
    pub roles: &'a [Role],
    pub case: &'a Case,
    pub reading: &'a dyn Reading,
    pub answers: &'a [Answers],
}

const ROUTE_AGREEMENT: &str = "route-agreement";

impl Hearing<'_> {
    pub(super) fn faults(&self, subject: usize, caller: &mut dyn Caller, found: &mut Vec<Lead>) {
        if self.reading.may_fail() {
            return;
        }
        let Answers { plain, routed } = &self.answers[subject];
        let routed = Some(routed).filter(|routed| routed.is_answer() && *routed != plain);
        let routed = routed.filter(|routed| !self.reading.route_may_give(routed));
        if !plain.is_answer() {
            found.extend(routed.and_then(|routed| self.against_model(subject, self.case.route(), routed)));
            return;
        }
        let wrong = self.against_model(subject, PLAIN, plain);
        let plain_is_at_fault = wrong.as_ref().is_some_and(|wrong| wrong.novelty == Novelty::New);
        found.extend(wrong);
        if let Some(breach) = self.reading.breach(plain, &mut |case| caller.call(subject, case, PLAIN)) {
            let mut violation = self.suspect(subject, Kind::Violation, PLAIN, plain, Some(breach));
            // Where the model allows either answer, the one that it prefers says nothing of the fault.
            violation.expected.take_if(|_| !self.reading.is_repeatable());
            found.push(violation);
        }
        if let Some(routed) = routed {
            let is_right = self.allows(routed);
            if !(is_right && (plain_is_at_fault || !self.reading.is_repeatable())) {
                found.push(self.disagreeing_route(subject, plain, routed));
            }
        }
    }

    fn against_model(&self, subject: usize, route: u16, outcome: &Outcome) -> Option<Lead> {
        (!self.allows(outcome))
            .then(|| self.suspect(subject, Kind::of(outcome, Kind::Divergence), route, outcome, None))
    }

    fn disagreeing_route(&self, subject: usize, plain: &Outcome, routed: &Outcome) -> Lead {
        let kind = Kind::of(routed, Kind::Violation);
        let breach = Breach { property: ROUTE_AGREEMENT, related: Vec::new(), proof: Vec::new() };
        let breach = Some(breach).filter(|_| kind == Kind::Violation);
        Lead {
            expected: Some(plain.clone()),
            ..self.suspect(subject, kind, self.case.route(), routed, breach)
        }
    }

    pub(super) fn allows(&self, outcome: &Outcome) -> bool {
        !outcome.status.is_failure() && self.reading.allows(self.profile, outcome)
    }

    pub(super) fn suspect(
        &self,
        subject: usize,
        kind: Kind,
        route: u16,
        observed: &Outcome,
        breach: Option<Breach>,
    ) -> Lead {
        Lead {
            subject,
            kind,
            route,
            class: if route == PLAIN { self.reading.class() } else { self.reading.route_class() },
            expected: self.reading.expected(self.profile),
            observed: observed.clone(),
            novelty: self.novelty(subject, route, observed, breach.as_ref()),
            breach,
            breaks_profile: !self.allows(observed),
        }
    }

    /// An entry excuses only what its rule predicts, for every answer involved, and only the
    /// properties that it lists. Otherwise a known difference could mask a new one.
    fn novelty(&self, subject: usize, route: u16, observed: &Outcome, breach: Option<&Breach>) -> Novelty {
        let excuses = self.roles[subject].excuses.iter();
        excuses
            .filter(|excuse| excuse.operation == self.case.operation() && excuse.route == route)
            .filter(|excuse| self.reading.allows(excuse.rule, observed))
            .find(|excuse| {
                breach.is_none_or(|breach| {
                    let predicted = |related: &Related| {
                        self.primitive.read(&related.case).allows(excuse.rule, &related.outcome)
                    };
                    excuse.breaks.iter().any(|property| property == breach.property)
                        && breach.related.iter().all(predicted)
                })
            })
            .map_or(Novelty::New, |excuse| Novelty::Known(excuse.entry))
    }
}
