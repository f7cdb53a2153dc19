//! Puts the cases of a search before the judge, keeps count, and tells the parent what is new.

use std::collections::{HashMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::net::UnixStream;

use dissent_oracles::{Case, Examination, Judge, Kind, Lead, Outcome, PLAIN, Status};

use super::bench::Bench;
use super::board::Tally;
use super::protocol::{self, Reply, ReportedLead};

/// How many earlier cases go with a lead, in case its answer depended on them.
const HISTORY: usize = 16;

/// The recurrences of one key that are passed on. Two faults can share a key, and the first may be
/// minimised into another class.
const RECURRENCES: [u64; 4] = [1, 8, 64, 4096];

pub struct Examiner {
    pub judge: Judge,
    pub bench: Bench,
    parent: UnixStream,
    examination: Examination,
    times_seen: HashMap<u64, u64>,
    history: VecDeque<Case>,
    tally: Tally,
    /// The answers to the last case of a burst.
    answers: Vec<Outcome>,
    waverings: usize,
}

impl Examiner {
    pub fn new(judge: Judge, bench: Bench, parent: UnixStream) -> Self {
        Examiner {
            answers: vec![Status::Unsupported.into(); judge.roles.len()],
            judge,
            bench: Bench { explain: false, ..bench },
            parent,
            examination: Examination::default(),
            times_seen: HashMap::new(),
            history: VecDeque::new(),
            tally: Tally::default(),
            waverings: 0,
        }
    }

    /// Returns the pattern of the answers.
    pub fn examine(&mut self, case: Case) -> u64 {
        self.examine_if(case, true)
    }

    /// The same, but without `needs_model` a case on which all subjects agree passes unjudged.
    pub fn examine_if(&mut self, case: Case, needs_model: bool) -> u64 {
        match needs_model {
            true => self.judge.examine(&case, &mut self.bench, &mut self.examination),
            false => self.judge.examine_if_disputed(&case, &mut self.bench, &mut self.examination),
        }
        self.count(&case);
        for lead in &self.examination.leads {
            let key = key(&case, lead, self.examination.variety);
            let times_seen = self.times_seen.entry(key).or_default();
            *times_seen += 1;
            let is_new = lead.novelty.may_be_new();
            if *times_seen == 1 || (is_new && RECURRENCES.contains(times_seen)) {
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
                let route = if self.bench.subjects[subject].offers(case.operation(), case.route()) {
                    case.route()
                } else {
                    PLAIN
                };
                self.bench.call_into(subject, case, route, answer);
            }
            if self.judge.agree(|subject| &self.answers[subject]) {
                self.tally.comparisons += 1;
                self.tally.successes += u64::from(self.answers.iter().any(Outcome::is_ok));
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
            if let Some(subject) =
                wavered.filter(|_| self.examination.is_repeatable && self.waverings < RECURRENCES.len())
            {
                self.waverings += 1;
                let (case, route, observed) = (case.clone(), case.route(), self.answers[subject].status);
                let route =
                    if self.bench.subjects[subject].offers(case.operation(), route) { route } else { PLAIN };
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

    pub fn last_case(&self) -> Option<&Case> {
        self.history.back()
    }

    /// Sends the completion marker, and ends the process.
    #[allow(unsafe_code)]
    pub fn finish(&self) -> ! {
        self.bench.board.post(self.tally);
        self.send(&Reply::Done(self.bench.subjects.iter().map(|subject| subject.profile()).collect()));
        // SAFETY: this only ends the process. `exit` would run libFuzzer's handler, and the subjects'.
        unsafe { libc::_exit(0) }
    }

    fn count(&mut self, case: &Case) {
        let is_compared = self.judge.was_compared(&self.examination);
        for (at, outcome) in self.examination.outcomes().enumerate() {
            self.tally.answered |= u64::from(outcome.is_answer()) << at;
            self.tally.accepted |= u64::from(outcome.is_ok()) << case.operation();
        }
        self.tally.comparisons += u64::from(is_compared);
        self.tally.successes += u64::from(is_compared && self.examination.outcomes().any(Outcome::is_ok));
        self.bench.board.post(self.tally);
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
