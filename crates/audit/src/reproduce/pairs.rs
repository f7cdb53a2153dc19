//! Chooses the releases between which an advisory's fix lies.

use dissent_subjects::lockfile::compatible;
use semver::Version;

/// How far the wider pair goes back.
const MOST_RELEASES_BACK: usize = 3;

/// Each is an older release and a newer one.
#[derive(Debug)]
pub struct Pairs {
    /// The last affected release and the first fixed one.
    pub usual: [Version; 2],
    /// Where the advisory's functions stop being affected, if that is before the crate does.
    pub of_functions: Option<[Version; 2]>,
    /// From earlier in the same series, since a fix can be older than the database says.
    pub wider: Option<[Version; 2]>,
}

impl Pairs {
    /// `None` if no affected release is followed by a fixed one.
    pub fn choose(
        releases: &[Version],
        affects: impl Fn(&Version) -> bool,
        has_faulty_function: impl Fn(&Version) -> bool,
    ) -> Option<Pairs> {
        let mut sorted = releases.to_vec();
        sorted.sort();
        let usual = step_out(&sorted, &affects)?;
        let [last, fixed] = &usual;
        let of_functions = step_out(&sorted, |it| affects(it) && has_faulty_function(it));
        let before = sorted.iter().rev().filter(|it| *it < last);
        let earliest =
            before.take_while(|it| affects(it) && compatible(it, last)).take(MOST_RELEASES_BACK).last();
        Some(Pairs {
            of_functions: of_functions.filter(|[_, mended]| affects(mended)),
            wider: earliest.map(|it| [it.clone(), fixed.clone()]),
            usual,
        })
    }
}

/// The last affected release and the one after it. Of several fixes, the latest that needs no new major version.
fn step_out(sorted: &[Version], affects: impl Fn(&Version) -> bool) -> Option<[Version; 2]> {
    let fixes = sorted.windows(2).filter(|pair| affects(&pair[0]) && !affects(&pair[1]));
    let best = fixes.max_by_key(|pair| (pair[0].pre.is_empty(), compatible(&pair[0], &pair[1])))?;
    Some([best[0].clone(), best[1].clone()])
}

#[cfg(test)]
mod tests {
    use super::*;

    const RELEASES: &str = "0.9.0 1.0.0 1.0.1 1.0.2 1.0.3 1.0.4 1.0.5 2.0.0 3.0.0";

    fn choose(affected: &str, functions: &str) -> Option<Pairs> {
        let releases: Vec<Version> = RELEASES.split(' ').map(|it| it.parse().unwrap()).collect();
        let is_in = |list: &str, version: &Version| list.contains(&version.to_string());
        Pairs::choose(&releases, |it| is_in(affected, it), |it| is_in(functions, it))
    }

    fn text([old, new]: [Version; 2]) -> String {
        format!("{old} {new}")
    }

    #[test]
    fn the_fix_is_the_smallest_step_out_of_the_affected_releases() {
        assert_eq!(text(choose("1.0.0 1.0.1 2.0.0", "").unwrap().usual), "1.0.1 1.0.2");
        assert_eq!(text(choose("2.0.0", "").unwrap().usual), "2.0.0 3.0.0");
        assert!(choose("2.0.0 3.0.0", "").is_none());
    }

    #[test]
    fn functions_have_a_pair_of_their_own_only_if_they_were_mended_first() {
        let of_functions = |functions| choose("1.0.0 1.0.1 1.0.2", functions).unwrap().of_functions.map(text);
        assert_eq!(of_functions("1.0.0").unwrap(), "1.0.0 1.0.1");
        assert_eq!([of_functions(RELEASES), of_functions("")], [None, None]);
    }

    #[test]
    fn the_wider_pair_stays_within_the_affected_series() {
        let wider = |affected| choose(affected, "").unwrap().wider.map(text);
        assert_eq!(wider("1.0.0 1.0.1 1.0.2 1.0.3 1.0.4").unwrap(), "1.0.1 1.0.5");
        assert_eq!(wider("0.9.0 1.0.0 1.0.1").unwrap(), "1.0.0 1.0.2");
        assert_eq!(wider("1.0.3"), None);
    }
}
