//! What counts as a change, with no run.

use dissent_source::{Coverage, Diff, Error, Reason, Why};

use crate::fixture::{diff, folder, library, listed};

const OLD: &str = "pub fn add(a: u32, b: u32) -> u32 { let sum = a.wrapping_add(b); sum.rotate_left(3) }\n";

fn reasons(diff: &Diff) -> Vec<(Reason, &str)> {
    diff.unmeasured().iter().map(|change| (change.reason, change.file.as_str())).collect()
}

/// Two releases that share `files`, and differ in one more.
fn edit(files: &[(&str, &str)], name: &str, old: &str, new: &str) -> Diff {
    diff(&folder(&[files, &[(name, old)]].concat()), &folder(&[files, &[(name, new)]].concat()))
}

#[test]
fn comments_lints_and_layout_are_no_change() {
    let old = format!("use a::b; use a::c as d;{OLD}");
    let new = "//! Sums.\n#![cfg_attr(docsrs, feature(doc_cfg))]\nuse a::{c as d, b};
        /// Adds.\n#[must_use] #[cfg_attr(unix, allow(unused))]\npub fn add(\n a: u32,\n b: u32,\n) -> u32 {
        // Wraps.\n let sum = a\n .wrapping_add(b,); /* Mixes. */\n sum.rotate_left(3)\n}";
    assert!(diff(&library(&old), &library(new)).is_same_code());
}

#[test]
fn no_difference_that_the_compiler_sees_is_the_same_code() {
    for (old, new) in [
        ("fn f() { let a = (b,); }", "fn f() { let a = (b); }"),
        ("fn f() { a && b }", "fn f() { a & &b }"),
        ("fn f() { g([{ a }, -b]) }", "fn f() { g([{ a } - b]) }"),
        ("fn f() { m!(a,) }", "fn f() { m!(a) }"),
        ("fn f() { if a { b(); } c(); }", "fn f() { if a { b(); c(); } }"),
        ("fn f() { debug_assert!(a) }", "fn f() { debug_assert!(b) }"),
        ("fn f() {}", "pub fn f() {}"),
        ("fn f() {}", "#[inline] fn f() {}"),
        ("fn f() {}", "#[cfg(test)] fn f() {}"),
        ("use a::*;", "use b::*;"),
        ("use a::T as _;", "use b::T as _;"),
        ("use a::b;", "#[cfg(unix)] use a::b;"),
        ("mod m { use a::b; }", "mod m {} use a::b;"),
        ("#![no_std]", ""),
        ("struct S { a: u8, b: u8 }", "struct S { b: u8, a: u8 }"),
        ("m! { #[cfg(test)] const A: u8 = 1; }", "m! { #[cfg(test)] const A: u8 = 2; }"),
        ("fn f( { // a", "fn f( { // b"),
        ("fn f() { try!(g()) +* }", "fn f() { try!(h()) +* }"),
    ] {
        let (before, after) = (library(old), library(new));
        assert!(!diff(&before, &after).is_same_code() && !diff(&after, &before).is_same_code(), "{old}");
        assert!(diff(&before, &library(old)).is_same_code(), "{old}");
    }
}

#[test]
fn what_was_removed_is_a_deletion_and_what_was_edited_is_not() {
    let old = "#[repr(u8)] enum E { A, B } const N: u8 = 1;
        fn f(e: E) -> u8 { check()?; match e { E::A => 1, _ => 2 } }";
    for removed in ["#[repr(u8)]", "check()?;", "E::A => 1,", "?", "const N: u8 = 1;"] {
        assert!(diff(&library(old), &library(&old.replace(removed, ""))).has_deletions(), "{removed}");
    }
    for (from, to) in [("u8)", "u16)"), ("check", "verify"), ("= 1", "= 2"), ("_ => 2", "E::B => 3")] {
        let diff = diff(&library(old), &library(&old.replace(from, to)));
        assert_eq!((diff.changed_lines(), diff.has_deletions()), (1, false), "{from}");
    }
}

#[test]
fn spelling_out_a_glob_changes_no_line() {
    let [glob, named, other] =
        ["a::*", "a::g", "b::g"].map(|path| library(&format!("use {path}; fn f() {{ g() }}")));
    assert_eq!(
        [diff(&glob, &named), diff(&named, &glob), diff(&glob, &other)].map(|diff| diff.changed_lines()),
        [0, 0, 1]
    );
}

#[test]
fn tests_and_what_lies_beside_the_library_are_no_change() {
    let code = "fn extra() { work(); }";
    let tests =
        format!("#[test] {code}\n#[cfg(all(test, unix))] mod a {{ use b::c; {code} }}\n#[cfg(test)] mod b;");
    let new = folder(&[
        ("src/lib.rs", &*format!("#![doc = include_str!(\"../README.md\")] {OLD}{tests}")),
        ("src/b.rs", &format!("mod c; {code}")),
        ("src/b/c.rs", code),
        ("src/main.rs", code),
        ("tests/a.rs", code),
        ("tests/a.c", code),
        ("benches/a.rs", code),
        ("examples/a.rs", code),
        ("fuzz/a.rs", code),
        ("README.md", code),
    ]);
    assert!(diff(&library(OLD), &new).is_same_code());
}

#[test]
fn code_that_is_not_only_for_tests_counts() {
    let new = format!("{OLD}#[cfg(not(test))] fn a() {{}}\n#[cfg(any(test, unix))] fn b() {{}}");
    assert_eq!(diff(&library(OLD), &library(&new)).changed_lines(), 2);
    let script = [("build.rs", "fn main() { println!(\"cargo:rustc-cfg=test\") }")];
    assert_eq!(edit(&script, "src/lib.rs", "", "#[cfg(test)] fn a() {}").changed_lines(), 1);
}

#[test]
fn a_moved_file_counts_only_for_what_changed_in_it() {
    let new = folder(&[("src/lib.rs", "mod sum;"), ("src/sum.rs", &format!("{OLD}fn extra() {{}}"))]);
    let reach = diff(&library(OLD), &new).reach(None, &Coverage::default());
    assert_eq!(listed(&reach), [(Why::FunctionNeverCalled, "fn extra() {}")]);
}

#[test]
fn an_included_file_counts_whatever_its_name() {
    for (library, file) in [
        ("const T: &[u8] = include_bytes!(\"t.bin\");", "src/t.bin"),
        ("const T: &str = core::include_str!(\"../README.md\");", "README.md"),
        (
            "const T: u8 = include!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/tests/\", \"t.txt\"));",
            "tests/t.txt",
        ),
        ("#[cfg_attr(unix, path = \"../docs/t.md\")] mod t;", "docs/t.md"),
        ("#[path = \"../tests\"] mod a { mod t; }", "tests/t.rs"),
        ("#[derive(Parser)] #[grammar = \"t.pest\"] struct P;", "src/t.pest"),
        ("macro_rules! m { ($n:ident) => { mod $n; } } m!(t);", "src/t.rs"),
        ("#[cfg(test)] mod t; macro_rules! m { ($n:ident) => { mod $n; } } m!(t);", "src/t.rs"),
    ] {
        assert_eq!(edit(&[("src/lib.rs", library)], file, "1", "2").changed_lines(), 1, "{file}");
        assert!(
            edit(&[("src/lib.rs", library), (file, "1")], "notes.txt", "1", "2").is_same_code(),
            "{file}"
        );
    }
}

#[test]
fn any_file_may_be_one_whose_path_we_cannot_work_out() {
    for library in [
        "macro_rules! m { ($p:expr) => { include_bytes!($p) } }",
        "macro_rules! m { ($p:literal) => { #[path = $p] mod a; } }",
        "use core::include_str as text;",
    ] {
        let diff = edit(&[("src/lib.rs", library)], "tests/t.txt", "1", "2");
        assert_eq!(reasons(&diff), [(Reason::MayBeIncluded, "tests/t.txt")], "{library}");
    }
}

#[test]
fn changed_c_is_listed_and_has_no_lines() {
    let old = "int f(int a) {\n return a;\n}";
    let diff = edit(&[], "c/a.c", old, &old.replace("a;", "a + 1;"));
    assert_eq!((diff.changed_lines(), reasons(&diff)), (0, vec![(Reason::Foreign, "c/a.c")]));
    assert!(!diff.is_same_code());
    assert!(edit(&[], "c/a.c", old, &format!("/* New. */\n{old}")).is_same_code());
}

#[test]
fn a_build_script_counts_with_its_modules_and_what_it_may_read() {
    let diff =
        edit(&[("build.rs", "#[path = \"tools/a.rs\"] mod a;")], "tools/a.rs", "fn a() {}", "fn b() {}");
    assert_eq!(reasons(&diff), [(Reason::BuildScript, "tools/a.rs")]);
    assert!(edit(&[], "build.rs", "fn main() {}", "// New.\nfn main() {}").is_same_code());

    for (body, file, is_input) in [
        ("Command::new(rustc).arg(\"-V\")", "table.csv", false),
        ("fs::read(\"tests/t.bin\")", "tests/t.bin", true),
        ("fs::read(\"tests/t.bin\")", "README.md", false),
        ("fs::read(name())", "README.md", true),
        ("Command::new(\"perl\")", "table.csv", true),
        ("Command::new(\"perl\")", "README.md", false),
    ] {
        let diff = edit(&[("build.rs", &format!("fn main() {{ {body}; }}"))], file, "1", "2");
        assert_eq!(reasons(&diff), Vec::from_iter(is_input.then_some((Reason::BuildInput, file))), "{body}");
    }
}

#[test]
fn only_the_compiled_meaning_of_a_manifest_counts() {
    let old =
        "[package]\nname = 'a'\nversion = '1.0.0'\nedition = '2021'\ndescription = 'Old'\nhomepage = 'old'
        [features]\nstd = ['b/std', 'alloc']\n[dependencies]\nb = '1'\n[dev-dependencies]\nc = '1'";
    let files = [("src/lib.rs", "const HOME: &str = env!(\"CARGO_PKG_HOMEPAGE\");")];
    for (from, to, key) in [
        ("'1.0.0'", "'1.0.1'\nbuild = false", None),
        ("Old", "New", None),
        ("'b/std', 'alloc'", "'alloc', 'b/std'", None),
        ("b = '1'", "b = { version = '2', default-features = true }", None),
        ("c = '1'", "d = '1'\n[lib]\nname = 'a'\npath = 'src/lib.rs'", None),
        ("2021", "2024", Some("package.edition")),
        ("'old'", "'new'", Some("package.homepage")),
        (", 'alloc'", "", Some("features.std")),
        ("b = '1'", "b = { version = '1', features = ['x'] }", Some("dependencies.b")),
        ("b = '1'", "b = { version = '1', package = 'x' }", Some("dependencies.b")),
        ("[dev-dependencies]", "[target.'cfg(unix)'.dependencies]", Some("target.cfg(unix).dependencies.c")),
    ] {
        let diff = edit(&files, "Cargo.toml", old, &old.replace(from, to));
        let keys: Vec<&String> = diff.unmeasured().iter().flat_map(|change| &change.keys).collect();
        assert_eq!((diff.is_same_code(), keys.first().map(|key| key.as_str())), (key.is_none(), key), "{to}");
    }
    assert_eq!(reasons(&edit(&files, "Cargo.toml", "[a", "[b")), [(Reason::Unparsed, "Cargo.toml")]);
}

#[test]
fn what_a_package_inherits_from_its_workspace_counts() {
    let [old, new] = ["2021", "2024"].map(|edition| {
        let root = format!("[workspace.package]\nedition = '{edition}'");
        folder(&[("Cargo.toml", &*root), ("a/Cargo.toml", "[package]\nedition.workspace = true")])
    });
    assert!(!Diff::between(&old.path().join("a"), &new.path().join("a")).unwrap().is_same_code());
}

#[test]
fn no_nesting_overflows_the_stack() {
    let shapes = [("(", ")"), ("{", "}"), ("-", ""), ("|a, b| ", ""), ("m!(", ")"), ("#[a", "]"), ("", ".a")];
    for (open, close) in shapes {
        for depth in [600, 1990, 50_000] {
            let text = format!("fn f() {{ {}x{} }}", open.repeat(depth), close.repeat(depth));
            assert!(!diff(&library(""), &library(&text)).is_same_code(), "{open} {depth}");
        }
    }
}

#[cfg(unix)]
#[test]
fn links_out_of_the_folder_are_not_followed() {
    let (outside, new) = (library("fn outside() {}"), library(OLD));
    std::os::unix::fs::symlink(outside.path().join("src/lib.rs"), new.path().join("src/file.rs")).unwrap();
    std::os::unix::fs::symlink(outside.path(), new.path().join("src/folder")).unwrap();
    assert!(diff(&library(OLD), &new).is_same_code());

    std::fs::write(new.path().join("src/lib.rs"), format!("{OLD} mod file;")).unwrap();
    let diff = diff(&new, &new);
    assert_eq!((diff.changed_lines(), reasons(&diff)), (0, vec![(Reason::Outside, "src/file.rs")]));
}

#[test]
fn a_huge_file_or_a_missing_folder_is_an_error() {
    let (old, new) = (library(OLD), library(""));
    std::fs::File::create(new.path().join("src/big.rs")).unwrap().set_len(17 << 20).unwrap();
    assert!(matches!(Diff::between(old.path(), new.path()), Err(Error::TooLarge { .. })));
    let dense = library(&format!("fn f() {{ {} }}", ";".repeat(2_000_001)));
    assert!(matches!(Diff::between(old.path(), dense.path()), Err(Error::TooManyTokens { .. })));
    assert!(matches!(Diff::between(old.path(), &new.path().join("absent")), Err(Error::Read { .. })));
}
