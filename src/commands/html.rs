//! `dissent report`.

use anyhow::{Context, Result, ensure};
use dissent_bench::history::History;
use dissent_engine::finding_file::FindingFile;
use dissent_engine::output::Output;
use dissent_render::html;
use dissent_results::Report;
use dissent_subjects::{files_of, write_atomically};

use crate::cli::Html;

pub fn run(arguments: &Html, report: &mut Report) -> Result<()> {
    let output = Output::existing(&arguments.out)?;
    ensure!(
        output.is_some() || arguments.history.is_some(),
        "{} is not an output folder of dissent; run a search first, or name its --out",
        arguments.out.display()
    );
    let history = arguments.history.as_deref().map(|folder| {
        let history = History::read(folder, report);
        ensure!(
            !history.runs.is_empty(),
            "{} holds no run; start one with `dissent bench --history`",
            folder.display()
        );
        Ok(history)
    });
    let history = history.transpose()?;

    // What can't be read is named on the page too, and keeps it from saying that all is well.
    let (mut results, mut earlier) = (Vec::new(), Vec::new());
    for file in output.iter().flat_map(dissent_engine::saved::files) {
        results.extend(
            dissent_engine::saved::read(&file)
                .inspect_err(|error| report.gap("a saved result", format!("{error:#}"))),
        );
    }
    results.sort_by_key(|result| std::cmp::Reverse(result.ended));
    let folder = output.as_ref().map(|output| output.path("findings"));
    for file in folder
        .iter()
        .flat_map(|folder| files_of(folder))
        .filter(|file| file.extension() == Some("json".as_ref()))
    {
        let stored = FindingFile::read(&file)
            .inspect_err(|error| report.gap("a stored finding", format!("{error:#}")));
        let is_shown =
            |id: &str| results.iter().flat_map(|result| &result.findings).any(|finding| finding.id == id);
        earlier
            .extend(stored.map(|stored| stored.finding).into_iter().filter(|finding| !is_shown(&finding.id)));
    }

    let page = html::render(
        &results,
        &earlier,
        history.as_ref(),
        &dissent_render::words::ledger::untested(&report.ledger),
        &arguments.out,
    )?;
    let file = arguments.html.clone().unwrap_or_else(|| arguments.out.join("report.html"));
    write_atomically(&file, page.as_bytes()).context("can't write the page; choose another --html")?;
    report.page.line(0, format!("Wrote {}.", file.display()));
    report.detail("file", file);
    Ok(())
}
