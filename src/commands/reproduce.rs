//! `dissent reproduce`.

use std::ffi::OsStr;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use dissent_audit::reproduce;
use dissent_engine::advisory::Advisory;
use dissent_engine::advisory_db;
use dissent_results::Report;

use crate::cli::Reproduce;

pub fn run(Reproduce { advisory, common }: &Reproduce, report: &mut Report) -> Result<()> {
    let open = |report: &mut Report| common.trust.open(report);
    let session = open(report)?;
    let file = Path::new(advisory);
    match file.extension().and_then(OsStr::to_str) {
        Some("toml") => return reproduce::recorded(&session, &Advisory::read(file)?, &common.out, report),
        Some("md") => {
            return reproduce::by_fix(session, &open, &advisory_db::read(file)?, &common.out, report);
        }
        _ => {
            ensure!(!file.is_file(), "name an advisory's file `*.toml`, or `*.md` if it is in RustSec's form")
        }
    }
    let unknown = match Advisory::named(advisory) {
        Ok(ours) => return reproduce::recorded(&session, ours, &common.out, report),
        Err(unknown) => unknown,
    };
    let Some(database) = &session.advisory_db else {
        bail!("{unknown}. For any other, give --advisory-db a checkout of the RustSec database")
    };
    let Some(found) = database.named(advisory)? else {
        bail!("{unknown}; or one that the RustSec database has")
    };
    reproduce::by_fix(session, &open, &found, &common.out, report)
}
