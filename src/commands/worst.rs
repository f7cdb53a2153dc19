//! `dissent worst`.

use anyhow::Result;
use dissent_engine::timing::worst_command::{self, Options};
use dissent_results::Report;

use crate::cli::Worst;

pub fn run(arguments: &Worst, report: &mut Report) -> Result<()> {
    let options = Options {
        primitive: &arguments.primitive,
        operation: &arguments.operation,
        choice: arguments.subjects.choice(),
        size_bytes: arguments.size as usize,
        deadline: arguments.deadline,
        search: arguments.search.options(),
        out: &arguments.common.out,
    };
    worst_command::run(&arguments.common.trust.open(report)?, &options, report)
}
