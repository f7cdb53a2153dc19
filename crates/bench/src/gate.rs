//! The cost step of a gate.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use dissent_engine::campaign::Lineup;
use dissent_engine::output::Output;
use dissent_engine::session::Session;
use dissent_engine::timing::measure::measured;
use dissent_results::{Report, Skip};
use dissent_subjects::process::interrupted;

use crate::history::Recorder;
use crate::operation::Operation;
use crate::workload::{BATCHES, Point, SIZES, Settings};

/// An operation is measured for at least this long if it goes into a history, and otherwise for at most.
const USUAL_TIME: Duration = Duration::from_secs(1);

pub struct GateCosts {
    history: Option<Recorder>,
    denies_cost: bool,
}

impl GateCosts {
    pub fn open(session: &Session, history: Option<&Path>, denies_cost: bool) -> Result<Self> {
        let history = history.map(|folder| Recorder::open(session, folder)).transpose()?;
        Ok(GateCosts { history, denies_cost })
    }

    /// `offering` has each operation's subjects, and `time` is for one operation.
    pub fn measure(
        &mut self,
        lineup: &Lineup,
        offering: &[Vec<usize>],
        time: Duration,
        output: &Output,
        report: &mut Report,
    ) -> Result<()> {
        let settings = Settings {
            time: if self.history.is_some() { time.max(USUAL_TIME) } else { time.min(USUAL_TIME) },
            seed: report.seed.unwrap_or_default(),
            counts_instructions: self.history.is_some(),
            denies_cost: self.denies_cost,
            spares_slow_points: true,
        };
        for (operation, subjects) in
            (0u16..).zip(offering).filter(|(_, subjects)| !subjects.is_empty() && !interrupted())
        {
            let points = Point::all(lineup.judge.primitive, operation, &SIZES[..3], &BATCHES[1..2], false);
            let operation = Operation { lineup, operation };
            let unit = operation.unit();
            report.ledger.plan(&unit);
            match measured(operation.measure(subjects, &points, &settings, output, report))? {
                Ok(measurements) if measurements.is_empty() => report.ledger.skip(&unit, Skip::TooNoisy),
                Ok(measurements) => {
                    self.history.iter_mut().try_for_each(|history| history.add(lineup, &measurements))?;
                    report.ledger.ran(&unit, measurements.len() as u64);
                }
                Err(why) => report.ledger.close(&unit, why.end()),
            }
        }
        Ok(())
    }

    /// Adds the run to the history.
    pub fn finish(&mut self, lineups: &[Lineup], output: &Output, report: &mut Report) -> Result<()> {
        self.history.take().map_or(Ok(()), |history| history.close(lineups, self.denies_cost, output, report))
    }
}
