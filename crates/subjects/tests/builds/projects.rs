//! The graph of a user's project.

use std::process::Command;

use dissent_subjects::Graph;

use crate::yard::Yard;

const APP: &str = "[dependencies]
both = { path = '../../both', features = ['shipped'] }
unused = { path = '../../unused', optional = true }
[dev-dependencies]
both = { path = '../../both', features = ['tested'] }
aid.path = '../../aid'";

fn lay_out(yard: &Yard, side: &str) {
    let workspace =
        "[workspace]\nresolver = '2'\nmembers = ['crates/*']\nexclude = ['both', 'unused', 'aid']";
    yard.write(&format!("{side}/Cargo.toml"), workspace);
    yard.package(&format!("{side}/crates/app"), APP, "");
    yard.package(&format!("{side}/both"), "[features]\nshipped = []\ntested = []", "");
    yard.package(&format!("{side}/unused"), "", "");
    yard.package(&format!("{side}/aid"), "rust-version = '1.999'", "");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["generate-lockfile", "--quiet", "--offline"]).current_dir(yard.path(side));
    assert!(cargo.status().unwrap().success());
}

fn graph(yard: &Yard, side: &str) -> Result<Graph, dissent_subjects::Error> {
    yard.workshop().project_graph(
        &yard.path(side).join("Cargo.toml"),
        "",
        &Default::default(),
        Some(&Default::default()),
    )
}

#[test]
fn it_has_what_is_compiled_with_the_shipped_features_and_is_kept_for_a_copy() {
    let yard = Yard::new();
    let mut resolutions = Vec::new();
    for side in ["a", "far/b"] {
        lay_out(&yard, side);
        let graph = graph(&yard, side).unwrap();
        let mut packages: Vec<String> =
            graph.packages.iter().map(|package| format!("{} {:?}", package.name, package.features)).collect();
        packages.sort();
        assert_eq!(packages, ["aid {}", "app {}", "both {\"shipped\"}"]);
        assert_eq!(graph.root, yard.path(side));
        assert!(graph.packages.iter().all(|package| package.folder.starts_with(&graph.root)));
        assert!(!yard.path(side).join("target").exists());
        resolutions.push(yard.files("resolutions"));
    }
    assert!(!resolutions[0].is_empty() && resolutions[0] == resolutions[1]);

    // A new member puts the lockfile out of date, which only Cargo can tell.
    yard.package("a/crates/late", "", "");
    assert!(graph(&yard, "a").unwrap_err().to_string().contains("--locked"));
}
