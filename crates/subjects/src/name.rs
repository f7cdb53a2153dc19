//! How a subject is written: `LIBRARY[/MODE][+FEATURE]...[@VERSION]`.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use semver::Version;
use serde::{Deserialize, Serialize};

use crate::{DEFAULT_MODE, Error};

#[derive(Clone, Debug, PartialEq)]
pub struct SubjectName {
    pub library: String,
    pub mode: String,
    pub features: Vec<String>,
    pub origin: Origin,
}

/// Where a crate's source comes from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    /// The release that the library's declaration pins.
    #[default]
    Pinned,
    Release(Version),
    Path(PathBuf),
    Git {
        url: String,
        rev: Option<String>,
    },
    /// Exactly as a lockfile has it: `source` is Cargo's own notation.
    Locked {
        version: Version,
        source: String,
    },
}

impl SubjectName {
    /// The library and its mode. Of a subject's name, only this enters a finding's id.
    pub fn library_and_mode(&self) -> String {
        match self.mode.as_str() {
            DEFAULT_MODE => self.library.clone(),
            mode => format!("{}/{mode}", self.library),
        }
    }
}

impl Origin {
    pub fn version(&self) -> Option<&Version> {
        match self {
            Origin::Release(version) | Origin::Locked { version, .. } => Some(version),
            _ => None,
        }
    }
}

impl FromStr for SubjectName {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (head, origin) = text.split_once('@').map_or((text, None), |(head, origin)| (head, Some(origin)));
        let mut parts = head.split('+');
        let first = parts.next().unwrap_or_default();
        let (library, mode) = first.split_once('/').unwrap_or((first, DEFAULT_MODE));
        let features: Vec<String> = parts.map(str::to_owned).collect();
        let is_word = |word: &str| {
            !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        if !(is_word(library) && is_word(mode) && features.iter().all(|feature| is_word(feature))) {
            let problem =
                "is not a subject. Write LIBRARY[/MODE][+FEATURE]...[@VERSION], as in base64@0.13.1";
            return Err(Error::Name { text: text.to_owned(), problem: problem.to_owned() });
        }
        let origin = origin.map_or(Ok(Origin::Pinned), str::parse)?;
        Ok(SubjectName { library: library.to_owned(), mode: mode.to_owned(), features, origin })
    }
}

impl FromStr for Origin {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let invalid = |problem: String| Error::Name { text: text.to_owned(), problem };
        if let Some(folder) = text.strip_prefix("path:") {
            // A shell leaves `~` alone after `path:`.
            let in_home = folder.strip_prefix("~/").and_then(|rest| Some(dirs::home_dir()?.join(rest)));
            let path: PathBuf = in_home.unwrap_or_else(|| folder.into());
            // A virtual environment's interpreter is a link, and finds its packages by where that is.
            let path = match path.file_name().filter(|_| path.is_file()) {
                Some(name) => path.with_file_name(".").canonicalize().map(|folder| folder.join(name)),
                None => path.canonicalize(),
            };
            return path.map(Origin::Path).map_err(|cause| {
                invalid(format!(
                    "can't be opened ({cause}). Give the crate's folder, or the runtime's executable"
                ))
            });
        }
        if let Some(place) = text.strip_prefix("git:") {
            let (url, rev) =
                place.rsplit_once('#').map_or((place, None), |(url, rev)| (url, Some(rev.to_owned())));
            let local =
                PathBuf::from(url).canonicalize().ok().map(|folder| format!("file://{}", folder.display()));
            return Ok(Origin::Git { url: local.unwrap_or_else(|| url.to_owned()), rev });
        }
        Version::parse(text.trim_start_matches(['v', '='])).map(Origin::Release).map_err(|_| {
            invalid(
                "is not a version. Write a whole one such as 0.22.1, or path:DIR, or git:URL#REV".to_owned(),
            )
        })
    }
}

impl fmt::Display for SubjectName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.library_and_mode())?;
        self.features.iter().try_for_each(|feature| write!(f, "+{feature}"))?;
        if self.origin == Origin::Pinned { Ok(()) } else { write!(f, "@{}", self.origin) }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Origin::Pinned => f.write_str("pinned"),
            Origin::Release(version) => write!(f, "{version}"),
            Origin::Path(folder) => write!(f, "path:{}", folder.display()),
            Origin::Git { url, rev: Some(rev) } => write!(f, "git:{url}#{rev}"),
            Origin::Git { url, rev: None } => write!(f, "git:{url}"),
            Origin::Locked { source, .. } if source.starts_with("git+") => write!(f, "git:{}", &source[4..]),
            Origin::Locked { version, .. } => write!(f, "{version}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_printed_as_it_is_written() {
        for text in
            ["base64", "ed25519-dalek/strict+a+b@2.1.1", "x@git:ssh://git@example.org/x#abc", "x@1.0.0+build"]
        {
            assert_eq!(text.parse::<SubjectName>().unwrap().to_string(), text);
        }
    }

    #[test]
    fn malformed_names_are_refused() {
        for text in ["", "base64@", "base64@0.13", "a/b/c", "a+", "a b", "a@path:/no/such/folder"] {
            assert!(text.parse::<SubjectName>().is_err(), "{text}");
        }
    }
}
