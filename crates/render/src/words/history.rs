//! Series and their change points, in words.

use dissent_results::{CauseKind, Measure, SeriesName, Shift, ShiftCause};

use super::size;

const MOST_NAMED: usize = 4;

pub fn title(name: &SeriesName) -> String {
    format!("{} {} {} ({})", name.subject, name.primitive, name.operation, place(name))
}

pub fn place(name: &SeriesName) -> String {
    size::place(name.size_bytes.map(|size| size as usize), name.batch.map(|count| count as usize))
}

/// Such as "takes 12% longer, against ring".
pub fn deed(shift: &Shift) -> String {
    let (percent, rose) = ((shift.factor - 1.0).abs() * 100.0, shift.factor > 1.0);
    let time = format!("takes {percent:.0}% {}", if rose { "longer" } else { "less time" });
    match shift.measure {
        Measure::Ratio => format!("{time}, against {}", shift.name.baseline),
        Measure::Instructions => {
            format!("takes {percent:.0}% {} instructions", if rose { "more" } else { "fewer" })
        }
        Measure::Time => time,
    }
}

pub fn when(shift: &Shift) -> String {
    let commit = shift.commit.as_ref().map(|commit| format!(" ({commit:.8})")).unwrap_or_default();
    format!("{}{commit}", shift.time.strftime("%Y-%m-%d"))
}

/// What changed with it.
pub fn causes(shift: &Shift) -> String {
    match &shift.causes[..] {
        [] => "nothing that we know of".to_owned(),
        causes => causes.iter().map(cause).collect::<Vec<_>>().join("; "),
    }
}

fn cause(cause: &ShiftCause) -> String {
    let kind = match cause.kind {
        CauseKind::Dependency => "a dependency",
        CauseKind::Compiler => "the compiler or the system",
        CauseKind::Hardware => "the hardware",
    };
    format!("{kind} ({} → {})", some_of(&cause.before), some_of(&cause.after))
}

fn some_of(names: &[String]) -> String {
    match names.len() {
        0 => "none".to_owned(),
        1..=MOST_NAMED => names.join(", "),
        count => format!("{} and {} more", names[..MOST_NAMED].join(", "), count - MOST_NAMED),
    }
}
