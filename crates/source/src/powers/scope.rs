//! Where a target's functions, constants and variables get their values.

use std::collections::HashMap;

use super::file::{File, Kind};
use super::path::after_angles;
use crate::source::{Tokens, is_keyword};

/// Methods that put their argument into their receiver.
const MUTATORS: [&str; 8] =
    ["push", "push_str", "extend", "insert", "insert_str", "set_file_name", "set_extension", "replace_range"];
/// No chain of calls that is followed has more tokens at its own level.
const LONGEST_CHAIN: usize = 200;

/// Some tokens of one of the target's files.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Piece {
    pub file: usize,
    pub tokens: Tokens,
}

pub struct Function<'a> {
    pub name: &'a str,
    pub body: Piece,
    /// The names that each binds, without `self`.
    pub parameters: Vec<Vec<&'a str>>,
}

pub struct Scopes<'a> {
    pub files: &'a [File],
    /// By file, in the order of their starts.
    functions: Vec<Vec<Function<'a>>>,
    /// For each word, the files and tokens where it stands.
    places: HashMap<&'a str, Vec<(usize, usize)>>,
}

impl<'a> Scopes<'a> {
    pub fn of(files: &'a [File]) -> Self {
        let mut scopes = Scopes { files, functions: Vec::new(), places: HashMap::new() };
        for (index, file) in files.iter().enumerate() {
            scopes.functions.push(file.all().filter_map(|at| Function::at(index, file, at)).collect());
            for (at, word) in file.all().filter_map(|at| Some((at, file.word(at)?))) {
                scopes.places.entry(word).or_default().push((index, at));
            }
        }
        scopes
    }

    /// The innermost one around a token.
    pub fn function_around(&self, file: usize, at: usize) -> Option<&Function<'a>> {
        let functions = &self.functions[file];
        let started = functions.partition_point(|function| function.body.tokens.start <= at);
        functions[..started].iter().rfind(|function| function.body.tokens.contains(&at))
    }

    pub fn functions_named(&self, name: &str) -> impl Iterator<Item = &Function<'a>> {
        let defined = self.places_of(name).filter(|&(file, at)| self.files[file].before(at, 1) == "fn");
        defined.filter_map(move |(file, at)| {
            let functions = &self.functions[file];
            let later = functions.partition_point(|function| function.body.tokens.start <= at);
            functions.get(later).filter(|function| function.name == self.files[file].code(at))
        })
    }

    /// Each as its arguments, with their brackets.
    pub fn calls_of(&self, name: &str) -> impl Iterator<Item = Piece> {
        self.places_of(name).filter_map(|(index, at)| {
            let file = &self.files[index];
            let is_call = file.code(at + 1) == "(" && file.before(at, 1) != "fn";
            is_call.then(|| Piece { file: index, tokens: at + 1..file.partner(at + 1) + 1 })
        })
    }

    /// The values of the constants and statics of a name.
    pub fn constants(&self, name: &str) -> impl Iterator<Item = Piece> {
        self.places_of(name).filter_map(|(index, at)| {
            let file = &self.files[index];
            let is_declared = ["const", "static"].contains(&file.before(at, 1)) && file.code(at + 1) == ":";
            is_declared
                .then(|| Piece { file: index, tokens: file.until(file.until(at, &["=", ";"]).end, &[";"]) })
        })
    }

    /// What is put in the fields of a name, in any struct.
    pub fn fields(&self, name: &str) -> impl Iterator<Item = Piece> {
        self.places_of(name).filter_map(|(index, at)| {
            let file = &self.files[index];
            self.function_around(index, at)?;
            let tokens = match (file.before(at, 1), file.code(at + 1)) {
                ("{" | ",", ":") => file.until(at + 2, &[","]),
                ("{" | ",", "," | "}") => at..at + 1,
                (".", "=") => file.until(at + 2, &[";"]),
                _ => return None,
            };
            Some(Piece { file: index, tokens })
        })
    }

    /// Every value that goes into a variable of this name, in one function.
    pub fn values_of(&self, name: &str, function: &Function) -> Vec<Piece> {
        let Piece { file: index, tokens: body } = &function.body;
        let places = self.places_of(name).filter(|(file, at)| file == index && body.contains(at));
        let values = places.filter_map(|(_, at)| value_bound_at(&self.files[*index], at, body.start));
        values.map(|tokens| Piece { file: *index, tokens }).collect()
    }

    fn places_of(&self, word: &str) -> impl Iterator<Item = (usize, usize)> {
        self.places.get(word).into_iter().flatten().copied()
    }
}

impl<'a> Function<'a> {
    fn at(index: usize, file: &'a File, keyword: usize) -> Option<Self> {
        let name = file.word(keyword + 1).filter(|_| file.code(keyword) == "fn")?;
        let list = if file.code(keyword + 2) == "<" { after_angles(file, keyword + 2) } else { keyword + 2 };
        let body = file.level(list).take(LONGEST_CHAIN).find(|&at| ["{", ";"].contains(&file.code(at)))?;
        let names_in = |parameter: Tokens| {
            let pattern = file.until(parameter.start, &[":", ","]);
            // A comma may also part the arguments of a type.
            (file.code(pattern.end) == ":").then(|| pattern.filter_map(|at| file.word(at)).collect())
        };
        let parameters = file.arguments(list).into_iter().filter_map(names_in).collect();
        let body = Some(file.inside(body)).filter(|_| file.code(body) == "{")?;
        Some(Function { name, body: Piece { file: index, tokens: body }, parameters })
    }

    /// Its last expression, and what it returns early.
    pub fn results(&self, file: &File) -> Vec<Piece> {
        let body = self.body.tokens.clone();
        let last_statement = file.level(body.start).filter(|&at| file.code(at) == ";").last();
        let returns =
            body.clone().filter(|&at| file.code(at) == "return").map(|at| file.until(at, &[";", ","]));
        let results =
            returns.chain(std::iter::once(last_statement.map_or(body.start, |at| at + 1)..body.end));
        results.map(|tokens| Piece { file: self.body.file, tokens }).collect()
    }
}

/// The chain of calls that ends before the dot at `dot`.
pub fn receiver(file: &File, dot: usize) -> Tokens {
    let mut start = dot;
    for _ in 0..LONGEST_CHAIN {
        let Some(previous) = start.checked_sub(1) else { break };
        start = match (file.kind(previous), file.code(previous)) {
            (Some(Kind::Word), word) if word == "self" || !is_keyword(word) => previous,
            (Some(Kind::Text | Kind::Number), _) | (_, "." | "::" | "?" | "!") => previous,
            (_, ")" | "]") => file.partner(previous),
            _ => break,
        };
    }
    start..dot
}

/// What the word at `at` is given there: by an assignment, a `let`, a `for`, an arm or a closure's call.
fn value_bound_at(file: &File, at: usize, body_start: usize) -> Option<Tokens> {
    if file.before(at, 1) == "." || file.code(at + 1) == "(" {
        return None;
    }
    if file.code(at + 1) == "." {
        return MUTATORS.contains(&file.code(at + 2)).then(|| file.inside(at + 3));
    }
    if file.reads(at + 1, &["+", "="]) {
        return Some(file.until(at + 3, &[";"]));
    }
    // A pattern has only words, brackets and a few marks, and a type may follow it.
    let is_of_pattern = |at: &usize| {
        let code = file.code(*at);
        (file.kind(*at) == Some(Kind::Word) && code != "in" && code != "if")
            || ["(", ")", "]", ",", "&"].contains(&code)
    };
    let mut end = (at..at + LONGEST_CHAIN).find(|at| !is_of_pattern(at))?;
    if file.code(end) == ":" {
        end = file.until(end, &["=", "|", ";"]).end;
    }
    let is_own_pattern = (at..end).all(|at| file.code(at) != "(" || file.partner(at) < end);
    let start = (body_start..at).rev().take(LONGEST_CHAIN).find(|at| !is_of_pattern(at));
    let is_conditional =
        start.is_some_and(|start| file.code(start) == "if" || file.code(start + 1) == "while");
    match file.code(end) {
        "=" => Some(file.until(end + 1, if is_conditional { &["{"] } else { &[";"] })),
        "in" => Some(file.until(end + 1, &["{"])),
        "=>" | "if" if is_own_pattern => scrutinee(file, at, body_start),
        "|" => start
            .filter(|&bar| file.code(bar) == "|" && file.before(bar, 1) == "(")
            .map(|bar| receiver(file, bar - 1)),
        _ => None,
    }
}

/// What the nearest `match` around a token looks at.
fn scrutinee(file: &File, at: usize, body_start: usize) -> Option<Tokens> {
    let keywords = (body_start..at).rev().filter(|&at| file.code(at) == "match");
    keywords.map(|keyword| file.until(keyword + 1, &["{"])).find(|value| file.inside(value.end).contains(&at))
}
