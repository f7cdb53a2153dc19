//! Turns each command's arguments into options, and calls the crate that does its work.

mod accept;
mod audit;
mod bench;
pub mod cache;
mod fuzz;
mod gate;
mod html;
mod init;
mod leak;
mod replay;
mod reproduce;
mod try_input;
mod worst;

use anyhow::Result;
use clap::CommandFactory;
use dissent_audit::bisect;
use dissent_engine::commands::{list, maintain, merge};
use dissent_results::{Product, Report};

use crate::cli::{Bisect, Cli, Command, Maintain, Trust};

pub fn run(command: &Command, report: &mut Report) -> Result<()> {
    match command {
        Command::List { primitive } => {
            list::run(primitive.as_deref(), &dissent_bench::study::names(), report)
        }
        Command::Fuzz(arguments) => fuzz::run(arguments, report),
        Command::Try(arguments) => try_input::run(arguments, report),
        Command::Replay(arguments) => replay::run(arguments, report),
        Command::Audit(arguments) => audit::run(arguments, report),
        Command::Bisect(Bisect { finding, common }) => {
            bisect::run(&common.trust.open(report)?, finding, &common.out, report)
        }
        Command::Reproduce(arguments) => reproduce::run(arguments, report),
        Command::Leak(arguments) => leak::run(arguments, report),
        Command::Bench(arguments) => bench::run(arguments, report),
        Command::Worst(arguments) => worst::run(arguments, report),
        Command::Gate(arguments) => gate::run(arguments, report),
        Command::Merge(arguments) => merge::run(&arguments.folders, &arguments.out, report),
        Command::Report(arguments) => html::run(arguments, report),
        Command::Init(arguments) => init::run(arguments, report),
        Command::Accept(arguments) => accept::run(arguments, report),
        Command::Cache(arguments) => cache::run(arguments, report),
        Command::Maintain(task) => {
            let session = Trust::default().open(report)?;
            match task {
                Maintain::Matrix { libraries } => maintain::matrix(&session, libraries, report),
                Maintain::Pin { checkout } => maintain::pin(&session, checkout, report),
            }
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "dissent", &mut script);
            report.product = Some(Product::Completions { script: String::from_utf8(script)? });
            Ok(())
        }
        Command::Worker => unreachable!("a worker makes no report"),
    }
}
