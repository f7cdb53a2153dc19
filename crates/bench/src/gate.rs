//! The timing steps of a gate.

use std::time::Duration;

use anyhow::Result;
use dissent_engine::campaign::Lineup;
use dissent_engine::output::Output;
use dissent_engine::timing::{AUDIT_LOOK, leak, measure, taint};
use dissent_results::{Event, Finding, Report};
use dissent_subjects::process::interrupted;

use crate::history::Recorder;
use crate::{Entrant, Point};

/// A cost that goes into a history is measured for at least this long.
const RECORDED_LOOK: Duration = Duration::from_secs(1);
const LEAST_LOOK: Duration = Duration::from_millis(100);

/// The leak and cost steps of a gate, in about `time`. Leaks are looked for in libraries that are meant to have none.
pub fn run(
    lineup: &Lineup,
    time: Option<Duration>,
    denies_cost: bool,
    mut history: Option<&mut Recorder>,
    seed: u64,
    output: &Output,
    report: &mut Report,
) -> Result<()> {
    let (spec, secrets, session) = (lineup.spec(), lineup.judge.primitive.secrets(), lineup.session);
    let mut probes = lineup.probes(dissent_subjects::Flavour::Plain);
    let mut offering = |operation: u16| {
        lineup.accused().filter(|&subject| probes.offers(subject, operation, 0)).collect::<Vec<_>>()
    };
    let offering: Vec<Vec<usize>> = (0..spec.operations.len() as u16).map(&mut offering).collect();
    probes.check()?;
    drop(probes);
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
    for (operation, subjects) in
        (0..).zip(&offering).filter(|(_, subjects)| !subjects.is_empty() && !interrupted())
    {
        let settings = crate::Settings {
            time: if history.is_some() { look.max(RECORDED_LOOK) } else { look.min(leak::DEFAULT_TIME) },
            seed,
            counts_instructions: history.is_some(),
            spares_slow_points: true,
        };
        let entrants: Vec<Entrant> =
            subjects.iter().map(|&subject| Entrant::of(lineup, subject, operation)).collect();
        let points =
            Point::all(lineup.judge.primitive, operation, &crate::SIZES[..3], &crate::BATCHES[1..2], false);
        let found = crate::run(&entrants, &points, &settings, output, report).and_then(|measurements| {
            history.iter_mut().try_for_each(|history| history.add(lineup, &measurements))?;
            crate::hints::of(&entrants, &measurements, seed)
        });
        match measure::measured(found)? {
            Ok(findings) => findings.into_iter().try_for_each(|(subject, finding)| {
                output.record(
                    session,
                    Finding { fails: denies_cost, ..finding },
                    lineup.reproduction(subject),
                    report,
                )
            })?,
            Err(why) => report.aside(
                format!("the cost of {} {}", spec.name, spec.operations[usize::from(operation)].name),
                why,
            ),
        }
    }
    Ok(())
}
