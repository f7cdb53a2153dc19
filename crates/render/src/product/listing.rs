//! What `dissent list` shows.

use std::collections::BTreeSet;

use dissent_oracles::{FAMILIES, Family, Field, FieldKind, Operation};
use dissent_results::{ListedPrimitive, ListedSubject, Listing, Overview, Pinned};
use serde_json::{Value, json};

use crate::page::Page;

pub fn write(page: &mut Page, listing: &Listing) {
    match &listing.overview {
        Some(overview) => write_overview(page, &listing.primitives, overview),
        None => listing.primitives.iter().for_each(|primitive| write_primitive(page, primitive)),
    }
}

pub fn fields(listing: &Listing) -> Value {
    let mut fields = json!({ "primitives": Value::from_iter(listing.primitives.iter().map(primitive_json)) });
    if let Some(overview) = &listing.overview {
        fields["studies"] = json!(overview.studies);
        fields["advisories"] = json!(overview.advisories);
    }
    fields
}

fn write_overview(page: &mut Page, primitives: &[ListedPrimitive], overview: &Overview) {
    for family in FAMILIES.iter() {
        let members: Vec<&str> = family.members.iter().map(|member| member.spec().name.as_str()).collect();
        let about = match family.members[..] {
            [only] => only.spec().about.clone(),
            _ => members.join(" "),
        };
        page.paragraph(0, 4, format!("{}: {about}", family.name));
        let listed = primitives.iter().filter(|primitive| members.contains(&primitive.spec.name.as_str()));
        let names: BTreeSet<&str> =
            listed.flat_map(|primitive| &primitive.subjects).map(|subject| subject.name.as_str()).collect();
        if !names.is_empty() {
            page.paragraph(2, 0, format!("in {}", Vec::from_iter(names).join(", ")));
        }
    }
    page.gap();
    page.line(0, "Advisories, for `dissent reproduce`:");
    let rows = overview.advisories.iter().map(|advisory| vec![advisory.id.clone(), advisory.title.clone()]);
    page.columns(2, &Vec::from_iter(rows));
    page.gap();
    page.paragraph(0, 2, format!("Studies, for `dissent bench --study`: {}", overview.studies.join(", ")));
    page.gap();
    page.line(0, "`dissent list PRIMITIVE` shows its operations, fields, profiles and versions.");
}

fn write_primitive(page: &mut Page, ListedPrimitive { spec, subjects }: &ListedPrimitive) {
    page.line(0, format!("{}: {}", spec.name, spec.about));
    page.gap();
    page.line(0, "Operations:");
    for operation in &spec.operations {
        let fields: Vec<String> = operation.fields.iter().map(usage).collect();
        page.line(2, format!("{} {}", operation.name, fields.join(" ")));
        if operation.routes.len() > 1 {
            page.line(6, format!("routes: {}", operation.routes.join(", ")));
        }
    }
    page.gap();
    let profiles = spec.rules.iter().filter(|rule| rule.is_profile);
    let profiles: Vec<_> = profiles.map(|rule| vec![rule.name.clone(), rule.about.clone()]).collect();
    if !profiles.is_empty() {
        page.line(0, "Profiles, the first by default:");
        page.columns(2, &profiles);
        page.gap();
    }
    page.line(
        0,
        "Subjects, with the pinned release and those covered (* only when named, or with --all-subjects or --peers):",
    );
    page.columns(2, &Vec::from_iter(subjects.iter().map(row)));
    page.gap();
    let classes: Vec<&str> = spec.classes.iter().map(|class| class.name.as_str()).collect();
    page.paragraph(0, 2, format!("Classes: {}", classes.join(", ")));
    page.gap();
}

fn usage(field: &Field) -> String {
    match (&field.kind, &field.routes[..]) {
        (FieldKind::Choice(options), _) => format!("[{}={}]", field.name, options.join("|")),
        (_, []) => field.name.clone(),
        (_, routes) => format!("[{} on {}]", field.name, routes.join(", ")),
    }
}

fn row(subject: &ListedSubject) -> Vec<String> {
    let name = format!("{}{}", subject.name, if subject.is_default { "" } else { " *" });
    vec![name, pinned(subject), versions(subject), subject.about.clone()]
}

fn pinned(subject: &ListedSubject) -> String {
    match &subject.pinned {
        Pinned::Installed => "as installed".to_owned(),
        Pinned::InProject => "your project's".to_owned(),
        Pinned::Origin(origin) => origin.clone(),
    }
}

fn versions(subject: &ListedSubject) -> String {
    subject.bounds.as_ref().map_or_else(|| "any".to_owned(), |bounds| bounds.join(", "))
}

fn primitive_json(ListedPrimitive { spec, subjects }: &ListedPrimitive) -> Value {
    let profiles = spec.rules.iter().filter(|rule| rule.is_profile);
    json!({
        "name": spec.name,
        "family": Family::of(spec).map(|family| family.name),
        "about": spec.about,
        "operations": Value::from_iter(spec.operations.iter().map(operation_json)),
        "profiles": Value::from_iter(profiles.map(|rule| rule.name.as_str())),
        "classes": Value::from_iter(spec.classes.iter().map(|class| class.name.as_str())),
        "subjects": Value::from_iter(subjects.iter().map(subject_json)),
    })
}

fn operation_json(operation: &Operation) -> Value {
    let fields = Value::from_iter(operation.fields.iter().map(|field| field.name.as_str()));
    json!({ "name": operation.name, "fields": fields, "routes": operation.routes })
}

fn subject_json(subject: &ListedSubject) -> Value {
    json!({
        "name": subject.name,
        "pinned": pinned(subject),
        "versions": versions(subject),
        "default": subject.is_default,
    })
}
