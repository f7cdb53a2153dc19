//! Guards a claim that some finding is absent, which a misspelt word would always meet.

use std::fs;
use std::sync::LazyLock;

use dissent_oracles::PRIMITIVES;
use serde_json::Value;

use super::{files_in, source};

static DOCS: LazyLock<String> =
    LazyLock::new(|| files_in(&source("docs")).iter().flat_map(fs::read_to_string).collect());

/// The first field of the pattern, or its kind, status or class, that no finding can have.
pub fn unknown_word(pattern: &Value) -> Option<&str> {
    for (field, value) in pattern.as_object().expect("a finding is an object") {
        if !is_documented(field) {
            return Some(field);
        }
        if ["kind", "status", "class"].contains(&field.as_str())
            && let Some(word) = value.as_str()
            && !(is_documented(word) || field == "class" && is_class(word))
        {
            return Some(word);
        }
    }
    None
}

fn is_documented(word: &str) -> bool {
    DOCS.contains(&format!("`{word}`"))
}

fn is_class(word: &str) -> bool {
    PRIMITIVES.iter().flat_map(|primitive| &primitive.spec().classes).any(|class| class.name == word)
}

#[test]
fn a_misspelt_field_kind_or_class_is_noticed() {
    use serde_json::json;
    let sound =
        json!({"kind": "race", "status": "new", "class": "concatenated", "crate": "any", "fails": true});
    assert_eq!(unknown_word(&sound), None);
    assert_eq!(unknown_word(&json!({"knid": "race"})), Some("knid"));
    assert_eq!(unknown_word(&json!({"kind": "races"})), Some("races"));
    assert_eq!(unknown_word(&json!({"class": "concatenate"})), Some("concatenate"));
}
