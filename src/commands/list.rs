//! `dissent list`.

use std::collections::BTreeSet;

use anyhow::Result;
use dissent_bench::study;
use dissent_engine::catalogue::ADVISORIES;
use dissent_engine::config::Config;
use dissent_engine::subject::{self, Choice, Peers};
use dissent_oracles::{FAMILIES, Family, FieldKind, PRIMITIVES, Spec};
use dissent_results::{Page, Report};
use dissent_subjects::{Library, Origin, SubjectName};
use serde_json::json;

pub fn run(primitive: Option<&str>, report: &mut Report) -> Result<()> {
    let libraries = Config::find()?.libraries()?;
    let specs: Vec<&Spec> = match primitive {
        Some(name) => subject::members(name)?.iter().map(|member| member.spec()).collect(),
        None => PRIMITIVES.iter().map(|primitive| primitive.spec()).collect(),
    };
    report.detail("primitives", specs.iter().map(|spec| as_json(spec, &libraries)).collect::<Vec<_>>());
    if primitive.is_some() {
        specs.iter().for_each(|spec| write_primitive(&mut report.page, spec, &libraries));
        return Ok(());
    }
    for family in FAMILIES.iter() {
        let members: Vec<&Spec> = family.members.iter().map(|member| member.spec()).collect();
        let about = match members[..] {
            [only] => only.about.to_owned(),
            _ => members.iter().map(|member| member.name.as_str()).collect::<Vec<_>>().join(" "),
        };
        report.page.paragraph(0, 4, format!("{}: {about}", family.name));
        let listed = members.iter().flat_map(|spec| subjects(spec, &libraries));
        let names: BTreeSet<String> = listed.map(|listed| listed.name.to_string()).collect();
        names.first().inspect(|_| {
            report.page.paragraph(2, 0, format!("in {}", Vec::from_iter(names.clone()).join(", ")))
        });
    }
    report.page.gap();
    report.page.line(0, "Advisories, for `dissent reproduce`:");
    report.page.columns(
        2,
        &ADVISORIES
            .iter()
            .map(|advisory| vec![advisory.id.clone(), advisory.title.clone()])
            .collect::<Vec<_>>(),
    );
    report.page.gap();
    report.page.paragraph(
        0,
        2,
        format!("Studies, for `dissent bench --study`: {}", study::names().join(", ")),
    );
    report.detail("studies", study::names());
    report.page.gap();
    report.page.line(0, "`dissent list PRIMITIVE` shows its operations, fields, profiles and versions.");
    report.detail(
        "advisories",
        ADVISORIES
            .iter()
            .map(|advisory| json!({ "id": advisory.id, "title": advisory.title }))
            .collect::<Vec<_>>(),
    );
    Ok(())
}

struct Listed {
    name: SubjectName,
    pinned: String,
    versions: String,
    about: String,
    is_default: bool,
}

fn subjects(spec: &Spec, libraries: &[Library]) -> Vec<Listed> {
    let names = |all| {
        Choice { named: &[], all, peers: if all { Peers::Installed } else { Peers::None } }
            .names(libraries, &spec.name)
    };
    let listed = |name: SubjectName| {
        let library =
            libraries.iter().find(|library| library.name == name.library && library.offers(&spec.name))?;
        let adapters = library.adapters_for(&spec.name, &name.mode);
        let bounds: Vec<String> =
            adapters.flat_map(|adapter| &adapter.versions.comparators).map(ToString::to_string).collect();
        Some(Listed {
            pinned: if library.is_piped() {
                "as installed".to_owned()
            } else if library.pinned == Origin::Pinned {
                "your project's".to_owned()
            } else {
                library.pinned.to_string()
            },
            // Each adapter takes over where the last one ends.
            versions: bounds
                .first()
                .zip(bounds.last())
                .map_or("any".to_owned(), |(first, last)| format!("{first}, {last}")),
            about: library.modes.get(&name.mode).map(|mode| mode.about.clone()).unwrap_or_default(),
            is_default: names(false).contains(&name),
            name,
        })
    };
    names(true).into_iter().filter_map(listed).collect()
}

fn write_primitive(page: &mut Page, spec: &Spec, libraries: &[Library]) {
    page.line(0, format!("{}: {}", spec.name, spec.about));
    page.gap();
    page.line(0, "Operations:");
    for operation in &spec.operations {
        let field = |field: &dissent_oracles::Field| match (&field.kind, &field.routes[..]) {
            (FieldKind::Choice(options), _) => format!("[{}={}]", field.name, options.join("|")),
            (_, []) => field.name.clone(),
            (_, routes) => format!("[{} on {}]", field.name, routes.join(", ")),
        };
        page.line(
            2,
            format!(
                "{} {}",
                operation.name,
                operation.fields.iter().map(field).collect::<Vec<_>>().join(" ")
            ),
        );
        operation.routes.get(1).inspect(|_| page.line(6, format!("routes: {}", operation.routes.join(", "))));
    }
    page.gap();
    let profiles: Vec<_> = spec
        .rules
        .iter()
        .filter(|rule| rule.is_profile)
        .map(|rule| vec![rule.name.to_owned(), rule.about.to_owned()])
        .collect();
    profiles.first().inspect(|_| page.line(0, "Profiles, the first by default:"));
    page.columns(2, &profiles);
    page.gap();
    page.line(
        0,
        "Subjects, with the pinned release and those covered (* only when named, or with --all-subjects or --peers):",
    );
    let row = |listed: Listed| {
        vec![
            format!("{}{}", listed.name, if listed.is_default { "" } else { " *" }),
            listed.pinned,
            listed.versions,
            listed.about,
        ]
    };
    page.columns(2, &subjects(spec, libraries).into_iter().map(row).collect::<Vec<_>>());
    page.gap();
    page.paragraph(
        0,
        2,
        format!(
            "Classes: {}",
            spec.classes.iter().map(|class| class.name.as_str()).collect::<Vec<_>>().join(", ")
        ),
    );
    page.gap();
}

fn as_json(spec: &Spec, libraries: &[Library]) -> serde_json::Value {
    let operation = |operation: &dissent_oracles::Operation| json!({ "name": operation.name, "fields": operation.fields.iter().map(|field| field.name.as_str()).collect::<Vec<_>>(), "routes": operation.routes });
    let subject = |listed: &Listed| json!({ "name": listed.name.to_string(), "pinned": listed.pinned, "versions": listed.versions, "default": listed.is_default });
    json!({
        "name": spec.name,
        "family": Family::of(spec).map(|family| family.name),
        "about": spec.about,
        "operations": spec.operations.iter().map(operation).collect::<Vec<_>>(),
        "profiles": spec.rules.iter().filter(|rule| rule.is_profile).map(|rule| rule.name.as_str()).collect::<Vec<_>>(),
        "classes": spec.classes.iter().map(|class| class.name.as_str()).collect::<Vec<_>>(),
        "subjects": subjects(spec, libraries).iter().map(subject).collect::<Vec<_>>(),
    })
}
