//! Traces a value back to the strings and the environment variables that it is made of.
//!
//! It goes by names and ignores the order of statements, so it finds more origins than a run would have, and never fewer
//! without saying so.

use std::collections::{BTreeSet, HashSet};

use super::file::{File, Kind};
use super::names::Names;
use super::scope::{Function, Piece, Scopes};

/// Tokens that are looked at for one value.
const MOST_STEPS: usize = 20_000;
const MOST_DEPTH: usize = 48;
/// Their arguments are messages or tests, and no part of the value.
#[rustfmt::skip]
const ASIDES: [&str; 29] = [
    "expect", "panic", "unreachable", "assert", "assert_eq", "println", "eprintln", "Err", "map_err", "ok_or",
    "ok_or_else", "context", "with_context", "bail", "filter", "contains", "starts_with", "ends_with", "split",
    "splitn", "split_once", "strip_prefix", "strip_suffix", "trim_matches", "trim_start_matches",
    "trim_end_matches", "cfg", "matches", "exit",
];
/// These make text of what the source doesn't spell out.
#[rustfmt::skip]
const DECODERS: [&str; 23] = [
    "from_utf8", "from_utf8_lossy", "from_utf8_unchecked", "from_utf16", "from_bytes", "from_vec", "from_wide",
    "from_u32", "from_encoded_bytes_unchecked", "decode", "char", "chars", "bytes", "rev", "reverse", "stdout",
    "stdin", "read", "read_to_string", "read_link", "args", "args_os", "current_exe",
];

#[derive(Debug, Default)]
pub struct Origins {
    pub texts: BTreeSet<String>,
    /// Those of the texts that may stand at the start of the value, as against being added to its end.
    pub leading: BTreeSet<String>,
    pub variables: BTreeSet<String>,
    /// Some part is decoded, read from elsewhere, or too hard to follow.
    pub is_computed: bool,
    /// Some part is the argument of a function that the crate never calls.
    pub is_given: bool,
    /// It is a path from which the last step is taken.
    pub climbs: bool,
}

/// The call through which a function was entered.
struct Frame<'a> {
    function: &'a Function<'a>,
    call: Piece,
    outer: Option<&'a Frame<'a>>,
}

struct Tracer<'a> {
    scopes: &'a Scopes<'a>,
    names: &'a Names<'a>,
    /// The value is a variable's name, which its start says enough about.
    is_name: bool,
    /// Each with the call that it was reached through.
    visited: HashSet<(Piece, Option<Piece>)>,
    steps: usize,
    depth: usize,
    origins: Origins,
}

impl Origins {
    pub fn of(scopes: &Scopes, names: &Names, value: Piece, is_name: bool) -> Origins {
        let (visited, origins) = Default::default();
        let mut tracer = Tracer { scopes, names, is_name, visited, steps: 0, depth: 0, origins };
        tracer.trace(value, None);
        tracer.origins
    }
}

impl<'a> Tracer<'a> {
    fn trace(&mut self, piece: Piece, frame: Option<&Frame>) {
        self.steps += piece.tokens.len() + 1;
        if self.steps > MOST_STEPS || self.depth > MOST_DEPTH {
            self.origins.is_computed = true;
            return;
        }
        if !self.visited.insert((piece.clone(), frame.map(|frame| frame.call.clone()))) {
            return;
        }
        self.depth += 1;
        let mut at = piece.tokens.start;
        while at < piece.tokens.end {
            at = self.token(piece.file, at, frame);
        }
        self.depth -= 1;
    }

    /// Returns the next token to look at.
    fn token(&mut self, index: usize, at: usize, frame: Option<&Frame>) -> usize {
        let file = &self.scopes.files[index];
        match file.kind(at) {
            Some(Kind::Text) if !is_compared(file, at) => return self.text(index, at, frame),
            Some(Kind::Number) => self.origins.is_computed |= is_letter_of_a_text(file, at),
            Some(Kind::Word) => return self.word(index, at, frame),
            _ => {}
        }
        at + 1
    }

    fn text(&mut self, index: usize, at: usize, frame: Option<&Frame>) -> usize {
        let file = &self.scopes.files[index];
        let text = file.spelling(at);
        self.origins.texts.insert(text.to_owned());
        let is_added = ["+", ","].contains(&file.before(at, 1)) || file.before(at, 2) == "push_str";
        self.origins.leading.extend((!is_added).then(|| text.to_owned()));
        if file.before(at, 3) != "format" {
            return at + 1;
        }
        if self.is_name && !text.starts_with('{') {
            return file.partner(at - 1);
        }
        for name in text.split('{').skip(1).filter_map(|rest| rest.split(['}', ':']).next()) {
            self.variable(name, index, at, frame);
        }
        at + 1
    }

    fn word(&mut self, index: usize, at: usize, frame: Option<&Frame>) -> usize {
        let (scopes, file) = (self.scopes, &self.scopes.files[index]);
        let (name, is_member) = (file.code(at), file.before(at, 1) == ".");
        let list = at + 1 + usize::from(file.code(at + 1) == "!");
        let is_call = file.code(list) == "(" || (list > at + 1 && file.kind(list) == Some(Kind::Open));
        let call = Piece { file: index, tokens: list..file.partner(list) + 1 };
        match name {
            // What is tested is no part of the value.
            "if" | "while" if file.code(at + 1) != "let" => return file.until(at, &["{", "=>"]).end,
            _ if is_call && ASIDES.contains(&name) => return call.tokens.end,
            "var" | "var_os" | "env" | "option_env" if is_call && !is_member => {
                self.environment(call.clone(), frame);
                return call.tokens.end;
            }
            "home_dir" => drop(self.origins.variables.insert("HOME".to_owned())),
            "temp_dir" => drop(self.origins.variables.insert("TMPDIR".to_owned())),
            "current_dir" => drop(self.origins.variables.insert("CARGO_MANIFEST_DIR".to_owned())),
            "parent" | "ancestors" if is_member => self.origins.climbs = true,
            _ if DECODERS.contains(&name) && (is_call || is_member || name == "char") => {
                self.origins.is_computed = true
            }
            _ if file.code(at + 1) == "::" => self.origins.is_computed |= self.names.is_dependency(name),
            _ if is_call && is_own_call(file, at) && scopes.functions_named(name).next().is_some() => {
                for function in scopes.functions_named(name) {
                    let inner = Frame { function, call: call.clone(), outer: frame };
                    let results = function.results(&scopes.files[function.body.file]);
                    results.into_iter().for_each(|result| self.trace(result, Some(&inner)));
                }
                return call.tokens.end;
            }
            _ if is_call => {}
            _ if is_member => scopes.fields(name).for_each(|value| self.trace(value, None)),
            _ => self.variable(name, index, at, frame),
        }
        at + 1
    }

    fn environment(&mut self, call: Piece, frame: Option<&Frame>) {
        let file = &self.scopes.files[call.file];
        let Some(tokens) = file.arguments(call.tokens.start).into_iter().next() else { return };
        let outer = (std::mem::take(&mut self.origins), std::mem::replace(&mut self.is_name, true));
        self.trace(Piece { tokens, ..call }, frame);
        let name = std::mem::replace(&mut self.origins, outer.0);
        self.is_name = outer.1;
        self.origins.is_computed |= name.is_computed;
        self.origins.is_given |= name.is_given;
        self.origins.variables.extend(name.texts);
    }

    fn variable(&mut self, name: &str, index: usize, at: usize, frame: Option<&Frame>) {
        let scopes = self.scopes;
        scopes.constants(name).for_each(|value| self.trace(value, None));
        let is_variable = name.starts_with(|c: char| !c.is_uppercase()) && !crate::source::is_keyword(name);
        let Some(function) = scopes.function_around(index, at).filter(|_| is_variable) else { return };
        self.steps += function.body.tokens.len() / 16;
        if self.steps > MOST_STEPS {
            self.origins.is_computed = true;
            return;
        }
        scopes.values_of(name, function).into_iter().for_each(|value| self.trace(value, frame));

        let Some(position) = function.parameters.iter().position(|names| names.contains(&name)) else {
            return;
        };
        let frame = frame.filter(|frame| frame.function.body == function.body);
        let calls: Vec<Piece> = match frame {
            Some(frame) => vec![frame.call.clone()],
            None => scopes.calls_of(function.name).filter(|it| self.may_call(it, function)).collect(),
        };
        self.origins.is_given |= calls.is_empty();
        for call in calls {
            let arguments = scopes.files[call.file].arguments(call.tokens.start);
            // With `Type::method(receiver, ..)` there is one more.
            let extra = arguments.len().saturating_sub(function.parameters.len());
            if let Some(tokens) = arguments.into_iter().nth(position + extra) {
                self.trace(Piece { tokens, ..call }, frame.and_then(|frame| frame.outer));
            }
        }
    }

    fn may_call(&self, call: &Piece, function: &Function) -> bool {
        let file = &self.scopes.files[call.file];
        let count = file.arguments(call.tokens.start).len();
        let is_method = file.before(call.tokens.start, 2) == ".";
        (is_method || is_own_call(file, call.tokens.start - 1))
            && (function.parameters.len()..=function.parameters.len() + 1).contains(&count)
    }
}

/// Whether the call of the name at `at` may be of one of the crate's own functions.
fn is_own_call(file: &File, at: usize) -> bool {
    const STANDARD: [&str; 12] = [
        "Path", "PathBuf", "String", "OsString", "OsStr", "Vec", "Command", "File", "fs", "env", "iter",
        "Box",
    ];
    match file.before(at, 1) {
        "." => file.before(at, 2) == "self",
        "::" => !STANDARD.contains(&file.before(at, 2)),
        _ => true,
    }
}

fn is_compared(file: &File, at: usize) -> bool {
    ["==", "!=", "|"].contains(&file.before(at, 1)) || ["==", "!=", "=>", "|"].contains(&file.code(at + 1))
}

/// As in `['s', 'h']`, `[115, 104]` and `push('s')`.
fn is_letter_of_a_text(file: &File, at: usize) -> bool {
    let is_in_list = file.code(at + 1) == "," && file.kind(at + 2) == Some(Kind::Number);
    is_in_list || (file.before(at, 2) == "push" && file.spelling(at).contains(char::is_alphabetic))
}
