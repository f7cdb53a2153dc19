//! `dissent init`.

use anyhow::Result;
use dissent_engine::commands::init::{self, NewAdapter};
use dissent_engine::commands::workflows::{self, Workflows};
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
        Service::Github => workflows::Service::Github,
        Service::Gitlab => workflows::Service::Gitlab,
    });
    let wanted = service.map(|service| Workflows { service, source: arguments.source.clone() });
    // No subject runs, so the report has no confinement to speak of.
    init::project(&arguments.trust.open(&mut Report::default())?, wanted, report)
}
