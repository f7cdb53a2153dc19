//! Closes the units of a search of programs, by the functions that it really called.

use std::collections::{BTreeMap, BTreeSet};

use dissent_oracles::Status;
use dissent_oracles::calls::{Interface, Purpose, Restraint};
use dissent_results::{End, Fault, Report, Skip, Step};

use super::hazards::Hazards;
use crate::campaign::runner::Runner;
use crate::worker::Tally;

/// Sides that die by chance do so equally often, so this many on the new side alone is no chance.
const TELLING_DEATHS: u32 = 8;

/// The crate's own functions, by name.
#[derive(Default)]
pub struct Called {
    pub counts: BTreeMap<String, u64>,
    /// The old side disagrees with itself on some calls of these.
    pub varying: BTreeSet<String>,
}

impl Called {
    /// `tally` counts by function.
    pub fn of(interface: &Interface, tally: &Tally) -> Self {
        let mut called = Called::default();
        for (&(_, at), counts) in &tally.counts {
            let Some(function) = interface.functions.get(usize::from(at)) else { continue };
            if counts.answered() > 0 && function.purpose == Purpose::Tested {
                let count = called.counts.entry(function.name.clone()).or_default();
                *count = count.saturating_add(counts.answered());
            }
            called.varying.extend((counts.withheld() > 0).then(|| function.name.clone()));
        }
        called
    }
}

pub fn close(
    runner: &dyn Runner,
    interface: &Interface,
    tally: &Tally,
    hazards: &Hazards,
    varying: BTreeSet<String>,
    report: &mut Report,
) {
    let subject = runner.judge().roles.len() - 1;
    let unit = runner.unit(Step::Search, subject);
    let end = if tally.comparisons == 0 {
        End::Failed(Fault::NoComparison)
    } else {
        End::Ran { covered: tally.comparisons }
    };
    report.ledger.close(&unit, end);

    let restraints = hazards.restraints(interface);
    let set_aside = interface.functions.iter().zip(restraints).filter(|(_, it)| *it == Restraint::SetAside);
    let set_aside: BTreeSet<String> = set_aside.map(|(function, _)| function.name.clone()).collect();
    if interface.is_adapter {
        for name in interface.tested_names() {
            let own = (0..).zip(&interface.functions).filter(|(_, function)| function.name == name);
            let accepted: u64 = own.map(|(at, _)| tally.of(subject, at).accepted()).sum();
            let end = match accepted {
                _ if set_aside.contains(name) => End::Failed(Fault::SetAside),
                0 => End::Failed(Fault::NeverAccepted),
                covered => End::Ran { covered },
            };
            report.ledger.close(&unit.clone().part(name), end);
        }
    } else if !set_aside.is_empty() {
        report.ledger.skip(
            &unit.clone().part("some calls"),
            Skip::SetAside { functions: set_aside.into_iter().collect() },
        );
    }
    if !varying.is_empty() {
        report.ledger.skip(
            &unit.clone().part("some answers"),
            Skip::VaryingCalls { functions: varying.into_iter().collect() },
        );
    }
    let deaths = runner.unit(Step::Lead, subject).part("crash");
    match hazards.passing_deaths {
        [0, 0] => {}
        [0, new] if new >= TELLING_DEATHS => {
            report.ledger.fail(&deaths, Fault::Unconfirmed { observed: Status::Crash })
        }
        _ => report.ledger.skip(&deaths, Skip::ByChance),
    }
}
