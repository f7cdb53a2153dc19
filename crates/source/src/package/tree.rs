//! Parses a root file, and every file that it leads to.

use std::collections::{BTreeMap, BTreeSet};

use super::folder::Folder;
use super::references::{How, Reference, References};
use crate::error::Error;
use crate::source::{Source, Tests, most_tokens};

const MAX_TOTAL_BYTES: u64 = 256 << 20;
/// The parser holds up to 500 bytes for each token of the file in hand, and about 70 are kept.
const MAX_FILE_TOKENS: usize = 2_000_000;
const MAX_TOTAL_TOKENS: usize = 24_000_000;

/// The files that have been parsed so far, by name.
pub struct Tree<'a> {
    folder: &'a Folder,
    tests: Tests,
    total_bytes: u64,
    total_tokens: usize,
    pub files: BTreeMap<String, Parsed>,
}

pub struct Parsed {
    pub source: Source,
    pub references: References,
}

/// Which references to follow.
#[derive(Clone, Copy)]
pub enum Builds {
    /// Those under no `cfg`, and in no macro.
    Every,
    /// Those of some build that users link.
    Shipped,
    WithTests,
}

impl<'a> Tree<'a> {
    pub fn new(folder: &'a Folder, tests: Tests) -> Self {
        Tree { folder, tests, total_bytes: 0, total_tokens: 0, files: BTreeMap::new() }
    }

    /// The Rust files that `roots` lead to, themselves included.
    pub fn follow(&mut self, mut roots: Vec<String>, builds: Builds) -> Result<BTreeSet<String>, Error> {
        let mut found = BTreeSet::new();
        while let Some(name) = roots.pop() {
            if found.contains(&name) {
                continue;
            }
            let Some(parsed) = self.parse(&name)? else { continue };
            let followed = parsed.references.found.iter().filter(|it| builds.follows(it, &parsed.source));
            roots.extend(followed.map(|reference| reference.name.clone()));
            found.insert(name);
        }
        Ok(found)
    }

    fn parse(&mut self, name: &str) -> Result<Option<&Parsed>, Error> {
        if !self.files.contains_key(name) {
            let Some(bytes) = self.folder.read(name)? else { return Ok(None) };
            self.total_bytes += bytes.len() as u64;
            if self.total_bytes > MAX_TOTAL_BYTES {
                return Err(Error::TooLarge { path: self.folder.root.clone(), limit_bytes: MAX_TOTAL_BYTES });
            }
            let tokens = most_tokens(&bytes);
            self.total_tokens += tokens;
            if tokens > MAX_FILE_TOKENS {
                return Err(Error::TooManyTokens {
                    path: self.folder.root.join(name),
                    limit: MAX_FILE_TOKENS,
                });
            }
            if self.total_tokens > MAX_TOTAL_TOKENS {
                return Err(Error::TooManyTokens { path: self.folder.root.clone(), limit: MAX_TOTAL_TOKENS });
            }
            let source = Source::rust(&bytes, self.tests);
            let references = References::of(name, &source, self.folder);
            self.files.insert(name.to_owned(), Parsed { source, references });
        }
        Ok(self.files.get(name))
    }
}

impl Builds {
    fn follows(self, reference: &Reference, source: &Source) -> bool {
        match (reference.how, self) {
            (How::Data, _) => false,
            (_, Builds::WithTests) => true,
            (How::TestModule, _) => false,
            (_, Builds::Shipped) => true,
            (_, Builds::Every) => {
                let mut optional = source.outline.gated.iter().chain(&source.outline.in_macros);
                !optional.any(|part| part.contains(&reference.offset))
            }
        }
    }
}
