//! The files of a package's folder. Nothing here reads through a link that leads out of it.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::coverage::normalise;
use crate::error::Error;

/// Generated tables and bindings reach a few megabytes.
const MAX_FILE_BYTES: u64 = 16 << 20;

pub struct Folder {
    pub root: PathBuf,
    /// Relative paths of everything but folders, and what lies in `target` and `.git`.
    pub names: BTreeSet<String>,
    by_file_name: HashMap<String, Vec<String>>,
}

/// Where a path leads.
pub enum Place {
    /// A file, by a name under which it can be read.
    Inside(String),
    Outside,
    Nowhere,
}

impl Folder {
    pub fn list(folder: &Path) -> Result<Folder, Error> {
        let root = folder.canonicalize().map_err(reading(folder))?;
        let mut names = BTreeSet::new();
        let mut by_file_name: HashMap<String, Vec<String>> = HashMap::new();
        let mut folders = vec![PathBuf::new()];
        while let Some(folder) = folders.pop() {
            let path = root.join(&folder);
            for entry in fs::read_dir(&path).map_err(reading(&path))? {
                let entry = entry.map_err(reading(&path))?;
                let relative = folder.join(entry.file_name());
                let name = relative.to_string_lossy().into_owned();
                if !entry.file_type().map_err(reading(&path))?.is_dir() {
                    by_file_name.entry(file_name(&name).to_owned()).or_default().push(name.clone());
                    names.insert(name);
                } else if name != "target" && name != ".git" {
                    folders.push(relative);
                }
            }
        }
        Ok(Folder { root, names, by_file_name })
    }

    /// Follows a path, relative to the folder, as the compiler would.
    pub fn locate(&self, path: &Path) -> Place {
        let spelt = normalise(&self.root.join(path));
        let Ok(real) = self.root.join(path).canonicalize() else {
            return Place::Nowhere;
        };
        let Ok(inside) = real.strip_prefix(&self.root) else {
            return Place::Outside;
        };
        if !real.is_file() {
            return Place::Nowhere;
        }
        // Coverage names a file as it was spelt, but `..` after a link leads elsewhere than it seems to.
        let is_same = spelt.canonicalize().is_ok_and(|spelt| spelt == real);
        let name = spelt.strip_prefix(&self.root).ok().filter(|_| is_same).unwrap_or(inside);
        Place::Inside(name.to_string_lossy().into_owned())
    }

    /// `None` for anything but an ordinary file inside the folder.
    pub fn read(&self, name: &str) -> Result<Option<Vec<u8>>, Error> {
        let Some(path) = self.path_of(name) else { return Ok(None) };
        if path.metadata().map_err(reading(&path))?.len() > MAX_FILE_BYTES {
            return Err(Error::TooLarge { path, limit_bytes: MAX_FILE_BYTES });
        }
        fs::read(&path).map(Some).map_err(reading(&path))
    }

    /// Of a file of any size. `None` if it can't be read.
    pub fn digest(&self, name: &str) -> Option<String> {
        let (mut file, mut hash) = (BufReader::new(fs::File::open(self.path_of(name)?).ok()?), Sha256::new());
        loop {
            let chunk = file.fill_buf().ok()?;
            if chunk.is_empty() {
                return Some(hex::encode(hash.finalize()));
            }
            hash.update(chunk);
            let length = chunk.len();
            file.consume(length);
        }
    }

    /// The first line on which a file of any size differs from its namesake in `other`.
    pub fn first_difference(&self, other: &Folder, name: &str) -> Result<Option<usize>, Error> {
        match (self.path_of(name), other.path_of(name)) {
            (Some(ours), Some(theirs)) => first_difference(&ours, &theirs).map_err(reading(&ours)),
            (None, None) => {
                let links = [self, other].map(|folder| folder.root.join(name).read_link().ok());
                Ok((links[0] != links[1]).then_some(1))
            }
            _ => Ok(Some(1)),
        }
    }

    /// The files that a piece of text could mean, relative to a folder that we don't know: those
    /// whose path ends with it, or if it is a folder, those in it that aren't Rust.
    pub fn named_by(&self, text: &str) -> Vec<String> {
        let text = text.trim_start_matches("$CARGO_MANIFEST_DIR");
        let steps: Vec<&str> = text.split('/').filter(|step| !["", ".", "..", "{}"].contains(step)).collect();
        let path = steps.join("/");
        let namesakes = self.by_file_name.get(file_name(&path)).into_iter().flatten();
        let files = namesakes.filter(|name| Path::new(name).ends_with(&path));
        let prefix = format!("{path}/");
        let below = self.names.range(prefix.clone()..).take_while(|name| name.starts_with(&prefix));
        files.chain(below.filter(|name| !name.ends_with(".rs"))).cloned().collect()
    }

    fn path_of(&self, name: &str) -> Option<PathBuf> {
        self.root.join(name).canonicalize().ok().filter(|path| path.starts_with(&self.root) && path.is_file())
    }
}

/// Whether a file is, by its name, one that a library is built without, unless something names it.
pub fn is_beside_the_library(name: &str) -> bool {
    const FOLDERS: &[&str] = &["benches", "doc", "docs", "examples", "fuzz", "tests"];
    const PROSE: &[&str] = &["AUTHORS", "CHANGELOG", "CHANGES", "COPYING", "COPYRIGHT", "LICENSE", "README"];
    let top = name.split('/').next().unwrap_or(name);
    top.starts_with('.')
        || FOLDERS.contains(&top)
        || name.ends_with(".md")
        || top == name && PROSE.iter().any(|start| name.starts_with(start))
}

fn file_name(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}

fn first_difference(ours: &Path, theirs: &Path) -> io::Result<Option<usize>> {
    let mut ours = BufReader::new(fs::File::open(ours)?);
    let mut theirs = BufReader::new(fs::File::open(theirs)?);
    let mut line = 1;
    loop {
        let (left, right) = (ours.fill_buf()?, theirs.fill_buf()?);
        if left.is_empty() && right.is_empty() {
            return Ok(None);
        }
        let shared = left.iter().zip(right).take_while(|(left, right)| left == right).count();
        if shared == 0 {
            return Ok(Some(line));
        }
        line += left[..shared].iter().filter(|&&byte| byte == b'\n').count();
        ours.consume(shared);
        theirs.consume(shared);
    }
}

fn reading(path: &Path) -> impl Fn(io::Error) -> Error {
    move |source| Error::Read { path: path.to_owned(), source }
}
