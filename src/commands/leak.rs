//! `dissent leak`.

use anyhow::Result;
use dissent_engine::timing::leak_command::{self, Options};
use dissent_results::Report;

use crate::cli::{Leak, Method};

pub fn run(arguments: &Leak, report: &mut Report) -> Result<()> {
    let options = Options {
        primitive: &arguments.primitive,
        operation: arguments.operation.as_deref(),
        choice: arguments.subjects.choice(),
        by_timing: arguments.method != Some(Method::Taint),
        by_taint: arguments.method != Some(Method::Timing),
        size_levels: arguments.opt_level.clone(),
        processors: &arguments.targets,
        time: arguments.time,
        pairs: arguments.runs,
        seed: arguments.seed.unwrap_or_else(|| fastrand::u32(..).into()),
        csv: arguments.csv.as_deref(),
        out: &arguments.common.out,
    };
    leak_command::run(&arguments.common.trust.open(report)?, &options, report)
}
