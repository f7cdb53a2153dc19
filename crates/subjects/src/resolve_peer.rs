//! From a peer's declaration to a worker that can be started.

use std::fs;
use std::path::{Path, PathBuf};

use include_dir::Dir;
use semver::Version;

use crate::cache::key_of;
use crate::peer::{PEERS, PeerConnection, PeerDeclaration, Program};
use crate::project::{self, Project};
use crate::sealed::Sealed;
use crate::{Error, Graph, Library, Origin, Package, Plan, Workshop, process};

impl Workshop {
    /// Finds the runtime, compiles our worker if it needs that, and greets it to learn its version.
    pub(crate) fn resolve_peer(
        &self,
        library: &Library,
        peer: &PeerDeclaration,
        primitive: &str,
        mode: &str,
        origin: &Origin,
    ) -> Result<Plan, Error> {
        let executable = peer.locate(origin)?;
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
        let mut program = match &peer.folder {
            // Tools such as pyenv choose a version by the folder that they are run in.
            Some(folder) => Program {
                directory: std::env::current_dir().unwrap_or_else(|_| "/".into()),
                ..program(&peer.run, &self.lay_out(peer, folder, &executable, &program)?)
            },
            None => program(&peer.run, peer.directory.as_deref().unwrap_or(".".as_ref())),
        };
        let spec = dissent_oracles::primitive(primitive)
            .ok_or_else(|| Error::Load(format!("{primitive} is no primitive")))?
            .spec();
        program.version = PeerConnection::start(self, &program, spec, mode)?.version.clone();
        let version = numbers_of(&program.version);
        if let Some(wanted) = origin.version().filter(|&wanted| *wanted != version) {
            let problem =
                format!("the one on PATH is {}, not {wanted}; name that one as @path:FILE", program.version);
            return Err(Error::PeerMissing(problem));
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
            for_build: Vec::new(),
        };
        Ok(Plan {
            graph: Graph { packages: vec![package], root: PathBuf::new() },
            own: 0,
            lockfile: String::new(),
            is_trusted,
            program: Some(program),
            toolchain: self.toolchain.clone(),
            compilation: Default::default(),
            project: Project(Vec::new()),
            cfg: Vec::new(),
            lightly_optimised: false,
            watched: None,
            has_interface: false,
            is_checked_first: false,
            tasks: Vec::new(),
        })
    }

    /// The cache's copy of a bundled worker, compiled if its language is.
    fn lay_out(
        &self,
        peer: &PeerDeclaration,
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
                    fault: Box::new(crate::BuildFault::Peer { needs: peer.needs.clone() }),
                    is_confined: program(words, folder).is_confined,
                    blocked: None,
                    output: crate::cargo::excerpt(&said),
                })
            }
        };
        // A compiler's file may be a wrapper that stays the same as its version changes, so it is asked.
        let asking = ["{executable}", if folder == "go" { "version" } else { "-version" }].map(String::from);
        let compiler = (!peer.build.is_empty())
            .then(|| run(&asking, &std::env::current_dir().unwrap_or_default()))
            .transpose()?;
        let key = key_of(&(&files, &peer.build, compiler.map(|version| (version, executable, self.sandbox))));
        let make = |entry: &Path| {
            // A confined compiler can write only in the scratch folder.
            let staged = scratch.path().join("worker");
            files.iter().try_for_each(|(name, text)| project::write(&staged.join(name), text))?;
            (!peer.build.is_empty()).then(|| run(&peer.build, &staged)).transpose()?;
            fs::rename(&staged, entry).map_err(Error::at(entry))
        };
        Ok(Sealed::obtain(&self.cache, "workers", &key, "", make)?.files)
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
