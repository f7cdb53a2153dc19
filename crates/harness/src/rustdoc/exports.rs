//! The paths by which other crates can name each item, through `pub use` and globs.

use std::collections::{HashMap, HashSet, VecDeque};

use rustdoc_types::{Id, ItemEnum};

use super::document::Document;
use crate::api::Api;

/// Modules can export each other in a circle, so each is walked under no more paths than this.
const MOST_PATHS: usize = 3;

pub fn list(document: &Document, api: &mut Api) {
    let mut pending = VecDeque::from([(document.root, api.name.clone())]);
    let (mut walked, mut walks): (HashSet<(Id, String)>, HashMap<Id, usize>) = Default::default();
    while let Some((module, prefix)) = pending.pop_front() {
        let Some(ItemEnum::Module(contents)) = document.items.get(&module).map(|item| &item.inner) else {
            continue;
        };
        let count = walks.entry(module).or_default();
        if *count == MOST_PATHS || !walked.insert((module, prefix.clone())) {
            continue;
        }
        *count += 1;
        for (id, item) in contents.items.iter().filter_map(|id| Some((*id, document.items.get(id)?))) {
            let (target, name) = match &item.inner {
                ItemEnum::Module(inner) if inner.is_stripped => continue,
                ItemEnum::Use(import) => (import.id, Some(&import.name).filter(|_| !import.is_glob)),
                _ if item.name.is_some() => (Some(id), item.name.as_ref()),
                _ => continue,
            };
            let Some(target) = target.filter(|_| name.is_none_or(|name| name != "_")) else { continue };
            let path = name.map_or(prefix.clone(), |name| format!("{prefix}::{}", identifier(name)));
            match document.items.get(&target).filter(|it| it.crate_id == 0).map(|it| &it.inner) {
                None => api.reexports.extend(document.path(&target)),
                Some(ItemEnum::Module(_)) if name.is_none() => pending.push_front((target, path)),
                Some(ItemEnum::Module(_)) => pending.push_back((target, path)),
                Some(ItemEnum::Macro(_) | ItemEnum::ProcMacro(_)) => {}
                Some(_) => {
                    if let Some(defined) = document.path(&target).filter(|_| name.is_some()) {
                        api.exports.entry(defined).or_default().push(path);
                    }
                }
            }
        }
    }
    for paths in api.exports.values_mut() {
        paths.sort_by_key(|path| (path.contains("prelude"), path.matches("::").count(), path.len()));
    }
}

/// As it must be written in the harness's edition.
pub fn identifier(name: &str) -> String {
    let is_keyword =
        name == "gen" || (syn::parse_str::<syn::Ident>(name).is_err() && name.parse::<usize>().is_err());
    if is_keyword { format!("r#{name}") } else { name.to_owned() }
}
