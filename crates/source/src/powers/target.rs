//! Says what each use is about, and whether that is on the short list of what a build may ordinarily do.

use dissent_results::Power;

use super::file::File;
use super::names::Names;
use super::origin::Origins;
use super::scan::Site;
use super::scope::{Piece, Scopes};
use super::table::Takes;
use super::usage::{Target, Use};

/// Tracing costs a millisecond at most, and no real crate has a tenth as many uses.
const MOST_TRACED: usize = 5000;
const COMPILER: [&str; 5] = ["rustc", "rustc.exe", "$RUSTC", "$RUSTC_WRAPPER", "$RUSTC_WORKSPACE_WRAPPER"];
/// What they run is in their arguments.
const INTERPRETERS: [&str; 12] =
    ["sh", "bash", "zsh", "dash", "cmd", "powershell", "pwsh", "python", "python3", "perl", "node", "env"];
/// What Cargo, the compiler and docs.rs set for a build, beside those that start with `CARGO`, `DEP_` or `RUST`.
const BUILD_VARIABLES: [&str; 8] =
    ["OUT_DIR", "TARGET", "HOST", "NUM_JOBS", "OPT_LEVEL", "DEBUG", "PROFILE", "DOCS_RS"];
const MESSAGES: [&str; 9] =
    ["println", "eprintln", "panic", "expect", "assert", "write", "writeln", "unreachable", "compile_error"];

/// `is_traced` is for code that runs at build time. In any other, only a target that is spelt out on the spot is named.
pub fn with_targets(sites: Vec<Site>, files: &[File], names: &Names, is_traced: bool) -> Vec<Use> {
    let is_needed = is_traced && sites.iter().any(|site| !site.arguments.is_empty());
    let scopes = is_needed.then(|| Scopes::of(files));
    let (mut uses, mut traced) = (Vec::new(), 0);
    for site in sites {
        let file = &files[site.file];
        let mut origins_of = |position: usize| {
            let tokens = site.arguments.get(position)?.clone();
            traced += 1;
            match scopes.as_ref().filter(|_| traced < MOST_TRACED && !site.usage.is_quoted) {
                Some(scopes) => {
                    let is_name = site.takes == Takes::Variable;
                    Some(Origins::of(scopes, names, Piece { file: site.file, tokens }, is_name))
                }
                None => Some(spelt_out(file.constant_text(tokens.start), is_traced)),
            }
        };
        let mut targets = match (site.takes, origins_of(0)) {
            (Takes::Nothing, _) => vec![Target::Given],
            (Takes::Other, _) | (_, None) => vec![Target::Computed],
            (Takes::Program, Some(origins)) => programs(&origins, file, &site),
            (Takes::Host, Some(origins)) => each(&origins, |name| Target::Named(name.to_owned())),
            (Takes::Variable, Some(origins)) => each(&origins, variable),
            (Takes::PathToRead, Some(origins)) => paths(&origins, &site, false),
            (Takes::PathToWrite, Some(origins)) => paths(&origins, &site, true),
            (Takes::TwoPaths, Some(first)) => {
                [paths(&first, &site, false), paths(&origins_of(1).unwrap_or_default(), &site, true)].concat()
            }
        };
        targets.sort();
        targets.dedup();
        uses.extend(targets.into_iter().map(|target| Use { target, ..site.usage.clone() }));
    }
    uses
}

/// The hosts that build-time code spells out, other than in its messages.
pub fn hosts(files: &[File]) -> Vec<Use> {
    let mut uses = Vec::new();
    for file in files {
        let mut message_end = 0;
        for at in file.all() {
            if MESSAGES.contains(&file.code(at)) {
                message_end = message_end.max(file.partner(at + 1)).max(file.partner(at + 2));
            }
            if let Some(host) = file.text(at).filter(|_| at > message_end).and_then(host_in) {
                let usage = Use::new(Power::Network, "an address", &file.name, file.line(at));
                uses.push(Use { target: Target::Named(host.to_owned()), is_doubtful: true, ..usage });
            }
        }
    }
    uses
}

/// The directives of a build script that link what it bundles or makes, or that pass the linker arguments.
pub fn links(files: &[File], has_binaries: bool) -> Vec<Use> {
    let texts =
        || files.iter().flat_map(|file| file.all().filter_map(move |at| Some((file, at, file.text(at)?))));
    let names_a_library = texts().any(|(.., text)| text.contains("rustc-link-lib"));
    let mut uses = Vec::new();
    for (file, at, text) in texts() {
        let is_search = text.contains("rustc-link-search") && (has_binaries || names_a_library);
        // An argument can name a file to link, or a program to link with.
        let argument =
            text.split_once("link-arg").and_then(|(_, rest)| rest.split_once('=')).map(|(_, it)| it);
        let names_more =
            |argument: &str| argument.contains(['/', '.', '{', '@']) || argument.contains("fuse-ld");
        let is_direct = argument.is_some_and(names_more)
            || ["rustc-link-lib=static", "rustc-flags", "linker="].iter().any(|it| text.contains(it));
        if is_search || is_direct {
            let usage = Use::new(Power::Foreign, "a directive to the linker", &file.name, file.line(at));
            uses.push(Use { target: Target::Computed, ..usage });
        }
    }
    uses
}

fn spelt_out(text: Option<String>, is_traced: bool) -> Origins {
    let (is_computed, is_given) = (text.is_none() && is_traced, text.is_none());
    Origins {
        leading: text.iter().cloned().collect(),
        texts: text.into_iter().collect(),
        is_computed,
        is_given,
        ..Origins::default()
    }
}

/// One target for each text and variable, and another for whatever is unknown.
fn each(origins: &Origins, target_of: impl Fn(&str) -> Target) -> Vec<Target> {
    let texts = origins.texts.iter().filter(|text| !text.is_empty()).map(|text| target_of(text));
    let known = texts.chain(origins.variables.iter().map(|name| target_of(&format!("${name}"))));
    with_unknown(known.collect(), origins)
}

fn with_unknown(mut targets: Vec<Target>, origins: &Origins) -> Vec<Target> {
    if origins.is_computed || (targets.is_empty() && !origins.is_given) {
        targets.push(Target::Computed);
    } else if origins.is_given {
        targets.push(Target::Given);
    }
    targets
}

fn programs(origins: &Origins, file: &File, site: &Site) -> Vec<Target> {
    each(origins, |name| {
        let program = name.rsplit(['/', '\\']).next().unwrap_or(name).trim_end_matches(".exe");
        if COMPILER.contains(&name) {
            Target::Ordinary
        } else if INTERPRETERS.contains(&program) {
            let statement = file.until(site.arguments[0].end + 1, &[";"]);
            let words: Vec<&str> =
                [name].into_iter().chain(statement.filter_map(|at| argument_at(file, at))).collect();
            Target::Named(words.join(" "))
        } else {
            Target::Named(name.to_owned())
        }
    })
}

fn argument_at(file: &File, at: usize) -> Option<&str> {
    file.text(at).filter(|_| !MESSAGES.contains(&file.before(at, 2)))
}

fn variable(name: &str) -> Target {
    if is_build_variable(name.trim_start_matches('$')) {
        Target::Ordinary
    } else {
        Target::Named(name.to_owned())
    }
}

/// Cargo's home and its registries' tokens are the user's, and none of a build's business.
fn is_build_variable(name: &str) -> bool {
    let is_private = ["CARGO_HOME", "CARGO_REGISTR"].iter().any(|start| name.starts_with(start));
    let is_cargos =
        ["CARGO", "DEP_", "RUSTC", "RUSTDOC", "RUSTFLAGS"].iter().any(|start| name.starts_with(start));
    (is_cargos && !is_private) || BUILD_VARIABLES.contains(&name)
}

fn paths(origins: &Origins, site: &Site, is_written: bool) -> Vec<Target> {
    let is_absolute = |text: &str| {
        text.starts_with(['/', '~', '\\']) || text.get(1..3).is_some_and(|it| it == ":\\" || it == ":/")
    };
    let is_outside =
        |text: &&String| (origins.leading.contains(*text) && is_absolute(text)) || text.contains("..");
    let mut outside: Vec<String> = origins.texts.iter().filter(is_outside).cloned().collect();
    let foreign = origins.variables.iter().filter(|name| !is_build_variable(name));
    // The names of the files under such a folder tell one use from another.
    let steps: Vec<&str> =
        origins.texts.iter().filter(|it| !it.is_empty()).take(4).map(String::as_str).collect();
    outside.extend(foreign.map(|name| [&[format!("${name}").as_str()], &steps[..]].concat().join("/")));
    // A file's folder is often made just before the file.
    if origins.climbs && !site.usage.what.contains("create_dir") && !origins.is_given {
        outside.push("..".to_owned());
    }
    let is_known = !origins.texts.is_empty() || !origins.variables.is_empty();
    if outside.is_empty()
        && is_known
        && is_written
        && !origins.variables.contains("OUT_DIR")
        && !origins.is_given
    {
        let start = origins.variables.iter().map(|name| format!("${name}"));
        outside.push(Vec::from_iter(start.chain(steps.iter().map(ToString::to_string))).join("/"));
    }
    let mut targets: Vec<Target> = outside.into_iter().map(Target::Named).collect();
    targets.extend((targets.is_empty() && is_known).then_some(Target::Ordinary));
    with_unknown(targets, origins)
}

fn host_in(text: &str) -> Option<&str> {
    if text.parse::<std::net::SocketAddr>().is_ok() {
        return Some(text);
    }
    let (_, rest) = text.split_once("://").filter(|(scheme, _)| !scheme.contains(char::is_whitespace))?;
    rest.split(['/', '?', ' ']).next().filter(|host| !host.is_empty())
}
