//! One place where code uses a power.

use dissent_results::Power;

/// One place where code uses a power.
#[derive(Clone, Debug, PartialEq)]
pub struct Use {
    /// What it lets the code do.
    pub power: Power,
    /// The item that is used, such as `std::fs::read`. For unread code, what keeps it from being read.
    pub what: String,
    /// What it is used on.
    pub target: Target,
    /// Relative to the crate's folder.
    pub file: String,
    /// Counted from one.
    pub line: usize,
    /// The function that it lies in, or follows.
    pub function: Option<String>,
    /// The start of that line's text.
    pub source: String,
    /// It was known by a method's name, or is the mere mention of a type.
    pub is_doubtful: bool,
    /// It only makes ready, as `OpenOptions` does, for a call that is another use.
    pub is_preliminary: bool,
    /// It lies in a template, and runs wherever that is expanded.
    pub is_quoted: bool,
    /// For a file that wasn't read, a digest of it.
    pub digest: Option<String>,
}

/// The program, host, path or variable of a use.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Target {
    /// The compiler, one of Cargo's variables, the crate's own folder to read, or `OUT_DIR`.
    Ordinary,
    /// Anything else that the source spells out. A variable's value is written as `$NAME`.
    Named(String),
    /// It can't be told from the source.
    Computed,
    /// It is the caller's to choose, or wasn't looked into.
    Given,
}

impl Use {
    /// One with nothing known of its target.
    pub fn new(power: Power, what: impl Into<String>, file: &str, line: usize) -> Use {
        Use {
            power,
            what: what.into(),
            target: Target::Given,
            file: file.to_owned(),
            line,
            function: None,
            source: String::new(),
            is_doubtful: false,
            is_preliminary: false,
            is_quoted: false,
            digest: None,
        }
    }
}
