//! `dissent gate`.

use std::time::Duration;

use anyhow::Result;
use dissent_audit::gate::{self, Options};
use dissent_bench::gate::GateCosts;
use dissent_engine::campaign::Lineup;
use dissent_engine::output::Output;
use dissent_results::Report;

use crate::cli::Gate;

pub fn run(arguments: &Gate, report: &mut Report) -> Result<()> {
    let mut session = arguments.common.trust.open(report)?;
    dissent_audit::write_harnesses(&mut session, &[])?;
    let costs = GateCosts::open(&session, arguments.history.as_deref(), arguments.deny.is_some())?;
    let options =
        Options { search: arguments.search.options(), shard: arguments.shard, out: &arguments.common.out };
    gate::run(&session, &options, &mut Costs(costs), report)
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
