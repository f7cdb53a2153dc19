//! The command for one job, as Cargo would give it in a release build.

use std::collections::BTreeMap;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::directives::Directives;
use super::jobs::{self, Emit, Job, Jobs};
use super::{guest_flags, schedule};
use crate::bundled_c;
use crate::error::Error;
use crate::rustflags;
use crate::sealed::Sealed;
use crate::task::Kind;
use crate::workshop::Workshop;

/// In a job's entry, the one folder that the job may write to.
pub(super) const WRITABLE: &str = "target";
/// In the entry of a build script or of a check, what it printed.
pub(super) const PRINTED: &str = "printed";

/// In the entry of a job that was watched, what it reached for.
pub(super) const ATTEMPTS: &str = "attempts.json";
/// In a job's temporary folder.
pub(super) const HOME: &str = "home";

pub(super) struct Launcher<'a> {
    pub workshop: &'a Workshop,
    pub jobs: &'a Jobs<'a>,
}

impl Launcher<'_> {
    /// `scratch` is the job's temporary folder.
    pub fn command(&self, at: usize, scratch: &Path) -> Result<Command, Error> {
        let (job, toolchain) = (&self.jobs.list[at], self.jobs.toolchain);
        let is_script = job.kind() == Kind::RunScript;
        let program = match self.direct(job, Kind::CompileScript).next() {
            Some(script) if is_script => self.product(script),
            _ if job.emit == Emit::Documentation => toolchain.tool("rustdoc"),
            _ => toolchain.tool("rustc"),
        };
        let mut command = Command::new(program);
        command.env_clear();
        if !self.workshop.sandbox {
            // It sees the user's variables, but for those that would change how Cargo builds.
            let is_cargos = |name: &OsString| {
                ["CARGO", "RUST"].iter().any(|own| name.as_encoded_bytes().starts_with(own.as_bytes()))
            };
            command.envs(std::env::vars_os().filter(|(name, _)| !is_cargos(name)));
        }
        let source = self.source(job);
        command
            .current_dir(source)
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .envs(&self.jobs.environment)
            .env("HOME", scratch.join(HOME))
            .env("CARGO_HOME", scratch.join(HOME).join(".cargo"))
            .env("TMPDIR", scratch)
            .envs(&job.task.work.variables)
            .env("CARGO", toolchain.tool("cargo"))
            .env("RUSTC", toolchain.tool("rustc"))
            .env("CARGO_MANIFEST_DIR", source)
            .env("CARGO_MANIFEST_PATH", source.join("Cargo.toml"));
        if is_script {
            self.run_script(job, &mut command, scratch)?;
        } else {
            self.compile(at, &mut command)?;
        }
        Ok(command)
    }

    pub fn source(&self, job: &Job) -> &Path {
        &self.jobs.snapshots[&job.task.package].folder
    }

    /// Where the job's results go. Some build scripts look for Cargo's layout around theirs.
    pub fn output(&self, job: &Job) -> PathBuf {
        let target = self.entry(job).join(WRITABLE);
        match job.kind() {
            Kind::RunScript => target.join("release/build").join(&job.package.name).join("out"),
            _ => target,
        }
    }

    /// The file that the compiler makes.
    pub fn product(&self, job: &Job) -> PathBuf {
        let stem = format!("{}-{}", job.task.work.crate_name, job.symbol_suffix);
        self.output(job).join(match job.kind() {
            _ if job.emit == Emit::Documentation => format!("{}.json", job.task.work.crate_name),
            _ if job.emit == Emit::Expansion => "expanded.rs".to_owned(),
            _ if job.emit != Emit::Code => format!("lib{stem}.rmeta"),
            Kind::Library => format!("lib{stem}.rlib"),
            Kind::ProcMacro | Kind::Wrapper => match guest_flags::program_suffix(job.kit) {
                Some(suffix) => format!("{stem}{suffix}"),
                None => format!("{DLL_PREFIX}{stem}{DLL_SUFFIX}"),
            },
            Kind::CompileScript | Kind::RunScript => stem,
        })
    }

    fn compile(&self, at: usize, command: &mut Command) -> Result<(), Error> {
        let job = &self.jobs.list[at];
        let work = &job.task.work;
        let (root_file, crate_type) = match work.kind {
            // Reports know the adapter's files by their relative names.
            Kind::Wrapper if guest_flags::program_suffix(job.kit) == Some("") => {
                (work.root_file.clone(), "bin")
            }
            Kind::Wrapper => (work.root_file.clone(), "cdylib"),
            Kind::Library => (self.source(job).join(&work.root_file), "lib"),
            Kind::ProcMacro => (self.source(job).join(&work.root_file), "proc-macro"),
            Kind::CompileScript | Kind::RunScript => (self.source(job).join(&work.root_file), "bin"),
        };
        command
            .env("CARGO_CRATE_NAME", &work.crate_name)
            .arg(root_file)
            .args(["--crate-name", &work.crate_name, "--crate-type", crate_type, "--edition", &work.edition])
            .args(["--error-format=json", "--cap-lints=allow"])
            .arg("-Cdebug-assertions=off")
            .args(work.features.iter().map(|feature| format!("--cfg=feature=\"{feature}\"")));
        if matches!(job.emit, Emit::Documentation | Emit::Expansion) {
            // The variable opens the gate for this one command, which makes no code.
            command
                .env("RUSTC_BOOTSTRAP", "1")
                .args(job.flags.iter().filter(|flag| rustflags::bears_on_cfg(flag)));
        }
        if job.emit == Emit::Documentation {
            command.args(["-Zunstable-options", "--output-format=json", "--out-dir"]).arg(self.output(job));
        } else if job.emit == Emit::Expansion {
            command.args(["-Zunpretty=expanded", "-o"]).arg(self.product(job));
        } else {
            command
                .arg("--out-dir")
                .arg(self.output(job))
                .args(["-Cembed-bitcode=no", "-Cstrip=debuginfo"])
                .arg(format!("-Copt-level={}", job.opt_level))
                .arg(format!("-Cmetadata={}", job.symbol_suffix))
                .arg(format!("-Cextra-filename=-{}", job.symbol_suffix))
                .args((job.emit != Emit::Code).then_some("--emit=metadata"))
                .args(&job.flags);
        }
        if work.kind == Kind::ProcMacro {
            command.args(["-Cprefer-dynamic", "--extern", "proc_macro"]);
        }
        for (need, &needed) in job.task.needs.iter().zip(&job.needs) {
            let needed = &self.jobs.list[needed];
            if needed.kind() != Kind::RunScript {
                command.arg("--extern").arg(joined(&format!("{}=", need.name), &self.product(needed)));
            }
        }
        for (name, named) in &job.named {
            if job.task.needs.iter().all(|need| need.name != *name) {
                command
                    .arg("--extern")
                    .arg(joined(&format!("{name}="), &self.product(&self.jobs.list[*named])));
            }
        }
        for needed in self.beneath(at, |job| job.kind() != Kind::RunScript) {
            command.arg("-L").arg(joined("dependency=", &self.output(needed)));
        }
        self.obey_scripts(at, command)
    }

    fn obey_scripts(&self, at: usize, command: &mut Command) -> Result<(), Error> {
        let job = &self.jobs.list[at];
        let linked = self.beneath(at, |job| matches!(job.kind(), Kind::Library | Kind::RunScript));
        let mut search_paths = Vec::new();
        for script in linked.filter(|job| job.kind() == Kind::RunScript) {
            let directives = self.directives(script)?;
            search_paths.extend(directives.search_paths);
            if job.kind() == Kind::Wrapper && job.emit == Emit::Code && job.kit.is_none() {
                command.args(directives.cdylib_arguments);
            }
        }
        // As in Cargo, a library that a script has built comes before the system's.
        let cache = self.workshop.cache.root().to_string_lossy();
        search_paths.sort_by_key(|path| !path.contains(&*cache));
        command.args(search_paths.iter().flat_map(|path| ["-L", path]));
        for script in self.direct(job, Kind::RunScript) {
            let mut directives = self.directives(script)?;
            directives
                .arguments
                .retain(|argument| job.emit != Emit::Documentation || argument.starts_with("--cfg="));
            command.env("OUT_DIR", self.output(script)).envs(directives.variables).args(directives.arguments);
        }
        Ok(())
    }

    fn run_script(&self, job: &Job, command: &mut Command, scratch: &Path) -> Result<(), Error> {
        let (work, toolchain) = (&job.task.work, self.jobs.toolchain);
        let own_level = job.flags.iter().find_map(|flag| flag.strip_prefix("-Copt-level="));
        let (target, known_cfg) =
            job.kit.map_or((&*toolchain.host, &toolchain.cfg), |kit| (kit.processor.triple, &kit.cfg));
        // A script that tries the compiler names the target itself.
        let flags: Vec<&str> =
            job.flags.iter().map(String::as_str).filter(|it| !it.starts_with("--target=")).collect();
        command
            .env("OUT_DIR", self.output(job))
            .envs([("TARGET", target), ("HOST", &toolchain.host)])
            .envs(job.kit.and_then(|kit| Some(("TARGET_CC", kit.linker.as_ref()?))))
            .envs([("PROFILE", "release"), ("DEBUG", "false")])
            .env("OPT_LEVEL", own_level.map_or_else(|| job.opt_level.to_string(), str::to_owned))
            .env("NUM_JOBS", schedule::width().to_string())
            .env("RUSTDOC", toolchain.tool("rustdoc"))
            .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))
            .envs(work.links.iter().map(|links| ("CARGO_MANIFEST_LINKS", links)))
            .envs(work.features.iter().map(|feature| (format!("CARGO_FEATURE_{}", shouted(feature)), "1")));

        let features = work.features.iter().map(String::as_str).collect();
        let mut settings: BTreeMap<&str, Vec<&str>> = BTreeMap::from([("feature", features)]);
        let added = job.flags.iter().filter_map(|flag| flag.strip_prefix("--cfg="));
        let asserts = job.flags.iter().any(|flag| flag == "-Cdebug-assertions=on");
        let added = added.chain(asserts.then_some("debug_assertions"));
        let added = added.filter(|&cfg| known_cfg.iter().all(|known| known != cfg));
        for cfg in known_cfg.iter().map(String::as_str).chain(added) {
            let (name, value) = cfg.split_once('=').map_or((cfg, None), |(name, value)| (name, Some(value)));
            settings
                .entry(name.trim())
                .or_default()
                .extend(value.map(|value| value.trim().trim_matches('"')));
        }
        for (name, values) in settings {
            command.env(format!("CARGO_CFG_{}", shouted(name)), values.join(","));
        }

        for script in self.direct(job, Kind::RunScript) {
            let Some(links) = &script.task.work.links else { continue };
            for (name, value) in self.directives(script)?.metadata {
                command.env(format!("DEP_{}_{}", shouted(links), shouted(&name)), value);
            }
        }
        if job.guides_c {
            bundled_c::instrument(command, scratch, self.jobs.environment.get("CFLAGS"))?;
        }
        if job.has_c_lines {
            bundled_c::add_lines(command, self.jobs.environment.get("CFLAGS"));
        }
        Ok(())
    }

    fn entry(&self, job: &Job) -> PathBuf {
        Sealed::folder(&self.workshop.cache, jobs::KIND, &job.key)
    }

    fn directives(&self, script: &Job) -> Result<Directives, Error> {
        let file = self.entry(script).join(PRINTED);
        Ok(Directives::parse(&String::from_utf8_lossy(&fs::read(&file).map_err(Error::at(&file))?)))
    }

    fn direct(&self, job: &Job, kind: Kind) -> impl Iterator<Item = &Job<'_>> {
        job.needs.clone().into_iter().map(|at| &self.jobs.list[at]).filter(move |job| job.kind() == kind)
    }

    fn beneath(&self, at: usize, follows: fn(&Job) -> bool) -> impl Iterator<Item = &Job<'_>> {
        self.jobs.beneath(at, follows).into_iter().map(|at| &self.jobs.list[at])
    }
}

fn joined(prefix: &str, path: &Path) -> OsString {
    [prefix.as_ref(), path.as_os_str()].into_iter().collect()
}

fn shouted(name: &str) -> String {
    name.to_uppercase().replace('-', "_")
}
