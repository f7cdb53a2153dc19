//! Reads a crate's public API from rustdoc's JSON.
//!
//! The format moves every few releases. Each item is read alone, so one of an unknown shape costs only itself.

mod document;
mod exports;
mod items;
mod types;

pub use document::Unreadable;

use crate::api::Api;

/// The harness lies in the same crate as an adapter, and has its module in scope.
const ADAPTERS_CRATE: &str = "dissent_subject";

pub fn read(json: &[u8]) -> Result<Api, Unreadable> {
    let document = document::Document::parse(json)?;
    let mut api = Api { name: document.crate_name().to_owned(), ..Api::default() };
    exports::list(&document, &mut api);
    if api.name == ADAPTERS_CRATE {
        api.exports
            .values_mut()
            .flatten()
            .for_each(|path| drop(path.drain(..ADAPTERS_CRATE.len() + "::".len())));
    }
    items::add_all(&document, &mut api);
    Ok(api)
}
