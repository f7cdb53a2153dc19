//! The changed lines that another processor has, and this one lacks.

use std::collections::BTreeSet;

use dissent_source::{Platform, Side};
use tempfile::TempDir;

use crate::fixture::{diff, folder, library};

const HOST: &[&str] = &["unix", "target_arch=\"x86_64\"", "target_pointer_width=\"64\""];
const BARE: &[&str] = &["target_os=\"none\"", "target_arch=\"arm\"", "target_pointer_width=\"32\""];

/// As `file:line`.
fn only_on_bare(old: &TempDir, new: &TempDir) -> Vec<String> {
    let [host, bare] = [HOST, BARE].map(|lines| Vec::from_iter(lines.iter().map(ToString::to_string)));
    let features = &BTreeSet::new();
    let (host, bare) = (Platform { cfg: &host, features }, Platform { cfg: &bare, features });
    let lines = diff(old, new).lines_only_on(Side::New, bare, host);
    lines.iter().map(|line| format!("{}:{}", line.file, line.line)).collect()
}

/// Whether the edit at `@` is for the bare processor alone.
fn is_only_there(source: &str) -> bool {
    let [old, new] =
        ["1", "2"].map(|number| library(&format!("#![no_std]\n{}", source.replace('@', number))));
    !only_on_bare(&old, &new).is_empty()
}

#[test]
fn each_way_of_choosing_by_processor_is_followed() {
    let only_there = [
        r#"#[cfg(target_arch = "arm")] fn f() -> u8 { @ }"#,
        r#"#[cfg(not(any(unix, windows)))] const N: u8 = @;"#,
        r#"fn f() -> u8 { if cfg!(target_arch = "x86_64") { 0 } else { @ } }"#,
        r#"fn f() -> u8 { if usize::BITS < 64 { @ } else { 0 } }"#,
        r#"cfg_if! { if #[cfg(unix)] { fn f() {} } else { fn f() -> u8 { @ } } }"#,
    ];
    let not_only_there = [
        r#"fn f() -> u8 { @ }"#,
        r#"#[cfg(any(target_arch = "arm", unix))] fn f() -> u8 { @ }"#,
        r#"#[cfg(target_arch = "mips")] fn f() -> u8 { @ }"#,
        r#"#[cfg(all(target_arch = "arm", feature = "off"))] fn f() -> u8 { @ }"#,
        r#"fn f(a: bool) -> u8 { if a || cfg!(target_arch = "arm") { @ } else { 0 } }"#,
        r#"#[cfg(not(unix))] compile_error!("no"); #[cfg(target_arch = "arm")] fn f() -> u8 { @ }"#,
        r#"extern crate std; #[cfg(target_arch = "arm")] fn f() -> u8 { @ }"#,
    ];
    only_there.iter().for_each(|source| assert!(is_only_there(source), "{source}"));
    not_only_there.iter().for_each(|source| assert!(!is_only_there(source), "{source}"));
}

#[test]
fn a_file_is_for_the_processors_that_declare_its_module() {
    let root = "#![no_std]\n#[cfg_attr(unix, path = \"fast.rs\")]\nmod plain;";
    let [old, new] = [1, 2].map(|number| {
        let body = format!("fn f() -> u8 {{\n{number}\n}}");
        folder(&[("src/lib.rs", root), ("src/fast.rs", &body), ("src/plain.rs", &body)])
    });
    assert_eq!(only_on_bare(&old, &new), ["src/plain.rs:2"]);
}
