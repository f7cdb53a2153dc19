//! One module for each command.

mod accept;
mod audit;
mod bench;
mod bisect;
mod emit_test;
mod fuzz;
mod gate;
mod html;
mod init;
mod leak;
mod list;
mod maintain;
mod merge;
mod replay;
mod reproduce;
mod try_input;
mod worst;

use anyhow::Result;
use clap::CommandFactory;
use dissent_results::Report;

use crate::cli::{Cli, Command};

pub fn run(command: &Command, report: &mut Report) -> Result<()> {
    match command {
        Command::List { primitive } => list::run(primitive.as_deref(), report),
        Command::Fuzz(arguments) => fuzz::run(arguments, report),
        Command::Try(arguments) => try_input::run(arguments, report),
        Command::Replay(arguments) => replay::run(arguments, report),
        Command::Audit(arguments) => audit::run(arguments, report),
        Command::Bisect(arguments) => bisect::run(arguments, report),
        Command::Reproduce(arguments) => reproduce::run(arguments, report),
        Command::Leak(arguments) => leak::run(arguments, report),
        Command::Bench(arguments) => bench::run(arguments, report),
        Command::Worst(arguments) => worst::run(arguments, report),
        Command::Gate(arguments) => gate::run(arguments, report),
        Command::Merge(arguments) => merge::run(arguments, report),
        Command::Report(arguments) => html::run(arguments, report),
        Command::Init(arguments) => init::run(arguments, report),
        Command::Accept(arguments) => accept::run(arguments, report),
        Command::Maintain(task) => maintain::run(task, report),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "dissent", &mut script);
            let script = String::from_utf8(script)?;
            script.lines().for_each(|line| report.page.line(0, line.replace('\t', "    ")));
            report.detail("script", script);
            Ok(())
        }
        Command::Worker => unreachable!("a worker makes no report"),
    }
}
