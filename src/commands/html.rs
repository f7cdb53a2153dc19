//! `dissent report`.

use anyhow::{Context, Result, ensure};
use dissent_bench::history;
use dissent_engine::output::Output;
use dissent_engine::saved::{self, Contents};
use dissent_render::html;
use dissent_results::{Product, Report};
use dissent_subjects::write_atomically;

use crate::cli::Html;

pub fn run(arguments: &Html, report: &mut Report) -> Result<()> {
    let output = Output::existing(&arguments.out)?;
    ensure!(
        output.is_some() || arguments.history.is_some(),
        "{} is not an output folder of dissent; run a search first, or name its --out",
        arguments.out.display()
    );
    let history = arguments.history.as_deref().map(|folder| {
        let history = history::read(folder, report);
        ensure!(
            !history.runs.is_empty(),
            "{} holds no run; start one with `dissent bench --history`",
            folder.display()
        );
        Ok(history)
    });
    let history = history.transpose()?;

    // What can't be read is named on the page too, and keeps it from saying that all is well.
    let Contents { results, earlier } =
        output.map(|output| saved::read_folder(&output, report)).unwrap_or_default();
    let page = html::render(
        &results,
        &earlier,
        history.as_ref(),
        &dissent_render::words::ledger::untested(&report.ledger),
        &arguments.out,
    )?;
    let file = arguments.html.clone().unwrap_or_else(|| arguments.out.join("report.html"));
    write_atomically(&file, page.as_bytes()).context("can't write the page; choose another --html")?;
    report.product = Some(Product::HtmlPage { file });
    Ok(())
}
