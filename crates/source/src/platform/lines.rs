//! The changed lines that one build has and another lacks.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::presence::Presence;
use super::settings::{Platform, Truth};
use crate::package::{Package, Site};
use crate::run::{Release, Side};
use crate::source::{Declared, Kind, Role};

/// A line of one side's source.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Line {
    /// The old side for deleted code.
    pub side: Side,
    /// Relative to that side's folder.
    pub file: String,
    /// Counted from one.
    pub line: usize,
}

/// Those with a change that may run on `target`, and can't on `host`.
pub fn lines_only_on(release: &Release, target: Platform, host: Platform) -> BTreeSet<Line> {
    let (package, mut lines) = (&release.package, BTreeSet::new());
    if release.marks.lines() == 0 {
        return lines;
    }
    let (there, here) = (Presence::of(package, target), Presence::of(package, host));
    let is_only_there =
        |truth: &dyn Fn(&Presence) -> Truth| truth(&there) > Truth::No && truth(&here) == Truth::No;
    let mut add = |file: &str, line| {
        lines.insert(Line { side: release.side, file: file.to_owned(), line });
    };
    for change in &release.marks.changes {
        let file = &package.files[change.file];
        let source = &file.source;
        let code = source.all().filter(|&at| change.changed[at] && source.is_code(at));
        let code = code.map(|at| source.tokens[at].bytes.start);
        for offset in code.chain(change.declarations.iter().map(|declaration| declaration.offset)) {
            if is_only_there(&|build| build.at(change.file, offset)) {
                add(&file.name, source.position(offset).0);
            }
        }
    }
    for (name, &line) in &release.marks.data {
        let sites = &package.data_sites[name];
        if is_only_there(&|build| sites.iter().map(|&site| build.of_token(site)).max().unwrap_or(Truth::No)) {
            add(name, line);
        }
    }
    lines
}

/// False if the crate refuses the platform with `compile_error!`, or needs a standard library that isn't there.
pub fn can_build(package: &Package, platform: Platform) -> bool {
    let build = Presence::of(package, platform);
    let is_bare = build.settings.has_no_system();
    let mut forgoes_std = false;
    for (at, file) in package.files.iter().enumerate() {
        let source = &file.source;
        for token in source.all().filter(|&token| source.tokens[token].kind == Kind::Word) {
            let truth = || build.of_token(Site { file: at, token });
            let is_in_a_definition =
                || source.roles[token] == Role::Unmeasured || source.owner(token).path.contains('!');
            let is_refusal = match source.spelling(token) {
                "compile_error" => {
                    matches!(&source.owner(token).what, Declared::MacroCall { name } if name == "compile_error")
                }
                "extern" => is_bare && source.reads(token + 1, &["crate", "std"]),
                "no_std" => {
                    forgoes_std |= source.owner(token).what == Declared::File && truth() > Truth::No;
                    false
                }
                _ => false,
            };
            if is_refusal && truth() == Truth::Yes && !is_in_a_definition() {
                return false;
            }
        }
    }
    forgoes_std || !is_bare
}
