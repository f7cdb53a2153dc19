//! Runs calls on one subject's reach build, and reads each changed crate's coverage from the profile.

use anyhow::{Context, Result};
use dissent_engine::campaign::{Calls, Lineup};
use dissent_source::{Coverage, CoverageMap};
use dissent_subjects::{Flavour, Package};

pub struct Maps {
    subject: usize,
    /// For each package. Absent where it was passed over, or isn't linked in.
    maps: Vec<Option<CoverageMap>>,
}

impl Maps {
    pub fn read(lineup: &Lineup, subject: usize, packages: &[Option<&Package>]) -> Result<Maps> {
        let side = Some(&lineup.subjects[subject]).filter(|side| side.has(Flavour::Reach));
        let side = side.context("there is no build for line coverage")?;
        let artifact = side.artifact(Flavour::Reach);
        let library = std::fs::read(artifact.library())?;
        let mut maps = Vec::new();
        for package in packages {
            let linked = package
                .and_then(|package| side.plan.linked(&package.name).find(|it| it.version == package.version));
            maps.push(match linked {
                Some(linked) => Some(CoverageMap::read(&library, &artifact.compiled_in(linked)?)?),
                None => None,
            });
        }
        Ok(Maps { subject, maps })
    }

    /// For each package.
    pub fn coverage(&self, lineup: &Lineup, calls: Calls) -> Result<Vec<Option<Coverage>>> {
        let profile = lineup.trace(self.subject, calls)?;
        let read = self.maps.iter().map(|map| map.as_ref().map(|map| map.coverage(&profile)).transpose());
        Ok(read.collect::<Result<_, _>>()?)
    }
}
