//! The lines of the worker protocol. They are a published interface.

use std::io::Write;

use dissent_oracles::{Binding, Case, FieldKind, Outcome, Spec, Status};

use crate::Error;

const PROTOCOL: &str = "1";

/// For each operation that the worker offers, the fields that it takes.
#[derive(Default)]
pub struct Greeting(Vec<Option<Binding>>);

pub fn hello(spec: &Spec, mode: &str) -> Vec<u8> {
    format!("hello {PROTOCOL} {} {mode}\n", spec.name).into()
}

impl Greeting {
    /// With the worker's version. `None` if the line is something else.
    pub fn read(spec: &Spec, line: &str) -> Result<Option<(String, Self)>, Error> {
        let misfit = |problem: String| Error::Load(format!("in its worker's greeting: {problem}"));
        let words: Vec<&str> = line.trim_start_matches('\u{feff}').split_whitespace().collect();
        let (version, offers) = match words[..] {
            ["missing", ref what @ ..] => {
                return Err(Error::PeerMissing(format!("it lacks {}; install that", what.join(" "))));
            }
            ["hello", PROTOCOL, version, ref offers @ ..] if !offers.is_empty() => (version, offers),
            ["hello", ..] => {
                return Err(misfit(format!("write `hello {PROTOCOL} VERSION OPERATION:FIELD,FIELD ...`")));
            }
            _ => return Ok(None),
        };
        let mut operations = vec![None; spec.operations.len()];
        for offer in offers {
            let (name, fields) = offer.split_once(':').unwrap_or((offer, ""));
            let binding = Binding::new(spec, name, "", fields.split_terminator(','))
                .map_err(|cause| misfit(cause.to_string()))?;
            let slot = &mut operations[usize::from(binding.operation)];
            *slot = Some(binding);
        }
        Ok(Some((format!("{version:.64}"), Greeting(operations))))
    }

    pub fn offers(&self, operation: u16) -> bool {
        self.0[usize::from(operation)].is_some()
    }

    /// Writes the line for a case, unless it has a choice that the worker doesn't take at other than its first option.
    pub fn request(&self, spec: &Spec, number: u64, case: &Case, line: &mut Vec<u8>) -> bool {
        let operation = spec.operation_of(case);
        let Some(binding) = &self.0[usize::from(case.operation())] else { return false };
        if !binding.takes(case) {
            return false;
        }
        let _ = write!(line, "{number} {}", operation.name);
        for &at in &binding.fields {
            line.push(b' ');
            match &operation.fields[at].kind {
                FieldKind::Bytes | FieldKind::Text => push_hex(case.field(at), line),
                FieldKind::Choice(options) => line.extend(options[case.number_at(at)].as_bytes()),
                FieldKind::Number => line.extend(case.number_at(at).to_string().as_bytes()),
                FieldKind::List => push_list(case.list_at(at), push_hex, line),
                FieldKind::Numbers => {
                    let push = |bytes: &[u8; 4], line: &mut Vec<u8>| {
                        line.extend(u32::from_le_bytes(*bytes).to_string().as_bytes())
                    };
                    push_list(case.field(at).as_chunks().0, push, line)
                }
            }
        }
        line.push(b'\n');
        true
    }
}

/// `None` unless the line is a well-formed answer to that very request.
pub fn answer(number: u64, line: &[u8]) -> Option<Outcome> {
    let mut words = line.splitn(3, |&byte| byte == b' ');
    let (given, status, rest) = (words.next()?, words.next()?, words.next().unwrap_or_default());
    (std::str::from_utf8(given).ok()?.parse() == Ok(number)).then_some(())?;
    let explained =
        |status: Status| Outcome::explained(status, String::from_utf8_lossy(&rest[..rest.len().min(2000)]));
    match status {
        b"ok" if rest == b"-" => Some(Status::Ok.into()),
        b"ok" => hex::decode(rest).ok().map(Outcome::ok),
        b"rejected" => Some(explained(Status::Rejected)),
        b"unsupported" => Some(Status::Unsupported.into()),
        b"panic" => Some(explained(Status::Panic)),
        _ => None,
    }
}

fn push_hex(bytes: &[u8], line: &mut Vec<u8>) {
    let start = line.len();
    line.resize(start + (2 * bytes.len()).max(1), b'-');
    // With no bytes the dash stays, as the lengths don't match.
    let _ = hex::encode_to_slice(bytes, &mut line[start..]);
}

fn push_list<T>(items: impl IntoIterator<Item = T>, push: impl Fn(T, &mut Vec<u8>), line: &mut Vec<u8>) {
    line.push(b'[');
    for (at, item) in items.into_iter().enumerate() {
        line.extend((at > 0).then_some(b','));
        push(item, line);
    }
    line.push(b']');
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sent(primitive: &str, offer: &str, case: Case) -> Option<String> {
        let spec = dissent_oracles::primitive(primitive).unwrap().spec();
        let (greeting, mut line) =
            (Greeting::read(spec, &format!("hello 1 9 {offer}\r")).unwrap().unwrap().1, Vec::new());
        greeting.request(spec, 7, &case, &mut line).then(|| String::from_utf8(line).unwrap())
    }

    #[test]
    fn requests_are_as_the_manual_has_them() {
        let decode = |text: &[u8], alphabet| {
            Case::new(1).bytes(text).number(alphabet).number(0).number(0).numbers(&[])
        };
        assert_eq!(sent("base64", "decode:alphabet,text", decode(b"QQ", 1)).unwrap(), "7 decode url 5151\n");
        assert_eq!(sent("base64", "decode:text", decode(b"", 0)).unwrap(), "7 decode -\n");
        assert_eq!(sent("base64", "decode:text", decode(b"QQ", 1)), None);
        let hash =
            |inputs: &[&[u8]]| sent("poseidon", "hash:inputs", Case::new(0).list(inputs).number(0)).unwrap();
        assert_eq!([hash(&[b"\x01", b""]), hash(&[])], ["7 hash [01,-]\n", "7 hash []\n"]);
    }

    #[test]
    fn only_a_whole_answer_with_the_right_number_is_one() {
        assert_eq!(answer(7, b"7 ok 41"), Some(Outcome::ok(*b"A")));
        assert_eq!(
            [answer(7, b"7 ok"), answer(7, b"7 ok -")],
            [Some(Outcome::ok([])), Some(Outcome::ok([]))]
        );
        assert_eq!(answer(7, b"7 rejected not this").unwrap().detail, "not this");
        for line in ["8 ok 41", "7 ok 4", "7 ok 41 42", "7 fine", "7", "", "ok 41"] {
            assert_eq!(answer(7, line.as_bytes()), None, "{line}");
        }
    }
}
