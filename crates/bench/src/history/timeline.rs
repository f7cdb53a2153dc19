//! Reads a history's runs into series, and finds the change points in them.

use std::collections::HashMap;
use std::path::Path;

use dissent_engine::session::in_parallel;
use dissent_results::{
    Fault, History, Measure, Reading, RecordedRun, Report, Series, SeriesName, Shift, Step, Unit,
};
use dissent_timing::change::{self, Sample};

use super::context::{Context, Contexts};
use super::entry::{self, Entry};
use crate::workload::HEAP_JITTER;

/// Files are read this many at a time, so that only their numbers stay in memory.
const FILES_AT_ONCE: usize = 64;
const SERIES_AT_ONCE: usize = 64;

/// A file that can't be read fails its unit, and the rest are used.
pub fn read(folder: &Path, report: &mut Report) -> History {
    let mut timeline = Timeline::default();
    for files in Entry::files(folder).chunks(FILES_AT_ONCE) {
        for (file, entry) in files.iter().zip(in_parallel(files, |file| Entry::read(file))) {
            match entry {
                Ok(entry) => timeline.push(entry),
                Err(error) => {
                    report.ledger.fail(&Unit::new(Step::Load).part(file.display()), Fault::error(error))
                }
            }
        }
    }
    report.ledger.ran(&Unit::new(Step::Load).part(folder.display()), timeline.runs.len() as u64);
    History { shifts: timeline.shifts(), runs: timeline.runs, series: timeline.series }
}

#[derive(Default)]
struct Timeline {
    runs: Vec<RecordedRun>,
    series: Vec<Series>,
    /// For each series, for each of its readings.
    taken_in: Vec<Vec<ContextIds>>,
    /// By subject, baseline, primitive and operation: the positions of its series.
    rows: HashMap<[String; 4], Vec<usize>>,
    contexts: Contexts,
}

#[derive(Clone, Copy)]
struct ContextIds {
    own: u32,
    /// A ratio depends on the baseline too.
    with_baseline: u32,
}

impl Timeline {
    fn push(&mut self, entry: Entry) {
        let run = self.runs.len() as u32;
        self.runs.push(RecordedRun { time: entry.time, commit: entry.commit });
        let (machine, tools) =
            (self.contexts.machines.id(&entry.machine), self.contexts.tools.id(&entry.tools));
        let made: Vec<u32> =
            entry.subjects.iter().map(|subject| self.contexts.subjects.id(subject)).collect();
        for row in entry.rows {
            let [own, with_baseline] = [row.subject, row.baseline].map(|other| {
                self.contexts.all.id(&Context { machine, tools, subjects: [made[row.subject], made[other]] })
            });
            let [subject, baseline] = [row.subject, row.baseline].map(|at| entry.subjects[at].name.clone());
            let key = [subject, baseline, row.primitive, row.operation];
            let known = self.rows.entry(key.clone()).or_default();
            for entry::Reading(size_bytes, batch, call_ns, ratio, noise, instructions) in row.points {
                let found = known.iter().copied().find(|&at| {
                    let name = &self.series[at].name;
                    name.size_bytes == size_bytes && name.batch == batch
                });
                let at = found.unwrap_or(self.series.len());
                if found.is_none() {
                    let [subject, baseline, primitive, operation] = key.clone();
                    let name = SeriesName { subject, baseline, primitive, operation, size_bytes, batch };
                    self.series.push(Series { name, readings: Vec::new() });
                    self.taken_in.push(Vec::new());
                    known.push(at);
                }
                let instructions = instructions.unwrap_or(0) as f32;
                self.series[at].readings.push(Reading { run, call_ns, ratio, noise, instructions });
                self.taken_in[at].push(ContextIds { own, with_baseline });
            }
        }
    }

    /// Oldest first. Of the shifts of one operation in one run, the one that says most stands for all.
    fn shifts(&self) -> Vec<Shift> {
        let all: Vec<usize> = (0..self.series.len()).collect();
        let parts = in_parallel(all.chunks(SERIES_AT_ONCE), |some| {
            let mut shifts = Vec::new();
            for &series in some {
                for measure in [Measure::Ratio, Measure::Instructions, Measure::Time] {
                    shifts.extend(self.shifts_in(series, measure));
                }
            }
            shifts
        });
        let mut shifts: Vec<Shift> = parts.into_iter().flatten().collect();
        shifts.sort_by(|a, b| {
            let by_size = b.factor.ln().abs().total_cmp(&a.factor.ln().abs());
            let by_weight = (!a.is_open, a.measure).cmp(&(!b.is_open, b.measure)).then(by_size);
            (a.run, a.name.operation_key()).cmp(&(b.run, b.name.operation_key())).then(by_weight)
        });
        shifts.dedup_by(|a, b| a.run == b.run && a.name.operation_key() == b.name.operation_key());
        shifts
    }

    fn shifts_in(&self, at: usize, measure: Measure) -> Vec<Shift> {
        let series = &self.series[at];
        let (mut runs, mut samples) = (Vec::new(), Vec::new());
        for (reading, ids) in series.readings.iter().zip(&self.taken_in[at]) {
            let Some(value) = series.value(reading, measure) else { continue };
            let (context, noise) = match measure {
                Measure::Ratio => (ids.with_baseline, reading.noise.into()),
                Measure::Instructions => (ids.own, HEAP_JITTER / 2.0 / f64::from(value)),
                Measure::Time => (ids.own, 0.0),
            };
            runs.push(reading.run as usize);
            samples.push(Sample { context, value: value.ln().into(), noise });
        }
        let mut shifts = Vec::new();
        for change in change::changes(&samples, measure, |a, b| self.contexts.have_one_machine(a, b)) {
            let (run, context) = (runs[change.at], samples[change.at].context);
            shifts.push(Shift {
                name: series.name.clone(),
                series: at,
                measure,
                run,
                time: self.runs[run].time,
                commit: self.runs[run].commit.clone(),
                factor: change.factor,
                causes: self.contexts.causes(change.from_context.unwrap_or(context), context),
                is_open: change.is_open && runs.last() == Some(&(self.runs.len() - 1)),
            });
        }
        shifts
    }
}
