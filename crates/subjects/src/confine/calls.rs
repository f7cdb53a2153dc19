//! Which system calls a build and a running subject may make.

use std::collections::BTreeMap;

use libc::c_long;
use seccompiler::SeccompCmpOp::{Eq, MaskedEq, Ne};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule, sock_filter,
};

type Rules = BTreeMap<c_long, Vec<SeccompRule>>;

/// A compiler needs most of the kernel, so a build is refused only what leads out: sockets of any
/// kind (Landlock leaves UDP and named Unix sockets open), other processes, and a new process group,
/// in which a build script could outlive the build.
pub fn build_filter() -> Result<BpfProgram, BackendError> {
    compile(refused_to_builds()?, SeccompAction::Allow, SeccompAction::Errno(libc::EPERM as u32))
}

/// The same calls go to the watcher, which refuses them. So do `also`, which it only looks at.
pub fn watched_build_filter(also: &[c_long]) -> Result<BpfProgram, BackendError> {
    let mut rules = refused_to_builds()?;
    rules.extend(always(also));
    compile(rules, SeccompAction::Allow, FOR_LISTENER).map(with_listener)
}

fn refused_to_builds() -> Result<Rules, BackendError> {
    use libc::*;
    // These are newer than the libc crate, and have one number on every processor.
    const SETXATTRAT: c_long = 463;
    const REMOVEXATTRAT: c_long = 466;
    const FILE_SETATTR: c_long = 469;
    let mut rules = always(&[
        SYS_socket,
        SYS_connect,
        SYS_bind,
        SYS_io_uring_setup,
        SYS_ptrace,
        SYS_process_vm_readv,
        SYS_process_vm_writev,
        SYS_pidfd_getfd,
        SYS_add_key,
        SYS_keyctl,
        SYS_request_key,
        SYS_bpf,
        SYS_perf_event_open,
        SYS_unshare,
        SYS_setns,
        SYS_mount,
        SYS_setsid,
        SYS_setpgid,
        SYS_shmget,
        SYS_shmat,
        SYS_msgget,
        SYS_msgsnd,
        SYS_msgrcv,
        SYS_mq_open,
        SYS_open_by_handle_at,
        SYS_fanotify_init,
        SYS_init_module,
        SYS_finit_module,
        SYS_delete_module,
        SYS_kexec_load,
        SYS_reboot,
        SYS_swapon,
        SYS_swapoff,
        SYS_syslog,
        SYS_settimeofday,
        SYS_clock_settime,
        SYS_sethostname,
        SYS_setxattr,
        SYS_lsetxattr,
        SYS_removexattr,
        SYS_lremovexattr,
        SYS_fsetxattr,
        SYS_fremovexattr,
        SETXATTRAT,
        REMOVEXATTRAT,
        FILE_SETATTR,
        SYS_fchown,
        SYS_fchownat,
        #[cfg(target_arch = "x86_64")]
        SYS_chown,
        #[cfg(target_arch = "x86_64")]
        SYS_lchown,
        SYS_process_madvise,
        SYS_migrate_pages,
        SYS_move_pages,
        SYS_ioprio_set,
    ]);
    // Each of these takes the process that it acts on, where zero is the caller.
    for call in
        [SYS_prlimit64, SYS_sched_setaffinity, SYS_sched_setscheduler, SYS_sched_setparam, SYS_sched_setattr]
    {
        rules.insert(call, vec![when(0, Ne, 0)?]);
    }
    rules.insert(SYS_setpriority, vec![when(0, Ne, 0)?, when(1, Ne, 0)?]);
    // A datagram pair can send to any named socket. Spawning a process uses another type.
    let type_is_not = |kind: c_int| SeccompCondition::new(1, SeccompCmpArgLen::Dword, Ne, kind as u64);
    let connected = [SOCK_STREAM, SOCK_SEQPACKET].into_iter().flat_map(|kind| {
        [0, SOCK_CLOEXEC, SOCK_NONBLOCK, SOCK_CLOEXEC | SOCK_NONBLOCK].map(|flags| kind | flags)
    });
    rules.insert(
        SYS_socketpair,
        vec![SeccompRule::new(connected.map(type_is_not).collect::<Result<_, _>>()?)?],
    );
    Ok(rules)
}

/// A subject only computes. It gets memory, time, entropy, threads and the descriptors that it was
/// given; every other call goes to the watcher, and so does printing.
pub fn run_filter() -> Result<BpfProgram, BackendError> {
    use libc::*;
    let mut rules = always(&[
        SYS_read,
        SYS_readv,
        SYS_pread64,
        SYS_lseek,
        SYS_close,
        SYS_fstat,
        SYS_getdents64,
        SYS_ppoll,
        SYS_sendmsg,
        SYS_sendto,
        SYS_recvfrom,
        SYS_brk,
        SYS_mmap,
        SYS_munmap,
        SYS_mremap,
        SYS_mprotect,
        SYS_madvise,
        SYS_mlock,
        SYS_munlock,
        SYS_membarrier,
        SYS_futex,
        SYS_rseq,
        SYS_set_robust_list,
        SYS_sched_yield,
        SYS_sched_getaffinity,
        SYS_getcpu,
        SYS_nanosleep,
        SYS_clock_nanosleep,
        SYS_clock_gettime,
        SYS_clock_getres,
        SYS_gettimeofday,
        SYS_getrusage,
        SYS_getrandom,
        SYS_sysinfo,
        SYS_uname,
        SYS_restart_syscall,
        SYS_rt_sigaction,
        SYS_rt_sigprocmask,
        SYS_rt_sigreturn,
        SYS_sigaltstack,
        SYS_setitimer,
        SYS_getpid,
        SYS_gettid,
        SYS_getuid,
        SYS_geteuid,
        SYS_getgid,
        SYS_getegid,
        SYS_getcwd,
        SYS_pipe2,
        SYS_exit,
        SYS_exit_group,
        #[cfg(target_arch = "x86_64")]
        SYS_poll,
    ]);
    for call in [SYS_write, SYS_writev] {
        let is_not = |stream: c_int| SeccompCondition::new(0, SeccompCmpArgLen::Dword, Ne, stream as u64);
        rules.insert(call, vec![SeccompRule::new(vec![is_not(STDOUT_FILENO)?, is_not(STDERR_FILENO)?])?]);
    }
    rules.insert(SYS_clone, vec![when(0, MaskedEq(CLONE_THREAD as u64), CLONE_THREAD as u64)?]);
    rules.insert(SYS_tgkill, vec![when(0, Eq, std::process::id().into())?]);
    rules.insert(SYS_prlimit64, vec![when(0, Eq, 0)?]);
    rules.insert(
        SYS_prctl,
        [PR_SET_NAME, PR_GET_NAME, PR_SET_VMA]
            .map(|option| when(0, Eq, option as u64))
            .into_iter()
            .collect::<Result<_, _>>()?,
    );
    rules.insert(
        SYS_fcntl,
        [F_GETFD, F_SETFD, F_GETFL]
            .map(|command| when(1, Eq, command as u64))
            .into_iter()
            .collect::<Result<_, _>>()?,
    );

    compile(rules, FOR_LISTENER, SeccompAction::Allow).map(with_listener)
}

/// seccompiler has no action for a listener, so this one stands in and is then replaced.
const FOR_LISTENER: SeccompAction = SeccompAction::Trace(0);

fn with_listener(mut filter: BpfProgram) -> BpfProgram {
    let stand_in = (RETURN, u32::from(FOR_LISTENER));
    for step in filter.iter_mut().filter(|step| (step.code, step.k) == stand_in) {
        step.k = libc::SECCOMP_RET_USER_NOTIF;
    }
    filter
}

const RETURN: u16 = (libc::BPF_RET | libc::BPF_K) as u16;

fn compile(
    rules: Rules,
    otherwise: SeccompAction,
    on_match: SeccompAction,
) -> Result<BpfProgram, BackendError> {
    let filter: BpfProgram =
        SeccompFilter::new(rules, otherwise, on_match, std::env::consts::ARCH.try_into()?)?.try_into()?;
    // x86-64 has a second numbering of its calls, which would pass a list of refusals unmatched.
    const X32: u32 = 0x4000_0000;
    let guard = [
        sock_filter { code: (libc::BPF_LD | libc::BPF_W | libc::BPF_ABS) as u16, jt: 0, jf: 0, k: 0 },
        sock_filter { code: (libc::BPF_JMP | libc::BPF_JGE | libc::BPF_K) as u16, jt: 0, jf: 1, k: X32 },
        sock_filter { code: RETURN, jt: 0, jf: 0, k: libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32 },
    ];
    Ok(guard.into_iter().chain(filter).collect())
}

fn always(calls: &[c_long]) -> Rules {
    calls.iter().map(|&call| (call, Vec::new())).collect()
}

fn when(argument: u8, is: SeccompCmpOp, value: u64) -> Result<SeccompRule, BackendError> {
    SeccompRule::new(vec![SeccompCondition::new(argument, SeccompCmpArgLen::Dword, is, value)?])
}
