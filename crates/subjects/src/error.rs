//! What can go wrong on the way to a subject. Each message names the cause and the next step.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

/// Adapters and harnesses are of the 2024 edition.
pub(crate) const OLDEST_RUST: &str = "1.85";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("`{text}` {problem}")]
    Name { text: String, problem: String },
    #[error(
        "can't run the Rust compiler ({0}). Install Rust from https://rustup.rs, and check that `rustc` and `cargo` are on PATH"
    )]
    NoCompiler(String),
    #[error(
        "the toolchain `{0}` isn't installed. Run `rustup toolchain install {0}`, or name another with --toolchain"
    )]
    NoToolchain(String),
    #[error(
        "the toolchain `{0}` is older than Rust {OLDEST_RUST}, which dissent needs. Name a newer one with --toolchain, or with `toolchain` in dissent.toml"
    )]
    OldToolchain(String),
    #[error(
        "{target} needs `{name}`, which isn't on PATH. On Debian or Ubuntu, run `sudo apt-get install {packages}`"
    )]
    NoTool { target: &'static str, name: &'static str, packages: &'static str },
    #[error(
        "this toolchain has no standard library for {0}. Run `rustup target add {0}`, or `rustup component add rust-src` to have it built here"
    )]
    NoStandardLibrary(&'static str),
    #[error("a guest of SP1 needs the sources of the standard library. Run `rustup component add rust-src`")]
    NoSourcesForSp1,
    #[error(
        "the standard library for {target} doesn't build from its sources:\n{output}\nThey must be those of this very compiler. Or run `rustup target add {target}`"
    )]
    StandardLibraryUnbuilt { target: &'static str, output: String },
    #[error("the compiler refuses the project's flags: {0}")]
    BadFlags(String),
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
    /// The fault lies in the code. One of the machine's, such as a full disk, has another variant.
    #[error("it doesn't build:\n{output}\n{}", advice(fault, blocked.is_some()))]
    Build {
        fault: Box<BuildFault>,
        is_confined: bool,
        /// The line of the output that tells of something which confinement refused, if one does.
        blocked: Option<String>,
        /// What the compiler or the script said. Like `blocked`, it is untrusted text.
        output: String,
    },
    #[error(
        "the build of {0} was killed, most likely for lack of memory. Free some, or set CARGO_BUILD_JOBS=1"
    )]
    Killed(String),
    #[error("can't use the cache in {}: {cause}. {}", folder.display(), cache_advice(cause))]
    Cache { folder: PathBuf, cause: std::io::Error },
    #[error("another run of dissent is using the cache; clear it when that has ended")]
    CacheInUse,
    #[error("Cargo ran out of disk space:\n{0}\nFree some, and run again")]
    DiskFull(String),
    #[error(
        "refusing to fetch {name} {version}: {advisory} calls it malicious. Choose another version. Such lists are partial, so a release that isn't on one may still be hostile"
    )]
    Malicious { name: String, version: semver::Version, advisory: String },
    #[error(
        "this system can't confine code ({0}). Use Linux 6.2 or later with Landlock, or pass --no-sandbox to run the code with all of your rights"
    )]
    NoConfinement(String),
    #[error("a tool of ours doesn't build:\n{0}\nCheck that Cargo can build programs for this machine")]
    Tool(String),
    #[error("{0}")]
    PeerMissing(String),
    #[error("it can't be loaded: {0}")]
    Load(String),
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: std::io::Error },
    #[error("interrupted")]
    Interrupted,
}

/// Whose code kept a subject from being built.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BuildFault {
    /// Every crate compiled, and the adapter doesn't compile against them.
    Adapter(Vec<Complaint>),
    /// This crate doesn't compile, or doesn't link. It is the release, or a crate beneath it.
    Crate(CrateId),
    /// This crate's build script ran, and failed.
    BuildScript(CrateId),
    /// This crate's procedural macro ran, and failed. Where the compiler doesn't say which of several
    /// macros it was, this is the crate that called it.
    ProcMacro(CrateId),
    /// Our worker for another language doesn't compile with that language's tools.
    Peer { needs: String },
}

/// One of the compiler's errors.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Complaint {
    /// Such as `E0597`.
    pub code: Option<String>,
    /// Untrusted text.
    pub message: String,
    /// The lines of the generated harness that it points to, the main one first.
    pub lines: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CrateId {
    pub name: String,
    pub version: semver::Version,
}

impl Error {
    /// The fault lies with this machine, so no other subject or version would fare better.
    pub fn is_environmental(&self) -> bool {
        matches!(
            self,
            Error::NoCompiler(_)
                | Error::NoToolchain(_)
                | Error::OldToolchain(_)
                | Error::NoTool { .. }
                | Error::NoStandardLibrary(_)
                | Error::NoSourcesForSp1
                | Error::StandardLibraryUnbuilt { .. }
                | Error::Network(_)
                | Error::NoConfinement(_)
                | Error::Killed(_)
                | Error::Tool(_)
                | Error::Cache { .. }
                | Error::DiskFull(_)
                | Error::File { .. }
                | Error::Interrupted
        )
    }

    pub(crate) fn at(path: &Path) -> impl FnOnce(std::io::Error) -> Error {
        move |cause| Error::File { path: path.to_owned(), cause }
    }
}

fn advice(fault: &BuildFault, was_blocked: bool) -> String {
    match fault {
        BuildFault::Peer { needs } => return format!("The worker needs {needs}"),
        _ if was_blocked => {
            "The build reached for something outside its own folder, and was stopped. Read its build script before you try --no-sandbox"
        }
        BuildFault::Adapter(_) => {
            "The adapter doesn't fit this API. If it is yours, mend it; if not, write one with `dissent init --adapter NAME`"
        }
        _ => "Mend the crate, or choose a version that builds with this compiler",
    }
    .to_owned()
}

fn cache_advice(cause: &std::io::Error) -> &'static str {
    match cause.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => {
            "Free some space, or set DISSENT_CACHE to a folder on another disk"
        }
        _ => "Set DISSENT_CACHE to a folder that you can write to",
    }
}
