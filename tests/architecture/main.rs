//! Holds the code to `docs/architecture.md`: crates depend one way, modules form no cycle, and the
//! command line stays thin.

mod arrows;
mod cycles;
mod modules;
mod workspace;

use std::path::Path;

use crate::modules::Modules;

const MOST_LINES_IN_SRC: usize = 3000;

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn crates_depend_one_way() {
    let members = workspace::members(repository());
    assert!(members.len() > 1, "found no crate but the root");
    let faults: Vec<String> = members.iter().flat_map(arrows::faults).collect();
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
}

#[test]
fn modules_form_no_cycle() {
    let mut report = String::new();
    for member in workspace::members(repository()) {
        let modules = Modules::read(repository(), &member.root_file);
        for cycle in cycles::find(&modules) {
            report += &format!("\n{}: {cycle}", member.name);
        }
    }
    assert!(report.is_empty(), "{report}");
}

#[test]
fn the_command_line_is_thin() {
    let lines = workspace::lines_of_rust(&repository().join("src"));
    assert!(lines < MOST_LINES_IN_SRC, "src/ has {lines} lines: move what isn't the command line to a crate");
}

#[test]
fn every_reason_for_which_a_skipped_unit_passes_is_documented() {
    let read = |file: &str| std::fs::read_to_string(repository().join(file)).unwrap();
    let manual = read("docs/verdicts.md").replace('-', "");
    let reasons = syn::parse_file(&read("crates/results/src/reasons.rs")).unwrap();
    let skip = reasons.items.iter().find_map(|item| match item {
        syn::Item::Enum(item) if item.ident == "Skip" => Some(item),
        _ => None,
    });
    for variant in &skip.unwrap().variants {
        let reason = format!("`{}`", variant.ident.to_string().to_lowercase());
        assert!(manual.contains(&reason), "docs/verdicts.md doesn't list {}", variant.ident);
    }
}
