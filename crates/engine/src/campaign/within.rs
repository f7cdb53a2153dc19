//! A short search with only some of a harness's functions, to learn what a caller of just those can meet.

use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;
use dissent_oracles::{Case, Generator};
use dissent_subjects::Flavour;

use super::programs::Aim;
use super::run::Campaign;
use super::search::{News, Search};

/// It starts from all that the whole search has learnt of these functions.
const TIME: Duration = Duration::from_secs(2);

pub struct Within {
    /// Those that reached something new.
    pub programs: Vec<Case>,
    /// Those on which the sides differed.
    pub differing: Vec<Case>,
}

impl Campaign<'_> {
    /// `is_allowed` is by function. `None` if the search didn't end well.
    pub fn search_within(&self, is_allowed: &[bool], aim: &Aim) -> Result<Option<Within>> {
        let keeps_within = |case: &Case| {
            self.lineup.program(case).is_some_and(|it| it.steps.iter().all(|step| is_allowed[step.function]))
        };
        let inputs = self.programs().into_iter().filter(keeps_within).map(|case| Generator::spell(&case));
        let corpus = self.corpus.apart(self.lineup, inputs)?;
        let hazards = Mutex::new(self.hazards.lock().expect("no job panics").with_only(is_allowed));
        let search = Search {
            folders: (corpus.root().to_owned(), corpus.folder()),
            guide: Some(aim.guide()),
            aim: Some(aim),
            jobs: self.budget.jobs,
            time: self.budget.time.map(|time| time.min(TIME)),
            hazards: &hazards,
            ..self.search(Flavour::Guided)
        };
        let mut differing = Vec::new();
        let searched = search.run(|news| {
            if let News::Lead(lead) = news {
                differing.extend(lead.is_new.then_some(lead.case));
            }
            Ok(())
        })?;
        Ok(searched.mishaps.is_empty().then(|| Within { programs: corpus.programs(self.lineup), differing }))
    }
}
