//! A command's result as it lies in the output folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use dissent_subjects::write_atomically;
use jiff::Timestamp;
use serde::Deserialize;

use super::{FORMAT, ReachTotal, Report, Run, Unreached, Untested, Verdict};
use crate::bench::Measurement;
use crate::files;
use crate::finding::Finding;
use crate::output::Output;
use crate::shard::Shard;

const FOLDER: &str = "results";
const LIMIT_MIB: u64 = 256;

#[derive(Deserialize)]
pub struct Saved {
    /// The command and what it was about.
    #[serde(default)]
    pub title: String,
    pub ended: Option<Timestamp>,
    pub verdict: Verdict,
    pub error: Option<String>,
    pub comparisons: u64,
    pub seconds: f64,
    pub shard: Option<Shard>,
    #[serde(default)]
    pub confinement: String,
    pub findings: Vec<Finding>,
    pub untested: Vec<Untested>,
    pub unreached: Vec<Unreached>,
    pub reach: Option<ReachTotal>,
    #[serde(default)]
    pub runs: Vec<Run>,
    pub notes: Vec<String>,
    #[serde(default)]
    pub measurements: Vec<Measurement>,
    /// All that only one command has to say.
    #[serde(flatten)]
    pub details: serde_json::Map<String, serde_json::Value>,
}

impl Saved {
    pub fn read(file: &Path) -> Result<Self> {
        let damaged = || format!("{} is damaged; copy it again", file.display());
        let json: serde_json::Value =
            serde_json::from_str(&files::read_text(file, LIMIT_MIB)?).with_context(damaged)?;
        let format = json["format"].as_u64().with_context(damaged)?;
        ensure!(
            format == u64::from(FORMAT),
            "{} has format {format}, and this release reads format {FORMAT}; upgrade dissent",
            file.display()
        );
        serde_json::from_value(json).with_context(damaged)
    }

    /// The last result of each title.
    pub fn files(output: &Output) -> impl Iterator<Item = PathBuf> {
        let is_result = |file: &PathBuf| file.extension().is_some_and(|extension| extension == "json");
        dissent_subjects::files_of(&output.path(FOLDER)).filter(is_result).collect::<Vec<_>>().into_iter()
    }
}

impl Report {
    /// Saves the result for `dissent report`, if the command got as far as opening its output folder.
    pub fn keep(&self, title: Option<String>) -> Result<()> {
        let Some(title) = title.filter(|_| self.has_output) else { return Ok(()) };
        let name: String =
            title.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).take(60).collect();
        let file = self
            .out
            .join(FOLDER)
            .join(format!("{name}-{:08x}.json", xxhash_rust::xxh3::xxh3_64(title.as_bytes()) as u32));
        let mut json = serde_json::to_value(self)?;
        (json["format"], json["title"], json["ended"]) =
            (FORMAT.into(), title.into(), Timestamp::now().to_string().into());
        Ok(write_atomically(&file, &serde_json::to_vec(&json)?)?)
    }
}
