//! Runs one measurement under Valgrind.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::Result;
use dissent_subjects::confine::{self, Access};
use dissent_subjects::{Artifact, Flavour};
use serde::de::DeserializeOwned;

use super::measure;
use super::unmeasured::Unmeasured;
use crate::campaign::Lineup;
use crate::files;
use crate::worker::{Timed, Worker};

/// Valgrind takes seconds of CPU time to read debug information, and a busy machine stretches those tenfold.
const LOAD_PATIENCE: Duration = Duration::from_secs(180);
const OUTPUT_LIMIT_MIB: u64 = 512;

static PROGRAM: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let path = std::env::var_os("PATH")?;
    std::env::split_paths(&path).find_map(|folder| folder.join("valgrind").canonicalize().ok())
});

pub fn is_installed() -> bool {
    PROGRAM.is_some()
}

/// Returns what the tool wrote to the file that follows `output_flag`, on the plain build.
pub fn run(
    lineup: &Lineup,
    subject: usize,
    flags: &[&str],
    output_flag: &str,
    request: Timed,
) -> Result<String> {
    let artifact = lineup.subjects[subject].artifact(Flavour::Plain);
    Ok(run_on::<()>(lineup, subject, artifact, flags, output_flag, request)?.output)
}

/// The worker's reply, under no tool.
pub fn ask<T: DeserializeOwned>(lineup: &Lineup, subject: usize, request: Timed) -> Result<T> {
    let artifact = lineup.subjects[subject].artifact(Flavour::Plain);
    Ok(run_on(lineup, subject, artifact, &["--tool=none"], "--log-file", request)?.reply)
}

pub struct Finished<T> {
    /// It is the completion marker too: Valgrind can die on an instruction and still report no errors.
    pub reply: T,
    pub output: String,
}

/// On any build of the subject.
pub fn run_on<T: DeserializeOwned>(
    lineup: &Lineup,
    subject: usize,
    artifact: &Artifact,
    flags: &[&str],
    output_flag: &str,
    request: Timed,
) -> Result<Finished<T>> {
    let program = PROGRAM.as_ref().ok_or(Unmeasured::NoValgrind)?;
    let (scratch, own) = (lineup.session.workshop.cache.scratch()?, std::env::current_exe()?);
    let output = scratch.path().join("output");
    let mut command = Command::new(program);
    command.args(["--quiet", "--vgdb=no"]).args(flags);
    command.arg(format!("{output_flag}={}", output.display().to_string().replace('%', "%%"))).arg(&own);
    command.env_clear().env("TMPDIR", scratch.path());
    let mut setup = lineup.setup(&[subject], Flavour::Plain, None);
    setup.members[0].library = artifact.library();
    // Valgrind doesn't pass on the calls with which a worker confines itself, so it is confined as a build is.
    if setup.access.take().is_some() {
        let tools = program
            .ancestors()
            .nth(2)
            .into_iter()
            .flat_map(|prefix| ["bin", "lib", "libexec"].map(|part| prefix.join(part)));
        let read = tools.chain([own, setup.members[0].library.clone()]).collect();
        confine::build(
            &mut command,
            &Access { read, write: vec![scratch.path().to_owned()], own_process: true, ..Access::default() },
        )?;
    }
    let mut worker = Worker::start_with(command, &setup, LOAD_PATIENCE)
        .map_err(|cause| Unmeasured::Broken(format!("Valgrind can't run it: {cause:#}")))?;
    let reply = measure::on(&mut worker, request, &mut |_| Ok(()))?;
    worker.dismiss();
    let text = files::read(&output, OUTPUT_LIMIT_MIB)
        .map_err(|cause| Unmeasured::Broken(format!("Valgrind left no output: {cause:#}")))?;
    Ok(Finished { reply, output: String::from_utf8_lossy(&text).into_owned() })
}

/// A name without the type arguments and the hash that vary from build to build.
pub fn bare_name(function: &str) -> String {
    let (mut depth, mut bare) = (0usize, String::new());
    for c in function.replace("->", "").chars() {
        match c {
            '<' => depth += 1,
            '>' => depth = depth.saturating_sub(1),
            c if depth == 0 => bare.push(c),
            _ => {}
        }
    }
    let is_hash = |part: &str| {
        part.strip_prefix('h').is_some_and(|digits| digits.len() == 16 && hex::decode(digits).is_ok())
    };
    let is_name = |part: &&str| !(part.is_empty() || part.contains('{') || is_hash(part));
    bare.rsplit("::").find(is_name).unwrap_or("a closure").to_owned()
}

#[cfg(test)]
mod tests {
    use super::bare_name;

    #[test]
    fn names_lose_what_varies_between_builds() {
        assert_eq!(bare_name("<T as a::Encoding>::decode::h0123456789abcdef"), "decode");
        assert_eq!(bare_name("decode<a::Base64, fn() -> u8>"), "decode");
        assert_eq!(bare_name("a::sub::{{closure}}"), "sub");
    }
}
