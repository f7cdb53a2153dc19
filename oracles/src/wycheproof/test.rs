//! One test of a file, and the calls that it becomes.

use serde::Deserialize;
use serde_json::Value as Json;

use crate::input::{Input, Value};
use crate::outcome::Outcome;

pub struct Test<'a> {
    /// The file's, in lower case.
    pub algorithm: &'a str,
    /// What the test's group says of all its tests.
    pub group: &'a Json,
    pub fields: &'a Json,
}

pub enum Translation {
    /// The test is of another algorithm.
    Foreign,
    Calls(Vec<Call>),
}

pub struct Call {
    pub primitive: String,
    pub operation: &'static str,
    pub input: Input,
    /// Absent where the file allows either answer.
    pub expected: Option<Outcome>,
}

#[derive(Debug, thiserror::Error)]
pub enum TestError {
    #[error("it is a test of `{algorithm}` of a kind that can't be imported. These can: {}", known.join(", "))]
    UnknownKind { algorithm: String, known: Vec<&'static str> },
    #[error("{0} can't be imported")]
    Unsupported(String),
    #[error("it has no usable `{0}`")]
    Missing(String),
    #[error("its `{0}` is not hex")]
    Hex(String),
    #[error("it has the result `{0}`; write valid, invalid or acceptable")]
    Result(String),
}

impl Test<'_> {
    /// The group's `type`.
    pub fn kind(&self) -> &str {
        self.group["type"].as_str().unwrap_or_default()
    }

    pub fn curve(&self) -> Option<&str> {
        self.group["curve"].as_str().or(self.public_key()["curve"].as_str())
    }

    /// The group's. Older files call it `key`.
    pub fn public_key(&self) -> &Json {
        self.group.get("publicKey").unwrap_or(&self.group["key"])
    }

    pub fn has_flag(&self, flag: &str) -> bool {
        self.fields["flags"].as_array().into_iter().flatten().any(|it| it == flag)
    }

    /// A call that takes each of our fields from one of the test's, given as `(ours, theirs)`. `answer` is the
    /// field that holds a valid test's answer, unless the operation only decides.
    pub fn call(
        &self,
        primitive: &str,
        operation: &'static str,
        fields: &[(&str, &str)],
        answer: Option<&str>,
    ) -> Result<Call, TestError> {
        let mut input = Input::default();
        for &(ours, theirs) in fields {
            let value = Value::deserialize(&self.fields[theirs]);
            input.0.insert(ours.to_owned(), value.map_err(|_| TestError::Missing(theirs.to_owned()))?);
        }
        let expected = match (self.fields["result"].as_str().unwrap_or_default(), answer) {
            ("valid", Some(field)) => Some(Outcome::ok(bytes(self.fields, field)?)),
            (result @ ("valid" | "invalid"), _) => Some(Outcome::decision(result == "valid")),
            ("acceptable", _) => None,
            (other, _) => return Err(TestError::Result(other.to_owned())),
        };
        Ok(Call { primitive: primitive.to_owned(), operation, input, expected })
    }

    /// A call of `verify` on the test's message and signature. `key` is a field of the group's public key.
    pub fn verification(&self, primitive: &str, key: &str) -> Result<Call, TestError> {
        let call = self.call(primitive, "verify", &[("message", "msg"), ("signature", "sig")], None)?;
        Ok(call.with("public_key", text(self.public_key(), key)?))
    }
}

impl Call {
    /// `word` is a choice, or bytes in hex.
    pub fn with(mut self, field: &str, word: impl Into<String>) -> Self {
        self.input.0.insert(field.to_owned(), Value::Word(word.into()));
        self
    }
}

impl From<Call> for Translation {
    fn from(call: Call) -> Self {
        Translation::Calls(vec![call])
    }
}

pub fn text<'a>(object: &'a Json, field: &str) -> Result<&'a str, TestError> {
    object[field].as_str().ok_or_else(|| TestError::Missing(field.to_owned()))
}

pub fn bytes(object: &Json, field: &str) -> Result<Vec<u8>, TestError> {
    hex::decode(text(object, field)?).map_err(|_| TestError::Hex(field.to_owned()))
}
