//! The part of a crate's changelog that lies between two releases.

use dissent_engine::files;
use dissent_subjects::Package;
use semver::Version;

const NAMES: [&str; 6] = ["changelog", "changes", "history", "news", "release-notes", "releases"];
const LIMIT_MIB: u64 = 4;
const MOST_LINES: usize = 60;
const MOST_COLUMNS: usize = 300;

/// `None` if the later release has no changelog, or one that says nothing of them.
pub fn between(old: &Package, new: &Package) -> Option<String> {
    let (earlier, later) = if old.version <= new.version { (old, new) } else { (new, old) };
    let is_changelog = |entry: &std::fs::DirEntry| {
        let stem = entry.path().file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        // A link could lead to any file of the user's.
        NAMES.contains(&stem.replace('_', "-").as_str()) && entry.file_type().is_ok_and(|kind| kind.is_file())
    };
    let file =
        std::fs::read_dir(&later.folder).ok()?.flatten().filter(is_changelog).map(|it| it.path()).min()?;
    excerpt(&files::read_text(&file, LIMIT_MIB).ok()?, &earlier.version, &later.version)
}

fn excerpt(text: &str, earlier: &Version, later: &Version) -> Option<String> {
    let lines: Vec<&str> = text.lines().collect();
    let (mut kept, mut is_inside) = (Vec::new(), false);
    for (at, line) in lines.iter().enumerate() {
        let is_underlined =
            lines.get(at + 1).is_some_and(|next| next.starts_with("===") || next.starts_with("---"));
        if let Some(version) = version_in(line).filter(|_| line.starts_with('#') || is_underlined) {
            is_inside = *earlier < version && version <= *later;
        }
        if is_inside && !line.trim().is_empty() {
            kept.push(format!("{line:.MOST_COLUMNS$}"));
        }
    }
    if kept.len() > MOST_LINES {
        kept.truncate(MOST_LINES);
        kept.push("…".to_owned());
    }
    (!kept.is_empty()).then(|| kept.join("\n"))
}

fn version_in(heading: &str) -> Option<Version> {
    let mut words = heading.split(|it: char| !it.is_ascii_alphanumeric() && !".-+".contains(it));
    words.find_map(|word| word.trim_start_matches(|it: char| !it.is_ascii_digit()).parse().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_releases_after_the_old_one_are_kept_in_either_style() {
        let text = "# Log\r\n## [1.3.0]\r\nlater\r\n## v1.2.0 (2030-01-02)\r\n### Fixed\r\n\r\nas in 1.0.0\r\n1.1.1\r\n=====\r\nb\r\n## 1.1.0\r\nearlier";
        let between = |old, new| excerpt(text, &Version::new(1, old, 0), &Version::new(1, new, 0));
        assert_eq!(between(1, 2).unwrap(), "## v1.2.0 (2030-01-02)\n### Fixed\nas in 1.0.0\n1.1.1\n=====\nb");
        assert_eq!(between(3, 4), None);
    }
}
