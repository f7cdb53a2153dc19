//! An old and a new side that run in this process, with time that is only said to pass.

use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::Result;
use dissent_oracles::{Case, Judge, Kind, Lead, Novelty, Outcome, PLAIN, Role, Status};
use dissent_results::{Call, End, Finding, Report};
use dissent_subjects::Flavour;
use dissent_subjects::confine::{Effect, EffectKind};

use crate::campaign::probes::{Launcher, Probes, Process};
use crate::campaign::runner::Runner;
use crate::campaign::triage::Triage;
use crate::campaign::unconfirmed;
use crate::output::Output;
use crate::worker::protocol::{ReportedLead, Stress, Stressed};
use crate::worker::{BlockedCall, OWN_TIME_DIVISOR, stress};

pub const OLD: usize = 0;
pub const NEW: usize = 1;

/// It is given the case's first field.
pub type Function = fn(&Context, &[u8]) -> Outcome;

pub struct Fake {
    judge: Judge,
    sides: [Function; 2],
    dice: Mutex<fastrand::Rng>,
    /// How many processes were started.
    pub starts: AtomicU64,
}

/// What a function can know and do, in one process.
pub struct Context<'a> {
    /// Random, and fixed for the life of the process.
    pub process: u64,
    calls: AtomicU64,
    dice: &'a Mutex<fastrand::Rng>,
    /// Of the call in hand: by the clock, and its own.
    times: Mutex<[Duration; 2]>,
    effects: Mutex<Vec<Effect>>,
}

struct FakeProcess<'a> {
    function: Function,
    context: Context<'a>,
    longest_call: Duration,
}

impl Fake {
    pub fn new(old: Function, new: Function) -> Self {
        Self::of("bytes", old, new)
    }

    pub fn of(primitive: &str, old: Function, new: Function) -> Self {
        let roles = vec![
            Role { is_old_side: true, ..Role::default() },
            Role { baseline: Some(OLD), ..Role::default() },
        ];
        let judge = Judge { primitive: dissent_oracles::primitive(primitive).unwrap(), profile: 0, roles };
        Fake {
            judge,
            sides: [old, new],
            dice: Mutex::new(fastrand::Rng::with_seed(1)),
            starts: AtomicU64::new(0),
        }
    }

    /// Runs `work`, and then settles the leads as a campaign does.
    pub fn triage(&self, work: impl FnOnce(&mut Triage, &mut Report) -> Result<()>) -> Report {
        let (folder, mut report) = (tempfile::tempdir().unwrap(), Report::default());
        let output = Output::open(folder.path(), &mut report).unwrap();
        let mut triage = Triage::new(self, &output);
        work(&mut triage, &mut report).unwrap();
        unconfirmed::explain(&mut triage, &[], &mut report).unwrap();
        triage.close(&mut report).unwrap();
        report
    }

    pub fn follow(&self, leads: impl IntoIterator<Item = ReportedLead>) -> Report {
        self.triage(|triage, report| leads.into_iter().try_for_each(|lead| triage.follow(lead, report)))
    }
}

pub fn echo(_: &Context, input: &[u8]) -> Outcome {
    Outcome::ok(input)
}

pub fn case(input: &[u8]) -> Case {
    Case::new(0).bytes(input)
}

/// What a worker reports if the new side goes wrong in this way.
pub fn lead(case: Case, observed: Status) -> ReportedLead {
    crate::campaign::state::lead(NEW, &case.via(PLAIN), &observed.into(), Vec::new())
}

pub fn input_of(finding: &Finding) -> Vec<u8> {
    let spec = dissent_oracles::primitive(&finding.primitive).unwrap().spec();
    finding.call.case(spec).unwrap().field(0).to_vec()
}

/// How the units ended that didn't run.
pub fn shortfalls(report: &Report) -> Vec<End> {
    let ends = report.ledger.entries().iter().map(|entry| entry.end.clone());
    ends.filter(|end| !matches!(end, End::Ran { .. })).collect()
}

impl Context<'_> {
    /// This one included.
    pub fn calls(&self) -> u64 {
        self.calls.load(Relaxed)
    }

    pub fn one_in(&self, count: u32) -> bool {
        self.dice.lock().unwrap().u32(..count) == 0
    }

    pub fn take(&self, clock_ms: u64, own_ms: u64) {
        *self.times.lock().unwrap() = [clock_ms, own_ms].map(Duration::from_millis);
    }

    pub fn read_file(&self, name: &str) {
        self.effects.lock().unwrap().push(reading(name));
    }
}

pub fn reading(name: &str) -> Effect {
    Effect { kind: EffectKind::FileRead, call: format!("openat(/{name})") }
}

impl FakeProcess<'_> {
    fn answer(&self, case: &Case) -> Outcome {
        self.context.calls.fetch_add(1, Relaxed);
        (self.function)(&self.context, case.field(0))
    }
}

impl Process for FakeProcess<'_> {
    fn offers(&mut self, _: u16, route: u16) -> Result<bool> {
        Ok(route == PLAIN)
    }

    fn call(&mut self, case: &Case, patience: Duration) -> Result<Outcome> {
        self.context.take(0, 0);
        let outcome = self.answer(case);
        let [clock, own] = *self.context.times.lock().unwrap();
        self.longest_call = self.longest_call.max(own.min(patience));
        let hangs = clock > patience && own >= patience / OWN_TIME_DIVISOR;
        Ok(if hangs { Status::Hang.into() } else { outcome })
    }

    /// One thread gets a count of rounds in place of a time.
    fn stress(&mut self, stress: &Stress, _: Duration) -> Result<Stressed> {
        let (most_rounds, most_ms) = match stress.threads {
            1 => (stress.most_rounds.min(20_000), 60_000),
            _ => (stress.most_rounds, 0),
        };
        Ok(stress::repeat(&Stress { most_rounds, most_ms, ..stress.clone() }, &|case| self.answer(case)))
    }

    fn longest_call(&self) -> Duration {
        self.longest_call
    }

    fn blocked_calls(&mut self) -> Vec<BlockedCall> {
        let effects = std::mem::take(self.context.effects.get_mut().unwrap());
        effects.into_iter().map(|effect| BlockedCall { effect, subject: 0, case: None, step: 0 }).collect()
    }
}

impl Launcher for Fake {
    fn launch(&self, subject: usize, _: Flavour) -> Result<Box<dyn Process + '_>> {
        self.starts.fetch_add(1, Relaxed);
        let context = Context {
            process: self.dice.lock().unwrap().u64(..),
            calls: AtomicU64::new(0),
            dice: &self.dice,
            times: Mutex::default(),
            effects: Mutex::default(),
        };
        Ok(Box::new(FakeProcess { function: self.sides[subject], context, longest_call: Duration::ZERO }))
    }
}

impl Runner for Fake {
    fn judge(&self) -> &Judge {
        &self.judge
    }

    fn label(&self, subject: usize) -> &str {
        ["old", "new"][subject]
    }

    fn audited(&self) -> Option<&str> {
        Some("fake")
    }

    fn has(&self, _: usize, _: Flavour) -> bool {
        true
    }

    fn describe(&self, case: &Case, lead: &Lead, _: &mut Probes) -> Finding {
        let mut finding = self.describe_conduct(lead.subject, lead.kind, lead.class, "", Some(case));
        finding.id = lead.identity(&self.spec().name, self.spec().operation_of(case), "fake").id();
        finding.observed = Some((&lead.observed).into());
        if lead.novelty == Novelty::Shared {
            finding.share();
        }
        finding
    }

    fn describe_conduct(
        &self,
        subject: usize,
        kind: Kind,
        class: &str,
        _: &str,
        case: Option<&Case>,
    ) -> Finding {
        Finding {
            primitive: self.spec().name.clone(),
            call: case.map(|case| Call::of(self.spec(), case)).unwrap_or_default(),
            ..Finding::bare(format!("{} {class}", kind.name()), kind, self.label(subject), class)
        }
    }

    fn add_evidence(&self, finding: &mut Finding, _: usize, _: &Case, observed: &Outcome, _: &mut Probes) {
        finding.observed = Some(observed.into());
    }

    fn record(&self, _: usize, finding: Finding, _: &Output, report: &mut Report) -> Result<()> {
        report.findings.retain(|other| other.id != finding.id);
        report.findings.push(finding);
        Ok(())
    }
}
