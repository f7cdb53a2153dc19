//! Adds a run to a history, and reports what has shifted.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use dissent_engine::campaign::Lineup;
use dissent_engine::output::Output;
use dissent_engine::session::Session;
use dissent_engine::timing::cost;
use dissent_oracles::Kind;
use dissent_results::{Deed, Evidence, Finding, History, HistoryUpdate, Measurement, Report, Shift};
use dissent_timing::rounds::relative_noise;

use super::entry::{Entry, Made, Reading, Row};
use super::timeline;

const CLASS: &str = "unexplained-shift";

pub struct Recorder {
    folder: PathBuf,
    entry: Entry,
}

impl Recorder {
    /// It fails now, and not after a long run, if the folder can't be written.
    pub fn open(session: &Session, folder: &Path) -> Result<Self> {
        let probe = std::fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
        probe.with_context(|| {
            format!("can't keep a history in {}; choose another --history", folder.display())
        })?;
        Ok(Recorder { folder: folder.to_owned(), entry: Entry::now(session) })
    }

    /// The measurements of one operation.
    pub fn add(&mut self, lineup: &Lineup, measurements: &[Measurement]) -> Result<()> {
        for own in measurements.chunk_by(|a, b| (&a.subject, &a.baseline) == (&b.subject, &b.baseline)) {
            // More digits would only be noise, and a history is kept for years.
            let short = |value: f64, digits: usize| {
                format!("{value:.*e}", digits - 1).parse().expect("it is a number")
            };
            let reading = |at: &Measurement| {
                let [size, batch] =
                    [at.size_bytes, at.batch].map(|number| number.map(|number| number as u32));
                let (call_ns, ratio, noise) = (
                    short(at.call_ns.estimate, 3),
                    short(at.ratio.estimate, 5),
                    short(relative_noise(at.ratio), 2),
                );
                Reading(size, batch, call_ns, ratio, noise, at.instructions.filter(|_| at.count_is_steady))
            };
            let row = Row {
                subject: self.position(lineup, &own[0].subject)?,
                baseline: self.position(lineup, &own[0].baseline)?,
                primitive: own[0].primitive.clone(),
                operation: own[0].operation.clone(),
                points: own.iter().map(reading).collect(),
            };
            self.entry.rows.push(row);
        }
        Ok(())
    }

    /// Writes the run. A shift that nothing explains, and that still holds, becomes a finding.
    pub fn close(self, lineups: &[Lineup], fails: bool, output: &Output, report: &mut Report) -> Result<()> {
        if self.entry.rows.is_empty() {
            return Ok(());
        }
        let file = self.entry.write(&self.folder)?;
        let History { runs, shifts, .. } = timeline::read(&self.folder, report);
        for shift in shifts.iter().filter(|shift| shift.is_open) {
            for lineup in lineups.iter().filter(|lineup| lineup.spec().name == shift.name.primitive) {
                let subject = lineup.accused().find(|&at| name(lineup, at) == shift.name.subject);
                let Some((subject, operation)) = subject.zip(lineup.spec().operation(&shift.name.operation))
                else {
                    continue;
                };
                let finding = Finding { fails, ..finding(lineup, subject, operation, shift) };
                output.record(lineup.session, finding, lineup.reproduction(subject), report)?;
            }
        }
        report.history = Some(HistoryUpdate { folder: self.folder, file, runs: runs.len(), shifts });
        Ok(())
    }

    fn position(&mut self, lineup: &Lineup, label: &str) -> Result<usize> {
        let at =
            lineup.subjects.iter().position(|subject| subject.label == label).context("no such subject")?;
        let made = Made { name: name(lineup, at), crates: lineup.subjects[at].plan.ingredients()?.join(" ") };
        Ok(self.entry.subjects.iter().position(|other| *other == made).unwrap_or_else(|| {
            self.entry.subjects.push(made);
            self.entry.subjects.len() - 1
        }))
    }
}

/// Two versions of one library in a run are told apart by their order.
fn name(lineup: &Lineup, subject: usize) -> String {
    let bare = |at: usize| lineup.subjects[at].label.split('@').next().unwrap_or_default();
    match (0..subject).filter(|&other| bare(other) == bare(subject)).count() {
        0 => bare(subject).to_owned(),
        earlier => format!("{}#{}", bare(subject), earlier + 1),
    }
}

fn finding(lineup: &Lineup, subject: usize, operation: u16, shift: &Shift) -> Finding {
    let case = cost::honest(lineup, operation, cost::SIZES[0], 0);
    Finding {
        deed: Some(Deed::Shifts(Box::new(shift.clone()))),
        timing: Some(Evidence::default()),
        ..lineup.describe_conduct(subject, Kind::Cost, CLASS, &shift.name.operation, Some(&case))
    }
}
