//! Answers a confined process's unusual system calls, from outside it, and reports side effects.
//!
//! A call that is let through still meets Landlock, so a subject gains nothing by changing its path
//! after we have read it. At most it goes unreported.

#![allow(unsafe_code)]

use std::os::fd::{AsRawFd, OwnedFd};
use std::path::PathBuf;

use libc::{seccomp_notif, seccomp_notif_resp};
use rustix::event::{PollFd, PollFlags, poll};

use super::effect::Effect;
use super::judge::{self, Request, Ruling};

/// Serves the listener until its process has gone.
///
/// `in_subject` says whether a thread is running a subject's code, as against our own, which keeps its
/// corpus in files. The caller is blocked during `report`, so its state can be read then.
pub fn watch(
    listener: OwnedFd,
    libraries: &[PathBuf],
    in_subject: impl Fn(u32) -> bool,
    report: impl FnMut(Effect),
) {
    let (sees_memory, mut is_dying) = (judge::sees_memory(), false);
    let rule = |mut call: Request| {
        call.in_subject = in_subject(call.thread);
        match call.judge(libraries, sees_memory) {
            Ruling::Report(_) if is_dying || call.prints_last_words() => {
                is_dying = true;
                Ruling::Proceed
            }
            ruling => ruling,
        }
    };
    serve(listener, rule, report);
}

pub(super) fn serve(
    listener: OwnedFd,
    mut rule: impl FnMut(Request) -> Ruling,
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
        let call = Request {
            thread: request.pid,
            number: request.data.nr.into(),
            arguments: request.data.args,
            in_subject: true,
        };
        match rule(call) {
            Ruling::Report(effect) => {
                report(effect);
                response.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32;
            }
            Ruling::Proceed => response.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
            Ruling::Denied => response.error = -libc::EPERM,
            Ruling::Absent => response.error = -libc::ENOSYS,
            Ruling::Block(effect) => {
                report(effect);
                response.error = -libc::EACCES;
            }
        }
        // SAFETY: this request reads one `seccomp_notif_resp`. It too fails only if the caller has died.
        unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &raw mut response) };
    }
}
