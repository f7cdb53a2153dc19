//! What changed between two releases, and the questions that can be put to it.

use std::collections::BTreeSet;
use std::path::Path;

use dissent_results::Hunk;

use crate::change::{self, Unmeasured};
use crate::coverage::{Coverage, counters};
use crate::error::Error;
use crate::package::{Package, on_parser_thread};
use crate::platform::{self, Line, Platform};
use crate::run::{self, Hit, Reach, Release, Side};
use crate::{hunks, literals};

/// Everything that changed, between two releases, in what the compiler reads. Once it is made, no
/// method reads a file.
pub struct Diff {
    old: Release,
    new: Release,
    unmeasured: Vec<Unmeasured>,
}

impl Diff {
    /// Compares two folders, each with a crate's `Cargo.toml`.
    pub fn between(old_folder: &Path, new_folder: &Path) -> Result<Diff, Error> {
        on_parser_thread(|| {
            let (old, new) = (Package::load(old_folder)?, Package::load(new_folder)?);
            let marks = change::compare(&old, &new)?;
            let unmeasured = change::list_unmeasured(&old, &new, &marks)?;
            let [deleted, changed] = marks;
            let (old, new) = (Release::new(Side::Old, old, deleted), Release::new(Side::New, new, changed));
            Ok(Diff { old, new, unmeasured })
        })
    }

    /// Whether nothing that the compiler reads has changed, but for comments and version numbers.
    /// It speaks of the crate's own folder, and not of dependencies, enabled features or flags.
    pub fn is_same_code(&self) -> bool {
        self.changed_lines() == 0 && self.unmeasured.is_empty()
    }

    /// The lines that a run could show to have run: those with changed code on the new side, those
    /// with deleted code on the old, and one for each changed declaration or included file.
    pub fn changed_lines(&self) -> usize {
        self.old.marks.lines() + self.new.marks.lines()
    }

    /// The changes that no coverage can show.
    pub fn unmeasured(&self) -> &[Unmeasured] {
        &self.unmeasured
    }

    /// Whether code was deleted. If none was, nothing here needs the old side's coverage.
    pub fn has_deletions(&self) -> bool {
        self.old.marks.lines() > 0
    }

    /// How much of the change ran, and what didn't. Deleted code ran only if the old side ran it. A
    /// declaration or an included file ran if code that names it did, directly or through others.
    pub fn reach(&self, old: Option<&Coverage>, new: &Coverage) -> Reach {
        run::reach([(&self.old, old), (&self.new, Some(new))])
    }

    /// The diff as lines of text, marked as `reach` has them.
    pub fn hunks(&self, reach: &Reach) -> Vec<Hunk> {
        let of_file = |file| hunks::of_file([&self.old.package, &self.new.package], file, &reach.files);
        self.changed_files().into_iter().flat_map(of_file).collect()
    }

    /// Each piece of changed code that ran, in order. The arms of a changed condition count as
    /// changed, so two runs in which it goes different ways give different hits.
    pub fn ran(&self, old: Option<&Coverage>, new: &Coverage) -> Vec<Hit> {
        let mut hits = old.map(|old| run::hits(&self.old, old)).unwrap_or_default();
        hits.extend(run::hits(&self.new, new));
        hits
    }

    /// One side's changed lines that may run on `target`, and can't on `host`. That goes by the
    /// conditions over them, of which one that a build script may set counts as open. There are none if the
    /// crate plainly doesn't build for `target`.
    pub fn lines_only_on(&self, side: Side, target: Platform, host: Platform) -> BTreeSet<Line> {
        let release = if side == Side::Old { &self.old } else { &self.new };
        let mut lines = platform::lines_only_on(release, target, host);
        if !lines.is_empty() && !platform::can_build(&release.package, target) {
            lines.clear();
        }
        lines
    }

    /// The files of either side in which code changed.
    pub fn changed_files(&self) -> BTreeSet<&str> {
        self.old.changed_lines(0).into_keys().chain(self.new.changed_lines(0).into_keys()).collect()
    }

    /// For each hunk, the counters of one side's guided build that lie in its lines, or within a few of them.
    /// `compiled_in` is as for [`CoverageMap::read`](crate::CoverageMap::read).
    pub fn counters_near_changes(
        &self,
        side: Side,
        library: &[u8],
        compiled_in: &Path,
    ) -> Result<Vec<Vec<u32>>, Error> {
        const NEAR: usize = 3;
        let release = if side == Side::Old { &self.old } else { &self.new };
        counters::in_lines(library, compiled_in, &release.changed_lines(NEAR))
    }

    /// Byte strings from the literals that the new side's Rust has and the old side's hasn't, outside
    /// tests and comments: at most 256, of 3 to 128 bytes each, in a fixed order.
    pub fn new_literals(&self) -> Vec<Vec<u8>> {
        literals::gained(&self.old.package, &self.new.package)
    }
}
