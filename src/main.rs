//! The `dissent` command. A command fills in a report; here it is printed and becomes the exit code.

mod cli;
mod commands;
mod in_project;
mod print;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

use anyhow::anyhow;
use clap::Parser;
use dissent_engine::worker;
use dissent_render::{json, text, words};
use dissent_results::{Fault, Report, Step, Unit, Verdict, abridge};
use dissent_subjects::{Error, process};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::cli::{Cli, Command, Format};

fn main() -> ExitCode {
    let mut report = Report::default();
    let mut cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(usage) if usage.use_stderr() && cli::asks_for_json() => {
            report.error = Some(usage.to_string().trim_start_matches("error: ").trim_end().to_owned());
            return print::finish(&report, &json::render(&report));
        }
        Err(usage) => usage.exit(),
    };
    if let Command::Worker = cli.command {
        return if worker::main().is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE };
    }
    if cli.verbose {
        let level = tracing::Level::DEBUG;
        tracing_subscriber::fmt().with_max_level(level).with_writer(std::io::stderr).init();
    }

    run(&mut cli.command, &mut report);
    report.findings.iter_mut().for_each(words::finding::fill_in);
    report.sort();
    if let Err(error) = print::write_files(&report, &cli.command.wanted()) {
        let earlier = report.error.take().map(|earlier| format!("{earlier}\n")).unwrap_or_default();
        report.error = Some(format!("{earlier}{error:#}"));
    }
    let is_for_vet = matches!(&cli.command, Command::Audit(audit) if audit.vet_draft);
    let text = match (cli.format, is_for_vet) {
        (Format::Text, false) => text::render_on(&report, print::screen(cli.verbose)),
        (Format::Text, true) => print::vet_draft(&report),
        (Format::Json, false) => json::render(&report),
        (Format::Json, true) => json::with_vet_draft(&report, &print::vet_draft(&report)),
    };
    print::finish(&report, &text)
}

fn run(command: &mut Command, report: &mut Report) {
    // A panic has printed its own message. It must still end in a report and the exit code of an error.
    let ended = catch_unwind(AssertUnwindSafe(|| {
        watch_signals()?;
        command.enter_project()?;
        commands::run(command, report)?;
        commands::cache::trim_after(report);
        anyhow::Ok(())
    }));
    let ended = ended.unwrap_or_else(|_| Err(anyhow!("dissent has a bug; please report the message above")));
    let was_cut = ended.as_ref().is_err_and(|error| matches!(error.downcast_ref(), Some(Error::Interrupted)));
    if was_cut || process::interrupted() {
        report.ledger.fail(&Unit::new(Step::Command), Fault::Interrupted);
    }
    report.error = ended.err().filter(|_| !was_cut).map(|error| abridge(&format!("{error:#}")));
}

/// The first signal winds the run up and keeps what was found. A second ends it at once.
fn watch_signals() -> anyhow::Result<()> {
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGHUP])?;
    std::thread::spawn(move || {
        let mut first = None;
        for _ in signals.forever() {
            // Tools such as `timeout` send one signal twice, to the process and to its group.
            if first.get_or_insert_with(std::time::Instant::now).elapsed().as_millis() > 500 {
                std::process::exit(Verdict::Incomplete as i32);
            }
            process::interrupt();
        }
    });
    Ok(())
}
