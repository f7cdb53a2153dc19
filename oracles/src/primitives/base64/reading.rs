//! The model's view of one base64 case.

use super::codec::{self, Form, MIME, RULES, Switches};
use super::oddities::Oddities;
use super::runtimes::DECODERS;
use super::spec::{CAPACITY, CONTENT, ENCODE, SLICE, SLICE_UNCHECKED, form_of};
use crate::case::Case;
use crate::outcome::{Outcome, Status};
use crate::primitive::{Breach, Reading, Related};

pub struct Text<'a> {
    case: &'a Case,
    form: Form,
    oddities: Oddities,
    /// The answer under RFC 4648. Every rule agrees with it when nothing is odd.
    canonical: Outcome,
}

impl<'a> Text<'a> {
    pub fn read(case: &'a Case) -> Self {
        let (content, form) = (case.field(CONTENT), form_of(case));
        if case.operation() == ENCODE {
            return Text {
                case,
                form,
                oddities: Oddities::default(),
                canonical: Outcome::ok(codec::encode(content, form)),
            };
        }
        let oddities = Oddities::of(content, form);
        let value = || codec::runs(content).next().map(|run| run.value(form.alphabet)).unwrap_or_default();
        Text { case, form, oddities, canonical: oddities.is_empty().then(value).into() }
    }

    fn is_settled(&self, rule: usize) -> bool {
        rule == 0 || self.oddities.is_empty()
    }

    fn under(&self, rule: usize) -> Outcome {
        let text = self.case.field(CONTENT);
        match RULES.get(rule) {
            Some(&switches) => self.decoded(text, switches),
            None => DECODERS[rule - RULES.len()](text, self.form).into(),
        }
    }

    fn decoded(&self, text: &[u8], switches: Switches) -> Outcome {
        codec::decode(text, self.form, switches).into()
    }

    /// RFC 2045 lets a decoder take `=` as the end of the data, and doesn't say what else it may do there.
    fn mime_may_also_give(&self, outcome: &Outcome) -> bool {
        let text = self.case.field(CONTENT);
        let mut carrying_on = RULES[MIME];
        carrying_on.concatenates = true;
        let first = codec::runs(text).next().map_or(0, |run| run.symbols.len() + run.padding);
        *outcome == self.decoded(text, carrying_on)
            || (outcome.is_ok() && *outcome == self.decoded(&text[..first], RULES[MIME]))
    }

    /// Libraries may ask for room by whole blocks, before they know how much padding there is.
    fn buffer_is_short(&self) -> bool {
        let length = self.case.field(CONTENT).len();
        let enough =
            if self.case.operation() == ENCODE { self.canonical.bytes.len() } else { length.div_ceil(4) * 3 };
        matches!(self.case.route(), SLICE | SLICE_UNCHECKED) && self.case.number_at(CAPACITY) < enough
    }
}

impl Reading for Text<'_> {
    fn class(&self) -> &'static str {
        self.oddities.class()
    }

    fn variety(&self) -> u32 {
        self.oddities.0
    }

    fn expected(&self, rule: usize) -> Option<Outcome> {
        Some(if self.is_settled(rule) { self.canonical.clone() } else { self.under(rule) })
    }

    fn allows(&self, rule: usize, outcome: &Outcome) -> bool {
        if self.is_settled(rule) {
            return *outcome == self.canonical;
        }
        *outcome == self.under(rule) || (rule == MIME && self.mime_may_also_give(outcome))
    }

    fn route_class(&self) -> &'static str {
        if self.buffer_is_short() { "short-buffer" } else { self.class() }
    }

    fn route_may_give(&self, outcome: &Outcome) -> bool {
        let gives_up = outcome.status == Status::Rejected
            || (outcome.status == Status::Panic && self.case.route() == SLICE_UNCHECKED);
        gives_up && self.buffer_is_short()
    }

    fn breach(&self, outcome: &Outcome, ask: &mut dyn FnMut(&Case) -> Outcome) -> Option<Breach> {
        if self.oddities.is_empty() || !outcome.is_ok() {
            return None;
        }
        let twin =
            self.case.with_field(CONTENT, &codec::encode(&outcome.bytes, self.form)).via(crate::spec::PLAIN);
        let again = ask(&twin);
        (again == *outcome).then(|| Breach {
            property: "malleability",
            related: vec![Related { case: twin, outcome: again }],
            proof: Vec::new(),
        })
    }
}
