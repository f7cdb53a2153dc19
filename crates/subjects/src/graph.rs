//! A resolved dependency graph: what Cargo would really compile, and with which features.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use cargo_metadata::{DependencyKind, Metadata, MetadataCommand};
use semver::Version;
use serde::{Deserialize, Serialize};

use crate::cargo::Toolchain;
use crate::task::{CargoPlan, Task};
use crate::{Error, Origin};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Graph {
    pub packages: Vec<Package>,
    pub root: PathBuf,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Package {
    pub name: String,
    pub version: Version,
    /// In Cargo's notation. Absent for a package at a path.
    pub source: Option<String>,
    pub folder: PathBuf,
    pub is_member: bool,
    pub features: BTreeSet<String>,
    pub offered_features: BTreeSet<String>,
    pub build_script: Option<PathBuf>,
    pub is_proc_macro: bool,
    /// Positions in the graph, of every kind of dependency.
    pub dependencies: Vec<usize>,
    /// Those of them that are linked in, and not used only by a build script or by tests.
    pub linked: Vec<usize>,
}

impl Graph {
    /// Downloads the packages, compiles nothing, and never changes the lockfile.
    pub(crate) fn read(toolchain: &Toolchain, manifest: &Path, settings: &str) -> Result<Self, Error> {
        Ok(Self::from_metadata(&metadata(toolchain, manifest, settings, &[])?))
    }

    /// What a build of one package compiles, and the tasks of that build, but for the package `unused`.
    pub(crate) fn of_build(
        toolchain: &Toolchain,
        manifest: &Path,
        settings: &str,
        cfg: &[String],
        unused: &str,
    ) -> Result<(Self, Vec<Task>), Error> {
        let metadata = metadata(toolchain, manifest, settings, cfg)?;
        let plan = CargoPlan::parse(&toolchain.plan_build(manifest, settings, cfg, &[])?)?;
        let (mut graph, mut kept, mut manifests) =
            (Self::from_metadata(&metadata), Vec::new(), HashMap::new());
        let nodes = metadata.resolve.iter().flat_map(|resolve| &resolve.nodes);
        for (node, package) in nodes.zip(&mut graph.packages) {
            let units = plan.units.iter().filter(|unit| unit.pkg_id == node.id);
            let shipped = units.min_by_key(|unit| unit.is_build_time());
            kept.push(shipped.is_some());
            if let Some(unit) = shipped {
                package.features.clone_from(&unit.features);
                manifests.insert(&node.id, (manifests.len(), &metadata[&node.id]));
            }
        }
        graph.retain(&kept);
        Ok((graph, plan.tasks(&manifests, unused)?))
    }

    /// `cargo metadata` merges in the features that only tests and build scripts ask for, and lists
    /// optional crates that are never compiled. `cargo tree` resolves as a build does.
    pub(crate) fn narrow(
        &mut self,
        toolchain: &Toolchain,
        manifest: &Path,
        settings: &str,
    ) -> Result<(), Error> {
        let tree = |edges| {
            let arguments = [
                "--locked",
                "--workspace",
                "--prefix",
                "none",
                "--format",
                "{p}|{f}",
                "--target",
                &toolchain.host,
                "--edges",
                edges,
            ];
            toolchain.fetch("tree", manifest, settings, &arguments).map(|text| features_in(&text))
        };
        let (shipped, compiled) = (tree("normal,no-proc-macro")?, tree("normal,build,dev")?);
        let mut kept = Vec::new();
        for package in &mut self.packages {
            let key = format!("{} v{}", package.name, package.version);
            kept.push(compiled.contains_key(&key));
            if let Some(features) = shipped.get(&key).or(compiled.get(&key)) {
                package.features.clone_from(features);
            }
        }
        self.retain(&kept);
        Ok(())
    }

    fn retain(&mut self, kept: &[bool]) {
        let positions: Vec<usize> = kept
            .iter()
            .scan(0, |next, &kept| Some(std::mem::replace(next, *next + usize::from(kept))))
            .collect();
        let mut keep = kept.iter();
        self.packages.retain(|_| keep.next() == Some(&true));
        for edges in
            self.packages.iter_mut().flat_map(|package| [&mut package.dependencies, &mut package.linked])
        {
            *edges = edges.iter().filter(|&&at| kept[at]).map(|&at| positions[at]).collect();
        }
    }

    /// The package and all that it needs in order to build.
    pub fn closure(&self, start: usize) -> BTreeSet<usize> {
        self.reachable(start, |package| &package.dependencies)
    }

    /// The package and all whose code ends up in the program with it.
    pub fn linked_closure(&self, start: usize) -> BTreeSet<usize> {
        let mut closure =
            self.reachable(start, |package| if package.is_proc_macro { &[] } else { &package.linked });
        closure.retain(|&at| !self.packages[at].is_proc_macro);
        closure
    }

    fn reachable(&self, start: usize, edges: impl Fn(&Package) -> &[usize]) -> BTreeSet<usize> {
        let (mut seen, mut pending) = (BTreeSet::from([start]), vec![start]);
        while let Some(at) = pending.pop() {
            pending.extend(edges(&self.packages[at]).iter().filter(|&&next| seen.insert(next)));
        }
        seen
    }

    fn from_metadata(metadata: &Metadata) -> Self {
        let nodes = metadata.resolve.as_ref().map_or(&[][..], |resolve| &resolve.nodes);
        let positions: HashMap<_, _> = nodes.iter().enumerate().map(|(at, node)| (&node.id, at)).collect();
        let manifests: HashMap<_, _> =
            metadata.packages.iter().map(|package| (&package.id, package)).collect();
        let package = |node: &cargo_metadata::Node| {
            let manifest = manifests[&node.id];
            let is_linked = |edge: &&cargo_metadata::NodeDep| {
                edge.dep_kinds.iter().any(|kind| kind.kind == DependencyKind::Normal)
            };
            Package {
                name: manifest.name.to_string(),
                version: manifest.version.clone(),
                source: manifest.source.as_ref().map(|source| source.repr.clone()),
                folder: manifest.manifest_path.parent().map(PathBuf::from).unwrap_or_default(),
                is_member: metadata.workspace_members.contains(&node.id),
                features: node.features.iter().map(ToString::to_string).collect(),
                offered_features: manifest.features.keys().cloned().collect(),
                build_script: manifest
                    .targets
                    .iter()
                    .find(|target| target.is_custom_build())
                    .map(|target| target.src_path.clone().into()),
                is_proc_macro: manifest.targets.iter().any(|target| target.is_proc_macro()),
                dependencies: node.dependencies.iter().map(|id| positions[id]).collect(),
                linked: node.deps.iter().filter(is_linked).map(|edge| positions[&edge.pkg]).collect(),
            }
        };
        Graph { packages: nodes.iter().map(package).collect(), root: metadata.workspace_root.clone().into() }
    }
}

impl Package {
    pub fn origin(&self) -> Origin {
        match &self.source {
            Some(source) => Origin::Locked { version: self.version.clone(), source: source.clone() },
            None => Origin::Path(self.folder.clone()),
        }
    }

    /// Cargo downloaded it and checked it, so its source and version say what is in it.
    /// That isn't so of a package at a path, or in a vendor folder.
    pub fn is_downloaded(&self) -> bool {
        self.source.is_some() && home::cargo_home().is_ok_and(|home| self.folder.starts_with(home))
    }
}

fn metadata(
    toolchain: &Toolchain,
    manifest: &Path,
    settings: &str,
    cfg: &[String],
) -> Result<Metadata, Error> {
    MetadataCommand::parse(toolchain.describe(manifest, settings, cfg)?)
        .map_err(|cause| Error::Resolve(cause.to_string()))
}

/// From lines such as `base64 v0.22.1 (/some/path)|alloc,std (*)`.
fn features_in(tree: &str) -> HashMap<String, BTreeSet<String>> {
    let mut packages: HashMap<String, BTreeSet<String>> = HashMap::new();
    for (package, features) in tree.lines().filter_map(|line| line.rsplit_once('|')) {
        let key = package.split(' ').take(2).collect::<Vec<_>>().join(" ");
        let features =
            features.trim_end_matches("(*)").trim().split(',').filter(|feature| !feature.is_empty());
        packages.entry(key).or_default().extend(features.map(str::to_owned));
    }
    packages
}
