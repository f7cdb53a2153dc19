//! What is declared about a peer, and where its runtime is found.

use std::collections::BTreeMap;
use std::path::PathBuf;

use include_dir::{Dir, include_dir};
use serde::Deserialize;

use crate::{Error, Origin};

pub(crate) static PEERS: Dir = include_dir!("$CARGO_MANIFEST_DIR/peers");

/// How a peer is run. In its commands, `{executable}` and `{folder}` are filled in.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PeerDeclaration {
    /// A path, or a name to look for on `PATH`.
    pub(crate) executable: String,
    pub(crate) needs: String,
    /// In `peers/`. A user's program has none, and runs in `directory`.
    pub(crate) folder: Option<String>,
    #[serde(skip)]
    pub(crate) directory: Option<PathBuf>,
    #[serde(default)]
    pub(crate) build: Vec<String>,
    pub(crate) run: Vec<String>,
    pub(crate) about: String,
    pub(crate) primitives: Vec<String>,
    #[serde(default)]
    pub(crate) base64_modes: BTreeMap<String, String>,
}

impl PeerDeclaration {
    /// A folder, such as a virtual environment or a JDK, stands for the executable in it.
    pub(crate) fn locate(&self, origin: &Origin) -> Result<PathBuf, Error> {
        let (name, needs) = (&self.executable, &self.needs);
        let (places, problem): (Vec<PathBuf>, _) = match origin {
            Origin::Path(path) => (
                vec![path.clone(), path.join("bin").join(name), path.join(name)],
                format!(
                    "{} is not an executable, and holds no `{name}`; give the runtime's own file",
                    path.display()
                ),
            ),
            Origin::Git { .. } | Origin::Locked { .. } => {
                (Vec::new(), "a runtime isn't fetched; name it as path:FILE".to_owned())
            }
            _ if name.contains('/') => {
                (vec![name.into()], format!("{name} is not an executable; install {needs}"))
            }
            _ => (
                std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
                    .map(|folder| folder.join(name))
                    .collect(),
                format!("`{name}` is not on PATH; install {needs}, or name one with @path:FILE"),
            ),
        };
        let is_executable =
            |file: &PathBuf| file.is_file() && rustix::fs::access(file, rustix::fs::Access::EXEC_OK).is_ok();
        let found = places.into_iter().find(is_executable).ok_or(Error::PeerMissing(problem))?;
        std::path::absolute(&found).map_err(Error::at(&found))
    }
}
