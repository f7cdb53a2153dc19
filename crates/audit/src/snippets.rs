//! Runs pieces of Rust on a crate's releases, confined, each as the one function of a program.

use anyhow::{Result, bail};
use dissent_engine::campaign::{FLAVOURS, Lineup};
use dissent_engine::session::{Session, in_parallel};
use dissent_engine::subject::Subject;
use dissent_oracles::Case;
use dissent_oracles::calls::{Calls, Function, Interface, Program, Purpose, Step};
use dissent_subjects::{Flavour, HarnessItem, HarnessSource};

/// Each of `blocks` is the body of a block whose value is a `String`, or else `()`. One that doesn't
/// compile on every side is left out, and it is an error if all are.
pub fn build<'a>(
    session: &'a Session,
    sides: &[Subject],
    blocks: &[String],
    gives_text: bool,
) -> Result<Lineup<'a>> {
    let function = |(at, block): (usize, &String)| function(at, block, gives_text);
    let functions = blocks.iter().enumerate().map(function).collect();
    // As in a user's adapter, a panic is a fault whatever another side does.
    let mut interface = Interface { functions, is_adapter: true, ..Interface::default() };
    loop {
        let subjects: Result<Vec<Subject>> =
            sides.iter().map(|it| it.with_interface(session, &interface)).collect();
        let subjects = subjects?;
        let complaints = in_parallel(&subjects, |it| session.workshop.complaints(&it.plan, Flavour::Plain));
        let complaints = complaints.into_iter().collect::<Result<Vec<_>, _>>()?.concat();
        let Some(first) = complaints.first() else {
            let built = in_parallel(subjects, |mut it| it.build(session, &FLAVOURS).map(|()| it));
            let subjects = built.into_iter().collect::<Result<_>>()?;
            return Ok(Lineup::new(session, Calls::bare(), None, subjects));
        };
        let source = HarnessSource::of(&interface);
        let mut refused = Vec::new();
        for complaint in &complaints {
            if let Some(HarnessItem::Function(at)) =
                complaint.lines.iter().find_map(|&line| source.item_at(line))
            {
                refused.push(interface.functions[at].id);
            }
        }
        interface.functions.retain(|function| !refused.contains(&function.id));
        if refused.is_empty() || interface.functions.is_empty() {
            bail!("the Rust doesn't compile: {}", first.message);
        }
    }
}

/// By its position in `blocks`. `None` if it was left out.
pub fn case(lineup: &Lineup, block: usize) -> Option<Case> {
    let interface = lineup.interface()?;
    let step = Step::new(interface, 0, interface.position(block as u32)?, Vec::new());
    Some(Program { steps: vec![step] }.case(interface))
}

fn function(at: usize, block: &str, gives_text: bool) -> Function {
    let (ty, see) = if gives_text { ("String", "o.text(&v);") } else { ("()", "") };
    Function {
        id: at as u32,
        name: "test".to_owned(),
        call: block.trim().to_owned(),
        arguments: Vec::new(),
        outputs: Vec::new(),
        purpose: Purpose::Tested,
        mentions: Vec::new(),
        is_member: false,
        method: None,
        is_near_change: false,
        examples: Vec::new(),
        code: format!("let v: {ty} = {{\n{block}\n}}; {see}"),
        kinds: Default::default(),
    }
}
