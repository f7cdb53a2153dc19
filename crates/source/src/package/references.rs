//! Finds where one Rust file brings in others: by `mod`, by `include!` and its kin, or by naming a
//! file to a procedural macro.

use std::path::{Path, PathBuf};

use super::folder::{Folder, Place};
use crate::source::{Declared, Kind, Module, Source};

#[derive(Default)]
pub struct References {
    pub found: Vec<Reference>,
    /// Paths that lead out of the package.
    pub outside: Vec<String>,
    /// Whether it may bring in a file whose path we can't work out.
    pub is_unresolved: bool,
}

pub struct Reference {
    /// The file that is brought in.
    pub name: String,
    /// Where, in the file that brings it in.
    pub offset: usize,
    pub how: How,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum How {
    Module,
    /// A module that only tests have.
    TestModule,
    /// By `include!`.
    Code,
    Data,
}

impl References {
    pub fn of(name: &str, source: &Source, folder: &Folder) -> References {
        let mut finder = Finder { file: Path::new(name), source, folder, references: References::default() };
        for module in &source.outline.modules {
            finder.module(module);
        }
        for at in source.all() {
            match source.tokens[at].kind {
                Kind::Word => finder.word(at),
                Kind::Literal => finder.macro_argument(at),
                _ => {}
            }
        }
        let mut references = finder.references;
        references.is_unresolved |= !source.is_rust || renames_an_include(source);
        references
    }
}

struct Finder<'a> {
    file: &'a Path,
    source: &'a Source,
    folder: &'a Folder,
    references: References,
}

impl Finder<'_> {
    fn module(&mut self, module: &Module) {
        let is_test = self.source.outline.tests.iter().any(|test| test.contains(&module.offset));
        let how = if is_test { How::TestModule } else { How::Module };
        let beside = self.beside();
        // Which of the two holds a file's modules depends on how the file itself was brought in.
        let below = self.file.with_extension("");
        let is_root = self.file.ends_with("lib.rs") || self.file.ends_with("mod.rs");
        for parent in if is_root { [beside.clone(), below] } else { [below, beside.clone()] } {
            let stem = parent.join(module.names.join("/"));
            let mut places = vec![stem.with_extension("rs"), stem.join("mod.rs")];
            let around = if module.names.len() == 1 { &beside } else { stem.parent().unwrap_or(&stem) };
            places.extend(module.paths.iter().map(|named| around.join(&named.path)));
            let found = places.iter().filter(|place| self.add(place, module.offset, how)).count();
            if found > 0 {
                return;
            }
        }
        // A macro's modules are looked for from where it is called.
        let in_macro = self.source.outline.in_macros.iter().any(|part| part.contains(&module.offset));
        self.references.is_unresolved |= in_macro && !is_test && !module.paths.is_empty();
    }

    fn word(&mut self, at: usize) {
        let source = self.source;
        let how = match source.spelling(at).trim_start_matches("r#") {
            "include" => How::Code,
            "include_bytes" | "include_str" => How::Data,
            "path" => return self.path_attribute(at),
            _ => return,
        };
        if !source.reads(at + 1, &["!"]) {
            // It is being renamed, or handed to another macro. `include` is also an everyday word.
            self.references.is_unresolved |= how == How::Data || source.reads(at + 1, &["as"]);
            return;
        }
        let offset = source.tokens[at].bytes.start;
        match argument(source, at + 3) {
            Argument::Generated => {}
            Argument::Unknown => self.references.is_unresolved = true,
            Argument::FromRoot(path) => {
                self.add(Path::new(path.trim_start_matches('/')), offset, how);
            }
            Argument::Relative(path) => {
                self.add(&self.beside().join(&path), offset, how);
                // In a macro's body, the path starts from the file that calls the macro.
                if source.owner(at).path.contains('!') {
                    for name in self.folder.named_by(&path) {
                        self.add(Path::new(&name), offset, how);
                    }
                }
            }
        }
    }

    /// Notices a `#[path]` that the parser didn't see on a module, or whose value a macro fills in.
    fn path_attribute(&mut self, at: usize) {
        let source = self.source;
        let is_attribute = at >= 2 && source.reads(at - 2, &["#", "[", "path", "="]);
        let is_understood = source.owner(at).what == Declared::Module && source.string(at + 2).is_some();
        self.references.is_unresolved |= is_attribute && !is_understood;
    }

    /// A procedural macro may read what `embed!("assets")` or `#[grammar = "a.pest"]` names.
    fn macro_argument(&mut self, at: usize) {
        let source = self.source;
        let before: Vec<&str> = source.spellings(at.saturating_sub(3)..at).collect();
        let may_be_read = match before[..] {
            [name, "!", "(" | "[" | "{"] => {
                !matches!(name, "include" | "include_bytes" | "include_str" | "concat")
            }
            ["[" | "(" | ",", key, "="] => key != "feature" && source.owner(at).what != Declared::Module,
            _ => false,
        };
        if let Some(text) = may_be_read.then(|| source.string(at)).flatten() {
            for name in self.folder.named_by(&text) {
                self.add(Path::new(&name), source.tokens[at].bytes.start, How::Data);
            }
        }
    }

    /// Returns whether there is such a file.
    fn add(&mut self, path: &Path, offset: usize, how: How) -> bool {
        match self.folder.locate(path) {
            Place::Inside(name) => self.references.found.push(Reference { name, offset, how }),
            Place::Outside if how == How::TestModule => {}
            Place::Outside => self.references.outside.push(path.to_string_lossy().into_owned()),
            Place::Nowhere => return false,
        }
        true
    }

    fn beside(&self) -> PathBuf {
        self.file.parent().unwrap_or(self.file).to_owned()
    }
}

/// The path that an `include!` is given.
enum Argument {
    Relative(String),
    FromRoot(String),
    /// Written by the build script, whose own changes are listed.
    Generated,
    Unknown,
}

fn argument(source: &Source, start: usize) -> Argument {
    if let Some(path) = source.string(start) {
        return Argument::Relative(path);
    }
    let Some(mut at) = after_macro(source, start, "concat") else {
        return Argument::Unknown;
    };
    let mut from_root = false;
    if let Some(variable) = after_macro(source, at, "env") {
        match source.string(variable).as_deref() {
            Some("CARGO_MANIFEST_DIR") => from_root = true,
            Some("OUT_DIR") => return Argument::Generated,
            _ => return Argument::Unknown,
        }
        at = variable + 2;
    }
    let mut path = String::new();
    while !source.reads(at, &[")"]) {
        match source.string(at) {
            Some(part) => path += &part,
            None if source.reads(at, &[","]) => {}
            None => return Argument::Unknown,
        }
        at += 1;
    }
    if from_root { Argument::FromRoot(path) } else { Argument::Relative(path) }
}

/// The first argument of a call to one of the standard macros, if one starts at `at`.
fn after_macro(source: &Source, mut at: usize, name: &str) -> Option<usize> {
    while [":", "core", "std"].iter().any(|step| source.reads(at, &[step])) {
        at += 1;
    }
    source.reads(at, &[name, "!", "("]).then_some(at + 3)
}

fn renames_an_include(source: &Source) -> bool {
    source.outline.declarations.iter().any(|declaration| match &declaration.what {
        Declared::Import(import) => import.target.last().is_some_and(|last| {
            ["include", "include_bytes", "include_str"].contains(&last.as_str()) && *last != import.name
        }),
        _ => false,
    })
}
