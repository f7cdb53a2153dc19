//! The model's view of one stretch of a keystream.

use super::spec::{
    CARRIES_INTO_NONCE, COUNTERS, Design, EARLIER, PANICS_AT_THE_END, RESEEK, RESUME, ROUNDS, Request,
    WRAPS_AFTER_SEEK, offset,
};
use crate::case::Case;
use crate::outcome::{Outcome, Status};
use crate::primitive::Reading;
use crate::primitives::cipher::aes::{self, Aes, Counter};
use crate::primitives::cipher::chacha::{ChaCha, Overflow};
use crate::primitives::cipher::common::xor_into;
use crate::primitives::settled::Settled;

/// A library that makes several blocks at once may refuse so many at the end.
const KEPT_BACK: u128 = 4;
const LAST_SHORT_COUNTER: u128 = u32::MAX as u128;

enum Keystream {
    ChaCha { cipher: ChaCha, has_short_counter: bool },
    Aes { aes: Box<dyn Aes>, counter: Counter, initial: [u8; aes::BLOCK] },
}

/// The bytes of the keystream that a case asks for.
#[derive(Clone, Copy)]
struct Span {
    start: u128,
    end: u128,
    block: u128,
}

struct Applied {
    settled: Settled,
    route_class: &'static str,
    /// How near the end a library stops may depend on how it gets there.
    may_stop: bool,
    /// The route asks for a position after the counter may have wrapped, and working that out may overflow.
    asks_after_wrap: bool,
}

pub fn read(design: Design, case: &Case) -> Box<dyn Reading> {
    let request = Request::of(case);
    let keystream = match Keystream::new(design, request) {
        Ok(keystream) => keystream,
        Err(class) => return Box::new(Settled::rejected(class)),
    };
    let Some(start) = offset(request.position).map(u128::from) else {
        return Box::new(Settled::rejected("past-the-end"));
    };
    let span = Span { start, end: start + request.data.len() as u128, block: design.block() as u128 };
    let apply = |overflow| Outcome::ok(keystream.apply(span, request.data, overflow));

    let place = keystream.class(span);
    let class = if request.data.is_empty() { "no-data" } else { place };
    let mut settled = match place {
        "past-the-end" if request.data.is_empty() => Settled::rejected(class).or(Outcome::ok([])),
        "past-the-end" => Settled::rejected(class),
        _ if is_near_an_end(place) => Settled::new(class, apply(Overflow::Carry)).or(Outcome::rejected()),
        _ => Settled::new(class, apply(Overflow::Carry)),
    };
    let starts_within_last =
        span.start / span.block == LAST_SHORT_COUNTER && !span.start.is_multiple_of(span.block);
    if starts_within_last {
        settled = settled.but_under(WRAPS_AFTER_SEEK, apply(Overflow::Wrap));
    }
    if design == Design::ChaCha && place == "past-the-end" {
        settled = settled.but_under(CARRIES_INTO_NONCE, apply(Overflow::Carry));
    }
    if design == Design::ChaCha && span.end / span.block >= LAST_SHORT_COUNTER {
        settled = settled.but_under(PANICS_AT_THE_END, Status::Panic);
    }
    // Libraries tell their position in 64 bits.
    let is_beyond_telling = span.end + KEPT_BACK * span.block > u64::MAX.into();
    let earlier = offset(case.field(EARLIER)).filter(|_| case.route() == RESEEK).map(u128::from);
    let detour = earlier.map(|start| keystream.class(Span { start, end: start + 1, ..span }));
    Box::new(Applied {
        settled,
        route_class: detour.filter(|detour| is_near_an_end(detour)).unwrap_or(class),
        may_stop: is_near_an_end(place) || is_beyond_telling,
        asks_after_wrap: is_near_an_end(place) && starts_within_last && case.route() == RESUME,
    })
}

fn is_near_an_end(class: &str) -> bool {
    matches!(class, "past-the-end" | "last-blocks" | "wide-counter")
}

impl Keystream {
    /// The error is the case's class.
    fn new(design: Design, request: Request) -> Result<Self, &'static str> {
        let Request { key, nonce, variant, .. } = request;
        match design {
            Design::ChaCha if key.len() != 32 => Err("wrong-key-length"),
            Design::ChaCha => Ok(Keystream::ChaCha {
                cipher: ChaCha::new(key, nonce, ROUNDS[variant]).ok_or("wrong-nonce-length")?,
                has_short_counter: nonce.len() == 12,
            }),
            Design::AesCtr => Ok(Keystream::Aes {
                aes: aes::with_key(key).ok_or("wrong-key-length")?,
                counter: COUNTERS[variant],
                initial: nonce.try_into().map_err(|_| "wrong-nonce-length")?,
            }),
        }
    }

    fn class(&self, span: Span) -> &'static str {
        let blocks = span.end.div_ceil(span.block);
        let is_near_short_end = blocks + KEPT_BACK > 1 << 32;
        let has_short_counter = match self {
            Keystream::ChaCha { has_short_counter, .. } => *has_short_counter,
            Keystream::Aes { counter, .. } => counter.bits == 32,
        };
        if has_short_counter && is_near_short_end {
            return if blocks > 1 << 32 { "past-the-end" } else { "last-blocks" };
        }
        if let Keystream::Aes { counter, initial, .. } = self {
            let overflows = |mask: u128| blocks.saturating_sub(1) > mask - (counter.read(*initial) & mask);
            if overflows(counter.largest()) {
                return "counter-wraps";
            } else if overflows(LAST_SHORT_COUNTER) {
                return "counter-carry";
            }
        } else if is_near_short_end {
            return "wide-counter";
        }
        if span.end > 1 << 32 { "far-position" } else { "ordinary" }
    }

    fn apply(&self, span: Span, data: &[u8], overflow: Overflow) -> Vec<u8> {
        let first = span.start / span.block;
        let count = (span.end.div_ceil(span.block) - first) as usize;
        let blocks = match self {
            Keystream::ChaCha { cipher, .. } => cipher.keystream(first as u64, count, overflow),
            Keystream::Aes { aes, counter, initial } => {
                counter.keystream(&**aes, *initial, first as u64, count)
            }
        };
        let mut output = data.to_vec();
        xor_into(&mut output, &blocks[(span.start % span.block) as usize..]);
        output
    }
}

impl Reading for Applied {
    fn class(&self) -> &'static str {
        self.settled.class()
    }

    fn expected(&self, rule: usize) -> Option<Outcome> {
        self.settled.expected(rule)
    }

    fn allows(&self, rule: usize, outcome: &Outcome) -> bool {
        self.settled.allows(rule, outcome)
    }

    fn route_class(&self) -> &'static str {
        self.route_class
    }

    fn route_may_give(&self, outcome: &Outcome) -> bool {
        match outcome.status {
            Status::Rejected => self.may_stop,
            Status::Panic => self.asks_after_wrap,
            _ => false,
        }
    }
}
