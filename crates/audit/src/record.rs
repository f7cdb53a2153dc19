//! All that one job's search gave, in a form that a later audit can take up.

use std::collections::BTreeSet;

use anyhow::Result;
use dissent_engine::finding_file::FindingFile;
use dissent_engine::output::today;
use dissent_results::{
    End, Fault, Finding, Functions, Note, Remark, Report, Run, Unit, apply_acceptances, share_acceptances,
    undo_acceptances,
};
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::coverage::BothSides;

#[derive(Default, Serialize, Deserialize)]
pub struct Record {
    pub units: Vec<(Unit, End)>,
    pub notes: Vec<Note>,
    pub runs: Vec<Run>,
    pub findings: Vec<KeptFinding>,
    /// Present if the dependents' sources had a say in whether a finding fails.
    pub dependents: Option<DependentsRead>,
    /// A digest of the acceptances, if leads were left over. With more accepted, the search would go on to those.
    pub acceptances: Option<String>,
    /// For each of the crates that the job watched.
    #[serde(with = "packed")]
    pub coverage: Vec<BothSides>,
    pub called: BTreeSet<String>,
    pub functions: Option<Functions>,
}

#[derive(Serialize, Deserialize)]
pub struct DependentsRead {
    /// The harness's.
    pub methods: BTreeSet<String>,
    pub digest: String,
}

/// A finding's file with no acceptance applied, and what such a file leaves out.
#[derive(Serialize, Deserialize)]
pub struct KeptFinding {
    file: FindingFile,
    is_change: bool,
    kin: Option<String>,
    remarks: Vec<Remark>,
    texts_of_lines: Vec<String>,
    follow_from_versions: Vec<bool>,
}

impl KeptFinding {
    pub fn of(finding: &Finding, mut file: FindingFile) -> Self {
        file.finding = finding.clone();
        undo_acceptances(&mut file.finding);
        KeptFinding {
            is_change: finding.is_change,
            kin: finding.kin.clone(),
            remarks: file.finding.remarks.clone(),
            texts_of_lines: finding.lines.iter().map(|line| line.source.clone()).collect(),
            follow_from_versions: finding.sources.iter().map(|source| source.follows_from_versions).collect(),
            file,
        }
    }

    fn into_file(self) -> FindingFile {
        let mut file = self.file;
        let finding = &mut file.finding;
        (finding.is_change, finding.kin, finding.remarks) = (self.is_change, self.kin, self.remarks);
        finding.lines.iter_mut().zip(self.texts_of_lines).for_each(|(line, text)| line.source = text);
        for (source, follows) in finding.sources.iter_mut().zip(self.follow_from_versions) {
            source.follows_from_versions = follows;
        }
        file
    }
}

impl Record {
    /// Whether another search like it could do no better.
    pub fn is_worth_keeping(&self) -> bool {
        let fails = self.findings.iter().any(|it| it.file.finding.fails);
        self.units.iter().all(|(_, end)| !end.fails() || (fails && has_leads_left(end)))
    }

    pub fn has_leads_left(&self) -> bool {
        self.units.iter().any(|(_, end)| has_leads_left(end))
    }

    /// Enters its units and its notes in a report.
    pub fn account(&self, report: &mut Report) {
        self.units.iter().for_each(|(unit, end)| report.ledger.close(unit, end.clone()));
        self.notes.iter().for_each(|note| report.note(note.clone()));
    }

    /// Enters its searches and its findings, to which today's acceptances apply.
    pub fn replay(&mut self, context: Context, report: &mut Report) -> Result<()> {
        self.runs.iter().for_each(|run| report.add_run(Run { remembered: true, ..run.clone() }));
        let mut files: Vec<FindingFile> = self.findings.drain(..).map(KeptFinding::into_file).collect();
        let mut findings: Vec<&mut Finding> = files.iter_mut().map(|file| &mut file.finding).collect();
        let acceptances = &context.session.config.acceptances;
        findings.iter_mut().for_each(|finding| apply_acceptances(acceptances, finding, today()));
        share_acceptances(&mut findings);
        for mut file in files {
            context.session.reporter.word(&mut file.finding);
            context.output.save(file, report)?;
        }
        Ok(())
    }
}

fn has_leads_left(end: &End) -> bool {
    matches!(end, End::Failed(Fault::TooManyChanges))
}

/// Coverage is large, and its keys aren't strings, so it goes into JSON as one string.
mod packed {
    use serde::{Deserializer, Serializer, de, ser};

    use crate::coverage::BothSides;

    pub fn serialize<S: Serializer>(coverage: &[BothSides], serializer: S) -> Result<S::Ok, S::Error> {
        hex::serde::serialize(postcard::to_stdvec(coverage).map_err(ser::Error::custom)?, serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<BothSides>, D::Error> {
        let bytes: Vec<u8> = hex::serde::deserialize(deserializer)?;
        postcard::from_bytes(&bytes).map_err(de::Error::custom)
    }
}
