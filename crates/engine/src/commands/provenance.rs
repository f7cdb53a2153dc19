//! Where this dissent came from, so that a CI job can install the same one.

use std::path::Path;
use std::process::Command;

use dissent_subjects::process;

#[derive(Debug, PartialEq)]
pub struct Provenance {
    pub url: String,
    pub commit: String,
}

impl Provenance {
    /// From Cargo's record of the installation, or else from the checkout that it was built in.
    pub fn find() -> Option<Self> {
        let record = std::env::current_exe().ok()?.parent()?.with_file_name(".crates.toml");
        Self::from_record(&std::fs::read_to_string(record).unwrap_or_default()).or_else(|| {
            let checkout = Path::new(env!("CARGO_MANIFEST_DIR"));
            // Only a commit that has been pushed can be fetched.
            let commit = git(checkout, &["merge-base", "HEAD", "origin/HEAD"])?;
            Some(Provenance { url: origin(checkout).filter(|url| url.starts_with("https://"))?, commit })
        })
    }

    /// Its keys are such as `dissent 0.1.0 (git+URL?rev=NAME#COMMIT)`.
    fn from_record(text: &str) -> Option<Self> {
        let record: toml::Table = text.parse().ok()?;
        let key = record.get("v1")?.as_table()?.keys().find(|key| key.starts_with("dissent "))?;
        let (place, commit) = key.split_once("(git+")?.1.strip_suffix(')')?.rsplit_once('#')?;
        Some(Provenance { url: without_credentials(place.split('?').next()?), commit: commit.to_owned() })
    }
}

/// The URL of a checkout's `origin`. One for SSH is given as the same host's for HTTPS.
pub fn origin(checkout: &Path) -> Option<String> {
    let url = git(checkout, &["remote", "get-url", "origin"])?;
    Some(match url.strip_prefix("git@").and_then(|rest| rest.split_once(':')) {
        Some((host, path)) => format!("https://{host}/{path}"),
        None => without_credentials(&url),
    })
}

/// The URL goes into a file that is committed.
pub fn without_credentials(url: &str) -> String {
    let Some(rest) = url.strip_prefix("https://").or(url.strip_prefix("http://")) else {
        return url.to_owned();
    };
    let authority = rest.split('/').next().unwrap_or(rest);
    let host_starts = authority.rfind('@').map_or(0, |at| at + 1);
    format!("{}{}", &url[..url.len() - rest.len()], &rest[host_starts..])
}

fn git(folder: &Path, arguments: &[&str]) -> Option<String> {
    let output = process::run(Command::new("git").current_dir(folder).args(arguments)).ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_installation_from_git_names_its_commit_and_no_token() {
        let record = |source: &str| format!("[v1]\n'dissent 0.1.0 ({source})' = ['dissent']");
        let found = Provenance::from_record(&record("git+https://me:token@example.org/a@b?tag=v1#0123abc"));
        assert_eq!(
            found,
            Some(Provenance { url: "https://example.org/a@b".into(), commit: "0123abc".into() })
        );
        assert_eq!(Provenance::from_record(&record("path+file:///dissent")), None);
    }
}
