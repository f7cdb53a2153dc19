//! What building for another processor takes: its standard library, its linker, and the flags that name them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::cache::{Cache, key_of};
use crate::processor::{Processor, folders_of};
use crate::sealed::Sealed;
use crate::toolchain::{Kit, Toolchain};
use crate::{Error, cargo, process, project, sp1_target};

const KIND: &str = "builds";
const FACADE: &str = include_str!("../runtime/guest/std.rs");

/// `host`, able to build for `processor` too. `announce` is called before any real work.
pub(crate) fn equip(
    host: &Toolchain,
    processor: Processor,
    cache: &Cache,
    announce: impl FnOnce(),
) -> Result<Toolchain, Error> {
    if processor != Processor::SP1 {
        processor.emulator().find(processor)?;
    }
    let linker = processor.linker().map(|tool| tool.find(processor)).transpose()?;
    let target = format!("--target={processor}");
    let cfg_flags = [host.cfg_flags.as_slice(), std::slice::from_ref(&target)].concat();
    let mut kit = Kit {
        processor,
        cfg: Toolchain::find(&host.tool("rustc"), &cfg_flags)?.cfg,
        flags: vec![target],
        facade: None,
        folders: linker.iter().flat_map(|linker| folders_of(linker)).collect(),
        linker,
        digest: String::new(),
    };
    kit.flags.extend(own_flags(processor).iter().map(ToString::to_string));
    if !library_folder(&host.sysroot, processor).is_dir() {
        let sources = library_sources(host).ok_or(match processor {
            Processor::SP1 => Error::NoSourcesForSp1,
            _ => Error::NoStandardLibrary(processor.triple),
        })?;
        let make = |sysroot: &Path| {
            announce();
            build_library(host, &kit, &sources, cache, sysroot)
        };
        let built = Sealed::obtain(cache, KIND, &key_of(&(&host.version, processor)), "", make)?;
        kit.flags.push(format!("--sysroot={}", built.files.display()));
        kit.digest = built.digest;
        kit.folders.push(built.files);
    }
    if processor.is_bare {
        let key = key_of(&(&host.version, &kit.flags, &kit.digest, FACADE));
        let built = Sealed::obtain(cache, KIND, &key, "", |files| build_facade(host, &kit, files))?;
        kit.facade = Some(built.files.join("libstd.rlib"));
        kit.digest = built.digest;
        kit.folders.push(built.files);
    }
    Ok(Toolchain { kit: Some(kit), ..host.clone() })
}

/// For all code of that processor's, the standard library's too.
fn own_flags(processor: Processor) -> &'static [&'static str] {
    match processor {
        Processor::SP1 => &sp1_target::FLAGS,
        _ if processor.has_no_system() => &["--cfg=getrandom_backend=\"custom\""],
        _ => &[],
    }
}

fn library_folder(sysroot: &Path, processor: Processor) -> PathBuf {
    sysroot.join("lib/rustlib").join(processor.triple).join("lib")
}

/// Rust's own component `rust-src`, or a copy where editors look for one.
fn library_sources(host: &Toolchain) -> Option<PathBuf> {
    let named = std::env::var_os("RUST_SRC_PATH").and_then(|folder| std::path::absolute(folder).ok());
    let folders = [host.sysroot.join("lib/rustlib/src/rust/library")].into_iter().chain(named);
    folders.into_iter().find(|folder| folder.join("Cargo.lock").is_file())
}

fn build_library(
    host: &Toolchain,
    kit: &Kit,
    sources: &Path,
    cache: &Cache,
    sysroot: &Path,
) -> Result<(), Error> {
    let (processor, scratch) = (kit.processor, cache.scratch()?);
    let packages: &[&str] = match kit.linker {
        _ if processor.is_bare => &["--package=alloc", "--features=compiler-builtins-mem"],
        Some(_) => &["--package=std", "--features=panic-unwind"],
        None => &["--package=std", "--features=compiler-builtins-mem"],
    };
    let mut command = host.cargo("build", &sources.join("Cargo.toml"));
    command.args(["--release", "--locked", "--target", processor.triple]).args(packages);
    // The standard library is written for the compiler's unstable features. Nothing else is built with them.
    command.env("RUSTC_BOOTSTRAP", "1").arg("--target-dir").arg(scratch.path());
    // The libraries are taken from among the intermediate files, which a user may have moved.
    command.env("CARGO_BUILD_BUILD_DIR", scratch.path());
    let mut flags = ["-Zforce-unstable-if-unmarked", "-Cembed-bitcode=yes"].map(String::from).to_vec();
    flags.extend(own_flags(processor).iter().map(ToString::to_string));
    flags.extend(kit.linker.iter().map(|linker| format!("-Clinker={}", linker.display())));
    command.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f")).env("CARGO_INCREMENTAL", "0");
    run(&mut command, processor)?;

    let (built, folder) =
        (scratch.path().join(processor.triple).join("release/deps"), library_folder(sysroot, processor));
    fs::create_dir_all(&folder).map_err(Error::at(&folder))?;
    for entry in fs::read_dir(&built).map_err(Error::at(&built))? {
        let entry = entry.map_err(Error::at(&built))?;
        if entry.path().extension().is_some_and(|extension| extension == "rlib") {
            fs::rename(entry.path(), folder.join(entry.file_name())).map_err(Error::at(&folder))?;
        }
    }
    Ok(())
}

fn build_facade(host: &Toolchain, kit: &Kit, files: &Path) -> Result<(), Error> {
    project::write(&files.join("std.rs"), FACADE)?;
    let mut command = Command::new(host.tool("rustc"));
    command.current_dir(files).args(["std.rs", "--crate-type=lib", "--edition=2024", "--cap-lints=allow"]);
    run(command.arg("-Copt-level=3").args(&kit.flags), kit.processor)
}

fn run(command: &mut Command, processor: Processor) -> Result<(), Error> {
    let output = process::run(command)?;
    if output.status.success() {
        return Ok(());
    }
    Err(Error::StandardLibraryUnbuilt { target: processor.triple, output: cargo::excerpt(&output.stderr) })
}
