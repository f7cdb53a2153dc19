//! Loads the sources of one side: the files that can end up in the library, and no others.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io, panic, thread};

use crate::coverage::normalise;
use crate::source::{Bytes, Source};
use crate::{Coverage, Error};

/// Generated tables and bindings reach a few megabytes.
const MAX_FILE_BYTES: u64 = 16 << 20;
const MAX_TOTAL_BYTES: u64 = 256 << 20;
/// Holds the deepest nesting that the lexer admits, in an unoptimised build. Only touched pages
/// cost memory.
const STACK_BYTES: usize = 256 << 20;

/// At the top of a package, these hold nothing for the library.
const BESIDE_THE_LIBRARY: &[&str] =
    &["benches", "build", "build.rs", "doc", "docs", "examples", "fuzz", "target", "tests"];
const FOREIGN_EXTENSIONS: &[&str] = &["S", "asm", "c", "cc", "cpp", "cxx", "h", "hpp", "inc", "inl", "s"];

pub struct Package {
    /// By relative path.
    pub files: BTreeMap<String, Source>,
    /// Files that every build includes, as far as `mod` declarations tell.
    pub always_built: BTreeSet<String>,
}

impl Package {
    /// A file that `coverage` knows is loaded wherever it lies, so `tests/` is no place to hide.
    /// `measured` says whether the coverage is of this very side, so that its positions apply.
    pub fn load(folder: &Path, coverage: &Coverage, measured: bool) -> Result<Package, Error> {
        let root = folder.canonicalize().map_err(reading(folder))?;
        let mut names = list(&root)?;
        names.extend(coverage.files().map(str::to_owned));

        let mut files = BTreeMap::new();
        let mut total_bytes = 0;
        for name in names {
            let Some(bytes) = read(&root, &name)? else { continue };
            total_bytes += bytes.len() as u64;
            if total_bytes > MAX_TOTAL_BYTES {
                return Err(Error::TooLarge { path: root, limit_bytes: MAX_TOTAL_BYTES });
            }
            let regions = coverage.regions(&name);
            let source = if name.ends_with(".rs") || regions.is_some() {
                Source::rust(&bytes, regions.filter(|_| measured))
            } else {
                Source::foreign(&bytes)
            };
            files.insert(name, source);
        }

        let covered = || coverage.files().map(str::to_owned);
        let roots = || covered().chain(["src/lib.rs".to_owned()]);
        let always_built = declared(&files, roots(), |source| {
            let outline = &source.outline;
            [&outline.tests[..], &outline.gated, &outline.in_macros].concat()
        });
        let shipped = declared(&files, roots(), |source| source.outline.tests.clone());
        for name in declared(&files, roots(), |_| Vec::new()).difference(&shipped) {
            files.remove(name);
        }
        Ok(Package { files, always_built })
    }
}

/// Runs work that parses. The thread has room for deep syntax, and its end frees the copy of every
/// file that `proc-macro2` keeps.
pub fn on_parser_thread<T: Send>(work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        thread.map_err(Error::Thread)?.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
    })
}

fn list(root: &Path) -> Result<BTreeSet<String>, Error> {
    let mut names = BTreeSet::new();
    let mut folders = vec![PathBuf::new()];
    while let Some(folder) = folders.pop() {
        let path = root.join(&folder);
        for entry in fs::read_dir(&path).map_err(reading(&path))? {
            let entry = entry.map_err(reading(&path))?;
            let relative = folder.join(entry.file_name());
            let name = relative.to_string_lossy().into_owned();
            if name.starts_with('.') || BESIDE_THE_LIBRARY.contains(&name.as_str()) {
                continue;
            }
            let extension = relative.extension().and_then(|extension| extension.to_str());
            if entry.file_type().map_err(reading(&path))?.is_dir() {
                // A folder with a manifest is another package.
                if entry.path().join("Cargo.toml").symlink_metadata().is_err() {
                    folders.push(relative);
                }
            } else if extension.is_some_and(|end| end == "rs" || FOREIGN_EXTENSIONS.contains(&end)) {
                names.insert(name);
            }
        }
    }
    Ok(names)
}

/// `None` for anything but an ordinary file inside `root`.
fn read(root: &Path, name: &str) -> Result<Option<Vec<u8>>, Error> {
    let path = match root.join(name).canonicalize() {
        Ok(path) if path.starts_with(root) && path.is_file() => path,
        _ => return Ok(None),
    };
    if path.metadata().map_err(reading(&path))?.len() > MAX_FILE_BYTES {
        return Err(Error::TooLarge { path, limit_bytes: MAX_FILE_BYTES });
    }
    fs::read(&path).map(Some).map_err(reading(&path))
}

fn reading(path: &Path) -> impl Fn(io::Error) -> Error {
    move |source| Error::Read { path: path.to_owned(), source }
}

/// The files that `roots` lead to, by declarations outside the ranges that `skipped` gives.
fn declared(
    files: &BTreeMap<String, Source>,
    roots: impl Iterator<Item = String>,
    skipped: impl Fn(&Source) -> Vec<Bytes>,
) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    let mut pending: Vec<String> = roots.collect();
    while let Some(name) = pending.pop() {
        let Some(source) = files.get(&name).filter(|_| found.insert(name.clone())) else { continue };
        let file = Path::new(&name);
        let beside = file.parent().unwrap_or(file);
        let owns_folder = file.ends_with("lib.rs") || file.ends_with("mod.rs");
        let below = if owns_folder { beside.to_owned() } else { file.with_extension("") };
        let skipped = skipped(source);
        for module in &source.outline.modules {
            if skipped.iter().any(|range| range.contains(&module.offset)) {
                continue;
            }
            let stem = below.join(module.names.join("/"));
            let places = match &module.path {
                Some(path) if module.names.len() == 1 => vec![beside.join(path)],
                Some(path) => vec![stem.with_file_name(path)],
                None => vec![stem.with_extension("rs"), stem.join("mod.rs")],
            };
            pending.extend(places.iter().map(|place| normalise(place).to_string_lossy().into_owned()));
        }
    }
    found
}
