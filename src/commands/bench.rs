//! `dissent bench`.

use anyhow::{Context, Result};
use dissent_bench::command::{self, Options};
use dissent_results::{Product, Report};
use dissent_subjects::write_atomically;

use crate::cli::Bench;

pub fn run(arguments: &Bench, report: &mut Report) -> Result<()> {
    let options = Options {
        primitives: &arguments.primitives,
        subjects: arguments.subjects.choice(),
        operation: arguments.operation.as_deref(),
        sizes: &arguments.sizes,
        batches: &arguments.batches,
        study: arguments.study.as_deref(),
        counts_instructions: !arguments.no_instructions,
        is_for_sp1: arguments.target.is_some(),
        history: arguments.history.as_deref(),
        time: arguments.time,
        seed: arguments.seed.unwrap_or_else(|| fastrand::u32(..).into()),
        denies_cost: arguments.deny.is_some(),
        out: &arguments.common.out,
    };
    let ended = command::run(arguments.common.trust.open(report)?, &options, report);
    // What was measured before an error is still written.
    if let (Some(file), Some(Product::Benchmark(benchmark))) = (&arguments.csv, &report.product)
        && report.comparisons > 0
    {
        let csv = match options.is_for_sp1 {
            true => dissent_render::csv::render_cycles(&benchmark.cycles)?,
            false => dissent_render::csv::render(&benchmark.measurements)?,
        };
        return ended.and(write_atomically(file, &csv).context("can't write the CSV"));
    }
    ended
}
