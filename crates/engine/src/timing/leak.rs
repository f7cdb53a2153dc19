//! Whether time depends on a secret in one subject, by the clock and by taint.

use std::io::Write;
use std::time::Duration;

use anyhow::Result;
use dissent_oracles::Kind;
use dissent_results::{
    BackEnd, Deed, End, Evidence, Finding, Ledger, Measured, Remark, Report, SeenCode, Site, SizeLevel, Step,
    Taint,
};

use super::clock::{self, Clock, Limits};
use super::rule::{self, Weight};
use super::taint;
use super::target::Target;
use super::unmeasured::{Unmeasured, measured};
use crate::advisory::Advisory;
use crate::campaign::Lineup;

/// For each class of each secret, unless `--time` is given.
pub const DEFAULT_TIME: Duration = Duration::from_secs(1);
/// Each first look in an audit takes this long. What it turns up is then measured for longer.
pub(super) const AUDIT_LOOK: Duration = Duration::from_millis(400);

pub struct Settings {
    pub(super) by_timing: bool,
    pub(super) by_taint: bool,
    pub(super) limits: Limits,
    /// The builds that are looked at for divisions, beyond those that the subject is shipped as.
    pub size_levels: Vec<SizeLevel>,
    /// Taint's other reports are left out.
    pub(super) only_divisions: bool,
    /// A computed secret is timed for each of these multiples of the time in turn, until a leak fails.
    pub(super) rounds_if_computed: &'static [u32],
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
        // A decryption takes a millisecond or so, and a second of those is often too few to rule anything out.
        let rounds_if_computed = &[3];
        Settings {
            by_timing: true,
            by_taint: true,
            limits,
            size_levels: Vec::new(),
            only_divisions: false,
            rounds_if_computed,
        }
    }

    /// To see one known division come and go, in a library that may leak in other ways too.
    pub fn for_divisions() -> Result<Self, Unmeasured> {
        taint::ensure_sees_divisions()?;
        Ok(Settings { by_timing: false, only_divisions: true, ..Self::usual(0) })
    }

    /// For a leak that is said to be there. Where taint can't help, the clock goes on for about four minutes.
    pub fn persistent(seed: u64) -> Self {
        Settings { rounds_if_computed: &[1, 4, 20], ..Self::usual(seed) }
    }

    fn run_clock(&self, target: Target, mut samples: Option<&mut dyn Write>) -> Result<Clock> {
        let rounds = if target.declared().is_computed() { self.rounds_if_computed } else { &[1] };
        let mut clock = Clock::default();
        for (round, &multiple) in (0_u64..).zip(rounds) {
            let (time, seed) = (self.limits.time * multiple, self.limits.seed ^ round << 32);
            let samples = samples.as_mut().map(|samples| samples as &mut dyn Write);
            clock = clock::run(target, Limits { time, seed, ..self.limits }, samples)?;
            if clock.weight() == Some(Weight::Fails) {
                break;
            }
        }
        Ok(clock)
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
    pub(super) fn close(&self, target: Target, clock_end: fn(&Unmeasured) -> End, report: &mut Report) {
        if let Some(Ok(taint)) = &self.taint {
            taint::note_gaps(target, taint, report);
        }
        let ledger = &mut report.ledger;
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
    let clock = settings.by_timing.then(|| settings.run_clock(target, samples)).transpose()?;
    let taint = settings.by_taint.then(|| measured(taint::run(target, &settings.size_levels))).transpose()?;
    let leak = clock.as_ref().and_then(|clock| clock.leak.clone());
    let mut counted = taint.clone().and_then(Result::ok);
    if let Some(counted) = counted.as_mut().filter(|_| settings.only_divisions) {
        counted.sites.retain(Site::is_division);
    }
    let (finding, listed) = match finding(target, leak, counted) {
        Some(finding) if finding.fails => (Some(finding), None),
        listed => (None, listed),
    };
    Ok(Examined { clock, taint, finding, listed })
}

/// `taint` is absent if it didn't run.
pub(super) fn finding(target: Target, leak: Option<Measured>, taint: Option<Taint>) -> Option<Finding> {
    let Taint { sites, back_end, .. } = taint.unwrap_or_default();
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
        Weight::Slight => vec![slight(back_end.as_ref())],
        Weight::Unsized => vec![Remark::UnsizedLeak],
        Weight::Fails => Vec::new(),
    };
    let has_division = sites.iter().any(Site::is_division);
    let methods = [
        leak.is_some().then_some("timing"),
        sites.iter().any(|site| !site.is_division()).then_some("taint"),
        has_division.then_some("division"),
    ];
    let methods = methods.into_iter().flatten().map(str::to_owned).collect();
    let secret = target.declared();
    // Constructed classes differ in their keys, so the example must be of the one that leaked.
    let leaked =
        leak.as_ref().and_then(|leak| secret.fixed.iter().position(|class| class.name == leak.fixed));
    let shown = leaked.filter(|_| secret.is_computed()).unwrap_or(0);
    let case = secret.case(Some(shown), &mut fastrand::Rng::with_seed(0));
    let rival = secret.contrast(shown).map(|contrast| contrast.rival.to_owned());
    let leak = leak.map(|leak| Measured { rival, ..leak });
    let Target { lineup, subject, .. } = target;
    let mut finding =
        lineup.describe_conduct(subject, Kind::Leak, target.field(), target.operation(), Some(&case));
    // An advisory on a division doesn't explain the other leaks of its secret.
    finding.advisory.take_if(|id| !has_division && Advisory::named(id).is_ok_and(|it| it.by_division));
    Some(Finding {
        fails: weight == Weight::Fails,
        deed: Some(Deed::Leaks),
        remarks,
        timing: Some(Evidence { methods, leak, sites, valgrind: back_end, ..Evidence::default() }),
        ..finding
    })
}

/// What is said of a slight leak, of which taint reports nothing. `back_end` is what it saw, if it ran.
fn slight(back_end: Option<&BackEnd>) -> Remark {
    match back_end.map(|back_end| back_end.code) {
        Some(SeenCode::Other | SeenCode::Unknown) => Remark::SlightLeakInUnseenCode,
        seen => Remark::SlightLeak { is_taint_clean: seen.is_some() },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn taint_clears_a_slight_leak_only_in_code_that_it_saw() {
        let seen = |code| {
            let [cpu_features, hidden_features, unseen] = Default::default();
            slight(Some(&BackEnd { cpu_features, hidden_features, code, unseen }))
        };
        assert!(matches!(seen(SeenCode::Same), Remark::SlightLeak { is_taint_clean: true }));
        assert!(matches!(seen(SeenCode::Other), Remark::SlightLeakInUnseenCode));
        assert!(matches!(seen(SeenCode::Unknown), Remark::SlightLeakInUnseenCode));
        assert!(matches!(slight(None), Remark::SlightLeak { is_taint_clean: false }));
    }
}
