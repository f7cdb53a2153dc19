//! The `dissent` command. Commands fill in a report; here it is printed and becomes the exit code.

mod audit;
mod bench;
mod campaign;
mod catalogue;
mod cli;
mod commands;
mod config;
mod config_edit;
mod cpu;
mod files;
mod finding;
mod history;
mod html;
mod output;
mod progress;
mod project;
mod report;
mod session;
mod shard;
mod subject;
mod timing;
mod vectors;
mod worker;
mod wycheproof;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;
use dissent_subjects::process;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::cli::{Cli, Command, Format};
use crate::report::{Report, Verdict};

fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(usage) if usage.use_stderr() && cli::asks_for_json() => {
            let mut report = Report::default();
            report.conclude(Err(anyhow::anyhow!(
                "{}",
                usage.to_string().trim_start_matches("error: ").trim_end()
            )));
            return print(&report, Format::Json);
        }
        Err(usage) => usage.exit(),
    };
    if let Command::Worker = cli.command {
        return if worker::main().is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE };
    }
    let mut report = Report::default();
    let run = || watch_signals().and_then(|()| commands::run(&cli.command, &mut report));
    // A panic has printed its own message. It must still end in a report and the exit code of an error.
    let ended = std::panic::catch_unwind(std::panic::AssertUnwindSafe(run));
    report.conclude(
        ended.unwrap_or_else(|_| Err(anyhow::anyhow!("dissent has a bug; please report the message above"))),
    );
    if let Err(error) = report.write_files(cli.command.reports()).and(report.keep(cli.command.title())) {
        let earlier = report.error.take().map(|earlier| format!("{earlier}\n")).unwrap_or_default();
        report.conclude(Err(anyhow::anyhow!("{earlier}{error:#}")));
    }
    if matches!(&cli.command, Command::Audit(audit) if audit.vet_draft) {
        report.draft_for_vet();
    }
    print(&report, cli.format)
}

fn print(report: &Report, format: Format) -> ExitCode {
    let text = match format {
        Format::Json => report.json(),
        Format::Text => report.text(),
    };
    let written = std::io::stdout().write_all(text.as_bytes());
    // A reader that has left, as `head` does, has no more use for the text, but the verdict stands.
    let failed = written.err().filter(|error| error.kind() != std::io::ErrorKind::BrokenPipe);
    let error = report.error.clone().or(failed.map(|error| format!("can't write the report: {error}")));
    if let Some(error) = &error {
        let _ = writeln!(std::io::stderr(), "error: {}", report::printable_lines(error));
    }
    ExitCode::from(if error.is_some() { Verdict::Error } else { report.verdict } as u8)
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
