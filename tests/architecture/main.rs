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
#[ignore = "the crates are still being separated"]
fn crates_depend_one_way() {
    let members = workspace::members(repository());
    assert!(members.len() > 1, "found no crate but the root");
    let faults: Vec<String> = members.iter().flat_map(arrows::faults).collect();
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
}

#[test]
#[ignore = "the crates are still being separated"]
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
#[ignore = "the crates are still being separated"]
fn the_command_line_is_thin() {
    let lines = workspace::lines_of_rust(&repository().join("src"));
    assert!(lines < MOST_LINES_IN_SRC, "src/ has {lines} lines: move what isn't the command line to a crate");
}
