//! `dissent gate`.

use std::time::Duration;

use anyhow::Result;
use dissent_audit::gate::{self, Options};
use dissent_bench::gate::GateCosts;
use dissent_engine::campaign::Lineup;
use dissent_engine::output::Output;
use dissent_oracles::Kind;
use dissent_results::Report;

use crate::cli::Gate;

pub fn run(arguments: &Gate, report: &mut Report) -> Result<()> {
    let mut session = arguments.common.trust.open(report)?;
    let project = &arguments.project;
    session.choose(&project.options());
    let (search, out) = (arguments.search.options(), &arguments.common.out);
    let options = Options { search, shard: arguments.shard, out, narrowing: project.narrowing() };
    if project.plan {
        return gate::plan(&session, &options, report);
    }
    dissent_audit::write_harnesses(&mut session, &[])?;
    let costs = GateCosts::open(&session, arguments.history.as_deref(), arguments.deny.is_some())?;
    gate::run(&session, &options, &mut Costs(costs), report)?;
    let denied = arguments.deny.is_some().then_some(Kind::Cost);
    report.allow(&session.config.allow, &arguments.allowing.allow, denied.as_slice());
    Ok(())
}

/// Joins two crates that don't know each other.
struct Costs(GateCosts);

impl gate::Costs for Costs {
    fn measure(
        &mut self,
        lineup: &Lineup,
        offering: &[Vec<usize>],
        time: Duration,
        output: &Output,
        report: &mut Report,
    ) -> Result<()> {
        self.0.measure(lineup, offering, time, output, report)
    }

    fn finish(&mut self, lineups: &[Lineup], output: &Output, report: &mut Report) -> Result<()> {
        self.0.finish(lineups, output, report)
    }
}
