//! A finding as an advisory that `dissent reproduce` takes.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use dissent_engine::advisory::{Advisory, Host};
use dissent_engine::finding_file::{FindingFile, Stored};
use dissent_engine::output::Output;
use dissent_engine::session::Session;
use dissent_results::Product;
use dissent_subjects::{DEFAULT_MODE, Origin, write_atomically};
use semver::Version;

use super::sides::{Side, right_side};
use super::{emit_test, program_test};

/// With no `target`, it goes into the output folder.
pub fn write(
    session: &Session,
    file: &FindingFile,
    picked: Option<Side>,
    target: Option<&Path>,
    output: &Output,
) -> Result<Product> {
    let (finding, right) = (&file.finding, right_side(file, picked)?);
    let stored = right.other().stored(file).context("the finding has no side that is at fault")?;
    let package = finding.audited.as_deref().unwrap_or(stored.package());
    let affected_release = release(stored, package)?;
    let mut advisory = Advisory {
        id: format!("LOCAL-{}", finding.id),
        title: format!(
            "{package} {affected_release}: {}",
            finding.function.as_ref().unwrap_or(&finding.class)
        ),
        explanation: format!("{} {}.", finding.subject, finding.summary),
        fixed_release: right.stored(file).map(|fixed| release(fixed, package)).transpose()?,
        features: stored.recipe.features.clone(),
        target: stored.recipe.processor,
        ..Advisory::of_release(package, affected_release)
    };
    if finding.calls.is_some() {
        let subjects = emit_test::subjects(session, file)?;
        let functions: String = subjects.last().map(emit_test::users_functions).unwrap_or_default();
        ensure!(
            stored.package() == package,
            "the finding's calls are of {}, so audit {package} itself first",
            stored.package()
        );
        advisory.test = Some(functions + &program_test::body(session, file, &subjects, right)?);
    } else {
        let has_failed = right.other().answer(finding).is_some_and(|it| it.status.is_failure());
        ensure!(
            !finding.kind.is_of_source()
                && (finding.specification.is_some() || finding.property.is_some() || has_failed),
            "an advisory needs a wrong answer or a failure, and nothing here says that this finding is one"
        );
        advisory.host = (stored.library != package)
            .then(|| Host { library: stored.library.clone(), release: stored.version.clone() });
        advisory.mode = Some(stored.mode.clone()).filter(|mode| mode != DEFAULT_MODE);
        advisory.route = Some(finding.call.route.clone()).filter(|route| route != "plain");
        advisory.input = Some(finding.call.input.clone());
        (advisory.primitive, advisory.operation) =
            (finding.primitive.clone(), finding.call.operation.clone());
    }
    let target =
        target.map_or_else(|| output.path(&format!("advisories/{}.toml", advisory.id)), Path::to_owned);
    write_atomically(&target, toml::to_string_pretty(&advisory)?.as_bytes())?;
    Ok(Product::AdvisoryFile { file: target })
}

fn release(stored: &Stored, package: &str) -> Result<Version> {
    let is_published = !matches!(stored.recipe.origin, Origin::Path(_) | Origin::Git { .. });
    ensure!(
        is_published,
        "an advisory is about published releases, and this finding was made on {}",
        stored.name()
    );
    stored
        .version_of(package)
        .with_context(|| format!("the finding doesn't say which release of {package} it was made on"))
}
