//! Which of a project's libraries are to be run, to test the crates that changed under them.

use std::cmp::Reverse;

use dissent_subjects::{DEFAULT_MODE, Library};

use crate::changes::{Changes, Pair};

/// A library in the project, on one primitive.
pub struct Placement<'a> {
    pub library: &'a Library,
    pub primitive: &'a str,
    /// The library's own package.
    pub host: Pair,
    /// The changed crates that are linked in with it, itself included.
    pub watched: Vec<Pair>,
    pub audited: Pair,
    pub is_incidental: bool,
}

/// `differing` are the changed crates whose code isn't the same.
pub fn place<'a>(
    changes: &Changes,
    differing: &[Pair],
    libraries: &'a [Library],
    required: &[String],
) -> Vec<Placement<'a>> {
    let is_wanted = |pair: Pair| is_wanted(&changes.packages(pair).1.name, libraries, required);
    let (mut placements, mut incidental) = (Vec::new(), Vec::new());
    for &host in &changes.pairs {
        let (old, new) = changes.packages(host);
        for library in libraries.iter().filter(|library| library.package == new.name) {
            let mut watched = changes.changed_within(host);
            watched.retain(|pair| differing.contains(pair));
            let Some(&audited) = watched.iter().max_by_key(|&&pair| (pair == host, is_wanted(pair))) else {
                continue;
            };
            let is_incidental = library.is_built_in && audited != host && !is_wanted(audited);
            let primitives = library.primitives_in(&[&old.version, &new.version]);
            let placement = |primitive| Placement {
                library,
                primitive,
                host,
                watched: watched.clone(),
                audited,
                is_incidental,
            };
            if !is_incidental {
                placements.extend(primitives.into_iter().map(placement));
            } else if !library.heavy {
                let is_covered =
                    |primitive: &&str| library.adapter(primitive, DEFAULT_MODE, &new.version).is_ok();
                incidental.extend(primitives.into_iter().find(is_covered).map(placement));
            }
        }
    }
    // A crate such as libc lies under most libraries, and one primitive of one of them is enough for it.
    incidental.sort_by_key(|it| (it.library.traits.shares_build, Reverse(it.watched.len())));
    for placement in incidental {
        if !placement.watched.iter().all(|&pair| is_watched(pair, &placements)) {
            placements.push(placement);
        }
    }
    placements
}

pub fn is_watched(pair: Pair, placements: &[Placement]) -> bool {
    placements.iter().any(|placement| placement.watched.contains(&pair))
}

/// We can test this crate, or the user says that we must.
pub fn is_wanted(name: &str, libraries: &[Library], required: &[String]) -> bool {
    let covers =
        |library: &Library| library.package == name || library.underneath.iter().any(|under| under == name);
    libraries.iter().any(covers) || required.iter().any(|required| required == name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::changes::tests::graph;

    /// `app` depends on hex, bs58 and `plain`, and both libraries on `inner`. The versions are in that order.
    fn placed(old: [&str; 4], new: [&str; 4], same_code: &str, required: &[String]) -> Vec<String> {
        let [old, new] = [old, new].map(|[hex, bs58, plain, inner]| {
            graph(&[
                ("app", "1.0.0", &[1, 2, 3]),
                ("hex", hex, &[4]),
                ("bs58", bs58, &[4]),
                ("plain", plain, &[]),
                ("inner", inner, &[]),
            ])
        });
        let changes = Changes::between((&old, &[0]), (&new, &[0]), |_, _| false);
        let name = |pair: &Pair| changes.packages(*pair).1.name.as_str();
        let differing: Vec<Pair> =
            changes.changed.iter().copied().filter(|pair| name(pair) != same_code).collect();
        let mut lines: Vec<String> = Vec::new();
        for it in place(&changes, &differing, Library::built_in(), required) {
            let watched: Vec<&str> = it.watched.iter().map(name).collect();
            lines.push(format!(
                "{}{}: {}",
                it.library.name,
                if it.is_incidental { "?" } else { "" },
                watched.join(" ")
            ));
        }
        lines.dedup();
        lines
    }

    const OLD: [&str; 4] = ["0.4.2", "0.5.0", "1.0.0", "1.0.0"];

    #[test]
    fn a_bumped_library_watches_what_changed_under_it() {
        assert_eq!(placed(OLD, ["0.4.3", "0.5.0", "1.0.1", "1.0.1"], "", &[]), ["hex: hex inner"]);
    }

    #[test]
    fn the_same_code_and_a_crate_under_no_library_get_no_job() {
        assert_eq!(placed(OLD, ["0.4.3", "0.5.0", "1.0.1", "1.0.0"], "hex", &[]), [""; 0]);
    }

    #[test]
    fn one_library_is_enough_for_a_crate_underneath_unless_it_is_required() {
        let new = ["0.4.2", "0.5.0", "1.0.0", "1.0.1"];
        assert_eq!(placed(OLD, new, "", &[]), ["hex?: inner"]);
        assert_eq!(placed(OLD, new, "", &["inner".to_owned()]), ["hex: inner", "bs58: inner"]);
    }

    #[test]
    fn an_unchanged_library_that_no_adapter_covers_is_passed_over() {
        let [old, new] = ["1.0.0", "1.0.1"].map(|inner| ["0.0.1", "0.5.0", "1.0.0", inner]);
        assert_eq!(placed(old, new, "", &[]), ["bs58?: inner"]);
    }
}
