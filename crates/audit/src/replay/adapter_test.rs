//! A test for an adapter's finding. It holds the part of the adapter that it calls.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail};
use dissent_engine::subject::{self, Subject};
use dissent_oracles::{Field, FieldKind, Spec, Status};
use dissent_results::{Answer, Call, Finding, Needs};
use dissent_source::words_of;
use dissent_subjects::API_SOURCE;

use super::brief::{self, Choice};
use super::entry::entry;
use super::sides::Side;
use crate::excerpt::{Excerpt, excerpt};

/// Where the part of the adapter API begins that only dissent itself needs.
const END_OF_API: &str = "/// One function of an adapter";
/// Code with one of these needs the whole API.
const BEYOND_BRIEF_API: [&str; 7] = ["Field", "Chunks", "Rejected", "residue", "api", "family", "super"];
const DEFINING_WORDS: [&str; 8] = ["fn", "struct", "enum", "trait", "type", "const", "static", "macro_rules"];
const RESIDUE: &str = "fn residue(answer: api::Answer) -> Option<Vec<u8>> {
    if let Err(api::Refusal::Rejected { residue, .. }) = answer { Some(residue) } else { None }
}
";

pub struct AdapterTest {
    pub body: String,
    /// These two are whole lines.
    pub imports: String,
    pub items: String,
}

struct Writer<'a> {
    spec: &'a Spec,
    mode: &'a str,
    source: &'a str,
    file: &'a syn::File,
    family: &'a str,
}

/// `is_picked` says that the user chose the `right` side, which then outweighs the specification.
pub fn write(finding: &Finding, subject: &Subject, right: Side, is_picked: bool) -> Result<AdapterTest> {
    let (spec, library) = (subject::primitive(&finding.primitive)?.spec(), &subject.library);
    let version = &subject.plan.package().version;
    let adapter = library.adapter(&spec.name, &subject.name.mode, version)?;
    let (source, family) =
        (&library.adapter_source(adapter, version), &library.family_source(adapter, version));
    let file = &syn::parse_file(source).context("the adapter doesn't parse")?;
    let writer = Writer { spec, mode: subject.policy(), source, file, family };

    let by_specification = finding.specification.as_ref().filter(|it| it.conforming.is_empty() && !is_picked);
    let is_of_audit = finding.outcomes.contains_key("old");
    let expected = by_specification.filter(|_| is_of_audit).map(|it| &it.outcome).or(right.answer(finding));
    let body = writer.body(finding, expected, right.other().answer(finding))?;
    Ok(writer.briefly(finding, &body).unwrap_or_else(|| writer.in_full(body)))
}

impl Writer<'_> {
    fn body(&self, finding: &Finding, expected: Option<&Answer>, wrong: Option<&Answer>) -> Result<String> {
        let own = self.call(&finding.call)?;
        let check = match (expected, finding.property.as_ref().map(|property| property.name.as_str())) {
            (_, Some("determinism")) => format!("assert_eq!({own}.ok(), {own}.ok());"),
            (_, Some("batch-agreement")) => {
                let mut shares = Vec::new();
                for share in finding.property.iter().filter(|it| !it.by_old_side).flat_map(|it| &it.related) {
                    shares.push(format!("{}.is_ok()", self.call(&share.call)?));
                }
                format!("assert_eq!({own}.is_ok(), {});", shares.join(" && "))
            }
            (_, Some("unique-nonces" | "uniform-nonces")) => {
                bail!(
                    "it takes dissent to work out a nonce, so there is no plain test for this; use `dissent replay`"
                )
            }
            (Some(expected), _) if expected.status == Status::Rejected => {
                match (&expected.hex, wrong.filter(|wrong| wrong.status == Status::Rejected)) {
                    (_, None) => format!("assert!({own}.is_err());"),
                    // A refusal may leave anything in the buffer but what this one did.
                    (None, Some(wrong)) => format!("assert_ne!(residue({own}), {});", literal(wrong)?),
                    (Some(_), Some(_)) => format!("assert_eq!(residue({own}), {});", literal(expected)?),
                }
            }
            (Some(expected), _) if expected.status == Status::Panic => {
                format!("assert!(std::panic::catch_unwind(|| {own}.is_ok()).is_err());")
            }
            (Some(expected), _) if !expected.status.is_failure() => {
                format!("assert_eq!({own}.ok(), {});", literal(expected)?)
            }
            _ => format!("// It only has to return.\nlet _ = {own};"),
        };
        let Some(Needs::EarlierCalls { rounds, calls }) = &finding.needs else { return Ok(check + "\n") };
        let mut round = String::new();
        for earlier in calls {
            round += &format!("let _ = {};\n", self.call(earlier)?);
        }
        Ok(format!("for _ in 0..{rounds}u64 {{\n{}\n}}\n", textwrap::indent(&(round + &check), "    ")))
    }

    fn call(&self, call: &Call) -> Result<String> {
        let case = call.case(self.spec)?;
        let operation = self.spec.operation_of(&case);
        let (opening, names) = entry(self.file, &self.spec.name, self.mode, operation, &call.route)?;
        let function = opening.split('(').next().unwrap_or_default();
        let signature =
            self.source.split(&format!("fn {function}(")).nth(1).and_then(|it| it.split('{').next());
        let mut arguments = Vec::new();
        for name in names {
            let at = operation.fields.iter().position(|field| field.name == name).context("no such field")?;
            arguments.push(self.argument(
                &operation.fields[at],
                case.field(at),
                signature.unwrap_or_default(),
            ));
        }
        Ok(format!("{opening}{})", arguments.join(", ")))
    }

    /// `signature` is the function's, if it is at hand.
    fn argument(&self, field: &Field, bytes: &[u8], signature: &str) -> String {
        let number = <[u8; 4]>::try_from(bytes).ok().map(u32::from_le_bytes);
        let written = match field.kind {
            FieldKind::Bytes | FieldKind::Text => Some(format!("b\"{}\"", bytes.escape_ascii())),
            FieldKind::Number => number.map(|number| number.to_string()),
            FieldKind::Choice(_) => Choice::of_field(self.family, &field.name)
                .filter(|choice| words_of(signature).any(|word| word == choice.name))
                .and_then(|choice| {
                    Some(format!("{}::{}", choice.name, choice.variants.get(number? as usize)?))
                }),
            FieldKind::List | FieldKind::Numbers => None,
        };
        written.unwrap_or_else(|| format!("api::Field::read(b\"{}\")", bytes.escape_ascii()))
    }

    /// `None` if the excerpt needs more of its family than the choices, or more of the API than its answers.
    fn briefly(&self, finding: &Finding, body: &str) -> Option<AdapterTest> {
        let Excerpt { mut imports, items } = excerpt(self.source, &self.file.items, words_of(body).collect());
        let operation = self.spec.operation_of(&finding.call.case(self.spec).ok()?);
        let mut choices: Vec<Choice> =
            operation.fields.iter().filter_map(|field| Choice::of_field(self.family, &field.name)).collect();
        choices.retain(|choice| words_of(body).any(|word| word == choice.name));
        let mut items = brief::without_comments(&items.join("\n"));
        choices.iter().for_each(|choice| items = choice.narrow(&items, body));

        let (code, own) = (format!("{body}{items}"), defined_in(&items));
        let used: BTreeSet<&str> = words_of(&code).collect();
        let mut of_family = defined_in(self.family);
        of_family.retain(|name| !own.contains(name) && choices.iter().all(|choice| choice.name != *name));
        // Each choice has a method of this name.
        of_family.remove("read");
        if BEYOND_BRIEF_API.iter().chain(&of_family).any(|word| used.contains(word)) {
            return None;
        }
        imports.retain(|path| !path.starts_with("crate::") && !path.starts_with("super::"));
        let api =
            brief::API.iter().filter(|(name, _)| used.contains(name)).map(|(_, source)| source.to_string());
        let support: Vec<String> = choices.iter().map(|choice| choice.definition(&code)).chain(api).collect();
        let items = format!("{}{}\n", brief::fold(&items), support.join("\n"));
        Some(AdapterTest { body: body.to_owned(), imports: as_lines(&imports), items })
    }

    fn in_full(&self, body: String) -> AdapterTest {
        let needed = words_of(&body).chain(words_of(self.family)).collect();
        let Excerpt { imports, items } = excerpt(self.source, &self.file.items, needed);
        let module =
            |name: &str, source: &str| format!("\nmod {name} {{\n{}}}\n", textwrap::indent(source, "    "));
        let api = API_SOURCE.split(END_OF_API).next().unwrap_or_default().trim_end().to_owned() + "\n";
        let items = format!(
            "{}\n\n{RESIDUE}{}{}",
            items.join("\n\n"),
            module("family", self.family),
            module("api", &api)
        );
        AdapterTest { body, imports: as_lines(&imports), items }
    }
}

fn defined_in(code: &str) -> BTreeSet<&str> {
    let code = code.lines().filter(|line| !line.trim_start().starts_with("//"));
    let words: Vec<&str> = code.flat_map(words_of).collect();
    words.windows(2).filter(|pair| DEFINING_WORDS.contains(&pair[0])).map(|pair| pair[1]).collect()
}

fn as_lines(imports: &[String]) -> String {
    imports.iter().map(|path| format!("use {};\n", path.replace("super::", "crate::"))).collect()
}

fn literal(answer: &Answer) -> Result<String> {
    let bytes =
        hex::decode(answer.hex.as_deref().unwrap_or_default()).context("the finding's outcome is damaged")?;
    Ok(format!("Some(b\"{}\".to_vec())", bytes.escape_ascii()))
}
