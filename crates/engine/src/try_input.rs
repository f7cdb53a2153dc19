//! `dissent try`: one input, put to each subject.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use dissent_oracles::{Caller, Case, Field, FieldKind, Input, InputError, Primitive, Spec, Value};
use dissent_results::{Answer, Call, Note, Report, Tried};
use dissent_subjects::Flavour;

use crate::campaign::Lineup;
use crate::session::Session;
use crate::subject::Choice;
use crate::{files, primitives};

pub struct Question {
    primitive: &'static dyn Primitive,
    case: Case,
}

impl Question {
    /// Each of the `fields` is written `FIELD=VALUE`.
    pub fn read(primitive: &str, operation: &str, route: &str, fields: &[OsString]) -> Result<Self> {
        let primitive = primitives::primitive(primitive)?;
        let case = input(primitive.spec(), operation, fields)?.to_case(primitive.spec(), operation, route)?;
        Ok(Question { primitive, case })
    }

    pub fn ask(&self, session: &Session, choice: &Choice, report: &mut Report) -> Result<()> {
        let (spec, case) = (self.primitive.spec(), &self.case);
        choice.check(session, &[&spec.name])?;
        let subjects = choice.build(session, &spec.name, &[Flavour::Plain], report)?;
        let lineup = Lineup::new(session, self.primitive, None, subjects);

        let (mut probes, started) = (lineup.probes(Flavour::Plain), Instant::now());
        let (mut outcomes, mut answers) = (Vec::new(), 0);
        for (at, subject) in lineup.subjects.iter().enumerate() {
            let outcome = probes.call(at, case, case.route());
            answers += usize::from(outcome.is_answer());
            outcomes.push((subject.label.clone(), Answer::from(&outcome)));
        }
        probes.check()?;
        let reading = self.primitive.read(case);
        let profiles = spec.rules.iter().enumerate().filter(|(_, rule)| rule.is_profile);
        let profiles: Vec<(String, Answer)> = profiles
            .filter_map(|(at, rule)| Some((rule.name.clone(), (&reading.expected(at)?).into())))
            .collect();
        report.comparisons = u64::from(answers + profiles.len().min(1) >= 2);
        report.seconds = started.elapsed().as_secs_f64();
        for blocked in probes.blocked_calls() {
            let subject = lineup.subjects[blocked.subject].label.clone();
            report.note(Note::CallBlocked { subject, call: blocked.effect.call });
        }
        report.tried = Some(Tried {
            primitive: spec.name.clone(),
            call: Call::of(spec, case),
            class: reading.class().to_owned(),
            outcomes,
            profiles,
        });
        Ok(())
    }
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
