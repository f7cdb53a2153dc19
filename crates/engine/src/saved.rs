//! Reads and writes the results in the output folder.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use dissent_results::{FORMAT, Fault, Finding, Report, Saved, Step, Unit};
use dissent_subjects::{files_of, write_atomically};
use jiff::Timestamp;

use crate::files;
use crate::finding_file::FindingFile;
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

/// All that an output folder holds.
#[derive(Default)]
pub struct Contents {
    /// The last result of each title, newest first.
    pub results: Vec<Saved>,
    /// Stored findings that none of the results has.
    pub earlier: Vec<Finding>,
}

/// A file that can't be read fails its unit, and the rest are used.
pub fn read_folder(output: &Output, report: &mut Report) -> Contents {
    let mut results = read_each(&output.path(FOLDER), read, report);
    results.sort_by_key(|result| std::cmp::Reverse(result.ended));
    let mut earlier: Vec<Finding> = findings(output, report).into_iter().map(|file| file.finding).collect();
    earlier
        .retain(|old| results.iter().flat_map(|result| &result.findings).all(|finding| finding.id != old.id));
    Contents { results, earlier }
}

pub fn findings(output: &Output, report: &mut Report) -> Vec<FindingFile> {
    read_each(&output.path("findings"), FindingFile::read, report)
}

fn read_each<T>(folder: &Path, read: fn(&Path) -> Result<T>, report: &mut Report) -> Vec<T> {
    let mut all = Vec::new();
    for file in files_of(folder).filter(|file| file.extension() == Some("json".as_ref())) {
        let name = file.strip_prefix(folder.parent().unwrap_or(folder)).unwrap_or(&file);
        let unit = Unit::new(Step::Load).part(name.display());
        match read(&file) {
            Ok(item) => {
                all.push(item);
                report.ledger.ran(&unit, 1);
            }
            Err(error) => report.ledger.fail(&unit, Fault::error(error)),
        }
    }
    all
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
