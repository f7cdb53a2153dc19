//! The standard traits that are used in a way of their own, as `Display` is through `format!`.

use dissent_oracles::calls::Purpose;

use super::signature::{Callee, Signature};
use crate::api::Field;
use crate::ty::{Bound, ELIDED, Ty};

const READ_TO_END: &str = "{ let mut all = Vec::new(); std::io::Read::read_to_end(&mut std::io::Read::take({0}, 1 << 16), &mut all).map(|_| all) }";

/// The signatures for a method that is written in an impl of the standard trait `name`, if any, for the type `on`.
pub fn in_place_of(written: Signature, name: &str, on: &Ty) -> Vec<Signature> {
    let Callee::Member { name: method, .. } = &written.callee else { return vec![written] };
    let idiom = |text: &str, inputs: &[&Field], output: Ty| {
        let mut generics = written.generics.clone();
        generics.parameters.retain(|parameter| !written.turbofish.contains(&parameter.name));
        Signature {
            callee: Callee::Template { on: Some(on.clone()), text: text.to_owned() },
            inputs: inputs.iter().copied().cloned().collect(),
            turbofish: Vec::new(),
            has_receiver: false,
            generics,
            output,
            ..written.clone()
        }
    };
    let field = |name: &str, ty: Ty| Field { name: name.to_owned(), ty };
    let [shared, exclusive] =
        [false, true].map(|is_mutable| field("self", Ty::reference(ELIDED, is_mutable, on.clone())));
    let (owned, width) = (field("self", on.clone()), field("width", Ty::primitive("usize")));
    let items = Ty::vec(Ty::Projection(
        Box::new(on.clone()),
        Box::new(Bound::new("std::iter::Iterator", [])),
        "Item".into(),
    ));
    let io_result = |ok: Ty| Ty::named("std::io::Result", [ok]);
    let extra = match (name, method.as_str()) {
        ("fmt::Debug", _) => {
            return vec![Signature {
                is_muted: true,
                ..idiom("format!(\"{:?}\", {0})", &[&shared], Ty::string())
            }];
        }
        ("hash::Hash", "hash") => {
            return vec![idiom(
                "std::hash::Hash::hash({0}, &mut std::hash::DefaultHasher::new())",
                &[&shared],
                Ty::UNIT,
            )];
        }
        (_, "fmt") if let Some(letter) = format_letter(name) => {
            let formatted = |options: &str, inputs: &[&Field]| {
                let holes = ["{0}", "{0}, {1}", "{0}, {1}, {2}"][inputs.len() - 1];
                idiom(&format!("format!(\"{{:{options}{letter}}}\", {holes})"), inputs, Ty::string())
            };
            return vec![
                formatted("", &[&shared]),
                formatted("1$", &[&shared, &width]),
                Signature { rank: 1, ..formatted("+#01$", &[&shared, &width]) },
                Signature { rank: 1, ..formatted("*^1$.2$", &[&shared, &width, &width]) },
            ];
        }
        ("iter::Iterator", "next") => idiom("Iterator::take({0}, 64).collect::<Vec<_>>()", &[&owned], items),
        ("iter::DoubleEndedIterator", "next_back") => {
            idiom("Iterator::rev({0}).take(64).collect::<Vec<_>>()", &[&owned], items)
        }
        ("io::Read", "read") => idiom(READ_TO_END, &[&exclusive], io_result(Ty::vec(Ty::byte()))),
        ("io::Write", "write") => {
            let data = field("data", Ty::reference(ELIDED, false, Ty::slice(Ty::byte())));
            idiom("std::io::Write::write_all({0}, {1})", &[&exclusive, &data], io_result(Ty::UNIT))
        }
        _ => return vec![written],
    };
    vec![written, Signature { purpose: Purpose::Tested, ..extra }]
}

fn format_letter(name: &str) -> Option<&'static str> {
    let letters = [
        ("Display", ""),
        ("LowerHex", "x"),
        ("UpperHex", "X"),
        ("Binary", "b"),
        ("Octal", "o"),
        ("LowerExp", "e"),
        ("UpperExp", "E"),
    ];
    let name = name.strip_prefix("fmt::")?;
    letters.into_iter().find(|(known, _)| *known == name).map(|(_, letter)| letter)
}
