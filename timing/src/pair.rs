//! The sample that every leak statistic takes.

use serde::{Deserialize, Serialize};

/// Two calls made one straight after the other, one of each class.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Pair {
    /// The class that went first. Every guarantee rests on this being a fair coin flip.
    pub first: Class,
    /// The time of the first call.
    pub first_ns: f64,
    /// The time of the second call.
    pub second_ns: f64,
}

impl Pair {
    /// The time of the call on an input of `class`.
    pub fn time_ns(&self, class: Class) -> f64 {
        if class == self.first { self.first_ns } else { self.second_ns }
    }

    /// The difference by position, which can be known without seeing the coin.
    pub(crate) fn gap_ns(&self) -> f64 {
        self.first_ns - self.second_ns
    }
}

/// The two kinds of input whose times are compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Class {
    /// The secret is the same every time.
    Fixed,
    /// The secret is drawn afresh.
    Random,
}

impl Class {
    pub(crate) fn flip(rng: &mut fastrand::Rng) -> Self {
        if rng.bool() { Self::Fixed } else { Self::Random }
    }

    pub(crate) fn other(self) -> Self {
        match self {
            Self::Fixed => Self::Random,
            Self::Random => Self::Fixed,
        }
    }
}
