//! A build script: its code, and the files that it may read.

use std::collections::{BTreeMap, BTreeSet};

use super::folder::{Folder, Place, is_beside_the_library};
use super::manifest::Manifest;
use super::references::How;
use super::tree::{Builds, Tree};
use crate::error::Error;
use crate::source::{Kind, Source, Tests};

/// Build dependencies that look at the compiler, and at no file of the package.
const PROBES: &[&str] = &["autocfg", "cfg_aliases", "rustc_version", "rustversion", "version_check"];
/// Functions that read the file or folder that their first argument names.
const READERS: &[&str] = &["copy", "open", "read", "read_dir", "read_to_string"];

#[derive(Default)]
pub struct BuildScript {
    /// The script and its modules, by name.
    pub code: BTreeMap<String, Source>,
    /// Files whose names it spells out.
    named: BTreeSet<String>,
    reads: Reads,
    /// Paths that lead out of the package.
    pub outside: Vec<String>,
}

/// What a script may read beside the files that it names.
#[derive(Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reads {
    #[default]
    Nothing,
    /// It runs a tool, which we expect to leave documents and tests alone.
    Sources,
    /// It reads a path that it computes.
    Anything,
}

impl BuildScript {
    pub fn load(folder: &Folder, manifest: &Manifest) -> Result<BuildScript, Error> {
        let mut script = BuildScript::default();
        let Some(root) = &manifest.build_script else { return Ok(script) };
        if let Place::Outside = folder.locate(root.as_ref()) {
            script.outside.push(root.clone());
        }
        if manifest.build_dependencies.iter().any(|name| !PROBES.contains(&name.as_str())) {
            script.reads = Reads::Sources;
        }
        let mut tree = Tree::new(folder, Tests::LeaveOut);
        tree.follow(vec![root.clone()], Builds::Shipped)?;
        for (name, parsed) in tree.files {
            let data = parsed.references.found.into_iter().filter(|reference| reference.how == How::Data);
            script.named.extend(data.map(|reference| reference.name));
            script.outside.extend(parsed.references.outside);
            if parsed.references.is_unresolved {
                script.reads = Reads::Anything;
            }
            script.note_reading(&parsed.source, folder);
            script.code.insert(name, parsed.source);
        }
        Ok(script)
    }

    pub fn may_read(&self, name: &str) -> bool {
        match self.reads {
            _ if self.named.contains(name) => true,
            Reads::Nothing => false,
            Reads::Sources => !is_beside_the_library(name) && !name.ends_with(".rs"),
            Reads::Anything => true,
        }
    }

    /// Whether it may turn on a `cfg` that otherwise only tests and documentation have.
    pub fn enables_tests(&self) -> bool {
        let mut strings =
            self.code.values().flat_map(|source| source.all().filter_map(|at| source.string(at)));
        strings.any(|text| {
            let name = text.split_once("rustc-cfg=").map(|(_, name)| name.trim());
            matches!(name, Some("test" | "doc" | "docsrs" | "doctest"))
        })
    }

    fn note_reading(&mut self, source: &Source, folder: &Folder) {
        for at in source.all() {
            if let Some(text) = source.string(at) {
                let words = text.split(|c: char| c.is_whitespace() || c == '=');
                let is_only_watched = text.contains("rerun-if-changed");
                self.named.extend(words.filter(|_| !is_only_watched).flat_map(|word| folder.named_by(word)));
            }
            if source.tokens[at].kind != Kind::Word {
                continue;
            }
            let word = source.spelling(at);
            if READERS.contains(&word) && source.reads(at + 1, &["("]) && source.string(at + 2).is_none() {
                self.reads = Reads::Anything;
            } else if word == "Command" && !names_the_compiler(source, at) {
                self.reads = self.reads.max(Reads::Sources);
            }
        }
    }
}

/// Whether the program in `Command::new(..)` is the compiler.
fn names_the_compiler(source: &Source, command: usize) -> bool {
    let end = (command + 12).min(source.tokens.len());
    let mut program = source.spellings(command..end).take_while(|word| *word != ")");
    program.any(|word| word.to_lowercase().contains("rustc"))
}
