//! `dissent reproduce`.

use anyhow::{Result, bail};
use dissent_audit::{reproduce, reproduce_any};
use dissent_engine::catalogue::Advisory;
use dissent_results::Report;

use crate::cli::Reproduce;

pub fn run(Reproduce { advisory, common }: &Reproduce, report: &mut Report) -> Result<()> {
    let session = common.trust.open(report)?;
    let unknown = match Advisory::named(advisory) {
        Ok(ours) => return reproduce::run(&session, ours, &common.out, report),
        Err(unknown) => unknown,
    };
    let Some(database) = &session.advisory_db else {
        bail!("{unknown}. For any other, give --advisory-db a checkout of the RustSec database")
    };
    let Some(found) = database.named(advisory)? else {
        bail!("{unknown}; or one that the RustSec database has")
    };
    reproduce_any::run(session, &found, &common.out, report)
}
