//! Closures to pass. They capture nothing, so each is a plain function pointer, which any bound admits.

use crate::ty::Ty;
use crate::types::{Lifetimes, World, number_type};

/// Expressions of the type `fn(inputs) -> output`. Empty if we can write none.
pub fn closures(world: &World, inputs: &[Ty], output: &Ty) -> Vec<String> {
    let pointer = Ty::Function(inputs.to_vec(), Box::new(output.clone()));
    let Some(ty) = world.write(&with_blanks(world, &pointer), Lifetimes::LeftOut) else { return Vec::new() };
    let closure = |body: String| {
        let name =
            |at: usize| if body.contains(&format!("x{at}")) { format!("x{at}") } else { "_".to_owned() };
        format!("(|{}| {body}) as {ty}", (0..inputs.len()).map(name).collect::<Vec<_>>().join(", "))
    };
    bodies(world, inputs, output).into_iter().take(4).map(closure).collect()
}

/// The compiler infers the types of other crates, since each release may take them from a different one.
fn with_blanks(world: &World, ty: &Ty) -> Ty {
    let is_foreign = matches!(ty, Ty::Named(name, _) if ty.as_std().is_none() && !world.is_own(name));
    if is_foreign { Ty::primitive("_") } else { ty.map(&mut |part| with_blanks(world, part)) }
}

fn bodies(world: &World, inputs: &[Ty], output: &Ty) -> Vec<String> {
    let mut found = Vec::new();
    let mut numbers = Vec::new();
    for (at, input) in inputs.iter().enumerate() {
        let stars = "*".repeat(
            std::iter::successors(
                Some(input),
                |ty| if let Ty::Ref { to, .. } = ty { Some(to) } else { None },
            )
            .count()
                - 1,
        );
        if input.erased() == output.erased() && *output != Ty::UNIT {
            found.push(format!("x{at}"));
        } else if input.referent().erased() == output.erased()
            && world.surely_has(output, "std::clone::Clone")
        {
            found.push(format!("({stars}x{at}).clone()"));
        }
        if number_type(input.referent()).is_some() || input.referent().is("char") {
            numbers.push(format!("({stars}x{at} as u64)"));
        }
    }
    let wrapped = |name: &str, inner: &Ty| -> Vec<String> {
        bodies(world, inputs, inner).into_iter().take(2).map(|body| format!("{name}({body})")).collect()
    };
    match (output.as_std(), &numbers[..]) {
        (_, [first, second, ..]) if output.is("bool") => {
            found.extend([format!("{first} == {second}"), "true".into(), "false".into()])
        }
        (_, [number]) if output.is("bool") => {
            found.extend([format!("{number} % 2 == 0"), "true".into(), "false".into()])
        }
        _ if output.is("bool") => found.extend(["true".into(), "false".into()]),
        (Some(("cmp::Ordering", _)), [first, .., last]) => found.push(format!("{first}.cmp(&{last})")),
        (Some(("cmp::Ordering", _)), _) => found.push("std::cmp::Ordering::Equal".into()),
        (Some(("option::Option", inner)), _) => {
            found.extend(wrapped("Some", inner[0]).into_iter().chain(["None".into()]))
        }
        (Some(("result::Result", inner)), _) => {
            found.extend(
                wrapped("Ok", inner[0])
                    .into_iter()
                    .chain(inner.get(1).into_iter().flat_map(|it| wrapped("Err", it))),
            );
        }
        (_, [number, ..]) if number_type(output).is_some() => found.push(format!("{number} as _")),
        _ if *output == Ty::UNIT => found.push("()".into()),
        (Some(("io::Error", _)), _) => found.push("std::io::ErrorKind::Other.into()".into()),
        _ if world.surely_has(output, "std::default::Default") => found.push("Default::default()".into()),
        _ => {}
    }
    found
}
