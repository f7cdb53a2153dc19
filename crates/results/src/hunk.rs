//! A piece of a crate's diff. Every name here is a part of the published format.

use serde::{Deserialize, Serialize};

use crate::changed_line::ChangedLine;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hunk {
    /// Relative to the crate's folder.
    pub file: String,
    /// The numbers of its first line on each side.
    pub old_line: usize,
    pub new_line: usize,
    /// The releases' text, each line after `+`, `-` or a space.
    pub lines: Vec<String>,
    /// Positions in `lines`: of changed code that ran, and that didn't.
    pub ran: Vec<usize>,
    pub unreached: Vec<usize>,
}

/// A line of a hunk, with its number on each side that has it.
pub struct NumberedLine<'a> {
    pub old: Option<usize>,
    pub new: Option<usize>,
    pub text: &'a str,
}

impl Hunk {
    pub fn numbered(&self) -> Vec<NumberedLine<'_>> {
        let (mut old, mut new) = (self.old_line.., self.new_line..);
        let mut numbered = Vec::new();
        for text in &self.lines {
            let old = if text.starts_with('+') { None } else { old.next() };
            let new = if text.starts_with('-') { None } else { new.next() };
            numbered.push(NumberedLine { old, new, text });
        }
        numbered
    }

    pub fn position_of(&self, line: &ChangedLine) -> Option<usize> {
        if self.file != line.file {
            return None;
        }
        self.numbered().iter().position(|it| (if line.deleted { it.old } else { it.new }) == Some(line.line))
    }
}
