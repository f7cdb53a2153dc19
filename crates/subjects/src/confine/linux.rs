//! Applies the confinement, to a build or to this process.

#![allow(unsafe_code)]

use std::io;
use std::os::fd::{FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;

use landlock::{
    ABI, Access as _, AccessFs, BitFlags, PathBeneath, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, RulesetStatus, Scope, path_beneath_rules,
};
use rustix::fs::{Mode, OFlags};
use seccompiler::sock_filter;

use super::access::Access;
use super::handover::send_listener;
use super::{attempts, calls, judge};
use crate::Error;

/// The first version of Landlock that can stop a file from being truncated (Linux 6.2).
const LEAST_ABI: i64 = 3;
/// The first that keeps signals inside the confinement (Linux 6.12).
const SCOPED_ABI: i64 = 6;

/// The level that this system reaches, in words, or why it reaches none.
pub fn level() -> Result<String, Error> {
    const CREATE_RULESET_VERSION: u32 = 1;
    // SAFETY: with this flag the call reads no memory, and only returns a number.
    let abi =
        unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, CREATE_RULESET_VERSION) };
    let blindness =
        if judge::sees_memory() { "" } else { "; reads of files are blocked, but can't be reported" };
    match abi {
        ..0 => {
            Err(Error::NoConfinement(format!("Landlock is not available: {}", io::Error::last_os_error())))
        }
        0..LEAST_ABI => {
            Err(Error::NoConfinement(format!("its Landlock has version {abi}, and {LEAST_ABI} is needed")))
        }
        LEAST_ABI..SCOPED_ABI => Ok(format!(
            "Landlock {abi} and seccomp; a build can still signal your other processes{blindness}"
        )),
        _ => Ok(format!("Landlock {abi} and seccomp{blindness}")),
    }
}

/// Confines `command`, and all that it starts, as a build.
pub fn build(command: &mut Command, access: &Access) -> Result<(), Error> {
    let filter = calls::build_filter().map_err(refusal)?;
    confine(command, access, move || install(&filter, 0).map(drop))
}

/// As [`build`], and the calls that it is refused, or that take a path, wait for a watcher. The listener for those is
/// sent through `watcher` before the program starts.
pub(super) fn watched_build(
    command: &mut Command,
    access: &Access,
    watcher: UnixStream,
) -> Result<(), Error> {
    let filter = calls::watched_build_filter(&attempts::watched_calls()).map_err(refusal)?;
    confine(command, access, move || {
        let listener = install(&filter, libc::SECCOMP_FILTER_FLAG_NEW_LISTENER)?;
        // SAFETY: the kernel has just made this descriptor for us, and nothing else holds it.
        let listener = unsafe { OwnedFd::from_raw_fd(listener) };
        send_listener(&watcher, Some(&listener))
    })
}

/// Landlock doesn't govern a descriptor that is already open, and whoever started us may have left some.
pub fn close_inherited(command: &mut Command) {
    let close = || {
        // SAFETY: this only marks descriptors, to be closed as the program starts.
        match unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) } {
            ..0 => Err(io::Error::last_os_error()),
            _ => Ok(()),
        }
    };
    // SAFETY: the closure makes one system call and allocates nothing, as is required after `fork`.
    unsafe { command.pre_exec(close) };
}

/// `filter` installs one, and may only make system calls.
fn confine(
    command: &mut Command,
    access: &Access,
    filter: impl Fn() -> io::Result<()> + Send + Sync + 'static,
) -> Result<(), Error> {
    close_inherited(command);
    let mut rules = Some(rules(access)?);
    let own_process = access.own_process;
    let confine = move || {
        let mut rules = rules.take().ok_or(io::ErrorKind::InvalidInput)?;
        if own_process {
            // Only now does this name the child.
            let folder = rustix::fs::open(c"/proc/self", OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
            let rule = PathBeneath::new(folder, AccessFs::ReadFile | AccessFs::ReadDir);
            rules = rules.add_rule(rule).map_err(|_| io::ErrorKind::PermissionDenied)?;
        }
        restrict(rules)?;
        filter()
    };
    // SAFETY: all was prepared above, so the closure only makes system calls, as is required after `fork`.
    unsafe { command.pre_exec(confine) };
    Ok(())
}

/// Confines this process, which must still have one thread, for running subjects. Any call but the
/// plainest then waits for whoever watches the returned descriptor.
pub fn enter(access: &Access) -> Result<OwnedFd, Error> {
    let filter = calls::run_filter().map_err(refusal)?;
    restrict(rules(access)?).map_err(refusal)?;
    let listener = install(&filter, libc::SECCOMP_FILTER_FLAG_NEW_LISTENER).map_err(refusal)?;
    // SAFETY: the kernel has just made this descriptor for us, and nothing else holds it.
    Ok(unsafe { OwnedFd::from_raw_fd(listener) })
}

fn rules(access: &Access) -> Result<RulesetCreated, Error> {
    level()?;
    let abi = ABI::V6;
    let readable = access.readable();
    let devices: BitFlags<AccessFs> =
        AccessFs::MakeBlock | AccessFs::MakeChar | AccessFs::MakeSock | AccessFs::IoctlDev;
    let build = || {
        Ruleset::default()
            .handle_access(AccessFs::from_all(abi))?
            .scope(Scope::from_all(abi))?
            .create()?
            .add_rules(path_beneath_rules(readable, AccessFs::from_read(abi)))?
            .add_rules(path_beneath_rules(&access.list, AccessFs::ReadDir))?
            .add_rules(path_beneath_rules(&access.write, AccessFs::from_all(abi) & !devices))?
            .add_rules(path_beneath_rules(
                ["/dev/null"],
                AccessFs::ReadFile | AccessFs::WriteFile | AccessFs::Truncate,
            ))
    };
    build().map_err(refusal)
}

fn restrict(rules: RulesetCreated) -> io::Result<()> {
    match rules.restrict_self() {
        Ok(status) if status.ruleset != RulesetStatus::NotEnforced && status.no_new_privs => Ok(()),
        _ => Err(io::Error::from_raw_os_error(libc::EOPNOTSUPP)),
    }
}

/// seccompiler's own call takes no flags, and so can't ask for a listener.
fn install(filter: &[sock_filter], flags: libc::c_ulong) -> io::Result<i32> {
    let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_ptr().cast_mut().cast() };
    // SAFETY: `program` describes `filter`, whose layout is the kernel's, and the kernel only copies it.
    match unsafe {
        libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &raw const program)
    } {
        ..0 => Err(io::Error::last_os_error()),
        result => Ok(result as i32),
    }
}

fn refusal(cause: impl ToString) -> Error {
    Error::NoConfinement(cause.to_string())
}
