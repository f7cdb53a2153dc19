//! The features to turn on in `audit CRATE`, for changed code that the default ones leave out.
//!
//! They are a second job, since a feature can as well replace the code that most users run.

use std::collections::BTreeSet;
use std::fs;

use dissent_subjects::Package;
use toml::{Table, Value};

/// A feature with one of these in its name is for a nightly compiler, or for the crate's own development.
const UNWANTED: [&str; 15] = [
    "arbitrary",
    "quickcheck",
    "nightly",
    "unstable",
    "rustc",
    "bench",
    "doc",
    "fuzz",
    "test",
    "internal",
    "debug",
    "no_std",
    "no-std",
    // It proves its point by leaving a symbol undefined, so a build that can panic doesn't load.
    "no-panic",
    "no_panic",
];
/// Of those that the diff names, as each is a build.
const MOST_TRIED_ALONE: usize = 2;

/// Sets of features that both releases have, to be tried in turn until one builds.
pub fn wider_features([old, new]: [&Package; 2], changed_files: &BTreeSet<&str>) -> Vec<Vec<String>> {
    let read = |file: &str| fs::read_to_string(new.folder.join(file)).unwrap_or_default();
    let manifest: Table = read("Cargo.toml").parse().unwrap_or_default();
    let (root, changed): (String, String) =
        (read("src/lib.rs"), changed_files.iter().map(|file| read(file)).collect());
    let is_usable = |feature: &&String| {
        !new.features.contains(*feature)
            && !feature.starts_with('_')
            && reaches_only(&manifest, feature, &|it| is_stable(it, &root), 8)
    };
    let usable: Vec<&String> =
        old.offered_features.intersection(&new.offered_features).filter(is_usable).collect();
    let is_named = |feature: &String| {
        let module = feature.replace('-', "_");
        let is_its_module = |file: &&str| file.trim_end_matches(".rs").split('/').any(|part| part == module);
        changed.contains(&format!("feature = \"{feature}\"")) || changed_files.iter().any(is_its_module)
    };
    let named: Vec<String> = usable.iter().copied().filter(|it| is_named(it)).cloned().collect();
    // Another dependency may take minutes to build, so it comes only where the diff asks for it.
    let is_free = |feature: &String| reaches_only(&manifest, feature, &|it| !is_dependency(&manifest, it), 8);
    let free: Vec<String> = usable.iter().copied().filter(|it| is_free(it)).cloned().collect();
    let all: Vec<String> =
        BTreeSet::from_iter(free.iter().chain(named.iter().take(4))).into_iter().cloned().collect();
    let mut sets = vec![all, free, named.iter().take(4).cloned().collect()];
    sets.extend(named.iter().take(MOST_TRIED_ALONE).map(|feature| vec![feature.clone()]));
    let mut seen = BTreeSet::new();
    sets.retain(|set| !set.is_empty() && seen.insert(set.clone()));
    sets
}

/// Whether `is_fine` holds for the feature and all that it turns on.
fn reaches_only(manifest: &Table, feature: &str, is_fine: &dyn Fn(&str) -> bool, depth: u32) -> bool {
    let listed = manifest.get("features").and_then(|features| features.get(feature)?.as_array());
    let mut implied = listed.into_iter().flatten().filter_map(Value::as_str);
    is_fine(feature) && (depth == 0 || implied.all(|it| reaches_only(manifest, it, is_fine, depth - 1)))
}

/// An entry of a feature's list that turns an optional dependency on.
fn is_dependency(manifest: &Table, entry: &str) -> bool {
    let name = entry.split('/').next().unwrap_or(entry);
    let is_optional = || manifest.get("dependencies")?.get(name)?.get("optional")?.as_bool();
    let is_feature = manifest.get("features").is_some_and(|features| features.get(entry).is_some());
    entry.starts_with("dep:")
        || is_optional() == Some(true) && !is_feature
        || (!is_feature && !entry.contains('/'))
}

/// `root` is the crate's first file, where it asks for the compiler's unstable features.
fn is_stable(feature: &str, root: &str) -> bool {
    let asks = |attribute: &str| {
        let attribute = attribute.split(']').next().unwrap_or_default();
        attribute.contains(&format!("\"{feature}\"")) && attribute.contains("feature(")
    };
    !UNWANTED.iter().any(|word| feature.contains(word)) && !root.split("#![cfg_attr(").skip(1).any(asks)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::changes::tests::graph;

    #[test]
    fn free_features_come_first_and_a_dependency_only_where_the_diff_names_it() {
        let folder = tempfile::tempdir().unwrap();
        let manifest = "[dependencies]\nbig = { optional = true }\nsmall = { optional = true }\n[features]\nreal = []\n\
                        std = ['small?/std']\nfast = []\nfull = ['fast']\nhuge = ['dep:big']\nnightly = []\nonly-old = []\n";
        let root = "#![cfg_attr(feature = \"fast\", feature(portable_simd))]\n";
        fs::create_dir(folder.path().join("src")).unwrap();
        for (file, text) in [("Cargo.toml", manifest), ("src/lib.rs", root), ("src/small.rs", "")] {
            fs::write(folder.path().join(file), text).unwrap();
        }
        let mut new = graph(&[("it", "1.0.0", &[])]).packages.remove(0);
        new.folder = folder.path().to_owned();
        new.offered_features =
            ["real", "std", "fast", "full", "huge", "nightly", "small"].map(String::from).into();
        let mut old = new.clone();
        old.offered_features.insert("only-old".to_owned());
        let sets = wider_features([&old, &new], &["src/small.rs"].into());
        assert_eq!(sets, [&["real", "small", "std"][..], &["real", "std"], &["small"]]);
    }
}
