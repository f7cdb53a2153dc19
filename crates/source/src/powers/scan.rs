//! Finds each use of a power in a target's files.

use dissent_results::Power;

use super::code::attributes_of;
use super::file::{File, Kind};
use super::macros::Macros;
use super::names::Names;
use super::path::{self, Path, UNKNOWN};
use super::scope::receiver;
use super::symbols::{self, STARTERS, symbol};
use super::table::{self, Entry, Meaning, Takes};
use super::usage::Use;
use crate::package::Folder;
use crate::source::Tokens;

const ASSEMBLY_MACROS: [&str; 4] = ["asm", "global_asm", "naked_asm", "llvm_asm"];
const TEMPLATE_MACROS: [&str; 4] = ["quote", "quote_spanned", "parse_quote", "parse_quote_spanned"];
/// Those of `Path`.
const FILE_METHODS: [&str; 8] = [
    "exists",
    "try_exists",
    "read_dir",
    "read_link",
    "symlink_metadata",
    "canonicalize",
    "is_file",
    "is_dir",
];

/// A use, with the code that says what it is used on.
pub struct Site {
    pub usage: Use,
    pub takes: Takes,
    /// Among the target's files.
    pub file: usize,
    /// Empty if it isn't called there.
    pub arguments: Vec<Tokens>,
}

pub fn scan(files: &[File], names: &Names, folder: &Folder) -> Vec<Site> {
    let (macros, mut sites) = (Macros::of(files), Vec::new());
    for (index, file) in files.iter().enumerate() {
        let mut scanner = Scanner {
            names,
            macros: &macros,
            folder,
            index,
            file,
            sites: &mut sites,
            implemented: Vec::new(),
            has_paths: file.has_word("Path") || file.has_word("PathBuf"),
            has_open_options: false,
            template_end: 0,
            function: None,
        };
        scanner.run();
        if let Some((_, at)) = names.unsettled.filter(|(file, _)| *file == index) {
            scanner.add(Power::Unread, "an import that is renamed too often to follow", at);
        }
    }
    sites
}

struct Scanner<'a> {
    names: &'a Names<'a>,
    macros: &'a Macros<'a>,
    folder: &'a Folder,
    index: usize,
    file: &'a File,
    sites: &'a mut Vec<Site>,
    /// The places of the table that `Self` may stand for.
    implemented: Vec<&'static str>,
    has_paths: bool,
    has_open_options: bool,
    /// The end of the last `quote!`.
    template_end: usize,
    /// The name of the last function to begin.
    function: Option<usize>,
}

impl Scanner<'_> {
    fn run(&mut self) {
        let (file, mut path_end) = (self.file, 0);
        for at in file.all() {
            if file.code(at) == "fn" && file.word(at + 1).is_some() {
                self.function = Some(at + 1);
            }
            self.keyword(at);
            if file.kind(at) == Some(Kind::Word) && file.code(at + 1) == "!" {
                self.macro_call(at);
            }
            if file.code(at) == "use" && file.code(at + 1) != "<" {
                path_end = file.until(at, &[";"]).end;
            } else if file.before(at, 1) == "." && file.before(at, 2) != "." {
                self.method(at);
            } else if at >= path_end || file.before(at, 1) == "<" {
                let Some(path) = path::starting_at(file, at) else { continue };
                path_end = path_end.max(if file.code(at) == "[" { at } else { path.end });
                self.path(at, &path);
            }
        }
        self.function = None;
        path::imports(file).iter().for_each(|import| self.import(import));
    }

    fn path(&mut self, at: usize, path: &Path) {
        let (file, steps) = (self.file, path.steps.as_slice());
        let is_called = file.code(path.end) == "(";
        if let Some(gap) = steps.iter().position(|step| *step == UNKNOWN) {
            return self.open_path(at, &steps[..gap], &steps[gap..]);
        }
        if let [name] = steps {
            // It may as well be a variable or a field.
            let is_used =
                is_called || file.before(at, 1) == "for" || self.names.is_imported(self.index, name);
            if !is_used
                || ["fn", "let", "mut", "mod"].contains(&file.before(at, 1))
                || file.code(path.end) == ":"
            {
                return;
            }
        }
        let mut meanings = self.names.resolve(self.index, steps);
        if let ["Self", name] = steps {
            meanings.extend(self.implemented.iter().filter_map(|place| table::within(place, name)));
        }
        for meaning in meanings {
            match meaning {
                Meaning::Item(entry) => {
                    self.has_open_options |= entry.takes == Takes::Nothing;
                    let arguments = if is_called { file.arguments(path.end) } else { Vec::new() };
                    self.add_entry(entry, at, arguments).is_doubtful = steps.len() == 1 && !is_called;
                }
                Meaning::Place(place) if file.before(at, 1) == "for" => self.implemented.push(place),
                Meaning::Place(_) => {}
            }
        }
    }

    /// A path that a macro completes. The crate's own calls of it are read apart, but others may call it too.
    fn open_path(&mut self, at: usize, known: &[&str], open: &[&str]) {
        let could_be = |entry: Entry, place: &str| {
            let Some(rest) = entry.path.strip_prefix(place).and_then(|it| it.strip_prefix("::")) else {
                return false;
            };
            let is_alike = rest.split("::").zip(open).all(|(step, own)| *own == UNKNOWN || step == *own);
            // `std::$number::MAX` is everyday code, and `std::$name` a whole type.
            is_alike && (place != "std" || open.len() > 1)
        };
        for meaning in self.names.resolve(self.index, known) {
            match meaning {
                Meaning::Item(entry) => {
                    self.add_entry(entry, at, Vec::new());
                }
                Meaning::Place(place) if table::entries().any(|entry| could_be(entry, place)) => {
                    self.add(Power::Unread, "a path that a macro builds", at);
                }
                Meaning::Place(_) => {}
            }
        }
    }

    fn import(&mut self, import: &path::Import) {
        let last = import.steps.last().copied().unwrap_or_default();
        let is_special = ASSEMBLY_MACROS.contains(&last) || ["include", "option_env"].contains(&last);
        if is_special && ![last, "*"].contains(&import.name) && ["std", "core"].contains(&import.steps[0]) {
            self.add(Power::Unread, format!("`{last}!` under another name"), import.at);
        }
        if let Some(gap) = import.steps.iter().position(|step| *step == UNKNOWN) {
            return self.open_path(import.at, &import.steps[..gap], &import.steps[gap..]);
        }
        // Code that uses it is found where it does, unless that is in another crate or a macro makes its name.
        for meaning in self.names.resolve(self.index, &import.steps) {
            let is_command = meaning == Meaning::Place("std::process::Command");
            let found = match meaning {
                Meaning::Item(entry) => Some(entry),
                Meaning::Place(_) => table::entries().next().filter(|_| is_command),
            };
            if let Some(entry) = found {
                self.add_entry(Entry { takes: Takes::Nothing, ..entry }, import.at, Vec::new()).is_doubtful =
                    true;
            }
        }
    }

    fn method(&mut self, at: usize) {
        let (file, name) = (self.file, self.file.code(at));
        if file.code(at + 1) != "(" {
            return;
        }
        let arguments = file.arguments(at + 1);
        let has_cc = || self.names.is_dependency("cc");
        let (power, takes, arguments) = match (name, arguments.len()) {
            ("to_socket_addrs", 0) => (Power::Network, Takes::Host, vec![receiver(file, at - 1)]),
            (_, 0) if self.has_paths && FILE_METHODS.contains(&name) => {
                (Power::File, Takes::PathToRead, vec![receiver(file, at - 1)])
            }
            ("open", 1) if self.has_open_options => (Power::File, Takes::PathToWrite, arguments),
            ("compiler" | "archiver" | "ranlib", 1) if has_cc() => {
                (Power::Process, Takes::Program, arguments)
            }
            _ => return,
        };
        let usage = self.add_entry(Entry { path: "", power, takes }, at, arguments);
        usage.what = format!(".{name}()");
        usage.is_doubtful = takes == Takes::PathToRead;
    }

    fn macro_call(&mut self, at: usize) {
        let (file, name) = (self.file, self.file.code(at));
        let arguments = file.inside(at + 2);
        let first = file.constant_text(arguments.start).unwrap_or_default();
        match name {
            _ if file.kind(at + 2) != Some(Kind::Open) => {}
            _ if TEMPLATE_MACROS.contains(&name) => self.template_end = self.template_end.max(arguments.end),
            _ if ASSEMBLY_MACROS.contains(&name) => self.assembly(at),
            "env" | "option_env" => {
                let entry = Entry { path: "env!", power: Power::Environment, takes: Takes::Variable };
                self.add_entry(entry, at, file.arguments(at + 2));
            }
            "include_bytes" | "include_str" if first.starts_with('/') => {
                let entry = Entry { path: "include_bytes!", power: Power::File, takes: Takes::PathToRead };
                self.add_entry(entry, at, file.arguments(at + 2));
            }
            // As windows-link declares a function.
            "link" => self.foreign_items(arguments, false),
            _ => {
                for entry in self.macros.spelt_by(self.names, file, at) {
                    self.add_entry(entry, at, Vec::new());
                }
            }
        }
    }

    fn assembly(&mut self, at: usize) {
        let file = self.file;
        let mut text = String::new();
        for at in file.inside(at + 2) {
            text += &file.constant_text(at).unwrap_or_default();
            text += "\n";
            let included = file.text(at).filter(|_| file.before(at, 3) == "include_str");
            for name in included.into_iter().flat_map(|path| self.folder.named_by(path)) {
                text += &String::from_utf8_lossy(&self.folder.read(&name).ok().flatten().unwrap_or_default());
            }
        }
        self.add(Power::Foreign, "asm!", at);
        if symbols::enters_kernel(&text) {
            self.add(Power::SystemCall, "asm!", at);
        }
        if symbols::is_start_section(&text) {
            self.add(Power::BeforeMain, "asm!", at);
        }
        let words: Vec<&str> = symbols::words_of(&text).collect();
        let calls = words.windows(2).filter(|pair| ["call", "jmp", "bl", "b"].contains(&pair[0]));
        for entry in calls.filter_map(|pair| symbol(pair[1])) {
            self.add_entry(entry, at, Vec::new());
        }
    }

    fn keyword(&mut self, at: usize) {
        let file = self.file;
        let value = || file.constant_text(at + 2);
        match file.code(at) {
            "unsafe" if file.code(at + 1) != "(" => {
                self.add(Power::Unsafe, "unsafe", at);
            }
            "extern" => {
                let block =
                    (at + 1..at + 4).find(|&at| file.kind(at) == Some(Kind::Open) || file.code(at) == "fn");
                if let Some(block) = block.filter(|&block| file.code(block) == "{") {
                    let has = |word: &str| attributes_of(file, at).any(|at| file.code(at) == word);
                    // Those functions are JavaScript's.
                    if !(has("wasm_bindgen") && self.names.is_dependency("wasm_bindgen")) {
                        self.foreign_items(file.inside(block), has("wasm_import_module"));
                    }
                }
            }
            "link_section" if file.code(at + 1) == "=" => match value() {
                Some(section) if symbols::is_start_section(&section) => {
                    self.add(Power::BeforeMain, section, at);
                }
                Some(_) => {}
                None => {
                    self.add(Power::Unread, "a section whose name a macro builds", at);
                }
            },
            "link_name" if file.code(at + 1) == "=" => match value() {
                Some(name) if name.starts_with("_ZN") || name.starts_with("_RN") => {
                    self.add(Power::Unread, "a Rust function that is declared by its symbol", at);
                }
                Some(name) => self.foreign_symbol(&name, at),
                None => {
                    self.add(Power::Unread, "a symbol whose name a macro builds", at);
                }
            },
            "export_name" if value().is_some_and(|name| STARTERS.contains(&name.as_str())) => {
                self.add(Power::BeforeMain, "export_name", at);
            }
            "fn" if STARTERS.contains(&file.code(at + 1)) => {
                self.add(Power::BeforeMain, file.code(at + 1), at);
            }
            _ => {}
        }
    }

    fn foreign_items(&mut self, block: Tokens, is_for_wasm: bool) {
        let file = self.file;
        for at in block.filter(|&at| ["fn", "static"].contains(&file.code(at)) && file.before(at, 1) != "'") {
            let at_name = at + 1 + usize::from(file.code(at + 1) == "mut");
            let is_renamed = attributes_of(file, at).any(|at| file.code(at) == "link_name");
            match file.word(at_name) {
                Some(name) => {
                    self.add(Power::Foreign, name, at);
                    if !is_renamed {
                        self.foreign_symbol(name, at);
                    }
                }
                None if file.code(at_name) == "(" || is_renamed || is_for_wasm => {}
                None => {
                    self.add(Power::Unread, "a symbol whose name a macro builds", at);
                }
            }
        }
    }

    fn foreign_symbol(&mut self, name: &str, at: usize) {
        if let Some(entry) = symbol(name) {
            self.add_entry(Entry { takes: Takes::Nothing, ..entry }, at, Vec::new());
        }
    }

    fn add(&mut self, power: Power, what: impl Into<String>, at: usize) -> &mut Use {
        let usage = self.add_entry(Entry { path: "", power, takes: Takes::Nothing }, at, Vec::new());
        usage.what = what.into();
        usage
    }

    fn add_entry(&mut self, entry: Entry, at: usize, arguments: Vec<Tokens>) -> &mut Use {
        let what = if entry.power == Power::Unread {
            "a function that is looked up at run time"
        } else {
            entry.path
        };
        let usage = Use::new(entry.power, what, &self.file.name, self.file.line(at));
        let is_preliminary = table::PRELIMINARY.contains(&entry.path);
        let function =
            self.function.map(|at| self.file.code(at).to_owned()).filter(|_| entry.power.is_grave());
        let usage = Use { function, is_quoted: at < self.template_end, is_preliminary, ..usage };
        &mut self.sites.push_mut(Site { usage, takes: entry.takes, file: self.index, arguments }).usage
    }
}
