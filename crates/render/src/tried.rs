//! The answers to one input.

use dissent_results::Tried;

use crate::page::Page;
use crate::values;

pub fn write(page: &mut Page, tried: &Tried) {
    let Tried { primitive, call, class, .. } = tried;
    page.line(0, format!("{primitive} {} {}", call.operation, values::fields(primitive, call, false)));
    let declared = dissent_oracles::primitive(primitive).and_then(|primitive| primitive.spec().class(class));
    page.paragraph(0, 2, format!("{class}: {}", declared.map_or("", |class| &class.why)));
    page.gap();
    let mut rows = Vec::new();
    for (subject, answer) in &tried.outcomes {
        rows.push(vec![subject.clone(), values::answer(answer, true)]);
    }
    for (profile, answer) in &tried.profiles {
        rows.push(vec![format!("profile {profile}"), values::answer(answer, true)]);
    }
    page.columns(2, &rows);
}
