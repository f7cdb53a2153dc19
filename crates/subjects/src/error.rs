//! What can go wrong on the way to a subject. Each message names the cause and the next step.

use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("`{text}` {problem}")]
    Name { text: String, problem: String },
    #[error(
        "can't run the Rust compiler ({0}). Install Rust from https://rustup.rs, and check that `rustc` and `cargo` are on PATH"
    )]
    NoCompiler(String),
    #[error(
        "Cargo can't reach its registry or repository:\n{0}\nCheck the network, or Cargo's mirror and proxy settings, and run again"
    )]
    Network(String),
    #[error("Cargo can't resolve it:\n{0}\nCheck the crate's name, version and features")]
    Resolve(String),
    #[error(
        "asked for {name} {wanted}, but Cargo resolved {found}. Choose versions that the crates depending on it admit"
    )]
    WrongVersion { name: String, wanted: String, found: String },
    #[error(
        "no adapter covers {library} {version}; they cover {covered}. Choose another version, or write an adapter with `dissent init --adapter NAME`"
    )]
    NoAdapter { library: String, version: semver::Version, covered: String },
    #[error("{} holds no package named `{name}`. Give the folder of the crate or of its workspace", folder.display())]
    NoPackage { name: String, folder: PathBuf },
    #[error("it doesn't build:\n{output}\n{advice}")]
    Build { output: String, advice: String },
    #[error(
        "refusing to fetch {name} {version}: {advisory} calls it malicious. Choose another version. Such lists are partial, so a release that isn't on one may still be hostile"
    )]
    Malicious { name: String, version: semver::Version, advisory: String },
    #[error(
        "this system can't confine code ({0}). Use Linux 6.2 or later with Landlock, or pass --no-sandbox to run the code with all of your rights"
    )]
    NoConfinement(String),
    #[error("{0}")]
    NoRuntime(String),
    #[error("it can't be loaded: {0}")]
    Load(String),
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: std::io::Error },
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    /// The fault lies with this machine, so no other subject or version would fare better.
    pub fn is_environmental(&self) -> bool {
        matches!(
            self,
            Error::NoCompiler(_)
                | Error::Network(_)
                | Error::NoConfinement(_)
                | Error::File { .. }
                | Error::Interrupted
        )
    }

    pub(crate) fn at(path: &Path) -> impl FnOnce(std::io::Error) -> Error {
        move |cause| Error::File { path: path.to_owned(), cause }
    }
}
