//! The compiler's levels of optimisation for size.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SizeLevel {
    S,
    Z,
}

impl SizeLevel {
    pub const ALL: [SizeLevel; 2] = [SizeLevel::S, SizeLevel::Z];

    /// As a value of `opt-level`.
    pub fn name(self) -> &'static str {
        match self {
            SizeLevel::S => "s",
            SizeLevel::Z => "z",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|level| level.name() == name)
    }
}
