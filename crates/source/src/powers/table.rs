//! The paths that give a power: those of the standard library, and of crates that stand in for it.

use dissent_results::Power;

/// An item that gives a power.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    pub path: &'static str,
    pub power: Power,
    pub takes: Takes,
}

/// What an item's first argument names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Takes {
    Program,
    Host,
    PathToRead,
    PathToWrite,
    /// A path to read, and then one to write.
    TwoPaths,
    Variable,
    /// It has no argument, and its target comes in a later call.
    Nothing,
    Other,
}

/// The place of a crate that declares the system's functions under their own names.
pub const SYSTEM: &str = "system";

/// They only make ready for a call of `open`.
pub const PRELIMINARY: [&str; 2] = ["std::fs::OpenOptions", "std::fs::File::options"];

#[rustfmt::skip]
const PATHS: &[(Power, Takes, &[&str])] = &[
    (Power::Process, Takes::Program, &["std::process::Command::new", "duct::cmd", "subprocess::Exec"]),
    (Power::Process, Takes::Other, &["xshell::Shell", "subprocess::Popen", "open::that", "webbrowser::open"]),
    (Power::Network, Takes::Host, &[
        "std::net::TcpStream::connect", "std::net::TcpStream::connect_timeout", "std::net::TcpListener::bind",
        "std::net::UdpSocket::bind", "std::net::lookup_host", "std::net::ToSocketAddrs::to_socket_addrs",
        "std::net::UnixStream::connect", "std::net::UnixStream::connect_addr", "std::net::UnixListener::bind",
        "std::net::UnixListener::bind_addr", "std::net::UnixDatagram::bind", "http::get", "http::post", "http::put",
    ]),
    (Power::Network, Takes::Other, &[
        "std::net::UnixDatagram::unbound", "std::net::TcpSocket", "socket2::Socket::new", "socket2::Socket::new_raw",
        "http::Client", "http::ClientBuilder", "http::Agent", "http::AgentBuilder", "http::agent", "http::request",
        "http::Easy", "http::Easy2", "http::HttpClient",
    ]),
    (Power::File, Takes::PathToRead, &[
        "std::fs::File::open", "std::fs::File::open_buffered", "std::fs::read", "std::fs::read_to_string",
        "std::fs::read_dir", "std::fs::read_link", "std::fs::metadata", "std::fs::symlink_metadata",
        "std::fs::canonicalize", "std::fs::exists", "std::env::set_current_dir", "std::path::Path::read_dir",
        "std::path::Path::exists", "walkdir::WalkDir::new", "glob::glob",
    ]),
    (Power::File, Takes::PathToWrite, &[
        "std::fs::File::create", "std::fs::File::create_new", "std::fs::File::create_buffered", "std::fs::write",
        "std::fs::create_dir", "std::fs::create_dir_all", "std::fs::remove_file", "std::fs::remove_dir",
        "std::fs::remove_dir_all", "std::fs::set_permissions", "std::fs::chown", "std::fs::lchown",
        "std::fs::chroot",
    ]),
    (Power::File, Takes::TwoPaths, &[
        "std::fs::copy", "std::fs::rename", "std::fs::hard_link", "std::fs::soft_link", "std::fs::symlink",
        "std::fs::symlink_file", "std::fs::symlink_dir",
    ]),
    (Power::File, Takes::Nothing, &PRELIMINARY),
    (Power::File, Takes::Other, &["std::fs::DirBuilder", "tempfile"]),
    (Power::Environment, Takes::Variable, &[
        "std::env::var", "std::env::var_os", "std::env::set_var", "std::env::remove_var",
    ]),
    (Power::Environment, Takes::Other, &["std::env::vars", "std::env::vars_os", "std::env::home_dir", "dirs"]),
    (Power::SystemCall, Takes::Other, &["syscalls"]),
    (Power::BeforeMain, Takes::Other, &["ctor", "inventory::submit"]),
    (Power::Unread, Takes::Other, &["libloading::Library"]),
];

/// For each place above, the crates whose root it is.
#[rustfmt::skip]
const CRATES: &[(&str, &[&str])] = &[
    ("std", &["tokio", "async-std", "smol", "mio"]),
    ("std::fs", &["fs-err", "async-fs"]),
    ("std::net", &["async-net"]),
    ("std::process", &["async-process"]),
    (SYSTEM, &["libc", "nix", "rustix", "winapi", "windows", "windows-sys", "ntapi"]),
    ("http", &["reqwest", "ureq", "minreq", "attohttpc", "isahc", "surf", "curl"]),
    ("dirs", &["dirs", "dirs-next", "home", "directories"]),
    ("syscalls", &["syscalls", "sc"]),
    ("ctor", &["ctor", "dtor", "static_init"]),
];

/// Modules that only lead on, as in `std::os::unix::fs` and `reqwest::blocking`.
const PASSAGES: [&str; 8] = ["os", "unix", "windows", "wasi", "linux", "blocking", "easy", "tokio"];

/// Where a path has got to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Meaning {
    /// A module or a type with powers in it.
    Place(&'static str),
    Item(Entry),
}

pub fn entries() -> impl Iterator<Item = Entry> {
    PATHS
        .iter()
        .flat_map(|&(power, takes, paths)| paths.iter().map(move |&path| Entry { path, power, takes }))
}

/// What the root of a package stands for.
pub fn root_of(package: &str) -> Option<Meaning> {
    match CRATES.iter().find(|(_, packages)| packages.contains(&package)) {
        Some((SYSTEM, _)) => Some(Meaning::Place(SYSTEM)),
        Some((place, _)) => look_up(place),
        None if CRATES.iter().any(|(place, _)| *place == package) => None,
        None => look_up(package),
    }
}

/// What a name means within a place of the table.
pub fn within(place: &'static str, name: &str) -> Option<Meaning> {
    if name == "self" || PASSAGES.contains(&name) {
        return Some(Meaning::Place(place));
    }
    look_up(&format!("{place}::{name}"))
}

fn look_up(path: &str) -> Option<Meaning> {
    entries().find_map(|entry| match entry.path.strip_prefix(path)? {
        "" => Some(Meaning::Item(entry)),
        rest => rest.starts_with("::").then(|| Meaning::Place(&entry.path[..path.len()])),
    })
}
