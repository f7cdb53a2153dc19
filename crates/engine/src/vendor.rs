//! The part of Cargo's settings that puts vendor folders in place of registries and repositories.

use toml::{Table, Value};

/// What names the source that a vendor folder replaces.
const KEYS: [&str; 6] = ["replace-with", "registry", "git", "branch", "tag", "rev"];

/// Of a `[source]` table, the folders and the sources that they replace. What is left can't send Cargo to
/// any host, so it is safe to take from a finding's file.
pub fn sources(all: &Table) -> Table {
    let folder_of = |name: &str| all.get(name).and_then(|source| source.get("directory"));
    let mut kept = Table::new();
    for (name, source) in all {
        let replacement = source.get("replace-with").and_then(Value::as_str);
        if let Some(folder) = folder_of(name) {
            kept.insert(name.clone(), Table::from_iter([("directory".to_owned(), folder.clone())]).into());
        } else if let Some(source) = source.as_table().filter(|_| replacement.and_then(folder_of).is_some()) {
            let mut source = source.clone();
            source.retain(|key, _| KEYS.contains(&key));
            kept.insert(name.clone(), source.into());
        }
    }
    kept
}

/// As [`sources`], from the whole of the settings.
pub fn sources_in(settings: &str) -> Table {
    let settings: Table = settings.parse().unwrap_or_default();
    settings.get("source").and_then(Value::as_table).map(sources).unwrap_or_default()
}

/// The settings for these sources. `None` if there are none, or a folder isn't here.
pub fn settings(stored: &Table) -> Option<String> {
    let sources = sources(stored);
    let mut folders = sources.values().filter_map(|source| source.get("directory")?.as_str());
    let is_usable = !sources.is_empty() && folders.all(|folder| std::path::Path::new(folder).is_dir());
    is_usable.then(|| Table::from_iter([("source".to_owned(), sources.into())]).to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_sources_that_end_in_a_folder_are_kept() {
        let kept = sources_in(
            "[source]
             crates-io.replace-with = 'vendor'
             vendor = { directory = '/', replace-with = 'mirror' }
             fork = { git = 'https://example.org/fork', replace-with = 'mirror' }
             mirror.registry = 'sparse+https://example.org/'",
        );
        assert_eq!(kept, "crates-io.replace-with = 'vendor'\nvendor.directory = '/'".parse().unwrap());
        assert_eq!(sources_in(&settings(&kept).unwrap()), kept);
        assert_eq!(settings(&sources_in("source.vendor.directory = '/no/such/folder'")), None);
    }
}
