//! `dissent reproduce`.

use anyhow::{Context, Result, anyhow};
use dissent_engine::campaign::Lineup;
use dissent_engine::catalogue::{ADVISORIES, Advisory};
use dissent_engine::output::Output;
use dissent_engine::project::Project;
use dissent_engine::session::{Session, in_parallel};
use dissent_engine::subject::{self, Subject, name_of};
use dissent_engine::timing::leak;
use dissent_oracles::Kind;
use dissent_results::{Finding, Report, View};
use dissent_subjects::{DEFAULT_MODE, Flavour, Library, Origin, Pin, Recipe};
use semver::Version;

use crate::cli::Reproduce;

pub fn run(arguments: &Reproduce, report: &mut Report) -> Result<()> {
    let is_it = |advisory: &&Advisory| {
        advisory.aliases.iter().chain([&advisory.id]).any(|id| id.eq_ignore_ascii_case(&arguments.advisory))
    };
    let advisory = ADVISORIES.iter().find(is_it).ok_or_else(|| {
        let known: Vec<&str> = ADVISORIES.iter().map(|advisory| advisory.id.as_str()).collect();
        anyhow!("unknown advisory `{}`; choose from: {}", arguments.advisory, known.join(", "))
    })?;
    let session = arguments.common.trust.open(report)?;
    let output = Output::open(&arguments.common.out, report)?;
    report.view = View::Full;
    report.page.paragraph(0, 2, format!("{}: {}", advisory.id, advisory.title));
    report.page.paragraph(2, 0, &advisory.explanation);
    report.page.line(2, &advisory.url);
    let in_project = versions_in_project(advisory)?;
    let is_affected = in_project.iter().flatten().any(|version| advisory.affects(&advisory.package, version));

    let built = in_parallel([&advisory.affected_release, &advisory.fixed_release], |release| {
        let mut subject = release_of(&session, advisory, release)?;
        subject.build(&session, &[Flavour::Plain]).map(|()| subject)
    });
    let lineup = Lineup::new(
        &session,
        subject::primitive(&advisory.primitive)?,
        None,
        built.into_iter().collect::<Result<_>>()?,
    );
    let started = std::time::Instant::now();
    let (on_affected, on_fixed) = (fault(&lineup, 0, advisory)?, fault(&lineup, 1, advisory)?);
    (report.comparisons, report.seconds) = (1, started.elapsed().as_secs_f64());
    let [affected, fixed] = [&advisory.affected_release, &advisory.fixed_release]
        .map(|release| format!("{}@{release}", advisory.package));
    match on_affected.clone() {
        Some(finding) => output.record(
            &session,
            Finding { fails: is_affected, ..finding },
            lineup.reproduction(0),
            report,
        )?,
        None => report.gap("the fault", format!("it didn't show on {affected}")),
    }
    match (&on_affected, on_fixed) {
        (_, Some(_)) => report.gap("the fix", format!("the fault shows on {fixed} too")),
        (Some(_), None) => report.remark(format!("The fault shows on {affected}, and not on {fixed}.")),
        (None, None) => {}
    }
    report.remark(standing(advisory, in_project.as_deref(), is_affected));
    report.detail("advisory", &advisory.id);
    report.detail("project_affected", in_project.map(|_| is_affected));
    Ok(())
}

fn fault(lineup: &Lineup, subject: usize, advisory: &Advisory) -> Result<Option<Finding>> {
    let Some(input) = &advisory.input else {
        let operation = lineup.spec().operation(&advisory.operation);
        let secret =
            lineup.judge.primitive.secrets().iter().position(|secret| Some(secret.operation) == operation);
        let settings = leak::Settings::usual(fastrand::u64(..));
        return Ok(leak::examine(
            lineup,
            subject,
            secret.context("the advisory names no secret")?,
            &settings,
            None,
        )?
        .finding);
    };
    let (case, mut probes) = (
        input.to_case(lineup.spec(), &advisory.operation, advisory.route.as_deref().unwrap_or("plain"))?,
        lineup.probes(Flavour::Plain),
    );
    let leads = lineup.judge.examine_one(&case, subject, &mut probes).leads.into_iter();
    let gravest =
        leads.filter(|lead| lead.novelty.may_be_new()).max_by_key(|lead| lead.kind == Kind::Violation);
    let finding = gravest.map(|lead| lineup.describe(&case, &lead, &mut probes));
    probes.check().map(|()| finding)
}

/// One of the advisory's two releases, from its pinned lockfile.
pub fn release_of(session: &Session, advisory: &Advisory, release: &Version) -> Result<Subject> {
    let (name, own) =
        advisory.host.as_ref().map_or((&advisory.package, release), |host| (&host.library, &host.release));
    let is_it = |library: &&Library| library.name == *name && library.offers(&advisory.primitive);
    let library = Library::built_in().iter().find(is_it).context("the advisory names no built-in library")?;
    let pin = |_| Pin {
        package: advisory.package.clone(),
        origin: Origin::Release(release.clone()),
        features: Vec::new(),
    };
    let recipe = Recipe {
        origin: Origin::Release(own.clone()),
        pins: advisory.host.iter().map(pin).collect(),
        lightly_optimised: advisory.lightly_optimised,
        lockfile: advisory.lockfile(release).map(str::to_owned),
        source_settings: session.mirrors.clone(),
        ..Recipe::default()
    };
    let subject =
        Subject::resolve(session, library, &name_of(library, DEFAULT_MODE), &advisory.primitive, recipe);
    let mut subject = subject.with_context(|| format!("{}@{release}", advisory.package))?;
    advisory.host.iter().for_each(|_| subject.label += &format!(" over {}@{release}", advisory.package));
    Ok(subject)
}

/// The versions of the crate in the lockfile here, if there is one. One that only another target or
/// feature compiles counts too, since the project may ship that.
fn versions_in_project(advisory: &Advisory) -> Result<Option<Vec<Version>>> {
    let Some(root) = Project::root()? else { return Ok(None) };
    let locked = Project::locked_in(&root)?.1.into_iter().filter(|entry| entry.name == advisory.package);
    Ok(Some(locked.map(|entry| entry.version).collect()))
}

fn standing(advisory: &Advisory, versions: Option<&[Version]>, is_affected: bool) -> String {
    let name = &advisory.package;
    let listed = |versions: &[Version]| {
        let shown = versions.iter().filter(|version| advisory.affects(name, version) == is_affected);
        shown.map(Version::to_string).collect::<Vec<_>>().join(" and ")
    };
    match versions {
        None => "There is no Cargo.lock here, so no project was checked.".to_owned(),
        Some([]) => format!("This project is not affected: it doesn't use {name}."),
        Some(versions) if is_affected => format!(
            "This project is affected: it uses {name} {}. Upgrade to {} or later.",
            listed(versions),
            advisory.fixed_release
        ),
        Some(versions) => format!("This project is not affected: it uses {name} {}.", listed(versions)),
    }
}
