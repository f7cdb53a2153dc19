//! How a project compiles its crates for release: the toolchain, the profile and the flags. Finding files store it.

use std::collections::BTreeMap;

use semver::Version;
use serde::{Deserialize, Serialize};
use toml::Value;

use crate::rustflags;

const PROFILE_KEYS: [&str; 5] = ["opt-level", "debug-assertions", "overflow-checks", "codegen-units", "lto"];
/// What Cargo's release profile has unless it is told otherwise.
const DEFAULTS: [&str; 4] = ["-Copt-level=3", "-Cdebug-assertions=off", "-Ccodegen-units=16", "-Clto=off"];
const CHECKS_OFF: &str = "-Coverflow-checks=off";
const ASSERTIONS_ON: &str = "-Cdebug-assertions=on";
/// The override for every crate outside the workspace.
const DEPENDENCIES: &str = "*";

/// The default is Cargo's release profile, on the default toolchain.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Compilation {
    /// Its name to rustup.
    pub toolchain: Option<String>,
    pub rustflags: Vec<String>,
    /// The profile, as flags.
    profile: Vec<String>,
    /// The same for the packages that a spec names.
    overrides: BTreeMap<String, Vec<String>>,
    /// The workspace's own crates, where an override sets them apart.
    members: Vec<String>,
}

impl Compilation {
    pub fn with_toolchain(name: &str) -> Self {
        Compilation { toolchain: Some(name.to_owned()), ..Compilation::default() }
    }

    pub fn is_default(&self) -> bool {
        *self == Compilation::default()
    }

    /// Lays a `[profile.release]` over those before it.
    pub fn add_profile(&mut self, profile: &Value) {
        self.profile.extend(as_flags(profile));
        for (spec, settings) in profile.get("package").and_then(Value::as_table).into_iter().flatten() {
            self.overrides.entry(spec.clone()).or_default().extend(as_flags(settings));
        }
    }

    /// The variables that lie over every profile.
    pub fn add_profile_variables(&mut self) {
        for key in PROFILE_KEYS {
            let name = format!("CARGO_PROFILE_RELEASE_{}", key.to_uppercase().replace('-', "_"));
            self.profile.extend(std::env::var(name).map(|value| format!("-C{key}={value}")));
        }
    }

    pub fn set_members(&mut self, members: Vec<String>) {
        if self.overrides.contains_key(DEPENDENCIES) {
            self.members = members;
        }
    }

    /// The flags for one of the project's own crates that no override names.
    pub fn common_flags(&self) -> Vec<String> {
        self.settle(self.profile.clone())
    }

    /// The flags by which this crate's build differs from the default one.
    pub fn flags_for(&self, name: &str, version: &Version) -> Vec<String> {
        let mut profile = self.profile.clone();
        if !self.members.iter().any(|member| member == name) {
            profile.extend(self.overrides.get(DEPENDENCIES).into_iter().flatten().cloned());
        }
        profile.extend(self.overrides_of(name, version));
        self.settle(profile)
    }

    /// What the profile sets for this crate by name.
    pub fn overrides_of(&self, name: &str, version: &Version) -> Vec<String> {
        let is_named = |spec: &str| match spec.split_once(['@', ':']) {
            Some((own, series)) => own == name && format!("{version}.").starts_with(&format!("{series}.")),
            None => spec == name,
        };
        self.overrides
            .iter()
            .filter(|(spec, _)| is_named(spec))
            .flat_map(|(_, flags)| flags.clone())
            .collect()
    }

    /// The same, without the flags that name this machine's processor or its extensions.
    pub(crate) fn portable(&self) -> Self {
        let mut rustflags = rustflags::sort(&self.rustflags).used;
        rustflags.retain(|flag| !["target-cpu", "target-feature"].contains(&rustflags::key(flag)));
        Compilation { rustflags, ..self.clone() }
    }

    pub(crate) fn cfg_flags(&self) -> Vec<String> {
        rustflags::sort(&self.rustflags)
            .used
            .into_iter()
            .filter(|flag| rustflags::bears_on_cfg(flag))
            .collect()
    }

    /// Keeps the last of each option, unless it is the default.
    fn settle(&self, profile: Vec<String>) -> Vec<String> {
        let mut all = rustflags::sort(&profile).used;
        // The compiler turns on overflow checks with debug assertions, and a profile doesn't.
        if all.iter().any(|flag| flag == ASSERTIONS_ON) {
            all.insert(0, CHECKS_OFF.to_owned());
        }
        all.extend(rustflags::sort(&self.rustflags).used);
        let mut flags: Vec<String> = Vec::new();
        for flag in all {
            let key = rustflags::key(&flag);
            flags
                .retain(|earlier| ["cfg", "target-feature"].contains(&key) || rustflags::key(earlier) != key);
            flags.push(flag);
        }
        let has_assertions = flags.iter().any(|flag| flag == ASSERTIONS_ON);
        flags.retain(|flag| !DEFAULTS.contains(&flag.as_str()) && (has_assertions || flag != CHECKS_OFF));
        flags
    }
}

fn as_flags(profile: &Value) -> Vec<String> {
    let flag = |key: &&str| {
        let value = profile.get(key)?;
        Some(format!("-C{key}={}", value.as_str().map_or_else(|| value.to_string(), str::to_owned)))
    };
    PROFILE_KEYS.iter().filter_map(flag).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flags(profile: &str, name: &str) -> String {
        let mut compilation = Compilation::default();
        compilation.add_profile(&profile.parse::<toml::Table>().unwrap().into());
        compilation.set_members(vec!["app".to_owned()]);
        compilation.flags_for(name, &Version::new(1, 20, 3)).join(" ")
    }

    #[test]
    fn the_nearest_override_wins() {
        let profile = "opt-level = 's'
            package = { '*'.opt-level = 1, a.opt-level = 3, 'b@1.20'.opt-level = 0, 'c:1.2'.opt-level = 0 }";
        let levels = ["app", "other", "a", "b", "c"].map(|name| flags(profile, name));
        assert_eq!(levels, ["-Copt-level=s", "-Copt-level=1", "", "-Copt-level=0", "-Copt-level=1"]);
    }

    #[test]
    fn defaults_and_what_leaves_the_code_alone_are_no_flags() {
        assert_eq!(
            flags("opt-level = 3\nlto = false\noverflow-checks = false\nstrip = true\ndebug = 1", "a"),
            ""
        );
        assert_eq!(flags("debug-assertions = true", "a"), "-Coverflow-checks=off -Cdebug-assertions=on");
    }

    #[test]
    fn a_stored_flag_is_vetted_like_any_other() {
        let stored: Compilation =
            toml::from_str("profile = ['-Clinker=x']\nrustflags = ['-Zy', '--cfg=z']").unwrap();
        assert_eq!(stored.common_flags(), ["--cfg=z"]);
    }
}
