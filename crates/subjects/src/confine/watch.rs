//! Answers a confined process's unusual system calls, from outside it, and reports side effects.
//!
//! A call that is let through still meets Landlock, so a subject gains nothing by changing its path
//! after we have read it. At most it goes unreported.

#![allow(unsafe_code)]

use std::ffi::OsStr;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Component, Path, PathBuf};

use libc::{c_long, seccomp_notif, seccomp_notif_resp};
use rustix::event::{PollFd, PollFlags, poll};

use super::Effect;
use super::EffectKind::{self, FileRead, FileWrite, Process, Socket};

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

/// Serves the listener until its process has gone.
///
/// `in_subject` says whether a thread is running a subject's code, as against our own, which keeps its
/// corpus in files. The caller is blocked during `report`, so its state can be read then.
pub fn watch(
    listener: OwnedFd,
    libraries: &[PathBuf],
    in_subject: impl Fn(u32) -> bool,
    mut report: impl FnMut(Effect),
) {
    // From Linux 6.6, the caller and the watcher can hand one core back and forth, which is several
    // times quicker than waking another. An older kernel refuses, and nothing else changes.
    const SYNC_WAKE_UP: libc::c_ulong = 1;
    // SAFETY: this request takes its flags by value, and touches no memory.
    unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, SYNC_WAKE_UP) };
    loop {
        let mut waiting = [PollFd::new(&listener, PollFlags::IN)];
        if poll(&mut waiting, None).is_ok() && !waiting[0].revents().contains(PollFlags::IN) {
            return;
        }
        // SAFETY: the structure is plain numbers, and the kernel requires it zeroed.
        let mut request: seccomp_notif = unsafe { std::mem::zeroed() };
        // SAFETY: this request writes one `seccomp_notif`. It fails if the caller has just died.
        if unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut request) } != 0
        {
            continue;
        }
        let mut response = seccomp_notif_resp { id: request.id, val: 0, error: 0, flags: 0 };
        match judge(&request, libraries, in_subject(request.pid)) {
            Verdict::Proceed => response.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
            Verdict::Unknown => response.error = -libc::ENOSYS,
            Verdict::Block(effect) => {
                report(effect);
                response.error = -libc::EACCES;
            }
        }
        // SAFETY: this request reads one `seccomp_notif_resp`. It too fails only if the caller has died.
        unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &raw mut response) };
    }
}

enum Verdict {
    Proceed,
    /// Refused as if the kernel were too old for it, so that libc falls back, as from `clone3` to `clone`.
    Unknown,
    Block(Effect),
}

fn judge(request: &seccomp_notif, libraries: &[PathBuf], in_subject: bool) -> Verdict {
    let arguments = request.data.args;
    let Some(&(_, name, mut kind, path_at)) =
        CALLS.iter().chain(OLDER_CALLS).find(|call| call.0 == c_long::from(request.data.nr))
    else {
        return Verdict::Unknown;
    };
    let writing = (libc::O_WRONLY | libc::O_RDWR | libc::O_CREAT | libc::O_TRUNC) as u64;
    if matches!(name, "open" | "openat") && path_at.is_some_and(|at| arguments[at + 1] & writing != 0) {
        kind = FileWrite;
    }
    let libfuzzer_needs = kind == FileRead || matches!(name, "open" | "openat" | "unlink" | "unlinkat");
    if !in_subject && libfuzzer_needs {
        return Verdict::Proceed;
    }
    let path = path_at.and_then(|at| read_path(request.pid, arguments[at]));
    // An empty or null path asks about a descriptor that is already open.
    let is_harmless = |path: &PathBuf| {
        let is_direct = !path.components().any(|part| part == Component::ParentDir);
        path.as_os_str().is_empty()
            || libraries.contains(path)
            || (is_direct && HARMLESS.iter().any(|harmless| path.starts_with(harmless)))
    };
    if kind == FileRead && path.as_ref().is_none_or(is_harmless) {
        return Verdict::Proceed;
    }
    let call = path.map_or_else(|| name.to_owned(), |path| format!("{name}({})", path.display()));
    Verdict::Block(Effect { kind, call })
}

fn read_path(thread: u32, address: u64) -> Option<PathBuf> {
    let mut buffer = [0; libc::PATH_MAX as usize];
    let length =
        std::fs::File::open(format!("/proc/{thread}/mem")).ok()?.read_at(&mut buffer, address).ok()?;
    let bytes = buffer[..length].split(|&byte| byte == 0).next()?;
    Some(Path::new(OsStr::from_bytes(bytes)).to_owned())
}
