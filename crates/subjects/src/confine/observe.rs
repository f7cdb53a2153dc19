//! Runs a confined build, and notes what it reaches for.

use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::Command;
use std::sync::mpsc;

use super::access::{Access, Surroundings};
use super::attempts::Observer;
use super::effect::{Effect, MOST_ATTEMPTS};
use super::handover::receive_listener;
use super::{linux, watch};
use crate::Error;
use crate::process::{self, Output};

/// Returns how it ended, and each different attempt in the order of their first times.
pub fn run_watched(
    mut command: Command,
    access: &Access,
    surroundings: &Surroundings,
) -> Result<(Output, Vec<Effect>), Error> {
    let program = Path::new(command.get_program()).to_owned();
    let (ours, theirs) = UnixStream::pair().map_err(Error::at(&program))?;
    linux::watched_build(&mut command, access, theirs)?;
    let (observer, (sender, attempts)) = (Observer::new(&program, access, surroundings), mpsc::channel());
    // Starting the program is itself a call that waits for the watcher.
    std::thread::spawn(move || {
        let Ok(Some(listener)) = receive_listener(&ours) else { return };
        let mut seen: Vec<Effect> = Vec::new();
        let report = |effect: Effect| {
            if seen.len() < MOST_ATTEMPTS && !seen.contains(&effect) {
                seen.push(effect.clone());
                // No one listens only once the build has ended.
                let _ = sender.send(effect);
            }
        };
        watch::serve(listener, |call| observer.judge(&call), report);
    });
    // A call is reported before it returns, so none is still on its way.
    Ok((process::run(&mut command)?, attempts.try_iter().collect()))
}
