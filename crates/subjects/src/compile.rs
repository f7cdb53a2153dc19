//! Builds a plan, and copies the results into the cache.

use std::collections::BTreeMap;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};

use crate::cache::key_of;
use crate::commons::{self, Lane};
use crate::confine::{self, Access};
use crate::{Error, Package, Plan, Workshop, bundled_c, cargo, process, project, shortcuts, sources};

/// None sets `cfg(fuzzing)` or debug assertions: some crates fake their cryptography under the first,
/// and a backdoor can hide from either.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flavour {
    /// Instrumented for the fuzzer, with overflow checks.
    Guided,
    /// What users ship.
    Plain,
    /// Instrumented for line coverage.
    Reach,
}

/// An entry of the cache.
#[derive(Clone, Debug, PartialEq)]
pub struct Artifact(PathBuf);

/// A project that is ready to build.
struct Site {
    folder: crate::Scratch,
    vendor: PathBuf,
    /// It shares compiled dependencies with other subjects.
    is_common: bool,
}

/// The variables that a build needs in order to find the system's C compiler and libraries.
const PASSED_ON: [&str; 12] = [
    "PATH",
    "CC",
    "CXX",
    "AR",
    "CFLAGS",
    "CXXFLAGS",
    "PKG_CONFIG_PATH",
    "OPENSSL_DIR",
    "OPENSSL_LIB_DIR",
    "OPENSSL_INCLUDE_DIR",
    "SDKROOT",
    "CARGO_BUILD_JOBS",
];

/// Calls that a guided build sends to the engine's own `__wrap_` functions first.
const WRAPPED: [&str; 11] = [
    "__sanitizer_cov_8bit_counters_init",
    "memcmp",
    "bcmp",
    "__sanitizer_cov_trace_cmp1",
    "__sanitizer_cov_trace_cmp2",
    "__sanitizer_cov_trace_cmp4",
    "__sanitizer_cov_trace_cmp8",
    "__sanitizer_cov_trace_const_cmp1",
    "__sanitizer_cov_trace_const_cmp2",
    "__sanitizer_cov_trace_const_cmp4",
    "__sanitizer_cov_trace_const_cmp8",
];

impl Artifact {
    pub fn library(&self) -> PathBuf {
        self.0.join(format!("subject{DLL_SUFFIX}"))
    }

    /// Where the package's source was when it was compiled, which is how the library refers to it.
    pub fn compiled_in(&self, package: &Package) -> Result<PathBuf, Error> {
        if package.source.is_none() {
            return Ok(package.folder.clone());
        }
        let note = self.0.join("vendor");
        let vendor = fs::read_to_string(&note).map_err(Error::at(&note))?;
        Ok(Path::new(&vendor).join(format!("{}-{}", package.name, package.version)))
    }
}

impl Flavour {
    fn flags(self) -> Vec<String> {
        let own: &[&str] = match self {
            // Line tables let Valgrind name a line, and change no instruction.
            Flavour::Plain => &["-Cdebuginfo=line-tables-only", "-Cstrip=none"],
            Flavour::Reach => dissent_source::RUSTFLAGS,
            Flavour::Guided => &[
                "-Coverflow-checks=on",
                "-Ccodegen-units=1",
                "-Cpasses=sancov-module",
                "-Cllvm-args=-sanitizer-coverage-level=3",
                "-Cllvm-args=-sanitizer-coverage-inline-8bit-counters",
                "-Cllvm-args=-sanitizer-coverage-pc-table",
                "-Cllvm-args=-sanitizer-coverage-trace-compares",
                // With pruning, a comparison that ends a loop is never traced.
                "-Cllvm-args=-sanitizer-coverage-prune-blocks=0",
                // Folded branches and expanded comparisons would hide the steps toward a trigger.
                "-Cllvm-args=-simplifycfg-branch-fold-threshold=0",
                "-Cllvm-args=-max-loads-per-memcmp=0",
            ],
        };
        let mut flags: Vec<String> =
            ["--cap-lints=allow"].iter().chain(own).map(ToString::to_string).collect();
        match self {
            Flavour::Guided if cfg!(target_os = "linux") => {
                flags.extend(WRAPPED.map(|name| format!("-Clink-arg=-Wl,--wrap={name}")))
            }
            Flavour::Guided => flags.push("-Clink-arg=-Wl,-undefined,dynamic_lookup".to_owned()),
            _ => {}
        }
        flags
    }
}

impl Plan {
    fn flags(&self, flavour: Flavour) -> Vec<String> {
        let reach = Some("dissent_reach").filter(|_| flavour == Flavour::Reach);
        let cfg = self.cfg.iter().map(String::as_str).chain(reach).map(|cfg| format!("--cfg={cfg}"));
        flavour.flags().into_iter().chain(cfg).collect()
    }
}

impl Workshop {
    pub fn must_confine(&self, plan: &Plan) -> bool {
        self.sandbox && !plan.is_trusted
    }

    fn guides_c_in(&self, plan: &Plan) -> bool {
        plan.may_compile_c() && self.can_guide_c()
    }

    /// Returns an artifact for each flavour, building those that the cache lacks.
    /// `announce` is called before any real work.
    pub fn build(
        &self,
        plan: &Plan,
        flavours: &[Flavour],
        announce: impl FnOnce(),
    ) -> Result<Vec<Artifact>, Error> {
        if self.must_confine(plan) {
            confine::level()?;
        }
        let mut environment: BTreeMap<&str, String> =
            PASSED_ON.iter().filter_map(|&name| Some((name, std::env::var(name).ok()?))).collect();
        if shortcuts::is_unoptimised() {
            environment.insert("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0".to_owned());
        }
        let relevant: Vec<_> =
            environment.iter().filter(|(name, _)| !["PATH", "CARGO_BUILD_JOBS"].contains(name)).collect();
        let digests = plan
            .packages()
            .filter(|package| !package.is_downloaded())
            .map(|package| sources::digest(&package.folder));
        let digests = digests.collect::<Result<Vec<_>, _>>()?;
        // An unconfined build can take in what a confined one can't, so the two never share an entry.
        let header = self.guides_c_in(plan).then_some(bundled_c::HEADER);
        let inputs = (&plan.project, &plan.lockfile, &plan.cfg, digests, &relevant, self.sandbox, header);
        let key = key_of(&(inputs, &self.toolchain.version, &self.toolchain.host));
        let artifact =
            |flavour: &Flavour| Artifact(self.cache.path("builds", &key_of(&(&key, flavour.flags()))));

        let missing = || flavours.iter().filter(|flavour| !artifact(flavour).library().is_file());
        if missing().next().is_some() {
            announce();
            let _claim = self.cache.claim(&key)?;
            let mut site = None;
            for flavour in missing() {
                let site = match &site {
                    Some(site) => site,
                    None => site.insert(self.prepare(plan)?),
                };
                let flags = plan.flags(*flavour);
                let lane_key = key_of(&(
                    &flags,
                    &relevant,
                    bundled_c::HEADER,
                    &self.toolchain.version,
                    &self.toolchain.host,
                ));
                let lane = site.is_common.then(|| Lane::claim(&self.cache, &lane_key)).transpose()?;
                let lane = lane.as_ref().map(|lane| (lane, key.as_str()));
                let library = self.compile(plan, *flavour, site, lane, &environment)?;
                self.store(&library, &site.vendor, &artifact(flavour))?;
            }
        }
        Ok(flavours.iter().map(artifact).collect())
    }

    /// Lays out the project with a copy of every crate that it needs, so that the build itself needs
    /// no network, and no access to Cargo's home, where the credentials are.
    fn prepare(&self, plan: &Plan) -> Result<Site, Error> {
        let scratch = self.cache.scratch()?;
        let site = scratch.path();
        plan.project.write(site, &plan.lockfile)?;
        let vendor = site.join("vendor");
        let arguments =
            ["--locked", "--versioned-dirs", "--respect-source-config", &vendor.to_string_lossy()];
        let config =
            self.toolchain.fetch("vendor", &site.join("Cargo.toml"), &plan.source_settings, &arguments)?;
        fs::read_dir(&vendor)
            .into_iter()
            .flatten()
            .flatten()
            .try_for_each(|entry| mend_checksums(&entry.path()))?;
        // A back end's `--cfg` goes to every crate, so its build has nothing to share.
        let is_common = plan.is_trusted && plan.cfg.is_empty() || shortcuts::is_sharing();
        let mut config: toml::Table =
            config.parse().map_err(|cause| Error::Resolve(format!("    {cause}")))?;
        let vendor = if is_common { commons::adopt(&self.cache, &vendor)? } else { vendor };
        let source = config.get_mut("source").and_then(|sources| sources.get_mut("vendored-sources"));
        if let Some(directory) = source.and_then(|source| source.get_mut("directory")) {
            *directory = vendor.to_string_lossy().as_ref().into();
        }
        project::write(&site.join("home/config.toml"), &config.to_string())?;
        Ok(Site { folder: scratch, vendor, is_common })
    }

    fn compile(
        &self,
        plan: &Plan,
        flavour: Flavour,
        site: &Site,
        lane: Option<(&Lane, &str)>,
        environment: &BTreeMap<&str, String>,
    ) -> Result<PathBuf, Error> {
        let (flags, vendor, site) = (plan.flags(flavour), &site.vendor, site.folder.path());
        let mut command = self.toolchain.cargo("rustc", &site.join("Cargo.toml"));
        // Naming the target keeps the flags away from build scripts.
        command.args(["--frozen", "--release", "--target", &self.toolchain.host]);
        lane.into_iter().for_each(|(lane, key)| lane.enter(&mut command, key));
        // With no sandbox a build sees the user's variables, but for those that would change how Cargo builds.
        let is_inherited = |(name, _): &(std::ffi::OsString, _)| {
            !self.sandbox
                && !["CARGO", "RUST"].iter().any(|own| name.as_encoded_bytes().starts_with(own.as_bytes()))
        };
        command
            .env_clear()
            .envs(std::env::vars_os().filter(is_inherited))
            .envs(environment)
            .env("RUSTC", self.toolchain.tool("rustc"))
            .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
        command.envs(["HOME", "CARGO_HOME", "TMPDIR"].map(|name| (name, site.join("home"))));
        if flavour == Flavour::Guided && self.guides_c_in(plan) {
            bundled_c::instrument(&mut command, site, environment.get("CFLAGS"))?;
        }
        if self.must_confine(plan) {
            let at_paths: Vec<PathBuf> = plan
                .packages()
                .filter(|package| package.source.is_none())
                .map(|package| package.folder.clone())
                .collect();
            let mut read: Vec<PathBuf> =
                at_paths.iter().flat_map(|folder| sources::readable(folder)).collect();
            read.extend(["bin", "lib", "libexec"].map(|part| self.toolchain.sysroot.join(part)));
            let list = at_paths.iter().flat_map(|folder| sources::listable(folder)).collect();
            let mut write = vec![site.to_owned()];
            if let Some((lane, _)) = lane {
                fs::create_dir_all(&lane.target).map_err(Error::at(&lane.target))?;
                read.push(vendor.clone());
                write.push(lane.target.clone());
            }
            confine::build(&mut command, &Access { read, list, write, own_process: false })?;
        }
        let output = process::run(&mut command)?;
        if !output.status.success() {
            if output.stderr.contains("error: linker `") && output.stderr.contains("` not found") {
                return Err(Error::NoCompiler(
                    "it finds no linker; install a C and C++ compiler, such as g++".to_owned(),
                ));
            }
            return Err(Error::Build {
                advice: advice(&output.stderr, self.must_confine(plan)),
                output: cargo::excerpt(&output.stderr),
            });
        }
        let target = lane.map_or_else(|| site.join("target"), |(lane, _)| lane.target.clone());
        let name = format!("{DLL_PREFIX}dissent_subject{DLL_SUFFIX}");
        let library = target.join(&self.toolchain.host).join("release").join(name);
        match library.canonicalize().is_ok_and(|real| real.starts_with(target) && real.is_file()) {
            true => Ok(library),
            false => Err(Error::Load("the build left no library in its own folder".to_owned())),
        }
    }

    fn store(&self, library: &Path, vendor: &Path, artifact: &Artifact) -> Result<(), Error> {
        let scratch = self.cache.scratch()?;
        let staged = Artifact(scratch.path().join("entry"));
        project::write(&staged.0.join("vendor"), &vendor.to_string_lossy())?;
        fs::copy(library, staged.library()).map_err(Error::at(library))?;
        self.cache.publish(&staged.0, &artifact.0)
    }
}

/// Vendoring from a vendor folder lists the old file of checksums in the new one that replaces it.
fn mend_checksums(package: &Path) -> Result<(), Error> {
    const NAME: &str = ".cargo-checksum.json";
    let file = package.join(NAME);
    let text = fs::read(&file).map_err(Error::at(&file))?;
    let mut sums: serde_json::Value =
        serde_json::from_slice(&text).map_err(|cause| Error::at(&file)(cause.into()))?;
    match sums.get_mut("files").and_then(|files| files.as_object_mut()?.remove(NAME)) {
        Some(_) => project::write(&file, &sums.to_string()),
        None => Ok(()),
    }
}

fn advice(stderr: &str, confined: bool) -> String {
    let advice = if stderr.contains("could not compile `dissent-subject`") {
        "The adapter doesn't fit this API. If it is yours, mend it; if not, write one with `dissent init --adapter NAME`"
    } else if confined
        && ["Permission denied", "Operation not permitted"].iter().any(|sign| stderr.contains(sign))
    {
        "The build reached for something outside its own folder, and was stopped. Read its build script before you try --no-sandbox"
    } else {
        "Mend the crate, or choose a version that builds with this compiler"
    };
    advice.to_owned()
}
