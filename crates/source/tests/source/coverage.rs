//! Reading and merging coverage, from honest and from damaged bytes.

use std::sync::LazyLock;

use dissent_source::{Coverage, Error};

use crate::fixture::{Build, diff, library};

const TWO_MODES: &str = "
#[inline(always)]
pub fn run<T>((_, input): (T, &[u8])) -> usize {
    if cfg!(strict) {
        input.len() + 1
    } else if input.len() > 2 && input[0] > 9 {
        input.len() + 2
    } else {
        3
    }
}";

static PLAIN: LazyLock<Build> = LazyLock::new(|| Build::of("plain", library(TWO_MODES).path(), &[]));

#[test]
fn builds_in_different_folders_merge() {
    let diff = diff(&library(""), &library(TWO_MODES));
    let mut coverage = PLAIN.coverage(&[""]);
    assert_eq!(diff.reach(None, &coverage).unreached.len(), 1);
    coverage.merge(Build::of("strict", library(TWO_MODES).path(), &["--cfg=strict"]).coverage(&[""]));
    assert_eq!(diff.reach(None, &coverage).unreached, []);
}

#[test]
fn optimisation_changes_no_count() {
    let optimised = Build::of("optimised", library(TWO_MODES).path(), &["-Copt-level=3"]);
    assert_eq!(PLAIN.coverage(&[""]), optimised.coverage(&[""]));
}

#[test]
fn a_crate_ran_only_if_its_own_code_did() {
    assert!(PLAIN.coverage(&[""]).ran());
    assert!(!Coverage::read(&PLAIN.binary, &[], &PLAIN.compiled_in).unwrap().ran());

    let other = Coverage::read(&PLAIN.binary, &[PLAIN.profile(&[""])], "/another/crate".as_ref()).unwrap();
    assert!(!other.ran() && other.is_empty());
}

#[test]
fn the_subject_writes_no_file_at_exit() {
    PLAIN.profile(&[""]);
    let mut files = PLAIN.folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    assert!(!files.any(|file| file.extension().is_some_and(|extension| extension == "profraw")));
}

#[test]
fn an_unknown_format_is_an_error_that_names_its_version() {
    let mut profile = PLAIN.profile(&[""]);
    profile[8] = 99;
    assert!(matches!(PLAIN.map.coverage(&profile), Err(Error::UnknownVersion { found: 99, .. })));
}

/// No compiler that the tests can count on writes version 11, so this widens a profile of version 10.
#[test]
fn a_profile_of_llvm_23_reads_the_same() {
    let old = PLAIN.profile(&[""]);
    let word = |at: usize| u64::from_le_bytes(old[at..at + 8].try_into().unwrap());
    if word(8) != 10 {
        return assert_eq!(word(8), 11);
    }
    let (start, records) = (128 + word(16) as usize, word(24) as usize);
    let mut new = [&old[..8], &11u64.to_le_bytes(), &old[16..72], &[0; 24], &old[72..start]].concat();
    for record in 0..records {
        let at = start + 64 * record;
        let counters = word(at + 16).wrapping_sub(8 * record as u64);
        new.extend([&old[at..at + 16], &counters.to_le_bytes(), &[0; 8], &old[at + 24..at + 64]].concat());
    }
    new.extend(&old[start + 64 * records..]);
    assert_eq!(PLAIN.map.coverage(&new).unwrap(), PLAIN.map.coverage(&old).unwrap());
}

#[test]
fn a_library_without_a_coverage_map_is_an_error() {
    let mut binary = PLAIN.binary.clone();
    let name = binary.windows(14).rposition(|window| window == b"__llvm_covmap\0").unwrap();
    binary[name] = b'x';
    assert!(matches!(Coverage::read(&binary, &[], &PLAIN.compiled_in), Err(Error::NotInstrumented)));
}

#[test]
fn damaged_bytes_never_cause_a_panic() {
    use object::{Object, ObjectSection};

    let diff = diff(&library(""), &library(TWO_MODES));
    let profile = PLAIN.profile(&[""]);
    for at in 0..profile.len() {
        let mut flipped = profile.clone();
        flipped[at] ^= 0xff;
        let _ = PLAIN.map.coverage(&flipped);
        let _ = PLAIN.map.coverage(&profile[..at]);
    }
    let file = object::File::parse(&*PLAIN.binary).unwrap();
    let sections = ["__llvm_covmap", "__llvm_covfun"]
        .map(|name| file.section_by_name(name).unwrap().file_range().unwrap());
    let (mut binary, profiles) = (PLAIN.binary.clone(), [profile]);
    // Copying the line tables, which take megabytes, would be most of the work.
    let (start, length) = file.section_by_name(".shstrtab").unwrap().file_range().unwrap();
    let names = &mut binary[start as usize..(start + length) as usize];
    for at in 0..names.len() {
        if names[at..].starts_with(b".debug_") {
            names[at] = b'x';
        }
    }
    for at in sections.into_iter().flat_map(|(start, length)| start as usize..(start + length) as usize) {
        let flip = [0x01, 0x7f, 0x80][at % 3];
        binary[at] ^= flip;
        if let Ok(coverage) = Coverage::read(&binary, &profiles, &PLAIN.compiled_in) {
            diff.reach(None, &coverage);
            diff.ran(None, &coverage);
        }
        binary[at] ^= flip;
    }
}
