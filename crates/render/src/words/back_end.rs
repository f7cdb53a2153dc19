//! Which back end each method saw, in words.

use dissent_results::{BackEnd, SeenCode};

use crate::page::some_of;

const MOST_NAMED: usize = 3;

pub fn untainted(subject: &str, back_end: &BackEnd) -> String {
    let verdict = if back_end.code == SeenCode::Other { "had" } else { "may have had" };
    format!(
        "The back end that {subject} takes on this processor {verdict} no taint check: {}.",
        why(back_end)
    )
}

pub fn uncounted(subject: &str, back_end: &BackEnd) -> String {
    let verdict = if back_end.code == SeenCode::Other { "are" } else { "may be" };
    format!(
        "The instruction counts of {subject} {verdict} of another back end than its times: {}.",
        why(back_end)
    )
}

/// For a finding. There is nothing to say if Valgrind and the clock saw the same code.
pub fn line(back_end: &BackEnd) -> Option<String> {
    (back_end.code != SeenCode::Same).then(|| format!("back end: {}", why(back_end)))
}

fn why(back_end: &BackEnd) -> String {
    let cause = match &back_end.hidden_features[..] {
        [] => "Valgrind presents another processor".to_owned(),
        hidden => format!("Valgrind hides {}", hidden.join(" ")),
    };
    match back_end.code {
        SeenCode::Other => {
            format!("{cause}, and never ran code in {}", some_of(&back_end.unseen, MOST_NAMED))
        }
        _ => format!("{cause}, and which code ran under it couldn't be compared"),
    }
}
