//! A byte string in hex, with the bytes marked that differ from another's.

use serde::Serialize;

/// A longer value is shown around its first difference.
const MOST_BYTES: usize = 192;
const BYTES_BEFORE: usize = 32;

#[derive(Debug, PartialEq, Serialize)]
pub struct Piece {
    text: String,
    differs: bool,
}

pub fn marked(hex: &str, other: Option<&str>) -> Vec<Piece> {
    let [own, other] = [Some(hex), other].map(|hex| hex.map(|hex| hex::decode(hex).unwrap_or_default()));
    let own = own.unwrap_or_default();
    let differs = |at: usize| other.as_ref().is_some_and(|other| other.get(at) != own.get(at));
    let first = (0..own.len()).find(|&at| differs(at)).unwrap_or(0);
    let start = first.saturating_sub(BYTES_BEFORE).min(own.len().saturating_sub(MOST_BYTES));
    let shown: Vec<usize> = (start..own.len()).take(MOST_BYTES).collect();
    let piece =
        |run: &[usize]| Piece { text: hex::encode(&own[run[0]..][..run.len()]), differs: differs(run[0]) };
    let note = |count: usize, text: String, differs: bool| (count > 0).then_some(Piece { text, differs });
    let rest = own.len() - start - shown.len();
    let missing = other.as_ref().map_or(0, |other| other.len().saturating_sub(own.len()));
    note(start, format!("({start} bytes) …"), false)
        .into_iter()
        .chain(shown.chunk_by(|&a, &b| differs(a) == differs(b)).map(piece))
        .chain(note(rest, format!("… ({rest} more)"), false))
        .chain(note(missing, format!(" ({missing} short)"), true))
        .collect()
}

#[cfg(test)]
mod tests {
    fn shown(own: &str, other: &str) -> String {
        let pieces = super::marked(own, Some(other)).into_iter();
        pieces.map(|piece| if piece.differs { format!("[{}]", piece.text) } else { piece.text }).collect()
    }

    #[test]
    fn changed_extra_and_missing_bytes_are_marked() {
        assert_eq!(shown("0a0b0c0d", "0aff0c"), "0a[0b]0c[0d]");
        assert_eq!(shown("0a", "0a0b0c"), "0a[ (2 short)]");
    }

    #[test]
    fn a_late_difference_in_a_long_value_is_in_view() {
        let text = shown(&format!("{}01{}", "00".repeat(5000), "00".repeat(5000)), &"00".repeat(10_001));
        assert!(text.starts_with("(4968 bytes) …") && text.contains("[01]") && text.len() < 500, "{text}");
    }
}
