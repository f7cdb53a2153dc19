//! Coverage feedback and line tables for the C code that a crate bundles.

use std::path::Path;
use std::process::Command;
use std::sync::OnceLock;

use crate::{Error, Workshop, process, project};

pub(crate) const HEADER: &str = include_str!("../runtime/coverage.h");
const HEADER_NAME: &str = "dissent_coverage.h";
/// The header is found through `CPATH`, since a flag can't hold a path with a space in it.
const FLAGS: [&str; 3] = ["-fsanitize-coverage=trace-pc", "-include", HEADER_NAME];
/// It changes no instruction, in GCC or in Clang.
pub(crate) const LINES_FLAG: &str = "-g1";

impl Workshop {
    /// Whether the C compiler can instrument code: GCC can from 12, and Clang from 13.
    pub fn can_guide_c(&self) -> bool {
        static ANSWER: OnceLock<bool> = OnceLock::new();
        let probe = || {
            let scratch = self.cache.scratch()?;
            project::write(&scratch.path().join(HEADER_NAME), HEADER)?;
            project::write(&scratch.path().join("probe.c"), "int main(void) { return 0; }\n")?;
            let compiler = std::env::var("CC").unwrap_or_else(|_| "cc".to_owned());
            let mut words = compiler.split_whitespace();
            let mut command = Command::new(words.next().unwrap_or("cc"));
            command.args(words).args(FLAGS).args(["-Werror", "probe.c"]).current_dir(scratch.path());
            process::run(&mut command).map(|output| output.status.success())
        };
        *ANSWER.get_or_init(|| cfg!(target_os = "linux") && probe().unwrap_or(false))
    }
}

/// Has a build in `site` instrument its C code. `flags` are the user's own.
pub(crate) fn instrument(build: &mut Command, site: &Path, flags: Option<&String>) -> Result<(), Error> {
    let folder = site.join("include");
    project::write(&folder.join(HEADER_NAME), HEADER)?;
    build
        .env("CPATH", folder)
        .env("CFLAGS", format!("{} {}", flags.map_or("", String::as_str), FLAGS.join(" ")));
    Ok(())
}

/// Lets a report name a line of C. `flags` are the user's own.
pub(crate) fn add_lines(build: &mut Command, flags: Option<&String>) {
    build.env("CFLAGS", format!("{LINES_FLAG} {}", flags.map_or("", String::as_str)));
}
