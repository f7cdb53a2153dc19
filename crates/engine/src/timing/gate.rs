//! The leak step of a gate.

use std::time::Duration;

use anyhow::Result;
use dissent_results::{Event, Report};
use dissent_subjects::process::interrupted;

use super::{AUDIT_LOOK, leak, taint};
use crate::campaign::Lineup;
use crate::output::Output;

const LEAST_LOOK: Duration = Duration::from_millis(100);

/// For each operation, the subjects that offer it.
pub fn offering(lineup: &Lineup) -> Result<Vec<Vec<usize>>> {
    let spec = lineup.spec();
    let mut probes = lineup.probes(dissent_subjects::Flavour::Plain);
    let mut offering = |operation: u16| {
        lineup.accused().filter(|&subject| probes.offers(subject, operation, 0)).collect::<Vec<_>>()
    };
    let offering: Vec<Vec<usize>> = (0..spec.operations.len() as u16).map(&mut offering).collect();
    probes.check()?;
    Ok(offering)
}

/// Looks for leaks in the libraries that are meant to have none. `time` is for these and for one
/// measurement of cost for each operation, and the result is the share of each.
pub fn gate_leaks(
    lineup: &Lineup,
    offering: &[Vec<usize>],
    time: Option<Duration>,
    seed: u64,
    output: &Output,
    report: &mut Report,
) -> Result<Duration> {
    let (spec, secrets, session) = (lineup.spec(), lineup.judge.primitive.secrets(), lineup.session);
    let mut tasks = Vec::new();
    for (at, secret) in secrets.iter().enumerate() {
        let mut subjects = offering[usize::from(secret.operation)].clone();
        subjects.dedup_by_key(|subject| {
            (&lineup.subjects[*subject].library.name, &lineup.subjects[*subject].name.origin)
        });
        tasks.extend(
            subjects
                .into_iter()
                .filter(|&subject| lineup.subjects[subject].library.constant_time)
                .map(|subject| (subject, at)),
        );
    }
    let tests = tasks.iter().map(|&(_, secret)| secrets[secret].fixed.len() as u32).sum::<u32>();
    let look = time.map_or(AUDIT_LOOK, |time| time / (tests + spec.operations.len() as u32)).max(LEAST_LOOK);

    session.reporter.event(Event::Timing { what: &spec.name });
    for (subject, secret) in tasks.into_iter().take_while(|_| !interrupted()) {
        let what = format!(
            "{} {}",
            lineup.subjects[subject].label,
            spec.operations[usize::from(secrets[secret].operation)].name
        );
        let examined = leak::examine(
            lineup,
            subject,
            secret,
            &leak::Settings { time: look, tests, ..leak::Settings::usual(seed) },
            None,
        )?;
        // A noisy night is no reason to fail, but a tool that broke is.
        if let Some(leak::Conclusion::Inconclusive { why }) =
            examined.timing.as_ref().map(|timing| &timing.verdict)
        {
            report.aside(format!("{what} by timing"), why);
        }
        match &examined.taint {
            Some(Err(why)) => report.gap(format!("{what} by taint"), why),
            Some(Ok(_)) => {}
            None => report.aside("leaks by taint", taint::ABSENT),
        }
        examined
            .finding
            .into_iter()
            .try_for_each(|finding| output.record(session, finding, lineup.reproduction(subject), report))?;
    }
    Ok(look)
}
