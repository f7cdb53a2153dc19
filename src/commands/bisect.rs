//! `dissent bisect`.

use anyhow::{Context, Result, ensure};
use dissent_audit::underneath::{self, Guest};
use dissent_engine::finding_file::{FindingFile, Stored};
use dissent_engine::output::Output;
use dissent_engine::retrial::Retrial;
use dissent_engine::session::Session;
use dissent_engine::subject::{Subject, is_environmental};
use dissent_oracles::Kind;
use dissent_results::Event;
use dissent_results::{Disposition, Report};
use dissent_subjects::{Origin, Recipe};
use semver::Version;

use crate::cli::Bisect;

pub fn run(arguments: &Bisect, report: &mut Report) -> Result<()> {
    let mut file = FindingFile::read(&Output::locate(&arguments.common.out, &arguments.finding)?)?;
    // What both sides do is no change between them, so it is traced as a fault of one release.
    if file.finding.status == Disposition::Shared {
        file.reproduction.baseline = None;
    }
    let session = arguments.common.trust.open(report)?;
    let stored = &file.reproduction.subject;
    ensure!(
        !session.libraries.iter().any(|library| library.is_piped() && library.name == stored.library),
        "{0} has no releases to fetch; try each that you have with `dissent replay --subject {0}@path:FILE`",
        stored.library
    );
    let package = match (&file.finding.audited, &stored.adapter) {
        (Some(audited), _) => audited,
        (None, Some(library)) => &library.package,
        (None, None) => &stored.library,
    };
    let release = |stored: &Stored| stored.underneath.clone().unwrap_or_else(|| stored.version.clone());
    let (old, new) = (file.reproduction.baseline.as_ref().map(release), release(stored));
    ensure!(
        old.as_ref() != Some(&new),
        "both sides are {package} {new}, so no release lies between them; use `git bisect` with `dissent replay`"
    );
    let releases: Vec<Version> =
        session.workshop.releases(package)?.into_iter().map(|release| release.version).collect();

    let mut search =
        Search { session: &session, file: &file, package, retrial: Retrial::new(&session, &file)?, report };
    let is_shown = search
        .shows(&new)?
        .with_context(|| format!("{package} {new} doesn't build here; see what `dissent replay` says"))?;
    ensure!(
        is_shown,
        "the finding doesn't show on the release {package} {new}, so it can't be traced to one"
    );
    let between = |from: &Version, to: &Version| {
        let mut between: Vec<Version> = releases
            .iter()
            .filter(|release| from.min(to) < *release && *release < from.max(to))
            .cloned()
            .collect();
        if from > to {
            between.reverse();
        }
        [vec![from.clone()], between, vec![to.clone()]].concat()
    };
    if let Some(old) = old {
        return search.narrow(between(&old, &new), true);
    }
    // With no old side, look for where the fault came in, or else for where it went.
    let earlier = search.first_usable(releases.iter().filter(|release| **release < new))?;
    if let Some((oldest, false)) = &earlier {
        return search.narrow(between(oldest, &new), true);
    }
    let oldest = earlier.map_or_else(|| new.clone(), |(oldest, _)| oldest);
    match search.first_usable(releases.iter().rev().filter(|release| **release > new))? {
        Some((newest, false)) => search.narrow(between(&new, &newest), false),
        later => {
            let newest = later.map_or(new, |(newest, _)| newest);
            report.gap(
                format!("a release of {package} without it"),
                format!("it shows on {oldest} and on {newest}, the oldest and the newest that can be tested"),
            );
            Ok(())
        }
    }
}

struct Search<'a> {
    session: &'a Session,
    file: &'a FindingFile,
    package: &'a str,
    retrial: Retrial<'a>,
    report: &'a mut Report,
}

impl Search<'_> {
    /// The last of `releases` behaves the new way, which is to show the finding or not, and the first doesn't.
    fn narrow(&mut self, mut releases: Vec<Version>, new_way_shows: bool) -> Result<()> {
        let all = releases.clone();
        while releases.len() > 2 {
            let middle = releases.len() / 2;
            match self.shows(&releases[middle])? {
                None => drop(releases.remove(middle)),
                Some(shows) if shows == new_way_shows => releases.truncate(middle + 1),
                Some(_) => drop(releases.drain(..middle)),
            }
        }
        let (package, before, first) = (self.package, &releases[0], &releases[1]);
        let skipped: Vec<String> = all
            .iter()
            .skip_while(|release| *release != before)
            .skip(1)
            .take_while(|release| *release != first)
            .map(Version::to_string)
            .collect();
        let finding = &self.file.finding;
        let deed = format!(
            "{}: {} {}",
            finding.summary.trim_start_matches("now "),
            finding.call.operation,
            finding.class
        );
        let way = if new_way_shows { "that" } else { "that no longer" };
        self.report.page.paragraph(0, 2, format!("{package} {first} is the first release {way} {deed}"));
        self.report.page.line(0, format!("{package} {before} is the last that behaves the old way."));
        if !skipped.is_empty() {
            self.report.page.paragraph(
                0,
                2,
                format!(
                    "The change may have come earlier, in {}, which had to be stepped over.",
                    skipped.join(" or ")
                ),
            );
        }
        self.report.detail("crate", package);
        self.report.detail("first", first);
        self.report.detail("previous", before);
        self.report.detail("first_shows", new_way_shows);
        self.report.detail("stepped_over", skipped);
        Ok(())
    }

    fn first_usable<'v>(
        &mut self,
        releases: impl Iterator<Item = &'v Version>,
    ) -> Result<Option<(Version, bool)>> {
        let stored = &self.file.reproduction.subject;
        let library = stored
            .library(self.session, &self.file.finding.primitive)
            .ok()
            .filter(|_| stored.underneath.is_none());
        let is_covered = |release: &&Version| {
            library.as_ref().is_none_or(|library| {
                library.adapter(&self.file.finding.primitive, &stored.mode, release).is_ok()
            })
        };
        for release in releases.filter(is_covered).collect::<Vec<_>>() {
            if let Some(shows) = self.shows(release)? {
                return Ok(Some((release.clone(), shows)));
            }
        }
        Ok(None)
    }

    /// `None` for a release that has to be stepped over.
    fn shows(&mut self, release: &Version) -> Result<Option<bool>> {
        self.session.reporter.event(Event::Trying { release: &format!("{} {release}", self.package) });
        match self.attempt(release) {
            Ok(shows) => {
                self.report.comparisons += 1;
                Ok(Some(shows))
            }
            Err(error) if is_environmental(&error) => Err(error),
            Err(error) => {
                let cause = format!("{error:#}").lines().take(2).map(str::trim).collect::<Vec<_>>().join(" ");
                self.report.aside(format!("{} {release}", self.package), format!("stepped over: {cause}"));
                Ok(None)
            }
        }
    }

    fn attempt(&self, release: &Version) -> Result<bool> {
        let (stored, primitive) = (&self.file.reproduction.subject, &self.file.finding.primitive);
        let mut recipe = Recipe {
            origin: Origin::Release(release.clone()),
            source_settings: self.session.mirrors.clone(),
            ..Recipe::default()
        };
        let bare = self.session.workshop.inspect(self.package, &recipe)?;
        if self.file.finding.kind == Kind::BuildChange {
            return Ok(dissent_audit::build_change::retry(self.session, self.file, &recipe)?.is_some());
        }
        let library = stored.library(self.session, primitive)?;
        // Features come and go, so a release gets those of the finding's that it has.
        let offered = |features: &[String]| {
            features
                .iter()
                .filter(|feature| bare.package().offered_features.contains(*feature))
                .cloned()
                .collect()
        };
        if stored.underneath.is_some() {
            let pins = stored.recipe.pins.iter().filter(|pin| pin.package == self.package);
            let guest = Guest {
                package: bare.package(),
                features: pins.flat_map(|pin| -> Vec<String> { offered(&pin.features) }).collect(),
            };
            recipe = underneath::recipes(self.session, (&library, primitive), &[guest])?.swap_remove(0);
        } else {
            (recipe.features, recipe.lockfile) =
                (offered(&stored.recipe.features), stored.recipe.lockfile.clone());
        }
        Ok(self
            .retrial
            .on(Subject::resolve(self.session, &library, &stored.name(), primitive, recipe)?)?
            .is_some())
    }
}
