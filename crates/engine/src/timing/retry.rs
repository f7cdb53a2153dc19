//! Measures a stored finding again.

use anyhow::{Context, Result, bail};
use dissent_oracles::{Input, Kind};
use dissent_results::{Disposition, End, Evidence, Fault, Finding, Report, Site, Skip};

use super::leak::{self, DEFAULT_TIME, Settings};
use super::rule::{self, Weight};
use super::target::Target;
use super::unmeasured::Unmeasured;
use super::{cost, growth, growth_rate, trace, worst};
use crate::campaign::Lineup;

/// The finding as it shows on the last subject. A leak shows only if it is one that fails, or would if it were
/// new. If nothing shows and the measurement was unfinished, the error is an [`Unmeasured`].
pub fn retry(lineup: &Lineup, stored: &Finding) -> Result<Option<Finding>> {
    if let Some(interface) = lineup.interface() {
        return growth_rate::retry(lineup, interface, stored);
    }
    let (subject, seed) = (lineup.subjects.len() - 1, fastrand::u64(..));
    let operation = Input::operation(lineup.spec(), &stored.call.operation)?;
    let mut scratch = Report::default();
    let mut seen = match (stored.kind, lineup.baseline(subject)) {
        (Kind::Leak, None) if lineup.subjects[subject].is_guest() => {
            trace::shown(lineup, subject, secret(lineup, stored)?)?
        }
        (Kind::Leak, Some(old)) if lineup.subjects[subject].is_guest() => {
            let target = Target { lineup, subject, secret: secret(lineup, stored)? };
            trace::compare(target, old, seed, &mut scratch)?.filter(|seen| seen.fails || !stored.fails)
        }
        (Kind::Leak, None) => {
            let settings = leak_settings(stored, seed)?;
            leak::examine(lineup, subject, secret(lineup, stored)?, &settings, None)?.conclusive()?
        }
        (Kind::Leak, Some(old)) => {
            let target = Target { lineup, subject, secret: secret(lineup, stored)? };
            // A level that only the new side is shipped at is not to be asked of the old.
            let mut levels = leak_settings(stored, seed)?.size_levels;
            levels.retain(|level| !lineup.subjects[subject].recipe.size_levels.contains(level));
            let seen = growth::compare(target, old, DEFAULT_TIME, &levels, seed, &mut scratch)?;
            seen.filter(|seen| seen.fails || (stored.status >= Disposition::Shared && is_weighty(seen)))
        }
        (_, Some(old)) => {
            let threshold = stored.timing.as_ref().and_then(|timing| timing.threshold);
            let settings = cost::Settings {
                time: DEFAULT_TIME,
                threshold: threshold.unwrap_or(cost::DEFAULT_THRESHOLD),
                seed,
            };
            let found = cost::compare(lineup, [old, subject], operation, &settings, &mut scratch)?;
            found.into_iter().find(|seen| seen.class == stored.class)
        }
        (_, None) if stored.class == worst::CLASS => worst::retry(lineup, subject, stored)?,
        (_, None) if stored.class == cost::PARALLEL => cost::parallelism(lineup, subject, operation)?,
        (_, None) => {
            bail!(
                "this finding compares several libraries or runs; run `dissent bench {}` again",
                lineup.spec().name
            )
        }
    };
    match &mut seen {
        Some(finding) => lineup.session.reporter.word(finding),
        None => ensure_finished(&scratch)?,
    }
    Ok(seen)
}

/// A division is looked for at the level where it showed. If it is all that showed, nothing else is.
fn leak_settings(stored: &Finding, seed: u64) -> Result<Settings, Unmeasured> {
    let Evidence { leak, sites, .. } = stored.timing.clone().unwrap_or_default();
    let mut settings = Settings::usual(seed);
    if sites.iter().any(Site::is_division) {
        let for_divisions = Settings::for_divisions()?;
        if leak.is_none() && sites.iter().all(Site::is_division) {
            settings = for_divisions;
        }
    }
    settings.size_levels.extend(sites.iter().filter_map(|site| site.opt_level));
    Ok(settings)
}

fn secret(lineup: &Lineup, stored: &Finding) -> Result<usize> {
    let (spec, operation) = (lineup.spec(), &stored.call.operation);
    let mut secrets = lineup.judge.primitive.secrets().iter();
    secrets
        .position(|secret| {
            Some(secret.operation) == spec.operation(operation) && secret.field_name(spec) == stored.class
        })
        .with_context(|| format!("`{}` is no secret of {operation}; upgrade dissent", stored.class))
}

fn is_weighty(finding: &Finding) -> bool {
    let weight = finding.timing.as_ref().and_then(|timing| rule::weigh(timing.leak.as_ref(), &timing.sites));
    weight == Some(Weight::Fails)
}

fn ensure_finished(scratch: &Report) -> Result<(), Unmeasured> {
    for entry in scratch.ledger.entries() {
        match &entry.end {
            End::Ran { .. } | End::Skipped(Skip::NotInstalled { .. } | Skip::ComputedSecret) => {}
            End::Failed(Fault::Error { message }) => return Err(Unmeasured::Broken(message.clone())),
            End::Skipped(Skip::NoUsableInput) => return Err(Unmeasured::NoUsableInput),
            _ => return Err(Unmeasured::TooNoisy),
        }
    }
    Ok(())
}
