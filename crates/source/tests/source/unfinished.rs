//! Coverage of a process that panics, crashes or is killed.

use std::io::Read;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::LazyLock;

use dissent_source::Coverage;
use tempfile::NamedTempFile;

use crate::fixture::{Build, diff, library};

const ENDINGS: &str = r#"use std::hint::black_box;
pub fn run((how, input): (&str, &[u8])) {
    for byte in input {
        black_box(byte);
        end(how);
    }
    black_box("after");
}
fn end(how: &str) {
    match how {
        "abort" => std::process::abort(),
        "panic" => panic!("planted"),
        "overflow" => drop(black_box(deeper(0))),
        "hang" => hang(),
        _ => {}
    }
}
fn deeper(depth: u64) -> u64 { black_box(deeper(black_box(depth + 1))) + 1 }
fn hang() {
    println!("hanging");
    loop { std::thread::park() }
}"#;
const IN_THE_LOOP: usize = 4;
const AFTER_THE_LOOP: usize = 7;

static BUILD: LazyLock<Build> =
    LazyLock::new(|| Build::of("endings", library(ENDINGS).path(), &["-Copt-level=3"]));

/// Runs one byte, and sends `signal` once the subject says that it hangs.
fn run(how: &str, signal: Option<&str>) -> (ExitStatus, Vec<usize>) {
    let kept = NamedTempFile::new().unwrap();
    let mut command = BUILD.command(&[how, "a"]);
    command.env("KEEP", kept.path()).env("RUST_BACKTRACE", "0").stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    if let Some(signal) = signal {
        child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        let kill = format!("kill -s {signal} {}", child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }
    let output = child.wait_with_output().unwrap();
    let coverage = BUILD.map.coverage(&std::fs::read(kept.path()).unwrap()).unwrap();
    if output.status.success() {
        assert_eq!(coverage, BUILD.map.coverage(&output.stdout).unwrap());
    }
    (output.status, lines_that_ran(&coverage))
}

fn lines_that_ran(coverage: &Coverage) -> Vec<usize> {
    diff(&library(""), &library(ENDINGS)).ran(None, coverage).iter().map(|hit| hit.line).collect()
}

#[test]
fn keeping_a_profile_changes_no_count() {
    let (status, lines) = run("return", None);
    assert!(status.success() && lines.contains(&AFTER_THE_LOOP));
    assert_eq!(lines, lines_that_ran(&BUILD.coverage(&["return", "a"])));
}

#[test]
fn the_lines_up_to_a_stop_ran_and_those_after_it_did_not() {
    // Rust answers an overflow with an abort, if the fault still reaches it.
    for (how, send, line, signal) in [
        ("abort", None, 11, Some(6)),
        ("panic", None, 12, None),
        ("hang", Some("TERM"), 14, Some(15)),
        ("overflow", None, 13, Some(6)),
    ] {
        let (status, lines) = run(how, send);
        assert_eq!(status.signal(), signal, "{how}");
        assert!(lines.contains(&line) && lines.contains(&IN_THE_LOOP), "{how}: {lines:?}");
        assert!(!lines.contains(&AFTER_THE_LOOP), "{how}: {lines:?}");
    }
}

#[test]
fn damaged_memory_never_causes_a_panic() {
    let file = NamedTempFile::new().unwrap();
    BUILD.command(&["abort", "a"]).env("KEEP", file.path()).output().unwrap();
    let mut kept = std::fs::read(file.path()).unwrap();
    let diff = diff(&library(""), &library(ENDINGS));
    assert!(BUILD.map.coverage(&[0; 4096]).is_err());
    // The head, and the first stops.
    for at in (0..136).step_by(9) {
        kept[at] ^= 0xff;
        if let Ok(coverage) = BUILD.map.coverage(&kept) {
            diff.reach(None, &coverage);
        }
        kept[at] ^= 0xff;
    }
}

#[test]
fn the_counters_survive_a_kill() {
    let (status, lines) = run("hang", Some("KILL"));
    assert_eq!(status.signal(), Some(9));
    assert!(lines.contains(&20), "{lines:?}");
}
