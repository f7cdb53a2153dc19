//! Whether time depends on a secret in one subject, by the clock and by taint.

use std::io::Write;
use std::time::Duration;

use anyhow::Result;
use dissent_oracles::Kind;
use dissent_results::{Deed, End, Evidence, Finding, Ledger, Measured, Remark, Site, Step, Taint};

use super::clock::{self, Clock, Limits};
use super::rule::{self, Weight};
use super::taint;
use super::target::Target;
use super::unmeasured::{Unmeasured, measured};
use crate::campaign::Lineup;

/// For each class of each secret, unless `--time` is given.
pub const DEFAULT_TIME: Duration = Duration::from_secs(1);
/// Each first look in an audit takes this long. What it turns up is then measured for longer.
pub(super) const AUDIT_LOOK: Duration = Duration::from_millis(400);

pub struct Settings {
    pub(super) by_timing: bool,
    pub(super) by_taint: bool,
    pub(super) limits: Limits,
}

/// All that was learnt of one secret in one subject. A method that wasn't asked for is absent.
pub struct Examined {
    pub(super) clock: Option<Clock>,
    pub(super) taint: Option<Result<Taint, Unmeasured>>,
    /// A leak that fails.
    pub finding: Option<Finding>,
    /// Or one that is only listed.
    pub listed: Option<Finding>,
}

impl Settings {
    pub fn usual(seed: u64) -> Self {
        let limits = Limits { time: DEFAULT_TIME, pairs: u64::MAX, tests: 4, seed };
        Settings { by_timing: true, by_taint: true, limits }
    }

    pub(super) fn plan(&self, target: Target, ledger: &mut Ledger) {
        if self.by_timing {
            ledger.plan(&target.unit(Step::Leak));
        }
        if self.by_taint {
            ledger.plan(&target.unit(Step::Taint));
        }
    }
}

impl Examined {
    /// The leak that fails. That there is none is an answer only if the methods ran to their ends, and
    /// otherwise the error is an [`Unmeasured`].
    pub fn conclusive(self) -> Result<Option<Finding>> {
        let by_clock = self.clock.as_ref().and_then(Clock::doubt);
        let by_taint = self.taint.as_ref().and_then(|taint| taint.as_ref().err());
        match by_clock.or(by_taint.filter(|why| why.end().fails())) {
            Some(why) if self.finding.is_none() => Err(why.clone().into()),
            _ => Ok(self.finding),
        }
    }

    /// `clock_end` says what an unfinished test by the clock counts as.
    pub(super) fn close(&self, target: Target, clock_end: fn(&Unmeasured) -> End, ledger: &mut Ledger) {
        if let Some(clock) = &self.clock {
            ledger.close(
                &target.unit(Step::Leak),
                clock.doubt().map_or(End::Ran { covered: clock.pairs }, clock_end),
            );
        }
        if let Some(taint) = &self.taint {
            let end =
                taint.as_ref().map_or_else(Unmeasured::end, |_| End::Ran { covered: target.tests().into() });
            ledger.close(&target.unit(Step::Taint), end);
        }
    }
}

/// `samples` receives a line of CSV for each pair.
pub fn examine(
    lineup: &Lineup,
    subject: usize,
    secret: usize,
    settings: &Settings,
    samples: Option<&mut dyn Write>,
) -> Result<Examined> {
    let target = Target { lineup, subject, secret };
    let clock = settings.by_timing.then(|| clock::run(target, settings.limits, samples)).transpose()?;
    let taint = settings.by_taint.then(|| measured(taint::run(lineup, subject, secret))).transpose()?;
    let leak = clock.as_ref().and_then(|clock| clock.leak.clone());
    let sites = taint.iter().flatten().map(|taint| taint.sites.clone()).next();
    let (finding, listed) = match finding(target, leak, sites) {
        Some(finding) if finding.fails => (Some(finding), None),
        listed => (None, listed),
    };
    Ok(Examined { clock, taint, finding, listed })
}

/// `sites` is absent if taint didn't run.
pub(super) fn finding(target: Target, leak: Option<Measured>, sites: Option<Vec<Site>>) -> Option<Finding> {
    let (is_taint_clean, sites) = (sites.as_ref().is_some_and(Vec::is_empty), sites.unwrap_or_default());
    let weight = rule::weigh(leak.as_ref(), &sites)?;
    let size_ns = leak.as_ref().and_then(|leak| leak.size_ns);
    tracing::debug!(
        subject = target.label(),
        operation = target.operation(),
        ?size_ns,
        sites = sites.len(),
        ?weight,
        "weighed a leak"
    );
    let remarks = match weight {
        Weight::Slight => vec![Remark::SlightLeak { is_taint_clean }],
        Weight::Unsized => vec![Remark::UnsizedLeak],
        Weight::Fails => Vec::new(),
    };
    let methods = [leak.is_some().then_some("timing"), (!sites.is_empty()).then_some("taint")];
    let methods = methods.into_iter().flatten().map(str::to_owned).collect();
    let case = target.declared().case(Some(0), &mut fastrand::Rng::with_seed(0));
    Some(Finding {
        fails: weight == Weight::Fails,
        deed: Some(Deed::Leaks),
        remarks,
        timing: Some(Evidence { methods, leak, sites, ..Evidence::default() }),
        ..target.lineup.describe_conduct(
            target.subject,
            Kind::Leak,
            target.field(),
            target.operation(),
            Some(&case),
        )
    })
}
