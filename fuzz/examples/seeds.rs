//! Picks a seed set from what a target has found: the shortest input for each behaviour.
//!
//! Usage: `cargo run --release --example seeds FAMILY FUZZED_CORPUS NEW_FOLDER`

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::path::Path;
use std::{env, fs};

use dissent_fuzz::Target;
use dissent_oracles::PLAIN;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [family, from, to] = &arguments[..] else {
        return Err("usage: seeds FAMILY FUZZED_CORPUS NEW_FOLDER".into());
    };
    let target = Target::all().into_iter().find(|target| target.family.name == family);
    let target = target.ok_or("no target has that name")?;

    let mut inputs = fs::read_dir(from)?.map(|file| fs::read(file?.path())).collect::<Result<Vec<_>, _>>()?;
    inputs.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    let mut seen = BTreeSet::new();
    let mut counts = BTreeMap::new();
    fs::create_dir(to)?;
    for input in inputs {
        let before = seen.len();
        let (name, behaviours) = describe(&target, &input);
        seen.extend(behaviours);
        if seen.len() > before {
            let count = counts.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
            fs::write(Path::new(to).join(format!("{name}-{count}")), input)?;
        }
    }
    Ok(())
}

/// A name for the input's file, and the behaviours that a seed set should show once each.
fn describe(target: &Target, input: &[u8]) -> (String, [String; 4]) {
    let (harness, input) = target.route(input);
    let case = harness.generator.case(input);
    let operation = &harness.primitive().spec().operation_of(&case).name;
    let class = harness.primitive().read(&case).route_class();
    let plain = harness.examine(&case.clone().via(PLAIN));
    let accepted: Vec<bool> = plain.outcomes().map(|outcome| outcome.is_ok()).collect();
    let all_accept = plain.outcomes().all(|outcome| outcome.is_ok() || !outcome.is_answer());
    let behaviours = [
        harness.primitive().spec().name.to_owned(),
        format!("{operation} {class} {accepted:?}"),
        format!("{operation} route {} {all_accept}", case.route()),
        format!("{operation} size {} {all_accept}", case.wire().len().ilog(4)),
    ];
    (format!("{operation}-{class}"), behaviours)
}
