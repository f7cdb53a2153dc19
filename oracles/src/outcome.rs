//! What a subject did with a case.

use serde::{Deserialize, Serialize};

/// Two outcomes are equal when their status and bytes are. Wording is never compared.
#[derive(Clone, Debug, Eq, Serialize, Deserialize)]
pub struct Outcome {
    pub status: Status,
    /// The value, or what a rejection left in the caller's buffer where that matters.
    pub bytes: Vec<u8>,
    /// The library's error or panic message. Untrusted text.
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Ok,
    Rejected,
    Unsupported,
    Panic,
    Crash,
    Hang,
}

impl Outcome {
    pub fn ok(bytes: impl Into<Vec<u8>>) -> Self {
        Outcome { bytes: bytes.into(), ..Status::Ok.into() }
    }

    pub fn rejected() -> Self {
        Status::Rejected.into()
    }

    /// The outcome of an operation that only decides.
    pub fn decision(accepted: bool) -> Self {
        if accepted { Status::Ok } else { Status::Rejected }.into()
    }

    pub fn explained(status: Status, detail: impl Into<String>) -> Self {
        Outcome { detail: detail.into(), ..status.into() }
    }

    pub fn is_ok(&self) -> bool {
        self.status == Status::Ok
    }

    pub fn is_answer(&self) -> bool {
        self.status != Status::Unsupported
    }
}

impl From<Status> for Outcome {
    fn from(status: Status) -> Self {
        Outcome { status, bytes: Vec::new(), detail: String::new() }
    }
}

impl From<Option<Vec<u8>>> for Outcome {
    fn from(value: Option<Vec<u8>>) -> Self {
        value.map_or_else(Outcome::rejected, Outcome::ok)
    }
}

impl PartialEq for Outcome {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        // An empty vector points at no page, and `memcmp` takes a hundred cycles over that.
        let are_empty = self.bytes.is_empty() && other.bytes.is_empty();
        self.status == other.status && (are_empty || self.bytes == other.bytes)
    }
}

impl Status {
    /// The subject never got as far as an answer.
    pub fn is_failure(self) -> bool {
        matches!(self, Status::Panic | Status::Crash | Status::Hang)
    }

    /// The call ended its process, as a panic doesn't.
    pub fn is_fatal(self) -> bool {
        matches!(self, Status::Crash | Status::Hang)
    }

    pub fn name(self) -> &'static str {
        match self {
            Status::Ok => "ok",
            Status::Rejected => "rejected",
            Status::Unsupported => "unsupported",
            Status::Panic => "panic",
            Status::Crash => "crash",
            Status::Hang => "hang",
        }
    }
}
