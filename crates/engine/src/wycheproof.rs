//! Reads a file of test vectors in Wycheproof's JSON format, as cases.

use anyhow::{Context, Result, ensure};
use dissent_oracles::wycheproof::{self, Test};
use dissent_oracles::{Case, Outcome, Primitive};
use dissent_subjects::Error;
use dissent_subjects::process::interrupted;
use serde::Deserialize;
use serde_json::Value as Json;

pub struct Vector {
    pub number: u64,
    pub case: Case,
    /// Absent where the file allows either answer.
    pub expected: Option<Outcome>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    algorithm: String,
    test_groups: Vec<Group>,
}

#[derive(Deserialize)]
struct Group {
    tests: Vec<PackedTest>,
    #[serde(flatten)]
    shared: Json,
}

/// A test's JSON, with no spaces. As a tree it would take ten times the memory, and a file has many.
#[derive(Deserialize)]
#[serde(from = "Json")]
struct PackedTest(Box<str>);

impl From<Json> for PackedTest {
    fn from(test: Json) -> Self {
        PackedTest(test.to_string().into())
    }
}

/// The file's primitive, which must be one of these, and its vectors.
pub fn read(text: &str, primitives: &[&'static dyn Primitive]) -> Result<(&'static str, Vec<Vector>)> {
    let file: File =
        serde_json::from_str(text).context("it is neither a folder nor in Wycheproof's JSON format")?;
    let algorithm = file.algorithm.to_lowercase();
    let (mut found, mut vectors) = (None, Vec::new());
    for group in &file.test_groups {
        for packed in &group.tests {
            ensure!(!interrupted(), Error::Interrupted);
            let fields: Json = serde_json::from_str(&packed.0)?;
            let number = fields["tcId"].as_u64().context("a test has no `tcId`")?;
            let test = Test { algorithm: &algorithm, group: &group.shared, fields: &fields };
            for call in wycheproof::calls(&test).with_context(|| format!("test {number}"))? {
                let name = &call.primitive;
                let primitive = primitives.iter().find(|primitive| primitive.spec().name == *name);
                let spec = primitive
                    .with_context(|| format!("it holds tests of {name}; run `dissent fuzz {name}` with it"))?
                    .spec();
                ensure!(
                    *found.get_or_insert(spec.name.as_str()) == spec.name,
                    "it holds tests of several primitives; split it"
                );
                let case = call.input.to_case(spec, call.operation, "plain");
                let case = case.with_context(|| format!("test {number}"))?;
                vectors.push(Vector { number, case, expected: call.expected });
            }
        }
    }
    Ok((found.context("it holds no test")?, vectors))
}
