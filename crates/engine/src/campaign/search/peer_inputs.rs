//! The inputs of a peer's search: the corpus that the Rust subjects' coverage builds, those
//! that gave a new outcome, mutants of both, and fresh ones.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use dissent_oracles::Generator;

use crate::files;

const LOOK_EVERY: Duration = Duration::from_secs(1);
const LONGEST_INPUT: usize = 4096;
/// Of one subject's own finds, so many go into the corpus for the others.
const MOST_SHARED: usize = 256;

pub struct Inputs {
    folder: PathBuf,
    read: HashSet<OsString>,
    looked: Option<Instant>,
    /// Those past `tried` haven't been given out as they are.
    pool: Vec<Vec<u8>>,
    tried: usize,
    shared: usize,
    dice: fastrand::Rng,
}

impl Inputs {
    pub fn new(folder: PathBuf, seed: u64) -> Self {
        Inputs {
            folder,
            read: HashSet::new(),
            looked: None,
            pool: Vec::new(),
            tried: 0,
            shared: 0,
            dice: fastrand::Rng::with_seed(seed),
        }
    }

    /// Takes in what other subjects have added to the corpus.
    pub fn refresh(&mut self) {
        if self.looked.is_some_and(|looked| looked.elapsed() < LOOK_EVERY) {
            return;
        }
        self.looked = Some(Instant::now());
        let mut names: Vec<OsString> = std::fs::read_dir(&self.folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.file_name())
            .collect();
        names.retain(|name| self.read.insert(name.clone()));
        names.sort();
        self.pool.extend(names.iter().filter_map(|name| files::read(&self.folder.join(name), 2).ok()));
    }

    pub fn next(&mut self) -> Vec<u8> {
        // A slow subject would never get past a large corpus, so fresh inputs go between.
        if self.pool.is_empty() || self.dice.bool() {
            let mut buffer = [0; 128];
            let length = Generator::fresh(&mut buffer, &mut self.dice);
            return buffer[..length].to_vec();
        }
        if self.tried < self.pool.len() {
            self.tried += 1;
            return self.pool[self.tried - 1].clone();
        }
        let mut input = self.pool[self.dice.usize(..self.pool.len())].clone();
        for _ in 0..self.dice.u8(1..=3) {
            let (at, other) =
                (self.dice.usize(..=input.len()), &self.pool[self.dice.usize(..self.pool.len())]);
            let (end, from) = ((at + 1).min(input.len()), self.dice.usize(..=other.len()));
            match self.dice.u8(..5) {
                0 => drop(input.splice(at..end, [self.dice.u8(..)])),
                1 => input[at..end].iter_mut().for_each(|byte| *byte ^= 1 << self.dice.u8(..8)),
                2 => drop(input.drain(at..end)),
                3 => input.insert(at, self.dice.u8(..0x80)),
                _ => drop(input.splice(at..at, other[from..].iter().copied().take(self.dice.usize(1..=4)))),
            }
        }
        input.truncate(LONGEST_INPUT);
        input
    }

    pub fn keep(&mut self, input: &[u8]) {
        let name = format!("{:032x}", xxhash_rust::xxh3::xxh3_128(input));
        if self.read.insert(name.clone().into()) {
            self.pool.push(input.to_vec());
            self.shared += 1;
            // An input that can't be shared is still of use here.
            let _ = (self.shared <= MOST_SHARED).then(|| std::fs::write(self.folder.join(name), input));
        }
    }
}
