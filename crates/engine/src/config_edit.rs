//! Changes to `dissent.toml` that keep the user's comments and layout.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use dissent_subjects::write_atomically;
use toml_edit::{ArrayOfTables, DocumentMut, Item};

use crate::config::{Config, FILE, FORMAT, LIMIT_MIB};
use crate::files;

/// The nearest `dissent.toml`, or where a new one belongs: at the top of the Cargo project, or else here.
pub fn place() -> Result<PathBuf> {
    for name in [FILE, "Cargo.lock", "Cargo.toml"] {
        if let Some(file) = files::find_upward(name)? {
            return Ok(file.with_file_name(FILE));
        }
    }
    Ok(std::env::current_dir()?.join(FILE))
}

/// Makes the file if need be. Nothing is written unless the result is a valid configuration.
pub fn edit(file: &Path, change: impl FnOnce(&mut DocumentMut, &Config) -> Result<()>) -> Result<()> {
    // Two edits at once would otherwise lose one of them.
    let folder = File::open(file.parent().unwrap_or(file))?;
    folder.lock()?;
    let file = file.canonicalize().unwrap_or_else(|_| file.to_owned());
    let text =
        if file.exists() { files::read_text(&file, LIMIT_MIB)? } else { format!("format = {FORMAT}\n") };
    let config = Config::parse(&text).with_context(|| format!("can't use {}", file.display()))?;
    let mut document: DocumentMut = text.parse()?;
    change(&mut document, &config)?;
    let mut edited = document.to_string();
    if text.contains("\r\n") {
        edited = edited.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    Config::parse(&edited)?;
    Ok(write_atomically(&file, edited.as_bytes())?)
}

/// The `[[key]]` tables, however the user has written them so far.
pub fn tables<'a>(document: &'a mut DocumentMut, key: &str) -> Result<&'a mut ArrayOfTables> {
    let item = document.entry(key).or_insert(Item::None);
    *item = std::mem::take(item).into_array_of_tables().unwrap_or_default().into();
    item.as_array_of_tables_mut().with_context(|| format!("`{key}` is not a list of tables"))
}
