//! Stands in for `traps` on a machine that has none. The parent asks for none there.

use anyhow::{Result, bail};
use dissent_subjects::Callable;

use super::division::Division;

const WHY: &str = "breakpoints need Linux on x86-64";

pub fn watch_divisions(_: &Callable, _: &[Division]) -> Result<()> {
    bail!(WHY)
}

pub fn reached_blocks(_: &Callable, _: Vec<u64>, _: impl FnOnce()) -> Result<Vec<u64>> {
    bail!(WHY)
}

pub fn count_steps(_: u64, _: impl FnOnce()) -> Result<Option<u64>> {
    bail!(WHY)
}
