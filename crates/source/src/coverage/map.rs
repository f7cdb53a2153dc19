//! An instrumented library's map from counters to source, which turns its profiles into coverage.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use object::{Object, ObjectSection};

use super::files;
use super::kept::Kept;
use super::lines::LineTables;
use super::mapping::{self, Mapping};
use super::profile::{self, FunctionId};
use super::reader::Reader;
use super::sums::Coverage;
use crate::error::Error;

/// The part of a library's coverage map that lies in one crate. Read it once for many profiles.
pub struct CoverageMap {
    functions: HashMap<FunctionId, Function>,
    /// Every function of the library, by which its profiles are recognised.
    known: HashSet<FunctionId>,
    /// Every region, with a count of zero.
    untouched: Coverage,
    lines: LineTables,
}

struct Function {
    mapping: Mapping,
    /// The name of each of the mapping's files, if it lies in the crate.
    files: Vec<Option<Arc<str>>>,
}

impl CoverageMap {
    /// Reads a library built with `-Cinstrument-coverage`. Keeps the files under
    /// `compiled_in`, which is the crate's folder as the compiler saw it: absolute, with links
    /// resolved. It need not exist any more.
    pub fn read(library: &[u8], compiled_in: &Path) -> Result<CoverageMap, Error> {
        let library = object::File::parse(library).map_err(|_| Error::Malformed("library"))?;
        let tables = files::read(section(&library, "__llvm_covmap")?, compiled_in)?;
        let mut map = CoverageMap {
            functions: HashMap::new(),
            known: HashSet::new(),
            untouched: Coverage::default(),
            lines: LineTables::of(&library, compiled_in),
        };

        let mut records = Reader::new(section(&library, "__llvm_covfun")?, mapping::WHAT);
        while !records.is_empty() {
            let (name_hash, length) = (records.int(8)?, records.int(4)?);
            let id = FunctionId { name_hash, body_hash: records.int(8)? };
            let table = tables.get(&records.int(8)?).ok_or(records.malformed())?;
            let mapping = Mapping::decode(records.take(length)?)?;
            records.align();
            map.known.insert(id);

            let files = mapping.files.iter().map(|&file| table.get(file as usize).cloned());
            let files: Vec<_> = files.collect::<Option<_>>().ok_or(records.malformed())?;
            if files.iter().any(Option::is_some) {
                let function = Function { mapping, files };
                function.add_to(&mut map.untouched, None)?;
                map.functions.insert(id, function);
            }
        }
        Ok(map)
    }

    /// What ran in one process. `profile` is what the subject's `profile()` returned, or the memory
    /// that was given to the subject's `KEEP_PROFILE`, however the process ended.
    pub fn coverage(&self, profile: &[u8]) -> Result<Coverage, Error> {
        let kept = Kept::read(profile)?;
        let records = profile::read(kept.raw_profile, kept.counters)?;
        if !records.iter().any(|record| self.known.contains(&record.id)) {
            return Err(Error::ForeignProfile);
        }
        let mut coverage = self.untouched.clone();
        for record in &records {
            let Some(function) = self.functions.get(&record.id) else { continue };
            let counters = record.counters();
            if counters.iter().any(|&count| count > 0) {
                function.add_to(&mut coverage, Some(&counters))?;
            }
        }
        self.lines.place(&kept.stops, &mut coverage);
        Ok(coverage)
    }
}

impl Function {
    fn add_to(&self, coverage: &mut Coverage, counters: Option<&[u64]>) -> Result<(), Error> {
        for (piece, count) in self.mapping.pieces.iter().zip(self.mapping.counts(counters)?) {
            if let Some(file) = &self.files[piece.file] {
                coverage.add(file, piece.region, count);
            }
        }
        Ok(())
    }
}

impl Coverage {
    /// The sum of a library's profiles, one from each process that ran it. See [`CoverageMap::read`].
    pub fn read(library: &[u8], profiles: &[Vec<u8>], compiled_in: &Path) -> Result<Self, Error> {
        let map = CoverageMap::read(library, compiled_in)?;
        let mut sum = map.untouched.clone();
        for profile in profiles {
            sum.merge(map.coverage(profile)?);
        }
        Ok(sum)
    }
}

fn section<'a>(library: &object::File<'a>, name: &str) -> Result<&'a [u8], Error> {
    let section = library.section_by_name(name).ok_or(Error::NotInstrumented)?;
    section.data().map_err(|_| Error::Malformed("library"))
}
