//! The changed code that some calls ran.

use std::collections::BTreeSet;

use dissent_source::Hit;

pub type Trace = BTreeSet<Spot>;

/// A piece of changed code in one of the changed crates. Spots sort in the order of the source.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Spot {
    pub package: String,
    pub hit: Hit,
}

impl Spot {
    pub fn function(&self) -> String {
        format!("{}::{}", self.package, self.hit.function)
    }
}

/// Reads spots such as `app/f:12`, which is line 12 of the crate `app`, in its function `f`.
#[cfg(test)]
pub fn trace_of(spots: &str) -> Trace {
    let mut trace = Trace::new();
    for spot in spots.split_whitespace() {
        let (package, rest) = spot.split_once('/').unwrap_or(("app", spot));
        let (function, line) = rest.split_once(':').unwrap();
        let hit = Hit {
            is_declaration: false,
            side: dissent_source::Side::New,
            file: "src/lib.rs".to_owned(),
            line: line.parse().unwrap(),
            column: 5,
            function: function.to_owned(),
        };
        trace.insert(Spot { package: package.to_owned(), hit });
    }
    trace
}
