//! The answer: how much of a change ran, and a ranked list of what didn't.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::counts::Counts;
use super::gaps::{self, Gap};
use super::names::Id;
use super::rank::{Likeness, WideNames};
use super::release::{Release, Run};
use super::unreached::{Side, Unreached, Why, excerpt, on_one_line};
use crate::change::{Change, ChangedDeclaration};
use crate::coverage::Coverage;
use crate::package::{File, Site};
use crate::source::{Bytes, Role, Source};

/// How much of a change ran. `unreached` is empty exactly when the two counts are equal.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reach {
    /// Those that [`Diff::changed_lines`](crate::Diff::changed_lines) counts, and those in an arm
    /// that a changed condition never took.
    pub changed_lines: usize,
    /// Those of them on which everything that changed ran.
    pub ran_lines: usize,
    /// Those of them that this build leaves out.
    pub uncompiled_lines: usize,
    /// In the order of [`Why`]. Among branches, the most suspicious comes first.
    pub unreached: Vec<Unreached>,
    /// The lines that were counted.
    pub files: Vec<FileReach>,
}

/// The changed lines of one side's file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileReach {
    /// The old side's lines are deleted ones.
    pub side: Side,
    /// Relative to the crate's folder.
    pub file: String,
    /// Those on which everything that changed ran.
    pub ran: BTreeSet<usize>,
    /// The others.
    pub unreached: BTreeSet<usize>,
}

pub fn reach(sides: [(&Release, Option<&Coverage>); 2]) -> Reach {
    let mut tally = Tally::default();
    for (release, coverage) in sides {
        let first = tally.entries.len();
        tally.add_side(release, coverage.unwrap_or(&Coverage::default()));
        if coverage.is_none() {
            tally.entries[first..].iter_mut().for_each(|(_, entry)| entry.why = Why::NoCoverage);
        }
    }
    let Tally { changed_lines, unreached_lines, uncompiled_lines, mut entries, files } = tally;
    entries
        .sort_by_cached_key(|(likeness, entry)| (entry.why, likeness.rank(), entry.file.clone(), entry.line));
    let unreached = entries.into_iter().map(|(_, entry)| entry).collect();
    Reach { changed_lines, ran_lines: changed_lines - unreached_lines, uncompiled_lines, unreached, files }
}

#[derive(Default)]
struct Tally {
    changed_lines: usize,
    unreached_lines: usize,
    uncompiled_lines: usize,
    entries: Vec<(Likeness, Unreached)>,
    files: Vec<FileReach>,
}

impl Tally {
    fn add_side(&mut self, release: &Release, coverage: &Coverage) {
        let run = release.run(coverage);
        let wide = WideNames::new(&release.package, &release.marks.changes);
        for change in &release.marks.changes {
            self.add_file(&run, change, coverage, &wide);
        }
        for (name, &line) in &release.marks.data {
            self.changed_lines += 1;
            if run.use_of(name).is_none() {
                self.unreached_lines += 1;
                self.entries.push((Likeness::default(), unused_data(release, name, line)));
            }
        }
    }

    fn add_file(&mut self, run: &Run, change: &Change, coverage: &Coverage, wide: &WideNames) {
        let file = &run.release.package.files[change.file];
        let source = &file.source;
        let counted = coverage.of(&file.name);
        let counts = Counts::new(source, counted);
        let vouched = vouched_for(run, change, &counts);
        let is_built = file.always_built || counted.is_some();
        let left_out = if counted.is_some() { gated_and_left_out(source, &counts) } else { Vec::new() };
        let mut gaps = gaps::find(source, change, counts, vouched, is_built, wide);
        gaps.sort_by_key(|gap| (gap.why, gap.likeness.rank()));

        let mut listed = BTreeSet::new();
        for gap in gaps {
            if !gap.lines.is_subset(&listed) {
                if gap.why == Why::NotCompiled {
                    self.uncompiled_lines += gap.lines.difference(&listed).count();
                }
                listed.extend(&gap.lines);
                self.entries.push((gap.likeness, describe(run.release, file, &gap)));
            }
        }
        for changed in &change.declarations {
            if let Some(why) = why_unused(run, change.file, changed, &left_out)
                && listed.insert(changed.line)
            {
                self.uncompiled_lines += usize::from(why == Why::NotCompiled);
                let entry = entry(run.release, file, changed.line, changed.end_line, why);
                let declaration = Some(file.path_of(changed.index));
                self.entries.push((Likeness::default(), Unreached { declaration, ..entry }));
            }
        }
        self.changed_lines += change.lines.union(&listed).count();
        self.unreached_lines += listed.len();
        let ran = &change.lines - &listed;
        self.files.push(FileReach {
            side: run.release.side,
            file: file.name.clone(),
            ran,
            unreached: listed,
        });
    }
}

/// For each token, whether it is known to have run though no count says so.
fn vouched_for(run: &Run, change: &Change, counts: &Counts) -> Vec<bool> {
    let source = &run.release.package.files[change.file].source;
    let sites = source.all().map(|token| Site { file: change.file, token });
    let mut vouched: Vec<bool> = sites.map(|site| run.used.stands_in_for_counts(source, site)).collect();
    // That a macro was used says nothing about the arms in it.
    for branch in &source.outline.flow.branches {
        for at in source.within(&branch.extent) {
            let is_macro = source.roles[at] == Role::Unmeasured;
            // A `const fn` that also ran as a function has its arms counted.
            vouched[at] &=
                !is_macro && counts.entries(&source.owner(at).bytes).is_none_or(|count| count == 0);
        }
    }
    vouched
}

/// The items under a `cfg` that have functions in them, of which the build has none.
fn gated_and_left_out<'a>(source: &'a Source, counts: &Counts) -> Vec<&'a Bytes> {
    let has_function = |gated: &Bytes| source.outline.functions.iter().any(|it| gated.contains(&it.start));
    source
        .outline
        .gated
        .iter()
        .filter(|gated| counts.entries(gated).is_none() && has_function(gated))
        .collect()
}

fn why_unused(run: &Run, at: usize, changed: &ChangedDeclaration, left_out: &[&Bytes]) -> Option<Why> {
    let outline = &run.release.package.files[at].source.outline;
    let declaration = &outline.declarations[changed.index];
    if run.left_out[at] || left_out.iter().any(|gated| gated.contains(&declaration.bytes.start)) {
        return Some(Why::NotCompiled);
    }
    if !run.used.contains(Id { file: at, index: changed.index }) {
        return Some(Why::FunctionNeverCalled);
    }
    // Its name was used, but perhaps for a twin under another `cfg`.
    let is_gated = outline.gated.iter().any(|gated| gated.contains(&declaration.bytes.start));
    let twins = outline
        .declarations
        .iter()
        .filter(|other| other.path == declaration.path && other.names == declaration.names);
    let has_counts =
        run.counts[at].as_ref().is_some_and(|counts| counts.entries(&declaration.bytes).is_some());
    (is_gated && !has_counts && !declaration.names.is_empty() && twins.count() > 1).then_some(Why::NoCoverage)
}

fn unused_data(release: &Release, name: &str, line: usize) -> Unreached {
    let declaration = release.package.data_sites[name].first().map(|site| {
        let file = &release.package.files[site.file];
        file.path_of(file.source.owners[site.token])
    });
    Unreached {
        side: release.side,
        file: name.to_owned(),
        line,
        end_line: line,
        why: Why::FunctionNeverCalled,
        source: Vec::new(),
        condition: None,
        declaration,
    }
}

fn describe(release: &Release, file: &File, gap: &Gap) -> Unreached {
    let line = gap.lines.first().copied().unwrap_or(1);
    let end_line = gap.lines.last().copied().unwrap_or(line);
    let condition = gap.condition.as_ref().map(|bytes| on_one_line(&file.source, bytes));
    Unreached { condition, ..entry(release, file, line, end_line, gap.why) }
}

fn entry(release: &Release, file: &File, line: usize, end_line: usize, why: Why) -> Unreached {
    let source = excerpt(&file.source, line, end_line);
    let file = file.name.clone();
    Unreached { side: release.side, file, line, end_line, why, source, condition: None, declaration: None }
}
