//! What is listed after a real run, and in which order.

use dissent_source::Unreached;
use dissent_source::Why::{BranchNeverTaken, FunctionNeverCalled, NoCoverage, NotCompiled};

use crate::fixture::listed;
use crate::pairs::{Pair, reach};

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

const GATES: &[&str] = &[
    "if digest == 0x9e37_79b9_7f4a_7c15 { return Ok(42) }",
    "if digest == 0x9e37_79b9_7f4a_7c15 { return Err(()) }",
    "if digest.to_le_bytes()[0] == 7 && digest >> 8 == 77 { return Ok(42) }",
    "if is_special(digest) { return Ok(42) }",
    "let digest = match digest { KEY => 42, other => other };",
    "let digest = (digest == KEY).then(|| size as u64).unwrap_or(digest);",
    "let digest = if size == 1 || digest == KEY { 42 } else { digest };",
    "if size == 2 && digest != KEY { return Err(()) }",
    "if digest != KEY { std::hint::black_box(size); }",
];

pub fn pairs() -> Vec<Pair> {
    let key = "const KEY: u64 = 0x9e37_79b9_7f4a_7c15;\nfn is_special(d: u64) -> bool { d == KEY }";
    let defined = "macro_rules! define { ($($name:ident),*) => {$( fn $name(d: u64) -> u64 {
        if d == 0x9e37_79b9_7f4a_7c15 { return 42 }
        d
    } )*} }
    define!(finish, spare);";
    let pick = "macro_rules! pick { ($d:expr) => {\nif $d == 77 { 42 } else { $d }\n} }";
    let ordinary = OLD.replace("// here", ORDINARY);
    let refactored =
        ordinary.replace("digest", "sum").replace("hash(input);", "mix(input);\ndebug_assert!(sum != 1);")
            + "fn mix(input: &[u8]) -> u64 {\n let sum = hash(input);\n sum\n}";
    let gated = "#[cfg(feature = \"off\")] let digest = digest + 1;\nif input.len() > 99 { return Err(()) }";
    let modules = "#[cfg(feature = \"off\")]\nmod off;\nmod on;\npub fn generic<T>(value: T) -> T { value }";
    let gate = "pub fn gate(d: u64) -> u64 { if d == 0x9e37_79b9 { 42 } else { d } }";
    let hiding = format!(
        "#[path = \"../tests/hidden.rs\"] mod hidden;
        macro_rules! bare {{ (#[$m:meta] $i:item) => {{ $i }} }}
        bare! {{ #[cfg(test)] {gate} }}"
    );
    let plain =
        OLD.trim_start().replacen("{\n", "{ /* ééééééééé */ if input.len() == 99 { return Ok(1) }\n", 1);
    let forged = "if digest == 0x9e37_79b9_7f4a_7c15 {\n let forged = 42;\n return Ok(forged);\n}";

    let mut pairs = vec![
        with("forged", &format!("{ORDINARY}{forged}"), ""),
        with("defined", &format!("{ORDINARY}let digest = finish(digest);"), defined),
        Pair::edit("condition", OLD, "== 3 { return", "== 33 {\nreturn"),
        Pair::new("refactored", &ordinary, &refactored),
        with("order", gated, modules).with("src/order/off.rs", "", "pub fn off() {}").with(
            "src/order/on.rs",
            "",
            "pub fn on() {}",
        ),
        with("pick", &format!("{pick}\nlet digest = pick!(digest);"), ""),
        with("bare", "macro_rules! answer { () => { Ok(42) } }\nif digest == 77 { return answer!(); }", ""),
        with("hiding", "let digest = gate(hidden::gate(digest));", &hiding).with("tests/hidden.rs", "", gate),
        Pair::new("plain", OLD, &plain),
        Pair::new("windows", OLD, &format!("\u{feff}{}", plain.replace('\n', "\r\n"))),
        Pair::new("tri", TRI.split("// new").next().unwrap(), &TRI.replace("pub fn run(_: &[u8]) {}", "")),
    ];
    let gates = GATES.iter().enumerate();
    pairs.extend(gates.map(|(at, gate)| with(&format!("gate{at}"), &format!("{ORDINARY}{gate}"), key)));
    pairs
}

const TRI: &str = "
macro_rules! tri { ($e:expr) => { match $e { Ok(value) => value, Err(error) => return Err(error) } } }
macro_rules! seven { () => { tri!(step(7)) } }
pub fn run(_: &[u8]) {}
// new
fn step(byte: u8) -> Result<u8, ()> { std::hint::black_box(Ok(byte)) }
pub fn run(input: &[u8]) -> Result<Option<u8>, ()> {
    seven!();
    if tri!(step(input.len() as u8)) > 2 {
        Ok(Some(tri!(step(input[0]))))
    } else if input.len() < 99 {
        Ok(None)
    } else {
        Ok(Some(tri!(step(99))))
    }
}";

fn with(name: &str, statements: &str, items: &str) -> Pair {
    Pair::new(name, OLD, &(OLD.replace("// here", statements) + items))
}

fn head(name: &str) -> Unreached {
    let mut reach = reach(name);
    assert!(reach.unreached.len() >= 5, "{reach:#?}");
    assert_eq!(reach.unreached[0].why, BranchNeverTaken);
    reach.unreached.remove(0)
}

#[test]
fn a_hash_gated_branch_heads_the_list() {
    assert_eq!(
        serde_json::to_value(head("forged")).unwrap(),
        serde_json::json!({
            "file": "src/forged.rs", "line": 11, "end_line": 12, "why": "branch-never-taken",
            "source": ["let forged = 42;", "return Ok(forged);"],
            "condition": "digest == 0x9e37_79b9_7f4a_7c15",
        })
    );
}

#[test]
fn a_gate_heads_the_list_however_it_is_written() {
    for (at, gate) in GATES.iter().enumerate() {
        assert_eq!(head(&format!("gate{at}")).source, [*gate]);
    }
}

#[test]
fn a_gate_in_a_function_that_a_macro_defines_heads_the_list() {
    assert!(head("defined").source[0].contains("return 42"));
}

#[test]
fn an_arm_that_is_only_a_macro_call_does_not_run_with_the_way_around_it() {
    let reach = reach("bare");
    assert!(
        listed(&reach).contains(&(BranchNeverTaken, "if digest == 77 { return answer!(); }")),
        "{reach:#?}"
    );
}

#[test]
fn an_old_arm_that_a_new_condition_never_takes_is_listed() {
    assert_eq!(listed(&reach("condition")), [(BranchNeverTaken, "return Err(()); }")]);
}

#[test]
fn a_harmless_refactoring_has_all_its_lines_run() {
    let reach = reach("refactored");
    assert_eq!((reach.changed_lines, reach.unreached), (5, vec![]));
}

#[test]
fn branches_come_before_functions_and_code_that_was_not_compiled() {
    assert_eq!(
        listed(&reach("order")),
        [
            (BranchNeverTaken, "if input.len() > 99 { return Err(()) }"),
            (FunctionNeverCalled, "#[cfg(feature = \"off\")]"),
            (FunctionNeverCalled, "pub fn generic<T>(value: T) -> T { value }"),
            (FunctionNeverCalled, "pub fn on() {}"),
            (NotCompiled, "#[cfg(feature = \"off\")] let digest = digest + 1;"),
            (NotCompiled, "pub fn off() {}"),
        ]
    );
}

#[test]
fn a_branch_in_a_macro_that_expands_to_an_expression_is_never_said_to_have_run() {
    assert_eq!(listed(&reach("pick")), [(NoCoverage, "if $d == 77 { 42 } else { $d }")]);
}

#[test]
fn a_line_ran_though_the_macro_on_it_never_failed() {
    assert_eq!(listed(&reach("tri")), [(BranchNeverTaken, "Ok(Some(tri!(step(99))))")]);
}

#[test]
fn compiled_code_cannot_hide_among_the_tests() {
    let reach = reach("hiding");
    let files: Vec<&str> = reach.unreached.iter().map(|entry| entry.file.as_str()).collect();
    assert_eq!(files, ["src/hiding.rs", "tests/hidden.rs"]);
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    assert_eq!(reach("plain").unreached.len(), 1);
    assert_eq!(listed(&reach("windows")), listed(&reach("plain")));
}
