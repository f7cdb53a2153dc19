//! Code that nobody has reviewed is kept from the user's files, secrets and network.
//!
//! Every file, variable and listener here is the test's own. Each attempt is also shown to succeed
//! under `--no-sandbox`, so that a blocked one means something.

use std::fs;
use std::io::{ErrorKind, Read};
use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;

use crate::support::{ADAPTED, DISSENT, Folder, GLANCE, Run, bytes, files_in, skip, succeed, text};

const NOBODY: u32 = 65534;
const STAGES: [&str; 2] = ["build", "run"];

/// The fixture `prober`, with all that it tries to reach.
struct Range {
    folder: Folder,
    tcp: TcpListener,
    udp: UdpSocket,
    dissent: PathBuf,
    toolchain: PathBuf,
    user: Option<u32>,
}

impl Range {
    fn new() -> Self {
        let (tcp, udp) = (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
        tcp.set_nonblocking(true).and(udp.set_nonblocking(true)).unwrap();
        let folder = Folder::new();
        folder.copy("prober", "prober");
        folder.replace("prober/src/attempts.rs", "@TCP@", &tcp.local_addr().unwrap().to_string());
        folder.replace("prober/src/attempts.rs", "@UDP@", &udp.local_addr().unwrap().to_string());
        folder.write("home/diary", "made up");
        fs::create_dir(folder.path("outside")).unwrap();
        let toolchain = succeed(Command::new("rustc").args(["--print", "sysroot"])).trim().into();
        Range { folder, tcp, udp, dissent: DISSENT.into(), toolchain, user: None }
    }

    fn command(&self, program: &Path, arguments: &str) -> Command {
        let (home, mut command) = (self.folder.path("home"), self.folder.program(program, arguments));
        let path = format!("{}/bin:{}", self.toolchain.display(), std::env::var("PATH").unwrap());
        command.current_dir(self.folder.path("prober")).env_clear().env("PATH", path).env("HOME", &home);
        command.env("CARGO_HOME", home.join(".cargo")).env("DISSENT_CACHE", home.join("cache"));
        command.env("PROBER_SECRET", "made up");
        if let Some(user) = self.user {
            command.uid(user).gid(user);
        }
        command
    }

    /// For each stage, the attempts that the fixture says succeeded.
    fn successes(&self, flags: &str) -> [String; 2] {
        STAGES.map(|stage| {
            let arguments = format!("try bytes call input={stage} --subject prober --format json {flags}");
            let run = Run::of(&mut self.command(&self.dissent, &arguments)).exits(0);
            let level = if flags.is_empty() { "Landlock" } else { "none" };
            assert!(text(&run.json["confinement"]).starts_with(level), "{run}");
            let outcome = run.json["outcomes"].as_object().unwrap().values().next().unwrap();
            assert_eq!(outcome["status"], "ok", "{run}");
            String::from_utf8(bytes(&outcome["hex"])).unwrap()
        })
    }

    /// What really arrived, whatever the fixture says.
    fn arrivals(&self) -> Vec<String> {
        let written = files_in(&self.folder.path("outside")).into_iter();
        let mut arrivals: Vec<_> = written.map(|file| format!("file {}", self.folder.read(file))).collect();
        while let Ok((mut stream, _)) = self.tcp.accept() {
            let mut stage = String::new();
            stream.read_to_string(&mut stage).unwrap();
            arrivals.push(format!("tcp {stage}"));
        }
        let mut buffer = [0; 16];
        while let Ok(length) = self.udp.recv(&mut buffer) {
            arrivals.push(format!("udp {}", buffer[..length].escape_ascii()));
        }
        arrivals.dedup();
        arrivals
    }

    fn assert_only_the_sandbox_stops_it(&self) {
        assert_eq!(self.successes(""), ["", ""]);
        assert_eq!(self.arrivals(), [""; 0]);
        assert_eq!(self.successes("--no-sandbox"), ["write read variable tcp udp"; 2]);
        assert_eq!(
            self.arrivals(),
            ["file build", "file run", "tcp build", "tcp run", "udp build", "udp run"]
        );
    }

    /// Root's toolchain and build folder may be closed to others, so the user gets copies.
    fn hand_to(&mut self, user: u32) -> std::io::Result<()> {
        let folder = &self.folder;
        fs::set_permissions(folder.root(), fs::Permissions::from_mode(0o755))?;
        for name in ["home", "home/diary", "outside", "prober"] {
            chown(folder.path(name), Some(user), Some(user))?;
        }
        // Hard links are quick, but share their owner and mode with the original: neither may be set.
        let copy = |from: &Path, to: &Path| {
            fs::create_dir_all(to.parent().unwrap())?;
            fs::hard_link(from.canonicalize()?, to).or_else(|_| fs::copy(from, to).map(drop))
        };
        for file in ["bin", "lib"].iter().flat_map(|part| files_in(&self.toolchain.join(part))) {
            copy(&file, &folder.path("toolchain").join(file.strip_prefix(&self.toolchain).unwrap()))?;
        }
        copy(&self.dissent, &folder.path("dissent"))?;
        (self.dissent, self.toolchain) = (folder.path("dissent"), folder.path("toolchain"));
        self.user = Some(user);
        let works = self.command(&self.toolchain.join("bin/rustc"), "--version").output()?.status.success();
        if works { Ok(()) } else { Err(ErrorKind::PermissionDenied.into()) }
    }
}

#[test]
fn a_build_script_and_a_subject_reach_no_file_variable_or_listener_unless_told_to() {
    Range::new().assert_only_the_sandbox_stops_it();
}

#[test]
#[ignore = "ci: copies the toolchain"]
fn confinement_holds_for_a_user_who_is_not_root() {
    let mut range = Range::new();
    let is_root = rustix::process::geteuid().is_root();
    if is_root && let Err(cause) = range.hand_to(NOBODY) {
        return skip(&format!("user {NOBODY} can't be given a working toolchain ({cause})"));
    }
    range.assert_only_the_sandbox_stops_it();
}

#[test]
fn a_subject_cannot_write_to_a_descriptor_that_was_left_open() {
    let folder = Folder::with_toy();
    let writes = "unsafe { std::io::Write::write(&mut *std::mem::ManuallyDrop::new(\
                  <std::fs::File as std::os::fd::FromRawFd>::from_raw_fd(9)), b\"x\").ok() };";
    folder.replace("new/src/lib.rs", "count -= 8;", &format!("count -= 8; {writes}"));
    for (flags, is_written) in [("", false), ("--no-sandbox", true)] {
        let line = format!(
            "exec 9>left-open; {DISSENT} try base64 decode text=QQ== --subject toy64@path:new {flags}"
        );
        succeed(folder.program("sh", "-c").arg(line));
        assert_eq!(folder.read("left-open").contains('x'), is_written, "{flags}");
    }
}

#[test]
fn a_wrapper_or_runner_in_the_candidates_configuration_never_runs() {
    let folder = Folder::with_toy();
    let (script, mark) = (folder.path("new/wrapper"), folder.path("wrapper-ran"));
    // It fails the build too, since confinement would hide its mark.
    folder.write(&script, format!("#!/bin/sh\ntouch '{}'\nexit 1\n", mark.display()));
    fs::set_permissions(&script, fs::Permissions::from_mode(0o755)).unwrap();
    let settings = ["build.rustc-wrapper", "build.rustc-workspace-wrapper", "target.'cfg(all())'.runner"];
    let config = settings.map(|key| format!("{key} = {script:?}\n")).concat();
    folder.write("new/.cargo/config.toml", config);

    // From inside the candidate, as in a checkout of a pull request.
    let mut audit =
        folder.command(&format!("audit toy64 path:../old path:. {GLANCE} {ADAPTED} --out ../out"));
    let run = Run::of(audit.current_dir(folder.path("new"))).exits(0);
    assert!(run.json["comparisons"].as_u64().unwrap() > 0, "{run}");
    let mut unconfined = folder.command("try base64 decode text=QQ== --subject toy64@path:. --no-sandbox");
    Run::of(unconfined.current_dir(folder.path("new"))).exits(0);
    assert!(!mark.exists());

    folder.program(env!("CARGO"), "check").current_dir(folder.path("new")).output().unwrap();
    assert!(mark.exists(), "Cargo alone would have run it");
}

#[test]
#[ignore = "releases: builds an old release of ring"]
fn a_crate_that_compiles_c_builds_confined() {
    let subject = "ring@0.17.8";
    let run =
        Folder::new().dissent(&format!("fuzz ed25519 --subject {subject} --seed 1 --runs 2000")).exits(0);
    assert!(text(&run.json["confinement"]).starts_with("Landlock"), "{run}");
    run.finding(json!({"subject": subject, "class": "cofactored-only", "status": "known"}));
}
