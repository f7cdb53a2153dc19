//! What a build script asks for, by printing it: https://doc.rust-lang.org/cargo/reference/build-scripts.html

#[derive(Debug, Default, PartialEq)]
pub(super) struct Directives {
    /// Arguments for compiling the script's own package.
    pub arguments: Vec<String>,
    /// Folders of native libraries, which its dependents search too.
    pub search_paths: Vec<String>,
    /// Arguments for linking a shared library that holds the package.
    pub cdylib_arguments: Vec<String>,
    /// Variables for compiling the script's own package.
    pub variables: Vec<(String, String)>,
    /// Values for the build scripts of its direct dependents.
    pub metadata: Vec<(String, String)>,
    /// Any of these fails the build.
    pub errors: Vec<String>,
}

impl Directives {
    pub fn parse(stdout: &str) -> Self {
        let mut directives = Directives::default();
        for line in stdout.lines().filter_map(|line| line.trim().strip_prefix("cargo:")) {
            let (line, is_old_style) = line.strip_prefix(':').map_or((line, true), |line| (line, false));
            if let Some((key, value)) = line.split_once('=') {
                directives.take(key, value, is_old_style);
            }
        }
        directives
    }

    fn take(&mut self, key: &str, value: &str, is_old_style: bool) {
        let pair = value.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned()));
        match key {
            "rustc-cfg" => self.arguments.push(format!("--cfg={value}")),
            "rustc-link-lib" => self.arguments.extend(["-l".to_owned(), value.to_owned()]),
            "rustc-link-arg" => self.arguments.push(format!("-Clink-arg={value}")),
            "rustc-link-search" => self.search_paths.push(value.to_owned()),
            "rustc-link-arg-cdylib" | "rustc-cdylib-link-arg" => {
                self.cdylib_arguments.push(format!("-Clink-arg={value}"));
            }
            "rustc-flags" => self.take_flags(value),
            "rustc-env" if value.starts_with("RUSTC_BOOTSTRAP=") => {
                self.errors.push("a build script may not set RUSTC_BOOTSTRAP".to_owned());
            }
            "rustc-env" => self.variables.extend(pair),
            "metadata" if !is_old_style => self.metadata.extend(pair),
            "error" if !is_old_style => self.errors.push(value.to_owned()),
            // These concern lints, targets that we don't build, and when to build again.
            "warning" | "rustc-check-cfg" | "rerun-if-changed" | "rerun-if-env-changed" => {}
            _ if key.starts_with("rustc-link-arg-") => {}
            _ if is_old_style => self.metadata.push((key.to_owned(), value.to_owned())),
            _ => self.errors.push(format!("unknown directive `cargo::{key}`")),
        }
    }

    fn take_flags(&mut self, flags: &str) {
        let mut words = flags.split_whitespace();
        while let Some(word) = words.next() {
            let (key, value) = match word.split_at_checked(2) {
                Some(("-l", value)) => ("rustc-link-lib", value),
                Some(("-L", value)) => ("rustc-link-search", value),
                _ => return self.errors.push(format!("`rustc-flags` takes only -l and -L, not `{word}`")),
            };
            self.take(key, if value.is_empty() { words.next().unwrap_or_default() } else { value }, false);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_styles_are_read_and_other_lines_are_not() {
        let stdout = "note\ncargo:rustc-cfg=a\ncargo::rustc-flags=-l z -Lnative=/x\ncargo:include=/i\n\
                      cargo::metadata=root=/r\ncargo:rustc-env=A=b=c\ncargo:rerun-if-changed=build.rs\n";
        let pair = |name: &str, value: &str| (name.to_owned(), value.to_owned());
        let expected = Directives {
            arguments: ["--cfg=a", "-l", "z"].map(String::from).into(),
            search_paths: vec!["native=/x".to_owned()],
            variables: vec![pair("A", "b=c")],
            metadata: vec![pair("include", "/i"), pair("root", "/r")],
            ..Directives::default()
        };
        assert_eq!(Directives::parse(stdout), expected);
    }

    #[test]
    fn what_cargo_refuses_is_refused() {
        let lines = ["::error=no", ":rustc-flags=-Copt-level=0", ":rustc-env=RUSTC_BOOTSTRAP=1", "::novel=1"];
        for line in lines {
            assert_eq!(Directives::parse(&format!("cargo{line}")).errors.len(), 1, "{line}");
        }
    }
}
