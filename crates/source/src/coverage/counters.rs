//! Finds which of a guided build's counters lie in given lines, by its table of addresses and its line tables.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use object::{Object, ObjectSection};

use super::lines::LineTables;
use crate::error::Error;

/// Each counter has an entry in the table: an address, and flags.
const ENTRY_BYTES: u64 = 16;
/// The last block of a function is followed by code that has no counters.
const LONGEST_BLOCK: u64 = 512;

/// `lines` are by file, relative to `compiled_in`. Returns the counters of each run of lines, which are good for
/// steering a search, and for no verdict.
pub fn in_lines(
    library: &[u8],
    compiled_in: &Path,
    lines: &BTreeMap<&str, BTreeSet<usize>>,
) -> Result<Vec<Vec<u32>>, Error> {
    let library = object::File::parse(library).map_err(|_| Error::Malformed("library"))?;
    let table = library.section_by_name("__sancov_pcs").ok_or(Error::NotInstrumented)?;
    // The loader fills the addresses in, so they stand in the relocations.
    let mut blocks: BTreeMap<u64, u32> = BTreeMap::new();
    for (place, relocation) in library.dynamic_relocations().into_iter().flatten() {
        if let Some(offset) = place.checked_sub(table.address()).filter(|&offset| offset < table.size()) {
            blocks.insert(relocation.addend().cast_unsigned(), (offset / ENTRY_BYTES) as u32);
        }
    }
    // For each line, the position of its run.
    let mut runs: BTreeMap<&str, BTreeMap<usize, usize>> = BTreeMap::new();
    let mut counters: Vec<BTreeSet<u32>> = Vec::new();
    for (file, lines) in lines {
        for &line in lines {
            if line == 0 || !lines.contains(&(line - 1)) {
                counters.push(BTreeSet::new());
            }
            runs.entry(file).or_default().insert(line, counters.len() - 1);
        }
    }
    LineTables::of(&library, compiled_in).rows(|address, file, line| {
        if let Some(&run) = runs.get(file).and_then(|runs| runs.get(&line)) {
            let block = blocks.range(address.saturating_sub(LONGEST_BLOCK)..=address).next_back();
            counters[run].extend(block.map(|(_, &counter)| counter));
        }
    });
    Ok(counters.into_iter().filter(|run| !run.is_empty()).map(Vec::from_iter).collect())
}
