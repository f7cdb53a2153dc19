//! What can go wrong while reading coverage or sources.

use std::{io, path::PathBuf};

/// Why reach could not be measured.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The library was built without coverage, or stripped of it.
    #[error("the library has no coverage map; build it with -Cinstrument-coverage, unstripped")]
    NotInstrumented,
    /// The compiler writes a format that this crate doesn't know.
    #[error(
        "the {what} has format version {found}, and the newest that is understood is {supported}; \
         update dissent, or build with a Rust release of its time"
    )]
    UnknownVersion {
        /// The coverage map or the profile.
        what: &'static str,
        /// The version that it declares.
        found: u64,
        /// The newest version that this crate reads.
        supported: u64,
    },
    /// The named part of the library or of a profile is cut short or inconsistent.
    #[error("the {0} is malformed; the subject may have overwritten its own memory")]
    Malformed(&'static str),
    /// A profile shares no function with the library.
    #[error("a profile comes from another build than the library; collect it again")]
    ForeignProfile,
    /// A source file or folder could not be read.
    #[error("can't read {}: {source}", path.display())]
    Read {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// A source file, or a folder's sources together, exceed the limit.
    #[error("{} holds more than {limit_bytes} bytes of source; review it by hand", path.display())]
    TooLarge {
        /// The file or folder.
        path: PathBuf,
        /// The limit that it passed.
        limit_bytes: u64,
    },
    /// A source file, or a folder's sources together, would take too much memory to parse.
    #[error("{} holds more than {limit} tokens; review it by hand", path.display())]
    TooManyTokens {
        /// The file or folder.
        path: PathBuf,
        /// The limit that it passed.
        limit: usize,
    },
    /// The system refused the thread on which sources are parsed.
    #[error("can't start a thread to parse the sources: {0}")]
    Thread(#[source] io::Error),
}
