//! A finding as a Rust test that needs only the library, with a package for each side that runs it.

use std::collections::BTreeSet;
use std::path::{Path, absolute};

use anyhow::{Context, Result, bail, ensure};
use dissent_engine::finding_file::FindingFile;
use dissent_engine::output::Output;
use dissent_engine::session::Session;
use dissent_engine::subject::Subject;
use dissent_oracles::Kind;
use dissent_results::{Product, TestPackage};
use dissent_source::words_of;
use dissent_subjects::write_atomically;

use super::adapter_test::{self, AdapterTest};
use super::program_test;
use super::sides::{Side, right_side};

/// With no `target`, the test goes into the output folder.
pub fn write(
    session: &Session,
    file: &FindingFile,
    picked: Option<Side>,
    target: Option<&Path>,
    output: &Output,
) -> Result<Product> {
    let finding = &file.finding;
    let (subjects, right) = (subjects(session, file)?, right_side(file, picked)?);
    let own = subjects.last().context("the finding has no subject")?;
    let AdapterTest { body, imports, items } = match &finding.calls {
        Some(_) => {
            let body = program_test::body(session, file, &subjects, right)?;
            AdapterTest { body, imports: String::new(), items: users_functions(own) }
        }
        None => adapter_test::write(finding, own, right, picked.is_some())?,
    };
    let name = format!("finding_{}", finding.id.replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
    let test = format!("#[test]\nfn {name}() {{\n{}}}\n", textwrap::indent(&body, "    "));
    let code = format!("#![allow(unused)]\n{imports}\n{test}\n{items}");
    let named: BTreeSet<&str> = words_of(&code).collect();

    let target = target.map_or_else(|| output.path(&format!("tests/{name}.rs")), Path::to_owned);
    let text = format!("{}{}\n", heading(file, own, &named), code.trim_end());
    write_atomically(&target, text.as_bytes())?;
    let mut packages = Vec::new();
    for (subject, side) in subjects.iter().rev().zip([Side::New, Side::Old]) {
        let folder = output.path(&format!("tests/{name}/{}", side.name()));
        subject.plan.write_test_package(&folder, &absolute(&target)?, &named)?;
        packages
            .insert(0, TestPackage { subject: subject.label.clone(), manifest: folder.join("Cargo.toml") });
    }
    Ok(Product::Test { file: target, packages })
}

/// The old one first, if there is one. It is an error if no plain Rust could show the finding.
pub fn subjects(session: &Session, file: &FindingFile) -> Result<Vec<Subject>> {
    let finding = &file.finding;
    ensure!(
        matches!(finding.kind, Kind::Divergence | Kind::Violation | Kind::Crash | Kind::Hang),
        "a {} finding takes dissent to see, so there is no plain test for it; use `dissent replay`",
        finding.kind.name()
    );
    if let Some(processor) = file.reproduction.subject.recipe.processor {
        bail!(
            "the finding is of {processor}, and a plain test would run on this machine; use `dissent replay`"
        );
    }
    let library = file.reproduction.subject.library(session, &finding.primitive)?;
    ensure!(
        !library.is_peer(),
        "{} is no Rust crate, so there is no Rust test for it; use `dissent replay`",
        library.name
    );
    let stored = [Side::Old, Side::New].into_iter().filter_map(|side| side.stored(file));
    stored.map(|stored| stored.resolve(session, &finding.primitive)).collect()
}

/// A plain adapter, as the module that its programs call.
pub fn users_functions(subject: &Subject) -> String {
    let adapters = subject.library.adapters.iter().filter(|_| !subject.library.is_generated());
    adapters.map(|it| format!("mod adapter {{\n{}}}\n", textwrap::indent(&it.source, "    "))).collect()
}

fn heading(file: &FindingFile, subject: &Subject, named: &BTreeSet<&str>) -> String {
    let finding = &file.finding;
    let about = format!(
        "{} {}: {}.",
        finding.subject,
        finding.summary,
        finding.function.as_ref().unwrap_or(&finding.class)
    );
    let mut lines = vec![about];
    for (name, mut entry) in subject.plan.dependencies_of_test(named) {
        if let Some(table) = entry.as_table_mut() {
            table.retain(|key, value| key != "default-features" || value.as_bool() == Some(false));
        }
        lines.push(format!("In Cargo.toml: {name} = {entry}"));
    }
    lines.iter().map(|line| format!("// {}\n", escaped(line))).collect()
}

/// Outside text must not end a comment, or reorder what a reader sees.
fn escaped(line: &str) -> String {
    line.chars()
        .map(|c| if "\"'\\".contains(c) { c.to_string() } else { c.escape_debug().to_string() })
        .collect()
}
