//! A subject for another processor, behind the probes.

use std::time::Duration;

use anyhow::{Result, bail};
use dissent_oracles::{Case, Outcome, Status};
use dissent_subjects::{Guest, GuestProcess};

use super::probes::Process;
use crate::worker::protocol::{Stress, Stressed};

/// A call that takes longer under an emulator is a hang.
pub const GUEST_PATIENCE: Duration = Duration::from_secs(30);

pub struct Emulated {
    guest: Guest,
    /// It is started again after a panic, which ends it.
    process: Option<GuestProcess>,
}

impl Emulated {
    pub fn new(guest: Guest) -> Self {
        Emulated { guest, process: None }
    }
}

impl Process for Emulated {
    fn offers(&mut self, operation: u16, route: u16) -> Result<bool> {
        Ok(self.guest.offers(operation, route))
    }

    fn call(&mut self, case: &Case, patience: Duration) -> Result<Outcome> {
        let Some(call) = self.guest.call_for(case) else { return Ok(Status::Unsupported.into()) };
        let mut process = self.process.take().map_or_else(|| self.guest.start(None), Ok)?;
        let outcome = process.call(&call, patience);
        self.process = Some(process).filter(|_| !outcome.status.is_failure());
        Ok(outcome)
    }

    fn stress(&mut self, _stress: &Stress, _patience: Duration) -> Result<Stressed> {
        bail!("threads and calls by the thousand are tried only on this machine's own processor")
    }

    /// The emulator's time says nothing of the processor's.
    fn longest_call(&self) -> Duration {
        Duration::ZERO
    }
}
