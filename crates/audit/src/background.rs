//! What helps a reviewer to judge a changed crate: its changelog, its published diff, and who depends on it.

use dissent_results::Background;
use dissent_subjects::{Graph, Package};

use crate::changelog;
use crate::changes::is_same_release;

pub fn of(old: &Package, new: &Package) -> Background {
    let is_published = old.is_from_crates_io() && new.is_from_crates_io() && old.version != new.version;
    Background {
        dependents: Vec::new(),
        changelog: changelog::between(old, new),
        diff_url: is_published
            .then(|| format!("https://diff.rs/{}/{}/{}", new.name, old.version, new.version)),
    }
}

pub fn dependents(graph: &Graph, package: &Package) -> Vec<String> {
    let uses_it =
        |it: &&Package| it.dependencies.iter().any(|&at| is_same_release(&graph.packages[at], package));
    let mut names: Vec<String> = graph.packages.iter().filter(uses_it).map(|it| it.name.clone()).collect();
    names.sort();
    names.dedup();
    names
}
