//! Crates whose powers are judged by how their dependents use them.

use dissent_subjects::Package;

/// They declare all of a system's functions, and calls of those are found in the caller.
#[rustfmt::skip]
const BINDINGS: [&str; 21] = [
    "libc", "nix", "rustix", "linux-raw-sys", "errno", "winapi", "ntapi", "windows", "windows-sys", "windows-link",
    "windows-targets", "wasi", "wasip2", "wasip3", "wit-bindgen", "wit-bindgen-rt", "hermit-abi", "r-efi",
    "redox_syscall", "objc2",
    // All that it does with a system is to ask it for random bytes.
    "getrandom",
];
/// They ask the compiler for its version, or to compile a probe.
const PROBES: [&str; 5] = ["autocfg", "cfg_aliases", "rustc_version", "rustversion", "version_check"];
/// They find and run a compiler's tools.
#[rustfmt::skip]
const DRIVERS: [&str; 11] = [
    "cc", "cmake", "pkg-config", "vcpkg", "system-deps", "nasm-rs", "bindgen", "clang-sys", "cxx-build",
    "find-msvc-tools", "jobserver",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Known {
    Bindings,
    Probe,
    Driver,
}

/// A namesake from anywhere else is an unknown crate.
pub fn known(package: &Package) -> Option<Known> {
    let lists = [(Known::Bindings, &BINDINGS[..]), (Known::Probe, &PROBES), (Known::Driver, &DRIVERS)];
    let found = lists.into_iter().find(|(_, names)| names.contains(&package.name.as_str()));
    found.filter(|_| package.is_from_crates_io()).map(|(known, _)| known)
}
