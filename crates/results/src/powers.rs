//! What code can do beyond computing. Every name here is a part of the published format.

use serde::{Deserialize, Serialize};

/// The most worrying first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Power {
    Network,
    Process,
    BeforeMain,
    File,
    SystemCall,
    /// Code that reading can't follow, and so may have any power.
    Unread,
    Environment,
    /// Declarations of foreign functions, assembly, and linked libraries.
    Foreign,
    Unsafe,
}

/// When the code with a power runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    /// In the program that links the crate.
    Library,
    /// On the machine that compiles it.
    Build,
    /// As `Library`, in code that a build script or a macro was seen to write.
    Generated,
}

impl Power {
    pub const ALL: [Power; 9] = [
        Power::Network,
        Power::Process,
        Power::BeforeMain,
        Power::File,
        Power::SystemCall,
        Power::Unread,
        Power::Environment,
        Power::Foreign,
        Power::Unsafe,
    ];

    /// Whether a library that gains it fails an audit. The others are listed for review.
    pub fn is_grave(self) -> bool {
        !matches!(self, Power::Foreign | Power::Unsafe)
    }

    pub fn name(self) -> &'static str {
        match self {
            Power::Network => "network",
            Power::Process => "process",
            Power::BeforeMain => "before-main",
            Power::File => "file",
            Power::SystemCall => "system-call",
            Power::Unread => "unread",
            Power::Environment => "environment",
            Power::Foreign => "foreign",
            Power::Unsafe => "unsafe",
        }
    }
}

impl Stage {
    pub fn name(self) -> &'static str {
        match self {
            Stage::Library => "library",
            Stage::Build => "build",
            Stage::Generated => "generated",
        }
    }
}
