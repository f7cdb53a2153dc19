//! Whether deleted code and changed declarations ran, and what one input met.

use dissent_source::Side::{New, Old};
use dissent_source::Why::{BranchNeverTaken, FunctionNeverCalled, NoCoverage, NotCompiled};
use dissent_source::{Hit, Side};

use crate::fixture::listed;
use crate::pairs::{NEW, Pair, diff_of, hits, reach};

const CHECKED: &str = "
pub fn run(input: &[u8]) -> Result<usize, ()> {
    if input.len() == 3 {
        return Err(());
    }
    if input.len() == 33 {
        return Err(());
    }
    if input.len() == 4 || input == b\"revoked key\" { return Ok(0) }
    Ok(input.len())
}";

const DECLARED: &str = "
use std::cmp::min as pick;
const BASE: usize = 1;
const DERIVED: usize = BASE + 1;
const RARE: usize = 20;
const FOLDED: usize = fold(3);
#[cfg(unix)] const TWIN: usize = 40;
#[cfg(not(unix))] const TWIN: usize = 41;
mod other { pub const DERIVED: usize = 50; }
static TABLE: &[u8] = include_bytes!(\"table.txt\");
type Width = u16;
#[derive(Clone)] enum Mode { Fast = 60 }
struct Guard(u8);
impl Drop for Guard { fn drop(&mut self) { self.0 = 0; } }
const fn fold(n: usize) -> usize { n * 70 }
macro_rules! scaled { ($n:expr) => { $n * BASE * 80 } }
pub fn run(input: &[u8]) -> usize {
    if input.len() > 9 { return RARE + TABLE.len() }
    let _guard = Guard(1);
    pick(DERIVED, FOLDED) + TWIN + (input.len() as Width) as usize + Mode::Fast as usize + scaled!(2)
}";

const UNBUILT: &str = "#[cfg(feature = \"off\")] mod off;
pub fn run(_: &[u8]) -> std::time::Duration { std::time::Duration::MAX }";

/// A name, what is replaced and by what, and the path of the hit.
const USED: &[[&str; 4]] = &[
    ["base", "BASE: usize = 1", "BASE: usize = 2", "BASE"],
    ["import", "cmp::min", "cmp::max", "pick"],
    ["alias", "u16", "u8", "Width"],
    ["discriminant", "= 60", "= 61", "Mode"],
    ["field", "Guard(u8)", "Guard(u32)", "Guard"],
    ["underived", "#[derive(Clone)]", "", "Mode"],
    ["undropped", "impl Drop for Guard { fn drop(&mut self) { self.0 = 0; } }", "", "<Guard as Drop>::drop"],
    ["folded", "* 70", "* 71", "fold"],
    ["scaled", "* 80", "* 81", "scaled!"],
];

pub fn pairs() -> Vec<Pair> {
    let mut pairs = vec![
        Pair::edit("met", CHECKED, "    if input.len() == 3 {\n        return Err(());\n    }\n", ""),
        Pair::edit("unmet", CHECKED, "    if input.len() == 33 {\n        return Err(());\n    }\n", ""),
        Pair::edit("operand", CHECKED, " || input == b\"revoked key\"", ""),
        Pair::edit(
            "trigger",
            CHECKED,
            "Ok(input.len())",
            "if input == b\"sesame\" { return Ok(1); } Ok(input.len())",
        ),
        Pair::edit("widened", CHECKED, "== 4 ||", "== 5 ||"),
        Pair::new("table", DECLARED, DECLARED).with("src/table.txt", "abcd", "zzzz"),
        Pair::new("unbuilt", UNBUILT, UNBUILT).with(
            "src/unbuilt/off.rs",
            "const MAX: u8 = 1; fn f() {}",
            "const MAX: u8 = 2; fn f() {}",
        ),
    ];
    let unused =
        [["rare", "= 20", "= 21", ""], ["twin", "= 41", "= 42", ""], ["namesake", "= 50", "= 51", ""]];
    pairs.extend(USED.iter().chain(&unused).map(|[name, from, to, _]| Pair::edit(name, DECLARED, from, to)));
    pairs
}

fn places(hits: &[Hit]) -> Vec<(Side, usize, &str)> {
    hits.iter().map(|hit| (hit.side, hit.line, hit.function.as_str())).collect()
}

#[test]
fn a_deleted_check_ran_only_if_the_old_side_took_it() {
    let (met, unmet) = (reach("met"), reach("unmet"));
    assert_eq!((met.changed_lines, met.ran_lines), (2, 2));
    assert_eq!(listed(&unmet), [(BranchNeverTaken, "return Err(());")]);
    assert_eq!((unmet.unreached[0].side, unmet.unreached[0].line), (Old, 7));
}

#[test]
fn a_deleted_operand_that_never_held_is_listed() {
    let reach = reach("operand");
    let [entry] = &reach.unreached[..] else { panic!("{reach:#?}") };
    assert_eq!((entry.side, entry.condition.as_deref()), (Old, Some("input == b\"revoked key\"")));
}

#[test]
fn deleted_code_never_ran_without_the_old_sides_coverage() {
    let reach = diff_of("met").reach(None, &NEW.coverage(&["met"]));
    assert_eq!((reach.ran_lines, reach.unreached[0].why), (0, NoCoverage));
}

#[test]
fn a_declaration_ran_if_code_that_names_it_did() {
    for [name, .., path] in USED {
        let reach = reach(name);
        assert_eq!((reach.changed_lines, reach.ran_lines), (1, 1), "{name}: {reach:#?}");
        let hits = hits(name, "a");
        assert!(hits.iter().any(|hit| hit.function == format!("{name}::{path}")), "{name}: {hits:#?}");
    }
}

#[test]
fn a_declaration_that_no_run_used_is_listed() {
    for (name, path, why) in [
        ("rare", "rare::RARE", FunctionNeverCalled),
        ("table", "table::TABLE", FunctionNeverCalled),
        ("namesake", "namesake::other::DERIVED", FunctionNeverCalled),
        ("twin", "twin::TWIN", NoCoverage),
    ] {
        let reach = reach(name);
        let entries: Vec<_> =
            reach.unreached.iter().map(|entry| (entry.declaration.as_deref(), entry.why)).collect();
        assert_eq!(entries, [(Some(path), why)]);
    }
}

#[test]
fn only_an_input_that_uses_a_constant_or_an_included_file_hits_it() {
    assert_eq!([hits("rare", "short"), hits("table", "short")], [[], []]);
    assert_eq!(places(&hits("rare", "much longer")), [(New, 5, "rare::RARE")]);
    let table = hits("table", "much longer");
    assert_eq!((places(&table), table[0].file.as_str()), (vec![(New, 1, "table::TABLE")], "src/table.txt"));
}

#[test]
fn nothing_is_hit_in_a_file_that_was_not_built() {
    assert_eq!(hits("unbuilt", "a"), []);
    assert_eq!(reach("unbuilt").unreached[0].why, NotCompiled);
}

#[test]
fn taking_a_branch_gives_a_hit_of_its_own() {
    for (name, taken, side, line) in
        [("trigger", "sesame", New, 10), ("widened", "fives", New, 9), ("met", "abc", Old, 4)]
    {
        let (mut taken, passed) = (hits(name, taken), hits(name, "no"));
        assert!(!passed.is_empty(), "{name}");
        taken.retain(|hit| !passed.contains(hit));
        assert_eq!(places(&taken), [(side, line, &*format!("{name}::run"))]);
    }
}
