//! `dissent leak`.

use std::io::{BufWriter, Write};

use anyhow::{Context, Result, ensure};
use dissent_engine::campaign::Lineup;
use dissent_engine::output::Output;
use dissent_engine::timing::leak::{self, Conclusion, Examined, Settings};
use dissent_engine::timing::taint;
use dissent_oracles::{Input, Primitive};
use dissent_results::Event;
use dissent_results::{Disposition, Report, View, nanoseconds, plural};
use dissent_subjects::Flavour;
use serde_json::json;

use crate::cli::{Leak, Method};

pub fn run(arguments: &Leak, report: &mut Report) -> Result<()> {
    ensure!(arguments.method != Some(Method::Taint) || taint::is_installed(), "{}", taint::ABSENT);

    let session = arguments.common.trust.open(report)?;
    let choice = arguments.subjects.choice();
    let primitives = choice.primitives(&session.libraries, std::slice::from_ref(&arguments.primitive))?;
    let secrets = primitives.iter().map(|&primitive| secrets(primitive, arguments.operation.as_deref()));
    let secrets = secrets.collect::<Result<Vec<_>>>()?;
    choice.check(
        &session,
        &primitives.iter().map(|primitive| primitive.spec().name.as_str()).collect::<Vec<_>>(),
    )?;
    let output = Output::open(&arguments.common.out, report)?;
    let mut csv = arguments
        .csv
        .as_ref()
        .map(|file| {
            std::fs::File::create(file)
                .map(BufWriter::new)
                .with_context(|| format!("can't write {}", file.display()))
        })
        .transpose()?;
    csv.iter_mut().try_for_each(|csv| writeln!(csv, "{}", leak::CSV_HEADER))?;
    let mut lineups = Vec::new();
    for primitive in primitives {
        let subjects = choice.build(&session, &primitive.spec().name, &[Flavour::Plain], report)?;
        lineups.push(Lineup::new(&session, primitive, None, subjects));
    }
    let mut tasks: Vec<(&Lineup, usize, usize)> = Vec::new();
    for (lineup, secrets) in lineups.iter().zip(secrets) {
        let mut probes = lineup.probes(Flavour::Plain);
        let all =
            lineup.accused().flat_map(|subject| secrets.iter().map(move |&secret| (lineup, subject, secret)));
        tasks.extend(all.filter(|&(_, subject, secret)| {
            probes.offers(subject, lineup.judge.primitive.secrets()[secret].operation, 0)
        }));
        probes.check()?;
    }
    if tasks.is_empty() {
        report.gap(&arguments.primitive, "no subject offers an operation with a secret");
    }

    let classes = |&(lineup, _, secret): &(&Lineup, usize, usize)| {
        lineup.judge.primitive.secrets()[secret].fixed.len() as u32
    };
    let tests = tasks.iter().map(classes).sum::<u32>().max(1);
    let unlimited = arguments.runs.map(|_| std::time::Duration::from_secs(u32::MAX.into()));
    let settings = Settings {
        by_timing: arguments.method != Some(Method::Taint),
        by_taint: arguments.method != Some(Method::Timing) && taint::is_installed(),
        time: arguments.time.map(|time| time / tests).or(unlimited).unwrap_or(leak::DEFAULT_TIME),
        pairs: arguments.runs.unwrap_or(u64::MAX),
        tests,
        seed: arguments.seed.unwrap_or_else(|| fastrand::u32(..).into()),
    };
    if arguments.method.is_none() && !settings.by_taint {
        report.aside("leaks by taint", taint::ABSENT);
    }
    (report.view, report.seed) = (View::Full, Some(settings.seed));
    let (mut rows, mut results, started) = (
        vec![["", "operation", "secret", "timing", "t", "taint"].map(String::from).to_vec()],
        Vec::new(),
        std::time::Instant::now(),
    );
    let ended = tasks.into_iter().try_for_each(|(lineup, subject, secret)| {
        let (primitive, spec) = (lineup.judge.primitive, lineup.spec());
        let (label, declared) = (&lineup.subjects[subject].label, &primitive.secrets()[secret]);
        let (operation, field) = (&spec.operations[usize::from(declared.operation)].name, declared.field_name(spec));
        session.reporter.event(Event::Timing { what: &format!("{label} {operation}") });
        let examined = leak::examine(lineup, subject, secret, &settings, csv.as_mut().map(|csv| csv as &mut dyn Write))?;
        let shown = if lineups.len() > 1 { format!("{} {operation}", spec.name) } else { operation.to_owned() };
        rows.push([vec![label.clone(), shown, field.to_owned()], cells(&examined)].concat());
        let places = examined.taint.iter().flatten().map(|taint| json!({ "sites": taint.sites, "public": taint.public })).next();
        results.push(json!({ "subject": label, "primitive": spec.name, "operation": operation, "secret": field, "timing": examined.timing, "taint": places }));
        account(&examined, format!("{label} {operation}"), report);
        // The control leaks on purpose, to show what a leak looks like. Only one that was named fails.
        let is_control = lineup.subjects[subject].library.is_control && arguments.subjects.named.is_empty();
        match examined.finding {
            Some(mut finding) => {
                if is_control {
                    (finding.status, finding.fails) = (Disposition::Known, false);
                }
                output.record(&session, finding, lineup.reproduction(subject), report)?;
            }
            None if is_control => report.gap(label, "this control leaks, and that went unseen"),
            None => {}
        }
        anyhow::Ok(())
    });
    report.seconds = started.elapsed().as_secs_f64();
    report.page.columns(0, &rows);
    report.detail("leaks", results);
    csv.iter_mut().try_for_each(Write::flush).context("can't write the samples")?;
    ended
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

fn account(examined: &Examined, what: String, report: &mut Report) {
    report.comparisons += examined.timing.as_ref().map_or(1, |timing| timing.pairs);
    if let Some(Conclusion::Inconclusive { why }) = examined.timing.as_ref().map(|timing| &timing.verdict) {
        report.gap(format!("{what} by timing"), why);
    }
    if let Some(Err(why)) = &examined.taint {
        report.gap(format!("{what} by taint"), why);
    }
}

fn cells(examined: &Examined) -> Vec<String> {
    let timing = examined.timing.as_ref().map(|timing| match &timing.verdict {
        Conclusion::Leak(measured) => format!("LEAK {}", dissent_render::words::evidence::size(measured)),
        Conclusion::NothingAbove { bound_ns } => format!("nothing above {}", nanoseconds(*bound_ns)),
        Conclusion::Inconclusive { .. } => "inconclusive".to_owned(),
    });
    let taint = examined.taint.as_ref().map(|taint| match taint {
        Ok(taint) if !taint.sites.is_empty() => format!("LEAK in {}", plural(taint.sites.len(), "place")),
        Ok(taint) if !taint.public.is_empty() => "public branches only".to_owned(),
        Ok(_) => "no report".to_owned(),
        Err(_) => "failed".to_owned(),
    });
    let t = examined.timing.as_ref().and_then(|timing| timing.welch_t).map(|t| format!("{t:.1}"));
    [timing, t, taint].map(|cell| cell.unwrap_or_else(|| "-".to_owned())).into()
}
