//! A running worker, and the conversation with it. `docs/peers.md` has the protocol.

use std::time::Duration;

use dissent_oracles::{Case, Outcome, Spec, Status};

use super::program::Program;
use super::wire::{self, Greeting};
use crate::pipe::Pipe;
use crate::{Error, Scratch, Workshop, process};

const STARTING_PATIENCE: Duration = Duration::from_secs(30);
/// A runtime may print warnings as it starts.
const MOST_LINES_BEFORE_GREETING: usize = 100;

/// Dropping it kills the worker and all that it started. It must stay on the thread that started it.
pub struct PeerConnection {
    pub version: String,
    greeting: Greeting,
    spec: &'static Spec,
    pipe: Pipe,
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
        let mut pipe = Pipe::start(program.command(scratch.path())?)
            .map_err(|cause| Error::Load(format!("its worker doesn't start: {cause}")))?;
        pipe.send(wire::hello(spec, mode));
        for _ in 0..MOST_LINES_BEFORE_GREETING {
            let line = pipe.line(STARTING_PATIENCE).map_err(|end| match process::interrupted() {
                true => Error::Interrupted,
                false => Error::Load(format!("its worker gave no greeting: {}", end.detail)),
            })?;
            if let Some((version, greeting)) = Greeting::read(spec, &String::from_utf8_lossy(line))? {
                return Ok(PeerConnection {
                    version,
                    greeting,
                    spec,
                    pipe,
                    next_number: 1,
                    _scratch: scratch,
                });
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
        let mut requests = Vec::new();
        for (at, case) in cases.iter().enumerate() {
            asked.extend(
                self.greeting.request(self.spec, first + at as u64, case, &mut requests).then_some(at),
            );
        }
        requests.push(b'\n');
        self.pipe.send(requests);
        self.next_number += cases.len() as u64;
        let mut outcomes = vec![Outcome::from(Status::Unsupported); cases.len()];
        for at in asked {
            let line = self.pipe.line(patience)?;
            outcomes[at] = wire::answer(first + at as u64, line).ok_or_else(|| out_of_step(line))?;
        }
        match self.pipe.line(patience)? {
            [] => Ok(outcomes),
            line => Err(out_of_step(line)),
        }
    }
}

fn out_of_step(line: &[u8]) -> Outcome {
    let said = String::from_utf8_lossy(&line[..line.len().min(80)]);
    Outcome::explained(Status::Crash, format!("it broke the protocol, with the line `{said}`"))
}
