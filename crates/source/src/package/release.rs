//! Loads one release: the Rust files that can end up in the library, and no others.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::{panic, thread};

use super::folder::{Folder, Place, is_beside_the_library};
use super::manifest::Manifest;
use super::references::How;
use super::script::BuildScript;
use super::tree::{Builds, Tree};
use crate::error::Error;
use crate::source::{Kind, Source, Tests};

/// Holds the deepest nesting that the lexer admits, in an unoptimised build. Only touched pages
/// cost memory.
const STACK_BYTES: usize = 256 << 20;

pub struct Package {
    pub folder: Folder,
    pub manifest: Manifest,
    pub script: BuildScript,
    /// The library's Rust, in the order of the names.
    pub files: Vec<File>,
    /// Where each file is brought in as a module or by `include!`.
    pub code_sites: BTreeMap<String, Vec<Site>>,
    /// Where each file is included as text or bytes.
    pub data_sites: BTreeMap<String, Vec<Site>>,
    /// Paths that the library brings in from outside the package.
    pub outside: Vec<String>,
    /// Whether the library may bring in a file whose path we can't work out.
    pub is_unresolved: bool,
}

pub struct File {
    /// Relative to the package.
    pub name: String,
    /// The module's path, as far as the name tells it. Empty for the root.
    pub module: String,
    pub source: Source,
    /// Whether every build includes it, as far as `mod` declarations tell.
    pub always_built: bool,
}

/// A token of a package.
#[derive(Clone, Copy)]
pub struct Site {
    pub file: usize,
    pub token: usize,
}

impl Package {
    pub fn load(folder: &Path) -> Result<Package, Error> {
        let folder = Folder::list(folder)?;
        let mut manifest = Manifest::read(&folder)?;
        let script = BuildScript::load(&folder, &manifest)?;

        let mut tree = Tree::new(&folder, if script.enables_tests() { Tests::Keep } else { Tests::LeaveOut });
        let always_built = tree.follow(vec![manifest.library.clone()], Builds::Every)?;
        let mut roots = strays(&mut tree, &folder, &manifest, &script)?;
        roots.push(manifest.library.clone());
        let shipped = tree.follow(roots, Builds::Shipped)?;
        let parsed = tree.files.into_iter().filter(|(name, _)| shipped.contains(name)).collect::<Vec<_>>();

        let sources = parsed.iter().map(|(_, parsed)| &parsed.source).chain(script.code.values());
        for source in sources {
            let literals = source.all().filter(|&at| source.tokens[at].kind == Kind::Literal);
            literals.for_each(|at| manifest.note_variable(source.spelling(at).trim_matches('"')));
        }
        let is_outside = matches!(folder.locate(manifest.library.as_ref()), Place::Outside);
        let mut package = Package {
            outside: is_outside.then(|| manifest.library.clone()).into_iter().collect(),
            folder,
            manifest,
            script,
            files: Vec::new(),
            code_sites: BTreeMap::new(),
            data_sites: BTreeMap::new(),
            is_unresolved: false,
        };
        for (file, (name, parsed)) in parsed.into_iter().enumerate() {
            for reference in parsed.references.found {
                let sites = match reference.how {
                    How::TestModule => continue,
                    How::Module | How::Code => &mut package.code_sites,
                    How::Data => &mut package.data_sites,
                };
                let token = parsed.source.within(&(reference.offset..reference.offset + 1)).next();
                sites.entry(reference.name).or_default().extend(token.map(|token| Site { file, token }));
            }
            package.outside.extend(parsed.references.outside);
            package.is_unresolved |= parsed.references.is_unresolved;
            let module = module_path(&name, &package.manifest.library);
            let always_built = always_built.contains(&name);
            package.files.push(File { name, module, source: parsed.source, always_built });
        }
        Ok(package)
    }

    /// The index of a file of the library.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.files.binary_search_by(|file| file.name.as_str().cmp(name)).ok()
    }
}

impl File {
    /// The path from the crate's root to the innermost named declaration at or around `declaration`.
    pub fn path_of(&self, declaration: usize) -> String {
        match (self.module.as_str(), self.source.outline.declarations[declaration].path.as_str()) {
            ("", "") => "crate".to_owned(),
            (only, "") | ("", only) => only.to_owned(),
            (module, item) => format!("{module}::{item}"),
        }
    }
}

/// Runs work that parses. The thread has room for deep syntax, and its end frees the copy of every
/// file that `proc-macro2` keeps.
pub fn on_parser_thread<T: Send>(work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        thread.map_err(Error::Thread)?.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
    })
}

/// Rust files among the library's that nothing is seen to declare. A macro may, so they count.
fn strays(
    tree: &mut Tree,
    folder: &Folder,
    manifest: &Manifest,
    script: &BuildScript,
) -> Result<Vec<String>, Error> {
    let mut roots = vec![manifest.library.clone(), "src/main.rs".to_owned()];
    roots.extend(manifest.programs.iter().cloned());
    let mut declared = tree.follow(roots, Builds::WithTests)?;
    // A macro that declares `mod $name` may give the library a file that tests have too.
    let shipped = tree.follow(vec![manifest.library.clone()], Builds::Shipped)?;
    let sources: Vec<&Source> = shipped.iter().map(|name| &tree.files[name].source).collect();
    if sources.iter().any(|source| source.all().any(|at| source.reads(at, &["mod", "$"]))) {
        let words: BTreeSet<&str> =
            sources.iter().flat_map(|source| source.spellings(source.all())).collect();
        declared.retain(|name| {
            !module_path(name, &manifest.library).rsplit("::").take(1).any(|own| words.contains(own))
        });
    }
    let home = Path::new(&manifest.library).parent().unwrap_or(Path::new(""));
    let strays = folder.names.iter().filter(|name| {
        name.ends_with(".rs")
            && Path::new(name).starts_with(home)
            && !name.starts_with("src/bin/")
            && !is_beside_the_library(name)
            && !declared.contains(*name)
            && !script.code.contains_key(*name)
    });
    Ok(strays.cloned().collect())
}

fn module_path(name: &str, library: &str) -> String {
    if name == library {
        return String::new();
    }
    let home = Path::new(library).parent().unwrap_or(Path::new(""));
    let relative = Path::new(name).strip_prefix(home).unwrap_or(Path::new(name)).with_extension("");
    relative.to_string_lossy().trim_end_matches("/mod").replace('/', "::")
}
