//! Puts one case to every subject, and says what is wrong with the answers.

mod alone;
mod change;

use serde::{Deserialize, Serialize};

use crate::case::Case;
use crate::catalogue::Excuse;
use crate::lead::Lead;
use crate::outcome::{Outcome, Status};
use crate::primitive::{Primitive, Reading};
use crate::spec::PLAIN;

pub struct Judge {
    pub primitive: &'static dyn Primitive,
    /// The rule that gives the right answers.
    pub profile: usize,
    /// One for each subject of the panel.
    pub roles: Vec<Role>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Role {
    pub excuses: Vec<Excuse>,
    /// The subject whose answers this one must repeat: the old side of an audit.
    pub baseline: Option<usize>,
    /// Its faults are of interest only in so far as another subject shares them.
    pub is_old_side: bool,
}

/// The subjects, however they are reached.
pub trait Panel {
    /// Answers `case` by `route`, which may not be the case's own, or says `Unsupported`.
    fn call(&mut self, subject: usize, case: &Case, route: u16) -> Outcome;
}

/// What came of one case. It is reused from case to case, to spare the allocations.
#[derive(Default)]
pub struct Examination {
    pub class: &'static str,
    pub variety: u32,
    pub is_repeatable: bool,
    pub leads: Vec<Lead>,
    answers: Vec<Answers>,
}

struct Answers {
    plain: Outcome,
    /// By the case's route, if that isn't the plain one.
    routed: Outcome,
}

/// One case on its way through the judge.
struct Hearing<'a> {
    judge: &'a Judge,
    case: &'a Case,
    reading: &'a dyn Reading,
    answers: &'a [Answers],
}

impl Judge {
    pub fn examine(&self, case: &Case, panel: &mut dyn Panel, examination: &mut Examination) {
        self.ask(case, panel, examination, |_| true);
        self.hear(case, panel, examination);
    }

    /// Spares the model where two subjects or more answer, and all alike. The class is then left empty.
    pub fn examine_if_disputed(&self, case: &Case, panel: &mut dyn Panel, into: &mut Examination) {
        self.ask(case, panel, into, |_| true);
        let mut plain = into.answers.iter().map(|answers| &answers.plain).filter(|plain| plain.is_answer());
        let agreed = plain.next().filter(|first| plain.next().is_some() && !first.status.is_failure());
        let all = || into.answers.iter().flat_map(|answers| [&answers.plain, &answers.routed]);
        if agreed.is_some_and(|agreed| all().all(|outcome| !outcome.is_answer() || outcome == agreed)) {
            (into.class, into.variety) = ("", 0);
            into.leads.clear();
        } else {
            self.hear(case, panel, into);
        }
    }

    /// Examines one subject, and calls no other but its baseline.
    pub fn examine_one(&self, case: &Case, subject: usize, panel: &mut dyn Panel) -> Examination {
        let mut examination = Examination::default();
        let baseline = self.roles[subject].baseline;
        self.ask(case, panel, &mut examination, |other| other == subject || Some(other) == baseline);
        self.hear(case, panel, &mut examination);
        examination.leads.retain(|lead| lead.subject == subject);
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
        panel: &mut dyn Panel,
        into: &mut Examination,
        takes_part: impl Fn(usize) -> bool,
    ) {
        into.answers.clear();
        into.answers.extend((0..self.roles.len()).map(|subject| {
            let mut ask = |route, wanted: bool| match wanted && takes_part(subject) {
                true => panel.call(subject, case, route),
                false => Status::Unsupported.into(),
            };
            Answers { plain: ask(PLAIN, true), routed: ask(case.route(), case.route() != PLAIN) }
        }));
    }

    fn hear(&self, case: &Case, panel: &mut dyn Panel, into: &mut Examination) {
        let reading = self.primitive.read(case);
        into.class = reading.class();
        into.variety = reading.variety();
        into.is_repeatable = reading.is_repeatable();
        into.leads.clear();
        let hearing = Hearing { judge: self, case, reading: &*reading, answers: &into.answers };
        for (subject, role) in self.roles.iter().enumerate() {
            // Answers that vary from call to call can't be compared case by case, so both sides
            // are judged alone, and the caller sets their findings against each other.
            match role.baseline {
                Some(baseline) if into.is_repeatable => {
                    hearing.changes(subject, baseline, panel, &mut into.leads)
                }
                _ if role.is_old_side && into.is_repeatable => {}
                _ => hearing.faults(subject, panel, &mut into.leads),
            }
        }
    }
}

impl Examination {
    /// Each subject's outcome by the case's route if it has that route, and by the plain one if not.
    pub fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        self.answers
            .iter()
            .map(|answers| if answers.routed.is_answer() { &answers.routed } else { &answers.plain })
    }

    /// The class, the statuses and who agrees with whom, as one number. Never the values, which have no bound.
    pub fn pattern(&self, case: &Case) -> u64 {
        let mix = |hash: u64, value: u64| (hash ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23);
        let class = xxhash_rust::xxh3::xxh3_64(self.class.as_bytes());
        let start = mix(class, u64::from(case.operation()) << 16 | u64::from(case.route()));
        self.outcomes().enumerate().fold(start, |hash, (at, outcome)| {
            let first_alike = self.outcomes().take(at).position(|other| other == outcome).unwrap_or(at);
            mix(hash, (first_alike as u64) << 8 | outcome.status as u64)
        })
    }
}
