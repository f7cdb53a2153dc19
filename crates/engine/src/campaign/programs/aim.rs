//! What an audit knows that helps a search.

use crate::worker::protocol::Guide;
pub use crate::worker::protocol::Hunk;

#[derive(Clone, Default)]
pub struct Aim {
    /// Constants that may be triggers.
    pub words: Vec<Vec<u8>>,
    /// The rest are for programs. Inputs and numbers from the old release's docs, tests and data:
    pub seeds: Vec<Vec<u8>>,
    pub numbers: Vec<u128>,
    /// Functions that get half of all fresh programs, by their positions, and inputs to try first on them.
    pub functions: Vec<usize>,
    pub examples: Vec<Vec<u8>>,
    /// By subject.
    pub near_changes: Vec<Vec<Hunk>>,
}

impl Aim {
    /// For a search of programs, which has no use for libFuzzer's settings.
    pub fn guide(&self) -> Guide {
        Guide { dictionary: None, words: self.words.clone(), longest_input: 0, reload: false }
    }
}
