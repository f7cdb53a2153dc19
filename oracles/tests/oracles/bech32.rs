//! The bech32 model, on the test vectors of BIP 173 and BIP 350.

use dissent_oracles::{Case, Outcome, Primitive, primitive};

use crate::support::{answer, case};

const VALID_BECH32: &[&str] = &[
    "A12UEL5L",
    "a12uel5l",
    "an83characterlonghumanreadablepartthatcontainsthenumber1andtheexcludedcharactersbio1tt5tgs",
    "abcdef1qpzry9x8gf2tvdw0s3jn54khce6mua7lmqqqxw",
    "11qqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqc8247j",
    "split1checkupstagehandshakeupstreamerranterredcaperred2y9e3w",
    "?1ezyfcl",
];

const VALID_BECH32M: &[&str] = &[
    "A1LQFN3A",
    "a1lqfn3a",
    "an83characterlonghumanreadablepartthatcontainsthetheexcludedcharactersbioandnumber11sg7hg6",
    "abcdef1l7aum6echk45nj3s0wdvt2fg8x9yrzpqzd3ryx",
    "11llllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllludsr8",
    "split1checkupstagehandshakeupstreamerranterredcaperredlc445v",
    "?1v759aa",
];

/// Strings and addresses that are neither, with their classes.
const INVALID: &[(&[u8], &str)] = &[
    (b"\x201nwldj5", "bad-prefix"),
    (b"\x7f1axkwrx", "bad-prefix"),
    (b"\x801eym55h", "bad-prefix"),
    (
        b"an84characterslonghumanreadablepartthatcontainsthenumber1andtheexcludedcharactersbio1569pvx",
        "bad-prefix",
    ),
    (b"pzry9x0s0muk", "bad-prefix"),
    (b"1pzry9x0s0muk", "bad-prefix"),
    (b"x1b4n0q5v", "invalid-character"),
    (b"li1dgmt3", "wrong-checksum"),
    (b"de1lg7wt\xff", "invalid-character"),
    (b"A1G7SGD8", "wrong-checksum"),
    (b"10a06t8", "bad-prefix"),
    (b"1qzzfhee", "bad-prefix"),
    (b"bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t5", "wrong-checksum"),
    (b"tb1qrp33g0q5c5txsp9arysrx4k6zdkfs4nce4xj0gdcccefvpysxf3q0sL5k7", "mixed-case"),
    (b"\x201xj0phk", "bad-prefix"),
    (b"\x7f1g6xzxy", "bad-prefix"),
    (b"\x801vctc34", "bad-prefix"),
    (
        b"an84characterslonghumanreadablepartthatcontainsthetheexcludedcharactersbioandnumber11d6pts4",
        "bad-prefix",
    ),
    (b"qyrz8wqd2c9m", "bad-prefix"),
    (b"1qyrz8wqd2c9m", "bad-prefix"),
    (b"y1b0jsk6g", "invalid-character"),
    (b"lt1igcx5c0", "invalid-character"),
    (b"in1muywd", "wrong-checksum"),
    (b"mm1crxm3i", "invalid-character"),
    (b"au1s5cgom", "invalid-character"),
    (b"M1VUXWEZ", "wrong-checksum"),
    (b"16plkw9", "bad-prefix"),
    (b"1p2gdwpf", "bad-prefix"),
    (b"bc1p38j9r5y49hruaue7wxjce0updqjuyyx0kh56v8s25huc6995vvpql3jow4", "invalid-character"),
    (b"tb1p0xlxvlhemja6c4dqv22uapctqupfhlxm9h8z3k2e72q4k9hcz7vq47Zagq", "mixed-case"),
];

const ADDRESSES_BECH32: &[&str] = &[
    "BC1QW508D6QEJXTDG4Y5R3ZARVARY0C5XW7KV8F3T4",
    "tb1qrp33g0q5c5txsp9arysrx4k6zdkfs4nce4xj0gdcccefvpysxf3q0sl5k7",
    "bc1pw508d6qejxtdg4y5r3zarvary0c5xw7kw508d6qejxtdg4y5r3zarvary0c5xw7k7grplx",
    "BC1SW50QA3JX3S",
    "bc1zw508d6qejxtdg4y5r3zarvaryvg6kdaj",
    "tb1qqqqqp399et2xygdj5xreqhjjvcmzhxw4aywxecjdzew6hylgvsesrxh6hy",
];

const ADDRESSES_BECH32M: &[&str] = &[
    "bc1pw508d6qejxtdg4y5r3zarvary0c5xw7kw508d6qejxtdg4y5r3zarvary0c5xw7kt5nd6y",
    "BC1SW50QGDZ25J",
    "bc1zw508d6qejxtdg4y5r3zarvaryvaxxpcs",
    "tb1pqqqqp399et2xygdj5xreqhjjvcmzhxw4aywxecjdzew6hylgvsesf3hn0c",
    "bc1p0xlxvlhemja6c4dqv22uapctqupfhlxm9h8z3k2e72q4k9hcz7vqzk5jj0",
];

/// Sound strings that are no address of Bitcoin's. `decode` takes those that hold whole bytes, and the
/// first, which is an address under another prefix.
const NO_ADDRESSES: &[(&[u8], &str)] = &[
    (b"tc1qw508d6qejxtdg4y5r3zarvary0c5xw7kg3g4ty", "witness-address"),
    (b"BC13W508D6QEJXTDG4Y5R3ZARVARY0C5XW7KN40WF2", "bad-padding"),
    (b"bc1rw5uspcuh", "bad-padding"),
    (b"bc10w508d6qejxtdg4y5r3zarvary0c5xw7kw508d6qejxtdg4y5r3zarvary0c5xw7kw5rljs90", "bad-padding"),
    (b"BC1QR508D6QEJXTDG4Y5R3ZARVARYV98GJ9P", "bad-padding"),
    (b"bc1zw508d6qejxtdg4y5r3zarvaryvqyzf3du", "canonical"),
    (b"tb1qrp33g0q5c5txsp9arysrx4k6zdkfs4nce4xj0gdcccefvpysxf3pjxtptv", "bad-padding"),
    (b"bc1gmk9yu", "canonical"),
    (b"tc1p0xlxvlhemja6c4dqv22uapctqupfhlxm9h8z3k2e72q4k9hcz7vq5zuyut", "bech32m"),
    (b"bc1p0xlxvlhemja6c4dqv22uapctqupfhlxm9h8z3k2e72q4k9hcz7vqh2y7hd", "canonical"),
    (b"tb1z0xlxvlhemja6c4dqv22uapctqupfhlxm9h8z3k2e72q4k9hcz7vqglt7rf", "canonical"),
    (b"BC1S0XLXVLHEMJA6C4DQV22UAPCTQUPFHLXM9H8Z3K2E72Q4K9HCZ7VQ54WELL", "canonical"),
    (b"bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kemeawh", "bad-padding"),
    (b"tb1q0xlxvlhemja6c4dqv22uapctqupfhlxm9h8z3k2e72q4k9hcz7vq24jc47", "bech32m"),
    (b"BC130XLXVLHEMJA6C4DQV22UAPCTQUPFHLXM9H8Z3K2E72Q4K9HCZ7VQ7ZWS8R", "bech32m"),
    (b"bc1pw5dgrnzv", "bad-padding"),
    (b"bc1p0xlxvlhemja6c4dqv22uapctqupfhlxm9h8z3k2e72q4k9hcz7v8n0nx0muaewav253zgeav", "bad-padding"),
    (b"bc1p0xlxvlhemja6c4dqv22uapctqupfhlxm9h8z3k2e72q4k9hcz7v07qwwzcrf", "bech32m"),
    (b"tb1p0xlxvlhemja6c4dqv22uapctqupfhlxm9h8z3k2e72q4k9hcz7vpggkg4j", "bad-padding"),
];

fn bech32() -> &'static dyn Primitive {
    primitive("bech32").unwrap()
}

fn decoding(text: &[u8]) -> Case {
    case(bech32(), "decode", &[("text", text)])
}

/// Whether `check` takes the text as bech32, and as bech32m.
fn checks(text: &[u8]) -> [bool; 2] {
    let check = case(bech32(), "check", &[("text", text)]);
    [0, 1].map(|variant| answer(bech32(), "bip350", &check.with_field(1, &[variant, 0, 0, 0])).is_ok())
}

#[test]
fn valid_strings_pass_as_their_own_variant_only() {
    for text in VALID_BECH32.iter().chain(ADDRESSES_BECH32) {
        assert_eq!(checks(text.as_bytes()), [true, false], "{text}");
        assert!(answer(bech32(), "bip173", &decoding(text.as_bytes())).is_ok(), "{text}");
    }
    for text in VALID_BECH32M.iter().chain(ADDRESSES_BECH32M) {
        assert_eq!(checks(text.as_bytes()), [false, true], "{text}");
        assert!(!answer(bech32(), "bip173", &decoding(text.as_bytes())).is_ok(), "{text}");
    }
}

#[test]
fn valid_strings_decode_unless_they_hold_neither_whole_bytes_nor_an_address() {
    let all = [VALID_BECH32, VALID_BECH32M, ADDRESSES_BECH32, ADDRESSES_BECH32M].concat();
    let refused =
        all.into_iter().filter(|text| !answer(bech32(), "bip350", &decoding(text.as_bytes())).is_ok());
    // Its 82 symbols leave two set bits over.
    assert_eq!(refused.collect::<Vec<_>>(), [VALID_BECH32M[4]]);
}

#[test]
fn a_decoder_of_bytes_may_refuse_only_an_address_that_is_not_whole_bytes() {
    for (text, may_refuse) in [(ADDRESSES_BECH32[0], true), (ADDRESSES_BECH32[1], false)] {
        let case = decoding(text.as_bytes());
        assert_eq!(bech32().read(&case).allows(0, &Outcome::rejected()), may_refuse);
        assert!(!bech32().read(&case).allows(0, &Outcome::ok("bc1")));
    }
}

#[test]
fn invalid_strings_are_refused() {
    for (text, class) in INVALID {
        let (case, shown) = (decoding(text), text.escape_ascii());
        assert_eq!(bech32().read(&case).class(), *class, "{shown}");
        assert_eq!(checks(text), [false, false], "{shown}");
        assert!(!answer(bech32(), "bip350", &case).is_ok(), "{shown}");
    }
}

#[test]
fn an_invalid_address_is_judged_as_the_string_that_it_is() {
    for (text, class) in NO_ADDRESSES {
        let (case, shown) = (decoding(text), text.escape_ascii());
        assert_eq!(bech32().read(&case).class(), *class, "{shown}");
        assert!(checks(text).contains(&true), "{shown}");
        assert_eq!(answer(bech32(), "bip350", &case).is_ok(), *class != "bad-padding", "{shown}");
    }
}
