//! Systems without Landlock and seccomp. Everything refuses.

use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::process::Command;

use super::access::{Access, Surroundings};
use super::effect::Effect;
use crate::Error;
use crate::process::Output;

pub fn level() -> Result<String, Error> {
    Err(Error::NoConfinement(format!("{} has no Landlock", std::env::consts::OS)))
}

pub fn build(_command: &mut Command, _access: &Access) -> Result<(), Error> {
    level().map(drop)
}

pub fn run_watched(
    _command: Command,
    _access: &Access,
    _surroundings: &Surroundings,
) -> Result<(Output, Vec<Effect>), Error> {
    Err(level().unwrap_err())
}

pub fn close_inherited(_command: &mut Command) {}

pub fn enter(_access: &Access) -> Result<OwnedFd, Error> {
    Err(level().unwrap_err())
}

pub fn watch(
    _listener: OwnedFd,
    _libraries: &[PathBuf],
    _in_subject: impl Fn(u32) -> bool,
    _report: impl FnMut(Effect),
) {
}
