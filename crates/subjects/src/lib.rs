//! From an adapter and a version to something callable: resolve, build, cache, confine and load.
//!
//! This crate is a part of the `dissent` command. Its items are not a stable interface.

mod build;
mod bundled_c;
mod cache;
mod cargo;
pub mod confine;
mod declaration;
mod derived;
mod error;
mod graph;
mod harness_source;
mod index;
mod library;
mod line_coverage;
mod listing;
mod load;
pub mod lockfile;
mod name;
mod package_files;
mod peer;
mod peer_library;
mod places;
mod plan;
pub mod process;
mod project;
mod recipe;
mod releases;
mod resolution;
mod resolve;
mod resolve_peer;
mod sealed;
mod sources;
mod task;
mod workshop;

pub use build::{Artifact, Flavour};
pub use cache::{Cache, Scratch, write_atomically};
pub use cargo::{make_absolute, source_settings};
pub use declaration::{Adapter, DEFAULT_MODE, Mode};
pub use derived::renew_derived_files;
pub use error::{BuildFault, Complaint, CrateId, Error};
pub use graph::{Graph, Package};
pub use harness_source::{HarnessSource, Item as HarnessItem};
pub use index::Release;
pub use library::{Library, Traits};
pub use load::{Callable, Loaded};
pub use name::{Origin, SubjectName};
pub use package_files::source_digest;
pub use peer::{PeerConnection, PeerDeclaration, Program};
pub use plan::{LinkedCrate, Plan};
pub use project::{API_SOURCE, dependency};
pub use recipe::{Pin, Recipe};
pub use sources::files_of;
pub use workshop::{Banned, Workshop};
