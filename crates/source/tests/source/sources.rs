//! Which lines count as changed. With no coverage, every one of them is listed.

use dissent_source::{Coverage, Error, Reach, Why, unreached};
use tempfile::TempDir;

use crate::fixture::{folder, library, listed};

const OLD: &str = "pub fn add(a: u32, b: u32) -> u32 { let sum = a.wrapping_add(b); sum.rotate_left(3) }\n";

fn compare(old: &TempDir, new: &TempDir) -> Reach {
    unreached(old.path(), new.path(), &Coverage::default()).unwrap()
}

#[test]
fn comments_and_layout_are_no_change() {
    let new = "//! Sums.\n\n/// Adds.\n#[inline]\npub fn add(\n a: u32,\n b: u32,\n) -> u32 {
        // Wraps.\n let sum = a\n .wrapping_add(b); /* Mixes. */\n sum.rotate_left(3)\n}";
    assert_eq!(compare(&library(OLD), &library(new)), Reach::default());
}

#[test]
fn declarations_are_no_change() {
    let inner = OLD.replace("let sum", "use std::mem; const N: u8 = 1 + 2; let sum");
    let new = inner + "use std::fmt;\nstruct S { a: u8 }\nstatic T: [u8; 2] = [1, 2];\ntrait U { fn u(); }";
    assert_eq!(compare(&library(OLD), &library(&new)), Reach::default());
}

#[test]
fn tests_and_what_lies_beside_the_library_are_no_change() {
    let code = "fn extra() { work(); }";
    let tests = format!("#[test] {code}\n#[cfg(all(test, unix))] mod a {{ {code} }}\n#[cfg(test)] mod b;");
    let new = folder(&[
        ("src/lib.rs", &(OLD.to_owned() + &tests)),
        ("src/b.rs", &format!("mod c; {code}")),
        ("src/b/c.rs", code),
        ("build.rs", code),
        ("tests/a.rs", code),
        ("benches/a.rs", code),
        ("examples/a.rs", code),
        ("fuzz/a.rs", code),
        ("README.md", code),
    ]);
    assert_eq!(compare(&library(OLD), &new), Reach::default());
}

#[test]
fn code_that_is_not_only_for_tests_counts() {
    let new = format!("{OLD}#[cfg(not(test))] fn a() {{}}\n#[cfg(any(test, unix))] fn b() {{}}");
    assert_eq!(compare(&library(OLD), &library(&new)).changed_lines, 2);
}

#[test]
fn a_moved_file_counts_only_for_what_changed_in_it() {
    let new = folder(&[("src/lib.rs", "mod sum;"), ("src/sum.rs", &format!("{OLD}fn extra() {{}}"))]);
    assert_eq!(listed(&compare(&library(OLD), &new)), [(Why::FunctionNeverCalled, "fn extra() {}")]);
}

#[test]
fn changed_c_has_no_coverage() {
    let old = folder(&[("c/a.c", "int f(int a) {\n return a;\n}")]);
    let new = folder(&[("c/a.c", "/* New. */\nint f( int a ) {\n return a + 1;\n}")]);
    assert_eq!(listed(&compare(&old, &new)), [(Why::NoCoverage, "return a + 1;")]);
}

#[test]
fn text_that_does_not_parse_is_still_listed() {
    for text in ["fn f( {", "fn f() { try!(g()) +* }"] {
        assert_eq!(compare(&library(""), &library(text)).changed_lines, 1, "{text}");
    }
}

#[test]
fn no_nesting_overflows_the_stack() {
    let shapes = [("(", ")"), ("{", "}"), ("-", ""), ("|a, b| ", ""), ("m!(", ")"), ("#[a", "]"), ("", ".a")];
    for (open, close) in shapes {
        for depth in [600, 1990, 50_000] {
            let text = format!("fn f() {{ {}x{} }}", open.repeat(depth), close.repeat(depth));
            assert_eq!(compare(&library(""), &library(&text)).changed_lines, 1, "{open} {depth}");
        }
    }
}

#[cfg(unix)]
#[test]
fn links_out_of_the_folder_are_not_followed() {
    let (outside, new) = (library("fn outside() {}"), library(OLD));
    std::os::unix::fs::symlink(outside.path().join("src/lib.rs"), new.path().join("src/file.rs")).unwrap();
    std::os::unix::fs::symlink(outside.path(), new.path().join("src/folder")).unwrap();
    assert_eq!(compare(&library(OLD), &new), Reach::default());
}

#[test]
fn a_huge_file_or_a_missing_folder_is_an_error() {
    let (old, new) = (library(OLD), library(""));
    let with_new = |new| unreached(old.path(), new, &Coverage::default());
    std::fs::File::create(new.path().join("src/big.rs")).unwrap().set_len(17 << 20).unwrap();
    assert!(matches!(with_new(new.path()), Err(Error::TooLarge { .. })));
    assert!(matches!(with_new(&new.path().join("absent")), Err(Error::Read { .. })));
}
