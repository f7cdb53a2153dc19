//! Which of a workspace's packages and features are built, as Cargo's own options choose them.

use cargo_metadata::{Metadata, Package};
use serde::Serialize;

/// The default is the whole workspace, with its default features.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Selection {
    pub packages: Vec<String>,
    /// Each is selected too, if the workspace has it.
    pub optional_packages: Vec<String>,
    pub features: Vec<String>,
    /// Each is turned on if the workspace has it.
    pub optional_features: Vec<String>,
    /// The same, if its package is one of the workspace's own.
    pub adapters_features: Vec<MemberFeature>,
    pub all_features: bool,
    pub no_default_features: bool,
    /// It was written for another revision, so it may name what this one lacks.
    pub is_lenient: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MemberFeature {
    pub package: String,
    pub feature: String,
}

impl Selection {
    /// Lays the command line's options over a file's.
    pub fn overlay(&mut self, options: &Selection) {
        if !options.packages.is_empty() {
            self.packages.clone_from(&options.packages);
            self.optional_packages.clear();
        }
        self.features.extend(options.features.iter().cloned());
        self.all_features |= options.all_features;
        self.no_default_features |= options.no_default_features;
    }

    /// Takes in all that `other` selects.
    pub fn widen(&mut self, other: &Selection) {
        if other.packages.is_empty() {
            self.packages.clear();
        } else if !self.packages.is_empty() {
            let more = other.packages.iter().filter(|name| !self.packages.contains(name));
            self.optional_packages = more.cloned().collect();
        }
        self.optional_features.extend(other.features.iter().chain(&other.optional_features).cloned());
        self.adapters_features.extend(other.adapters_features.iter().cloned());
        self.all_features |= other.all_features;
        self.no_default_features &= other.no_default_features;
    }

    pub(crate) fn names_anything(&self) -> bool {
        [&self.packages, &self.features, &self.optional_features].iter().any(|names| !names.is_empty())
            || !self.adapters_features.is_empty()
    }

    /// Without what the workspace lacks and may lack. `workspace` describes its members.
    pub(crate) fn fitted_to(&self, workspace: &Metadata) -> Selection {
        let mut fitted = self.clone();
        let is_member = |name: &String| workspace.packages.iter().any(|it| it.name.as_str() == name);
        if !self.packages.is_empty() {
            fitted.packages.extend(self.optional_packages.iter().filter(|name| is_member(name)).cloned());
        }
        if self.is_lenient {
            fitted.packages.retain(is_member);
            fitted.optional_features.append(&mut fitted.features);
        }
        for MemberFeature { package, feature } in &self.adapters_features {
            fitted.optional_features.extend(is_member(package).then(|| format!("{package}/{feature}")));
        }
        let is_selected = |it: &&Package| fitted.packages.is_empty() || fitted.packages.contains(&it.name);
        let members: Vec<&Package> = workspace.packages.iter().filter(is_selected).collect();
        let root = workspace.root_package().map(|root| root.name.as_str());
        for name in std::mem::take(&mut fitted.optional_features) {
            let (owner, feature) = name.split_once('/').unwrap_or(("", &name));
            let is_offered = |it: &&Package| match owner {
                _ if owner.is_empty() || it.name.as_str() == owner => it.features.contains_key(feature),
                _ if workspace.packages.iter().any(|member| member.name.as_str() == owner) => false,
                _ => it.dependencies.iter().any(|it| it.rename.as_ref().unwrap_or(&it.name) == owner),
            };
            if members.iter().any(is_offered) {
                // Cargo's first resolver doesn't know the root package by its name.
                fitted.features.push(if root == Some(owner) { feature.to_owned() } else { name.clone() });
            }
        }
        fitted
    }

    pub(crate) fn feature_arguments(&self) -> Vec<String> {
        let mut arguments: Vec<String> =
            self.features.iter().map(|name| format!("--features={name}")).collect();
        arguments.extend(self.all_features.then(|| "--all-features".to_owned()));
        arguments.extend(self.no_default_features.then(|| "--no-default-features".to_owned()));
        arguments
    }

    pub(crate) fn build_arguments(&self) -> Vec<String> {
        let mut arguments = self.feature_arguments();
        arguments.extend(self.packages.iter().map(|name| format!("--package={name}")));
        arguments.extend(self.packages.is_empty().then(|| "--workspace".to_owned()));
        arguments
    }
}
