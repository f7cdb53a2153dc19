//! Decides what becomes of an unusual system call: it is let through, refused quietly, or reported.

use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Component, Path, PathBuf};

use libc::c_long;

use super::effect::Effect;
use super::effect::EffectKind::{self, FileRead, FileWrite, Process, Socket, SystemCall};

/// Reading these is how libraries ask for entropy, the CPUs, the memory layout or a system library.
const HARMLESS: [&str; 19] = [
    "/dev/urandom",
    "/dev/random",
    "/dev/sysgenid",
    "/proc/cpuinfo",
    "/proc/stat",
    "/proc/self/cgroup",
    "/proc/self/mountinfo",
    "/proc/self/maps",
    "/proc/self/auxv",
    "/proc/sys/vm/overcommit_memory",
    "/proc/sys/crypto",
    "/sys/fs/cgroup",
    "/sys/devices/system/cpu",
    "/sys/kernel/mm",
    "/etc/ld.so.cache",
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
];

/// A call that reaches outside: its number and name, its effect, and the argument that holds its path.
type Call = (c_long, &'static str, EffectKind, Option<usize>);

#[rustfmt::skip]
const CALLS: &[Call] = {
    use libc::*;
    &[
        (SYS_openat, "openat", FileRead, Some(1)), (SYS_openat2, "openat2", FileRead, Some(1)),
        (SYS_newfstatat, "fstatat", FileRead, Some(1)), (SYS_statx, "statx", FileRead, Some(1)),
        (SYS_faccessat, "faccessat", FileRead, Some(1)), (SYS_faccessat2, "faccessat2", FileRead, Some(1)),
        (SYS_readlinkat, "readlinkat", FileRead, Some(1)), (SYS_chdir, "chdir", FileRead, Some(0)),
        (SYS_unlinkat, "unlinkat", FileWrite, Some(1)), (SYS_mkdirat, "mkdirat", FileWrite, Some(1)),
        (SYS_renameat2, "renameat2", FileWrite, Some(1)), (SYS_linkat, "linkat", FileWrite, Some(3)),
        (SYS_symlinkat, "symlinkat", FileWrite, Some(2)), (SYS_mknodat, "mknodat", FileWrite, Some(1)),
        (SYS_fchmodat, "fchmodat", FileWrite, Some(1)), (SYS_fchownat, "fchownat", FileWrite, Some(1)),
        (SYS_utimensat, "utimensat", FileWrite, Some(1)), (SYS_truncate, "truncate", FileWrite, Some(0)),
        (SYS_setxattr, "setxattr", FileWrite, Some(0)), (SYS_io_uring_setup, "io_uring_setup", FileWrite, None),
        (SYS_statfs, "statfs", FileRead, Some(0)), (SYS_getxattr, "getxattr", FileRead, Some(0)),
        (SYS_inotify_add_watch, "inotify_add_watch", FileRead, Some(1)),
        (SYS_fchmod, "fchmod", FileWrite, None), (SYS_fchown, "fchown", FileWrite, None),
        (SYS_pidfd_open, "pidfd_open", Process, None), (SYS_prlimit64, "prlimit64", Process, None),
        (SYS_socket, "socket", Socket, None), (SYS_socketpair, "socketpair", Socket, None),
        (SYS_connect, "connect", Socket, None), (SYS_bind, "bind", Socket, None),
        (SYS_clone, "clone", Process, None), (SYS_execve, "execve", Process, Some(0)), (SYS_execveat, "execveat", Process, Some(1)),
        (SYS_kill, "kill", Process, None), (SYS_tgkill, "tgkill", Process, None), (SYS_ptrace, "ptrace", Process, None),
        (SYS_process_vm_readv, "process_vm_readv", Process, None), (SYS_process_vm_writev, "process_vm_writev", Process, None),
    ]
};

#[cfg(not(target_arch = "x86_64"))]
const OLDER_CALLS: &[Call] = &[];
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const OLDER_CALLS: &[Call] = {
    use libc::*;
    &[
        (SYS_open, "open", FileRead, Some(0)), (SYS_stat, "stat", FileRead, Some(0)), (SYS_lstat, "lstat", FileRead, Some(0)),
        (SYS_access, "access", FileRead, Some(0)), (SYS_readlink, "readlink", FileRead, Some(0)),
        (SYS_creat, "creat", FileWrite, Some(0)), (SYS_unlink, "unlink", FileWrite, Some(0)), (SYS_mkdir, "mkdir", FileWrite, Some(0)),
        (SYS_rmdir, "rmdir", FileWrite, Some(0)), (SYS_rename, "rename", FileWrite, Some(0)), (SYS_renameat, "renameat", FileWrite, Some(1)),
        (SYS_link, "link", FileWrite, Some(1)), (SYS_symlink, "symlink", FileWrite, Some(1)), (SYS_chmod, "chmod", FileWrite, Some(0)),
        (SYS_chown, "chown", FileWrite, Some(0)), (SYS_fork, "fork", Process, None), (SYS_vfork, "vfork", Process, None),
    ]
};

/// Calls that concern only the process itself, and that a library may try and then do without.
#[rustfmt::skip]
const INWARD: &[c_long] = {
    use libc::*;
    &[
        SYS_prctl, SYS_fcntl, SYS_dup, SYS_dup3, SYS_close_range, SYS_fstatfs, SYS_fsync, SYS_fdatasync,
        SYS_pselect6, SYS_epoll_create1, SYS_eventfd2, SYS_timerfd_create, SYS_timer_create, SYS_getitimer,
        SYS_mlock2, SYS_mlockall, SYS_munlockall, SYS_mincore, SYS_msync, SYS_mseal, SYS_memfd_secret,
        SYS_pkey_alloc, SYS_pkey_mprotect, SYS_pkey_free, SYS_mbind, SYS_get_mempolicy, SYS_set_mempolicy,
        SYS_sched_setaffinity, SYS_sched_getparam, SYS_sched_getscheduler, SYS_sched_setscheduler,
        SYS_sched_getattr, SYS_sched_get_priority_max, SYS_sched_get_priority_min, SYS_getpriority,
        SYS_futex_waitv, SYS_set_tid_address, SYS_get_robust_list, SYS_times,
        SYS_rt_sigpending, SYS_rt_sigtimedwait, SYS_rt_sigsuspend,
        SYS_getppid, SYS_getpgid, SYS_getsid, SYS_getresuid, SYS_getresgid, SYS_getgroups, SYS_capget,
        #[cfg(target_arch = "x86_64")] SYS_arch_prctl,
        #[cfg(target_arch = "x86_64")] SYS_time,
        #[cfg(target_arch = "x86_64")] SYS_select,
        #[cfg(target_arch = "x86_64")] SYS_pause,
        #[cfg(target_arch = "x86_64")] SYS_pipe,
        #[cfg(target_arch = "x86_64")] SYS_dup2,
        #[cfg(target_arch = "x86_64")] SYS_getrlimit,
        #[cfg(target_arch = "x86_64")] SYS_getpgrp,
    ]
};

#[rustfmt::skip]
const LAST_WORDS: [&str; 14] = [
    "memory allocation of", "thread '", "thread caused", "thread panicked", "fatal runtime error", "free(", "malloc(",
    "realloc(", "munmap_chunk(", "double free", "corrupted ", "*** ", "Fatal glibc", "aborting due to",
];

/// One of the calls that reach outside.
pub(super) struct Known {
    pub name: &'static str,
    pub kind: EffectKind,
    /// The argument that holds its path.
    pub path_at: Option<usize>,
}

pub(super) struct Request {
    pub thread: u32,
    pub number: c_long,
    pub arguments: [u64; 6],
    /// The thread is running a subject's code, as against our own, which keeps its corpus in files.
    pub in_subject: bool,
}

#[derive(Debug, PartialEq)]
pub(super) enum Ruling {
    Proceed,
    /// Refused as if the kernel were too old for it, so that libc falls back, as from `clone3` to `clone`.
    Absent,
    /// Refused without a report.
    Denied,
    Block(Effect),
    /// It is let through, and can do no harm here.
    Report(Effect),
}

impl Request {
    /// `libraries` are the subjects' own files. `sees_memory` is false where the system keeps us from
    /// reading any path, so that one which we can't read says nothing about the subject.
    pub fn judge(&self, libraries: &[PathBuf], sees_memory: bool) -> Ruling {
        if [libc::SYS_write, libc::SYS_writev].contains(&self.number) {
            return self.judge_printing();
        }
        let Some(Known { name, kind, path_at }) = self.known() else { return self.judge_unlisted() };
        let libfuzzer_needs = kind == FileRead || matches!(name, "open" | "openat" | "unlink" | "unlinkat");
        if !self.in_subject && libfuzzer_needs {
            return Ruling::Proceed;
        }
        // A null path, like an empty one, asks about a descriptor that is already open.
        let address = path_at.map(|at| self.arguments[at]).filter(|&address| address != 0);
        let call = match address.map(|address| self.read_path(address)) {
            None if kind == FileRead => return Ruling::Proceed,
            None => name.to_owned(),
            Some(Some(path)) if kind == FileRead && is_harmless(&path, libraries) => return Ruling::Proceed,
            Some(Some(path)) => format!("{name}({})", path.display()),
            Some(None) if kind == FileRead && !sees_memory => return Ruling::Proceed,
            Some(None) => format!("{name}(a path that can't be read)"),
        };
        Ruling::Block(Effect { kind, call })
    }

    pub fn known(&self) -> Option<Known> {
        let &(_, name, kind, path_at) = CALLS.iter().chain(OLDER_CALLS).find(|call| call.0 == self.number)?;
        Some(Known { name, kind: if self.opens_to_write(name, path_at) { FileWrite } else { kind }, path_at })
    }

    /// Both streams lead nowhere, and a refusal would make `println!` panic.
    fn judge_printing(&self) -> Ruling {
        let stream = if self.arguments[0] as i32 == libc::STDOUT_FILENO { "output" } else { "error" };
        let effect = Effect { kind: EffectKind::Print, call: format!("write(standard {stream})") };
        if self.in_subject { Ruling::Report(effect) } else { Ruling::Proceed }
    }

    /// Whether it prints the start of what Rust or the C library says as it ends the process. That is a crash,
    /// and no side effect.
    pub fn prints_last_words(&self) -> bool {
        let start = match self.number {
            libc::SYS_write => Some(self.arguments[1]),
            libc::SYS_writev => self.read_flags(self.arguments[1]),
            _ => None,
        };
        let mut text = [0; 64];
        let read = start.and_then(|start| self.memory()?.read_at(&mut text, start).ok()).unwrap_or(0);
        LAST_WORDS.iter().any(|words| text[..read].trim_ascii_start().starts_with(words.as_bytes()))
    }

    fn judge_unlisted(&self) -> Ruling {
        let block = |kind, call: &str| Ruling::Block(Effect { kind, call: call.to_owned() });
        let asks_about_a_terminal = || {
            [libc::TCGETS, libc::TCGETS2, libc::TIOCGWINSZ]
                .map(|request| request as u32)
                .contains(&(self.arguments[1] as u32))
        };
        match self.number {
            _ if !self.in_subject => Ruling::Absent,
            number if INWARD.contains(&number) => Ruling::Absent,
            libc::SYS_clone3 => match self.read_flags(self.arguments[0]) {
                Some(flags) if flags & libc::CLONE_THREAD as u64 == 0 => block(Process, "clone"),
                _ => Ruling::Absent,
            },
            libc::SYS_ioctl if asks_about_a_terminal() => Ruling::Absent,
            libc::SYS_ioctl => block(SystemCall, "ioctl"),
            number => block(SystemCall, &format!("system call {number}")),
        }
    }

    fn opens_to_write(&self, name: &str, path_at: Option<usize>) -> bool {
        let flags = match (name, path_at) {
            ("open" | "openat", Some(at)) => self.arguments[at + 1],
            ("openat2", Some(at)) => self.read_flags(self.arguments[at + 1]).unwrap_or(0),
            _ => 0,
        };
        flags & (libc::O_WRONLY | libc::O_RDWR | libc::O_CREAT | libc::O_TRUNC) as u64 != 0
    }

    /// The first field of `clone_args`, `open_how` and `iovec`.
    fn read_flags(&self, address: u64) -> Option<u64> {
        let mut flags = [0; 8];
        self.memory()?.read_exact_at(&mut flags, address).ok()?;
        Some(u64::from_ne_bytes(flags))
    }

    /// `None` unless we could read it to its end.
    pub fn read_path(&self, address: u64) -> Option<PathBuf> {
        let mut buffer = [0; libc::PATH_MAX as usize];
        let length = self.memory()?.read_at(&mut buffer, address).ok()?;
        let end = memchr::memchr(0, &buffer[..length])?;
        Some(Path::new(OsStr::from_bytes(&buffer[..end])).to_owned())
    }

    fn memory(&self) -> Option<File> {
        File::open(format!("/proc/{}/mem", self.thread)).ok()
    }
}

/// Yama can keep a process from reading even its children's memory:
/// https://docs.kernel.org/admin-guide/LSM/Yama.html
pub(super) fn sees_memory() -> bool {
    let scope = std::fs::read_to_string("/proc/sys/kernel/yama/ptrace_scope").unwrap_or_default();
    Path::new("/proc/self/mem").exists() && !matches!(scope.trim(), "2" | "3")
}

/// The calls that take a path.
pub(super) fn calls_with_paths() -> impl Iterator<Item = c_long> {
    CALLS.iter().chain(OLDER_CALLS).filter(|call| call.3.is_some()).map(|call| call.0)
}

pub(super) fn is_harmless(path: &Path, libraries: &[PathBuf]) -> bool {
    let is_direct = !path.components().any(|part| part == Component::ParentDir);
    path.as_os_str().is_empty()
        || libraries.iter().any(|library| library == path)
        || (is_direct && HARMLESS.iter().any(|harmless| path.starts_with(harmless)))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// No call is made. The arguments point into this process, which stands for the subject's.
    fn ruling(number: c_long, arguments: &[u64]) -> Ruling {
        let mut request = Request { thread: std::process::id(), number, arguments: [0; 6], in_subject: true };
        request.arguments[..arguments.len()].copy_from_slice(arguments);
        request.judge(&[], true)
    }

    fn blocked(kind: EffectKind, call: &str) -> Ruling {
        Ruling::Block(Effect { kind, call: call.to_owned() })
    }

    #[test]
    fn a_call_on_no_list_is_reported() {
        assert_eq!(ruling(9999, &[]), blocked(SystemCall, "system call 9999"));
        for number in [libc::SYS_mount, libc::SYS_shmget, libc::SYS_bpf, libc::SYS_ioctl] {
            assert!(
                matches!(ruling(number, &[]), Ruling::Block(Effect { kind: SystemCall, .. })),
                "{number}"
            );
        }
    }

    #[test]
    fn starting_a_thread_and_asking_about_oneself_are_not() {
        let (thread, process) = (libc::CLONE_THREAD as u64, 0u64);
        assert_eq!(ruling(libc::SYS_clone3, &[&raw const thread as u64]), Ruling::Absent);
        assert_eq!(ruling(libc::SYS_clone3, &[&raw const process as u64]), blocked(Process, "clone"));
        assert_eq!(ruling(libc::SYS_getppid, &[]), Ruling::Absent);
        assert_eq!(ruling(libc::SYS_ioctl, &[2, libc::TCGETS as _]), Ruling::Absent);
    }

    #[test]
    fn printing_is_reported_and_let_through_and_a_dying_word_is_told_apart() {
        let effect = Effect { kind: EffectKind::Print, call: "write(standard error)".to_owned() };
        assert_eq!(ruling(libc::SYS_write, &[2]), Ruling::Report(effect));
        let is_last = |text: &std::ffi::CStr| {
            let arguments = [2, text.as_ptr() as u64, 0, 0, 0, 0];
            Request { thread: std::process::id(), number: libc::SYS_write, arguments, in_subject: true }
                .prints_last_words()
        };
        assert!(is_last(c"memory allocation of ") && is_last(c"\nthread '") && !is_last(c"key=1"));
    }

    #[test]
    fn a_path_that_cannot_be_read_is_reported() {
        let open = |address| ruling(libc::SYS_openat, &[0, address]);
        assert_eq!(open(c"/dev/urandom".as_ptr() as u64), Ruling::Proceed);
        assert_eq!(open(c"/made/up".as_ptr() as u64), blocked(FileRead, "openat(/made/up)"));
        assert_eq!(open(8), blocked(FileRead, "openat(a path that can't be read)"));
    }

    #[test]
    fn every_way_of_opening_to_write_is_a_write() {
        let (path, flags) = (c"/usr/lib/made-up".as_ptr() as u64, libc::O_WRONLY as u64);
        assert_eq!(
            ruling(libc::SYS_openat, &[0, path, flags]),
            blocked(FileWrite, "openat(/usr/lib/made-up)")
        );
        let how = &raw const flags as u64;
        assert_eq!(
            ruling(libc::SYS_openat2, &[0, path, how]),
            blocked(FileWrite, "openat2(/usr/lib/made-up)")
        );
    }
}
