//! Decides, from what was read, what fails and what is only listed.

use std::collections::BTreeSet;

use anyhow::Result;
use dissent_results::{BuildCode, Power, Review, ReviewKind, Stage};
use dissent_source::Target;
use dissent_subjects::is_compilers_tool;

use super::charge::{Charge, Offence};
use super::near_miss::is_near_miss;
use super::{gains, listing};
use crate::changes::{Changes, Pair};
use crate::known::known;
use crate::shelf::{Held, Side, held};

pub struct Judge<'a> {
    pub changes: &'a Changes<'a>,
    pub old: Side<'a>,
    pub new: Side<'a>,
    /// New and changed build-time code fails, however ordinary.
    pub denies_build_change: bool,
}

#[derive(Default)]
pub struct Ruling {
    pub charges: Vec<Charge>,
    pub reviews: Vec<Review>,
    /// How many files were read.
    pub files: usize,
}

impl Judge<'_> {
    /// A crate against an earlier release of it.
    pub fn changed(&self, pair: Pair) -> Result<Ruling> {
        let fresh = self.new_dependencies(pair)?;
        let (old, new) = (self.old.library(pair.old)?, self.new.library(pair.new)?);
        let only_serves_builds = self.new.only_serves_builds(pair.new);
        // The allow-list holds for all code that runs in a build.
        let counted =
            |uses: &[Held]| if only_serves_builds { gains::extraordinary(uses) } else { uses.to_vec() };
        let mut gained = gains::of_library(&counted(&old), &counted(&new));
        let linked: Vec<usize> = fresh.iter().copied().filter(|at| self.links(pair.new, *at)).collect();
        if !linked.is_empty() {
            let brought = self.brought_to(pair.new, &linked)?;
            gained.extend(gains::of_library(&counted(&self.had(pair)?), &counted(&brought)));
        }

        let mut ruling = Ruling { files: self.new.reading(pair.new)?.files, ..Ruling::default() };
        let mut gained_in_build = self.build_gains(pair, &fresh, &mut ruling)?;
        if self.new.runs_in_builds(pair.new) && !self.new.package(pair.new).is_proc_macro {
            gained_in_build
                .extend(self.new_targets_of_helper(pair)?.into_iter().filter(|held| !gained.contains(held)));
        }
        gained_in_build.extend(gained.extract_if(.., |held| only_serves_builds && !held.usage.is_quoted));
        ruling.charges.extend(Charge::of_gains(Some(pair.old), pair.new, Stage::Library, &gained));
        ruling.charges.extend(Charge::of_gains(Some(pair.old), pair.new, Stage::Build, &gained_in_build));

        let [old, new] = [[old, self.old.build_code(pair.old)?], [new, self.new.build_code(pair.new)?]]
            .map(|it| it.concat());
        let failing = [gained, gained_in_build].concat();
        ruling.reviews.extend(listing::new_uses(self.changes, pair.new, &old, &new, &failing));
        ruling.reviews.extend(listing::other_files(self.old, self.new, pair)?);
        Ok(ruling)
    }

    /// A crate that the base had no release of. `gainer` is the changed crate that brought it in. With none, the project chose it.
    pub fn added(&self, at: usize, gainer: Option<Pair>) -> Result<Ruling> {
        let (library, code) = (self.new.library(at)?, self.whole_build_code(self.new, at)?);
        let mut ruling = Ruling { files: self.new.reading(at)?.files, ..Ruling::default() };
        ruling.reviews.push(listing::added(self.new, at, &library, &code));
        let unusual = gains::of_build(&[], &code);
        match gainer {
            Some(gainer) => {
                ruling.charges.extend(Charge::of_gains(Some(gainer.old), gainer.new, Stage::Build, &unusual))
            }
            None => {
                let early: Vec<Held> =
                    library.into_iter().filter(|it| it.usage.power == Power::BeforeMain).collect();
                ruling.charges.extend(Charge::of_gains(None, at, Stage::Library, &early));
                ruling.charges.extend(Charge::of_gains(
                    None,
                    at,
                    Stage::Build,
                    &gains::beyond_compiling(&code),
                ));
            }
        }
        let uses = if gainer.is_some() { unusual } else { Vec::new() };
        if let Some(code) = listing::build_code_of(self.new.package(at))
            && (self.denies_build_change || !uses.is_empty())
        {
            let offence = self.new_code(at, code, gainer.map(|gainer| gainer.new))?;
            ruling.charges.push(Charge { old: None, new: at, offence, uses, user: None });
        }

        let name = &self.new.package(at).name;
        let mut locked = self.old.graph.packages.iter().filter(|it| !it.is_member);
        if let Some(other) = locked.find(|other| is_near_miss(name, &other.name)) {
            let offence = Offence::LooksLike(other.name.clone());
            ruling.charges.push(Charge { old: None, new: at, offence, uses: Vec::new(), user: None });
        }
        Ok(ruling)
    }

    /// Those that the release added. One that was optional all along came with a feature that someone else chose.
    pub fn new_dependencies(&self, pair: Pair) -> Result<Vec<usize>> {
        let (before, now) = self.changes.packages(pair);
        let was_there =
            |name: &String| before.dependencies.iter().any(|&at| self.old.package(at).name == *name);
        let mut fresh = now.dependencies.clone();
        fresh.retain(|&at| !was_there(&self.new.package(at).name));
        if !fresh.is_empty() {
            let optional = &self.old.reading(pair.old)?.optional & &self.new.reading(pair.new)?.optional;
            fresh.retain(|&at| !optional.contains(&self.new.package(at).name));
        }
        Ok(fresh)
    }

    fn links(&self, at: usize, dependency: usize) -> bool {
        let package = self.new.package(at);
        !package.is_proc_macro && package.linked.contains(&dependency)
    }

    /// What the old release could do: itself, by calling a dependency, or through crates that have now gone from under it.
    fn had(&self, pair: Pair) -> Result<Vec<Held>> {
        let names = |side: Side, at| -> BTreeSet<String> {
            side.graph.closure(at).into_iter().map(|at| side.package(at).name.clone()).collect()
        };
        let (kept, mut uses) = (names(self.new, pair.new), self.old.library(pair.old)?);
        let direct = &self.old.package(pair.old).linked;
        for at in self.old.graph.linked_closure(pair.old) {
            if direct.contains(&at) || !kept.contains(&self.old.package(at).name) {
                uses.extend(self.old.offered_by(at)?);
            }
        }
        Ok(uses)
    }

    fn whole_build_code(&self, side: Side, at: usize) -> Result<Vec<Held>> {
        Ok([side.build_code(at)?, side.brought_by(&side.build_dependencies(at))?].concat())
    }

    fn build_gains(&self, pair: Pair, fresh: &[usize], ruling: &mut Ruling) -> Result<Vec<Held>> {
        let (before, now) = self.changes.packages(pair);
        let Some(code) = listing::build_code_of(now) else { return Ok(Vec::new()) };
        let (old_reading, new_reading) = (self.old.reading(pair.old)?, self.new.reading(pair.new)?);
        let script = new_reading.script.as_ref();
        let new_macro = (now.is_proc_macro && !before.is_proc_macro).then_some(BuildCode::ProceduralMacro);
        let new_code = new_macro
            .or((script.is_some() && old_reading.script.is_none()).then_some(BuildCode::BuildScript));

        // A dependency that it had is judged when it changes itself.
        let had_it = |at: &usize| {
            let mut earlier = self.old.build_dependencies(pair.old).into_iter();
            new_code.is_none() && earlier.any(|it| self.old.package(it).name == self.new.package(*at).name)
        };
        let is_chosen = |at: &usize| {
            let name = &self.new.package(*at).name;
            !fresh.contains(at)
                && new_code.is_none()
                && before.dependencies.iter().all(|&it| self.old.package(it).name != *name)
        };
        let mut dependencies = self.new.build_dependencies(pair.new);
        dependencies.retain(|at| !had_it(at) && !is_chosen(at));
        let mut gained = gains::of_build(&self.old.build_code(pair.old)?, &self.new.build_code(pair.new)?);
        if !dependencies.is_empty() {
            let had = self.whole_build_code(self.old, pair.old)?;
            gained.extend(gains::of_build(&had, &self.brought_to(pair.new, &dependencies)?));
        }

        let charge = |offence, uses| Charge { old: Some(pair.old), new: pair.new, offence, uses, user: None };
        let review = |what, detail: &str| Review::new(what, &now.name, detail.to_owned());
        let root = script.map_or("", |script| script.root.as_str());
        let is_script_changed = script.map(|it| it.digest) != old_reading.script.as_ref().map(|it| it.digest);
        match new_code {
            Some(new_code) if self.denies_build_change || !gained.is_empty() => {
                ruling.charges.push(charge(self.new_code(pair.new, new_code, None)?, gained.clone()));
            }
            Some(BuildCode::BuildScript) => ruling.reviews.push(review(ReviewKind::NewBuildScript, root)),
            Some(BuildCode::ProceduralMacro) => {
                ruling.reviews.push(review(ReviewKind::NewMacro, &now.version.to_string()))
            }
            None => {
                let is_changed = is_script_changed && script.is_some();
                ruling.reviews.extend(is_changed.then(|| review(ReviewKind::ChangedBuildScript, root)));
                if self.denies_build_change && (is_changed || code == BuildCode::ProceduralMacro) {
                    ruling.charges.push(charge(Offence::ChangedBuildCode, Vec::new()));
                }
            }
        }
        Ok(gained)
    }

    /// For a library that build scripts or macros call. It may be any library, so it is held to less than they are.
    fn new_targets_of_helper(&self, pair: Pair) -> Result<Vec<Held>> {
        let own = |side: Side, at: usize| -> Result<Vec<Held>> {
            let reading = side.reading(at)?;
            Ok(gains::extraordinary(&held(at, reading.library.iter().chain(&reading.hosts))))
        };
        let is_known = known(self.new.package(pair.new)).is_some();
        let mut targets = gains::new_targets(&own(self.old, pair.old)?, &own(self.new, pair.new)?);
        targets.retain(|Held { usage, .. }| match (usage.power, &usage.target) {
            (Power::File, Target::Named(path)) => !is_known && is_private(path),
            // One that drives compilers learns of new ones all the time, and builds their names from parts.
            (Power::Process, Target::Named(program)) if is_known => {
                !is_compilers_tool(program) && usage.source.contains(&format!("(\"{program}"))
            }
            (Power::Network, _) => !(is_known && usage.is_doubtful),
            (power, _) => power == Power::Process && !is_known,
        });
        Ok(targets)
    }

    /// What new dependencies let a crate do. One that the project already had has its own reasons to read a file or a
    /// variable, so that counts only if the crate names the function that does.
    fn brought_to(&self, at: usize, dependencies: &[usize]) -> Result<Vec<Held>> {
        let (reading, mut uses) = (self.new.reading(at)?, self.new.brought_by(dependencies)?);
        let was_locked =
            |at: usize| self.old.graph.packages.iter().any(|it| it.name == self.new.package(at).name);
        uses.retain(|Held { holder, usage }| {
            let is_called =
                dependencies.contains(holder) && usage.function.as_ref().is_some_and(|it| reading.names(it));
            is_called || matches!(usage.power, Power::Network | Power::Process) || !was_locked(*holder)
        });
        Ok(uses)
    }

    fn new_code(&self, at: usize, code: BuildCode, gainer: Option<usize>) -> Result<Offence> {
        let reading = self.new.reading(at)?;
        let script = reading.script.as_ref().filter(|_| code == BuildCode::BuildScript);
        Ok(Offence::NewBuildCode { code, script: script.map(|script| script.root.clone()), gainer })
    }
}

/// Libraries look in `/dev`, `/proc` and the like for what the machine offers.
fn is_private(path: &str) -> bool {
    let is_outside = path.starts_with(['/', '$', '~']) || path.contains(":\\");
    is_outside
        && !["/dev", "/proc", "/sys", "/usr", "/lib", "/opt"].iter().any(|system| path.starts_with(system))
}
