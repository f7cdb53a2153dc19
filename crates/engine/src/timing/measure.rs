//! Asks a worker for one measurement.

use std::time::Duration;

use anyhow::{Result, bail};
use dissent_subjects::process::interrupted;
use dissent_subjects::{Error, Flavour};
use dissent_timing::leak::Pair;
use serde::de::DeserializeOwned;

use super::unmeasured::Unmeasured;
pub use super::unmeasured::measured;
use crate::campaign::Lineup;
use crate::worker::protocol::Reply;
use crate::worker::{Event, Request, Timed, Worker};

/// Valgrind is some fifty times slower than the machine.
const PATIENCE: Duration = Duration::from_secs(60);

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
                    .map_err(|cause| Unmeasured::Broken(format!("its result is unusable: {cause}")).into());
            }
            Event::Reply(Reply::Failed(cause)) => bail!(Unmeasured::Broken(cause)),
            Event::Reply(_) => bail!(Unmeasured::Garbled),
            Event::Ended(end) => {
                bail!(Unmeasured::Crashed(end.detail))
            }
        }
    }
    bail!(Error::Interrupted)
}
