//! `dissent bench`.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use dissent_bench as bench;
use dissent_bench::history::Recorder;
use dissent_bench::study::Study;
use dissent_bench::{BATCHES, Entrant, Point, SIZES, Settings, hints, table};
use dissent_engine::campaign::Lineup;
use dissent_engine::output::Output;
use dissent_engine::session::Session;
use dissent_engine::timing::measure::measured;
use dissent_oracles::{Input, PRIMITIVES};
use dissent_results::Event;
use dissent_results::printable;
use dissent_results::{Finding, Line, Measurement, Page, Report, View};
use dissent_subjects::process::interrupted;
use dissent_subjects::{Flavour, Library};
use dissent_timing::Interval;

use crate::cli::Bench;

/// For each operation, unless `--time` is given.
const DEFAULT_TIME: Duration = Duration::from_secs(2);
/// A busy spell on a shared machine can last for a second or two.
const LEAST_DEFAULT_TIME: Duration = Duration::from_secs(6);
const STUDY_TIME: Duration = Duration::from_secs(10);

pub fn run(arguments: &Bench, report: &mut Report) -> Result<()> {
    let mut session = arguments.common.trust.open(report)?;
    let seed = arguments.seed.unwrap_or_else(|| fastrand::u32(..).into());
    (report.view, report.seed) = (View::Full, Some(seed));
    let mut all = Vec::new();
    let ended = match &arguments.study {
        Some(name) => {
            session.libraries.extend_from_slice(Library::for_studies());
            study(&session, arguments, name, &mut all, report)
        }
        None => operations(&session, arguments, &mut all, report),
    };
    report.comparisons = all.len() as u64;
    report.detail("fits", Measurement::by_subject(&all).filter_map(Line::through).collect::<Vec<_>>());
    report.detail("measurements", &all);
    let csv = arguments.csv.iter().filter(|_| !all.is_empty()).try_for_each(|file| write_csv(&all, file));
    ended.and(csv)
}

fn operations(
    session: &Session,
    arguments: &Bench,
    all: &mut Vec<Measurement>,
    report: &mut Report,
) -> Result<()> {
    let choice = arguments.subjects.choice();
    let mut primitives = choice.primitives(&session.libraries, &arguments.primitives)?;
    if primitives.is_empty() {
        primitives.extend(
            PRIMITIVES
                .iter()
                .filter(|primitive| !choice.names(&session.libraries, &primitive.spec().name).is_empty()),
        );
    }
    choice.check(
        session,
        &primitives.iter().map(|primitive| primitive.spec().name.as_str()).collect::<Vec<_>>(),
    )?;
    let wanted = |spec| match &arguments.operation {
        Some(name) => Input::operation(spec, name).map(|operation| vec![operation]),
        None => Ok((0..spec.operations.len() as u16).collect()),
    };
    let wanted: Vec<Vec<u16>> =
        primitives.iter().map(|primitive| wanted(primitive.spec())).collect::<Result<_, _>>()?;
    let output = Output::open(&arguments.common.out, report)?;
    let mut recorder =
        arguments.history.as_deref().map(|folder| Recorder::open(session, folder)).transpose()?;
    let mut lineups = Vec::new();
    for primitive in primitives {
        let subjects = choice.build(session, &primitive.spec().name, &[Flavour::Plain], report)?;
        lineups.push(Lineup::new(session, primitive, None, subjects));
    }
    let count = wanted.iter().map(Vec::len).sum::<usize>().max(1) as u32;
    let settings = Settings {
        time: arguments.time.unwrap_or(LEAST_DEFAULT_TIME.max(DEFAULT_TIME * count)) / count,
        seed: report.seed.unwrap_or_default(),
        counts_instructions: !arguments.no_instructions,
        spares_slow_points: arguments.sizes.is_empty() && arguments.batches.is_empty(),
    };
    let or = |given: &[u32], usual: &[usize]| {
        let mut values: Vec<usize> = given.iter().map(|&value| value as usize).collect();
        values.sort_unstable();
        values.dedup();
        if values.is_empty() { usual.to_vec() } else { values }
    };
    let (sizes, batches) = (or(&arguments.sizes, &SIZES), or(&arguments.batches, &BATCHES));

    let started = Instant::now();
    let tasks = lineups
        .iter()
        .zip(wanted)
        .flat_map(|(lineup, operations)| operations.into_iter().map(move |at| (lineup, at)));
    for (lineup, operation) in tasks.take_while(|_| !interrupted()) {
        let what =
            format!("{} {}", lineup.spec().name, lineup.spec().operations[usize::from(operation)].name);
        session.reporter.event(Event::Timing { what: &what });
        let mut probes = lineup.probes(Flavour::Plain);
        let subjects = lineup.accused().filter(|&subject| probes.offers(subject, operation, 0));
        let entrants: Vec<Entrant> =
            subjects.map(|subject| Entrant::of(lineup, subject, operation)).collect();
        probes.check()?;
        if entrants.is_empty() {
            report.untested(what, "no subject offers it", arguments.operation.is_some());
            continue;
        }
        let points =
            Point::all(lineup.judge.primitive, operation, &sizes, &batches, !arguments.sizes.is_empty());
        let result = bench::run(&entrants, &points, &settings, &output, report)
            .and_then(|measurements| Ok((hints::of(&entrants, &measurements, settings.seed)?, measurements)));
        let (findings, measurements) = match measured(result)? {
            Ok(both) => both,
            Err(why) => {
                report.gap(what, why);
                continue;
            }
        };
        write(&mut report.page, &what, &measurements);
        for (subject, finding) in findings {
            let finding = Finding { fails: arguments.deny.is_some(), ..finding };
            output.record(session, finding, lineup.reproduction(subject), report)?;
        }
        recorder.iter_mut().try_for_each(|recorder| recorder.add(lineup, &measurements))?;
        all.extend(measurements);
        report.seconds = started.elapsed().as_secs_f64();
    }
    if all.is_empty() {
        report.gap("the benchmark", "nothing was measured");
    }
    recorder.map_or(Ok(()), |recorder| recorder.close(&lineups, arguments.deny.is_some(), &output, report))
}

fn study(
    session: &Session,
    arguments: &Bench,
    name: &str,
    all: &mut Vec<Measurement>,
    report: &mut Report,
) -> Result<()> {
    let study = Study::named(name)?;
    let output = Output::open(&arguments.common.out, report)?;
    let settings = Settings {
        time: arguments.time.unwrap_or(STUDY_TIME),
        seed: report.seed.unwrap_or_default(),
        counts_instructions: study.counts_instructions() && !arguments.no_instructions,
        spares_slow_points: false,
    };
    let started = Instant::now();
    let (measurements, figures) = match measured(study.run(session, &settings, &output, report))? {
        Ok(both) => both,
        Err(why) => {
            report.gap(name, why);
            return Ok(());
        }
    };
    report.seconds = started.elapsed().as_secs_f64();
    report.page.paragraph(0, 2, format!("{}. After {}.", study.about, study.source));
    report.page.gap();
    write(&mut report.page, name, &measurements);
    for figure in &figures {
        report.page.paragraph(0, 2, format!("{}: {}", figure.what, figure.ours));
        report.page.paragraph(4, 2, format!("the paper: {}", figure.paper));
    }
    let about =
        serde_json::json!({ "name": name, "about": study.about, "source": study.source, "figures": figures });
    report.detail("study", about);
    *all = measurements;
    Ok(())
}

fn write(page: &mut Page, title: &str, measurements: &[Measurement]) {
    for mut rows in [table::rows(title, measurements), table::particulars(measurements)] {
        rows[1..].iter_mut().for_each(|row| row[0].insert_str(0, "  "));
        page.columns(0, &rows);
    }
    page.gap();
}

fn write_csv(all: &[Measurement], file: &Path) -> Result<()> {
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    let titles = "subject primitive operation size_bytes batch call_ns call_ns_low call_ns_high ns_per_byte \
            parsing_ns floor_ns baseline ratio ratio_low ratio_high control instructions threads rounds";
    writer.write_record(titles.split(' '))?;
    // A spreadsheet takes a cell that starts with a sign for a formula.
    let text = |label: &str| {
        format!("{}{}", if label.starts_with(['=', '+', '-', '@']) { "'" } else { "" }, printable(label))
    };
    let estimate = |interval: Option<Interval>| interval.map(|interval| interval.estimate);
    for at in all {
        let what = (text(&at.subject), &at.primitive, &at.operation, at.size_bytes, at.batch);
        let times = (at.call_ns, at.ns_per_byte, estimate(at.parsing_ns), estimate(at.floor_ns));
        writer.serialize((
            what,
            times,
            text(&at.baseline),
            at.ratio,
            estimate(at.control),
            at.instructions,
            at.threads,
            at.rounds,
        ))?;
    }
    dissent_subjects::write_atomically(file, &writer.into_inner()?).context("can't write the CSV")
}
