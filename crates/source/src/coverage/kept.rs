//! Reads the memory in which a subject keeps a profile for after the process has ended.

use super::reader::Reader;
use crate::error::Error;

const MAGIC: &[u8] = b"dissent1";
const MAX_STOPS: usize = 1024;

pub struct Kept<'a> {
    /// Its own counters are those of the moment at which it was kept.
    pub raw_profile: &'a [u8],
    pub counters: Option<&'a [u8]>,
    pub stops: Vec<StoppedAt>,
}

/// An instruction that was on the stack when the code panicked, or was ended by a signal.
pub struct StoppedAt {
    /// From the start of the library.
    pub address: u64,
    pub times: u64,
}

impl Kept<'_> {
    /// Takes a bare raw profile too.
    pub fn read(profile: &[u8]) -> Result<Kept<'_>, Error> {
        let Some(rest) = profile.strip_prefix(MAGIC) else {
            return Ok(Kept { raw_profile: profile, counters: None, stops: Vec::new() });
        };
        let mut reader = Reader::new(rest, "profile");
        let (counter_bytes, profile_bytes) = (reader.int(8)?, reader.int(8)?);
        let mut stops = Vec::new();
        for _ in 0..MAX_STOPS {
            let stop = StoppedAt { address: reader.int(8)?, times: reader.int(8)? };
            if stop.times == 0 {
                reader.take((MAX_STOPS - stops.len() - 1) as u64 * 16)?;
                break;
            }
            stops.push(stop);
        }
        let counters = Some(reader.take(counter_bytes)?);
        Ok(Kept { raw_profile: reader.take(profile_bytes)?, counters, stops })
    }
}
