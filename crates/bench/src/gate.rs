//! The timing steps of a gate.

use std::time::Duration;

use anyhow::Result;
use dissent_engine::campaign::Lineup;
use dissent_engine::output::Output;
use dissent_engine::timing::{self, leak, measure};
use dissent_results::{Finding, Report};
use dissent_subjects::process::interrupted;

use crate::history::Recorder;
use crate::{Entrant, Point};

/// A cost that goes into a history is measured for at least this long.
const RECORDED_LOOK: Duration = Duration::from_secs(1);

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
    let (spec, session) = (lineup.spec(), lineup.session);
    let offering = timing::offering(lineup)?;
    let look = timing::gate_leaks(lineup, &offering, time, seed, output, report)?;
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
