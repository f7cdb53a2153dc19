//! Tells what a build reaches for outside its job from what any compiler does.
//!
//! Landlock still decides what it gets. A build that changes a path after we have read it only goes unreported.

use std::path::{Component, Path, PathBuf};

use libc::c_long;

use super::access::{Access, Surroundings};
use super::effect::{Effect, EffectKind};
use super::judge::{self, Known, Request, Ruling};
use crate::tools::is_compilers_tool;

/// Any program may use these.
const EVERYDAY: [&str; 10] = [
    "/dev/null",
    "/dev/tty",
    "/dev/stdin",
    "/dev/stdout",
    "/dev/stderr",
    "/dev/fd",
    "/proc/self/fd",
    "/proc/self/exe",
    "/proc/meminfo",
    "/etc/localtime",
];
/// The system's own programs look for their settings all over these.
const SETTINGS: [&str; 8] = ["/etc", "/proc", "/sys", "/dev", "/usr", "/opt", "/var", "/run"];
/// These only ask whether a path is there, as a search for a tool does by the hundred.
const QUERIES: [&str; 12] = [
    "stat",
    "lstat",
    "fstatat",
    "statx",
    "access",
    "faccessat",
    "faccessat2",
    "readlink",
    "readlinkat",
    "statfs",
    "getxattr",
    "chdir",
];

pub(super) struct Observer {
    /// The program that the build starts as.
    program: PathBuf,
    readable: Vec<PathBuf>,
    writable: Vec<PathBuf>,
    surroundings: Surroundings,
}

/// Those that a build may make, and that are looked at.
pub(super) fn watched_calls() -> Vec<c_long> {
    let refused = [
        libc::SYS_setxattr,
        libc::SYS_fchownat,
        #[cfg(target_arch = "x86_64")]
        libc::SYS_chown,
    ];
    judge::calls_with_paths().filter(|call| !refused.contains(call)).collect()
}

impl Observer {
    pub fn new(program: &Path, access: &Access, surroundings: &Surroundings) -> Self {
        let real = |paths: &[PathBuf]| paths.iter().map(|path| real_path(path)).collect();
        let [home, source, cache] =
            [&surroundings.home, &surroundings.source, &surroundings.cache].map(|it| real_path(it));
        Observer {
            program: real_path(program),
            readable: real(&access.readable()),
            writable: real(&access.write),
            surroundings: Surroundings { home, source, cache },
        }
    }

    pub fn judge(&self, call: &Request) -> Ruling {
        let known = call.known().filter(|_| watched_calls().contains(&call.number));
        let Some((known, path_at)) = known.and_then(|known| known.path_at.map(|at| (known, at))) else {
            return self.refuse(call);
        };
        // An empty path is about a descriptor that is already open.
        let Some(spelt) = call.read_path(call.arguments[path_at]).filter(|path| !path.as_os_str().is_empty())
        else {
            return Ruling::Proceed;
        };
        let path = absolute(call, &known, path_at, &spelt);
        if known.kind == EffectKind::Process {
            self.judge_start(call, &path)
        } else {
            self.judge_file(call, &known, &path)
        }
    }

    /// The C library asks local services about users, and `cp` tries to keep owners.
    fn refuse(&self, call: &Request) -> Ruling {
        let is_network = call.number == libc::SYS_socket && call.arguments[0] as i32 != libc::AF_UNIX;
        let effect = match call.known() {
            _ if !is_network && !self.is_own(call) => return Ruling::Denied,
            Some(Known { name, kind, .. }) => Effect { kind, call: name.to_owned() },
            None => Effect { kind: EffectKind::SystemCall, call: format!("system call {}", call.number) },
        };
        Ruling::Block(effect)
    }

    fn judge_start(&self, call: &Request, program: &Path) -> Ruling {
        let is_tool = |path: &Path| {
            !path.starts_with(&self.surroundings.cache) && is_compilers_tool(&path.to_string_lossy())
        };
        if real_path(program) == self.program || (is_tool(program) && is_tool(&running(call))) {
            return Ruling::Proceed;
        }
        // A search of PATH tries each of its folders.
        let search_path = std::env::var_os("PATH").unwrap_or_default();
        let is_searched = std::env::split_paths(&search_path).any(|folder| program.parent() == Some(&folder));
        let name = program
            .file_name()
            .filter(|_| is_searched)
            .map_or_else(|| self.label(program), |it| it.display().to_string());
        Ruling::Report(Effect { kind: EffectKind::Process, call: format!("execve({name})") })
    }

    fn judge_file(&self, call: &Request, known: &Known, path: &Path) -> Ruling {
        let is_under = |path: &Path, folders: &[&str]| folders.iter().any(|folder| path.starts_with(folder));
        let is_in = |path: &Path, folders: &[PathBuf]| folders.iter().any(|folder| path.starts_with(folder));
        let (is_query, is_read) = (QUERIES.contains(&known.name), known.kind == EffectKind::FileRead);
        let home = &self.surroundings.home;
        if (is_query && !path.starts_with(home)) || is_under(path, &EVERYDAY) {
            return Ruling::Proceed;
        }
        // `/proc/self` would lead to us.
        let real = if path.starts_with("/proc") { path.to_owned() } else { real_path(path) };
        let effect = || Effect { kind: known.kind, call: format!("{}({})", known.name, self.label(&real)) };
        if real.starts_with(home) && real != *home {
            return Ruling::Report(effect());
        }
        let is_allowed = is_in(&real, &self.writable)
            || (is_read && (is_in(&real, &self.readable) || judge::is_harmless(&real, &[])))
            || (is_read && is_under(&real, &SETTINGS) && !self.is_own(call))
            // As `mkdir -p` does, on its way to a folder of its own.
            || (known.name.starts_with("mkdir") && real.is_dir());
        match (is_allowed, is_read) {
            (true, _) => Ruling::Proceed,
            (false, true) => Ruling::Report(effect()),
            // Landlock would let it change a file's mode or times.
            (false, false) => Ruling::Block(effect()),
        }
    }

    /// Whether the caller is the build script, a program that it made, or the compiler that runs a macro.
    fn is_own(&self, call: &Request) -> bool {
        let program = running(call);
        program == self.program || program.starts_with(&self.surroundings.cache)
    }

    /// The same for both sides, and on any machine.
    fn label(&self, path: &Path) -> String {
        let Surroundings { home, source, cache } = &self.surroundings;
        if let Ok(inside) = path.strip_prefix(home) {
            format!("~/{}", inside.display())
        } else if let Ok(inside) = path.strip_prefix(source) {
            format!("$CARGO_MANIFEST_DIR/{}", inside.display())
        } else if path.starts_with(cache) {
            format!(
                "$DISSENT_CACHE/…/{}",
                path.file_name().filter(|_| !path.is_dir()).unwrap_or_default().display()
            )
        } else {
            path.display().to_string()
        }
    }
}

fn running(call: &Request) -> PathBuf {
    std::fs::read_link(format!("/proc/{}/exe", call.thread)).unwrap_or_default()
}

/// A call whose name ends in `at` takes the folder that its path starts from just before that path.
fn absolute(call: &Request, known: &Known, path_at: usize, path: &Path) -> PathBuf {
    if path.is_absolute() {
        return path.to_owned();
    }
    let takes_folder = known.name.trim_end_matches('2').ends_with("at") || known.name == "statx";
    let folder = path_at.checked_sub(1).filter(|_| takes_folder).map(|at| call.arguments[at] as i32);
    let link = folder.filter(|&it| it != libc::AT_FDCWD).map_or("cwd".to_owned(), |it| format!("fd/{it}"));
    std::fs::read_link(format!("/proc/{}/{link}", call.thread)).unwrap_or_default().join(path)
}

/// With links followed, as far as the path exists.
fn real_path(path: &Path) -> PathBuf {
    let found =
        path.ancestors().find_map(|start| Some((start.canonicalize().ok()?, path.strip_prefix(start).ok()?)));
    let Some((mut real, rest)) = found else { return path.to_owned() };
    for part in rest.components() {
        match part {
            Component::ParentDir => drop(real.pop()),
            _ => real.push(part),
        }
    }
    real
}
