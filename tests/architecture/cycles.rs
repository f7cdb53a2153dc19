//! Finds modules that depend on each other.
//!
//! Each module is looked at in turn. Its parts are its own file and its children, each child taken
//! whole with all that is under it, and those parts must form no cycle.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use crate::modules::{Modules, Segments};
use crate::workspace::planted;

const MOST_PLACES_SHOWN: usize = 4;

/// Parts of one module, each of which leads to all the others.
pub struct Cycle {
    parts: BTreeSet<String>,
    arrows: Vec<Arrow>,
}

#[derive(Clone)]
struct Arrow {
    from: String,
    to: String,
    places: Vec<String>,
}

pub fn find(modules: &Modules) -> Vec<Cycle> {
    let mut arrows_by_parent: BTreeMap<Segments, Vec<Arrow>> = BTreeMap::new();
    for reference in modules.references() {
        let shared = reference.from.iter().zip(&reference.to).take_while(|(from, to)| from == to).count();
        let (from, to) = (part(&reference.from, shared), part(&reference.to, shared));
        let arrows = arrows_by_parent.entry(reference.from[..shared].to_vec()).or_default();
        match arrows.iter_mut().find(|arrow| arrow.from == from && arrow.to == to) {
            Some(arrow) => arrow.places.push(reference.place),
            None => arrows.push(Arrow { from, to, places: vec![reference.place] }),
        }
    }
    arrows_by_parent.values().flat_map(|arrows| cycles_among(arrows)).collect()
}

/// The name of the part that holds `module`, in its ancestor at this depth.
fn part(module: &[String], depth: usize) -> String {
    if module.is_empty() { "crate".to_owned() } else { module[..module.len().min(depth + 1)].join("::") }
}

fn cycles_among(arrows: &[Arrow]) -> Vec<Cycle> {
    let mut cycles: Vec<Cycle> = Vec::new();
    for start in arrows.iter().map(|arrow| &arrow.from) {
        let mut parts = reachable(arrows, start);
        parts.retain(|part| reachable(arrows, part).contains(start));
        if !parts.is_empty() && cycles.iter().all(|cycle| cycle.parts != parts) {
            let inside =
                arrows.iter().filter(|arrow| parts.contains(&arrow.from) && parts.contains(&arrow.to));
            let arrows = inside.cloned().collect();
            cycles.push(Cycle { parts, arrows });
        }
    }
    cycles
}

fn reachable(arrows: &[Arrow], start: &str) -> BTreeSet<String> {
    let mut reached = BTreeSet::new();
    let mut pending = vec![start];
    while let Some(part) = pending.pop() {
        for arrow in arrows.iter().filter(|arrow| arrow.from == part) {
            if reached.insert(arrow.to.clone()) {
                pending.push(&arrow.to);
            }
        }
    }
    reached
}

impl Cycle {
    fn names(&self) -> String {
        Vec::from_iter(self.parts.iter().cloned()).join(", ")
    }
}

impl fmt::Display for Cycle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "a cycle among {}", self.names())?;
        for arrow in &self.arrows {
            writeln!(f, "  {} -> {}", arrow.from, arrow.to)?;
            for place in arrow.places.iter().take(MOST_PLACES_SHOWN) {
                writeln!(f, "      {place}")?;
            }
            if arrow.places.len() > MOST_PLACES_SHOWN {
                writeln!(f, "      and {} more", arrow.places.len() - MOST_PLACES_SHOWN)?;
            }
        }
        Ok(())
    }
}

fn cycles_in(files: &[(&str, &str)]) -> Vec<Cycle> {
    find(&Modules::read(planted(files).path(), "lib.rs".as_ref()))
}

fn names_of_cycles_in(files: &[(&str, &str)]) -> Vec<String> {
    cycles_in(files).iter().map(Cycle::names).collect()
}

/// `a` uses `b`, and `b.rs` has this code.
fn with_code_in_b(code: &str) -> Vec<String> {
    names_of_cycles_in(&[
        ("lib.rs", "mod a; mod b; pub use a::A as Renamed; pub use a::*;"),
        ("a.rs", "pub struct A(crate::b::B); pub fn make() {}"),
        ("b.rs", &format!("pub struct B; {code}")),
    ])
}

#[test]
fn a_cycle_is_found_however_it_is_spelt() {
    for code in [
        "use crate::a::A;",
        "use super::{a::{self as other}};",
        "use crate::a::*;",
        "use crate::Renamed;",
        "use crate::make;",
        "use super::*; fn f() { make() }",
        "fn f() { use crate::a::make; }",
        "fn f(_: Vec<self::super::a::A>) {}",
        "fn f() { println!(\"{:?}\", 0..crate::a::make()) }",
        "macro_rules! m { () => { $crate::a::make() } }",
        "mod inline { use super::super::a::A; }",
    ] {
        assert_eq!(with_code_in_b(code), ["a, b"], "{code}");
    }
}

#[test]
fn tests_comments_and_like_names_make_no_cycle() {
    for code in [
        "",
        "#[cfg(test)] mod tests { use crate::a::A; }",
        "/// See [`crate::a::A`].\npub(crate) fn f() -> &'static str { \"crate::a::A\" }",
        "use other::a::A; use hex; fn f(a: A) { a::make(); hex::encode() }",
        "use super::*; fn f(a: B) { a.make() }",
    ] {
        assert_eq!(with_code_in_b(code), [""; 0], "{code}");
    }
}

#[test]
fn a_parent_that_uses_its_child_keeps_nothing_that_the_child_uses() {
    let child = ("a/x.rs", "pub fn f(_: super::Shared) {}");
    let keeping = ("a/mod.rs", "mod x; pub struct Shared; fn g() { x::f(Shared) }");
    assert_eq!(names_of_cycles_in(&[("lib.rs", "mod a;"), keeping, child]), ["a, a::x"]);

    let passing_on = ("a/mod.rs", "mod x; mod y; pub use y::Shared; fn g() { x::f(Shared) }");
    let files = [("lib.rs", "mod a;"), passing_on, child, ("a/y.rs", "pub struct Shared;")];
    assert_eq!(names_of_cycles_in(&files), [""; 0]);
}

#[test]
fn siblings_are_taken_whole_and_each_arrow_is_shown_with_its_line() {
    let cycles = cycles_in(&[
        ("lib.rs", "mod a; mod b; mod c; mod outside;"),
        ("a.rs", "mod x; pub mod y;"),
        ("a/x.rs", "use crate::b::B;"),
        ("a/y.rs", "pub struct Y;"),
        ("b.rs", "pub struct B(crate::c::C);"),
        ("c.rs", "\npub struct C(crate::a::y::Y);"),
        ("outside.rs", "use crate::b::B;"),
    ]);
    let shown = "a cycle among a, b, c
  a -> b
      a/x.rs:1 crate::b::B
  b -> c
      b.rs:1 crate::c::C
  c -> a
      c.rs:2 crate::a::y::Y
";
    assert_eq!(cycles.iter().map(Cycle::to_string).collect::<Vec<_>>(), [shown]);
}
