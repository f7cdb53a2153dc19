//! Reads and writes the results in the output folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use dissent_results::{FORMAT, Saved};
use dissent_subjects::write_atomically;
use jiff::Timestamp;

use crate::files;
use crate::output::Output;

const FOLDER: &str = "results";
const LIMIT_MIB: u64 = 256;

pub fn read(file: &Path) -> Result<Saved> {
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

/// Saves the result for `dissent report`.
pub fn keep(out: &Path, title: &str, mut json: serde_json::Value) -> Result<()> {
    let name: String =
        title.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).take(60).collect();
    let file = out
        .join(FOLDER)
        .join(format!("{name}-{:08x}.json", xxhash_rust::xxh3::xxh3_64(title.as_bytes()) as u32));
    json["title"] = title.into();
    json["ended"] = Timestamp::now().to_string().into();
    Ok(write_atomically(&file, &serde_json::to_vec(&json)?)?)
}
