//! Subjects in other languages, and users' own programs: from a declaration to a command that can be run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use include_dir::{Dir, include_dir};
use semver::{Version, VersionReq};
use serde::Deserialize;

use crate::cache::key_of;
use crate::confine::{self, Access};
use crate::project::{self, Project};
use crate::{
    Adapter, DEFAULT_MODE, Error, Graph, Library, Mode, Origin, Package, Pipe, Plan, Traits, Workshop,
    process,
};

static PEERS: Dir = include_dir!("$CARGO_MANIFEST_DIR/peers");

/// The variables by which runtimes, and the tools that choose among them, find their parts.
const PASSED_ON: [&str; 12] = [
    "PATH",
    "HOME",
    "LANG",
    "LD_LIBRARY_PATH",
    "JAVA_HOME",
    "CLASSPATH",
    "NODE_PATH",
    "PYTHONPATH",
    "VIRTUAL_ENV",
    "PYENV_ROOT",
    "PYENV_VERSION",
    "GEM_PATH",
];

/// How a library is run behind a pipe. In its commands, `{executable}` and `{folder}` are filled in.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Runtime {
    /// A path, or a name to look for on `PATH`.
    executable: String,
    needs: String,
    /// In `peers/`. A user's program has none, and runs in `directory`.
    folder: Option<String>,
    #[serde(skip)]
    directory: Option<PathBuf>,
    #[serde(default)]
    build: Vec<String>,
    run: Vec<String>,
    about: String,
    primitives: Vec<String>,
    #[serde(default)]
    base64_modes: BTreeMap<String, String>,
}

/// A worker that is ready to start.
#[derive(Clone, Debug)]
pub struct Program {
    words: Vec<String>,
    directory: PathBuf,
    is_confined: bool,
    /// As the worker gives it.
    pub version: String,
}

impl Library {
    /// The bundled workers.
    pub fn peers() -> &'static [Library] {
        static LIBRARIES: LazyLock<Vec<Library>> = LazyLock::new(|| {
            let declared = |file: &include_dir::File| {
                let runtime: Runtime =
                    toml::from_slice(file.contents()).expect("tests read the declarations");
                Library {
                    is_built_in: true,
                    ..runtime.into_library(&file.path().with_extension("").to_string_lossy())
                }
            };
            let mut libraries: Vec<Library> = PEERS.files().map(declared).collect();
            libraries.sort_by(|a, b| a.name.cmp(&b.name));
            libraries
        });
        &LIBRARIES
    }

    /// A user's own worker. `command` isn't empty, and runs in `directory`.
    pub fn of_program(name: &str, command: &[String], directory: &Path, primitives: &[String]) -> Self {
        let is_path = command[0].contains('/');
        let runtime = Runtime {
            executable: if is_path {
                directory.join(&command[0]).to_string_lossy().into_owned()
            } else {
                command[0].clone()
            },
            needs: "it, or mend `command` in dissent.toml".to_owned(),
            directory: Some(directory.to_owned()),
            run: ["{executable}".to_owned()].into_iter().chain(command[1..].iter().cloned()).collect(),
            about: "your own program".to_owned(),
            primitives: primitives.to_vec(),
            ..Runtime::default()
        };
        runtime.into_library(name)
    }

    pub fn is_piped(&self) -> bool {
        self.traits.runtime.is_some()
    }
}

impl Runtime {
    fn into_library(self, name: &str) -> Library {
        let adapter = |mode: &str, primitives: Vec<String>| Adapter {
            file: String::new(),
            versions: VersionReq::STAR,
            primitives,
            modes: vec![mode.to_owned()],
            features: Vec::new(),
            cfg: Vec::new(),
            dependencies: toml::Table::new(),
            source: String::new(),
            shared: Vec::new(),
        };
        let modes = self.base64_modes.keys().map(|mode| adapter(mode, vec!["base64".to_owned()]));
        let abouts =
            self.base64_modes.clone().into_iter().chain([(DEFAULT_MODE.to_owned(), self.about.clone())]);
        Library {
            name: name.to_owned(),
            // No crate has such a name, so no lockfile is taken to hold it.
            package: format!("the program {name}"),
            family: String::new(),
            pinned: Origin::Pinned,
            heavy: false,
            underneath: Vec::new(),
            modes: abouts.map(|(mode, about)| (mode, Mode { about, ..Mode::default() })).collect(),
            adapters: [adapter(DEFAULT_MODE, self.primitives.clone())].into_iter().chain(modes).collect(),
            is_built_in: false,
            constant_time: false,
            is_control: false,
            traits: Traits { runtime: Some(self), ..Traits::default() },
        }
    }

    /// A folder, such as a virtual environment or a JDK, stands for the executable in it.
    fn locate(&self, origin: &Origin) -> Result<PathBuf, Error> {
        let (name, needs) = (&self.executable, &self.needs);
        let (places, problem): (Vec<PathBuf>, _) = match origin {
            Origin::Path(path) => (
                vec![path.clone(), path.join("bin").join(name), path.join(name)],
                format!(
                    "{} is not an executable, and holds no `{name}`; give the runtime's own file",
                    path.display()
                ),
            ),
            Origin::Git { .. } | Origin::Locked { .. } => {
                (Vec::new(), "a runtime isn't fetched; name it as path:FILE".to_owned())
            }
            _ if name.contains('/') => {
                (vec![name.into()], format!("{name} is not an executable; install {needs}"))
            }
            _ => (
                std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
                    .map(|folder| folder.join(name))
                    .collect(),
                format!("`{name}` is not on PATH; install {needs}, or name one with @path:FILE"),
            ),
        };
        let is_executable =
            |file: &PathBuf| file.is_file() && rustix::fs::access(file, rustix::fs::Access::EXEC_OK).is_ok();
        let found = places.into_iter().find(is_executable).ok_or(Error::NoRuntime(problem))?;
        std::path::absolute(&found).map_err(Error::at(&found))
    }
}

impl Workshop {
    /// Finds the runtime, compiles our worker if it needs that, and greets it to learn its version.
    pub(crate) fn resolve_program(
        &self,
        library: &Library,
        runtime: &Runtime,
        primitive: &str,
        mode: &str,
        origin: &Origin,
    ) -> Result<Plan, Error> {
        let executable = runtime.locate(origin)?;
        // What is on PATH is the user's own tool, as Cargo is. Any other may be a candidate.
        let is_trusted = library.is_built_in && !matches!(origin, Origin::Path(_));
        let program = |words: &[String], folder: &Path| {
            let fill = |word: &String| {
                word.replace("{executable}", &executable.to_string_lossy())
                    .replace("{folder}", &folder.to_string_lossy())
            };
            let (words, is_confined) = (words.iter().map(fill).collect(), self.sandbox && !is_trusted);
            Program { words, directory: folder.to_owned(), is_confined, version: String::new() }
        };
        let mut program = match &runtime.folder {
            // Tools such as pyenv choose a version by the folder that they are run in.
            Some(folder) => Program {
                directory: std::env::current_dir().unwrap_or_else(|_| "/".into()),
                ..program(&runtime.run, &self.lay_out(runtime, folder, &executable, &program)?)
            },
            None => program(&runtime.run, runtime.directory.as_deref().unwrap_or(".".as_ref())),
        };
        let spec = dissent_oracles::primitive(primitive)
            .ok_or_else(|| Error::Load(format!("{primitive} is no primitive")))?
            .spec();
        program.version = Pipe::start(self, &program, spec, mode)?.version.clone();
        let version = numbers_of(&program.version);
        if let Some(wanted) = origin.version().filter(|&wanted| *wanted != version) {
            let problem =
                format!("the one on PATH is {}, not {wanted}; name that one as @path:FILE", program.version);
            return Err(Error::NoRuntime(problem));
        }
        let package = Package {
            name: library.package.clone(),
            version,
            source: None,
            folder: executable,
            is_member: false,
            features: Default::default(),
            offered_features: Default::default(),
            build_script: None,
            is_proc_macro: false,
            dependencies: Vec::new(),
            linked: Vec::new(),
        };
        Ok(Plan {
            graph: Graph { packages: vec![package], root: PathBuf::new() },
            own: 0,
            lockfile: String::new(),
            is_trusted,
            program: Some(program),
            project: Project(Vec::new()),
            cfg: Vec::new(),
            lightly_optimised: false,
            tasks: Vec::new(),
        })
    }

    /// The cache's copy of a bundled worker, compiled if its language is.
    fn lay_out(
        &self,
        runtime: &Runtime,
        folder: &str,
        executable: &Path,
        program: &dyn Fn(&[String], &Path) -> Program,
    ) -> Result<PathBuf, Error> {
        let files = PEERS.get_dir(folder).into_iter().flat_map(Dir::files);
        let files: Vec<(&Path, &str)> = files
            .filter_map(|file| Some((file.path().file_name()?.as_ref(), file.contents_utf8()?)))
            .collect();
        let scratch = self.cache.scratch()?;
        let run = |words: &[String], folder: &Path| {
            let output = process::run(&mut program(words, folder).command(scratch.path())?)?;
            let said = format!("{}{}", String::from_utf8_lossy(&output.stdout), output.stderr);
            if output.status.success() {
                Ok(said)
            } else {
                Err(Error::Build {
                    fault: Box::new(crate::BuildFault::Peer { needs: runtime.needs.clone() }),
                    is_confined: program(words, folder).is_confined,
                    blocked: None,
                    output: crate::cargo::excerpt(&said),
                })
            }
        };
        // A compiler's file may be a wrapper that stays the same as its version changes, so it is asked.
        let asking = ["{executable}", if folder == "go" { "version" } else { "-version" }].map(String::from);
        let compiler = (!runtime.build.is_empty())
            .then(|| run(&asking, &std::env::current_dir().unwrap_or_default()))
            .transpose()?;
        let key =
            key_of(&(&files, &runtime.build, compiler.map(|version| (version, executable, self.sandbox))));
        let (entry, _claim) = (self.cache.path("workers", &key), self.cache.claim(&key)?);
        if !entry.is_dir() {
            let staged = scratch.path().join("worker");
            files.iter().try_for_each(|(name, text)| project::write(&staged.join(name), text))?;
            (!runtime.build.is_empty()).then(|| run(&runtime.build, &staged)).transpose()?;
            self.cache.publish(&staged, &entry)?;
        }
        Ok(entry)
    }
}

impl Program {
    /// Confined, it has no network, and can write only in `scratch`. It can read what the user can,
    /// as a runtime's parts may be anywhere.
    pub(crate) fn command(&self, scratch: &Path) -> Result<Command, Error> {
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).current_dir(&self.directory);
        if self.is_confined {
            command
                .env_clear()
                .envs(PASSED_ON.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
            command.env("TMPDIR", scratch).env("GOCACHE", scratch.join("go"));
            confine::build(
                &mut command,
                &Access { read: vec!["/".into()], write: vec![scratch.to_owned()], ..Access::default() },
            )?;
        }
        command.env("GOTOOLCHAIN", "local").env("CGO_ENABLED", "0");
        Ok(command)
    }
}

/// The first three numbers of a version in any style, for the catalogue's ranges.
fn numbers_of(version: &str) -> Version {
    let leading = version.split(|c: char| !c.is_ascii_digit() && c != '.').next().unwrap_or_default();
    let mut numbers =
        leading.split('.').map(|number| number.parse().unwrap_or(0)).chain(std::iter::repeat(0));
    let mut next = || numbers.next().unwrap_or(0);
    Version::new(next(), next(), next())
}

#[cfg(test)]
mod tests {
    #[test]
    fn versions_of_every_style_have_numbers() {
        let styles = ["1.26.8", "1.27rc1", "21", "17.0.15.1", "3.11.7+cryptography.46.0.1", "nightly"];
        let numbers = styles.map(|style| super::numbers_of(style).to_string());
        assert_eq!(numbers, ["1.26.8", "1.27.0", "21.0.0", "17.0.15", "3.11.7", "0.0.0"]);
    }
}
