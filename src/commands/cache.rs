//! `dissent cache`.

use anyhow::Result;
use dissent_results::{CacheSize, Note, Product, Report};
use dissent_subjects::{Cache, CacheUse, process};

use crate::cli::{self, CacheAction};

pub fn run(arguments: &cli::Cache, report: &mut Report) -> Result<()> {
    let cache = Cache::open()?;
    if arguments.action == CacheAction::Clear {
        cache.clear()?;
    }
    let CacheUse { bytes_by_kind, limit_bytes } = cache.usage()?;
    let (folder, bytes) = (cache.root().to_owned(), bytes_by_kind.values().sum());
    report.product = Some(Product::Cache(CacheSize { folder, bytes, limit_bytes, bytes_by_kind }));
    Ok(())
}

/// Keeps the cache to its limit, once a command that ran subjects is done with them. That has no bearing on the verdict.
pub fn trim_after(report: &mut Report) {
    if report.confinement.is_some()
        && !process::interrupted()
        && let Err(error) = Cache::open().and_then(|cache| cache.trim())
    {
        report.note(Note::CacheNotTrimmed { error: error.to_string() });
    }
}
