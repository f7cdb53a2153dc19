//! `dissent accept`.

use anyhow::Result;
use dissent_audit::Chosen;
use dissent_results::Report;

use crate::cli::Accept;

pub fn run(arguments: &Accept, report: &mut Report) -> Result<()> {
    let chosen = Chosen { out: &arguments.out, names: &arguments.findings, packages: &arguments.packages };
    dissent_audit::accept(&chosen, &arguments.reason, arguments.until, report)
}
