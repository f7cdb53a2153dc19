//! Other people's test vectors coming in, and ours going out.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use dissent_oracles::{Caller, Case, Generator, Kind, Lead, Novelty, Outcome, PLAIN, Primitive};
use dissent_results::{Answer, Call, Deed, Fault, Finding, Note, Remark, Report, Step, Unit};
use dissent_subjects::process::interrupted;
use dissent_subjects::{Error, Flavour, files_of};
use serde_json::json;

use crate::campaign::{Lineup, Probes, Runner};
use crate::files;
use crate::output::Output;
use crate::wycheproof::{self, Vector};

const FILE_LIMIT_MIB: u64 = 64;
const INPUT_LIMIT_MIB: u64 = 1;
const MOST_INPUTS: usize = 100_000;
/// Vectors with a firm result that the search starts from.
const MOST_SEEDS: usize = 2048;
pub const CLASS: &str = "imported-vector";

pub enum Import {
    Raw(Vec<Vec<u8>>),
    Vectors { name: String, primitive: &'static str, vectors: Vec<Vector> },
}

impl Import {
    /// `primitives` are those of the run, one of which a file of vectors must be for.
    pub fn read(path: &Path, primitives: &[&'static dyn Primitive]) -> Result<Self> {
        if !path.is_dir() {
            let text = files::read_text(path, FILE_LIMIT_MIB)?;
            let read = wycheproof::read(&text, primitives);
            let (primitive, vectors) = read.with_context(|| format!("can't import {}", path.display()))?;
            return Ok(Import::Vectors { name: path.display().to_string(), primitive, vectors });
        }
        let files: Vec<_> = files_of(path).take(MOST_INPUTS + 1).collect();
        ensure!(
            (1..=MOST_INPUTS).contains(&files.len()),
            "{} must hold from 1 to {MOST_INPUTS} files",
            path.display()
        );
        let mut inputs = Vec::new();
        for file in files {
            ensure!(!interrupted(), Error::Interrupted);
            inputs.push(files::read(&file, INPUT_LIMIT_MIB)?);
        }
        Ok(Import::Raw(inputs))
    }

    /// For the search to start from. A raw input is tried as each operation's first field, and as one of our fuzzer's.
    pub fn inputs(&self, wanted: &dyn Primitive) -> Vec<Vec<u8>> {
        match self {
            Import::Raw(inputs) => inputs
                .iter()
                .flat_map(|input| Generator::inputs_for(wanted, input).into_iter().chain([input.clone()]))
                .collect(),
            Import::Vectors { primitive, .. } if *primitive != wanted.spec().name => Vec::new(),
            Import::Vectors { vectors, .. } => {
                // `check` holds each subject to every firm result, so the search needs only a spread of those.
                let firm = vectors.iter().filter(|vector| vector.expected.is_some());
                let open = vectors.iter().filter(|vector| vector.expected.is_none());
                let seeds = open.chain(firm.step_by(vectors.len().div_ceil(MOST_SEEDS).max(1)));
                seeds.take(2 * MOST_SEEDS).map(|vector| Generator::spell(&vector.case)).collect()
            }
        }
    }

    /// `None` if there is nothing to check on these subjects.
    pub fn unit(&self, lineup: &Lineup) -> Option<Unit> {
        let Import::Vectors { name, primitive, .. } = self else { return None };
        (*primitive == lineup.spec().name).then(|| Unit::new(Step::Import).part(name))
    }

    /// Holds each subject to the file's results.
    pub fn check(&self, lineup: &Lineup, output: &Output, report: &mut Report) -> Result<()> {
        let (Import::Vectors { name, vectors, .. }, Some(unit)) = (self, self.unit(lineup)) else {
            return Ok(());
        };
        let mut checker = Checker {
            lineup,
            output,
            file: name,
            probes: lineup.probes(Flavour::Plain),
            told: HashSet::new(),
        };
        let mut answered = HashSet::new();
        for vector in vectors {
            let Some(expected) = &vector.expected else { continue };
            for subject in lineup.accused() {
                if interrupted() {
                    report.ledger.fail(&unit, Fault::Interrupted);
                    return Ok(());
                }
                if checker.check(subject, vector, expected, report)? {
                    answered.insert(vector.case.wire());
                }
            }
        }
        if answered.is_empty() {
            report.ledger.fail(&unit, Fault::NoVectorAnswered);
        } else {
            report.ledger.ran(&unit, answered.len() as u64);
            report.note(Note::VectorsChecked { file: name.clone(), count: answered.len() });
        }
        Ok(())
    }
}

struct Checker<'a> {
    lineup: &'a Lineup<'a>,
    output: &'a Output,
    file: &'a str,
    probes: Probes<'a>,
    /// Subjects, ids and novelties of what has been described. A file may show one fault thousands of times.
    told: HashSet<(usize, String, Novelty)>,
}

impl Checker<'_> {
    /// Returns whether the subject answered.
    fn check(
        &mut self,
        subject: usize,
        vector: &Vector,
        expected: &Outcome,
        report: &mut Report,
    ) -> Result<bool> {
        let (lineup, case) = (self.lineup, &vector.case);
        let observed = self.probes.call(subject, case, PLAIN);
        self.probes.check()?;
        if !observed.is_answer() || observed == *expected {
            return Ok(observed.is_answer());
        }
        // A library may refuse what the specification leaves optional, such as an unusual nonce.
        let reading = lineup.judge.primitive.read(case);
        if [&observed, expected].iter().all(|it| reading.allows(lineup.judge.profile, it)) {
            return Ok(true);
        }
        let leads = lineup.judge.examine_one(case, subject, &mut self.probes).leads;
        let lead = leads.into_iter().find(|lead| lead.kind != Kind::Violation);
        let lead = lead.unwrap_or_else(|| contradicting_lead(subject, expected, observed));
        let id = lead.identity(&lineup.spec().name, lineup.spec().operation_of(case), "").id();
        if self.told.insert((subject, id, lead.novelty)) {
            let mut finding = describe(lineup, case, &lead, &mut self.probes);
            let (number, file) = (vector.number, self.file.to_owned());
            finding.remarks.insert(0, Remark::Vector { number, file, expected: expected.status });
            let is_told = |other: &Finding| {
                (&other.id, &other.subject) == (&finding.id, &finding.subject)
                    && other.status <= finding.status
            };
            if !report.findings.iter().any(is_told) {
                lineup.record(subject, finding, self.output, report)?;
            }
        }
        self.probes.check().map(|()| true)
    }
}

/// The subject answers as the model does, and the file says otherwise.
pub fn contradiction(
    lineup: &Lineup,
    subject: usize,
    case: &Case,
    expected: &Outcome,
    observed: Outcome,
) -> Finding {
    describe(
        lineup,
        case,
        &contradicting_lead(subject, expected, observed),
        &mut lineup.probes(Flavour::Plain),
    )
}

fn contradicting_lead(subject: usize, expected: &Outcome, observed: Outcome) -> Lead {
    Lead {
        subject,
        kind: Kind::Divergence,
        route: PLAIN,
        class: CLASS,
        expected: Some(expected.clone()),
        observed,
        breach: None,
        novelty: Novelty::New,
        breaks_profile: false,
    }
}

fn describe(lineup: &Lineup, case: &Case, lead: &Lead, probes: &mut Probes) -> Finding {
    let finding = lineup.describe(case, lead, probes);
    if lead.class == CLASS { Finding { deed: Some(Deed::ContradictsVector), ..finding } } else { finding }
}

/// A line of JSON for each distinct case on which the profile has one answer.
pub fn export(lineup: &Lineup, cases: Vec<Case>) -> String {
    let (spec, profile, mut seen) = (lineup.spec(), lineup.judge.profile, HashSet::new());
    let line = |case: &Case| {
        let (reading, Call { operation, input, .. }) =
            (lineup.judge.primitive.read(case), Call::of(spec, case));
        let expected = reading.expected(profile)?;
        let is_open =
            reading.allows(profile, &Outcome::decision(!expected.is_ok())) || !reading.is_repeatable();
        let (profile, class, expected) =
            (&spec.rules[profile].name, reading.class(), Answer::from(&expected));
        let line = json!({ "format": 1, "primitive": spec.name, "operation": operation, "profile": profile, "class": class, "input": input, "expected": expected });
        (!is_open).then(|| format!("{line}\n"))
    };
    cases.iter().filter_map(line).filter(|line| seen.insert(line.clone())).collect()
}
