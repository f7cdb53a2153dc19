//! Which of a project's compiler flags are used. They come from a branch or a file, so only known ones are.

/// Options of `-C` that shape the code, and can name no file or program.
const USED: [&str; 11] = [
    "codegen-units",
    "debug-assertions",
    "force-frame-pointers",
    "lto",
    "no-redzone",
    "no-vectorize-loops",
    "no-vectorize-slp",
    "opt-level",
    "overflow-checks",
    "target-cpu",
    "target-feature",
];
/// Those that bear on linking, symbols or what a panic does once it has begun. We set these ourselves.
const IGNORED: [&str; 14] = [
    "debuginfo",
    "embed-bitcode",
    "force-unwind-tables",
    "incremental",
    "link-arg",
    "link-args",
    "link-self-contained",
    "linker",
    "panic",
    "prefer-dynamic",
    "rpath",
    "split-debuginfo",
    "strip",
    "symbol-mangling-version",
];
/// The other flags that take a value, and leave the code as it is.
const LINTS_AND_PATHS: [&str; 14] = [
    "-A",
    "-D",
    "-F",
    "-L",
    "-W",
    "-l",
    "--allow",
    "--cap-lints",
    "--check-cfg",
    "--deny",
    "--forbid",
    "--force-warn",
    "--remap-path-prefix",
    "--warn",
];

#[derive(Debug, Default, PartialEq)]
pub struct Sorted {
    /// Each is one word: `--cfg=NAME` or `-COPTION=VALUE`.
    pub used: Vec<String>,
    /// They may shape the code, and aren't safe to pass on.
    pub left_out: Vec<String>,
}

pub fn sort(words: &[String]) -> Sorted {
    let (mut sorted, mut words) = (Sorted::default(), words.iter());
    while let Some(word) = words.next() {
        let (name, attached) = match word.split_once('=') {
            Some((name, value)) if word.starts_with("--") => (name, value),
            _ if word.starts_with("--") => (word.as_str(), ""),
            _ => word.split_at_checked(2).unwrap_or((word, "")),
        };
        let takes_value =
            ["--cfg", "--codegen", "-C", "-Z"].contains(&name) || LINTS_AND_PATHS.contains(&name);
        let value = if takes_value && attached.is_empty() {
            words.next().map_or("", String::as_str)
        } else {
            attached
        };
        match name {
            "--cfg" => sorted.used.push(format!("--cfg={value}")),
            "-O" => sorted.used.push("-Copt-level=3".to_owned()),
            "-C" | "--codegen" => sorted.add_codegen(value),
            "-Z" => sorted.left_out.push(format!("-Z{value}")),
            _ if takes_value || name == "-g" => {}
            _ => sorted.left_out.push(word.clone()),
        }
    }
    sorted
}

impl Sorted {
    fn add_codegen(&mut self, option: &str) {
        let (key, value) = option.split_once('=').unwrap_or((option, "on"));
        let key = key.replace('_', "-");
        let value = match value {
            "y" | "yes" | "true" => "on",
            "n" | "no" | "false" => "off",
            other => other,
        };
        if ["no-vectorize-loops", "no-vectorize-slp"].contains(&key.as_str()) {
            self.used.push(format!("-C{key}"));
        } else if USED.contains(&key.as_str()) {
            self.used.push(format!("-C{key}={value}"));
        } else if !IGNORED.contains(&key.as_str()) {
            self.left_out.push(format!("-C{option}"));
        }
    }
}

/// The option of a used `-C` flag, or `cfg`.
pub fn key(flag: &str) -> &str {
    flag.trim_start_matches("-C").trim_start_matches("--").split('=').next().unwrap_or_default()
}

/// Whether `cfg` can tell that it was given.
pub fn bears_on_cfg(flag: &str) -> bool {
    ["cfg", "target-cpu", "target-feature", "debug-assertions"].contains(&key(flag))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sorted(line: &str) -> Sorted {
        sort(&Vec::from_iter(line.split(' ').map(str::to_owned)))
    }

    #[test]
    fn each_spelling_of_a_flag_becomes_one_word_and_stays_so() {
        let used = sorted(
            "--cfg a --cfg=b=\"c\" -C target_cpu=native --codegen overflow-checks -Cno-vectorize-slp -O",
        )
        .used;
        assert_eq!(
            used.join(" "),
            "--cfg=a --cfg=b=\"c\" -Ctarget-cpu=native -Coverflow-checks=on -Cno-vectorize-slp -Copt-level=3"
        );
        assert_eq!(sort(&used).used, used);
    }

    #[test]
    fn nothing_that_names_a_program_is_used() {
        let sorted =
            sorted("-D warnings -Clinker=x -C link-arg=-By -Z codegen-backend=z -Cllvm-args=-load=w @file");
        assert_eq!(sorted.used, [""; 0]);
        assert_eq!(sorted.left_out, ["-Zcodegen-backend=z", "-Cllvm-args=-load=w", "@file"]);
    }
}
