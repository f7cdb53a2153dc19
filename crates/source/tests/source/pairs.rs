//! Pairs of releases that tests run. Each is a module of one crate, so that all share two builds.

use std::sync::LazyLock;

use dissent_source::{Diff, Hit, Reach};
use tempfile::TempDir;

use crate::fixture::{Build, diff, folder};
use crate::{branches, changes};

static PAIRS: LazyLock<Vec<Pair>> = LazyLock::new(|| [branches::pairs(), changes::pairs()].concat());
static OLD: LazyLock<Build> = LazyLock::new(|| Build::of("old", release(&PAIRS, 0).path(), &[]));
pub static NEW: LazyLock<Build> = LazyLock::new(|| Build::of("new", release(&PAIRS, 1).path(), &[]));

#[derive(Clone)]
pub struct Pair {
    name: String,
    /// Each file, with its old text and its new. The first is the module, which has `run(&[u8])`.
    files: Vec<(String, [String; 2])>,
}

impl Pair {
    pub fn new(name: &str, old: &str, new: &str) -> Pair {
        Pair { name: name.to_owned(), files: Vec::new() }.with(&format!("src/{name}.rs"), old, new)
    }

    /// A pair whose new side has `to` in the place of `from`.
    pub fn edit(name: &str, old: &str, from: &str, to: &str) -> Pair {
        assert!(old.contains(from), "{name}");
        Pair::new(name, old, &old.replace(from, to))
    }

    pub fn with(mut self, file: &str, old: &str, new: &str) -> Pair {
        self.files.push((file.to_owned(), [old.to_owned(), new.to_owned()]));
        self
    }
}

pub fn diff_of(name: &str) -> Diff {
    let pair = [PAIRS.iter().find(|pair| pair.name == name).unwrap().clone()];
    diff(&release(&pair, 0), &release(&pair, 1))
}

/// After the driver's own inputs.
pub fn reach(name: &str) -> Reach {
    let diff = diff_of(name);
    let old = diff.has_deletions().then(|| OLD.coverage(&[name]));
    let reach = diff.reach(old.as_ref(), &NEW.coverage(&[name]));
    assert_eq!(reach.unreached.is_empty(), reach.ran_lines == reach.changed_lines);
    assert!(reach.changed_lines >= diff.changed_lines());
    reach
}

pub fn hits(name: &str, input: &str) -> Vec<Hit> {
    diff_of(name).ran(Some(&OLD.coverage(&[name, input])), &NEW.coverage(&[name, input]))
}

fn release(pairs: &[Pair], side: usize) -> TempDir {
    let mut root = "pub fn run((name, input): (&str, &[u8])) {\n".to_owned();
    for Pair { name, .. } in pairs {
        root += &format!("if name == \"{name}\" {{ std::hint::black_box({name}::run(input)); }}\n");
    }
    root += "}\n";
    root.extend(pairs.iter().map(|pair| format!("pub mod {};\n", pair.name)));
    let files =
        pairs.iter().flat_map(|pair| &pair.files).map(|(name, texts)| (name.as_str(), texts[side].as_str()));
    folder(&files.chain([("src/lib.rs", root.as_str())]).collect::<Vec<_>>())
}
