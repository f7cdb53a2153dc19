//! Reading the files that users give us.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

/// Reads a file of at most `limit_mib` MiB. A larger one is refused before it is read through.
pub fn read(path: &Path, limit_mib: u64) -> Result<Vec<u8>> {
    let (limit, mut bytes) = (limit_mib << 20, Vec::new());
    let failed = || format!("can't read {}; check its name", path.display());
    File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes)).with_context(failed)?;
    ensure!(
        bytes.len() as u64 <= limit,
        "{} is over the limit of {limit_mib} MiB; use a smaller file",
        path.display()
    );
    Ok(bytes)
}

/// As [`read`], for UTF-8. Editors on Windows may put a byte-order mark in front.
pub fn read_text(path: &Path, limit_mib: u64) -> Result<String> {
    let text = String::from_utf8(read(path, limit_mib)?);
    let text = text.with_context(|| format!("{} is not UTF-8 text; save it as UTF-8", path.display()))?;
    Ok(text.strip_prefix('\u{feff}').unwrap_or(&text).to_owned())
}

/// The nearest file of this name in the current folder or above it.
pub fn find_upward(name: &str) -> Result<Option<PathBuf>> {
    let here = std::env::current_dir().context("the current folder is gone; change to another")?;
    Ok(here.ancestors().map(|folder| folder.join(name)).find(|file| file.is_file()))
}
