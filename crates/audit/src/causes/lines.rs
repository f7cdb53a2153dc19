//! A cause as the lines that a finding lists.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use dissent_engine::files;
use dissent_results::ChangedLine;
use dissent_source::Side;

use super::cause::Cause;
use super::group::Change;
use super::trace::{Spot, Trace};
use crate::changed::ChangedCrate;

const MOST_LINES: usize = 20;
const FILE_LIMIT_MIB: u64 = 16;
const SHOWN_COLUMNS: usize = 160;

/// The changed crates' files, each read once.
pub struct Sources<'a> {
    crates: &'a [&'a ChangedCrate],
    files: HashMap<PathBuf, Vec<String>>,
}

impl<'a> Sources<'a> {
    pub fn new(crates: &'a [&'a ChangedCrate]) -> Self {
        Sources { crates, files: HashMap::new() }
    }

    /// `package` is the crate that the finding names.
    pub fn lines(
        &mut self,
        cause: &Cause,
        change: Option<&Change>,
        package: Option<&str>,
    ) -> Vec<ChangedLine> {
        let mut lines: Vec<ChangedLine> = Vec::new();
        for spot in ranked(cause, change) {
            let condition = if self.is_edited(spot) { None } else { self.condition_of(spot, &cause.ran) };
            for spot in condition.into_iter().chain([spot]) {
                let line = self.line(spot, package);
                if !lines.contains(&line) {
                    lines.push(line);
                }
            }
            if lines.len() >= MOST_LINES {
                break;
            }
        }
        lines.truncate(MOST_LINES);
        lines
    }

    /// An old arm under a new condition tells, but it is the condition that a reader must see.
    fn condition_of<'t>(&mut self, arm: &Spot, ran: &'t Trace) -> Option<&'t Spot> {
        let mut earlier = ran.range(..arm).rev().take_while(|spot| spot.function() == arm.function());
        earlier.find(|spot| self.is_edited(spot))
    }

    fn is_edited(&mut self, spot: &Spot) -> bool {
        let other_side = if spot.hit.side == Side::New { Side::Old } else { Side::New };
        let text = self.text(spot);
        !self.file(spot, other_side).contains(&text)
    }

    fn line(&mut self, spot: &Spot, package: Option<&str>) -> ChangedLine {
        ChangedLine {
            file: spot.hit.file.clone(),
            line: spot.hit.line,
            deleted: spot.hit.side == Side::Old,
            package: (package != Some(&spot.package)).then(|| spot.package.clone()),
            source: self.text(spot).chars().take(SHOWN_COLUMNS).collect(),
        }
    }

    fn text(&mut self, spot: &Spot) -> String {
        self.file(spot, spot.hit.side).get(spot.hit.line.saturating_sub(1)).cloned().unwrap_or_default()
    }

    /// Empty if that side has no such file, or it isn't text.
    fn file(&mut self, spot: &Spot, side: Side) -> &[String] {
        let Some(changed) = self.crates.iter().find(|changed| changed.new.name == spot.package) else {
            return &[];
        };
        let folder = if side == Side::Old { &changed.old.folder } else { &changed.new.folder };
        self.files.entry(folder.join(&spot.hit.file)).or_insert_with_key(|path| trimmed_lines(path))
    }
}

/// The most telling first. The rest of what ran follows only where the cause may be among it.
fn ranked<'t>(cause: &'t Cause, change: Option<&'t Change>) -> Vec<&'t Spot> {
    let shared = change.into_iter().flat_map(|change| &change.spots);
    let mut spots: Vec<&Spot> = shared.filter(|spot| cause.ran.contains(spot)).collect();
    if cause.is_told() {
        spots.extend(&cause.spots);
    } else if !change.is_some_and(|change| change.is_told) {
        spots.extend(cause.spots.iter().chain(&cause.ran));
        spots.sort_by_key(|spot| spot.hit.is_declaration);
    }
    spots
}

fn trimmed_lines(path: &Path) -> Vec<String> {
    let text = files::read_text(path, FILE_LIMIT_MIB).unwrap_or_default();
    text.lines().map(|line| line.trim().to_owned()).collect()
}
