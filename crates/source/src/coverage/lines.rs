//! Turns addresses in a library into places in the crate's source, by its line tables.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use addr2line::Context;
use addr2line::gimli::{Dwarf, EndianSlice, LittleEndian, SectionId};
use object::{Object, ObjectSection};

use super::files::normalise;
use super::kept::StoppedAt;
use super::sums::Coverage;

pub struct LineTables {
    sections: HashMap<String, Vec<u8>>,
    compiled_in: PathBuf,
}

impl LineTables {
    pub fn of(library: &object::File, compiled_in: &Path) -> LineTables {
        let sections = library.sections().filter_map(|section| {
            let name = section.name().ok().filter(|name| name.starts_with(".debug_"))?;
            Some((name.to_owned(), section.data().ok()?.to_vec()))
        });
        LineTables { sections: sections.collect(), compiled_in: normalise(compiled_in) }
    }

    /// Notes each stop that lies in the crate, also where it was inlined. Without line tables the
    /// counts stay as the compiler has them.
    pub fn place(&self, stops: &[StoppedAt], coverage: &mut Coverage) {
        if stops.is_empty() {
            return;
        }
        let Ok(dwarf) = Dwarf::load(|id| Ok::<_, std::convert::Infallible>(self.section(id)));
        let Ok(context) = Context::from_dwarf(dwarf) else { return };
        for stop in stops {
            let Ok(mut frames) = context.find_frames(stop.address).skip_all_loads() else { continue };
            while let Ok(Some(frame)) = frames.next() {
                if let Some(addr2line::Location { file: Some(file), line: Some(line), column }) =
                    frame.location
                    && let Ok(file) = normalise(Path::new(file)).strip_prefix(&self.compiled_in)
                {
                    let place = (line.into(), column.unwrap_or(1).into());
                    coverage.add_stop(&file.to_string_lossy().into(), place, stop.times);
                }
            }
        }
    }

    /// Calls `visit` with the address, the file and the line of each row that lies in the crate.
    pub fn rows(&self, mut visit: impl FnMut(u64, &str, usize)) {
        let Ok(dwarf) = Dwarf::load(|id| Ok::<_, std::convert::Infallible>(self.section(id)));
        let Ok(context) = Context::from_dwarf(dwarf) else { return };
        let Ok(rows) = context.find_location_range(0, u64::MAX) else { return };
        let mut names: HashMap<&str, Option<String>> = HashMap::new();
        for (address, _, location) in rows {
            let (Some(file), Some(line)) = (location.file, location.line) else { continue };
            let name = names.entry(file).or_insert_with(|| {
                Some(
                    normalise(Path::new(file)).strip_prefix(&self.compiled_in).ok()?.to_string_lossy().into(),
                )
            });
            if let Some(name) = name {
                visit(address, name, line as usize);
            }
        }
    }

    fn section(&self, id: SectionId) -> EndianSlice<'_, LittleEndian> {
        EndianSlice::new(self.sections.get(id.name()).map_or(&[], Vec::as_slice), LittleEndian)
    }
}
