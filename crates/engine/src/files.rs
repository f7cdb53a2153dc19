//! Reading the files that users give us.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use dissent_results::abridge;
use serde::de::DeserializeOwned;

/// Of a line with an error in it, so many bytes are shown on each side of the error.
const EXCERPT: usize = 80;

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

pub fn parse_toml<T: DeserializeOwned>(text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| anyhow!(toml_error(text, &error)))
}

/// The parser's own message shows the whole line, however long. This shows the part around the error.
pub fn toml_error(text: &str, error: &toml::de::Error) -> String {
    let Some(span) = error.span() else { return abridge(&error.to_string()) };
    let (before, after) = text.split_at(text.floor_char_boundary(span.start));
    let left = before.rsplit('\n').next().unwrap_or_default();
    let right = after.split('\n').next().unwrap_or_default();
    if left.len() + right.len() <= 2 * EXCERPT {
        return abridge(&error.to_string());
    }
    format!(
        "TOML parse error at line {}, column {}, near `{}{}`\n{}\n",
        before.matches('\n').count() + 1,
        left.chars().count() + 1,
        &left[left.ceil_char_boundary(left.len().saturating_sub(EXCERPT))..],
        &right[..right.floor_char_boundary(EXCERPT)],
        abridge(error.message())
    )
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn an_error_in_a_huge_line_gives_its_place_and_not_the_line() {
        let long = "é".repeat(200_000);
        for value in ["[".repeat(200_000), format!("'{long}' ?"), format!("'{long}'")] {
            let parsed = parse_toml::<BTreeMap<String, u8>>(&format!("a = 1\nb = {value}\n"));
            let error = parsed.unwrap_err().to_string();
            assert!(error.len() < 2000 && error.contains("line 2, column"), "{error:.300}");
        }
    }
}
