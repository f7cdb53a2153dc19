//! The judge: who is asked, when answers agree, and who is held to what.

use super::alone::Hearing;
use super::examination::{Answers, Examination};
use super::role::{Caller, Role};
use crate::case::Case;
use crate::outcome::{Outcome, Status};
use crate::primitive::{Primitive, Reading};
use crate::spec::PLAIN;

pub struct Judge {
    pub primitive: &'static dyn Primitive,
    /// The rule that gives the right answers.
    pub profile: usize,
    /// One for each subject of the caller.
    pub roles: Vec<Role>,
}

impl Judge {
    pub fn examine(&self, case: &Case, caller: &mut dyn Caller, examination: &mut Examination) {
        self.ask(case, caller, examination, |_| true);
        self.hear(case, caller, examination, |_| true);
    }

    /// Spares the model where the subjects [`agree`](Self::agree) by every route. The class is then left empty.
    pub fn examine_if_disputed(&self, case: &Case, caller: &mut dyn Caller, into: &mut Examination) {
        self.ask(case, caller, into, |_| true);
        let routes_agree = |answers: &Answers| !answers.routed.is_answer() || answers.routed == answers.plain;
        let keeps_route = |(answers, role): (&Answers, &Role)| {
            answers.routed.is_answer()
                || role.baseline.is_none_or(|old| !into.answers[old].routed.is_answer())
        };
        if self.agree(|subject| &into.answers[subject].plain)
            && into.answers.iter().all(routes_agree)
            && into.answers.iter().zip(&self.roles).all(keeps_route)
        {
            (into.class, into.variety) = ("", 0);
            into.leads.clear();
        } else {
            self.hear(case, caller, into, |_| true);
        }
    }

    /// Whether some subjects answered, and none has an answer to account for: each gives its baseline's, or
    /// with no baseline the first that was given. `answer` is by subject.
    #[inline]
    pub fn agree<'a>(&self, answer: impl Fn(usize) -> &'a Outcome) -> bool {
        let first = (0..self.roles.len()).find(|&subject| answer(subject).is_answer()).unwrap_or(0);
        let mut pairs = 0;
        for (subject, role) in self.roles.iter().enumerate().filter(|(_, role)| !role.is_old_side) {
            let (own, other) = (answer(subject), role.baseline.unwrap_or(first));
            if !own.is_answer() {
                if role.baseline.is_some() && answer(other).is_answer() {
                    return false;
                }
            } else if other != subject {
                if own.status.is_failure() || own != answer(other) {
                    return false;
                }
                pairs += 1;
            }
        }
        pairs > 0
    }

    /// Whether the case tested anything: some subject answered, and so did what it is held to.
    pub fn was_compared(&self, examination: &Examination) -> bool {
        (0..self.roles.len()).any(|subject| self.compared_subject(examination, subject))
    }

    /// The same for one subject. With a baseline, both must have answered by one route, whatever a model
    /// says. Without, it is held to the model or, if it has no counterpart at all, to its own second answer.
    pub fn compared_subject(&self, examination: &Examination, subject: usize) -> bool {
        let (role, own) = (&self.roles[subject], &examination.answers[subject]);
        if let Some(baseline) = role.baseline {
            let other = &examination.answers[baseline];
            return (own.plain.is_answer() && other.plain.is_answer())
                || (own.routed.is_answer() && other.routed.is_answer());
        }
        let is_baseline = role.is_old_side || self.roles.iter().any(|role| role.baseline == Some(subject));
        !is_baseline && (own.plain.is_answer() || own.routed.is_answer())
    }

    /// Examines one subject, and calls no other but its baseline.
    pub fn examine_one(&self, case: &Case, subject: usize, caller: &mut dyn Caller) -> Examination {
        let mut examination = Examination::default();
        let baseline = self.roles[subject].baseline;
        self.ask(case, caller, &mut examination, |other| other == subject || Some(other) == baseline);
        self.hear(case, caller, &mut examination, |other| other == subject);
        examination
    }

    /// The rule, the profile's or else a known difference's, that gives this answer by the plain route. It is
    /// far cheaper than a hearing, and puts no other case to the subject.
    pub fn foresees(
        &self,
        subject: usize,
        case: &Case,
        reading: &dyn Reading,
        outcome: &Outcome,
    ) -> Option<usize> {
        let excuses =
            self.roles[subject].excuses.iter().filter(|excuse| excuse.operation == case.operation());
        let rules = [self.profile].into_iter().filter(|_| !outcome.status.is_failure());
        rules.chain(excuses.map(|excuse| excuse.rule)).find(|&rule| reading.allows(rule, outcome))
    }

    /// The cases that put each subject's answer before all of them.
    pub fn sequels(&self, case: &Case, examination: &Examination) -> Vec<Case> {
        let answers = examination.outcomes().filter(|outcome| outcome.is_ok());
        let mut sequels: Vec<Case> =
            answers.filter_map(|answer| self.primitive.sequel(case, &answer.bytes)).collect();
        sequels.dedup();
        sequels
    }

    fn ask(
        &self,
        case: &Case,
        caller: &mut dyn Caller,
        into: &mut Examination,
        takes_part: impl Fn(usize) -> bool,
    ) {
        into.answers.clear();
        into.answers.extend((0..self.roles.len()).map(|subject| {
            let mut ask = |route, wanted: bool| match wanted && takes_part(subject) {
                true => caller.call(subject, case, route),
                false => Status::Unsupported.into(),
            };
            Answers { plain: ask(PLAIN, true), routed: ask(case.route(), case.route() != PLAIN) }
        }));
    }

    fn hear(
        &self,
        case: &Case,
        caller: &mut dyn Caller,
        into: &mut Examination,
        is_heard: impl Fn(usize) -> bool,
    ) {
        let reading = self.primitive.read(case);
        into.class = reading.class();
        into.variety = reading.variety();
        into.is_repeatable = reading.is_repeatable();
        into.leads.clear();
        let Judge { primitive, profile, ref roles } = *self;
        let hearing = Hearing { primitive, profile, roles, case, reading: &*reading, answers: &into.answers };
        for (subject, role) in roles.iter().enumerate().filter(|(subject, _)| is_heard(*subject)) {
            match role.baseline {
                Some(baseline) if into.is_repeatable => {
                    hearing.changes(subject, baseline, caller, &mut into.leads)
                }
                // Answers that vary from call to call can't be compared case by case, so both sides
                // are judged alone, and the caller sets their findings against each other.
                Some(baseline) => {
                    into.leads.extend(hearing.withdrawal(subject, baseline, caller));
                    hearing.faults(subject, caller, &mut into.leads);
                }
                None if role.is_old_side && into.is_repeatable => {}
                None => hearing.faults(subject, caller, &mut into.leads),
            }
        }
    }
}
