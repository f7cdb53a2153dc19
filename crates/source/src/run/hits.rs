//! The changed code that one run met.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::names::Id;
use super::release::{Release, Run};
use super::unreached::Side;
use crate::change::Change;
use crate::coverage::Coverage;
use crate::package::Site;

/// A piece of changed code that ran. For the same builds, the same piece always gives the same hit.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Hit {
    /// The old side for deleted code, and otherwise the new.
    pub side: Side,
    /// Relative to that side's folder.
    pub file: String,
    /// Of the piece's first change, counted from one.
    pub line: usize,
    /// In bytes, counted from one. It tells a condition from the arm on the same line.
    pub column: usize,
    /// A path such as `decode::decode_suffix` or `<Foo as Bar>::baz`. For a declaration it is its
    /// own, and for an included file that of the item that includes it.
    pub function: String,
    /// It is a type, a constant or the like, which counts as run because code that ran has its name.
    pub is_declaration: bool,
}

pub fn hits(release: &Release, coverage: &Coverage) -> Vec<Hit> {
    let run = release.run(coverage);
    let mut hits = Vec::new();
    for change in &release.marks.changes {
        let file = &release.package.files[change.file];
        let code = code_that_ran(&run, change)
            .map(|at| (file.source.tokens[at].bytes.start, file.source.owners[at]));
        let declarations = change.declarations.iter().map(|changed| (changed.offset, changed.index));
        let used = declarations.filter(|&(_, index)| run.used.contains(Id { file: change.file, index }));
        for ((offset, declaration), is_declaration) in
            code.map(|it| (it, false)).chain(used.map(|it| (it, true)))
        {
            let (line, column) = file.source.position(offset);
            let function = file.path_of(declaration);
            hits.push(Hit {
                side: release.side,
                file: file.name.clone(),
                line,
                column,
                function,
                is_declaration,
            });
        }
    }
    for (name, &line) in &release.marks.data {
        if run.use_of(name).is_some() {
            // The first site, whichever was used, so that the hit is the same in every run.
            let site = release.package.data_sites[name][0];
            let file = &release.package.files[site.file];
            let function = file.path_of(file.source.owners[site.token]);
            hits.push(Hit {
                side: release.side,
                file: name.clone(),
                line,
                column: 1,
                function,
                is_declaration: true,
            });
        }
    }
    hits.sort();
    hits.dedup();
    hits
}

/// What a hit stands for.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Piece {
    Region(usize),
    /// The changed code of a declaration that has no counts.
    Uncounted(usize),
}

/// The first changed token of each piece that ran.
fn code_that_ran(run: &Run, change: &Change) -> impl Iterator<Item = usize> {
    let source = &run.release.package.files[change.file].source;
    let counts = run.counts[change.file].as_ref();
    let mut tokens: Vec<usize> =
        source.all().filter(|&at| change.changed[at] && source.is_code(at)).collect();
    // An old arm under a new condition is new behaviour, and tells which way the condition went.
    for branch in &source.outline.flow.branches {
        if branch.condition.iter().any(|part| change.touches(source.within(part))) {
            tokens.extend(source.within(&branch.body).find(|&at| source.is_code(at)));
        }
    }
    tokens.sort_unstable();

    let mut pieces = BTreeMap::new();
    for token in tokens {
        if let Some(region) = counts.and_then(|counts| counts.region_that_ran(token)) {
            pieces.entry(Piece::Region(region)).or_insert(token);
        } else if run.used.stands_in_for_counts(source, Site { file: change.file, token }) {
            pieces.entry(Piece::Uncounted(source.owners[token])).or_insert(token);
        }
    }
    pieces.into_values()
}
