//! Moves a reach build's counters into a file's memory, where they outlive the worker.

#![allow(unsafe_code)]

use std::fs::File;
use std::path::Path;

use anyhow::{Result, ensure};
use dissent_subjects::Loaded;
use memmap2::MmapRaw;

use super::caller::LocalCaller;

/// `library` is the first member's. Returns how much of the file the profile takes.
pub fn keep(caller: &LocalCaller, library: &Path, file: &Path) -> Result<u64> {
    let memory = MmapRaw::map_raw(&File::options().read(true).write(true).open(file)?)?;
    // SAFETY: the parent made the file of zeros, the mapping is page-aligned and is never undone,
    // and no call has yet started a thread in the subject.
    let fits = unsafe { Loaded::keep_profile(library, memory.as_mut_ptr(), memory.len())? };
    std::mem::forget(memory);
    ensure!(fits, "it doesn't fit");
    Ok(caller.subjects[0].profile().len() as u64)
}
