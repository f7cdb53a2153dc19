//! Whether a new side leaks where its old side didn't, or by more.

use std::time::Duration;

use anyhow::Result;
use dissent_results::{Finding, Measured, Report, Site, SiteKind};
use dissent_timing::leak::{Growth, GrowthReport};

use super::leak::{CONFIRMING, Conclusion, DEFAULT_TIME, Settings, by_timing, finding, usable_classes};
use super::measure::{self, measured};
use super::taint::{self, Taint};
use crate::campaign::Lineup;
use crate::session::in_parallel;
use crate::worker::{LeakTest, Timed};

/// A leak has grown if it is over this multiple of the old one, plus these nanoseconds. Where the old
/// side leaks too, any rewrite moves the size about, so it takes more.
const TOLERANCE: (f64, f64) = (2.0, 0.5);
const TOLERANCE_IF_LEAKY: (f64, f64) = (3.0, 5.0);

/// Once taint has said that there is something to find, the clock gets this long to find it.
const AFTER_TAINT: Duration = Duration::from_secs(20);

/// Missing a leak on the old side proves nothing, so one is new only if it is shown to have grown.
pub fn compare(
    lineup: &Lineup,
    [old, new]: [usize; 2],
    secret: usize,
    time: Duration,
    seed: u64,
    report: &mut Report,
) -> Result<Option<Finding>> {
    let declared = &lineup.judge.primitive.secrets()[secret];
    let what = format!(
        "{} in {}",
        declared.field_name(lineup.spec()),
        lineup.spec().operations[usize::from(declared.operation)].name
    );
    let taints = in_parallel([old, new], |side| measured(taint::run(lineup, side, secret)))
        .into_iter()
        .collect::<Result<Vec<_>>>()?;
    let taints = taints
        .into_iter()
        .collect::<Result<Vec<_>, _>>()
        .inspect_err(|why| report.aside("leaks by taint", why));
    let [before, now]: [Taint; 2] = taints.ok().and_then(|taints| taints.try_into().ok()).unwrap_or_default();
    // Functions get renamed, so what is compared is the kind of report. A branch that was public
    // under its old name doesn't become a leak under its new one.
    let count = |sites: &[Site], kind| sites.iter().filter(|site| site.kind == kind).count();
    let is_gained = |kind| {
        count(&before.sites, kind) == 0
            && count(&now.sites, kind) + count(&now.public, kind) > count(&before.public, kind)
    };
    let gained: Vec<Site> = now.sites.iter().filter(|site| is_gained(site.kind)).cloned().collect();

    let settings = Settings { time, ..Settings::usual(seed) };
    let timed_before = by_timing(lineup, old, secret, &settings, None)?;
    let time = if gained.is_empty() { time } else { time.max(AFTER_TAINT) };
    let timed_now = by_timing(lineup, new, secret, &Settings { time, ..Settings::usual(seed) }, None)?;
    if let Conclusion::Inconclusive { why } = &timed_now.verdict {
        report.aside(format!("a timing leak of {what}"), why);
    }
    let was_leaky = timed_before.leak().is_some() || !before.sites.is_empty();
    let grown = match timed_now.leak() {
        Some(_) => growth(lineup, [old, new], secret, was_leaky, seed)?,
        None => None,
    };
    let is_lost = |kind: &SiteKind| {
        count(&before.sites, *kind) > 0 && count(&now.sites, *kind) + count(&now.public, *kind) == 0
    };
    let is_mended = now.sites.is_empty() && timed_now.leak().is_none();
    if is_mended
        && ([SiteKind::Branch, SiteKind::Address].iter().any(is_lost) || timed_before.leak().is_some())
    {
        report.remark(format!("The old side leaks {what}, and no such leak was found on the new side."));
    }
    if grown.is_none() && gained.is_empty() {
        return Ok(finding(lineup, new, secret, timed_now.leak(), now.sites).map(|mut finding| {
            finding.share();
            finding
        }));
    }
    let sites = if gained.is_empty() { now.sites } else { gained };
    // The picture of the new side holds for a leak that grew too.
    let percentiles_ns = timed_now.leak().and_then(|leak| leak.percentiles_ns);
    let grown = grown.map(|grown| Measured { percentiles_ns, ..grown });
    Ok(finding(lineup, new, secret, grown.or(timed_now.leak()), sites))
}

/// The leak, if some class shows twice, each time in a fresh process, that it grew.
fn growth(
    lineup: &Lineup,
    sides: [usize; 2],
    secret: usize,
    was_leaky: bool,
    seed: u64,
) -> Result<Option<Measured>> {
    let declared = &lineup.judge.primitive.secrets()[secret];
    let (time, tolerance) =
        if was_leaky { (DEFAULT_TIME / 2, TOLERANCE_IF_LEAKY) } else { (CONFIRMING, TOLERANCE) };
    let on_old = usable_classes(lineup, sides[0], declared)?;
    for fixed in
        usable_classes(lineup, sides[1], declared)?.into_iter().filter(|fixed| on_old.contains(fixed))
    {
        let test = LeakTest {
            secret,
            fixed,
            time,
            pairs: u64::MAX,
            sizing: Duration::ZERO,
            tests: 4,
            seed: seed ^ 0x5555,
        };
        let grown = |test| {
            measure::fresh(lineup, &sides, Timed::Growth { test, tolerance })
                .map(|report: GrowthReport| (report.growth == Growth::Grew).then_some(report))
        };
        if grown(test.clone())?.is_some()
            && let Some(GrowthReport { old, new, .. }) =
                grown(LeakTest { time: CONFIRMING, seed: !test.seed, ..test })?
            && let Some(size) = new.size
        {
            let (name, view) = super::leak::clearest(&size);
            let (size_ns, old_size_ns) = (Some(view(&size)), old.size.as_ref().map(view));
            return Ok(Some(Measured {
                fixed: declared.fixed[fixed].name.to_owned(),
                size_ns,
                view: name.to_owned(),
                old_size_ns,
                welch_t: None,
                percentiles_ns: None,
            }));
        }
    }
    Ok(None)
}
