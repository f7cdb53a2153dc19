//! The steps of `dissent leak --target`.

use std::time::Instant;

use anyhow::{Result, ensure};
use dissent_results::{Disposition, Event, Fault, Report, SecretTest, Step, Unit};
use dissent_subjects::Processor;

use super::leaks::{self, Effort};
use crate::campaign::Lineup;
use crate::output::Output;
use crate::subject::{Choice, guests};
use crate::timing::target::Target;
use crate::timing::unmeasured::measured;

pub struct Request<'a> {
    pub choice: &'a Choice<'a>,
    pub processors: &'a [Processor],
    /// Its time is for all the tests together, if `is_time_shared`.
    pub effort: Effort,
    pub is_time_shared: bool,
}

pub fn ensure_traceable(processors: &[Processor]) -> Result<()> {
    for processor in processors {
        ensure!(
            processor.can_be_traced(),
            "{processor} can't be tested for leaks, since an engine compiles it again; compare its answers with `dissent fuzz --target {processor}`"
        );
    }
    Ok(())
}

/// `hosts` needn't be built. With each come the positions of the secrets to test.
pub fn run(
    hosts: &[Lineup],
    secrets: &[Vec<usize>],
    request: &Request,
    output: &Output,
    report: &mut Report,
) -> Result<()> {
    let mut lineups = Vec::new();
    for (host, secrets) in hosts.iter().zip(secrets) {
        let (session, primitive) = (host.session, host.judge.primitive);
        for &processor in request.processors {
            let built = guests::of_choice(
                session,
                request.choice,
                &host.subjects,
                &host.spec().name,
                processor,
                report,
            )?;
            lineups.push((
                Lineup::new(session, primitive, None, built.into_iter().flatten().collect()),
                secrets,
            ));
        }
    }
    let mut targets = Vec::new();
    for (lineup, secrets) in &lineups {
        for subject in 0..lineup.subjects.len() {
            let guest = lineup.guest(subject)?;
            let own = secrets.iter().map(|&secret| Target { lineup, subject, secret });
            targets.extend(own.filter(|target| guest.offers(target.declared().operation, 0)));
        }
    }
    if targets.is_empty() {
        report.ledger.fail(&Unit::new(Step::Trace), Fault::NoSecretOffered);
    }
    targets.iter().for_each(|target| report.ledger.plan(&target.unit(Step::Trace)));

    let parts = if request.is_time_shared { targets.len().max(1) } else { 1 };
    let (effort, started) =
        (Effort { time: request.effort.time / parts as u32, ..request.effort }, Instant::now());
    let ended =
        targets.into_iter().try_for_each(|target| test(target, effort, request.choice, output, report));
    report.seconds = started.elapsed().as_secs_f64();
    ended
}

fn test(target: Target, effort: Effort, choice: &Choice, output: &Output, report: &mut Report) -> Result<()> {
    let (Target { lineup, subject, .. }, unit) = (target, target.unit(Step::Trace));
    lineup
        .session
        .reporter
        .event(Event::Tracing { what: &format!("{} {}", target.label(), target.operation()) });
    let traces = measured(leaks::examine(target, effort))?;
    report
        .leaks
        .get_or_insert_default()
        .push(SecretTest { traces: traces.clone().ok(), ..target.untested() });
    let traces = match traces {
        Ok(traces) => traces,
        Err(why) => {
            report.ledger.fail(&unit, why.fault());
            return Ok(());
        }
    };
    report.ledger.ran(&unit, traces.secrets as u64);
    report.comparisons += traces.secrets as u64 - 1;
    if let Some(mut finding) = leaks::finding(target, traces.sites) {
        // The control leaks on purpose. Only one that was named fails.
        if lineup.subjects[subject].library.is_control && choice.named.is_empty() {
            (finding.status, finding.fails) = (Disposition::Known, false);
        }
        output.record(lineup.session, finding, lineup.reproduction(subject), report)?;
    }
    Ok(())
}
