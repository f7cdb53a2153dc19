//! Gathers the files of one target: a library, or a build script.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use dissent_results::Power;

use super::file::{File, Kind};
use super::lex::lex;
use super::usage::Use;
use crate::package::{Folder, Place, is_beside_the_library};
use crate::source::{Tests, Tokens};

/// Of one target, at 16 bytes each. The largest crate of bindings has 30 million.
const MAX_TOKENS: usize = 48_000_000;
/// What a module's item may start with, if it isn't a macro's call.
const ITEM_WORDS: [&str; 19] = [
    "async", "auto", "const", "default", "enum", "extern", "fn", "impl", "macro", "mod", "pub", "safe",
    "static", "struct", "trait", "type", "union", "unsafe", "use",
];

pub struct Code<'a> {
    pub folder: &'a Folder,
    tests: Tests,
    pub files: Vec<File>,
    /// What couldn't be read.
    pub unread: Vec<Use>,
    /// Every file that was looked at, whether it could be read or not.
    pub seen: BTreeSet<String>,
    /// A build script runs before it is compiled.
    pub has_script: bool,
    /// It includes a file that the build script writes.
    pub includes_generated: bool,
    tokens: usize,
}

/// A file that is yet to be read.
struct Pending {
    name: String,
    role: Role,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// Its modules lie beside it, as those of `lib.rs` do.
    Root,
    Module,
    /// By `include!`, so it may be an expression.
    Included,
    /// Nothing is seen to declare it.
    Stray,
}

/// The inline module that a token lies in.
struct Inline {
    end: usize,
    folder: PathBuf,
}

impl<'a> Code<'a> {
    pub fn new(folder: &'a Folder, tests: Tests) -> Self {
        let (files, unread, seen) = Default::default();
        Code { folder, tests, files, unread, seen, has_script: false, includes_generated: false, tokens: 0 }
    }

    /// Reads a root file, and all that it leads to.
    pub fn follow(&mut self, root: &str) {
        match self.folder.locate(root.as_ref()) {
            Place::Inside(name) => self.read_from(Pending { name, role: Role::Root }),
            Place::Outside => self.unread.push(Use::new(Power::Unread, "a file outside the crate", root, 1)),
            Place::Nowhere => {}
        }
    }

    /// Reads the other Rust files in the root's folder, since a macro may declare them. `taken` are those of other targets.
    pub fn add_strays(&mut self, root: &str, taken: &BTreeSet<String>) {
        let home = Path::new(root).parent().unwrap_or(Path::new(""));
        let mut of_others: BTreeSet<String> =
            ["bin", "test", "tests", "benches", "examples"].map(String::from).into();
        of_others.extend(self.files.iter().flat_map(|file| file.named_by_tests.clone()));
        for name in self.folder.names.iter().filter(|name| name.ends_with(".rs") && !taken.contains(*name)) {
            let Some(inside) = name.strip_suffix(".rs").and_then(|it| Path::new(it).strip_prefix(home).ok())
            else {
                continue;
            };
            let is_anothers = inside.iter().any(|step| of_others.contains(&*step.to_string_lossy()));
            if !is_anothers && !is_beside_the_library(name) {
                self.add_stray(name);
            }
        }
    }

    pub fn add_stray(&mut self, name: &str) {
        self.read_from(Pending { name: name.to_owned(), role: Role::Stray });
    }

    fn read_from(&mut self, first: Pending) {
        let mut pending = vec![first];
        while let Some(Pending { name, role }) = pending.pop() {
            if !self.seen.insert(name.clone()) {
                continue;
            }
            match self.read(&name, role) {
                Ok(file) => {
                    self.tokens += file.all().len();
                    pending.extend(self.references(&file, role));
                    self.files.push(file);
                }
                Err(why) => {
                    let digest = self.folder.digest(&name);
                    self.unread.push(Use { digest, ..Use::new(Power::Unread, why, &name, 1) });
                }
            }
        }
    }

    fn read(&self, name: &str, role: Role) -> Result<File, &'static str> {
        if self.tokens > MAX_TOKENS {
            return Err("a crate that is too large");
        }
        let bytes = self.folder.read(name).map_err(|_| "a file that is too large")?;
        let file = lex(name, &bytes.ok_or("a file outside the crate")?, self.tests)?;
        let is_valid = matches!(role, Role::Included | Role::Stray) || holds_items(&file);
        if is_valid { Ok(file) } else { Err("a file that isn't valid Rust") }
    }

    fn references(&mut self, file: &File, role: Role) -> Vec<Pending> {
        let path = Path::new(&file.name);
        let beside = path.parent().unwrap_or(path);
        let is_root = role != Role::Module || path.ends_with("mod.rs");
        let top = if is_root { beside.to_owned() } else { path.with_extension("") };
        let (mut found, mut inline, mut macro_end) = (Vec::new(), Vec::<Inline>::new(), 0);
        for at in file.all() {
            while inline.pop_if(|module| module.end <= at).is_some() {}
            let folder = inline.last().map_or(&top, |module| &module.folder);
            if file.code(at) == "!" {
                macro_end = macro_end.max(file.partner(at + 1)).max(file.partner(at + 2));
            }
            // What a macro or a stray file declares may lie anywhere, and is then read as a stray.
            let must_exist = at >= macro_end && role != Role::Stray;
            if file.reads(at, &["include", "!"]) {
                found.extend(self.included(file, at, must_exist));
            }
            let Some(name) = file.word(at + 1).filter(|_| file.code(at) == "mod") else { continue };
            let paths = path_attributes(file, at);
            if file.code(at + 2) == "{" {
                let folder = folder.join(paths.first().map_or(name, String::as_str));
                inline.push(Inline { end: file.partner(at + 2), folder });
            } else if file.code(at + 2) == ";" {
                let around = if inline.is_empty() { beside } else { folder };
                let mut places = vec![(folder.join(format!("{name}.rs")), Role::Module)];
                places.push((folder.join(name).join("mod.rs"), Role::Root));
                places.extend(paths.iter().map(|path| (around.join(path), Role::Root)));
                found.extend(self.locate(file, at, places, must_exist));
            }
        }
        found
    }

    fn included(&mut self, file: &File, at: usize, must_exist: bool) -> Vec<Pending> {
        let (argument, beside) = (file.inside(at + 2), Path::new(&file.name).with_file_name(""));
        let texts: Vec<&str> = argument.clone().filter_map(|at| file.text(at)).collect();
        let place = match texts[..] {
            ["OUT_DIR", ..] if !texts.iter().any(|text| text.contains("..")) => {
                self.includes_generated = true;
                return Vec::new();
            }
            [_] if file.code(argument.start) == "env" && self.has_script => {
                self.includes_generated = true;
                return Vec::new();
            }
            ["CARGO_MANIFEST_DIR", ref rest @ ..] => {
                Some(PathBuf::from(rest.concat().trim_start_matches('/')))
            }
            _ => file.constant_text(argument.start).map(|path| beside.join(path)),
        };
        match place {
            Some(place) => self.locate(file, at, vec![(place, Role::Included)], must_exist),
            None => {
                self.give_up(file, at, "an `include!` of a path that is computed");
                Vec::new()
            }
        }
    }

    fn locate(
        &mut self,
        file: &File,
        at: usize,
        places: Vec<(PathBuf, Role)>,
        must_exist: bool,
    ) -> Vec<Pending> {
        let (mut found, mut is_outside) = (Vec::new(), false);
        for (place, role) in places {
            match self.folder.locate(&place) {
                Place::Inside(name) => found.push(Pending { name, role }),
                Place::Outside => is_outside = true,
                // The file may be in another folder than we take it to be, and have a name that no stray has.
                Place::Nowhere if !must_exist && place.extension() != Some("rs".as_ref()) => {
                    let namesakes =
                        self.folder.named_by(&place.file_name().unwrap_or_default().to_string_lossy());
                    found.extend(namesakes.into_iter().map(|name| Pending { name, role: Role::Stray }));
                }
                Place::Nowhere => {}
            }
        }
        if is_outside {
            self.give_up(file, at, "a file outside the crate");
        } else if found.is_empty() && must_exist {
            self.give_up(file, at, "a file that isn't there");
        }
        found
    }

    fn give_up(&mut self, file: &File, at: usize, why: &str) {
        self.unread.push(Use::new(Power::Unread, why, &file.name, file.line(at)));
    }
}

/// The attributes before the item whose keyword is at `at`.
pub fn attributes_of(file: &File, at: usize) -> Tokens {
    let mut start = at;
    loop {
        let opening = file.partner(start.saturating_sub(1));
        start = match file.before(start, 1) {
            "pub" | "unsafe" | "safe" => start - 1,
            ")" if file.before(opening, 1) == "pub" => opening,
            "]" if file.before(opening, 1) == "#" => opening - 1,
            _ => return start..at,
        };
    }
}

fn path_attributes(file: &File, at: usize) -> Vec<String> {
    let paths = attributes_of(file, at).filter(|&at| file.reads(at, &["path", "="]));
    paths.filter_map(|at| file.constant_text(at + 2)).collect()
}

/// Whether all of the file has the outline of items. That is all the syntax that reading relies on.
fn holds_items(file: &File) -> bool {
    let mut at = 0;
    while file.kind(at).is_some() {
        let is_attribute = file.code(at) == "#";
        let item = file.until(at, if is_attribute { &["["] } else { &[";", "{"] });
        let starts_well = match file.code(at) {
            "#" | ";" => true,
            "fn" | "mod" | "struct" | "enum" => {
                file.word(at + 1).is_some() && file.word(at + 2).is_none_or(|next| next == "where")
            }
            // The rest of a declaration that has braces in it, as in `const A: B = B {}.c();`.
            _ if file.before(at, 1) == "}" => true,
            first => ITEM_WORDS.contains(&first) || file.level(at).take(16).any(|at| file.code(at) == "!"),
        };
        if !starts_well || !matches!(file.kind(item.end), Some(Kind::Open | Kind::Mark)) {
            return false;
        }
        at = file.partner(item.end) + 1;
    }
    true
}
