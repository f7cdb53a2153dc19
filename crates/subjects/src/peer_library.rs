//! Peers as libraries, so that they are chosen and named as crates are.

use std::path::Path;
use std::sync::LazyLock;

use semver::VersionReq;

use crate::peer::{PEERS, PeerDeclaration};
use crate::{Adapter, DEFAULT_MODE, Library, Mode, Origin, Traits};

impl Library {
    /// The bundled workers.
    pub fn peers() -> &'static [Library] {
        static LIBRARIES: LazyLock<Vec<Library>> = LazyLock::new(|| {
            let declared = |file: &include_dir::File| {
                let peer: PeerDeclaration =
                    toml::from_slice(file.contents()).expect("tests read the declarations");
                Library {
                    is_built_in: true,
                    ..peer.into_library(&file.path().with_extension("").to_string_lossy())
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
        let peer = PeerDeclaration {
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
            ..PeerDeclaration::default()
        };
        peer.into_library(name)
    }

    pub fn is_peer(&self) -> bool {
        self.traits.peer.is_some()
    }
}

impl PeerDeclaration {
    fn into_library(self, name: &str) -> Library {
        let adapter = |mode: &str, primitives: Vec<String>| Adapter {
            file: String::new(),
            versions: VersionReq::STAR,
            primitives,
            modes: vec![mode.to_owned()],
            features: Vec::new(),
            hosted_features: Vec::new(),
            no_default_features: false,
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
            interface: None,
            is_control: false,
            traits: Traits { peer: Some(self), ..Traits::default() },
        }
    }
}
