//! A finding as a Rust test for the library's own suite. It holds the part of the adapter that it calls.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};
use dissent_engine::finding_file::FindingFile;
use dissent_engine::session::Session;
use dissent_engine::subject;
use dissent_oracles::{Kind, Operation, Status};
use dissent_results::{Answer, Finding, Needs, printable};
use dissent_subjects::{API_SOURCE, DEFAULT_MODE};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::spanned::Spanned;
use syn::{Item, UseTree};

/// Where the part of the adapter API begins that only dissent itself needs.
const END_OF_API: &str = "/// One function of an adapter";

pub fn name(finding: &Finding) -> String {
    format!("finding_{}", finding.id.replace(|c: char| !c.is_ascii_alphanumeric(), "_"))
}

pub fn source(session: &Session, file: &FindingFile) -> Result<String> {
    let (finding, stored) = (&file.finding, &file.reproduction.subject);
    ensure!(
        !matches!(finding.kind, Kind::Race | Kind::SideEffect | Kind::BuildChange | Kind::Leak | Kind::Cost),
        "a {} finding takes dissent to see, so there is no plain test for it; use `dissent replay`",
        finding.kind.name()
    );
    let (library, spec) =
        (stored.library(session, &finding.primitive)?, subject::primitive(&finding.primitive)?.spec());
    ensure!(
        !library.is_piped(),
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
    let own = format!(
        "{} = {{ version = \"={}\", features = {:?} }}",
        library.package,
        stored.version,
        Vec::from_iter(features)
    );
    let about = [
        format!("{} {} ({}).", finding.subject, finding.summary, finding.class),
        finding.explanation.clone(),
        String::new(),
    ];
    let usage =
        "This test fails for as long as that holds. Put it in `tests/`, with this in Cargo.toml:".to_owned();
    let comment = about.into_iter().chain([usage, own.replace(", features = []", "")]).chain(crates);
    let comment: String =
        comment.map(|line| format!("{}\n", format!("// {}", printable(&line)).trim_end())).collect();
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

/// The call that `adapter!` lists for an operation and a route, up to its fields, and those fields.
fn entry(
    file: &syn::File,
    primitive: &str,
    mode: &str,
    operation: &Operation,
    route: &str,
) -> Result<(String, Vec<String>)> {
    let spelt = |tokens: &[TokenTree]| tokens.iter().map(ToString::to_string).collect::<String>();
    // Each group, with all that stands before it.
    let groups = |stream: TokenStream, delimiter: Delimiter| {
        let (mut before, mut found) = (Vec::new(), Vec::new());
        for token in stream {
            match token {
                TokenTree::Group(group) if group.delimiter() == delimiter => {
                    found.push((std::mem::take(&mut before), group.stream()))
                }
                other => before.push(other),
            }
        }
        found
    };
    // What the primitive passes first, if the block is for it.
    let variant = |title: &[TokenTree]| {
        let (names, listed_mode) = match title {
            [names @ .., TokenTree::Ident(_), TokenTree::Literal(mode)] => (names, mode.to_string()),
            names => (names, format!("{DEFAULT_MODE:?}")),
        };
        let at = names.iter().position(|name| name.to_string() == format!("{primitive:?}"));
        match names.get(at.filter(|_| listed_mode == format!("{mode:?}"))? + 1) {
            Some(TokenTree::Group(values)) => Some(format!("{}, ", values.stream())),
            _ => Some(String::new()),
        }
    };
    let head = if route == "plain" {
        format!("{:?}=>", operation.name)
    } else {
        format!("{:?}via{route:?}=>", operation.name)
    };
    let listings = file.items.iter().filter_map(|item| {
        if let Item::Macro(listing) = item { Some(listing.mac.tokens.clone()) } else { None }
    });
    for (title, entries) in listings.flat_map(|listing| groups(listing, Delimiter::Brace)) {
        let Some(variant) = variant(&title) else { continue };
        for (before, arguments) in groups(entries, Delimiter::Parenthesis) {
            if let Some(function) = spelt(&before).trim_start_matches(',').strip_prefix(&head) {
                let fields = words(&arguments.to_string()).map(str::to_owned).collect();
                return Ok((format!("{function}({variant}"), fields));
            }
        }
    }
    bail!("the adapter lists no function for {} by the route `{route}`", operation.name)
}

/// The items that the `needed` names lead to, and the manifest lines of the other crates that they use.
fn excerpt(
    source: &str,
    file: &syn::File,
    mut needed: BTreeSet<String>,
    others: &toml::Table,
) -> (String, Vec<String>) {
    let text = |item: &Item| &source[item.span().byte_range()];
    let is_needed = |item: &Item, needed: &BTreeSet<String>| match item {
        Item::Fn(item) => needed.contains(&item.sig.ident.to_string()),
        Item::Const(item) => needed.contains(&item.ident.to_string()),
        Item::Static(item) => needed.contains(&item.ident.to_string()),
        Item::Struct(item) => needed.contains(&item.ident.to_string()),
        Item::Trait(item) => needed.contains(&item.ident.to_string()),
        Item::Type(item) => needed.contains(&item.ident.to_string()),
        Item::Impl(item) => {
            words(&source[item.self_ty.span().byte_range()]).any(|word| needed.contains(word))
        }
        Item::Macro(item) => !item.mac.path.is_ident("adapter"),
        Item::Use(_) => false,
        _ => true,
    };
    let mut kept: Vec<&Item> = Vec::new();
    loop {
        let more: Vec<&Item> = file.items.iter().filter(|item| is_needed(item, &needed)).collect();
        if more.len() == kept.len() {
            break;
        }
        needed.extend(more.iter().flat_map(|item| words(text(item))).map(str::to_owned));
        kept = more;
    }
    // An import that the adapter never names is a trait, there for its methods.
    let named: BTreeSet<&str> = file
        .items
        .iter()
        .filter(|item| !matches!(item, Item::Use(_)))
        .flat_map(|item| words(text(item)))
        .collect();
    let mut imports = Vec::new();
    file.items.iter().for_each(|item| {
        if let Item::Use(item) = item {
            flatten(&item.tree, "", &mut imports)
        }
    });
    imports.retain(|(_, name)| {
        !["Field", "adapter"].contains(&name.as_str())
            && (needed.contains(name) || !named.contains(name.as_str()))
    });
    needed.extend(imports.iter().flat_map(|(path, _)| words(path)).map(str::to_owned));
    let imports = imports.iter().map(|(path, _)| format!("use {};\n", path.replace("super::", "crate::")));
    let code = imports.chain(kept.iter().map(|item| format!("\n{}\n", text(item)))).collect();
    let others = others.iter().filter(|(name, _)| needed.contains(&name.replace('-', "_")));
    (code, others.map(|(name, entry)| format!("{name} = {entry}")).collect())
}

/// Each path that a `use` brings in, with the name that it goes by.
fn flatten(tree: &UseTree, prefix: &str, into: &mut Vec<(String, String)>) {
    match tree {
        UseTree::Path(path) => flatten(&path.tree, &format!("{prefix}{}::", path.ident), into),
        UseTree::Group(group) => group.items.iter().for_each(|tree| flatten(tree, prefix, into)),
        UseTree::Name(name) if name.ident == "self" => {
            let path = prefix.trim_end_matches(':');
            into.push((path.to_owned(), words(path).last().unwrap_or_default().to_owned()));
        }
        UseTree::Name(name) => into.push((format!("{prefix}{}", name.ident), name.ident.to_string())),
        UseTree::Rename(rename) if rename.rename == "_" => {
            into.push((format!("{prefix}{} as _", rename.ident), String::new()))
        }
        UseTree::Rename(rename) => {
            into.push((format!("{prefix}{} as {}", rename.ident, rename.rename), rename.rename.to_string()))
        }
        UseTree::Glob(_) => into.push((format!("{prefix}*"), String::new())),
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}
