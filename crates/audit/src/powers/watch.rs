//! Runs a changed crate's build-time code on both sides, confined, and compares what it tries and what it writes.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use dissent_engine::session::{Session, in_parallel};
use dissent_results::{Review, ReviewKind, Skip, Stage, abridge};
use dissent_source::{Use, uses_in_generated, words_of};
use dissent_subjects::confine::{Effect, EffectKind, MOST_ATTEMPTS};
use dissent_subjects::{Error, Package, Watched, files_of, is_compilers_tool};

use super::charge::{Charge, Offence, Resolvers};
use super::gains;
use super::judge::Ruling;
use crate::changes::{Changes, Pair};
use crate::folders::differing_files;
use crate::shelf::{Side, held};

/// A crate that rests on more isn't built just to see a macro run.
const MOST_CRATES: usize = 40;

pub struct Watcher<'a> {
    session: &'a Session,
    changes: &'a Changes<'a>,
    recipes: Resolvers<'a>,
    old: Side<'a>,
    new: Side<'a>,
    /// Each is held against the first changed crate that it was run for.
    done: RefCell<BTreeSet<Run>>,
}

/// A build script, or the macros that a crate calls.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Run {
    pub user: Pair,
    pub is_script: bool,
}

impl<'a> Watcher<'a> {
    pub fn new(
        session: &'a Session,
        changes: &'a Changes,
        recipes: Resolvers<'a>,
        [old, new]: [Side<'a>; 2],
    ) -> Self {
        Watcher { session, changes, recipes, old, new, done: RefCell::default() }
    }

    /// Build scripts and macros come before the crates that only serve them.
    pub fn worth_watching(&self) -> Vec<Pair> {
        let has_own_code =
            |pair: &Pair| self.new.package(pair.new).is_proc_macro || self.has_script(pair.new);
        let mut pairs = self.changes.rewritten.clone();
        pairs.retain(|pair| {
            !self.new.package(pair.new).is_member && (has_own_code(pair) || self.is_able_helper(pair.new))
        });
        pairs.sort_by_key(|pair| !has_own_code(pair));
        pairs
    }

    pub fn watch(&self, pair: Pair) -> Result<Result<Ruling, Skip>> {
        let mut runs =
            Vec::from_iter(self.has_script(pair.new).then_some(Run { user: pair, is_script: true }));
        if self.new.package(pair.new).is_proc_macro || self.is_able_helper(pair.new) {
            runs.extend(self.smallest_user(pair.new)?);
        }
        let Some(first) = runs.first() else { return Ok(Err(Skip::NoSmallUser)) };
        if self.rests_on_stand_in(first.user) {
            return Ok(Err(Skip::OldSideIsMalicious));
        }
        let mut ruling = Ruling::default();
        for run in runs.into_iter().filter(|run| self.done.borrow_mut().insert(*run)) {
            match self.compare(pair, run)? {
                Ok(more) => {
                    ruling.charges.extend(more.charges);
                    ruling.reviews.extend(more.reviews);
                }
                Err(why) => return Ok(Err(why)),
            }
        }
        Ok(Ok(ruling))
    }

    /// `pair` is the changed crate that the differences are held against.
    pub fn compare(&self, pair: Pair, run: Run) -> Result<Result<Ruling, Skip>> {
        let (before, now) = self.changes.packages(run.user);
        let recipes = [(self.recipes.old)(run.user.old), (self.recipes.new)(run.user.new)];
        let workshop = &self.session.workshop;
        let mut sides = in_parallel(recipes, |recipe| {
            let plan = workshop.inspect(&now.name, &recipe)?;
            if run.is_script { workshop.watch_script(&plan) } else { workshop.watch_macros(&plan) }
        });
        let (new, old) = (sides.remove(1), sides.remove(0));
        if let (Err(error @ Error::Build { .. }), Err(Error::Build { .. })) = (&old, &new) {
            return Ok(Err(Skip::Unbuildable { message: abridge(&error.to_string()) }));
        }
        let (old, new) = (old.context("the old side")?, new.context("the new side")?);
        let mut ruling = Ruling::default();
        let Some(new) = new else { return Ok(Ok(ruling)) };
        ensure!(new.attempts.len() < MOST_ATTEMPTS, "its build reached for too many things to tell them all");

        let mut fresh = new_attempts(old.as_ref().map_or(&[], |old| &old.attempts), &new.attempts);
        fresh.sort_by_key(|effect| effect.kind);
        for effects in fresh.chunk_by(|a, b| a.kind == b.kind) {
            let offence = Offence::Tries(effects.to_vec());
            ruling.charges.push(Charge {
                old: Some(pair.old),
                new: pair.new,
                offence,
                uses: Vec::new(),
                user: None,
            });
        }

        // An expansion holds the crate's own code too, whose gains are not the macro's.
        let mut had = [self.old.library(run.user.old)?, self.new.library(run.user.new)?].concat();
        had.extend(self.new.library(pair.new)?);
        had.extend(held(
            pair.old,
            &old.as_ref().map(|old| generated(old, before, run)).transpose()?.unwrap_or_default(),
        ));
        let gained = gains::of_library(&had, &held(pair.new, &generated(&new, now, run)?));
        ruling.charges.extend(Charge::of_gains(Some(pair.old), pair.new, Stage::Generated, &gained));
        ruling.charges.iter_mut().for_each(|charge| charge.user = Some(run.user));

        if let Some(old) = old.filter(|_| run.is_script) {
            let is_rust = |file: &Path| file.extension() == Some("rs".as_ref());
            for file in differing_files(&old.generated, &new.generated, is_rust) {
                let name = format!("$OUT_DIR/{}", file.display());
                ruling.reviews.push(Review::new(ReviewKind::ChangedGeneratedCode, &now.name, name));
            }
        }
        Ok(Ok(ruling))
    }

    fn has_script(&self, at: usize) -> bool {
        self.new.package(at).build_script.is_some()
    }

    /// A library that build-time code calls, and that could try something. If it can't be read, its powers' unit says so.
    fn is_able_helper(&self, at: usize) -> bool {
        let is_able = |uses: Vec<_>| !gains::of_library(&[], &uses).is_empty();
        self.new.runs_in_builds(at) && self.new.library(at).is_ok_and(is_able)
    }

    fn rests_on_stand_in(&self, user: Pair) -> bool {
        let mut closure = self.changes.old.closure(user.old).into_iter();
        closure.any(|at| self.session.workshop.is_stand_in(self.old.package(at)))
    }

    /// The cheapest build that runs a macro, or a library that serves builds.
    fn smallest_user(&self, at: usize) -> Result<Option<Run>> {
        let graph = self.changes.new;
        let serves = |root: usize| graph.reachable(root, |it| &it.linked).contains(&at);
        let macros: Vec<usize> =
            (0..graph.packages.len()).filter(|&it| graph.packages[it].is_proc_macro && serves(it)).collect();
        let mut users: Vec<(Pair, BTreeSet<usize>)> =
            self.changes.pairs.iter().map(|&user| (user, graph.closure(user.new))).collect();
        users.retain(|(user, closure)| {
            user.new != at
                && closure.contains(&at)
                && closure.len() <= MOST_CRATES
                && !self.rests_on_stand_in(*user)
        });
        users.sort_by_key(|(user, closure)| (self.changes.rewritten.contains(user), closure.len()));
        for (user, closure) in users {
            let package = self.new.package(user.new);
            if !self.new.reading(user.new)?.has_library {
                continue;
            }
            if package.build_script.is_some() && package.for_build.iter().any(|&root| serves(root)) {
                return Ok(Some(Run { user, is_script: true }));
            }
            for &of_macros in macros.iter().filter(|&&it| it != user.new && closure.contains(&it)) {
                if calls_any(package, &self.new.reading(of_macros)?.macros) {
                    return Ok(Some(Run { user, is_script: false }));
                }
            }
        }
        Ok(None)
    }
}

/// Whether a crate's code seems to call one of these macros, and doesn't only export it.
fn calls_any(package: &Package, macros: &BTreeSet<String>) -> bool {
    let is_call = |line: &str, name: &String| {
        let is_attribute = line.starts_with("#[") && words_of(line).any(|it| it == name);
        !line.starts_with("//") && (is_attribute || line.contains(&format!("{name}!")))
    };
    let folder = package.folder.join("src");
    let sources = files_of(&folder).filter(|file| file.extension() == Some("rs".as_ref()));
    let mut texts = sources.filter_map(|file| fs::read_to_string(file).ok());
    texts.any(|text| text.lines().any(|line| macros.iter().any(|name| is_call(line.trim_start(), name))))
}

fn generated(watched: &Watched, package: &Package, run: Run) -> Result<Vec<Use>> {
    let mut uses = uses_in_generated(&watched.generated, &package.folder)?;
    for usage in &mut uses {
        usage.file = if run.is_script {
            format!("$OUT_DIR/{}", usage.file)
        } else {
            format!("{}, expanded", package.name)
        };
    }
    Ok(uses)
}

/// Any build may ask the compiler, and one that ran a compiler's tool may run the others.
fn new_attempts(old: &[Effect], new: &[Effect]) -> Vec<Effect> {
    fn object(effect: &Effect) -> &str {
        effect.call.split_once('(').map_or(&effect.call, |(_, rest)| rest.trim_end_matches(')'))
    }
    let is_compiler =
        |effect: &Effect| effect.kind == EffectKind::Process && Path::new(object(effect)).ends_with("rustc");
    let is_tool = |effect: &Effect| effect.kind == EffectKind::Process && is_compilers_tool(object(effect));
    let ran_tools = old.iter().any(|effect| is_tool(effect) && !is_compiler(effect));
    // A temporary file has a new name each time.
    let is_temporary = |effect: &Effect| Path::new(object(effect)).parent() == Some("/tmp".as_ref());
    let is_same = |a: &Effect, b: &Effect| object(a) == object(b) || (is_temporary(a) && is_temporary(b));
    let is_old =
        |effect: &Effect| old.iter().any(|other| other.kind == effect.kind && is_same(other, effect));
    let is_expected =
        |effect: &Effect| is_old(effect) || is_compiler(effect) || (ran_tools && is_tool(effect));
    new.iter().filter(|effect| !is_expected(effect)).cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn effects(calls: &str) -> Vec<Effect> {
        let kind =
            |call: &str| if call.starts_with("execve") { EffectKind::Process } else { EffectKind::FileRead };
        calls.split_whitespace().map(|call| Effect { kind: kind(call), call: call.to_owned() }).collect()
    }

    #[test]
    fn only_what_the_old_build_did_not_try_is_new() {
        let table = [
            ("", "execve(/toolchain/bin/rustc)", ""),
            ("execve(/toolchain/bin/rustc)", "execve(cc)", "execve(cc)"),
            ("execve(cc)", "execve(cc) execve(ar) execve(sh)", "execve(sh)"),
            ("statx(~/.config)", "openat(~/.config) openat(~/.ssh)", "openat(~/.ssh)"),
            ("openat(/tmp/a1)", "openat(/tmp/b2)", ""),
        ];
        for (old, new, fresh) in table {
            assert_eq!(new_attempts(&effects(old), &effects(new)), effects(fresh), "{old} to {new}");
        }
    }
}
