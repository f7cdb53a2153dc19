//! `dissent worst`.

use std::time::Duration;

use anyhow::Result;
use dissent_engine::campaign::Lineup;
use dissent_engine::output::Output;
use dissent_engine::subject;
use dissent_engine::timing::{Unmeasured, worst};
use dissent_oracles::Input;
use dissent_results::Event;
use dissent_results::{Report, View, nanoseconds, thousands};
use dissent_subjects::Flavour;
use serde_json::json;

use crate::cli::Worst;

/// For each subject, unless `--time` is given.
const DEFAULT_TIME: Duration = Duration::from_secs(10);

pub fn run(arguments: &Worst, report: &mut Report) -> Result<()> {
    let primitive = subject::primitive(&arguments.primitive)?;
    let operation = Input::operation(primitive.spec(), &arguments.operation)?;
    let session = arguments.common.trust.open(report)?;
    let choice = arguments.subjects.choice();
    choice.check(&session, &[&primitive.spec().name])?;
    let output = Output::open(&arguments.common.out, report)?;
    let subjects = choice.build(
        &session,
        &primitive.spec().name,
        &[Flavour::Guided, Flavour::Plain, Flavour::Reach],
        report,
    )?;
    let budget = arguments.search.budget(DEFAULT_TIME, subjects.len(), arguments.search.seed());
    (report.view, report.seed) = (View::Full, Some(budget.seed));

    let (mut results, started) = (Vec::new(), std::time::Instant::now());
    for subject in subjects {
        let (label, lineup) = (subject.label.clone(), Lineup::new(&session, primitive, None, vec![subject]));
        let mut probes = lineup.probes(Flavour::Plain);
        if !probes.offers(0, operation, 0) {
            probes.check()?;
            report.untested(label, "it doesn't offer the operation", !arguments.subjects.named.is_empty());
            continue;
        }
        session.reporter.event(Event::SearchingForWorst { subject: &label });
        let size = arguments.size as usize;
        let found =
            match worst::explore(&lineup, operation, size, budget.clone(), arguments.deadline, &output) {
                Err(error) if error.is::<Unmeasured>() => {
                    report.gap(label, error);
                    continue;
                }
                other => other?,
            };
        let titles =
            [&label, "instructions", "warm: median", "99%", "worst", "evicted: median", "99%", "worst"];
        let row = |set: &worst::Set| {
            let times = [set.latency.warm, set.latency.evicted]
                .into_iter()
                .flat_map(|times| [times.median_ns, times.p99_ns, times.worst_ns]);
            [format!("  {}", set.name), set.instructions.map_or_else(|| "-".to_owned(), thousands)]
                .into_iter()
                .chain(times.map(nanoseconds))
                .collect()
        };
        report.page.columns(
            0,
            &[titles.map(String::from).to_vec()]
                .into_iter()
                .chain(found.sets.iter().map(row))
                .collect::<Vec<_>>(),
        );
        report.page.gap();
        found.uncounted.iter().for_each(|why| report.aside("instruction counts", why));
        report.comparisons += found.runs;
        results.push(json!({ "subject": label, "size_bytes": arguments.size, "sets": found.sets }));
        output.record(&session, found.finding, lineup.reproduction(0), report)?;
    }
    if results.is_empty() {
        report.gap(&arguments.operation, "no subject was measured");
    }
    report.seconds = started.elapsed().as_secs_f64();
    report.detail("worst", results);
    Ok(())
}
