//! `dissent accept`.

use anyhow::Result;
use dissent_engine::output::Output;
use dissent_results::Report;

use crate::cli::Accept;

pub fn run(arguments: &Accept, report: &mut Report) -> Result<()> {
    let file = Output::locate(&arguments.out, &arguments.finding)?;
    dissent_audit::accept(&file, &arguments.reason, arguments.until, report)
}
