//! The files that confined code is given.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// What confined code may reach, beside the system's own libraries and tools.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Access {
    pub read: Vec<PathBuf>,
    /// Folders whose names it may list.
    pub list: Vec<PathBuf>,
    pub write: Vec<PathBuf>,
    /// A command may read its own folder in `/proc`, as Valgrind must.
    pub own_process: bool,
}
