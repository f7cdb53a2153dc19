//! What resolving and building need to hand: the toolchain, the cache and the rules of the run.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use semver::{Version, VersionReq};

use crate::toolchain::{self, Toolchain};
use crate::{Cache, Compilation, Error, Processor, kit, lockfile};

pub struct Workshop {
    pub cache: Cache,
    /// Confine what isn't our own pinned code. Off only by the user's `--no-sandbox`.
    pub sandbox: bool,
    pub banned: Vec<Banned>,
    /// The default one.
    pub(crate) toolchain: Toolchain,
    /// The others that this run has used, by their names and flags.
    toolchains: Mutex<HashMap<String, Toolchain>>,
    /// For each library that this run has handed out, the subjects that got it.
    users: Mutex<HashMap<String, Vec<String>>>,
}

/// A crate of which every release is malicious, but for the `clean` ones.
pub struct Banned {
    pub package: String,
    pub clean: Vec<VersionReq>,
    pub advisory: String,
}

impl Workshop {
    pub fn open(sandbox: bool, banned: Vec<Banned>) -> Result<Self, Error> {
        Self::with_cache(Cache::open()?, sandbox, banned)
    }

    pub fn with_cache(cache: Cache, sandbox: bool, banned: Vec<Banned>) -> Result<Self, Error> {
        let toolchain = Toolchain::find("rustc".as_ref(), &[])?;
        Ok(Workshop {
            toolchain,
            toolchains: Mutex::default(),
            cache,
            sandbox,
            banned,
            users: Mutex::default(),
        })
    }

    /// Keeps Cargo off the network.
    pub fn go_offline(&mut self) {
        self.toolchain.is_offline = true;
    }

    pub fn is_offline(&self) -> bool {
        self.toolchain.is_offline
    }

    pub fn toolchain_for(&self, compilation: &Compilation) -> Result<Toolchain, Error> {
        let (name, flags) = (compilation.toolchain.as_deref(), compilation.cfg_flags());
        if name.is_none() && flags.is_empty() {
            return Ok(self.toolchain.clone());
        }
        let key = format!("{name:?} {flags:?}");
        let mut known = self.toolchains.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(found) = known.get(&key) {
            return Ok(found.clone());
        }
        let rustc = name.map_or(Ok(self.toolchain.tool("rustc")), |name| self.toolchain.rustc_named(name))?;
        let found = Toolchain::find(&rustc, &flags)?;
        if let Some(name) = name.filter(|_| toolchain::is_too_old(found.release())) {
            return Err(Error::OldToolchain(name.to_owned()));
        }
        let found = Toolchain { is_named: name.is_some(), is_offline: self.is_offline(), ..found };
        Ok(known.entry(key).or_insert(found).clone())
    }

    /// The toolchain, able to build for another processor. `announce` is called before any real work.
    pub fn toolchain_on(
        &self,
        compilation: &Compilation,
        processor: Processor,
        announce: impl FnOnce(),
    ) -> Result<Toolchain, Error> {
        let host = self.toolchain_for(&compilation.portable())?;
        let key = format!("{:?} {:?} {processor}", compilation.toolchain, host.cfg_flags);
        let known = || self.toolchains.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(found) = known().get(&key) {
            return Ok(found.clone());
        }
        let found = kit::equip(&host, processor, &self.cache, announce)?;
        Ok(known().entry(key).or_insert(found).clone())
    }

    /// What `rustc --print cfg` says of this machine.
    pub fn cfg(&self) -> &[String] {
        &self.toolchain.cfg
    }

    /// The same of another processor. That takes none of its tools.
    pub fn cfg_on(&self, processor: Processor) -> Result<Vec<String>, Error> {
        let flag = format!("--target={processor}");
        let known = || self.toolchains.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(found) = known().get(&flag) {
            return Ok(found.cfg.clone());
        }
        let found = Toolchain::find(&self.toolchain.tool("rustc"), std::slice::from_ref(&flag))?;
        Ok(known().entry(flag).or_insert(found).cfg.clone())
    }

    /// How many other subjects asked for this library before this one first did.
    pub(crate) fn rank_among_users(&self, library: &str, subject: String) -> usize {
        let mut users = self.users.lock().unwrap_or_else(PoisonError::into_inner);
        let users = users.entry(library.to_owned()).or_default();
        users.iter().position(|user| *user == subject).unwrap_or_else(|| {
            users.push(subject);
            users.len() - 1
        })
    }

    pub fn compiler(&self) -> &str {
        &self.toolchain.version
    }

    /// Must pass before anything in the lockfile is downloaded.
    pub fn screen(&self, entries: &[lockfile::Entry]) -> Result<(), Error> {
        let mut from_registry = entries.iter().filter(|entry| entry.is_from_crates_io());
        from_registry.try_for_each(|entry| self.screen_release(&entry.name, &entry.version))
    }

    pub fn screen_release(&self, name: &str, version: &Version) -> Result<(), Error> {
        let refusal = |banned: &Banned| Error::Malicious {
            name: name.to_owned(),
            version: version.clone(),
            advisory: banned.advisory.clone(),
        };
        self.banned.iter().find(|banned| banned.covers(name, version)).map(refusal).map_or(Ok(()), Err)
    }

    pub fn ban_on(&self, entry: &lockfile::Entry) -> Option<&Banned> {
        self.banned
            .iter()
            .find(|banned| entry.is_from_crates_io() && banned.covers(&entry.name, &entry.version))
    }
}

impl Banned {
    /// The registry takes a name in either case, and `-` for `_`.
    fn covers(&self, name: &str, version: &Version) -> bool {
        let is_named = self.package.len() == name.len()
            && self.package.replace('_', "-").eq_ignore_ascii_case(&name.replace('_', "-"));
        is_named && !self.clean.iter().any(|clean| clean.matches(version))
    }
}
