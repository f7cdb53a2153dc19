//! Whether the project here has an affected release.

use anyhow::Result;
use dissent_engine::project::Project;
use dissent_results::Note;
use semver::Version;

/// The versions of the crate in the lockfile here, if there is one. One that only another target or
/// feature compiles counts too, since the project may ship that.
pub fn versions_in_project(package: &str) -> Result<Option<Vec<Version>>> {
    let Some(root) = Project::root()? else { return Ok(None) };
    let locked = Project::locked_in(&root)?.1.into_iter().filter(|entry| entry.name == package);
    Ok(Some(locked.map(|entry| entry.version).collect()))
}

pub fn project_note(
    package: &str,
    fixed: Option<&Version>,
    locked: Option<&[Version]>,
    affects: impl Fn(&Version) -> bool,
) -> Note {
    let Some(locked) = locked else { return Note::NoProject };
    let (name, is_affected) = (package.to_owned(), locked.iter().any(&affects));
    let versions = locked.iter().filter(|version| affects(version) == is_affected);
    let versions = versions.map(Version::to_string).collect();
    if is_affected {
        Note::ProjectAffected { name, versions, fixed: fixed.map(Version::to_string) }
    } else if locked.is_empty() {
        Note::ProjectLacks { name }
    } else {
        Note::ProjectUnaffected { name, versions }
    }
}
