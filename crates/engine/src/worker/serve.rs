//! The worker's main loop: confine itself, load the subjects, and do as the parent asks.

use std::fs::File;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;

use anyhow::{Context, Result};
use dissent_oracles::{Caller, Judge};
use dissent_subjects::{Callable, confine};
use rustix::process::{Resource, Rlimit, setrlimit};

use super::board::Board;
use super::caller::LocalCaller;
use super::examiner::Examiner;
use super::protocol::{self, Reply, Setup};
use super::request::Request;
use super::{engine, kept_profile, programs, stress, timed};

/// A subject that allocates without end dies here, and doesn't take the machine with it.
const MEMORY_LIMIT_BYTES: u64 = 4 << 30;

/// The parent is on standard input, and the board on standard output.
pub fn main() -> Result<()> {
    let parent = UnixStream::from(std::io::stdin().as_fd().try_clone_to_owned()?);
    let board = Board::open(&std::io::stdout().as_fd().try_clone_to_owned()?.into())?;
    // A subject may print or read, and must not get into the conversation.
    let null = File::options().read(true).write(true).open("/dev/null")?;
    rustix::stdio::dup2_stdin(&null)?;
    rustix::stdio::dup2_stdout(&null)?;

    let reporter = parent.try_clone()?;
    std::panic::set_hook(Box::new(move |panic| {
        // If the parent can't be told, the exit says enough.
        let _ = protocol::send(&reporter, &Reply::Failed(format!("dissent has a bug: {panic}")));
    }));
    serve(parent.try_clone()?, board)
        .or_else(|error| Ok(protocol::send(&parent, &Reply::Failed(error.to_string()))?))
}

fn serve(parent: UnixStream, board: Board) -> Result<()> {
    let setup: Setup = protocol::receive(&parent)?;
    let primitive = dissent_oracles::primitive(&setup.primitive).context("no such primitive")?;
    // Either fails only where the limit is lower already.
    let _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
    let _ = setrlimit(
        Resource::Data,
        Rlimit { current: Some(MEMORY_LIMIT_BYTES), maximum: Some(MEMORY_LIMIT_BYTES) },
    );
    if let Some(access) = &setup.access {
        let listener = confine::enter(access);
        confine::send_listener(&parent, listener.as_ref().ok())?;
        // Our copy closes here. With it, a subject could answer its own calls.
        drop(listener?);
    }

    let mut caller = LocalCaller::load(board, &setup.members)?;
    protocol::send(&parent, &Reply::Ready(caller.subjects.iter().map(Callable::offered).collect()))?;
    loop {
        // The parent hangs up when it has no more to ask.
        let Ok(request) = protocol::receive(&parent) else { return Ok(()) };
        let reply = match request {
            Request::Call(case) => Reply::Answer(caller.call(0, &case, case.route())),
            Request::Stress(stress) => Reply::Stressed(stress::run(&caller, &stress)),
            Request::Timed(request) => Reply::Measured(timed::run(primitive, &caller, &parent, request)?),
            Request::KeepProfile { library, file } => {
                Reply::ProfileKept { length: kept_profile::keep(&caller, &library, &file)? }
            }
            Request::Search(mut search) => {
                let roles = setup.members.into_iter().map(|member| member.role).collect();
                let judge = Judge { primitive, profile: setup.profile, roles };
                return match search.programs.take() {
                    Some(given) => programs::run(judge, caller, parent, &search, given),
                    None => engine::run(Examiner::new(judge, caller, parent), *search),
                };
            }
        };
        protocol::send(&parent, &reply)?;
    }
}
