//! Leaks by taint: the secret is marked undefined, and memcheck reports the branches, addresses and divisions
//! that depend on it.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, ensure};
use dissent_oracles::Case;
use dissent_results::{Note, Report, SeenCode, Site, SiteKind, SizeLevel, Taint};
use dissent_subjects::{Artifact, Flavour};
use roxmltree::Node;

use super::frames::Frame;
use super::machine_code::{self, MachineCode};
use super::places::Places;
use super::target::Target;
use super::unmeasured::Unmeasured;
pub use super::valgrind::is_installed;
use super::{back_end, size_levels, valgrind};
use crate::catalogue::PUBLIC_BRANCHES;
use crate::worker::{CANARY, DIVISION_CANARY, DIVISION_CHECK, Timed};

const FLAGS: [&str; 6] = [
    "--tool=memcheck",
    "--xml=yes",
    "--error-limit=no",
    "--num-callers=64",
    "--leak-check=no",
    "--read-inline-info=yes",
];

/// The compiler's routines for 128-bit division. They branch on their operands, and may need no `div` at all.
const DIVIDING_ROUTINES: [&str; 6] =
    ["__udivti3", "__umodti3", "__udivmodti4", "__divti3", "__modti3", "__divmodti4"];

/// Divisions are also looked for at the `asked` levels, and at those that the subject is shipped at.
pub(super) fn run(target: Target, asked: &[SizeLevel]) -> Result<Taint> {
    ensure!(!target.declared().is_computed(), Unmeasured::ComputedSecret);
    let Target { lineup, subject: at, .. } = target;
    let (subject, cases) = (&lineup.subjects[at], cases(target));
    let mut sites = reports(target, subject.artifact(Flavour::Plain), &cases)?;

    let mut opt_levels = Vec::new();
    let is_wanted = |level: &SizeLevel| asked.contains(level) || subject.recipe.size_levels.contains(level);
    for level in SizeLevel::ALL.into_iter().filter(is_wanted).filter(|_| machine_code::IS_SUPPORTED) {
        let Some(artifact) = size_levels::build(lineup.session, subject, level)? else { continue };
        opt_levels.push(level);
        for site in reports(target, &artifact, &cases)?.into_iter().filter(Site::is_division) {
            if !sites.iter().any(|known| Site { opt_level: None, ..known.clone() } == site) {
                sites.insert(Site { opt_level: Some(level), ..site });
            }
        }
    }
    let (public, sites) =
        sites.into_iter().partition(|site| PUBLIC_BRANCHES.iter().any(|branch| branch.covers(site)));
    let back_end = Some(back_end::under_valgrind(lineup, at, &cases)?);
    Ok(Taint { sites, public, divisions_checked: machine_code::IS_SUPPORTED, opt_levels, back_end })
}

/// Tells the reader what taint didn't look at.
pub(super) fn note_gaps(target: Target, taint: &Taint, report: &mut Report) {
    if !taint.divisions_checked {
        report.note(Note::DivisionsUnchecked);
    }
    if let Some(back_end) = taint.back_end.clone().filter(|back_end| back_end.code != SeenCode::Same) {
        report.note(Note::BackEndUntainted { subject: target.label().to_owned(), back_end });
    }
}

/// For a run that must see divisions, or it would tell nothing.
pub(super) fn ensure_sees_divisions() -> Result<(), Unmeasured> {
    if !machine_code::IS_SUPPORTED {
        return Err(Unmeasured::Broken("division by a secret is checked only on Linux on x86-64".to_owned()));
    }
    if is_installed() { Ok(()) } else { Err(Unmeasured::NoValgrind) }
}

/// Each class may go down another path, and memcheck sees only the paths that run.
fn cases(target: Target) -> Vec<Case> {
    let (secret, mut dice) = (target.declared(), fastrand::Rng::with_seed(0));
    let classes = (0..secret.fixed.len()).map(Some).chain([None; 3]);
    classes.map(|fixed| secret.case(fixed, &mut dice)).collect()
}

/// From one run under memcheck.
fn reports(target: Target, artifact: &Artifact, cases: &[Case]) -> Result<BTreeSet<Site>> {
    ensure!(is_installed(), Unmeasured::NoValgrind);
    let (Target { lineup, subject, secret }, library) = (target, artifact.library());
    let code = machine_code::IS_SUPPORTED.then(|| MachineCode::of(&library)).transpose()?;
    let request = Timed::Taint { cases: cases.to_vec(), secret, divisions: code.map(|code| code.divisions) };
    let xml = valgrind::run_on::<()>(lineup, subject, artifact, &FLAGS, "--xml-file", request)?.output;
    let document = roxmltree::Document::parse(&xml)
        .map_err(|cause| Unmeasured::Broken(format!("Valgrind didn't finish its report: {cause}")))?;

    let mut places = Places::new(&lineup.subjects[subject], artifact, &lineup.spec().name);
    let (mut sites, mut has_canary, mut has_division_canary) = (BTreeSet::new(), false, false);
    for error in document.root_element().children().filter(|node| node.has_tag_name("error")) {
        let stack = error.children().find(|node| node.has_tag_name("stack"));
        let stack: Vec<Node> = stack.iter().flat_map(Node::children).filter(Node::is_element).collect();
        let passes = |function: &str| stack.iter().any(|&node| text(node, "fn").contains(function));
        let kind = match text(error, "kind") {
            "UninitCondition" if passes(DIVISION_CHECK) => SiteKind::Division,
            "UninitCondition" if DIVIDING_ROUTINES.into_iter().any(passes) => SiteKind::Division,
            "UninitCondition" => SiteKind::Branch,
            "UninitValue" => SiteKind::Address,
            _ => continue,
        };
        has_canary |= passes(CANARY);
        has_division_canary |= kind == SiteKind::Division && passes(DIVISION_CANARY);
        let in_subject = stack.into_iter().filter(|&node| Path::new(text(node, "obj")) == library);
        sites.extend(places.site(kind, &in_subject.map(frame).collect::<Vec<_>>()));
    }
    ensure!(
        has_canary && (has_division_canary || !machine_code::IS_SUPPORTED),
        Unmeasured::Broken("Valgrind missed a leak that was planted to check it".to_owned())
    );
    Ok(sites)
}

fn frame(node: Node) -> Frame {
    Frame {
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
            opt_level: None,
        };
        let is_public = |site| PUBLIC_BRANCHES.iter().any(|branch| branch.covers(&site));
        assert!(is_public(site(SiteKind::Branch, "if err == 0 {")));
        assert!(!is_public(site(SiteKind::Branch, "if src[0] == b'A' {")));
        assert!(!is_public(site(SiteKind::Division, "if err == 0 {")));
        assert!(!is_public(site(SiteKind::Address, "if err == 0 {")));
    }
}
