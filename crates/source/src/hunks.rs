//! The diff of the files in which code changed, line by line, for a person to read.

use std::time::{Duration, Instant};

use dissent_results::Hunk;
use similar::{Algorithm, ChangeTag, capture_diff_slices_deadline, group_diff_ops};

use crate::package::Package;
use crate::run::{FileReach, Side};

const CONTEXT_LINES: usize = 3;
/// A longer hunk is cut up, so that a part of a rewrite can be shown without the rest.
const MOST_LINES: usize = 40;
const MOST_COLUMNS: usize = 200;
/// For one file. After it the diff is still right, and only coarser.
const TIME: Duration = Duration::from_millis(500);

/// Those with no changed code in them, as of comments, are left out.
pub fn of_file(sides: [&Package; 2], file: &str, reach: &[FileReach]) -> Vec<Hunk> {
    let [old, new]: [Vec<&str>; 2] = sides.map(|package| {
        package.find(file).map_or("", |at| package.files[at].source.whole_text()).lines().collect()
    });
    let operations =
        capture_diff_slices_deadline(Algorithm::Patience, &old, &new, Some(Instant::now() + TIME));
    let [of_old, of_new] =
        [Side::Old, Side::New].map(|side| reach.iter().find(|it| it.side == side && it.file == file));
    let mut hunks: Vec<Hunk> = Vec::new();
    for group in group_diff_ops(operations, CONTEXT_LINES) {
        let (mut old_line, mut new_line) = (group[0].old_range().start + 1, group[0].new_range().start + 1);
        let changes: Vec<_> = group.iter().flat_map(|operation| operation.iter_changes(&old, &new)).collect();
        for piece in changes.chunks(MOST_LINES) {
            let (lines, ran, unreached) = Default::default();
            let mut hunk = Hunk { file: file.to_owned(), old_line, new_line, lines, ran, unreached };
            for (at, change) in piece.iter().enumerate() {
                let (mark, reach, line) = match change.tag() {
                    ChangeTag::Delete => ('-', of_old, old_line),
                    ChangeTag::Insert => ('+', of_new, new_line),
                    ChangeTag::Equal => (' ', of_new, new_line),
                };
                hunk.lines.push(format!("{mark}{:.MOST_COLUMNS$}", change.value().replace('\t', "    ")));
                hunk.ran.extend(reach.is_some_and(|it| it.ran.contains(&line)).then_some(at));
                hunk.unreached.extend(reach.is_some_and(|it| it.unreached.contains(&line)).then_some(at));
                old_line += usize::from(mark != '+');
                new_line += usize::from(mark != '-');
            }
            if !hunk.ran.is_empty() || !hunk.unreached.is_empty() {
                hunks.push(hunk);
            }
        }
    }
    hunks
}
