//! Results that the cache keeps for later runs. Confined code can write nothing there.

use std::fs;

use crate::cache::{Cache, key_of, write_atomically};
use crate::error::Error;
use crate::sealed::Sealed;

const KIND: &str = "results";
const FILE: &str = "record";

impl Cache {
    pub fn recall(&self, key: &str) -> Option<Vec<u8>> {
        fs::read(Sealed::find(self, KIND, key)?.files.join(FILE)).ok()
    }

    /// It takes the place of any record of that key.
    pub fn remember(&self, key: &str, record: &[u8]) -> Result<(), Error> {
        let write = |files: &std::path::Path| write_atomically(&files.join(FILE), record);
        Sealed::obtain(self, KIND, key, &key_of(&record), write)
            .map(drop)
            .map_err(|error| self.explain(error))
    }
}
