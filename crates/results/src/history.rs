//! Costs from run to run, and the change points in them.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::Serialize;

use crate::statistics::Measure;

#[derive(Default)]
pub struct History {
    pub runs: Vec<RecordedRun>,
    pub series: Vec<Series>,
    /// Oldest first.
    pub shifts: Vec<Shift>,
}

pub struct RecordedRun {
    pub time: Timestamp,
    pub commit: Option<String>,
}

/// One operation of one subject at one point, over the runs that measured it.
pub struct Series {
    pub name: SeriesName,
    pub readings: Vec<Reading>,
}

/// Every name here is a part of the published format.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SeriesName {
    pub subject: String,
    pub baseline: String,
    pub primitive: String,
    pub operation: String,
    pub size_bytes: Option<u32>,
    pub batch: Option<u32>,
}

/// It is small, since a history of years has millions.
pub struct Reading {
    pub run: u32,
    pub call_ns: f32,
    pub ratio: f32,
    /// Of the ratio, as a fraction.
    pub noise: f32,
    /// Zero if they weren't counted.
    pub instructions: f32,
}

/// A change point. Every name here is a part of the published format.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Shift {
    #[serde(flatten)]
    pub name: SeriesName,
    /// Its position in the history.
    #[serde(skip)]
    pub series: usize,
    pub measure: Measure,
    /// The position of the first run after it.
    #[serde(skip)]
    pub run: usize,
    pub time: Timestamp,
    pub commit: Option<String>,
    /// The new level over the old.
    pub factor: f64,
    /// What changed with it. Empty if nothing that we know of did.
    pub causes: Vec<ShiftCause>,
    /// Nothing explains it, and it still holds in the last run.
    #[serde(rename = "open")]
    pub is_open: bool,
}

/// The JSON has its kind alone.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(transparent)]
pub struct ShiftCause {
    pub kind: CauseKind,
    /// The crates, tools or parts that only the run before had, and that only the run after had.
    #[serde(skip)]
    pub before: Vec<String>,
    #[serde(skip)]
    pub after: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum CauseKind {
    Dependency,
    /// Or another part of the system, such as the C library.
    Compiler,
    Hardware,
}

/// A history, once a run has been added to it.
pub struct HistoryUpdate {
    pub folder: PathBuf,
    /// The run's own.
    pub file: PathBuf,
    pub runs: usize,
    pub shifts: Vec<Shift>,
}

impl Series {
    /// The position of each run that has this measure, and its value.
    pub fn points(&self, measure: Measure) -> Vec<(f64, f64)> {
        let values = self.readings.iter().map(|reading| Some((reading.run, self.value(reading, measure)?)));
        values.flatten().map(|(run, value)| (run.into(), value.into())).collect()
    }

    pub fn value(&self, reading: &Reading, measure: Measure) -> Option<f32> {
        match measure {
            Measure::Ratio => (self.name.subject != self.name.baseline).then_some(reading.ratio),
            Measure::Instructions => (reading.instructions > 0.0).then_some(reading.instructions),
            Measure::Time => Some(reading.call_ns),
        }
    }
}

impl SeriesName {
    /// The same for all points of one operation of one subject.
    pub fn operation_key(&self) -> [&str; 3] {
        [&self.primitive, &self.operation, &self.subject]
    }
}
