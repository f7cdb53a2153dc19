//! Reads LLVM's raw profile: the counters of each function. The layout is in `InstrProfData.inc`.

use super::reader::Reader;
use crate::error::Error;

const WHAT: &str = "profile";
/// Marks a profile from a 64-bit little-endian machine.
const MAGIC: u64 = 0xff6c_7072_6f66_7281;
/// Written since LLVM 19, which is older than edition 2024.
const OLDEST_VERSION: u64 = 10;
/// Written since LLVM 23. It adds three words to the header, and one to each record.
const NEWEST_VERSION: u64 = 11;

/// One function's part of a profile.
pub struct Record<'a> {
    pub id: FunctionId,
    counters: &'a [u8],
}

/// Joins a function's mapping to its counters.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FunctionId {
    pub name_hash: u64,
    pub body_hash: u64,
}

impl Record<'_> {
    pub fn counters(&self) -> Vec<u64> {
        self.counters.as_chunks().0.iter().map(|&counter| u64::from_le_bytes(counter)).collect()
    }
}

/// `live` stands in for the profile's own counters.
pub fn read<'a>(profile: &'a [u8], live: Option<&'a [u8]>) -> Result<Vec<Record<'a>>, Error> {
    let mut reader = Reader::new(profile, WHAT);
    if reader.int(8)? != MAGIC {
        return Err(reader.malformed());
    }
    // The upper half holds flags for variants of the format, which we can't read either.
    let found = reader.int(8)?;
    if !(OLDEST_VERSION..=NEWEST_VERSION).contains(&found) {
        return Err(Error::UnknownVersion { what: WHAT, found, supported: NEWEST_VERSION });
    }
    let (more_header, more_record) = if found == OLDEST_VERSION { (0, 0) } else { (3 * 8, 8) };
    let record_bytes = 64 + more_record;
    let build_id_bytes = reader.int(8)?;
    let record_count = reader.int(8)?;
    let padding_bytes = reader.int(8)?;
    let counter_count = reader.int(8)?;
    reader.take(4 * 8 + more_header)?; // Sizes of what follows the counters.
    let mut counters_delta = reader.int(8)?;
    reader.take(5 * 8)?; // Bitmaps, names and value profiling.
    reader.take(build_id_bytes)?;
    let mut table = Reader::new(reader.take(record_count.saturating_mul(record_bytes))?, WHAT);
    reader.take(padding_bytes)?;
    let counters = live.unwrap_or(reader.take(counter_count.saturating_mul(8))?);

    // Records that all claimed the same counters could otherwise multiply our work.
    let mut unclaimed = counter_count;
    let mut records = Vec::new();
    while !table.is_empty() {
        let id = FunctionId { name_hash: table.int(8)?, body_hash: table.int(8)? };
        // The pointer is relative to its own record.
        let offset = table.int(8)?.wrapping_sub(counters_delta);
        counters_delta = counters_delta.wrapping_sub(record_bytes);
        table.take(3 * 8 + more_record)?;
        let count = table.int(4)?;
        table.take(12)?;
        unclaimed = unclaimed.checked_sub(count).ok_or(table.malformed())?;

        let mut own = Reader::new(counters, WHAT);
        own.take(offset)?;
        records.push(Record { id, counters: own.take(count * 8)? });
    }
    Ok(records)
}
