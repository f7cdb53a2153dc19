//! Where a report goes: the terminal, the output folder, and files for other tools.

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use dissent_engine::output::RESULT;
use dissent_engine::{files, saved};
use dissent_render::{Progress, Screen, json, junit, printable_lines, sarif, summary, vet};
use dissent_results::{Report, Verdict};
use dissent_subjects::write_atomically;

const LIMIT_MIB: u64 = 64;

pub static PROGRESS: LazyLock<Progress> = LazyLock::new(Progress::default);

/// The files that were asked for.
#[derive(Default)]
pub struct Wanted<'a> {
    /// What the result is saved as, for `dissent report`.
    pub title: Option<String>,
    pub sarif: Option<&'a Path>,
    pub junit: Option<&'a Path>,
    pub summary: Option<&'a Path>,
}

/// One that can't be written doesn't keep the others from being so.
pub fn write_files(report: &Report, wanted: &Wanted) -> Result<()> {
    let mut written = Vec::new();
    if report.is_saved {
        written.push(
            write_atomically(&report.out.join(RESULT), json::render(report).as_bytes()).map_err(Into::into),
        );
    }
    if let Some(file) = wanted.sarif {
        written.push(lockfile().and_then(|lockfile| write(file, &sarif::render(report, &lockfile)?)));
    }
    if let Some(file) = wanted.junit {
        written.push(junit::render(report).and_then(|text| write(file, &text)));
    }
    if let Some(file) = wanted.summary {
        written.push(summary::render(report).and_then(|text| write(file, &text)));
    }
    if let Some(title) = wanted.title.as_ref().filter(|_| report.has_output) {
        written.push(saved::keep(&report.out, title, json::document(report)));
    }
    written.into_iter().collect()
}

/// Standard output. Colour follows https://no-color.org.
pub fn screen(is_verbose: bool) -> Screen {
    let columns = terminal_size::terminal_size_of(std::io::stdout()).map(|(width, _)| usize::from(width.0));
    let is_plain = std::env::var_os("NO_COLOR").is_some_and(|it| !it.is_empty())
        || std::env::var_os("TERM").is_some_and(|it| it == "dumb");
    Screen { columns, has_colour: columns.is_some() && !is_plain, is_verbose }
}

pub fn vet_draft(report: &Report) -> String {
    let file = files::find_upward("supply-chain/audits.toml").ok().flatten();
    let audits = file.and_then(|file| files::read_text(&file, LIMIT_MIB).ok()?.parse::<toml::Table>().ok());
    let criteria = audits.as_ref().and_then(|audits| audits.get("criteria"));
    vet::render(report, criteria.is_some_and(|criteria| criteria.get(vet::CRITERION).is_some()))
}

/// Prints `text`, which is the report in some format, and then its error.
pub fn finish(report: &Report, text: &str) -> ExitCode {
    PROGRESS.finish();
    let written = std::io::stdout().write_all(text.as_bytes());
    // A reader that has left, as `head` does, has no more use for the text, but the verdict stands.
    let failed = written.err().filter(|error| error.kind() != std::io::ErrorKind::BrokenPipe);
    let error = report.error.clone().or(failed.map(|error| format!("can't write the report: {error}")));
    if let Some(error) = &error {
        let _ = writeln!(std::io::stderr(), "error: {}", printable_lines(error));
    }
    ExitCode::from(if error.is_some() { Verdict::Error } else { report.verdict() } as u8)
}

/// It may be a device, or a file that a runner holds open, so it isn't replaced.
fn write(file: &Path, text: &str) -> Result<()> {
    let folder = file.parent().map_or(Ok(()), std::fs::create_dir_all);
    folder
        .and_then(|()| std::fs::write(file, text))
        .with_context(|| format!("can't write {}", file.display()))
}

fn lockfile() -> Result<sarif::Lockfile> {
    let Some(file) = files::find_upward("Cargo.lock")? else {
        return Ok(sarif::Lockfile { path: "Cargo.lock".into(), text: String::new() });
    };
    let top = file.ancestors().find(|folder| folder.join(".git").exists());
    let path = top.and_then(|top| file.strip_prefix(top).ok()).unwrap_or("Cargo.lock".as_ref());
    Ok(sarif::Lockfile {
        path: path.to_owned(),
        text: files::read_text(&file, LIMIT_MIB).unwrap_or_default(),
    })
}
