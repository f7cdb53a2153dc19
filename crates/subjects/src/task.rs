//! The steps of a build, as Cargo plans them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use cargo_metadata::{Metadata, PackageId};
use serde::{Deserialize, Serialize};

use crate::error::Error;

/// One run of the compiler or of a build script.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Task {
    /// A position in the graph.
    pub package: usize,
    /// Each comes earlier in the list of tasks.
    pub needs: Vec<Need>,
    pub work: Work,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Need {
    pub task: usize,
    /// What the dependent's code calls it.
    pub name: String,
}

/// What a task does, in terms that hold wherever its package lies.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Work {
    pub kind: Kind,
    /// It serves a build script or a macro, and isn't linked into the subject.
    pub is_build_time: bool,
    pub crate_name: String,
    /// Relative to the package, unless it lies outside.
    pub root_file: PathBuf,
    pub edition: String,
    pub features: BTreeSet<String>,
    /// The native library that the package claims.
    pub links: Option<String>,
    /// What Cargo tells a crate about its own manifest.
    pub variables: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Kind {
    Library,
    ProcMacro,
    CompileScript,
    RunScript,
    /// Our project around the adapter, which links everything.
    Wrapper,
}

/// The output of `cargo build --unit-graph`.
#[derive(Deserialize)]
pub(crate) struct CargoPlan {
    version: u32,
    pub units: Vec<CargoUnit>,
    roots: Vec<usize>,
}

#[derive(Deserialize)]
pub(crate) struct CargoUnit {
    pub pkg_id: PackageId,
    pub features: BTreeSet<String>,
    platform: Option<String>,
    target: CargoTarget,
    mode: String,
    dependencies: Vec<CargoEdge>,
}

#[derive(Deserialize)]
struct CargoTarget {
    kind: Vec<String>,
    name: String,
    src_path: PathBuf,
    edition: String,
}

#[derive(Deserialize)]
struct CargoEdge {
    index: usize,
    extern_crate_name: String,
}

/// A package's position in the graph, and its manifest.
pub(crate) type Manifests<'a> = HashMap<&'a PackageId, (usize, &'a cargo_metadata::Package)>;

impl CargoPlan {
    /// `metadata` describes its packages. A unit of any other is an error, or its crate would seem not to be compiled.
    pub fn parse(json: &str, metadata: &Metadata) -> Result<Self, Error> {
        let unknown = |problem: String| {
            Error::NoCompiler(format!("its Cargo describes builds in a way that we don't know: {problem}"))
        };
        let mut plan: CargoPlan = serde_json::from_str(json).map_err(|cause| unknown(cause.to_string()))?;
        if plan.version != 1 {
            return Err(unknown(format!("version {}", plan.version)));
        }
        let mut ids: HashMap<String, &PackageId> = HashMap::new();
        for package in &metadata.packages {
            ids.extend([(package.id.repr.clone(), &package.id), (older_id(package), &package.id)]);
        }
        for unit in &mut plan.units {
            let id =
                ids.get(&unit.pkg_id.repr).ok_or_else(|| unknown(format!("the package {}", unit.pkg_id)))?;
            unit.pkg_id = (*id).clone();
        }
        Ok(plan)
    }

    /// The tasks that lead to the first root, which comes last. The package `unused` is never linked.
    pub fn tasks(&self, manifests: &Manifests, unused: &str) -> Result<Vec<Task>, Error> {
        let mut list = TaskList { plan: self, manifests, unused, tasks: Vec::new(), placed: HashMap::new() };
        if let Some(&root) = self.roots.first() {
            let last = list.add(root)?;
            list.tasks[last].work.kind = Kind::Wrapper;
        }
        Ok(list.tasks)
    }
}

impl CargoUnit {
    pub fn is_build_time(&self) -> bool {
        self.platform.is_none()
    }

    fn kind(&self) -> Kind {
        let is = |kind: &str| self.target.kind.iter().any(|own| own == kind);
        if self.mode == "run-custom-build" {
            Kind::RunScript
        } else if is("custom-build") {
            Kind::CompileScript
        } else if is("proc-macro") {
            Kind::ProcMacro
        } else {
            Kind::Library
        }
    }
}

struct TaskList<'a> {
    plan: &'a CargoPlan,
    manifests: &'a Manifests<'a>,
    unused: &'a str,
    tasks: Vec<Task>,
    /// From Cargo's positions to ours.
    placed: HashMap<usize, usize>,
}

impl<'a> TaskList<'a> {
    fn add(&mut self, at: usize) -> Result<usize, Error> {
        if let Some(&task) = self.placed.get(&at) {
            return Ok(task);
        }
        let unit = &self.plan.units[at];
        let (package, manifest) = self.manifest(at)?;
        // Cargo's order depends on paths, and ours must not.
        let mut edges = Vec::new();
        for edge in &unit.dependencies {
            let (_, needed) = self.manifest(edge.index)?;
            if needed.name != self.unused || needed.source.is_some() {
                edges.push((&edge.extern_crate_name, &needed.name, &needed.version, edge.index));
            }
        }
        edges.sort();
        let mut needs = Vec::new();
        for (name, .., index) in edges {
            needs.push(Need { task: self.add(index)?, name: name.clone() });
        }
        let folder: &Path = manifest.manifest_path.parent().map_or("".as_ref(), AsRef::as_ref);
        let work = Work {
            kind: unit.kind(),
            is_build_time: unit.is_build_time(),
            crate_name: unit.target.name.replace('-', "_"),
            root_file: unit.target.src_path.strip_prefix(folder).unwrap_or(&unit.target.src_path).to_owned(),
            edition: unit.target.edition.clone(),
            features: unit.features.clone(),
            links: manifest.links.clone(),
            variables: variables(manifest),
        };
        self.tasks.push(Task { package, needs, work });
        self.placed.insert(at, self.tasks.len() - 1);
        Ok(self.tasks.len() - 1)
    }

    fn manifest(&self, at: usize) -> Result<(usize, &'a cargo_metadata::Package), Error> {
        let id = &self.plan.units[at].pkg_id;
        let missing = || Error::Resolve(format!("    Cargo would build {id}, and doesn't describe it"));
        self.manifests.get(id).copied().ok_or_else(missing)
    }
}

/// The plans of Cargo 1.85 name a package as `NAME VERSION (SOURCE)`, though its metadata doesn't.
fn older_id(package: &cargo_metadata::Package) -> String {
    let path = package.id.repr.rsplit_once('#').map_or("", |(source, _)| source);
    let source = package.source.as_ref().map_or(path, |source| &source.repr);
    format!("{} {} ({source})", package.name, package.version)
}

/// https://doc.rust-lang.org/cargo/reference/environment-variables.html
fn variables(manifest: &cargo_metadata::Package) -> BTreeMap<String, String> {
    fn text(value: &Option<impl ToString>) -> String {
        value.as_ref().map(ToString::to_string).unwrap_or_default()
    }
    let version = &manifest.version;
    let variables = [
        ("NAME", manifest.name.to_string()),
        ("VERSION", version.to_string()),
        ("VERSION_MAJOR", version.major.to_string()),
        ("VERSION_MINOR", version.minor.to_string()),
        ("VERSION_PATCH", version.patch.to_string()),
        ("VERSION_PRE", version.pre.to_string()),
        ("AUTHORS", manifest.authors.join(":")),
        ("DESCRIPTION", text(&manifest.description)),
        ("HOMEPAGE", text(&manifest.homepage)),
        ("REPOSITORY", text(&manifest.repository)),
        ("LICENSE", text(&manifest.license)),
        ("LICENSE_FILE", text(&manifest.license_file)),
        ("README", text(&manifest.readme)),
        ("RUST_VERSION", text(&manifest.rust_version)),
    ];
    variables.into_iter().map(|(name, value)| (format!("CARGO_PKG_{name}"), value)).collect()
}
