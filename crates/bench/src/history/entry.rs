//! One run in a history. Each is a file of its own that appears in one step, so two branches never
//! conflict, and a run that is killed harms no other. Every name here is a part of the published format.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use dissent_engine::files;
use dissent_engine::session::Session;
use dissent_subjects::{process, write_atomically};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;
const LIMIT_MIB: u64 = 64;

#[derive(Serialize, Deserialize)]
pub struct Entry {
    format: u32,
    pub time: Timestamp,
    pub commit: Option<String>,
    pub machine: Machine,
    /// The compiler, and what else of the system bears on a cost, each as it names itself.
    pub tools: Vec<String>,
    pub subjects: Vec<Made>,
    pub rows: Vec<Row>,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Machine {
    pub cpu: String,
    pub features: Vec<String>,
    pub cores: usize,
}

/// A subject, and what it was made of.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Made {
    /// With no version, so that it is the same after an upgrade.
    pub name: String,
    /// Words of the form `NAME@VERSION`, with any features and digest.
    pub crates: String,
}

/// One operation of one subject. Subjects are named by their positions.
#[derive(Serialize, Deserialize)]
pub struct Row {
    pub subject: usize,
    pub baseline: usize,
    pub primitive: String,
    pub operation: String,
    pub points: Vec<Reading>,
}

/// The size and the batch; the time in nanoseconds; the ratio, and its relative noise; the instructions.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Reading(pub Option<u32>, pub Option<u32>, pub f32, pub f32, pub f32, pub Option<u64>);

impl Entry {
    /// Of this run, with no measurement yet.
    pub fn now(session: &Session) -> Self {
        let first_line = |words: &[&str]| {
            let output = process::run(Command::new(words[0]).args(&words[1..])).ok()?;
            Some(
                String::from_utf8_lossy(&output.stdout)
                    .lines()
                    .next()
                    .filter(|_| output.status.success())?
                    .to_owned(),
            )
        };
        let system = [
            &["cc", "--version"][..],
            &["getconf", "GNU_LIBC_VERSION"],
            &["openssl", "version"],
            &["valgrind", "--version"],
        ];
        let own = [
            session.workshop.compiler().lines().next().unwrap_or_default().to_owned(),
            format!("dissent {}", env!("CARGO_PKG_VERSION")),
        ];
        Entry {
            format: FORMAT,
            time: Timestamp::now(),
            commit: first_line(&["git", "rev-parse", "--verify", "HEAD"]),
            machine: Machine {
                cpu: dissent_engine::cpu::model(),
                features: dissent_engine::cpu::features().into_iter().map(String::from).collect(),
                cores: std::thread::available_parallelism().map_or(1, usize::from),
            },
            tools: own.into_iter().chain(system.into_iter().filter_map(first_line)).collect(),
            subjects: Vec::new(),
            rows: Vec::new(),
        }
    }

    /// The files of a history, oldest first, as their names begin with their times.
    pub fn files(folder: &Path) -> Vec<PathBuf> {
        let is_entry = |file: &PathBuf| {
            let name = file.file_name().unwrap_or_default().as_encoded_bytes();
            name.first().is_some_and(u8::is_ascii_digit) && name.ends_with(b".json")
        };
        let mut files: Vec<PathBuf> = dissent_subjects::files_of(folder).filter(is_entry).collect();
        files.sort_by(|a, b| a.file_name().cmp(&b.file_name()));
        files
    }

    pub fn read(file: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        let text = files::read_text(file, LIMIT_MIB)?;
        let entry = serde_json::from_str::<Entry>(&text);
        let format = entry.as_ref().map_or_else(
            |_| serde_json::from_str(&text).map_or(FORMAT, |header: Header| header.format),
            |entry| entry.format,
        );
        ensure!(
            format == FORMAT,
            "it has format {format}, and this release reads format {FORMAT}; upgrade dissent"
        );
        let entry = entry.context("it is damaged; restore it or remove it")?;
        let is_sound = |row: &Row| {
            row.subject.max(row.baseline) < entry.subjects.len()
                && row
                    .points
                    .iter()
                    .all(|at| at.2.is_normal() && at.3.is_normal() && at.2.min(at.3) > 0.0 && at.5 != Some(0))
        };
        ensure!(entry.rows.iter().all(is_sound), "it holds an impossible value; restore it or remove it");
        Ok(entry)
    }

    pub fn write(&self, folder: &Path) -> Result<PathBuf> {
        let name = format!("{}-{:04x}.json", self.time.strftime("%Y/%Y%m%dT%H%M%S%3fZ"), fastrand::u16(..));
        let file = folder.join(name);
        write_atomically(&file, &[serde_json::to_vec(self)?, vec![b'\n']].concat())
            .context("can't add to the history")?;
        Ok(file)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    #[test]
    fn every_field_of_the_first_format_survives_a_read_and_a_write() {
        let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/format-1/history");
        let (files, copy) = (Entry::files(&stored), tempfile::tempdir().unwrap());
        assert_eq!(files.len(), 3);
        for file in files {
            let written = Entry::read(&file).unwrap().write(copy.path()).unwrap();
            assert_eq!(json_in(&written), json_in(&file));
        }
    }

    fn json_in(file: &Path) -> Value {
        serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap()
    }
}
