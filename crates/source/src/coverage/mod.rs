//! How often each piece of a crate's source ran, from an instrumented library and its profiles.
//!
//! The formats are read here because both inputs come from untrusted code, and `llvm_profparser`
//! panics on bytes that it doesn't expect.

mod files;
mod profile;
mod reader;
mod regions;

use std::collections::BTreeMap;
use std::path::Path;

use object::{Object, ObjectSection};

use crate::Error;
pub(crate) use files::normalise;
use reader::Reader;

/// Execution counts for the source of one crate. The default is empty, as a start for merging.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Coverage {
    /// By path relative to the crate. Counts are summed over instantiations, profiles and builds.
    files: BTreeMap<String, Regions>,
}

impl Coverage {
    /// Reads a library built with [`RUSTFLAGS`](crate::RUSTFLAGS), and one profile from each process
    /// that ran it. Keeps the files under `compiled_in`, which is the crate's folder as the compiler
    /// saw it: absolute, with links resolved. It need not exist any more.
    pub fn read(library: &[u8], profiles: &[Vec<u8>], compiled_in: &Path) -> Result<Self, Error> {
        let library = object::File::parse(library).map_err(|_| Error::Malformed("library"))?;
        let section = |name| {
            let section = library.section_by_name(name).ok_or(Error::NotInstrumented)?;
            section.data().map_err(|_| Error::Malformed("library"))
        };
        let tables = files::read(section("__llvm_covmap")?, compiled_in)?;
        let mut counters = profile::Counters::new();
        for profile in profiles {
            profile::add(profile, &mut counters)?;
        }

        let mut files: BTreeMap<&str, Regions> = BTreeMap::new();
        let mut functions = Reader::new(section("__llvm_covfun")?, regions::WHAT);
        let mut related = profiles.is_empty();
        while !functions.is_empty() {
            let (name_hash, length) = (functions.int(8)?, functions.int(4)?);
            let counters = counters.get(&FunctionId::new(name_hash, functions.int(8)?));
            related |= counters.is_some();
            let table = tables.get(&functions.int(8)?).ok_or(functions.malformed())?;
            let mapping = functions.take(length)?;
            functions.align();
            for (file, region, count) in regions::decode(mapping, counters.map(Vec::as_slice))? {
                if let Some(file) = table.get(file as usize).ok_or(functions.malformed())? {
                    add(files.entry(file).or_default(), region, count);
                }
            }
        }
        if !related {
            return Err(Error::ForeignProfile);
        }
        let files = files.into_iter().map(|(file, regions)| (file.to_owned(), regions)).collect();
        Ok(Coverage { files })
    }

    /// Adds the coverage of another build of the same sources.
    pub fn merge(&mut self, other: Coverage) {
        for (file, regions) in other.files {
            let sums = self.files.entry(file).or_default();
            for (region, count) in regions {
                add(sums, region, count);
            }
        }
    }

    /// Whether any of the crate's own code ran. That includes its generic and inline functions, and
    /// functions that its macros define, wherever they were instantiated.
    pub fn ran(&self) -> bool {
        self.files.values().flat_map(BTreeMap::values).any(|&count| count > 0)
    }

    /// Whether the library holds no function of the crate. Then `ran` can't tell: the crate may be
    /// unused, or consist of constants and of macros that expand to expressions.
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub(crate) fn regions(&self, file: &str) -> Option<&Regions> {
        self.files.get(file)
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }
}

/// The count at a place in a file is the sum over the regions that contain it.
pub(crate) type Regions = BTreeMap<Region, u64>;

/// From one line and byte column up to another, all counted from one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Region {
    pub start: (u64, u64),
    pub end: (u64, u64),
}

/// Joins a function's mapping to its counters.
#[derive(PartialEq, Eq, Hash)]
struct FunctionId {
    name_hash: u64,
    body_hash: u64,
}

impl FunctionId {
    fn new(name_hash: u64, body_hash: u64) -> Self {
        FunctionId { name_hash, body_hash }
    }
}

fn add(sums: &mut Regions, region: Region, count: u64) {
    let sum = sums.entry(region).or_default();
    *sum = sum.saturating_add(count);
}
