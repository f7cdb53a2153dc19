//! A finding as a Rust test for the library's own suite. It holds the part of the adapter that it calls.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};
use dissent_engine::finding_file::FindingFile;
use dissent_engine::session::Session;
use dissent_engine::subject;
use dissent_oracles::{Kind, Status};
use dissent_results::{Answer, Finding, Needs};
use dissent_subjects::API_SOURCE;

use super::excerpt::{entry, excerpt, words};

/// Where the part of the adapter API begins that only dissent itself needs.
const END_OF_API: &str = "/// One function of an adapter";

pub fn name(finding: &Finding) -> String {
    format!("finding_{}", finding.id.replace(|c: char| !c.is_ascii_alphanumeric(), "_"))
}

pub fn source(session: &Session, file: &FindingFile) -> Result<String> {
    let (finding, stored) = (&file.finding, &file.reproduction.subject);
    ensure!(
        !matches!(
            finding.kind,
            Kind::Race | Kind::SideEffect | Kind::BuildChange | Kind::Power | Kind::Leak | Kind::Cost
        ),
        "a {} finding takes dissent to see, so there is no plain test for it; use `dissent replay`",
        finding.kind.name()
    );
    if let Some(calls) = &finding.calls {
        return of_program(file, calls);
    }
    let (library, spec) =
        (stored.library(session, &finding.primitive)?, subject::primitive(&finding.primitive)?.spec());
    ensure!(
        !library.is_peer(),
        "{} is no Rust crate, so there is no Rust test for it; use `dissent replay`",
        library.name
    );
    let adapter = library.adapter(&spec.name, &stored.mode, &stored.version)?;
    let adapter_source = library.adapter_source(adapter, &stored.version);
    let adapter_file = syn::parse_file(&adapter_source).context("the adapter doesn't parse")?;
    let mut needed = BTreeSet::new();
    let mut call = |call: &dissent_results::Call| -> Result<String> {
        let case = call.case(spec)?;
        let (opening, arguments) = entry(
            &adapter_file,
            &spec.name,
            library.policy(&stored.mode),
            spec.operation_of(&case),
            &call.route,
        )?;
        needed.extend(words(&opening).map(str::to_owned));
        let position =
            |name: &String| spec.operation_of(&case).fields.iter().position(|field| field.name == *name);
        let argument = |name: &String| {
            Ok(format!(
                "Field::read(b\"{}\")",
                case.field(position(name).context("no such field")?).escape_ascii()
            ))
        };
        Ok(format!(
            "outcome({opening}{}))",
            arguments.iter().map(argument).collect::<Result<Vec<_>>>()?.join(", ")
        ))
    };
    let own = call(&finding.call)?;
    let related = finding
        .property
        .iter()
        .filter(|property| !property.by_old_side)
        .flat_map(|property| &property.related);
    let mut check = match (
        &finding.expected,
        finding.property.as_ref().map(|property| property.name.as_str()),
    ) {
        (_, Some("determinism")) => format!("assert_eq!({own}, {own});"),
        (_, Some("batch-agreement")) => {
            let shares = related
                .map(|share| Ok(format!("{}.is_ok()", call(&share.call)?)))
                .collect::<Result<Vec<_>>>()?;
            format!("assert_eq!({own}.is_ok(), {});", shares.join(" && "))
        }
        (_, Some("unique-nonces" | "uniform-nonces")) => {
            bail!(
                "it takes dissent to work out a nonce, so there is no plain test for this; use `dissent replay`"
            )
        }
        // A refusal may leave anything in the buffer but what this one did.
        (Some(expected), _) if expected.status == Status::Rejected && expected.hex.is_none() => {
            match finding.observed.as_ref().filter(|observed| observed.status == Status::Rejected) {
                Some(observed) => format!("assert_ne!({own}, {});", literal(observed)?),
                None => format!("assert!({own}.is_err());"),
            }
        }
        (Some(expected), _) if !expected.status.is_failure() => {
            format!("assert_eq!({own}, {});", literal(expected)?)
        }
        _ => format!("// It only has to return.\n    let _ = {own};"),
    };
    if let Some(Needs::EarlierCalls { rounds, calls }) = &finding.needs {
        let earlier = calls
            .iter()
            .map(|earlier| Ok(format!("let _ = {};\n        ", call(earlier)?)))
            .collect::<Result<String>>()?;
        check = format!("for _ in 0..{rounds}u64 {{\n        {earlier}{check}\n    }}");
    }

    let family = library.family_source(adapter, &stored.version);
    needed.extend(words(&family).map(str::to_owned));
    let (code, crates) = excerpt(&adapter_source, &adapter_file, needed, &adapter.dependencies);
    // An adapter's features span its releases. If the subject is gone, there is no telling which this one has.
    let resolved = stored.resolve(session, &spec.name).ok();
    let is_offered = |feature: &&String| {
        *feature != "std"
            && resolved.as_ref().is_none_or(|it| it.plan.package().offered_features.contains(*feature))
    };
    let features: BTreeSet<&String> =
        adapter.features.iter().chain(&stored.recipe.features).filter(is_offered).collect();
    let comment = heading(file, Vec::from_iter(features), crates);
    let module =
        |name: &str, source: &str| format!("\nmod {name} {{\n{}}}\n", textwrap::indent(source, "    "));
    let api = API_SOURCE.split(END_OF_API).next().unwrap_or_default().trim_end().to_owned() + "\n";
    Ok(format!(
        "{comment}\n#![allow(unused_imports)]\n\nuse self::api::Field;\n\n#[test]\nfn {}() {{\n    {check}\n}}\n\n{OUTCOME}\n{code}{}{}",
        name(finding),
        module("family", &family),
        module("api", &api),
    ))
}

/// Only dissent knows how to compare the values of any type, so a plain test can show no more than a failure.
fn of_program(file: &FindingFile, calls: &str) -> Result<String> {
    let (finding, stored) = (&file.finding, &file.reproduction.subject);
    ensure!(
        finding.observed.as_ref().is_some_and(|it| it.status.is_failure())
            && matches!(finding.needs, None | Some(Needs::OverflowChecks)),
        "a plain test can show only a panic, a crash or a hang of a generated harness; paste the finding's calls into one, and assert on their result"
    );
    let adapter = stored.adapter.iter().filter(|library| !library.is_generated()).flat_map(|it| &it.adapters);
    let module: String =
        adapter.map(|it| format!("\nmod adapter {{\n{}}}\n", textwrap::indent(&it.source, "    "))).collect();
    let comment = heading(file, Vec::from_iter(&stored.recipe.features), Vec::new());
    let body = textwrap::indent(calls, "        ");
    Ok(format!(
        "{comment}\n#[test]\nfn {}() {{\n    let _ = {{\n{body}\n    }};\n}}\n{module}",
        name(finding)
    ))
}

/// `crates` are more lines for the manifest.
fn heading(file: &FindingFile, features: Vec<&String>, crates: Vec<String>) -> String {
    let (finding, stored) = (&file.finding, &file.reproduction.subject);
    let own =
        format!("{} = {{ version = \"={}\", features = {features:?} }}", stored.package(), stored.version);
    let about = [
        format!("{} {} ({}).", finding.subject, finding.summary, finding.class),
        finding.explanation.clone(),
        String::new(),
    ];
    let usage =
        "This test fails for as long as that holds. Put it in `tests/`, with this in Cargo.toml:".to_owned();
    let lines = about.into_iter().chain([usage, own.replace(", features = []", "")]).chain(crates);
    lines.map(|line| format!("{}\n", format!("// {}", escaped(&line)).trim_end())).collect()
}

const OUTCOME: &str = "fn outcome(answer: api::Answer) -> std::result::Result<Vec<u8>, Vec<u8>> {
    answer.map_err(|refusal| match refusal {
        api::Refusal::Rejected { residue, .. } => residue,
        api::Refusal::Unsupported => panic!(\"the library can't be given this input\"),
    })
}
";

fn literal(answer: &Answer) -> Result<String> {
    let bytes =
        hex::decode(answer.hex.as_deref().unwrap_or_default()).context("the finding's outcome is damaged")?;
    Ok(format!(
        "{}(b\"{}\".to_vec())",
        if answer.status == Status::Ok { "Ok" } else { "Err" },
        bytes.escape_ascii()
    ))
}

/// Outside text must not end a comment, or reorder what a reader sees.
fn escaped(line: &str) -> String {
    line.chars()
        .map(|c| if "\"'\\".contains(c) { c.to_string() } else { c.escape_debug().to_string() })
        .collect()
}
