//! What a release can newly do fails an audit, with no build. No fixture here is ever compiled.

use serde_json::json;

use crate::support::{Folder, text};

const READ: &str = "--no-build";
const PLAIN: &str = "dep.path = 'dep'";
const STARTS: &str = "pub fn f() { std::process::Command::new(\"true\"); }\n";

#[test]
fn a_crate_for_another_platform_is_read_and_its_finding_replays_and_can_be_accepted() {
    let project = Folder::with_dependency(
        "[target.'cfg(windows)'.dependencies]\ndep = { path = 'dep', optional = true }",
        "",
    );
    project.write("dep/src/lib.rs", format!("pub unsafe fn g() {{}}\n{STARTS}"));
    let run = project.audit_edits("").exits(1);
    let lines = json!([{"file": "src/lib.rs", "line": 2}]);
    let id = text(
        &run.finding(json!({"kind": "power", "class": "process", "crate": "dep", "lines": lines}))["id"],
    );
    run.entry("crates", json!({"name": "dep", "standing": "read"}));
    run.entry("review", json!({"what": "new-use", "power": "unsafe", "crate": "dep"}));

    project.dissent(&format!("replay {id}")).exits(1).finding(json!({"id": id}));
    project.dissent(&format!("accept {id} --reason meant")).exits(0);
    project.audit_edits("--trust-acceptances").exits(0);
    project.append("dep/src/lib.rs", STARTS);
    project.audit_edits("--trust-acceptances").exits(1);
    project.write("dep/src/lib.rs", "");
    project.dissent(&format!("replay {id}")).exits(0);
}

#[test]
fn another_use_of_a_power_that_it_had_is_only_listed() {
    let project = Folder::with_dependency(PLAIN, STARTS);
    project.append("dep/src/lib.rs", &STARTS.replace("true", "false"));
    project.write("dep/tests/network.rs", "fn f() { std::net::TcpListener::bind(\"127.0.0.1:0\"); }");
    let run = project.audit_edits(READ).exits(0);
    run.entry("review", json!({"what": "new-use", "power": "process", "detail": "false"}));
}

#[test]
fn what_a_new_dependency_brings_counts_for_the_crate_that_gained_it() {
    let project = Folder::with_dependency(&format!("[dev-dependencies]\n{PLAIN}"), "");
    project.append("dep/Cargo.toml", "middle.path = '../middle'\n");
    project.package("middle", "middle", "deepest.path = '../deepest'");
    project.package("deepest", "deepest", "");
    project.write("deepest/src/lib.rs", STARTS);
    let run = project.audit_edits(READ).exits(1);
    let finding = run.finding(json!({"kind": "power", "class": "process", "crate": "dep"}));
    assert_eq!(finding["lines"][0]["crate"], "deepest");
    assert!(text(&finding["remark"]).contains("only for development"), "{finding}");
    run.entry(
        "review",
        json!({"what": "added", "crate": "deepest", "powers": ["process"], "brought_by": ["middle"]}),
    );
    project.dissent(&format!("replay {}", text(&finding["id"]))).exits(1);
}

#[test]
fn a_crate_that_the_project_adds_fails_only_on_the_short_list() {
    let script = |program: &str| {
        format!("fn main() {{ std::process::Command::new({program:?}); std::fs::read(\"/usr\"); }}")
    };
    let early = "#[link_section = \".init_array\"] static A: u8 = 0;".to_owned();
    let table = [
        ("chosen", "src/lib.rs", STARTS.to_owned(), None),
        ("chosen", "build.rs", script("cc"), None),
        ("chosen", "build.rs", script("true"), Some("process")),
        ("chosen", "src/lib.rs", early, Some("before-main")),
        ("familliar", "src/lib.rs", String::new(), Some("look-alike")),
    ];
    for (name, file, source, class) in table {
        let project = Folder::new();
        project.package("familiar", "familiar", "");
        project.project("familiar.path = 'familiar'");
        project.commit();
        project.package(name, name, "");
        project.write(format!("{name}/{file}"), source);
        project.append("Cargo.toml", &format!("{name}.path = '{name}'\n"));
        let run = project.audit_edits(READ).exits(class.is_some().into());
        assert_eq!(run.values("class", json!({"crate": name})), class.into_iter().collect(), "{run}");
        run.entry("review", json!({"what": "added", "crate": name, "brought_by": ["app"]}));
    }
}

#[test]
fn an_ordinary_script_is_listed_and_fails_only_when_denied() {
    let project = Folder::with_dependency(PLAIN, "");
    project.write(
        "dep/build.rs",
        "fn main() { std::process::Command::new(std::env::var(\"RUSTC\").unwrap()); }",
    );
    project.audit_edits(READ).exits(0).entry("review", json!({"what": "new-build-script", "crate": "dep"}));
    let denied = format!("{READ} --deny build-change --no-timing");
    let run = project.audit_edits(&denied).exits(1);
    let finding = run.finding(json!({"kind": "build-change", "class": "new-build-script"}));
    project.dissent(&format!("replay {}", text(&finding["id"]))).exits(1);

    project.commit();
    project.append("dep/build.rs", "// A comment.\n");
    assert!(project.audit_edits(&denied).exits(0).json["review"].is_null());
    project.append("dep/build.rs", "fn unused() {}\n");
    project.audit_edits(READ).exits(0).entry("review", json!({"what": "changed-build-script"}));
    project.audit_edits(&denied).exits(1);
}

#[test]
fn a_script_that_compiled_c_gains_by_a_second_program_in_a_module_or_in_a_dependency() {
    let compiles = "fn main() { std::process::Command::new(\"cc\"); }\n";
    for place in ["dep/helper.rs", "helper/src/lib.rs"] {
        let project = Folder::with_dependency(PLAIN, "");
        project.package("helper", "helper", "");
        project.append("dep/Cargo.toml", "[build-dependencies]\nhelper.path = '../helper'\n");
        project.write("dep/build.rs", format!("mod helper;\n{compiles}"));
        ["dep/helper.rs", "helper/src/lib.rs"].iter().for_each(|file| project.write(file, compiles));
        project.cargo("update --workspace");
        project.commit();
        project.append(place, STARTS);
        let run = project.audit_edits(READ).exits(1);
        let finding = run.finding(json!({"kind": "power", "class": "process", "stage": "build"}));
        assert!(
            text(&finding["summary"]).ends_with(": true") && finding["lines"][0]["line"] == 2,
            "{finding}"
        );
    }
}
