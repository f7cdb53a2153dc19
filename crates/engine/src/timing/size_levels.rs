//! Builds of a subject that are optimised for size. Compilers divide there, where they would otherwise multiply.

use std::collections::BTreeSet;

use anyhow::Result;
use dissent_results::{Event, SizeLevel};
use dissent_subjects::{Artifact, Flavour, Package, files_of};

use super::unmeasured::Unmeasured;
use crate::files;
use crate::session::Session;
use crate::subject::{Subject, is_environmental};

const SOURCE_LIMIT_MIB: u64 = 16;

/// `None` if that is the plain build.
pub fn build(session: &Session, subject: &Subject, level: SizeLevel) -> Result<Option<Artifact>> {
    let label = format!("{} at opt-level {}", subject.label, level.name());
    let announce = || session.reporter.event(Event::Building { subject: &label });
    let plan = subject.plan.at_level(level);
    match session.workshop.build(&plan, &[Flavour::Plain], announce).map_err(anyhow::Error::from) {
        Ok(mut built) => Ok(built.pop().filter(|built| built != subject.artifact(Flavour::Plain))),
        Err(error) if is_environmental(&error) => Err(error),
        Err(error) => Err(Unmeasured::Broken(format!("{label} doesn't build: {error:#}")).into()),
    }
}

/// Whether one side has a line that seems to divide, and that the other lacks. It only decides whether another
/// build is worth its time, so it errs toward yes.
pub fn divisions_differ(old: &Subject, new: &Subject) -> bool {
    let lines = |own: &Subject, other: &Subject| -> BTreeSet<String> {
        let is_shared = |package: &&Package| other.plan.packages().any(|it| it.folder == package.folder);
        own.plan.packages().filter(|package| !is_shared(package)).flat_map(dividing_lines).collect()
    };
    lines(old, new) != lines(new, old)
}

fn dividing_lines(package: &Package) -> Vec<String> {
    let mut lines = Vec::new();
    for file in files_of(&package.folder) {
        if file.extension().is_some_and(|extension| ["rs", "c", "h"].iter().any(|own| extension == *own)) {
            let text = files::read_text(&file, SOURCE_LIMIT_MIB).unwrap_or_default();
            lines.extend(text.lines().filter_map(dividing_code).map(str::to_owned));
        }
    }
    lines
}

/// The line without its comment, if it has an operator or a method that divides.
fn dividing_code(line: &str) -> Option<&str> {
    let code = line.split("//").next().unwrap_or(line).trim();
    let outside_strings: String = code.split('"').step_by(2).collect();
    let operators = outside_strings.replace("/*", "").replace("*/", "");
    let mut words = operators.split(|c: char| !c.is_ascii_alphabetic());
    (operators.contains(['/', '%']) || words.any(|word| word == "div" || word == "rem")).then_some(code)
}

#[cfg(test)]
mod tests {
    use super::dividing_code;

    #[test]
    fn operators_and_methods_divide_and_comments_do_not() {
        for line in ["r1.0 /= Q;", "a%b // c", "x.rem_euclid(3)", "x.wrapping_div(y)"] {
            assert!(dividing_code(line).is_some(), "{line}");
        }
        for line in ["/// a / b", "/* one */", "include!(\"a/b.rs\");", "let divided = remove(a);"] {
            assert_eq!(dividing_code(line), None);
        }
    }
}
