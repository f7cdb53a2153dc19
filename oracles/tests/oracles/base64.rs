//! The base64 model.

use dissent_oracles::{Case, Outcome};
use proptest::prelude::*;

use crate::support::{answer, base64, bytes, case, config, decoding};

fn in_form(case: Case, (url, unpadded): (bool, bool)) -> Case {
    case.with_field(1, &u32::from(url).to_le_bytes()).with_field(2, &u32::from(unpadded).to_le_bytes())
}

fn encoded(data: &[u8], form: (bool, bool)) -> Vec<u8> {
    answer(base64(), "rfc4648", &in_form(case(base64(), "encode", &[("data", data)]), form)).bytes
}

/// Texts in which oddities are dense, and often several at once.
fn odd_case() -> impl Strategy<Value = Case> {
    ("[AAQQRg==+_ \n*]{0,12}|([AQR]{1,4}={0,2}){1,3}", any::<(bool, bool)>())
        .prop_map(|(text, form)| in_form(decoding(text), form))
}

#[test]
fn each_oddity_has_its_class_and_is_accepted_only_by_the_rules_that_say_so() {
    let table: [(&str, &str, &str, &[&str]); 11] = [
        ("QR==", "trailing-bits", "A", &["whatwg", "mime", "lenient", "any-trailing-bits"]),
        ("QQ", "missing-padding", "A", &["whatwg", "lenient"]),
        ("QQ=", "partial-padding", "A", &["lenient"]),
        ("QQ===", "excess-padding", "", &[]),
        ("QQ==Qg==", "concatenated", "AB", &["concatenating", "concatenating-lines"]),
        ("QU=JD", "misplaced-padding", "", &[]),
        ("QUJDR", "bad-length", "", &[]),
        ("QU JD", "whitespace", "ABC", &["whatwg", "mime"]),
        ("QQ==\r\n", "whitespace", "A", &["whatwg", "mime", "concatenating-lines", "final-line-break"]),
        ("-_-_QUJD", "wrong-alphabet", "ABC", &["mime"]),
        ("QU*JD", "invalid-character", "ABC", &["mime"]),
    ];
    for (text, class, value, accepting) in table {
        assert_eq!(base64().read(&decoding(text)).class(), class);
        for rule in base64().spec().rules.iter().take_while(|rule| rule.name != "lines") {
            let expected =
                Outcome::from(accepting.contains(&rule.name.as_str()).then(|| value.as_bytes().to_vec()));
            assert_eq!(
                answer(base64(), &rule.name, &decoding(text)),
                expected,
                "{text:?} under {}",
                rule.name
            );
        }
    }
}

#[test]
fn the_rules_of_other_languages_give_what_their_libraries_were_seen_to() {
    let [rows, seen] =
        [include_str!("../../../tests/data/base64.toml"), include_str!("../../../tests/data/peers.toml")]
            .map(|text| toml::from_str::<toml::Table>(text).unwrap());
    let rules = [
        ("go@1.", "lines-any-trailing-bits"),
        ("go/strict@1.", "lines"),
        ("python@3.11.", "python-stopping"),
        ("python/validate@3.11.", "python-surplus-padding"),
        ("python@3.15.", "python-reading-on"),
        ("python/validate@3.15.", "python-validated"),
        ("node@", "node-buffer"),
        ("node/atob@", "whatwg"),
        ("java@", "optional-padding"),
        ("java/mime@", "java-mime"),
    ];
    for (subject, rule) in rules {
        let mark = |row: &toml::Value| match answer(base64(), rule, &decoding(row["text"].as_str().unwrap()))
        {
            outcome if outcome.is_ok() => format!("={}", hex::encode(outcome.bytes)),
            _ => "-".to_owned(),
        };
        let marks: Vec<_> = rows["row"].as_array().unwrap().iter().map(mark).collect();
        assert_eq!(marks.join(" "), seen["base64"][subject].as_str().unwrap(), "{subject}");
    }
}

proptest! {
    #![proptest_config(config(2000))]

    #[test]
    fn every_rule_decodes_canonical_text_to_what_was_encoded(data in bytes(70), form: (bool, bool)) {
        let case = in_form(decoding(encoded(&data, form)), form);
        prop_assert_eq!(base64().read(&case).class(), "canonical");
        for rule in &base64().spec().rules {
            prop_assert_eq!(answer(base64(), &rule.name, &case), Outcome::ok(&*data));
        }
    }

    /// Canonical text takes a short cut past the rules' decoder. A line break sends it the long way.
    #[test]
    fn the_lenient_decoder_agrees_with_the_short_cut(data in bytes(70), form: (bool, bool)) {
        let case = in_form(decoding([encoded(&data, form), b"\n".to_vec()].concat()), form);
        for rule in ["whatwg", "mime", "concatenating-lines", "final-line-break"] {
            prop_assert_eq!(answer(base64(), rule, &case), Outcome::ok(&*data));
        }
    }

    #[test]
    fn rfc4648_accepts_exactly_the_texts_that_encoding_gives(case in odd_case()) {
        let form = (case.number_at(1) == 1, case.number_at(2) == 1);
        let lenient = answer(base64(), "lenient", &case);
        let is_canonical = lenient.is_ok() && encoded(&lenient.bytes, form) == case.field(0);
        prop_assert_eq!(answer(base64(), "rfc4648", &case).is_ok(), is_canonical);
    }

    #[test]
    fn repairs_come_to_an_end(case in odd_case()) {
        for simpler in base64().simpler(&case) {
            prop_assert!(base64().read(&simpler).variety() < base64().read(&case).variety());
        }
    }
}
