//! Which parts of a package one build has.

use super::settings::{Platform, Settings, Truth};
use crate::package::{Package, Site};
use crate::source::{FirstThatHolds, Module, Predicate};

pub struct Presence<'a> {
    pub package: &'a Package,
    pub settings: Settings<'a>,
    /// For each file, whether the modules above it lead to it.
    files: Vec<Truth>,
    /// For each file and each of its bytes, whether the file's own conditions admit it. Empty if all do.
    bytes: Vec<Vec<Truth>>,
}

impl<'a> Presence<'a> {
    pub fn of(package: &'a Package, platform: Platform<'a>) -> Self {
        let settings = Settings::new(package, platform);
        let mut bytes = Vec::new();
        for file in &package.files {
            let outline = &file.source.outline;
            let gates = outline.gates.iter().chain(&outline.flow.gates);
            let gates: Vec<_> = gates.map(|gate| (&gate.bytes, settings.holds(&gate.predicate))).collect();
            let mut admitted = Vec::new();
            // The strictest comes last, and so prevails.
            for level in [Truth::Maybe, Truth::No] {
                for &(gated, _) in gates.iter().filter(|(_, truth)| *truth == level) {
                    admitted.resize(file.source.whole_text().len(), Truth::Yes);
                    admitted.get_mut(gated.clone()).unwrap_or_default().fill(level);
                }
            }
            bytes.push(admitted);
        }
        let mut presence = Presence { package, settings, files: vec![Truth::No; package.files.len()], bytes };
        presence.follow_modules();
        presence
    }

    pub fn at(&self, file: usize, offset: usize) -> Truth {
        self.files[file].min(self.bytes[file].get(offset).copied().unwrap_or(Truth::Yes))
    }

    pub fn of_token(&self, site: Site) -> Truth {
        self.at(site.file, self.offset(site))
    }

    fn offset(&self, site: Site) -> usize {
        self.package.files[site.file].source.tokens[site.token].bytes.start
    }

    fn follow_modules(&mut self) {
        let package = self.package;
        // For each file, the files that it brings in, and where.
        let mut children = vec![Vec::new(); package.files.len()];
        let mut pending = Vec::new();
        for (at, file) in package.files.iter().enumerate() {
            match package.code_sites.get(&file.name) {
                _ if file.name == package.manifest.library => pending.push((at, Truth::Yes)),
                Some(sites) => sites.iter().for_each(|&site| children[site.file].push((at, site))),
                // A macro may declare it.
                None => pending.push((at, Truth::Maybe)),
            }
        }
        while let Some((file, truth)) = pending.pop() {
            if truth > self.files[file] {
                self.files[file] = truth;
                pending
                    .extend(children[file].iter().map(|&(child, site)| (child, self.brings_in(site, child))));
            }
        }
    }

    fn brings_in(&self, site: Site, child: usize) -> Truth {
        let modules = &self.package.files[site.file].source.outline.modules;
        let module = modules.iter().find(|module| module.offset == self.offset(site));
        let choice = module.map(|module| choice_of(module, &self.package.files[child].name));
        self.of_token(site).min(choice.map_or(Truth::Yes, |choice| self.settings.holds(&choice)))
    }
}

/// The condition on which `file` is the one that holds the module.
fn choice_of(module: &Module, file: &str) -> Predicate {
    let (mut chain, mut ways) = (FirstThatHolds::default(), Vec::new());
    for named in &module.paths {
        let taken = chain.arm(named.condition.clone());
        let steps: Vec<&str> = named.path.split('/').filter(|step| !matches!(*step, "." | "..")).collect();
        ways.extend(std::path::Path::new(file).ends_with(steps.join("/")).then_some(taken));
    }
    if ways.is_empty() { chain.otherwise() } else { Predicate::Any(ways) }
}
