//! The home of child processes and Ctrl-C. No child outlives its handle, or this process.

#![allow(unsafe_code)]

use std::io::{self, Read, Seek};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};

use crate::Error;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// How often a wait looks up to see whether it should go on.
pub const TICK: Duration = Duration::from_millis(10);

/// Asks every wait and search to wind up.
pub fn interrupt() {
    INTERRUPTED.store(true, Ordering::Relaxed);
}

pub fn interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

/// A child in a process group of its own, which is killed whole when this is dropped.
///
/// The kernel also kills the child when the *thread* that started it ends, so keep it on that thread.
pub struct Child {
    process: std::process::Child,
    status: Option<ExitStatus>,
    /// It leads the group, and kills it once its input ends, as that does however this process dies.
    keeper: Option<std::process::Child>,
}

pub struct Output {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Child {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        Ok(Child { process: Self::start(command.process_group(0))?, status: None, keeper: None })
    }

    /// For a program that may start others, which the kernel wouldn't kill along with it.
    pub fn spawn_kept(command: &mut Command) -> io::Result<Self> {
        let mut keeper = Command::new("/bin/sh");
        keeper.args(["-c", "read -r line; kill -s KILL 0"]).env_clear().process_group(0);
        let mut keeper = keeper.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        match Self::start(command.process_group(keeper.id().cast_signed())) {
            Ok(process) => Ok(Child { process, status: None, keeper: Some(keeper) }),
            // Waiting ends its input.
            Err(error) => keeper.wait().and(Err(error)),
        }
    }

    fn start(command: &mut Command) -> io::Result<std::process::Child> {
        #[cfg(target_os = "linux")]
        // SAFETY: the closure makes one system call and allocates nothing, as is required after `fork`.
        unsafe {
            command.pre_exec(|| Ok(rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?));
        }
        command.spawn()
    }

    pub fn id(&self) -> u32 {
        self.process.id()
    }

    /// How the child ended, if it has.
    pub fn poll(&mut self) -> Option<ExitStatus> {
        if self.status.is_none() {
            self.status = self.process.try_wait().ok().flatten();
            // What the child left running goes with it, before its group's id can be reused.
            if self.status.is_some() {
                self.kill_group();
            }
        }
        self.status
    }

    /// Ends the child. One that was already dying keeps its own status.
    pub fn kill(&mut self) -> Option<ExitStatus> {
        if self.status.is_none() {
            self.kill_group();
            // One that follows a keeper is free to leave its group.
            let _ = self.process.kill();
            self.status = self.process.wait().ok();
        }
        self.status
    }

    fn kill_group(&mut self) {
        let leader = self.keeper.as_ref().unwrap_or(&self.process);
        // This fails only if the group is already gone.
        let _ = kill_process_group(Pid::from_child(leader), Signal::KILL);
        let _ = self.keeper.as_mut().map(std::process::Child::wait);
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Runs a command to its end, or until Ctrl-C.
pub fn run(command: &mut Command) -> Result<Output, Error> {
    let program = std::path::PathBuf::from(command.get_program());
    let mut attempt = || -> io::Result<Option<Output>> {
        // Files can't fill up and block the child, or be held open by a process that it left behind.
        let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
        let mut child = Child::spawn_kept(
            command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?),
        )?;
        while !interrupted() {
            if let Some(status) = child.poll() {
                let stderr = String::from_utf8_lossy(&contents(stderr)?).into_owned();
                return Ok(Some(Output { status, stdout: contents(stdout)?, stderr }));
            }
            std::thread::sleep(TICK / 2);
        }
        Ok(None)
    };
    attempt().map_err(Error::at(&program))?.ok_or(Error::Interrupted)
}

fn contents(mut file: std::fs::File) -> io::Result<Vec<u8>> {
    // Far above the metadata of the largest workspaces.
    const LIMIT: u64 = 256 << 20;
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(LIMIT).read_to_end(&mut bytes)?;
    Ok(bytes)
}
