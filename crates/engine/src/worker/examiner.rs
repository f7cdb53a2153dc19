//! Puts the cases of a search before the judge, keeps count, and tells the parent what is new.

use std::collections::{HashMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::net::UnixStream;

use dissent_oracles::{Case, Examination, Judge, Kind, Lead, Outcome, PLAIN, Status};

use super::caller::LocalCaller;
use super::footprints::Footprints;
use super::old_answers::OldAnswers;
use super::protocol::{self, Reply, ReportedLead};
use super::tally::Mark;

/// How many earlier cases go with a lead, in case its answer depended on them.
const HISTORY: usize = 16;

/// The recurrences of one key that are passed on. Two faults can share a key, and the first may be
/// minimised into another class.
const RECURRENCES: [u64; 4] = [1, 8, 64, 4096];

/// A prime, so that the sample doesn't keep to one of a case's routes.
const REFUSAL_SAMPLE: u64 = 11;

pub struct Examiner {
    pub judge: Judge,
    pub caller: LocalCaller,
    parent: UnixStream,
    examination: Examination,
    times_seen: HashMap<u64, u64>,
    footprints: Footprints,
    history: VecDeque<Case>,
    /// The subjects but for the old sides.
    counted: Vec<usize>,
    /// The answers to the last case of a burst.
    answers: Vec<Outcome>,
    /// By subject and operation.
    waverings: HashMap<(usize, u16), u64>,
    /// The cases of bursts that all subjects refused, each in its own way.
    refusals: u64,
}

impl Examiner {
    pub fn new(judge: Judge, caller: LocalCaller, parent: UnixStream) -> Self {
        Examiner {
            answers: vec![Status::Unsupported.into(); judge.roles.len()],
            counted: (0..judge.roles.len()).filter(|&at| !judge.roles[at].is_old_side).collect(),
            judge,
            caller: LocalCaller { explain: false, ..caller },
            parent,
            examination: Examination::default(),
            times_seen: HashMap::new(),
            footprints: Footprints::default(),
            history: VecDeque::new(),
            waverings: HashMap::new(),
            refusals: 0,
        }
    }

    /// Returns the pattern of the answers.
    pub fn examine(&mut self, case: Case) -> u64 {
        self.examine_if(case, true)
    }

    /// The same, but without `needs_model` a case on which all subjects agree passes unjudged.
    pub fn examine_if(&mut self, case: Case, needs_model: bool) -> u64 {
        match needs_model {
            true => self.judge.examine(&case, &mut self.caller, &mut self.examination),
            false => self.judge.examine_if_disputed(&case, &mut self.caller, &mut self.examination),
        }
        self.count(&case);
        for lead in &self.examination.leads {
            let key = key(&case, lead, self.examination.variety);
            let is_new = lead.novelty.may_be_new();
            let is_due = |times_seen: u64| times_seen == 1 || (is_new && RECURRENCES.contains(&times_seen));
            // Noise has a key of its own, so that it doesn't take the turns of a real change.
            let is_next = is_due(self.times_seen.get(&key).map_or(1, |times_seen| times_seen + 1));
            let key = if is_next && is_new && self.is_noise(&case, lead) { !key } else { key };
            let runs_other_code = self.footprints.sets_apart(&self.judge, &mut self.caller, &case, lead)
                && !self.is_noise(&case, lead);
            let times_seen = self.times_seen.entry(key).or_default();
            *times_seen += 1;
            if is_due(*times_seen) || runs_other_code {
                let history = self.history.iter().filter(|_| is_new).cloned().collect();
                self.send(&Reply::Lead(ReportedLead { key, history, ..ReportedLead::of(&case, lead) }));
            }
        }
        let pattern = self.examination.pattern(&case);
        for sequel in self.judge.sequels(&case, &self.examination) {
            self.examine_if(sequel, needs_model);
        }
        if self.history.len() == HISTORY {
            self.history.pop_front();
        }
        self.history.push_back(case);
        pattern
    }

    /// Only sets the subjects' answers against each other, and calls in the judge where they differ.
    pub fn compare(&mut self, burst: &[Case]) {
        for (at, case) in burst.iter().enumerate() {
            for (subject, answer) in self.answers.iter_mut().enumerate() {
                let route = if self.caller.subjects[subject].offers(case.operation(), case.route()) {
                    case.route()
                } else {
                    PLAIN
                };
                self.caller.call_into(subject, case, route, answer);
            }
            if self.judge.agree(|subject| &self.answers[subject]) || self.spares_refusal() {
                self.count_agreement(case);
                continue;
            }
            let recent = || burst[at.saturating_sub(HISTORY)..at].iter().cloned();
            self.examine(case.clone());
            // An answer that depended on the calls before it may be gone when the judge asks.
            let wavered = self
                .examination
                .outcomes()
                .zip(&self.answers)
                .position(|(now, then)| then.is_answer() && now != then);
            if let Some(subject) = wavered.filter(|_| self.examination.is_repeatable) {
                let waverings = self.waverings.entry((subject, case.operation())).or_default();
                *waverings += 1;
                if !RECURRENCES.contains(waverings) {
                    continue;
                }
                let (case, route, observed) = (case.clone(), case.route(), self.answers[subject].status);
                let route =
                    if self.caller.subjects[subject].offers(case.operation(), route) { route } else { PLAIN };
                self.send(&Reply::Lead(ReportedLead {
                    key: 0,
                    subject,
                    case,
                    kind: Kind::Divergence,
                    route,
                    observed,
                    is_new: true,
                    history: recent().collect(),
                }));
            }
        }
    }

    /// Libraries leave different things in a buffer when they refuse, and only the model can say which are harmless.
    /// So where all refuse, the judge sees a sample. In an audit any difference is a change, and it sees them all.
    fn spares_refusal(&mut self) -> bool {
        let mut answers = self.answers.iter().filter(|it| it.is_answer());
        let is_audit = self.counted.len() < self.answers.len();
        if is_audit || answers.clone().count() < 2 || !answers.all(|it| it.status == Status::Rejected) {
            return false;
        }
        self.refusals += 1;
        !self.refusals.is_multiple_of(REFUSAL_SAMPLE)
    }

    pub fn last_case(&self) -> Option<&Case> {
        self.history.back()
    }

    pub fn finish(&self) -> ! {
        self.caller.finish(&self.parent)
    }

    fn count(&self, case: &Case) {
        let (mut is_compared, mut is_accepted) = (false, false);
        for (subject, outcome) in self.examination.outcomes().enumerate() {
            is_accepted |= outcome.is_ok();
            if !self.judge.roles[subject].is_old_side {
                let has_counterpart = self.judge.compared_subject(&self.examination, subject);
                is_compared |= has_counterpart;
                self.mark(subject, case, outcome, has_counterpart);
            }
        }
        if is_compared {
            self.caller.board.count_comparison(is_accepted);
        }
    }

    /// Counts a case of a burst on which the `answers` agree.
    #[inline]
    fn count_agreement(&self, case: &Case) {
        let mut is_accepted = false;
        for &subject in &self.counted {
            is_accepted |= self.answers[subject].is_ok();
            self.mark(subject, case, &self.answers[subject], true);
        }
        self.caller.board.count_comparison(is_accepted);
    }

    #[inline]
    fn mark(&self, subject: usize, case: &Case, outcome: &Outcome, is_compared: bool) {
        let mark = if outcome.is_answer() {
            Mark::of_answer(is_compared, outcome.is_ok())
        } else if self.caller.withholds(subject, case, case.route()) {
            Mark::Withheld
        } else {
            return;
        };
        self.caller.board.mark(self.answers.len(), subject, case.operation(), mark);
    }

    /// Whether the old side disagrees with itself on the case, in a way that may account for the lead.
    fn is_noise(&self, case: &Case, lead: &Lead) -> bool {
        let Some(old) = self.judge.roles[lead.subject].baseline.filter(|_| self.examination.is_repeatable)
        else {
            return false;
        };
        let mut answers = OldAnswers::against(lead.observed.status);
        (0..OldAnswers::ENOUGH).any(|_| {
            let mut answer = Status::Unsupported.into();
            self.caller.call_into(old, case, lead.route, &mut answer);
            answers.add(answer);
            answers.is_noise()
        })
    }

    fn send(&self, reply: &Reply) {
        protocol::send(&self.parent, reply).expect("the parent outlives its workers");
    }
}

fn key(case: &Case, lead: &Lead, variety: u32) -> u64 {
    let Lead { subject, kind, route, class, novelty, expected, observed, .. } = lead;
    let statuses = (expected.as_ref().map(|expected| expected.status), observed.status);
    let mut hasher = DefaultHasher::new();
    (subject, kind, case.operation(), route, class, variety, novelty, statuses).hash(&mut hasher);
    hasher.finish()
}
