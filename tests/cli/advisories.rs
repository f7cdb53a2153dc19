//! Advisories. The crate is a real and harmless one, and all that is said of it here is made up.

use serde_json::json;

use crate::support::{Folder, Run, files_in};

fn advise(folder: &Folder, id: &str, marks: &str, unaffected: &str) {
    let front = format!(
        "[advisory]\nid = '{id}'\npackage = 'itoa'\n{marks}\n[versions]\nunaffected = [{unaffected}]"
    );
    folder.write(
        format!("home/advisory-db/crates/itoa/{id}.md"),
        format!("```toml\n{front}\n```\n\n# Made up\n"),
    );
}

/// With a home of its own, which shows what gets fetched. It keeps the user's mirror, if they have one.
fn dissent(folder: &Folder, arguments: &str) -> Run {
    let home = std::env::var("CARGO_HOME").unwrap_or_default();
    folder.write("home/config.toml", std::fs::read(format!("{home}/config.toml")).unwrap_or_default());
    Run::of(folder.command(arguments).env("CARGO_HOME", folder.path("home")))
}

fn is_fetched(folder: &Folder) -> bool {
    files_in(&folder.path("home")).iter().any(|file| file.ends_with("itoa-1.0.11.crate"))
}

#[test]
fn a_release_called_malicious_is_refused_before_it_is_fetched() {
    let folder = Folder::with_toy();
    advise(&folder, "TEST-0001", "expect-deleted = true", "'<1.0.11', '>1.0.11'");
    folder.append("new/Cargo.toml", "[dependencies]\nitoa = '=1.0.11'\n");
    let gained = "try base64 decode text=QQ== --subject toy64@path:new";
    for command in ["audit itoa 1.0.10 1.0.11", "audit toy64 path:old path:new", gained] {
        dissent(&folder, command).errs_with(&["refusing to fetch itoa 1.0.11", "TEST-0001", "partial"]);
        assert!(!is_fetched(&folder), "{command}");
    }
    std::fs::rename(folder.path("home/advisory-db"), folder.path("db")).unwrap();
    dissent(&folder, &format!("{gained} --advisory-db db")).errs_with(&["TEST-0001"]);
    dissent(&folder, gained).exits(0);
    assert!(is_fetched(&folder), "with no advisory it is fetched");
}

#[test]
fn the_pull_request_that_removes_one_is_told_so_and_passes() {
    for remedy in ["itoa = '=1.0.10'", ""] {
        let (project, line) = (Folder::new(), "itoa = { version = '=1.0.11', features = ['no-panic'] }");
        project.project(line);
        project.append(".gitignore", "home/\n");
        project.commit();
        advise(&project, "TEST-0001", "categories = ['malicious']", "'<1.0.11', '>1.0.11'");
        project.replace("Cargo.toml", line, remedy);
        project.cargo("update");
        let run = dissent(&project, "audit --base HEAD --no-timing").exits(0);
        assert!(run.json["notes"].to_string().contains("This removes itoa 1.0.11, which TEST-0001"), "{run}");
        assert!(!is_fetched(&project));
    }
}

#[test]
fn the_advisories_that_a_bump_fixes_or_brings_in_are_named() {
    let folder = Folder::new();
    for (id, unaffected) in [("TEST-0001", "'>1.0.10'"), ("TEST-0002", "'<1.0.11'"), ("TEST-0003", "")] {
        advise(&folder, id, "", unaffected);
    }
    let run = dissent(&folder, "audit itoa 1.0.10 1.0.11 --no-build").exits(0);
    run.entry(
        "advisories",
        json!({"id": "TEST-0001", "effect": "fixed", "crate": "itoa", "title": "Made up"}),
    );
    run.entry("advisories", json!({"id": "TEST-0002", "effect": "introduced", "version": "1.0.11"}));
    assert_eq!(run.all("advisories", json!({})).len(), 2, "{run}");
}

#[test]
#[ignore = "releases: searches two real releases for 20 s"]
fn an_advisory_of_the_database_is_tried_on_its_fix_and_is_no_pass_if_nothing_shows() {
    let folder = Folder::new();
    advise(&folder, "TEST-0003", "aliases = ['CVE-2000-0003']", "'>=1.0.11'");
    let run = dissent(&folder, "reproduce cve-2000-0003").exits(3);
    run.entry("crates", json!({"name": "itoa", "old": "1.0.10", "new": "1.0.11"}));
    dissent(&folder, "reproduce TEST-0004").errs_with(&["unknown advisory"]);
}

#[test]
#[ignore = "releases: searches two real releases for 20 s"]
fn a_fault_that_no_search_can_show_is_shown_by_the_test_that_came_with_its_fix() {
    let folder = Folder::new();
    let front = "[advisory]\nid = 'TEST-1'\npackage = 'nano-id'\n[versions]\npatched = ['>=0.4.0']\n\
        [affected.functions]\n'nano_id::base62' = ['<0.4.0']";
    folder.write("own.md", format!("```toml\n{front}\n```\n\n# Too few symbols\n"));
    folder.dissent("reproduce own.md").exits(0).finding(json!({"function": "symbols in src/lib.rs"}));
}

#[test]
#[ignore = "releases: searches two pairs of real releases"]
fn a_fix_that_came_before_the_first_fixed_release_is_found_by_going_back() {
    let folder = Folder::new();
    let front = "[advisory]\nid = 'TEST-1'\npackage = 'anstream'\n[versions]\npatched = ['>=0.6.8']\n\
        [affected.functions]\n'anstream::adapter::strip_str' = ['<0.6.8']";
    folder.write("own.md", format!("```toml\n{front}\n```\n\n# A broken string\n\nTry \"\\x1b😀\".\n"));
    let run = folder.dissent("reproduce own.md").exits(0);
    run.finding(json!({"function": "anstream::adapter::strip_str"}));
    let audited = run.entry("crates", json!({"old": "0.6.4", "new": "0.6.8"}));
    assert!(audited["called"].as_u64() < Some(10), "only what bears on the function is called: {run}");
}

#[test]
fn a_notice_that_a_crate_is_unmaintained_is_no_fault_to_reproduce() {
    let folder = Folder::new();
    advise(&folder, "TEST-0001", "informational = 'unmaintained'", "");
    dissent(&folder, "reproduce TEST-0001").errs_with(&["unmaintained"]);
}

#[test]
#[ignore = "releases: searches two real releases for 20 s each"]
fn an_advisory_with_no_fix_shows_by_a_failure_in_the_function_that_it_names() {
    let folder = Folder::new();
    let unfixed = |package: &str, function: &str| {
        let front = format!(
            "[advisory]\nid = 'TEST-1'\npackage = '{package}'\ncategories = ['denial-of-service']\n\
            [versions]\npatched = []\n[affected.functions]\n'{function}' = ['*']"
        );
        folder.write("own.md", format!("```toml\n{front}\n```\n\n# Too deep\n"));
        folder.dissent("reproduce own.md")
    };
    unfixed("itoa", "itoa::Buffer::format").exits(3).has_no(json!({}));
    folder.project("rustc-serialize = '0.3'");
    let run = unfixed("rustc-serialize", "rustc_serialize::json::Json::from_str").exits(1);
    run.finding(json!({"function": "*from_str", "observed": {"status": "crash"}}));
    run.entry("notes", json!("*No release is fixed."));
}
