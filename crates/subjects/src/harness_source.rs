//! The Rust of a generated harness. Each item has a line to itself, so that an error names what caused it.

use dissent_oracles::calls::{Interface, NAME};

pub(crate) const FILE: &str = "src/harness.rs";

/// What a line of the harness was written for. The numbers are positions in the interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Item {
    Helper(usize),
    Kind(usize),
    Observer { kind: usize, observer: usize },
    Function(usize),
}

#[derive(Default)]
pub struct HarnessSource {
    pub(crate) text: String,
    items: Vec<Option<Item>>,
}

impl HarnessSource {
    pub fn of(interface: &Interface) -> Self {
        let mut source = HarnessSource::default();
        source.add(None, "#![forbid(unsafe_code)]");
        source.add(None, "use dissent_runtime::{Ending, Harness, Kind, Plain, Step, Transcript};");
        if interface.is_adapter {
            source.add(None, "use crate::adapter;");
        }
        for (at, helper) in interface.helpers.iter().enumerate() {
            source.add(Some(Item::Helper(at)), &helper.source);
        }
        source.add_kinds(interface);
        let mut table = String::new();
        for (at, function) in interface.functions.iter().enumerate() {
            let head = format!("fn f{at}<'a>(m: &Step<'a>, o: &mut Transcript) -> Option<()>");
            source.add(Some(Item::Function(at)), &format!("{head} {{ {} Some(()) }}", function.code));
            table += &format!("({}, f{at}), ", function.id);
        }
        let versions = &interface.versions;
        source.add(
            None,
            &format!(
                "static HARNESS: Harness = Harness {{ functions: &[{table}], versions: &{versions:?} }};"
            ),
        );
        source.add(None, &format!("crate::api::adapter! {{ {NAME:?} {{ \"call\" => run(program) }} }}"));
        source.add(None, RUN);
        source
    }

    /// Lines are counted from one.
    pub fn item_at(&self, line: usize) -> Option<Item> {
        *self.items.get(line.checked_sub(1)?)?
    }

    fn add_kinds(&mut self, interface: &Interface) {
        for (at, kind) in interface.kinds.iter().enumerate().filter(|(_, kind)| !kind.name.is_empty()) {
            let (name, any_lifetime) = (&kind.name, kind.name.replace("'a", "'_"));
            let members = format!("type Of<'a> = {name}; const BORROWS: bool = {};", *name != any_lifetime);
            let see = format!("fn see{at}(v: &{any_lifetime}, o: &mut Transcript) {{ if o.has_room() {{");
            self.add(
                Some(Item::Kind(at)),
                &format!("enum K{at} {{}} impl Kind for K{at} {{ {members} }} {see}"),
            );
            for (observer, statement) in kind.observers.iter().enumerate() {
                self.add(Some(Item::Observer { kind: at, observer }), &statement.code);
            }
            self.add(None, "} }");
        }
    }

    fn add(&mut self, item: Option<Item>, code: &str) {
        for line in code.split('\n') {
            self.text += line;
            self.text.push('\n');
            self.items.push(item);
        }
    }
}

const RUN: &str = "fn run(program: &[u8]) -> crate::api::Answer {
    match HARNESS.run(program) {
        Ending::Returned(transcript) => Ok(transcript),
        Ending::Refused(residue) => Err(crate::api::Refusal::Rejected { error: Box::new(format_args!(\"\")), residue }),
        Ending::NotComparable => Err(crate::api::Refusal::Unsupported),
    }
}";
