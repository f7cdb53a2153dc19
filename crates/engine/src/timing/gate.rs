//! The leak step of a gate.

use std::time::Duration;

use anyhow::Result;
use dissent_results::{Event, Report};
use dissent_subjects::Library;
use dissent_subjects::process::interrupted;

use super::leak::{self, AUDIT_LOOK, Settings};
use super::target::Target;
use super::unmeasured::Unmeasured;
use crate::campaign::Lineup;
use crate::output::Output;

const LEAST_LOOK: Duration = Duration::from_millis(100);

/// For each operation, the subjects that offer it.
pub fn offering(lineup: &Lineup) -> Result<Vec<Vec<usize>>> {
    let spec = lineup.spec();
    let mut probes = lineup.probes(dissent_subjects::Flavour::Plain);
    let mut offering = |operation: u16| {
        lineup.accused().filter(|&subject| probes.offers(subject, operation, 0)).collect::<Vec<_>>()
    };
    let offering: Vec<Vec<usize>> = (0..spec.operations.len() as u16).map(&mut offering).collect();
    probes.check()?;
    Ok(offering)
}

/// Looks for leaks in the libraries that are meant to have none. `time` is for these and for one
/// measurement of cost for each operation, and the result is the share of each.
pub fn gate_leaks(
    lineup: &Lineup,
    offering: &[Vec<usize>],
    time: Option<Duration>,
    seed: u64,
    output: &Output,
    report: &mut Report,
) -> Result<Duration> {
    let (spec, session, targets) = (lineup.spec(), lineup.session, targets(lineup, offering));
    let tests = targets.iter().map(Target::tests).sum::<u32>();
    let look = time.map_or(AUDIT_LOOK, |time| time / (tests + spec.operations.len() as u32)).max(LEAST_LOOK);
    let mut settings = Settings { rounds_if_computed: &[1], ..Settings::usual(seed) };
    (settings.limits.time, settings.limits.tests) = (look, tests);
    for &target in &targets {
        settings.plan(target, &mut report.ledger);
    }

    session.reporter.event(Event::Timing { what: &spec.name });
    for target in targets.into_iter().take_while(|_| !interrupted()) {
        let examined = leak::examine(lineup, target.subject, target.secret, &settings, None)?;
        // A noisy night is no reason to fail, but a crash or a tool that broke is.
        examined.close(target, Unmeasured::end, report);
        if let Some(finding) = examined.finding.or(examined.listed) {
            output.record(session, finding, lineup.reproduction(target.subject), report)?;
        }
    }
    Ok(look)
}

/// Each secret, in the first mode of each release that offers its operation.
fn targets<'a>(lineup: &'a Lineup, offering: &[Vec<usize>]) -> Vec<Target<'a>> {
    let mut targets = Vec::new();
    for (secret, declared) in lineup.judge.primitive.secrets().iter().enumerate() {
        let mut subjects = offering[usize::from(declared.operation)].clone();
        subjects.dedup_by_key(|at| (&lineup.subjects[*at].library.name, &lineup.subjects[*at].name.origin));
        // Whatever else it promises, a library that decrypts means to hide the plaintext.
        let is_meant =
            |library: &Library| library.constant_time || (library.is_built_in && declared.is_computed());
        subjects.retain(|&at| is_meant(&lineup.subjects[at].library));
        targets.extend(subjects.into_iter().map(|subject| Target { lineup, subject, secret }));
    }
    targets
}
