//! A user's adapter that is plain Rust gets a generated harness too, over its own functions.

use anyhow::{Context, Result};
use dissent_engine::session::Session;
use dissent_engine::subject::{Subject, name_of};
use dissent_oracles::calls::NAME;
use dissent_subjects::{DEFAULT_MODE, SubjectName};

use super::prepare::harness_of_adapter;

/// For a command that has no two sides. With none `named`, all the adapters get theirs.
pub fn write_harnesses(session: &mut Session, named: &[SubjectName]) -> Result<()> {
    for at in 0..session.libraries.len() {
        let library = &session.libraries[at];
        let own = named.iter().find(|name| name.library == library.name).cloned();
        let name = own.or_else(|| named.is_empty().then(|| name_of(library, DEFAULT_MODE)));
        if let Some(name) = name.filter(|_| library.interface.is_some()) {
            let interface = harness_of_adapter(session, &Subject::named(session, &name, NAME)?);
            session.libraries[at] =
                library.with_interface(interface.with_context(|| format!("the adapter `{}`", library.name))?);
        }
    }
    Ok(())
}
