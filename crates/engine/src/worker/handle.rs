//! The parent's hold on a worker.

use std::collections::HashSet;
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use dissent_oracles::{Case, Outcome, Spec, Status};
use dissent_subjects::confine::{self, Effect, EffectKind};
use dissent_subjects::process::{Child, TICK};

use super::board::Board;
use super::protocol::{self, FRAME_LIMIT, Reply, Setup};
use super::pulse::Pulse;
use super::request::Request;
use super::tally::Tally;

const LOAD_PATIENCE: Duration = Duration::from_secs(30);
/// Different side effects that are passed on for one worker. A campaign is incomplete long before that.
const MOST_BLOCKED_CALLS: usize = 1 << 14;

/// Dropping it kills the process. It must stay on the thread that started it.
pub struct Worker {
    /// For each member, the operations and routes that it offers.
    pub offers: Vec<Vec<(u16, u16)>>,
    /// The most own time that a call has taken, as [`Pulse`] counts it. Zero if all were quick.
    pub longest_call: Duration,
    spec: &'static Spec,
    child: Child,
    /// How long it may take to start, to end, or over work of its own.
    load_patience: Duration,
    socket: UnixStream,
    inbox: Vec<u8>,
    board: Arc<Board>,
    blocked_calls: mpsc::Receiver<BlockedCall>,
    pulse: Pulse,
}

pub enum Event {
    Reply(Reply),
    /// Nothing happened for a moment.
    Quiet,
    /// It has died, or was killed for stalling. The outcome is a crash or a hang.
    Ended(Outcome),
}

/// A side effect that was blocked.
#[derive(Clone)]
pub struct BlockedCall {
    pub effect: Effect,
    pub subject: usize,
    /// Absent if the subject was being loaded.
    pub case: Option<Case>,
    /// The step in hand, if the case is a program.
    pub step: usize,
}

/// What a blocked call was aimed at. Two calls with one target are the same side effect.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Target(EffectKind, String);

/// A member couldn't be loaded.
#[derive(Debug)]
pub struct LoadFailure {
    pub member: usize,
    pub cause: String,
}

impl Worker {
    pub fn start(setup: &Setup) -> Result<Self> {
        // The link still leads to this very binary if the file is replaced during a long run.
        let program =
            if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { std::env::current_exe()? };
        let mut command = Command::new(program);
        if setup.access.is_some() {
            confine::close_inherited(command.env_clear());
        }
        Self::start_with(command, setup, LOAD_PATIENCE)
    }

    /// `command` runs this binary, perhaps under another program.
    pub fn start_with(mut command: Command, setup: &Setup, load_patience: Duration) -> Result<Self> {
        let spec = dissent_oracles::primitive(&setup.primitive).context("no such primitive")?.spec();
        let (board, board_file) = Board::create(setup.members.len(), setup.counted)
            .context("can't make a temporary file; check TMPDIR")?;
        let (socket, theirs) = UnixStream::pair()?;
        command.arg("worker").current_dir("/");
        command.stdin(OwnedFd::from(theirs)).stdout(board_file).stderr(Stdio::null());
        let child = Child::spawn(&mut command).context("can't start a worker process")?;
        drop(command);

        protocol::send(&socket, setup)?;
        let (board, (report, blocked_calls)) = (Arc::new(board), mpsc::channel());
        // If it has no listener, its next message says why.
        if setup.access.is_some()
            && let Some(listener) = confine::receive_listener(&socket)?
        {
            let libraries: Vec<PathBuf> = setup.members.iter().map(|member| member.library.clone()).collect();
            let (board, main_thread) = (Arc::clone(&board), child.id());
            std::thread::spawn(move || {
                let in_subject = |thread| thread != main_thread || board.is_inside();
                let mut seen = HashSet::new();
                confine::watch(listener, &libraries, in_subject, |effect| {
                    let (subject, case) = board.last_call(spec);
                    let blocked = BlockedCall { effect, subject, case, step: board.step() };
                    if seen.len() < MOST_BLOCKED_CALLS && seen.insert((subject, blocked.target())) {
                        // No one listens only once the worker is gone.
                        let _ = report.send(blocked);
                    }
                })
            });
        }
        socket.set_read_timeout(Some(TICK))?;
        socket.set_write_timeout(Some(load_patience))?;
        let mut worker = Worker {
            load_patience,
            offers: Vec::new(),
            longest_call: Duration::ZERO,
            spec,
            child,
            socket,
            inbox: Vec::new(),
            board,
            blocked_calls,
            pulse: Pulse::new(0),
        };
        let cause = match worker.wait(load_patience) {
            Ok(Reply::Ready(offers)) if offers.len() == setup.members.len() => {
                (worker.offers, worker.longest_call) = (offers, Duration::ZERO);
                return Ok(worker);
            }
            Ok(Reply::Failed(cause)) => cause,
            Ok(_) => "it spoke out of turn as it was loaded".to_owned(),
            Err(end) => format!("it failed as it was loaded: {}", end.detail),
        };
        bail!(LoadFailure { member: worker.last_call().0.min(setup.members.len() - 1), cause })
    }

    /// A worker that can't be written to has ended, and the next poll says how.
    pub fn send(&mut self, request: &Request) {
        self.pulse = Pulse::new(self.board.calls());
        if protocol::send(&self.socket, request).is_err() {
            self.child.kill();
        }
    }

    /// The next reply, or how the worker ended.
    pub fn wait(&mut self, patience: Duration) -> Result<Reply, Outcome> {
        loop {
            match self.poll(patience) {
                Event::Reply(reply) => return Ok(reply),
                Event::Ended(outcome) => return Err(outcome),
                Event::Quiet => {}
            }
        }
    }

    /// Waits a moment. One call that takes longer than `patience` is a hang.
    pub fn poll(&mut self, patience: Duration) -> Event {
        let mut chunk = [0; 16 << 10];
        loop {
            match self.next_frame() {
                Ok(Some(reply)) => {
                    self.pulse = Pulse::new(self.board.calls());
                    return Event::Reply(reply);
                }
                Ok(None) => {}
                Err(_) => return self.end(Status::Crash, Some("it garbled the worker's messages")),
            }
            match self.socket.read(&mut chunk) {
                Ok(0) => return self.end(Status::Crash, None),
                Ok(length) => self.inbox.extend(&chunk[..length]),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                Err(_) => return self.end(Status::Crash, None),
            }
        }
        let calls = self.board.calls();
        if calls == self.pulse.calls {
            self.pulse.look(self.child.id());
            self.longest_call = self.longest_call.max(self.pulse.own_time);
        } else {
            self.pulse = Pulse::new(calls);
        }
        if self.pulse.has_outlasted(if self.board.is_inside() { patience } else { self.load_patience }) {
            return self
                .end(Status::Hang, Some(&format!("no answer in {}", humantime::format_duration(patience))));
        }
        Event::Quiet
    }

    pub fn cpu_time(&self) -> Option<Duration> {
        super::cpu_clock::cpu_time(self.child.id())
    }

    /// Asks a search to wind up.
    pub fn stop(&self) {
        self.board.stop();
    }

    /// Asks it to die, by a signal that it can catch.
    pub fn terminate(&mut self) {
        let pid = rustix::process::Pid::from_raw(self.child.id().cast_signed());
        if let Some(pid) = pid.filter(|_| self.child.poll().is_none()) {
            // This fails only if it has just died.
            let _ = rustix::process::kill_process(pid, rustix::process::Signal::TERM);
        }
    }

    /// Lets it end by itself, so that a tool that it runs under can finish its report.
    pub fn dismiss(mut self) {
        let _ = self.socket.shutdown(std::net::Shutdown::Write);
        let deadline = std::time::Instant::now() + self.load_patience;
        while self.child.poll().is_none() && std::time::Instant::now() < deadline {
            std::thread::sleep(TICK);
        }
    }

    /// `None` where they can't be counted.
    pub fn threads(&self) -> Option<usize> {
        Some(std::fs::read_dir(format!("/proc/{}/task", self.child.id())).ok()?.count())
    }

    pub fn tally(&self) -> Tally {
        self.board.tally(self.offers.len())
    }

    pub fn comparisons(&self) -> u64 {
        self.board.comparisons()
    }

    pub fn runs(&self) -> u64 {
        self.board.runs()
    }

    pub fn is_inside(&self) -> bool {
        self.board.is_inside()
    }

    pub fn step(&self) -> usize {
        self.board.step()
    }

    pub fn last_call(&self) -> (usize, Option<Case>) {
        self.board.last_call(self.spec)
    }

    /// Those that are new since this was last asked. A target that is tried again isn't.
    pub fn blocked_calls(&self) -> impl Iterator<Item = BlockedCall> {
        self.blocked_calls.try_iter()
    }

    fn next_frame(&mut self) -> io::Result<Option<Reply>> {
        let Some((length, rest)) = self.inbox.split_first_chunk::<4>() else { return Ok(None) };
        let length = u32::from_le_bytes(*length) as usize;
        if length > FRAME_LIMIT {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let Some(frame) = rest.get(..length) else { return Ok(None) };
        let reply = postcard::from_bytes(frame).map_err(io::Error::other)?;
        self.inbox.drain(..4 + length);
        Ok(Some(reply))
    }

    fn end(&mut self, status: Status, detail: Option<&str>) -> Event {
        let ended = self.child.kill();
        Event::Ended(Outcome::explained(status, detail.map_or_else(|| describe(ended), str::to_owned)))
    }
}

impl BlockedCall {
    /// Temporary files get a new name each time, so that of a write is its folder.
    pub fn target(&self) -> Target {
        let Effect { kind, call } = &self.effect;
        let folder = Path::new(call).parent().and_then(Path::to_str);
        let folder = folder.filter(|folder| *kind == EffectKind::FileWrite && !folder.is_empty());
        Target(*kind, folder.unwrap_or(call).to_owned())
    }
}

fn describe(status: Option<ExitStatus>) -> String {
    match (status.and_then(|status| status.signal()), status.and_then(|status| status.code())) {
        (Some(signal), _) => {
            format!("ended by {}", signal_hook::low_level::signal_name(signal).unwrap_or("a signal"))
        }
        (_, Some(code)) => format!("exited with status {code}"),
        _ => "ended".to_owned(),
    }
}

impl std::fmt::Display for LoadFailure {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.cause)
    }
}

impl std::error::Error for LoadFailure {}
