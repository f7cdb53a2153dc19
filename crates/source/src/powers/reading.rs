//! All that one release can do, as its library and as it is built.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher};
use std::path::Path;

use dissent_results::Power;

use super::code::Code;
use super::file::File;
use super::lex::lex;
use super::names::Names;
use super::usage::{Target, Use};
use super::{scan, target};
use crate::error::Error;
use crate::package::{Folder, Manifest, is_beside_the_library, on_parser_thread};
use crate::source::Tests;

const LINKABLE: [&str; 7] = ["a", "lib", "o", "obj", "so", "dll", "dylib"];
const FOREIGN_SOURCES: [&str; 8] = ["c", "cc", "cpp", "cxx", "m", "s", "S", "asm"];
const SHOWN_COLUMNS: usize = 160;

/// What the source of one release shows that it can do, under every `cfg` but `test`.
#[derive(Debug, Default)]
pub struct Reading {
    /// In a procedural macro, these run in the compiler.
    pub library: Vec<Use>,
    /// The addresses that the library spells out, if it runs in builds and can connect.
    pub hosts: Vec<Use>,
    /// In the code that its macros or its build script write for others to compile.
    pub templates: Vec<Use>,
    /// Absent if it has none.
    pub script: Option<Script>,
    /// The names of its procedural macros.
    pub macros: BTreeSet<String>,
    /// Its C and assembly files, with their digests.
    pub foreign_sources: BTreeMap<String, String>,
    /// The packages that it depends on only under some feature, and that `default` doesn't name.
    pub optional: BTreeSet<String>,
    /// It isn't only programs.
    pub has_library: bool,
    /// How many files were read.
    pub files: usize,
    /// The hashes of the library's words.
    words: HashSet<u64>,
}

/// A build script, with its modules.
#[derive(Debug)]
pub struct Script {
    /// Its first file.
    pub root: String,
    /// Ordinary ones too.
    pub uses: Vec<Use>,
    /// Of its tokens, so that comments don't count.
    pub digest: u64,
}

impl Reading {
    /// `runs_in_builds` says that the library serves a build script or a macro, and so has its targets traced.
    pub fn of(folder: &Path, runs_in_builds: bool) -> Result<Reading, Error> {
        on_parser_thread(|| read(&Folder::list(folder)?, runs_in_builds))
    }

    /// Whether the library's code has this word.
    pub fn names(&self, word: &str) -> bool {
        self.words.contains(&hash_of(word))
    }
}

/// The uses in all the Rust under a folder, such as a build script's output. `package` is the crate that compiles it.
pub fn uses_in_generated(folder: &Path, package: &Path) -> Result<Vec<Use>, Error> {
    on_parser_thread(|| {
        let (folder, package) = (Folder::list(folder)?, Folder::list(package)?);
        let manifest = Manifest::read(&package)?;
        // A crate may include a file of any name.
        let mut library = Code::new(&package, Tests::LeaveOut);
        library.has_script = true;
        library.follow(&manifest.library);
        let is_included = |name: &str| {
            library
                .files
                .iter()
                .any(|file| file.all().any(|at| file.text(at).is_some_and(|it| it.ends_with(name))))
        };
        let mut code = Code::new(&folder, Tests::LeaveOut);
        for name in &folder.names {
            if name.ends_with(".rs") {
                code.add_stray(name);
            } else if library.includes_generated && folder.names.len() < 64 && is_included(name) {
                // It may as well be data.
                let unread = code.unread.len();
                code.add_stray(name);
                code.unread.truncate(unread);
            }
        }
        // The library's imports hold in what it includes.
        let generated = code.seen.clone();
        code.files.extend(library.files.into_iter().filter(|file| !generated.contains(&file.name)));
        let mut uses = uses_of(&code, &folder, &manifest.dependencies, false);
        uses.retain(|usage| generated.contains(&usage.file) && usage.target != Target::Ordinary);
        Ok(uses)
    })
}

fn read(folder: &Folder, runs_in_builds: bool) -> Result<Reading, Error> {
    let manifest = Manifest::read(folder)?;
    let mut script = Code::new(folder, Tests::LeaveOut);
    manifest.build_script.iter().for_each(|root| script.follow(root));
    let enables_tests = texts(&script.files).any(|text| {
        text.split_once("rustc-cfg=")
            .is_some_and(|(_, name)| ["test", "doc", "docsrs", "doctest"].contains(&name.trim()))
    });

    let mut library = Code::new(folder, if enables_tests { Tests::Keep } else { Tests::LeaveOut });
    library.has_script = manifest.build_script.is_some();
    library.follow(&manifest.library);
    let mut programs = Code::new(folder, Tests::Keep);
    programs.seen.clone_from(&library.seen);
    manifest
        .programs
        .iter()
        .map(String::as_str)
        .chain(["src/main.rs"])
        .for_each(|root| programs.follow(root));
    library.add_strays(&manifest.library, &(&programs.seen | &script.seen));

    let is_traced = runs_in_builds || manifest.is_macro();
    let mut uses = uses_of(&library, folder, &manifest.dependencies, is_traced);
    // What a build script sets for the compiler is the crate's own.
    let is_own =
        |name: &String| texts(&script.files).any(|text| text.contains(&format!("rustc-env={name}=")));
    uses.retain(|usage| match &usage.target {
        Target::Named(name) if usage.what == "env!" => !is_own(name),
        Target::Ordinary => usage.what != "env!",
        _ => !(usage.what == "env!" && usage.is_quoted),
    });
    let (mut templates, uses): (Vec<Use>, Vec<Use>) =
        uses.into_iter().partition(|it| it.is_quoted && is_traced);
    if manifest.is_macro() {
        templates.extend(uses_in_texts(&library, folder, &manifest));
    }
    if library.includes_generated {
        templates.extend(uses_in_texts(&script, folder, &manifest));
    }
    Ok(Reading {
        hosts: if is_traced { hosts(&uses, &library) } else { Vec::new() },
        words: library.files.iter().flat_map(|file| file.words()).map(hash_of).collect(),
        library: uses,
        templates,
        script: manifest.build_script.as_ref().map(|root| read_script(root, &script, folder, &manifest)),
        macros: library.files.iter().flat_map(macro_names).collect(),
        foreign_sources: foreign_sources(folder),
        has_library: folder.names.contains(&manifest.library),
        optional: manifest.optional,
        files: library.seen.len() + script.seen.len(),
    })
}

fn read_script(root: &str, code: &Code, folder: &Folder, manifest: &Manifest) -> Script {
    let mut uses = uses_of(code, folder, &manifest.dependencies, true);
    uses.retain(|usage| !usage.is_quoted);
    uses.extend(hosts(&uses, code));
    let has_binaries = folder.names.iter().any(|name| has_extension(name, &LINKABLE));
    uses.extend(with_sources(target::links(&code.files, has_binaries), folder));
    let mut hasher = DefaultHasher::new();
    code.files.iter().for_each(|file| file.all().for_each(|at| file.spelling(at).hash(&mut hasher)));
    code.unread.iter().for_each(|usage| usage.digest.hash(&mut hasher));
    Script { root: root.to_owned(), uses, digest: hasher.finish() }
}

fn uses_of(
    code: &Code,
    folder: &Folder,
    dependencies: &BTreeMap<String, String>,
    is_traced: bool,
) -> Vec<Use> {
    let mut uses = uses_in(&code.files, folder, dependencies, is_traced);
    uses.extend(code.unread.iter().cloned());
    with_sources(uses, folder)
}

fn uses_in(
    files: &[File],
    folder: &Folder,
    dependencies: &BTreeMap<String, String>,
    is_traced: bool,
) -> Vec<Use> {
    let names = Names::of(files, dependencies);
    target::with_targets(scan::scan(files, &names, folder), files, &names, is_traced)
}

/// An address is nothing to code that can neither connect nor start a program that does.
fn hosts(uses: &[Use], code: &Code) -> Vec<Use> {
    let can_connect = |usage: &Use| {
        matches!(usage.power, Power::Network | Power::Process)
            && !matches!(usage.target, Target::Ordinary | Target::Given)
    };
    if uses.iter().any(can_connect) {
        with_sources(target::hosts(&code.files), code.folder)
    } else {
        Vec::new()
    }
}

/// Code that writes code has it in strings, and in the files that those name.
fn uses_in_texts(code: &Code, folder: &Folder, manifest: &Manifest) -> Vec<Use> {
    let mut uses = Vec::new();
    for file in &code.files {
        for (at, text) in file.all().filter_map(|at| Some((at, file.text(at)?))) {
            let named = folder
                .named_by(text)
                .into_iter()
                .filter(|name| name.ends_with(text) && !code.seen.contains(name));
            let named = named.filter_map(|name| String::from_utf8(folder.read(&name).ok()??).ok());
            for text in
                named.chain([text.to_owned()]).filter(|text| text.contains("::") || text.contains("link_"))
            {
                // A piece of code may lack its other brackets.
                let piece = lex(&file.name, text.as_bytes(), Tests::LeaveOut).or_else(|_| {
                    lex(
                        &file.name,
                        text.replace(['(', ')', '[', ']', '{', '}'], ";").as_bytes(),
                        Tests::LeaveOut,
                    )
                });
                let found = piece
                    .into_iter()
                    .flat_map(|piece| uses_in(&[piece], folder, &manifest.dependencies, false));
                uses.extend(found.map(|usage| Use { line: file.line(at), is_quoted: true, ..usage }));
            }
        }
    }
    uses.retain(|usage| {
        usage.power.is_grave() && usage.power != Power::Unread && usage.target != Target::Ordinary
    });
    with_sources(uses, folder)
}

fn with_sources(mut uses: Vec<Use>, folder: &Folder) -> Vec<Use> {
    uses.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
    for of_file in uses.chunk_by_mut(|a, b| a.file == b.file).filter(|uses| uses[0].digest.is_none()) {
        let bytes = folder.read(&of_file[0].file).ok().flatten().unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let lines: Vec<&str> = text.lines().map(str::trim).collect();
        for usage in of_file {
            usage.source = lines.get(usage.line - 1).unwrap_or(&"").chars().take(SHOWN_COLUMNS).collect();
        }
    }
    uses
}

fn hash_of(word: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(word)
}

fn texts(files: &[File]) -> impl Iterator<Item = &str> {
    files.iter().flat_map(|file| file.all().filter_map(|at| file.text(at)))
}

fn macro_names(file: &File) -> impl Iterator<Item = String> {
    file.all().filter(|&at| file.before(at, 2) == "#").filter_map(|at| {
        let name = match file.code(at) {
            "proc_macro_derive" => at + 2,
            "proc_macro" | "proc_macro_attribute" => file.until(at + 2, &["fn"]).end + 1,
            _ => return None,
        };
        file.word(name).map(str::to_owned)
    })
}

fn foreign_sources(folder: &Folder) -> BTreeMap<String, String> {
    let names = folder
        .names
        .iter()
        .filter(|name| has_extension(name, &FOREIGN_SOURCES) && !is_beside_the_library(name));
    names.map(|name| (name.clone(), folder.digest(name).unwrap_or_default())).collect()
}

fn has_extension(name: &str, extensions: &[&str]) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| extensions.contains(&extension))
}
