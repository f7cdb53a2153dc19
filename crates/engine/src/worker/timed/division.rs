//! What the parent and a worker say to each other of divisions.

use serde::{Deserialize, Serialize};

/// The function in which memcheck reports a division by a secret. The division's own frames follow it.
pub const DIVISION_CHECK: &str = "dissent_check_quotient";
/// The function in which such a division must be reported, or none would have been.
pub const DIVISION_CANARY: &str = "dissent_division_canary";

/// One `div` or `idiv` instruction.
#[derive(Clone, Serialize, Deserialize)]
pub struct Division {
    /// In the subject's file.
    pub address: u64,
    pub bytes: Vec<u8>,
    /// Its last four bytes are the distance from its end to its divisor.
    pub is_relative: bool,
}
