//! How far the subjects were kept from the machine.

#[derive(Clone, Debug, PartialEq)]
pub enum Confinement {
    /// The system's mechanisms, by their names and versions.
    Confined {
        mechanisms: String,
    },
    /// `--no-sandbox` was given.
    Declined,
    Unavailable,
    /// The levels of earlier runs, in their words. `is_confined` is absent if one of them didn't store it.
    Recorded {
        levels: Vec<String>,
        is_confined: Option<bool>,
    },
}

impl Confinement {
    pub fn is_confined(&self) -> Option<bool> {
        match self {
            Confinement::Confined { .. } => Some(true),
            Confinement::Declined | Confinement::Unavailable => Some(false),
            Confinement::Recorded { is_confined, .. } => *is_confined,
        }
    }
}
