//! What a confined subject was stopped from doing.

use serde::{Deserialize, Serialize};

/// Different ones that are kept of a build. With so many, some may be missing.
pub const MOST_ATTEMPTS: usize = 1024;

/// Something outside its job that a subject tried, and was stopped from doing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Effect {
    pub kind: EffectKind,
    /// The system call, with its path if it has one. Untrusted text.
    pub call: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EffectKind {
    FileRead,
    FileWrite,
    Socket,
    Process,
    /// Any other call that a computation has no use for.
    SystemCall,
    /// To standard output or standard error.
    Print,
}

impl EffectKind {
    pub fn name(self) -> &'static str {
        match self {
            EffectKind::FileRead => "file-read",
            EffectKind::FileWrite => "file-write",
            EffectKind::Socket => "socket",
            EffectKind::Process => "process",
            EffectKind::SystemCall => "system-call",
            EffectKind::Print => "print",
        }
    }
}
