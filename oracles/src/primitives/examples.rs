//! Reads the published examples.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::input::Input;
use crate::outcome::Outcome;
use crate::primitive::Example;
use crate::spec::Spec;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Row {
    operation: String,
    input: Input,
    #[serde(with = "hex")]
    answer: Vec<u8>,
}

const FILES: &str = concat!(
    include_str!("examples.toml"),
    include_str!("pairing/examples.toml"),
    include_str!("ecdsa/examples.toml"),
    include_str!("ecdh/examples.toml"),
    include_str!("rsa/examples.toml"),
    include_str!("bignum/examples.toml"),
    include_str!("musig2/examples.toml"),
    include_str!("aead/examples.toml"),
    include_str!("cipher/examples.toml"),
    include_str!("password/examples.toml")
);

static ROWS: LazyLock<BTreeMap<String, Vec<Row>>> =
    LazyLock::new(|| toml::from_str(FILES).expect("tests read the examples"));

pub fn of(spec: &Spec) -> Vec<Example> {
    let example = |row: &Row| Example {
        case: row.input.to_case(spec, &row.operation, "plain").expect("tests read the examples"),
        answer: Outcome::ok(row.answer.clone()),
    };
    ROWS.get(&spec.name).into_iter().flatten().map(example).collect()
}
