//! The output folder. Every file in it appears in one step, so runs can share it or be killed.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use dissent_results::{Finding, Report, apply_acceptances};
use dissent_subjects::write_atomically;

use crate::files;
use crate::finding_file::{FindingFile, Reproduction};
use crate::session::Session;

const FORMAT: &str = "1";
/// The result of the last `fuzz` or `gate`.
pub const RESULT: &str = "report.json";
const MARKER: &str = "dissent-format";

pub struct Output(PathBuf);

impl Output {
    pub fn open(folder: &Path, report: &mut Report) -> Result<Self> {
        folder.clone_into(&mut report.out);
        let marker = folder.join(MARKER);
        if marker.exists() {
            let format = files::read_text(&marker, 1)?;
            ensure!(
                format.trim() == FORMAT,
                "{} has format {}, and this release reads format {FORMAT}; upgrade dissent, or choose another --out",
                folder.display(),
                format.trim()
            );
        } else {
            let written = write_atomically(&marker, format!("{FORMAT}\n").as_bytes());
            written.context("can't write the output folder; choose another with --out")?;
        }
        report.has_output = true;
        Ok(Output(folder.to_owned()))
    }

    /// A folder that some run has made.
    pub fn existing(folder: &Path) -> Result<Option<Self>> {
        folder.join(MARKER).exists().then(|| Self::open(folder, &mut Report::default())).transpose()
    }

    pub fn path(&self, part: &str) -> PathBuf {
        self.0.join(part)
    }

    /// The file that the user means by a path, or by an id.
    pub fn locate(folder: &Path, finding: &Path) -> Result<PathBuf> {
        let by_id = folder.join("findings").join(finding).with_extension("json");
        [finding.to_owned(), by_id].into_iter().find(|file| file.exists()).with_context(|| {
            let (finding, folder) = (finding.display(), folder.display());
            format!("there is no file {finding}, and no finding of that id in {folder}; give its path, or the --out that it was saved to")
        })
    }

    /// Saves a finding and adds it to the report, in place of an earlier one of that id and subject.
    pub fn record(
        &self,
        session: &Session,
        mut finding: Finding,
        reproduction: Reproduction,
        report: &mut Report,
    ) -> Result<()> {
        apply_acceptances(&session.config.acceptances, &mut finding, today());
        session.reporter.word(&mut finding);
        self.save(FindingFile::new(session, finding, reproduction, report.seed), report)
    }

    pub fn save(&self, mut file: FindingFile, report: &mut Report) -> Result<()> {
        let finding = &mut file.finding;
        let earlier = report.findings.iter().position(|other| {
            other.id == finding.id && other.versions == finding.versions && other.subject == finding.subject
        });
        // An earlier job has traced this one to its cause, and may have needed fewer features to show it.
        if earlier.is_some_and(|at| report.findings[at].change.is_some() && finding.calls.is_some()) {
            return Ok(());
        }
        // Two versions of one library can have one fault, and so one id.
        let name = match report.findings.iter().filter(|other| other.id == finding.id).count() {
            0 => format!("findings/{}.json", finding.id),
            others => format!("findings/{}-{}.json", finding.id, others + 1),
        };
        let path = earlier.and_then(|at| report.findings.remove(at).file).unwrap_or_else(|| self.path(&name));
        finding.file = Some(path.clone());
        report.findings.push(finding.clone());
        Ok(write_atomically(&path, &serde_json::to_vec_pretty(&file)?)?)
    }
}

/// In UTC, so that a team agrees on when an acceptance expires.
pub fn today() -> jiff::civil::Date {
    jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date()
}
