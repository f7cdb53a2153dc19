//! Asks a worker for one measurement.

use std::time::Duration;

use anyhow::{Result, bail};
use dissent_subjects::process::interrupted;
use dissent_subjects::{Error, Flavour};
use dissent_timing::leak::Pair;
use serde::de::DeserializeOwned;

use crate::campaign::Lineup;
use crate::worker::protocol::Reply;
use crate::worker::{Event, Request, Timed, Worker};

/// Valgrind is some fifty times slower than the machine.
const PATIENCE: Duration = Duration::from_secs(60);

/// A measurement that couldn't be made, through no fault of the user's.
#[derive(Debug)]
pub struct Unmeasured(pub String);

/// In a fresh process, on the plain builds.
pub fn fresh<T: DeserializeOwned>(lineup: &Lineup, members: &[usize], request: Timed) -> Result<T> {
    on(&mut lineup.start(members, Flavour::Plain, None)?, request, &mut |_| Ok(()))
}

pub fn on<T: DeserializeOwned>(
    worker: &mut Worker,
    request: Timed,
    samples: &mut dyn FnMut(&[Pair]) -> Result<()>,
) -> Result<T> {
    worker.send(&Request::Timed(request));
    while !interrupted() {
        match worker.poll(PATIENCE) {
            Event::Quiet => {}
            Event::Reply(Reply::Samples(pairs)) => samples(&pairs)?,
            Event::Reply(Reply::Measured(json)) => {
                return serde_json::from_str(&json)
                    .map_err(|cause| Unmeasured(format!("its result is unusable: {cause}")).into());
            }
            Event::Reply(Reply::Failed(cause)) => bail!(Unmeasured(cause)),
            Event::Reply(_) => bail!(Unmeasured("the subject garbled the worker's messages".to_owned())),
            Event::Ended(end) => {
                bail!(Unmeasured(format!("the subject failed as it was measured: {}", end.detail)))
            }
        }
    }
    bail!(Error::Interrupted)
}

impl std::fmt::Display for Unmeasured {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Unmeasured {}

/// Sets a measurement that couldn't be made apart from an error.
pub fn measured<T>(result: Result<T>) -> Result<Result<T, String>> {
    match result {
        Err(error) if error.is::<Unmeasured>() => Ok(Err(error.to_string())),
        other => other.map(Ok),
    }
}
