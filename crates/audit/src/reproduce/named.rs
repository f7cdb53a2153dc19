//! What an advisory of the database names, and whether a finding goes through it.

use dissent_engine::advisory_db::Advisory;
use dissent_results::{AdvisoryCheck, Finding, Product};
use dissent_source::words_of;

use crate::generated::is_same_function;

/// `project_affected` is absent if there is no project here.
pub fn check_of(advisory: &Advisory, project_affected: Option<bool>) -> Product {
    let id = advisory.id();
    Product::Advisory(AdvisoryCheck {
        id: id.to_string(),
        title: advisory.title().to_owned(),
        explanation: String::new(),
        url: if id.is_rustsec() { format!("https://rustsec.org/advisories/{id}") } else { String::new() },
        project_affected,
    })
}

pub fn functions_of(advisory: &Advisory) -> Vec<String> {
    advisory.affected.iter().flat_map(|it| it.functions.keys()).map(ToString::to_string).collect()
}

/// An advisory gives a function's whole path, and a program may call it as a method.
pub fn calls(finding: &Finding, function: &str) -> bool {
    if finding.function.as_ref().is_some_and(|own| is_same_function(function, own)) {
        return true;
    }
    finding.calls.as_ref().is_some_and(|code| is_called_in(code, function))
}

fn is_called_in(code: &str, function: &str) -> bool {
    let has = |wanted: &str| words_of(code).any(|word| word == wanted);
    let mut segments = function.rsplit("::");
    let name = segments.next().unwrap_or(function);
    let owner = segments.next().filter(|it| it.starts_with(char::is_uppercase));
    code.contains(&format!(".{name}(")) || (has(name) && owner.is_none_or(has))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_namesake_of_a_named_function_is_not_it() {
        assert!(is_called_in("time::Date::parse(a, &b)", "time::Date::parse"));
        assert!(is_called_in("a.parse(b)", "time::Date::parse"));
        assert!(!is_called_in("time::format::parse(a)", "time::Date::parse"));
    }
}
