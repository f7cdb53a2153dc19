//! Timing on the plain builds: leaks of secrets, changes of cost, and worst cases.

pub mod cost;
pub mod counts;
mod gate;
mod growth;
pub mod leak;
pub mod measure;
pub mod taint;
mod unmeasured;
mod valgrind;
pub mod worst;

use std::time::Duration;

use anyhow::Result;
use dissent_oracles::Kind;
use dissent_results::Event;
use dissent_results::{Finding, Report};
use dissent_subjects::process::interrupted;

pub use self::gate::{gate_leaks, offering};
pub use self::unmeasured::Unmeasured;
use crate::campaign::Lineup;
use crate::options::TimingOptions;
use crate::output::Output;

/// Each first look in an audit takes this long. What it turns up is then measured for longer.
pub const AUDIT_LOOK: Duration = Duration::from_millis(400);
/// Says that a primitive isn't timed, as others stand for it.
pub fn leave_out(lineup: &Lineup, report: &mut Report) {
    let library = &lineup.subjects[0].library;
    let typical = library.traits.typical.join(", ");
    report.aside(
        &lineup.spec().name,
        format!("timing and long runs of calls; {typical} stood for them in {}", library.name),
    );
}

/// The leak and cost steps of an audit. Each operation is timed in the first mode that offers it.
pub fn audit(
    lineup: &Lineup,
    options: TimingOptions,
    seed: u64,
    output: &Output,
    report: &mut Report,
) -> Result<()> {
    let (spec, reporter) = (lineup.spec(), lineup.session.reporter);
    let mut probes = lineup.probes(dissent_subjects::Flavour::Plain);
    let mut sides = |operation: u16| {
        let mut pairs = lineup.accused().filter_map(|new| Some([lineup.baseline(new)?, new]));
        pairs.find(|sides| sides.iter().all(|&side| probes.offers(side, operation, 0)))
    };
    let sides: Vec<Option<[usize; 2]>> = (0..spec.operations.len() as u16).map(&mut sides).collect();
    probes.check()?;
    drop(probes);
    let record = |subject: usize, what: String, found: Result<Vec<Finding>>, report: &mut Report| match found
    {
        Ok(findings) => findings.into_iter().try_for_each(|finding| {
            output.record(lineup.session, finding, lineup.reproduction(subject), report)
        }),
        // What stopped it is a finding of the search, or only the machine's noise.
        Err(error) if error.is::<Unmeasured>() => {
            report.aside(what, error);
            Ok(())
        }
        Err(error) => Err(error),
    };

    reporter.event(Event::LookingForLeaks);
    let secrets =
        lineup.judge.primitive.secrets().iter().enumerate().filter(|(_, secret)| !secret.is_presumed);
    for (at, secret) in secrets.take_while(|_| !interrupted()) {
        let Some(sides) = sides[usize::from(secret.operation)] else { continue };
        let found = growth::compare(lineup, sides, at, AUDIT_LOOK, seed, report);
        record(
            sides[1],
            format!("leaks in {}", spec.operations[usize::from(secret.operation)].name),
            found.map(Vec::from_iter),
            report,
        )?;
    }
    reporter.event(Event::ComparingCosts);
    for (operation, sides) in (0..).zip(sides).take_while(|_| !interrupted()) {
        let Some(sides) = sides else { continue };
        let found = cost::compare(
            lineup,
            sides,
            operation,
            &cost::Settings { time: AUDIT_LOOK, threshold: options.threshold, seed },
            report,
        );
        let found = found.map(|findings| {
            findings
                .into_iter()
                .map(|finding| Finding { fails: options.denies_cost && finding.fails, ..finding })
                .collect()
        });
        record(
            sides[1],
            format!("the cost of {}", spec.operations[usize::from(operation)].name),
            found,
            report,
        )?;
    }
    Ok(())
}

/// Measures a stored finding again, on the lineup's last subject.
pub fn retry(lineup: &Lineup, finding: &Finding) -> Result<Option<Finding>> {
    let (subject, spec, seed) = (lineup.subjects.len() - 1, lineup.spec(), fastrand::u64(..));
    let operation = dissent_oracles::Input::operation(spec, &finding.call.operation)?;
    let (sides, unheard) = (lineup.baseline(subject).map(|old| [old, subject]), &mut Report::default());
    match (finding.kind, sides) {
        (Kind::Leak, _) => {
            let is_it = |secret: &dissent_oracles::Secret| {
                secret.operation == operation && secret.field_name(spec) == finding.class
            };
            let secret = lineup.judge.primitive.secrets().iter().position(is_it);
            let secret = secret.ok_or_else(|| {
                anyhow::anyhow!(
                    "`{}` is no secret of {}; upgrade dissent",
                    finding.class,
                    finding.call.operation
                )
            })?;
            match sides {
                Some(sides) => Ok(growth::compare(lineup, sides, secret, leak::DEFAULT_TIME, seed, unheard)?
                    .filter(|seen| seen.status <= finding.status)),
                None => {
                    Ok(leak::examine(lineup, subject, secret, &leak::Settings::usual(seed), None)?.finding)
                }
            }
        }
        (_, Some(sides)) => {
            let threshold = finding
                .timing
                .as_ref()
                .and_then(|timing| timing.threshold)
                .unwrap_or(cost::DEFAULT_THRESHOLD);
            let found = cost::compare(
                lineup,
                sides,
                operation,
                &cost::Settings { time: leak::DEFAULT_TIME, threshold, seed },
                unheard,
            )?;
            Ok(found.into_iter().find(|seen| seen.class == finding.class))
        }
        (_, None) if finding.class == worst::CLASS => worst::retry(lineup, subject, finding),
        (_, None) if finding.class == cost::PARALLEL => cost::parallelism(lineup, subject, operation),
        (_, None) => {
            anyhow::bail!(
                "this finding compares several libraries or runs; run `dissent bench {}` again",
                spec.name
            )
        }
    }
}
