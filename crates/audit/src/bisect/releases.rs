//! Tries a finding on a published release of its crate.

use anyhow::Result;
use dissent_engine::finding_file::{FindingFile, Stored};
use dissent_engine::retrial::Retrial;
use dissent_engine::session::Session;
use dissent_engine::subject::{Subject, is_environmental};
use dissent_results::{Event, Finding, Report, Skip, Step, Unit, abridge};
use dissent_subjects::{Origin, Plan, Recipe};
use semver::Version;

use super::narrow::Trial;
use super::own_host;
use crate::powers;
use crate::underneath::{self, Guest};

pub struct Releases<'a> {
    session: &'a Session,
    file: &'a FindingFile,
    package: &'a str,
    retrial: Retrial<'a>,
    report: &'a mut Report,
}

impl<'a> Releases<'a> {
    pub fn new(
        session: &'a Session,
        file: &'a FindingFile,
        package: &'a str,
        report: &'a mut Report,
    ) -> Result<Self> {
        Ok(Releases { session, file, package, retrial: Retrial::new(session, file)?, report })
    }

    /// The finding, if it shows on this release.
    pub fn attempt(&mut self, release: &Version) -> Result<Option<Finding>> {
        self.session.reporter.event(Event::Trying { release: &format!("{} {release}", self.package) });
        let shown = self.retry(release)?;
        tracing::debug!(package = self.package, %release, shows = shown.is_some(), "tried a release");
        self.report.comparisons += 1;
        Ok(shown)
    }

    fn retry(&self, release: &Version) -> Result<Option<Finding>> {
        let (session, stored, primitive) =
            (self.session, &self.file.reproduction.subject, &self.file.finding.primitive);
        let mut recipe = Recipe {
            origin: Origin::Release(release.clone()),
            source_settings: session.mirrors.clone(),
            compilation: stored.recipe.compilation.clone(),
            ..Recipe::default()
        };
        let bare = session.workshop.inspect(self.package, &recipe)?;
        if self.file.finding.kind.is_of_source() {
            return powers::retry(session, self.file, &recipe);
        }
        let library = stored.library(session, primitive)?;
        if self.package == stored.package() {
            recipe.features = offered(&bare, &stored.recipe.features);
            recipe.lockfile.clone_from(&stored.recipe.lockfile);
        } else if stored.adapter.is_some() {
            return self.under_own_crate(&bare);
        } else {
            let guest = Guest { package: bare.package(), features: self.pinned_features(stored, &bare) };
            recipe = underneath::recipes(session, (&library, primitive), &[guest])?.swap_remove(0);
        }
        recipe.processor = stored.recipe.processor;
        self.retrial.on(Subject::resolve(session, &library, &stored.name(), primitive, recipe)?)
    }

    /// The user's crate has no releases to choose from. It is taken as on the new side, or else as on the
    /// old, whose code may suit an older release.
    fn under_own_crate(&self, bare: &Plan) -> Result<Option<Finding>> {
        let shown = self.under(&self.file.reproduction.subject, bare);
        match (&shown, &self.file.reproduction.baseline) {
            (Err(error), Some(old)) if !is_environmental(error) => self.under(old, bare),
            _ => shown,
        }
    }

    fn under(&self, host: &Stored, bare: &Plan) -> Result<Option<Finding>> {
        let scratch = self.session.workshop.cache.scratch()?;
        let (primitive, features) = (&self.file.finding.primitive, self.pinned_features(host, bare));
        self.retrial.on(own_host::resolve(self.session, host, primitive, bare, &features, scratch.path())?)
    }

    fn pinned_features(&self, host: &Stored, bare: &Plan) -> Vec<String> {
        let pins = host.recipe.pins.iter().filter(|pin| pin.package == self.package);
        pins.flat_map(|pin| offered(bare, &pin.features)).collect()
    }
}

impl Trial for Releases<'_> {
    fn covers(&self, release: &Version) -> bool {
        let (stored, primitive) = (&self.file.reproduction.subject, &self.file.finding.primitive);
        match stored.library(self.session, primitive) {
            Ok(library) if library.package == self.package => {
                library.adapter(primitive, &stored.mode, release).is_ok()
            }
            _ => true,
        }
    }

    fn shows(&mut self, release: &Version) -> Result<Option<bool>> {
        let unit = Unit::new(Step::Replay).package(self.package).part(release);
        self.report.ledger.plan(&unit);
        match self.attempt(release) {
            Ok(shown) => {
                self.report.ledger.ran(&unit, 1);
                Ok(Some(shown.is_some()))
            }
            Err(error) if is_environmental(&error) => Err(error),
            Err(error) => {
                let message = format!("{error:#}");
                let start: Vec<&str> = message.lines().take(2).map(str::trim).collect();
                self.report.ledger.skip(&unit, Skip::SteppedOver { error: abridge(&start.join(" ")) });
                Ok(None)
            }
        }
    }
}

/// Features come and go, so a release gets those of the finding's that it has.
fn offered(bare: &Plan, features: &[String]) -> Vec<String> {
    features.iter().filter(|feature| bare.package().offered_features.contains(*feature)).cloned().collect()
}
