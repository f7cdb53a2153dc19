//! The items of a JSON file, and the paths of those that they refer to.

use std::collections::{BTreeMap, HashMap};

use rustdoc_types::{Id, ItemEnum};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::ty::Name;

/// With more of the items unknown than this part, the format is too far from ours to trust what is left.
const MOST_UNREAD_DIVISOR: usize = 4;

#[derive(Debug, thiserror::Error)]
#[error(
    "rustdoc describes the crate in a way that this release of dissent can't read (format {}, where it knows {}: {cause}). Upgrade dissent, or use another Rust toolchain",
    format.map_or("unknown".to_owned(), |format| format.to_string()),
    rustdoc_types::FORMAT_VERSION
)]
pub struct Unreadable {
    format: Option<u32>,
    cause: String,
}

pub struct Document {
    pub root: Id,
    pub items: BTreeMap<Id, Item>,
    paths: HashMap<Id, Name>,
}

#[derive(Deserialize)]
pub struct Item {
    pub crate_id: u32,
    pub name: Option<String>,
    pub docs: Option<String>,
    pub inner: ItemEnum,
    span: Option<Span>,
    /// Their form has changed often, and we need only two words of them.
    attrs: Box<RawValue>,
}

#[derive(Deserialize)]
struct Span {
    filename: String,
}

#[derive(Deserialize)]
struct Outline<'a> {
    root: Id,
    #[serde(borrow)]
    index: HashMap<Id, &'a RawValue>,
    paths: HashMap<Id, Summary>,
}

#[derive(Deserialize)]
struct Summary {
    path: Vec<String>,
}

impl Document {
    pub fn parse(json: &[u8]) -> Result<Self, Unreadable> {
        #[derive(Deserialize)]
        struct Header {
            format_version: u32,
        }
        let unreadable = |cause: String| Unreadable {
            format: serde_json::from_slice::<Header>(json).ok().map(|it| it.format_version),
            cause,
        };
        let outline: Outline = serde_json::from_slice(json).map_err(|cause| unreadable(cause.to_string()))?;
        let (mut items, mut causes) = (BTreeMap::new(), Vec::new());
        for (id, raw) in &outline.index {
            match serde_json::from_str::<Item>(&modernised(raw.get())) {
                Ok(item) => drop(items.insert(*id, item)),
                Err(cause) => causes.push(cause),
            }
        }
        // Most items are impls that rustdoc adds, so the loss of all functions would be a small part of the whole.
        let is_function = |raw: &&&RawValue| raw.get().contains("\"function\":{");
        let functions = outline.index.values().filter(is_function).count();
        let read = items.values().filter(|item| matches!(item.inner, ItemEnum::Function(_))).count();
        if !items.contains_key(&outline.root)
            || causes.len() > outline.index.len() / MOST_UNREAD_DIVISOR
            || functions.saturating_sub(read) > functions / MOST_UNREAD_DIVISOR
        {
            return Err(unreadable(causes.first().map_or("it has no root".to_owned(), ToString::to_string)));
        }
        tracing::debug!(count = causes.len(), first = ?causes.first(), "items of an unknown shape");
        let paths = outline.paths.into_iter().map(|(id, summary)| (id, name_of(&summary.path))).collect();
        Ok(Document { root: outline.root, items, paths })
    }

    pub fn crate_name(&self) -> &str {
        self.items[&self.root].name.as_deref().unwrap_or_default()
    }

    pub fn path(&self, id: &Id) -> Option<Name> {
        self.paths.get(id).cloned()
    }
}

impl Item {
    pub fn has_attribute(&self, word: &str) -> bool {
        self.attrs.get().contains(word)
    }

    pub fn file(&self) -> &str {
        self.span.as_ref().map_or("", |span| &span.filename)
    }
}

/// Before Rust 1.86, the text of a path was its `name`. Within a string these quotes would be escaped.
fn modernised(item: &str) -> String {
    item.replace(r#""resolved_path":{"name":"#, r#""resolved_path":{"path":"#)
        .replace(r#""trait":{"name":"#, r#""trait":{"path":"#)
}

/// An item of the standard library is defined deep in `core` or `alloc`, and exported by its second segment.
fn name_of(path: &[String]) -> Name {
    let segments: Vec<&str> = path.iter().map(String::as_str).collect();
    match segments[..] {
        ["core" | "alloc" | "std", "os", "raw", .., last] => format!("std::ffi::{last}"),
        ["core" | "alloc" | "std", top, inner @ ("atomic" | "mpsc" | "fd"), .., last] => {
            format!("std::{top}::{inner}::{last}")
        }
        ["core" | "alloc" | "std", top, .., last] => format!("std::{top}::{last}"),
        _ => segments.join("::"),
    }
    .into()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// A crate of eight macros, so many of which have a shape that no format has had.
    fn with_unknown(count: usize) -> Vec<u8> {
        let item = |inner: Value| json!({"crate_id": 0, "name": "it", "attrs": [], "inner": inner});
        let module = json!({"module": {"is_crate": true, "items": [], "is_stripped": false}});
        let mut index = json!({"0": item(module)});
        for id in 1..=8 {
            index[id.to_string()] =
                item(if id <= count { json!({"novelty": {}}) } else { json!({"macro": ""}) });
        }
        json!({"format_version": 999, "root": 0, "index": index, "paths": {}}).to_string().into_bytes()
    }

    #[test]
    fn an_unknown_shape_costs_one_item_and_many_cost_the_crate() {
        assert_eq!(Document::parse(&with_unknown(1)).unwrap().items.len(), 8);
        let message = Document::parse(&with_unknown(5)).err().unwrap().to_string();
        assert!(message.contains("format 999") && message.contains("Upgrade dissent"), "{message}");
        assert!(Document::parse(b"<html>").is_err());
    }
}
