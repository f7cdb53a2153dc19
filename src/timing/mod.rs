//! Timing on the plain builds: leaks of secrets, changes of cost, and worst cases.

pub mod cost;
pub mod counts;
mod evidence;
mod growth;
pub mod leak;
pub mod measure;
pub mod taint;
mod valgrind;
pub mod worst;

use std::time::Duration;

use anyhow::Result;
use dissent_oracles::Kind;
use dissent_subjects::process::interrupted;

pub use self::evidence::{Evidence, Ratio, nanoseconds};
pub use self::measure::Unmeasured;
use crate::bench::{self, Entrant, Point};
use crate::campaign::Lineup;
use crate::cli::Timing;
use crate::finding::Finding;
use crate::history::Recorder;
use crate::output::Output;
use crate::report::Report;

/// Each first look in an audit takes this long. What it turns up is then measured for longer.
const AUDIT_LOOK: Duration = Duration::from_millis(400);
/// A cost that goes into a history is measured for at least this long.
const RECORDED_LOOK: Duration = Duration::from_secs(1);
const LEAST_LOOK: Duration = Duration::from_millis(100);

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
    options: &Timing,
    seed: u64,
    output: &Output,
    report: &mut Report,
) -> Result<()> {
    let (spec, progress) = (lineup.spec(), &lineup.session.progress);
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

    progress.step("looking for timing leaks");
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
    progress.step("comparing costs");
    for (operation, sides) in (0..).zip(sides).take_while(|_| !interrupted()) {
        let Some(sides) = sides else { continue };
        let found = cost::compare(
            lineup,
            sides,
            operation,
            &cost::Settings { time: AUDIT_LOOK, threshold: options.threshold(), seed },
            report,
        );
        let found = found.map(|findings| {
            findings
                .into_iter()
                .map(|finding| Finding { fails: options.denies_cost() && finding.fails, ..finding })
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

/// The leak and cost steps of a gate, in about `time`. Leaks are looked for in libraries that are meant to have none.
pub fn gate(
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

    session.progress.step(&format!("timing {}", spec.name));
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
        let settings = bench::Settings {
            time: if history.is_some() { look.max(RECORDED_LOOK) } else { look.min(leak::DEFAULT_TIME) },
            seed,
            counts_instructions: history.is_some(),
            spares_slow_points: true,
        };
        let entrants: Vec<Entrant> =
            subjects.iter().map(|&subject| Entrant::of(lineup, subject, operation)).collect();
        let points =
            Point::all(lineup.judge.primitive, operation, &bench::SIZES[..3], &bench::BATCHES[1..2], false);
        let found = bench::run(&entrants, &points, &settings, output, report).and_then(|measurements| {
            history.iter_mut().try_for_each(|history| history.add(lineup, &measurements))?;
            bench::hints::of(&entrants, &measurements, seed)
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
