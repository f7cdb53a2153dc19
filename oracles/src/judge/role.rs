//! The subjects as the judge sees them.

use serde::{Deserialize, Serialize};

use crate::case::Case;
use crate::catalogue::Excuse;
use crate::outcome::Outcome;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Role {
    pub excuses: Vec<Excuse>,
    /// The subject whose answers this one must repeat: the old side of an audit.
    pub baseline: Option<usize>,
    /// Its faults are of interest only in so far as another subject shares them.
    pub is_old_side: bool,
}

/// The subjects, however they are reached.
pub trait Caller {
    /// Answers `case` by `route`, which may not be the case's own, or says `Unsupported`.
    fn call(&mut self, subject: usize, case: &Case, route: u16) -> Outcome;

    /// Whether an `Unsupported` from this call says that the subject can't take the case. It doesn't if the
    /// call was withheld, or if the adapter lacks the whole route, which releases often rename.
    fn means_unsupported(&mut self, _subject: usize, _case: &Case, _route: u16) -> bool {
        true
    }
}
