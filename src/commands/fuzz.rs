//! `dissent fuzz`.

use anyhow::Result;
use dissent_engine::config::BYTES;
use dissent_engine::fuzz::Fuzz;
use dissent_oracles::calls;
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
        processors: &arguments.targets,
        shard: arguments.shard,
        search: arguments.search.options(),
        out: &arguments.common.out,
    };
    let mut session = arguments.common.trust.open(report)?;
    if fuzz.primitives.iter().any(|name| [BYTES, calls::NAME].contains(&name.as_str())) {
        dissent_audit::write_harnesses(&mut session, fuzz.choice.named)?;
    }
    fuzz.run(&session, report)
}
