//! Powers, in words.

use dissent_results::{Power, Stage};

use crate::page::some_of;

const MOST_NAMED: usize = 4;

/// What a crate can do, to follow its name.
pub fn summary(power: Power, stage: Option<Stage>, targets: &[String], through: &[String]) -> String {
    let deed = match power {
        Power::Network => "can use the network",
        Power::Process => "can start a process",
        Power::BeforeMain => "runs code before main",
        Power::File => "can read or write files",
        Power::SystemCall => "makes raw system calls",
        Power::Unread => "has code that couldn't be read",
        Power::Environment => "reads environment variables",
        Power::Foreign => "links foreign code",
        Power::Unsafe => "has unsafe code",
    };
    let mut summary = deed.to_owned();
    summary += match stage {
        Some(Stage::Build) => " at build time",
        Some(Stage::Generated) => " in code that it generates",
        Some(Stage::Library) | None => "",
    };
    if !through.is_empty() {
        summary += &format!(", through {}", some_of(through, MOST_NAMED));
    }
    if !targets.is_empty() {
        summary += &format!(": {}", some_of(targets, MOST_NAMED));
    }
    summary
}

pub fn explanation(power: Power, stage: Option<Stage>) -> &'static str {
    match (power, stage) {
        (Power::Unread, _) => "Code that can't be read may do anything. Read it yourself.",
        (_, Some(Stage::Build)) => {
            "That runs on every machine that compiles the crate, with that user's rights. Read these lines before you build it."
        }
        (Power::BeforeMain, _) => {
            "That runs in every program that links the crate, whether or not it is called."
        }
        _ => {
            "This comes from reading the source, for every platform and feature. Check that the crate needs it."
        }
    }
}

/// As an item of a list.
pub fn noun(power: Power) -> &'static str {
    match power {
        Power::Network => "network",
        Power::Process => "processes",
        Power::BeforeMain => "code before main",
        Power::File => "files",
        Power::SystemCall => "raw system calls",
        Power::Unread => "unread code",
        Power::Environment => "environment variables",
        Power::Foreign => "foreign code",
        Power::Unsafe => "unsafe",
    }
}
