//! Reads LLVM's raw profile: the counters of each function. The layout is in `InstrProfData.inc`.

use std::collections::HashMap;

use super::{FunctionId, reader::Reader};
use crate::Error;

const WHAT: &str = "profile";
/// Marks a profile from a 64-bit little-endian machine.
const MAGIC: u64 = 0xff6c_7072_6f66_7281;
/// Written since LLVM 19, which is older than edition 2024.
const VERSION: u64 = 10;
const RECORD_BYTES: u64 = 64;

/// Counters by function, summed over profiles.
pub type Counters = HashMap<FunctionId, Vec<u64>>;

/// Adds one profile to `sums`.
pub fn add(profile: &[u8], sums: &mut Counters) -> Result<(), Error> {
    let mut reader = Reader::new(profile, WHAT);
    if reader.int(8)? != MAGIC {
        return Err(reader.malformed());
    }
    // The upper half holds flags for variants of the format, which we can't read either.
    let found = reader.int(8)?;
    if found != VERSION {
        return Err(Error::UnknownVersion { what: WHAT, found, supported: VERSION });
    }
    let build_id_bytes = reader.int(8)?;
    let record_count = reader.int(8)?;
    let padding_bytes = reader.int(8)?;
    let counter_count = reader.int(8)?;
    reader.take(4 * 8)?; // Sizes of what follows the counters.
    let mut counters_delta = reader.int(8)?;
    reader.take(5 * 8)?; // Bitmaps, names and value profiling.
    reader.take(build_id_bytes)?;
    let mut records = Reader::new(reader.take(record_count.saturating_mul(RECORD_BYTES))?, WHAT);
    reader.take(padding_bytes)?;
    let counters = reader.take(counter_count.saturating_mul(8))?;

    // Records that all claimed the same counters could otherwise multiply our memory.
    let mut unclaimed = counter_count;
    while !records.is_empty() {
        let id = FunctionId::new(records.int(8)?, records.int(8)?);
        // The pointer is relative to its own record.
        let offset = records.int(8)?.wrapping_sub(counters_delta);
        counters_delta = counters_delta.wrapping_sub(RECORD_BYTES);
        records.take(3 * 8)?;
        let count = records.int(4)?;
        records.take(12)?;
        unclaimed = unclaimed.checked_sub(count).ok_or(records.malformed())?;

        let mut own = Reader::new(counters, WHAT);
        own.take(offset)?;
        let sums = sums.entry(id).or_default();
        sums.resize(sums.len().max(count as usize), 0);
        for sum in sums.iter_mut().take(count as usize) {
            *sum = sum.saturating_add(own.int(8)?);
        }
    }
    Ok(())
}
