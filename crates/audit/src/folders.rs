//! Compares the files of two folders.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use dissent_subjects::files_of;

/// As Git does, a file is taken for binary if a zero byte comes this early in it.
const SNIFFED_BYTES: u64 = 8000;

/// The files of `now` that `before` lacks, or has otherwise, by their relative names.
pub fn differing_files(before: &Path, now: &Path, is_wanted: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let names = files_of(now).filter(|file| is_wanted(file));
    let names = names.filter_map(|file| Some(file.strip_prefix(now).ok()?.to_owned()));
    names.filter(|name| !is_same_file(&before.join(name), &now.join(name))).collect()
}

/// Whether two folders hold the same source.
pub fn is_same_source(a: &Path, b: &Path) -> bool {
    let has_twin = |file: PathBuf| file.strip_prefix(a).is_ok_and(|name| is_same_file(&file, &b.join(name)));
    files_of(a).count() == files_of(b).count() && files_of(a).all(has_twin)
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    let size = |file: &Path| file.metadata().ok().filter(fs::Metadata::is_file).map(|about| about.len());
    size(a).is_some() && size(a) == size(b) && fs::read(a).ok() == fs::read(b).ok()
}

pub fn is_binary(file: &Path) -> bool {
    let mut start = Vec::new();
    File::open(file).and_then(|file| file.take(SNIFFED_BYTES).read_to_end(&mut start)).is_ok()
        && start.contains(&0)
}
