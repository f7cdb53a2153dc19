//! `init` and `accept`, which write to the user's `dissent.toml`.

use serde_json::json;

use crate::support::{Folder, GLANCE, text};

const REMARK: &str = "# Ask the platform team before you change this.\n";

#[test]
fn init_requires_the_crates_that_can_be_tested_and_keeps_what_is_there() {
    let project = Folder::new();
    project.dissent("init").errs_with(&["no Cargo.lock", "cargo generate-lockfile"]);
    project.project("base64 = '0.23'\nitoa = '1'");
    project.write("dissent.toml", format!("{REMARK}require = ['mine'] # ours\n"));
    for _ in 0..2 {
        project.dissent("init").exits(0);
        let written = project.read("dissent.toml");
        assert!(written.contains(REMARK) && written.contains("# ours"), "{written}");
        assert_eq!(written.parse::<toml::Table>().unwrap()["require"], vec!["mine", "base64"].into());
    }
}

#[test]
fn a_new_adapter_is_under_twenty_lines_and_is_no_pass_until_it_is_filled_in() {
    let project = Folder::new();
    project.copy("toy64", ".");
    project.cargo("generate-lockfile");
    project.copy("faults/panic.rs", "src/on_decode.rs");
    project.write("seeds/one", "Oops");
    project.dissent("init --adapter toy64 --primitive bytes --seeds seeds").exits(0);
    project.dissent("init --adapter toy64").errs_with(&["already"]);
    project.dissent(&format!("fuzz bytes --subject toy64 {GLANCE}")).exits(3);

    project.replace("dissent/toy64.rs", "Err(Refusal::Unsupported)", "Ok(toy64::decode(input)?)");
    assert!(project.read("dissent/toy64.rs").lines().count() < 20);
    // With one case to spend, only the seed can lead to the fault.
    let run = project.dissent("fuzz bytes --subject toy64 --runs 1");
    run.exits(1).finding(json!({"kind": "crash", "input": {"input": hex::encode("Oops")}}));
}

#[test]
#[ignore = "ci: builds two more adapters"]
fn a_new_adapter_for_a_built_in_primitive_builds_as_it_is_written() {
    for primitive in ["base64", "ed25519"] {
        let project = Folder::new();
        project.copy("toy64", ".");
        project.dissent(&format!("init --adapter mine --crate toy64 --primitive {primitive}")).exits(0);
        let run = project.dissent(&format!("fuzz {primitive} --subject mine --runs 100")).exits(3);
        run.entry("untested", json!({"what": "mine*", "why": "its adapter answered no case"}));
    }
}

#[test]
fn an_acceptance_keeps_comments_and_holds_until_it_expires_or_the_version_changes() {
    let folder = Folder::with_toy();
    folder.plant("short_value", "on_decode");
    folder.write("dissent.toml", format!("{REMARK}{}", folder.read("dissent.toml")));
    let (before, run) = (folder.read("dissent.toml"), folder.fuzz_toy(GLANCE).exits(1));
    let id = text(&run.finding(json!({"kind": "divergence"}))["id"]);

    folder.dissent(&format!("accept {id} --reason intended --until 2001-01-01")).errs_with(&["has passed"]);
    for _ in 0..2 {
        folder.dissent(&format!("accept {id} --reason intended --until 2999-01-01")).exits(0);
    }
    let accepted = folder.read("dissent.toml");
    assert!(accepted.starts_with(&before) && accepted.matches("[[accept]]").count() == 1, "{accepted}");
    let run = folder.fuzz_toy(GLANCE).exits(0);
    run.finding(json!({"id": id, "status": "accepted", "remark": "Accepted: intended"}));

    folder.replace("dissent.toml", "2999-01-01", "2001-01-01");
    let run = folder.fuzz_toy(GLANCE).exits(1);
    run.finding(json!({"id": id, "status": "new", "remark": "Its acceptance expired*"}));

    folder.write("dissent.toml", accepted);
    folder.replace("new/Cargo.toml", "1.0.0", "1.0.1");
    let run = folder.fuzz_toy(GLANCE).exits(1);
    assert!(text(&run.finding(json!({"id": id, "status": "new"}))["remark"]).contains("lapsed"), "{run}");
}
