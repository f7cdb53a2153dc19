//! From the frames of a report to the place in a subject's source that a reader should look at.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use dissent_results::{Site, SiteKind};
use dissent_subjects::{Artifact, Package};

use super::frames::Frame;
use super::functions::Functions;
use super::valgrind::bare_name;
use crate::catalogue::PUBLIC_BRANCHES;
use crate::subject::Subject;

/// The source of one build of a subject.
pub struct Places<'a> {
    subject: &'a Subject,
    artifact: &'a Artifact,
    primitive: &'a str,
    functions: HashMap<PathBuf, Functions>,
}

impl<'a> Places<'a> {
    pub fn new(subject: &'a Subject, artifact: &'a Artifact, primitive: &'a str) -> Self {
        Places { subject, artifact, primitive, functions: HashMap::new() }
    }

    /// The innermost place in a crate that has a line. A branch that the compiler made has none, and
    /// its caller's is the useful one. `None` if the report is about our own code around the adapter.
    ///
    /// `frames` are those that lie in the artifact, the innermost first.
    pub fn site(&mut self, kind: SiteKind, frames: &[Frame]) -> Option<Site> {
        let in_crates: Vec<_> =
            frames.iter().filter_map(|frame| Some((frame, self.locate(&frame.path)?))).collect();
        let Some(innermost) = in_crates.first() else { return self.in_adapter(kind, frames) };
        // The same code may be given a secret by another caller, so only the call can be listed as public.
        for (frame, (package, file)) in &in_crates {
            for call in PUBLIC_BRANCHES.iter().filter(|listed| listed.is_call_in(&package.name)) {
                let site = self.in_crate(kind, frame, package, file);
                if call.covers(&site) {
                    return Some(site);
                }
            }
        }
        let (frame, (package, file)) = in_crates
            .iter()
            .find(|(frame, (package, _))| frame.line > 0 && !compares_arrays(&package.name, frame))
            .unwrap_or(innermost);
        Some(self.in_crate(kind, frame, package, file))
    }

    fn in_crate(&mut self, kind: SiteKind, frame: &Frame, package: &Package, file: &Path) -> Site {
        // The path comes from the subject, and must not lead out of its source.
        let path = package
            .folder
            .join(file)
            .canonicalize()
            .ok()
            .filter(|path| package.folder.canonicalize().is_ok_and(|folder| path.starts_with(folder)));
        let source = path.and_then(|path| crate::files::read_text(&path, 16).ok()).unwrap_or_default();
        Site {
            kind,
            package: package.name.clone(),
            file: file.display().to_string(),
            line: frame.line,
            function: self.function_at(&source, frame),
            source: line_of(&source, frame.line),
            opt_level: None,
        }
    }

    /// The crate that a path in the debug information belongs to, and the file within it.
    pub fn locate(&self, path: &Path) -> Option<(&'a Package, PathBuf)> {
        let within = |package: &'a Package| {
            let folder = self.artifact.compiled_in(package).ok()?;
            Some((package, path.strip_prefix(folder).ok()?.to_owned()))
        };
        self.subject.plan.packages().filter_map(within).min_by_key(|(_, file)| file.iter().count())
    }

    /// Our own code checks UTF-8, and acts on whether the library refused. Only the adapter's lines count.
    fn in_adapter(&mut self, kind: SiteKind, frames: &[Frame]) -> Option<Site> {
        let Subject { library, name, plan, .. } = self.subject;
        let is_ours =
            |frame: &&Frame| ["adapter.rs", "src/api.rs"].iter().any(|file| frame.path.ends_with(file));
        let frame = frames.iter().find(|frame| is_ours(frame) || frame.path.as_os_str().is_empty());
        let frame = frame.filter(|frame| !frame.path.ends_with("src/api.rs"))?;
        let adapter = library.adapter(self.primitive, &name.mode, &plan.package().version).ok()?;
        Some(Site {
            kind,
            package: format!("the adapter of {}", library.name),
            file: adapter.file.clone(),
            line: frame.line,
            function: self.function_at(&adapter.source, frame),
            source: line_of(&adapter.source, frame.line),
            opt_level: None,
        })
    }

    /// Some inlined functions have no name, and a closure none of use, so the source comes first.
    fn function_at(&mut self, source: &str, frame: &Frame) -> String {
        let is_rust = frame.path.extension() == Some("rs".as_ref());
        let functions = is_rust
            .then(|| self.functions.entry(frame.path.clone()).or_insert_with(|| Functions::of(source)));
        let named = functions.and_then(|functions| functions.around(frame.line));
        named.map_or_else(|| bare_name(&frame.function), str::to_owned)
    }
}

/// These crates compare whatever they are given, as the standard library does, so the caller's line says more.
fn compares_arrays(package: &str, frame: &Frame) -> bool {
    matches!(package, "generic-array" | "hybrid-array") && bare_name(&frame.function) == "eq"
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
