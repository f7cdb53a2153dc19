//! `dissent accept`.

use anyhow::{Result, ensure};
use dissent_engine::config_edit;
use dissent_engine::finding_file::FindingFile;
use dissent_engine::output::{Output, today};
use dissent_results::Report;
use toml_edit::{Array, Datetime, Table, value};

use crate::cli::Accept;

pub fn run(arguments: &Accept, report: &mut Report) -> Result<()> {
    let finding = FindingFile::read(&Output::locate(&arguments.out, &arguments.finding)?)?.finding;
    ensure!(
        arguments.until.is_none_or(|until| until >= today()),
        "the date after --until has passed; give today or a later day"
    );
    let file = config_edit::place()?;
    config_edit::edit(&file, |document, config| {
        let tables = config_edit::tables(document, "accept")?;
        let earlier = config
            .acceptances
            .iter()
            .position(|other| other.id == finding.id && other.versions == finding.versions);
        if earlier.is_none() {
            tables.push(Table::new());
        }
        let at = earlier.unwrap_or(tables.len() - 1);
        let table = tables.get_mut(at).expect("the entry is there");
        table["id"] = value(&finding.id);
        table["versions"] = value(finding.versions.iter().collect::<Array>());
        table["reason"] = value(&arguments.reason);
        match arguments.until {
            Some(until) => table["until"] = value(until.to_string().parse::<Datetime>()?),
            None => drop(table.remove("until")),
        }
        Ok(())
    })?;
    report.page.paragraph(
        0,
        2,
        format!("Accepted {} in {}: {} {}", finding.id, file.display(), finding.subject, finding.summary),
    );
    report.detail("file", file);
    Ok(())
}
