//! One release of a crate: the files that can end up in its library, and what decides how.

mod folder;
mod manifest;
mod references;
mod release;
mod script;
mod tree;

pub use folder::{Folder, Place, is_beside_the_library};
pub use manifest::Manifest;
pub use release::{File, Package, Site, on_parser_thread};
