//! The steps of `dissent leak`.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use dissent_oracles::{Input, Primitive};
use dissent_results::{Disposition, End, Event, Fault, Report, SecretTest, SizeLevel, Step, Unit, View};
use dissent_subjects::{Flavour, Processor};

use super::clock::{CSV_HEADER, Clock, Limits};
use super::leak::{self, DEFAULT_TIME, Examined, Settings};
use super::target::Target;
use super::unmeasured::Unmeasured;
use super::{taint, trace, valgrind};
use crate::campaign::Lineup;
use crate::output::Output;
use crate::session::Session;
use crate::subject::{Choice, guests};

pub struct Options<'a> {
    /// A primitive or a family.
    pub primitive: &'a str,
    pub operation: Option<&'a str>,
    pub choice: Choice<'a>,
    pub by_timing: bool,
    pub by_taint: bool,
    pub size_levels: Vec<SizeLevel>,
    /// If there are any, their traces take the place of this machine's clock and taint.
    pub processors: &'a [Processor],
    /// For all the tests together.
    pub time: Option<Duration>,
    /// For each test.
    pub pairs: Option<u64>,
    pub seed: u64,
    pub csv: Option<&'a Path>,
    pub out: &'a Path,
}

pub fn run(session: &Session, options: &Options, report: &mut Report) -> Result<()> {
    ensure!(options.by_timing || valgrind::is_installed(), "{}", Unmeasured::NoValgrind);
    if !options.size_levels.is_empty() {
        ensure!(options.by_taint, "--opt-level is for divisions, which --method timing doesn't look for");
        taint::ensure_sees_divisions()?;
    }
    let choice = &options.choice;
    let primitives = choice.primitives(&session.libraries, &[options.primitive.to_owned()])?;
    let secrets = primitives.iter().map(|&primitive| secrets(primitive, options.operation));
    let secrets = secrets.collect::<Result<Vec<_>>>()?;
    let names: Vec<&str> = primitives.iter().map(|primitive| primitive.spec().name.as_str()).collect();
    choice.check(session, &names)?;
    trace::command::ensure_traceable(options.processors)?;
    guests::equip_all(session, options.processors)?;
    let output = Output::open(options.out, report)?;
    let mut csv = options.csv.map(create_csv).transpose()?;

    let flavours: &[Flavour] = if options.processors.is_empty() { &[Flavour::Plain] } else { &[] };
    let mut lineups = Vec::new();
    for primitive in primitives {
        let subjects = choice.build(session, &primitive.spec().name, flavours, report)?;
        lineups.push(Lineup::new(session, primitive, None, subjects));
    }
    (report.view, report.seed, report.leaks) = (View::Full, Some(options.seed), Some(Vec::new()));
    if !options.processors.is_empty() {
        return trace::command::run(&lineups, &secrets, &tracing(options), &output, report);
    }
    let mut targets = Vec::new();
    for (lineup, secrets) in lineups.iter().zip(&secrets) {
        targets.extend(offered(lineup, secrets)?);
    }
    if targets.is_empty() {
        report.ledger.fail(&Unit::new(Step::Leak).primitive(options.primitive), Fault::NoSecretOffered);
    }
    if !options.by_timing && !targets.is_empty() && targets.iter().all(|it| it.declared().is_computed()) {
        report
            .ledger
            .fail(&Unit::new(Step::Taint).primitive(options.primitive), Unmeasured::ComputedSecret.fault());
    }
    let settings = settings(options, &targets);
    for &target in &targets {
        settings.plan(target, &mut report.ledger);
    }

    let started = Instant::now();
    let ended = targets.into_iter().try_for_each(|target| {
        session.reporter.event(Event::Timing { what: &format!("{} {}", target.label(), target.operation()) });
        let samples = csv.as_mut().map(|csv| csv as &mut dyn Write);
        let examined = leak::examine(target.lineup, target.subject, target.secret, &settings, samples)?;
        record(target, examined, options, &output, report)
    });
    report.seconds = started.elapsed().as_secs_f64();
    csv.iter_mut().try_for_each(Write::flush).context("can't write the samples")?;
    ended
}

fn record(
    target: Target,
    examined: Examined,
    options: &Options,
    output: &Output,
    report: &mut Report,
) -> Result<()> {
    // The measurement is all that was asked for, so even noise leaves the run incomplete.
    examined.close(target, |why| End::Failed(why.fault()), report);
    report.comparisons += examined.clock.as_ref().map_or(1, |clock| clock.pairs);
    report.leaks.get_or_insert_default().push(SecretTest {
        timing: examined.clock.as_ref().map(Clock::result),
        taint_failed: matches!(&examined.taint, Some(Err(why)) if why.end().fails()),
        taint: examined.taint.and_then(Result::ok),
        ..target.untested()
    });

    // The control leaks on purpose, to show what a leak looks like. Only one that was named fails.
    let Target { lineup, subject, .. } = target;
    let is_control = lineup.subjects[subject].library.is_control && options.choice.named.is_empty();
    match examined.finding.or(examined.listed) {
        Some(mut finding) => {
            if is_control {
                (finding.status, finding.fails) = (Disposition::Known, false);
            }
            output.record(lineup.session, finding, lineup.reproduction(subject), report)?;
        }
        None if is_control => {
            let step = if options.by_timing { Step::Leak } else { Step::Taint };
            report.ledger.fail(&target.unit(step), Fault::ControlUnseen);
        }
        None => {}
    }
    Ok(())
}

fn tracing<'a>(options: &'a Options) -> trace::command::Request<'a> {
    let usual = trace::Effort::usual(options.seed);
    let effort = trace::Effort {
        random_secrets: options.pairs.map_or(usual.random_secrets, |count| count as usize),
        time: options.time.unwrap_or(if options.pairs.is_some() { Duration::ZERO } else { DEFAULT_TIME }),
        ..usual
    };
    let is_time_shared = options.time.is_some();
    trace::command::Request {
        choice: &options.choice,
        processors: options.processors,
        effort,
        is_time_shared,
    }
}

fn settings(options: &Options, targets: &[Target]) -> Settings {
    let tests = targets.iter().map(Target::tests).sum::<u32>().max(1);
    let time = match (options.time, options.pairs) {
        (Some(time), _) => time / tests,
        (None, Some(_)) => Duration::from_secs(u32::MAX.into()),
        (None, None) => DEFAULT_TIME,
    };
    let limits = Limits { time, pairs: options.pairs.unwrap_or(u64::MAX), tests, seed: options.seed };
    let usual = Settings::usual(options.seed);
    let rounds_if_computed = if options.time.is_some() { &[1] } else { usual.rounds_if_computed };
    Settings {
        by_timing: options.by_timing,
        by_taint: options.by_taint,
        limits,
        size_levels: options.size_levels.clone(),
        only_divisions: false,
        rounds_if_computed,
    }
}

/// Each of these secrets, in each subject that offers its operation.
fn offered<'a>(lineup: &'a Lineup, secrets: &[usize]) -> Result<Vec<Target<'a>>> {
    let (mut probes, mut targets) = (lineup.probes(Flavour::Plain), Vec::new());
    for subject in lineup.accused() {
        targets.extend(secrets.iter().map(|&secret| Target { lineup, subject, secret }));
    }
    targets.retain(|target| probes.offers(target.subject, target.declared().operation, 0));
    probes.check()?;
    Ok(targets)
}

fn create_csv(path: &Path) -> Result<BufWriter<File>> {
    let mut csv =
        BufWriter::new(File::create(path).with_context(|| format!("can't write {}", path.display()))?);
    writeln!(csv, "{CSV_HEADER}")?;
    Ok(csv)
}

/// The positions of the secrets to test.
fn secrets(primitive: &dyn Primitive, operation: Option<&str>) -> Result<Vec<usize>> {
    let (spec, all) = (primitive.spec(), primitive.secrets());
    let operation = operation.map(|name| Input::operation(spec, name)).transpose()?;
    let secrets: Vec<usize> =
        (0..all.len()).filter(|&at| operation.is_none_or(|wanted| all[at].operation == wanted)).collect();
    let with_secrets: Vec<&str> =
        all.iter().map(|secret| spec.operations[usize::from(secret.operation)].name.as_str()).collect();
    ensure!(
        !secrets.is_empty(),
        "that operation has no secret to leak; choose from: {}",
        with_secrets.join(", ")
    );
    Ok(secrets)
}
