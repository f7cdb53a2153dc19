//! What the parent asks of a worker.

use std::path::PathBuf;

use dissent_oracles::Case;
use serde::{Deserialize, Serialize};

use super::protocol::{Search, Stress};
use super::timed::Timed;

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Puts a case, by its own route, to the first member.
    Call(Case),
    /// Examines cases until the board says stop. The worker then ends.
    Search(Box<Search>),
    Stress(Stress),
    Timed(Timed),
    /// From now on, keep the first member's line coverage in `file`, which is all zeros.
    KeepProfile {
        library: PathBuf,
        file: PathBuf,
    },
}
