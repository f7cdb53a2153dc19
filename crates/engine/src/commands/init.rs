//! `dissent init`: a configuration, CI jobs, or the outline of an adapter.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use dissent_oracles::{Field, FieldKind, Operation, Spec, calls};
use dissent_results::{Note, Product, Report};
use dissent_subjects::write_atomically;
use toml_edit::{Array, Table, value};

use super::workflows::Workflows;
use crate::config::{self, FILE};
use crate::project::Project;
use crate::session::Session;
use crate::{config_edit, primitives};

pub struct NewAdapter<'a> {
    pub name: &'a str,
    /// Without one, the adapter is plain Rust.
    pub primitive: Option<&'a str>,
    /// The crate that it calls, if that isn't `name`.
    pub package: Option<&'a str>,
    pub seeds: Option<&'a Path>,
}

/// Requires each crate of the project that an adapter covers, and writes the jobs for a service.
pub fn project(session: &Session, workflows: Option<Workflows>, report: &mut Report) -> Result<()> {
    let file = &config_edit::place()?;
    let root = Project::root()?.context(
        "there is no Cargo.lock here or above; run this in a Cargo project, after `cargo generate-lockfile`",
    )?;
    if let Some(workflows) = workflows {
        workflows.write(&root, report)?;
    }
    let project = Project::read(session, &root)?;
    if let Some(message) = project.build.obstacle.clone() {
        report.note(Note::ToolchainUnusable { message });
    }
    let shipped: BTreeSet<&String> =
        project.shipped().into_iter().map(|at| &project.graph.packages[at].name).collect();
    // A gate reaches a crate underneath only through a library that the project has too.
    let libraries = session.libraries.iter().filter(|library| shipped.contains(&library.package));
    let covered = libraries.flat_map(|library| library.underneath.iter().chain([&library.package]));
    let used: BTreeSet<&String> = covered.filter(|name| shipped.contains(name)).collect();
    config_edit::edit(file, |document, config| {
        if !document.contains_key("require") {
            document["require"] = value(Array::new());
            let comment = "\n# An audit that can't test a change to one of these crates is incomplete.\n# For a crate that dissent doesn't know, write an adapter: dissent init --adapter NAME\n";
            document
                .key_mut("require")
                .into_iter()
                .for_each(|mut key| key.leaf_decor_mut().set_prefix(comment));
        }
        let list = document["require"].as_array_mut().context("`require` is not a list")?;
        list.extend(used.iter().filter(|name| !config.require.contains(name)).map(|name| name.as_str()));
        Ok(())
    })?;
    report.product =
        Some(Product::Requirements { file: file.clone(), require: used.into_iter().cloned().collect() });
    Ok(())
}

pub fn adapter(wanted: &NewAdapter, report: &mut Report) -> Result<()> {
    let (name, file) = (wanted.name, &config_edit::place()?);
    config::check_adapter_name(name)?;
    let spec = wanted.primitive.filter(|name| *name != calls::NAME).map(primitives::primitive).transpose()?;
    let (spec, package) = (spec.map(|primitive| primitive.spec()), wanted.package.unwrap_or(name));
    let (relative, folder) = (format!("dissent/{name}.rs"), file.parent().unwrap_or(file));
    let target = folder.join(&relative);
    ensure!(!target.exists(), "{} is there already; choose another name, or remove it", target.display());
    let seeds = wanted.seeds.map(|seeds| {
        seeds.canonicalize().with_context(|| format!("can't open the folder of seeds {}", seeds.display()))
    });
    let seeds =
        seeds.transpose()?.map(|seeds| seeds.strip_prefix(folder).unwrap_or(&seeds).display().to_string());
    config_edit::edit(file, |document, config| {
        ensure!(
            config.adapters.iter().all(|adapter| adapter.name != name),
            "{FILE} has an adapter `{name}` already; choose another name"
        );
        let mut table = Table::new();
        let settings = [
            ("name", Some(name)),
            ("file", Some(&relative)),
            ("primitive", spec.map(|spec| spec.name.as_str())),
            ("crate", wanted.package),
            ("seeds", seeds.as_deref()),
        ];
        table.extend(settings.into_iter().filter_map(|(key, setting)| Some((key, value(setting?)))));
        config_edit::tables(document, "adapter")?.push(table);
        let source = spec.map_or_else(|| plain_template(package), |spec| template(spec, package));
        Ok(write_atomically(&target, source.as_bytes())?)
    })?;
    report.product = Some(Product::Adapter {
        file: file.clone(),
        adapter: target,
        name: name.to_owned(),
        primitive: spec.map_or(calls::NAME, |spec| &spec.name).to_owned(),
    });
    Ok(())
}

/// Until its function is filled in it only fails, so the run is incomplete and not a pass.
fn plain_template(package: &str) -> String {
    let package = package.replace('-', "_");
    format!(
        "// Each `pub fn` is called on generated arguments: numbers, text, bytes, lists, or the crate's own types.\n\
         // What it returns is compared between two releases, and a panic is a finding, so an assertion can\n\
         // check a round trip. Call the library as its users would, and add no other checks.\n\n\
         pub fn call(input: &[u8]) -> Result<Vec<u8>, Box<dyn std::error::Error>> {{\n    \
         Err(\"not written yet\".into()) // For example: Ok({package}::decode(input)?)\n}}\n"
    )
}

/// Until a function is filled in it answers nothing, so the run is incomplete and not a pass.
fn template(spec: &Spec, package: &str) -> String {
    fn fields(operation: &Operation) -> impl Iterator<Item = &Field> {
        operation
            .fields
            .iter()
            .filter(|field| field.routes.is_empty() && !matches!(field.kind, FieldKind::Choice(_)))
    }
    let function = |operation: &Operation| operation.name.replace('-', "_");
    let entry = |operation: &Operation| {
        let names: Vec<&str> = fields(operation).map(|field| field.name.as_str()).collect();
        format!("        \"{}\" => {}({}),\n", operation.name, function(operation), names.join(", "))
    };
    let parameter = |field: &Field| {
        let kind = match field.kind {
            FieldKind::List => "Vec<&[u8]>",
            FieldKind::Number => "usize",
            FieldKind::Numbers => "Vec<usize>",
            _ => "&[u8]",
        };
        format!("{}: {kind}", field.name)
    };
    let body = |operation: &Operation| {
        let (parameters, names): (Vec<String>, Vec<&str>) =
            fields(operation).map(|field| (parameter(field), field.name.as_str())).unzip();
        let example = format!(
            "Ok({}::{}({})?.into())",
            package.replace('-', "_"),
            function(operation),
            names.join(", ")
        );
        format!(
            "\nfn {}({}) -> Answer {{\n    Err(Refusal::Unsupported) // For example: {example}\n}}\n",
            function(operation),
            parameters.join(", ")
        )
    };
    format!(
        "// Call the library as its users would, and add no checks. `?` turns any error into a rejection.\n\
         use crate::api::{{Answer, Refusal, adapter}};\n\nadapter! {{\n    \"{}\" {{\n{}    }}\n}}\n{}",
        spec.name,
        spec.operations.iter().map(entry).collect::<String>(),
        spec.operations.iter().map(body).collect::<String>(),
    )
}
