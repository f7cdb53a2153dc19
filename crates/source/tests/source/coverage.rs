//! Reading and merging coverage, from honest and from damaged bytes.

use dissent_source::{Coverage, Error, unreached};

use crate::fixture::{Run, library};

const TWO_MODES: &str = "
pub fn run(input: &[u8]) -> usize {
    if cfg!(strict) {
        input.len() + 1
    } else {
        input.len() + 2
    }
}";

fn find(bytes: &[u8], part: &[u8]) -> usize {
    bytes.windows(part.len()).position(|window| window == part).unwrap()
}

#[test]
fn builds_in_different_folders_merge() {
    let (old, new) = (library(""), library(TWO_MODES));
    let mut coverage = Run::of(library(TWO_MODES).path(), &[]).coverage();
    assert_eq!(unreached(old.path(), new.path(), &coverage).unwrap().unreached.len(), 1);
    coverage.merge(Run::of(library(TWO_MODES).path(), &["--cfg=strict"]).coverage());
    assert_eq!(unreached(old.path(), new.path(), &coverage).unwrap().unreached, []);
}

#[test]
fn optimisation_changes_no_count() {
    let sources =
        library("pub fn run(input: &[u8]) -> u8 { if input.len() > 2 && input[0] > 9 { 1 } else { 2 } }");
    assert_eq!(
        Run::of(sources.path(), &[]).coverage(),
        Run::of(sources.path(), &["-Copt-level=3"]).coverage()
    );
}

#[test]
fn a_crate_ran_only_if_its_own_code_did() {
    let generic = Run::of(library("#[inline(always)] pub fn run<T>(_: T) {}").path(), &["-O"]);
    assert!(generic.coverage().ran());
    assert!(!Coverage::read(&generic.binary, &[], &generic.compiled_in).unwrap().ran());

    let facade = Run::of(library("pub use std::convert::identity as run;").path(), &[]);
    assert!(!facade.coverage().ran() && facade.coverage().is_empty());
}

#[test]
fn the_subject_writes_no_file_at_exit() {
    let run = Run::of(library(TWO_MODES).path(), &[]);
    let mut files = run.build.path().read_dir().unwrap().map(|entry| entry.unwrap().path());
    assert!(!files.any(|file| file.extension().is_some_and(|extension| extension == "profraw")));
}

#[test]
fn an_unknown_format_is_an_error_that_names_its_version() {
    let mut run = Run::of(library(TWO_MODES).path(), &[]);
    run.profile[8] = 99;
    let result = Coverage::read(&run.binary, &[run.profile], &run.compiled_in);
    assert!(matches!(result, Err(Error::UnknownVersion { found: 99, .. })));
}

#[test]
fn a_library_without_a_coverage_map_is_an_error() {
    let mut run = Run::of(library(TWO_MODES).path(), &[]);
    let name = find(&run.binary, b"__llvm_covmap\0");
    run.binary[name] = b'x';
    assert!(matches!(Coverage::read(&run.binary, &[], &run.compiled_in), Err(Error::NotInstrumented)));
}

#[test]
fn damaged_bytes_never_cause_a_panic() {
    use object::{Object, ObjectSection};

    let (old, new) = (library(""), library(TWO_MODES));
    let mut run = Run::of(new.path(), &[]);
    for at in 0..run.profile.len() {
        let mut flipped = run.profile.clone();
        flipped[at] ^= 0xff;
        for profile in [flipped, run.profile[..at].to_vec()] {
            let _ = Coverage::read(&run.binary, &[profile], &run.compiled_in);
        }
    }
    let file = object::File::parse(&*run.binary).unwrap();
    let sections = ["__llvm_covmap", "__llvm_covfun"]
        .map(|name| file.section_by_name(name).unwrap().file_range().unwrap());
    for at in sections.into_iter().flat_map(|(start, length)| start as usize..(start + length) as usize) {
        for flip in [0x01, 0x7f, 0x80] {
            run.binary[at] ^= flip;
            if let Ok(coverage) = Coverage::read(&run.binary, &[run.profile.clone()], &run.compiled_in) {
                unreached(old.path(), new.path(), &coverage).unwrap();
            }
            run.binary[at] ^= flip;
        }
    }
}
