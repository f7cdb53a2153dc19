//! The search among releases, apart from how one is tried.

use anyhow::Result;
use semver::Version;

pub trait Trial {
    /// Whether an adapter covers the release, so that it is worth trying as an end of the range.
    fn covers(&self, release: &Version) -> bool;

    /// `None` for a release that has to be stepped over.
    fn shows(&mut self, release: &Version) -> Result<Option<bool>>;
}

#[derive(Debug, PartialEq)]
pub enum Trace {
    Change {
        previous: Version,
        first: Version,
        first_shows: bool,
        stepped_over: Vec<Version>,
    },
    /// The finding shows on the oldest release that can be tried, and on the newest.
    Throughout {
        oldest: Version,
        newest: Version,
    },
}

/// `releases` are in order. The finding shows on `new`, and not on `old`.
pub fn trace(
    releases: &[Version],
    old: Option<&Version>,
    new: &Version,
    trial: &mut impl Trial,
) -> Result<Trace> {
    if let Some(old) = old {
        return narrow(between(releases, old, new), true, trial);
    }
    // With no old side, look for where the fault came in, or else for where it went.
    let oldest = match first_usable(releases.iter().filter(|release| *release < new), trial)? {
        Some((oldest, false)) => return narrow(between(releases, oldest, new), true, trial),
        Some((oldest, true)) => oldest,
        None => new,
    };
    let newest = match first_usable(releases.iter().rev().filter(|release| *release > new), trial)? {
        Some((newest, false)) => return narrow(between(releases, new, newest), false, trial),
        Some((newest, true)) => newest,
        None => new,
    };
    Ok(Trace::Throughout { oldest: oldest.clone(), newest: newest.clone() })
}

/// With both ends. It runs backwards for a downgrade.
fn between(releases: &[Version], from: &Version, to: &Version) -> Vec<Version> {
    let inner = releases.iter().filter(|release| from.min(to) < *release && *release < from.max(to));
    let mut inner: Vec<Version> = inner.cloned().collect();
    if from > to {
        inner.reverse();
    }
    [vec![from.clone()], inner, vec![to.clone()]].concat()
}

/// The last of `all` behaves the new way, which is to show the finding or not, and the first doesn't.
fn narrow(all: Vec<Version>, new_way_shows: bool, trial: &mut impl Trial) -> Result<Trace> {
    let mut left: Vec<usize> = (0..all.len()).collect();
    while left.len() > 2 {
        let middle = left.len() / 2;
        match trial.shows(&all[left[middle]])? {
            None => drop(left.remove(middle)),
            Some(shows) if shows == new_way_shows => left.truncate(middle + 1),
            Some(_) => drop(left.drain(..middle)),
        }
    }
    Ok(Trace::Change {
        previous: all[left[0]].clone(),
        first: all[left[1]].clone(),
        first_shows: new_way_shows,
        stepped_over: all[left[0] + 1..left[1]].to_vec(),
    })
}

fn first_usable<'a>(
    releases: impl Iterator<Item = &'a Version>,
    trial: &mut impl Trial,
) -> Result<Option<(&'a Version, bool)>> {
    for release in releases {
        if trial.covers(release)
            && let Some(shows) = trial.shows(release)?
        {
            return Ok(Some((release, shows)));
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A letter for each release: `x` shows the finding, `.` doesn't, `?` doesn't build, `-` has no adapter.
    struct Fake(&'static str);

    impl Trial for Fake {
        fn covers(&self, release: &Version) -> bool {
            self.0.as_bytes()[release.minor as usize] != b'-'
        }

        fn shows(&mut self, release: &Version) -> Result<Option<bool>> {
            assert!(self.covers(release));
            let letter = self.0.as_bytes()[release.minor as usize];
            Ok((letter != b'?').then_some(letter == b'x'))
        }
    }

    fn release(at: u64) -> Version {
        Version::new(1, at, 0)
    }

    fn traced(letters: &'static str, old: Option<u64>, new: u64) -> Trace {
        let releases: Vec<Version> = (0..letters.len() as u64).map(release).collect();
        trace(&releases, old.map(release).as_ref(), &release(new), &mut Fake(letters)).unwrap()
    }

    fn change(previous: u64, first: u64, first_shows: bool, stepped_over: &[u64]) -> Trace {
        let stepped_over = stepped_over.iter().copied().map(release).collect();
        Trace::Change { previous: release(previous), first: release(first), first_shows, stepped_over }
    }

    #[test]
    fn the_first_release_of_the_new_way_is_named_in_an_upgrade_and_in_a_downgrade() {
        assert_eq!(traced(".xxxxxx", Some(0), 6), change(0, 1, true, &[]));
        assert_eq!(traced("......x", Some(0), 6), change(5, 6, true, &[]));
        assert_eq!(traced("xxx....", Some(6), 0), change(3, 2, true, &[]));
    }

    #[test]
    fn a_release_that_does_not_build_is_named_only_if_the_change_may_lie_in_it() {
        assert_eq!(traced("..??xxx", Some(0), 6), change(1, 4, true, &[2, 3]));
        assert_eq!(traced("...?.xx", Some(0), 6), change(4, 5, true, &[]));
    }

    #[test]
    fn with_no_old_side_a_fault_is_traced_to_where_it_came_or_went() {
        assert_eq!(traced("-?..xxx", None, 5), change(3, 4, true, &[]));
        assert_eq!(traced("xxxx..-", None, 1), change(3, 4, false, &[]));
        assert_eq!(traced("?xxxx-", None, 2), Trace::Throughout { oldest: release(1), newest: release(4) });
    }
}
