//! A finding of `audit --base` is replayed and bisected away from the run that made it.

use serde_json::json;

use crate::support::{Folder, text};

const ADAPTER: &str = "use crate::api::{Answer, adapter};
adapter! { \"bytes\" { \"call\" => call(input), } }
fn call(input: &[u8]) -> Answer { Ok(app::run(input)) }";

/// Makes the crate `app`, whose one function is `body`, with an adapter for it.
fn write_app(project: &Folder, dependency: &str, body: &str) {
    project.package(".", "app", dependency);
    project.write("src/lib.rs", format!("pub fn run(input: &[u8]) -> Vec<u8> {{ {body} }}"));
    project.write("mine.rs", ADAPTER);
    project.write("dissent.toml", "[[adapter]]\nname = 'mine'\nfile = 'mine.rs'\ncrate = 'app'\n");
    project.write(".gitignore", "dissent.out\n");
    project.cargo("generate-lockfile");
    project.commit();
}

/// The id of the change since the commit before.
fn audit(project: &Folder) -> String {
    let run = project.dissent("audit --base HEAD~ --time 2s --seed 1 --no-timing --harness adapter").exits(1);
    text(&run.finding(json!({ "kind": "divergence", "fails": true }))["id"]).to_owned()
}

#[test]
fn a_finding_in_a_vendored_project_replays_in_a_fresh_clone_without_its_cache() {
    let project = Folder::new();
    let sources = "source.crates-io.replace-with = 'copies'\nsource.copies.directory = 'vendor'\n";
    project.write(".cargo/config.toml", sources);
    for (version, first) in [("1.0.0", 0), ("1.0.1", 1)] {
        project.write("vendor/dep/Cargo.toml", format!("[package]\nname = 'dep'\nversion = '{version}'\n"));
        project.write(
            "vendor/dep/src/lib.rs",
            format!("pub fn mark(n: usize) -> Vec<u8> {{ vec![{first}; n] }}"),
        );
        let checksum = json!({ "files": {}, "package": first.to_string().repeat(64) });
        project.write("vendor/dep/.cargo-checksum.json", checksum.to_string());
        write_app(&project, "dep = '1'", "dep::mark(input.len())");
    }
    let id = audit(&project);
    let file = project.read(format!("dissent.out/findings/{id}.json"));

    // The export of the base revision lies in the shared cache, so the file is made to name a cache that is gone.
    let clone = Folder::new();
    clone.git(&format!("clone --quiet {} .", project.root().display()));
    clone.write("finding.json", file.replace("/trees/", "/gone/trees/"));
    drop(project);
    clone.dissent("replay finding.json").exits(1).finding(json!({ "kind": "divergence" }));

    let stranger = Folder::new();
    stranger.write("finding.json", clone.read("finding.json"));
    stranger.dissent("replay finding.json").errs_with(&["Run this in a clone that has the commit"]);
}

#[test]
#[ignore = "releases: builds old releases"]
fn bisect_finds_the_release_under_a_users_crate_whatever_its_manifest_admits() {
    let project = Folder::new();
    for version in ["0.13.0", "0.21.0"] {
        let body = "base64::decode(input).unwrap_or_default()";
        write_app(&project, &format!("base64 = '={version}'"), body);
    }
    let run = project.dissent("audit --base HEAD~ --time 6s --seed 1 --no-timing --harness adapter").exits(1);
    let id = text(&run.finding(json!({ "primitive": "bytes", "crate": "base64", "fails": true }))["id"]);
    let run = project.dissent(&format!("bisect {id}")).exits(0);
    assert!(
        run.json["crate"] == "base64" && run.json["previous"] == "0.13.1" && run.json["first"] == "0.20.0",
        "{run}"
    );
}
