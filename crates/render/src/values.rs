//! Inputs and answers, as short text.

use dissent_oracles::{FieldKind, Status, Value};
use dissent_results::{Answer, Call, Finding};

use crate::page::plural;

/// Values longer than this many bytes are shortened, unless they are shown in full.
const BRIEF_BYTES: usize = 12;
const BRIEF_TEXT_BYTES: usize = 40;
const FULL_BYTES: usize = 256;
const DETAIL_CHARACTERS: usize = 160;

/// The input as `dissent try` takes it.
pub fn fields(primitive: &str, call: &Call, in_full: bool) -> String {
    let spec = dissent_oracles::primitive(primitive).map(|primitive| primitive.spec());
    let operation =
        spec.and_then(|spec| spec.operations.iter().find(|operation| operation.name == call.operation));
    let mut words = Vec::new();
    for field in operation.map_or(&[][..], |operation| &operation.fields) {
        let values = match (call.input.0.get(&field.name), &field.kind) {
            (None, _) => continue,
            (Some(Value::Word(word)), FieldKind::Choice(_)) => vec![word.clone()],
            (Some(Value::Word(hex)), kind) => vec![value(hex, *kind == FieldKind::Text, in_full)],
            (Some(Value::List(items)), FieldKind::List) if !in_full => {
                vec![format!("[{}]", plural(items.len(), "item"))]
            }
            (Some(Value::List(items)), _) => items.iter().map(|hex| value(hex, false, in_full)).collect(),
            (Some(Value::Number(number)), _) => vec![number.to_string()],
            (Some(Value::Numbers(numbers)), _) => {
                vec![numbers.iter().map(usize::to_string).collect::<Vec<_>>().join(",")]
            }
        };
        words.extend(values.into_iter().map(|value| format!("{}={value}", field.name)));
    }
    words.extend((!["", "plain"].contains(&call.route.as_str())).then(|| format!("--route {}", call.route)));
    words.join(" ")
}

/// A finding's input, on one line.
pub fn input(finding: &Finding, in_full: bool) -> String {
    match &finding.calls {
        Some(calls) if in_full => calls.replace('\n', " "),
        Some(calls) => format!("{:.DETAIL_CHARACTERS$}", calls.replace('\n', " ")),
        None => fields(&finding.primitive, &finding.call, in_full),
    }
}

fn value(hex: &str, is_text: bool, in_full: bool) -> String {
    let bytes = hex::decode(hex).unwrap_or_default();
    let is_readable = bytes.iter().all(|byte| (b' '..=b'~').contains(byte))
        && !["hex:", "file:", "text:"].iter().any(|prefix| bytes.starts_with(prefix.as_bytes()));
    if !is_readable || !(is_text || bytes.len() >= 6 || bytes.is_empty()) {
        return format!(
            "hex:{}",
            shortened(&hex::encode(&bytes), 2, if in_full { FULL_BYTES } else { BRIEF_BYTES })
        );
    }
    let text =
        shortened(&String::from_utf8_lossy(&bytes), 1, if in_full { FULL_BYTES } else { BRIEF_TEXT_BYTES });
    if text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"=+/-_".contains(&byte)) {
        text
    } else {
        quoted(&text)
    }
}

/// `text` is ASCII, with `unit` characters to a byte.
pub fn shortened(text: &str, unit: usize, most_bytes: usize) -> String {
    let (count, kept) = (text.len() / unit, most_bytes / 4 * unit);
    match (text.get(..kept), text.get(text.len().saturating_sub(kept)..)) {
        (Some(start), Some(end)) if count > FULL_BYTES => format!("{start}…{end}({count} bytes)"),
        (Some(start), Some(end)) if count > most_bytes => format!("{start}…{end}"),
        _ => text.to_owned(),
    }
}

pub fn quoted(text: &str) -> String {
    shlex::try_quote(text).map_or_else(|_| format!("{text:?}"), Into::into)
}

/// In brief. If it starts with much that `other` has too, that is left out.
pub fn answer_beside(own: &Answer, other: Option<&Answer>) -> String {
    const BEFORE_DIFFERENCE: usize = 40;
    let Some((value, other)) = own.value.as_ref().zip(other.and_then(|it| it.value.as_ref())) else {
        return answer(own, false);
    };
    let shared = value.chars().zip(other.chars()).take_while(|(own, other)| own == other).count();
    if shared + BEFORE_DIFFERENCE < DETAIL_CHARACTERS || value == other {
        return answer(own, false);
    }
    let rest: String = value.chars().skip(shared - BEFORE_DIFFERENCE).collect();
    answer(&Answer { value: Some(format!("…{rest}")), ..own.clone() }, false)
}

pub fn answer(answer: &Answer, in_full: bool) -> String {
    if let Some(value) = &answer.value {
        let most = if in_full { usize::from(u16::MAX) } else { DETAIL_CHARACTERS };
        return format!("{value:.most$}{}", if value.chars().count() > most { "…" } else { "" });
    }
    let hex = answer.hex.as_deref().unwrap_or_default();
    let most_bytes = if in_full { FULL_BYTES } else { BRIEF_BYTES * 2 };
    let bytes = hex::decode(hex).unwrap_or_default();
    // A few bytes are often printable by chance.
    let shown = match bytes.len() >= 4 && bytes.iter().all(|byte| (b' '..=b'~').contains(byte)) {
        true => format!("{:?}", shortened(&String::from_utf8_lossy(&bytes), 1, most_bytes * 2)),
        false => shortened(hex, 2, most_bytes),
    };
    let mut text = format!("{} {shown}", answer.status.name()).trim_end().to_owned();
    if !answer.detail.is_empty() && (in_full || answer.status != Status::Rejected) {
        let rest = if answer.detail.chars().count() > DETAIL_CHARACTERS { "…" } else { "" };
        text += &format!(" ({:.DETAIL_CHARACTERS$}{rest})", answer.detail);
    }
    text
}
