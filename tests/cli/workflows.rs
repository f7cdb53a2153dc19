//! The shell steps of each workflow, run in a repository whose project lies in a subfolder.
//!
//! What would reach the network or change the machine is played by a script that only notes its arguments.

use std::os::unix::fs::PermissionsExt;
use std::process::Output;

use yaml_rust2::{Yaml, YamlLoader};

use crate::support::{DISSENT, Folder, GLANCE, UNTIMED, source, succeed};

const SOURCE: &str = "--source git:https://example.org/dissent#0123abc";

struct Runner {
    repository: Folder,
    /// The home folder, with the stand-ins in `bin`.
    home: Folder,
    variables: Vec<(String, String)>,
}

impl Runner {
    /// The last commit changes an answer of `dep`, and accepts that.
    fn new(service: &str) -> Self {
        let repository = Folder::new();
        repository.package("rust/dep", "dep", "");
        repository.write("rust/dep/src/lib.rs", "pub fn f(n: u8) -> u8 { n }");
        repository.package("rust", "app", "dep.path = 'dep'");
        repository.write("rust/src/lib.rs", "pub use dep::f;");
        repository.write("rust/a.rs", "pub fn call(n: u8) -> u8 { app::f(n) }");
        repository.write("rust/dissent.toml", "[[adapter]]\nname = 'app'\nfile = 'a.rs'\n");
        repository.write(".gitignore", "dissent.out/\n");
        repository.cargo("generate-lockfile --manifest-path rust/Cargo.toml");
        repository.commit();
        repository.git("remote add origin git@example.org:group/app.git");
        let dissent = |arguments: &str| {
            repository.command(arguments).current_dir(repository.path("rust")).output().unwrap()
        };
        assert!(dissent(&format!("init --workflows {service} {SOURCE}")).status.success());
        repository.commit();
        repository.git("branch trunk");
        repository.git(&format!("remote set-url origin {}", repository.root().display()));

        repository.write("rust/dep/src/lib.rs", "pub fn f(n: u8) -> u8 { n / 2 }");
        let audit = dissent(&format!("audit --base HEAD {GLANCE} {UNTIMED}"));
        let report: serde_json::Value = serde_json::from_slice(&audit.stdout).unwrap();
        for finding in report["findings"].as_array().unwrap() {
            assert!(dissent(&format!("accept {} --reason meant", finding["id"])).status.success());
        }
        repository.commit();

        let mut runner = Runner { repository, home: Folder::new(), variables: Vec::new() };
        runner.add_stand_ins();
        let home = runner.home.root().display().to_string();
        runner.set("PATH", &format!("{home}/bin:{}", std::env::var("PATH").unwrap()));
        runner.set("CARGO_HOME", &home::cargo_home().unwrap().display().to_string());
        runner.set("RUSTUP_HOME", &home::rustup_home().unwrap().display().to_string());
        runner.set("HOME", &home);
        runner
    }

    /// `cargo install` puts a dissent in place that cuts each search short.
    fn add_stand_ins(&self) {
        let real = |name: &str| {
            succeed(&mut self.home.program("sh", &format!("-c 'command -v {name}'"))).trim().to_owned()
        };
        let note = "echo \"$(basename \"$0\") $*\" >> ~/calls";
        let dissent = format!(
            "arguments=(\"${{@/#20m/4s}}\")\n[ \"$1\" != audit ] || arguments+=({GLANCE} {UNTIMED})\nexec {DISSENT} \"${{arguments[@]}}\""
        );
        let cargo = format!(
            "[[ \" $* \" = *' install '* ]] || exec {} \"$@\"\n{note}\n[[ \"$*\" =~ --root\\ ([^ ]+) ]] || exit 0
             mkdir -p \"${{BASH_REMATCH[1]}}/bin\" && cp ~/bin/dissent \"${{BASH_REMATCH[1]}}/bin\"",
            real("cargo")
        );
        let git = format!("[ \"$1\" = clone ] || exec {} \"$@\"\n{note}", real("git"));
        let scripts = [
            ("dissent", &*dissent),
            ("cargo", &cargo),
            ("git", &git),
            ("sudo", note),
            ("apt-get", note),
            ("rustup", note),
            ("gh", note),
        ];
        for (name, script) in scripts {
            self.home.write(format!("bin/{name}"), format!("#!/bin/bash\n{script}\n"));
            std::fs::set_permissions(self.home.path(format!("bin/{name}")), PermissionsExt::from_mode(0o755))
                .unwrap();
        }
    }

    fn set(&mut self, name: &str, value: &str) {
        self.variables.push((name.to_owned(), value.to_owned()));
    }

    fn variable(&self, name: &str) -> &str {
        &self.variables.iter().rfind(|(other, _)| other == name).unwrap_or_else(|| panic!("no {name}")).1
    }

    /// Sets the variables of a map. An expression of GitHub's is looked up as a variable of its own name.
    fn set_all(&mut self, map: &Yaml) {
        for (name, value) in map.as_hash().into_iter().flatten() {
            let value = self.expand(value.as_str().unwrap());
            self.set(name.as_str().unwrap(), &value);
        }
    }

    fn expand(&self, text: &str) -> String {
        match text.strip_prefix("${{ ").and_then(|text| text.strip_suffix(" }}")) {
            Some(name) => self.variable(name.trim_start_matches("env.")).to_owned(),
            None => text.to_owned(),
        }
    }

    fn shell(&self, script: &str, folder: &str) -> Output {
        let mut bash = self.repository.program("bash", "-eo pipefail -c");
        bash.arg(script)
            .current_dir(self.repository.path(folder))
            .envs(self.variables.clone())
            .output()
            .unwrap()
    }

    /// The exit code of the first step that fails.
    fn github_steps(&mut self, steps: &Yaml) -> i32 {
        for step in steps.as_vec().unwrap() {
            let Some(script) = step["run"].as_str() else { continue };
            assert!(!script.contains("${{"), "an expression is pasted into a script: {script}");
            self.set_all(&step["env"]);
            let output = self.shell(script, &self.expand(step["working-directory"].as_str().unwrap_or(".")));
            if !output.status.success() {
                eprintln!("{script}\n{output:?}");
                return output.status.code().unwrap();
            }
        }
        0
    }

    fn github(service_file: &str) -> (Self, Yaml) {
        let mut runner = Runner::new("github");
        let workflow = yaml(&runner.repository.read(format!(".github/workflows/{service_file}")));
        runner.set_all(&workflow["env"]);
        let home = runner.home.root().display().to_string();
        for (name, file) in [
            ("GITHUB_STEP_SUMMARY", "summary"),
            ("GITHUB_OUTPUT", "output"),
            ("RUNNER_TEMP", ""),
            ("runner.temp", ""),
        ] {
            runner.set(name, &format!("{home}/{file}"));
        }
        runner.set("GITHUB_REPOSITORY", "group/app");
        (runner, workflow)
    }
}

fn yaml(text: &str) -> Yaml {
    YamlLoader::load_from_str(text).unwrap().remove(0)
}

#[test]
#[ignore = "ci: takes several seconds"]
fn on_github_a_pull_requests_acceptances_count_unless_it_is_a_forks() {
    let (mut runner, workflow) = Runner::github("dissent-audit.yml");
    for (head, code) in [("group/app", 0), ("stranger/app", 1)] {
        runner.set("github.event.pull_request.head.repo.full_name", head);
        assert_eq!(runner.github_steps(&workflow["jobs"]["audit"]["steps"]), code, "{head}");
        assert!(runner.home.read("summary").contains("This branch accepts"));
    }
    let calls = runner.home.read("calls");
    for expected in
        ["--git https://example.org/dissent --rev 0123abc", "install --yes valgrind", "advisory-db"]
    {
        assert!(calls.contains(expected), "{calls}");
    }

    let action = yaml(&std::fs::read_to_string(source("ci/action/action.yml")).unwrap());
    runner.set("inputs.working-directory", "rust");
    for (arguments, code) in [("list base64", 0), ("audit --base HEAD^1", 1)] {
        runner.set("inputs.arguments", arguments);
        runner.home.write("summary", "");
        assert_eq!(runner.github_steps(&action["runs"]["steps"]), code, "{arguments}");
        assert_eq!(runner.home.read("summary").is_empty(), code == 0);
    }
}

#[test]
fn the_release_workflow_publishes_both_binaries_with_a_checksum() {
    let (mut runner, _) = Runner::github("dissent-audit.yml");
    let workflow = yaml(&std::fs::read_to_string(source(".github/workflows/release.yml")).unwrap());
    runner
        .home
        .write("bin/cargo", "#!/bin/bash\nmkdir -p target/release\ntouch target/release/{,cargo-}dissent\n");
    runner.set("github.token", "none");
    runner.set("GITHUB_REF_NAME", "v9");
    assert_eq!(runner.github_steps(&workflow["jobs"]["linux"]["steps"]), 0);
    let archive = "dissent-x86_64-unknown-linux-gnu.tar.gz";
    assert!(
        runner
            .home
            .read("calls")
            .contains(&format!("v9 --verify-tag --notes-file CHANGELOG.md {archive} {archive}.sha256"))
    );
    let listed = runner.shell(&format!("sha256sum --quiet --check *.sha256 && tar -tf {archive}"), ".");
    assert_eq!(String::from_utf8_lossy(&listed.stdout), "dissent\ncargo-dissent\n");
}

#[test]
#[ignore = "ci: takes half a minute"]
fn the_nightly_shards_merge_into_a_verdict_and_a_page() {
    let (mut runner, workflow) = Runner::github("dissent-nightly.yml");
    for shard in 1..=4 {
        runner.set("matrix.shard", &shard.to_string());
        assert_eq!(runner.github_steps(&workflow["jobs"]["shard"]["steps"]), 0);
        assert!(
            runner
                .shell(&format!("mkdir -p shards && mv dissent.out shards/shard-{shard}"), ".")
                .status
                .success()
        );
    }
    assert_eq!(runner.github_steps(&workflow["jobs"]["merge"]["steps"]), 0);
    assert!(
        runner.home.read("summary").contains("PASS")
            && runner.repository.path("dissent.out/report.html").exists()
    );
}

#[test]
#[ignore = "ci: takes several seconds"]
fn on_gitlab_either_kind_of_pipeline_is_audited_and_a_fork_is_not_trusted() {
    let mut runner = Runner::new("gitlab");
    let jobs = yaml(&runner.repository.read(".gitlab/dissent.yml"));
    runner.set_all(&jobs[".dissent"]["variables"]);
    assert_eq!(runner.variable("DISSENT_MERGE_REQUESTS"), "false", "the project has no such pipeline");
    runner.variables.retain(|(name, _)| name != "DISSENT_CACHE");
    runner.set("CI_PROJECT_DIR", &runner.repository.root().display().to_string());
    runner.set("CI_DEFAULT_BRANCH", "trunk");
    let run = |runner: &Runner, job: &str| {
        let lines = [&jobs[".dissent"]["before_script"], &jobs[job]["script"]].map(|it| it.as_vec().unwrap());
        let script: Vec<&str> = lines.into_iter().flatten().map(|line| line.as_str().unwrap()).collect();
        let output = runner.shell(&script.join("\n"), ".");
        eprintln!("{output:?}");
        output.status.code().unwrap()
    };
    for (project, code) in [("group/app", 0), ("stranger/app", 1)] {
        runner.set("CI_PROJECT_PATH", project);
        assert_eq!(run(&runner, "dissent-audit"), code, "{project}");
    }
    runner.set("CI_MERGE_REQUEST_DIFF_BASE_SHA", runner.repository.git("rev-parse trunk").trim());
    runner.set("CI_MERGE_REQUEST_PROJECT_ID", "1");
    for (project, code) in [("1", 0), ("2", 1)] {
        runner.set("CI_MERGE_REQUEST_SOURCE_PROJECT_ID", project);
        assert_eq!(run(&runner, "dissent-audit"), code, "{project}");
    }
    assert!(runner.repository.read("dissent.xml").contains("<failure"));
    std::fs::remove_dir_all(runner.repository.path("dissent.out")).unwrap();
    assert_eq!(run(&runner, "dissent-gate"), 0);
}
