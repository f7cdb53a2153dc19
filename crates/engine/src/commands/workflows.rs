//! The CI jobs that `dissent init` writes.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use dissent_results::{Note, Report};
use dissent_subjects::{Origin, write_atomically};

use super::provenance::{self, Provenance};

#[derive(Clone, Copy, PartialEq)]
pub enum Service {
    Github,
    Gitlab,
}

pub struct Workflows {
    pub service: Service,
    /// Where the jobs get dissent, if the user has said.
    pub source: Option<Origin>,
}

impl Workflows {
    /// They go at the top of the repository that holds `root`. One that is there already is the user's, and stays as it is.
    pub fn write(&self, root: &Path, report: &mut Report) -> Result<()> {
        let files: &[(&str, &str)] = match self.service {
            Service::Github => &[
                (".github/workflows/dissent-audit.yml", include_str!("../../../../ci/github/audit.yml")),
                (".github/workflows/dissent-nightly.yml", include_str!("../../../../ci/github/nightly.yml")),
            ],
            Service::Gitlab => &[(".gitlab/dissent.yml", include_str!("../../../../ci/gitlab/dissent.yml"))],
        };
        let top = root.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(root);
        let source = self.provenance()?;
        let blanks = self.blanks(top, root, source.as_ref())?;
        for (name, text) in files {
            let was_there = top.join(name).exists();
            if !was_there {
                let text =
                    blanks.iter().fold((*text).to_owned(), |text, (blank, value)| text.replace(blank, value));
                write_atomically(&top.join(name), text.as_bytes())?;
            }
            report.note(Note::Workflow { name: name.to_string(), was_there });
            if !was_there && source.is_none() {
                report.note(Note::UnknownSource);
            }
        }
        Ok(())
    }

    fn provenance(&self) -> Result<Option<Provenance>> {
        match &self.source {
            None => Ok(Provenance::find()),
            Some(Origin::Git { url, rev: Some(commit) }) => {
                Ok(Some(Provenance { url: provenance::without_credentials(url), commit: commit.clone() }))
            }
            Some(_) => bail!("write --source as git:URL#COMMIT"),
        }
    }

    /// What takes the place of each blank in the files.
    fn blanks(
        &self,
        top: &Path,
        root: &Path,
        source: Option<&Provenance>,
    ) -> Result<Vec<(&'static str, String)>> {
        let inside = root.strip_prefix(top)?.to_string_lossy();
        let origin = provenance::origin(top).unwrap_or_default();
        let project = origin.trim_end_matches(".git").splitn(4, '/').nth(3).filter(|path| is_plain(path));
        let pipelines = std::fs::read_to_string(top.join(".gitlab-ci.yml")).unwrap_or_default();
        let is_rule =
            |line: &str| !line.trim_start().starts_with('#') && line.to_lowercase().contains("merge_request");
        let mut blanks = vec![
            ("@FOLDER@", if inside.is_empty() { ".".to_owned() } else { inside.into_owned() }),
            ("@PROJECT@", project.unwrap_or_default().to_owned()),
            ("@MERGE_REQUESTS@", pipelines.lines().any(is_rule).to_string()),
        ];
        blanks.extend(
            source.into_iter().flat_map(|it| [("@GIT@", it.url.clone()), ("@REV@", it.commit.clone())]),
        );
        for (_, value) in &blanks {
            ensure!(is_plain(value), "`{value}` has a character that can't stand in a workflow; rename it");
        }
        if source.is_none() {
            let variable = |name: &str| match self.service {
                Service::Github => format!("${{{{ vars.{name} }}}}"),
                // The project's variable of that name wins over the file's.
                Service::Gitlab => String::new(),
            };
            blanks.extend([("@GIT@", variable("DISSENT_GIT")), ("@REV@", variable("DISSENT_REV"))]);
        }
        Ok(blanks)
    }
}

/// It stays text in a quoted string of YAML, and both services leave it unexpanded.
fn is_plain(text: &str) -> bool {
    !text.contains(|it: char| it.is_control() || "\"\\$`".contains(it))
}
