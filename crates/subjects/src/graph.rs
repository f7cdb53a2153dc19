//! A resolved dependency graph: what Cargo would really compile, and with which features.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use cargo_metadata::{DependencyKind, Metadata, MetadataCommand};
use semver::Version;
use serde::{Deserialize, Serialize};

use crate::selection::Selection;
use crate::task::{CargoPlan, Manifests, Task};
use crate::toolchain::Toolchain;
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
    /// Those of them that its build script links.
    pub for_build: Vec<usize>,
}

impl Graph {
    /// All that a workspace compiles, its tests included. This downloads the packages, compiles nothing,
    /// and never changes the lockfile.
    pub(crate) fn of_workspace(
        toolchain: &Toolchain,
        manifest: &Path,
        settings: &str,
        selection: &Selection,
    ) -> Result<Self, Error> {
        let mut selection = selection.clone();
        if selection.names_anything() {
            let arguments = ["--no-deps", "--format-version", "1"];
            selection =
                selection.fitted_to(&parse(toolchain.fetch("metadata", manifest, settings, &arguments)?)?);
        }
        let metadata = parse(toolchain.describe(manifest, settings, &[], &selection.feature_arguments())?)?;
        let plan = |arguments: &[String]| {
            CargoPlan::parse(&toolchain.plan_build(manifest, settings, &[], arguments)?, &metadata)
        };
        let mut arguments = selection.build_arguments();
        let shipped = plan(&arguments)?;
        arguments.push("--all-targets".to_owned());
        Ok(Self::compiled(&metadata, &[&shipped, &plan(&arguments)?], selection.packages.is_empty()).0)
    }

    /// Every package in a workspace's lockfile, whatever platform or feature it is for. This downloads them all.
    pub(crate) fn of_lockfile(toolchain: &Toolchain, manifest: &Path, settings: &str) -> Result<Self, Error> {
        let arguments = ["--locked", "--format-version", "1", "--all-features"];
        Ok(Self::from_metadata(&parse(toolchain.fetch("metadata", manifest, settings, &arguments)?)?))
    }

    /// What a build of one package compiles, and the tasks of that build, but for the package `unused`.
    pub(crate) fn of_build(
        toolchain: &Toolchain,
        manifest: &Path,
        settings: &str,
        cfg: &[String],
        unused: &str,
    ) -> Result<(Self, Vec<Task>), Error> {
        let metadata = parse(toolchain.describe(manifest, settings, cfg, &[])?)?;
        let plan = CargoPlan::parse(&toolchain.plan_build(manifest, settings, cfg, &[])?, &metadata)?;
        let (graph, manifests) = Self::compiled(&metadata, &[&plan], true);
        Ok((graph, plan.tasks(&manifests, unused)?))
    }

    /// `cargo metadata` merges in the features that only tests and build scripts ask for, and lists
    /// optional crates that are never compiled. So a package keeps only what the plans have: the features
    /// with which the first plan links it in, or failing that, all with which it is compiled.
    fn compiled<'a>(
        metadata: &'a Metadata,
        plans: &[&CargoPlan],
        keeps_members: bool,
    ) -> (Self, Manifests<'a>) {
        let (mut linked, mut compiled) = (HashMap::new(), HashMap::new());
        for (at, plan) in plans.iter().enumerate() {
            for unit in &plan.units {
                let is_linked = at == 0 && !unit.is_build_time();
                let packages = if is_linked { &mut linked } else { &mut compiled };
                packages
                    .entry(&unit.pkg_id)
                    .or_insert_with(BTreeSet::new)
                    .extend(unit.features.iter().cloned());
            }
        }
        let (mut graph, mut kept, mut manifests) =
            (Self::from_metadata(metadata), Vec::new(), HashMap::new());
        let nodes = metadata.resolve.iter().flat_map(|resolve| &resolve.nodes);
        for (node, package) in nodes.zip(&mut graph.packages) {
            let features = linked.get(&node.id).or(compiled.get(&node.id));
            let is_kept = features.is_some() || (keeps_members && package.is_member);
            kept.push(is_kept);
            if is_kept {
                package.features = features.cloned().unwrap_or_default();
                manifests.insert(&node.id, (manifests.len(), &metadata[&node.id]));
            }
        }
        graph.retain(&kept);
        (graph, manifests)
    }

    fn retain(&mut self, kept: &[bool]) {
        let positions: Vec<usize> = kept
            .iter()
            .scan(0, |next, &kept| Some(std::mem::replace(next, *next + usize::from(kept))))
            .collect();
        let mut keep = kept.iter();
        self.packages.retain(|_| keep.next() == Some(&true));
        for edges in self
            .packages
            .iter_mut()
            .flat_map(|package| [&mut package.dependencies, &mut package.linked, &mut package.for_build])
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

    /// The package, and all that `edges` lead to from it.
    pub fn reachable(&self, start: usize, edges: impl Fn(&Package) -> &[usize]) -> BTreeSet<usize> {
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
            let edges_of = |wanted: DependencyKind| {
                let edges = node.deps.iter().filter(|edge| edge.dep_kinds.iter().any(|it| it.kind == wanted));
                edges.map(|edge| positions[&edge.pkg]).collect()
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
                linked: edges_of(DependencyKind::Normal),
                for_build: edges_of(DependencyKind::Build),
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

    pub fn is_from_crates_io(&self) -> bool {
        self.source.as_deref() == Some(crate::lockfile::CRATES_IO)
    }

    /// Cargo downloaded it and checked it, so its source and version say what is in it.
    /// That isn't so of a package at a path, or in a vendor folder.
    pub fn is_downloaded(&self) -> bool {
        self.source.is_some() && home::cargo_home().is_ok_and(|home| self.folder.starts_with(home))
    }
}

fn parse(json: String) -> Result<Metadata, Error> {
    MetadataCommand::parse(json).map_err(|cause| Error::Resolve(cause.to_string()))
}
