//! Execution counts by place in the source.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// Execution counts for the source of one crate. The default is empty, as a start for merging.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Coverage {
    /// By path relative to the crate. Counts are summed over instantiations, profiles and builds.
    files: BTreeMap<Arc<str>, Counted>,
}

impl Coverage {
    /// Adds the coverage of another run, or of another build of the same sources.
    pub fn merge(&mut self, other: Coverage) {
        for (file, counted) in other.files {
            for (region, count) in counted.regions {
                self.add(&file, region, count);
            }
            for (place, times) in counted.stops {
                self.add_stop(&file, place, times);
            }
        }
    }

    /// Whether any of the crate's own code ran. That includes its generic and inline functions, and
    /// functions that its macros define, wherever they were instantiated.
    pub fn ran(&self) -> bool {
        self.files.values().any(Counted::ran)
    }

    /// Whether the library holds no function of the crate. Then `ran` can't tell: the crate may be
    /// unused, or consist of constants and of macros that expand to expressions.
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub(crate) fn of(&self, file: &str) -> Option<&Counted> {
        self.files.get(file)
    }

    pub(super) fn add(&mut self, file: &Arc<str>, region: Region, count: u64) {
        let sum = self.files.entry(file.clone()).or_default().regions.entry(region).or_default();
        *sum = sum.saturating_add(count);
    }

    pub(super) fn add_stop(&mut self, file: &Arc<str>, place: (u64, u64), times: u64) {
        if let Some(counted) = self.files.get_mut(file) {
            let sum = counted.stops.entry(place).or_default();
            *sum = sum.saturating_add(times);
        }
    }
}

/// The coverage of one file.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Counted {
    /// The count at a place is the sum over the regions that contain it.
    pub regions: BTreeMap<Region, u64>,
    pub stops: Stops,
}

/// How often a call was left unfinished at each line and column.
pub(crate) type Stops = BTreeMap<(u64, u64), u64>;

impl Counted {
    pub fn ran(&self) -> bool {
        self.regions.values().any(|&count| count > 0)
    }
}

/// From one line and byte column up to another, all counted from one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Region {
    pub start: (u64, u64),
    pub end: (u64, u64),
}
