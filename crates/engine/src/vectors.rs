//! Other people's test vectors coming in, and ours going out.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use dissent_oracles::{Case, Generator, Kind, Lead, Novelty, Outcome, PLAIN, Panel, Primitive};
use dissent_results::{Answer, Call, Finding, Report, plural};
use dissent_subjects::{Flavour, files_of};
use serde_json::json;

use crate::campaign::Lineup;
use crate::files;
use crate::output::Output;
use crate::wycheproof::{self, Vector};

const FILE_LIMIT_MIB: u64 = 64;
const INPUT_LIMIT_MIB: u64 = 1;
const MOST_INPUTS: usize = 100_000;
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
        Ok(Import::Raw(files.iter().map(|file| files::read(file, INPUT_LIMIT_MIB)).collect::<Result<_>>()?))
    }

    /// For the search to start from. A raw input is tried as each operation's first field, and as one of our fuzzer's.
    pub fn inputs(&self, wanted: &dyn Primitive) -> Vec<Vec<u8>> {
        match self {
            Import::Raw(inputs) => inputs
                .iter()
                .flat_map(|input| Generator::inputs_for(wanted, input).into_iter().chain([input.clone()]))
                .collect(),
            Import::Vectors { primitive, vectors, .. } => vectors
                .iter()
                .filter(|_| *primitive == wanted.spec().name)
                .map(|vector| Generator::spell(&vector.case))
                .collect(),
        }
    }

    /// Holds each subject to the file's results. Where the model agrees with the file, the search has
    /// judged that case already, catalogue and all.
    pub fn check(&self, lineup: &Lineup, output: &Output, report: &mut Report) -> Result<()> {
        let Import::Vectors { name, primitive, vectors } = self else { return Ok(()) };
        if *primitive != lineup.spec().name {
            return Ok(());
        }
        let (mut probes, mut answered) = (lineup.probes(Flavour::Plain), HashSet::new());
        for (subject, vector) in
            lineup.accused().flat_map(|subject| vectors.iter().map(move |vector| (subject, vector)))
        {
            let observed = probes.call(subject, &vector.case, PLAIN);
            let Some(expected) = vector.expected.as_ref().filter(|_| observed.is_answer()) else { continue };
            answered.insert(vector.case.wire());
            // A library may refuse what the specification leaves optional, such as an unusual nonce.
            let reading = lineup.judge.primitive.read(&vector.case);
            if observed == *expected
                || [&observed, expected].iter().all(|it| reading.allows(lineup.judge.profile, it))
            {
                continue;
            }
            let leads = lineup.judge.examine_one(&vector.case, subject, &mut probes).leads;
            let mut finding = match leads.iter().find(|lead| lead.kind != Kind::Violation) {
                Some(lead) => lineup.describe(&vector.case, lead, &mut probes),
                None => contradiction(lineup, subject, &vector.case, expected, observed),
            };
            let said = format!("Test {} of {name} expects {}.", vector.number, expected.status.name());
            finding.remark =
                Some(finding.remark.map_or_else(|| said.clone(), |remark| format!("{said} {remark}")));
            if !report.findings.iter().any(|other| {
                (&other.id, &other.subject) == (&finding.id, &finding.subject)
                    && other.status <= finding.status
            }) {
                output.record(lineup.session, finding, lineup.reproduction(subject), report)?;
            }
        }
        match answered.len() {
            0 => report.gap(name, "no subject answered a test of it that has a firm result"),
            count => report.remark(format!("Checked {} from {name}.", plural(count, "vector"))),
        }
        probes.check()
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
    let (kind, novelty, expected) = (Kind::Divergence, Novelty::New, Some(expected.clone()));
    let lead = Lead {
        subject,
        kind,
        route: PLAIN,
        class: CLASS,
        expected,
        observed,
        breach: None,
        novelty,
        breaks_profile: false,
    };
    let explanation = "The subject answers as the profile does, and an imported file expects otherwise. Check the file, or choose the --profile that it was made for.";
    Finding {
        explanation: explanation.to_owned(),
        ..lineup.describe(case, &lead, &mut lineup.probes(Flavour::Plain))
    }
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
