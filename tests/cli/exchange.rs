//! What goes to other tools and comes from them: reports, vectors and workflows.

use dissent_oracles::{Input, Value as Field};
use serde_json::{Value, json};

use crate::support::{ADAPTED, Folder, GLANCE, is_installed, source, succeed, text};

const REPORTS: &str = "--sarif r/out.sarif --junit r/out.xml --summary r/out.md";
const NOISE: &str = r"\x1b[2J</failure>``` [link](x) {0} \u{202e}\u{7}";

/// A function whose panic message is full of markup.
fn noisy() -> Folder {
    let folder = Folder::new();
    folder.package("noisy", "noisy", "");
    folder.write(
        "noisy/src/lib.rs",
        format!("pub fn run(input: &[u8]) {{ assert!(input.len() != 2, \"{{}}\", \"{NOISE}\") }}"),
    );
    folder.project("noisy = { path = 'noisy' }");
    folder.dissent("init --adapter noisy --primitive bytes").exits(0);
    folder.replace("dissent/noisy.rs", "Err(Refusal::Unsupported)", "noisy::run(input); Ok(Vec::new())");
    folder
}

fn junit_counts(xml: &str) -> [usize; 2] {
    let document = roxmltree::Document::parse(xml).unwrap();
    ["failure", "error"].map(|tag| document.descendants().filter(|node| node.has_tag_name(tag)).count())
}

#[test]
fn markup_in_a_panic_stays_text_in_every_report() {
    let folder = noisy();
    folder.dissent(&format!("fuzz bytes {GLANCE} {REPORTS}")).exits(1);
    let [sarif, junit, summary] = ["sarif", "xml", "md"].map(|kind| folder.read(format!("r/out.{kind}")));
    assert_eq!(junit_counts(&junit), [1, 0]);
    assert!(summary.contains("\n````text\n") && summary.ends_with("\n````\n"), "{summary}");
    let result = &serde_json::from_str::<Value>(&sarif).unwrap()["runs"][0]["results"][0];
    let message = text(&result["message"]["text"]);
    assert!(message.contains(r"\[link\](x) {{0}}"), "{message}");
    for report in [message, &junit, &summary] {
        assert!(report.contains("2J") && !report.contains(['\x1b', '\x07', '\u{202e}']), "{report}");
    }
    let line = result["locations"][0]["physicalLocation"]["region"]["startLine"].as_u64().unwrap() as usize;
    assert_eq!(
        folder.read("Cargo.lock").lines().skip(line - 2).take(2).collect::<Vec<_>>(),
        ["name = \"noisy\"", "version = \"1.0.0\""]
    );
}

#[test]
fn reports_are_written_on_an_error_and_none_reads_as_a_pass() {
    let folder = Folder::new();
    folder.dissent(&format!("fuzz base64 --subject nothing {REPORTS}")).exits(2);
    assert_eq!(junit_counts(&folder.read("r/out.xml")), [0, 1]);
    let sarif: Value = serde_json::from_str(&folder.read("r/out.sarif")).unwrap();
    assert_eq!(sarif["runs"][0]["invocations"][0]["executionSuccessful"], false);
    assert!(
        folder.read("r/out.md").contains("**ERROR") && folder.read("r/out.md").contains("unknown library")
    );
}

/// A file of our own in Wycheproof's format: RFC 8032's second example, whole and with another message.
fn vectors(results: [&str; 2]) -> String {
    let primitive = dissent_oracles::primitive("ed25519").unwrap();
    let example =
        primitive.examples().into_iter().filter(|example| example.case.operation() == 2).nth(1).unwrap();
    let input = Input::of(primitive.spec(), &example.case).0;
    let field =
        |name: &str| if let Field::Word(hex) = &input[name] { hex.to_uppercase() } else { unreachable!() };
    let test = |id: u32, message: String, result: &str| json!({ "tcId": id, "msg": message, "sig": field("signature"), "result": result });
    let tests = [test(1, field("message"), results[0]), test(2, "00".to_owned(), results[1])];
    let file = json!({ "algorithm": "EDDSA", "testGroups": [{ "publicKey": { "curve": "edwards25519", "pk": field("public_key") }, "tests": tests }] });
    format!("\u{feff}{file:#}").replace('\n', "\r\n")
}

#[test]
#[ignore = "ci: takes several seconds"]
fn imported_vectors_are_checked_against_their_results() {
    let (folder, fuzz) =
        (Folder::new(), "fuzz ed25519 --subject ed25519-compact --runs 20 --no-corpus --import v.json");
    folder.write("v.json", vectors(["valid", "invalid"]));
    folder.dissent(fuzz).exits(0).entry("notes", json!("Checked 2 vectors*"));
    folder.write("v.json", vectors(["valid", "valid"]));
    let run = folder.dissent(fuzz).exits(1);
    let finding = run
        .finding(json!({ "class": "imported-vector", "input": { "message": "00" }, "remark": "Test 2 of*" }));
    folder.dissent(&format!("replay {}", text(&finding["id"]))).exits(1);

    folder.dissent("fuzz base64 --import v.json").errs_with(&["tests of ed25519"]);
    std::fs::File::create(folder.path("v.json")).unwrap().set_len(1 << 30).unwrap();
    folder.dissent(fuzz).errs_with(&["over the limit of 64 MiB"]);
}

#[test]
fn a_raw_input_is_tried_and_the_cases_are_exported_with_their_answers() {
    let (folder, fuzz) = (Folder::new(), "fuzz base64 --subject data-encoding --seed 1 --runs 8 --no-corpus");
    folder.dissent(fuzz).exits(0).has_no(json!({ "class": "concatenated" }));
    folder.write("inputs/one", "QQ==Qg==");
    folder
        .dissent(&format!("{fuzz} --import inputs --export cases.jsonl"))
        .exits(0)
        .finding(json!({ "class": "concatenated" }));
    let lines: Vec<Value> =
        folder.read("cases.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let answer = |text: &str| {
        &lines.iter().find(|line| line["input"]["text"] == hex::encode(text)).unwrap()["expected"]
    };
    assert_eq!(
        [answer("QQ==Qg=="), answer("Zm8=")],
        [&json!({ "status": "rejected" }), &json!({ "status": "ok", "hex": "666f" })]
    );
}

#[test]
#[ignore = "releases: builds old releases"]
fn the_draft_for_cargo_vet_is_toml_under_a_criterion_of_our_own() {
    let (code, draft, _) =
        Folder::new().dissent_text(&format!("audit base64 0.13.0 0.13.1 {GLANCE} {ADAPTED} --vet-draft"));
    let audits: toml::Table = draft.parse().unwrap();
    let entry = &audits["audits"]["base64"][0];
    assert_eq!((code, entry["delta"].as_str()), (0, Some("0.13.0 -> 0.13.1")));
    assert!(
        audits["criteria"].get(entry["criteria"].as_str().unwrap()).is_some() && !draft.contains("safe-to")
    );
}

#[test]
#[ignore = "ci: needs actionlint"]
fn our_workflows_and_those_that_init_writes_pass_actionlint() {
    if !is_installed("actionlint") {
        return;
    }
    let folder = Folder::new();
    folder.project("");
    folder.commit();
    folder.dissent("init --workflows").exits(0);
    assert!(folder.read(".github/workflows/dissent-audit.yml").contains("dissent audit --base"));
    succeed(&mut folder.program("actionlint", ""));
    succeed(folder.program("actionlint", "").current_dir(source("")));
}

#[test]
#[ignore = "ci: needs check-jsonschema"]
fn sarif_fits_its_schema() {
    if !is_installed("check-jsonschema") {
        return;
    }
    let folder = noisy();
    folder.dissent(&format!("fuzz bytes {GLANCE} {REPORTS}")).exits(1);
    // This crate carries the published schema.
    let metadata = succeed(
        folder.program(env!("CARGO"), "metadata --locked --format-version 1").current_dir(source("")),
    );
    let metadata: Value = serde_json::from_str(&metadata).unwrap();
    let package = metadata["packages"]
        .as_array()
        .unwrap()
        .iter()
        .find(|package| package["name"] == "serde-sarif")
        .unwrap();
    let schema = std::path::Path::new(text(&package["manifest_path"])).with_file_name("src/schema.json");
    succeed(
        folder.program("check-jsonschema", "r/out.sarif --regex-variant nonunicode --schemafile").arg(schema),
    );
}

#[test]
#[ignore = "heavy: builds libraries of other families"]
fn vectors_of_an_aead_and_of_hmac_are_checked_too() {
    let zeros = |count: usize| "00".repeat(count);
    // The first test case of the GCM paper, and the first ten bytes of HMAC-SHA-1 on no message with no key.
    let sealed = json!({ "key": zeros(16), "iv": zeros(12), "aad": "", "msg": "", "ct": "", "tag": "58e2fccefa7e3061367f1d57a4e7455a" });
    let tagged = json!({ "key": "", "msg": "", "tag": "fbdb1d1b18aa6c08324b" });
    for (algorithm, run, mut test) in
        [("AES-GCM", "aead --subject aes-gcm", sealed), ("HMACSHA1", "hmac-sha1 --subject hmac", tagged)]
    {
        for (result, code) in [("valid", 0), ("invalid", 1)] {
            let folder = Folder::new();
            (test["tcId"], test["result"]) = (json!(1), json!(result));
            folder.write(
                "v.json",
                json!({ "algorithm": algorithm, "testGroups": [{ "tests": [test] }] }).to_string(),
            );
            let run = folder.dissent(&format!("fuzz {run} --seed 1 --runs 100 --import v.json")).exits(code);
            run.entry("notes", json!("Checked 1 vector*"));
        }
    }
}
