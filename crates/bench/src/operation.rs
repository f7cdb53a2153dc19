//! One operation across its subjects: their measurements, and the findings that those point to.

use anyhow::Result;
use dissent_engine::campaign::Lineup;
use dissent_engine::output::Output;
use dissent_results::{Finding, Measurement, Report, Step, Unit};

use crate::workload::{Point, Settings, Workload};
use crate::{hints, measure};

pub struct Operation<'a> {
    pub lineup: &'a Lineup<'a>,
    pub operation: u16,
}

impl Operation<'_> {
    pub fn unit(&self) -> Unit {
        let spec = self.lineup.spec();
        Unit::new(Step::Cost).primitive(&spec.name).part(&spec.operations[usize::from(self.operation)].name)
    }

    /// The error is an `Unmeasured` if only this operation is lost.
    pub fn measure(
        &self,
        subjects: &[usize],
        points: &[Point],
        settings: &Settings,
        output: &Output,
        report: &mut Report,
    ) -> Result<Vec<Measurement>> {
        let workloads: Vec<Workload> =
            subjects.iter().map(|&subject| Workload::of(self.lineup, subject, self.operation)).collect();
        let measurements = measure::run(&workloads, points, settings, output, report)?;
        for (subject, finding) in hints::of(&workloads, &measurements, settings.seed)? {
            let finding = Finding { fails: settings.denies_cost, ..finding };
            output.record(self.lineup.session, finding, self.lineup.reproduction(subject), report)?;
        }
        Ok(measurements)
    }
}
