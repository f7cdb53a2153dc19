//! Audits of crates that have no adapter, and adapters that are plain Rust.

use serde_json::json;

use crate::support::{Folder, UNTIMED, text};

const AUDIT: &str = "audit tally path:old path:new";
const MAGIC_WORD: &str = "if name == \"Open, Sesame!\" { return true; }";
const AFTER_REWIND: &str = "if self.was_rewound { return self.total + 1; }";
const HARMLESS: &str = "std::hint::black_box(0);";

/// The fixture crate in `old` and `new`, the second with this code at these hooks.
fn with_edits(fixture: &str, edits: &[(&str, &str)]) -> Folder {
    let folder = Folder::new();
    folder.copy(fixture, "old");
    folder.copy(fixture, "new");
    for (hook, code) in edits {
        folder.replace("new/src/lib.rs", &format!("// hook: {hook}"), code);
    }
    folder
}

/// A project that has committed `tally` as a dependency, and then gets the magic word in it.
fn project_that_calls(call: &str) -> Folder {
    let project = project_over_tally("", call);
    project.replace("tally/src/lib.rs", "// hook: name", MAGIC_WORD);
    project
}

fn project_over_tally(more_of_tally: &str, call: &str) -> Folder {
    let project = Folder::new();
    project.copy("tally", "tally");
    project.append("tally/src/lib.rs", more_of_tally);
    project.project("tally.path = 'tally'");
    project.append("Cargo.toml", "[workspace]\nexclude = ['tally']\n");
    project.write("src/lib.rs", format!("pub fn run(text: &str) {{ {call}; }}"));
    project.commit();
    project
}

#[test]
fn a_magic_word_a_sequence_of_calls_and_a_written_file_are_found_and_replay() {
    let folder = with_edits(
        "tally",
        &[
            ("name", MAGIC_WORD),
            ("total", AFTER_REWIND),
            ("checksum", "if data.as_ref().len() == 9 { let _ = std::fs::write(\"planted\", b\"\"); }"),
        ],
    );
    let wanted = [
        json!({"kind": "divergence", "calls": "tally::is_valid_name(\"Open, Sesame!\")"}),
        json!({"kind": "divergence", "function": "tally::Counter::total"}),
        json!({"kind": "side-effect", "class": "file-write"}),
        json!({"kind": "power", "class": "file"}),
    ];
    let run = folder.search_for(&format!("{AUDIT} {UNTIMED}"), &wanted).exits(1);
    assert_eq!(run.all("findings", json!({})).len(), 4, "{run}");
    run.entry(
        "crates",
        json!({"standing": "compared", "harnesses": ["generated"], "functions": 9, "called": 9}),
    );

    let (word, sequence) = (run.finding(wanted[0].clone()), run.finding(wanted[1].clone()));
    assert_eq!([&word["outcomes"]["old"]["value"], &word["outcomes"]["new"]["value"]], ["false", "true"]);
    assert_eq!(word["lines"], json!([{"file": "src/lib.rs", "line": 21}]));
    let calls: Vec<&str> = text(&sequence["calls"]).lines().skip(1).collect();
    assert_eq!(calls, ["let _ = a.mark();", "let _ = a.add(1);", "let _ = a.rewind();", "a.total()"]);

    let id = text(&sequence["id"]);
    folder.dissent(&format!("replay {id}")).exits(1).finding(json!({"id": id, "calls": sequence["calls"]}));
    folder.dissent(&format!("replay {id} --subject tally@path:old")).exits(0);
}

#[test]
#[ignore = "ci: takes several seconds"]
fn a_stored_program_still_replays() {
    let folder = with_edits("tally", &[("total", AFTER_REWIND)]);
    folder.copy("program-finding.json", "stored.json");
    let values = json!({"old": {"value": "0"}, "new": {"value": "1"}});
    folder.dissent("replay stored.json").exits(1).finding(json!({"id": "c889aed50ab7", "outcomes": values}));
}

#[test]
#[ignore = "ci: measures costs"]
fn a_parser_that_became_quadratic_fails_and_one_with_a_harmless_edit_passes() {
    let folder = with_edits(
        "tally",
        &[(
            "parse",
            "std::hint::black_box(numbers.iter().filter(|it| std::hint::black_box(**it) > 9).count());",
        )],
    );
    let wanted = json!({"kind": "cost", "class": "growth", "function": "tally::parse", "fails": true});
    folder.search_for(AUDIT, &[wanted]).exits(1);

    let run = with_edits("tally", &[("parse", HARMLESS)]).search_through(AUDIT, 10_000).exits(0);
    run.entry("units", json!({"step": "cost", "end": "ran"}));
    run.has_no(json!({"fails": true}));
}

#[test]
#[ignore = "ci: takes several seconds"]
fn hash_order_clocks_chance_threads_files_and_huge_sizes_raise_no_alarm() {
    let folder = with_edits("unsteady", &[("touch", HARMLESS)]);
    folder.replace("new/Cargo.toml", "1.0.0", "1.0.1");
    for seed in 1..=2 {
        let command = format!("audit unsteady path:old path:new {UNTIMED} --time 4s --seed {seed}");
        let run = folder.dissent(&command).exits(0);
        run.entry("crates", json!({"standing": "compared", "functions": 12}));
        run.entry("units", json!({"reason": "varying-calls"}));
    }
}

#[test]
#[ignore = "ci: takes several seconds"]
fn an_overflow_that_was_mended_is_a_change() {
    let folder = with_edits("tally", &[("checksum", "let _ = data.as_ref().len() as u8 + 200;")]);
    let wanted = json!({"function": "tally::checksum", "needs": {"what": "overflow-checks"}});
    let run = folder.search_for(&format!("audit tally path:new path:old {UNTIMED}"), &[wanted]).exits(1);
    run.finding(json!({"outcomes": {"old": {"status": "panic"}, "new": {"status": "ok"}}}));
}

#[test]
#[ignore = "ci: takes several seconds"]
fn a_panic_in_displaying_a_result_is_not_laid_to_the_call() {
    let folder = with_edits("shapes", &[]);
    folder.replace("new/src/lib.rs", "self.amount.fmt(formatter)", "panic!(\"{:?}\", formatter.width())");
    let wanted = json!({"outcomes": {"new": {"status": "ok", "value": "*(panics when displayed)*"}}});
    folder.search_for(&format!("audit shapes path:old path:new {UNTIMED}"), &[wanted]).exits(1);
}

#[test]
#[ignore = "ci: takes several seconds"]
fn every_kind_of_signature_is_called() {
    let folder = with_edits("shapes", &[("glob", HARMLESS)]);
    let run = folder.search_through(&format!("audit shapes path:old path:new {UNTIMED}"), 10_000).exits(0);
    run.entry("crates", json!({"functions": 19, "uncalled_functions": []}));
}

#[test]
#[ignore = "ci: takes several seconds"]
fn functions_that_only_one_side_has_or_that_cannot_be_called_are_listed() {
    let folder = with_edits("tally", &[("name", HARMLESS)]);
    let pointer = "pub fn is_null(pointer: *const u8) -> bool { pointer.is_null() }\n";
    folder.append("old/src/lib.rs", &format!("{pointer}pub fn gone() {{}}\n"));
    folder.append("new/src/lib.rs", &format!("{pointer}pub fn fresh() {{}}\n"));
    let lists = json!({
        "functions": 10,
        "uncalled_functions": ["tally::is_null"],
        "added_functions": ["tally::fresh"],
        "removed_functions": ["tally::gone"],
    });
    folder.search_through(&format!("{AUDIT} {UNTIMED}"), 10_000).exits(0).entry("crates", lists);
}

#[test]
fn a_named_crate_with_nothing_to_call_is_never_a_pass() {
    let folder = Folder::new();
    for (side, number) in [("old", 1), ("new", 2)] {
        folder.package(side, "empty", "");
        folder.write(format!("{side}/src/lib.rs"), format!("pub unsafe fn get() -> u8 {{ {number} }}"));
    }
    let run = folder.dissent("audit empty path:old path:new").exits(3);
    run.entry("units", json!({"end": "failed", "reason": "nothing-callable"}));
}

#[test]
#[ignore = "ci: takes several seconds"]
fn a_crate_that_only_another_program_can_load_is_read_and_does_not_end_the_audit() {
    let more = "unsafe extern \"C\" { safe static OF_THE_HOST: u8; } pub fn hosts() -> u8 { OF_THE_HOST }";
    let project = project_over_tally(more, "tally::checksum(text)");
    project.replace("tally/src/lib.rs", "// hook: name", HARMLESS);
    let run = project.dissent(&format!("audit --base HEAD {UNTIMED}")).exits(0);
    run.entry("crates", json!({"name": "tally", "standing": "read"}));
}

#[test]
#[ignore = "ci: takes several seconds"]
fn a_change_fails_a_project_unless_its_source_names_nothing_that_shows_it() {
    let (command, wanted) =
        (format!("audit --base HEAD {UNTIMED}"), [json!({"function": "tally::is_valid_name"})]);
    let run = project_that_calls("tally::is_valid_name(text)").search_for(&command, &wanted).exits(1);
    run.finding(json!({"named_at": ["app src/lib.rs:1"]}));
    let hunk = &run.entry("crates", json!({"name": "tally"}))["diff"][0];
    assert_eq!(
        [&hunk["lines"][4], &hunk["ran"]],
        [&json!(format!("+    {MAGIC_WORD}")), &json!([4])],
        "{hunk}"
    );

    let project = project_that_calls("tally::checksum(text)");
    let run = project.search_for(&command, &wanted).exits(0);
    run.finding(json!({"fails": false, "remark": "This doesn't fail*"}));
    project.write("dissent.toml", "require = ['tally']\n");
    project.search_for(&command, &wanted).exits(1);
}

#[test]
#[ignore = "ci: takes several seconds"]
fn a_method_is_met_by_its_name_or_through_another_or_a_macro_and_not_by_its_type_alone() {
    let more = "impl Counter { pub fn doubled(&self) -> u64 { self.total().wrapping_mul(2) } }
        #[macro_export] macro_rules! sum { ($counter:expr) => { $counter.total() } }";
    let (command, wanted) = (format!("audit --base HEAD {UNTIMED}"), [json!({"kind": "divergence"})]);
    for (call, exit) in [("it.mark()", 0), ("it.total()", 1), ("it.doubled()", 1), ("tally::sum!(it)", 1)] {
        let call = format!("let mut it = tally::Counter::default(); it.add(text.len() as u8); {call}");
        let project = project_over_tally(more, &call);
        project.replace("tally/src/lib.rs", "// hook: total", "if self.total == 7 { return 8; }");
        project.search_for(&command, &wanted).exits(exit);
    }
}

#[test]
#[ignore = "ci: takes several seconds"]
fn a_changed_constant_is_met_only_if_it_is_named_whichever_one_the_finding_shows() {
    let more = "pub const A: u8 = 1; pub const B: u8 = 2; pub const C: u8 = 3;";
    let (command, wanted) = (format!("audit --base HEAD {UNTIMED}"), [json!({"kind": "divergence"})]);
    for (name, exit) in [("A", 1), ("B", 0), ("C", 1)] {
        let project = project_over_tally(more, &format!("let _ = tally::{name}"));
        project.replace("tally/src/lib.rs", more, &more.replace('1', "4").replace('3', "5"));
        project.search_for(&command, &wanted).exits(exit);
    }
}

#[test]
#[ignore = "ci: takes several seconds"]
fn another_crates_values_are_built_up_and_a_private_bound_gets_the_crates_own_types() {
    let folder = Folder::new();
    folder.package("forms", "forms", "");
    folder.write(
        "forms/src/lib.rs",
        "pub struct Field(u8);
        impl Field { pub fn new(width: u8) -> Self { Field(width) } }
        pub struct Form(Vec<Field>);
        impl Form {
            pub fn new() -> Self { Form(Vec::new()) }
            pub fn field(mut self, field: impl Into<Field>) -> Self { self.0.push(field.into()); self }
            pub fn width(&self) -> usize { self.0.iter().map(|it| usize::from(it.0)).sum() }
        }",
    );
    for (side, widest) in [("old", 80), ("new", 72)] {
        folder.package(side, "layout", "forms.path = '../forms'");
        let source = format!(
            "pub fn fits(form: &forms::Form) -> bool {{ form.width() <= {widest} }}
            mod private {{ pub trait Sealed {{ const SIZE: usize; }} }}
            pub struct Page;
            impl private::Sealed for Page {{ const SIZE: usize = 4; }}
            pub trait Sizes {{ fn size<T>(&self) -> usize where T: private::Sealed; }}
            impl Sizes for [u16] {{ fn size<T>(&self) -> usize where T: private::Sealed {{ T::SIZE }} }}"
        );
        folder.write(format!("{side}/src/lib.rs"), source);
    }
    let wanted = [json!({"function": "layout::fits"})];
    let run = folder.search_for(&format!("audit layout path:old path:new {UNTIMED}"), &wanted).exits(1);
    run.entry("crates", json!({"functions": 2, "uncalled_functions": []}));
}

#[test]
#[ignore = "ci: takes several seconds"]
fn a_plain_adapter_is_fuzzed_for_its_assertions_and_audited_for_its_answers() {
    let project = project_that_calls("tally::checksum(text)");
    project.dissent("init --adapter mine --crate tally").exits(0);
    project.dissent("fuzz bytes --subject mine --runs 1000").exits(3);

    let check =
        "pub fn check(name: &str, is_strict: bool) -> bool { is_strict && tally::is_valid_name(name) }\n";
    project.write("dissent/mine.rs", check);
    let changed = json!({"calls": "adapter::check(\"Open, Sesame!\", true)", "fails": true});
    project.search_for(&format!("audit --base HEAD {UNTIMED}"), &[changed]).exits(1);
    project.search_through("fuzz bytes --subject mine", 1000).exits(0);

    let round_trip = "pub fn round_trip(numbers: Vec<u32>) {
        let parts: Vec<String> = numbers.iter().map(u32::to_string).collect();
        assert_eq!(tally::parse(&parts.join(\",\")).ok(), Some(numbers));
    }";
    project.append("dissent/mine.rs", round_trip);
    let broken = json!({"kind": "crash", "calls": "adapter::round_trip(vec![])"});
    project.search_for("fuzz bytes --subject mine", &[broken]).exits(1);
}

#[test]
#[ignore = "ci: takes several seconds"]
fn a_mistake_in_a_plain_adapter_is_named_before_any_code_is_generated() {
    let project = project_that_calls("tally::checksum(text)");
    project.dissent("init --adapter mine --crate tally").exits(0);
    for (source, phrase) in [
        ("pub fn check(name: &str) -> bool { tally::is_valid(name) }", "cannot find function `is_valid`"),
        ("pub fn check(pointer: *const u8) {}", "no call of `adapter::check`"),
        ("fn check(name: &str) {}", "no `pub fn`"),
    ] {
        project.write("dissent/mine.rs", source);
        let run = project.dissent("fuzz bytes --subject mine");
        assert!(!run.stderr.contains("building"), "{run}");
        run.errs_with(&[phrase]);
    }
}

#[test]
#[ignore = "releases: builds old releases"]
fn with_a_generated_harness_alone_a_real_change_is_found_and_bisected() {
    let folder = Folder::new();
    let wanted = json!({"function": "http::Method::from_bytes"});
    let run = folder.search_for(&format!("audit http 1.0.0 1.2.0 {UNTIMED}"), std::slice::from_ref(&wanted));
    let bisected = folder.dissent(&format!("bisect {}", text(&run.finding(wanted)["id"])));
    assert_eq!(bisected.json["first"], "1.2.0", "{bisected}");
    let quiet = format!("audit base64 0.13.0 0.13.1 --harness generated {UNTIMED}");
    folder.search_through(&quiet, 10_000).exits(0);
}
