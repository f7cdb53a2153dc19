//! From the fuzzer's bytes to the findings that the catalogue doesn't excuse.

use std::fmt;

use dissent_oracles::{
    Case, Examination, Generator, Input, Judge, Lead, Novelty, Outcome, Primitive, Role, catalogue,
};

use crate::linked::{Linked, Subject};

pub struct Harness {
    pub generator: Generator,
    pub subjects: Vec<Subject>,
    judge: Judge,
    linked: Linked,
}

/// A difference that the catalogue doesn't excuse. The case is not minimised, so its class, and with it
/// the id, may not be the one that `dissent fuzz` ends up with.
#[derive(Debug, PartialEq)]
pub struct Finding {
    pub id: String,
    description: String,
}

impl Harness {
    /// `differences` is the text of a catalogue file. Panics if it, or the primitive's name, is wrong.
    pub fn new(primitive: &str, subjects: Vec<Subject>, differences: &str) -> Self {
        let primitive = dissent_oracles::primitive(primitive).expect("the primitive exists");
        let spec = primitive.spec();
        let differences = catalogue::parse(differences).expect("the catalogue parses");
        let role = |subject: &Subject| Role {
            excuses: catalogue::excuses(&differences, spec, subject.library, subject.mode, &subject.version),
            ..Role::default()
        };
        Harness {
            // With everything on offer, `dissent replay` reads a crash file without knowing the subjects.
            generator: Generator::new(primitive, |_, _| true).expect("a primitive has an operation"),
            judge: Judge { primitive, profile: 0, roles: subjects.iter().map(role).collect() },
            linked: Linked::new(spec, &subjects),
            subjects,
        }
    }

    pub fn primitive(&self) -> &'static dyn Primitive {
        self.judge.primitive
    }

    /// Judges the case that one input of the fuzzer stands for.
    pub fn check(&self, input: &[u8]) -> Vec<Finding> {
        self.findings(&self.generator.case(input))
    }

    /// Judges the standard's examples. Builds for fuzzing set `cfg(fuzzing)`, under which some crates
    /// swap in fake cryptography, and the model shares its curve and hash crates with some subjects.
    pub fn check_known_answers(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for example in self.primitive().examples() {
            let expected = self.primitive().read(&example.case).expected(self.judge.profile);
            let is_right = expected.is_none_or(|expected| expected == example.answer);
            assert!(is_right, "in this build the model fails a published example");
            findings.extend(self.findings(&example.case));
        }
        findings
    }

    /// Every subject's answer to a case, and all that the judge holds against them, excused or not.
    pub fn examine(&self, case: &Case) -> Examination {
        let mut examination = Examination::default();
        self.judge.examine(case, &mut &self.linked, &mut examination);
        examination
    }

    fn findings(&self, case: &Case) -> Vec<Finding> {
        let examination = self.examine(case);
        let new = examination.leads.iter().filter(|lead| lead.novelty == Novelty::New);
        let later =
            self.judge.sequels(case, &examination).into_iter().flat_map(|sequel| self.findings(&sequel));
        new.map(|lead| self.finding(case, lead)).chain(later).collect()
    }

    fn finding(&self, case: &Case, lead: &Lead) -> Finding {
        let (spec, subject) = (self.primitive().spec(), &self.subjects[lead.subject]);
        let (operation, name) = (spec.operation_of(case), subject.name());
        let property = lead.breach.as_ref().map(|breach| format!(" of {}", breach.property));
        let description = format!(
            "{}{} in {name}@{}: {} {}, route {}, class {}\nexpected: {}\nobserved: {}\n{}",
            lead.kind.name(),
            property.unwrap_or_default(),
            subject.version,
            spec.name,
            operation.name,
            operation.route_name(lead.route),
            lead.class,
            lead.expected.as_ref().map_or_else(|| "any answer".to_owned(), describe),
            describe(&lead.observed),
            toml::to_string(&Input::of(spec, case)).expect("an input is a flat table"),
        );
        Finding { id: lead.identity(&spec.name, operation, &name).id(), description }
    }
}

impl Finding {
    /// Ends the process in the way that libFuzzer takes for a crash, if there is a finding.
    pub fn abort_on_any(findings: Vec<Finding>) {
        if !findings.is_empty() {
            findings.iter().for_each(|finding| eprintln!("{finding}"));
            std::process::abort();
        }
    }
}

/// ClusterFuzz groups crashes by stack, which is the same for every finding, unless a `FuzzerHash`
/// comes first. It blanks numbers that stand alone, as an id of digits would without its prefix.
impl fmt::Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Assertion failure: FuzzerHash=dissent_{}\n{}", self.id, self.description)
    }
}

fn describe(outcome: &Outcome) -> String {
    let (status, detail) = (outcome.status.name(), outcome.detail.escape_debug());
    format!("{status} {} {detail}", hex::encode(&outcome.bytes)).trim_end().to_owned()
}
