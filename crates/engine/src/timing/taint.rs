//! Leaks by taint: the secret is marked undefined, and memcheck reports what depends on it.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, ensure};
use dissent_results::{SiteKind, Taint};
use dissent_subjects::Flavour;
use roxmltree::Node;

use super::frames::Frame;
use super::places::Places;
use super::unmeasured::Unmeasured;
use super::valgrind;
pub use super::valgrind::is_installed;
use crate::campaign::Lineup;
use crate::catalogue::PUBLIC_BRANCHES;
use crate::worker::{CANARY, Timed};

const FLAGS: [&str; 6] = [
    "--tool=memcheck",
    "--xml=yes",
    "--error-limit=no",
    "--num-callers=64",
    "--leak-check=no",
    "--read-inline-info=yes",
];

pub fn run(lineup: &Lineup, subject: usize, secret: usize) -> Result<Taint> {
    let xml = valgrind::run(lineup, subject, &FLAGS, "--xml-file", Timed::Taint { secret })?;
    let document = roxmltree::Document::parse(&xml)
        .map_err(|cause| Unmeasured::Broken(format!("Valgrind didn't finish its report: {cause}")))?;
    let (subject, mut sites, mut has_canary) = (&lineup.subjects[subject], BTreeSet::new(), false);
    let artifact = subject.artifact(Flavour::Plain);
    let (library, mut places) = (artifact.library(), Places::new(subject, artifact, &lineup.spec().name));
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
        let stack: Vec<Node> = stack.filter(Node::is_element).collect();
        has_canary |= stack.iter().any(|&node| text(node, "fn").contains(CANARY));
        let in_subject = stack.into_iter().filter(|&node| Path::new(text(node, "obj")) == library);
        sites.extend(places.site(kind, &in_subject.map(frame).collect::<Vec<_>>()));
    }
    ensure!(has_canary, Unmeasured::Broken("Valgrind missed a leak that was planted to check it".to_owned()));
    let (public, sites) =
        sites.into_iter().partition(|site| PUBLIC_BRANCHES.iter().any(|branch| branch.covers(site)));
    Ok(Taint { sites, public })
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
    use dissent_results::Site;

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
