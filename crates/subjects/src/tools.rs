//! The programs that compiling takes.

#[rustfmt::skip]
const TOOLS: [&str; 42] = [
    "rustc", "rustdoc", "rustfmt", "cargo", "cc", "c++", "cxx", "gcc", "g++", "cpp", "cc1", "cc1plus", "collect2",
    "clang", "clang++", "cl", "emcc", "nvcc", "as", "nasm", "yasm", "ml", "ml64", "ar", "ranlib", "lib", "nm",
    "objcopy", "strip", "ld", "lld", "link", "windres", "xcrun", "pkgconf", "pkg-config", "llvm-config", "make",
    "gmake", "cmake", "ninja", "lto-wrapper",
];

/// Whether a program, or a variable such as `$CC` that names one, is a compiler, a linker or one of their helpers.
/// It may have a target before its name and a version after it, as in `x86_64-linux-gnu-gcc-12`.
pub fn is_compilers_tool(program: &str) -> bool {
    let name = program.rsplit(['/', '\\', '$']).next().unwrap_or(program).to_lowercase().replace('_', "-");
    let name = name.split('.').next().unwrap_or(&name);
    let unversioned = name.rsplit_once('-').filter(|(_, version)| version.parse::<u32>().is_ok());
    let name = unversioned.map_or(name, |(name, _)| name);
    let is_it = |tool: &&str| {
        name.strip_suffix(tool).is_some_and(|target| target.is_empty() || target.ends_with('-'))
    };
    !program.contains(' ') && TOOLS.iter().any(is_it)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tool_is_known_under_its_targets_name_and_a_shell_is_none() {
        for tool in
            ["cc", "$CC", "$PKG_CONFIG", "/usr/bin/x86_64-linux-gnu-gcc-12", "cl.exe", "ld.lld", "rust-lld"]
        {
            assert!(is_compilers_tool(tool), "{tool}");
        }
        for other in ["sh", "curl", "tar", "$SHELL", "sh -c ./cc", ""] {
            assert!(!is_compilers_tool(other), "{other}");
        }
    }
}
