//! A running worker, and the conversation with it. `docs/peers.md` has the protocol.

use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::time::Duration;

use dissent_oracles::{Case, Outcome, Spec, Status};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::program::Program;
use super::wire::{self, Greeting};
use crate::process::{self, Child, TICK};
use crate::{Error, Scratch, Workshop};

const STARTING_PATIENCE: Duration = Duration::from_secs(30);
/// Twice the largest case in hex.
const LONGEST_LINE: usize = 4 * Case::LIMIT;
/// A runtime may print warnings as it starts.
const MOST_LINES_BEFORE_GREETING: usize = 100;
const KEPT_ERROR_BYTES: usize = 600;

/// Dropping it kills the worker and all that it started. It must stay on the thread that started it.
pub struct PeerConnection {
    pub version: String,
    greeting: Greeting,
    spec: &'static Spec,
    child: Child,
    input: PipeWriter,
    output: PipeReader,
    errors: Option<PipeReader>,
    /// What is still to be sent and what has come, each with the position reached in it.
    outbox: (Vec<u8>, usize),
    inbox: (Vec<u8>, usize),
    last_errors: Vec<u8>,
    /// No number is used twice, so a late or repeated answer can't pass for another.
    next_number: u64,
    _scratch: Scratch,
}

impl PeerConnection {
    pub fn start(
        workshop: &Workshop,
        program: &Program,
        spec: &'static Spec,
        mode: &str,
    ) -> Result<Self, Error> {
        let scratch = workshop.cache.scratch()?;
        let mut command = program.command(scratch.path())?;
        let mut spawn = || {
            let ((their_input, input), (output, their_output), (errors, their_errors)) =
                (io::pipe()?, io::pipe()?, io::pipe()?);
            let child =
                Child::spawn_kept(command.stdin(their_input).stdout(their_output).stderr(their_errors))?;
            rustix::io::ioctl_fionbio(&input, true)?;
            io::Result::Ok((child, input, output, errors))
        };
        let (child, input, output, errors) =
            spawn().map_err(|cause| Error::Load(format!("its worker doesn't start: {cause}")))?;
        drop(command);
        let mut pipe = PeerConnection {
            version: String::new(),
            greeting: Greeting::default(),
            spec,
            child,
            input,
            output,
            errors: Some(errors),
            outbox: (wire::hello(spec, mode), 0),
            inbox: Default::default(),
            last_errors: Vec::new(),
            next_number: 1,
            _scratch: scratch,
        };
        for _ in 0..MOST_LINES_BEFORE_GREETING {
            let line = pipe.line(STARTING_PATIENCE).map_err(|end| match process::interrupted() {
                true => Error::Interrupted,
                false => Error::Load(format!("its worker gave no greeting: {}", end.detail)),
            })?;
            if let Some((version, greeting)) = Greeting::read(spec, &String::from_utf8_lossy(line))? {
                (pipe.version, pipe.greeting) = (version, greeting);
                return Ok(pipe);
            }
        }
        Err(Error::Load("its worker prints other things, and no line that starts with `hello`".to_owned()))
    }

    pub fn offers(&self, operation: u16) -> bool {
        self.greeting.offers(operation)
    }

    /// The answers by the plain route. After an error, which is a crash or a hang, the worker is of no
    /// more use, and no answer of the batch is believed. `patience` is for each line.
    pub fn ask(&mut self, cases: &[Case], patience: Duration) -> Result<Vec<Outcome>, Outcome> {
        let (first, mut asked) = (self.next_number, Vec::new());
        self.outbox = (Vec::new(), 0);
        for (at, case) in cases.iter().enumerate() {
            asked.extend(
                self.greeting.request(self.spec, first + at as u64, case, &mut self.outbox.0).then_some(at),
            );
        }
        self.outbox.0.push(b'\n');
        self.next_number += cases.len() as u64;
        let mut outcomes = vec![Outcome::from(Status::Unsupported); cases.len()];
        for at in asked {
            let line = self.line(patience)?;
            outcomes[at] = wire::answer(first + at as u64, line).ok_or_else(|| out_of_step(line))?;
        }
        match self.line(patience)? {
            [] => Ok(outcomes),
            line => Err(out_of_step(line)),
        }
    }

    /// Sends while it waits, as a worker may answer before it has read all.
    fn line(&mut self, patience: Duration) -> Result<&[u8], Outcome> {
        let (mut searched, mut waited) = (0, Duration::ZERO);
        loop {
            let (bytes, start) = (&mut self.inbox.0, self.inbox.1);
            if let Some(length) = memchr::memchr(b'\n', &bytes[start + searched..]).map(|at| searched + at) {
                self.inbox.1 += length + 1;
                return Ok(self.inbox.0[start..start + length].trim_ascii_end());
            }
            bytes.drain(..start);
            (searched, self.inbox.1) = (bytes.len(), 0);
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
        let unsent = &self.outbox.0[self.outbox.1..];
        if !unsent.is_empty() {
            match self.input.write(unsent) {
                Ok(count) => self.outbox.1 += count,
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                // It has stopped reading. What it has said already may still be of use.
                Err(_) => self.outbox.1 = self.outbox.0.len(),
            }
        }
        let mut watched = vec![PollFd::new(&self.output, PollFlags::IN)];
        watched.extend(self.errors.iter().map(|errors| PollFd::new(errors, PollFlags::IN)));
        watched
            .extend((self.outbox.1 < self.outbox.0.len()).then(|| PollFd::new(&self.input, PollFlags::OUT)));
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
        if has_output {
            read_some(&mut self.output, &mut self.inbox.0)
        } else {
            has_errors || self.child.poll().is_none()
        }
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
    let mut chunk = [0; 16 << 10];
    match from.read(&mut chunk) {
        Ok(count) => {
            into.extend(&chunk[..count]);
            count > 0
        }
        Err(error) => error.kind() == ErrorKind::Interrupted,
    }
}

fn out_of_step(line: &[u8]) -> Outcome {
    let said = String::from_utf8_lossy(&line[..line.len().min(80)]);
    Outcome::explained(Status::Crash, format!("it broke the protocol, with the line `{said}`"))
}
