//! An entry in the list of changed lines that never ran.

use serde::{Deserialize, Serialize};

use crate::source::{Bytes, Source};

const SHOWN_LINES: usize = 4;
const SHOWN_COLUMNS: usize = 160;

/// Changed lines that never ran, for one cause. Its text is the candidate's: escape it for display.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unreached {
    /// The old side for deleted code, and otherwise the new.
    #[serde(default, skip_serializing_if = "Side::is_new")]
    pub side: Side,
    /// Relative to that side's folder.
    pub file: String,
    /// The first line, counted from one.
    pub line: usize,
    /// The last line, inclusive.
    pub end_line: usize,
    /// The cause.
    pub why: Why,
    /// The first few lines from `line` on, without their common indentation.
    pub source: Vec<String>,
    /// For a branch, the condition or pattern that decides it, on one line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub condition: Option<String>,
    /// For a constant, a type or another declaration, its path. For an included file, the path of
    /// the item that includes it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub declaration: Option<String>,
}

/// Why changed lines never ran, in the order in which they deserve review.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Why {
    /// The function ran, but never went this way.
    BranchNeverTaken,
    /// No case led to the function, or for a declaration, to any code that names it.
    FunctionNeverCalled,
    /// Left out for this target or these features.
    NotCompiled,
    /// We can't tell whether it ran: a branch in a macro that expands to an expression, one of
    /// several declarations between which `cfg` chooses, or deleted code without the old side's coverage.
    NoCoverage,
}

/// One of the two releases.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Side {
    /// Where deleted code is.
    Old,
    /// Where added and edited code is.
    #[default]
    New,
}

impl Side {
    fn is_new(&self) -> bool {
        *self == Side::New
    }
}

/// The first few of some lines, without their common indentation.
pub fn excerpt(source: &Source, line: usize, end_line: usize) -> Vec<String> {
    let shown: Vec<&str> = (line..=end_line).take(SHOWN_LINES).map(|line| source.line(line)).collect();
    let indents =
        shown.iter().filter(|line| !line.is_empty()).map(|line| line.len() - line.trim_ascii_start().len());
    let indent = indents.min().unwrap_or(0);
    shown.iter().map(|line| shorten(line.get(indent..).unwrap_or_default())).collect()
}

pub fn on_one_line(source: &Source, code: &Bytes) -> String {
    shorten(&source.slice(code).split_whitespace().collect::<Vec<_>>().join(" "))
}

fn shorten(text: &str) -> String {
    match text.char_indices().nth(SHOWN_COLUMNS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
