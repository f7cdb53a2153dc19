//! The leak and cost steps of an audit.

use anyhow::Result;
use dissent_results::{Event, Report, SizeLevel, Skip, Step};
use dissent_subjects::Flavour;
use dissent_subjects::process::interrupted;

use super::leak::{AUDIT_LOOK, Settings};
use super::target::{Target, operation_unit, primitive_unit};
use super::{cost, growth, size_levels};
use crate::campaign::Lineup;
use crate::options::TimingOptions;
use crate::output::Output;

/// Says that a primitive isn't timed, as others stand for it.
pub fn leave_out(lineup: &Lineup, report: &mut Report) {
    for step in [Step::Leak, Step::Cost] {
        let primitives = lineup.subjects[0].library.traits.typical.iter().map(ToString::to_string).collect();
        report.ledger.skip(&primitive_unit(lineup, step), Skip::CoveredBy { primitives });
    }
}

/// Each operation is timed in the first mode that offers it.
pub fn audit(
    lineup: &Lineup,
    options: &TimingOptions,
    seed: u64,
    output: &Output,
    report: &mut Report,
) -> Result<()> {
    let (session, operations) = (lineup.session, timed_operations(lineup)?);
    let mut targets = Vec::new();
    for (secret, declared) in lineup.judge.primitive.secrets().iter().enumerate() {
        let timed = operations.iter().find(|timed| timed.operation == declared.operation);
        if let Some(&TimedOperation { old, new, .. }) = timed.filter(|_| !declared.is_presumed) {
            let target = Target { lineup, subject: new, secret };
            Settings::usual(seed).plan(target, &mut report.ledger);
            targets.push((target, old));
        }
    }
    for timed in &operations {
        report.ledger.plan(&operation_unit(lineup, Step::Cost, timed.new, timed.operation));
    }

    session.reporter.event(Event::LookingForLeaks);
    let mut levels = options.size_levels.clone();
    if let Some((target, old)) = targets.first().filter(|_| options.is_profile_unknown)
        && size_levels::divisions_differ(&lineup.subjects[*old], &lineup.subjects[target.subject])
    {
        levels.push(SizeLevel::Z);
    }
    for (target, old) in targets.into_iter().take_while(|_| !interrupted()) {
        if let Some(finding) = growth::compare(target, old, AUDIT_LOOK, &levels, seed, report)? {
            output.record(session, finding, lineup.reproduction(target.subject), report)?;
        }
    }
    session.reporter.event(Event::ComparingCosts);
    let settings = cost::Settings { time: AUDIT_LOOK, threshold: options.threshold, seed };
    for TimedOperation { operation, old, new } in operations.into_iter().take_while(|_| !interrupted()) {
        for mut finding in cost::compare(lineup, [old, new], operation, &settings, report)? {
            finding.fails &= options.denies_cost;
            output.record(session, finding, lineup.reproduction(new), report)?;
        }
    }
    Ok(())
}

/// An operation, and the first pair of sides that both offer it.
struct TimedOperation {
    operation: u16,
    old: usize,
    new: usize,
}

fn timed_operations(lineup: &Lineup) -> Result<Vec<TimedOperation>> {
    let (mut probes, mut operations) = (lineup.probes(Flavour::Plain), Vec::new());
    for operation in 0..lineup.spec().operations.len() as u16 {
        let mut pairs = lineup.accused().filter_map(|new| Some([lineup.baseline(new)?, new]));
        if let Some([old, new]) =
            pairs.find(|sides| sides.iter().all(|&side| probes.offers(side, operation, 0)))
        {
            operations.push(TimedOperation { operation, old, new });
        }
    }
    probes.check()?;
    Ok(operations)
}
