//! Judges a subject against its baseline. Every change is new, whichever side is right.

use super::alone::Hearing;
use super::role::Caller;
use crate::lead::{Kind, Lead, Novelty};
use crate::outcome::Outcome;
use crate::spec::PLAIN;

impl Hearing<'_> {
    pub(super) fn changes(
        &self,
        subject: usize,
        baseline: usize,
        caller: &mut dyn Caller,
        found: &mut Vec<Lead>,
    ) {
        found.extend(self.withdrawal(subject, baseline, caller));
        let (mut own, mut inherited) = (Vec::new(), Vec::new());
        self.faults(subject, caller, &mut own);
        let changed = self.changed_route(subject, baseline);
        if own.is_empty() && changed.is_none() {
            return;
        }
        self.faults(baseline, caller, &mut inherited);

        if let Some((route, before, after)) = changed {
            // The change stands for whatever else is wrong with that answer, bar a broken property.
            own.retain(|fault| fault.route != route || (route == PLAIN && fault.kind == Kind::Violation));
            let mended = inherited.iter().find(|fault| fault.route == route && fault.kind == Kind::Violation);
            found.push(Lead {
                expected: Some(before.clone()),
                breach: mended.and_then(|fault| fault.breach.clone()),
                novelty: Novelty::New,
                ..self.suspect(subject, Kind::of(after, Kind::Divergence), route, after, None)
            });
        }
        let before = &self.answers[baseline];
        for mut fault in own {
            let alike = |old: &Lead| {
                (old.kind, old.route, &old.observed) == (fault.kind, fault.route, &fault.observed)
            };
            if inherited.iter().any(alike) {
                fault.novelty = Novelty::Shared;
            } else if before.by(fault.route).is_answer() {
                fault.novelty = Novelty::New;
            } else if fault.novelty == Novelty::New {
                fault.novelty = Novelty::NewlyOffered;
            }
            found.push(fault);
        }
    }

    /// The change from any answer to none.
    pub(super) fn withdrawal(
        &self,
        subject: usize,
        baseline: usize,
        caller: &mut dyn Caller,
    ) -> Option<Lead> {
        // A program goes unanswered when it takes much memory, which a side may rightly do.
        if self.primitive.interface().is_some() {
            return None;
        }
        let (before, after) = (&self.answers[baseline], &self.answers[subject]);
        let route = [PLAIN, self.case.route()].into_iter().find(|&route| {
            before.by(route).is_answer()
                && !after.by(route).is_answer()
                && caller.means_unsupported(subject, self.case, route)
        })?;
        Some(Lead {
            expected: Some(before.by(route).clone()),
            novelty: Novelty::New,
            breaks_profile: false,
            ..self.suspect(subject, Kind::Divergence, route, after.by(route), None)
        })
    }

    /// The route on which the two sides differ, the plain one first, with both answers.
    fn changed_route(&self, subject: usize, baseline: usize) -> Option<(u16, &Outcome, &Outcome)> {
        let differ =
            |before: &Outcome, after: &Outcome| before.is_answer() && after.is_answer() && before != after;
        let (before, after) = (&self.answers[baseline], &self.answers[subject]);
        if differ(&before.plain, &after.plain) {
            return Some((PLAIN, &before.plain, &after.plain));
        }
        // With a buffer that is too small, which of two complaints comes first is no one's promise.
        let both_give_up =
            || self.reading.route_may_give(&before.routed) && self.reading.route_may_give(&after.routed);
        (differ(&before.routed, &after.routed) && !both_give_up())
            .then(|| (self.case.route(), &before.routed, &after.routed))
    }
}
