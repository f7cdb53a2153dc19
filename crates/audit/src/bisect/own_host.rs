//! The crate behind a user's adapter, with one release of another crate put under it.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use dissent_engine::files;
use dissent_engine::finding_file::Stored;
use dissent_engine::session::Session;
use dissent_engine::subject::{Subject, ends_audit};
use dissent_subjects::{Origin, Package, Pin, Plan, Recipe, dependency, files_of};
use semver::Version;
use toml::{Table, Value};

const MANIFEST_LIMIT_MIB: u64 = 4;

/// `guest` is the release, resolved alone. `scratch` must last until the subject is built.
///
/// A manifest's requirement seldom admits every release between two sides. One that it refuses is copied,
/// given the version that the host was locked to, and patched in.
pub fn resolve(
    session: &Session,
    host: &Stored,
    primitive: &str,
    guest: &Plan,
    features: &[String],
    scratch: &Path,
) -> Result<Subject> {
    let (library, release) = (host.library(session, primitive)?, guest.package());
    let pin = |origin| Pin { package: release.name.clone(), origin, features: features.to_vec() };
    let bare = without_guest(session, host, guest)?;

    let mut recipe = bare.clone();
    recipe.pins.push(pin(release.origin()));
    match Subject::resolve(session, &library, &host.name(), primitive, recipe) {
        Ok(subject) if links(&subject, &release.name, &release.folder) => return Ok(subject),
        Err(error) if ends_audit(&error) => return Err(error),
        _ => {}
    }

    let locked =
        host.version_of(&release.name).with_context(|| format!("{} doesn't use it", library.package))?;
    let folder = scratch.canonicalize()?.join(&release.name);
    copy_as(release, &locked, &folder)?;
    let (mut recipe, origin) = (bare, Origin::Path(folder.clone()));
    let patches = recipe.patch.entry("crates-io").or_insert(Table::new().into()).as_table_mut();
    patches
        .context("the finding's patches are damaged")?
        .insert(release.name.clone(), dependency(&origin, &[]).into());
    recipe.pins.push(pin(origin));
    let subject = Subject::resolve(session, &library, &host.name(), primitive, recipe)?;
    ensure!(links(&subject, &release.name, &folder), "Cargo doesn't put it under {}", library.package);
    Ok(subject)
}

/// The host's recipe, with nothing to hold the guest or its dependencies to one version.
fn without_guest(session: &Session, host: &Stored, guest: &Plan) -> Result<Recipe> {
    // A vendor folder has only the releases that the project locks.
    let mut recipe = Recipe { source_settings: session.mirrors.clone(), ..host.recipe(session)? };
    recipe.pins.retain(|pin| guest.packages().all(|package| package.name != pin.package));
    for crates in recipe.patch.iter_mut().filter_map(|(_, crates)| crates.as_table_mut()) {
        crates.retain(|key, entry| {
            entry.get("package").and_then(Value::as_str).unwrap_or(key) != guest.package().name
        });
    }
    Ok(recipe)
}

/// Cargo is content to put a second version beside the one asked for, and let the host use that.
fn links(subject: &Subject, name: &str, folder: &Path) -> bool {
    subject.plan.linked(name).any(|linked| linked.folder == folder)
}

fn copy_as(release: &Package, version: &Version, folder: &Path) -> Result<()> {
    for file in files_of(&release.folder) {
        let copy = folder.join(file.strip_prefix(&release.folder)?);
        fs::create_dir_all(copy.parent().unwrap_or(folder))?;
        fs::copy(&file, &copy)?;
    }
    let file = folder.join("Cargo.toml");
    let mut manifest: Table = files::parse_toml(&files::read_text(&file, MANIFEST_LIMIT_MIB)?)?;
    let package = manifest.get_mut("package").and_then(Value::as_table_mut);
    package
        .context("its manifest has no [package]")?
        .insert("version".to_owned(), version.to_string().into());
    // The cache may lie inside a workspace.
    manifest.insert("workspace".to_owned(), Table::new().into());
    Ok(fs::write(file, manifest.to_string())?)
}
