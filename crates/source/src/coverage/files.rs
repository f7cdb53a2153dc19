//! Reads the `__llvm_covmap` section: one table of file names for each compilation unit.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::reader::Reader;
use crate::error::Error;

const WHAT: &str = "coverage map";
/// As stored; LLVM counts from one and calls it version 7. Written since LLVM 18.
const VERSION: u64 = 6;
/// For all tables together, as they are compressed. Real ones take a few kilobytes each.
const MAX_NAME_BYTES: usize = 64 << 20;
/// Charged for each name, so that a flood of empty ones meets the limit too.
const NAME_OVERHEAD_BYTES: usize = 32;

/// Tables by the hash that functions refer to them with. A file outside the crate is `None`.
pub type Tables = HashMap<u64, Vec<Option<Arc<str>>>>;

pub fn read(section: &[u8], compiled_in: &Path) -> Result<Tables, Error> {
    let root = normalise(compiled_in);
    let mut reader = Reader::new(section, WHAT);
    let mut tables = Tables::new();
    let mut budget = MAX_NAME_BYTES;
    while !reader.is_empty() {
        let (_, length, _) = (reader.int(4)?, reader.int(4)?, reader.int(4)?);
        let found = reader.int(4)?;
        if found != VERSION {
            return Err(Error::UnknownVersion { what: WHAT, found, supported: VERSION });
        }
        let encoded = reader.take(length)?;
        reader.align();
        let hash = Reader::new(&md5::compute(encoded).0, WHAT).int(8)?;
        tables.insert(hash, table(encoded, &root, &mut budget)?);
    }
    Ok(tables)
}

fn table(encoded: &[u8], root: &Path, budget: &mut usize) -> Result<Vec<Option<Arc<str>>>, Error> {
    let mut reader = Reader::new(encoded, WHAT);
    let (count, plain_bytes, packed_bytes) = (reader.leb128()?, reader.leb128()?, reader.leb128()?);
    let plain = if packed_bytes == 0 {
        reader.take(plain_bytes)?.to_vec()
    } else {
        miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(reader.take(packed_bytes)?, *budget)
            .map_err(|_| reader.malformed())?
    };
    *budget = budget.checked_sub(plain.len()).ok_or(reader.malformed())?;

    let mut reader = Reader::new(&plain, WHAT);
    let mut names = Vec::new();
    // The first name is the compiler's working folder, to which the others may be relative.
    let mut working_folder = None;
    for _ in 0..count {
        let length = reader.leb128()?;
        let name = String::from_utf8_lossy(reader.take(length)?);
        let path = working_folder.get_or_insert_with(|| PathBuf::from(&*name)).join(&*name);
        let cost = path.as_os_str().len() + NAME_OVERHEAD_BYTES;
        *budget = budget.checked_sub(cost).ok_or(reader.malformed())?;
        let path = normalise(&path);
        names.push(path.strip_prefix(root).ok().map(|path| path.to_string_lossy().into()));
    }
    Ok(names)
}

/// Resolves `.` and `..` without asking the file system, where the folder may no longer exist.
pub fn normalise(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.pop() => {}
            other => normal.push(other),
        }
    }
    normal
}
