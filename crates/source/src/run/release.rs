//! One side of a diff, and what one run did on it.

use std::collections::{BTreeMap, BTreeSet};

use super::counts::Counts;
use super::names::Id;
use super::unreached::Side;
use super::usage::{Graph, Used};
use crate::change::Marks;
use crate::coverage::Coverage;
use crate::package::{File, Package, Site};
use crate::source::Role;

pub struct Release {
    pub side: Side,
    pub package: Package,
    pub marks: Marks,
    /// Only built if some change has no counts of its own.
    graph: Option<Graph>,
}

pub struct Run<'a> {
    pub release: &'a Release,
    /// For each file in which anything ran.
    pub counts: Vec<Option<Counts<'a>>>,
    /// For each file, whether the build is seen to be without it.
    pub left_out: Vec<bool>,
    pub used: Used,
}

impl Release {
    pub fn new(side: Side, package: Package, marks: Marks) -> Release {
        let lacks_counts = marks.changes.iter().any(|change| {
            let source = &package.files[change.file].source;
            let mut changed = source.all().filter(|&at| change.changed[at]);
            !change.declarations.is_empty()
                || changed.any(|at| source.roles[at] == Role::Unmeasured || source.owner(at).is_const_fn())
        });
        let graph = (lacks_counts || !marks.data.is_empty()).then(|| Graph::of(&package));
        Release { side, package, marks, graph }
    }

    /// By file, with the lines within `margin` of them.
    pub fn changed_lines(&self, margin: usize) -> BTreeMap<&str, BTreeSet<usize>> {
        let mut files = BTreeMap::new();
        for change in &self.marks.changes {
            let lines = change.lines.iter().flat_map(|line| line.saturating_sub(margin)..=line + margin);
            files.insert(self.package.files[change.file].name.as_str(), lines.collect());
        }
        files
    }

    pub(super) fn run<'a>(&'a self, coverage: &Coverage) -> Run<'a> {
        let mut counts = Vec::new();
        for (at, file) in self.package.files.iter().enumerate() {
            let matters = self.graph.is_some() || self.marks.changes.iter().any(|change| change.file == at);
            let counted = coverage.of(&file.name).filter(|counted| matters && counted.ran());
            counts.push(counted.map(|counted| Counts::new(&file.source, Some(counted))));
        }
        let left_out: Vec<bool> = self.package.files.iter().map(|file| is_left_out(file, coverage)).collect();
        let used = self
            .graph
            .as_ref()
            .map(|graph| graph.used(&self.package, &counts, &left_out))
            .unwrap_or_default();
        Run { release: self, counts, left_out, used }
    }
}

/// A file with no function leaves no trace in a build, so we can't tell for those.
fn is_left_out(file: &File, coverage: &Coverage) -> bool {
    !file.always_built && !file.source.outline.functions.is_empty() && coverage.of(&file.name).is_none()
}

impl Run<'_> {
    /// A place at which an included file was used.
    pub fn use_of(&self, data: &str) -> Option<Site> {
        let package = &self.release.package;
        package.data_sites.get(data)?.iter().copied().find(|&site| {
            let source = &package.files[site.file].source;
            let owner = Id { file: site.file, index: source.owners[site.token] };
            self.counts[site.file].as_ref().is_some_and(|counts| counts.ran(site.token))
                || self.used.stands_in_for_counts(source, site)
                || source.roles[site.token] == Role::Declaration && self.used.contains(owner)
        })
    }
}
