//! Leaks by taint: the secret is marked undefined, and memcheck reports what depends on it.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use dissent_results::{Site, SiteKind, Taint};
use dissent_subjects::Flavour;
use roxmltree::Node;

use super::functions::Functions;
use super::unmeasured::Unmeasured;
use super::valgrind;
pub use super::valgrind::is_installed;
use crate::campaign::Lineup;
use crate::catalogue::PUBLIC_BRANCHES;
use crate::subject::Subject;
use crate::worker::{CANARY, Timed};

const FLAGS: [&str; 6] = [
    "--tool=memcheck",
    "--xml=yes",
    "--error-limit=no",
    "--num-callers=64",
    "--leak-check=no",
    "--read-inline-info=yes",
];

struct Frame {
    is_in_subject: bool,
    function: String,
    path: PathBuf,
    line: usize,
}

pub fn run(lineup: &Lineup, subject: usize, secret: usize) -> Result<Taint> {
    let xml = valgrind::run(lineup, subject, &FLAGS, "--xml-file", Timed::Taint { secret })?;
    let document = roxmltree::Document::parse(&xml)
        .map_err(|cause| Unmeasured::Broken(format!("Valgrind didn't finish its report: {cause}")))?;
    let (subject, mut sites, mut has_canary) = (&lineup.subjects[subject], BTreeSet::new(), false);
    let library = subject.artifact(Flavour::Plain).library();
    let mut functions = HashMap::new();
    for error in document.root_element().children().filter(|node| node.has_tag_name("error")) {
        let kind = match text(error, "kind") {
            "UninitCondition" => SiteKind::Branch,
            "UninitValue" => SiteKind::Address,
            _ => continue,
        };
        let stack = error
            .children()
            .find(|node| node.has_tag_name("stack"))
            .into_iter()
            .flat_map(|stack| stack.children());
        let frames: Vec<Frame> = stack.filter(Node::is_element).map(|node| frame(node, &library)).collect();
        has_canary |= frames.iter().any(|frame| frame.function.contains(CANARY));
        sites.extend(site(subject, &lineup.spec().name, kind, &frames, &mut functions));
    }
    ensure!(has_canary, Unmeasured::Broken("Valgrind missed a leak that was planted to check it".to_owned()));
    let (public, sites) =
        sites.into_iter().partition(|site| PUBLIC_BRANCHES.iter().any(|branch| branch.covers(site)));
    Ok(Taint { sites, public })
}

/// The innermost place in a crate that has a line. A branch that the compiler made has none, and
/// its caller's is the useful one.
fn site(
    subject: &Subject,
    primitive: &str,
    kind: SiteKind,
    frames: &[Frame],
    functions: &mut HashMap<PathBuf, Functions>,
) -> Option<Site> {
    let own = || frames.iter().filter(|frame| frame.is_in_subject);
    let in_crates: Vec<_> =
        own().filter_map(|frame| Some((frame, valgrind::locate(subject, &frame.path)?))).collect();
    let Some(innermost) = in_crates.first() else {
        // Our own code checks UTF-8, and acts on whether the library refused. Only the adapter's lines count.
        let is_ours =
            |frame: &&Frame| ["adapter.rs", "src/api.rs"].iter().any(|file| frame.path.ends_with(file));
        let frame = own().find(|frame| is_ours(frame) || frame.path.as_os_str().is_empty());
        let frame = frame.filter(|frame| !frame.path.ends_with("src/api.rs"))?;
        let adapter =
            subject.library.adapter(primitive, &subject.name.mode, &subject.plan.package().version).ok()?;
        let (function, source) =
            (function_at(&adapter.source, frame, functions), line_of(&adapter.source, frame.line));
        return Some(Site {
            kind,
            package: format!("the adapter of {}", subject.library.name),
            file: adapter.file.clone(),
            line: frame.line,
            function,
            source,
        });
    };
    let (frame, (package, file)) = in_crates
        .iter()
        .find(|(frame, (package, _))| frame.line > 0 && !compares_arrays(&package.name, frame))
        .unwrap_or(innermost);
    // The path comes from the subject, and must not lead out of its source.
    let path = package
        .folder
        .join(file)
        .canonicalize()
        .ok()
        .filter(|path| package.folder.canonicalize().is_ok_and(|folder| path.starts_with(folder)));
    let source = path.and_then(|path| crate::files::read_text(&path, 16).ok()).unwrap_or_default();
    Some(Site {
        kind,
        package: package.name.clone(),
        file: file.display().to_string(),
        line: frame.line,
        function: function_at(&source, frame, functions),
        source: line_of(&source, frame.line),
    })
}

/// These crates compare whatever they are given, as the standard library does, so the caller's line says more.
fn compares_arrays(package: &str, frame: &Frame) -> bool {
    matches!(package, "generic-array" | "hybrid-array") && valgrind::bare_name(&frame.function) == "eq"
}

/// Valgrind has no name for some inlined functions, and none of use for a closure, so the source comes first.
fn function_at(source: &str, frame: &Frame, known: &mut HashMap<PathBuf, Functions>) -> String {
    let is_rust = frame.path.extension() == Some("rs".as_ref());
    let functions = is_rust.then(|| known.entry(frame.path.clone()).or_insert_with(|| Functions::of(source)));
    let named = functions.and_then(|functions| functions.around(frame.line));
    named.map_or_else(|| valgrind::bare_name(&frame.function), str::to_owned)
}

fn line_of(source: &str, line: usize) -> String {
    line.checked_sub(1)
        .and_then(|at| source.lines().nth(at))
        .unwrap_or_default()
        .trim()
        .chars()
        .take(200)
        .collect()
}

fn frame(node: Node, library: &Path) -> Frame {
    Frame {
        is_in_subject: Path::new(text(node, "obj")) == library,
        function: text(node, "fn").to_owned(),
        path: Path::new(text(node, "dir")).join(text(node, "file")),
        line: text(node, "line").parse().unwrap_or(0),
    }
}

fn text<'a>(node: Node<'a, '_>, tag: &str) -> &'a str {
    node.children().find(|child| child.has_tag_name(tag)).and_then(|child| child.text()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_public_branch_hides_no_other_report_in_its_function() {
        let site = |kind, source: &str| Site {
            kind,
            package: "base64ct".into(),
            file: String::new(),
            line: 1,
            function: "decode".into(),
            source: source.into(),
        };
        let is_public = |site| PUBLIC_BRANCHES.iter().any(|branch| branch.covers(&site));
        assert!(is_public(site(SiteKind::Branch, "if err == 0 {")));
        assert!(!is_public(site(SiteKind::Branch, "if src[0] == b'A' {")));
        assert!(!is_public(site(SiteKind::Address, "if err == 0 {")));
    }
}
