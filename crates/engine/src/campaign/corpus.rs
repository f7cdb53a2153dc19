//! The inputs that a search starts from, and what is kept of them afterwards.
//!
//! Workers see only a private copy. Whatever they leave in it is checked before it is stored.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use dissent_oracles::{Case, Family, Generator};
use dissent_subjects::process::interrupted;
use dissent_subjects::{Error, Scratch, files_of, write_atomically};
use include_dir::{Dir, include_dir};
use xxhash_rust::xxh3::xxh3_128;

use super::budget::Budget;
use super::lineup::Lineup;
use crate::files;
use crate::output::Output;

static CORPORA: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../corpora");

/// Long cases come from lengths that the generator rolls, so inputs can be short.
const USUAL_LONGEST: usize = 4096;
const INPUT_LIMIT_MIB: u64 = 1;
const MOST_FILES: usize = 4096;
const MOST_BYTES: u64 = 32 << 20;

pub struct Corpus {
    scratch: Scratch,
    store: PathBuf,
    /// Inputs that needn't be stored: they are already, or they come from elsewhere each time.
    known: Mutex<HashSet<u128>>,
    pub longest_input: usize,
}

impl Corpus {
    pub fn stage(lineup: &Lineup, output: &Output, budget: &Budget) -> Result<Self> {
        let from_stored = budget.from_stored;
        let spec = lineup.spec();
        // With no model, a primitive says nothing of what its inputs look like, so each library has its own.
        let name = if spec.rules.is_empty() {
            format!("{}-{}", spec.name, lineup.subjects[0].library.name)
        } else {
            spec.name.clone()
        };
        let mut corpus = Corpus::empty(lineup, output.path("corpus").join(name))?;
        let family = Family::of(spec);
        let dictionary = family.and_then(|family| CORPORA.get_file(format!("{}.dict", family.name)));
        if let Some(dictionary) = dictionary.filter(|_| from_stored) {
            fs::write(corpus.root().join("dictionary"), dictionary.contents())?;
        }
        budget.extra_inputs.iter().try_for_each(|input| corpus.add(input))?;
        if !from_stored {
            return Ok(corpus);
        }
        if let Some(family) = family {
            for file in CORPORA.get_dir(family.name).into_iter().flat_map(Dir::files) {
                // Members of a family mostly read their inputs alike, so each gets the seeds of all.
                corpus.add(family.route(file.contents()).1)?;
            }
        }
        for input in inputs_in(&corpus.store.clone()) {
            corpus.add(&input)?;
        }
        // A program takes a seed as one of its arguments.
        for seed in if lineup.interface().is_none() { users_seeds(lineup)? } else { Vec::new() } {
            Generator::inputs_for(lineup.judge.primitive, &seed)
                .iter()
                .try_for_each(|input| corpus.add(input))?;
        }
        Ok(corpus)
    }

    /// Another private copy, with only these inputs.
    pub fn apart(&self, lineup: &Lineup, inputs: impl Iterator<Item = Vec<u8>>) -> Result<Corpus> {
        let mut corpus = Corpus::empty(lineup, self.store.clone())?;
        for input in inputs {
            corpus.add(&input)?;
        }
        Ok(corpus)
    }

    fn empty(lineup: &Lineup, store: PathBuf) -> Result<Corpus> {
        let scratch = lineup.session.workshop.cache.scratch()?;
        let corpus = Corpus { scratch, store, known: Mutex::default(), longest_input: USUAL_LONGEST };
        fs::create_dir(corpus.folder())?;
        Ok(corpus)
    }

    /// All that a worker needs access to.
    pub fn root(&self) -> &Path {
        self.scratch.path()
    }

    pub fn folder(&self) -> PathBuf {
        self.root().join("inputs")
    }

    pub fn dictionary(&self) -> Option<PathBuf> {
        Some(self.root().join("dictionary")).filter(|file| file.is_file())
    }

    /// The inputs so far, in a fixed order.
    pub fn inputs(&self) -> Vec<Vec<u8>> {
        inputs_in(&self.folder()).take(MOST_FILES).collect()
    }

    /// Where the cases are programs: those so far, the shortest first.
    pub fn programs(&self, lineup: &Lineup) -> Vec<Case> {
        let generator = Generator::new(lineup.judge.primitive, |_, _| true).expect("there is one operation");
        let mut cases: Vec<Case> = self.inputs().iter().filter_map(|it| generator.spelled_out(it)).collect();
        cases.sort_by_key(|case| case.wire().len());
        cases
    }

    pub fn count(&self) -> usize {
        fs::read_dir(self.folder()).map_or(0, Iterator::count)
    }

    /// Stores what is new. Past the cap, the largest inputs go.
    pub fn save(&self) -> Result<()> {
        for input in self.inputs() {
            let hash = xxh3_128(&input);
            if self.is_new(hash) {
                write_atomically(&self.store.join(format!("{hash:032x}")), &input)?;
            }
        }
        cap(&self.store);
        Ok(())
    }

    /// Makes the store hold just what the private copy does, but for inputs that another run has added.
    pub fn save_pruned(&self) {
        let kept: HashSet<u128> = self.inputs().iter().map(|input| xxh3_128(input)).collect();
        let known = self.known.lock().expect("nothing panics while it holds the lock");
        for file in files_of(&self.store) {
            let hash = files::read(&file, INPUT_LIMIT_MIB + 1).map(|input| xxh3_128(&input));
            if hash.is_ok_and(|hash| known.contains(&hash) && !kept.contains(&hash)) {
                let _ = fs::remove_file(file);
            }
        }
    }

    fn is_new(&self, hash: u128) -> bool {
        self.known.lock().expect("nothing panics while it holds the lock").insert(hash)
    }

    fn add(&mut self, input: &[u8]) -> Result<()> {
        ensure!(!interrupted(), Error::Interrupted);
        let hash = xxh3_128(input);
        self.is_new(hash);
        self.longest_input = self.longest_input.max(input.len());
        fs::write(self.folder().join(format!("{hash:032x}")), input)
            .context("can't write to the cache; check DISSENT_CACHE")
    }
}

/// The files in the `seeds` folders of the subjects' adapters.
pub fn users_seeds(lineup: &Lineup) -> Result<Vec<Vec<u8>>> {
    let mut seeds = Vec::new();
    for folder in lineup.subjects.iter().filter_map(|it| lineup.session.config.seeds_of(&it.library.name)) {
        ensure!(
            folder.is_dir(),
            "the folder of seeds {} is missing; make it, or drop `seeds` from dissent.toml",
            folder.display()
        );
        for file in files_of(&folder) {
            seeds.push(files::read(&file, INPUT_LIMIT_MIB)?);
        }
    }
    Ok(seeds)
}

/// Adds one output folder's corpora to another's. A file is named by its contents, so none is doubled.
pub fn merge(from: &Output, into: &Output) -> Result<()> {
    for folder in fs::read_dir(from.path("corpus")).into_iter().flatten().flatten() {
        let store = into.path("corpus").join(folder.file_name());
        for input in inputs_in(&folder.path()) {
            write_atomically(&store.join(format!("{:032x}", xxh3_128(&input))), &input)?;
        }
        cap(&store);
    }
    Ok(())
}

fn cap(store: &Path) {
    let mut stored: Vec<(u64, PathBuf)> =
        files_of(store).filter_map(|file| Some((file.metadata().ok()?.len(), file))).collect();
    stored.sort();
    let mut total = 0;
    for (count, (size, file)) in stored.into_iter().enumerate() {
        total += size;
        if count >= MOST_FILES || total > MOST_BYTES {
            // Another run may have removed it first.
            let _ = fs::remove_file(file);
        }
    }
}

/// Files can vanish as they are listed, since libFuzzer and other runs replace them.
fn inputs_in(folder: &Path) -> impl Iterator<Item = Vec<u8>> {
    files_of(folder).filter_map(|file| files::read(&file, INPUT_LIMIT_MIB + 1).ok())
}
