//! `try` answers as the libraries do when they are called directly. The facts are in `tests/data`.

use dissent_oracles::{Case, Generator, Input, Primitive, primitive};
use serde::Deserialize;
use serde_json::json;

use crate::support::{Folder, source, try_command};

#[derive(Deserialize)]
struct Table {
    pinned: Vec<String>,
    older: Vec<String>,
    #[serde(rename = "row")]
    rows: Vec<Row>,
}

#[derive(Deserialize)]
struct Row {
    accepts: String,
    #[serde(default)]
    value: String,
    /// A row has either this, for base64, or a `name` and an `input`.
    text: Option<String>,
    #[serde(default)]
    name: String,
    #[serde(default)]
    input: Input,
}

#[derive(Clone, Copy)]
enum Columns {
    Pinned,
    Older,
}

impl Table {
    fn read(name: &str) -> Self {
        toml::from_str(&std::fs::read_to_string(source(&format!("tests/data/{name}.toml"))).unwrap()).unwrap()
    }

    /// The cells of a row that a `try` command contradicts.
    fn mismatches(&self, columns: Columns, row: &Row, command: &str) -> Vec<String> {
        let subjects = [&self.pinned, &self.older][columns as usize];
        let marks = row.accepts.split(' ').nth(columns as usize).unwrap();
        assert_eq!(marks.len(), subjects.len());
        let named: String = subjects.iter().map(|subject| format!(" --subject {subject}")).collect();
        let run = Folder::new().dissent(&format!("{command}{named}")).exits(0);
        let mismatch = |(subject, mark): (&String, char)| {
            let outcome = &run.json["outcomes"][subject];
            let agrees = match mark {
                '+' => *outcome == json!({"status": "ok", "hex": row.value}),
                _ => outcome["status"] == "rejected",
            };
            (!agrees).then(|| format!("{} {subject}: wanted {mark}, got {outcome} from {command}", row.name))
        };
        subjects.iter().zip(marks.chars()).filter_map(mismatch).collect()
    }

    #[track_caller]
    fn assert_holds(&self, columns: Columns, mut command: impl FnMut(&Row) -> String) {
        assert!(!self.rows.is_empty());
        let wrong: Vec<_> =
            self.rows.iter().flat_map(|row| self.mismatches(columns, row, &command(row))).collect();
        assert!(wrong.is_empty(), "{wrong:#?}");
    }
}

fn decode(row: &Row) -> String {
    format!("try base64 decode text=hex:{}", hex::encode(row.text.as_ref().unwrap()))
}

fn ed25519() -> &'static dyn Primitive {
    primitive("ed25519").unwrap()
}

fn signature(row: &Row) -> Case {
    row.input.to_case(ed25519().spec(), "verify", "plain").unwrap()
}

fn verify(row: &Row) -> String {
    try_command(ed25519().spec(), &signature(row))
}

#[test]
fn pinned_base64_decoders_answer_as_recorded() {
    Table::read("base64").assert_holds(Columns::Pinned, decode);
}

#[test]
#[ignore = "releases: builds old releases"]
fn older_base64_decoders_answer_as_recorded() {
    Table::read("base64").assert_holds(Columns::Older, decode);
}

#[test]
#[ignore = "releases: builds the Ed25519 libraries"]
fn pinned_ed25519_verifiers_answer_as_recorded() {
    Table::read("ed25519").assert_holds(Columns::Pinned, verify);
}

#[test]
#[ignore = "releases: builds old releases"]
fn older_ed25519_verifiers_answer_as_recorded() {
    Table::read("ed25519").assert_holds(Columns::Older, verify);
}

#[test]
#[ignore = "releases: builds the Ed25519 libraries"]
fn the_generators_own_signature_of_each_class_gets_the_recorded_answers() {
    let (spec, mut dice) = (ed25519().spec(), fastrand::Rng::with_seed(1));
    let verification = (spec.operation("verify").unwrap(), 0);
    let generator = Generator::new(ed25519(), |operation, route| (operation, route) == verification).unwrap();
    // A class leaves open which equations hold, and the model's rules between them settle that.
    let kind = |case: &Case| {
        let reading = ed25519().read(case);
        (reading.class(), (0..spec.rules.len()).map(|rule| reading.expected(rule)).collect::<Vec<_>>())
    };
    Table::read("ed25519").assert_holds(Columns::Pinned, |row| {
        let (wanted, mut input) = (kind(&signature(row)), [0; 128]);
        let mut cases = (0..100_000).map(|_| {
            let length = Generator::fresh(&mut input, &mut dice);
            generator.case(&input[..length])
        });
        let found = cases.find(|case| case.wire().len() < 1000 && kind(case) == wanted);
        try_command(spec, &found.unwrap_or_else(|| panic!("never generated: {}", row.name)))
    });
}

#[test]
fn a_field_is_text_hex_or_a_file_and_choices_reach_the_library() {
    let folder = Folder::new();
    folder.write("token", "-_8");
    for value in ["-_8", "hex:2d5f38", "file:token"] {
        let run = folder.dissent(&format!("try base64 decode text={value} alphabet=url padding=no")).exits(0);
        assert_eq!(run.json["outcomes"]["base64@0.23.1"], json!({"status": "ok", "hex": "fbff"}), "{run}");
    }
    let run = folder.dissent("try base64 decode text=-_8").exits(0);
    assert_eq!(run.json["outcomes"]["base64@0.23.1"]["status"], "rejected");
}
