//! The functions of a generated harness, as data. Finding files store it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Interface {
    /// In the order of their ids.
    pub functions: Vec<Function>,
    pub kinds: Vec<Kind>,
    /// Items that calls may name beside the crate's own, such as a seeded generator.
    pub helpers: Vec<Helper>,
    /// The crate's version on each side.
    pub versions: Vec<String>,
    /// The functions are a user's own, so a panic is a fault even where both sides have it.
    pub is_adapter: bool,
    /// There is no other side to hold it to, so any call that fails is reported.
    #[serde(default)]
    pub stands_alone: bool,
}

/// One way to call something: a generic function has several.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Function {
    /// A digest of the call and its arguments, so that a program means the same to any harness that has it.
    pub id: u32,
    /// Its path, as in `url::Url::parse`.
    pub name: String,
    /// The call in Rust, with `{0}` for the first argument.
    pub call: String,
    pub arguments: Vec<Shape>,
    pub outputs: Vec<Output>,
    pub purpose: Purpose,
    /// Source that calls it has one of these words in it, or else if `is_member`, a value that it takes.
    pub mentions: Vec<String>,
    pub is_member: bool,
    /// The name of a type's own method or constant, which no caller can leave unwritten, as it can a trait's.
    #[serde(default)]
    pub method: Option<String>,
    /// It is written in a file that changed.
    pub is_near_change: bool,
    /// The strings in its documentation.
    #[serde(default)]
    pub examples: Vec<Vec<u8>>,
    /// The body of its function in the harness.
    pub code: String,
    /// Those that the code names.
    pub kinds: BTreeSet<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Purpose {
    /// It is one of the crate's own functions, and is counted.
    Tested,
    /// It makes or reads a value: a constant, a variant, a field or another crate's function.
    Support,
}

/// A part of a result that later steps can take.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Output {
    pub kind: usize,
    /// The most that it allows.
    pub access: Access,
    /// What leads from the result to this part, such as `.unwrap().1`.
    pub path: String,
    pub is_error: bool,
}

/// A type whose values pass from step to step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Kind {
    /// In Rust, with `'a` for each lifetime. Empty if the harness has no use for it.
    pub name: String,
    /// Statements that each write something of a value `v` to the transcript `o`.
    pub observers: Vec<Observer>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Observer {
    pub code: String,
    /// Those that the code names.
    pub kinds: BTreeSet<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Helper {
    pub name: String,
    pub source: String,
}

/// What an argument can be.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Shape {
    Bool,
    /// `is_size` says that a large one is likely to exhaust memory or time.
    Integer {
        bits: u8,
        is_signed: bool,
        is_size: bool,
    },
    Float {
        bits: u8,
    },
    Char,
    Text,
    /// `is_buffer` says that the callee may write to them.
    Bytes {
        length: Option<usize>,
        is_buffer: bool,
    },
    /// In Rust, its items with commas between.
    List {
        item: Box<Shape>,
        length: Option<usize>,
    },
    Choice(Vec<Shape>),
    /// Rust with `{0}` for the first part.
    Form {
        text: String,
        parts: Vec<Shape>,
    },
    /// An output of an earlier step.
    Value {
        kind: usize,
        access: Access,
    },
}

/// Each allows those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Access {
    Shared,
    Exclusive,
    Move,
}

impl Interface {
    pub fn position(&self, id: u32) -> Option<usize> {
        self.functions.binary_search_by_key(&id, |function| function.id).ok()
    }

    /// With only the functions that `is_kept` admits, and the kinds and helpers that they need.
    pub fn only(&self, is_kept: impl Fn(&Function) -> bool) -> Interface {
        let functions: Vec<Function> = self.functions.iter().filter(|it| is_kept(it)).cloned().collect();
        let mut pending: Vec<usize> = functions.iter().flat_map(|it| &it.kinds).copied().collect();
        let mut kinds = vec![Kind::default(); self.kinds.len()];
        while let Some(at) = pending.pop() {
            if kinds[at].name.is_empty() && !self.kinds[at].name.is_empty() {
                kinds[at] = self.kinds[at].clone();
                pending.extend(kinds[at].observers.iter().flat_map(|observer| &observer.kinds));
            }
        }
        kinds.truncate(kinds.iter().rposition(|kind| !kind.name.is_empty()).map_or(0, |last| last + 1));
        let code = || functions.iter().map(|it| &it.code).chain(kinds.iter().map(|it| &it.name));
        let is_named = |helper: &&Helper| code().any(|code| code.contains(&helper.name));
        let helpers = self.helpers.iter().filter(is_named).cloned().collect();
        Interface {
            helpers,
            functions,
            kinds,
            versions: self.versions.clone(),
            is_adapter: self.is_adapter,
            stands_alone: self.stands_alone,
        }
    }

    /// Whether every position in it is in range, as one that was read from a file may not be.
    pub fn is_sound(&self) -> bool {
        let mut is_sound = self.functions.is_sorted_by_key(|function| function.id);
        for function in &self.functions {
            function.arguments.iter().for_each(|argument| {
                argument.walk(&mut |shape| match shape {
                    Shape::Value { kind, .. } => is_sound &= *kind < self.kinds.len(),
                    Shape::Integer { bits, .. } | Shape::Float { bits } => {
                        is_sound &= (8..=128).contains(bits)
                    }
                    _ => {}
                });
            });
            is_sound &= function.outputs.len() <= Function::MOST_OUTPUTS;
            is_sound &= function.outputs.iter().all(|output| output.kind < self.kinds.len());
        }
        let observers = self.kinds.iter().flat_map(|kind| &kind.observers).flat_map(|it| &it.kinds);
        is_sound
            && self
                .functions
                .iter()
                .flat_map(|it| &it.kinds)
                .chain(observers)
                .all(|&at| at < self.kinds.len())
    }

    /// The names of the functions that are counted.
    pub fn tested_names(&self) -> BTreeSet<&str> {
        let tested = self.functions.iter().filter(|function| function.purpose == Purpose::Tested);
        tested.map(|function| function.name.as_str()).collect()
    }
}

impl Function {
    pub const MOST_OUTPUTS: usize = 6;

    /// Constants of one type share a function, which has the name of the first.
    pub fn is_choice_of_constants(&self) -> bool {
        self.call == "{0}"
    }
}

impl Shape {
    /// Calls `visit` on this shape and on all within it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Shape)) {
        visit(self);
        match self {
            Shape::List { item, .. } => item.walk(visit),
            Shape::Choice(parts) | Shape::Form { parts, .. } => {
                parts.iter().for_each(|part| part.walk(visit))
            }
            _ => {}
        }
    }
}

/// Puts each of `parts` in place of its number in braces. Any other brace stays.
pub fn fill(template: &str, parts: &[impl AsRef<str>]) -> String {
    let (mut filled, mut rest) = (String::new(), template);
    while let Some((before, after)) = rest.split_once('{') {
        filled += before;
        let hole = after
            .split_once('}')
            .and_then(|(number, after)| Some((parts.get(number.parse::<usize>().ok()?)?, after)));
        filled += hole.map_or("{", |(part, _)| part.as_ref());
        rest = hole.map_or(after, |(_, after)| after);
    }
    filled + rest
}
