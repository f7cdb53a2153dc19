//! A subject's functions, as it lists them. `runtime/entries.rs` is the other side.

use dissent_oracles::{Binding, Spec};

use crate::{DEFAULT_MODE, Error};

/// In place of an entry's position: asks for the listing.
pub(crate) const LIST: u32 = u32::MAX;

/// By operation, then by route.
pub(crate) type Entries = Vec<Vec<Option<Entry>>>;

#[derive(Clone)]
pub(crate) struct Entry {
    /// Its position in the adapter's listing.
    pub position: u32,
    pub binding: Binding,
}

/// Matches the adapter's functions to the primitive's operations, routes and fields, by name.
pub(crate) fn bind(listing: &[u8], spec: &Spec, mode: &str) -> Result<Entries, Error> {
    let mut entries: Entries =
        spec.operations.iter().map(|operation| vec![None; operation.routes.len()]).collect();
    for (position, line) in (0..).zip(String::from_utf8_lossy(listing).lines()) {
        let [primitive, listed_mode, operation, route, fields] = line.split('\t').collect::<Vec<_>>()[..]
        else {
            continue;
        };
        if primitive != spec.name || mode != if listed_mode.is_empty() { DEFAULT_MODE } else { listed_mode } {
            continue;
        }
        let binding = Binding::new(spec, operation, route, fields.split_terminator(','))
            .map_err(|cause| Error::Load(format!("its adapter has an {cause}")))?;
        let slot = &mut entries[usize::from(binding.operation)][usize::from(binding.route)];
        *slot = Some(Entry { position, binding });
    }
    if entries.iter().flatten().all(Option::is_none) {
        return Err(Error::Load(format!(
            "its adapter lists no function for \"{}\" in the mode `{mode}`",
            spec.name
        )));
    }
    Ok(entries)
}
