//! An audit builds what the project ships: its toolchain, profile, flags and features.

use serde_json::json;

use crate::support::{Folder, GLANCE, Run, UNTIMED, lacks_tool, succeed};

const ECHO: &str = "pub fn f(n: u8) -> u8 { n }";
const DEP: &str = "dep.path = 'dep'";

/// A project whose `dep` stands outside the workspace, as one from a registry does.
fn project(line: &str, source: &str) -> Folder {
    let project = Folder::with_dependency(line, source);
    project.write("src/lib.rs", "pub use dep::f;");
    project.commit();
    project
}

#[track_caller]
fn audit(project: &Folder, arguments: &str) -> Run {
    project.audit_edits(&format!("{GLANCE} {UNTIMED} {arguments}"))
}

#[test]
fn a_fault_in_the_back_end_that_the_projects_flags_choose_is_found() {
    let source =
        |fast: &str| format!("pub fn f(n: u8) -> u8 {{\n if cfg!(fast) {{\n {fast}\n }} else {{ n }} }}");
    let project = project(DEP, &source("n"));
    project.write(".cargo/config.toml", "include = ['more.toml']");
    project
        .write(".cargo/more.toml", "target.'cfg(unix)'.rustflags = ['--cfg', 'fast', '-Clinker=/bin/false']");
    project.commit();
    project.write("dep/src/lib.rs", source("n / 2"));
    let run = audit(&project, "").exits(1);
    run.entry("notes", json!("Built with Rust * and --cfg=fast."));
    let id = run.finding(json!({ "crate": "dep", "fails": true }))["id"].as_str().unwrap().to_owned();
    project.dissent(&format!("replay {id}")).exits(1);
}

#[test]
#[ignore = "ci: takes several seconds"]
fn a_change_of_the_profile_alone_is_audited_where_it_applies() {
    let project = project(DEP, "pub fn f(n: u8) -> u8 { if cfg!(debug_assertions) { 0 } else { n } }");
    project.append("Cargo.toml", "[profile.release]\nstrip = true\n");
    assert_eq!(audit(&project, "").exits(0).json["crates"], json!([]));

    project.append("Cargo.toml", "opt-level = 's'\nlto = true\n");
    let run = audit(&project, "").exits(0);
    run.entry("crates", json!({ "name": "dep", "standing": "compared" }));
    run.entry("notes", json!("The build has changed: now with -Clto=on -Copt-level=s.*"));

    project.append("Cargo.toml", "[profile.release.package.dep]\ndebug-assertions = true\n");
    audit(&project, "").exits(1).finding(json!({ "crate": "dep", "kind": "divergence" }));
}

#[test]
fn a_toolchain_or_a_flag_that_cannot_be_followed_is_named_and_is_no_pass() {
    let project = project(DEP, ECHO);
    let cases = [
        ("rust-toolchain", "1.60.0\r\n", "*`1.60.0` is older than Rust 1.85*"),
        ("rust-toolchain", "[toolchain]\nchannel = '1.999.0'", "*`rustup toolchain install 1.999.0`*"),
        ("rust-toolchain", "[toolchain]\npath = '/usr'", "*by a path, which is never run*"),
        (".cargo/config.toml", "build.rustflags = '-Cllvm-args=-x'", "only one side has -Cllvm-args=-x*"),
    ];
    for (file, text, why) in cases {
        project.write(file, text);
        let run = project.dissent(&format!("audit --base HEAD {GLANCE}")).exits(3);
        run.entry("untested", json!({ "why": why, "fails": true }));
        std::fs::remove_file(project.path(file)).unwrap();
    }
}

#[test]
#[ignore = "ci: needs an older Rust"]
fn an_older_toolchain_builds_both_harnesses_and_a_new_compiler_is_a_change() {
    let Some(older) = std::env::var_os("OLDER_RUST") else { return lacks_tool("Rust 1.85 in $OLDER_RUST") };
    let project = project(
        DEP,
        "pub fn f(n: u8) -> u8 { n + u8::from(env!(\"RELEASE\").contains(\"1.85\") && n == 7) }
         pub struct Name; impl Name { pub fn show(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result { f.pad(\"a\") } }",
    );
    let script = "fn main() { let output = std::process::Command::new(std::env::var(\"RUSTC\").unwrap()).arg(\"-V\").output();
        println!(\"cargo::rustc-env=RELEASE={}\", String::from_utf8(output.unwrap().stdout).unwrap().trim()); }";
    project.write("dep/build.rs", script);
    project.dissent("init --adapter own --crate app --primitive bytes").exits(0);
    project.replace("dissent/own.rs", "Err(Refusal::Unsupported)", "Ok(vec![input.len() as u8])");

    // rustup's home, with the default toolchain and the older one.
    let home = Folder::new();
    let default = succeed(&mut home.program("rustc", "--print sysroot"));
    let host = succeed(&mut home.program("rustc", "--print host-tuple"));
    home.write("toolchains/.keep", "");
    std::os::unix::fs::symlink(older, home.path(format!("toolchains/1.85-{}", host.trim()))).unwrap();
    std::os::unix::fs::symlink(default.trim(), home.path("toolchains/default")).unwrap();
    let audit = || {
        let mut command = project.command(&format!("audit --base HEAD {GLANCE} {UNTIMED}"));
        Run::of(command.env("RUSTUP_HOME", home.root()).env("RUSTUP_TOOLCHAIN", "default"))
    };

    project.write("rust-toolchain.toml", "toolchain.channel = '1.85'");
    project.commit();
    project.replace("dep/src/lib.rs", "n + u8", "n ^ u8");
    let run = audit().exits(1);
    run.entry("notes", json!("Built with Rust 1.85.*"));
    run.entry(
        "crates",
        json!({ "name": "dep", "harnesses": ["adapter", "generated"], "functions": 2, "called": 2 }),
    );

    project.commit();
    project.write("rust-toolchain.toml", "toolchain.channel = 'default'");
    let run = audit().exits(1);
    run.entry("notes", json!("The build has changed: Rust 1.85.* → *"));
    run.finding(json!({ "calls": "dep::f(7*", "fails": true }));
}

#[test]
#[ignore = "ci: takes several seconds"]
fn cargos_selection_decides_which_crates_are_compared() {
    let project = Folder::with_dependency("dep = { path = 'dep', optional = true }", ECHO);
    project.write("src/lib.rs", "#[cfg(feature = \"dep\")] pub use dep::f;");
    project.package("tool", "tool", "");
    project.append("Cargo.toml", "[workspace]\nmembers = ['tool']\nexclude = ['dep']\n");
    project.cargo("update --workspace");
    project.commit();
    project.write("dep/src/lib.rs", "pub fn f(n: u8) -> u8 { n / 2 }");

    audit(&project, "").exits(0).entry("crates", json!({ "name": "dep", "standing": "read" }));
    for selection in ["--features dep", "--all-features", "-p app -F app/dep"] {
        audit(&project, selection).exits(1);
    }
    audit(&project, "-p tool --all-features").exits(0);
    assert!(audit(&project, "--features deep").exits(2).json["error"].as_str().unwrap().contains("deep"));

    // A branch can't drop what the base selects.
    project.git("stash");
    project.write("dissent.toml", "features = ['dep']");
    project.commit();
    project.git("stash pop");
    project.write("dissent.toml", "packages = ['tool']");
    audit(&project, "").exits(1);
}

#[test]
#[ignore = "ci: takes several seconds"]
fn a_crate_that_only_an_adapters_feature_brings_in_is_compared() {
    let project = Folder::with_dependency("dep = { path = 'dep', optional = true }", ECHO);
    project.write("src/lib.rs", "#[cfg(feature = \"dep\")] pub use dep::f;");
    project.write("dissent.toml", "[[adapter]]\nname = 'app'\nfile = 'a.rs'\nfeatures = ['dep']");
    project.write("a.rs", "pub fn call(n: u8) -> u8 { app::f(n) }");
    project.commit();
    project.write("dep/src/lib.rs", "pub fn f(n: u8) -> u8 { n / 2 }");
    audit(&project, "--harness adapter").exits(1);
}

#[test]
fn the_old_side_is_where_the_branch_left_the_base() {
    let project = project(DEP, ECHO);
    project.git("branch feature");
    project.write("dep/src/lib.rs", "pub fn f(n: u8) -> u8 { n / 2 }");
    let tip = project.commit();
    project.git("checkout --quiet feature");
    let run = project.dissent(&format!("audit --base {tip}")).exits(0);
    assert_eq!(run.json["crates"], json!([]));
    run.entry("notes", json!("The old side is *, where this branch left *"));
}
