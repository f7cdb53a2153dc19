//! Traces one operation of a guest with several secrets, and names the lines where the traces part.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use dissent_oracles::{Case, Kind, PLAIN, Status};
use dissent_results::{Deed, Evidence, Finding, Site, SiteKind, Traces};
use dissent_subjects::{Flavour, Guest, GuestCall, Logging};
use fastrand::Rng;

use super::align::{Parting, align};
use super::code::Code;
use super::record::{Recording, record};
use crate::campaign::Lineup;
use crate::catalogue::PUBLIC_BRANCHES;
use crate::timing::frames::{Frame, Symbols};
use crate::timing::places::Places;
use crate::timing::target::Target;
use crate::timing::unmeasured::Unmeasured;

/// However much time is left.
const MOST_SECRETS: usize = 256;

/// How many secrets are set against the first, beyond one of each fixed class.
#[derive(Clone, Copy)]
pub struct Effort {
    pub random_secrets: usize,
    /// More follow until this has passed.
    pub time: Duration,
    pub seed: u64,
}

struct Tracer<'a> {
    target: Target<'a>,
    guest: Guest,
    code: Code,
    /// Its secret is random, and every other is set against it.
    first: Case,
}

/// All that one kind of trace showed.
#[derive(Default)]
struct Compared {
    /// The calls that got the same sort of answer as the first.
    calls: Vec<GuestCall>,
    partings: BTreeSet<Parting>,
    steps_run: u64,
    steps_kept: usize,
    /// With the secret whose trace was furthest like the first.
    steps_compared: usize,
}

impl Effort {
    /// It doesn't depend on the clock, so two sides get the same secrets.
    pub fn usual(seed: u64) -> Self {
        Effort { random_secrets: 6, time: Duration::ZERO, seed }
    }
}

pub fn examine(target: Target, effort: Effort) -> Result<Traces> {
    let (secret, mut dice) = (target.declared(), Rng::with_seed(effort.seed));
    let guest = target.lineup.guest(target.subject)?;
    let tracer = Tracer { target, code: Code::of(&guest)?, guest, first: secret.case(None, &mut dice) };
    tracer.check_canary()?;

    let started = Instant::now();
    let random = (0..MOST_SECRETS.max(effort.random_secrets))
        .take_while(|&count| count < effort.random_secrets || started.elapsed() < effort.time);
    let classes = random.map(|_| None);
    let cases = (0..secret.fixed.len()).map(Some).chain(classes).map(|class| secret.case(class, &mut dice));
    let branches = tracer.compare(cases.map(|case| tracer.calls_for(&case)), Logging::Blocks)?;

    // This trace costs far more. An address or an operand that depends on a secret differs for nearly any two.
    let (started, last) = (Instant::now(), branches.calls.len() - 1);
    let order = [last].into_iter().chain(0..last.min(secret.fixed.len()));
    let order = order.take_while(|&at| at == last || started.elapsed() < effort.time);
    let mut addresses =
        tracer.compare(order.map(|at| vec![branches.calls[at].clone()]), Logging::Registers)?;

    addresses.partings.extend(branches.partings);
    let is_public = |site: &Site| PUBLIC_BRANCHES.iter().any(|branch| branch.covers(site));
    let (public, sites) = tracer.sites(&addresses.partings)?.into_iter().partition(is_public);
    Ok(Traces {
        target: tracer.guest.processor.to_string(),
        secrets: branches.calls.len() + 1,
        instructions: addresses.steps_run,
        share_compared: addresses.steps_compared as f64 / addresses.steps_kept as f64,
        sites,
        public,
    })
}

/// The leak of a stored finding or an advisory, if it shows.
pub fn shown(lineup: &Lineup, subject: usize, secret: usize) -> Result<Option<Finding>> {
    let (target, seed) = (Target { lineup, subject, secret }, fastrand::u64(..));
    let traces = examine(target, Effort { time: Duration::from_secs(3), ..Effort::usual(seed) })?;
    Ok(finding(target, traces.sites))
}

pub fn finding(target: Target, sites: Vec<Site>) -> Option<Finding> {
    let case = target.declared().case(Some(0), &mut Rng::with_seed(0));
    let Target { lineup, subject, .. } = target;
    (!sites.is_empty()).then(|| Finding {
        deed: Some(Deed::Leaks),
        timing: Some(Evidence { methods: vec![Evidence::BY_TRACE.to_owned()], sites, ..Evidence::default() }),
        ..lineup.describe_conduct(subject, Kind::Leak, target.field(), target.operation(), Some(&case))
    })
}

impl Tracer<'_> {
    fn record(&self, call: &GuestCall, logging: Logging) -> Result<Recording> {
        record(&self.guest, &self.code, call, logging)
    }

    /// An emulator whose log we misread would show every subject to be sound.
    fn check_canary(&self) -> Result<()> {
        for (logging, kind) in [(Logging::Blocks, SiteKind::Branch), (Logging::Registers, SiteKind::Address)]
        {
            let one = self.record(&GuestCall::canary(1), logging)?;
            let other = self.record(&GuestCall::canary(9), logging)?;
            let partings = align(&self.code, &one.steps, &other.steps).partings;
            let missed = Unmeasured::Broken(
                "the emulator's log missed a leak that was planted to check it".to_owned(),
            );
            ensure!(partings.iter().any(|parting| parting.kind == kind), missed);
        }
        Ok(())
    }

    /// Ways to put a case's secret to the guest, the best first: with the first case's public bytes, or with its
    /// own, where those are a checksum of the secret.
    fn calls_for(&self, case: &Case) -> Vec<GuestCall> {
        let (secret, spec) = (self.target.declared(), self.target.lineup.spec());
        let mut cases = Vec::from_iter(secret.transplant(spec, case, &self.first));
        cases.extend(Some(case.clone()).filter(|case| !cases.contains(case)));
        cases.retain(|case| *case != self.first);
        cases.into_iter().filter_map(|case| self.guest.call_for(&case.via(PLAIN))).collect()
    }

    /// Whether a call is refused is public, so only calls that end alike are compared.
    fn compare(&self, secrets: impl Iterator<Item = Vec<GuestCall>>, logging: Logging) -> Result<Compared> {
        let call = self.guest.call_for(&self.first).ok_or(Unmeasured::NotOffered)?;
        let first = self.record(&call, logging)?;
        let reading = self.target.lineup.judge.primitive.read(&self.first);
        let is_due = |status: Status| reading.expected(0).is_none_or(|due| due.status == status);
        ensure!(
            matches!(first.status, Status::Ok | Status::Rejected) && is_due(first.status),
            Unmeasured::NoUsableInput
        );

        let mut compared =
            Compared { steps_run: first.steps_run, steps_kept: first.steps.len(), ..Compared::default() };
        for ways in secrets {
            for call in ways {
                let other = self.record(&call, logging)?;
                if other.status == first.status {
                    let alignment = align(&self.code, &first.steps, &other.steps);
                    compared.partings.extend(alignment.partings);
                    compared.steps_compared = compared.steps_compared.max(alignment.steps_compared);
                    compared.calls.push(call);
                    break;
                }
            }
        }
        ensure!(!compared.calls.is_empty(), Unmeasured::NoUsableInput);
        if !compared.partings.is_empty() && self.record(&call, logging)?.steps != first.steps {
            bail!(Unmeasured::TraceVaries);
        }
        Ok(compared)
    }

    fn sites(&self, partings: &BTreeSet<Parting>) -> Result<BTreeSet<Site>> {
        let Target { lineup, subject, .. } = self.target;
        let (subject, symbols) = (&lineup.subjects[subject], Symbols::of(&self.guest.program)?);
        let mut places = Places::new(subject, subject.artifact(Flavour::Plain), &lineup.spec().name);
        let site = |parting: &Parting| {
            let frames = parting.stack.iter().flat_map(|&address| symbols.frames(address.into()));
            // The compiler's own routines, such as the one that divides, have no lines.
            let frames: Vec<Frame> = frames.filter(|frame| !frame.path.as_os_str().is_empty()).collect();
            places.site(parting.kind, &frames)
        };
        Ok(partings.iter().filter_map(site).collect())
    }
}
