//! What `dissent try` saw.

use serde::{Serialize, Serializer};

use crate::finding::{Answer, Call};

#[derive(Serialize)]
pub struct Tried {
    #[serde(skip)]
    pub primitive: String,
    #[serde(flatten)]
    pub call: Call,
    pub class: String,
    /// By subject, in the order in which they were named.
    #[serde(serialize_with = "as_map")]
    pub outcomes: Vec<(String, Answer)>,
    #[serde(serialize_with = "as_map")]
    pub profiles: Vec<(String, Answer)>,
}

fn as_map<S: Serializer>(answers: &[(String, Answer)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(answers.iter().map(|(name, answer)| (name, answer)))
}
