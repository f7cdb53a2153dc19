//! `dissent fuzz`.

use std::time::Duration;

use anyhow::{Result, anyhow};
use dissent_engine::campaign::{Budget, Campaign, FLAVOURS, Lineup};
use dissent_engine::output::Output;
use dissent_engine::shard;
use dissent_engine::vectors::{self, Import};
use dissent_oracles::{Input, Spec};
use dissent_results::{Report, View};
use dissent_subjects::process::interrupted;
use dissent_subjects::write_atomically;

use crate::cli::Fuzz;

/// For each primitive or family that is named, unless `--time` is given.
const DEFAULT_TIME: Duration = Duration::from_secs(30);

pub fn run(arguments: &Fuzz, report: &mut Report) -> Result<()> {
    let session = arguments.common.trust.open(report)?;
    let choice = arguments.subjects.choice().with_peers(arguments.peers);
    let primitives = choice.primitives(&session.libraries, &arguments.primitives)?;
    let operations = primitives.iter().map(|primitive| {
        arguments.operation.as_ref().map(|name| Input::operation(primitive.spec(), name)).transpose()
    });
    let operations = operations.collect::<Result<Vec<_>, _>>()?;
    let profiles = primitives
        .iter()
        .map(|primitive| arguments.profile.as_ref().map(|name| profile(primitive.spec(), name)).transpose());
    let profiles = profiles.collect::<Result<Vec<_>>>()?;

    choice.check(
        &session,
        &primitives.iter().map(|primitive| primitive.spec().name.as_str()).collect::<Vec<_>>(),
    )?;
    let imports =
        arguments.import.iter().map(|path| Import::read(path, &primitives)).collect::<Result<Vec<_>>>()?;
    let output = Output::open(&arguments.common.out, report)?;
    let seed = shard::begin(arguments.shard, arguments.search.seed(), &output, report);
    (report.view, report.seed) = (View::Table, Some(seed));

    // Everything is built first, so that a mistake doesn't wait behind a long search.
    let mut lineups = Vec::new();
    for ((&primitive, profile), operation) in primitives.iter().zip(profiles).zip(operations) {
        let mut subjects = choice.build(&session, &primitive.spec().name, &FLAVOURS, report)?;
        // With no model, two libraries have nothing in common, and each is searched alone.
        while let Some(first) = subjects.first().map(|subject| subject.library.name.clone()) {
            let together = subjects.extract_if(.., |subject| {
                !primitive.spec().rules.is_empty() || subject.library.name == first
            });
            lineups.push((Lineup::new(&session, primitive, profile, together.collect()), operation));
        }
    }
    let each =
        DEFAULT_TIME * arguments.primitives.len().min(primitives.len()) as u32 / primitives.len() as u32;
    let budget = arguments.search.budget(each, lineups.len(), seed);
    let mut exported = String::new();
    for (lineup, operation) in lineups.iter().take_while(|_| !interrupted()) {
        let extra_inputs = imports.iter().flat_map(|import| import.inputs(lineup.judge.primitive)).collect();
        let campaign = Campaign::run(
            lineup,
            Budget { operation: *operation, extra_inputs, ..budget.clone() },
            Vec::new(),
            &output,
            report,
        )?;
        imports.iter().try_for_each(|import| import.check(lineup, &output, report))?;
        if let Some(file) = &arguments.export {
            exported += &vectors::export(lineup, campaign.cases());
            write_atomically(file, exported.as_bytes())?;
        }
    }
    Ok(())
}

pub fn profile(spec: &Spec, name: &str) -> Result<usize> {
    let known: Vec<&str> =
        spec.rules.iter().filter(|rule| rule.is_profile).map(|rule| rule.name.as_str()).collect();
    spec.rule(name).filter(|_| known.contains(&name)).ok_or_else(|| match known.is_empty() {
        true => anyhow!("{} has no profiles; leave out --profile", spec.name),
        false => anyhow!("unknown profile `{name}` of {}; choose from: {}", spec.name, known.join(", ")),
    })
}
