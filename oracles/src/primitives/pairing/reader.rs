//! Reads the values of a case, and keeps track of which rules would still take it.

use dissent_curves::{BigUint, Point};

use super::form::Form;
use crate::outcome::Outcome;
use crate::primitives::settled::Settled;

/// How a rule departs from the specification, by the names of classes.
pub struct Departure {
    /// Faults that it reads past.
    pub overlooks: &'static [&'static str],
    /// Valid oddities that it turns down.
    pub refuses: &'static [&'static str],
}

pub struct Reader {
    /// In the order of the primitive's rules.
    rules: &'static [Departure],
    faults: Vec<&'static str>,
    oddities: Vec<&'static str>,
}

impl Departure {
    pub const NONE: Self = Self::overlooking(&[]);

    pub const fn overlooking(overlooks: &'static [&'static str]) -> Self {
        Departure { overlooks, refuses: &[] }
    }
}

impl Reader {
    pub fn new(rules: &'static [Departure]) -> Self {
        Reader { rules, faults: Vec::new(), oddities: Vec::new() }
    }

    /// Notes something that the specification forbids. `None` if no rule reads on.
    pub fn forbid(&mut self, is_so: bool, class: &'static str) -> Option<()> {
        self.faults.extend(is_so.then_some(class));
        self.rules.iter().any(|rule| self.is_taken_by(rule)).then_some(())
    }

    /// Notes a fault past which nothing can be read.
    pub fn fail<T>(&mut self, class: &'static str) -> Option<T> {
        self.faults.push(class);
        None
    }

    /// Notes something that is valid, and may take a path of its own.
    pub fn remark(&mut self, is_so: bool, class: &'static str) {
        self.oddities.extend(is_so.then_some(class));
    }

    /// A point of the subgroup.
    pub fn point<P: Point>(&mut self, form: Form, bytes: &[u8]) -> Option<P> {
        let point: P = self.curve_point(form, bytes)?;
        self.forbid(!point.has_prime_order(), "outside-subgroup").map(|()| point)
    }

    pub fn points<P: Point>(&mut self, form: Form, all: &[&[u8]]) -> Option<Vec<P>> {
        all.iter().map(|bytes| self.point(form, bytes)).collect()
    }

    pub fn curve_point<P: Point>(&mut self, form: Form, bytes: &[u8]) -> Option<P> {
        if bytes.len() != form.length::<P>() {
            return self.fail("wrong-length");
        }
        let (parts, prime) = (form.split(bytes), P::prime());
        if parts.is_compressed != (form == Form::Compressed)
            || (parts.has_larger_y && (parts.is_infinity || form.has_y()))
        {
            return self.fail("wrong-flags");
        }
        let is_zero = parts.coordinates.iter().all(|&byte| byte == 0);
        self.forbid(parts.is_infinity && !is_zero, "dirty-infinity")?;
        if parts.coordinates.chunks(P::ELEMENT).any(|element| BigUint::from_bytes_be(element) >= prime) {
            return self.fail("non-canonical-coordinate");
        }
        if parts.is_infinity {
            self.remark(true, "point-at-infinity");
            return Some(P::identity());
        }
        let (x, y) = parts.coordinates.split_at(P::WIDTH);
        if !form.has_y() {
            return P::lift(x, parts.has_larger_y).or_else(|| self.fail("off-curve"));
        }
        let point = if is_zero { P::identity() } else { P::at(x, y) };
        self.forbid(is_zero || !point.is_on_curve(), "off-curve").map(|()| point)
    }

    /// 32 bytes, big-endian, below the order. `class` names one that isn't below it.
    pub fn scalar<P: Point>(&mut self, bytes: &[u8], class: &'static str) -> Option<BigUint> {
        let scalar = BigUint::from_bytes_be(bytes);
        match bytes.len() {
            32 => self.forbid(scalar >= *P::order(), class).map(|()| scalar),
            _ => self.fail("wrong-length"),
        }
    }

    /// Notes whether any two of these points have the same x.
    pub fn compare<P: Point>(&mut self, points: &[P], class: &'static str) {
        let mut xs: Vec<_> = points.iter().filter_map(|point| point.coordinates()).map(|[x, _]| x).collect();
        xs.sort();
        self.remark(xs.windows(2).any(|pair| pair[0] == pair[1]), class);
    }

    pub fn saw(&self, class: &str) -> bool {
        self.faults.contains(&class) || self.oddities.contains(&class)
    }

    /// `answer` is what reading on gave. `refusal` is the class of a well-formed case that it turns down.
    pub fn settle(&self, answer: Option<Outcome>, refusal: &'static str) -> Settled {
        let is_refused = answer.as_ref().is_some_and(|answer| !answer.is_ok());
        let class = self.faults.last().or(self.oddities.last()).copied();
        let under = |rule: &Departure| {
            let is_taken = self.is_taken_by(rule) && !rule.refuses.iter().any(|class| self.saw(class));
            answer.clone().filter(|_| is_taken).unwrap_or_else(Outcome::rejected)
        };
        let right = under(&self.rules[0]);
        let settled =
            Settled::new(class.unwrap_or(if is_refused { refusal } else { "valid" }), right.clone());
        let departures = self.rules.iter().map(under).enumerate().filter(|(_, answer)| *answer != right);
        departures.fold(settled, |settled, (rule, answer)| settled.but_under(rule, answer))
    }

    fn is_taken_by(&self, rule: &Departure) -> bool {
        self.faults.iter().all(|fault| rule.overlooks.contains(fault))
    }
}
