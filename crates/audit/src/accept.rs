//! `dissent accept`: records in `dissent.toml` that a finding has been reviewed.

use std::path::Path;

use anyhow::{Result, ensure};
use dissent_engine::config_edit;
use dissent_engine::finding_file::FindingFile;
use dissent_engine::output::today;
use dissent_results::{Product, Report, Source};
use jiff::civil::Date;
use toml_edit::{Array, Datetime, Table, value};

pub fn accept(finding_file: &Path, reason: &str, until: Option<Date>, report: &mut Report) -> Result<()> {
    let finding = FindingFile::read(finding_file)?.finding;
    ensure!(
        until.is_none_or(|until| until >= today()),
        "the date after --until has passed; give today or a later day"
    );
    let sources: Vec<String> = finding.sources.iter().map(Source::key).collect();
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
        table["reason"] = value(reason);
        match until {
            Some(until) => table["until"] = value(until.to_string().parse::<Datetime>()?),
            None => drop(table.remove("until")),
        }
        if sources.is_empty() {
            table.remove("sources");
        } else {
            table["sources"] = value(one_to_a_line(&sources));
        }
        Ok(())
    })?;
    report.product = Some(Product::Acceptance { file, finding: Box::new(finding) });
    Ok(())
}

fn one_to_a_line(items: &[String]) -> Array {
    let mut array: Array = items.iter().collect();
    array.iter_mut().for_each(|item| item.decor_mut().set_prefix("\n    "));
    array.set_trailing_comma(true);
    array.set_trailing("\n");
    array
}
