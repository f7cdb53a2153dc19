//! `dissent try`.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use anyhow::{Context, Result, bail, ensure};
use dissent_engine::campaign::Lineup;
use dissent_engine::files;
use dissent_engine::subject::{self};
use dissent_oracles::{Case, Field, FieldKind, Input, InputError, Panel, Spec, Value};
use dissent_results::{Answer, Call, Report};
use dissent_subjects::Flavour;

use crate::cli::Try;

pub fn run(arguments: &Try, report: &mut Report) -> Result<()> {
    let primitive = subject::primitive(&arguments.primitive)?;
    let spec = primitive.spec();
    let case = input(spec, &arguments.operation, &arguments.fields)?.to_case(
        spec,
        &arguments.operation,
        &arguments.route,
    )?;
    let session = arguments.common.trust.open(report)?;
    let choice = arguments.subjects.choice().with_peers(arguments.peers);
    choice.check(&session, &[&spec.name])?;
    let lineup = Lineup::new(
        &session,
        primitive,
        None,
        choice.build(&session, &spec.name, &[Flavour::Plain], report)?,
    );

    let (mut probes, started) = (lineup.probes(Flavour::Plain), std::time::Instant::now());
    let outcomes: Vec<_> =
        (0..lineup.subjects.len()).map(|subject| probes.call(subject, &case, case.route())).collect();
    probes.check()?;
    let reading = primitive.read(&case);
    let profiles = spec.rules.iter().enumerate().filter(|(_, rule)| rule.is_profile);
    let profiles: Vec<(&str, Answer)> = profiles
        .filter_map(|(at, rule)| Some((rule.name.as_str(), (&reading.expected(at)?).into())))
        .collect();
    let answers: Vec<(&str, Answer)> = lineup
        .subjects
        .iter()
        .zip(&outcomes)
        .map(|(subject, outcome)| (subject.label.as_str(), outcome.into()))
        .collect();
    let sides = outcomes.iter().filter(|outcome| outcome.is_answer()).count() + profiles.len().min(1);
    (report.comparisons, report.seconds) = (u64::from(sides >= 2), started.elapsed().as_secs_f64());

    let call = Call::of(spec, &case);
    report.page.line(
        0,
        format!(
            "{} {} {}",
            &spec.name,
            call.operation,
            dissent_render::detail::fields(&spec.name, &call, false)
        ),
    );
    report.page.paragraph(
        0,
        2,
        format!("{}: {}", reading.class(), spec.class(reading.class()).map_or("", |class| &class.why)),
    );
    report.page.gap();
    let row = |prefix: &str, (name, answer): &(&str, Answer)| {
        vec![format!("{prefix}{name}"), dissent_render::detail::answer(answer, true)]
    };
    let rows = answers
        .iter()
        .map(|answer| row("", answer))
        .chain(profiles.iter().map(|answer| row("profile ", answer)));
    report.page.columns(2, &rows.collect::<Vec<_>>());
    for blocked in probes.blocked_calls() {
        report.remark(format!(
            "{} was stopped from calling {}.",
            lineup.subjects[blocked.subject].label, blocked.effect.call
        ));
    }
    report.detail("class", reading.class());
    report.detail("input", call.input);
    report.detail("outcomes", BTreeMap::from_iter(answers));
    report.detail("profiles", BTreeMap::from_iter(profiles));
    Ok(())
}

fn input(spec: &Spec, operation: &str, arguments: &[OsString]) -> Result<Input> {
    let (at, mut input) = (Input::operation(spec, operation)?, Input::default());
    // A list that isn't given is empty.
    let lists = spec.operations[usize::from(at)].fields.iter().filter(|field| field.kind == FieldKind::List);
    input.0.extend(lists.map(|field| (field.name.to_owned(), Value::List(Vec::new()))));
    for argument in arguments {
        let split = argument.as_bytes().iter().position(|&byte| byte == b'=');
        let split = split
            .with_context(|| format!("`{}` has no field name; write FIELD=VALUE", argument.display()))?;
        let (name, text) =
            (String::from_utf8_lossy(&argument.as_bytes()[..split]), &argument.as_bytes()[split + 1..]);
        let field = Input::field(spec, at, &name)?;
        match input.0.get_mut(&field.name) {
            Some(Value::List(items)) => items.push(hex::encode(bytes(field, text)?)),
            Some(_) => bail!("the field `{name}` is given twice; keep one"),
            None => drop(input.0.insert(name.into_owned(), value(field, text)?)),
        }
    }
    Ok(input)
}

fn value(field: &Field, text: &[u8]) -> Result<Value> {
    let word = String::from_utf8_lossy(text);
    let number = |word: &str| {
        word.trim().parse().with_context(|| format!("the field `{}` takes whole numbers", field.name))
    };
    Ok(match field.kind {
        FieldKind::Choice(_) => Value::Word(word.into_owned()),
        FieldKind::Number => Value::Number(number(&word)?),
        FieldKind::Numbers => Value::Numbers(word.split_terminator(',').map(number).collect::<Result<_>>()?),
        FieldKind::Bytes | FieldKind::Text | FieldKind::List => Value::Word(hex::encode(bytes(field, text)?)),
    })
}

fn bytes(field: &Field, text: &[u8]) -> Result<Vec<u8>> {
    if let Some(digits) = text.strip_prefix(b"hex:") {
        return Ok(hex::decode(digits).map_err(|cause| InputError::Hex { field: field.name.clone(), cause })?);
    }
    if let Some(path) = text.strip_prefix(b"file:") {
        ensure!(!path.is_empty(), "the field `{}` names no file; write file:PATH", field.name);
        return files::read(OsStr::from_bytes(path).as_ref(), (Case::LIMIT >> 20) as u64);
    }
    Ok(text.strip_prefix(b"text:").unwrap_or(text).to_vec())
}
