//! A program that is sent bytes, and answers in lines.

use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::process::Command;
use std::time::Duration;

use dissent_oracles::{Case, Outcome, Status};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::process::{self, Child, TICK};

/// Twice the largest case in hex.
const LONGEST_LINE: usize = 4 * Case::LIMIT;
const KEPT_ERROR_BYTES: usize = 600;
const CHUNK_BYTES: usize = 16 << 10;
/// Waking for each line of a log would cost more than writing it does.
const LOG_PAUSE: Duration = Duration::from_micros(300);

/// Dropping it kills the program and all that it started. It must stay on the thread that started it.
pub(crate) struct Pipe {
    /// The lines come by the million, and nothing waits for any one of them.
    pub is_log: bool,
    child: Child,
    input: PipeWriter,
    output: PipeReader,
    errors: Option<PipeReader>,
    outbox: Buffer,
    inbox: Buffer,
    last_errors: Vec<u8>,
}

#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    /// Those before it have been sent, or taken.
    position: usize,
}

impl Pipe {
    pub fn start(mut command: Command) -> io::Result<Self> {
        let ((their_input, input), (output, their_output), (errors, their_errors)) =
            (io::pipe()?, io::pipe()?, io::pipe()?);
        let child = Child::spawn_kept(command.stdin(their_input).stdout(their_output).stderr(their_errors))?;
        rustix::io::ioctl_fionbio(&input, true)?;
        let (outbox, inbox, last_errors) = Default::default();
        Ok(Pipe { is_log: false, child, input, output, errors: Some(errors), outbox, inbox, last_errors })
    }

    /// They go while [`line`](Self::line) waits, in place of any that haven't.
    pub fn send(&mut self, bytes: Vec<u8>) {
        self.outbox = Buffer { bytes, position: 0 };
    }

    /// Sends while it waits, as a worker may answer before it has read all.
    pub fn line(&mut self, patience: Duration) -> Result<&[u8], Outcome> {
        let (mut searched, mut waited) = (0, Duration::ZERO);
        loop {
            let (bytes, start) = (&mut self.inbox.bytes, self.inbox.position);
            if let Some(length) = memchr::memchr(b'\n', &bytes[start + searched..]).map(|at| searched + at) {
                self.inbox.position += length + 1;
                return Ok(self.inbox.bytes[start..start + length].trim_ascii_end());
            }
            bytes.drain(..start);
            (searched, self.inbox.position) = (bytes.len(), 0);
            if searched > LONGEST_LINE {
                return Err(Outcome::explained(Status::Crash, "it printed a line without end"));
            }
            if process::interrupted() && waited > 20 * TICK {
                return Err(Status::Unsupported.into());
            }
            if waited > patience {
                return Err(Outcome::explained(Status::Hang, format!("no answer in {patience:?}")));
            }
            // A wait counts for no more than a tick, so that a machine that was suspended shows no hang.
            let started = std::time::Instant::now();
            if !self.exchange() {
                return Err(self.obituary());
            }
            waited += started.elapsed().min(TICK);
        }
    }

    /// Moves what bytes it can, within a tick. Returns whether more may come.
    fn exchange(&mut self) -> bool {
        let unsent = &self.outbox.bytes[self.outbox.position..];
        if !unsent.is_empty() {
            match self.input.write(unsent) {
                Ok(count) => self.outbox.position += count,
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                // It has stopped reading. What it has said already may still be of use.
                Err(_) => self.outbox.position = self.outbox.bytes.len(),
            }
        }
        let mut watched = vec![PollFd::new(&self.output, PollFlags::IN)];
        watched.extend(self.errors.iter().map(|errors| PollFd::new(errors, PollFlags::IN)));
        watched.extend(
            (self.outbox.position < self.outbox.bytes.len())
                .then(|| PollFd::new(&self.input, PollFlags::OUT)),
        );
        // A signal only ends the wait early.
        let _ = poll(&mut watched, Timespec::try_from(TICK).ok().as_ref());
        let is_ready = |at: usize| watched.get(at).is_some_and(|watched| !watched.revents().is_empty());
        let (has_output, has_errors) = (is_ready(0), self.errors.is_some() && is_ready(1));
        if has_errors {
            let is_open = self.errors.as_mut().is_some_and(|errors| read_some(errors, &mut self.last_errors));
            self.errors.take_if(|_| !is_open);
            self.last_errors.drain(..self.last_errors.len().saturating_sub(KEPT_ERROR_BYTES));
        }
        // Something that it started may hold the pipe open after it has gone.
        if has_output { self.read_output() } else { has_errors || self.child.poll().is_none() }
    }

    fn read_output(&mut self) -> bool {
        let before = self.inbox.bytes.len();
        let is_open = read_some(&mut self.output, &mut self.inbox.bytes);
        if self.is_log && self.inbox.bytes.len() - before < CHUNK_BYTES {
            std::thread::sleep(LOG_PAUSE);
        }
        is_open
    }

    fn obituary(&mut self) -> Outcome {
        // A runtime closes its output a moment before it exits.
        for _ in 0..20 {
            if self.child.poll().is_none() {
                std::thread::sleep(TICK);
            }
        }
        let ended =
            self.child.kill().map_or_else(|| "ended".to_owned(), |status| format!("ended with {status}"));
        if let Some(errors) =
            self.errors.as_mut().filter(|errors| rustix::io::ioctl_fionbio(errors, true).is_ok())
        {
            read_some(errors, &mut self.last_errors);
        }
        let errors = String::from_utf8_lossy(&self.last_errors);
        let last = errors
            .lines()
            .rfind(|line| !line.trim().is_empty())
            .map(|line| format!(", after `{:.200}`", line.trim()));
        Outcome::explained(Status::Crash, ended + &last.unwrap_or_default())
    }
}

/// Returns whether the pipe is still open.
fn read_some(from: &mut PipeReader, into: &mut Vec<u8>) -> bool {
    let mut chunk = [0; CHUNK_BYTES];
    match from.read(&mut chunk) {
        Ok(count) => {
            into.extend(&chunk[..count]);
            count > 0
        }
        Err(error) => error.kind() == ErrorKind::Interrupted,
    }
}
