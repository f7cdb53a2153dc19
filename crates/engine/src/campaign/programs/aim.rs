//! What an audit knows that helps a search.

#[derive(Default)]
pub struct Aim {
    /// Constants that may be triggers.
    pub words: Vec<Vec<u8>>,
    /// The rest are for programs. Inputs and numbers from the old release's docs, tests and data:
    pub seeds: Vec<Vec<u8>>,
    pub numbers: Vec<u128>,
    /// For each subject, the counters of its guided build that lie in or near changed lines.
    pub near_changes: Vec<Vec<u32>>,
}
