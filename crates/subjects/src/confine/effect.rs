//! What a confined subject was stopped from doing.

use serde::{Deserialize, Serialize};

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
}

impl EffectKind {
    pub fn name(self) -> &'static str {
        match self {
            EffectKind::FileRead => "file-read",
            EffectKind::FileWrite => "file-write",
            EffectKind::Socket => "socket",
            EffectKind::Process => "process",
            EffectKind::SystemCall => "system-call",
        }
    }
}
