//! The answer: how much of a change ran, and a ranked list of what didn't.

use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::gaps::{self, Gap};
use crate::package::{Package, on_parser_thread};
use crate::rank::WideNames;
use crate::source::Source;
use crate::{Coverage, Error, diff};

const SHOWN_LINES: usize = 4;
const SHOWN_COLUMNS: usize = 160;

/// How much of a change ran. `unreached` is empty exactly when the two counts are equal.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reach {
    /// Lines of the new side with changed code, or in an untaken arm of a changed condition.
    pub changed_lines: usize,
    /// Those of them on which everything that changed ran.
    pub ran_lines: usize,
    /// In the order of [`Why`]. Among branches, the most suspicious comes first.
    pub unreached: Vec<Unreached>,
}

/// Changed lines that never ran, for one cause. Its text is the candidate's: escape it for display.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unreached {
    /// Relative to the new side's folder.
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
}

/// Why changed lines never ran, in the order in which they deserve review.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Why {
    /// The function ran, but never went this way.
    BranchNeverTaken,
    /// No case led to the function.
    FunctionNeverCalled,
    /// Left out for this target or these features.
    NotCompiled,
    /// We can't tell whether it ran: C, assembly, or a macro that expands to an expression.
    NoCoverage,
}

/// Compares two source folders of a crate, given the coverage of the new one.
pub fn unreached(old_dir: &Path, new_dir: &Path, coverage: &Coverage) -> Result<Reach, Error> {
    on_parser_thread(|| {
        let old = Package::load(old_dir, coverage, false)?;
        let new = Package::load(new_dir, coverage, true)?;
        let changes = diff::changes(&old, &new);
        let wide = WideNames::new(&changes);

        let mut reach = Reach::default();
        let mut ranked = Vec::new();
        for change in &changes {
            let always_built = new.always_built.contains(change.name);
            let (changed, mut gaps) = gaps::find(change, coverage.regions(change.name), always_built, &wide);
            gaps.sort_by_key(|gap| (gap.why, gap.suspicion.rank()));
            let mut listed = BTreeSet::new();
            for gap in gaps {
                if !gap.lines.is_subset(&listed) {
                    listed.extend(&gap.lines);
                    ranked.push((gap.suspicion, describe(change.name, change.source, &gap)));
                }
            }
            reach.changed_lines += changed.len();
            reach.ran_lines += changed.len() - listed.len();
        }
        ranked.sort_by_cached_key(|(suspicion, entry)| {
            (entry.why, suspicion.rank(), entry.file.clone(), entry.line)
        });
        reach.unreached = ranked.into_iter().map(|(_, entry)| entry).collect();
        Ok(reach)
    })
}

fn describe(file: &str, source: &Source, gap: &Gap) -> Unreached {
    let line = gap.lines.first().copied().unwrap_or(1);
    let end_line = gap.lines.last().copied().unwrap_or(line);
    let shown: Vec<&str> = (line..=end_line).take(SHOWN_LINES).map(|line| source.line(line)).collect();
    let indents =
        shown.iter().filter(|line| !line.is_empty()).map(|line| line.len() - line.trim_ascii_start().len());
    let indent = indents.min().unwrap_or(0);
    let one_line = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    Unreached {
        file: file.to_owned(),
        line,
        end_line,
        why: gap.why,
        source: shown.iter().map(|line| shorten(line.get(indent..).unwrap_or_default())).collect(),
        condition: gap.condition.as_ref().map(|bytes| shorten(&one_line(source.slice(bytes)))),
    }
}

fn shorten(text: &str) -> String {
    match text.char_indices().nth(SHOWN_COLUMNS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
