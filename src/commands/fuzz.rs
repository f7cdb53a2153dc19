//! `dissent fuzz`.

use anyhow::Result;
use dissent_engine::fuzz::Fuzz;
use dissent_results::Report;

use crate::cli;

pub fn run(arguments: &cli::Fuzz, report: &mut Report) -> Result<()> {
    let fuzz = Fuzz {
        primitives: &arguments.primitives,
        choice: arguments.subjects.choice().with_peers(arguments.peers),
        operation: arguments.operation.as_deref(),
        profile: arguments.profile.as_deref(),
        imports: &arguments.import,
        export: arguments.export.as_deref(),
        shard: arguments.shard,
        search: arguments.search.options(),
        out: &arguments.common.out,
    };
    fuzz.run(&arguments.common.trust.open(report)?, report)
}
