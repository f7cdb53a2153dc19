//! What holds in one build, and so whether a condition does.

use std::collections::BTreeSet;

use crate::package::Package;
use crate::source::{Kind, Predicate};

/// A target, and the features that a crate has on it.
#[derive(Clone, Copy)]
pub struct Platform<'a> {
    /// The lines that `rustc --print cfg` prints.
    pub cfg: &'a [String],
    /// Those that are on.
    pub features: &'a BTreeSet<String>,
}

/// In this order, "and" is the least of its parts, and "or" the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    No,
    Maybe,
    Yes,
}

/// A platform, as one package sees it.
pub struct Settings<'a> {
    platform: Platform<'a>,
    /// The words of the build script, which may set a `cfg` of any such name.
    scripted: BTreeSet<&'a str>,
}

impl<'a> Settings<'a> {
    pub fn new(package: &'a Package, platform: Platform<'a>) -> Self {
        let mut scripted = BTreeSet::new();
        for source in package.script.code.values() {
            // A script also declares the names that only users set.
            let is_declaration = |text: &str| text.contains("rustc-check-cfg");
            for at in source.all().filter(|&at| matches!(source.tokens[at].kind, Kind::Word | Kind::Literal))
            {
                let text = Some(source.spelling(at)).filter(|text| !is_declaration(text));
                scripted
                    .extend(text.unwrap_or_default().split(|it: char| !it.is_alphanumeric() && it != '_'));
            }
        }
        Settings { platform, scripted }
    }

    pub fn has_no_system(&self) -> bool {
        self.setting("target_os", Some("none")) == Truth::Yes
    }

    pub fn holds(&self, predicate: &Predicate) -> Truth {
        match predicate {
            Predicate::Setting { name, value } => self.setting(name, value.as_deref()),
            Predicate::All(parts) => parts.iter().map(|part| self.holds(part)).min().unwrap_or(Truth::Yes),
            Predicate::Any(parts) => parts.iter().map(|part| self.holds(part)).max().unwrap_or(Truth::No),
            Predicate::Not(inner) => match self.holds(inner) {
                Truth::No => Truth::Yes,
                Truth::Maybe => Truth::Maybe,
                Truth::Yes => Truth::No,
            },
            Predicate::Open => Truth::Maybe,
        }
    }

    fn setting(&self, name: &str, value: Option<&str>) -> Truth {
        let is_set = match value {
            Some(feature) if name == "feature" => self.platform.features.contains(feature),
            Some(value) => self.platform.cfg.contains(&format!("{name}=\"{value}\"")),
            None => self.platform.cfg.iter().any(|line| line == name),
        };
        let is_the_compilers = name.starts_with("target_")
            || ["feature", "unix", "windows", "miri", "test", "debug_assertions", "panic"].contains(&name);
        match is_set {
            true => Truth::Yes,
            false if !is_the_compilers && self.scripted.contains(name) => Truth::Maybe,
            false => Truth::No,
        }
    }
}
