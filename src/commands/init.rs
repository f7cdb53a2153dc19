//! `dissent init`.

use anyhow::Result;
use dissent_engine::commands::init::{self, NewAdapter};
use dissent_results::Report;

use crate::cli::{Init, Service};

pub fn run(arguments: &Init, report: &mut Report) -> Result<()> {
    if let Some(name) = &arguments.adapter {
        let wanted = NewAdapter {
            name,
            primitive: arguments.primitive.as_deref(),
            package: arguments.package.as_deref(),
            seeds: arguments.seeds.as_deref(),
        };
        return init::adapter(&wanted, report);
    }
    let service = arguments.workflows.map(|service| match service {
        Service::Github => init::Service::Github,
        Service::Gitlab => init::Service::Gitlab,
    });
    // No subject runs, so the report has no confinement to speak of.
    init::project(&arguments.trust.open(&mut Report::default())?, service, report)
}
