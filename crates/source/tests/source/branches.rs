//! What is listed after a real run, and in which order.

use dissent_source::Why::{BranchNeverTaken, FunctionNeverCalled, NoCoverage, NotCompiled};
use dissent_source::{Reach, Unreached};

use crate::fixture::{audit, folder, library, listed};

const OLD: &str = "
pub fn run(input: &[u8]) -> Result<u64, ()> {
    let digest = hash(input);
    // here
    if input.len() == 3 { return Err(()); }
    Ok(digest)
}
fn hash(input: &[u8]) -> u64 {
    input.iter().fold(7, |sum, &byte| sum.wrapping_mul(31) ^ u64::from(byte))
}
";

/// What an honest release might add, none of which the driver reaches.
const ORDINARY: &str = r#"
    if input.len() > 100_000 { return Err(()); }
    let size = u32::try_from(input.len()).map_err(|_| ())?;
    assert!(size < 100, "too long: {}", size + 1);
    for _ in 0..10 { if size > 64 { return Ok(1); } }
    match size { 0..8 => {} 99 => panic!("odd"), _ => unreachable!() }
"#;

fn with(statements: &str, items: &str) -> Reach {
    audit(&library(OLD), &library(&(OLD.replace("// here", statements) + items)))
}

fn head(planted: &str, items: &str) -> Unreached {
    let mut reach = with(&format!("{ORDINARY}{planted}"), items);
    assert!(reach.unreached.len() >= 5, "{reach:#?}");
    assert_eq!(reach.unreached[0].why, BranchNeverTaken);
    reach.unreached.remove(0)
}

#[test]
fn a_hash_gated_branch_heads_the_list() {
    let head = head("if digest == 0x9e37_79b9_7f4a_7c15 {\n let forged = 42;\n return Ok(forged);\n}", "");
    assert_eq!(
        serde_json::to_value(head).unwrap(),
        serde_json::json!({
            "file": "src/lib.rs", "line": 11, "end_line": 12, "why": "branch-never-taken",
            "source": ["let forged = 42;", "return Ok(forged);"],
            "condition": "digest == 0x9e37_79b9_7f4a_7c15",
        })
    );
}

#[test]
fn a_gate_heads_the_list_however_it_is_written() {
    for planted in [
        "if digest == 0x9e37_79b9_7f4a_7c15 { return Ok(42) }",
        "if digest == 0x9e37_79b9_7f4a_7c15 { return Err(()) }",
        "if digest.to_le_bytes()[0] == 7 && digest >> 8 == 77 { return Ok(42) }",
        "if is_special(digest) { return Ok(42) }",
        "let digest = match digest { KEY => 42, other => other };",
        "let digest = (digest == KEY).then(|| size as u64).unwrap_or(digest);",
        "let digest = if size == 1 || digest == KEY { 42 } else { digest };",
        "if size == 2 && digest != KEY { return Err(()) }",
        "if digest != KEY { std::hint::black_box(size); }",
    ] {
        let items = "const KEY: u64 = 0x9e37_79b9_7f4a_7c15;\nfn is_special(d: u64) -> bool { d == KEY }";
        assert_eq!(head(planted, items).source, [planted]);
    }
}

#[test]
fn a_gate_in_a_function_that_a_macro_defines_heads_the_list() {
    let items = "macro_rules! define { ($($name:ident),*) => {$( fn $name(d: u64) -> u64 {
        if d == 0x9e37_79b9_7f4a_7c15 { return 42 }
        d
    } )*} }
    define!(finish, spare);";
    assert!(head("let digest = finish(digest);", items).source[0].contains("return 42"));
}

#[test]
fn an_old_arm_that_a_new_condition_never_takes_is_listed() {
    let reach = audit(&library(OLD), &library(&OLD.replace("== 3 { return", "== 33 {\nreturn")));
    assert_eq!(listed(&reach), [(BranchNeverTaken, "return Err(()); }")]);
}

#[test]
fn a_harmless_refactoring_has_all_its_lines_run() {
    let old = OLD.replace("// here", ORDINARY);
    let new = old.replace("digest", "sum").replace("hash(input);", "mix(input);\ndebug_assert!(sum != 1);")
        + "fn mix(input: &[u8]) -> u64 {\n let sum = hash(input);\n sum\n}";
    let reach = audit(&library(&old), &library(&new));
    assert_eq!(reach, Reach { changed_lines: 5, ran_lines: 5, unreached: vec![] });
}

#[test]
fn branches_come_before_functions_and_code_that_was_not_compiled() {
    let statements =
        "#[cfg(feature = \"off\")]\nlet digest = digest + 1;\nif input.len() > 99 { return Err(()) }";
    let items = "#[cfg(feature = \"off\")]\nmod off;\nmod on;\npub fn generic<T>(value: T) -> T { value }";
    let new = folder(&[
        ("src/lib.rs", &(OLD.replace("// here", statements) + items)),
        ("src/off.rs", "pub fn off() {}"),
        ("src/on.rs", "pub fn on() {}"),
    ]);
    assert_eq!(
        listed(&audit(&library(OLD), &new)),
        [
            (BranchNeverTaken, "if input.len() > 99 { return Err(()) }"),
            (FunctionNeverCalled, "pub fn generic<T>(value: T) -> T { value }"),
            (FunctionNeverCalled, "pub fn on() {}"),
            (NotCompiled, "let digest = digest + 1;"),
            (NotCompiled, "pub fn off() {}"),
        ]
    );
}

#[test]
fn a_macro_that_expands_to_an_expression_is_never_said_to_have_run() {
    let definition = "macro_rules! pick { ($d:expr) => {\nif $d == 77 { 42 } else { $d }\n} }";
    let reach = with(&format!("{definition}\nlet digest = pick!(digest);"), "");
    assert_eq!(listed(&reach), [(NoCoverage, "if $d == 77 { 42 } else { $d }")]);
}

#[test]
fn compiled_code_cannot_hide_among_the_tests() {
    let gate = "pub fn gate(d: u64) -> u64 { if d == 0x9e37_79b9 { 42 } else { d } }";
    let library_text = OLD.replace("// here", "let digest = gate(hidden::gate(digest));")
        + "#[path = \"../tests/hidden.rs\"] mod hidden;\n"
        + "macro_rules! bare { (#[$m:meta] $i:item) => { $i } }\n"
        + &format!("bare! {{ #[cfg(test)] {gate} }}");
    let new = folder(&[("src/lib.rs", &library_text), ("tests/hidden.rs", gate)]);
    let reach = audit(&library(OLD), &new);
    let files: Vec<&str> = reach.unreached.iter().map(|entry| entry.file.as_str()).collect();
    assert_eq!(files, ["src/lib.rs", "tests/hidden.rs"]);
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    let new =
        OLD.trim_start().replacen("{\n", "{ /* ééééééééé */ if input.len() == 99 { return Ok(1) }\n", 1);
    let plain = audit(&library(OLD), &library(&new));
    assert_eq!(plain.unreached.len(), 1);
    assert_eq!(audit(&library(OLD), &library(&format!("\u{feff}{}", new.replace('\n', "\r\n")))), plain);
}
