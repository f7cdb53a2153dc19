//! Why a job failed, as a typed error.

use std::io::ErrorKind;
use std::os::unix::process::ExitStatusExt;

use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};

use super::directives::Directives;
use super::jobs::Job;
use super::launch::Launcher;
use crate::error::{BuildFault, Complaint, CrateId, Error};
use crate::graph::Package;
use crate::process::Output;
use crate::task::Kind;
use crate::{cargo, harness_source};

const REFUSALS: [&str; 3] = ["Permission denied", "PermissionDenied", "Operation not permitted"];

pub(super) struct Failure<'a> {
    pub launcher: &'a Launcher<'a>,
    pub at: usize,
    /// The library under test.
    pub subject: &'a Package,
    pub is_confined: bool,
    pub output: &'a Output,
}

impl Failure<'_> {
    pub fn into_error(self) -> Error {
        let job = &self.launcher.jobs.list[self.at];
        let (errors, text) = match job.kind() {
            Kind::RunScript => (Vec::new(), self.script_report(job)),
            _ => self.compiler_report(job),
        };
        if let Some(error) = self.fault_of_the_machine(job, &errors, &text) {
            return error;
        }
        let is_refusal = |line: &&str| self.is_confined && REFUSALS.iter().any(|sign| line.contains(sign));
        let text = self.with_original_paths(text);
        let blocked = text.lines().find(is_refusal).map(|line| line.trim().chars().take(300).collect());
        let is_of_linking = errors.iter().any(|error| error.message.starts_with("linking with `"));
        let fault = if job.kind() == Kind::RunScript {
            BuildFault::BuildScript(id(job.package))
        } else if let Some(package) = errors.iter().find_map(|error| self.macro_behind(job, error)) {
            BuildFault::ProcMacro(id(package))
        } else if job.kind() != Kind::Wrapper {
            BuildFault::Crate(id(job.package))
        } else if is_of_linking {
            BuildFault::Crate(id(self.subject))
        } else {
            BuildFault::Adapter(complaints(&self.output.stderr))
        };
        Error::Build {
            fault: Box::new(fault),
            is_confined: self.is_confined,
            blocked,
            output: cargo::excerpt(&text),
        }
    }

    fn script_report(&self, job: &Job) -> String {
        let CrateId { name, version } = id(job.package);
        let errors = Directives::parse(&String::from_utf8_lossy(&self.output.stdout)).errors;
        let errors: String = errors.iter().map(|error| format!("{error}\n")).collect();
        let Output { status, stderr, .. } = self.output;
        format!("error: the build script of {name} {version} failed ({status})\n{errors}{stderr}")
    }

    /// The compiler's errors, and all that it said as a person would see it.
    fn compiler_report(&self, job: &Job) -> (Vec<Diagnostic>, String) {
        let (mut errors, mut text) = (Vec::new(), String::new());
        for line in self.output.stderr.lines() {
            match serde_json::from_str::<Diagnostic>(line) {
                Ok(said) if matches!(said.level, DiagnosticLevel::Error | DiagnosticLevel::Ice) => {
                    text += said.rendered.as_deref().unwrap_or(&said.message);
                    errors.push(said);
                }
                Ok(_) => {}
                Err(_) => text += &format!("{line}\n"),
            }
        }
        text += &format!("error: could not compile `{}` ({})", job.package.name, self.output.status);
        (errors, text)
    }

    fn fault_of_the_machine(&self, job: &Job, errors: &[Diagnostic], text: &str) -> Option<Error> {
        let cache = &self.launcher.workshop.cache;
        // A crate can print anything, so the disk must bear it out. A tool that ran out of room has often
        // removed its files since, and a linker that maps its output dies without a word.
        let says_full = text.contains("No space left on device");
        if cache.has_less_room_than(if says_full { 1 << 30 } else { 16 << 20 }) {
            return Some(cache.unusable(ErrorKind::StorageFull.into()));
        }
        if text.contains("Disk quota exceeded") {
            return Some(cache.unusable(ErrorKind::QuotaExceeded.into()));
        }
        let lacks_linker = |error: &Diagnostic| {
            error.message.starts_with("linker `") && error.message.ends_with("` not found")
        };
        if errors.iter().any(lacks_linker) {
            let problem = "it finds no linker; install a C and C++ compiler, such as g++";
            return Some(Error::NoCompiler(problem.to_owned()));
        }
        let was_killed = self.output.status.signal() == Some(libc::SIGKILL);
        was_killed.then(|| Error::Killed(job.package.name.clone()))
    }

    /// The procedural macro that panicked, or that wrote a `compile_error!`.
    fn macro_behind(&self, job: &Job, error: &Diagnostic) -> Option<&Package> {
        let jobs = self.launcher.jobs;
        let beneath = jobs.beneath(self.at, |job| job.kind() != Kind::RunScript);
        let macros = beneath.iter().map(|&at| &jobs.list[at]).filter(|job| job.kind() == Kind::ProcMacro);
        let macros: Vec<&Job> = macros.collect();
        let defines = |span: &DiagnosticSpan, candidate: &Job| {
            let site = span.expansion.as_ref().and_then(|expansion| expansion.def_site_span.as_ref());
            site.is_some_and(|site| {
                std::path::Path::new(&site.file_name).starts_with(self.launcher.source(candidate))
            })
        };
        // An error with a code is about the code that the macro wrote, which did its work.
        let named = macros.iter().find(|candidate| {
            error.code.is_none() && error.spans.iter().any(|span| defines(span, candidate))
        });
        match (named, &macros[..]) {
            (Some(named), _) => Some(named.package),
            _ if !error.message.ends_with(" panicked") => None,
            (None, [only]) => Some(only.package),
            // The compiler doesn't say which it was, so the crate that called it answers for it.
            (None, [_, _, ..]) if job.kind() != Kind::Wrapper => Some(jobs.list[self.at].package),
            (None, [_, _, ..]) => Some(self.subject),
            (None, []) => None,
        }
    }

    /// The user knows the files where they are, not our copies of them.
    fn with_original_paths(&self, mut text: String) -> String {
        for job in self.launcher.jobs.list.iter().filter(|job| !job.package.is_member) {
            text = text.replace(
                &*self.launcher.source(job).to_string_lossy(),
                &job.package.folder.to_string_lossy(),
            );
        }
        text
    }
}

/// The errors in what the compiler printed. A note that points into the harness counts for the error before it.
pub(super) fn complaints(printed: &str) -> Vec<Complaint> {
    let mut complaints: Vec<Complaint> = Vec::new();
    for said in printed.lines().filter_map(|line| serde_json::from_str::<Diagnostic>(line).ok()) {
        let mut spans: Vec<&DiagnosticSpan> = said.spans.iter().collect();
        spans.sort_by_key(|span| !span.is_primary);
        spans.extend(said.children.iter().flat_map(|child| &child.spans));
        let lines: Vec<usize> = spans.into_iter().filter_map(line_in_harness).collect();
        match (said.level, complaints.last_mut()) {
            (DiagnosticLevel::Error | DiagnosticLevel::Ice, _) if !said.spans.is_empty() => {
                complaints.push(Complaint {
                    code: said.code.map(|code| code.code),
                    message: said.message,
                    lines,
                });
            }
            (DiagnosticLevel::Note, Some(last)) => {
                // One failed constant brings a note for each of its uses.
                if last.message.lines().all(|line| line != said.message) {
                    last.message += &format!("\n{}", said.message);
                }
                last.lines.extend(lines);
            }
            _ => {}
        }
    }
    complaints
}

fn line_in_harness(span: &DiagnosticSpan) -> Option<usize> {
    let mut expansions = std::iter::successors(Some(span), |span| Some(&span.expansion.as_ref()?.span));
    expansions.find(|span| span.file_name == harness_source::FILE).map(|span| span.line_start)
}

fn id(package: &Package) -> CrateId {
    CrateId { name: package.name.clone(), version: package.version.clone() }
}
