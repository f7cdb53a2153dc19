//! The level of confinement, in words.

use dissent_results::Confinement;

pub fn level(confinement: &Confinement) -> String {
    match confinement {
        Confinement::Confined { mechanisms } => mechanisms.clone(),
        Confinement::Declined => "none, as --no-sandbox was given".to_owned(),
        Confinement::Unavailable => "none on this system, so only pinned releases can run".to_owned(),
        Confinement::Recorded { levels, .. } => levels.join("; "),
    }
}
