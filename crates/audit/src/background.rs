//! What helps a reviewer to judge a changed crate: its changelog, its diff, and who depends on it.

use dissent_results::{Background, CrateChange, Finding, Hunk};
use dissent_subjects::{Graph, Package};

use crate::changelog;
use crate::changes::is_same_release;

/// Of one crate's diff.
const MOST_LINES: usize = 800;

pub fn of(old: &Package, new: &Package) -> Background {
    let is_published = old.is_from_crates_io() && new.is_from_crates_io() && old.version != new.version;
    Background {
        changelog: changelog::between(old, new),
        diff_url: is_published
            .then(|| format!("https://diff.rs/{}/{}/{}", new.name, old.version, new.version)),
        ..Background::default()
    }
}

/// Of a long diff, the hunks that findings run are kept first, and then those with most that never ran.
pub fn add_diff(change: &mut CrateChange, mut hunks: Vec<Hunk>, findings: &[Finding]) {
    let is_its = |finding: &&Finding| finding.audited.as_ref() == Some(&change.name);
    let telling: Vec<_> =
        findings.iter().filter(is_its).filter_map(|finding| finding.lines.first()).collect();
    hunks.sort_by_cached_key(|hunk| {
        (
            telling.iter().all(|line| hunk.position_of(line).is_none()),
            std::cmp::Reverse(hunk.unreached.len().min(4)),
        )
    });
    let (all, mut lines) = (hunks.len(), 0);
    hunks.retain(|hunk| {
        lines += hunk.lines.len();
        lines <= MOST_LINES
    });
    hunks.sort_by_cached_key(|hunk| (hunk.file.clone(), hunk.new_line, hunk.old_line));
    change.background.diff_is_partial = hunks.len() < all;
    change.background.diff = hunks;
}

pub fn dependents(graph: &Graph, package: &Package) -> Vec<String> {
    let uses_it =
        |it: &&Package| it.dependencies.iter().any(|&at| is_same_release(&graph.packages[at], package));
    let mut names: Vec<String> = graph.packages.iter().filter(uses_it).map(|it| it.name.clone()).collect();
    names.sort();
    names.dedup();
    names
}
