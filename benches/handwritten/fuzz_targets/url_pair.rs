//! `Url::parse` against itself: exactly one comparison for each execution.
//!
//! Cargo won't link two compatible releases, so one stands for both. That halves the counters, and so favours this target.

#![no_main]

use std::hint::black_box;

use url::Url;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let parse = || Url::parse(black_box(text)).ok().map(String::from);
    assert_eq!(parse(), parse());
});
